//! Rows of cells. A row without quotes borrows its text, and is split only when it is read.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3};
use smallvec::SmallVec;
use wide::i8x16;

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

    pub fn split(&self) -> Split<'_> {
        self.cells().collect()
    }

    /// Puts the cells into `cells`, and says whether all are printable ASCII with single spaces between their words.
    /// Nearly every row is, and is then split 64 bytes at a time.
    #[inline]
    pub fn split_into<'a>(&'a self, cells: &mut Vec<&'a str>) -> bool {
        let (text, mut start, mut odd) = (&*self.text, 0, 0);
        let (mut after_space, mut after_separator) = (0, 1);
        cells.clear();
        for (block, base) in text.as_bytes().chunks(64).zip((0..).step_by(64)) {
            let [mut separators, spaces, unprintable] = marks(block, self.separator);
            let after_gap = (spaces | separators) << 1 | after_space | after_separator;
            odd |= unprintable & !separators | spaces & after_gap | separators & (spaces << 1 | after_space);
            (after_space, after_separator) = (spaces >> 63, separators >> 63);
            while separators != 0 {
                let at = base + separators.trailing_zeros() as usize;
                cells.push(&text[start..at]);
                (start, separators) = (at + 1, separators & (separators - 1));
            }
        }
        cells.push(&text[start..]);
        let is_tidy = odd == 0 && !text.ends_with(' ');
        if !is_tidy {
            cells.iter_mut().for_each(|cell| *cell = trimmed(cell));
        }
        is_tidy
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

/// For up to 64 bytes, one bit each: the separators, the spaces, and whatever is not printable ASCII.
#[inline]
fn marks(block: &[u8], separator: u8) -> [u64; 3] {
    let mut padded = [b'x'; 64];
    let whole = block.first_chunk::<64>().unwrap_or_else(|| {
        padded[..block.len()].copy_from_slice(block);
        &padded
    });
    let mut marks = [0; 3];
    for (bytes, shift) in whole.as_chunks::<16>().0.iter().zip([0, 16, 32, 48]) {
        let (bytes, each) =
            (i8x16::from_array(bytes.map(u8::cast_signed)), |byte: u8| i8x16::splat(byte.cast_signed()));
        let unprintable = bytes.simd_lt(each(b' ')) | bytes.simd_eq(each(0x7f));
        let found = [bytes.simd_eq(each(separator)), bytes.simd_eq(each(b' ')), unprintable];
        marks.iter_mut().zip(found).for_each(|(mark, found)| *mark |= u64::from(found.to_bitmask()) << shift);
    }
    marks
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_split_agrees_with_the_plain_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut tidy, mut untidy) = (0, 0);
        for _ in 0..5000 {
            let piece = |rng: &mut fastrand::Rng| match rng.u8(..100) {
                0 => rng.choice([" ", "é", "\t", "\u{7f}", "\u{a0}"]).unwrap(),
                _ => rng.choice(["ab", "c d", ",", "1.5", "x"]).unwrap(),
            };
            let text: String = (0..rng.usize(..120)).map(|_| piece(&mut rng)).collect();
            let (row, mut cells) = (Row { text: text.as_str().into(), separator: b',', line: 1 }, Vec::new());
            let is_tidy = row.split_into(&mut cells);
            assert_eq!(cells, row.cells().collect::<Vec<_>>(), "{text:?}");
            assert_eq!(is_tidy, text.split(',').all(crate::value::is_tidy), "{text:?}");
            *if is_tidy { &mut tidy } else { &mut untidy } += 1;
        }
        assert!(tidy > 500 && untidy > 500);
    }
}
