//! Invented company names, and what banks do to them.

use books::{Text, format_text};
use fastrand::Rng;
use rustc_hash::FxHashSet;

use crate::style::pick;

/// No two syllables share their consonants, nor do two endings, so names still differ without their vowels.
const SYLLABLES: [&str; 40] = [
    "bal", "ben", "bur", "cal", "cor", "dam", "del", "dun", "fal", "fer", "gan", "gil", "hal", "hes", "jar", "jun",
    "kem", "kin", "lan", "lom", "mar", "mel", "nar", "nes", "pel", "pon", "ril", "ros", "sal", "sun", "tam", "ter",
    "val", "ven", "wil", "wyn", "yar", "zan", "zel", "zor",
];
const ENDINGS: [&str; 12] = ["by", "dale", "ford", "gate", "holm", "ix", "low", "mere", "nook", "ra", "ven", "wick"];

/// Each trade with its usual abbreviation.
const TRADES: [(&str, &str); 20] = [
    ("Associates", "ASSOC"),
    ("Brothers", "BROS"),
    ("Chemicals", "CHEM"),
    ("Construction", "CONSTR"),
    ("Distribution", "DIST"),
    ("Electrical", "ELEC"),
    ("Engineering", "ENGRG"),
    ("Furniture", "FURN"),
    ("Hardware", "HDWE"),
    ("International", "INTL"),
    ("Laboratories", "LABS"),
    ("Management", "MGMT"),
    ("Manufacturing", "MFG"),
    ("Packaging", "PKG"),
    ("Printing", "PRTG"),
    ("Properties", "PROP"),
    ("Services", "SVCS"),
    ("Technologies", "TECH"),
    ("Transport", "TRANS"),
    ("Wholesale", "WHSL"),
];

/// Gives out names whose first words all differ.
#[derive(Default)]
pub struct Names {
    taken: FxHashSet<Text>,
}

impl Names {
    /// A made-up word. It grows a syllable when eight draws in a row are taken.
    pub fn word(&mut self, rng: &mut Rng) -> Text {
        let mut rng = rng.fork();
        let mut draws = 0;
        loop {
            let mut word: Text = (0..2 + draws / 8).map(|_| pick(&mut rng, &SYLLABLES)).collect();
            word.push_str(pick(&mut rng, &ENDINGS));
            word[..1].make_ascii_uppercase();
            if self.taken.insert(word.clone()) {
                return word;
            }
            draws += 1;
        }
    }

    pub fn company(&mut self, rng: &mut Rng, legal_forms: &[(&str, &str)]) -> Text {
        format_text!("{} {} {}", self.word(rng), pick(rng, &TRADES).0, pick(rng, legal_forms).0)
    }
}

/// The name of a sister company: the same first word and legal form, in the next trade.
pub fn namesake(name: &str) -> Text {
    let place = TRADES.iter().position(|(trade, _)| name.contains(trade)).unwrap_or_default();
    name.replace(TRADES[place].0, TRADES[(place + 1) % TRADES.len()].0).into()
}

/// How a bank writes a name. Every way keeps the consonants of its first word.
#[derive(Clone, Copy)]
pub enum Spelling {
    Full,
    Truncated,
    NoVowels,
    RunTogether,
    Abbreviated,
    OtherLegalForm,
}

impl Spelling {
    pub const MANGLED: [Self; 5] =
        [Self::Truncated, Self::NoVowels, Self::RunTogether, Self::Abbreviated, Self::OtherLegalForm];

    pub fn of(self, name: &str, legal_forms: &[(&str, &str)]) -> String {
        let (word, rest) = name.split_once(' ').unwrap_or((name, ""));
        let (trade, form) = rest.split_once(' ').unwrap_or((rest, ""));
        let spelt = match self {
            Self::Full => name.to_owned(),
            Self::Truncated => name.chars().take(word.len().max(16)).collect(),
            Self::NoVowels if name.len().is_multiple_of(2) => format!("{} {trade}", without_vowels(word)),
            Self::NoVowels => format!("{word} {} {form}", without_vowels(trade)),
            Self::RunTogether => format!("{word}{trade}"),
            Self::Abbreviated => format!("{word} {}", other_way(&TRADES, trade)),
            Self::OtherLegalForm => format!("{word} {trade} {}", other_way(legal_forms, form)),
        };
        spelt.trim_end().to_uppercase()
    }
}

fn without_vowels(word: &str) -> String {
    word.chars().filter(|letter| !"aeiou".contains(*letter)).collect()
}

fn other_way<'a>(pairs: &[(&'a str, &'a str)], text: &'a str) -> &'a str {
    pairs.iter().find(|(usual, _)| *usual == text).map_or(text, |(_, other)| other)
}
