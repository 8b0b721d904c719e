//! Costs as numbers: every line is filed under twenty keys, and each key's value is a cell.

use std::hash::Hash;
use std::ops::Range;

use books::{Period, Text, day_number};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::coding::cost::Cost;
use crate::coding::words::{telling_words, vendor_key};
use crate::keyed::Keyed;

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
    const ALL: [Self; KEYS] = {
        use Key::*;
        [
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
            VendorShape,
            VendorRank,
            Unit,
            UnitSize,
            Size,
            VendorWord,
            UnitWord,
            Word,
            UnitNameWord,
            NameWord,
        ]
    };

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
pub struct Lines {
    pub lines: Vec<Line>,
    pub word_cells: Vec<WordCell>,
    pub cells: usize,
    pub accounts: Vec<Text>,
    /// By `vendor_key`.
    pub vendors: Vec<Text>,
    pub words: Vec<Text>,
    /// For each word, a few of the accounts that have a word with the same stem in their name.
    pub named_accounts: Vec<SmallVec<[u32; 2]>>,
}

#[derive(Default)]
struct Filer<'a> {
    accounts: Numbers<&'a str>,
    vendors: Numbers<Text>,
    entities: Numbers<&'a str>,
    units: Numbers<(&'a str, &'a str)>,
    words: Numbers<Text>,
    phrases: Numbers<Vec<u32>>,
    names: Keyed<&'a str, Read>,
    descriptions: Keyed<&'a str, Read>,
    vendor_units: Numbers<(u32, u32)>,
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

/// All that a line's cells are made from.
struct Facts {
    name: Read,
    description: Read,
    has_description: bool,
    entity: Option<u32>,
    unit: u32,
    vendor_unit: u32,
    shape: i64,
    size: i64,
    rank: i64,
}

impl Facts {
    /// What the lines of its cell under `key` share, where the key applies.
    fn value(&self, key: Key) -> Option<(u32, i64)> {
        let (vendor, both, band) = (self.name.meaning, self.vendor_unit, self.size.max(1).ilog2());
        match key {
            Key::Vendor | Key::VendorWord => Some((vendor, 0)),
            Key::VendorEntity => Some((vendor, self.entity?.into())),
            Key::VendorUnit => Some((both, 0)),
            Key::VendorAmount => Some((vendor, self.size)),
            Key::VendorUnitAmount => Some((both, self.size)),
            Key::VendorSize => Some((vendor, band.into())),
            Key::VendorUnitSize => Some((both, band.into())),
            Key::VendorPhrase => Some((vendor, self.description.meaning.into())),
            Key::VendorUnitPhrase => Some((both, self.description.meaning.into())),
            Key::VendorText => self.has_description.then_some((vendor, self.description.text.into())),
            Key::VendorShape => self.has_description.then_some((both, self.shape)),
            Key::VendorRank => Some((both, self.rank)),
            Key::Unit | Key::UnitWord | Key::UnitNameWord => Some((self.unit, 0)),
            Key::UnitSize => Some((self.unit, band.into())),
            Key::Size => Some((0, (band / 3).into())),
            Key::Word | Key::NameWord => Some((0, 0)),
        }
    }

    /// Its place in `Filer::word_lists` under one of the keys for words.
    fn words(&self, key: Key) -> Range<usize> {
        if let Key::UnitNameWord | Key::NameWord = key {
            self.name.words.clone()
        } else {
            self.description.words.clone()
        }
    }
}

