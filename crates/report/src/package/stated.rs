//! What a package's `close.json` states, without the wording, which may change from version to version.

use std::collections::{BTreeMap, BTreeSet};

use books::{Decimal, ItemId, Period, Text};
use engine::Close;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Stated {
    statements: Vec<Statement>,
    pub(super) items: Vec<Item>,
    pub(super) matches: Vec<Match>,
    codings: Vec<Coding>,
    checks: Vec<Check>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Statement {
    account: Text,
    bank_balance: Option<Decimal>,
    deposits_in_transit: Decimal,
    outstanding_payments: Decimal,
    ledger_balance: Option<Decimal>,
    adjustments: Decimal,
    difference: Option<Decimal>,
    unexplained: Option<Decimal>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Item {
    pub id: ItemId,
    kind: Text,
    status: Text,
    pub records: Vec<Text>,
    amount: Decimal,
    entry: Vec<Line>,
    #[serde(default)]
    later_entries: Vec<Entry>,
    #[serde(default)]
    approved_by: Vec<Text>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    period: Period,
    lines: Vec<Line>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    account: Text,
    amount: Decimal,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Match {
    pub bank: Vec<Text>,
    pub ledger: Vec<Text>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Coding {
    bill: Text,
    line: u32,
    status: Text,
    account: Text,
    periods: BTreeMap<Period, Decimal>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Check {
    control: Text,
    ran: bool,
}

impl Match {
    pub fn name(&self) -> String {
        format!("the match of {}", self.bank.first().or(self.ledger.first()).map_or("no line", |id| id))
    }
}

/// The names of what only one of the lists holds, or holds otherwise.
fn differing<T: Ord>(a: &[T], b: &[T], name: impl Fn(&T) -> String) -> BTreeSet<String> {
    if a == b {
        BTreeSet::new()
    } else {
        (&BTreeSet::from_iter(a) ^ &BTreeSet::from_iter(b)).into_iter().map(name).collect()
    }
}

impl Stated {
    pub const FILE: &str = "close.json";

    pub fn of(close: &Close) -> Self {
        serde_json::from_slice(&close.json()).expect("a close reads back")
    }

    /// The name of each statement, item, match, coding and control that the two do not state alike.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let lists = [
            differing(&self.statements, &other.statements, |it| format!("the statement of account {}", it.account)),
            differing(&self.items, &other.items, |it| format!("item {}", it.id)),
            differing(&self.matches, &other.matches, Match::name),
            differing(&self.codings, &other.codings, |it| format!("the coding of {} line {}", it.bill, it.line)),
            differing(&self.checks, &other.checks, |it| format!("the control {}", it.control)),
        ];
        lists.into_iter().flatten().collect()
    }
}
