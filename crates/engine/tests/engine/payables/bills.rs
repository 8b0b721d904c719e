use super::{Folder, NOTHING};

fn duplicates(rows: &str) -> Vec<String> {
    let vendors =
        "V1,Alder Tools Ltd,GB1234567\nV2,ALDER TOOLS,\nV3,Alder Tools Inc,99-1234567\nV4,Other Name,gb 123 4567";
    Folder::new().with("vendors", vendors).with("bills", rows).close("2026-04").of(&["AP-03"])
}

fn pair(first: &str, second: &str) -> Vec<String> {
    duplicates(&format!("B1,{first},2026-03-02,V1,480.00,610\nB2,{second},2026-04-01,V1,480.00,610"))
}

#[test]
fn retyped_numbers_are_duplicates() {
    for second in
        ["INV-1042", "001042", "1042-A", "#inv 1042", "1042/2", "26/1042", "1042 copy", "1042/2026", "INV-1O42"]
    {
        assert_eq!(pair("INV-1042", second), ["duplicate_bill B2 480.00"], "{second}");
    }
    assert_eq!(pair("SI-1042", "1042-A"), ["duplicate_bill B2 480.00"]);
    assert_eq!(pair("PO-41007", "PO-4lOO7"), ["duplicate_bill B2 480.00"]);
}

#[test]
fn numbers_that_count_on_are_not() {
    let pairs = [
        ("1042", "1043"),
        ("2026-03", "2026-04"),
        ("RENT-MAR-26", "RENT-APR-26"),
        ("1042-A", "1042-B"),
        ("1042/2025", "1042/2026"),
        ("1042-1", "1042-2"),
        ("25/1042", "26/1042"),
    ];
    for (first, second) in pairs {
        assert_eq!(pair(first, second), NOTHING, "{first} {second}");
    }
}

#[test]
fn rent_under_a_contract_number_is_no_duplicate_until_it_comes_twice_in_a_month() {
    let named = "B1,L-77,2026-03-01,V1,900.00,610,,,,,Rent March\nB2,L-77,2026-04-01,V1,900.00,610,,,,,Rent April";
    assert_eq!(duplicates(named), NOTHING);
    let rent = "B1,L-77,2026-03-01,V1,900.00,610\nB2,L-77,2026-04-01,V1,900.00,610\nB3,L-77,2026-04-06,V1,900.00,610";
    let folder = Folder::new().with("bills", rent).posting("2026-01-01,610,210,900.00,V1,L-77");
    assert_eq!(folder.close("2026-04").of(&["AP-03"]), ["duplicate_bill B3 900.00"]);
}

#[test]
fn the_second_months_rent_is_told_by_its_dates_or_its_wording() {
    let bills = |first: &str, second: &str, day: &str| {
        format!("B1,L-77,2026-03-01,V1,900.00,610,,,,,{first}\nB2,L-77,2026-{day},V1,900.00,610,,,,,{second}")
    };
    let apart = [
        ("Office rent", "Office rent", "04-01"),
        ("Unit 4 lease", "Unit 4 lease", "03-30"),
        ("Unit 4 03/2026", "Unit 4 04/2026", "04-12"),
        ("Unit 4 Q1", "Unit 4 Q2", "04-01"),
        ("1-14 March", "15-28 March", "03-15"),
    ];
    for (first, second, day) in apart {
        assert_eq!(duplicates(&bills(first, second, day)), NOTHING, "{second}");
    }
    let twice = [("Rent March", "Rent 03/2026", "04-01"), ("Rent", "Rent", "04-15"), ("Toner", "Toner", "04-01")];
    for (first, second, day) in twice {
        assert_eq!(duplicates(&bills(first, second, day)), ["duplicate_bill B2 900.00"], "{second}");
    }
    let rent = bills("Rent", "Rent", "04-01");
    let numbered = format!("{rent}\nB3,L-78,2026-04-01,V1,900.00,610,,,,,Rent");
    assert_eq!(duplicates(&numbered), ["duplicate_bill B2 900.00"]);
    let earlier = Folder::new().with("bills", &rent).posting("2026-02-01,610,210,900.00,V1,L-76");
    assert_eq!(earlier.close("2026-04").of(&["AP-03"]), ["duplicate_bill B2 900.00"]);
    let by_account = Folder::new().with("accounts/2", "610,Rent,expense").with("bills", &bills("", "", "04-01"));
    assert_eq!(by_account.close("2026-04").of(&["AP-03"]), NOTHING);
}

