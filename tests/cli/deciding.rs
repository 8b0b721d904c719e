//! Approving, rejecting, matching by hand, remembering and undoing.

use crate::folder::{Folder, id, items};
use crate::small_books::{OPENING, SETTINGS, books, entry, id_of, item_of, ledger, outline, statement};

const FEE: &str = "B1 | 01-06 | -25.00 | WIRE FEE REF 8812";

fn difference(folder: &Folder, period: &str) -> String {
    folder.close(period)["statements"][0]["difference"].as_str().unwrap().to_owned()
}

fn exported(folder: &Folder, out: &str) -> usize {
    folder.json(&format!("export . --out {out}"))["entries"].as_array().unwrap().len()
}

#[test]
fn an_edited_entry_must_balance_use_the_chart_and_close_the_difference() {
    let folder = books(FEE, "");
    let fee = id_of(&folder, "2026-01", "B1");
    for (edit, why) in [
        ("--line 610=20 --line 110=-25", "must balance"),
        ("--account 777", "not in the chart"),
        ("--line 610=20 --line 110=-20", "must move account 110 by -25.00"),
    ] {
        assert!(folder.refusal(&format!("approve . {fee} {edit} --as Ada")).contains(why), "{edit}");
    }
    assert!(folder.refusal(&format!("approve . {fee} ZZZZZZZZ --as Ada")).contains("no item ZZZZZZZZ"));
    assert!(folder.refusal(&format!("approve . {fee} --as tieout")).contains("person's name"));
    assert_eq!(difference(&folder, "2026-01"), "-25.00");

    folder.text(&format!("approve . {fee} --line 610=20 --line 220=5 --line 110=-25 --as Ada"));
    assert_eq!(entry(item_of(&folder.close("2026-01"), "B1")), "610 20.00, 220 5.00, 110 -25.00");
    assert_eq!(difference(&folder, "2026-01"), "0.00");
}

#[test]
fn the_reversal_of_an_entry_that_was_also_keyed_by_hand_settles_in_its_month() {
    let folder = books(FEE, "");
    folder.text(&format!("approve . {} --as Ada", id_of(&folder, "2026-01", "B1")));
    folder.text("export . --out ledger/first.csv");
    folder.write("ledger/keyed.csv", ledger("L1 | 01-06 | -25.00 | | | Wire fee | 690"));
    let result = folder.close("2026-01");
    folder.text(&format!("approve . {} --as Ada", id(items(&result, "kind", "duplicate_entry")[0])));
    assert_eq!(exported(&folder, "ledger/second.csv"), 1);
    let result = folder.close("2026-01");
    assert!(items(&result, "kind", "duplicate_entry").iter().all(|item| item["status"] == "resolved"), "{result}");
    assert_eq!((difference(&folder, "2026-01").as_str(), exported(&folder, "out.csv")), ("0.00", 0));
}

#[test]
fn undoing_an_entry_withdraws_a_hand_match_that_holds_it() {
    let folder = books(FEE, "");
    let fee = id_of(&folder, "2026-01", "B1");
    folder.text(&format!("approve . {fee} --as Ada"));
    folder.text("export . --out ledger/first.csv");
    folder.write("ledger/keyed.csv", ledger("L1 | 01-06 | -25.00 | | | Wire fee | 690\nL2 | 01-30 | 25.00 | Ash Mill"));
    folder.close("2026-01");
    folder.text(&format!("match . L2 TIEOUT-{fee}/2 --as Ada"));
    folder.text(&format!("undo . {fee} --as Ada"));
    assert_eq!(outline(&folder.close("2026-01")), ["B1 = L1", "deposit_in_transit reconciling L2"]);
    assert_eq!(difference(&folder, "2026-01"), "0.00");
}

#[test]
fn a_slip_in_a_transfer_is_put_right_once_in_each_account() {
    let folder =
        books("B1 | 01-06 | -540.00 | TO SAVINGS TRF-88213", "L1 | 01-06 | -450.00 | | TRF-88213 | Transfer | 111");
    folder.write("tieout.toml", format!("{SETTINGS}[[bank]]\naccount = '111'\nfiles = 'bank/savings*'\n"));
    folder.write("bank/savings.csv", statement(0.into(), "S1 | 01-06 | 540.00 | FROM MAIN TRF-88213"));
    folder.close("2026-01");
    folder.text("approve . --all --as Ada");
    let result = folder.close("2026-01");
    assert_eq!(outline(&result), ["transposition approved B1 L1", "transposition approved S1 L1x"]);
    assert!(result["statements"].as_array().unwrap().iter().all(|it| it["difference"] == "0.00"), "{result}");
}

