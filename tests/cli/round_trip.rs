//! From a folder of exports to a statement at 0.00, and back in through the ledger.

use serde_json::Value;

use crate::folder::{Folder, id, items};
use crate::small_books::{OPENING, SETTINGS, books, id_of, item_of, ledger, outline, statement};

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

const FEES: &str = "B1 | 01-10 | -15.00 | ACCOUNT FEE
                    B2 | 01-10 | -15.00 | ACCOUNT FEE
                    B3 | 01-12 | -200.40 | GREEN LTD";
const GREEN: &str = "L1 | 01-12 | -200.00 | Green Ltd";

fn rewrite_statement(folder: &Folder, lines: &str) {
    folder.write("bank/main.csv", statement(OPENING.into(), lines));
}

fn exported(folder: &Folder) -> String {
    folder.text("export . --out due.csv");
    folder.read("due.csv")
}

#[test]
fn a_booked_entry_closes_its_item_when_the_rows_are_renamed_or_reworded() {
    let renamed = FEES.replace('B', "X");
    let shifted = FEES.replace("B3", "B4").replace("B2", "B3").replace("B1", "B2");
    let shifted = format!("B1 | 01-02 | 5.00 | ASH MILL\nB0 | 01-02 | -5.00 | ASH MILL\n{shifted}");
    let reworded = |lines: &str| lines.replace("ACCOUNT FEE", "ACCT FEE 0110").replace(" LTD", "");
    for lines in [reworded(&renamed), reworded(&shifted), renamed, shifted] {
        let folder = books(FEES, GREEN);
        folder.close("2026-01");
        folder.text("approve . --all --as Ada");
        folder.text("export . --out ledger/adjustments.csv");
        rewrite_statement(&folder, &lines);
        if lines.contains("ASH") {
            folder.write("ledger/late.csv", ledger("L8 | 01-02 | 5.00 | Ash Mill\nL9 | 01-02 | -5.00 | Ash Mill"));
        }
        let result = folder.close("2026-01");
        assert!(is_reconciled(&result) && to_review_at_the_bank(&result).is_empty(), "{:?}", outline(&result));
        assert_eq!(exported(&folder).lines().count(), 1, "{lines}");
    }
}

#[test]
fn renamed_rows_keep_their_decisions_and_their_markers() {
    let folder = books(FEES, GREEN);
    folder.text(&format!("approve . {} --as Ada", id_of(&folder, "2026-01", "B1")));
    folder.text(&format!("undo . {} --as Ada", id_of(&folder, "2026-01", "B3")));
    let (before, due) = (outline(&folder.close("2026-01")).join("\n"), exported(&folder));
    rewrite_statement(&folder, &FEES.replace('B', "X"));
    assert_eq!(outline(&folder.close("2026-01")).join("\n"), before.replace('B', "X"));
    assert_eq!(exported(&folder), due.replace("B1", "X1"));
}

#[test]
fn a_reworded_row_is_asked_about_again_under_its_old_id() {
    let folder = books(FEES, GREEN);
    let fee = id_of(&folder, "2026-01", "B1");
    folder.text(&format!("approve . {fee} --as Ada"));
    rewrite_statement(&folder, &FEES.replace('B', "X").replace("ACCOUNT", "ACCT"));
    let result = folder.close("2026-01");
    let item = item_of(&result, "X1");
    assert_eq!((id(item), &item["status"], &item["level"]), (fee.as_str(), &"review".into(), &"recommend".into()));
}

#[test]
fn an_equal_line_inherits_nothing_from_one_that_is_still_there_or_in_another_account() {
    let fee = "1 | 01-10 | -15.00 | ACCOUNT FEE";
    let folder = books(fee, "");
    folder.text(&format!("approve . {} --as Ada", id_of(&folder, "2026-01", "1")));
    let keyed = folder.copy();
    rewrite_statement(&keyed, &format!("{fee}\n{}", fee.replacen('1', "2", 1)));
    keyed.write("ledger/year.csv", ledger("L1 | 01-10 | -15.00 | | | Account fee | 690"));
    assert_eq!(outline(&keyed.close("2026-01")), ["1 = L1", "bank_fee review 2"]);

    folder.write("tieout.toml", format!("{SETTINGS}[[bank]]\naccount = '111'\nfiles = 'bank/savings*'\n"));
    folder.write("bank/savings.csv", statement(0.into(), fee));
    let result = folder.close("2026-01");
    let adjustments: Vec<_> = result["statements"].as_array().unwrap().iter().map(|it| &it["adjustments"]).collect();
    assert_eq!(adjustments, ["-15.00", "0.00"]);
}
