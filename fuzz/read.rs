//! Any bytes are read, or refused with a remedy. `READER` names the format that the search starts from.

#![no_main]

#[path = "../crates/read/tests/read/printer.rs"]
mod printer;
#[path = "../crates/read/tests/read/samples.rs"]
mod samples;

use std::sync::LazyLock;

use books::settings::Layout;
use books::{Currency, Part};
use read::Request;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("fuzz/run sets READER"));

libfuzzer_sys::fuzz_target!(init: sow(), |bytes: &[u8]| check(bytes));

/// Writes the reader's samples into its corpus.
fn sow() {
    let samples = samples::all().into_iter().filter(|(reader, _)| *reader == *READER);
    for (at, (reader, bytes)) in samples.enumerate() {
        std::fs::write(format!("corpus/{reader}/sample-{at}"), bytes).unwrap();
    }
}

fn check(bytes: &[u8]) {
    let layout = Layout::default();
    let request = |name, part| Request { name, file: 0, part, currency: Currency::UNSTATED, layout: &layout };
    // One input in four is asked for as some part, and the others show their own.
    let part = Part::ALL.get(bytes.len() % (4 * Part::ALL.len())).copied();
    let outcome = match READER.as_str() {
        "settings" => read::settings("tieout.toml", bytes).map(drop).map_err(|problem| vec![problem]),
        "slack" => {
            let file = |name| (request(name, None), bytes);
            let alone = read::slack(&[file("slack/close/2026-03-02.json")]);
            read::slack(&samples::SLACK.map(|(name, _)| file(name))).and(alone).map(drop)
        }
        reader => {
            let part = if reader == "memo" { Some(Part::Memos) } else { part };
            read::read(bytes, &request("2026-01", part)).map(|reading| drop(reading.summary().to_string()))
        }
    };
    if let Err(problems) = outcome {
        assert!(!problems.is_empty() && problems.iter().all(|problem| !problem.remedy.is_empty()));
    }
}
