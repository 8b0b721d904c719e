//! What is matched without asking, and what is not.

use crate::small_books::{books, item_of, january, outline};

#[test]
fn equal_amounts_are_told_apart_by_name_and_reference() {
    let bank = "B1 | 01-06 | 250.00 | ACH CREDIT LRKSPR FOODS
                B2 | 01-06 | 250.00 | ONLINE PMT TECHSOLNS INC CONF#780589
                B3 | 01-07 | 250.00 | CREDIT INV-12";
    let ledger = "L1 | 01-05 | 250.00 | Tech Solutions Inc | INV-10
                  L2 | 01-05 | 250.00 | Quarry Lane Ltd | INV-12
                  L3 | 01-05 | 250.00 | Larkspur Foods | INV-11";
    assert_eq!(january(bank, ledger), ["B1 = L3", "B2 = L1", "B3 = L2"]);
}

#[test]
fn true_twins_are_matched_as_a_set() {
    let bank = "B1 | 01-06 | -90.00 | DD LARKSPUR FOODS\nB2 | 01-07 | -90.00 | DD LARKSPUR";
    let ledger = "L1 | 01-05 | -90.00 | Larkspur Foods\nL2 | 01-05 | -90.00 | Larkspur Foods";
    assert_eq!(january(bank, ledger), ["B1 B2 = L1 L2"]);
}

#[test]
fn another_payee_or_cheque_number_is_never_a_match() {
    let bank = "B1 | 01-28 | -410.00 | CHEQUE 000512\nB2 | 01-29 | -77.10 | DIRECT DEBIT QUARRY LANE LTD";
    let ledger = "L1 | 01-26 | -410.00 | Larkspur Foods | 513\nL2 | 01-28 | -77.10 | Tech Solutions Inc";
    let expected = [
        "outstanding_payment reconciling L1",
        "outstanding_payment reconciling L2",
        "unidentified_payment review B1",
        "unidentified_payment review B2",
    ];
    assert_eq!(january(bank, ledger), expected);
}

#[test]
fn a_line_that_names_nobody_needs_an_amount_that_is_unique_on_both_sides() {
    let bank = "B1 | 01-29 | 310.00 | DEPOSIT\nB2 | 01-29 | 75.00 | DEPOSIT";
    let ledger =
        "L1 | 01-27 | 310.00 | Larkspur Foods\nL2 | 01-28 | 310.00 | Quarry Lane Ltd\nL3 | 01-26 | 75.00 | Pike & Sons";
    let result = books(bank, ledger).close("2026-01");
    assert_eq!(outline(&result), ["B2 = L3", "deposit_in_transit reconciling L1", "possible_match review B1 L2"]);
    assert_eq!(item_of(&result, "B1")["candidates"][1]["records"], serde_json::json!(["B1", "L1"]));
}

#[test]
fn sums_are_found_among_related_lines() {
    let bank = "B1 | 01-07 | 700.50 | WIRE LARKSPUR FOODS
                B2 | 01-12 | -300.00 | BACS QUARRY LANE
                B3 | 01-13 | -145.10 | BACS QUARRY LANE
                B4 | 01-20 | 60.00 | FPI PIKE SONS
                B5 | 01-20 | 41.00 | FPI PIKE SONS
                B6 | 01-23 | 970.70 | TILLPOINT PAYOUT
                B7 | 01-27 | 333.33 | REMOTE DEPOSIT";
    let ledger = "L1 | 01-05 | 500.25 | Larkspur Foods | INV-1
                  L2 | 01-06 | 200.25 | Larkspur Foods | INV-2
                  L3 | 01-12 | -445.10 | Quarry Lane Ltd
                  L4 | 01-19 | 70.00 | Pike & Sons | INV-3
                  L5 | 01-19 | 31.00 | Pike & Sons | INV-4
                  L6 | 01-21 | 1000.00 | Tillpoint | st_91x7 | Card sales
                  L7 | 01-21 | -29.30 | Tillpoint | st_91x7 | Card fees | 690
                  L8 | 01-26 | 111.10 | Ash Mill | INV-5 | Cheque received
                  L9 | 01-26 | 222.23 | Birch Yard | INV-6 | Cheque received";
    assert_eq!(january(bank, ledger), ["B1 = L1 L2", "B2 B3 = L3", "B4 B5 = L4 L5", "B6 = L6 L7", "B7 = L8 L9"]);
}

