//! The lines that wait to be matched, and the matches made so far.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use books::event::Side;
use books::{Money, Period, Text};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::line::Line;
use super::parties::{Directory, Named};
use super::rule::{Match, Rule};
use crate::{Books, Decisions, Record};

/// A place in `Pool::lines`. Places rise with dates, so sorting by place sorts by date.
pub type At = u32;
pub type Group = SmallVec<[At; 4]>;

/// Days from the ledger's date to the bank's.
pub type Window = RangeInclusive<i32>;
/// The time that a payment usually takes, weekends included. Receipts are often booked from the statement, a little late.
pub const USUAL: Window = -2..=5;
pub const NEAR: Window = -7..=14;
/// A cheque cashed late, or a bank line booked months after.
pub const FAR: Window = -400..=400;

/// How far back the original of a duplicate or of a returned item is looked for.
const RECENT_MONTHS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Open,
    /// Kept from the passes: it waits for a hand match or for the item that its marker names.
    Held,
    /// Part of an item in this month's run. It opens again next month.
    Claimed,
    /// In the match at this place in `Pool::matches`.
    Matched(u32),
    /// Accounted for without a match.
    Closed,
}

pub struct Pool<'a> {
    pub books: &'a Books,
    pub decisions: &'a Decisions,
    /// The month that the chain has reached.
    pub period: Period,
    pub directory: Directory,
    pub lines: Vec<Line>,
    pub states: Vec<State>,
    /// Where each month's lines begin.
    pub month_starts: Vec<At>,
    /// Lines that are not yet matched or closed, and perhaps some that just were.
    pub waiting: Vec<At>,
    pub matches: Vec<(Group, Rule)>,
    /// What unfamiliar bank wording has turned out to mean, by stem.
    pub learned: FxHashMap<u64, Named>,
    /// Each bank and ledger row that a person parted, with the numbers of those partings.
    pub declined: FxHashMap<Record, SmallVec<[u32; 2]>>,
    /// Hashes of words that have proved to be this bank's own.
    pub usual_words: FxHashSet<u64>,
    /// The bank's wordings that have been seen around a known party's name.
    pub naming_wordings: FxHashSet<u64>,
    pub cheques_paid: BTreeSet<u64>,
    pub ledger_has_parties: bool,
    /// Nobody named a month, so items age to their statement's last day.
    pub ends_with_statement: bool,
    /// Whether lines from before each account's first statement take part.
    pub admits_early: Vec<bool>,
    /// Ledger lines from before their account's first statement.
    pub early: Vec<At>,
    /// For each account, what has been taken off its opening gap other than by early lines clearing.
    pub opening_explained: Vec<Money>,
    /// Lines for which a search for a sum reached its bound.
    pub cut_short: FxHashSet<At>,
    /// Sums that add up without being proved: the line searched for, and each way to reach it.
    pub likely_sums: FxHashMap<At, Vec<Group>>,
}

impl<'a> Pool<'a> {
    pub fn new(books: &'a Books, decisions: &'a Decisions, period: Period) -> Self {
        Self {
            books,
            decisions,
            period,
            directory: Directory::default(),
            lines: Vec::new(),
            states: Vec::new(),
            month_starts: Vec::new(),
            waiting: Vec::new(),
            matches: Vec::new(),
            learned: FxHashMap::default(),
            declined: FxHashMap::default(),
            usual_words: FxHashSet::default(),
            naming_wordings: FxHashSet::default(),
            cheques_paid: BTreeSet::new(),
            ledger_has_parties: false,
            ends_with_statement: false,
            admits_early: vec![false; books.cash_accounts.len()],
            early: Vec::new(),
            opening_explained: books.cash_accounts.iter().map(|account| Money::zero(account.currency)).collect(),
            cut_short: FxHashSet::default(),
            likely_sums: FxHashMap::default(),
        }
    }

    pub fn line(&self, at: At) -> &Line {
        &self.lines[at as usize]
    }

    pub fn state(&self, at: At) -> State {
        self.states[at as usize]
    }

    pub fn set(&mut self, lines: &[At], state: State) {
        lines.iter().for_each(|at| self.states[*at as usize] = state);
    }

    pub fn is_open(&self, at: At) -> bool {
        self.state(at) == State::Open && (!self.line(at).early || self.admits_early[self.line(at).account as usize])
    }

    /// The open lines, oldest first.
    pub fn open(&self) -> impl Iterator<Item = (At, &Line)> + Clone {
        self.waiting.iter().filter(|at| self.is_open(**at)).map(|&at| (at, self.line(at)))
    }

    /// The lines of the last few months, open or not.
    pub fn recent(&self) -> impl Iterator<Item = (At, &Line)> {
        let first = self.month_starts.iter().rev().take(RECENT_MONTHS).next_back().copied().unwrap_or(0);
        (first..).zip(&self.lines[first as usize..])
    }

