//! How long the server takes over each page and each approval.
//!
//! `cargo bench -p tieout-web` makes up a company with 37,000 bank lines in a month.
//! `cargo bench -p tieout-web -- DIR 2026-01` uses a copy of that folder instead.

#[path = "../tests/web/client.rs"]
mod client;

use std::time::{Duration, Instant};

use client::{Client, list, text};
use serde_json::json;

const TARGET: Duration = Duration::from_millis(100);
const ROUNDS: usize = 21;

/// What each page asks for after `company`, in turn.
const PAGES: [(&str, &[&str]); 12] = [
    ("overview", &["overview"]),
    ("inbox", &["items?status=review", "item?id=ITEM"]),
    ("inbox, searched", &["items?search=payment+12", "item?id=ITEM"]),
    ("reconcile", &["lines", "matches"]),
    ("reconcile, searched", &["lines?search=1,234.5", "matches?search=1,234.5"]),
    ("entries", &["entries"]),
    ("policy", &["policy"]),
    ("audit trail", &["log"]),
    ("files", &["files"]),
    ("run", &["runs"]),
    ("people", &["users"]),
    ("companies", &["companies?period=MONTH"]),
];

fn books() -> (Vec<(String, Vec<u8>)>, String) {
    if let [folder, month] = &std::env::args().skip(1).filter(|it| it != "--bench").collect::<Vec<_>>()[..] {
        let files = app::read_folder(folder.as_ref()).unwrap();
        return (files.into_iter().map(|file| (file.path, file.bytes)).collect(), month.clone());
    }
    let plan = demo::Plan { months: 1, ..demo::Plan::new(1) }.with_bank_lines(37_000);
    (demo::generate(&plan).files_through(plan.first), plan.first.to_string())
}

/// Prints the first, the median and the worst time, and says whether the median is within the target.
fn measure(name: &str, rounds: usize, mut work: impl FnMut(usize)) -> bool {
    let timed = |round| {
        let began = Instant::now();
        work(round);
        began.elapsed()
    };
    let mut times: Vec<_> = (0..rounds).map(timed).collect();
    let Some(&first) = times.first() else { return true };
    times.sort();
    let [first, median, worst] = [first, times[rounds / 2], times[rounds - 1]].map(|it| it.as_secs_f64() * 1e3);
    println!("{name:<34}{first:>8.1}{median:>8.1}{worst:>8.1}");
    times[rounds / 2] < TARGET
}

fn main() {
    let (folder, (files, month)) = (tempfile::tempdir().unwrap(), books());
    for (path, bytes) in files {
        std::fs::create_dir_all(folder.path().join(&path).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(path), bytes).unwrap();
    }
    let options =
        tieout_web::Options { address: ([127, 0, 0, 1], 0).into(), url: None, single_sign_on: None, signing_key: None };
    let server = tieout_web::Server::bind(app::Site::new(Some(folder.path()), None).unwrap(), options).unwrap();
    let (client, link) = (Client::new(server.url()), server.one_time_link(Some("Ada")).unwrap());
    std::thread::spawn(|| server.run());
    let client = client.keeping(&Client::new(&link).send("GET ", ""));
    assert_eq!(client.run(&month).last().unwrap()["type"], "finished");
    // The server makes the pages ready after a run, and this answer comes last.
    std::thread::sleep(Duration::from_secs(3));
    client.get("/api/files");

    let open = client.get("/api/items?status=review&limit=10000");
    println!("{} matches, {} items to review", client.get("/api/overview")["matches"], open["total"]);
    println!("{:<34}{:>8}{:>8}{:>8}", "ms", "first", "median", "worst");
    let open = list(&open["rows"]);
    let page = |requests: &[&str], round: usize| {
        for path in ["company"].iter().chain(requests) {
            let id = text(&open[round * open.len() / ROUNDS]["id"]);
            client.get(&format!("/api/{}", path.replace("ITEM", id).replace("MONTH", &month)));
        }
    };
    let mut met = PAGES.map(|(name, requests)| measure(name, ROUNDS, |round| page(requests, round))).to_vec();
    let approve = |item: &serde_json::Value| {
        client.call("POST /api/approve", json!({ "items": [{ "id": item["id"], "seen": item["seen"] }] }));
    };
    let drafts = client.get(&format!("/api/items?status=drafts&limit={ROUNDS}"));
    met.push(measure("approval", list(&drafts["rows"]).len(), |round| approve(&drafts["rows"][round])));
    // Each takes the item then at the top, since confirming one match can settle others.
    for (name, filter) in
        [("approval, then the inbox", "status=drafts"), ("confirmed match, then the inbox", "kind=possible_match")]
    {
        let top = || client.get(&format!("/api/items?{filter}&limit=1"));
        let rounds = ROUNDS.min(top()["total"].as_u64().unwrap() as usize / 2);
        met.push(measure(name, rounds, |_| {
            list(&top()["rows"]).iter().for_each(approve);
            page(&["items?status=review"], 0);
        }));
    }
    println!("{} of {} medians are under {TARGET:?}", met.iter().filter(|it| **it).count(), met.len());
}
