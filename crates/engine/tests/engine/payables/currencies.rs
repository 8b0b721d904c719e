use super::{Closed, Folder, NOTHING, exported};

const RATES: &str = "2026-03-10,EUR,1.08\n2026-03-31,EUR,1.10\n2026-04-15,EUR,1.07\n2026-04-30,EUR,1.12";
const ALL: [&str; 5] = ["FX", "AP", "ACC", "PROC", "GL"];

/// EUR 10,000 billed on 10 March and paid on 15 April.
fn bill_booked_at(amount: &str) -> Folder {
    Folder::new()
        .with("rates", RATES)
        .with("bills", "id,number,date,vendor_id,currency,amount,account\nB1,7001,2026-03-10,V1,EUR,10000.00,610")
        .with("payments", "id,date,vendor_id,bill,currency,amount\nP1,2026-04-15,V1,B1,EUR,10000.00")
        .posting(&format!("2026-03-10,610,210,{amount},V1,7001"))
}

fn exchange(closed: &Closed) -> [String; 2] {
    let exchange = closed.analysis.payables.exchange.as_ref().unwrap();
    [exchange.realised.to_string(), exchange.unrealised.to_string()]
}

fn payables_balance(closed: &Closed) -> String {
    closed.analysis.payables.tie_out.as_ref().unwrap().ledger_balance.to_string()
}

#[test]
fn eur_10000_at_108_closed_at_110_and_paid_at_107_loses_200_unrealised_and_gains_100_realised() {
    let folder = bill_booked_at("10800.00");
    let march = folder.close("2026-03");
    assert_eq!(march.of(&ALL), ["fx_unrealised B1 200.00"]);
    assert_eq!(
        march.entries("fx_unrealised"),
        ["2026-03 790 200.00", "2026-03 210 -200.00", "2026-04 790 -200.00", "2026-04 210 200.00"]
    );
    assert_eq!(exchange(&march), ["0.00", "-200.00"]);

    let folder = folder.posting(&exported(march.one("fx_unrealised"))).posting("2026-04-15,210,100,10700.00,V1,P1");
    assert_eq!(folder.close("2026-03").of(&ALL), ["fx_unrealised B1 200.00"]);
    let april = folder.close("2026-04");
    assert_eq!(april.of(&ALL), ["fx_realised P1 100.00"]);
    assert_eq!(april.entries("fx_realised"), ["2026-04 210 100.00", "2026-04 790 -100.00"]);
    assert_eq!(exchange(&april), ["100.00", "0.00"]);
    assert_eq!(payables_balance(&folder.posting(&exported(april.one("fx_realised"))).close("2026-04")), "0.00");
}

#[test]
fn what_the_ledger_revalues_or_realises_itself_is_not_drafted_again() {
    let folder = bill_booked_at("10800.00").posting(
        "2026-03-31,790,210,200.00,,
        2026-04-01,210,790,200.00,,
        2026-04-15,210,100,10700.00,V1,P1
        2026-04-16,210,790,100.00,V1,7001",
    );
    assert_eq!(folder.close("2026-03").of(&ALL), NOTHING);
    assert_eq!(folder.close("2026-04").of(&ALL), NOTHING);
}

#[test]
fn a_wrong_rate_is_corrected_once_and_payables_ends_at_zero() {
    let folder = bill_booked_at("10000.00");
    let march = folder.close("2026-03");
    assert_eq!(march.of(&ALL), ["fx_unrealised B1 200.00", "fx_variance B1 800.00"]);
    assert_eq!(march.entries("fx_variance"), ["2026-03 610 800.00", "2026-03 210 -800.00"]);

    let folder = folder.posting(&exported(march.one("fx_variance"))).posting("2026-04-15,210,100,10700.00,V1,P1");
    let april = folder.close("2026-04");
    assert_eq!(april.of(&ALL), ["fx_realised P1 100.00", "fx_variance B1 800.00"]);
    assert_eq!(payables_balance(&folder.posting(&exported(april.one("fx_realised"))).close("2026-04")), "0.00");
}

#[test]
fn a_rate_corrected_by_hand_closes_the_finding() {
    let folder = bill_booked_at("10000.00").posting("2026-04-02,610,210,800.00,V1,7001");
    assert_eq!(folder.close("2026-04").of(&["FX-01"]), ["fx_variance B1 800.00 settled"]);
}

#[test]
fn a_moved_rate_is_no_price_variance_and_a_missing_one_is_said() {
    let folder = Folder::new()
        .with("orders", "id,line,date,vendor_id,currency,quantity,unit_price\nO1,1,2026-02-02,V1,EUR,10,50.00")
        .with("receipts", "R1,2026-03-05,O1,1,10")
        .with("bills", "id,date,vendor_id,currency,amount,account,order,order_line,quantity,unit_price\nB1,2026-03-25,V1,EUR,300.00,130,O1,1,6,50.00");
    assert!(folder.close("2026-03").why_not("booked_rates").contains("no rates file"));
    let closed = folder.with("rates", RATES).close("2026-03");
    assert_eq!(closed.of(&["FX", "PROC", "ACC-01"]), ["missing_rate B1 300.00", "received_not_billed O1+R1 220.00"]);
}
