//! Pull, close, approve, post and pull again, against a mock of each system.

mod mock;
mod served;

use std::process::{Command, Stdio};

use base64::Engine;
use books::erp::System;
use books::{Period, Settings};
use mock::{Fault, Mock, Record};
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as P256, EcdsaKeyPair, KeyPair};
use serde_json::Value;

use crate::folder::{Folder, id, items};

struct Trip {
    folder: Folder,
    mock: Mock,
    company: demo::Company,
}

fn with_action<'a>(plan: &'a Value, action: &str) -> Vec<&'a Value> {
    plan["entries"].as_array().unwrap().iter().filter(|it| it["action"] == action).collect()
}

impl Trip {
    /// A connected company whose first month is in the mock.
    fn new(system: System, only: &[&str]) -> Self {
        let plan =
            demo::Plan { history: 1, only: only.iter().map(|it| it.to_string()).collect(), ..demo::Plan::new(1) };
        let trip = Self { folder: Folder::new(), mock: Mock::start(system), company: demo::generate(&plan) };
        trip.live_through(plan.first);
        let (url, random) = (&trip.mock.url, ring::rand::SystemRandom::new());
        let key = EcdsaKeyPair::generate_pkcs8(&P256, &random).unwrap();
        trip.mock.state().public_key =
            EcdsaKeyPair::from_pkcs8(&P256, key.as_ref(), &random).unwrap().public_key().as_ref().into();
        let pem = base64::prelude::BASE64_STANDARD.encode(key);
        trip.folder.write("key.pem", format!("-----BEGIN PRIVATE KEY-----\n{pem}\n-----END PRIVATE KEY-----\n"));
        let how = match system {
            System::NetSuite => "--account-id 1_SB1 --certificate-id c --private-key key.pem",
            _ => "--redirect-uri http://localhost/back",
        };
        let addresses = format!("--api-url {url} --token-url {url}/token --consent-url {url}/consent");
        let begun = trip.json(&format!("connect . {} --as Ada --client-id app {how} {addresses}", system.key()));
        if let Some(page) = begun["consent_url"].as_str() {
            let finish = "connect . --as Ada --finish http://localhost/back?code=granted&realmId=77&state=";
            assert!(trip.refusal(finish).contains("latest consent page"));
            trip.json(&format!("{finish}{}", page.split_once("state=").unwrap().1));
        }
        trip
    }

    /// The bank's statements reach the folder, and the month's bookkeeping the mock.
    fn live_through(&self, month: Period) {
        let (state, all) = (&mut *self.mock.state(), &self.company.records);
        for (path, bytes) in self.company.files_through(month) {
            if path == "tieout.toml" {
                let text = String::from_utf8(bytes).unwrap() + "\n[erp]\ntimeout_seconds = 2\n";
                let Settings { accounts, .. } = read::settings(&path, text.as_bytes()).unwrap();
                state.control = [accounts.payables, accounts.receivables].map(|it| it.unwrap().into());
                self.folder.write(&path, text);
            } else if path.starts_with("bank/") {
                self.folder.write(&path, bytes);
            }
        }
        (state.books, state.currency) = (all.clone(), self.company.currency.to_string());
        state.books.bills.retain(|it| it.line == 1 && !it.account.is_empty() && it.amount.is_positive());
        state.books.payments.dedup_by_key(|it| it.id.clone());
        state.banks = self.company.bank_accounts.iter().map(|it| it.account.to_string()).collect();
        let is_new = |date| month.contains(date) || month == self.company.plan.first && Period::of(date) < month;
        for lines in all.ledger.chunk_by(|a, b| a.entry == b.entry).filter(|lines| is_new(lines[0].date)) {
            let (date, reference) = (lines[0].date, lines[0].reference.to_string());
            let lines = lines
                .iter()
                .map(|it| (it.account.to_string(), it.amount.decimal(), it.party.to_string(), it.memo.to_string()));
            state.records.push(Record { date, reference, lines: lines.collect(), ..Record::default() });
        }
    }

