//! A ledger's table: plain lines, a cash book, or a report with headings, opening balances and totals.

use books::{BroughtForward, Currency, Date, Decimal, LedgerLine, Money, Problem, Text, format_text};

use super::cells::Cells;
use super::headings::Field;
use super::rows::Row;
use super::{Table, normal_side};
use crate::job::Job;
use crate::proof;
use crate::value::{date, number};
use crate::words::{self, Word};

/// How deep a report's headings may nest.
const MAX_DEPTH: usize = 32;

/// A heading whose total has not come yet, with the sum of the lines under it.
struct Section<'t> {
    title: &'t str,
    sum: Money,
}

/// The second pass over the rows, in order.
struct Walk<'t> {
    table: &'t Table<'t>,
    sections: Vec<Section<'t>>,
    /// The last line with a date. A journal dates only the first line of each entry.
    head: Option<&'t Row<'t>>,
    /// Whether headings name accounts or entries. In a plain list they are remarks, such as a month's name.
    is_report: bool,
    sum: Money,
    /// Balances brought forward, and whether each has a date of its own.
    forward: Vec<(BroughtForward, bool)>,
    /// Whether the lines take their account from the heading above them.
    by_account: bool,
}

pub fn read(table: &Table, job: &mut Job) -> Result<(), Problem> {
    let is_titled = table.above.iter().flat_map(Row::filled).any(|cell| Word::LedgerTitle.starts(cell));
    let is_report = is_titled || table.columns.has(Field::Split) || table.columns.has(Field::Type);
    let is_cash_book = [Field::Account, Field::Entry, Field::Split].iter().all(|field| !table.columns.has(*field));
    let (mut lines, all_ordinary) = table.ordinary_rows(|cells| {
        let is_odd = is_cash_book && balance_label(cells).is_some();
        if is_odd { None } else { line(table, cells, cells.day()?) }
    });
    let mut walk = Walk {
        table,
        sections: Vec::new(),
        head: None,
        is_report,
        sum: Money::zero(table.currency),
        forward: Vec::new(),
        by_account: false,
    };
    if !all_ordinary {
        let mut rows = table.body.iter();
        lines.retain_mut(|line| rows.next().is_some_and(|row| !job.is_hopeless() && walk.step(row, line, job)));
    }
    if job.is_refused() {
        return Ok(());
    }
    refuse_other_currencies(table, &lines, job);
    if is_cash_book && !walk.by_account && walk.forward.is_empty() {
        walk.forward.extend(before_first_balance(table, &lines).map(|forward| (forward, true)));
    }
    let start = if walk.forward.is_empty() { Date::default() } else { first_day(table, &lines, job) };
    let dated = |(forward, has_date)| if has_date { forward } else { BroughtForward { date: start, ..forward } };
    let mut forward: Vec<_> = walk.forward.into_iter().map(dated).collect();
    if walk.by_account || is_report && !table.columns.has(Field::Entry) {
        normal_side::settle(table, &mut lines, &mut forward, job);
    }
    if is_report {
        let accounts =
            lines.iter_mut().map(|line| &mut line.account).chain(forward.iter_mut().map(|line| &mut line.account));
        accounts.for_each(|account| *account = account_code(account).map_or(account.clone(), Text::new));
    }
    (job.records.ledger, job.records.brought_forward) = (lines, forward);
    Ok(())
}

/// The day on which a report starts: as its title says, else the first of its first month.
fn first_day(table: &Table, lines: &[LedgerLine], job: &Job) -> Date {
    let first = lines.iter().map(|line| line.date).min();
    let in_title =
        table.above.iter().flat_map(Row::filled).flat_map(date::all_in).filter_map(|day| day.settled(table.order));
    let by_month = || first.map(Date::first_of_month).or(super::month(table, job).map(|month| month.first_day()));
    in_title.min().filter(|day| first.is_some_and(|first| *day <= first)).or_else(by_month).unwrap_or_default()
}

/// The code in `1000 Checking`, `6000 Vehicles:6010 Fuel` or `Business Account (090)`.
pub fn account_code(title: &str) -> Option<&str> {
    let is_code = |code: &&str| {
        code.len() >= 3
            && code.starts_with(|c: char| c.is_ascii_digit())
            && code.bytes().all(|byte| byte.is_ascii_digit() || b".-".contains(&byte))
    };
    let leaf = title.rsplit(':').next()?.trim();
    let leading = |title: &'_ str| title.split_once(' ').map(|(code, _)| code.len());
    let bracketed = || title.strip_suffix(')')?.rsplit_once('(').map(|(_, code)| code);
    let of_leaf = leading(leaf).map(|length| &leaf[..length]).filter(is_code);
    of_leaf.or(leading(title).map(|length| &title[..length]).filter(is_code)).or(bracketed().filter(is_code))
}

