//! Times each reader on a small file and on one a hundred times larger: `cargo bench --bench readers`.
//!
//! Each file is read in a process of its own, so that its peak memory shows (on Linux).

#[path = "../tests/read/printer.rs"]
mod printer;

use std::process::Command;
use std::time::Instant;

use books::settings::Layout;
use books::{BankLine, Currency};
use demo::Plan;
use demo::formats::{BankFormat, Extract, general_ledger};
use tieout_read::Request;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    if let [_, flag, path] = &arguments[..]
        && flag == "--read"
    {
        return measure(path);
    }
    let folder = tempfile::tempdir().unwrap();
    println!("{:<14}{:>9}{:>9}{:>9}{:>11}{:>9}", "format", "records", "file MB", "ms", "ns/record", "peak MB");
    for bank_lines in [2_000, 200_000] {
        for (name, bytes) in files(bank_lines) {
            let path = folder.path().join(format!("{name} 2026-01"));
            std::fs::write(&path, bytes).unwrap();
            let output = Command::new(std::env::current_exe().unwrap()).arg("--read").arg(path).output().unwrap();
            print!("{name:<14}{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        }
    }
}

fn measure(path: &str) {
    let (bytes, layout) = (std::fs::read(path).unwrap(), Layout::default());
    let request = Request { name: path, file: 0, part: None, currency: Currency::UNSTATED, layout: &layout };
    let run = || {
        let start = Instant::now();
        let reading = tieout_read::read(&bytes, &request).unwrap();
        (start.elapsed(), reading.summary().records)
    };
    let first = run();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok());
    let (time, records) = first.min(run()).min(run());
    let (size, each) = (bytes.len() as f64 / 1e6, time.as_nanos() / records as u128);
    println!("{records:>9}{size:>9.1}{:>9.1}{each:>11}{:>9}", time.as_secs_f64() * 1e3, peak.unwrap_or(0) / 1000);
}

fn files(bank_lines: u32) -> Vec<(String, Vec<u8>)> {
    let plan = Plan { months: 1, history: 0, only: vec!["bank".into()], ..Plan::new(1) }.with_bank_lines(bank_lines);
    let (company, month) = (demo::generate(&plan), plan.first);
    let extract = Extract::of(&company.records.statements[0], month);
    let mut plain = company.files_through(month);
    let mut take = |start: &str| plain.remove(plain.iter().position(|(path, _)| path.starts_with(start)).unwrap()).1;
    let mut files = vec![("CSV bank".into(), take("bank/")), ("CSV ledger".into(), take("ledger/2026"))];
    files.push(("QuickBooks".into(), general_ledger(&company.name, &company.records, month, month)));
    files.extend(BankFormat::ALL.map(|format| (format!("{format:?}"), format.write(&extract).into())));
    files.push(("xlsx".into(), workbook(extract.lines)));
    let tenth = &extract.lines[..extract.lines.len() / 10];
    files.extend([("PDF".into(), pdf(tenth)), ("UBL".into(), invoice(tenth))]);
    files
}

fn workbook(lines: &[BankLine]) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["date", "description", "amount"]).unwrap();
    for (line, row) in lines.iter().zip(1..) {
        sheet.write_row(row, 0, [line.date.to_string(), line.description.to_string()]).unwrap();
        sheet.write(row, 2, line.amount.minor() as f64 / 100.0).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

fn pdf(lines: &[BankLine]) -> Vec<u8> {
    let row = |line: &BankLine| {
        format!("{}|{:.30}|{}", line.date, line.description.replace(['(', ')', '|'], ""), line.amount)
    };
    let pages: Vec<_> =
        lines.chunks(50).map(|lines| printer::page(&lines.iter().map(row).collect::<Vec<_>>())).collect();
    printer::pdf(&pages, None)
}

fn invoice(lines: &[BankLine]) -> Vec<u8> {
    let line = |line: &BankLine| {
        let amount = line.amount.plain();
        format!(
            "<InvoiceLine><LineExtensionAmount>{amount}</LineExtensionAmount><Item><Name>{}</Name></Item></InvoiceLine>\n",
            line.id
        )
    };
    let totals = "<LegalMonetaryTotal><TaxInclusiveAmount>1</TaxInclusiveAmount></LegalMonetaryTotal>";
    format!(
        "<Invoice><IssueDate>2026-01-31</IssueDate>{totals}{}</Invoice>",
        lines.iter().map(line).collect::<String>()
    )
    .into()
}
