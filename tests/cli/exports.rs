//! Exports that overlap, repeat, stop short or cannot be read.

use crate::folder::{Folder, items};
use crate::small_books::{OPENING, SETTINGS, books, id_of, ledger, outline, statement};

const BANK: &str = "B1 | 01-05 | -1.50 | CITY PARKING
                    B2 | 01-13 | -1.50 | CITY PARKING
                    B3 | 01-13 | -1.50 | CITY PARKING
                    B4 | 01-20 | 300.00 | FPI ASH MILL";
const LEDGER: &str = "L1 | 01-05 | -1.50 | City Parking
                      L2 | 01-13 | -1.50 | City Parking
                      L3 | 01-13 | -1.50 | City Parking
                      L4 | 01-20 | 300.00 | Ash Mill";
const MATCHED: [&str; 3] = ["B1 = L1", "B2 B3 = L2 L3", "B4 = L4"];

fn lines(text: &str, range: std::ops::Range<usize>) -> String {
    text.lines().collect::<Vec<_>>()[range].join("\n")
}

#[test]
fn repeated_and_overlapping_exports_add_nothing_twice() {
    let folder = books(&lines(BANK, 0..3), &lines(LEDGER, 0..3));
    folder.write("bank/main copy.csv", folder.read("bank/main.csv"));
    folder.write("bank/main-later.csv", statement("89998.50".parse().unwrap(), &lines(BANK, 1..4)));
    folder.write("ledger/later.csv", ledger(&lines(LEDGER, 1..4)));
    let result = folder.close("2026-01");
    assert_eq!(outline(&result), MATCHED);
    assert_eq!(result["statements"][0]["bank_balance"], "90295.50");
}

#[test]
fn a_day_split_between_two_files_keeps_its_twins() {
    let folder = books(&lines(BANK, 0..2), LEDGER);
    folder.write("bank/main-2.csv", statement("89997.00".parse().unwrap(), &lines(BANK, 2..4)));
    assert_eq!(outline(&folder.close("2026-01")), MATCHED);
}

#[test]
fn a_later_download_may_put_a_new_row_among_old_ones() {
    let folder = books(&[lines(BANK, 0..1), lines(BANK, 3..4)].join("\n"), LEDGER);
    folder.write("bank/main-again.csv", statement(OPENING.into(), BANK));
    assert_eq!(outline(&folder.close("2026-01")), MATCHED);
}

#[test]
fn a_row_that_a_later_export_changed_counts_once_and_is_named() {
    let folder = books(BANK, &LEDGER.replace("300.00", "30.00"));
    folder.write("ledger/year-fixed.csv", ledger(&format!("{LEDGER}\nL5 | 02-01 | 1.00")));
    let result = folder.close("2026-01");
    assert_eq!(outline(&result), MATCHED);
    assert!(result["notices"].to_string().contains("L4 changed"));
}

#[test]
fn ids_that_start_again_next_month_rename_nothing() {
    let folder = books("1 | 01-06 | -25.00 | WIRE FEE", "");
    let fee = id_of(&folder, "2026-01", "1");
    folder.write("bank/main-02.csv", statement("89975".parse().unwrap(), "1 | 02-06 | -7.00 | CARD FEE"));
    assert_eq!(id_of(&folder, "2026-02", "1"), fee);
    assert_eq!(items(&folder.close("2026-02"), "kind", "bank_fee").len(), 2);
}

#[test]
fn the_order_of_rows_changes_nothing() {
    let folder = Folder::generated(&demo::Plan { only: vec!["bank".into()], ..demo::Plan::new(3) });
    let before = outline(&folder.close("2026-01"));
    let mut rng = fastrand::Rng::with_seed(3);
    for file in ["bank", "ledger"].iter().flat_map(|part| std::fs::read_dir(folder.path(part)).unwrap()) {
        let path = file.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let mut rows: Vec<_> = text.lines().collect();
        rng.shuffle(&mut rows[1..]);
        std::fs::write(path, rows.join("\n")).unwrap();
    }
    assert_eq!(outline(&folder.close("2026-01")), before);
}

#[test]
fn a_missing_statement_line_is_a_gap_that_cannot_be_plugged() {
    let folder = books(BANK, LEDGER);
    folder.write(
        "bank/main.csv",
        folder.read("bank/main.csv").lines().filter(|row| !row.starts_with("B2")).collect::<Vec<_>>().join("\n"),
    );
    let result = folder.close("2026-01");
    let gap = items(&result, "kind", "statement_gap")[0];
    assert_eq!((&gap["amount"], &result["statements"][0]["unexplained"]), (&"1.50".into(), &"-1.50".into()));
    assert!(
        folder
            .refusal(&format!("approve . {} --account 199 --as Ada", crate::folder::id(gap)))
            .contains("never plugged")
    );
}

