//! How likely each account is for a line. What memory says of a candidate is cut into bins, each bin has a weight
//! learned from the company's own past, and a softmax over the sums, with "none of these", gives the confidence.

use smallvec::SmallVec;

use super::ladder::{Band, Ladder, Rung};
use super::lines::{KEYS, Key, Line};
use super::memory::{Cell, View};

const MAX_CANDIDATES: usize = 10;
const LINE_FEATURES: usize = 7;
/// Two for each key and for each ladder, then those of the line as a whole.
const FEATURES: usize = 2 * (KEYS + 2) + LINE_FEATURES;
const BINS: usize = 96;
const NONE: u32 = u32::MAX;

const LEARNING_RATE: f32 = 0.03;
/// A smaller gradient is not worth the time to apply.
const LEAST_LESSON: f32 = 0.001;
/// What a cell counts for before any learning.
const VENDOR_TRUST: f32 = 0.12;
const SHARED_TRUST: f32 = 0.15;
/// What the winning rule counts for, by how often the vendor's rules were right and then by how often they were tried.
const RULE_TRUST: [f32; 15] = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.3, 0.6, 0.0, 0.5, 1.0, 0.5, 1.0, 1.5];

const SHARES: [f32; 8] = [0.03, 0.15, 0.35, 0.6, 0.8, 0.9, 0.97, 0.9999];
const SUPPORTS: usize = 7;
/// The first of the bins for a cell that has never held the candidate, and of those for the "none" option.
const UNSEEN: usize = (SHARES.len() + 1) * SUPPORTS;
const FOR_NONE: usize = UNSEEN + SUPPORTS;
const EMPTY: usize = BINS - 1;

#[derive(Clone, Copy)]
pub struct Candidate {
    pub account: u32,
    pub confidence: f32,
    bins: [u8; FEATURES],
}

impl Candidate {
    pub fn is_account(&self) -> bool {
        self.account != NONE
    }
}

pub struct Scorer {
    /// A short history has few lessons to give, so each counts for more.
    rate: f32,
    weights: Vec<[f32; BINS]>,
    /// The squared gradients so far, which slow each weight down as evidence for it builds up.
    travelled: Vec<[f32; BINS]>,
}

fn bin<T: PartialOrd>(value: T, edges: &[T]) -> usize {
    edges.iter().filter(|edge| value >= **edge).count()
}

fn support(cell: &Cell) -> usize {
    match (cell.lines, cell.steps) {
        (1, _) => 0,
        (2, _) => 1,
        (_, 1) => 2,
        (3..=5, _) | (_, 2) => 3,
        (6..=11, _) | (_, 3..=4) => 4,
        (12..=39, _) => 5,
        _ => 6,
    }
}

impl Scorer {
    /// Before any learning, agreement among many of the vendor's lines counts for an account and absence against it.
    pub fn new(lines: usize) -> Self {
        let mut weights = vec![[0.0; BINS]; FEATURES];
        for (key, bins) in weights.iter_mut().step_by(2).take(KEYS).enumerate() {
            let trust = if Key::is_vendors(key) { VENDOR_TRUST } else { SHARED_TRUST };
            for support in 0..SUPPORTS {
                let strength = trust * (1.0 + 0.2 * support as f32);
                for (place, share) in std::iter::once(0.0).chain(SHARES).enumerate() {
                    bins[place * SUPPORTS + support] = strength * (share * share * 1.5 - 0.5);
                }
                bins[UNSEEN + support] = -strength * 0.7;
                bins[FOR_NONE + support] = -strength * 0.3;
            }
        }
        weights[FEATURES - 1][..RULE_TRUST.len()].copy_from_slice(&RULE_TRUST);
        Self {
            rate: LEARNING_RATE * (40_000.0 / lines.max(1) as f32).sqrt().sqrt().clamp(1.0, 4.0),
            weights,
            travelled: vec![[3.0; BINS]; FEATURES],
        }
    }

    /// Appends the line's candidates to `out`, likeliest first.
    pub fn score(&self, view: &View, line: &Line, ruled: Option<u32>, out: &mut Vec<Candidate>) {
        let start = out.len();
        let accounts = candidates(view, line);
        let nearby = view.ladders.map(|ladder| ladder.map(|ladder| Nearby::of(ladder, line.size)));
        let describe =
            |account| Candidate { account, confidence: 0.0, bins: describe(view, &nearby, line, ruled, account) };
        out.extend(accounts.into_iter().chain([NONE]).map(describe));
        self.weigh(&mut out[start..]);
        out[start..].sort_by(|a, b| b.is_account().cmp(&a.is_account()).then(b.confidence.total_cmp(&a.confidence)));
    }

