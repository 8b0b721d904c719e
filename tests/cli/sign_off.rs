//! People, sign-off, the package and their checks.

use crate::folder::{Folder, items};
use crate::small_books::{SETTINGS, books, entry, id_of, item_of, ledger};

const SALE: &str = "L1 | 01-05 | 500.00 | Acme | | Sale";
const SIGN: &str = "sign-off . --period 2026-01 --as Bo";

/// A month with one bank fee to decide, and that item's id.
fn with_fee(amount: &str, people: &str) -> (Folder, String) {
    let folder = books(&format!("B1 | 01-05 | 500.00 | ACME\nB2 | 01-31 | -{amount} | MONTHLY SERVICE FEE"), SALE);
    let fee = id_of(&folder, "2026-01", "B2");
    folder.text(&format!("grant . Ada=admin {people} --as Ada"));
    (folder, fee)
}

fn signed() -> (Folder, String) {
    let (folder, fee) = with_fee("25.00", "Bo=controller");
    assert!(folder.refusal(SIGN).contains("1 item to review"));
    folder.text(&format!("approve . {fee} --as Bo"));
    folder.text(&format!("comment . {fee} Agreed --attach accounts.csv --as Ada"));
    folder.text(SIGN);
    (folder, fee)
}

#[test]
fn nobody_approves_beyond_their_role_or_their_own_edit_or_a_stale_view() {
    let (folder, fee) = with_fee("25.00", "Bo=controller Vi=viewer Pat=preparer");
    let seen = item_of(&folder.close("2026-01"), "B2")["seen"].as_str().unwrap().to_owned();
    for person in ["Vi", "Pat", "Stranger"] {
        assert!(folder.refusal(&format!("approve . {fee} --as {person}")).contains("role"));
    }
    folder.text(&format!("approve . {fee} --account 610 --as Bo"));
    assert!(folder.refusal(&format!("approve . {fee} --as bo")).contains("someone else"));
    assert!(folder.refusal(&format!("approve . {fee} --override hurry --as Bo")).contains("Ada can approve"));
    assert!(folder.refusal(&format!("approve . {fee} --seen {seen} --as Ada")).contains("since you saw it"));
    folder.text(&format!("approve . {fee} --as Ada"));
    let result = folder.close("2026-01");
    assert_eq!(item_of(&result, "B2")["status"], "approved");
    assert!(entry(item_of(&result, "B2")).contains("610 25.00"));
}

#[test]
fn above_materiality_it_takes_the_cfo_or_a_recorded_override() {
    let (folder, fee) = with_fee("60000.00", "Bo=controller Cy=cfo");
    for (person, status) in [("Ada", "review"), ("Bo", "review"), ("Cy", "approved")] {
        folder.text(&format!("approve . {fee} --as {person}"));
        assert_eq!(item_of(&folder.close("2026-01"), "B2")["status"], status, "{person}");
    }
    let (folder, fee) = with_fee("60000.00", "");
    folder.text(&format!("approve . {fee} --override sole-trader --as Ada"));
    assert_eq!(item_of(&folder.close("2026-01"), "B2")["status"], "approved");
    assert!(folder.text("log .").contains("no second person: sole-trader"));
}

#[test]
fn a_signed_month_takes_its_own_entries_and_nothing_else() {
    let (folder, fee) = signed();
    assert!(folder.refusal(&format!("undo . {fee} --as Bo")).contains("locked"));
    folder.text("export . --out ledger/entries.csv");
    assert_eq!(folder.close("2026-01")["state"], "signed");
    folder.write("ledger/year.csv", ledger(&SALE.replace("500", "550")));
    assert_eq!(folder.close("2026-01")["state"], "suspended");
    let changes = &folder.json("status .")["changes"];
    assert_eq!((changes["count"].as_u64(), changes["rows"][0]["id"].as_str()), (Some(2), Some("L1")));
    folder.write("ledger/year.csv", ledger(SALE));
    assert_eq!(folder.close("2026-01")["state"], "signed");
    folder.text("reopen . --period 2026-01 --note mistake --as Bo");
    folder.text(&format!("undo . {fee} --as Bo"));
}

#[test]
fn status_and_package_see_a_changed_ledger_without_a_close() {
    let (folder, _) = signed();
    folder.write("ledger/year.csv", ledger(&SALE.replace("500", "550")));
    let packed = folder.copy().run("package . --out out");
    assert!(String::from_utf8_lossy(&packed.stdout).contains("a draft package"));
    assert!(String::from_utf8_lossy(&packed.stderr).contains("changed since 2026-01 was signed off"));
    assert_eq!(folder.json("status .")["changes"]["rows"][0]["id"], "L1");
    folder.write("ledger/year.csv", ledger(SALE));
    assert_eq!(folder.json("package . --out out")["draft"], false);
}