#[test]
fn unrelated_lines_that_add_up_are_not_matched() {
    let ledger =
        "L1 | 01-29 | 100.10 | Ash Mill | | Customer payment\nL2 | 01-29 | 200.20 | Birch Yard | | Customer payment";
    let expected =
        ["deposit_in_transit reconciling L1", "deposit_in_transit reconciling L2", "unidentified_receipt review B1"];
    assert_eq!(january("B1 | 01-30 | 300.30 | WIRE IN QUARRY LANE LTD", ledger), expected);
}

#[test]
fn a_sum_with_two_solutions_asks() {
    let ledger = "L1 | 01-28 | 100.00 | Ash Mill\nL2 | 01-28 | 400.00 | Ash Mill\nL3 | 01-28 | 200.00 | Ash Mill\nL4 | 01-28 | 300.00 | Ash Mill";
    let result = books("B1 | 01-29 | 500.00 | CREDIT ASH MILL", ledger).close("2026-01");
    assert_eq!(result["matches"], serde_json::json!([]));
    assert_eq!(item_of(&result, "B1")["candidates"].as_array().unwrap().len(), 2);
}

#[test]
fn a_voided_cheque_does_not_take_the_place_of_its_reissue() {
    let ledger = "L1 | 01-05 | -80.00 | Ash Mill | 601\nL2 | 01-06 | 80.00 | Ash Mill | 601 | Void\nL3 | 01-06 | -80.00 | Ash Mill | 602";
    assert_eq!(january("B1 | 01-09 | -80.00 | CHECK PAID", ledger), ["= L1 L2", "B1 = L3"]);
}

#[test]
fn a_number_near_the_cheque_books_is_a_cheque_unless_it_is_shown_to_be_another() {
    let closed = |lines: &str| {
        let bank = "B1 | 01-06 | -80.00 | CHECK 601\nB2 | 01-28 | -300.00 | ACH DEBIT";
        january(bank, &format!("L1 | 01-05 | -80.00 | Ash Mill | 601\n{lines}"))
    };
    assert_eq!(closed("L2 | 01-27 | -300.00 | Birch Yard | No. 640"), ["B1 = L1", "possible_match review B2 L2"]);
    for reference in ["BATCH640", "Invoice 640", "Transfer 640"] {
        assert_eq!(closed(&format!("L2 | 01-27 | -300.00 | Birch Yard | {reference}")), ["B1 = L1", "B2 = L2"]);
    }
    let run = "L2 | 01-27 | -100.00 | Birch Yard | 640\nL3 | 01-27 | -200.00 | Elm Dairy | 640";
    assert_eq!(closed(run), ["B1 = L1", "B2 = L2 L3"]);
}

#[test]
fn a_batch_does_not_take_in_the_cheque_with_its_number() {
    let ledger = "L1 | 01-27 | -100.00 | Birch Yard | Batch 640\nL2 | 01-27 | -200.00 | Elm Dairy | Batch 640
                  L3 | 01-28 | -55.00 | Ash Mill | 640";
    let unpaid = january("B1 | 01-28 | -9.00 | MONTHLY FEE", ledger);
    assert_eq!(unpaid[1..], ["outstanding_payment reconciling L1 L2", "outstanding_payment reconciling L3"]);
}

#[test]
fn a_likeness_that_another_party_would_share_proves_nothing() {
    for (amount, bank, ledger) in [
        ("800.00", "FPI T NGUYEN RENT MAR26", "K Osei | MAR26 | Rent"),
        ("800.00", "FPI T NGUYEN Q1", "K Osei | Q1 | Rent"),
        ("-200.00", "POS HOME DEPOT #1042", "Hollis Plumbing | 1042 | Check"),
        ("950.00", "FPI MR A PATEL RENT", "Mr R Patel"),
        ("800.00", "FPI FLAT 12 RIVER COURT", "Flat 14 River Court"),
    ] {
        let outcome = january(&format!("B1 | 01-28 | {amount} | {bank}"), &format!("L1 | 01-28 | {amount} | {ledger}"));
        assert_eq!(outcome, ["possible_match review B1 L1"], "{bank}");
    }
    let bank = "B1 | 01-05 | 800.00 | FPI K OSEI RENT MAR26\nB2 | 01-05 | 700.00 | FPI FLAT 12 RIVER COURT
                B3 | 01-05 | 700.00 | FPI FLAT 14 RIVER COURT\nB4 | 01-05 | 950.00 | FPI PATEL R MR";
    let ledger = "L1 | 01-05 | 800.00 | K Osei | MAR26\nL2 | 01-05 | 700.00 | Flat 14 River Court
                  L3 | 01-05 | 700.00 | Flat 12 River Court\nL4 | 01-05 | 950.00 | Mr R Patel";
    assert_eq!(january(bank, ledger), ["B1 = L1", "B2 = L3", "B3 = L2", "B4 = L4"]);
}

