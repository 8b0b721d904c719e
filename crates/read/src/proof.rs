//! Ties a statement's lines to its balances.

use books::{BankLine, Money, Statement};

use crate::job::Job;

/// A stated balance beside the one that the lines before it give.
pub struct Link {
    pub line: u32,
    pub stated: Money,
    pub computed: Money,
}

impl Link {
    pub fn holds(&self) -> bool {
        self.stated == self.computed
    }
}

/// Each running balance that can be checked. After a gap the count goes on from the stated balance.
pub fn running_links<'a>(
    opening: Option<Money>,
    lines: impl Iterator<Item = &'a BankLine>,
) -> impl Iterator<Item = Link> {
    let mut running = opening;
    lines.filter_map(move |line| {
        let computed = running.map(|before| before + line.amount);
        running = line.balance.or(computed);
        Some(Link { line: line.origin.line, stated: line.balance?, computed: computed? })
    })
}

/// The running balances, then the closing balance.
pub fn links(statement: &Statement) -> impl Iterator<Item = Link> {
    let opening = statement.opening.map(|balance| balance.amount);
    let after = |running: Option<Money>, line: &BankLine| line.balance.or(running.map(|sum| sum + line.amount));
    let closing = statement.closing.and_then(|closing| {
        let computed = statement.lines.iter().fold(opening, after)?;
        Some(Link { line: statement.origin.line, stated: closing.amount, computed })
    });
    running_links(opening, statement.lines.iter()).chain(closing)
}

pub fn prove_statements(job: &mut Job) {
    let statements = std::mem::take(&mut job.records.statements);
    for Link { line, stated, computed } in statements.iter().flat_map(links) {
        compare(job, line, "balance", stated, computed);
    }
    job.records.statements = statements;
}

/// Checks a figure that the file states against the one that its lines give.
pub fn compare<T>(job: &mut Job, line: u32, what: &'static str, stated: T, computed: T)
where
    T: Copy + PartialEq + std::fmt::Display + std::ops::Sub<Output = T>,
{
    job.method.checked(what, stated == computed);
    if stated != computed {
        let gap = stated - computed;
        job.gap(line, format!("the {what} is stated as {stated}, but the lines give {computed}: a gap of {gap}"));
    }
}