#[test]
fn two_records_are_one_supplier_by_tax_id_or_by_name_unless_the_tax_ids_differ() {
    let under = |first: &str, second: &str| {
        duplicates(&format!("B1,555,2026-03-02,{first},75.00,610\nB2,555,2026-03-09,{second},75.00,610")).len()
    };
    assert_eq!([under("V1", "V4"), under("V1", "V3")], [1, 0]);
    let folder = Folder::new().with("vendors", "V1,Alder Tools Ltd.,GB1234567\nV2,ALDER TOOLS,");
    let closed =
        folder.with("bills", "B1,555,2026-03-02,V1,75.00,610\nB2,555,2026-03-09,V2,75.00,610").close("2026-03");
    assert!(closed.one("duplicate_bill").remedy.contains("Merge the vendor records"));
}

#[test]
fn a_bill_keyed_again_with_freight_or_with_swapped_digits_is_found() {
    let freight = "B1,555,2026-03-02,V1,750.00,610\nB2,555,2026-03-09,V1,750.00,610\nB2,555,2026-03-09,V1,20.00,610";
    assert_eq!(duplicates(freight), ["duplicate_bill B2 770.00"]);
    let swapped = "B1,4812,2026-03-02,V1,75.00,610\nB2,4182,2026-03-02,V1,75.00,610\nB3,4813,2026-03-02,V1,75.00,610";
    assert_eq!(duplicates(swapped), ["possible_duplicate B2 75.00"]);
}

#[test]
fn a_bill_keyed_with_and_without_tax_is_found_but_not_the_parts_of_one_bill() {
    let after = |second: &str| duplicates(&format!("B1,555,2026-03-02,V1,901.37,610,,,,,Advice\nB2,{second}"));
    for amount in ["1081.64", "974.38", "751.14"] {
        let found = after(&format!("555,2026-03-02,V1,{amount},610,,,,,Advice"));
        assert_eq!(found, [format!("possible_duplicate B2 {amount}")]);
    }
    assert_eq!(after("555,2026-03-02,V1,1081.00,610,,,,,Advice"), NOTHING);
    assert_eq!(after("555,2026-03-02,V1,1081.64,610,,,,,Travel"), NOTHING);
    assert_eq!(after("556,2026-03-02,V1,1081.64,610,,,,,Advice"), NOTHING);
}

#[test]
fn a_duplicate_makes_one_item_and_closes_when_the_ledger_voids_it() {
    let folder = Folder::new()
        .with("orders", "O1,1,2026-03-02,V1,Widget,10,10.00")
        .with("receipts", "R1,2026-03-05,O1,1,10")
        .with("bills", "B1,7001,2026-03-06,V1,100.00,130,O1,1,10,10.00\nB2,7001,2026-03-09,V1,100.00,130,O1,1,10,10.00")
        .with("payments", "P1,2026-03-20,V1,B1,100.00")
        .posting(
            "2026-03-06,130,210,100.00,V1,7001
            2026-03-09,130,210,100.00,V1,7001
            2026-03-20,210,100,100.00,V1,P1
            2026-04-02,210,130,100.00,V1,7001",
        );
    let all = ["AP", "PROC", "ACC", "GL"];
    assert_eq!(folder.close("2026-03").of(&all), ["duplicate_bill B2 100.00"]);
    assert_eq!(folder.close("2026-04").of(&all), ["duplicate_bill B2 100.00 settled"]);
    assert!(folder.close("2026-04").analysis.payables.tie_out.unwrap().differences.is_empty());
}

#[test]
fn a_line_may_not_charge_more_than_its_quantity_times_its_price() {
    let rows = "B1,1,2026-03-02,V1,540.00,610,,,45,10.00\nB2,2,2026-03-02,V1,1000.00,610,,,300,3.33\nB3,3,2026-03-02,V1,90.00,610,,,10,10.00";
    assert_eq!(Folder::new().with("bills", rows).close("2026-03").of(&["AP-02"]), ["line_total B1 90.00"]);
}

#[test]
fn one_vendor_with_thousands_of_equal_bills_has_only_its_one_duplicate() {
    let rows: String = (0..5_000).map(|n| format!("B{n},2026-{:05},2026-03-02,V1,9.99,610\n", 2 * n)).collect();
    let closed = Folder::new().with("bills", &format!("{rows}X,2026/00014,2026-03-30,V1,9.99,610")).close("2026-03");
    assert_eq!(closed.of(&["AP-03"]), ["duplicate_bill X 9.99"]);
}
