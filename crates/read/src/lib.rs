//! Bytes to records, with their source positions and proofs.
//!
//! A file is recognised by its content. Each format's reader fills a [`job::Job`]; statements are then proved
//! in one place, whatever their format.

mod archive;
mod job;
mod memo;
mod proof;
mod settings;
mod slack;
mod summary;
mod table;
mod value;
mod words;

use std::borrow::Cow;

use books::settings::Layout;
use books::{Currency, Part, Problem, Records};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use job::Job;
pub use settings::settings;
pub use slack::slack;
pub use summary::Summary;

pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// A file to read, and what the caller knows about it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The path that messages show. A month in it helps to settle ambiguous dates.
    pub name: &'a str,
    /// Goes into each record's `Origin`.
    pub file: u32,
    /// `None` works the part out from the content.
    pub part: Option<Part>,
    /// For amounts whose file names no currency. Ledger amounts are always in this one.
    pub currency: Currency,
    pub layout: &'a Layout,
}

/// What a file holds, and how it was read.
#[derive(Debug)]
pub struct Reading {
    pub part: Part,
    pub records: Records,
    /// Proofs that fail: balances or control totals that do not add up.
    pub problems: Vec<Problem>,
    /// Reasons why the file can be shown but must not be used in a close.
    pub unfit: Vec<Problem>,
    method: summary::Method,
}

/// Reads one file, or says everything that is wrong with it.
pub fn read(bytes: &[u8], request: &Request) -> Result<Reading, Vec<Problem>> {
    let mut job = Job::new(request);
    let outcome = read_any(bytes, &mut job);
    job.finish(outcome)
}

fn read_any(bytes: &[u8], job: &mut Job) -> Result<(), Problem> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let message = format!("the file is larger than {} MB", MAX_FILE_BYTES >> 20);
        return Err(job.problem(message, "export a shorter period into each file"));
    }
    if table::is_workbook(bytes) {
        return table::read_workbook(bytes, job);
    }
    let text = decode(bytes);
    if text.trim().is_empty() {
        return Err(job.problem("the file is empty", "export it again, or remove it"));
    }
    if text.bytes().take(1024).filter(|byte| *byte < 9).count() > 8 {
        let remedy = "export it as CSV, Excel, OFX, MT940, camt or BAI2; save text as UTF-8";
        return Err(job.problem("the file is neither text nor a format that tieout reads", remedy));
    }
    if memo::is_wanted(job) {
        return memo::read(&text, job);
    }
    table::read_text(&text, job)
}

/// The one place where bytes become text. The detector is slow, so it sees 64 kB from where ASCII ends.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let telling = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(16)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&telling[..telling.len().min(1 << 16)], telling.len() <= 1 << 16);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}
