use crate::*;

pub fn a_backup_mends_damage_and_keeps_later_events(database: Database) {
    let (store, other) = (filled(&database, &["one"]), Database::sqlite());
    let backup = filled(&other, &[]);
    store.secrets("co").put("token", b"secret").unwrap();
    add(&store, "neighbour", "private").unwrap();
    store.copy("co", &backup).unwrap();
    add(&store, "co", "two").unwrap();
    store.copy("co", &backup).unwrap();
    assert_eq!(backup.companies().unwrap(), ["co"]);
    assert!(backup.secrets("co").list("").unwrap().is_empty() && file(&backup, "co", "private").is_err());

    add(&store, "co", "three").unwrap();
    database.execute("UPDATE events SET body = 'x' WHERE number = 1; DELETE FROM events WHERE number = 2");
    overwrite_files(&database, "three");
    assert!(matches!(store.copy("co", &backup), Err(Error::Broken(_))));
    backup.copy("co", &store).unwrap();
    assert_eq!(bodies(&store, "co"), ["one", "two", "three"]);
    assert_eq!(file(&store, "co", "two").unwrap(), b"two");
}

pub fn another_history_is_never_overwritten(database: Database) {
    let store = filled(&database, &["one", "two"]);
    for history in [&["other"][..], &["one", "other"], &["one", "other", "three"]] {
        let other = Database::sqlite();
        let rival = filled(&other, history);
        assert!(matches!(rival.copy("co", &store), Err(Error::Diverged)));
        assert!(matches!(rival.hand_over("co", &store), Err(Error::Diverged)));
        assert_eq!(bodies(&rival, "co"), history);
    }
    assert_eq!(bodies(&store, "co"), ["one", "two"]);
}

pub fn a_company_is_open_in_one_store_at_a_time(database: Database) {
    let (first, third) = (Database::sqlite(), Database::sqlite());
    let (home, away) = (filled(&first, &["one"]), filled(&database, &[]));
    home.secrets("co").put("token", b"old").unwrap();
    for _again in 0..2 {
        home.hand_over("co", &away).unwrap();
    }
    assert_eq!(away.secrets("co").get("token").unwrap().unwrap(), b"old");
    assert_eq!(home.secrets("co").get("token").unwrap(), None);
    assert!(matches!(home.append("co", 1, "now", Vec::new(), &[]), Err(Error::Moved(to)) if to == away.address()));
    assert!(matches!(away.copy("co", &home), Err(Error::Moved(_))));
    assert!(matches!(home.hand_over("co", &filled(&third, &[])), Err(Error::Moved(_))));

    add(&away, "co", "two").unwrap();
    away.secrets("co").put("token", b"new").unwrap();
    away.hand_over("co", &home).unwrap();
    assert_eq!(bodies(&home, "co"), ["one", "two"]);
    assert_eq!(home.secrets("co").get("token").unwrap().unwrap(), b"new");
    assert!(matches!(add(&away, "co", "three"), Err(Error::Moved(_))));
}

pub fn a_move_that_fails_leaves_the_company_where_it_was(database: Database) {
    let (store, other) = (filled(&database, &["one", "two"]), Database::sqlite());
    store.secrets("co").put("token", b"secret").unwrap();
    let respelled = match database.address.strip_suffix("store.db") {
        Some(folder) => format!("{folder}../{}/store.db", folder.rsplit('/').nth(1).unwrap()),
        None => database.address.replacen('?', "?application_name=again&", 1),
    };
    assert!(matches!(store.hand_over("co", &Store::connect(&respelled).unwrap()), Err(Error::Same)));

    overwrite_files(&database, "two");
    let target = filled(&other, &[]);
    assert!(matches!(store.hand_over("co", &target), Err(Error::File(_))));
    assert!(target.companies().unwrap().is_empty() && target.secrets("co").list("").unwrap().is_empty());
    assert_eq!(bodies(&store, "co"), ["one", "two"]);
    assert_eq!(store.secrets("co").get("token").unwrap().unwrap(), b"secret");
}
