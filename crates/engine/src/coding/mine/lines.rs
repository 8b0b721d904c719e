//! Costs as numbers: every line is filed under twenty keys, and each key's value is a cell.

use std::hash::Hash;
use std::ops::Range;

use books::{Period, Text, day_number};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::coding::history::Cost;
use crate::coding::words::{telling_words, vendor_key};

/// What the lines of one cell share. A unit is an entity and a department together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Vendor,
    VendorEntity,
    VendorUnit,
    VendorAmount,
    VendorUnitAmount,
    VendorSize,
    VendorUnitSize,
    VendorPhrase,
    VendorUnitPhrase,
    VendorText,
    /// The pattern of letters, digits and signs that a description starts with, which tells kinds of reference apart.
    VendorShape,
    /// The line's place by size among the vendor's like lines of that day, which tells a charge from the levy on it.
    VendorRank,
    Unit,
    UnitSize,
    Size,
    // A line has several cells of each key below, one for each word, and the most telling one speaks for it.
    VendorWord,
    UnitWord,
    Word,
    UnitNameWord,
    NameWord,
}

impl Key {
    /// Whether the key's cells each hold one vendor's lines.
    pub fn is_vendors(key: usize) -> bool {
        key <= Self::VendorRank as usize || key == Self::VendorWord as usize
    }
}

pub const KEYS: usize = Key::NameWord as usize + 1;
pub const SINGLE_KEYS: usize = Key::VendorWord as usize;
/// The cell of a key that does not apply. It stays empty.
pub const NO_CELL: u32 = 0;
/// The words of a description or a name that are counted.
pub const MAX_WORDS: usize = 8;

pub struct Line {
    pub day: i32,
    pub month: Period,
    pub vendor: u32,
    pub account: u32,
    /// In minor units, without its sign.
    pub size: i64,
    pub credit: bool,
    /// How many lines the vendor has on this day.
    pub batch: u32,
    pub cells: [u32; SINGLE_KEYS],
    pub words: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct WordCell {
    pub key: Key,
    pub cell: u32,
    pub word: u32,
}

/// Gives each distinct value the next number.
pub struct Numbers<T>(FxHashMap<T, u32>);

impl<T> Default for Numbers<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Hash + Eq> Numbers<T> {
    fn of(&mut self, value: T) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(value).or_insert(next)
    }

    fn into_values(self) -> Vec<T> {
        let mut values: Vec<_> = self.0.into_iter().collect();
        values.sort_unstable_by_key(|(_, number)| *number);
        values.into_iter().map(|(value, _)| value).collect()
    }
}

/// One line for each cost, in the same order.
pub struct Lines<'a> {
    pub lines: Vec<Line>,
    pub word_cells: Vec<WordCell>,
    pub cells: usize,
    pub accounts: Vec<&'a str>,
    /// By `vendor_key`.
    pub vendors: Vec<Text>,
    pub words: Vec<Text>,
    /// For each word, a few of the accounts that have a word with the same stem in their name.
    pub named_accounts: Vec<SmallVec<[u32; 2]>>,
}

#[derive(Default)]
struct Filer<'a> {
    cells: [FxHashMap<(u32, i64), u32>; KEYS],
    last_cell: u32,
    word_cells: Vec<WordCell>,
    accounts: Numbers<&'a str>,
    vendors: Numbers<Text>,
    entities: Numbers<&'a str>,
    units: Numbers<(&'a str, &'a str)>,
    words: Numbers<Text>,
    phrases: Numbers<Vec<u32>>,
    names: FxHashMap<&'a str, Read>,
    descriptions: FxHashMap<&'a str, Read>,
    word_lists: Vec<u32>,
}

/// A name or a description, read once however often it comes.
#[derive(Clone)]
struct Read {
    text: u32,
    /// The vendor that a name stands for, or the phrase that a description's words make.
    meaning: u32,
    words: Range<usize>,
}

impl<'a> Lines<'a> {
    pub fn of(costs: &[Cost<'a>], departments: bool) -> Self {
        let mut filer = Filer::default();
        let mut lines: Vec<Line> = costs.iter().map(|cost| filer.file(cost, departments)).collect();
        filer.rank(&mut lines);
        let (accounts, words) = (filer.accounts.into_values(), filer.words.into_values());
        Self {
            named_accounts: named_accounts(&accounts, &words),
            lines,
            word_cells: filer.word_cells,
            cells: filer.last_cell as usize + 1,
            accounts,
            vendors: filer.vendors.into_values(),
            words,
        }
    }

    pub fn words_of(&self, line: &Line) -> &[WordCell] {
        &self.word_cells[line.words.start as usize..line.words.end as usize]
    }
}

fn named_accounts(accounts: &[&str], words: &[Text]) -> Vec<SmallVec<[u32; 2]>> {
    let stem = |word: &str| word.trim_end_matches('s').chars().take(5).collect::<Text>();
    let mut by_stem: FxHashMap<Text, SmallVec<[u32; 2]>> = FxHashMap::default();
    for (account, name) in accounts.iter().enumerate() {
        telling_words(name).for_each(|word| by_stem.entry(stem(&word)).or_default().push(account as u32));
    }
    words
        .iter()
        .map(|word| by_stem.get(&stem(word)).filter(|named| named.len() <= 8).cloned().unwrap_or_default())
        .collect()
}

fn shape(description: &str) -> i64 {
    let class = |byte: u8| match byte {
        b'0'..=b'9' => 1,
        b' ' => 2,
        _ if byte.is_ascii_punctuation() => 3,
        _ => 4,
    };
    description
        .bytes()
        .take(12)
        .map(class)
        .fold(0, |shape, class| if class == 4 && shape % 5 == 4 { shape } else { shape * 5 + class })
}

impl Line {
    pub fn cell(&self, key: Key) -> u32 {
        self.cells[key as usize]
    }
}

impl<'a> Filer<'a> {
    fn cell(&mut self, key: Key, within: u32, detail: impl Into<i64>) -> u32 {
        *self.cells[key as usize].entry((within, detail.into())).or_insert_with(|| {
            self.last_cell += 1;
            self.last_cell
        })
    }