#[test]
fn a_ledger_that_was_cut_short_is_reported_with_its_accounts() {
    let folder = books(BANK, LEDGER);
    folder.write("trial-balance/2026-01.csv", "account,debit,credit\n110,90295.50,\n300,,90000\n400,,300\n610,4.50,\n");
    assert!(items(&folder.close("2026-01"), "kind", "trial_balance_gap").is_empty());
    folder.write("ledger/year.csv", ledger(&lines(LEDGER, 0..3)));
    let result = folder.close("2026-01");
    let explanation = items(&result, "kind", "trial_balance_gap")[0]["explanation"].as_str().unwrap();
    assert!(
        explanation.contains("110 Main Account by 300.00") && explanation.contains("400 Sales by -300.00"),
        "{explanation}"
    );
}

#[test]
fn a_trial_balance_may_have_closed_last_years_profit_to_equity() {
    let folder = books(
        "B1 | 01-20 | 300.00 | FPI ASH MILL",
        "L1 | 12-05 | 40.00\nL2 | 12-06 | -40.00\nL3 | 01-20 | 300.00 | Ash Mill",
    );
    folder.write("trial-balance/2026-01.csv", "account,debit,credit\n110,90300,\n300,,90000\n400,,300\n");
    assert!(items(&folder.close("2026-01"), "kind", "trial_balance_gap").is_empty());
}

#[test]
fn bad_input_is_named_all_at_once_and_nothing_is_stored() {
    let folder = books(BANK, LEDGER);
    folder.write("bank/main.csv", folder.read("bank/main.csv").replace("2026-01-20", "2026-01-45"));
    folder.write("ledger/year.csv", folder.read("ledger/year.csv").replacen("300.00", "3oo", 1));
    let refusal = folder.refusal("close . --period 2026-01");
    assert!(
        ["bank/main.csv:5", "2026-01-45", "ledger/year.csv:8", "3oo"].iter().all(|part| refusal.contains(part)),
        "{refusal}"
    );
    assert!(!folder.path(".tieout").exists());
    assert_eq!(folder.run("close . --period January").status.code(), Some(2));
}

#[test]
fn controls_take_the_users_labels_and_a_mistyped_one_is_refused() {
    let folder = books("B1 | 01-06 | -25.00 | WIRE FEE", "");
    folder.write("tieout.toml", format!("{SETTINGS}[controls]\nbank = 'C-7'\n"));
    folder.text(&format!("approve . {} --as Ada", id_of(&folder, "2026-01", "B1")));
    assert!(folder.text("log .").contains("C-7 bank fee"));
    folder.write("tieout.toml", format!("{SETTINGS}[controls]\nbnak = 'C-7'\n"));
    assert!(folder.refusal("close . --period 2026-01").contains("bnak"));
}

#[test]
fn init_finds_each_statements_account() {
    let company = demo::generate(&demo::Plan::new(2));
    let folder = Folder::generated(&company.plan);
    let expected = folder.close("2026-01")["statements"].clone();
    std::fs::remove_file(folder.path("tieout.toml")).unwrap();
    assert_eq!(folder.json("init .")["bank_accounts"].as_object().unwrap().len(), company.bank_accounts.len());
    let balances = |all: &serde_json::Value| {
        all.as_array().unwrap().iter().map(|it| format!("{} {}", it["account"], it["bank_balance"])).collect::<Vec<_>>()
    };
    assert_eq!(balances(&folder.close("2026-01")["statements"]), balances(&expected));
    assert!(folder.refusal("init .").contains("already there"));
}

#[test]
fn a_statement_of_a_few_days_inside_a_month_leaves_no_gap_and_no_twin_twice() {
    let twins = "B2 | 01-09 | -30.00 | WIRE FEE\nB3 | 01-09 | -30.00 | WIRE FEE";
    let folder = books(&format!("B1 | 01-06 | -25.00 | WIRE FEE\n{twins}\nB4 | 01-20 | -9.00 | WIRE FEE"), "");
    let alone = folder.close("2026-01");
    folder.write("bank/main-part.csv", statement((OPENING - 55).into(), "B3 | 01-09 | -30.00 | WIRE FEE"));
    let both = folder.close("2026-01");
    assert_eq!((outline(&both), &both["statements"]), (outline(&alone), &alone["statements"]));
}

#[test]
fn a_corrected_export_saved_beside_the_first_is_the_later_one() {
    for name in ["year (1)", "year-corrected", "year_v2"] {
        let folder = books("B1 | 01-06 | -52.00 | QUILLON PRESS", "L1 | 01-05 | -25.00 | Quillon Press");
        folder.write(&format!("ledger/{name}.csv"), ledger("L1 | 01-05 | -52.00 | Quillon Press"));
        assert_eq!(outline(&folder.close("2026-01")), ["B1 = L1"], "{name}");
    }
}

