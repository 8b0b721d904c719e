//! What a sign-off leaves in the log. These types are a stored format: add to them, and never change what is there.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::event::StoredEntry;
use crate::{Date, Decimal, Marker, Part, Period, Text};

/// A signed statement of what the log and the month's package held at sign-off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    /// The company's key in the store, which every hash of the chain includes.
    pub company: String,
    pub period: Period,
    pub signed_by: Text,
    pub signed_at: String,
    /// How many events came before the sign-off.
    pub events: u64,
    /// The hash of the last of them.
    pub head: String,
    /// The SHA-256 of the package's manifest.
    pub manifest: String,
    /// The Ed25519 public key, in hex.
    pub key: String,
    pub signature: String,
}

impl Checkpoint {
    /// The text that the signature covers. Lengths come before the free texts.
    pub fn message(&self) -> String {
        let Self { company, period, signed_by, signed_at, events, head, manifest, .. } = self;
        let names = format!("{}:{company}\n{}:{signed_by}", company.len(), signed_by.len());
        format!("tieout checkpoint 1\n{names}\n{period}\n{signed_at}\n{events}\n{head}\n{manifest}\n")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignOff {
    pub checkpoint: Checkpoint,
    /// The accepted entries that the ledger did not hold yet. When they arrive, the month has not changed.
    pub due: Vec<(Marker, StoredEntry)>,
    pub note: String,
}

/// How the files now differ from the ones that were signed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    /// The month of the earliest row. Its sign-off and every later one are suspended.
    pub from: Period,
    pub count: usize,
    /// Oldest first. Past a limit the rest are only counted.
    pub rows: Vec<ChangedRow>,
}

/// A row that was added (no `before`), removed (no `after`) or altered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangedRow {
    pub part: Part,
    pub id: Text,
    pub before: Option<RowState>,
    pub after: Option<RowState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowState {
    pub date: Date,
    pub text: String,
    pub amount: Option<Decimal>,
    pub file: String,
    pub line: u32,
}

impl ChangedRow {
    /// The earlier of its two dates.
    pub fn date(&self) -> Option<Date> {
        self.before.iter().chain(&self.after).map(|state| state.date).min()
    }
}

impl fmt::Display for RowState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let amount = self.amount.map(|amount| format!(", {amount}")).unwrap_or_default();
        write!(f, "{}{amount}, {} ({}:{})", self.date, self.text, self.file, self.line)
    }
}

impl fmt::Display for ChangedRow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.part.name(), self.id)?;
        match (&self.before, &self.after) {
            (Some(before), Some(after)) => write!(f, " was {before} and is now {after}"),
            (Some(before), None) => write!(f, " is gone: {before}"),
            (None, Some(after)) => write!(f, " is new: {after}"),
            (None, None) => Ok(()),
        }
    }
}
