//! Bytes to records, with their source positions and proofs.
//!
//! A file is recognised by its content. Each format's reader fills a [`job::Job`]; statements are then proved
//! in one place, whatever their format.

mod archive;
mod invoice;
mod job;
mod markup;
mod memo;
mod pdf;
mod proof;
mod settings;
mod slack;
mod statement;
mod summary;
mod table;
mod value;
mod words;

use std::borrow::Cow;

use books::settings::Layout;
use books::{Currency, Part, Problem, Records};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use job::Job;
pub use settings::{layout_fields, settings};
pub use slack::slack;
use statement::{bai2, camt, mt940, ofx};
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
    if pdf::is_pdf(bytes) {
        return guarded(job, |job| pdf::read(bytes, job));
    }
    if table::is_workbook(bytes) && !memo::is_wanted(job) {
        return guarded(job, |job| table::read_workbook(bytes, job));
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
    let head = text.trim_start();
    match &head[..head.floor_char_boundary(1 << 13)] {
        head if ofx::is_ofx(head) => ofx::read(&text, job),
        head if bai2::is_bai2(head) => bai2::read(&text, job),
        head if mt940::is_mt940(head) => mt940::read(&text, job),
        head if table::is_html(head) => table::read_html(&text, job),
        head if head.starts_with('<') && markup::tags(head).nth(1).is_some()
            || head.starts_with("<?xml")
            || head.starts_with("<!--") =>
        {
            read_xml(&text, job)
        }
        _ => table::read_text(&text, job),
    }
}

fn read_xml(text: &str, job: &mut Job) -> Result<(), Problem> {
    let xml = markup::Xml::parse(text, job)?;
    // The document may stand inside an envelope.
    for node in xml.document.descendants() {
        if let Some(syntax) = invoice::syntax(node) {
            return invoice::read(&xml, node, syntax, job);
        } else if camt::format(node).is_some() {
            return camt::read(&xml, job);
        }
    }
    let problem = job.problem(
        "the XML is neither a camt statement nor a UBL or CII invoice",
        "export it in one of these formats, or as CSV",
    );
    Err(problem.found(xml.document.root_element().tag_name().name()))
}

/// Runs a reader whose library can panic on a damaged file.
fn guarded(job: &mut Job, read: impl FnOnce(&mut Job) -> Result<(), Problem>) -> Result<(), Problem> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(job)));
    outcome.unwrap_or_else(|_| Err(job.problem("the file is damaged", "export it again")))
}

/// The one place where bytes become text. The detector is slow, so it sees 64 kB from about where ASCII ends.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let ascii: usize = bytes.chunks(1 << 10).take_while(|block| block.is_ascii()).map(<[u8]>::len).sum();
    let telling = &bytes[ascii.saturating_sub(16)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&telling[..telling.len().min(1 << 16)], telling.len() <= 1 << 16);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}
