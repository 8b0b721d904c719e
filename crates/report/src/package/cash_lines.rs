//! Where each bank and cash ledger line went, and the proof of it, which does not use the matcher.

use books::{Date, ItemId, Money, Period, Text};
use engine::{Books, CashAccount, Close, Context, Record};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::table::shortened;
use super::{Figures, Stated};
use crate::as_text;

pub const FILE: &str = "cash-lines.csv";

/// Lines that are in no match. A stored format.
#[derive(Serialize, Deserialize)]
pub struct Unmatched {
    #[serde(flatten)]
    reason: Reason,
    bank: Vec<Text>,
    ledger: Vec<Text>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
enum Reason {
    Item {
        item: ItemId,
    },
    /// An entry of tieout's that was undone, and waits for its reversal.
    Undone,
    /// Ledger lines that are part of the balance with which the first statement opens.
    Opening,
    /// The files do not give what it takes to reconcile their account.
    NotReconciled,
}

/// What was proved of a package's matches and lines.
#[derive(Debug, Serialize)]
pub struct Accounted {
    pub matches: usize,
    /// The month's bank and cash ledger lines, if the package says where the unmatched ones went.
    pub cash_lines: Option<usize>,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    record: Record,
    account: &'a CashAccount,
    id: &'a Text,
    date: Date,
    /// In the account's currency.
    amount: Money,
}

impl Line<'_> {
    fn is_bank(&self) -> bool {
        matches!(self.record, Record::Bank(_))
    }

    /// How far it puts the bank above the ledger.
    fn gap(&self) -> i128 {
        if self.is_bank() { self.amount.minor() } else { -self.amount.minor() }
    }

    /// A line of nothing needs no counterpart.
    fn is_due_in(&self, period: Period) -> bool {
        period.contains(self.date) && !self.amount.is_zero()
    }
}

/// Every cash line up to the month's end: the bank's, then the ledger's.
fn lines(books: &Books, period: Period) -> impl Iterator<Item = Line<'_>> {
    let bank = books.cash_accounts.iter().flat_map(move |account| {
        account.lines.clone().map(move |at| {
            let it = &books.bank[at];
            Line { record: Record::Bank(at as u32), account, id: &it.id, date: it.date, amount: it.amount }
        })
    });
    let accounts: FxHashMap<&str, _> = books.cash_accounts.iter().map(|it| (it.code.as_str(), it)).collect();
    let ledger = books.ledger.iter().zip(0..).filter_map(move |(it, at)| {
        let account = *accounts.get(it.account.as_str())?;
        Some(Line {
            record: Record::Ledger(at),
            account,
            id: &it.id,
            date: it.date,
            amount: books.amount_in(it, account)?,
        })
    });
    let end = period.last_day();
    bank.chain(ledger).filter(move |line| line.date <= end)
}

/// Why each line of the month, and each earlier one that is still open, is in no match.
fn reasons<'a>(close: &Close<'a>) -> Vec<(Line<'a>, Reason)> {
    let Context { books, decisions, period } = close.context;
    let matched: FxHashSet<_> = close.analysis.bank.matches.iter().flat_map(|made| made.records()).collect();
    let at_the_bank = close.items.iter().map(|item| item.finding).filter(|it| it.bank.is_some());
    let items: FxHashMap<_, _> = at_the_bank.flat_map(|it| it.records.iter().map(|record| (*record, it.id))).collect();
    let undone = books.marked_lines().iter().filter(|(marker, _)| marker.attempt < decisions.attempt(marker.item));
    let undone: FxHashSet<_> = undone.map(|(_, at)| Record::Ledger(*at)).collect();
    let reconciled = close.analysis.bank.balances.iter().filter(|it| it.is_reconciled);
    let reconciled: FxHashSet<_> = reconciled.map(|it| &it.account).collect();
    let reason = |line: &Line| match items.get(&line.record) {
        Some(&item) => Some(Reason::Item { item }),
        None if undone.contains(&line.record) && !is_before_statements(books, line) => Some(Reason::Undone),
        None if !line.is_due_in(period) => None,
        None if !reconciled.contains(&line.account.code) => Some(Reason::NotReconciled),
        None => (!line.is_bank()).then_some(Reason::Opening),
    };
    let unmatched = lines(books, period).filter(|line| !matched.contains(&line.record));
    unmatched.filter_map(|line| Some((line, reason(&line)?))).collect()
}

fn is_before_statements(books: &Books, line: &Line) -> bool {
    books.bank[line.account.lines.clone()].first().is_none_or(|first| line.date < first.date.first_of_month())
}

pub fn unmatched(close: &Close) -> Vec<Unmatched> {
    let reasons = reasons(close);
    let run = |run: &[(Line, Reason)]| {
        let ids = |is_bank| run.iter().filter(|it| it.0.is_bank() == is_bank).map(|it| it.0.id.clone()).collect();
        Unmatched { reason: run[0].1, bank: ids(true), ledger: ids(false) }
    };
    reasons.chunk_by(|a, b| a.1 == b.1).map(run).collect()
}

