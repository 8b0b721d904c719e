//! What people have said about coding. These types are a stored format: add to them, and never change what is there.

use serde::{Deserialize, Serialize};

use crate::{Date, Decimal, Period, Text};

/// The bill lines that a rule covers. What is left empty restricts nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    #[serde(skip_serializing_if = "str::is_empty")]
    pub vendor: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub entity: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub department: Text,
    /// The description has every one of these words.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub words: Text,
    /// The least amount, in the company's currency and without its sign.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Decimal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up_to: Option<Decimal>,
    /// The first bill date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Date>,
}

/// A person's word on some bill lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub lines: Vec<CodedLine>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub department: Text,
    /// The first and last day of service.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service: Option<(Date, Date)>,
    /// What it adds to the policy; nothing, where it is for these lines only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lesson: Option<Ruling>,
}

/// A bill line as it stood when it was coded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodedLine {
    pub bill: Text,
    pub line: u32,
    /// A hash of its vendor, description and amount. When they change, the line is coded afresh.
    pub fingerprint: Text,
    /// Empty where an answer left the account to the policy.
    pub account: Text,
}

/// One change to the policy, which makes a new version of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub kind: RulingKind,
    pub scope: Scope,
    pub account: Text,
    /// The department for lines that name none.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub department: Text,
    /// The account that these lines went to before.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub replaces: Text,
    /// The entity, department and words of the line that a lesson was drawn from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<Scope>,
    /// The month being closed when it was made.
    pub period: Period,
    /// The notes that held lines when it was made. They hold none that it covers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settles: Vec<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<Quote>,
}

impl Ruling {
    pub fn new(kind: RulingKind, scope: Scope, account: &str, period: Period) -> Self {
        let (account, department, replaces) = (account.into(), Text::default(), Text::default());
        Self { kind, scope, account, department, replaces, example: None, period, settles: Vec::new(), quote: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RulingKind {
    /// Drawn from an answer. Its amounts are those confirmed, and it reaches somewhat past them.
    Lesson,
    /// Stated outright. It covers exactly its scope.
    Rule,
    /// Where bills split by amount, `account` starts at `scope.from`.
    Threshold,
}

/// The words of a memo, contract or message that a ruling rests on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub note: Text,
    pub passage: String,
}