#[test]
fn two_statements_that_disagree_are_not_added_up() {
    let folder = books(BANK, LEDGER);
    folder.write("bank/main2.csv", statement(OPENING.into(), &BANK.replace("300.00", "30.00")));
    let result = folder.close("2026-01");
    assert_eq!(result["statements"][0]["bank_balance"], "90025.50");
    assert!(
        items(&result, "kind", "statements_disagree")[0]["explanation"].as_str().unwrap().contains("bank/main.csv")
    );
}

#[test]
fn the_end_of_a_day_that_nets_to_nothing_is_not_counted_twice() {
    let day = "B1 | 01-09 | 700.00 | FUNDING\nB2 | 01-09 | -700.00 | WAGES";
    let folder = books(day, "");
    let alone = folder.close("2026-01");
    folder.write("bank/main-part.csv", statement((OPENING + 700).into(), &lines(day, 1..2)));
    assert_eq!(folder.close("2026-01")["statements"], alone["statements"]);
    assert_eq!(outline(&folder.close("2026-01")), outline(&alone));
}

#[test]
fn a_longer_statement_that_stops_in_the_middle_of_a_day_loses_no_line() {
    let bank = format!("{BANK}\nB5 | 01-20 | -9.00 | WIRE FEE");
    let folder = books(&lines(&bank, 0..4), LEDGER);
    folder.write("bank/main-part.csv", statement("89995.50".parse().unwrap(), &lines(&bank, 3..5)));
    let result = folder.close("2026-01");
    assert_eq!(outline(&result), [&MATCHED[..], &["bank_fee review B5"]].concat());
    assert_eq!(result["statements"][0]["bank_balance"], "90286.50");
}

/// A ledger without its first `columns` columns: the id, then the entry's number.
fn ledger_without(columns: usize, lines: &str) -> String {
    ledger(lines).lines().map(|row| format!("{}\n", row.splitn(columns + 1, ',').last().unwrap())).collect()
}

/// January from two exports of the ledger: its balance, the items on the exports, and the notices.
fn exported_twice(columns: usize, older: &str, newer: &str) -> (String, Vec<serde_json::Value>, String) {
    let folder = books(BANK, "");
    folder.write("ledger/year.csv", ledger_without(columns, older));
    folder.write("ledger/year2.csv", ledger_without(columns, newer));
    let result = folder.close("2026-01");
    let disputes = items(&result, "kind", "ledgers_disagree").into_iter().cloned().collect();
    (result["statements"][0]["ledger_balance"].as_str().unwrap().into(), disputes, result["notices"].to_string())
}

#[test]
fn an_edited_line_without_an_id_is_known_by_its_entry() {
    let older = LEDGER.replace("300.00", "30.00");
    for newer in [LEDGER, &lines(LEDGER, 1..4), &lines(LEDGER, 3..4)] {
        let (balance, disputes, notices) = exported_twice(1, &older, newer);
        assert_eq!((balance.as_str(), disputes.len()), ("90295.50", 0), "{newer}");
        assert!(notices.contains("Entry JL4 changed"), "{notices}");
    }
}

#[test]
fn a_line_that_a_later_export_lacks_is_left_out_and_put_to_a_person() {
    let edited = LEDGER.replace("300.00", "30.00");
    let moved = LEDGER.replace("01-20", "01-19");
    let deleted = format!("{LEDGER}\nL5 | 01-15 | 30.00 | Elm Yard");
    for (columns, older, amount) in [(2, &edited, "30.00"), (1, &moved, "300.00"), (0, &deleted, "30.00")] {
        let (balance, disputes, _) = exported_twice(columns, older, LEDGER);
        assert_eq!((balance.as_str(), disputes.len()), ("90295.50", 1), "{older}");
        assert_eq!((&disputes[0]["status"], &disputes[0]["amount"]), (&"review".into(), &amount.into()));
        assert!(disputes[0]["explanation"].as_str().unwrap().starts_with("ledger/year2.csv covers"));
    }
}

#[test]
fn journals_and_extracts_of_the_same_days_take_nothing_from_each_other() {
    let (sales, purchases) = (lines(LEDGER, 3..4).replace("01-20", "01-13"), lines(LEDGER, 0..3));
    for (older, newer) in [(&sales, &purchases), (&lines(LEDGER, 0..3), &lines(LEDGER, 2..4))] {
        let (balance, disputes, _) = exported_twice(1, older, newer);
        assert_eq!((balance.as_str(), disputes.len()), ("90295.50", 0), "{newer}");
    }
    let folder = books(BANK, LEDGER);
    let cash = ledger(LEDGER).lines().filter(|row| !row.contains("x,")).collect::<Vec<_>>().join("\n");
    folder.write("ledger/year2.csv", cash);
    assert!(items(&folder.close("2026-01"), "status", "review").is_empty());
}

