//! Gives every finding its level. More money or more doubt never means less review.

use books::{Entry, EntryLine, Money, Period, Text};
use serde::Serialize;

use crate::{Books, Decisions, Finding, Standing};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// A person sees the facts and can write the entry.
    Observe,
    /// A person sees a warning with the draft, and approves it singly.
    Recommend,
    /// A draft waits for approval, also in bulk.
    Stage,
    /// Resolved without a person: logged and reversible.
    Execute,
}

/// The grounds on which a finding was resolved without a person.
#[derive(Clone, Debug)]
pub struct Clearance {
    pub reason: String,
    /// The entry that a rule calls for, in place of the draft.
    pub entry: Option<Entry>,
    /// What it takes of the month's cap.
    pub capped: Money,
}

pub struct Gate<'a> {
    books: &'a Books,
    decisions: &'a Decisions,
    period: Period,
    /// What is left of the month's cap.
    allowance: Money,
}

impl<'a> Gate<'a> {
    pub fn new(books: &'a Books, decisions: &'a Decisions, period: Period) -> Self {
        let spent = decisions.resolved.values().filter(|(month, _)| *month == period).map(|(_, amount)| *amount);
        let allowance = books.money(books.settings.gate.month_cap - spent.sum::<books::Decimal>());
        Self { books, decisions, period, allowance }
    }

    pub fn level(&mut self, finding: &Finding) -> (Level, Option<Clearance>) {
        let waiting = if finding.standing == Standing::Guessed { Level::Recommend } else { Level::Stage };
        match finding.standing {
            Standing::Incomplete => (Level::Observe, None),
            Standing::Doubtful => (Level::Recommend, None),
            _ if !may_clear(self.books, self.decisions, finding) => (waiting, None),
            _ => match self.by_rule(finding).or_else(|| self.by_policy(finding)) {
                None => (waiting, None),
                cleared => (Level::Execute, cleared),
            },
        }
    }

    fn by_rule(&self, finding: &Finding) -> Option<Clearance> {
        let signature = finding.bank.as_ref()?.signature.as_ref()?;
        let (rule, approver) = self.decisions.rules.values().find(|(rule, _)| {
            let covers =
                rule.kind == finding.kind && rule.signature == *signature && finding.amount.decimal() <= rule.cap;
            covers && rule.since <= self.period && self.books.allows_account(&rule.account)
        })?;
        let cash = finding.entries.first()?.lines.iter().find(|line| line.account == signature.cash_account)?;
        let mut lines = vec![cash.clone(), EntryLine::new(&rule.account, -cash.amount)];
        lines.sort_by_key(|line| line.amount.is_negative());
        Some(Clearance {
            reason: format!("Applied rule {} (approved by {approver}).", rule.number),
            entry: Some(Entry { period: self.period, lines }),
            capped: Money::zero(self.books.currency()),
        })
    }

    fn by_policy(&mut self, finding: &Finding) -> Option<Clearance> {
        let mut capped = if finding.entries.is_empty() {
            Money::zero(self.books.currency())
        } else {
            finding.at_risk(self.books)?
        };
        if !is_listed(self.books, finding) || capped > self.books.money(self.books.settings.gate.item_cap) {
            return None;
        }
        if self.decisions.resolved.contains_key(&finding.id) {
            capped = Money::zero(capped.currency()); // it was counted when it was logged
        } else if capped.is_positive() && capped > self.allowance {
            return None;
        }
        self.allowance -= capped;
        Some(Clearance {
            reason: format!("Resolved by policy: a proved {} clears itself.", finding.kind.replace('_', " ")),
            entry: None,
            capped,
        })
    }
}

/// How many people must approve it. An amount with no known rate is compared as it stands.
pub fn approvers_needed(books: &Books, finding: &Finding) -> usize {
    let amount = finding.at_risk(books).unwrap_or(finding.amount);
    if amount.decimal() > books.settings.policy.materiality { 2 } else { 1 }
}

/// What a person took back stays with people.
fn may_clear(books: &Books, decisions: &Decisions, finding: &Finding) -> bool {
    decisions.attempt(finding.id) == 0 && !finding.flagged && approvers_needed(books, finding) == 1
}

fn is_listed(books: &Books, finding: &Finding) -> bool {
    finding.standing == Standing::Proved && books.settings.gate.kinds.contains(&Text::from(finding.kind))
}

/// Whether the finding resolves itself and leaves nothing to book.
pub(crate) fn clears_without_entry(books: &Books, decisions: &Decisions, finding: &Finding) -> bool {
    let is_clean = !crate::guard::is_flagged(books, &finding.records);
    finding.entries.is_empty() && is_listed(books, finding) && may_clear(books, decisions, finding) && is_clean
}
