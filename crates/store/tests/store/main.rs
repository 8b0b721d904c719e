//! One suite, run on both databases.

mod copies;
mod database;
mod logs;
mod postgres_only;

use books::sha256;
use database::Database;
use tieout_store::{Blob, Break, Draft, Error, Store};

macro_rules! on_both_databases {
    ($($module:ident::$test:ident,)*) => {
        mod sqlite {
            $(#[test] fn $test() { crate::$module::$test(crate::Database::sqlite()) })*
        }
        mod postgres {
            $(#[test] fn $test() { crate::Database::postgres().map(crate::$module::$test); })*
        }
    };
}

on_both_databases! {
    logs::the_first_altered_or_missing_event_is_named,
    logs::a_writer_who_missed_an_event_adds_nothing,
    logs::writers_at_once_keep_one_chain_for_each_company,
    logs::a_file_comes_back_only_as_it_was_stored,
    logs::a_company_sees_nothing_of_another,
    logs::only_one_of_many_swaps_wins,
    logs::a_newer_format_is_refused,
    copies::a_backup_mends_damage_and_keeps_later_events,
    copies::another_history_is_never_overwritten,
    copies::a_company_is_open_in_one_store_at_a_time,
    copies::a_move_that_fails_leaves_the_company_where_it_was,
}

fn add(store: &Store, company: &str, body: &str) -> Result<(), Error> {
    let file = Blob::new(sha256(body.as_bytes()), body.as_bytes())?;
    let events = vec![Draft { actor: "Zoë".into(), body: body.into() }];
    store.append(company, store.head(company)?.0, "2026-01-01T00:00:00Z", events, &[file])
}

/// A store in which the company `co` has these events, each with a file.
fn filled(database: &Database, bodies: &[&str]) -> Store {
    let store = Store::connect(&database.address).unwrap();
    bodies.iter().for_each(|body| add(&store, "co", body).unwrap());
    store
}

fn check(store: &Store, company: &str) -> Option<Break> {
    let head = store.head(company).unwrap();
    Break::find(company, (0, ""), &store.events(company, 0).unwrap(), (head.0, &head.1))
}

fn bodies(store: &Store, company: &str) -> Vec<String> {
    assert_eq!(check(store, company), None);
    store.events(company, 0).unwrap().into_iter().map(|event| event.body).collect()
}

fn file(store: &Store, company: &str, body: &str) -> Result<Vec<u8>, Error> {
    store.file(company, &sha256(body.as_bytes()))?.unpack()
}

/// Gives every file the content of the file `body`.
fn overwrite_files(database: &Database, body: &str) {
    let sha256 = sha256(body.as_bytes());
    database.execute(&format!("UPDATE files SET content = (SELECT content FROM files WHERE sha256 = '{sha256}')"));
}
