//! The figures that an auditor's run adds up again. A stored format: add to it, and never change what is there.

use std::collections::BTreeMap;

use books::event::StoredEntry;
use books::{Decimal, Marker, Money, Period, Text};
use engine::{Books, Close};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::cash_lines::{self, Unmatched};
use super::{Accounted, Stated};

#[derive(Serialize, Deserialize)]
pub struct Figures {
    pub period: Period,
    pub accounts: BTreeMap<Text, Movement>,
    pub statements: Vec<Statement>,
    pub entries: Vec<(Marker, StoredEntry)>,
    /// The first packages do not say.
    #[serde(default)]
    pub(super) unmatched: Option<Vec<Unmatched>>,
}

/// A debit is positive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Movement {
    pub opening: Decimal,
    pub debits: Decimal,
    pub credits: Decimal,
}

#[derive(Serialize, Deserialize)]
pub struct Statement {
    account: Text,
    bank: Option<Decimal>,
    timing: Decimal,
    ledger: Option<Decimal>,
    adjustments: Decimal,
    difference: Option<Decimal>,
    /// What the items that have no line, such as a gap in the statements, put the bank above the ledger.
    #[serde(default)]
    without_lines: Decimal,
}

impl Figures {
    pub const FILE: &str = "figures.json";

    pub(super) fn of(close: &Close) -> Self {
        let lineless = close.items.iter().filter(|item| item.finding.records.is_empty()).flat_map(|item| item.gaps());
        let statement = |it: &engine::Statement| Statement {
            account: it.account.clone(),
            bank: it.bank_balance.map(Money::decimal),
            timing: (it.deposits_in_transit + it.outstanding_payments).decimal(),
            ledger: it.ledger_balance.map(Money::decimal),
            adjustments: it.adjustments.decimal(),
            difference: it.difference.map(Money::decimal),
            without_lines: lineless.clone().filter(|gap| gap.0 == it.account).map(|gap| gap.1.decimal()).sum(),
        };
        let accepted = close.items.iter().filter(|item| item.is_accepted()).flat_map(|item| item.marked_entries());
        Self {
            period: close.context.period,
            accounts: movements(close.context.books, close.context.period),
            statements: close.statements.iter().map(statement).collect(),
            entries: accepted.map(|(marker, entry)| (marker, StoredEntry::of(entry))).collect(),
            unmatched: Some(cash_lines::unmatched(close)),
        }
    }

    /// Proves the lines of a package that does not list the unmatched ones, if the list of a re-run will do for it.
    pub fn check_with_list_of(mut self, again: &Close, stated: &Stated) -> Option<Accounted> {
        let Self { statements, unmatched, .. } = Self::of(again);
        self.statements.iter_mut().zip(statements).for_each(|(it, again)| it.without_lines = again.without_lines);
        cash_lines::prove(again.context.books, &Self { unmatched, ..self }, stated).ok()
    }

    /// What the unmatched lines of an account must add up to, if both of its balances are given.
    pub(super) fn open_in(&self, account: &str) -> Option<Decimal> {
        let it = self.statements.iter().find(|it| it.account == account)?;
        Some(it.bank?.saturating_sub(it.ledger?).saturating_sub(it.without_lines))
    }

    /// Proves the sums and the matches from `books`, or names the first thing that does not hold.
    pub fn check(&self, books: &Books, stated: &Stated) -> Result<Accounted, String> {
        let (sums, lines) = rayon::join(|| self.check_sums(books), || cash_lines::prove(books, self, stated));
        sums.and(lines)
    }

    fn check_sums(&self, books: &Books) -> Result<(), String> {
        let accounts = movements(books, self.period);
        if let Some(code) =
            accounts.keys().chain(self.accounts.keys()).find(|it| accounts.get(*it) != self.accounts.get(*it))
        {
            return Err(format!("the ledger does not add up to the movements of account {code}"));
        }
        let total =
            |entry: &StoredEntry| entry.lines.iter().try_fold(Decimal::ZERO, |sum, it| sum.checked_add(it.amount));
        if let Some((marker, _)) = self.entries.iter().find(|(_, entry)| total(entry) != Some(Decimal::ZERO)) {
            return Err(format!("entry {marker} does not balance"));
        }
        match self.statements.iter().find(|it| !it.holds(books, self.period, accounts.get(&it.account))) {
            Some(statement) => {
                Err(format!("the source files do not give the statement of account {}", statement.account))
            }
            None => Ok(()),
        }
    }
}

impl Statement {
    fn holds(&self, books: &Books, period: Period, movement: Option<&Movement>) -> bool {
        let (end, cash) = (period.last_day(), books.cash_accounts.iter().find(|it| it.code == self.account));
        let bank = cash.and_then(|cash| {
            let lines = &books.bank[cash.lines.clone()];
            let through = |count: usize| Money::total(cash.currency, lines[..count].iter().map(|line| line.amount));
            let count = lines.partition_point(|line| line.date <= end);
            let stated =
                cash.balances.iter().rfind(|it| it.after <= count && it.date <= end).or(cash.balances.first())?;
            Some((stated.amount + through(count) - through(stated.after)).decimal())
        });
        let ledger = match cash.filter(|cash| cash.currency != books.currency()) {
            Some(cash) => {
                let lines = books.ledger.iter().filter(|line| line.account == cash.code && line.date <= end);
                Money::total(cash.currency, lines.filter_map(|line| books.amount_in(line, cash))).decimal()
            }
            None => movement.map(Movement::closing).unwrap_or_default(),
        };
        let foots = |bank: Decimal| (bank - self.ledger?).checked_add(self.timing)?.checked_sub(self.adjustments);
        self.bank.is_none_or(|stated| Some(stated) == bank)
            && self.ledger.is_none_or(|stated| stated == ledger)
            && self.bank.and_then(foots) == self.difference
    }
}

impl Movement {
    pub fn closing(&self) -> Decimal {
        self.opening + self.debits + self.credits
    }
}

fn movements(books: &Books, period: Period) -> BTreeMap<Text, Movement> {
    let (first, last, mut accounts) = (period.first_day(), period.last_day(), FxHashMap::<&str, Movement>::default());
    for it in books.brought_forward.iter().filter(|it| it.date <= last) {
        accounts.entry(&it.account).or_default().opening += it.amount.decimal();
    }
    for line in books.ledger.iter().filter(|line| line.date <= last) {
        let movement = accounts.entry(&line.account).or_default();
        *match line.amount.is_negative() {
            _ if line.date < first => &mut movement.opening,
            true => &mut movement.credits,
            false => &mut movement.debits,
        } += line.amount.decimal();
    }
    accounts.into_iter().map(|(code, movement)| (code.into(), movement)).collect()
}
