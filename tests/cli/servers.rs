//! Databases, backups and many companies.

#[path = "../../crates/store/tests/store/database.rs"]
pub mod database;

use std::fs;

use database::Database;
use serde_json::{Value, json};

use crate::folder::{Folder, id, items};

pub const MONTH: &str = "--period 2026-01";

/// Generated companies in `clients/N`, each with the id `cN` and with `settings` added to its own.
pub fn clients(count: u64, settings: &str) -> Folder {
    let folder = Folder::new();
    for seed in 0..count {
        let plan = demo::Plan { months: 1, history: 2, ..demo::Plan::new(seed) };
        for (path, bytes) in demo::generate(&plan).files_through(plan.first) {
            folder.write(&format!("clients/{seed}/{path}"), bytes);
        }
        let path = format!("clients/{seed}/tieout.toml");
        folder.write(&path, format!("id = \"c{seed}\"\n{}\n{settings}", folder.read(&path)));
    }
    folder
}

fn databases() -> impl Iterator<Item = Database> {
    [Database::sqlite()].into_iter().chain(Database::postgres())
}

fn approve_one(folder: &Folder, company: &str) {
    let result = folder.json(&format!("close {company} {MONTH}"));
    let fee = items(&result, "kind", "bank_fee").into_iter().find(|item| item["status"] == "review").unwrap();
    folder.text(&format!("approve {company} {} --as Ada", id(fee)));
}

fn states(table: &Value) -> Vec<&str> {
    table["companies"].as_array().unwrap().iter().map(|row| row["state"].as_str().unwrap()).collect()
}

#[test]
fn a_database_gives_the_results_of_a_folder_and_needs_no_folder() {
    for database in databases() {
        let (folder, store) = (clients(2, ""), format!("--store {}", database.address));
        let shared = [0, 1].map(|seed| folder.text(&format!("close clients/{seed} {MONTH} --json {store}")));
        assert!(!folder.path("clients/0/.tieout").exists());
        assert_eq!(shared, [0, 1].map(|seed| folder.text(&format!("close clients/{seed} {MONTH} --json"))));

        fs::remove_dir_all(folder.path("clients")).unwrap();
        approve_one(&folder, &format!("c0 {store}"));
        assert_eq!(items(&folder.json(&format!("{store} close c0 {MONTH}")), "status", "approved").len(), 1);
        assert_eq!(folder.text(&format!("close c1 {MONTH} --json {store}")), shared[1]);
        assert!(folder.refusal(&format!("log c2 {store}")).contains("neither a folder nor a company"));
    }
}

#[test]
fn a_company_moves_to_a_database_and_on_to_a_new_folder() {
    for database in databases() {
        let (folder, address) = (clients(1, ""), &database.address);
        approve_one(&folder, "clients/0");
        let close_there = format!("close clients/0 {MONTH} --store {address}");
        assert!(folder.refusal(&close_there).contains("tieout move clients/0"));
        let settings = folder.read("clients/0/tieout.toml");
        folder.write("clients/0/tieout.toml", settings.replace("\"c0\"", "\"renamed\""));
        assert!(folder.refusal(&format!("move clients/0 --to {address}")).contains("id = \"c0\""));
        folder.write("clients/0/tieout.toml", settings);

        let mut said = folder.text(&format!("move clients/0 --to {address}"));
        said += &folder.refusal(&format!("close clients/0 {MONTH}"));
        assert!(said.contains("has moved to"));
        approve_one(&folder, &format!("clients/0 --store {address}"));
        said += &folder.text(&close_there);
        folder.write("clients/0/tieout.toml", folder.read("clients/0/tieout.toml").replace("\"c0\"", "\"renamed\""));
        said += &folder.refusal(&close_there);
        if let Some((login, _)) = address.split_once('@') {
            assert!(!said.contains(login.rsplit(':').next().unwrap()), "{said}");
        }

        let (log, result) = ["log c0", "close c0 --period 2026-01"].map(|it| format!("{it} --store {address}")).into();
        let (result, log) = (folder.json(&result), folder.json(&log));
        folder.text(&format!("move c0 --store {address} --to new"));
        assert_eq!(folder.json("log new"), log);
        assert_eq!(folder.json(&format!("close new {MONTH}")), result);
        folder.text("verify new");
    }
}

