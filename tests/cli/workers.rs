//! Workers on a real PostgreSQL and a real Temporal server.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::folder::Folder;
use crate::servers::database::{Database, server};
use crate::servers::{MONTH, clients};

const COMPANIES: u64 = 50;
const BAD_FILE: &str = "date,account,debit,credit\n2026-01-05,1000,confidential,\n";

/// A database and a task queue of their own.
struct Firm {
    folder: Folder,
    database: Database,
    temporal: String,
    queue: String,
}

/// Killed when dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Firm {
    fn new(folder: impl FnOnce() -> Folder) -> Option<Self> {
        let (temporal, database) = (server("TIEOUT_TEST_TEMPORAL")?, Database::postgres()?);
        Some(Self { queue: books::sha256(database.address.as_bytes()), folder: folder(), database, temporal })
    }

    fn command(&self, words: &str) -> Command {
        let mut command = self.folder.command(words);
        command.env("TIEOUT_STORE", &self.database.address).env("TIEOUT_QUEUE", &self.queue);
        command.env("TEMPORAL_ADDRESS", &self.temporal).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// It starts in an empty folder, so all that it knows comes from the database.
    fn worker(&self, name: &str) -> Process {
        self.folder.write(&format!("{name}/empty"), "");
        let mut worker = self.command("worker --jobs 2");
        Process(worker.current_dir(self.folder.path(name)).stderr(Stdio::inherit()).spawn().unwrap())
    }

    fn history(&self, company: &str) -> String {
        let workflow = format!("{}/2026-01/{company}", self.queue);
        let show = ["workflow", "show", "--detailed", "--address", &self.temporal, "--workflow-id", &workflow];
        String::from_utf8(Command::new("temporal").args(show).output().unwrap().stdout).unwrap()
    }
}

/// Each company's result, and its log without the times.
fn outcomes(site: &app::Site) -> Vec<Value> {
    let outcome = |home: &app::Home| {
        let mut company = home.open().unwrap();
        let events: Vec<_> = company.log().iter().map(|it| json!(it.event)).collect();
        json!([events, company.result("2026-01".parse().unwrap()).unwrap()])
    };
    site.companies().unwrap().iter().map(outcome).collect()
}

#[test]
fn a_killed_worker_changes_no_result() {
    let Some(firm) = Firm::new(|| clients(COMPANIES, "")) else { return };
    let embedded = Database::sqlite();
    let table = firm.folder.json(&format!("close-all clients {MONTH} --store {}", embedded.address));

    let (doomed, _survivor) = (firm.worker("doomed"), firm.worker("survivor"));
    let mut run = Process(firm.command(&format!("close-all clients {MONTH} --workers --json")).spawn().unwrap());
    let mut progress = BufReader::new(run.0.stderr.take().unwrap()).lines();
    progress.next();
    drop(doomed);
    assert_eq!(serde_json::from_reader::<_, Value>(run.0.stdout.take().unwrap()).unwrap(), table);

    let [here, there] = [&embedded, &firm.database].map(|it| app::Site::new(None, Some(&it.address)).unwrap());
    assert!(outcomes(&here) == outcomes(&there));
}

#[test]
fn a_refused_company_stops_alone_and_temporal_holds_no_text() {
    let Some(firm) = Firm::new(|| clients(3, "")) else { return };
    firm.folder.write("clients/2/ledger/more.csv", BAD_FILE);
    let _worker = firm.worker("worker");
    let run = |companies: &str| {
        let output = firm.command(&format!("close-all {companies} {MONTH} --workers --json")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["companies"].take()
    };
    let first = run("clients");
    assert_eq!([0, 1, 2].map(|at| first[at]["state"].as_str().unwrap()), ["closed", "closed", "stopped"]);

    // A company without a ledger is refused by the worker itself.
    app::Site::new(None, Some(&firm.database.address)).unwrap().create("id = 'empty'").unwrap();
    let second = run("");
    assert_eq!((&second[0], &second[1]), (&first[0], &first[1]));
    assert!(second[2]["reason"].as_str().unwrap().contains("has no ledger"), "{second}");

    let (closed, stopped) = (firm.history("c0"), firm.history("empty"));
    assert!(closed.contains("to_review") && !closed.contains(first[0]["name"].as_str().unwrap()), "{closed}");
    assert!(stopped.contains("stopped") && !stopped.contains("ledger"), "{stopped}");
}
