//! Electronic invoices.

use crate::samples::{CII, UBL};
use crate::{assert_says, printer, read};

#[test]
fn a_credit_note_is_negative_and_adds_up_to_its_total_with_tax() {
    let reading = read(UBL);
    let shown: Vec<_> = reading
        .records
        .bills
        .iter()
        .map(|it| format!("{} {} {} {:?}", it.line, it.description, it.order, it.amount))
        .collect();
    assert_eq!(shown, ["1 Nails PO9 -50.00 EUR", "2 Charges and allowances  -5.00 EUR", "3 Tax  -11.00 EUR"]);
    let nails = &reading.records.bills[0];
    assert_eq!((nails.quantity, nails.unit_price), ("-200".parse().ok(), "0.25".parse().ok()));
    assert_eq!((reading.summary().records, reading.summary().total.unwrap().as_str()), (1, "-66.00"));
    assert_says(&read(UBL.replace("50.00", "49.99")).problems[0].message, &["sum of the lines", "0.01"]);
}

#[test]
fn an_invoice_inside_a_pdf_is_read_from_its_xml() {
    for (kind, total) in [("380", "119.00"), ("381", "-119.00")] {
        let reading = read(printer::pdf(&[], Some(&CII.replace("380", kind))));
        assert_eq!(
            (reading.records.bills[0].vendor.as_str(), reading.summary().total.unwrap().as_str()),
            ("Elm", total)
        );
    }
}