#[test]
fn a_backup_restores_to_either_kind_of_store_and_mends_a_damaged_one() {
    for database in databases() {
        let (folder, store) = (clients(2, ""), format!("--store {}", database.address));
        folder.text(&format!("close-all clients {MONTH}"));
        approve_one(&folder, "clients/1");
        folder.text("backup clients --out all.db");
        folder.text(&format!("restore all.db {store}"));
        assert_eq!(folder.json(&format!("log c1 {store}")), folder.json("log clients/1"));

        folder.text(&format!("backup {store} --out again.db"));
        approve_one(&folder, &format!("c1 {store}"));
        let log = folder.json(&format!("log c1 {store}"));
        database.execute("UPDATE events SET actor = 'Eve' WHERE company = 'c1' AND number = 1");
        assert!(folder.refusal(&format!("verify c1 {store}")).contains("event 1 was altered"));
        assert!(folder.refusal(&format!("backup {store} --out again.db")).contains("backed up 1 company"));
        folder.text(&format!("restore again.db --company c1 {store}"));
        assert_eq!(folder.json(&format!("log c1 {store}")), log);

        assert!(folder.refusal("restore again.db new").contains("c0, c1"));
        assert!(folder.refusal("restore again.db clients/0 --company c1").contains("is the folder of c0"));
        folder.text("restore again.db new --company c1");
        assert_eq!(folder.json(&format!("close new {MONTH}")), folder.json(&format!("close clients/1 {MONTH}")));
    }
}

#[test]
fn a_bad_file_stops_only_its_own_company() {
    let databases: Vec<_> = databases().collect();
    for store in databases.iter().map(|it| format!("--store {}", it.address)).chain([String::new()]) {
        let folder = clients(3, "");
        let (close_all, table) = ["close-all", "companies"].map(|it| format!("{it} clients {MONTH} {store}")).into();
        assert_eq!(states(&folder.json(&table)), ["not_run"; 3]);
        folder.write("clients/1/ledger/more.csv", "date,account,debit,credit\n2026-01-05,1000,lots,\n");
        let output = folder.run(&format!("{close_all} --json"));
        let run: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), states(&run)), (Some(1), vec!["closed", "stopped", "closed"]));
        assert!(run["companies"][1]["reason"].as_str().unwrap().contains("more.csv"));
        assert_eq!(folder.json(&table), run);

        // The table follows what people do afterwards, and a second run repeats nothing.
        fs::remove_file(folder.path("clients/1/ledger/more.csv")).unwrap();
        folder.text(&format!("close clients/1 {MONTH} {store}"));
        approve_one(&folder, &format!("clients/0 {store}"));
        let (later, log) = (folder.json(&table), folder.json(&format!("log clients/2 {store}")));
        assert_eq!(states(&later), ["closed"; 3]);
        assert_eq!(later["companies"][0]["to_review"], json!(run["companies"][0]["to_review"].as_u64().unwrap() - 1));
        assert_eq!(folder.json(&close_all), later);
        assert_eq!(folder.json(&format!("log clients/2 {store}")), log);
    }
}

#[test]
fn folders_with_one_id_are_not_taken_for_one_company() {
    let (folder, database) = (clients(3, ""), Database::sqlite());
    folder.write("clients/1/tieout.toml", folder.read("clients/1/tieout.toml").replace("\"c1\"", "\"c0\""));
    let output = folder.run(&format!("close-all clients {MONTH} --json --store {}", database.address));
    assert_eq!(states(&serde_json::from_slice(&output.stdout).unwrap()), ["closed", "stopped", "stopped"]);
    assert_eq!(states(&folder.json(&format!("companies {MONTH} --store {}", database.address))), ["closed"]);
}

#[test]
fn uploads_at_once_all_arrive_and_close_as_a_folder_does() {
    let (source, target, database) = (clients(1, ""), Folder::new(), Database::postgres());
    let (files, root) = (app::read_folder(&source.path("clients/0")).unwrap(), target.path(""));
    let expected = source.json(&format!("close clients/0 {MONTH}"));
    let in_database = database.as_ref().map(|it| app::Site::new(None, Some(&it.address)));
    for site in [app::Site::new(Some(&root), None)].into_iter().chain(in_database).map(Result::unwrap) {
        let home = site.create(&source.read("clients/0/tieout.toml")).unwrap();
        assert!(site.create("id = 'c0'").is_err());
        let (notes, books): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|it| it.path.starts_with("memos"));
        home.start().unwrap().add_files(&books, &[]).unwrap();
        let memo = |name: &str| app::File { path: name.into(), bytes: b"Lunch is at noon.".into() };
        let extra = ["memos/a.md", "memos/b.md", "memos/c.md"];
        let upload = |file: app::File| home.open().unwrap().add_files(&[file], &[]);
        std::thread::scope(|scope| _ = extra.map(|name| scope.spawn(move || upload(memo(name)).unwrap())));
        for name in ["../memos/a.md", "/memos/a.md", "memos/../../a.md", ".tieout/store.db", "a.md", "ledger/a.csv"] {
            assert!(upload(memo(name)).is_err(), "{name}");
        }
        let mut company = site.find("c0").unwrap().unwrap().open().unwrap();
        assert_eq!(company.files().len(), books.len() + extra.len());
        company.add_files(&notes, &extra.map(String::from)).unwrap();
        let mut company = home.import(&|_| {}).unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(&company.close("2026-01".parse().unwrap(), &|_| {}).unwrap().json())
                .unwrap(),
            expected
        );
    }
}