/// The tick list: a row for each line of the month, and for each earlier one that was matched in it or is still open.
pub fn csv(close: &Close) -> csv::Result<Vec<u8>> {
    let Context { books, period, .. } = close.context;
    let numbered = close.matches().iter().zip(1_usize..);
    let matched: FxHashMap<_, _> = numbered.flat_map(|it| it.0.records().map(move |record| (record, it))).collect();
    let reasons: FxHashMap<_, _> = reasons(close).into_iter().map(|(line, reason)| (line.record, reason)).collect();
    // The mark lets a spreadsheet know that the file is UTF-8.
    let headings = "\u{feff}account,side,id,date,amount,text,outcome,match,item,why,file,line\n";
    let mut file = csv::Writer::from_writer(Vec::from(headings));
    for line in lines(books, period) {
        let (made, reason) = (matched.get(&line.record), reasons.get(&line.record));
        let (outcome, item) = match reason {
            _ if made.is_some() => ("matched", ""),
            Some(Reason::Item { item }) => ("item", item.as_str()),
            Some(Reason::Undone) => ("undone entry", ""),
            Some(Reason::Opening) => ("opening balance", ""),
            Some(Reason::NotReconciled) => ("not reconciled", ""),
            None if line.is_due_in(period) => ("NOT ACCOUNTED FOR", ""),
            None if period.contains(line.date) => ("zero", ""),
            None => continue,
        };
        let (row, side) = (books.row(line.record), if line.is_bank() { "bank" } else { "ledger" });
        let (number, why) = made.map(|(made, number)| (number.to_string(), made.why(books))).unwrap_or_default();
        let (date, amount, text) = (line.date.to_string(), line.amount.plain(), shortened(&row.text));
        let [account, id, text, why, source] = [&line.account.code, line.id, &*text, &why, row.file].map(as_text);
        let cells: [&str; 12] =
            [&account, side, &id, &date, &amount, &text, outcome, &number, item, &why, &source, &row.line.to_string()];
        file.write_record(cells)?;
    }
    file.into_inner().map_err(|error| error.into_error().into())
}

/// The lines of the source files that nothing has claimed yet, by side and id.
struct Unclaimed<'a>(FxHashMap<(bool, &'a str), Option<Line<'a>>>);

impl<'a> Unclaimed<'a> {
    fn take(&mut self, bank: &'a [Text], ledger: &'a [Text]) -> Result<Vec<Line<'a>>, String> {
        let named = bank.iter().map(|id| (true, id.as_str())).chain(ledger.iter().map(|id| (false, id.as_str())));
        let take = |key: (bool, &'a str)| {
            let line = self
                .0
                .get_mut(&key)
                .ok_or_else(|| format!("the source files have no cash line {} by the month's end", key.1))?;
            line.take().ok_or_else(|| format!("line {} is accounted for twice", key.1))
        };
        named.map(take).collect()
    }
}

/// Proves from `books` that each stated match adds up, that each of the month's lines is accounted for once, and that
/// the unmatched lines are all that stands between each account's two balances.
pub fn prove(books: &Books, figures: &Figures, stated: &Stated) -> Result<Accounted, String> {
    let all = || lines(books, figures.period);
    let mut unclaimed = Unclaimed(all().map(|line| ((line.is_bank(), line.id.as_str()), Some(line))).collect());
    for made in &stated.matches {
        let lines = unclaimed.take(&made.bank, &made.ledger)?;
        let is_one_account = lines.windows(2).all(|pair| pair[0].account.code == pair[1].account.code);
        if !is_one_account || lines.iter().map(Line::gap).sum::<i128>() != 0 {
            return Err(format!("{} does not add up", made.name()));
        }
    }
    let matches = stated.matches.len();
    let Some(unmatched) = &figures.unmatched else { return Ok(Accounted { matches, cash_lines: None }) };
    let named: FxHashSet<_> = stated.items.iter().flat_map(|it| it.records.iter().map(|id| (it.id, id))).collect();
    let mut gaps: FxHashMap<&str, i128> = FxHashMap::default();
    for Unmatched { reason, bank, ledger } in unmatched {
        for line in unclaimed.take(bank, ledger)? {
            let holds = match (reason, line.record) {
                (Reason::Item { item }, _) => named.contains(&(*item, line.id)),
                (Reason::Undone, Record::Ledger(at)) => books.ledger[at as usize].marker().is_some(),
                (Reason::Opening, Record::Ledger(_)) => continue,
                (Reason::NotReconciled, _) => figures.open_in(&line.account.code).is_none(),
                _ => false,
            };
            if !holds {
                return Err(format!("the reason why line {} is in no match does not hold", line.id));
            }
            *gaps.entry(&line.account.code).or_default() += line.gap();
        }
    }
    let left = unclaimed.0.values().flatten().filter(|line| line.is_due_in(figures.period));
    if let Some(line) = left.min_by_key(|line| line.record) {
        return Err(format!("line {} is in no match and no item", line.id));
    }
    for CashAccount { code, currency, .. } in &books.cash_accounts {
        let gap = Money::from_minor(gaps.get(code.as_str()).copied().unwrap_or(0), *currency);
        if figures.open_in(code).is_some_and(|open| open != gap.decimal()) {
            return Err(format!("the unmatched lines of account {code} do not make up the difference of its balances"));
        }
    }
    Ok(Accounted { matches, cash_lines: Some(all().filter(|line| figures.period.contains(line.date)).count()) })
}