#[test]
fn with_no_currency_set_the_bills_that_have_no_rate_give_it() {
    let folder = Folder::generated(&demo::Plan { history: 2, ..demo::Plan::new(1) });
    let unset: Vec<_> = folder.read("tieout.toml").lines().map(|line| line.replace("currency =", "#")).collect();
    let expected = folder.close("2026-01");
    folder.write("tieout.toml", unset.join("\n"));
    crate::folder::assert_same(&folder.close("2026-01")["items"], &expected["items"]);
}

#[test]
fn a_ledger_given_as_the_statement_is_refused() {
    let refusal = books(BANK, LEDGER).refusal("reconcile ledger/year.csv bank/main.csv");
    assert!(refusal.contains("the statement first"), "{refusal}");
}

#[test]
fn a_line_that_a_third_export_holds_is_not_asked_about() {
    let late = "L5 | 01-15 | 30.00 | Elm Yard";
    let folder = books(BANK, LEDGER);
    folder.write("ledger/late.csv", ledger(&format!("{late}\nL6 | 01-31 | 5.00 | Ash Mill")));
    let before = outline(&folder.close("2026-01"));
    folder.write("ledger/part.csv", ledger(&format!("{}\n{late}", lines(LEDGER, 0..3))));
    assert_eq!(outline(&folder.close("2026-01")), before);
}

/// A ledger whose ids are its row numbers.
fn numbered_ledger(lines: &str) -> String {
    let rows = ledger_without(1, lines);
    let numbers = std::iter::once("id".to_owned()).chain((1..).map(|number: u32| number.to_string()));
    numbers.zip(rows.lines()).map(|(number, row)| format!("{number},{row}\n")).collect()
}

#[test]
fn a_backdated_entry_that_shifts_the_row_numbers_loses_no_decision() {
    let bank = "B1 | 01-02 | -1.00 | ZENITH WATER\nB2 | 01-03 | -2.00 | ZENITH WATER\nB3 | 01-12 | -200.00 | GREEN LTD
                B4 | 01-15 | 470.00 | XYZ HOLDINGS\nB5 | 01-22 | -77.00 | FOX";
    let first = "L1 | 01-02 | -1.00 | Zenith Water\nL2 | 01-03 | -2.00 | Zenith Water";
    let rest = "L3 | 01-12 | -200.00 | Green Ltd\nL4 | 01-14 | 470.00 | Kite Ltd
                L5 | 01-22 | -77.00 | Fox\nL6 | 01-22 | -77.00 | Fox";
    let rules = |result: &serde_json::Value| {
        let matches = result["matches"].as_array().unwrap().iter();
        matches.map(|it| format!("{} {}", it["bank"], it["rule"])).collect::<std::collections::BTreeSet<_>>()
    };
    for file in ["ledger/year2.csv", "ledger/year.csv"] {
        let folder = books(bank, "");
        folder.write("ledger/year.csv", numbered_ledger(&format!("{first}\n{rest}")));
        let duplicate = id_of(&folder, "2026-01", "11");
        folder.text(&format!("approve . {duplicate} --as Ada"));
        folder.text("match . B4 7 --as Ada");
        folder.text("unmatch . B3 --as Ada");
        let before = folder.close("2026-01");

        folder.write(file, numbered_ledger(&format!("{first}\nL7 | 01-05 | -5.00 | Elm Yard\n{rest}")));
        let after = folder.close("2026-01");
        assert_eq!(rules(&after), rules(&before), "{file}");
        assert_eq!(items(&after, "id", &duplicate)[0]["status"], "approved", "{file}");
        if file == "ledger/year2.csv" {
            assert_eq!(after["notices"], serde_json::json!([]));
            assert!(outline(&after).contains(&"B4 = 7".to_owned()));
        }
        folder.text("unmatch . B4 --as Ada");
        assert!(!rules(&folder.close("2026-01")).iter().any(|it| it.contains("B4")), "{file}");
    }
}

#[test]
fn a_parting_that_a_reworded_line_ends_is_named() {
    let folder = books(BANK, LEDGER);
    folder.close("2026-01");
    folder.text("unmatch . B4 --as Ada");
    folder.write("bank/main.csv", statement(OPENING.into(), &BANK.replace("FPI ", "")));
    assert!(folder.close("2026-01")["notices"].to_string().contains("L4 was parted from B4"));
}
