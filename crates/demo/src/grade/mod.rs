//! Marks the JSON of a close against the key.

mod bank;
mod coding;
mod payables;

use std::fmt;

use books::{Decimal, Period};
use serde_json::Value;

pub use bank::BankScore;
pub use coding::CodingScore;
pub use payables::PayablesScore;

use crate::Company;

/// Counts that add up over any number of months and companies.
#[derive(Debug, Default)]
pub struct Score {
    pub bank: BankScore,
    pub payables: PayablesScore,
    pub coding: CodingScore,
    /// One line for each thing that was wrong or missed: the seed, the month, the measure and the facts.
    pub misses: Vec<String>,
}

/// Adds the close of `period` to `score`. `result` is what `tieout close --json` prints with no decisions made.
pub fn grade(company: &Company, period: Period, result: &Value, score: &mut Score) {
    let mut misses = Misses { heading: format!("seed {} {period}", company.plan.seed), lines: &mut score.misses };
    bank::grade(company, period, result, &mut score.bank, &mut misses);
    payables::grade(company, period, result, &mut score.payables, &mut misses);
    coding::grade(company, period, result, &mut score.coding, &mut misses);
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "bank: {}", self.bank)?;
        writeln!(f, "payables: {}", self.payables)?;
        writeln!(f, "coding: {}", self.coding)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ratio {
    pub right: usize,
    pub of: usize,
}

impl Ratio {
    /// From 0 to 1. It is 0 when nothing was asked, so that an empty run meets no target.
    pub fn share(self) -> f64 {
        self.right as f64 / self.of.max(1) as f64
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{} ({:.1}%)", self.right, self.of, self.share() * 100.0)
    }
}

struct Misses<'a> {
    heading: String,
    lines: &'a mut Vec<String>,
}

impl Misses<'_> {
    /// Counts something that should never happen.
    fn count(&mut self, count: &mut usize, what: &str, facts: impl fmt::Display) {
        *count += 1;
        self.note(what, facts);
    }

    /// Counts something that should hold, and notes `what` went wrong if it does not.
    fn check(&mut self, ratio: &mut Ratio, holds: bool, what: &str, facts: impl fmt::Display) {
        ratio.of += 1;
        if holds { ratio.right += 1 } else { self.note(what, facts) }
    }

    fn note(&mut self, what: &str, facts: impl fmt::Display) {
        self.lines.push(format!("{}: {what}: {facts}", self.heading));
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    list(value).iter().filter_map(Value::as_str)
}

fn decimal(value: &Value) -> Option<Decimal> {
    value.as_str()?.parse().ok()
}
