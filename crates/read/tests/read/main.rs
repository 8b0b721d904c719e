//! Each format, read from small files written for the purpose, and from what the generator writes.

mod damage;
mod generated;
mod invoices;
mod ledgers;
mod notes;
mod printed;
mod printer;
mod samples;
mod standards;
mod tables;

use books::settings::Layout;
use books::{BankLine, Currency, Part, Problem};
use tieout_read::{Reading, Request};

fn request<'a>(name: &'a str, part: Option<Part>, layout: &'a Layout) -> Request<'a> {
    Request { name, file: 0, part, currency: Currency::UNSTATED, layout }
}

fn attempt(name: &str, part: Option<Part>, bytes: impl AsRef<[u8]>) -> Result<Reading, Vec<Problem>> {
    tieout_read::read(bytes.as_ref(), &request(name, part, &Layout::default()))
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Reading {
    attempt("file", None, bytes).unwrap()
}

/// Every refusal, as the user sees it.
#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> String {
    attempt("file", None, bytes).unwrap_err().iter().map(|problem| format!("{problem}\n")).collect()
}

fn lines(reading: &Reading) -> Vec<&BankLine> {
    reading.records.statements.iter().flat_map(|statement| &statement.lines).collect()
}

/// Each line's date and amount, from a file that has no problem.
#[track_caller]
fn booked(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let reading = read(bytes);
    assert_eq!((&reading.problems, &reading.unfit), (&vec![], &vec![]));
    lines(&reading).iter().map(|line| format!("{} {}", line.date, line.amount.plain())).collect()
}

#[track_caller]
fn assert_says(message: &str, words: &[&str]) {
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} not in: {message}");
}
