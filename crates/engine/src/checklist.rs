//! The month's checklist: what stands between a close and its sign-off.

use books::{ItemId, Period, Text};
use serde::Serialize;

use crate::signed::MonthState;
use crate::{Close, Item, Standing, Statement, Status, bank, count, journal, payables, trial_balance};

/// Each step's key, which the log holds, and its title.
pub const STEPS: [(&str, &str); 6] = [
    ("files", "Statements and ledger are complete"),
    ("bank", "Bank accounts are reconciled"),
    ("payables", "Payables are checked"),
    ("coding", "Bills are coded"),
    ("accruals", "Accruals and prepayments are decided"),
    ("journal", "The journal is reviewed"),
];

/// These mean that rows are missing. No decision makes up for that: only better files do.
const GAPS: [&str; 4] = ["statement_gap", "trial_balance_gap", "unbalanced_entry", "missing_foreign_amounts"];

#[derive(Clone, Debug, Serialize)]
pub struct Checklist {
    pub period: Period,
    pub state: MonthState,
    pub steps: Vec<Step>,
    /// What could not be checked, and why. It does not block sign-off, and never counts as passed.
    pub not_checked: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub key: &'static str,
    pub title: &'static str,
    pub owner: Option<Text>,
    pub state: StepState,
    /// Each in a sentence.
    pub blockers: Vec<String>,
    pub to_review: Vec<ItemId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    Blocked,
    Done,
    /// Nothing blocks it, and some of it could not be checked.
    PartlyChecked,
    NotChecked,
}

impl std::fmt::Display for StepState {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Blocked => "blocked",
            Self::Done => "done",
            Self::PartlyChecked => "partly checked",
            Self::NotChecked => "not checked",
        })
    }
}

impl Checklist {
    pub fn blockers(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().flat_map(|step| &step.blockers)
    }
}

/// The key of the step that a control belongs to.
fn step_of(control: &str) -> &'static str {
    match control {
        _ if control == bank::COMPLETENESS.name || control == trial_balance::CONTROL.name => "files",
        _ if control == bank::CONTROL.name => "bank",
        "cutoff" | "received_not_billed" | "regular_bills" | "late_bills" | "unrealised_exchange" => "accruals",
        "coding" => "coding",
        _ if payables::controls().any(|it| it.name == control) => "payables",
        _ if journal::controls().any(|it| it.name == control) => "journal",
        _ => "files",
    }
}

impl Item<'_> {
    /// The key of the checklist's step that it belongs to.
    pub fn step(&self) -> &'static str {
        step_of(self.finding.control.name)
    }
}

/// Whether the item says that the books are incomplete, whatever was decided about it.
fn is_gap(item: &Item) -> bool {
    let is_denied = item.finding.kind == "missing_statement" && item.status == Status::Rejected;
    is_denied || GAPS.contains(&item.finding.kind) && !matches!(item.finding.standing, Standing::Settled(_))
}

impl Close<'_> {
    pub fn checklist(&self) -> Checklist {
        let (books, period) = (self.context.books, self.context.period);
        let idle = self.analysis.checks.iter().filter(|check| !check.ran);
        let idle =
            idle.map(|it| format!("{} ({}) did not run: {}.", it.label, it.control.replace('_', " "), it.reason));
        let untied = self.statements.iter().filter(|statement| statement.difference.is_none()).map(|statement| {
            let missing = if statement.bank_balance.is_none() { "bank's" } else { "ledger's" };
            let title = books.account_title(&statement.account);
            format!("The balances of {title} were not tied: the files do not give the {missing} balance.")
        });
        Checklist {
            period,
            state: self.context.decisions.sign_offs.state(period),
            steps: STEPS.map(|(key, title)| self.step(key, title)).into(),
            not_checked: untied.chain(idle).collect(),
        }
    }

    fn step(&self, key: &'static str, title: &'static str) -> Step {
        let decisions = self.context.decisions;
        let items = self.items.iter().filter(|item| item.step() == key);
        let waiting = items.clone().filter(|item| item.status == Status::Review && !is_gap(item));
        let to_review: Vec<_> = waiting.map(|item| item.finding.id).collect();
        let gaps = items.filter(|item| is_gap(item));
        let mut blockers: Vec<_> = gaps.map(|it| format!("{} {}", it.finding.explanation, it.finding.remedy)).collect();
        if !to_review.is_empty() {
            blockers.push(format!("{} to review under {key}.", count(to_review.len(), "item")));
        }
        let checks = self.analysis.checks.iter().filter(|check| step_of(check.control) == key);
        let mut ran: Vec<bool> = checks.map(|check| check.ran).collect();
        if key == "bank" {
            blockers.extend(self.statements.iter().filter_map(|statement| self.unreconciled(statement)));
            ran.extend(self.statements.iter().map(|statement| statement.difference.is_some()));
        }
        let suspended = decisions.sign_offs.suspended().filter(|(month, _)| *month <= self.context.period);
        if let Some((month, changes)) = suspended.filter(|_| key == "files") {
            blockers.push(format!("{} changed since {month} was signed.", count(changes.count, "row")));
        }
        let state = match (ran.contains(&true), ran.contains(&false)) {
            _ if !blockers.is_empty() => StepState::Blocked,
            (true, false) => StepState::Done,
            (true, true) => StepState::PartlyChecked,
            (false, _) => StepState::NotChecked,
        };
        Step { key, title, owner: decisions.team.owners.get(key).cloned(), state, blockers, to_review }
    }

    fn unreconciled(&self, statement: &Statement) -> Option<String> {
        let difference = statement.difference.or(statement.difference_in_lines).filter(|it| !it.is_zero())?;
        Some(format!("{} differs from the bank by {difference}.", self.context.books.account_title(&statement.account)))
    }
}
