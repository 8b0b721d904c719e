use super::{Folder, NOTHING};

fn paid(bills: &str, payments: &str) -> Vec<String> {
    Folder::new().with("bills", bills).with("payments", payments).close("2026-03").of(&["AP-04", "AP-05"])
}

const BILL: &str = "B1,7001,2026-03-02,V1,6000.00,610";

#[test]
fn instalments_and_payments_net_of_a_credit_note_are_fine() {
    assert_eq!(paid(BILL, "P1,2026-03-05,V1,B1,3000.00\nP2,2026-03-06,V1,7001,3000.00"), NOTHING);
    let credited = format!("{BILL}\nC1,9001,2026-03-03,V1,-500.00,610");
    assert_eq!(paid(&credited, "P1,2026-03-05,V1,B1,6000.00\nP1,2026-03-05,V1,C1,-500.00"), NOTHING);
    assert_eq!(paid(&credited, "P1,2026-03-05,V1,B1,5500.00"), NOTHING);
}

#[test]
fn paying_a_bill_that_a_credit_note_had_cancelled_is_an_overpayment() {
    let credited = |note: &str, more: &str| {
        let bills = format!("{BILL}\nB2,7002,2026-03-02,V1,9000.00,610\nC1,CN-1,{note}");
        paid(&bills, &format!("P1,2026-03-10,V1,B1,6000.00\n{more}"))
    };
    let note = "2026-03-05,V1,-6000.00,610,,,,,Credit for INV-7001";
    assert_eq!(credited(note, ""), ["overpayment P1 6000.00"]);
    assert_eq!(credited(note, "P2,2026-03-20,V1,B2,3000.00"), NOTHING);
    assert_eq!(credited(note, "P2,2026-03-20,V1,B2,9000.00\nP2,2026-03-20,V1,C1,-6000.00"), NOTHING);
    for (this, other) in [("03-05", "03-11"), ("7001", "7002"), ("6000", "500"), ("V1", "V2")] {
        assert_eq!(credited(&note.replace(this, other), ""), NOTHING, "{other}");
    }
}

#[test]
fn a_second_payment_is_a_duplicate_and_not_also_a_split() {
    assert_eq!(
        paid(BILL, "P1,2026-03-05,V1,B1,6000.00\nP2,2026-03-05,V1,B1,6000.00"),
        ["duplicate_payment P2 6000.00"]
    );
    assert_eq!(paid(BILL, "P1,2026-03-05,V1,B1,4000.00\nP2,2026-03-09,V1,B1,2500.00"), ["overpayment P2 500.00"]);
}

#[test]
fn a_payment_of_a_missing_bill_or_of_another_vendors_has_no_bill() {
    assert_eq!(paid(BILL, "P1,2026-03-05,V1,B9,6000.00"), ["payment_without_bill P1 6000.00"]);
    assert_eq!(paid(BILL, "P1,2026-03-05,V2,B1,6000.00"), ["payment_without_bill P1 6000.00"]);
}

#[test]
fn where_no_payment_names_a_bill_suppliers_are_paid_on_account() {
    let bills = format!("{BILL}\nB2,7002,2026-03-03,V1,1000.00,610");
    assert_eq!(paid(&bills, "P1,2026-03-05,V1,,6500.00\nP2,2026-03-19,V1,,800.00"), ["payment_without_bill P2 300.00"]);
}

#[test]
fn a_bill_from_before_the_first_export_is_known_from_the_ledger() {
    let folder = Folder::new().with("bills", BILL).with("payments", "P1,2026-03-05,V1,B0,410.00").posting(
        "2026-02-11,610,210,410.00,V1,6990
        2026-03-02,610,210,6000.00,V1,7001
        2026-03-05,210,100,410.00,V1,P1",
    );
    assert_eq!(folder.close("2026-03").of(&["AP"]), NOTHING);
}

#[test]
fn an_overpayment_closes_on_a_refund_or_a_later_bill_paid_short() {
    for back in ["P2,2026-04-02,V1,B1,-250.00", "P2,2026-04-02,V1,,-250.00", "P2,2026-04-09,V1,B2,750.00"] {
        let folder = Folder::new().with("bills", &format!("{BILL}\nB2,7002,2026-04-01,V1,1000.00,610"));
        let folder = folder.with("payments", &format!("P1,2026-03-05,V1,B1,6250.00\n{back}"));
        assert_eq!(folder.close("2026-03").of(&["AP-04"]), ["overpayment P1 250.00"]);
        assert_eq!(folder.close("2026-04").of(&["AP-04"]), ["overpayment P1 250.00 settled"], "{back}");
    }
}

#[test]
fn fourteen_payments_just_under_the_limit_are_one_item_with_or_without_a_bill() {
    for (bill, amount) in [("B1", "138600.00"), ("", "50.00")] {
        let payments: String = (1..=14).map(|n| format!("P{n},2026-03-05,V1,{bill},9900.00\n")).collect();
        let found = paid(&format!("B1,7001,2026-03-02,V1,{amount},610"), &format!("{payments}Q,2026-03-05,V2,X,0.00"));
        assert!(
            matches!(&found[..], [only] if only.starts_with("split_payments P1+P2+") && only.ends_with("P14 138600.00")),
            "{found:?}"
        );
    }
}

#[test]
fn a_run_that_pays_several_bills_is_no_split_but_equal_bills_paid_apart_are() {
    let bills: String = (1..=3).map(|n| format!("B{n},700{n},2026-03-02,V1,9900.00,610\n")).collect();
    let payments =
        |reference: &str| (1..=3).map(|n| format!("P{n},2026-03-05,V1,B{n},9900.00,{reference}\n")).collect::<String>();
    assert_eq!(paid(&bills, &payments("RUN9")), NOTHING);
    assert_eq!(paid(&bills, &payments("")), ["split_payments P1+P2+P3 29700.00"]);
}

#[test]
fn a_payee_account_may_be_masked_or_an_iban_but_not_another() {
    let to = |account: &str| {
        let folder = Folder::new().with("vendors", "V1,Alder Ltd,,0031926819");
        folder.with("payments", &format!("P1,2026-03-05,V1,B1,70.00,,{account}")).close("2026-03").of(&["AP-06"]).len()
    };
    assert_eq!(["31926819", "****6819", "GB29 NWBK 6016 1331 9268 19", "", "31926891"].map(to), [0, 0, 0, 0, 1]);
}

#[test]
fn updating_the_record_after_the_payment_does_not_hide_it() {
    let folder = Folder::new()
        .with("vendors/2026-03", "V1,Alder Ltd,,11112222")
        .with("vendors/2026-04", "V1,Alder Ltd,,33334444")
        .with("payments", "P0,2026-03-02,V1,B0,10.00,,11112222\nP1,2026-03-25,V1,B1,70.00,,33334444\nP2,2026-05-04,V1,B2,20.00,,11112222");
    let [march, april, may] = ["2026-03", "2026-04", "2026-05"].map(|month| folder.close(month));
    assert_eq!(march.of(&["AP-06"]), ["bank_details_changed P1 70.00"]);
    assert_eq!(april.of(&["AP-06"]), ["bank_details_changed P1+V1 70.00"]);
    assert_eq!(march.one("bank_details_changed").id, april.one("bank_details_changed").id);
    assert_eq!(may.of(&["AP-06"]), ["bank_details_changed P1+V1 70.00", "bank_details_changed P2 20.00"]);
}
