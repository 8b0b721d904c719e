//! The formats that banks agree on.

pub mod bai2;
pub mod camt;
pub mod mt940;
pub mod ofx;

use books::{BankLine, Currency, Text};

use crate::job::Job;

/// Whether a file's lines run from the newest to the oldest.
pub fn is_newest_first(lines: &[BankLine]) -> bool {
    let steps = || lines.windows(2).map(|pair| pair[0].date.cmp(&pair[1].date));
    steps().filter(|step| step.is_gt()).count() > steps().filter(|step| step.is_lt()).count()
}

fn put_oldest_first(lines: &mut [BankLine]) {
    if is_newest_first(lines) {
        lines.reverse();
    }
    lines.sort_by_key(|line| line.date);
}

/// The currency of a code. One that is no longer in use, such as DEM, counts as none.
fn currency(code: &str, job: &Job) -> Currency {
    code.parse().unwrap_or(job.request.currency)
}

/// A reference, unless it is one of the ways to say that there is none.
fn reference(text: &str) -> Text {
    let text = text.trim();
    let is_none = ["NONREF", "NOTPROVIDED", "NOT PROVIDED", "NOREF"].iter().any(|none| text.eq_ignore_ascii_case(none));
    if is_none || text.bytes().all(|byte| byte == b'0') { Text::default() } else { text.into() }
}

/// Each line of a text with its number. Lines end in LF, CRLF or CR.
fn numbered_lines(text: &str) -> impl Iterator<Item = (&str, u32)> {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')).zip(1..)
}
