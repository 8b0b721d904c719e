//! What the generator writes reads back the same.

use books::settings::Layout;
use books::{LedgerLine, Part, Period};
use demo::formats::{BankFormat, Extract, general_ledger};
use demo::{Company, Plan};
use tieout_read::{Reading, Request};

use crate::{lines, request};

fn company(seed: u64) -> Company {
    demo::generate(&Plan { months: 1, history: 2, ..Plan::new(seed) })
}

fn read(company: &Company, name: &str, bytes: &[u8]) -> Reading {
    let reading =
        tieout_read::read(bytes, &Request { currency: company.currency, ..request(name, None, &Layout::default()) })
            .unwrap();
    assert_eq!((&reading.problems, &reading.unfit), (&vec![], &vec![]), "{name}, seed {}", company.plan.seed);
    reading
}

#[test]
fn statements_read_back_from_every_format() {
    for company in (0..4).map(company) {
        let statement = &company.records.statements[0];
        let shown = |line: &books::BankLine| {
            (line.id.clone(), line.date, line.amount, line.description.split_whitespace().collect::<Vec<_>>().join(" "))
        };
        for format in BankFormat::ALL {
            let reading = read(&company, "file", format.write(&Extract::of(statement, company.plan.first)).as_bytes());
            assert!(lines(&reading).into_iter().map(shown).eq(statement.lines.iter().map(shown)), "{format:?}");
            assert_eq!(reading.records.statements.last().unwrap().closing, statement.closing, "{format:?}");
        }
    }
}

#[test]
fn a_quickbooks_report_reads_back_as_debits_and_credits_in_balanced_entries() {
    for company in (0..6).map(company) {
        let (month, records) = (company.plan.first, &company.records);
        let mut found = read(&company, "file", &general_ledger(&company.name, records, month, month)).records;
        let name = |line: &LedgerLine| {
            records
                .accounts
                .iter()
                .find(|it| it.code == line.account)
                .map_or(line.account.clone(), |it| it.name.clone())
        };
        let sorted = |lines: &[LedgerLine]| {
            let mut shown: Vec<_> = lines
                .iter()
                .filter(|line| Period::of(line.date) == month)
                .map(|line| (line.date, name(line), line.amount))
                .collect();
            shown.sort();
            shown
        };
        assert!(sorted(&found.ledger) == sorted(&records.ledger), "seed {}", company.plan.seed);
        assert_eq!(found.brought_forward.iter().map(|it| it.amount.minor()).sum::<i128>(), 0);
        found.ledger.sort_by(|a, b| a.entry.cmp(&b.entry));
        for entry in found.ledger.chunk_by(|a, b| a.entry == b.entry) {
            assert!(
                !entry[0].entry.is_empty() && entry.iter().map(|line| line.amount.minor()).sum::<i128>() == 0,
                "{entry:?}"
            );
        }
    }
}

#[test]
fn each_plain_table_is_recognised_as_its_part_by_content_alone() {
    let company = company(1);
    for (path, bytes) in
        company.files_through(company.plan.first).into_iter().filter(|(path, _)| path.ends_with(".csv"))
    {
        let reading = read(&company, "2026-01.csv", &bytes);
        assert_eq!(Some(reading.part), Part::ALL.into_iter().find(|part| path.starts_with(part.name())), "{path}");
        assert_eq!(reading.summary().records, bytes.iter().filter(|byte| **byte == b'\n').count() - 1, "{path}");
    }
}
