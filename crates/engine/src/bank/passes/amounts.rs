//! Lines and batches of equal amount where nothing else could be meant.

use books::event::Side;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::pairs::oldest_first;
use super::units::{self, Bundle, Unit};
use crate::bank::evidence::Fit;
use crate::bank::line::{Line, Nature};
use crate::bank::pool::{At, FAR, Group, NEAR, Pool, USUAL, Window, days_opposite};
use crate::bank::rule::Rule;
use crate::prefetch::SHARE;

/// With more ledger lines of one amount than this near a bank line, the amount proves nothing and they are not compared.
pub const MOST_RIVALS: usize = 48;
/// A cheque can wait this long to be paid in.
const CHEQUE_WINDOW: Window = 0..=180;

pub fn lines_and_batches(pool: &mut Pool) {
    let mut units = units::lines_and_batches(pool);
    for window in [USUAL, NEAR] {
        units.retain(|unit| pool.is_open(unit.members[0]));
        let found = unique(pool, &units, &window, |_, _, _| true);
        offer(pool, found);
    }
}

pub fn daily_batches(pool: &mut Pool) {
    let found = unique(pool, &units::lines_batches_and_days(pool), &NEAR, |_, _, _| true);
    offer(pool, found);
}

/// Lines with one reference may still have been banked one by one, or one of them booked twice.
pub fn parts_of_batches(pool: &mut Pool) {
    let singles = pool.par_open().filter(|(_, line)| line.is_bank() || line.nature != Nature::Fee);
    let found = unique(pool, &singles.map(Bundle::single).collect::<Vec<_>>(), &USUAL, |_, _, _| true);
    offer(pool, found);
}

pub fn far_apart(pool: &mut Pool) {
    let found = unique(pool, &units::lines_and_batches(pool), &FAR, |bank, ledger, fit| {
        let slow_cheque = bank.nature == Nature::Cheque && bank.amount.is_negative();
        let known_party = bank.named.shared_with(&ledger.named).is_some(); // the pass by party has judged these
        !ledger.early
            && (fit >= Fit::Named && !known_party || slow_cheque && CHEQUE_WINDOW.contains(&(bank.day - ledger.day)))
    });
    offer(pool, found);
}

fn offer(pool: &mut Pool, found: Vec<(Group, Rule)>) {
    found.into_iter().for_each(|(lines, rule)| pool.offer(lines, rule));
}

/// A bank unit and a ledger unit of equal amount, by their places in their lists.
pub struct Edge {
    pub bank: usize,
    pub ledger: usize,
    pub fit: Fit,
    /// Some rival of theirs may not have been looked at.
    pub is_crowded: bool,
}

/// What `visit` makes of each amount that both sides have, smallest first. It gets the bank units, the ledger units and
/// the pairs within `window` that nothing contradicts.
pub fn each_amount<T: Send>(
    pool: &Pool,
    units: &[Bundle],
    window: &Window,
    tried_in_a_crowd: usize,
    visit: impl Fn(&[Unit], &[Unit], &[Edge]) -> Vec<T> + Sync,
) -> Vec<T> {
    let key = |unit: &Bundle| (unit.account, unit.amount.minor());
    let banked: FxHashSet<_> = units.iter().filter(|unit| unit.side == Side::Bank).map(key).collect();
    let mut units: Vec<&Bundle> =
        units.par_iter().with_min_len(SHARE).filter(|unit| banked.contains(&key(unit))).collect();
    units.par_sort_unstable_by_key(|unit| key(unit));
    let equal = units.par_chunk_by(|a, b| key(a) == key(b));
    let found = equal.filter(|same| same.iter().any(|unit| unit.side == Side::Ledger)).flat_map_iter(|same| {
        let mut same: Vec<Unit> = same.iter().map(|unit| Unit::of(pool, &unit.members)).collect();
        same.sort_unstable_by_key(|unit| (unit.line.side, unit.line.day, unit.members[0], unit.members.len()));
        let (bank, ledger) = same.split_at(same.partition_point(|unit| unit.line.is_bank()));
        let near = |unit: &Unit| {
            let days = days_opposite(&unit.line, window);
            let from = ledger.partition_point(|other| other.line.day < *days.start());
            from..ledger.partition_point(|other| other.line.day <= *days.end())
        };
        let crowds: Vec<_> = bank.iter().map(near).filter(|near| near.len() > MOST_RIVALS).collect();
        let is_crowded = |at| crowds.get(crowds.partition_point(|it| it.end <= at)).is_some_and(|it| it.start <= at);
        let mut edges = Vec::new();
        for (at, unit) in bank.iter().enumerate() {
            let rivals = near(unit);
            let tried = if rivals.len() > MOST_RIVALS { tried_in_a_crowd } else { MOST_RIVALS };
            let fits = rivals.take(tried).map(|other| (other, pool.fit(&unit.line, &ledger[other].line)));
            let edge = |(ledger, fit)| Edge { bank: at, ledger, fit, is_crowded: is_crowded(ledger) };
            edges.extend(fits.filter(|(_, fit)| *fit > Fit::Contradicted).map(edge));
        }
        if edges.is_empty() { Vec::new() } else { visit(bank, ledger, &edges) }
    });
    found.collect()
}

