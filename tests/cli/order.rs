//! A whole close is the same at any thread count, and in any order of rows.

use serde_json::Value;

use crate::folder::{Folder, assert_same, seeds, table};

const CLOSE: &str = "close . --period 2026-02 --json";

fn two_months(seed: u64) -> Folder {
    let (folder, company) = (Folder::new(), demo::generate(&demo::Plan { history: 4, ..demo::Plan::new(seed) }));
    company.files_through(company.plan.first.plus(1)).iter().for_each(|(path, bytes)| folder.write(path, bytes));
    folder
}

#[test]
fn the_thread_count_changes_no_byte() {
    for folder in seeds(1).map(two_months) {
        let [one, others @ ..] = ["1", "2", "7"].map(|threads| {
            let copy = folder.copy();
            let output = copy.command(CLOSE).env("RAYON_NUM_THREADS", threads).output().unwrap();
            assert!(output.status.success());
            output.stdout
        });
        assert!(others.iter().all(|other| *other == one));
    }
}

#[test]
fn shuffled_rows_change_no_outcome() {
    for seed in seeds(3) {
        println!("seed {seed}");
        let (folder, mut random) = (two_months(seed), fastrand::Rng::with_seed(seed));
        let shuffled = folder.copy();
        for path in folder.files().iter().filter(|path| path.ends_with(".csv")) {
            let text = folder.read(path);
            let mut rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect();
            random.shuffle(&mut rows);
            shuffled.write(path, table(text.lines().next().unwrap(), rows.iter()));
        }
        assert_same(&outcome(folder.close("2026-02")), &outcome(shuffled.close("2026-02")));
    }
}

/// A result with its lists in one order, and without the sentences, which cite line numbers.
fn outcome(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|name, _| !["explanation", "why", "reason", "remedy", "evidence"].contains(&name.as_str()));
            fields.values_mut().for_each(|field| *field = outcome(field.take()));
        }
        Value::Array(list) => {
            list.iter_mut().for_each(|part| *part = outcome(part.take()));
            list.sort_by_cached_key(Value::to_string);
        }
        _ => {}
    }
    value
}
