//! A rule as a person reads it.

use books::policy::{Quote, Scope};
use books::{Date, Decimal, Money, Text, format_text, short_code};
use serde::Serialize;

use super::cost::{Cost, size_of};
use super::words::{vendor_key, words};
use crate::Books;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    /// Stays the same while the rule's amounts move with new evidence.
    pub id: Text,
    pub text: String,
    pub scope: Scope,
    pub account: Text,
    #[serde(flatten)]
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "source", rename_all = "snake_case")]
pub enum Source {
    /// This many past lines went to the account.
    History {
        lines: u32,
    },
    /// An owner's note that history bears out.
    Note(Passage),
    Answer {
        by: Text,
        version: u32,
    },
    Stated {
        by: Text,
        version: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        quote: Option<Quote>,
    },
    /// A person's answer about this one line.
    Bill {
        by: Text,
    },
}

/// Some words of a memo or a message.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Passage {
    /// The note's place in `Books::notes`.
    #[serde(skip)]
    pub place: u32,
    pub note: Text,
    pub author: Text,
    pub date: Option<Date>,
    pub passage: String,
}

impl std::fmt::Display for Passage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let date = self.date.map(|date| format!(" on {date}")).unwrap_or_default();
        write!(
            f,
            "{} wrote{date}: \"{}\"",
            if self.author.is_empty() { &self.note } else { &self.author },
            self.passage
        )
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::History { lines } => write!(f, "{lines} past lines"),
            Self::Note(passage) => passage.fmt(f),
            Self::Answer { by, version } => write!(f, "{by}'s answer, version {version}"),
            Self::Stated { by, version, quote: None } => write!(f, "stated by {by}, version {version}"),
            Self::Stated { by, version, quote: Some(Quote { note, passage }) } => {
                write!(f, "stated by {by}, version {version}, from {note}: \"{passage}\"")
            }
            Self::Bill { by } => write!(f, "{by}'s answer on this bill"),
        }
    }
}

impl Rule {
    pub fn new(books: &Books, scope: Scope, account: &str, source: Source) -> Self {
        let text = sentence(books, &scope, account);
        let name = match &source {
            Source::Answer { version, .. } | Source::Stated { version, .. } => format_text!("V{version}"),
            _ => {
                let ends = match (scope.from, scope.up_to) {
                    (Some(from), Some(up_to)) => format_text!("{from} {up_to}"),
                    (from, up_to) => format_text!("{} {}", from.is_some(), up_to.is_some()),
                };
                let parts: [&str; 6] =
                    [&vendor_key(&scope.vendor), &scope.entity, &scope.department, &scope.words, &ends, account];
                format_text!("R{}", short_code(parts, 6))
            }
        };
        Self { id: name, text, scope, account: account.into(), source }
    }

    /// Tells it from every other rule. The id is short, so two vendors' rules can share one.
    pub(crate) fn key(&self) -> (Text, Text) {
        (self.id.clone(), vendor_key(&self.scope.vendor))
    }
}

/// `Acme, department Sales, up to 900.00 → 6100 Software`.
pub fn sentence(books: &Books, scope: &Scope, account: &str) -> String {
    let mut parts = vec![if scope.vendor.is_empty() { "Any vendor".into() } else { scope.vendor.to_string() }];
    for (label, value) in [("entity", &scope.entity), ("department", &scope.department)] {
        parts.extend((!value.is_empty()).then(|| format!("{label} {value}")));
    }
    parts.extend((!scope.words.is_empty()).then(|| format!("described with \"{}\"", scope.words)));
    parts.extend(match [scope.from, scope.up_to].map(|end| end.map(|amount| books.money(amount))) {
        [Some(from), Some(up_to)] if from == up_to => Some(format!("exactly {from}")),
        [Some(from), Some(up_to)] => Some(format!("from {from} up to {up_to}")),
        [Some(from), None] => Some(format!("from {from}")),
        [None, up_to] => up_to.map(|up_to| format!("up to {up_to}")),
    });
    parts.extend(scope.since.map(|day| format!("since {day}")));
    format!("{} → {}", parts.join(", "), books.account_title(account))
}

/// Whether the line has the scope's entity, department and words. Its vendor, amount and date are tested apart.
pub fn is_like(scope: &Scope, cost: &Cost) -> bool {
    let same = |wanted: &str, found: &str| wanted.is_empty() || wanted.eq_ignore_ascii_case(found);
    same(&scope.entity, cost.entity)
        && same(&scope.department, cost.department)
        && words(&scope.words).all(|wanted| words(cost.description).any(|word| word == wanted))
}

/// The bit of `conditions` for a scope with amounts.
pub const AMOUNTS: u8 = 1 << 4;

/// The conditions that a scope has, a bit for each. A higher number is a more specific scope.
pub fn conditions(scope: &Scope) -> u8 {
    let amounts = scope.from.or(scope.up_to).is_some();
    let has = [
        !scope.vendor.is_empty(),
        !scope.entity.is_empty(),
        !scope.department.is_empty(),
        !scope.words.is_empty(),
        amounts,
    ];
    (0..).zip(has).map(|(bit, has)| u8::from(has) << bit).sum()
}

impl Books {
    pub(super) fn of_size(&self, size: i64) -> Money {
        Money::from_minor(size.into(), self.currency())
    }

    pub(super) fn size(&self, amount: Decimal) -> i64 {
        size_of(self.money(amount))
    }
}