#[inline]
fn line(table: &Table, cells: &mut Cells, date: Date) -> Option<LedgerLine> {
    let amount = cells.amount()?;
    let entry = match (cells.raw(Field::Journal), cells.code(Field::Entry)) {
        ("", entry) => entry,
        (journal, entry) if entry.is_empty() && journal.contains(|c: char| c.is_ascii_digit()) => journal.into(),
        (_, entry) if entry.is_empty() => entry,
        // Each journal may number its entries from 1.
        (journal, entry) => format_text!("{journal}-{entry}"),
    };
    Some(LedgerLine {
        id: cells.code(Field::Id),
        entry,
        date,
        account: cells.account(Field::Account),
        amount: cells.money(amount, table.currency),
        foreign: foreign(table, cells, amount),
        party: cells.text(Field::Party),
        reference: cells.code(Field::Reference),
        memo: cells.text(Field::Memo),
        department: cells.text(Field::Department),
        origin: cells.origin(),
    })
}

#[inline]
fn foreign(table: &Table, cells: &mut Cells, amount: Decimal) -> Option<Box<Money>> {
    table.columns.get(Field::Foreign)?;
    let currency = cells.stated_currency().filter(|currency| *currency != table.currency)?;
    let sides = [Field::Foreign, Field::ForeignCredit].map(|field| cells.number(field));
    let size = sides.into_iter().flatten().map(|size| size.abs()).max().filter(|size| !size.is_zero())?;
    Some(Box::new(Money::rounded(if amount.is_sign_negative() { -size } else { size }, currency)))
}

/// With a currency beside a single amount, nothing says that the amount is in the company's own.
fn refuse_other_currencies(table: &Table, lines: &[LedgerLine], job: &mut Job) {
    let Some(column) = table.columns.get(Field::Currency).filter(|_| !table.columns.has(Field::Foreign)) else {
        return;
    };
    let stated = lines
        .iter()
        .filter_map(|line| Some((line, table.row_at(line.origin.line)?.cell(column).parse::<Currency>().ok()?)));
    let mut own = Some(table.currency).filter(|currency| *currency != Currency::UNSTATED);
    if let Some((line, other)) = stated.into_iter().find(|(_, currency)| *own.get_or_insert(*currency) != *currency) {
        let message = format!("the line is marked {other}, so its amount may not be in the company's currency");
        let remedy = "add a `foreign_amount` column; if amounts are converted already, give the file a [[layout]] with columns = { currency = \"\" }";
        job.unfit(job.problem(message, remedy).at(line.origin.line));
    }
}

/// A cash book's running balance shows what it started from.
fn before_first_balance(table: &Table, lines: &[LedgerLine]) -> Option<BroughtForward> {
    let balance = |line: &LedgerLine| Cells::new(table, table.row_at(line.origin.line)?).balance(table.currency);
    let (first, last) = (lines.first()?, lines.last()?);
    let net = Money::total(table.currency, lines.iter().map(|line| line.amount));
    let runs = |(from, to): &(&LedgerLine, &LedgerLine)| {
        balance(from).is_some_and(|after| Some(after - from.amount + net) == balance(to))
    };
    let (oldest, _) = [(first, last), (last, first)].into_iter().find(runs)?;
    let amount = Some(balance(oldest)? - oldest.amount).filter(|amount| !amount.is_zero())?;
    Some(BroughtForward { account: Text::default(), date: first.date.min(last.date), amount, origin: oldest.origin })
}

fn balance_label(cells: &Cells) -> Option<Word> {
    let mut texts =
        [Field::Memo, Field::Party].into_iter().map(|field| cells.raw(field)).filter(|text| words::may_be_label(text));
    texts.find_map(|text| {
        [Word::Opening, Word::Closing]
            .into_iter()
            .find(|word| word.labels(text) && !words::fold(text).starts_with("newbalance"))
    })
}

impl<'t> Walk<'t> {
    /// Completes the row's line, and says whether there is one.
    fn step(&mut self, row: &'t Row<'t>, line: &mut LedgerLine, job: &mut Job) -> bool {
        if line.origin.line != 0 {
            self.head = Some(row);
        } else if let Some(found) = self.look_closer(row, job) {
            *line = found;
        } else {
            return false;
        }
        if let Some(title) = self.sections.last().map(|section| section.title) {
            let leaf = line.account.rsplit(':').next().unwrap_or_default();
            if title.contains(char::is_alphabetic) && title.contains(leaf.trim()) {
                (line.account, self.by_account) = (title.into(), true);
            } else if line.entry.is_empty() && title.bytes().all(|byte| byte.is_ascii_digit()) {
                line.entry = title.into();
            }
        }
        self.sum += line.amount;
        self.sections.iter_mut().for_each(|section| section.sum += line.amount);
        true
    }

