//! How well a bank's rendering of a name fits the name in the books.
//!
//! Banks cut names short, drop vowels and letters, and run words together, but they keep the order of the letters.

use super::spelling::Name;
use super::text::Words;
use super::vocabulary::Class;

/// Higher is better. It ranks the parties that one text might name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likeness {
    pub grade: Grade,
    /// Letters of the text that the name accounts for.
    pub letters: u16,
    /// Consonants of the name that the text leaves out, negated.
    complete: i16,
}

impl Likeness {
    /// A name spelled out in full.
    pub fn exact(letters: usize) -> Self {
        Self { grade: Grade::Whole, letters: letters as u16, complete: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// Initials, or one word in common.
    Faint,
    /// The first word alone, of a name that has more.
    FirstWord,
    Abbreviated,
    Whole,
}

#[inline]
pub fn is_consonant(letter: &u8) -> bool {
    static CONSONANTS: [bool; 256] = {
        let mut all = [true; 256];
        (all[b'A' as usize], all[b'E' as usize], all[b'I' as usize], all[b'O' as usize], all[b'U' as usize]) =
            (false, false, false, false, false);
        all
    };
    CONSONANTS[usize::from(*letter)]
}

/// Whether the letters of `word` stand in `name` in their order.
pub fn is_spelled_from(word: &[u8], name: &[u8]) -> bool {
    let mut rest = name.iter();
    word.iter().all(|letter| rest.any(|it| it == letter))
}

/// A place in a name: a word and a letter in it.
#[derive(Clone, Copy, Default)]
struct Cursor {
    word: usize,
    letter: usize,
    /// Consonants passed over in the first word, and in all.
    skipped_first: u16,
    skipped: u16,
    /// The first word kept its last consonant, as `NATL` does. `FERN` may be a name of its own beside Fernhill.
    first_contracted: bool,
}

impl Cursor {
    fn skip(&mut self, letters: &[u8]) {
        let consonants = letters.iter().filter(|letter| is_consonant(letter)).count() as u16;
        self.skipped += consonants;
        self.skipped_first += if self.word == 0 { consonants } else { 0 };
    }

    /// Moves past the letters of `word`.
    fn spell(mut self, name: &Name, mut word: &[u8]) -> Option<Self> {
        let mut begins_word = true;
        while let Some((letter, rest)) = word.split_first() {
            self = self.advance(name, *letter, std::mem::take(&mut begins_word))?;
            let verbatim = name.word(self.word)[self.letter..].iter().zip(rest).take_while(|(a, b)| a == b).count();
            (self.letter, word) = (self.letter + verbatim, &rest[verbatim..]);
        }
        Some(self)
    }

    /// Moves past `letter`: within this word, or as the first sound of the next.
    #[inline]
    fn advance(mut self, name: &Name, letter: u8, begins_word: bool) -> Option<Self> {
        let rest = &name.word(self.word)[self.letter..];
        let next =
            (self.word + 1 < name.len() && self.letter > 0).then(|| sound(name.word(self.word + 1), letter)).flatten();
        let here = if self.letter == 0 { sound(rest, letter) } else { rest.iter().position(|it| *it == letter) };
        let cheap = |at: &usize| !rest[..*at].iter().any(is_consonant);
        let follows_umlaut =
            letter == b'E' && self.letter > 0 && b"AOU".contains(&name.word(self.word)[self.letter - 1]);
        match (here, next) {
            (_, None) if follows_umlaut && !here.as_ref().is_some_and(cheap) => {} // Ü written as UE
            (Some(at), _) if next.is_none() || !begins_word && cheap(&at) => {
                self.skip(&rest[..at]);
                self.letter += at + 1;
            }
            (_, Some(at)) => {
                self.skip(rest);
                self.first_contracted |= self.word == 0 && !rest.iter().any(is_consonant);
                (self.word, self.letter) = (self.word + 1, at + 1);
            }
            _ => return None,
        }
        Some(self)
    }
}

/// Where `letter` stands if it begins `word`, leading vowels aside.
fn sound(word: &[u8], letter: u8) -> Option<usize> {
    let at = word.iter().position(|it| *it == letter || is_consonant(it))?;
    (word[at] == letter).then_some(at)
}

/// How well the words of `text`, from word `start` on, spell `name`, and how many words that takes.
pub fn likeness(text: &Words, start: usize, name: &Name) -> Option<(Likeness, usize)> {
    let (mut cursor, mut letters, mut end) = (Cursor::default(), 0, start);
    while end < text.len() && name.len() > 0 {
        let word = text.word(end);
        let spell = |word: &[u8]| cursor.spell(name, word);
        let without_form = || LEGAL_ENDINGS.iter().find_map(|form| spell(word.strip_suffix(form.as_bytes())?));
        let without_article = || spell(word.strip_prefix(b"THE").filter(|_| end == start)?);
        match spell(word).or_else(without_form).or_else(without_article) {
            // A bank's own word can be found inside a long name by chance.
            Some(next) if end == start || text.class(end) == Class::Name || next.skipped == cursor.skipped => {
                (cursor, letters) = (next, letters + word.len() as u16);
            }
            _ if end > start && matches!(word, b"AND" | b"OF" | b"THE" | b"UND" | b"ET") => {}
            _ => break,
        }
        end += 1;
    }
    // `AMERICAN EXPRESS` begins like American Airlines, and then says something else.
    let goes_astray = cursor.word + 1 < name.len() && end < text.len() && text.class(end) == Class::Name;
    let grade = grade(name, cursor, letters)?.min(if goes_astray { Grade::Faint } else { Grade::Whole });
    let unspoken = name.letters_from(cursor.word)[cursor.letter..].iter().filter(|it| is_consonant(it)).count();
    Some((Likeness { grade, letters, complete: -((cursor.skipped as usize + unspoken) as i16) }, end - start))
}

/// Legal forms as they stand at the end of a name with its spaces taken out.
const LEGAL_ENDINGS: [&str; 9] = ["INC", "LTD", "LLC", "CORP", "CO", "GMBH", "PLC", "PTYLTD", "LIMITED"];

fn grade(name: &Name, cursor: Cursor, letters: u16) -> Option<Grade> {
    if letters < 2 {
        return None;
    }
    let first_unspoken = if cursor.word == 0 { &name.word(0)[cursor.letter..] } else { &[] };
    let first_left = first_unspoken.iter().filter(|it| is_consonant(it)).count() as u16;
    let first_consonants = name.word(0).iter().filter(|it| is_consonant(it)).count() as u16;
    let first_whole = cursor.skipped_first + first_left == 0;
    let exact = cursor.word == 0 && usize::from(letters) == name.word(0).len();
    let cut_short = cursor.skipped == 0 && letters >= 8;
    Some(match (cursor.word, name.len()) {
        (0, 1) if exact || first_whole && letters >= 4 || cut_short => Grade::Whole,
        (0, _) if first_whole && letters >= 4 || cut_short => Grade::FirstWord,
        (0, _) if cursor.skipped == 0 && letters >= 5 => Grade::Faint,
        (0, _) => return None,
        _ if first_whole && letters >= 4 => Grade::Whole,
        _ if letters >= 6
            && cursor.first_contracted
            && (first_consonants - cursor.skipped_first) * 5 >= first_consonants * 2 =>
        {
            Grade::Abbreviated
        }
        _ if cursor.word + 1 == name.len() => Grade::Faint,
        _ => return None,
    })
}

/// The best that `name` does anywhere in `text`, allowing for words in another order and for a slip of one letter.
pub fn best_grade(text: &Words, name: &Name) -> Option<Grade> {
    let spelled = (0..text.len()).filter_map(|start| likeness(text, start, name)).map(|(it, _)| it.grade).max();
    let found = |word: &[u8]| text.unknown().any(|it| is_nearly(it, word));
    let wanted = name.unknown().count();
    let shared = match name.unknown().filter(|word| found(word)).count() {
        count if count == wanted && count >= 2 && !has_other_initials(text, name) => Some(Grade::Abbreviated),
        _ => name
            .unknown()
            .take(if wanted == 2 { 1 } else { 2 })
            .any(|it| it.len() >= 4 && found(it))
            .then_some(Grade::Faint),
    };
    spelled.max(shared)
}

/// `MR A PATEL` is not Mr R Patel.
fn has_other_initials(text: &Words, name: &Name) -> bool {
    let is_initial = |word: &&[u8]| word.len() == 1;
    let [said, own]: [Vec<_>; 2] = [
        text.iter().map(|(word, _)| word).filter(is_initial).collect(),
        name.iter().map(|(word, _)| word).filter(is_initial).collect(),
    ];
    !said.is_empty() && !own.is_empty() && said.iter().all(|initial| !own.contains(initial))
}

/// Equal, or long and apart by one letter added, dropped, changed or swapped with the next.
fn is_nearly(a: &[u8], b: &[u8]) -> bool {
    let same_start = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let (a_rest, b_rest) = (&a[same_start..], &b[same_start..]);
    let same_end = a_rest.iter().rev().zip(b_rest.iter().rev()).take_while(|(x, y)| x == y).count();
    match (&a_rest[..a_rest.len() - same_end], &b_rest[..b_rest.len() - same_end]) {
        ([], []) => true,
        ([] | [_], [] | [_]) => a.len() >= 6,
        ([p, q], [r, s]) => a.len() >= 6 && (p, q) == (s, r),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grade(text: &str, name: &str) -> Option<Grade> {
        best_grade(&Words::of(text), &Words::of(name).only(|_| true))
    }

    #[test]
    fn mangled_names_are_recognised() {
        for (text, name) in [
            ("ONLINE PMT TECHSOLNS INC CONF#780589", "Tech Solutions"),
            ("BACS HRBRVW ENGINEERING", "Harbourview Engineering"),
            ("FPI HARBOURVIEW ENGI REF 1", "Harbourview Engineering"),
            ("HARBOURVIEWENGLTD", "Harbourview Engineering"),
            ("AMZN MKTP", "Amazon"),
            ("SEPA MUELLER BAU", "Müller Bau"),
            ("PIKE AND SONS", "Pike & Sons"),
        ] {
            assert_eq!(grade(text, name), Some(Grade::Whole), "{text}");
        }
        assert_eq!(grade("NATL GRID", "National Grid"), Some(Grade::Abbreviated));
        assert_eq!(grade("HARBUORVIEW LOGISTICS", "Harbourview Logistics"), Some(Grade::Abbreviated));
        assert_eq!(grade("OKAFOR, MIRIAM", "Miriam Okafor"), Some(Grade::Abbreviated));
    }

    #[test]
    fn a_shared_trade_is_not_a_likeness() {
        assert_eq!(grade("ACH DEBIT LARKSPUR LOGISTICS", "Harbourview Logistics"), None);
        assert_eq!(grade("AMERICAN EXPRESS", "American Airlines"), Some(Grade::Faint));
        assert_eq!(grade("CITY OF BOSTON", "City of Austin"), Some(Grade::Faint));
        assert_eq!(grade("DEPOSIT", "Deepwater Positioning"), None);
    }
}
