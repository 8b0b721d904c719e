//! A finding with its level and what was decided about it.

use std::borrow::Cow;

use books::event::{StoredEntry, Subject};
use books::{Entry, Marker, Money, Period, Text};
use serde::Serialize;

use crate::gate::{Clearance, Gate, Level, approvers_needed};
use crate::{Books, Context, Finding, Standing, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Review,
    Rejected,
    Approved,
    Resolved,
    Reconciling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryState {
    Draft,
    Approved,
    Exported,
    Seen,
}

#[derive(Clone, Debug)]
pub struct Item<'a> {
    pub finding: &'a Finding,
    pub status: Status,
    /// Fresh timing items and settled ones have none.
    pub level: Option<Level>,
    /// The draft, or what a person or a rule put in its place.
    pub entries: Cow<'a, [Entry]>,
    pub approved_by: &'a [Text],
    pub approvers_needed: usize,
    /// How it came to its status.
    pub note: String,
    pub clearance: Option<Clearance>,
    /// The month of the approval or rejection that stands.
    pub decided_in: Option<Period>,
    /// The marker of its first entry.
    pub marker: Marker,
}

impl<'a> Item<'a> {
    pub(crate) fn new(context: Context<'a>, gate: &mut Gate, finding: &'a Finding) -> Self {
        let marker =
            Marker { item: finding.id, attempt: context.decisions.attempt(finding.id), step: 0, undoes: false };
        let mut item = Self {
            finding,
            status: Status::Review,
            level: None,
            entries: Cow::Borrowed(&finding.entries),
            approved_by: &[],
            approvers_needed: approvers_needed(context.books, finding),
            note: String::new(),
            clearance: None,
            decided_in: None,
            marker,
        };
        match &finding.standing {
            Standing::Timing => item.status = Status::Reconciling,
            Standing::Settled(how) => (item.status, item.note) = (Status::Resolved, how.clone()),
            _ => item.decide(context, gate),
        }
        // Models come last, so that they change no status.
        if let Some(found) = context.found(finding).filter(|_| item.status == Status::Review) {
            item.level = item.level.map(|level| found.lower(level));
        }
        item
    }

    fn decide(&mut self, Context { books, decisions, period }: Context<'a>, gate: &mut Gate) {
        let (level, clearance) = gate.level(self.finding);
        self.level = Some(level);
        // The matcher closes a bank item whose entry is in the ledger, so one that is still open needs another.
        let mut booked = books.lines_marked(self.marker).filter(|line| line.date <= period.last_day());
        let (is_booked, is_bank) = (booked.next().is_some(), self.finding.bank.is_some());
        match decisions.verdicts.get(&self.finding.id).filter(|verdict| verdict.subject().period <= period) {
            Some(verdict) if !self.stands(books, verdict) || is_booked && is_bank => {
                self.level = Some(level.min(Level::Recommend));
                self.note = format!(
                    "The decision of {} is withdrawn: the rows or accounts behind it have changed.",
                    verdict.subject().period
                );
            }
            Some(Verdict::Rejected { subject, by }) => {
                (self.status, self.decided_in, self.note) =
                    (Status::Rejected, Some(subject.period), format!("Rejected by {by}."));
            }
            Some(Verdict::Approved(approval)) => {
                self.entries = approval.entries.iter().map(|entry| entry.restore(books.currency())).collect();
                (self.approved_by, self.note) = (&approval.by, format!("Approved by {}.", approval.by.join(" and ")));
                if approval.by.len() < self.approvers_needed {
                    self.note += " It is above materiality and needs a second person.";
                } else {
                    self.status = if is_booked { Status::Resolved } else { Status::Approved };
                    self.decided_in = Some(approval.subject.period);
                }
            }
            None if is_booked && !is_bank => {
                (self.status, self.note) = (Status::Resolved, "Its entry is in the ledger.".into())
            }
            None if is_booked => self.level = Some(level.min(Level::Stage)),
            None => self.clear(clearance),
        }
    }

    fn stands(&self, books: &Books, verdict: &Verdict) -> bool {
        let entries: &[StoredEntry] = if let Verdict::Approved(approval) = verdict { &approval.entries } else { &[] };
        verdict.subject().fingerprint == self.finding.fingerprint(books)
            && entries.iter().flat_map(|entry| &entry.lines).all(|line| books.allows_account(&line.account))
    }

    fn clear(&mut self, clearance: Option<Clearance>) {
        if let Some(Clearance { reason, entry, .. }) = &clearance {
            (self.status, self.note) = (Status::Resolved, reason.clone());
            if let Some(entry) = entry {
                self.entries = Cow::Owned(vec![entry.clone()]);
            }
        }
        self.clearance = clearance;
    }

    /// Whether its entries are to be booked.
    pub fn is_accepted(&self) -> bool {
        matches!(self.status, Status::Approved | Status::Resolved)
    }

    pub fn marked_entries(&self) -> impl Iterator<Item = (Marker, &Entry)> {
        self.entries.iter().zip(0..).map(|(entry, step)| (Marker { step, ..self.marker }, entry))
    }

    pub fn entry_state(&self, context: Context) -> Option<EntryState> {
        self.entries.first().map(|_| match self.is_accepted() {
            false => EntryState::Draft,
            true if context.books.lines_marked(self.marker).next().is_some() => EntryState::Seen,
            true if context.decisions.exported.contains(&self.marker) => EntryState::Exported,
            true => EntryState::Approved,
        })
    }

    /// For each cash account, how far its lines put the bank above the ledger.
    pub fn gaps(&self) -> &'a [(Text, Money)] {
        self.finding.bank.as_ref().map_or(&[], |facts| &facts.gaps)
    }

    /// The item as the log records it.
    pub fn subject(&self, books: &Books, period: Period) -> Subject {
        let finding = self.finding;
        Subject {
            item: finding.id,
            period,
            kind: finding.kind.into(),
            control: finding.control.label_in(books),
            records: books.names(&finding.records),
            amount: finding.amount.decimal(),
            fingerprint: finding.fingerprint(books),
        }
    }
}