/// The pairs in which each is the other's one best fit. A silent pair must have no rival at all.
fn unique(
    pool: &Pool,
    units: &[Bundle],
    window: &Window,
    allowed: impl Fn(&Line, &Line, Fit) -> bool + Sync,
) -> Vec<(Group, Rule)> {
    // A crowd holds no unique pair, and its first line shows whether it may be twins.
    each_amount(pool, units, window, 1, |bank, ledger, edges| {
        let mut found = Vec::new();
        let mut rivals = (vec![[0_u32; 5]; bank.len()], vec![[0_u32; 5]; ledger.len()]);
        for edge in edges {
            rivals.0[edge.bank][edge.fit as usize] += 1;
            rivals.1[edge.ledger][edge.fit as usize] += 1;
        }
        for edge in edges.iter().filter(|edge| !edge.is_crowded && edge.fit >= Fit::Silent) {
            let (a, b) = (&bank[edge.bank], &ledger[edge.ledger]);
            let counted = if edge.fit == Fit::Silent { Fit::Likely } else { edge.fit } as usize;
            let alone = |fits: &[u32; 5]| fits[counted..].iter().sum::<u32>() == 1;
            if alone(&rivals.0[edge.bank]) && alone(&rivals.1[edge.ledger]) && allowed(&a.line, &b.line, edge.fit) {
                found.push((a.members.iter().chain(&b.members).copied().collect(), rule(pool, a, b, edge.fit)));
            }
        }
        if found.is_empty() { twins(pool, bank, ledger, window, &allowed) } else { found }
    })
}

/// Lines that are alike in all but their dates are interchangeable, if none is left over or the spare ones share a day.
fn twins(
    pool: &Pool,
    bank: &[Unit],
    ledger: &[Unit],
    window: &Window,
    allowed: impl Fn(&Line, &Line, Fit) -> bool,
) -> Vec<(Group, Rule)> {
    let alike = |units: &[Unit]| {
        let traits = |unit: &Unit| (unit.line.named.clone(), unit.line.stem, unit.line.kind);
        units.iter().all(|unit| !unit.is_batch() && traits(unit) == traits(&units[0]))
    };
    let longer = if bank.len() > ledger.len() { bank } else { ledger };
    let one_day = longer.iter().all(|unit| unit.line.day == longer[0].line.day);
    if !alike(bank) || !alike(ledger) || !(bank.len() == ledger.len() || one_day || pool.is_banks_own(&bank[0].line)) {
        return Vec::new();
    }
    let mut lines: Vec<At> = bank.iter().chain(ledger).map(|unit| unit.members[0]).collect();
    lines.sort_unstable();
    let fits = |bank: &Line, ledger: &Line, _| {
        Some(pool.fit(bank, ledger)).is_some_and(|fit| fit >= Fit::Silent && allowed(bank, ledger, fit))
    };
    let pairs = oldest_first(pool, &lines, std::slice::from_ref(window), fits);
    pairs.into_iter().map(|(bank, ledger)| (Group::from_slice(&[bank, ledger]), Rule::Twins)).collect()
}

fn rule(pool: &Pool, bank: &Unit, ledger: &Unit, fit: Fit) -> Rule {
    let is_transfer = || pool.other_account(&ledger.line).is_some_and(|code| pool.books.is_cash(code));
    match fit {
        _ if pool.has_deductions(&ledger.members) => Rule::NetOfFees,
        _ if bank.is_batch() || ledger.is_batch() => Rule::Batch,
        Fit::Referenced => Rule::SharedReference,
        Fit::Named if pool.is_banks_own(&bank.line) => Rule::BankCharge,
        Fit::Named => Rule::SameParty,
        _ if bank.line.nature == Nature::Transfer && is_transfer() => Rule::Transfer,
        _ => Rule::UniqueAmount,
    }
}
