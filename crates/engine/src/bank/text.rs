//! Splits a line's text into words and references.

use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use wide::i8x16;

use super::reference::{Reference, References};
use super::spelling::Spelling;
use super::vocabulary::{Class, VOCABULARY};
use crate::grouping::hash;

/// Text past this many bytes is not read. It leaves room for a batch that lists its invoices.
const LONGEST_TEXT: usize = 4000;
/// Text is read this many bytes at a time.
const BLOCK: usize = 16;

/// The words of a text, in capitals and without accents or punctuation. It can be cleared and used again.
#[derive(Clone, Debug, Default)]
pub struct Words {
    spelling: Spelling<Vec<u8>, Vec<(u16, Class)>>,
    hashes: Vec<u64>,
    /// One bit for each class that some word has.
    classes: u16,
    /// The text being read, in capitals and followed by a block of zeros.
    plain: Vec<u8>,
}

impl std::ops::Deref for Words {
    type Target = Spelling<Vec<u8>, Vec<(u16, Class)>>;

    fn deref(&self) -> &Self::Target {
        &self.spelling
    }
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = Self::default();
        words.read(text, &mut References::new());
        words
    }

    pub fn clear(&mut self) {
        self.spelling.letters.clear();
        self.spelling.words.clear();
        self.hashes.clear();
        self.classes = 0;
    }

    /// Adds the words of `text`, and puts its references into `found`.
    pub fn read(&mut self, text: &str, found: &mut References) {
        if text.is_empty() {
            return;
        }
        let mut plain = std::mem::take(&mut self.plain);
        let (length, mut at) = (make_plain(&text[..text.floor_char_boundary(LONGEST_TEXT)], &mut plain), 0);
        self.spelling.letters.reserve(length + BLOCK);
        while at < length {
            let start = at;
            at = run_end(&plain, start, letters);
            let (word, has_digits) = (&plain[start..at], plain[at].is_ascii_digit());
            if word.len() <= 4 && (has_digits || at > start && joins_digits(&plain, at, b"-_#")) {
                at = self.push_reference(&plain, word, at + usize::from(!has_digits), found);
            } else if at > start {
                let hash = hash(word);
                self.push_word(&plain[start..], word.len(), hash, VOCABULARY.class(word, hash));
                // Many letters are a word with a number stuck to it.
                at = if has_digits { self.push_reference(&plain, &[], at, found) } else { at };
            }
            at += 1;
        }
        self.plain = plain;
    }

    /// The word is the first `length` letters of `text`. Copying a whole block is quicker than copying just those.
    #[inline]
    fn push_word(&mut self, text: &[u8], length: usize, hash: u64, class: Class) {
        let Spelling { letters, words } = &mut self.spelling;
        let end = letters.len() + length;
        match text.first_chunk::<BLOCK>().filter(|_| length <= BLOCK) {
            Some(block) => letters.extend_from_slice(block),
            None => letters.extend_from_slice(&text[..length]),
        }
        letters.truncate(end);
        words.push((end as u16, class));
        self.hashes.push(hash);
        self.classes |= 1 << class as u16;
    }

    fn push_reference(&mut self, plain: &[u8], mut prefix: &[u8], start: usize, found: &mut References) -> usize {
        let (may_be_cheque, prefix_hash) = (self.has(Class::Cheque), (!prefix.is_empty()).then(|| hash(prefix)));
        let classes = || self.spelling.words.iter().rev().map(|(_, class)| *class);
        let (follows_cheque, mut of_cheque) = (
            may_be_cheque && classes().next() == Some(Class::Cheque),
            may_be_cheque && classes().take(3).any(|it| it == Class::Cheque),
        );
        let is_cheque = prefix_hash.is_some_and(|hash| VOCABULARY.listed(hash) == Some(Class::Cheque));
        if is_cheque {
            self.push_word(prefix, prefix.len(), hash(prefix), Class::Cheque);
            (prefix, of_cheque) = (&[], true);
        }
        // What follows a cheque's number is the bank's own trace number.
        let first_end = run_end(plain, start, letters_and_digits);
        let mut end = first_end;
        while joins_digits(plain, end, b"-/._")
            && !(is_cheque || follows_cheque && prefix.is_empty() && end - start > 2)
        {
            end = run_end(plain, end + 1, letters_and_digits);
        }
        if prefix.is_empty() && end > first_end && is_date_or_amount(&plain[start..end]) {
            return end;
        }
        if is_period(prefix, &plain[start..end]) {
            found.push(Reference::of_period(hash((prefix, &plain[start..end]))));
            return end;
        }
        let letters = prefix_hash.or(self.hashes.last().copied()).map_or(0, |hash| hash as u32 | 1);
        let mut push = |token| Reference::of(token, letters, !prefix.is_empty(), of_cheque).map(|it| found.push(it));
        push(&plain[start..end]);
        // `2026 0042` may be `2026-0042`.
        if end - start <= 4 && joins_digits(plain, end, b" ") {
            push(&plain[start..run_end(plain, end + 1, letters_and_digits)]);
        }
        end
    }

    /// Takes the words whose hashes are in `usual` for the bank's own.
    pub fn know_usual(&mut self, usual: &FxHashSet<u64>) {
        if self.has(Class::Name) && !usual.is_empty() {
            self.classes = 0;
            for ((_, class), hash) in self.spelling.words.iter_mut().zip(&self.hashes) {
                *class = if *class == Class::Name && usual.contains(hash) { Class::Plain } else { *class };
                self.classes |= 1 << *class as u16;
            }
        }
    }

    pub fn has(&self, class: Class) -> bool {
        self.classes >> class as u16 & 1 == 1
    }

    pub fn hashes(&self) -> &[u64] {
        &self.hashes
    }

    /// One hash of the words whose class is `wanted`; 0 for none.
    pub fn hash_of(&self, wanted: impl Fn(Class) -> bool) -> u64 {
        let words = self.spelling.words.iter().zip(&self.hashes);
        words.fold(0, |so_far, ((_, class), word)| if wanted(*class) { hash((so_far, word)) } else { so_far })
    }
}

