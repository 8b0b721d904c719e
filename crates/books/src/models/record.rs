//! What the log keeps of models' work. These types are a stored format: add to them, and never change what is there.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Tier;
use crate::event::StoredEntry;
use crate::policy::{Quote, Ruling};
use crate::{Date, Decimal, ItemId, Period, Text};

/// Nothing here matches, clears, codes or posts anything.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "work", rename_all = "snake_case")]
pub enum Work {
    Called(Call),
    Investigated(Investigation),
    NotesRead(Reading),
    Narrated(Narration),
}

/// What a model was asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Pick,
    Label,
    Search,
    Conclude,
    Verify,
    ReadNotes,
    Narrate,
}

/// One request to a model. It is also the trace event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// A hash of the question and the model, by which a later run finds the reply.
    pub key: String,
    pub period: Period,
    pub item: Option<ItemId>,
    pub step: Step,
    pub tier: Tier,
    pub model: Text,
    pub host: Text,
    pub latency_ms: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost: Decimal,
    /// The HTTP status, if a reply came.
    pub status: Option<u16>,
    /// Why it gave nothing usable.
    pub failure: Option<String>,
    /// The SHA-256 under which the store holds the request's body.
    pub sent: String,
    /// Likewise for the reply's.
    pub received: String,
}

/// What models made of one item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Investigation {
    pub item: ItemId,
    pub period: Period,
    /// When the item's rows change, this no longer counts.
    pub fingerprint: Text,
    /// The small model's label for a line that nothing accounts for.
    pub label: Option<Label>,
    /// In order. The last one holds what was found.
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub category: Text,
    /// One of the company's known parties.
    pub party: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub tier: Option<Tier>,
    pub model: Text,
    pub root_cause: String,
    pub advice: Option<Advice>,
    /// Only those that code found to be true.
    pub citations: Vec<Citation>,
    /// The checks that it failed. With none, it is verified.
    pub failures: Vec<Failure>,
    pub verdict: Option<Verdict>,
    /// In hundredths, after the deductions; 0 unless it is verified.
    pub confidence: u8,
    pub deductions: Vec<Deduction>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Advice {
    ApproveDraft,
    /// The model named the accounts, and code supplied the amounts.
    OtherEntry {
        entry: StoredEntry,
    },
    NoEntry,
    /// The candidate that has these lines.
    Match {
        lines: Vec<Text>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Citation {
    pub id: Text,
    pub party: Text,
    pub date: Option<Date>,
    pub amount: Option<Decimal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub check: Check,
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Form,
    Figures,
    /// It cites something that it was never shown.
    InventedCitation,
    /// It gets a record's party, date or amount wrong.
    Citation,
    Policy,
    Verifier,
}

/// The verifier's judgement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub model: Text,
    pub supported: bool,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deduction {
    RelatedVerifier,
    MissingCitation,
    AmbiguousTiming,
}

impl Deduction {
    pub fn hundredths(self) -> u8 {
        match self {
            Self::RelatedVerifier => 10,
            Self::MissingCitation => 15,
            Self::AmbiguousTiming => 5,
        }
    }
}

impl fmt::Display for Deduction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::RelatedVerifier => "the verifier shares the investigator's provider or model family",
            Self::MissingCitation => "it cites none of the rows at fault",
            Self::AmbiguousTiming => "the timing is ambiguous",
        })
    }
}

impl Investigation {
    /// The attempt that passed every check.
    pub fn verified(&self) -> Option<&Attempt> {
        self.attempts.last().filter(|attempt| attempt.failures.is_empty())
    }
}

/// What a model read in memos and messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub period: Period,
    pub rules: Vec<ProposedRule>,
    pub contradictions: Vec<Contradiction>,
}

/// It has no effect until a person approves it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProposedRule {
    pub id: Text,
    pub ruling: Ruling,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contradiction {
    pub between: [Quote; 2],
    pub why: String,
}

/// A narrative whose every figure was found in the facts that it was written from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Narration {
    pub period: Period,
    /// The SHA-256 of those facts. When they change, this no longer counts.
    pub facts: String,
    pub model: Text,
    pub text: String,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { step, tier, model, host, latency_ms, input_tokens, output_tokens, cost, .. } = self;
        let about = self.item.map(|item| format!(" on {item}")).unwrap_or_default();
        let step = format!("{step:?}").to_lowercase();
        write!(f, "asked {model} at {host} ({tier}, {step}){about}: {latency_ms} ms, ")?;
        write!(f, "{input_tokens} + {output_tokens} tokens, cost {cost}")?;
        self.failure.iter().try_for_each(|why| write!(f, "; failed: {why}"))
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Called(call) => call.fmt(f),
            Self::Investigated(it) => match it.verified() {
                None => write!(f, "investigated {} and handed it to a person", it.item),
                Some(found) => {
                    write!(f, "investigated {}: verified, confidence {}%", it.item, found.confidence)?;
                    found.deductions.iter().try_for_each(|it| write!(f, "; warning: {it}"))
                }
            },
            Self::NotesRead(Reading { rules, contradictions, .. }) => {
                write!(f, "read the notes: {} rules proposed, {} contradictions", rules.len(), contradictions.len())
            }
            Self::Narrated(it) => write!(f, "had {} write the narrative of {}", it.model, it.period),
        }
    }
}
