//! Splits a line's text into words and references.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Text past this many bytes is not read. It leaves room for a batch that lists its invoices.
const LONGEST_TEXT: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Not in the vocabulary, so perhaps part of a name.
    Name,
    Legal,
    Cheque,
    Fee,
    Upkeep,
    Interest,
    Return,
    Transfer,
    Batch,
    Plain,
}

#[derive(Default)]
struct Vocabulary {
    words: FxHashMap<&'static [u8], Class>,
    /// The last parts of compound words.
    endings: Vec<(&'static [u8], Class)>,
}

impl Vocabulary {
    fn class(&self, word: &[u8]) -> Class {
        let compound =
            || self.endings.iter().find(|(ending, _)| ending.last() == word.last() && word.ends_with(ending));
        let listed = self.words.get(word).or_else(|| compound().map(|(_, class)| class));
        listed.copied().unwrap_or(if word.len() == 1 { Class::Plain } else { Class::Name })
    }
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let (mut vocabulary, mut class) = (Vocabulary::default(), Class::Plain);
    vocabulary.words.extend(crate::legal_forms::LEGAL_FORMS.map(|form| (form.as_bytes(), Class::Legal)));
    let lines = include_str!("vocabulary.txt").lines().filter(|line| !line.starts_with('#'));
    for word in lines.flat_map(str::split_whitespace) {
        match word {
            "[cheque]" => class = Class::Cheque,
            "[fee]" => class = Class::Fee,
            "[upkeep]" => class = Class::Upkeep,
            "[interest]" => class = Class::Interest,
            "[return]" => class = Class::Return,
            "[transfer]" => class = Class::Transfer,
            "[batch]" => class = Class::Batch,
            "[plain]" => class = Class::Plain,
            _ if word.starts_with('*') => vocabulary.endings.push((&word.as_bytes()[1..], class)),
            _ => _ = vocabulary.words.insert(word.as_bytes(), class),
        }
    }
    vocabulary
});

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// A token with digits in it. `INV-0042`, `inv 42` and `INV42` have the same core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The number itself where it is one, else a hash.
    pub core: u64,
    /// A hash of the letters in front; 0 for none.
    pub prefix: u32,
    /// Without a prefix, the same hash of the word before it, which may be one typed with a space.
    pub word_before: u32,
    /// Characters in the core, leading zeros apart.
    pub length: u8,
    pub numeric: bool,
    /// It follows a word for cheque.
    pub of_cheque: bool,
}

impl Reference {
    fn of(token: &[u8]) -> Option<Self> {
        let core = token.iter().copied().filter(|byte| is_part(*byte)).skip_while(|byte| *byte == b'0');
        let (length, numeric) =
            core.clone().fold((0_usize, true), |(length, all), byte| (length + 1, all && byte.is_ascii_digit()));
        let numeric = numeric && length <= 18;
        let core = match numeric {
            true => core.fold(0, |number, digit| number * 10 + u64::from(digit - b'0')),
            false => hash(core.collect::<SmallVec<[u8; 32]>>().as_slice()),
        };
        (length > 0).then_some(Self {
            core,
            prefix: 0,
            word_before: 0,
            length: length.min(255) as u8,
            numeric,
            of_cheque: false,
        })
    }

    pub fn is_bare_number(&self) -> bool {
        self.numeric && self.prefix == 0
    }
}

