use tieout_engine::Standing;

use super::{Closed, Folder, NOTHING};

fn differences(closed: &Closed) -> Vec<String> {
    let tie_out = closed.analysis.payables.tie_out.as_ref().unwrap();
    tie_out.differences.iter().map(|it| format!("{} {}", it.reason, it.amount.plain())).collect()
}

#[test]
fn each_cause_of_a_difference_is_itemised_and_reported_once() {
    let folder = Folder::new()
        .with("bills", "B1,1,2026-03-02,V1,540.00,610\nB2,2,2026-03-03,V1,200.00,610\nB3,3,2026-03-04,V1,30.00\nB4,4,2026-03-04,V1,90.00,610")
        .with("payments", "P1,2026-03-20,V1,B4,90.00")
        .posting(
            "2026-01-15,610,210,1000.00,V7,88
            2026-03-02,610,210,450.00,V1,1
            2026-03-04,610,210,90.00,V1,4
            2026-03-10,610,210,7.00,V2,55
            2026-03-31,210,610,3.00,,",
        );
    let closed = folder.close("2026-03");
    assert_eq!(
        differences(&closed),
        [
            "bills not posted -200.00",
            "bills posted at another amount -90.00",
            "bills waiting to be coded -30.00",
            "ledger lines with no bill or payment 7.00",
            "manual entries -3.00",
            "owed from before the first bill or payment in the files 1000.00",
            "payments not posted to payables 90.00",
        ]
    );
    assert_eq!(
        closed.of(&["AP", "ACC", "GL"]),
        [
            "manual_entry D3-4 3.00",
            "opening_payables  1000.00",
            "posting_difference B1 90.00",
            "unposted_bill B2 200.00",
            "unposted_payment P1 90.00",
            "unsupported_posting C3-3 7.00",
        ]
    );
}

#[test]
fn batches_posted_as_one_line_tie() {
    let folder = Folder::new()
        .with("bills", "B1,1,2026-03-02,V1,540.00,610\nB2,2,2026-03-02,V2,200.00,610")
        .with("payments", "P1,2026-03-20,V1,B1,540.00,RUN1\nP2,2026-03-20,V2,B2,200.00,RUN1")
        .posting("2026-03-02,610,210,740.00,,\n2026-03-20,210,100,740.00,,RUN1");
    let closed = folder.close("2026-03");
    assert_eq!((differences(&closed), closed.of(&["AP", "ACC", "GL"])), (vec![], vec![]));
}

#[test]
fn a_payment_booked_as_a_cost_leaves_its_bill_in_payables() {
    let folder =
        Folder::new().with("bills", "B1,1,2026-03-02,V1,540.00,610").with("payments", "P1,2026-03-20,V1,B1,540.00");
    let closed = folder.posting("2026-03-02,610,210,540.00,V1,1\n2026-03-20,610,100,540.00,V1,P1").close("2026-03");
    assert_eq!(closed.of(&["AP"]), ["posting_difference P1 540.00"]);
}

#[test]
fn an_unbalanced_entry_and_an_unknown_account_close_when_they_are_corrected() {
    let folder = Folder::new().posting("2026-03-02,999,100,40.00,,\n2026-04-02,610,999,40.00,,").with(
        "ledger/odd",
        "id,entry,date,account,debit,credit
        L1,X1,2026-03-05,610,100.00
        L2,X1,2026-03-05,100,,90.00
        L3,X2,2026-04-05,100,,10.00
        L4,X3,2026-03-06,610,5.00
        L5,X3,2026-03-07,100,,5.00",
    );
    assert_eq!(folder.close("2026-03").of(&["GL"]), ["unbalanced_entry L1+L2 10.00", "unknown_account D1-0 40.00"]);
    assert_eq!(
        folder.close("2026-04").of(&["GL"]),
        ["unbalanced_entry L1+L2 10.00 settled", "unknown_account D1-0+C1-1 0.00 settled"]
    );
    assert_eq!(folder.close("2026-05").of(&["GL"]), NOTHING);
}

#[test]
fn an_extract_of_one_account_is_not_called_unbalanced() {
    let closed = Folder::new().with("ledger", "J1,2026-03-05,100,10.00\nJ2,2026-03-06,100,,4.00").close("2026-03");
    assert_eq!(closed.why_not("balanced_entries"), "the ledger holds only one side of its entries");
}

#[test]
fn a_manual_entry_names_nobody_or_says_so_and_closes_when_reversed() {
    let folder = Folder::new().with("bills", "B1,1,2026-03-02,V1,5.00,610").posting(
        "2026-03-02,610,210,5.00,V1,1,Training manual
        2026-03-03,610,210,6.00,V1,2
        2026-03-04,610,210,7.00,V1,3
        2026-03-09,210,100,8.00,,
        2026-03-30,210,610,70.00,,
        2026-03-31,610,210,20.00,V1,,Manual adjustment
        2026-04-01,610,210,70.00,,",
    );
    assert_eq!(folder.close("2026-03").of(&["GL"]), ["manual_entry C2-5 20.00", "manual_entry D2-4 70.00"]);
    assert_eq!(folder.close("2026-04").of(&["GL"]), ["manual_entry C2-5 20.00", "manual_entry D2-4 70.00 settled"]);
}

/// A posted bill of 540.00, paid on 3 March, and a statement that runs to the end of March.
fn paid_by(method: &str, bank: &str) -> Folder {
    Folder::new()
        .setting("[[bank]]\naccount = '100'")
        .with("vendors", "V1,Alder Tools Ltd")
        .with("bills", "B1,1,2026-03-02,V1,540.00,610")
        .with("payments", &format!("id,date,vendor_id,bill,amount,method,reference\nP1,2026-03-03,V1,B1,540.00,{method},88123"))
        .with("bank", &format!("id,date,description,amount\nK1,2026-03-02,Cedar Foods,70.00\n{bank}\nK3,2026-03-31,Birch Foods,80.00"))
        .posting("2026-03-02,610,210,540.00,V1,1\n2026-03-02,100,610,70.00,Cedar Foods,\n2026-03-31,100,610,80.00,Birch Foods,")
}

fn cites_the_payment(closed: &Closed, kind: &str) -> bool {
    closed.books.names(&closed.one(kind).supporting).iter().any(|name| name == "P1")
}

#[test]
fn a_cheque_may_be_outstanding_for_weeks_and_a_transfer_may_not() {
    for (method, standing) in [("cheque", Standing::Timing), ("ACH", Standing::Incomplete)] {
        let closed = paid_by(method, "").posting("2026-03-03,210,100,540.00,Alder Tools Ltd,88123").close("2026-03");
        assert_eq!(closed.one("outstanding_payment").standing, standing);
        assert!(cites_the_payment(&closed, "outstanding_payment"));
    }
}

#[test]
fn a_payment_that_the_bank_shows_and_the_ledger_lacks_or_miskeys_is_one_item() {
    let banked = paid_by("ACH", "K2,2026-03-04,ALDER TOOLS LTD 88123,-540.00");
    let unposted = banked.close("2026-03");
    assert_eq!(unposted.of(&["AP", "BANK"]), ["unidentified_payment K2 540.00"]);
    assert!(cites_the_payment(&unposted, "unidentified_payment"));

    let miskeyed = banked.posting("2026-03-03,210,100,450.00,Alder Tools Ltd,88123").close("2026-03");
    assert_eq!(miskeyed.of(&["AP"]), NOTHING);
    assert!(cites_the_payment(&miskeyed, "transposition"));
}
