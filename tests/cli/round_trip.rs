//! From a folder of exports to a statement at 0.00, and back in through the ledger.

use serde_json::Value;

use crate::folder::{Folder, id, items};

fn to_review_at_the_bank(result: &Value) -> Vec<&str> {
    items(result, "control", "BANK-01").into_iter().filter(|item| item["status"] == "review").map(id).collect()
}

fn is_reconciled(result: &Value) -> bool {
    result["statements"].as_array().unwrap().iter().all(|statement| statement["difference"] == "0.00")
}

#[test]
fn approved_entries_reconcile_and_are_recognised_when_they_come_back() {
    for seed in 0..5 {
        let folder = Folder::generated(&demo::Plan::new(seed));
        let first = folder.close("2026-01");
        assert!(!is_reconciled(&first));
        for person in ["Ada", "Bo"] {
            folder.text(&format!("approve . {} --as {person}", to_review_at_the_bank(&first).join(" ")));
        }
        assert!(is_reconciled(&folder.close("2026-01")), "seed {seed}");

        folder.text("export . --format ledger --out ledger/adjustments.csv");
        let again = folder.close("2026-01");
        assert!(is_reconciled(&again), "seed {seed}: {}", again["statements"]);
        assert_eq!(to_review_at_the_bank(&again), [""; 0]);
        assert!(items(&again, "kind", "trial_balance_gap").is_empty());
        assert!(again["statements"].as_array().unwrap().iter().all(|statement| statement["adjustments"] == "0.00"));
        assert_eq!(folder.json("export . --out nothing.csv")["entries"], serde_json::json!([]));
        assert_eq!(folder.read("nothing.csv").lines().count(), 1);
        folder.text("verify .");
    }
}
