//! Each event's hash covers the one before, so that altering any event shows.

use books::sha256;

/// An event as it is stored.
#[derive(Clone, Debug, Default)]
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

#[cfg(test)]
mod tests {
    use crate::*;

    fn log() -> (tempfile::TempDir, Store) {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("store.db")).unwrap();
        let drafts = ["one", "two", "three"].map(|body| Draft { actor: "A".into(), body: body.into() });
        store
            .append("co", 0, "2026-01-01T00:00:00Z", drafts.into(), &[Blob::new(sha256(b"x"), b"x").unwrap()])
            .unwrap();
        (folder, store)
    }

    fn check(store: &Store) -> Option<Break> {
        let head = store.head("co").unwrap();
        Break::find("co", (0, ""), &store.events("co", 0).unwrap(), (head.0, &head.1))
    }

    #[test]
    fn the_first_altered_or_missing_event_is_named() {
        for (change, found) in [
            ("SELECT 1 WHERE 0", None),
            ("UPDATE events SET body = 'x' WHERE number >= 2", Some(Break::Altered(2))),
            ("UPDATE events SET actor = 'B' WHERE number = 3", Some(Break::Altered(3))),
            ("DELETE FROM events WHERE number = 1", Some(Break::Missing(1))),
            ("DELETE FROM events WHERE number = 3", Some(Break::Missing(3))),
        ] {
            let (_folder, store) = log();
            store.database.execute_batch(change).unwrap();
            assert_eq!(check(&store), found, "{change}");
        }
    }

    #[test]
    fn a_writer_who_missed_an_event_adds_nothing() {
        let (_folder, mut store) = log();
        let late = store.append("co", 2, "now", vec![Draft { actor: "B".into(), body: "four".into() }], &[]);
        assert!(matches!(late, Err(Error::Overtaken)));
        assert_eq!(store.events("co", 0).unwrap().len(), 3);
    }

    #[test]
    fn a_file_comes_back_only_as_it_was_stored() {
        let (_folder, store) = log();
        assert_eq!(store.file("co", &sha256(b"x")).unwrap().unpack().unwrap(), b"x");
        assert!(store.file("other", &sha256(b"x")).is_err());
        store.database.execute("UPDATE files SET content = ?1", [zstd::bulk::compress(b"y", 1).unwrap()]).unwrap();
        assert!(store.file("co", &sha256(b"x")).unwrap().unpack().is_err());
    }
}
