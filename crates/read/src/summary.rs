//! What `inspect` shows.

use std::fmt;

use books::{Currency, Date, Decimal, Money, Part, Problem, Records, Statement, Text};
use serde::Serialize;

use crate::Reading;

/// How many line numbers are kept for each reason to skip.
const LINES_LISTED: usize = 12;

/// How a file was read.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Method {
    pub file: String,
    pub format: String,
    pub columns: Vec<Column>,
    pub choices: Vec<String>,
    pub skipped: Vec<Skipped>,
    pub proof: Vec<Proof>,
    /// What rounding to the minor unit took from the total.
    #[serde(skip)]
    pub beyond_total: Decimal,
    /// Bill lines that stand for an invoice's tax and charges, not for lines of its own.
    #[serde(skip)]
    pub added_lines: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Column {
    pub field: &'static str,
    /// From 1.
    pub column: usize,
    pub heading: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    pub reason: &'static str,
    pub rows: usize,
    pub first_lines: Vec<u32>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Proof {
    pub figure: &'static str,
    pub checked: usize,
    pub agree: usize,
}

impl Method {
    pub fn skip(&mut self, line: u32, reason: &'static str) {
        match self.skipped.iter_mut().find(|skipped| skipped.reason == reason) {
            Some(skipped) => {
                skipped.rows += 1;
                skipped.first_lines.extend((skipped.rows <= LINES_LISTED).then_some(line));
            }
            None => self.skipped.push(Skipped { reason, rows: 1, first_lines: vec![line] }),
        }
    }

    pub fn checked(&mut self, figure: &'static str, agrees: bool) {
        match self.proof.iter_mut().find(|proof| proof.figure == figure) {
            Some(proof) => (proof.checked, proof.agree) = (proof.checked + 1, proof.agree + usize::from(agrees)),
            None => self.proof.push(Proof { figure, checked: 1, agree: agrees.into() }),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub part: Part,
    pub records: usize,
    pub first_date: Option<Date>,
    pub last_date: Option<Date>,
    /// The net of a statement, the debits of a ledger or a trial balance, or the sum of bills or payments.
    pub total: Option<Text>,
    #[serde(flatten)]
    method: Method,
    statements: Vec<StatementSummary>,
    /// Whether a close accepts the file.
    pub usable: bool,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize)]
struct StatementSummary {
    number: Text,
    currency: Option<Currency>,
    lines: usize,
    opening: Option<Money>,
    net: Money,
    closing: Option<Money>,
}

impl StatementSummary {
    fn of(statement: &Statement) -> Self {
        let Statement { lines, opening, closing, currency, .. } = statement;
        let before_first = lines.first().and_then(|line| Some(line.balance? - line.amount));
        Self {
            number: statement.number.clone(),
            currency: Some(*currency).filter(|currency| *currency != Currency::UNSTATED),
            lines: lines.len(),
            opening: opening.map(|balance| balance.amount).or(before_first),
            net: Money::total(*currency, lines.iter().map(|line| line.amount)),
            closing: closing.map(|balance| balance.amount).or(lines.last().and_then(|line| line.balance)),
        }
    }
}

/// Each record's date, and what it adds to the total.
fn facts(records: &Records) -> impl Iterator<Item = (Option<Date>, Option<Money>)> {
    let debit = |amount: Money| Some(amount.max(Money::zero(amount.currency())));
    let bank = records.statements.iter().flat_map(|statement| &statement.lines);
    bank.map(|line| (Some(line.date), Some(line.amount)))
        .chain(records.ledger.iter().map(move |line| (Some(line.date), debit(line.amount))))
        .chain(records.trial_balance.iter().map(move |line| (Some(line.period.last_day()), debit(line.amount))))
        .chain(records.bills.iter().map(|line| (Some(line.date), Some(line.amount))))
        .chain(records.payments.iter().map(|payment| (Some(payment.date), Some(payment.amount))))
        .chain(records.orders.iter().map(|line| (Some(line.date), None)))
        .chain(records.receipts.iter().map(|receipt| (Some(receipt.date), None)))
        .chain(records.rates.iter().map(|rate| (Some(rate.date), None)))
        .chain(records.notes.iter().map(|note| (note.date, None)))
        .chain(std::iter::repeat_n((None, None), records.accounts.len() + records.vendors.len()))
}

impl Reading {
    pub fn summary(&self) -> Summary {
        let facts = || facts(&self.records);
        let has_total =
            matches!(self.part, Part::Bank | Part::Ledger | Part::TrialBalance | Part::Bills | Part::Payments);
        let sum = facts().filter_map(|(_, amount)| amount.map(Money::decimal)).reduce(|sum, amount| sum + amount);
        let total = sum
            .filter(|sum| *sum != -self.method.beyond_total)
            .map_or("0.00".into(), |sum| (sum + self.method.beyond_total).to_string().into());
        Summary {
            part: self.part,
            records: facts().count() - self.method.added_lines,
            first_date: facts().filter_map(|(date, _)| date).min(),
            last_date: facts().filter_map(|(date, _)| date).max(),
            total: has_total.then_some(total),
            method: self.method.clone(),
            statements: self.records.statements.iter().map(StatementSummary::of).collect(),
            usable: self.unfit.is_empty(),
            problems: self.unfit.iter().chain(&self.problems).cloned().collect(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let method = &self.method;
        writeln!(f, "{}: {}, read as `{}`", method.file, method.format, self.part.name())?;
        section(f, "Records", [self.records])?;
        section(f, "Dates", self.first_date.zip(self.last_date).map(|(first, last)| format!("{first} to {last}")))?;
        let debits = matches!(self.part, Part::Ledger | Part::TrialBalance);
        section(f, if debits { "Debits" } else { "Total" }, &self.total)?;
        section(f, "Statements", &self.statements)?;
        section(f, "Columns", &method.columns)?;
        section(f, "Read with", &method.choices)?;
        section(f, "Skipped", &method.skipped)?;
        section(f, "Proof", &method.proof)?;
        section(f, "Proof", method.proof.is_empty().then_some("none: the file has no balance or total to check"))?;
        for problem in &self.problems {
            writeln!(f, "\n{problem}")?;
        }
        if !self.usable {
            writeln!(f, "\n`close` and `reconcile` refuse this file as it is.")?;
        }
        Ok(())
    }
}

/// Lines under one title. Control characters from the file never reach the terminal.
fn section(f: &mut fmt::Formatter, title: &str, lines: impl IntoIterator<Item: fmt::Display>) -> fmt::Result {
    lines.into_iter().enumerate().try_for_each(|(place, line)| {
        writeln!(f, "  {:<12}{}", if place == 0 { title } else { "" }, line.to_string().replace(char::is_control, " "))
    })
}

impl fmt::Display for StatementSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = format!("{} {}", self.number, self.currency.as_ref().map_or("", Currency::code));
        if !name.trim().is_empty() {
            write!(f, "{}: ", name.trim())?;
        }
        self.opening.iter().try_for_each(|opening| write!(f, "opens at {opening}, "))?;
        write!(f, "{} line{} net {}", self.lines, if self.lines == 1 { "" } else { "s" }, self.net)?;
        self.closing.iter().try_for_each(|closing| write!(f, ", closes at {closing}"))
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:<16}column {}", self.field, self.column)?;
        if self.heading.is_empty() { Ok(()) } else { write!(f, ", \"{}\"", self.heading) }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<_> = self.first_lines.iter().map(u32::to_string).collect();
        write!(f, "{}: line{} {}", self.reason, if self.rows == 1 { "" } else { "s" }, lines.join(", "))?;
        if self.rows > lines.len() { write!(f, " and {} more", self.rows - lines.len()) } else { Ok(()) }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} of {} agree with the lines", self.figure, self.agree, self.checked)
    }
}