    /// The lines on `side` of the match that holds `at`.
    pub fn partners(&self, at: At, side: Side) -> impl Iterator<Item = At> + Clone {
        let lines =
            if let State::Matched(number) = self.state(at) { &self.matches[number as usize].0[..] } else { &[] };
        lines.iter().copied().filter(move |it| self.line(*it).side == side)
    }

    pub fn forget_settled(&mut self) {
        let states = &self.states;
        self.waiting.retain(|at| !matches!(states[*at as usize], State::Matched(_) | State::Closed));
    }

    /// The open lines that share an account and a key, each group oldest first. A line may have several keys.
    pub fn groups<K, I>(&self, keys: impl Fn(&Line) -> I + Sync) -> Vec<Group>
    where
        K: Ord + Copy + Send,
        I: IntoIterator<Item = K>,
    {
        let open = self.waiting.par_iter().filter(|at| self.is_open(**at));
        let keyed =
            open.flat_map_iter(|&at| keys(self.line(at)).into_iter().map(move |key| (key, self.line(at).account, at)));
        let mut keyed: Vec<_> = keyed.collect();
        keyed.par_sort_unstable();
        keyed.dedup();
        let runs = keyed.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).filter(|run| run.len() > 1);
        runs.map(|run| run.iter().map(|(_, _, at)| *at).collect()).collect()
    }

    /// The bank lines and the ledger lines among `lines` that are still open.
    pub fn sides(&self, lines: &[At]) -> (Group, Group) {
        lines.iter().copied().filter(|at| self.is_open(*at)).partition(|at| self.line(*at).is_bank())
    }

    /// Those of `lines`, which are oldest first and of the other side, that lie within `window` of `line`.
    pub fn within<'l>(&self, lines: &'l [At], line: &Line, window: &Window) -> &'l [At] {
        let days = days_opposite(line, window);
        let from = lines.partition_point(|at| self.line(*at).day < *days.start());
        &lines[from..lines.partition_point(|at| self.line(*at).day <= *days.end())]
    }

    /// How far `lines` together put the bank above the ledger.
    pub fn gap(&self, lines: &[At]) -> Money {
        Money::total(self.line(lines[0]).amount.currency(), lines.iter().map(|at| self.line(*at).gap()))
    }

    pub fn is_declined(&self, a: &Line, b: &Line) -> bool {
        let partings = |line: &Line| self.declined.get(&line.record()).map_or(&[][..], |numbers| numbers);
        !self.declined.is_empty() && partings(a).iter().any(|number| partings(b).contains(number))
    }

    /// Whether a person parted a bank line from a ledger line among these, or any two where there is one side only.
    pub fn holds_declined(&self, lines: &[At]) -> bool {
        let parted = lines.iter().map(|at| self.line(*at)).filter(|line| self.declined.contains_key(&line.record()));
        let one_side = || lines.iter().all(|at| self.line(*at).side == self.line(lines[0]).side);
        let apart = |a: &Line, b: &Line| (a.side != b.side || a.row != b.row && one_side()) && self.is_declined(a, b);
        !self.declined.is_empty() && parted.clone().any(|a| parted.clone().any(|b| apart(a, b)))
    }

    /// Matches `lines` if they are all open and nobody parted them.
    pub fn offer(&mut self, lines: &[At], rule: Rule) -> bool {
        let free = lines.iter().all(|at| self.is_open(*at)) && !self.holds_declined(lines);
        if free {
            self.join(lines, rule);
        }
        free
    }

    pub fn join(&mut self, lines: &[At], rule: Rule) {
        debug_assert!(self.gap(lines).is_zero(), "a match adds up");
        self.set(lines, State::Matched(self.matches.len() as u32));
        let mut lines = Group::from_slice(lines);
        lines.sort_unstable();
        self.matches.push((lines, rule));
    }

    pub fn id(&self, at: At) -> &'a Text {
        let (line, books) = (self.line(at), self.books);
        if line.is_bank() { &books.bank[line.row as usize].id } else { &books.ledger[line.row as usize].id }
    }

    pub fn records(&self, lines: &[At]) -> Vec<Record> {
        let mut records: Vec<_> = lines.iter().map(|at| (self.line(*at).side, *at)).collect();
        records.sort_unstable();
        records.into_iter().map(|(_, at)| self.line(at).record()).collect()
    }

    pub fn to_match(&self, (lines, rule): &(Group, Rule)) -> Match {
        let rows =
            |side: Side| lines.iter().map(|at| self.line(*at)).filter(move |it| it.side == side).map(|it| it.row);
        Match { bank: rows(Side::Bank).collect(), ledger: rows(Side::Ledger).collect(), rule: *rule }
    }
}

/// The days on which a line of the other side lies within `window` of `line`.
pub fn days_opposite(line: &Line, window: &Window) -> RangeInclusive<i32> {
    match line.side {
        Side::Bank => line.day - window.end()..=line.day - window.start(),
        Side::Ledger => line.day + window.start()..=line.day + window.end(),
    }
}
