//! The log, and what `verify` notices.

use crate::folder::Folder;
use crate::small_books::{books, id_of};

fn decided() -> Folder {
    let folder = books(
        "B1 | 01-06 | -25.00 | WIRE FEE\nB2 | 01-07 | 9.01 | CREDIT INV-1",
        "L1 | 01-07 | 9.00 | Ash Mill | INV-1",
    );
    folder.text(&format!("approve . {} --as Ada", id_of(&folder, "2026-01", "B1")));
    folder
}

fn tamper(folder: &Folder, sql: &str) {
    rusqlite::Connection::open(folder.path(".tieout/store.db")).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn the_log_has_what_the_engine_and_people_did() {
    let log = decided().json("log .");
    let events: Vec<_> = log["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["actor"], it["event"]).replace('"', ""))
        .collect();
    assert_eq!(events, ["tieout files_read", "tieout resolved", "tieout closed", "Ada approved"]);
}

#[test]
fn verify_names_the_first_altered_event() {
    let folder = decided();
    folder.text("verify .");
    tamper(&folder, "UPDATE events SET actor = 'Bo' WHERE number >= 3");
    assert!(folder.refusal("verify .").contains("event 3 was altered"));
    assert!(folder.refusal("close . --period 2026-01").contains("event 3 was altered"));
}

#[test]
fn verify_notices_an_altered_source_file() {
    let folder = decided();
    tamper(&folder, "UPDATE files SET content = (SELECT min(content) FROM files)");
    assert!(folder.refusal("verify .").contains("missing or altered"));
}

#[test]
fn the_demo_runs_twice_and_never_writes_over_other_files() {
    let folder = Folder::new();
    assert!(folder.text("demo").contains("Balance per bank"));
    assert_eq!(folder.json("demo")["period"], "2026-01");
    folder.write("mine/ledger.csv", "kept");
    assert!(folder.refusal("demo mine").contains("holds other files"));
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let script = Folder::new().text("completions bash");
    assert!(script.contains("reconcile") && script.contains("--remember"));
}
