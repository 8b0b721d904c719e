//! Each event's hash covers the one before, so that altering any event shows.

use books::sha256;

/// An event as it is stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub number: u64,
    pub at: String,
    pub actor: String,
    pub body: String,
    pub hash: String,
}

/// The first place where a log is not what was written.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Break {
    #[error("event {0} was altered")]
    Altered(u64),
    #[error("event {0} is missing")]
    Missing(u64),
}

/// Lengths come before the free texts, so that no character can move from one field to the next.
pub(crate) fn link(company: &str, previous: &str, number: u64, at: &str, actor: &str, body: &str) -> String {
    sha256(
        format!("{previous}\n{number}\n{at}\n{}:{company}\n{}:{actor}\n{body}", company.len(), actor.len()).as_bytes(),
    )
}

impl Break {
    /// Checks that `events` follow the event `last` and reach `head`, each given as its number and hash.
    pub fn find(company: &str, last: (u64, &str), events: &[Record], head: (u64, &str)) -> Option<Self> {
        let (mut number, mut previous) = last;
        for event in events {
            number += 1;
            if event.number != number {
                return Some(Self::Missing(number));
            }
            let is_head_or_other = number != head.0 || event.hash == head.1;
            if event.hash != link(company, previous, number, &event.at, &event.actor, &event.body) || !is_head_or_other
            {
                return Some(Self::Altered(number));
            }
            previous = &event.hash;
        }
        (number < head.0).then_some(Self::Missing(number + 1))
    }
}
