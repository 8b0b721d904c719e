//! A finding with its level and what was decided about it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use books::event::{StoredEntry, Subject};
use books::{Entry, Marker, Money, Period, Text, format_text, short_code};
use serde::Serialize;

use crate::gate::{Clearance, Gate, Level, approvers_needed};
use crate::{Approval, Books, Context, Finding, Standing, Verdict};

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

impl EntryState {
    pub fn of(context: Context, marker: Marker, is_accepted: bool) -> Self {
        match is_accepted {
            false => Self::Draft,
            true if context.books.lines_marked(marker).next().is_some() => Self::Seen,
            true if context.decisions.exported.contains(&marker) => Self::Exported,
            true => Self::Approved,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Item<'a> {
    pub finding: &'a Finding,
    pub status: Status,
    /// Fresh timing items and settled ones have none.
    pub level: Option<Level>,
    /// The draft, or what a person or a rule put in its place.
    pub entries: Cow<'a, [Entry]>,
    /// Who edited its entry. Where nobody did, tieout prepared it.
    pub prepared_by: &'a [Text],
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

/// Whose approval is still missing, once `given` of the `needed` people have approved.
pub fn awaited(needed: usize, given: usize, lacks_cfo: bool) -> Option<&'static str> {
    match needed {
        2.. if lacks_cfo => Some("the CFO"),
        _ if given < needed => Some("a second person"),
        _ => None,
    }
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
            prepared_by: &[],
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
        item.move_to_open_month(context);
        item
    }

    fn decide(&mut self, context: Context<'a>, gate: &mut Gate) {
        let Context { books, decisions, period } = context;
        let (level, clearance) = gate.level(self.finding);
        self.level = Some(level);
        // The matcher closes a bank item whose entry is in the ledger, so one that is still open needs another.
        let mut booked = books.lines_marked(self.marker).filter(|line| line.date <= period.last_day());
        let (is_booked, is_bank) = (booked.next().is_some(), self.finding.bank.is_some());
        let edit = decisions
            .edits
            .get(&self.finding.id)
            .filter(|it| it.subject.period <= period && it.subject.fingerprint == self.finding.fingerprint(books));
        if let Some(edit) = edit {
            self.take_entries(books, &edit.entries);
            self.approvers_needed = self.approvers_for(books, &self.entries);
            (self.prepared_by, self.level) = (&edit.by, Some(level.min(Level::Recommend)));
            self.note = format!("Edited by {}.", edit.by.join(" and "));
        }
        match decisions.verdicts.get(&self.finding.id).filter(|verdict| verdict.subject().period <= period) {
            Some(verdict)
                if !self.stands(context, verdict)
                    || is_booked && is_bank && matches!(verdict, Verdict::Approved(_)) =>
            {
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
            Some(Verdict::Approved(approval)) => self.accept(books, approval, is_booked),
            None if is_booked && !is_bank => {
                (self.status, self.note) = (Status::Resolved, "Its entry is in the ledger.".into())
            }
            None if is_booked => self.level = Some(level.min(Level::Stage)),
            None if edit.is_some() => {}
            None => self.clear(clearance),
        }
    }

    fn take_entries(&mut self, books: &Books, entries: &[StoredEntry]) {
        self.entries = entries.iter().map(|entry| entry.restore(books.currency())).collect();
    }

    fn accept(&mut self, books: &Books, approval: &'a Approval, is_booked: bool) {
        self.take_entries(books, &approval.entries);
        self.approved_by = &approval.by;
        self.note = format!("{} Approved by {}.", self.note, approval.by.join(" and ")).trim_start().into();
        match awaited(self.approvers_needed, approval.by.len(), approval.lacks_cfo) {
            Some(whom) if !approval.overridden => self.note += &format!(" It is above materiality and needs {whom}."),
            _ => {
                self.note +=
                    if approval.overridden { " No second person saw it: the override is recorded." } else { "" };
                self.status = if is_booked { Status::Resolved } else { Status::Approved };
                self.decided_in = Some(approval.subject.period);
            }
        }
    }

    /// How many people must approve it with a person's own `entries`, which may be larger than the finding.
    pub fn approvers_for(&self, books: &Books, entries: &[Entry]) -> usize {
        let debits = |entry: &Entry| {
            Money::total(books.currency(), entry.lines.iter().map(|it| it.amount).filter(|it| it.is_positive()))
        };
        let is_material = entries.iter().any(|entry| debits(entry).decimal() > books.settings.policy.materiality);
        approvers_needed(books, self.finding).max(1 + usize::from(is_material))
    }

    /// Nothing new is dated into a signed month. What was accepted before the sign-off keeps its date.
    fn move_to_open_month(&mut self, Context { decisions, period, .. }: Context) {
        let Some(locked) = decisions.sign_offs.locked_through().filter(|locked| *locked < period) else { return };
        let is_signed = || self.is_accepted() && decisions.settled_in(self.finding.id).is_some_and(|it| it <= locked);
        if self.entries.iter().any(|entry| entry.period <= locked) && !is_signed() {
            self.entries.to_mut().iter_mut().for_each(|entry| entry.period = entry.period.max(locked.plus(1)));
        }
    }

    /// A hash of what a person sees of it: the rows, the candidates, the entries and whether it was rejected or undone.
    pub fn seen(&self, books: &Books) -> Text {
        let candidates = self.finding.bank.iter().flat_map(|facts| &facts.candidates);
        let mut parts: Vec<Text> = candidates.map(|candidate| books.fingerprint(&candidate.lines)).collect();
        for (period, line) in self.entries.iter().flat_map(|entry| entry.lines.iter().map(|line| (entry.period, line)))
        {
            parts.push(format_text!("{period} {} {} {}", line.account, line.amount, line.department));
        }
        parts.push(format_text!(
            "{} {} {}",
            self.finding.fingerprint(books),
            self.marker,
            self.status == Status::Rejected
        ));
        short_code(parts.iter().map(Text::as_str), 12)
    }

    fn stands(&self, Context { books, decisions, period }: Context, verdict: &Verdict) -> bool {
        let entries: &[StoredEntry] = if let Verdict::Approved(approval) = verdict { &approval.entries } else { &[] };
        verdict.subject().fingerprint == self.finding.fingerprint(books)
            && entries.iter().flat_map(|entry| &entry.lines).all(|line| books.allows_account(&line.account))
            && (decisions.sign_offs.is_locked(period) || !self.is_recoded(verdict))
    }

    /// Whether an accrual or a schedule was approved as drafted, and its cost has since moved to another account.
    fn is_recoded(&self, verdict: &Verdict) -> bool {
        let Verdict::Approved(Approval { entries, edited: false, .. }) = verdict else { return false };
        let approved = entries.iter().take(1).flat_map(|entry| &entry.lines).map(|line| &line.account);
        let differs =
            |draft: &Entry| draft.lines.iter().map(|line| &line.account).collect::<BTreeSet<_>>() != approved.collect();
        self.finding.monthly && !entries.is_empty() && self.finding.entries.first().is_some_and(differs)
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
        self.entries.first().map(|_| EntryState::of(context, self.marker, self.is_accepted()))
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
