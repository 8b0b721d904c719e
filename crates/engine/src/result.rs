//! The JSON form of a close. Scripts rely on these names.

use books::{Currency, Date, Entry, EntryLine, ItemId, Money, Period, Text, day_number};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::bank::{Match, Rule};
use crate::{Books, Close, EntryState, Item, Level, Status};

#[derive(serde::Serialize)]
pub struct ItemView<'a> {
    pub id: ItemId,
    pub kind: &'static str,
    pub status: Status,
    pub level: Option<Level>,
    pub control: Text,
    pub records: Vec<Text>,
    pub supporting: Vec<Text>,
    pub amount: Money,
    pub currency: Currency,
    pub date: Date,
    pub age_days: i32,
    pub explanation: &'a str,
    pub remedy: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub note: &'a str,
    pub flagged: bool,
    pub entry: &'a [EntryLine],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry_period: Option<Period>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry_state: Option<EntryState>,
    /// A reversal, or the rest of a schedule.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub later_entries: &'a [Entry],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub candidates: Vec<CandidateView<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub approved_by: &'a [Text],
    pub approvers_needed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub investigation: Option<crate::inquiry::Found<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub prepared_by: &'a [Text],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assigned_to: Option<&'a Text>,
    /// Sent back with an approval, it binds the approval to this content.
    pub seen: Text,
}

#[derive(serde::Serialize)]
pub struct CandidateView<'a> {
    pub records: Vec<Text>,
    pub why: &'a str,
}

impl<'a> Close<'a> {
    pub fn view<'v>(&self, item: &'v Item) -> ItemView<'v>
    where
        'a: 'v,
    {
        let (books, finding) = (self.context.books, item.finding);
        let candidates = finding.bank.iter().flat_map(|facts| &facts.candidates);
        ItemView {
            id: finding.id,
            kind: finding.kind,
            status: item.status,
            level: item.level,
            control: finding.control.label_in(books),
            records: books.names(&finding.records),
            supporting: books.names(&finding.supporting),
            amount: finding.amount,
            currency: finding.amount.currency(),
            date: finding.date,
            age_days: (day_number(self.context.period.last_day()) - day_number(finding.date)).max(0),
            explanation: &finding.explanation,
            remedy: &finding.remedy,
            note: &item.note,
            flagged: finding.flagged,
            entry: item.entries.first().map_or(&[], |entry| &entry.lines),
            entry_period: item.entries.first().map(|entry| entry.period),
            entry_state: item.entry_state(self.context),
            later_entries: item.entries.get(1..).unwrap_or_default(),
            candidates: candidates.map(|it| CandidateView { records: books.names(&it.lines), why: &it.why }).collect(),
            approved_by: item.approved_by,
            approvers_needed: item.approvers_needed,
            investigation: self.context.found(finding),
            prepared_by: item.prepared_by,
            assigned_to: self.context.decisions.team.assignees.get(&finding.id),
            seen: item.seen(books),
        }
    }
}

/// A list that is written as it is made, since a month can hold a million matches.
struct Streamed<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

impl Match {
    pub fn view<'a>(&'a self, books: &'a Books) -> impl Serialize + 'a {
        #[derive(serde::Serialize)]
        struct View<B, L> {
            bank: B,
            ledger: L,
            rule: Rule,
            why: Why,
        }
        type Why = std::borrow::Cow<'static, str>;
        View {
            bank: Streamed(self.bank.iter().map(|at| &books.bank[*at as usize].id)),
            ledger: Streamed(self.ledger.iter().map(|at| &books.ledger[*at as usize].id)),
            rule: self.rule,
            why: self.why(books),
        }
    }
}

impl Serialize for Close<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let books = self.context.books;
        let mut result = serializer.serialize_map(None)?;
        result.serialize_entry("company", &books.settings.company)?;
        result.serialize_entry("period", &self.context.period)?;
        result.serialize_entry("state", &self.context.decisions.sign_offs.state(self.context.period))?;
        result.serialize_entry("statements", &self.statements)?;
        result.serialize_entry("items", &Streamed(self.items.iter().map(|item| self.view(item))))?;
        result.serialize_entry("matches", &Streamed(self.matches().iter().map(|made| made.view(books))))?;
        result.serialize_entry("codings", &self.analysis.codings)?;
        result.serialize_entry("payables", &self.analysis.payables)?;
        result.serialize_entry("checks", &self.analysis.checks)?;
        result.serialize_entry("notices", &self.notices)?;
        result.end()
    }
}
