use tieout_engine::evidence::{Exhibit, Link};
use tieout_engine::{Close, Decisions};

use super::Folder;

/// The edges of this sort in the dossier of March's price variance.
fn edges(folder: &Folder, link: Link) -> Vec<String> {
    let (closed, decisions) = (folder.close("2026-03"), Decisions::default());
    let dossier = Close::new(&closed.books, &decisions, &closed.analysis).dossier(closed.one("price_variance"));
    let name = |it: &Exhibit| format!("{:?} {}", it.kind, it.id);
    let ends = |from: usize, to: usize| {
        let mut ends = [from, to].map(|at| name(&dossier.nodes[at]));
        ends.sort();
        ends.join(" - ")
    };
    let mut edges: Vec<_> = dossier.edges.iter().filter(|it| it.link == link).map(|it| ends(it.from, it.to)).collect();
    edges.sort();
    edges
}

#[test]
fn an_order_a_bill_and_a_payment_with_one_number_are_three_documents() {
    let folder = Folder::new()
        .with("vendors", "V1,Alder Ltd\nV2,Birch Ltd")
        .with("orders", "1001,1,2026-03-01,V1,Widget,10,10.00")
        .with("bills", "1001,77,2026-03-03,V2,50.00,610\n1002,77,2026-03-04,V1,190.00,610,1001,,10,19.00")
        .with("payments", "1001,2026-03-09,V1,1002,190.00")
        .posting("2026-03-04,610,210,190.00,Alder Ltd,77");
    assert_eq!(edges(&folder, Link::Bills), ["BillLine 1002 - Order 1001"]);
    assert_eq!(edges(&folder, Link::Pays), ["Bill 1002 - Payment 1001"]);
    assert!(!edges(&folder, Link::PartOf).concat().contains("Payment"));
    assert_eq!(edges(&folder, Link::Records), ["Bill 1002 - LedgerLine C5-0", "Bill 1002 - LedgerLine D5-0"]);
}

#[test]
fn a_rate_too_old_to_convert_by_is_no_evidence() {
    let folder = Folder::new()
        .with("orders", "id,date,vendor_id,currency,quantity,unit_price\nO1,2026-03-01,V1,EUR,10,10.00")
        .with(
            "bills",
            "id,date,vendor_id,currency,amount,order,quantity,unit_price\nB1,2026-03-20,V1,EUR,190.00,O1,10,19.00",
        );
    let at = |day: &str| edges(&folder.clone().with("rates", &format!("{day},EUR,1.08")), Link::ConvertedAt).len();
    assert_eq!([at("2026-03-13"), at("2026-03-12")], [1, 0]);
}
