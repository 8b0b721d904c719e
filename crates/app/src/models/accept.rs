//! A person takes up what a model suggested. It goes the same way as any other approval.

use std::collections::HashSet;

use books::models::{Advice, ProposedRule};
use books::policy::Ruling;
use books::{ItemId, Period};
use engine::Status;

use crate::approval::approval;
use crate::error::refuse;
use crate::{Approve, Company, Decided, Edit, Result};

impl Company {
    /// The possible matches whose pick is verified and trusted, and shares no line with a larger one.
    pub fn picks(&mut self, period: Period) -> Result<Vec<ItemId>> {
        let (close, mut taken) = (self.result(period)?, HashSet::new());
        let is_picked = |item: &&engine::Item| {
            let found = close.context.found(item.finding).filter(|it| it.is_trusted() && !item.finding.flagged);
            found.is_some_and(|it| matches!(it.advice(), Some(Advice::Match { lines }) if lines.iter().all(|line| taken.insert(line.clone()))))
        };
        Ok(close.with_status(Status::Review).filter(is_picked).map(|item| item.finding.id).collect())
    }

    /// Approves each item as its verified investigation advises: all of them or none.
    pub fn accept(&mut self, person: &str, period: Option<Period>, items: &[ItemId]) -> Result<Vec<Decided>> {
        self.decide(person, period, items, |close, item, _| {
            let (id, found) = (item.finding.id, close.context.found(item.finding));
            let mut candidates = item.finding.bank.iter().flat_map(|facts| &facts.candidates);
            let approve = match found.as_ref().and_then(|it| it.advice()) {
                Some(Advice::ApproveDraft) => Approve::default(),
                Some(Advice::OtherEntry { entry }) => {
                    let lines = entry.lines.iter().map(|line| (line.account.clone(), line.amount)).collect();
                    Approve { edit: Some(Edit::Lines(lines)), ..Approve::default() }
                }
                Some(Advice::Match { lines }) => {
                    match candidates.position(|it| close.context.books.names(&it.lines) == *lines) {
                        Some(at) => Approve { candidate: Some(at + 1), ..Approve::default() },
                        None => refuse!("the lines picked for {id} are no longer a candidate"),
                    }
                }
                Some(Advice::NoEntry) | None => refuse!("{id} has no verified suggestion to approve"),
            };
            approval(close, item, person, &Approve { note: "as a model suggested".into(), ..approve })
        })
    }

    /// The rules that a model read in the notes and that are not in force.
    pub fn proposed_rules(&self, period: Period) -> Vec<ProposedRule> {
        let in_force = self.decisions().coding.in_force();
        let is_new = |it: &&ProposedRule| {
            in_force
                .iter()
                .all(|held| (&held.ruling.scope, &held.ruling.account) != (&it.ruling.scope, &it.ruling.account))
        };
        self.decisions()
            .inquiries
            .readings
            .get(&period)
            .iter()
            .flat_map(|it| &it.rules)
            .filter(is_new)
            .cloned()
            .collect()
    }

    pub fn accept_rule(&mut self, person: &str, period: Period, id: &str) -> Result<Ruling> {
        match self.proposed_rules(period).into_iter().find(|it| it.id.eq_ignore_ascii_case(id)) {
            Some(rule) => self.state(person, &rule.ruling),
            None => refuse!(hint "tieout suggestions", "no rule {id} is proposed in {period}"),
        }
    }
}
