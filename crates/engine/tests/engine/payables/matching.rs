use tieout_engine::Standing;

use super::{Folder, NOTHING, exported};

/// 100 widgets at 10.00, all received in March.
fn delivered() -> Folder {
    Folder::new().with("orders", "O1,1,2026-03-02,V1,Widget,100,10.00").with("receipts", "R1,2026-03-05,O1,1,100")
}

fn billed(rows: &str) -> Vec<String> {
    delivered().with("bills", rows).close("2026-03").of(&["PROC", "ACC-01"])
}

#[test]
fn the_same_total_at_another_price_is_a_variance_and_leaves_the_rest_to_accrue() {
    let closed = delivered().with("bills", "B1,7001,2026-03-09,V1,1000.00,130,O1,1,80,12.50").close("2026-03");
    assert_eq!(closed.of(&["PROC", "ACC-01"]), ["price_variance B1 200.00", "received_not_billed O1+R1 200.00"]);
    let finding = closed.one("price_variance");
    assert!(finding.explanation.contains("billed 80 at 12.50, ordered at 10.00: 200.00 over"));
    assert_eq!((finding.control.label, &finding.standing), ("PROC-04", &Standing::Proved));
    assert_eq!(closed.entries("price_variance"), ["2026-03 510 200.00", "2026-03 130 -200.00"]);
}

#[test]
fn every_form_of_credit_note_settles_a_price_variance_in_its_own_month() {
    let credits = [
        "C1,9001,2026-04-03,V1,-250.00,130,O1,1,-100,2.50",
        "C1,9001,2026-04-03,V1,-250.00,130,O1,1",
        "C1,9001,2026-04-03,V1,-250.00,130,O1,1,1,-250.00",
        "C1,9001,2026-04-03,V1,-250.00,130",
        "C1,9001,2026-04-03,V1,-1250.00,130,O1,1,-100,12.50\nB2,7002,2026-04-03,V1,1000.00,130,O1,1,100,10.00",
    ];
    for credit in credits {
        let folder = delivered().with("bills", &format!("B1,7001,2026-03-09,V1,1250.00,130,O1,1,100,12.50\n{credit}"));
        let [march, april, may] = ["2026-03", "2026-04", "2026-05"].map(|month| folder.close(month));
        assert_eq!(march.of(&["PROC", "ACC-01"]), ["price_variance B1 250.00"]);
        assert_eq!(april.of(&["PROC", "ACC-01"]), ["price_variance B1 250.00 settled"], "{credit}");
        assert_eq!(march.one("price_variance").id, april.one("price_variance").id);
        assert!(matches!(&april.one("price_variance").standing, Standing::Settled(how) if how.contains("C1")));
        assert_eq!(may.of(&["PROC", "ACC-01"]), NOTHING);
    }
}

#[test]
fn quantity_adds_up_over_months_and_is_net_of_returns() {
    let folder = delivered()
        .with("receipts/2", "R2,2026-04-01,O1,1,-10")
        .with("bills", "B1,7001,2026-03-09,V1,600.00,130,O1,1,60,10.00\nB2,7002,2026-04-09,V1,400.00,130,O1,1,40,10.00")
        .with("bills/2", "C1,9001,2026-05-02,V1,-100.00,130,O1,1");
    assert_eq!(folder.close("2026-03").of(&["PROC"]), NOTHING);
    assert_eq!(folder.close("2026-04").of(&["PROC"]), ["quantity_variance B2 100.00"]);
    assert_eq!(folder.close("2026-05").of(&["PROC"]), ["quantity_variance B2 100.00 settled"]);
}

#[test]
fn tax_and_freight_are_no_variance_wherever_they_stand() {
    let rows = "B1,7001,2026-03-09,V1,1000.00,130,O1,1,100,10.00,Widget
        B1,7001,2026-03-09,V1,45.00,610,O1,1,1,45.00,Freight charge
        B1,7001,2026-03-09,V1,70.00,610,O1,,,,VAT at 7%
        B1,7001,2026-03-09,V1,12.00,610,,,,,Pallets";
    assert_eq!(billed(rows), NOTHING);
}

#[test]
fn tolerances_need_every_limit_that_is_set() {
    let found = |tolerance: &str| {
        let folder = delivered().with("bills", "B1,7001,2026-03-09,V1,1010.00,130,O1,1,100,10.10");
        folder.setting(&format!("[payables]\nprice_tolerance = {{ {tolerance} }}")).close("2026-03").of(&["PROC"]).len()
    };
    let limits = ["", "percent = '1'", "percent = '0.9'", "amount = '10'", "percent = '2', amount = '9.99'"];
    assert_eq!(limits.map(found), [1, 0, 1, 0, 1]);
}