    fn look_closer(&mut self, row: &'t Row<'t>, job: &mut Job) -> Option<LedgerLine> {
        let mut cells = Cells::new(self.table, row);
        let first = row.filled().find(|cell| number::rough(cell).is_none()).or(row.filled().next()).unwrap_or_default();
        let is_alone = row.filled().count() == 1;
        let label = match cells.day() {
            Some(_)
                if cells.has_figures()
                    && !(cells.raw(Field::Account).is_empty() && cells.raw(Field::Entry).is_empty()) =>
            {
                None
            }
            Some(_) => balance_label(&cells),
            None if Word::Total.starts(first) => Some(Word::Total),
            None => [Word::Opening, Word::Closing, Word::Total]
                .into_iter()
                .find(|word| !is_alone && row.filled().any(|cell| word.labels(cell))),
        };
        match (label, cells.day()) {
            (_, None) if self.table.is_out_of_place(row, job) => {}
            (Some(Word::Opening), day) => self.bring_forward(&mut cells, day, job),
            (Some(Word::Total), _) => self.total(&mut cells, first, job),
            (Some(_), _) => job.skip(row.line, "a balance"),
            (None, Some(day)) => {
                let line = line(self.table, &mut cells, day);
                if line.is_none()
                    && (self.table.is_cut_short(row) || !self.is_report && cells.raw(Field::Balance).is_empty())
                {
                    cells.needed_amount();
                }
                if cells.report(job) && line.is_none() {
                    job.skip(row.line, "no amount");
                }
                self.head = Some(row);
                return line;
            }
            (None, None) if is_alone && !cells.has_figures() => self.open(first, row, job),
            (None, None) if !cells.has_figures() && !cells.has_bad_date() => job.skip(row.line, "a heading or footer"),
            (None, None)
                if !cells.has_bad_date()
                    && row.filled().all(|cell| number::rough(cell).is_some())
                    && cells.raw(Field::Account).is_empty() =>
            {
                job.skip(row.line, "a total");
            }
            (None, None) => return self.undated(&mut cells, job),
        }
        None
    }

    fn open(&mut self, title: &'t str, row: &Row, job: &mut Job) {
        job.skip(row.line, "a heading or footer");
        if self.is_report && date::month(title).is_none() && !title.starts_with('#') {
            if self.sections.len() == MAX_DEPTH {
                self.sections.remove(0);
            }
            self.sections.push(Section { title, sum: Money::zero(self.table.currency) });
        }
    }

    /// Checks a total against the lines under the heading that it names, and ends that heading.
    fn total(&mut self, cells: &mut Cells, label: &str, job: &mut Job) {
        job.skip(cells.row.line, "a total");
        let label = words::fold(label);
        let named = |section: &Section| {
            let rest =
                label.strip_suffix("withsubaccounts").unwrap_or(&label).strip_suffix(&*words::fold(section.title));
            rest.is_some_and(|rest| Word::Total.is(rest.strip_suffix("for").unwrap_or(rest)))
        };
        let computed = match self.sections.iter().rposition(named) {
            Some(place) => self.sections.drain(place..).next().map(|section| section.sum),
            None => (Word::Total.is(&label) && self.sections.is_empty()).then_some(self.sum),
        };
        if let Some((stated, computed)) = cells.amount().zip(computed).filter(|_| cells.is_sound()) {
            proof::compare(job, cells.row.line, "total", Money::rounded(stated, self.table.currency), computed);
        }
    }

    fn bring_forward(&mut self, cells: &mut Cells, day: Option<Date>, job: &mut Job) {
        job.skip(cells.row.line, "a balance");
        let currency = self.table.currency;
        let amount = cells.amount().map(|amount| Money::rounded(amount, currency)).or(cells.balance(currency));
        let account = self.sections.last().map_or("", |section| section.title).into();
        if let Some(amount) = amount.filter(|_| cells.report(job)) {
            self.by_account |= !self.sections.is_empty();
            self.forward.push((
                BroughtForward { account, date: day.unwrap_or_default(), amount, origin: cells.origin() },
                day.is_some(),
            ));
        }
    }

    /// A further line of the entry above, or else a row that lacks its date.
    fn undated(&mut self, cells: &mut Cells, job: &mut Job) -> Option<LedgerLine> {
        let has = |field| !cells.raw(field).is_empty();
        let continues = |head: &Cells| match cells.raw(Field::Entry) {
            _ if has(Field::Date) || !has(Field::Account) => false,
            "" => !has(Field::Id) && !has(Field::Type) && (self.is_report || self.table.columns.has(Field::Entry)),
            entry => entry == head.raw(Field::Entry),
        };
        let head = self.head.map(|row| Cells::new(self.table, row)).filter(continues);
        let Some(head) = head.and_then(|mut head| head.day().and_then(|day| line(self.table, &mut head, day))) else {
            cells.report_as_line(job);
            return None;
        };
        let line = line(self.table, cells, head.date).filter(|_| cells.report(job))?;
        let or_head = |own: Text, head: Text| if own.is_empty() { head } else { own };
        Some(LedgerLine {
            entry: head.entry,
            party: or_head(line.party, head.party),
            reference: or_head(line.reference, head.reference),
            ..line
        })
    }
}
