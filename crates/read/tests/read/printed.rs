//! Statements and memos as PDF.

use books::Part;

use crate::printer::{file, page, pdf, stream};
use crate::samples::in_columns;
use crate::{assert_says, attempt, booked, lines, read, refusal};

#[test]
fn columns_give_the_side_and_the_period_gives_the_year() {
    let file = in_columns("2,074.50");
    assert_eq!(booked(&file), ["2025-12-29 -25.50", "2025-12-29 -100.00", "2026-01-02 1200.00"]);
    let descriptions: Vec<_> = lines(&read(&file)).iter().map(|line| line.description.clone()).collect();
    assert_eq!(descriptions, ["Card 4417 Ash Ltd London", "Standing order", "Transfer from Elm Ltd"]);
}

#[test]
fn headings_give_the_side_and_daily_balances_are_no_lines() {
    let rows = [
        "March 1, 2026 through March 31, 2026",
        "|Beginning balance|$500.00",
        "|Ending balance|$530.00",
        "",
        "",
        "Deposits and additions",
        "Date|Description|Amount",
        "03/16|Sale|$80.00",
        "|Total deposits|$80.00",
        "",
        "",
        "Electronic withdrawals",
        "Date|Description|Amount",
        "03/02|Rent|50.00",
        "",
        "",
        "Daily ending balance",
        "Date||Amount",
        "03/02||450.00",
        "03/16||530.00",
    ];
    assert_eq!(booked(pdf(&[page(&rows)], None)), ["2026-03-02 -50.00", "2026-03-16 80.00"]);
}

#[test]
fn a_pdf_that_does_not_foot_is_shown_but_unfit() {
    let reading = read(in_columns("2,074.51"));
    assert_says(&reading.problems[0].message, &["gap of 0.01"]);
    assert_eq!(reading.unfit.len(), 1);
    assert_says(&read(pdf(&[page(&["2026-03-02|Rent|-5.00"])], None)).unfit[0].message, &["no opening and closing"]);
}

#[test]
fn a_scan_is_named_as_one() {
    assert_says(&refusal(pdf(&[], None)), &["scan"]);
}

#[test]
fn a_memo_may_be_a_pdf() {
    let file = pdf(&[page(&["From: Ann Lee", "Date: 4 May 2026", "Code Ash to 6100."])], None);
    let note = &attempt("memos/a.pdf", Some(Part::Memos), file).unwrap().records.notes[0];
    assert_eq!(format!("{} {:?}", note.author, note.date), "Ann Lee Some(2026-05-04)");
    assert!(note.text.ends_with("Code Ash to 6100.\n"));
}

/// A file whose pages all show object 3, and may draw object 4 as `/X`.
fn sharing(pages: usize, objects: impl IntoIterator<Item = String>) -> Vec<u8> {
    let page = "<</Type/Page/MediaBox[0 0 600 800]/Contents 3 0 R/Resources<</XObject<</X 4 0 R>>>>>>";
    let tree = format!("<</Type/Pages/Count {pages}/Kids[{}]>>", page.repeat(pages));
    file(&Vec::from_iter(["<</Type/Catalog/Pages 2 0 R>>".into(), tree].into_iter().chain(objects)))
}

#[test]
fn a_pdf_that_unpacks_or_draws_past_the_limits_is_refused() {
    assert_says(&refusal(sharing(300, [stream("", &" ".repeat(1 << 20))])), &["unpacks to more than 256 MB"]);
    let packed = stream("/Filter/LZWDecode", &"x".repeat(1 << 17));
    assert_says(&refusal(sharing(1, [stream("", ""), packed])), &["unpacks to more than 256 MB"]);
    let form = |next: u32| {
        let keys = format!("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {next} 0 R>>>>");
        stream(&keys, &if next < 14 { "/X Do ".repeat(10) } else { format!("BT/F 9 Tf({})Tj ET", "x".repeat(999)) })
    };
    let nested = [stream("", "/X Do")].into_iter().chain((5..15).map(form));
    assert_says(&refusal(sharing(1, nested)), &["draws more"]);
}
