//! Runs every control for one month.

use std::sync::{Arc, OnceLock};

use books::{Part, Period, Text};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Books, Decisions, Finding, Standing, bank, coding, evidence, grouping, guard, journal, payables, trial_balance,
};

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
#[derive(Clone, Debug, Default)]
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
    pub bank: Arc<bank::Reconciliation>,
    pub payables: payables::Summary,
    pub codings: Arc<[coding::Coding]>,
    /// What the codings were mined from.
    pub study: Arc<coding::Study>,
    /// Empty until [`crate::Close::graph`] is called.
    pub graph: OnceLock<evidence::Graph>,
    pub(crate) kept: Kept,
}

/// What each group of controls gave, so that a decision runs again only those that it can change.
#[derive(Debug, Default)]
pub(crate) struct Kept {
    bank: Memo<(Arc<bank::Reconciliation>, Outcome)>,
    payables: Memo<payables::Payables>,
    coding: Memo<(Arc<[coding::Coding]>, Outcome)>,
    study: Option<Arc<coding::Study>>,
    /// The `Decisions::own_revision` under which the study last held.
    own_revision: u64,
    ledger: Memo<(Outcome, Outcome)>,
    pub(crate) graph: OnceLock<Arc<evidence::Base>>,
}

/// A result, with a number that stands for the decisions that it depends on.
#[derive(Debug)]
struct Memo<T>(Option<(u64, T)>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> Memo<T> {
    fn holds(&self, basis: u64) -> bool {
        self.0.as_ref().is_some_and(|(made_on, _)| *made_on == basis)
    }

    fn get(&mut self, basis: u64, make: impl FnOnce() -> T) -> T {
        self.0.take_if(|(made_on, _)| *made_on != basis);
        self.0.get_or_insert_with(|| (basis, make())).1.clone()
    }
}

/// The decisions that the bank, payables and coding controls depend on, as a number each.
fn bases(Context { books, decisions, period }: Context) -> [u64; 3] {
    let undone = books.marked_lines().iter().map(|(marker, _)| u64::from(decisions.attempt(marker.item)));
    let earlier = decisions.verdicts.iter().filter(|(_, verdict)| verdict.subject().period < period);
    let earlier = earlier.map(|(item, _)| grouping::hash(item));
    [
        decisions.bank_revision,
        undone.sum::<u64>() + decisions.coding.dated,
        earlier.fold(decisions.coding_revision, u64::wrapping_add),
    ]
}

impl Analysis {
    fn new(Context { books, period, .. }: Context, Outcome { mut findings, checks }: Outcome) -> Self {
        findings.par_iter_mut().filter(|finding| finding.standing != Standing::Timing).for_each(|finding| {
            finding.flagged = guard::is_flagged(books, &finding.records);
            if finding.flagged && matches!(finding.standing, Standing::Guessed | Standing::Drafted | Standing::Proved) {
                finding.standing = Standing::Doubtful;
            }
        });
        findings.par_sort_by_cached_key(|finding| (finding.date, finding.id));
        let (bank, payables, codings, study, graph, kept) = Default::default();
        Self { period, findings, checks, bank, payables, codings, study, graph, kept }
    }

    /// Brings it up to date with later decisions on the same books.
    pub fn update(&mut self, context: Context) {
        let Context { books, decisions, .. } = context;
        let has_coded =
            std::mem::replace(&mut self.kept.own_revision, decisions.own_revision) != decisions.own_revision;
        if has_coded && !self.study.holds(books, &decisions.coding) {
            self.kept.coding = Memo::default();
        }
        let (Kept { bank, payables, coding, .. }, bases) = (&self.kept, bases(context));
        if !(bank.holds(bases[0]) && payables.holds(bases[1]) && coding.holds(bases[2])) {
            *self = analyse_with(context, std::mem::take(&mut self.kept));
        }
    }
}

pub fn analyse(context: Context) -> Analysis {
    analyse_with(context, Kept::default())
}

fn analyse_with(context: Context, mut kept: Kept) -> Analysis {
    let [of_bank, of_payables, of_coding] = bases(context);
    kept.own_revision = context.decisions.own_revision;
    let bank = || {
        kept.bank.get(of_bank, || {
            let (reconciliation, outcome) = bank::reconcile(context, false);
            (reconciliation.into(), outcome)
        })
    };
    let payables = || kept.payables.get(of_payables, || payables::review(context));
    let coding = || {
        kept.coding.get(of_coding, || {
            let Context { books, decisions, period } = context;
            kept.study.take_if(|study| !study.holds(books, &decisions.coding));
            let mine = || coding::Study::for_bills(books, &decisions.coding, Some(period)).into();
            let (codings, outcome) = coding::run(context, kept.study.get_or_insert_with(mine));
            (codings.into(), outcome)
        })
    };
    let ledger = || kept.ledger.get(0, || rayon::join(|| journal::review(context), || trial_balance::check(context)));
    let (((bank, mut at_bank), payables), ((codings, coding), (journal, trial_balance))) =
        rayon::join(|| rayon::join(bank, payables), || rayon::join(coding, ledger));
    let (traced, payables) = payables.traced_to(&mut at_bank.findings, context);
    let mut outcome: Outcome = [at_bank, trial_balance, traced, journal, coding].into_iter().collect();
    outcome.findings.extend(crate::stranded::reversals(context, &outcome));
    let study = kept.study.clone().unwrap_or_default();
    Analysis { bank, payables, codings, study, kept, ..Analysis::new(context, outcome) }
}

/// The bank reconciliation alone, listing the matches of every month.
pub fn analyse_bank(context: Context) -> Analysis {
    let (bank, outcome) = bank::reconcile(context, true);
    Analysis { bank: bank::Reconciliation { earlier_matches: 0, ..bank }.into(), ..Analysis::new(context, outcome) }
}

/// The coding alone, of every bill line that has no account.
pub fn analyse_coding(context: Context) -> Analysis {
    let (codings, findings) = coding::code(context.books);
    Analysis { codings: codings.into(), ..Analysis::new(context, Outcome { findings, ..Outcome::default() }) }
}