impl Lines {
    pub fn of(costs: &[Cost], departments: bool) -> Self {
        let mut filer = Filer::default();
        let (mut lines, mut facts): (Vec<_>, Vec<_>) = costs.iter().map(|cost| filer.file(cost, departments)).unzip();
        rank(&mut lines, &mut facts);
        let (word_cells, cells) = give_cells(&mut lines, &facts, &filer.word_lists);
        let (accounts, words) = (filer.accounts.into_values(), filer.words.into_values());
        Self {
            named_accounts: named_accounts(&accounts, &words),
            lines,
            word_cells,
            cells,
            accounts: accounts.into_iter().map(Text::from).collect(),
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
        self.names.get(&name).cloned().unwrap_or_else(|| {
            let key = vendor_key(name);
            let read =
                Read { text: self.names.len() as u32, words: self.list_words(&key), meaning: self.vendors.of(key) };
            self.names.insert(name, read.clone());
            read
        })
    }

    fn description(&mut self, text: &'a str) -> Read {
        self.descriptions.get(&text).cloned().unwrap_or_else(|| {
            let words = self.list_words(text);
            let meaning = self.phrases.of(self.word_lists[words.clone()].to_vec());
            let read = Read { text: self.descriptions.len() as u32, meaning, words };
            self.descriptions.insert(text, read.clone());
            read
        })
    }

    fn file(&mut self, cost: &Cost<'a>, departments: bool) -> (Line, Facts) {
        let (name, description) = (self.name(cost.vendor), self.description(cost.description));
        let unit = self.units.of((cost.entity, if departments { cost.department } else { "" }));
        let line = Line {
            day: day_number(cost.date),
            month: Period::of(cost.date),
            vendor: name.meaning,
            account: self.accounts.of(cost.account),
            size: cost.size(),
            credit: cost.amount.is_negative(),
            batch: 1,
            cells: [NO_CELL; SINGLE_KEYS],
            words: 0..0,
        };
        let facts = Facts {
            has_description: !cost.description.is_empty(),
            entity: (!cost.entity.is_empty()).then(|| self.entities.of(cost.entity)),
            vendor_unit: self.vendor_units.of((name.meaning, unit)),
            shape: shape(cost.description),
            size: line.size,
            rank: 0,
            name,
            description,
            unit,
        };
        (line, facts)
    }
}

fn rank(lines: &mut [Line], facts: &mut [Facts]) {
    let like = |line: &Line, facts: &Facts| (line.day, line.vendor, facts.value(Key::VendorUnitPhrase));
    let mut order: Vec<_> = lines
        .iter()
        .zip(&*facts)
        .zip(0_usize..)
        .map(|((line, facts), at)| (like(line, facts), -line.size, at))
        .collect();
    order.par_sort_unstable();
    for batch in order.chunk_by(|a, b| (a.0.0, a.0.1) == (b.0.0, b.0.1)) {
        for alike in batch.chunk_by(|a, b| a.0 == b.0) {
            for &(_, size, at) in alike {
                let larger = alike.partition_point(|other| other.1 < size);
                let rank = if alike.len() <= 4 { alike.len() * 4 + larger } else { 20 + larger * 4 / alike.len() };
                (lines[at].batch, facts[at].rank) = (batch.len() as u32, rank as i64);
            }
        }
    }
}

/// Numbers each key's cells, a key to a core, and gives them to the lines. Returns the words' cells and the count of all.
fn give_cells(lines: &mut [Line], facts: &[Facts], word_lists: &[u32]) -> (Vec<WordCell>, usize) {
    let number = |key: &Key| {
        let (mut numbers, mut cells) = (Numbers::default(), Vec::with_capacity(facts.len()));
        for (facts, value) in facts.iter().map(|facts| (facts, facts.value(*key))) {
            match value {
                None => cells.push(None),
                Some(value) if (*key as usize) < SINGLE_KEYS => cells.push(Some(numbers.of(value))),
                Some((within, _)) => cells.extend(
                    word_lists[facts.words(*key)].iter().map(|word| Some(numbers.of((within, (*word).into())))),
                ),
            }
        }
        (cells, numbers.0.len() as u32)
    };
    let mut count = NO_CELL + 1;
    let mut by_key: Vec<_> = (Key::ALL.par_iter().with_max_len(1).map(number).collect::<Vec<_>>().into_iter())
        .map(|(cells, own)| {
            let first = count;
            count += own;
            cells.into_iter().map(move |cell| cell.map_or(NO_CELL, |cell| first + cell))
        })
        .collect();
    let (singles, of_words) = by_key.split_at_mut(SINGLE_KEYS);
    let mut word_cells = Vec::with_capacity(of_words.iter().map(ExactSizeIterator::len).sum());
    for (line, facts) in lines.iter_mut().zip(facts) {
        line.cells = std::array::from_fn(|key| singles[key].next().unwrap_or(NO_CELL));
        let start = word_cells.len() as u32;
        for (cells, &key) in of_words.iter_mut().zip(&Key::ALL[SINGLE_KEYS..]) {
            word_cells.extend(word_lists[facts.words(key)].iter().zip(cells).map(|(&word, cell)| WordCell {
                key,
                cell,
                word,
            }));
        }
        line.words = start..word_cells.len() as u32;
    }
    (word_cells, count as usize)
}
