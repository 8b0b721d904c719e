//! Approving, rejecting and undoing items.

use std::collections::{HashMap, HashSet};

use books::event::{Event, Rule};
use books::{ItemId, Period};
use engine::{Close, Item, Level, Status};
use serde::Serialize;

use crate::approval::{Approve, approval, candidates, proposal};
use crate::error::refuse;
use crate::matching::line_refs;
use crate::people::unlocked;
use crate::{Company, Edit, Error, Result, draft, remember};

/// What a decision did to one item.
#[derive(Clone, Debug, Serialize)]
pub struct Decided {
    pub item: ItemId,
    pub period: Period,
    pub outcome: String,
}

pub(crate) type Ruling = (Vec<Event>, String);

impl Company {
    /// Approves all of `items` or none. Once people are defined, an approval with an edit only prepares the entry,
    /// as [`Company::edit`] does, since nobody approves their own.
    pub fn approve(
        &mut self,
        person: &str,
        period: Option<Period>,
        items: &[ItemId],
        approve: &Approve,
    ) -> Result<Vec<Decided>> {
        if items.len() > 1 && (matches!(approve.edit, Some(Edit::Lines(_))) || approve.candidate.is_some()) {
            refuse!("an entry's lines or a candidate apply to one item at a time");
        }
        self.decide(person, period, items, |close, item, rules_made| {
            let books = close.context.books;
            if approve.seen.get(&item.finding.id).is_some_and(|seen| *seen != item.seen(books)) {
                return Err(Error::Stale(item.finding.id.to_string()));
            }
            let (mut events, mut outcome) = approval(close, item, person, approve)?;
            if let Some(cap) = approve.remember {
                if let Some(Event::Edited { .. }) = events.last() {
                    refuse!("someone else must approve your edit, and can make the rule then");
                }
                let entries = draft::entries(close, item, approve.edit.as_ref())?;
                let rule = remember::rule(close, item, &entries, cap, *rules_made + 1)?;
                // Asking again, as after a lost reply, must not leave a second rule that outlives the first.
                let mut in_force = close.context.decisions.rules.values().map(|(made, _)| made);
                if let Some(made) = in_force.find(|made| **made == Rule { number: made.number, ..rule.clone() }) {
                    return Ok((events, format!("{outcome}; it is rule {} already", made.number)));
                }
                *rules_made += 1;
                outcome += &format!("; made rule {}, for amounts up to {}", rule.number, books.money(rule.cap));
                events.push(Event::RuleMade(rule));
            }
            Ok((events, outcome))
        })
    }

    /// Changes a draft without approving it. Approvals of the earlier draft lapse.
    pub fn edit(
        &mut self,
        person: &str,
        period: Option<Period>,
        item: ItemId,
        edit: &Edit,
        note: &str,
    ) -> Result<Vec<Decided>> {
        self.decide(person, period, &[item], |close, item, _| proposal(close, item, edit, note))
    }

    /// The drafts that may be approved in bulk: those with no warning.
    pub fn staged(&mut self, period: Option<Period>) -> Result<Vec<ItemId>> {
        let close = self.result(self.period(period)?)?;
        let staged = close.with_status(Status::Review).filter(|item| item.level == Some(Level::Stage));
        Ok(staged.map(|item| item.finding.id).collect())
    }

    pub fn reject(
        &mut self,
        person: &str,
        period: Option<Period>,
        items: &[ItemId],
        note: &str,
    ) -> Result<Vec<Decided>> {
        self.decide(person, period, items, |close, item, _| {
            let (books, id) = (close.context.books, item.finding.id);
            match (item.status, candidates(item).as_slice()) {
                (Status::Rejected, _) => Ok((Vec::new(), "was already rejected".into())),
                (Status::Review, []) => Ok((
                    vec![Event::Rejected { subject: item.subject(books, close.context.period), note: note.into() }],
                    "rejected".into(),
                )),
                (Status::Review, candidates) => {
                    let declined = candidates
                        .iter()
                        .map(|lines| Event::Unmatched { lines: line_refs(books, lines), item: Some(id) });
                    Ok((declined.collect(), "declined; it will not be offered again".into()))
                }
                (Status::Reconciling, _) => refuse!("{id} is a timing item, which needs no decision"),
                _ => refuse!(hint "tieout undo", "{id} is already settled. Undo the decision to open it again"),
            }
        })
    }

