//! The JSON form of a close. Scripts rely on these names.

use std::io::{self, Write};

use books::{Currency, Date, Entry, EntryLine, ItemId, Money, Period, Text, day_number};
use rayon::prelude::*;
use serde::Serialize;

use crate::bank::Match;
use crate::coding::Coding;
use crate::prefetch::{AHEAD, prefetch, prefetch_text};
use crate::signed::MonthState;
use crate::{Books, Check, Close, Context, EntryState, Item, Level, Statement, Status, payables};

#[derive(Serialize)]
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
    /// Sent back with an approval, it binds the approval to this content. Timing items take none.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub seen: Text,
}

#[derive(Serialize)]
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
            seen: if item.status == Status::Reconciling { Text::default() } else { item.seen(books) },
        }
    }
}

impl Match {
    pub fn json(&self, books: &Books) -> serde_json::Value {
        let mut json = Vec::new();
        self.write_json(books, &mut json).and_then(|()| serde_json::from_slice(&json)).expect("a match is JSON")
    }

    fn prefetch(&self, books: &Books) {
        self.bank.iter().take(AHEAD).for_each(|at| prefetch(&books.bank[*at as usize].id));
        self.ledger.iter().take(AHEAD).for_each(|at| prefetch(&books.ledger[*at as usize].id));
        self.ledger.iter().take(1).for_each(|at| prefetch(&books.ledger[*at as usize].party));
    }

    /// Written by hand, which takes half the time of a derived form.
    fn write_json(&self, books: &Books, json: &mut Vec<u8>) -> serde_json::Result<()> {
        fn ids<'a>(json: &mut Vec<u8>, ids: impl Iterator<Item = &'a Text>) -> serde_json::Result<()> {
            for (place, id) in ids.enumerate() {
                json.extend_from_slice(if place == 0 { b"\"" } else { b",\"" });
                end_string(json, id)?;
            }
            Ok(())
        }
        json.extend_from_slice(br#"{"bank":["#);
        ids(json, self.bank.iter().map(|at| &books.bank[*at as usize].id))?;
        json.extend_from_slice(br#"],"ledger":["#);
        ids(json, self.ledger.iter().map(|at| &books.ledger[*at as usize].id))?;
        let (phrase, name) = self.reason(books);
        [r#"],"rule":""#, self.rule.name(), r#"","why":""#, phrase]
            .iter()
            .for_each(|part| json.extend_from_slice(part.as_bytes()));
        end_string(json, name)?;
        json.push(b'}');
        Ok(())
    }
}

/// Adds `text` to a string that has been opened, and closes it.
#[inline]
fn end_string(json: &mut Vec<u8>, text: &str) -> serde_json::Result<()> {
    if text.bytes().fold(true, |is_plain, byte| is_plain & (byte >= b' ') & (byte != b'"') & (byte != b'\\')) {
        json.extend_from_slice(text.as_bytes());
        json.push(b'"');
    } else {
        json.extend_from_slice(&serde_json::to_vec(text)?[1..]);
    }
    Ok(())
}

impl Close<'_> {
    /// Writes the result, followed by the fields of `more`.
    pub fn write_json(&self, out: &mut impl Write, more: &impl Serialize) -> io::Result<()> {
        #[derive(Serialize)]
        struct Head<'a, M> {
            company: &'a Text,
            period: Period,
            state: MonthState,
            statements: &'a [Statement],
            codings: &'a [Coding],
            payables: &'a payables::Summary,
            checks: &'a [Check],
            notices: &'a [String],
            #[serde(flatten)]
            more: M,
        }
        let (Context { books, decisions, period }, analysis) = (self.context, self.analysis);
        let head = serde_json::to_vec(&Head {
            company: &books.settings.company,
            period,
            state: decisions.sign_offs.state(period),
            statements: &self.statements,
            codings: &analysis.codings,
            payables: &analysis.payables,
            checks: &analysis.checks,
            notices: &self.notices,
            more,
        })?;
        out.write_all(&head[..head.len() - "}".len()])?;
        write_list(
            out,
            "items",
            &self.items,
            (|item: &Item| prefetch(&item.finding.records), |item: &Item| item.finding.prefetch()),
            |item, json| serde_json::to_writer(json, &self.view(item)),
        )?;
        write_list(
            out,
            "matches",
            self.matches(),
            (|made: &Match| made.prefetch(books), |made: &Match| prefetch_text(made.reason(books).1)),
            |made, json| made.write_json(books, json),
        )?;
        out.write_all(b"}")
    }

    pub fn json(&self) -> Vec<u8> {
        let mut json = Vec::new();
        self.write_json(&mut json, &()).expect("a close is JSON");
        json
    }
}

/// A month can hold a million matches, so they are put into JSON on all cores, and written a batch at a time.
fn write_list<T: Sync>(
    out: &mut impl Write,
    name: &str,
    list: &[T],
    (first, then): (impl Fn(&T) + Sync, impl Fn(&T) + Sync),
    write: impl Fn(&T, &mut Vec<u8>) -> serde_json::Result<()> + Sync,
) -> io::Result<()> {
    const PIECE: usize = 512;
    const BATCH: usize = 32 * PIECE;
    let piece = |members: &[T]| {
        let mut json = Vec::with_capacity(160 * members.len());
        for (at, member) in members.iter().enumerate() {
            members.get(at + 2 * AHEAD).into_iter().for_each(&first);
            members.get(at + AHEAD).into_iter().for_each(&then);
            json.push(b',');
            write(member, &mut json)?;
        }
        Ok(json)
    };
    write!(out, ",\"{name}\":[")?;
    let mut first_comma = 1;
    for batch in list.chunks(BATCH) {
        for json in batch.par_chunks(PIECE).map(piece).collect::<Vec<io::Result<_>>>() {
            out.write_all(&json?[std::mem::take(&mut first_comma)..])?;
        }
    }
    out.write_all(b"]")
}