    /// Moves the weights towards `posted`, the account that the line really went to.
    pub fn learn(&mut self, candidates: &mut [Candidate], posted: u32) {
        let truth = if candidates.iter().any(|candidate| candidate.account == posted) { posted } else { NONE };
        self.weigh(candidates);
        for candidate in candidates {
            let gradient = f32::from(candidate.account == truth) - candidate.confidence;
            if gradient.abs() < LEAST_LESSON {
                continue;
            }
            for (feature, bin) in candidate.bins.map(usize::from).into_iter().enumerate() {
                let travelled = &mut self.travelled[feature][bin];
                *travelled += gradient * gradient;
                self.weights[feature][bin] += self.rate * gradient / travelled.sqrt();
            }
        }
    }

    fn weigh(&self, candidates: &mut [Candidate]) {
        for candidate in candidates.iter_mut() {
            candidate.confidence =
                self.weights.iter().zip(candidate.bins).map(|(bins, bin)| bins[usize::from(bin)]).sum();
        }
        let top = candidates.iter().map(|candidate| candidate.confidence).fold(f32::MIN, f32::max);
        candidates.iter_mut().for_each(|candidate| candidate.confidence = exp(candidate.confidence - top));
        let total: f32 = candidates.iter().map(|candidate| candidate.confidence).sum();
        candidates.iter_mut().for_each(|candidate| candidate.confidence /= total);
    }
}

/// e to the power of `x`, for `x` up to 0. The system's own differs between platforms, and a close must not.
fn exp(x: f32) -> f32 {
    (0..10).fold((1.0 + x / 1024.0).max(0.0), |power, _| power * power)
}

fn candidates(view: &View, line: &Line) -> SmallVec<[u32; MAX_CANDIDATES]> {
    let vendor_known = view.cell(Key::VendorUnit).steps >= 3;
    let leading = view
        .cells
        .iter()
        .filter(|cell| !vendor_known || cell.top_share() >= 0.5)
        .filter_map(|cell| cell.tallies.first());
    let beside = view.ladders.iter().flatten().flat_map(|ladder| {
        let (below, above) = ladder.bands_beside(line.size);
        below.into_iter().chain(above).map(|band| band.account)
    });
    let runners_up = [Key::VendorUnit, Key::Vendor, Key::Unit]
        .into_iter()
        .take(3 - usize::from(vendor_known))
        .flat_map(|key| view.cell(key).tallies.iter().take(4));
    let mut accounts = SmallVec::new();
    for account in leading.map(|tally| tally.account).chain(beside).chain(runners_up.map(|tally| tally.account)) {
        if accounts.len() < MAX_CANDIDATES && !accounts.contains(&account) {
            accounts.push(account);
        }
    }
    accounts
}

struct Nearby<'m> {
    below: &'m [Rung],
    above: &'m [Rung],
    bands: (Option<Band>, Option<Band>),
}

impl<'m> Nearby<'m> {
    fn of(ladder: &'m Ladder, size: i64) -> Self {
        let (below, above) = ladder.around(size, 5);
        Self { below, above, bands: ladder.bands_beside(size) }
    }

    /// How near the account's nearest amount is and how old, and how the bands on either side stand to it.
    fn bins(&self, size: i64, account: u32, step: u8) -> [usize; 2] {
        let rungs = self.below.last().into_iter().chain(self.above.first());
        let distance = |rung: &Rung| (rung.size - size).abs() as f32 / rung.size.max(size).max(1) as f32;
        let distances = [1e-9, 0.003, 0.02, 0.08, 0.25, 0.6];
        if account == NONE {
            let nearest = rungs.map(distance).fold(1.0, f32::min);
            return [
                FOR_NONE + bin(nearest, &distances),
                FOR_NONE + usize::from(self.above.is_empty()) + 2 * usize::from(self.below.is_empty()),
            ];
        }
        let (mut nearest, mut age, mut agreeing) = (f32::MAX, 0, 0);
        for rung in self.below.iter().chain(self.above).filter(|rung| rung.account == account) {
            agreeing += 1;
            if distance(rung) < nearest {
                (nearest, age) = (distance(rung), step - rung.last_step);
            }
        }
        let share = agreeing * 2 / (self.below.len() + self.above.len());
        let near = if agreeing == 0 { UNSEEN } else { (bin(nearest, &distances) * 3 + bin(age, &[2, 6])) * 3 + share };
        let sides = [self.bands.0, self.bands.1].map(|band| band.map(|band| (band.account == account, band.lines)));
        let place = match sides {
            [Some((true, _)), Some((true, _))] => 0,
            [Some((true, _)), None] => 1,
            [None, Some((true, _))] => 2,
            [Some((true, _)), _] | [_, Some((true, _))] => 3,
            _ => 4,
        };
        let lines = sides.iter().flatten().filter(|side| side.0 || place == 4).map(|side| side.1).max().unwrap_or(0);
        [near, place * 6 + bin(lines, &[2, 3, 6, 12, 40])]
    }
}

