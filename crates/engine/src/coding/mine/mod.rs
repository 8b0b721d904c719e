//! Mines history by replaying it: each month is predicted from the months before it, and only then learned.

mod cite;
mod ladder;
mod lines;
mod memory;
mod scorer;

use std::ops::Range;

use books::policy::Scope;
use books::{Date, Period, Text};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use cite::Rules;
pub use cite::{Citation, Extent, FAR_ABOVE, FAR_BELOW, Hold, is_far};
pub use lines::{Key, Line};
use lines::{Lines, MAX_WORDS};
use memory::{Memory, View};
use scorer::{Candidate, Scorer};

use super::cost::{Cost, Costs};
use super::words::telling_words;
use crate::Books;

/// Older lines are not evidence.
const MONTHS_KEPT: i32 = 36;
/// A history of fewer months is replayed week by week, or there would be next to nothing to measure.
const MONTHS_TO_REPLAY: i32 = 4;
/// The weight that a line keeps from one month to the next, and from one week to the next.
const KEPT_MONTHLY: f32 = 0.8;
const KEPT_WEEKLY: f32 = 0.95;

/// How many lines a core judges at a time.
const SHARE: usize = 256;

/// What history says of one line.
#[derive(Clone, Copy, Debug)]
pub struct Opinion {
    /// The first guess; there is none without any history.
    pub account: Option<u32>,
    pub confidence: f32,
    pub rule: Option<Citation>,
    pub hold: Option<Hold>,
    /// The account of the winning rule, whether or not it is the guess.
    ruled: Option<u32>,
}

/// An opinion with what a question needs besides.
pub struct Detail {
    pub opinion: Opinion,
    /// With their confidence, likeliest first.
    pub accounts: Vec<(u32, f32)>,
    /// The account that other vendors' lines with such a description go to, where this vendor has had none.
    pub described: Option<u32>,
    pub erratic: bool,
    pub splits_by_amount: bool,
}

pub struct Mined {
    /// The history, oldest first, and then the lines to code.
    costs: Costs,
    /// For each line of history, what the months before it said.
    pub replayed: Vec<Opinion>,
    pub lines: Lines,
    by_vendor: Vec<Vec<u32>>,
    account_numbers: FxHashMap<Text, u32>,
    memory: Memory,
    scorer: Scorer,
}

impl Mined {
    /// Without `departments`, history is mined and replayed as if it had none, to suit lines that have none.
    pub fn new<'a>(mut costs: Vec<Cost<'a>>, asked: &[Cost<'a>], departments: bool) -> Self {
        let last = costs.iter().map(|cost| cost.date).max();
        let now = last.min(asked.iter().map(|cost| cost.date).max().or(last)).map(Period::of);
        let is_recent = |now: Period, cost: &Cost| now.months_since(Period::of(cost.date)).abs() < MONTHS_KEPT;
        costs.retain(|cost| !cost.vendor.is_empty() && now.is_some_and(|now| is_recent(now, cost)));
        costs.par_sort_unstable_by_key(|it| {
            (it.date, it.size(), it.vendor, it.account, it.description, it.department, it.entity, it.id)
        });
        let known = costs.len();
        costs.extend_from_slice(asked);
        let (lines, kept) = rayon::join(|| Lines::of(&costs, departments), || Costs::new(&costs));
        let mut by_vendor = vec![Vec::new(); lines.vendors.len()];
        (0..).zip(&lines.lines[..known]).for_each(|(at, line)| by_vendor[line.vendor as usize].push(at));
        let mut mined = Self {
            account_numbers: lines.accounts.iter().cloned().zip(0..).collect(),
            replayed: Vec::with_capacity(known),
            memory: Memory::new(&lines),
            scorer: Scorer::new(known),
            by_vendor,
            costs: kept,
            lines,
        };
        mined.replay(known);
        mined
    }

    fn replay(&mut self, known: usize) {
        let history = &self.lines.lines[..known];
        let Some((first, last)) = history.first().zip(history.last()) else { return };
        let weekly = last.month.months_since(first.month) + 1 < MONTHS_TO_REPLAY;
        let step_of =
            |line: &Line| if weekly { (line.day - first.day) / 7 } else { line.month.months_since(first.month) } as u8;
        let steps: Vec<_> =
            history.chunk_by(|a, b| step_of(a) == step_of(b)).map(|step| (step_of(&step[0]), step.len())).collect();
        let kept = if weekly { KEPT_WEEKLY } else { KEPT_MONTHLY };
        for (step, count) in steps {
            self.memory.advance(step, kept);
            self.step(self.replayed.len()..self.replayed.len() + count);
        }
        self.memory.advance(self.memory.step + 1, kept);
    }