    fn command(&self, words: &str) -> Command {
        let mut command = self.folder.command(words);
        command.env("XDG_CONFIG_HOME", self.folder.path(".config")).env_remove("TIEOUT_KEY");
        command.env("TIEOUT_LOCAL_ONLY", "1").env("TIEOUT_CLIENT_SECRET", "client-secret").stdin(Stdio::null());
        command
    }

    #[track_caller]
    fn json(&self, words: &str) -> Value {
        let output = self.command(words).arg("--json").output().unwrap();
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn refusal(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{words}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Pulls and closes `month`, approves the bank's items, and gives what would be posted.
    fn approve(&self, month: Period) -> Value {
        self.json(&format!("pull . --from 2025-12 --through {month}"));
        let result = self.folder.close(&month.to_string());
        assert_eq!(items(&result, "kind", "trial_balance_gap"), [&Value::Null; 0]);
        let open = items(&result, "control", "BANK-01").into_iter().filter(|item| item["status"] == "review");
        let open = open.map(id).collect::<Vec<_>>().join(" ");
        ["Ada", "Bo"].iter().for_each(|person| _ = self.folder.text(&format!("approve . {open} --as {person}")));
        self.json("post . --as Ada")
    }

    fn post(&self) -> Value {
        self.json(&confirming(&self.json("post . --as Ada")))
    }

    fn key_by_hand(&self, planned: &Value, reference: &str) {
        let line = |it: &Value| {
            (
                it["account"].as_str().unwrap().into(),
                it["amount"].as_str().unwrap().parse().unwrap(),
                String::new(),
                String::new(),
            )
        };
        let lines = planned["entry"]["lines"].as_array().unwrap().iter().map(line).collect();
        let date = planned["entry"]["period"].as_str().unwrap().parse::<Period>().unwrap().last_day();
        self.mock.state().records.push(Record { date, reference: reference.into(), lines, ..Record::default() });
    }

    fn marked(&self) -> Vec<String> {
        let mut markers: Vec<_> =
            self.mock.state().records.iter().filter_map(|it| Some(it.marker()?.to_string())).collect();
        markers.sort();
        markers
    }
}

fn confirming(plan: &Value) -> String {
    format!("post . --as Ada --confirm {}", plan["digest"].as_str().unwrap())
}

fn three_months(system: System) {
    let (trip, mut approved) = (Trip::new(system, &["bank", "payables/routine"]), Vec::new());
    trip.mock.state().is_flaky = true;
    for (at, month) in trip.company.plan.periods().enumerate() {
        if at > 0 {
            trip.live_through(month);
        }
        let plan = trip.approve(month);
        approved.extend(plan["entries"].as_array().unwrap().iter().map(|it| it["marker"].as_str().unwrap().to_owned()));
        with_action(&plan, "by_hand").iter().for_each(|it| trip.key_by_hand(it, it["marker"].as_str().unwrap()));

        trip.mock.state().faults = [Fault::RateLimit, Fault::ExpireToken, Fault::DropReply, Fault::Stall].into();
        let mut killed = trip.command(&confirming(&plan)).stdout(Stdio::null()).spawn().unwrap();
        while trip.mock.state().stalled.len() == at {
            assert_eq!(killed.try_wait().unwrap(), None, "it ended before the stall");
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        killed.kill().and_then(|()| killed.wait()).unwrap();
        trip.mock.state().faults =
            [Fault::BadGateway].into_iter().chain((at == 0).then_some(Fault::DropRequest)).collect();
        let done = trip.post();
        assert_eq!(with_action(&done, "posted").len(), plan["entries"].as_array().unwrap().len(), "{done}");
        assert!(trip.mock.state().faults.is_empty());

        trip.json(&format!("pull . --through {month}"));
        let result = trip.folder.close(&month.to_string());
        for statement in result["statements"].as_array().unwrap() {
            assert!(statement["difference"] == "0.00" && statement["adjustments"] == "0.00", "{month}: {statement}");
        }
        approved.sort();
        assert_eq!(trip.marked(), approved);
    }
    println!("{system}: {} entries, {} token grants", approved.len(), trip.mock.state().grants);
    let log = trip.folder.text("log . --json");
    trip.json("pull . --through 2026-03");
    assert_eq!(trip.folder.text("log . --json"), log);
    assert!(["bills", "payments"].iter().all(|part| trip.folder.path(&format!("{part}/pulled/2026-02.csv")).exists()));
    for path in trip.folder.files() {
        let content = String::from_utf8_lossy(&std::fs::read(trip.folder.path(&path)).unwrap()).into_owned();
        assert!(["refresh-token-", "access-token-", "client-secret"].iter().all(|it| !content.contains(it)), "{path}");
    }
    trip.folder.text("verify .");
}

#[test]
fn three_months_on_quickbooks() {
    three_months(System::QuickBooks);
}

#[test]
fn three_months_on_xero() {
    three_months(System::Xero);
}

#[test]
fn three_months_on_netsuite() {
    three_months(System::NetSuite);
}

fn small(system: System) -> (Trip, Value) {
    let trip = Trip::new(system, &["bank/history", "bank/exact", "bank/fees", "bank/interest"]);
    let plan = trip.approve(trip.company.plan.first);
    assert!(with_action(&plan, "send").len() >= 2);
    (trip, plan)
}

fn is_held(plan: &Value, why: &str) -> bool {
    with_action(plan, "held").iter().any(|it| it["reason"].as_str().unwrap().contains(why))
}

#[test]
fn locks_look_alikes_edits_and_voids_go_to_a_person() {
    for system in System::ALL {
        let (trip, plan) = small(system);
        trip.mock.state().locked = Some(trip.company.plan.first);
        assert!(is_held(&trip.post(), "is locked"));
        trip.mock.state().hides_lock = true;
        assert!(is_held(&trip.post(), "The period is closed"));
        trip.mock.state().locked = None;

        trip.key_by_hand(&plan["entries"][0], "keyed");
        assert!(trip.refusal(&confirming(&plan)).contains("has changed"));
        assert_eq!(trip.marked(), [""; 0]);
        assert!(is_held(&trip.post(), "keyed by hand"));
        let posted = trip.marked();
        assert!(!posted.is_empty() && !posted.iter().any(|marker| plan["entries"][0]["marker"] == **marker));
        assert_eq!(trip.json(&format!("export . --format {} --out out.csv", system.key()))["sent"], posted.len());

        trip.mock.state().records.last_mut().unwrap().lines.iter_mut().for_each(|line| line.1 += line.1);
        assert!(is_held(&trip.post(), "other accounts or amounts"));
        trip.mock.state().records.last_mut().unwrap().is_void = true;
        assert!(is_held(&trip.post(), if system == System::Xero { "VOIDED" } else { "voided" }));
        assert_eq!(trip.marked(), posted);
    }
}

#[test]
fn processes_that_race_post_once_and_share_one_token() {
    let (trip, plan) = small(System::Xero);
    trip.mock.state().expire_token();
    let racers =
        [(); 3].map(|()| trip.command(&confirming(&plan)).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    racers.into_iter().for_each(|mut racer| _ = racer.wait());
    assert_eq!(trip.marked().len(), with_action(&plan, "send").len());
    assert_eq!(trip.mock.state().grants, 2);
    trip.mock.state().hides_journals = true;
    assert!(trip.refusal("pull .").contains("Journal report"));
}

#[test]
fn a_short_ledger_changes_nothing_and_an_unapproved_entry_is_not_posted() {
    let (trip, _) = small(System::NetSuite);
    let before = trip.folder.read("ledger/pulled/2026-01.csv");
    trip.mock.state().loses_a_record = true;
    assert!(trip.refusal("pull . --through 2026-01").contains("differs from its trial balance"));
    assert_eq!(trip.folder.read("ledger/pulled/2026-01.csv"), before);
    trip.mock.state().holds_unapproved = true;
    assert!(is_held(&trip.post(), "waits for approval"));
}