/// A text in capitals, without accents or punctuation.
#[derive(Clone, Debug, Default)]
pub struct Words {
    letters: SmallVec<[u8; 64]>,
    /// Where each word ends in `letters`.
    words: SmallVec<[(u16, Class); 12]>,
    pub references: SmallVec<[Reference; 2]>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = Self::default();
        words.read(text);
        words
    }

    /// Adds the words and references of `text`.
    pub fn read(&mut self, text: &str) {
        let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
        let mut plain: SmallVec<[u8; 128]> = if text.is_ascii() {
            SmallVec::from_slice(text.as_bytes())
        } else {
            let letters = text.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_uppercase);
            let spaced = letters.map(|c| if c.is_ascii() || c.is_alphanumeric() { c } else { ' ' });
            spaced.collect::<String>().bytes().take(LONGEST_TEXT).collect()
        };
        plain.make_ascii_uppercase();
        let mut at = 0;
        while let Some(start) = plain[at..].iter().position(|byte| is_part(*byte)).map(|skipped| at + skipped) {
            at = run_end(&plain, start);
            let letters = plain[start..at].iter().take_while(|byte| !byte.is_ascii_digit()).count();
            if start + letters < at {
                at = self.read_reference(&plain, start, start + letters);
            } else if at - start <= 4 && joins_digits(&plain, at, b"-_#") {
                let (word, rest) = (&plain[start..at], at + 1);
                at = self.push_reference(&plain, word, rest);
            } else {
                self.push_word(&plain[start..at]);
            }
        }
    }

    /// Reads a run that has letters and then digits. Many letters are a word with a number stuck to it.
    fn read_reference(&mut self, plain: &[u8], start: usize, digits: usize) -> usize {
        if digits - start <= 4 {
            return self.push_reference(plain, &plain[start..digits], digits);
        }
        self.push_word(&plain[start..digits]);
        self.push_reference(plain, &[], digits)
    }

    fn push_word(&mut self, word: &[u8]) {
        self.letters.extend_from_slice(word);
        self.words.push((self.letters.len() as u16, VOCABULARY.class(word)));
    }

    fn push_reference(&mut self, plain: &[u8], mut prefix: &[u8], start: usize) -> usize {
        let classes = || self.words.iter().rev().map(|(_, class)| *class);
        let (follows_cheque, mut of_cheque) =
            (classes().next() == Some(Class::Cheque), classes().take(3).any(|it| it == Class::Cheque));
        let is_cheque = !prefix.is_empty() && VOCABULARY.words.get(prefix) == Some(&Class::Cheque);
        if is_cheque {
            self.push_word(prefix);
            (prefix, of_cheque) = (&[], true);
        }
        // What follows a cheque's number is the bank's own trace number.
        let mut end = run_end(plain, start);
        while joins_digits(plain, end, b"-/._")
            && !(is_cheque || follows_cheque && prefix.is_empty() && end - start > 2)
        {
            end = run_end(plain, end + 1);
        }
        if prefix.is_empty() && is_date_or_amount(&plain[start..end]) {
            return end;
        }
        let word_before =
            self.len().checked_sub(1).filter(|_| prefix.is_empty()).map_or(0, |last| prefix_hash(self.word(last)));
        let reference =
            |token| Some(Reference { prefix: prefix_hash(prefix), word_before, of_cheque, ..Reference::of(token)? });
        self.references.extend(reference(&plain[start..end]));
        // `2026 0042` may be `2026-0042`.
        if end - start <= 4 && joins_digits(plain, end, b" ") {
            self.references.extend(reference(&plain[start..run_end(plain, end + 1)]));
        }
        end
    }

    /// Takes the words whose hashes are in `usual` for the bank's own.
    pub fn with_usual(mut self, usual: &FxHashSet<u64>) -> Self {
        for at in (0..self.len()).filter(|_| !usual.is_empty()) {
            if self.class(at) == Class::Name && usual.contains(&hash(self.word(at))) {
                self.words[at].1 = Class::Plain;
            }
        }
        self
    }

    pub fn says(&self, wanted: &[&str]) -> bool {
        self.iter().any(|(word, _)| wanted.iter().any(|it| it.as_bytes() == word))
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn word(&self, at: usize) -> &[u8] {
        &self.letters[self.start(at)..self.words[at].0.into()]
    }

    pub fn class(&self, at: usize) -> Class {
        self.words[at].1
    }

    /// The letters of word `at` and of all that follow.
    pub fn letters_from(&self, at: usize) -> &[u8] {
        &self.letters[self.start(at)..]
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], Class)> + Clone {
        (0..self.len()).map(|at| (self.word(at), self.class(at)))
    }

    pub fn has(&self, class: Class) -> bool {
        self.words.iter().any(|(_, its)| *its == class)
    }

    /// The words that may be a name.
    pub fn unknown(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.iter().filter(|(_, class)| *class == Class::Name).map(|(word, _)| word)
    }

    /// The words that `keep` accepts, as a text of their own.
    pub fn only(&self, keep: impl Fn(usize) -> bool) -> Self {
        let mut kept = Self::default();
        (0..self.len()).filter(|&at| keep(at)).for_each(|at| kept.push_word(self.word(at)));
        kept
    }

    pub fn joined(&self) -> String {
        self.iter().map(|(word, _)| String::from_utf8_lossy(word)).collect::<Vec<_>>().join(" ")
    }

    fn start(&self, at: usize) -> usize {
        at.checked_sub(1).map_or(0, |before| self.words[before].0.into())
    }
}

fn prefix_hash(letters: &[u8]) -> u32 {
    if letters.is_empty() { 0 } else { hash(letters) as u32 | 1 }
}

fn is_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

fn run_end(plain: &[u8], start: usize) -> usize {
    start + plain[start..].iter().take_while(|byte| is_part(**byte)).count()
}

/// Whether one of `joiners` stands at `at` with a digit right behind it.
fn joins_digits(plain: &[u8], at: usize, joiners: &[u8]) -> bool {
    matches!(plain.get(at..at + 2), Some([joiner, next]) if joiners.contains(joiner) && next.is_ascii_digit())
}

/// `2026-01-31`, `01/26` or `12.50`: unrelated lines share these.
fn is_date_or_amount(token: &[u8]) -> bool {
    let is_year = |part: &[u8]| part.len() == 4 && part.starts_with(b"20");
    let mut parts = token.split(|byte| !is_part(*byte));
    token.iter().any(|byte| !is_part(*byte)) && parts.all(|part| part.len() <= 2 || is_year(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cores(text: &str) -> Vec<u64> {
        Words::of(text).references.iter().map(|reference| reference.core).collect()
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
            let reference = Words::of(text).references[0];
            assert!(reference.of_cheque && reference.is_bare_number() && reference.core == 512, "{text}");
        }
    }

    #[test]
    fn accents_and_case_do_not_matter() {
        assert_eq!(Words::of("Überweisung: Café Weiß").joined(), "UBERWEISUNG CAFE WEISS");
    }
}
