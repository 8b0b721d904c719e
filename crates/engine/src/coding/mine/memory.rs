//! What the lines learned so far say: for each cell, where its lines went.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ladder::Ladder;
use super::lines::{KEYS, Key, Line, Lines, NO_CELL, SINGLE_KEYS};
use crate::prefetch::prefetch;

/// The lines of one cell that went to one account.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub account: u32,
    pub weight: f32,
    pub lines: u32,
    /// How many steps of the replay it was seen in, and the last of them.
    pub steps: u8,
    pub last_step: u8,
    pub least: i64,
    pub most: i64,
}

/// The latest lines of a cell, as far back as they all went to one account.
#[derive(Clone, Copy, Default)]
pub struct Streak {
    pub account: u32,
    pub lines: u32,
    pub since: i32,
    pub until: i32,
}

#[derive(Clone, Default)]
pub struct Cell {
    /// Heaviest first.
    pub tallies: SmallVec<[Tally; 1]>,
    pub weight: f32,
    pub lines: u32,
    pub steps: u8,
    pub last_step: u8,
    pub streak: Streak,
}

impl Cell {
    pub fn tally(&self, account: u32) -> Option<&Tally> {
        self.tallies.iter().find(|tally| tally.account == account)
    }

    /// The account's share of the cell, with recent lines counting for more.
    pub fn share(&self, tally: &Tally) -> f32 {
        tally.weight / self.weight
    }

    pub fn top_share(&self) -> f32 {
        self.tallies.first().map_or(0.0, |top| self.share(top))
    }

    fn add(&mut self, line: &Line, step: u8, weight: f32) {
        let mut at = self.tallies.iter().position(|tally| tally.account == line.account).unwrap_or_else(|| {
            self.tallies.push(Tally { account: line.account, least: line.size, ..Tally::default() });
            self.tallies.len() - 1
        });
        let tally = &mut self.tallies[at];
        tally.steps += u8::from(tally.lines == 0 || tally.last_step != step);
        (tally.weight, tally.lines, tally.last_step) = (tally.weight + weight, tally.lines + 1, step);
        (tally.least, tally.most) = (tally.least.min(line.size), tally.most.max(line.size));
        while at > 0 && self.tallies[at].weight > self.tallies[at - 1].weight {
            self.tallies.swap(at, at - 1);
            at -= 1;
        }
        if self.lines == 0 || self.streak.account != line.account {
            self.streak = Streak { account: line.account, lines: 0, since: line.day, until: line.day };
        }
        (self.streak.lines, self.streak.until) = (self.streak.lines + 1, line.day);
        self.steps += u8::from(self.lines == 0 || self.last_step != step);
        (self.weight, self.lines, self.last_step) = (self.weight + weight, self.lines + 1, step);
    }

    /// Keeps the cell from ageing, and adds nothing to it.
    fn keep_fresh(&mut self, account: u32, step: u8) {
        if let Some(tally) = self.tallies.iter_mut().find(|tally| tally.account == account) {
            (tally.last_step, self.last_step) = (step, step);
        }
    }
}

/// How often a way of coding a vendor was right, with recent lines counting for more.
#[derive(Clone, Copy, Default)]
pub struct Form {
    pub lines: u32,
    tried: f32,
    right: f32,
}

impl Form {
    fn add(&mut self, right: bool, weight: f32) {
        self.lines += 1;
        self.tried += weight;
        self.right += if right { weight } else { 0.0 };
    }

    pub fn share_right(self) -> f32 {
        if self.lines == 0 { 1.0 } else { self.right / self.tried }
    }
}

pub struct Memory {
    cells: Vec<Cell>,
    /// By the cell of a vendor, or of a vendor and unit.
    ladders: FxHashMap<u32, Ladder>,
    /// By vendor: the form of its first guesses, and of its rules.
    forms: Vec<[Form; 2]>,
    /// The step being predicted or learned.
    pub step: u8,
    /// What a line of this step weighs. It grows, which fades the earlier ones without visiting them.
    weight: f32,
}

/// What memory holds for one line.
pub struct View<'m> {
    pub cells: [&'m Cell; KEYS],
    /// The number of each cell, and for a word's cell the word.
    pub numbers: [(u32, u32); KEYS],
    /// The vendor's, then that of the vendor and unit.
    pub ladders: [Option<&'m Ladder>; 2],
    pub guesses: Form,
    pub rules: Form,
    /// The accounts named like a word of the description, then like a word of the vendor's name.
    pub named: [SmallVec<[u32; 8]>; 2],
    pub step: u8,
}

impl<'m> View<'m> {
    pub fn cell(&self, key: Key) -> &'m Cell {
        self.cells[key as usize]
    }
}

