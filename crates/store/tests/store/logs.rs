use std::thread;

use crate::*;

pub fn the_first_altered_or_missing_event_is_named(database: Database) {
    let store = filled(&database, &["one", "two", "three", "four"]);
    assert_eq!(check(&store, "co"), None);
    for (change, found) in [
        ("DELETE FROM events WHERE number = 4", Break::Missing(4)),
        ("UPDATE events SET actor = 'B' WHERE number = 3", Break::Altered(3)),
        ("UPDATE events SET body = 'x' WHERE number >= 2", Break::Altered(2)),
        ("DELETE FROM events WHERE number = 1", Break::Missing(1)),
    ] {
        database.execute(change);
        assert_eq!(check(&store, "co"), Some(found), "{change}");
    }
}

pub fn a_writer_who_missed_an_event_adds_nothing(database: Database) {
    let store = filled(&database, &["one", "two"]);
    let (event, blob) = (Draft { actor: "B".into(), body: "late".into() }, Blob::new(sha256(b"late"), b"late"));
    assert!(matches!(store.append("co", 1, "now", vec![event], &[blob.unwrap()]), Err(Error::Overtaken)));
    assert_eq!(bodies(&store, "co"), ["one", "two"]);
    assert!(file(&store, "co", "late").is_err());
}

/// They also race to make the tables, and to write each company's first event.
pub fn writers_at_once_keep_one_chain_for_each_company(database: Database) {
    let write = |writer: usize| {
        let store = Store::connect(&database.address).unwrap();
        for (event, company) in (0..10).flat_map(|event| [(event, "a"), (event, "b")]) {
            while let Err(error) = add(&store, company, &format!("{writer}.{event}")) {
                assert!(matches!(error, Error::Overtaken), "{error}");
            }
        }
    };
    thread::scope(|scope| (0..6).for_each(|writer| _ = scope.spawn(move || write(writer))));
    let expected: Vec<_> = (0..6).flat_map(|writer| (0..10).map(move |event| format!("{writer}.{event}"))).collect();
    for company in ["a", "b"] {
        let mut written = bodies(&filled(&database, &[]), company);
        written.sort();
        assert_eq!(written, expected);
    }
}

pub fn a_file_comes_back_only_as_it_was_stored(database: Database) {
    let store = filled(&database, &["one", "two"]);
    assert_eq!(file(&store, "co", "one").unwrap(), b"one");
    overwrite_files(&database, "two");
    assert!(matches!(file(&store, "co", "one"), Err(Error::File(_))));
}

pub fn a_company_sees_nothing_of_another(database: Database) {
    let store = filled(&database, &["private"]);
    store.secrets("co").put("token", b"private").unwrap();
    for other in ["%", "CO", "c_", "co ", "co' OR '1'='1", "cö"] {
        assert!(!store.holds(other).unwrap() && file(&store, other, "private").is_err());
        assert_eq!(store.secrets(other).list("").unwrap(), []);
        assert!(!store.secrets(other).delete("token").unwrap());
        add(&store, other, "own").unwrap();
        assert_eq!(bodies(&store, other), ["own"]);
    }
    assert_eq!(store.companies().unwrap(), ["%", "CO", "c_", "co", "co ", "co' OR '1'='1", "cö"]);
    assert_eq!(store.secrets("").get("token").unwrap(), None);
    // The chain covers the company's name, so a log cannot be passed off as another's.
    database.execute("UPDATE events SET company = 'x' WHERE company = 'co'");
    assert_eq!(check(&store, "x"), Some(Break::Altered(1)));
}

pub fn only_one_of_many_swaps_wins(database: Database) {
    let secrets = filled(&database, &[]).secrets("co");
    for (expected, value) in [(None, b"\0\xff"), (Some(&b"\0\xff"[..]), b"12")] {
        let wins = thread::scope(|scope| {
            let swaps = [(); 8].map(|()| scope.spawn(|| secrets.swap("é/a", expected, value).unwrap()));
            swaps.map(|swap| swap.join().unwrap())
        });
        assert_eq!(wins.iter().filter(|won| **won).count(), 1);
        assert_eq!(secrets.get("é/a").unwrap().unwrap(), value);
    }
    secrets.put("éxb", b"other").unwrap();
    secrets.put("é/a", b"3").unwrap();
    assert_eq!(secrets.list("é/").unwrap(), [("é/a".into(), b"3".into())]);
    assert!(secrets.delete("é/a").unwrap() && secrets.get("é/a").unwrap().is_none());
}

pub fn a_newer_format_is_refused(database: Database) {
    filled(&database, &["one"]);
    database.execute("INSERT INTO tieout VALUES (1000)");
    assert!(matches!(Store::connect(&database.address), Err(Error::Newer(1000))));
}
