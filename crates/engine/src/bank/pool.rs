//! The lines that wait to be matched, and the matches made so far.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use books::event::Side;
use books::{Money, Period, Text};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::line::Line;
use super::named::Named;
use super::parties::Directory;
use super::rule::{Match, Rule};
use crate::prefetch::{AHEAD, SHARE, fetching};
use crate::{Books, Decisions, Record, grouping};

/// A place in `Pool::lines`. Places rise with dates, so sorting by place sorts by date.
pub type At = u32;
pub use crate::grouping::Group;

/// Days from the ledger's date to the bank's.
pub type Window = RangeInclusive<i32>;
/// The time that a payment usually takes, weekends included. Receipts are often booked from the statement, a little late.
pub const USUAL: Window = -2..=5;
pub const NEAR: Window = -7..=14;
/// A cheque cashed late, or a bank line booked months after.
pub const FAR: Window = -400..=400;

/// How far back the original of a duplicate or of a returned item is looked for.
const RECENT_MONTHS: usize = 6;

/// What a pass makes of some lines.
pub enum Step {
    Match(Group, Rule),
    /// The search for this line's sum reached its bound.
    CutShort(At),
    /// Ways to reach this line's sum, none of them proved.
    Likely(At, Vec<Group>),
}

pub type Steps = SmallVec<[Step; 1]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Open,
    /// Kept from the passes: it waits for a hand match or for the item that its marker names.
    Held,
    /// Part of an item in this month's run. It opens again next month.
    Claimed,
    Matched,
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
    /// For a matched line, its match's place in `matches`.
    pub match_numbers: Vec<u32>,
    /// The low half of each line's amount, which is far quicker to search than the lines are.
    pub amounts: Vec<i64>,
    /// Each line's row, likewise.
    pub records: Vec<Record>,
    /// Where each month's lines begin.
    pub month_starts: Vec<At>,
    /// Lines that are not yet matched or closed, and perhaps some that just were.
    pub waiting: Vec<At>,
    /// The ledger lines among them that share a reference of their own. Found once a month, since many passes ask.
    pub by_own_reference: OnceLock<Vec<Group>>,
    pub matches: Vec<(Group, Rule)>,
    /// The lines whose names were in doubt when they came in: the bank's with no certain party, and any with several.
    pub unsure: Vec<At>,
    /// What unfamiliar bank wording has turned out to mean, by stem.
    pub learned: FxHashMap<u64, Named>,
    /// Each bank and ledger row that a person parted, with the numbers of those partings.
    pub declined: FxHashMap<Record, SmallVec<[u32; 2]>>,
    /// Hashes of words that have proved to be this bank's own.
    pub usual_words: FxHashSet<u64>,
    /// The stems of unfamiliar wording that was booked as a charge or as interest.
    pub known_charges: FxHashSet<u64>,
    /// The bank's wordings that have been seen around a known party's name.
    pub naming_wordings: FxHashSet<u32>,
    pub cheques_paid: BTreeSet<u64>,
    /// The paid cheques whose numbers stand on an open ledger line for another amount.
    pub cheques_astray: FxHashSet<Record>,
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
            match_numbers: Vec::new(),
            amounts: Vec::new(),
            records: Vec::new(),
            by_own_reference: OnceLock::new(),
            month_starts: Vec::new(),
            waiting: Vec::new(),
            matches: Vec::new(),
            unsure: Vec::new(),
            learned: FxHashMap::default(),
            declined: FxHashMap::default(),
            usual_words: FxHashSet::default(),
            known_charges: FxHashSet::default(),
            naming_wordings: FxHashSet::default(),
            cheques_paid: BTreeSet::new(),
            cheques_astray: FxHashSet::default(),
            ledger_has_parties: false,
            ends_with_statement: false,
            admits_early: vec![false; books.cash_accounts.len()],
            early: Vec::new(),
            opening_explained: books.cash_accounts.iter().map(|account| Money::zero(account.currency)).collect(),
            cut_short: FxHashSet::default(),
            likely_sums: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn line(&self, at: At) -> &Line {
        &self.lines[at as usize]
    }

    #[inline]
    pub fn state(&self, at: At) -> State {
        self.states[at as usize]
    }

    pub fn set(&mut self, lines: &[At], state: State) {
        lines.iter().for_each(|at| self.states[*at as usize] = state);
    }

    #[inline]
    pub fn is_open(&self, at: At) -> bool {
        let is_admitted = |line: &Line| !line.early || self.admits_early[line.account as usize];
        self.state(at) == State::Open && (self.early.last() < Some(&at) || is_admitted(self.line(at)))
    }

    /// The open lines, oldest first.
    pub fn open(&self) -> impl Iterator<Item = (At, &Line)> + Clone {
        self.waiting.iter().filter(|at| self.is_open(**at)).map(|&at| (at, self.line(at)))
    }

    /// The same, for all cores.
    pub fn par_open(&self) -> impl ParallelIterator<Item = (At, &Line)> {
        self.each(&self.waiting).filter(|at| self.is_open(*at)).map(|at| (at, self.line(at)))
    }

    /// The open lines among `unsure`.
    pub fn open_unsure(&self) -> impl ParallelIterator<Item = (At, &Line)> {
        self.unsure.par_iter().with_min_len(SHARE).filter(|at| self.is_open(**at)).map(|&at| (at, self.line(at)))
    }

    pub fn each(&self, lines: &[At]) -> impl IndexedParallelIterator<Item = At> {
        fetching(lines, |at| self.line(*at).prefetch()).copied()
    }

    /// Asks for the first few of `lines` ahead of their use.
    #[inline]
    pub fn prefetch(&self, lines: &[At]) {
        lines.iter().take(2 * AHEAD).for_each(|at| self.line(*at).prefetch());
    }

    /// The lines of the last few months, open or not, that have one of `amounts`. Oldest first.
    pub fn recent_with(&self, amounts: impl IntoIterator<Item = Money>) -> Vec<(At, &Line)> {
        let first = self.month_starts.iter().rev().take(RECENT_MONTHS).next_back().copied().unwrap_or(0);
        let wanted: FxHashSet<i64> = amounts.into_iter().map(|amount| amount.minor() as i64).collect();
        let places =
            (first..if wanted.is_empty() { first } else { self.lines.len() as At }).into_par_iter().with_min_len(SHARE);
        places.filter(|at| wanted.contains(&self.amounts[*at as usize])).map(|at| (at, self.line(at))).collect()
    }

    fn match_number(&self, at: At) -> Option<u32> {
        (self.state(at) == State::Matched).then(|| self.match_numbers[at as usize])
    }

    /// The matches that hold any of `lines`, in the order made.
    pub fn matches_with(&self, lines: impl ParallelIterator<Item = At>) -> Vec<&(Group, Rule)> {
        let mut numbers: Vec<u32> = lines.filter_map(|at| self.match_number(at)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers.into_iter().map(|number| &self.matches[number as usize]).collect()
    }

    /// The lines on `side` of the match that holds `at`.
    pub fn partners(&self, at: At, side: Side) -> impl Iterator<Item = At> + Clone {
        let lines = self.match_number(at).map_or(&[][..], |number| &self.matches[number as usize].0);
        lines.iter().copied().filter(move |it| self.line(*it).side == side)
    }

    pub fn forget_settled(&mut self) {
        let states = &self.states;
        // Without a branch, since no processor can foresee which lines have gone.
        let mut kept = 0;
        for place in 0..self.waiting.len() {
            let at = self.waiting[place];
            self.waiting[kept] = at;
            kept += usize::from(!matches!(states[at as usize], State::Matched | State::Closed));
        }
        self.waiting.truncate(kept);
    }

    /// The open lines that share an account and a key, each group oldest first. A line may have several keys.
    pub fn groups<'p, I: IntoIterator<Item: Hash>>(&'p self, keys: impl Fn(&'p Line) -> I + Sync) -> Vec<Group> {
        grouping::groups(self.each(&self.waiting), |at| {
            let line = self.is_open(at).then(|| self.line(at));
            line.into_iter().flat_map(|line| keys(line).into_iter().map(|key| (key, line.account)))
        })
    }

    /// Judges the groups on all cores and acts on each in turn. One that has lost a line meanwhile is judged again.
    pub fn judge(&mut self, groups: &[Group], judge: impl Fn(&Self, &[At]) -> Steps + Sync) {
        let judged: Vec<Steps> =
            fetching(groups, |group| self.prefetch(group)).map(|group| judge(self, group)).collect();
        self.matches.reserve(groups.len());
        for (group, steps) in groups.iter().zip(judged) {
            let steps = if group.iter().all(|at| self.is_open(*at)) { steps } else { judge(self, group) };
            steps.into_iter().for_each(|step| self.take(step));
        }
    }

    #[inline]
    pub fn take(&mut self, step: Step) {
        match step {
            Step::Match(lines, rule) => self.offer(lines, rule),
            Step::CutShort(at) => _ = self.cut_short.insert(at),
            Step::Likely(at, ways) => _ = self.likely_sums.insert(at, ways),
        }
    }

    /// The bank lines and the ledger lines among `lines` that are still open.
    pub fn sides(&self, lines: &[At]) -> (Group, Group) {
        let mut sides = (Group::new(), Group::new());
        for &at in lines.iter().filter(|at| self.is_open(**at)) {
            if self.line(at).is_bank() { sides.0.push(at) } else { sides.1.push(at) }
        }
        sides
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
    #[inline]
    pub fn holds_declined(&self, lines: &[At]) -> bool {
        let parted = lines.iter().map(|at| self.line(*at)).filter(|line| self.declined.contains_key(&line.record()));
        let one_side = || lines.iter().all(|at| self.line(*at).side == self.line(lines[0]).side);
        let apart = |a: &Line, b: &Line| (a.side != b.side || a.row != b.row && one_side()) && self.is_declined(a, b);
        !self.declined.is_empty() && parted.clone().any(|a| parted.clone().any(|b| apart(a, b)))
    }

    /// Matches `lines` if they are all open and nobody parted them.
    #[inline]
    pub fn offer(&mut self, lines: Group, rule: Rule) {
        if lines.iter().all(|at| self.is_open(*at)) && !self.holds_declined(&lines) {
            self.join(lines, rule);
        }
    }

    #[inline]
    pub fn join(&mut self, mut lines: Group, rule: Rule) {
        debug_assert!(self.gap(&lines).is_zero(), "a match adds up");
        self.set(&lines, State::Matched);
        lines.iter().for_each(|at| self.match_numbers[*at as usize] = self.matches.len() as u32);
        lines.sort_unstable();
        self.matches.push((lines, rule));
    }

    pub fn id(&self, at: At) -> &'a Text {
        let (line, books) = (self.line(at), self.books);
        if line.is_bank() { &books.bank[line.row as usize].id } else { &books.ledger[line.row as usize].id }
    }

    pub fn records(&self, lines: &[At]) -> Vec<Record> {
        let mut records: SmallVec<[_; 4]> = lines.iter().map(|at| (self.line(*at).side, *at)).collect();
        records.sort_unstable();
        records.into_iter().map(|(_, at)| self.line(at).record()).collect()
    }

    pub fn to_match(&self, (lines, rule): &(Group, Rule)) -> Match {
        let mut made = Match { bank: Group::new(), ledger: Group::new(), rule: *rule };
        for record in lines.iter().map(|at| self.records[*at as usize]) {
            match record {
                Record::Bank(row) => made.bank.push(row),
                Record::Ledger(row) => made.ledger.push(row),
                _ => unreachable!("only bank and ledger lines are matched"),
            }
        }
        made
    }
}

/// The days on which a line of the other side lies within `window` of `line`.
pub fn days_opposite(line: &Line, window: &Window) -> RangeInclusive<i32> {
    match line.side {
        Side::Bank => line.day - window.end()..=line.day - window.start(),
        Side::Ledger => line.day + window.start()..=line.day + window.end(),
    }
}
