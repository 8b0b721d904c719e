//! Workers on a real PostgreSQL and a real Temporal server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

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
        let mut worker = self.command("worker --jobs 1");
        worker.env("MODEL_KEY", name);
        Process(worker.current_dir(self.folder.path(name)).stderr(Stdio::inherit()).spawn().unwrap())
    }

    fn history(&self, company: &str) -> String {
        let workflow = format!("{}/2026-01/{company}", self.queue);
        let show = ["workflow", "show", "--detailed", "--address", &self.temporal, "--workflow-id", &workflow];
        String::from_utf8(Command::new("temporal").args(show).output().unwrap().stdout).unwrap()
    }
}

/// A model server that keeps each request that it answers. It leaves the second one of the key `doomed` hanging.
struct Model {
    port: u16,
    answered: Arc<Mutex<Vec<Vec<u8>>>>,
    hanging: Receiver<TcpStream>,
}

impl Model {
    fn start() -> Self {
        let (listener, (hang, hanging)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let model = Self { port: listener.local_addr().unwrap().port(), answered: Arc::default(), hanging };
        let (answered, mut of_doomed) = (model.answered.clone(), 0);
        let mut serve = move |stream: TcpStream| {
            let mut reader = BufReader::new(&stream);
            let head: Vec<_> = reader.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
            let length = head.iter().find_map(|it| it.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
            let mut request = vec![0; length.unwrap()];
            reader.read_exact(&mut request).unwrap();
            if head.iter().any(|it| it.ends_with("Bearer doomed")) {
                of_doomed += 1;
                if of_doomed == 2 {
                    return hang.send(stream).unwrap();
                }
            }
            answered.lock().unwrap().push(request);
            let reply = json!({ "choices": [{ "message": { "content": "I cannot tell." } }] });
            write!(&stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{reply}").unwrap();
        };
        std::thread::spawn(move || listener.incoming().for_each(|stream| serve(stream.unwrap())));
        model
    }

    fn settings(&self) -> String {
        let model = format!("url = 'http://127.0.0.1:{}/v1'\nmodel = 'any'\nkey_env = 'MODEL_KEY'", self.port);
        format!("[models]\nmax_items = 2\nconcurrency = 1\n[models.medium]\n{model}\n")
    }

    fn take_answered(&self) -> Vec<Vec<u8>> {
        let mut answered = std::mem::take(&mut *self.answered.lock().unwrap());
        answered.sort();
        answered
    }
}

/// Each company's result, and its log without the times.
fn outcomes(database: &Database) -> Vec<String> {
    let outcome = |home: &app::Home| {
        let mut company = home.open().unwrap();
        let events = json!(company.log().iter().map(|it| &it.event).collect::<Vec<_>>()).to_string();
        let untimed = events.split("\"latency_ms\":").map(|part| part.trim_start_matches(char::is_numeric));
        untimed.collect::<String>()
            + &String::from_utf8(company.result("2026-01".parse().unwrap()).unwrap().json()).unwrap()
    };
    app::Site::new(None, Some(&database.address)).unwrap().companies().unwrap().iter().map(outcome).collect()
}

#[test]
fn a_killed_worker_changes_no_result_and_repeats_no_call() {
    let model = Model::start();
    let Some(firm) = Firm::new(|| clients(COMPANIES, &model.settings())) else { return };
    let (embedded, close_all) = (Database::sqlite(), format!("close-all clients {MONTH} --json"));
    let alone = firm.command(&close_all).env("TIEOUT_STORE", &embedded.address).env("MODEL_KEY", "alone").output();
    let (alone, calls) = (alone.unwrap(), model.take_answered());
    assert!(alone.status.success() && calls.len() as u64 >= 2 * COMPANIES, "{} calls: {alone:?}", calls.len());

    let (doomed, _survivor) = (firm.worker("doomed"), firm.worker("survivor"));
    let mut run = Process(firm.command(&format!("{close_all} --workers")).spawn().unwrap());
    // It dies in the middle of a company, with one reply logged and the next call under way.
    let _hanging = model.hanging.recv_timeout(Duration::from_secs(600)).unwrap();
    drop(doomed);
    assert_eq!(std::io::read_to_string(run.0.stdout.take().unwrap()).unwrap().as_bytes(), alone.stdout);

    let through_workers = model.take_answered();
    assert!(through_workers == calls, "{} calls, and {} embedded", through_workers.len(), calls.len());
    let (here, there) = (outcomes(&embedded), outcomes(&firm.database));
    assert_eq!([here.len(), there.len()], [COMPANIES as usize; 2]);
    here.iter().zip(there).for_each(|(here, there)| assert_eq!(*here, there));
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
