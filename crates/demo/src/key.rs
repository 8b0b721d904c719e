//! The answer key: what really happened, as stories that tie bank lines to ledger lines.

use std::collections::BTreeMap;

use books::{Date, Money, Period, Text};
use serde::Serialize;

/// What a close should find when nobody has approved anything.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Key {
    pub stories: Vec<Story>,
    /// One for each bank account and month.
    pub statements: Vec<StatementKey>,
    pub payables: Vec<Planted>,
    pub codings: Vec<CodingKey>,
}

/// Where a bill with no account belongs.
#[derive(Clone, Debug, Serialize)]
pub struct CodingKey {
    pub scenario: &'static str,
    pub bill: Text,
    pub month: Period,
    pub account: Text,
    pub periods: BTreeMap<Period, Money>,
    /// Shared by the bills that one answer should settle. A vendor with no pattern has none.
    pub rule: Option<Text>,
    /// The amount at which that rule gives way to another.
    pub edge: Option<Money>,
}

/// One movement of cash on one account, with all its lines up to the last month's end.
#[derive(Clone, Debug, Serialize)]
pub struct Story {
    pub scenario: &'static str,
    /// The cash account's code.
    pub account: Text,
    pub bank: Vec<Line>,
    /// A correction keyed by hand comes last.
    pub ledger: Vec<Line>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub id: Text,
    pub date: Date,
    /// Money in is positive.
    pub amount: Money,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fault {
    pub kind: Kind,
    /// The account that takes the other side of the correction, where only one is right.
    pub offset: Option<Text>,
    /// Whether the default gate settles it without a person.
    pub automatic: bool,
}

/// The kinds of bank item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    BankFee,
    Interest,
    Transposition,
    WrongSign,
    Rounding,
    AmountDifference,
    DuplicateEntry,
    ReturnedItem,
    UnidentifiedReceipt,
    UnidentifiedPayment,
    OutstandingPayment,
    DepositInTransit,
    PossibleMatch,
}

/// Where a story stands at a month's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// None of its lines exists yet.
    Future,
    /// Booked and not yet banked.
    Timing,
    /// Its last line came this month.
    Matched,
    /// A fault that is open, or that the gate settles this month.
    Exception,
    /// A fault that someone put right in this month's ledger.
    Corrected,
    /// Over and done with in an earlier month.
    Earlier,
}

#[derive(Clone, Debug, Serialize)]
pub struct StatementKey {
    pub period: Period,
    pub account: Text,
    pub bank_balance: Money,
    pub ledger_balance: Money,
    /// The faults that still wait for a person.
    pub difference: Money,
}

/// A fault or an accrual that the payables controls should report.
#[derive(Clone, Debug, Serialize)]
pub struct Planted {
    pub scenario: &'static str,
    pub kind: &'static str,
    /// The bill, order or payment at fault. If it is empty, any item of the kind will do.
    pub record: Text,
    pub amount: Money,
    pub month: Period,
    /// The month whose files put it right.
    pub fixed: Option<Period>,
    /// It belongs to its own month alone.
    pub monthly: bool,
}

impl Planted {
    pub fn is_listed_in(&self, period: Period) -> bool {
        let last = if self.monthly { Some(self.month) } else { self.fixed };
        self.month <= period && last.is_none_or(|last| period <= last)
    }
}

impl Story {
    /// Its bank lines and then its ledger lines, up to the end of `period`.
    pub fn lines(&self, period: Period) -> impl Iterator<Item = &Line> {
        through(&self.bank, period).chain(through(&self.ledger, period))
    }

    /// Banked less booked at the end of `period`, in minor units.
    pub fn gap(&self, period: Period) -> i128 {
        let total = |lines| through(lines, period).map(|line| line.amount.minor()).sum::<i128>();
        total(&self.bank) - total(&self.ledger)
    }

    pub fn state(&self, period: Period) -> State {
        let Some(latest) = self.lines(period).map(|line| line.date).max() else { return State::Future };
        let (fresh, open) = (period.contains(latest), self.gap(period) != 0);
        match &self.fault {
            None if open => State::Timing,
            None if fresh => State::Matched,
            Some(fault) if fault.automatic && fresh || !fault.automatic && open => State::Exception,
            Some(_) if fresh => State::Corrected,
            _ => State::Earlier,
        }
    }

    /// Whether a person has to decide on it at the end of `period`.
    pub fn needs_review(&self, period: Period) -> bool {
        self.fault.as_ref().is_some_and(|fault| !fault.automatic) && self.state(period) == State::Exception
    }
}

fn through(lines: &[Line], period: Period) -> impl Iterator<Item = &Line> {
    lines.iter().filter(move |line| Period::of(line.date) <= period)
}
