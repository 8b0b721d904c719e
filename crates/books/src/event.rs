//! What the log records. These types are a stored format: add to them, and never change what is there.

use serde::{Deserialize, Serialize};

use crate::policy::{Answer, CodedLine, Ruling};
use crate::signed::{Changes, SignOff};
use crate::{Currency, Decimal, Entry, EntryLine, ItemId, Marker, Money, Period, Role, Text};

/// The actor of everything that the engine does by itself.
pub const ENGINE: &str = "tieout";

/// An event with its place in the log.
#[derive(Clone, Debug, Serialize)]
pub struct Logged {
    pub number: u64,
    /// RFC 3339, in UTC.
    pub at: String,
    pub actor: Text,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The company's files are now these.
    FilesRead {
        files: Vec<SourceFile>,
    },
    /// A person handed in a file, or rewrote the settings. It counts once `FilesRead` lists it.
    FileAdded(SourceFile),
    FileRemoved {
        path: String,
    },
    Closed(Closed),
    /// The engine settled an item by policy or by a rule.
    Resolved {
        subject: Subject,
        reason: String,
        /// What it took of the month's cap.
        capped: Decimal,
    },
    /// One person's approval of an item and of exactly these entries.
    Approved {
        subject: Subject,
        entries: Vec<StoredEntry>,
        edited: bool,
        note: String,
    },
    /// A person changed the draft, and someone else is to approve it.
    Edited {
        subject: Subject,
        entries: Vec<StoredEntry>,
        note: String,
    },
    /// The approval just given stands alone, because the team has nobody else who could give the next.
    Overridden {
        item: ItemId,
        reason: String,
    },
    Commented {
        item: ItemId,
        text: String,
    },
    Attached {
        item: ItemId,
        name: String,
        sha256: String,
    },
    Assigned {
        item: ItemId,
        to: Option<Text>,
    },
    /// A step of the checklist got an owner.
    StepAssigned {
        step: Text,
        to: Option<Text>,
    },
    RoleGiven {
        person: Text,
        role: Role,
    },
    PersonRemoved {
        person: Text,
    },
    SignedOff(Box<SignOff>),
    /// The files that were just read change a signed month.
    SignOffSuspended(Changes),
    /// They say again what was signed.
    SignOffRestored,
    Reopened {
        period: Period,
        reason: String,
    },
    Rejected {
        subject: Subject,
        note: String,
    },
    /// The item is open again, and any entry of it that reaches the ledger is reversed.
    Undone {
        item: ItemId,
        note: String,
    },
    /// A person tied these lines together, by hand or by confirming `item`.
    Matched {
        period: Period,
        lines: Vec<LineRef>,
        item: Option<ItemId>,
    },
    /// A person said that these lines do not belong together.
    Unmatched {
        lines: Vec<LineRef>,
        item: Option<ItemId>,
    },
    Erp(crate::erp::Step),
    RuleMade(Rule),
    RuleRetired {
        rule: u32,
    },
    /// A person answered a coding question.
    Answered(Box<Answer>),
    PolicyStated(Box<Ruling>),
    /// The ruling that made this version of the coding policy no longer holds.
    PolicyWithdrawn {
        version: u32,
    },
    /// tieout chose these accounts by itself, so they are no evidence when they reach the ledger.
    BillsCoded {
        lines: Vec<CodedLine>,
    },
    Models(Box<crate::models::Work>),
    Exported {
        format: Text,
        entries: Vec<Marker>,
        sha256: String,
    },
}

impl Event {
    /// The item that a decision or a remark is about.
    pub fn item(&self) -> Option<ItemId> {
        match self {
            Self::Resolved { subject, .. } | Self::Approved { subject, .. } => Some(subject.item),
            Self::Rejected { subject, .. } | Self::Edited { subject, .. } => Some(subject.item),
            Self::Undone { item, .. } | Self::Overridden { item, .. } | Self::Assigned { item, .. } => Some(*item),
            Self::Commented { item, .. } | Self::Attached { item, .. } => Some(*item),
            Self::Matched { item, .. } | Self::Unmatched { item, .. } => *item,
            Self::RuleMade(rule) => Some(rule.from_item),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    /// Inside the company folder, with `/` between its parts.
    pub path: String,
    pub sha256: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Closed {
    pub period: Period,
    /// The version of tieout that ran.
    pub version: Text,
    pub matches: usize,
    pub to_review: usize,
}

/// An item as it stood when it was decided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub item: ItemId,
    pub period: Period,
    pub kind: Text,
    /// The control's label at the time.
    pub control: Text,
    pub records: Vec<Text>,
    pub amount: Decimal,
    /// A hash of the rows at fault. When they change, the decision is withdrawn.
    pub fingerprint: Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredEntry {
    pub period: Period,
    pub lines: Vec<StoredLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredLine {
    pub account: Text,
    pub amount: Decimal,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub foreign: Option<(Decimal, Currency)>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub department: Text,
}

impl StoredEntry {
    pub fn of(entry: &Entry) -> Self {
        let line = |line: &EntryLine| StoredLine {
            account: line.account.clone(),
            amount: line.amount.decimal(),
            foreign: line.foreign.map(|amount| (amount.decimal(), amount.currency())),
            department: line.department.clone(),
        };
        Self { period: entry.period, lines: entry.lines.iter().map(line).collect() }
    }

    pub fn restore(&self, currency: Currency) -> Entry {
        let line = |line: &StoredLine| EntryLine {
            account: line.account.clone(),
            amount: Money::rounded(line.amount, currency),
            foreign: line.foreign.map(|(amount, currency)| Money::rounded(amount, currency)),
            department: line.department.clone(),
        };
        Entry { period: self.period, lines: self.lines.iter().map(line).collect() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Bank,
    Ledger,
}

/// A bank or ledger line as it stood when it was matched.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LineRef {
    pub side: Side,
    pub id: Text,
    pub fingerprint: Text,
}

/// An approval that a person asked tieout to repeat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub number: u32,
    pub from_item: ItemId,
    pub since: Period,
    pub kind: Text,
    pub signature: Signature,
    pub cap: Decimal,
    /// The account that takes the other side of the cash line.
    pub account: Text,
}

/// What a bank item must share with another for one rule to cover both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub cash_account: Text,
    /// The bank's words, without numbers.
    pub pattern: Text,
    pub party: Text,
    pub money_in: bool,
}
