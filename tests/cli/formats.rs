//! A company closes the same in whichever format its bank and its ledger export.

use demo::formats::{BankFormat, Extract};
use serde_json::{Value, json};

use crate::folder::Folder;

/// The statements and the items, without the names of records, which a QuickBooks report does not keep.
fn findings(result: &Value) -> (Value, Vec<String>) {
    let shown = |item: &Value| json!([item["kind"], item["status"], item["amount"], item["entry"]]).to_string();
    let mut items: Vec<_> = result["items"].as_array().unwrap().iter().map(shown).collect();
    items.sort();
    (result["statements"].clone(), items)
}

fn plan(seed: u64) -> demo::Plan {
    demo::Plan { months: 2, history: 2, only: vec!["bank".into()], ..demo::Plan::new(seed) }
}

fn folder(files: Vec<(String, Vec<u8>)>) -> Folder {
    let folder = Folder::new();
    files.iter().for_each(|(path, bytes)| folder.write(path, bytes));
    folder
}

#[test]
fn every_format_gives_the_same_statements_and_items() {
    for (format, seed) in BankFormat::ALL.into_iter().zip(0..) {
        let company = demo::generate(&plan(seed));
        let last = company.plan.last();
        let plain = findings(&folder(company.files_through(last)).close(&last.to_string()));
        let other = findings(&folder(company.files_in_formats(last, format)).close(&last.to_string()));
        assert!(!plain.1.is_empty());
        assert_eq!(other, plain, "{format:?}");
    }
}

#[test]
fn lines_that_arrive_as_csv_and_again_as_ofx_count_once() {
    let company = demo::generate(&plan(5));
    let month = company.plan.first;
    let folder = folder(company.files_through(month));
    let once = findings(&folder.close(&month.to_string()));
    let again = BankFormat::Ofx.write(&Extract::of(&company.records.statements[0], month));
    folder.write(&format!("bank/{}-again.ofx", company.bank_accounts[0].name), again);
    assert_eq!(findings(&folder.close(&month.to_string())), once);
}
