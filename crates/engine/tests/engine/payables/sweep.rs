//! Made-up companies. `TIEOUT_SEEDS=100` sweeps more of them.

use demo::{Company, Plan, Score, generate, grade};
use serde_json::json;
use tieout_engine::Standing;

use super::{Closed, Folder};

const LABELS: [&str; 5] = ["AP", "PROC", "FX", "ACC", "GL"];

/// The coding scenarios are left out: their one-off large purchases are unusual spend that the key does not list.
fn company(seed: u64) -> Company {
    generate(&Plan { without: vec!["coding".into()], ..Plan::new(seed) })
}

fn folder(company: &Company, through: books::Period) -> Folder {
    let files = company.files_through(through);
    let (_, settings) = files.iter().find(|(path, _)| path == "tieout.toml").unwrap();
    Folder { settings: String::from_utf8(settings.clone()).unwrap(), files }
}

fn result(Closed { books, analysis }: &Closed) -> serde_json::Value {
    let items = analysis.findings.iter().map(|it| {
        let status = if matches!(it.standing, Standing::Settled(_)) { "resolved" } else { "review" };
        json!({"kind": it.kind, "status": status, "records": books.names(&it.records), "amount": it.amount, "why": it.explanation})
    });
    json!({"items": items.collect::<Vec<_>>()})
}

#[test]
fn every_planted_fault_is_found_for_its_amount_and_no_look_alike_is() {
    let mut score = Score::default();
    let seeds = std::env::var("TIEOUT_SEEDS").map_or(5, |seeds| seeds.parse().unwrap());
    for company in (0..seeds).map(company) {
        for period in company.plan.periods() {
            let closed = folder(&company, period).close(&period.to_string());
            let tie_out = closed.analysis.payables.tie_out.as_ref().unwrap();
            assert!(tie_out.differences.iter().all(|it| it.count > 0 || it.amount.abs().minor() < 5), "{tie_out:?}");
            grade(&company, period, &result(&closed), &mut score);
        }
    }
    let (payables, misses) = (&score.payables, &score.misses);
    let misses: Vec<_> = misses.iter().filter(|it| it.contains("Planted") || it.contains("false alarm")).collect();
    println!("{payables}");
    assert!(payables.findings.of > 400 && payables.fixes_seen.of > 20);
    assert!(misses.is_empty() && payables.cleared_unseen == 0, "{payables}\n{misses:#?}");
}

#[test]
fn the_grader_counts_a_missing_a_wrong_and_a_second_item() {
    let (company, mut score) = (company(1), Score::default());
    let period = company.plan.first;
    let mut result = result(&folder(&company, period).close(&period.to_string()));
    let items = result["items"].as_array_mut().unwrap();
    items.retain(|item| item["kind"] != "self_approval");
    items.extend(items.iter().find(|item| item["kind"] == "unknown_order").cloned());
    let overpayment = items.iter_mut().find(|item| item["kind"] == "overpayment").unwrap();
    (overpayment["amount"], overpayment["status"]) = (json!("0.01"), json!("resolved"));
    grade(&company, period, &result, &mut score);
    let it = score.payables;
    let missed = (it.findings.of - it.findings.right, it.amounts_right.of - it.amounts_right.right);
    assert_eq!((missed, it.false_alarms, it.cleared_unseen), ((1, 2), 1, 1));
}

#[test]
fn neither_later_rows_nor_the_order_of_rows_change_a_month() {
    let described = |closed: Closed| {
        let ours =
            closed.analysis.findings.iter().filter(|it| LABELS.iter().any(|label| it.control.label.starts_with(label)));
        let mut lines: Vec<_> =
            ours.map(|it| format!("{} {} {:?} {:?}", it.id, it.explanation, it.standing, it.entries)).collect();
        lines.sort();
        lines
    };
    for seed in 0..2 {
        let (company, mut rng) = (company(seed), fastrand::Rng::with_seed(seed));
        let period = company.plan.first.plus(1);
        let mut all = folder(&company, company.plan.last());
        for (_, bytes) in all.files.iter_mut().filter(|(path, _)| path.ends_with(".csv") && !path.starts_with("bank")) {
            let mut rows: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
            rng.shuffle(&mut rows[1..]);
            *bytes = rows.concat();
        }
        let month = period.to_string();
        assert_eq!(described(all.close(&month)), described(folder(&company, period).close(&month)));
    }
}