#[test]
fn an_item_that_outlives_its_booked_entry_can_be_rejected() {
    let folder = books(FEE, "");
    let fee = id_of(&folder, "2026-01", "B1");
    folder.text(&format!("approve . {fee} --as Ada"));
    folder.text("export . --out ledger/first.csv");
    folder.write("bank/main.csv", statement(OPENING.into(), &FEE.replace("25.00", "35.00")));
    folder.close("2026-01");
    folder.text(&format!("reject . {fee} --as Ada"));
    assert_eq!(item_of(&folder.close("2026-01"), "B1")["status"], "rejected");
}

#[test]
fn a_rejected_draft_is_not_exported_and_the_difference_stays() {
    let folder = books(FEE, "");
    folder.text(&format!("reject . {} --as Ada", id_of(&folder, "2026-01", "B1")));
    assert_eq!(outline(&folder.close("2026-01")), ["bank_fee rejected B1"]);
    assert_eq!((exported(&folder, "out.csv"), difference(&folder, "2026-01").as_str()), (0, "-25.00"));
}

#[test]
fn above_materiality_it_takes_two_different_people() {
    let folder = books("B1 | 01-06 | 60000.00 | WIRE IN NEWCOMER LTD", "");
    let item = id_of(&folder, "2026-01", "B1");
    for (person, status) in [("Ada", "review"), ("ADA", "review"), ("Bo", "approved")] {
        folder.text(&format!("approve . {item} --as {person}"));
        assert_eq!(item_of(&folder.close("2026-01"), "B1")["status"], status);
    }
}

#[test]
fn bulk_approval_leaves_what_has_a_warning() {
    let folder = books(&format!("{FEE}\nB2 | 01-07 | 19.00 | FPI NEWCOMER LTD"), "");
    folder.close("2026-01");
    folder.text("approve . --all --as Ada");
    assert_eq!(outline(&folder.close("2026-01")), ["bank_fee approved B1", "unidentified_receipt review B2"]);
}

#[test]
fn a_rule_covers_the_same_pattern_and_direction_up_to_its_cap() {
    let bank = format!(
        "{FEE}
         B2 | 01-07 | 19.00 | FPI NEWCOMER LTD
         B3 | 02-03 | -20.00 | WIRE FEE REF 9001
         B4 | 02-04 | -26.00 | WIRE FEE REF 9002
         B5 | 02-05 | -5.00 | CARD FEE
         B6 | 02-06 | 6.00 | WIRE FEE REF 9003"
    );
    let folder = books(&bank, "");
    let unknown = id_of(&folder, "2026-01", "B2");
    assert!(folder.refusal(&format!("approve . {unknown} --remember --as Ada")).contains("no rule is made"));
    folder.text(&format!("approve . {} --account 610 --remember --as Ada", id_of(&folder, "2026-01", "B1")));

    let result = folder.close("2026-02");
    assert_eq!(item_of(&result, "B3")["note"], "Applied rule 1 (approved by Ada).");
    assert_eq!(entry(item_of(&result, "B3")), "610 20.00, 110 -20.00");
    assert!(["B2", "B4", "B5", "B6"].iter().all(|line| item_of(&result, line)["status"] == "review"));
    folder.text("retire . --rule 1 --as Ada");
    assert_eq!(item_of(&folder.close("2026-02"), "B3")["status"], "review");
}

#[test]
fn a_confirmed_match_teaches_the_name_and_a_declined_one_is_not_offered_again() {
    let bank =
        "B1 | 01-27 | -31.17 | POS NWHK*4471\nB2 | 01-28 | -64.00 | POS ZEDCO\nB3 | 02-10 | -48.02 | POS NWHK*9920";
    let folder = books(
        bank,
        "L1 | 01-27 | -31.17 | Corner Fuel\nL2 | 01-28 | -64.00 | Ash Mill\nL3 | 02-10 | -48.02 | Corner Fuel",
    );
    folder.text(&format!("approve . {} --as Ada", id_of(&folder, "2026-01", "B1")));
    folder.text(&format!("reject . {} --as Ada", id_of(&folder, "2026-01", "B2")));
    assert_eq!(
        outline(&folder.close("2026-02")),
        ["B3 = L3", "outstanding_payment reconciling L2", "unidentified_payment review B2"]
    );
}

