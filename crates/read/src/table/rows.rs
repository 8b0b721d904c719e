//! Rows of cells. A row without quotes borrows its text, and is split only when it is read.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3};
use smallvec::SmallVec;

/// Stands between the cells of a row that was put together here.
const UNIT_SEPARATOR: u8 = 0x1f;

pub type Split<'a> = SmallVec<[&'a str; 24]>;

#[derive(Clone)]
pub struct Row<'a> {
    text: Cow<'a, str>,
    separator: u8,
    pub line: u32,
}

impl Row<'_> {
    pub fn from_cells(line: u32, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut text = String::new();
        for cell in cells {
            text.extend(cell.as_ref().split(UNIT_SEPARATOR as char));
            text.push(UNIT_SEPARATOR as char);
        }
        text.pop();
        Self { text: text.into(), separator: UNIT_SEPARATOR, line }
    }

    /// The cells, trimmed.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let mut rest = Some(&*self.text);
        std::iter::from_fn(move || {
            let text = rest?;
            let end = text.bytes().position(|byte| byte == self.separator);
            rest = end.map(|end| &text[end + 1..]);
            Some(trimmed(&text[..end.unwrap_or(text.len())]))
        })
    }

    /// All the cells at once, which is quicker than one by one.
    #[inline]
    pub fn split(&self) -> Split<'_> {
        let (text, mut start, mut cells) = (&*self.text, 0, Split::new());
        for (at, byte) in text.bytes().enumerate() {
            if byte == self.separator {
                cells.push(trimmed(&text[start..at]));
                start = at + 1;
            }
        }
        cells.push(trimmed(&text[start..]));
        cells
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells().nth(column).unwrap_or_default()
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub fn is_blank(&self) -> bool {
        let starts_filled = self.text.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric);
        !starts_filled && self.filled().next().is_none()
    }

    /// The row as a message quotes it.
    pub fn quoted(&self) -> String {
        self.text.chars().take(200).map(|c| if c == UNIT_SEPARATOR as char { '|' } else { c }).collect()
    }
}

#[inline]
fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\0' | '\x1a')),
    }
}

/// The rows of separated text that are not blank. Lines end in LF, CRLF or CR.
pub fn split(text: &str, separator: u8) -> impl Iterator<Item = Row<'_>> {
    let (mut rest, mut line) = (text, 1);
    let rows = std::iter::from_fn(move || {
        let first_line = (!rest.is_empty()).then_some(line)?;
        let mut end = memchr3(b'\n', b'\r', b'"', rest.as_bytes()).unwrap_or(rest.len());
        let row = if rest.as_bytes().get(end) == Some(&b'"') {
            let (cells, length) = unquote_row(rest, separator);
            end = length;
            line += memchr::memchr_iter(b'\n', &rest.as_bytes()[..end]).count() as u32;
            Row { text: cells.into(), separator: UNIT_SEPARATOR, line: first_line }
        } else {
            Row { text: rest[..end].into(), separator, line: first_line }
        };
        rest = rest[end..].strip_prefix("\r\n").or(rest.get(end + 1..)).unwrap_or_default();
        line += 1;
        Some(row)
    });
    rows.filter(|row| !row.is_blank())
}

/// The cells of the row at the start of `text`, and its length there.
fn unquote_row(text: &str, separator: u8) -> (String, usize) {
    let bytes = text.as_bytes();
    let (mut cells, mut at) = (String::with_capacity(memchr2(b'\n', b'\r', bytes).unwrap_or(0)), 0);
    loop {
        // `="007"` is how exports keep a spreadsheet from dropping zeros.
        let opening = at + bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'=')).count();
        let quoted = (bytes.get(opening) == Some(&b'"')).then(|| closing_quote(&bytes[opening + 1..], separator));
        let inside = quoted.flatten().map(|length| &text[opening + 1..opening + 1 + length]);
        let from = inside.map_or(at, |inside| opening + inside.len() + 2);
        let end = memchr3(separator, b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |length| from + length);
        match inside {
            Some(inside) if inside.contains('"') => cells.push_str(&inside.replace("\"\"", "\"")),
            _ => cells.push_str(inside.unwrap_or(&text[at..end])),
        }
        if bytes.get(end) != Some(&separator) {
            return (cells, end);
        }
        cells.push(UNIT_SEPARATOR as char);
        at = end + 1;
    }
}

/// Where a quoted cell ends. A quote that is never properly closed is plain text, and swallows no rows.
fn closing_quote(bytes: &[u8], separator: u8) -> Option<usize> {
    const MAX_STRAY_QUOTES: usize = 8;
    let (mut at, mut strays) = (0, 0);
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) == Some(&b'"') {
            at += 2;
            continue;
        }
        let next = bytes[at + 1..].iter().find(|byte| **byte != b' ');
        let closes = next.is_none_or(|byte| [separator, b'\n', b'\r'].contains(byte));
        strays += usize::from(!closes);
        if strays > MAX_STRAY_QUOTES || strays > 0 && memchr2(b'\n', b'\r', &bytes[..at]).is_some() {
            return None;
        }
        if closes {
            return Some(at);
        }
        at += 1;
    }
}