    fn list_words(&mut self, text: &str) -> Range<usize> {
        let start = self.word_lists.len();
        for word in telling_words(text).take(MAX_WORDS) {
            let word = self.words.of(word);
            if !self.word_lists[start..].contains(&word) {
                self.word_lists.push(word);
            }
        }
        start..self.word_lists.len()
    }

    fn name(&mut self, name: &'a str) -> Read {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let key = vendor_key(name);
            let read =
                Read { text: self.names.len() as u32, words: self.list_words(&key), meaning: self.vendors.of(key) };
            self.names.insert(name, read.clone());
            read
        })
    }

    fn description(&mut self, text: &'a str) -> Read {
        self.descriptions.get(text).cloned().unwrap_or_else(|| {
            let words = self.list_words(text);
            let meaning = self.phrases.of(self.word_lists[words.clone()].to_vec());
            let read = Read { text: self.descriptions.len() as u32, meaning, words };
            self.descriptions.insert(text, read.clone());
            read
        })
    }

    fn file(&mut self, cost: &Cost<'a>, departments: bool) -> Line {
        let (name, description) = (self.name(cost.vendor), self.description(cost.description));
        let (size, credit) = (cost.size(), cost.amount.is_negative());
        let band = size.max(1).ilog2();
        let (unit, entity) = (
            self.units.of((cost.entity, if departments { cost.department } else { "" })),
            self.entities.of(cost.entity),
        );
        let (vendor, unit) = (self.cell(Key::Vendor, name.meaning, 0), self.cell(Key::Unit, unit, 0));
        let both = self.cell(Key::VendorUnit, vendor, unit);

        let mut cells = [NO_CELL; SINGLE_KEYS];
        (cells[Key::Vendor as usize], cells[Key::Unit as usize], cells[Key::VendorUnit as usize]) =
            (vendor, unit, both);
        for (key, within, detail, applies) in [
            (Key::VendorEntity, vendor, entity.into(), !cost.entity.is_empty()),
            (Key::VendorAmount, vendor, size, true),
            (Key::VendorUnitAmount, both, size, true),
            (Key::VendorSize, vendor, band.into(), true),
            (Key::VendorUnitSize, both, band.into(), true),
            (Key::VendorPhrase, vendor, description.meaning.into(), true),
            (Key::VendorUnitPhrase, both, description.meaning.into(), true),
            (Key::VendorText, vendor, description.text.into(), !cost.description.is_empty()),
            (Key::VendorShape, both, shape(cost.description), !cost.description.is_empty()),
            (Key::UnitSize, unit, band.into(), true),
            (Key::Size, NO_CELL, (band / 3).into(), true),
        ] {
            if applies {
                cells[key as usize] = self.cell(key, within, detail);
            }
        }
        let first_word = self.word_cells.len() as u32;
        for (key, within, words) in [
            (Key::VendorWord, vendor, &description.words),
            (Key::UnitWord, unit, &description.words),
            (Key::Word, NO_CELL, &description.words),
            (Key::UnitNameWord, unit, &name.words),
            (Key::NameWord, NO_CELL, &name.words),
        ] {
            for place in words.clone() {
                let word = self.word_lists[place];
                let cell = self.cell(key, within, word);
                self.word_cells.push(WordCell { key, cell, word });
            }
        }
        let (day, month, account) = (day_number(cost.date), Period::of(cost.date), self.accounts.of(cost.account));
        let words = first_word..self.word_cells.len() as u32;
        Line { day, month, vendor: name.meaning, account, size, credit, batch: 1, cells, words }
    }

    fn rank(&mut self, lines: &mut [Line]) {
        let like = |line: &Line| (line.day, line.vendor, line.cell(Key::VendorUnitPhrase));
        let mut order: Vec<_> = lines.iter().enumerate().map(|(at, line)| (like(line), -line.size, at)).collect();
        order.sort_unstable();
        for batch in order.chunk_by(|a, b| (a.0.0, a.0.1) == (b.0.0, b.0.1)) {
            for alike in batch.chunk_by(|a, b| a.0 == b.0) {
                for &(_, size, at) in alike {
                    let larger = alike.partition_point(|other| other.1 < size);
                    let rank = if alike.len() <= 4 { alike.len() * 4 + larger } else { 20 + larger * 4 / alike.len() };
                    let line = &mut lines[at];
                    line.batch = batch.len() as u32;
                    line.cells[Key::VendorRank as usize] =
                        self.cell(Key::VendorRank, line.cell(Key::VendorUnit), rank as i64);
                }
            }
        }
    }
}
