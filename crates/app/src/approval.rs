//! What one person's approval of one item comes to.

use std::collections::BTreeMap;

use books::event::{Event, StoredEntry};
use books::{Decimal, ItemId, Role, Text};
use engine::{Close, Context, Item, Record, Status, Team, awaited, is_among};

use crate::decide::Ruling;
use crate::error::refuse;
use crate::matching::line_refs;
use crate::{Edit, Error, Result, draft};

/// An approval, and what goes with it.
#[derive(Clone, Debug, Default)]
pub struct Approve {
    pub edit: Option<Edit>,
    /// Which of a possible match's candidates, from 1.
    pub candidate: Option<usize>,
    /// Make a rule of it, for amounts up to this cap or else up to the item's own.
    pub remember: Option<Option<Decimal>>,
    pub note: String,
    /// For each item, the `seen` hash of its view when the person looked. If one differs now, nothing is approved.
    pub seen: BTreeMap<ItemId, Text>,
    /// The override: why this person approves without a second one. Refused while the team has someone who could.
    pub alone: Option<String>,
}

pub(crate) fn candidates<'a>(item: &Item<'a>) -> Vec<&'a [Record]> {
    item.finding.bank.iter().flat_map(|facts| &facts.candidates).map(|candidate| candidate.lines.as_slice()).collect()
}

pub(crate) fn approval(close: &Close, item: &Item, person: &str, approve: &Approve) -> Result<Ruling> {
    let Context { books, decisions, period } = close.context;
    let (id, team, edit) = (item.finding.id, &decisions.team, approve.edit.as_ref());
    match (item.status, edit) {
        (Status::Review | Status::Rejected, Some(_)) if !team.is_defined() || approve.alone.is_some() => {}
        (Status::Review | Status::Rejected, None) => {}
        (_, Some(edit)) => return proposal(close, item, edit, &approve.note),
        (Status::Reconciling, None) => return Ok((Vec::new(), "is a timing item and needs no approval".into())),
        (_, None) => return Ok((Vec::new(), "was already settled".into())),
    }
    let candidates = candidates(item);
    let entries = if candidates.is_empty() { draft::entries(close, item, edit)? } else { Vec::new() };
    let is_changed = edit.is_some() && entries != *item.entries;
    let earlier = if is_changed { &[] } else { item.approved_by };
    let with_person = |names: &[Text]| {
        names.iter().cloned().chain((!is_among(person, names)).then(|| person.trim().into())).collect::<Vec<_>>()
    };
    let preparers = if is_changed { with_person(item.prepared_by) } else { item.prepared_by.to_vec() };
    let needed = if is_changed { item.approvers_for(books, &entries) } else { item.approvers_needed };
    let approvers = with_person(earlier);
    let missing = awaited(needed, approvers.len(), team.awaits_cfo(&preparers, &approvers));
    let is_own = team.is_defined() && is_among(person, &preparers);
    let alone = approve.alone.as_deref().filter(|_| is_own || missing.is_some());
    match (alone, missing) {
        (Some(reason), _) => allow_override(team, reason, &[preparers, approvers].concat())?,
        (None, _) if is_own => {
            return Err(Error::Forbidden(format!("you edited the entry of {id}, so someone else must approve it")));
        }
        (None, Some(whom)) if is_among(person, earlier) => {
            return Ok((Vec::new(), format!("has your approval already, and needs that of {whom}")));
        }
        (None, _) => {}
    }
    let missing = missing.filter(|_| alone.is_none());
    let chosen = approve.candidate.unwrap_or(1);
    let (mut events, done) = match candidates.get(chosen.wrapping_sub(1)) {
        None if !candidates.is_empty() => refuse!("{id} has no candidate {chosen}"),
        Some(lines) if missing.is_none() => {
            (vec![Event::Matched { period, lines: line_refs(books, lines), item: Some(id) }], "matched")
        }
        _ => {
            let (subject, entries) = (item.subject(books, period), entries.iter().map(StoredEntry::of).collect());
            let approved = Event::Approved { subject, entries, edited: is_changed, note: approve.note.clone() };
            (withdrawal(close, item).into_iter().chain([approved]).collect(), "approved")
        }
    };
    events.extend(alone.map(|reason| Event::Overridden { item: id, reason: reason.trim().into() }));
    let outcome = match (missing, alone) {
        (Some(whom), _) => format!("approved; it is above materiality and needs {whom}"),
        (None, Some(_)) => format!("{done} with no second person; the override is recorded"),
        (None, None) if item.finding.kind == engine::coding::QUESTION => {
            "noted; its bills stay uncoded until someone answers with their account or dates".into()
        }
        (None, None) => done.into(),
    };
    Ok((events, outcome))
}

/// An edit that waits for someone else's approval.
pub(crate) fn proposal(close: &Close, item: &Item, edit: &Edit, note: &str) -> Result<Ruling> {
    let id = item.finding.id;
    match item.status {
        Status::Approved | Status::Resolved => refuse!("{id} is already settled. Undo it to change its entry"),
        Status::Reconciling => refuse!("{id} is a timing item, which has no entry"),
        _ if !candidates(item).is_empty() => refuse!("{id} is a possible match, which has no entry"),
        _ => {}
    }
    let entries = draft::entries(close, item, Some(edit))?.iter().map(StoredEntry::of).collect();
    let subject = item.subject(close.context.books, close.context.period);
    let events = withdrawal(close, item).into_iter().chain([Event::Edited { subject, entries, note: note.into() }]);
    Ok((events.collect(), "edited; it waits for someone else's approval".into()))
}

/// An earlier entry of the item may be on its way or in the ledger. It is reversed, and the next gets a new marker.
fn withdrawal(close: &Close, item: &Item) -> Option<Event> {
    let Context { books, decisions, .. } = close.context;
    let was_sent = decisions.exported.contains(&item.marker) || books.lines_marked(item.marker).next().is_some();
    was_sent.then(|| Event::Undone { item: item.finding.id, note: "replaced by a new entry".into() })
}

/// `involved` have prepared or approved the entry already.
fn allow_override(team: &Team, reason: &str, involved: &[Text]) -> Result<()> {
    if reason.trim().is_empty() {
        refuse!("an override needs a reason");
    }
    match team.members().find(|it| it.role >= Role::Controller && !is_among(&it.name, involved)) {
        Some(other) => Err(Error::Forbidden(format!(
            "an override is for a team with no second person, and {} can approve this",
            other.name
        ))),
        None => Ok(()),
    }
}