#[test]
fn a_service_is_held_to_its_order_and_goods_need_a_receipt() {
    let folder = Folder::new()
        .with(
            "orders",
            "O1,1,2026-03-02,V1,Phase two,1,9000.00\nO2,1,2026-03-02,V1,Desk,2,300.00\nO2,2,2026-03-02,V1,Lamp,1,40.00",
        )
        .with("receipts", "R0,2026-06-01,O2,1,2")
        .with(
            "bills",
            "B1,1,2026-03-09,V1,4000.00,620,O1,1,1,4000.00
            B2,2,2026-03-19,V1,5500.00,620,O1,1
            B3,3,2026-03-20,V1,600.00,610,O2,1,2,300.00
            B3,3,2026-03-20,V1,40.00,610,O2,2,1,40.00",
        );
    assert_eq!(folder.close("2026-03").of(&["PROC-03"]), ["quantity_variance B2 500.00"]);
    assert_eq!(folder.close("2026-03").of(&["PROC-04"]), ["missing_receipt B3 640.00"]);
    let folder = folder.setting("[payables]\nservice_accounts = ['610']");
    assert_eq!(folder.close("2026-03").of(&["PROC-04"]), NOTHING);
}

#[test]
fn without_receipts_the_three_way_match_says_that_it_did_not_run() {
    let folder = Folder::new().with("orders", "O1,1,2026-03-02,V1,Widget,100,10.00");
    let closed = folder.with("bills", "B1,7001,2026-03-09,V1,1100.00,130,O1,1,100,11.00").close("2026-03");
    assert_eq!(closed.why_not("three_way_match"), "no receipts file");
    assert_eq!(closed.of(&["PROC"]), ["price_variance B1 100.00"]);
}

#[test]
fn whatever_refers_to_something_missing_is_a_finding() {
    let folder =
        delivered().with("receipts/2", "R2,2026-03-06,O7,1,5").with("vendors", "V1,Alder Ltd\nV2,Birch Ltd").with(
            "bills",
            "B1,1,2026-03-09,V1,50.00,130,O9,1,5,10.00
        B2,2,2026-03-09,V1,60.00,130,O1,4,6,10.00
        B3,3,2026-03-09,V2,1000.00,130,O1,1,100,10.00
        B4,4,2026-03-09,V8,70.00,610",
        );
    assert_eq!(
        folder.close("2026-03").of(&["PROC", "AP-01"]),
        [
            "order_mismatch B3 1000.00",
            "unknown_order B1 50.00",
            "unknown_order B2 60.00",
            "unknown_vendor B4 70.00",
            "unmatched_receipt R2 0.00"
        ]
    );
}

#[test]
fn more_than_was_ordered_is_reported_even_when_it_was_received() {
    let folder = delivered().with("receipts/2", "R2,2026-03-06,O1,1,20");
    let closed = folder.with("bills", "B1,7001,2026-03-09,V1,1200.00,130,O1,1,120,10.00").close("2026-03");
    assert_eq!(closed.of(&["PROC"]), ["over_delivery B1 200.00"]);
}

#[test]
fn an_exported_entry_keeps_its_finding_and_raises_no_other() {
    let folder = delivered()
        .with("bills", "B1,7001,2026-03-09,V1,1001.00,130,O1,1,100,10.01")
        .posting("2026-03-09,130,210,1001.00,V1,7001");
    let before = folder.close("2026-03");
    let after = folder.posting(&exported(before.one("price_variance"))).close("2026-03");
    assert_eq!(after.of(&["PROC", "AP", "ACC", "GL"]), ["price_variance B1 1.00"]);
    assert_eq!(after.one("price_variance").id, before.one("price_variance").id);
}

#[test]
fn a_small_variance_on_a_self_approved_bill_cannot_clear_itself() {
    let bill = "id,date,vendor_id,amount,account,order,order_line,quantity,unit_price,entered_by,approved_by
        B1,2026-03-09,V1,1000.10,130,O1,1,100,10.001,Ann Lee,LEE ANN";
    let closed = delivered().with("bills", bill).close("2026-03");
    assert_eq!(closed.of(&["PROC", "AP"]), ["price_variance B1 0.10", "self_approval B1 1000.10"]);
    assert_eq!(closed.one("price_variance").standing, Standing::Doubtful);
}

#[test]
fn a_credit_note_after_the_variance_was_booked_calls_for_that_entrys_reversal() {
    let folder =
        delivered().with("bills", "B1,7001,2026-03-09,V1,1001.00,130,O1,1,100,10.01\nC1,9,2026-04-03,V1,-1.00,130");
    let folder = folder.clone().posting(&exported(folder.close("2026-03").one("price_variance")));
    let april = folder.close("2026-04");
    assert_eq!(april.entries("entry_to_reverse"), ["2026-04 510 -1.00", "2026-04 130 1.00"]);
    assert_eq!(april.entries("price_variance"), NOTHING);
    assert_eq!(folder.close("2026-05").of(&["PROC"]), NOTHING);
}

#[test]
fn a_bare_amount_beside_the_goods_is_a_charge_whatever_it_is_called() {
    let goods = "B1,7001,2026-03-09,V1,1000.00,130,O1,1,100,10.00";
    assert_eq!(billed(&format!("{goods}\nB1,7001,2026-03-09,V1,17.00,130,O1,,,,Courier")), NOTHING);
}

#[test]
fn goods_that_sound_like_a_charge_still_need_a_known_order() {
    let van = "B1,7001,2026-03-09,V1,30000.00,130,O9,1,1,30000.00,Delivery van";
    assert!(billed(van).contains(&"unknown_order B1 30000.00".to_owned()));
}