const LADDER_KEYS: [Key; 2] = [Key::Vendor, Key::VendorUnit];

impl Memory {
    pub fn new(lines: &Lines) -> Self {
        let cells = (0..lines.cells).into_par_iter().map(|_| Cell::default()).collect();
        let forms = vec![[Form::default(); 2]; lines.vendors.len()];
        Self { cells, ladders: FxHashMap::default(), forms, step: 0, weight: 1.0 }
    }

    /// Moves on to `step`; at each step on the way, what is known keeps `kept` of its weight.
    pub fn advance(&mut self, step: u8, kept: f32) {
        self.weight /= (self.step..step).map(|_| kept).product::<f32>();
        self.step = step;
    }

    pub fn prefetch(&self, lines: &Lines, line: &Line) {
        for cell in line.cells.into_iter().chain(lines.words_of(line).iter().map(|word| word.cell)) {
            prefetch(&self.cells[cell as usize].tallies);
            prefetch(&self.cells[cell as usize].last_step);
        }
    }

    pub fn view(&self, lines: &Lines, line: &Line) -> View<'_> {
        let mut numbers = [(NO_CELL, 0); KEYS];
        for (number, &cell) in numbers[..SINGLE_KEYS].iter_mut().zip(&line.cells) {
            number.0 = cell;
        }
        let (mut best, mut named) = ([0.0; KEYS], [SmallVec::new(), SmallVec::new()]);
        for word in lines.words_of(line) {
            if let Key::Word | Key::NameWord = word.key {
                named[usize::from(word.key == Key::NameWord)]
                    .extend_from_slice(&lines.named_accounts[word.word as usize]);
            }
            let cell = &self.cells[word.cell as usize];
            let telling = cell.top_share() * f32::from(cell.steps) / (f32::from(cell.steps) + 0.5);
            if telling > best[word.key as usize] {
                (best[word.key as usize], numbers[word.key as usize]) = (telling, (word.cell, word.word));
            }
        }
        View {
            cells: numbers.map(|(cell, _)| &self.cells[cell as usize]),
            numbers,
            named,
            ladders: LADDER_KEYS.map(|key| self.ladders.get(&line.cell(key))),
            guesses: self.forms[line.vendor as usize][0],
            rules: self.forms[line.vendor as usize][1],
            step: self.step,
        }
    }

    /// Adds a step's lines, oldest first, each with whether tieout itself coded it.
    pub fn learn<'l>(&mut self, lines: &Lines, step: impl Iterator<Item = (&'l Line, bool)> + Clone) {
        let mut grown = Vec::new();
        let mut ahead = step.clone().skip(2);
        for (line, own) in step {
            ahead.next().into_iter().for_each(|(line, _)| self.prefetch(lines, line));
            // A cell that spans vendors speaks for the unfamiliar ones, so a vendor's repeats add little to it.
            let repeats = self.cells[line.cell(Key::VendorUnit) as usize].tally(line.account).map_or(0, |it| it.lines);
            let shared = self.weight / (1.0 + repeats as f32);
            let words = lines.words_of(line).iter().map(|word| (word.key as usize, word.cell));
            for (key, cell) in line.cells.into_iter().enumerate().chain(words).filter(|(_, cell)| *cell != NO_CELL) {
                let weight = if Key::is_vendors(key) { self.weight } else { shared };
                match own {
                    true => self.cells[cell as usize].keep_fresh(line.account, self.step),
                    false => self.cells[cell as usize].add(line, self.step, weight),
                }
            }
            for cell in LADDER_KEYS.map(|key| line.cell(key)).into_iter().filter(|_| !own) {
                self.ladders.entry(cell).or_default().push(line.size, line.account, self.step);
                grown.push(cell);
            }
        }
        grown.sort_unstable();
        grown.dedup();
        grown.iter().for_each(|cell| self.ladders.entry(*cell).or_default().settle());
    }

    /// Notes the accounts that the first guess and the winning rule gave for a line, where they gave any.
    pub fn note_form(&mut self, line: &Line, guess: Option<u32>, ruled: Option<u32>) {
        for (form, account) in
            self.forms[line.vendor as usize].iter_mut().zip([guess, ruled]).filter(|it| it.1.is_some())
        {
            form.add(account == Some(line.account), self.weight);
        }
    }
}