#[test]
fn lines_are_matched_and_parted_by_hand() {
    let folder = books(
        "B1 | 01-27 | 90.00 | FPI ASH MILL\nB2 | 01-28 | 480.00 | FPI NEWCOMER LTD",
        "L1 | 01-27 | 90.00 | Ash Mill\nL2 | 01-28 | 500.00 | Birch Yard",
    );
    folder.close("2026-01");
    assert!(folder.refusal("match . B2 L1 --as Ada").contains("already matched"));
    folder.text("unmatch . B1 --as Ada");
    assert_eq!(folder.json("match . B2 L2 --as Ada")["difference"], "-20.00");
    let expected =
        ["amount_difference review B2 L2", "deposit_in_transit reconciling L1", "unidentified_receipt review B1"];
    assert_eq!(outline(&folder.close("2026-01")), expected);
    folder.text("match . B1 L1 --as Bo");
    assert!(folder.text("show . L1").contains("matched by a person"));
}

#[test]
fn undoing_a_booked_entry_reverses_it_and_opens_the_item() {
    let folder = books(FEE, "");
    let fee = id_of(&folder, "2026-01", "B1");
    folder.text(&format!("approve . {fee} --as Ada"));
    assert_eq!(exported(&folder, "ledger/first.csv"), 1);
    assert_eq!(exported(&folder, "out.csv"), 0, "the folder's ledger has it now");
    assert!(folder.refusal("export . --out ledger/first.csv").contains("own files"));

    folder.text(&format!("undo . {fee} --as Ada"));
    assert_eq!(
        (outline(&folder.close("2026-01")), difference(&folder, "2026-01")),
        (vec!["bank_fee review B1".into()], "-25.00".into())
    );
    folder.text(&format!("approve . {fee} --account 610 --as Ada"));
    assert_eq!((difference(&folder, "2026-01").as_str(), exported(&folder, "ledger/second.csv")), ("0.00", 2));
    assert!(folder.read("ledger/second.csv").contains(",690,,25.00,"));
    assert_eq!((difference(&folder, "2026-01").as_str(), exported(&folder, "out.csv")), ("0.00", 0));
}

#[test]
fn an_approved_entry_that_someone_keyed_by_hand_is_not_exported() {
    let folder = books(&format!("{FEE}\nB2 | 02-02 | 5.00 | DEPOSIT"), "L1 | 02-02 | 5.00");
    folder.text(&format!("approve . {} --as Ada", id_of(&folder, "2026-01", "B1")));
    folder.text("export . --out sent.csv");
    folder.write("ledger/keyed.csv", ledger("L9 | 02-03 | -25.00 | | | Wire fee | 690"));
    assert_eq!((difference(&folder, "2026-02").as_str(), exported(&folder, "out.csv")), ("0.00", 0));

    folder.write("ledger/sent.csv", folder.read("sent.csv"));
    assert!(outline(&folder.close("2026-02")).iter().any(|line| line == "duplicate_entry review L9"));
}

#[test]
fn a_correction_in_a_month_not_yet_closed_also_stops_the_export() {
    let folder = books(FEE, "");
    folder.text(&format!("approve . {} --as Ada", id_of(&folder, "2026-01", "B1")));
    folder.write("ledger/february.csv", ledger("L9 | 02-03 | -25.00 | | | Wire fee | 690"));
    assert_eq!(exported(&folder, "out.csv"), 0);
}

#[test]
fn a_changed_row_withdraws_its_approval() {
    let folder = books(FEE, "");
    folder.text(&format!("approve . {} --as Ada", id_of(&folder, "2026-01", "B1")));
    folder.write("bank/main.csv", statement(OPENING.into(), &FEE.replace("25.00", "52.00")));
    let result = folder.close("2026-01");
    assert_eq!(outline(&result), ["bank_fee review B1"]);
    assert!(item_of(&result, "B1")["note"].as_str().unwrap().contains("withdrawn"));
    assert_eq!(exported(&folder, "out.csv"), 0);
}
