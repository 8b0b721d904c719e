//! `tieout serve`, as a script starts it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::folder::Folder;
use crate::servers::database::Database;
use crate::small_books::books;

/// It stops when it is dropped.
pub struct Server {
    process: Child,
    pub url: String,
    link: String,
}

impl Server {
    /// `command` is `tieout serve` with its folder or store.
    pub fn start(mut command: Command) -> Self {
        let mut process =
            command.args(["--port", "0", "--as", "Ada", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
        let printed = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let printed: Value = serde_json::from_str(&printed).unwrap();
        Self { process, url: text(&printed["url"]).into(), link: printed["link"].as_str().unwrap_or_default().into() }
    }

    /// Uses up the link.
    pub fn ada(&self) -> Client {
        let reply = Client::new(&self.link).send("GET ", "");
        assert!(reply.header("set-cookie").unwrap().contains("HttpOnly"));
        Client::new(&self.url).keeping(&reply)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn it_prints_a_link_and_answers_nobody_else() {
    let folder = Folder::new();
    let server = Server::start(folder.command("serve new"));
    assert!(server.url.starts_with("http://127.0.0.1:"));
    assert_eq!(Client::new(&server.url).send("GET /api/items", "").status, 401);
    assert_eq!(server.ada().get("/api/companies?period=2026-01")["companies"], json!([]));
}

#[test]
fn two_servers_on_one_database_share_a_close_with_no_folder() {
    let files =
        books("B1 | 01-05 | 500.00 | ACME\nB2 | 01-31 | -25.00 | MONTHLY SERVICE FEE", "L1 | 01-05 | 500.00 | Acme");
    for database in [Database::sqlite()].into_iter().chain(Database::postgres()) {
        let folder = Folder::new();
        let start = || Server::start(folder.command(&format!("serve --store {}", database.address)));
        let first = start();
        let ada = first.ada();
        ada.call("POST /api/companies", json!({ "name": "Made-up Ltd", "currency": "USD" }));
        for path in ["ledger/opening.csv", "ledger/year.csv", "accounts.csv", "bank/main.csv"] {
            ada.call(&format!("PUT /api/files?name={}", path.rsplit('/').next().unwrap()), files.read(path));
        }
        assert_eq!(ada.run("2026-01").last().unwrap()["type"], "finished");
        ada.call(
            "PUT /api/roles",
            json!({ "people": [{ "name": "Ada", "role": "admin" }, { "name": "Bo", "role": "controller" }] }),
        );
        let link = ada.call("POST /api/users", json!({ "name": "Bo" }))["link"].take();

        let second = start();
        let joining =
            json!({ "invitation": text(&link).split_once('#').unwrap().1, "password": "a long made-up password" });
        let stranger = Client::new(&second.url);
        let bo = stranger.keeping(&stranger.send("POST /api/login/invitation", joining.to_string()));
        let fee = &bo.get("/api/items?status=review")["rows"][0];
        bo.call("POST /api/approve", json!({ "items": [{ "id": fee["id"], "seen": fee["seen"] }] }));
        assert_eq!(ada.get("/api/overview")["statements"][0]["difference"], "0.00");
        ada.call("POST /api/sign-off", "");
        assert_eq!(bo.get("/api/overview")["checklist"]["state"], "signed");
        assert!(bo.send("GET /api/package", "").header("content-disposition").unwrap().ends_with("close-2026-01.zip"));
        bo.call("POST /api/verify", "");
    }
}
