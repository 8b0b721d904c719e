//! Runs every control for one month.

use books::{Part, Period, Text};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Books, Decisions, Finding, Standing, bank, coding, guard, journal, payables, trial_balance};

/// What a control may look at.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub books: &'a Books,
    pub decisions: &'a Decisions,
    pub period: Period,
}

#[derive(Debug)]
pub struct Control {
    /// Its key under `[controls]` in the settings. Item ids are made from it, so it never changes.
    pub name: &'static str,
    /// Its label, until the user gives it another.
    pub label: &'static str,
    /// The parts without which it cannot run.
    pub needs: &'static [Part],
}

impl Control {
    pub fn label_in(&self, books: &Books) -> Text {
        books.settings.controls.get(self.name).cloned().unwrap_or_else(|| self.label.into())
    }
}

pub(crate) fn controls() -> impl Iterator<Item = &'static Control> {
    let own = [&bank::CONTROL, &bank::COMPLETENESS, &trial_balance::CONTROL];
    own.into_iter().chain(payables::controls()).chain(journal::controls()).chain(coding::controls())
}

/// Whether a control ran. One that did not run never counts as passed.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub control: &'static str,
    pub label: Text,
    pub ran: bool,
    /// Why it did not run.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

/// The findings of some controls, and which of them ran.
#[derive(Debug, Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub checks: Vec<Check>,
}

impl Outcome {
    /// Runs `check` if the control's files are there. The check gives its findings, or why it could not run.
    pub fn of(control: &'static Control, books: &Books, check: impl FnOnce() -> Result<Vec<Finding>, String>) -> Self {
        let missing: Vec<_> = control.needs.iter().filter(|part| !books.has(**part)).map(|part| part.name()).collect();
        let result = if missing.is_empty() { check() } else { Err(format!("no {} file", missing.join(" or "))) };
        let (ran, reason) = (result.is_ok(), result.as_ref().err().cloned().unwrap_or_default());
        let checks = vec![Check { control: control.name, label: control.label_in(books), ran, reason }];
        Self { findings: result.unwrap_or_default(), checks }
    }
}

impl FromIterator<Outcome> for Outcome {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        outcomes.into_iter().fold(Self::default(), |mut all, outcome| {
            all.findings.extend(outcome.findings);
            all.checks.extend(outcome.checks);
            all
        })
    }
}

/// Everything that the books say of a month, before approvals are laid over it.
#[derive(Debug)]
pub struct Analysis {
    pub period: Period,
    /// Oldest first.
    pub findings: Vec<Finding>,
    pub checks: Vec<Check>,
    pub bank: bank::Reconciliation,
    pub payables: payables::Summary,
    pub codings: Vec<coding::Coding>,
    /// Empty until [`crate::Close::graph`] is called.
    pub graph: std::sync::OnceLock<crate::evidence::Graph>,
}

impl Analysis {
    fn new(
        Context { books, period, .. }: Context,
        Outcome { mut findings, checks }: Outcome,
        bank: bank::Reconciliation,
    ) -> Self {
        findings.par_iter_mut().filter(|finding| finding.standing != Standing::Timing).for_each(|finding| {
            finding.flagged = guard::is_flagged(books, &finding.records);
            if finding.flagged && matches!(finding.standing, Standing::Drafted | Standing::Proved) {
                finding.standing = Standing::Doubtful;
            }
        });
        findings.sort_by_cached_key(|finding| (finding.date, finding.id));
        Self {
            period,
            findings,
            checks,
            bank,
            payables: payables::Summary::default(),
            codings: Vec::new(),
            graph: Default::default(),
        }
    }
}

pub fn analyse(context: Context) -> Analysis {
    let ledger = || (coding::run(context), journal::review(context), trial_balance::check(context));
    let (((bank, mut at_bank), payables), ((codings, coding), journal, trial_balance)) =
        rayon::join(|| rayon::join(|| bank::reconcile(context, false), || payables::review(context)), ledger);
    let (traced, payables) = payables.traced_to(&mut at_bank.findings, context);
    let outcome = [at_bank, trial_balance, traced, journal, coding].into_iter().collect();
    Analysis { payables, codings, ..Analysis::new(context, outcome, bank) }
}

/// The bank reconciliation alone, listing the matches of every month.
pub fn analyse_bank(context: Context) -> Analysis {
    let (bank, outcome) = bank::reconcile(context, true);
    Analysis::new(context, outcome, bank::Reconciliation { earlier_matches: 0, ..bank })
}

/// The coding alone, of every bill line that has no account.
pub fn analyse_coding(context: Context) -> Analysis {
    let (codings, findings) = coding::code(context.books);
    Analysis { codings, ..Analysis::new(context, Outcome { findings, ..Outcome::default() }, Default::default()) }
}