    fn step(&mut self, places: Range<usize>) {
        let judge = |share: Vec<usize>| {
            let mut candidates = Vec::with_capacity(4 * share.len());
            let mut judge = |at| {
                self.lines.lines.get(at + 1).into_iter().for_each(|next| self.memory.prefetch(&self.lines, next));
                let start = candidates.len();
                (self.consider(at, &mut candidates).0, start..candidates.len())
            };
            let (opinions, ranges): (Vec<_>, Vec<_>) = share.into_iter().map(&mut judge).unzip();
            (opinions, (candidates, ranges))
        };
        let (opinions, mut shares): (Vec<_>, Vec<_>) = places.clone().into_par_iter().chunks(SHARE).map(judge).unzip();
        self.replayed.extend(opinions.into_iter().flatten());
        // Like lines stand together, and learning a run of them would swing the weights.
        let mut lessons: Vec<usize> = places.clone().filter(|at| !self.costs.is_own(*at)).collect();
        lessons.sort_unstable_by_key(|at| (*at as u32).wrapping_mul(0x9E37_79B9));
        let Self { lines, replayed, scorer, memory, costs, .. } = self;
        let first = places.start;
        let train = || {
            for &at in &lessons {
                let (candidates, ranges) = &mut shares[(at - first) / SHARE];
                scorer.learn(&mut candidates[ranges[(at - first) % SHARE].clone()], lines.lines[at].account);
            }
        };
        let remember = || {
            for (line, opinion) in lessons.iter().map(|&at| (&lines.lines[at], replayed[at])) {
                memory.note_form(line, opinion.account.filter(|_| opinion.hold != Some(Hold::NoRule)), opinion.ruled);
            }
            memory.learn(lines, places.map(|at| (&lines.lines[at], costs.is_own(at))));
        };
        rayon::join(train, remember);
    }

    fn consider(&self, at: usize, candidates: &mut Vec<Candidate>) -> (Opinion, View<'_>) {
        let (line, start) = (&self.lines.lines[at], candidates.len());
        let view = self.memory.view(&self.lines, line);
        let rules = Rules::of(&view, line);
        let ruled = rules.winner();
        self.scorer.score(&view, line, ruled, candidates);
        let best = candidates[start..].first().filter(|best| best.is_account());
        let (rule, hold) = best.map_or((None, Some(Hold::NoRule)), |best| rules.cite(&view, line, best.account));
        (
            Opinion {
                account: best.map(|it| it.account),
                confidence: best.map_or(0.0, |it| it.confidence),
                rule,
                hold,
                ruled,
            },
            view,
        )
    }

    /// What the whole history says of the line at `at`.
    pub fn detail(&self, at: usize) -> Detail {
        let mut candidates = Vec::new();
        let (opinion, view) = self.consider(at, &mut candidates);
        Detail {
            opinion,
            accounts: candidates.iter().filter(|it| it.is_account()).map(|it| (it.account, it.confidence)).collect(),
            described: cite::described(&view),
            splits_by_amount: cite::splits_by_amount(&view),
            erratic: cite::erratic(&view),
        }
    }

    /// The conditions of a rule that was cited for the line at `at`.
    pub fn scope(&self, books: &Books, at: usize, rule: &Citation) -> Scope {
        let (cost, line) = (self.cost(at), &self.lines.lines[at]);
        let mut scope =
            Scope { vendor: self.vendor_name(line.vendor).unwrap_or(cost.vendor).into(), ..Scope::default() };
        if let Key::VendorUnit | Key::VendorUnitPhrase | Key::VendorUnitAmount = rule.key {
            (scope.entity, scope.department) = (cost.entity.into(), cost.department.into());
        }
        let amount = |size| books.of_size(size).decimal();
        match rule.key {
            Key::VendorEntity => scope.entity = cost.entity.into(),
            Key::VendorWord => scope.words = self.lines.words[rule.word as usize].clone(),
            Key::VendorPhrase | Key::VendorUnitPhrase => scope.words = phrase(cost.description),
            Key::VendorAmount | Key::VendorUnitAmount => {
                (scope.from, scope.up_to) = (Some(amount(line.size)), Some(amount(line.size)))
            }
            _ => {}
        }
        match rule.extent {
            Extent::Whole => {}
            Extent::Since(day) => scope.since = self.day(day),
            Extent::Between(from, up_to) => (scope.from, scope.up_to) = (from.map(amount), up_to.map(amount)),
        }
        scope
    }

    fn day(&self, day: i32) -> Option<Date> {
        let history = &self.lines.lines[..self.replayed.len()];
        let at = history.partition_point(|line| line.day < day);
        (at < self.lines.lines.len()).then(|| self.cost(at).date)
    }

    #[inline]
    pub fn cost(&self, at: usize) -> Cost<'_> {
        self.costs.get(at)
    }

    /// As its latest line spells it.
    pub fn vendor_name(&self, vendor: u32) -> Option<&str> {
        self.by_vendor[vendor as usize].last().map(|&at| self.cost(at as usize).vendor)
    }

    pub fn account(&self, number: u32) -> &str {
        &self.lines.accounts[number as usize]
    }

    pub fn account_number(&self, account: &str) -> Option<u32> {
        self.account_numbers.get(account).copied()
    }

    pub fn history(&self) -> impl DoubleEndedIterator<Item = (usize, &Line)> {
        self.lines.lines[..self.replayed.len()].iter().enumerate()
    }

    /// The vendor's lines that people coded, oldest first.
    pub fn evidence_of(&self, vendor: u32) -> impl DoubleEndedIterator<Item = Cost<'_>> {
        self.by_vendor[vendor as usize].iter().map(|&at| self.cost(at as usize)).filter(|cost| !cost.own)
    }
}

/// The words of a description by which rules know it.
pub fn phrase(description: &str) -> Text {
    telling_words(description).take(MAX_WORDS).collect::<Vec<_>>().join(" ").into()
}