fn describe(
    view: &View,
    nearby: &[Option<Nearby>; 2],
    line: &Line,
    ruled: Option<u32>,
    account: u32,
) -> [u8; FEATURES] {
    let mut bins = [EMPTY as u8; FEATURES];
    let (pairs, rest) = bins.split_at_mut(2 * (KEYS + nearby.len()));
    let of_cells = view.cells.iter().map(|cell| cell_bins(cell, account, view.step));
    let of_ladders =
        nearby.iter().map(|it| it.as_ref().map_or([EMPTY; 2], |it| it.bins(line.size, account, view.step)));
    for (pair, bins) in pairs.chunks_exact_mut(2).zip(of_cells.chain(of_ladders)) {
        pair.copy_from_slice(&bins.map(|bin| bin as u8));
    }
    rest.copy_from_slice(&line_bins(view, line, ruled, account).map(|bin| bin as u8));
    bins
}

fn line_bins(view: &View, line: &Line, ruled: Option<u32>, account: u32) -> [usize; LINE_FEATURES] {
    let leads = |key| usize::from(view.cell(key).tallies.first().is_some_and(|top| top.account == account));
    let role = if account == NONE { 4 } else { leads(Key::Vendor) * 2 + leads(Key::VendorUnit) };
    let guessed = bin(view.guesses.share_right(), &[0.5, 0.7, 0.85, 0.93, 0.98, 0.999]);
    let known = bin(view.cell(Key::Vendor).lines, &[1, 3, 12]) * 2 + usize::from(view.cell(Key::VendorUnit).lines > 0);
    let named =
        |named: &[u32]| if account == NONE { 3 } else { named.iter().filter(|it| **it == account).count().min(2) };
    // Whether several keys speak with one voice.
    let together = |keys: [Key; 3]| {
        let stance =
            |cell: &Cell| cell.tally(account).map_or(cell.lines.min(1) as usize, |it| 2 + bin(cell.share(it), &[0.9]));
        if account == NONE { EMPTY } else { keys.into_iter().fold(0, |bin, key| bin * 4 + stance(view.cell(key))) }
    };
    let rule_form = bin(view.rules.share_right(), &[0.7, 0.9, 0.97, 0.999]) * 3 + bin(view.rules.lines, &[3, 10]);
    [
        role * 8 + if view.guesses.lines < 3 { 7 } else { guessed },
        role * 8 + bin(line.batch, &[2, 4, 12]) * 2 + usize::from(line.credit),
        known * 4 + named(&view.named[0]),
        known * 4 + named(&view.named[1]),
        together([Key::Vendor, Key::VendorUnit, Key::VendorAmount]),
        together([Key::VendorUnitSize, Key::VendorWord, Key::VendorUnitPhrase]),
        ruled.map_or(EMPTY, |ruled| usize::from(ruled != account) * RULE_TRUST.len() + rule_form),
    ]
}

/// The account's share of the cell by how much the cell holds, then how lately and how steadily it was used.
fn cell_bins(cell: &Cell, account: u32, step: u8) -> [usize; 2] {
    const AGES: [u8; 4] = [2, 3, 5, 10];
    if cell.lines == 0 {
        return [EMPTY - usize::from(account == NONE); 2];
    }
    let (support, cell_age) = (support(cell), bin(step - cell.last_step, &AGES));
    let variety = bin(cell.tallies.len(), &[2, 3, 6]);
    match cell.tally(account) {
        _ if account == NONE => [FOR_NONE + support, FOR_NONE + cell_age * 4 + variety],
        None => [UNSEEN + support, 50 + cell_age * 4 + variety],
        Some(tally) => {
            let streak = if cell.streak.account == account { 1 + bin(cell.streak.lines, &[3]) } else { 0 };
            let lately = (bin(step - tally.last_step, &AGES) * 3 + streak) * 3 + bin(tally.steps, &[2, 5]);
            [bin(cell.share(tally), &SHARES) * SUPPORTS + support, lately]
        }
    }
}