/// Puts `text` into `plain`, and returns its length there.
fn make_plain(text: &str, plain: &mut Vec<u8>) -> usize {
    plain.clear();
    if text.is_ascii() {
        plain.extend_from_slice(text.as_bytes());
    } else {
        let letters = text.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_uppercase);
        let spaced = letters.map(|c| if c.is_ascii() || c.is_alphanumeric() { c } else { ' ' });
        plain.extend(spaced.collect::<String>().bytes().take(LONGEST_TEXT));
    }
    let length = plain.len();
    plain.extend_from_slice(&[0; BLOCK]);
    plain.as_chunks_mut::<BLOCK>().0.iter_mut().for_each(|block| *block = block.map(|byte| byte.to_ascii_uppercase()));
    length
}

pub fn is_part(byte: u8) -> bool {
    byte.is_ascii_uppercase() | byte.is_ascii_digit() | !byte.is_ascii()
}

fn between(bytes: i8x16, first: u8, last: u8) -> i8x16 {
    bytes.simd_gt(i8x16::splat(first.cast_signed() - 1)) & bytes.simd_lt(i8x16::splat(last.cast_signed() + 1))
}

fn letters(bytes: i8x16) -> i8x16 {
    between(bytes, b'A', b'Z') | bytes.simd_lt(i8x16::splat(0))
}

fn letters_and_digits(bytes: i8x16) -> i8x16 {
    letters(bytes) | between(bytes, b'0', b'9')
}

/// Where the run of `wanted` bytes from `start` ends.
#[inline]
fn run_end(plain: &[u8], mut start: usize, wanted: impl Fn(i8x16) -> i8x16) -> usize {
    while let Some(block) = plain[start..].first_chunk::<BLOCK>() {
        let length = wanted(i8x16::from_array(block.map(u8::cast_signed))).to_bitmask().trailing_ones() as usize;
        start += length;
        if length < BLOCK {
            break;
        }
    }
    start
}

/// Whether one of `joiners` stands at `at` with a digit right behind it.
fn joins_digits(plain: &[u8], at: usize, joiners: &[u8]) -> bool {
    matches!(plain.get(at..at + 2), Some([joiner, next]) if joiners.contains(joiner) && next.is_ascii_digit())
}

/// `2026-01-31`, `01/26` or `12.50`: unrelated lines share these.
fn is_date_or_amount(token: &[u8]) -> bool {
    let is_year = |part: &[u8]| part.len() == 4 && part.starts_with(b"20");
    token.split(|byte| !is_part(*byte)).all(|part| part.len() <= 2 || is_year(part))
}

/// `MAR26`, `Q1` or `WK12`: every tenant quotes the same.
fn is_period(prefix: &[u8], number: &[u8]) -> bool {
    const PERIODS: &str = "JAN FEB MAR APR MAY JUN JUNE JUL JULY AUG SEP SEPT OCT NOV DEC Q QTR WK WEEK KW FY";
    !prefix.is_empty() && is_date_or_amount(number) && PERIODS.split(' ').any(|period| period.as_bytes() == prefix)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn references(text: &str) -> References {
        let mut found = References::new();
        Words::default().read(text, &mut found);
        found
    }

    fn cores(text: &str) -> Vec<u64> {
        references(text).iter().map(|reference| reference.core).collect()
    }

    #[test]
    fn a_reference_is_the_same_however_it_is_punctuated() {
        for text in ["INV-0042", "inv 42", "Inv#042", "INV42", "invoice42"] {
            assert_eq!(cores(text), [42], "{text}");
        }
        assert_eq!(cores("payout tr_9f3a77"), cores("TR_9F3A77"));
        assert!(cores("INV 2026 0042").contains(&cores("INV/2026-0042")[0]));
        assert_eq!(cores("bill 26/1187 of 31.01.2026"), [261187]);
    }

    #[test]
    fn a_cheque_number_is_known_by_the_word_before_it() {
        for text in ["CHQ000512", "Cheque no. 512", "Check Paid #512", "CK-512", "CHQ#00512-730019"] {
            let reference = references(text)[0];
            assert!(reference.of_cheque && reference.is_bare_number() && reference.core == 512, "{text}");
        }
    }

    #[test]
    fn accents_and_case_do_not_matter() {
        assert_eq!(Words::of("Überweisung: Café Weiß").joined(), "UBERWEISUNG CAFE WEISS");
    }
}
