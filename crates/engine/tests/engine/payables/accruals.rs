use books::{Decimal, Period};

use super::{Folder, NOTHING, exported};

/// Closes March to May, each time exporting the accrual into the ledger, and gives each month's cost in `account`.
fn cost_by_month(mut folder: Folder, kind: &str, account: &str) -> [String; 3] {
    for month in ["2026-03", "2026-04"] {
        let before = folder.close(month);
        folder = folder.posting(&exported(before.one(kind)));
        let after = folder.close(month);
        assert_eq!((after.one(kind).id, after.of(&[""])), (before.one(kind).id, before.of(&[""])));
    }
    let may = folder.close("2026-05");
    assert_eq!(may.of(&["ACC"]), NOTHING);
    ["2026-03", "2026-04", "2026-05"].map(|month| {
        let month: Period = month.parse().unwrap();
        let lines = may.books.ledger.iter().filter(|line| line.account == account && month.contains(line.date));
        lines.map(|line| line.amount.decimal()).sum::<Decimal>().normalize().to_string()
    })
}

#[test]
fn an_accrual_of_10000_in_march_and_a_bill_of_10400_in_may_cost_10000_then_0_then_400() {
    let folder = Folder::new()
        .with("orders", "O0,1,2026-01-02,V1,Paint,1,5.00\nO1,1,2026-03-02,V1,Paint,100,100.00")
        .with("receipts", "R0,2026-01-03,O0,1,1\nR1,2026-03-20,O1,1,100")
        .with("bills", "B0,7000,2026-01-05,V1,5.00,610,O0,1,1,5.00\nB1,7001,2026-05-06,V1,10400.00,610,O1,1,100,104.00")
        .posting("2026-01-05,610,210,5.00,V1,7000\n2026-05-06,610,210,10400.00,V1,7001");
    assert_eq!(
        folder.close("2026-03").entries("received_not_billed"),
        ["2026-03 610 10000.00", "2026-03 220 -10000.00", "2026-04 610 -10000.00", "2026-04 220 10000.00"]
    );
    assert_eq!(cost_by_month(folder, "received_not_billed", "610"), ["10000", "0", "400"]);
}

#[test]
fn a_later_bill_is_accrued_by_its_service_days_until_it_is_dated() {
    let bills = "id,number,date,vendor_id,amount,account,service_start,service_end
        B1,7001,2026-05-06,V1,3100.00,620,2026-03-22,2026-04-21
        B2,7002,2026-05-06,V1,999.00,,2026-03-01,2026-03-31";
    let folder = Folder::new().with("bills", bills).posting("2026-05-06,620,210,3100.00,V1,7001");
    assert_eq!(cost_by_month(folder, "late_bill", "620"), ["1000", "2100", "0"]);
}

fn landlord(amounts: [&str; 3]) -> Folder {
    let months = ["2025-12", "2026-01", "2026-02"].into_iter().zip(amounts);
    Folder::new().with(
        "bills",
        &months.map(|(month, amount)| format!("B{month},{month},{month}-03,V1,{amount},610\n")).collect::<String>(),
    )
}

#[test]
fn a_regular_vendor_with_no_bill_is_estimated_for_two_months() {
    let folder = landlord(["900.00", "1000.00", "950.00"]);
    let found = ["2026-02", "2026-03", "2026-04", "2026-05"].map(|month| folder.close(month).of(&["ACC-02"]).join(""));
    assert_eq!(found, ["", "missing_bill B2026-02 950.00", "missing_bill B2026-02 1900.00", ""]);
    assert_eq!(folder.close("2026-03").entries("missing_bill")[..2], ["2026-03 610 950.00", "2026-03 220 -950.00"]);
}

#[test]
fn nothing_is_estimated_for_an_erratic_vendor_or_where_the_cost_is_known_otherwise() {
    assert_eq!(landlord(["90.00", "1000.00", "950.00"]).close("2026-03").of(&["ACC-02"]), NOTHING);
    let steady = landlord(["900.00"; 3]);
    let late =
        "id,date,vendor_id,amount,account,service_start,service_end\nB9,2026-04-08,V1,900.00,,2026-03-01,2026-03-31";
    assert_eq!(steady.clone().with("bills/2", late).close("2026-03").of(&["ACC-02"]), NOTHING);
    let by_hand = steady.posting("2026-03-31,610,220,900.00,V1,").close("2026-03");
    assert_eq!(by_hand.of(&["ACC-02"]), ["missing_bill B2026-02 900.00 settled"]);
    assert_eq!(by_hand.entries("missing_bill"), NOTHING);
}

#[test]
fn a_bill_whose_text_names_the_month_takes_the_place_of_the_estimate() {
    let with = |rows: &str| {
        let posted = ["2025-12", "2026-01", "2026-02"].map(|month| format!("{month}-03,610,210,900.00,V1,{month}"));
        let folder = landlord(["900.00"; 3]).posting(&posted.join("\n"));
        folder.with("bills/2", &format!("id,date,vendor_id,amount,account,description\n{rows}"))
    };
    assert_eq!(with("B9,2026-04-08,V1,700.00,,Rent for March").close("2026-03").of(&["ACC"]), NOTHING);
    let coded = with("B9,2026-05-08,V1,700.00,610,Rent for March");
    assert_eq!(coded.close("2026-03").of(&["ACC"]), ["late_bill B9 700.00"]);
    assert_eq!(coded.close("2026-04").of(&["ACC"]), ["late_bill B9 700.00", "missing_bill B2026-02 900.00"]);
    assert_eq!(with("B9,2026-04-08,V2,700.00,130,Parts for March").close("2026-03").of(&["ACC-03"]), NOTHING);
}

#[test]
fn where_the_erp_accrues_on_receipt_its_account_is_reconciled_instead() {
    let folder = Folder::new()
        .setting("received_not_billed = '230'")
        .with("orders", "O1,1,2026-03-02,V1,Widget,100,10.00\nO2,1,2026-03-02,V1,Bolt,5,8.00")
        .with("receipts", "R1,2026-03-05,O1,1,100\nR2,2026-04-05,O2,1,5")
        .with("bills", "B1,7001,2026-03-09,V1,600.00,130,O1,1,60,10.00")
        .posting("2026-03-05,130,230,1000.00,V1,R1\n2026-03-09,230,210,600.00,V1,7001");
    assert_eq!(folder.close("2026-03").of(&["ACC"]), NOTHING);
    assert_eq!(folder.close("2026-04").of(&["ACC"]), ["accrual_difference O2 40.00"]);
    assert_eq!(folder.close("2026-04").entries("accrual_difference")[..2], ["2026-04 130 40.00", "2026-04 230 -40.00"]);
}