#[test]
fn months_are_signed_one_after_another_and_reopened_together() {
    let months = ["2026-01", "2026-02", "2026-03"];
    let sales = "L1 | 01-05 | 500.00 | Acme\nL2 | 02-05 | 600.00 | Acme\nL3 | 03-05 | 700.00 | Acme";
    let folder = books("B1 | 01-05 | 500.00 | ACME\nB2 | 02-05 | 600.00 | ACME\nB3 | 03-05 | 700.00 | ACME", sales);
    let states = || months.map(|month| folder.close(month)["state"].as_str().unwrap().to_owned());
    assert_eq!(states(), ["open"; 3]);
    for month in months {
        folder.text(&format!("sign-off . --period {month} --as Bo"));
        folder.text(&format!("package . --period {month} --out .{month}"));
    }
    for month in months {
        assert_eq!(folder.json(&format!("verify .{month}"))["period"], month);
        folder.text(&format!("verify . --checkpoint .{month}"));
    }
    folder.write("ledger/year.csv", ledger(&sales.replace("600.00 | Acme", "600.00 | Apex")));
    assert_eq!(states(), ["signed", "suspended", "suspended"]);
    let reopened = folder.json("reopen . --period 2026-02 --note renamed --as Bo");
    assert_eq!(reopened["reopened"], serde_json::json!(months[1..]));
    assert_eq!(states(), ["signed", "open", "open"]);
    let drafts =
        months.map(|month| folder.json(&format!("package . --period {month} --out .again-{month}"))["draft"] == true);
    assert_eq!(drafts, [false, true, true]);
    folder.text("verify . --checkpoint .2026-03");
}

#[test]
fn what_a_late_bill_raises_for_a_signed_month_is_drafted_in_the_first_open_one() {
    let (folder, fee) = with_fee("25.00", "Bo=controller");
    folder.write("tieout.toml", format!("{SETTINGS}[accounts]\naccrued = '220'\nprepaid = '120'\n"));
    folder.close("2026-01");
    folder.text(&format!("approve . {fee} --as Bo"));
    folder.text(SIGN);
    let headings = "id,date,vendor,description,amount,account,service_start,service_end";
    folder.write("bills.csv", format!("{headings}\nP1,2026-02-10,Fixit,Cover,900.00,610,2026-01-01,2026-03-31\n"));
    let january = folder.close("2026-01");
    assert_eq!((january["state"].as_str(), items(&january, "status", "review").len()), (Some("signed"), 0));
    assert!(january["notices"].to_string().contains("left to the first open month"));
    let february = folder.close("2026-02");
    assert_eq!(items(&february, "kind", "prepaid")[0]["entry_period"], "2026-02");
    // What was accepted before the sign-off keeps its date.
    assert_eq!(item_of(&february, "B2")["entry_period"], "2026-01");
}

#[test]
fn an_entry_that_is_a_draft_again_moves_out_of_the_signed_month() {
    let (folder, fee) = with_fee("25.00", "Bo=controller");
    folder.text(&format!("approve . {fee} --account 699 --as Bo"));
    folder.text(&format!("approve . {fee} --as Ada"));
    folder.text(SIGN);
    folder.write("accounts.csv", folder.read("accounts.csv").replace("699,", "698,"));
    let february = folder.close("2026-02");
    let fee = item_of(&february, "B2");
    assert_eq!([&fee["status"], &fee["entry"][1]["account"], &fee["entry_period"]], ["review", "699", "2026-02"]);
}

#[test]
fn a_package_fails_if_any_file_is_changed_removed_or_added() {
    for (folder, is_draft) in [(with_fee("25.00", "").0, true), (signed().0, false)] {
        let written = folder.json("package . --period 2026-01 --out out");
        assert_eq!(folder.json("verify out")["draft"], is_draft);
        for name in written["files"].as_array().unwrap() {
            let path = format!("out/{}", name.as_str().unwrap());
            let bytes = std::fs::read(folder.path(&path)).unwrap();
            folder.write(&path, [&bytes[..], b"\n"].concat());
            folder.refusal("verify out");
            std::fs::remove_file(folder.path(&path)).unwrap();
            folder.refusal("verify out");
            folder.write(&path, bytes);
        }
        assert!(folder.refusal("verify out --key 00").contains("not signed with that key"));
        folder.write("out/extra.txt", "");
        assert!(folder.refusal("verify out").contains("extra.txt was added"));
    }
}

#[test]
fn a_checkpoint_shows_a_log_that_was_cut_short_or_rewritten() {
    let ((folder, fee), (other, _)) = (signed(), with_fee("26.00", "Bo=controller"));
    folder.text("package . --out out");
    folder.text(&format!("comment . {fee} Later --as Ada"));
    assert_eq!(folder.json("verify . --checkpoint out")["uncovered"], 1);
    other.write("kept.json", folder.read("out/checkpoint.json"));
    assert!(other.refusal("verify . --checkpoint kept.json").contains("cut short"));
    (0..8).for_each(|_| _ = other.close("2026-01"));
    assert!(other.refusal("verify . --checkpoint kept.json").contains("rewritten"));
}

/// Version 0.1.0 wrote these for a made-up company. Every later version must read them, so they are never made again.
#[test]
fn the_first_store_and_signed_package_still_verify() {
    let (folder, fixtures) = (Folder::new(), std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
    folder.write(".tieout/store.db", std::fs::read(fixtures.join("store.db")).unwrap());
    folder.text("package . --period 2026-01 --out out");
    let kept = app::verify_package(&fixtures.join("package")).unwrap();
    assert_eq!((kept.same_version, kept.accounted.matches, kept.accounted.cash_lines), (false, 1, Some(3)));
    let kept = kept.checkpoint.unwrap();
    assert_eq!(folder.json("verify out")["checkpoint"], serde_json::json!(kept));
    assert_eq!(folder.json("verify . --checkpoint out")["uncovered"], 0);
}
