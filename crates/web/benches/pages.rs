//! How long the server takes over each page and each approval.
//!
//! `cargo bench --bench pages` makes up a company with 37,000 bank lines in a month.
//! `cargo bench --bench pages -- DIR 2026-01` uses a copy of that folder instead.

#[path = "../tests/web/client.rs"]
mod client;

use std::time::{Duration, Instant};

use client::{Client, list, text};
use serde_json::json;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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

/// Prints the first, the median and the worst time, and says whether the worst is within the target.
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
    println!("{name:<40}{first:>8.1}{median:>8.1}{worst:>8.1}");
    times[rounds - 1] < TARGET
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
    println!("{:<40}{:>8}{:>8}{:>8}", "ms", "first", "median", "worst");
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
    let top = |filter: &str| client.get(&format!("/api/items?{filter}&limit=1"));
    let inbox = || {
        client.get("/api/company");
        client.get(&format!("/api/item?id={}", text(&client.get("/api/items?status=review")["rows"][0]["id"])));
    };
    let mut then_inbox = |name: &str, rounds: usize, act: &dyn Fn(usize)| {
        met.push(measure(&format!("{name}, then the inbox"), rounds.min(ROUNDS), |round| {
            act(round);
            inbox();
        }));
    };
    // Each takes the item then at the top, since deciding one can settle others.
    for (name, filter) in [("approval", "status=drafts"), ("confirmed match", "kind=possible_match")] {
        let rounds = top(filter)["total"].as_u64().unwrap().div_ceil(2) as usize;
        then_inbox(name, rounds, &|_| list(&top(filter)["rows"]).iter().for_each(approve));
    }
    then_inbox("undo", list(&drafts["rows"]).len(), &|round| {
        client.call("POST /api/undo", json!({ "items": [drafts["rows"][round]["id"]] }));
    });
    let matches = client.get("/api/matches");
    let ids = |round: usize| {
        ["bank", "ledger"]
            .iter()
            .flat_map(|side| list(&matches["rows"][round][side]["rows"]))
            .map(|line| &line["id"])
            .collect::<Vec<_>>()
    };
    then_inbox("parted match", ROUNDS, &|round| {
        _ = client.call("POST /api/matches/undo", json!({ "line": ids(round)[0] }))
    });
    then_inbox("match by hand", ROUNDS, &|round| _ = client.call("POST /api/matches", json!({ "lines": ids(round) })));
    let (questions, account) = ("kind=coding_question", &client.get("/api/policy")["rules"]["rows"][0]["account"]);
    then_inbox("answer", top(questions)["total"].as_u64().unwrap() as usize / 2, &|_| {
        let id = top(questions)["rows"][0]["id"].take();
        let is_about_dates =
            client.get(&format!("/api/item?id={}", text(&id)))["coding"]["reason"] == "PERIOD_AMBIGUOUS";
        let service = is_about_dates.then(|| ["01", "28"].map(|day| format!("{month}-{day}")));
        client.call("POST /api/answer", json!({ "about": id, "account": account, "service": service }));
    });
    met.push(measure("policy, after those answers", 1, |round| page(&["policy"], round)));
    println!("{} of {} never took {TARGET:?}", met.iter().filter(|it| **it).count(), met.len());
}