#[test]
fn far_apart_a_payment_for_one_month_is_not_that_for_another() {
    let matches = |bank: &str, ledger: &str| books(bank, ledger).close("2026-02")["matches"].as_array().unwrap().len();
    let (rent, phone) = ("L1 | 01-01 | -1200.00 | Oak Estates | | Rent January", "B1 | 01-05 | -89.00 | DD LINEWAY");
    let paid = |text: &str| format!("B0 | 01-02 | 1.00 | INTEREST\nB1 | 02-02 | -1200.00 | SO OAK ESTATES {text}");
    assert_eq!([paid("RENT FEB"), paid("RENT JAN"), paid("RENT")].map(|bank| matches(&bank, rent)), [0, 1, 1]);
    let booked =
        ["L1 | 02-05 | -89.00 | Lineway | | February phone", "L1 | 02-05 | -89.00 | Lineway | | January phone"];
    assert_eq!(booked.map(|ledger| matches(phone, ledger)), [0, 1]);
}

#[test]
fn a_crowded_day_does_not_stop_its_amount_from_matching_on_another() {
    let crowd: String = (0..60).map(|at| format!("M{at} | 01-02 | 50.00 | Member {at}\n")).collect();
    let outcome =
        january("B1 | 01-02 | 50.00 | CREDIT\nB2 | 01-27 | 50.00 | CREDIT", &(crowd + "L2 | 01-27 | 50.00 | Ash Mill"));
    assert_eq!(outcome.iter().filter(|it| it.contains('=')).collect::<Vec<_>>(), ["B2 = L2"]);
}

#[test]
fn unfamiliar_wording_is_learned_from_the_companys_own_lines() {
    let bank =
        "B1 | 01-06 | -31.17 | POS NWHK*4471\nB2 | 01-13 | -48.02 | POS NWHK*9920\nB3 | 01-20 | -12.75 | POS NWHK*1180";
    let ledger =
        "L1 | 01-06 | -31.17 | Corner Fuel\nL2 | 01-13 | -48.02 | Corner Fuel\nL3 | 01-20 | -12.75 | Corner Fuel";
    assert_eq!(january(bank, ledger), ["B1 = L1", "B2 = L2", "B3 = L3"]);
    assert_eq!(january(bank.lines().next().unwrap(), ledger.lines().next().unwrap()), ["possible_match review B1 L1"]);
}

#[test]
fn a_cheque_from_before_the_first_statement_is_outstanding_until_it_clears() {
    let folder = books(
        "B1 | 01-05 | 10.00 | DEPOSIT\nB2 | 02-03 | -55.00 | CHQ 77",
        "L1 | 12-22 | -55.00 | Ash Mill | 77\nL2 | 01-05 | 10.00",
    );
    assert_eq!(outline(&folder.close("2026-01")), ["B1 = L2", "outstanding_payment reconciling L1"]);
    let february = folder.close("2026-02");
    assert_eq!(outline(&february), ["B2 = L1"]);
    assert_eq!(february["statements"][0]["difference"], "0.00");
}

#[test]
fn last_months_rent_does_not_stand_in_for_this_months() {
    let folder = books(
        "B1 | 01-02 | -900.00 | STO ASH MILL ESTATES",
        "L1 | 12-30 | -900.00 | Ash Mill Estates\nL2 | 12-30 | 900.00 | Birch Yard",
    );
    assert_eq!(outline(&folder.close("2026-01")), ["unidentified_payment review B1"]);
}

#[test]
fn two_bare_files_are_reconciled_with_no_settings() {
    let folder = crate::folder::Folder::new();
    folder.write(
        "b.csv",
        "Date,Description,Amount\n2026-03-02,CARD BLUE DOOR CAFE,-12.40\n2026-03-30,MONTHLY FEE,-5.00\n",
    );
    folder.write("l.csv", "Date,Memo,Amount\n2026-03-01,Blue Door Cafe,-12.40\n");
    let result = folder.json("reconcile b.csv l.csv");
    assert_eq!(result["matches"].as_array().unwrap().len(), 1);
    assert_eq!(crate::small_books::entry(&result["items"][0]), "Bank charges 5.00, Bank -5.00");
    let statement = &result["statements"][0];
    assert!(statement["bank_balance"].is_null() && statement["difference"].is_null());
    assert_eq!(statement["difference_in_lines"], "-5.00");
    assert!(!folder.path(".tieout").exists());
}