    /// Opens items again. Nothing is erased: an entry that reaches the ledger is reversed by another.
    pub fn undo(&mut self, person: &str, period: Option<Period>, items: &[ItemId], note: &str) -> Result<Vec<Decided>> {
        self.act(person, |company| {
            let period = company.period(period)?;
            let close = company.result(period)?;
            let decisions = close.context.decisions;
            let undo = |&id: &ItemId| {
                unlocked(decisions, decisions.settled_in(id).map_or(period, |month| month.min(period)))?;
                let marker = books::Marker { item: id, attempt: decisions.attempt(id), step: 0, undoes: false };
                let is_booked = close.context.books.lines_marked(marker).next().is_some();
                let is_decided = decisions.verdicts.contains_key(&id)
                    || decisions.edits.contains_key(&id)
                    || decisions.hand_matches.iter().any(|made| made.item == Some(id))
                    || decisions.declined.iter().any(|declined| declined.item == Some(id))
                    || decisions.resolved.contains_key(&id) && marker.attempt == 0
                    || close.item(id).is_some_and(|item| item.clearance.is_some());
                let outcome = match (is_booked, decisions.exported.contains(&marker)) {
                    (true, _) => "undone; the next export reverses its entry",
                    _ if !is_decided => refuse!("{id} has no decision to undo"),
                    (false, true) => {
                        "undone; if its exported entry reaches the ledger, the export after that reverses it"
                    }
                    (false, false) => "undone",
                };
                Ok((
                    Event::Undone { item: id, note: note.into() },
                    Decided { item: id, period, outcome: outcome.into() },
                ))
            };
            distinct(items).iter().map(undo).collect()
        })
    }

    pub fn retire_rule(&mut self, person: &str, rule: u32) -> Result<()> {
        self.act(person, |company| match company.decisions().rules.contains_key(&rule) {
            true => Ok((vec![Event::RuleRetired { rule }], ())),
            false => refuse!(hint "tieout rules", "no rule {rule} is in force"),
        })
    }

    /// The month whose close lists `item`: the one asked for, or the most recently closed that does.
    pub fn period_of(&mut self, asked: Option<Period>, item: ItemId) -> Result<Period> {
        let last = self.period(asked)?;
        for period in if asked.is_some() { vec![last] } else { self.periods() } {
            if self.result(period)?.item(item).is_some() {
                return Ok(period);
            }
        }
        refuse!(hint "tieout inbox", "there is no item {item} in {last}. The inbox lists what is open")
    }

    /// Rules on each item in the month that lists it. `rule` may count the rules that it makes.
    pub(crate) fn decide(
        &mut self,
        person: &str,
        asked: Option<Period>,
        items: &[ItemId],
        rule: impl Fn(&Close, &Item, &mut u32) -> Result<Ruling>,
    ) -> Result<Vec<Decided>> {
        self.act(person, |company| {
            let (mut events, mut rules_made) = (Vec::new(), company.decisions().rules_made);
            let decided = company.each_item(asked, items, |close, item| {
                let period = close.context.period;
                unlocked(close.context.decisions, period)?;
                let (ruled, outcome) = rule(close, item, &mut rules_made)?;
                events.extend(ruled);
                Ok(Decided { item: item.finding.id, period, outcome })
            })?;
            Ok((events, decided))
        })
    }

    /// Visits each item once, in the month that lists it.
    pub(crate) fn each_item<T>(
        &mut self,
        asked: Option<Period>,
        items: &[ItemId],
        mut visit: impl FnMut(&Close, &Item) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (mut left, mut visited) = (distinct(items), Vec::new());
        while let Some(&first) = left.first() {
            let period = self.period_of(asked, first)?;
            let close = self.result(period)?;
            let listed: HashMap<_, _> = close.items.iter().map(|item| (item.finding.id, item)).collect();
            for id in left.extract_if(.., |id| listed.contains_key(id)) {
                visited.push(visit(&close, listed[&id])?);
            }
        }
        Ok(visited)
    }
}

fn distinct(items: &[ItemId]) -> Vec<ItemId> {
    let mut seen = HashSet::new();
    items.iter().copied().filter(|id| seen.insert(*id)).collect()
}
