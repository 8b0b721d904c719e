//! No file makes a reader panic.

use books::Part;

use crate::{attempt, samples};

const SPLINTERS: [&str; 24] = [
    "",
    "\"",
    ",",
    ";",
    "\n",
    "\r",
    "-",
    ".",
    "/",
    ":",
    "<",
    ">",
    "é",
    "−",
    "日",
    "0",
    "99999999999999999999999999999999",
    "1e5",
    "\nTotal,",
    "\n88,",
    "\n:61:",
    "<![CDATA[",
    "&#",
    "JPY",
];

/// `DAMAGE_ROUNDS` makes the search longer.
#[test]
fn damaged_files_are_read_or_refused_with_a_remedy() {
    let rounds = std::env::var("DAMAGE_ROUNDS").map_or(25, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(7);
    for (_, original) in samples::all() {
        for _ in 0..rounds {
            let mut bytes = original.clone();
            for _ in 0..random.usize(1..5) {
                let start = random.usize(..=bytes.len());
                let longest = if random.u8(..10) == 0 { 300 } else { 4 };
                let end = bytes.len().min(start + random.usize(..longest));
                bytes.splice(start..end, random.choice(SPLINTERS).unwrap().bytes());
            }
            let part = random.choice(Part::ALL).filter(|_| random.u8(..4) == 0);
            match attempt("2026-01", part, &bytes) {
                Ok(reading) => assert!(reading.summary().to_string().starts_with("2026-01")),
                Err(problems) => {
                    assert!(!problems.is_empty() && problems.iter().all(|problem| !problem.remedy.is_empty()))
                }
            }
        }
    }
}