#[test]
fn unfamiliar_words_on_deposits_name_nobody_once_two_batches_show_it() {
    let bank = "B1 | 01-05 | 12.00 | ASH MILL\nB2 | 01-13 | 330.30 | KASSENBELEG\nB3 | 01-20 | 71.75 | KASSENBELEG";
    let ledger = "L1 | 01-05 | 12.00 | Ash Mill
                  L2 | 01-12 | 110.10 | Birch Yard | | Cheque in
                  L3 | 01-12 | 220.20 | Quarry Lane | | Cheque in
                  L4 | 01-19 | 30.50 | Birch Yard | | Cheque in
                  L5 | 01-19 | 41.25 | Pike & Sons | | Cheque in";
    assert_eq!(january(bank, ledger), ["B1 = L1", "B2 = L2 L3", "B3 = L4 L5"]);
}

#[test]
fn a_charge_is_known_by_the_account_that_it_was_booked_to() {
    let bank =
        "B1 | 01-05 | -12.00 | MONTHLY FEE\nB2 | 01-06 | -7.50 | PLATINUM BUNDLE\nB3 | 01-28 | -8.25 | PLATINUM BUNDLE";
    let ledger = "L1 | 01-05 | -12.00 | Northgate Trust | | | 690\nL2 | 01-06 | -7.50 | | | | 690";
    assert_eq!(january(bank, ledger), ["B1 = L1", "B2 = L2", "bank_fee review B3"]);
}

#[test]
fn anyone_may_pay_an_invoice_but_a_payment_must_reach_its_payee() {
    let bank = "B1 | 01-28 | 90.00 | FPI BIRCH YARD INV 2026 31\nB2 | 01-28 | -70.00 | FPO ASH MILL P-17";
    let ledger = "L1 | 01-27 | 90.00 | Ash Mill | INV-2026-31\nL2 | 01-27 | -70.00 | Birch Yard | P-17";
    assert_eq!(january(bank, ledger), ["B1 = L1", "possible_match review B2 L2"]);
}

#[test]
fn a_name_that_only_begins_alike_is_a_question() {
    for (banked, booked) in [
        ("AMERICAN EXPRESS", "American Airlines"),
        ("CITY OF BOSTON", "City of Austin"),
        ("FERN SYSTEMS", "Fernhill Systems"),
    ] {
        let outline =
            january(&format!("B1 | 01-29 | -80.00 | ACH DEBIT {banked}"), &format!("L1 | 01-28 | -80.00 | {booked}"));
        assert_eq!(outline, ["possible_match review B1 L1"], "{banked}");
    }
}

#[test]
fn an_unfamiliar_name_does_not_take_other_customers_batch() {
    let ledger = "L1 | 01-29 | 100.10 | Ash Mill | | Receipt\nL2 | 01-29 | 200.20 | Birch Yard | | Receipt";
    assert_eq!(january("B1 | 01-30 | 300.30 | CHAPS INWARD CASTLEWELL", ledger), ["possible_match review B1 L1 L2"]);
    assert_eq!(january("B1 | 01-30 | 300.30 | DEPOSIT HIGH STREET", ledger), ["B1 = L1 L2"]);
}

#[test]
fn a_name_is_found_anywhere_in_a_memo() {
    let bank = "B1 | 01-06 | -80.00 | ACH DEBIT ELMMORE LOGISTICS\nB2 | 01-07 | 9.00 | CREDIT THEOAKWICKFOODS";
    let ledger = "L1 | 01-29 | -80.00 | | | Collected overnight Elmmore Logistics Ltd\nL2 | 01-07 | 9.00 | The Oakwick Foods Company";
    assert_eq!(january(bank, ledger), ["B1 = L1", "B2 = L2"]);
}

#[test]
fn a_name_is_found_among_many_with_the_same_consonants() {
    let names: Vec<_> =
        "aeiou".chars().flat_map(|a| "aeiou".chars().map(move |b| format!("B{a}d{b}n Works"))).collect();
    let lines =
        |line: fn(usize, &str) -> String| names.iter().enumerate().map(|(n, name)| line(n, name)).collect::<String>();
    let bank = lines(|n, name| format!("B{n} | 01-06 | 9.99 | CREDIT {name}\n"));
    let mut expected: Vec<_> = (0..names.len()).map(|n| format!("B{n} = L{n}a")).collect();
    expected.sort();
    assert_eq!(january(&bank, &lines(|n, name| format!("L{n}a | 01-05 | 9.99 | {name}\n"))), expected);
}
