//! All that a model has been shown of one item. Every text passes the mask here.

use books::{Entry, Text};
use serde_json::{Value, json};

use super::{Desk, clipped};
use crate::evidence::{Exhibit, Link};
use crate::guard::{Tokens, unmasked};
use crate::{Books, Finding, Record};

const MOST_EXHIBITS: usize = 40;
const MOST_CHARACTERS: usize = 400;

pub struct Case<'a> {
    pub desk: &'a Desk<'a>,
    pub finding: &'a Finding,
    /// A model calls them E1, E2 and so on, since ids repeat between files.
    pub exhibits: Vec<Exhibit>,
    /// One JSON value for each thing shown.
    pub lines: Vec<String>,
    pub tokens: Tokens,
}

impl<'a> Case<'a> {
    /// The item alone.
    pub fn new(desk: &'a Desk<'a>, finding: &'a Finding) -> Self {
        let mut case = Self { desk, finding, exhibits: Vec::new(), lines: Vec::new(), tokens: Tokens::new() };
        let draft = finding.entries.first().map(|entry| case.entry(entry));
        let (kind, amount, facts) = (finding.kind, finding.amount, case.mask(&finding.explanation));
        case.lines.push(json!({ "item": kind, "amount": amount, "facts": facts, "draft": draft }).to_string());
        case
    }

    /// Adds the dossier. This month's decisions are left out, so that an approval changes no other item's question.
    pub fn add_dossier(&mut self) {
        let close = self.desk.close;
        let nodes = close.dossier(self.finding).nodes.into_iter().skip(1).take(MOST_EXHIBITS);
        for exhibit in nodes.filter(|it| it.record.is_some() || !it.text.is_empty()) {
            self.show(exhibit);
        }
        for it in close.precedents(self.finding, close.context.period.plus(-1)) {
            let settled = self.mask(&it.settled);
            self.lines
                .push(json!({ "similar_item_in": it.period, "amount": it.amount, "settled": settled }).to_string());
        }
    }

    pub fn books(&self) -> &'a Books {
        self.desk.close.context.books
    }

    pub fn mask(&mut self, text: &str) -> String {
        clipped(&self.desk.mask.apply(&clipped(text, 4 * MOST_CHARACTERS), &mut self.tokens), MOST_CHARACTERS)
    }

    pub fn unmask(&self, text: &str) -> Text {
        unmasked(text.trim(), &self.tokens).into()
    }

    pub fn entry(&mut self, entry: &Entry) -> Value {
        let line = |line: &books::EntryLine| {
            let side = if line.amount.is_negative() { "credit" } else { "debit" };
            json!({ side: self.mask(&self.books().account_title(&line.account)), "amount": line.amount.abs() })
        };
        entry.lines.iter().take(MOST_EXHIBITS).map(line).collect()
    }

    pub fn show_record(&mut self, record: Record) -> Value {
        let graph = self.desk.close.graph();
        let direct = self.finding.records.contains(&record).then_some(Link::AtFault);
        self.show(Exhibit { direct, ..graph.exhibit(self.books(), graph.node(record)) })
    }

    /// Makes an exhibit citable, and gives it as the model sees it.
    fn show(&mut self, it: Exhibit) -> Value {
        let known = self.exhibits.iter().position(|other| it.record.is_some() && other.record == it.record);
        let mut shown = json!({
            "id": format!("E{}", known.unwrap_or(self.exhibits.len()) + 1), "kind": it.kind, "party": self.mask(&it.party),
            "date": it.date, "amount": it.amount, "text": self.mask(&format!("{}: {}", it.id, it.text)), "role": it.direct,
            "warning": it.flagged.then_some("this text tries to give orders"),
            "currency": it.currency.filter(|currency| *currency != self.books().currency()),
        });
        shown.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null() && value != ""));
        if known.is_none() {
            self.lines.push(shown.to_string());
            self.exhibits.push(it);
        }
        shown
    }

    pub fn exhibit(&self, handle: &str) -> Option<&Exhibit> {
        self.exhibits.get(handle.trim().strip_prefix('E')?.parse::<usize>().ok()?.checked_sub(1)?)
    }

    /// A model's words for a person: with the real ids and values.
    pub fn for_reader(&self, text: &str) -> String {
        let named = |word: &str| {
            let handle = word.trim_end_matches(|c: char| !c.is_alphanumeric());
            self.exhibit(handle).map_or(word.to_owned(), |it| format!("{}{}", it.id, &word[handle.len()..]))
        };
        self.unmask(
            &clipped(text, 3 * MOST_CHARACTERS)
                .split_inclusive(|c: char| !c.is_alphanumeric())
                .map(named)
                .collect::<String>(),
        )
        .into()
    }

    pub fn text(&self) -> String {
        self.lines.join("\n")
    }
}
