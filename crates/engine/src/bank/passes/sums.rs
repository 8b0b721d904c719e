//! One to many, many to one and many to many, searched among related lines only.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::units::{self, Unit};
use crate::bank::evidence::{Fit, Shared, shared};
use crate::bank::line::{Line, Nature};
use crate::bank::parties::Named;
use crate::bank::pool::{At, FAR, Group, NEAR, Pool, USUAL, Window, days_opposite};
use crate::bank::rule::Rule;
use crate::bank::subset::{self, MOST_LINES};

/// How many subsets one line may be tried against, over all its days, before a hit is no longer proof.
const MOST_SUBSETS: usize = 2 << MOST_LINES;
/// How many lines of one party near a bank line are grouped by day when there are too many to search.
const MOST_SCANNED: usize = 256;

pub fn by_reference(pool: &mut Pool) {
    for group in pool.groups(|line| line.references.iter().map(|it| it.core).collect::<SmallVec<[_; 2]>>()) {
        let (bank, ledger) = pool.sides(&group);
        if bank.is_empty() || ledger.is_empty() {
            continue;
        }
        let (whole_bank, whole_ledger) = (Unit::of(pool, &bank), Unit::of(pool, &ledger));
        let proof = shared(&whole_bank.line, &whole_ledger.line);
        let window = if proof >= Shared::Reference { FAR } else { NEAR };
        if pool.fit(&whole_bank.line, &whole_ledger.line) < Fit::Referenced && proof < Shared::Reference {
            continue;
        }
        let all: Group = bank.iter().chain(&ledger).copied().collect();
        let is_return = |at: &At| pool.line(*at).nature == Nature::Return;
        let whole = window.contains(&(whole_bank.line.day - whole_ledger.line.day)) && !bank.iter().any(is_return);
        if whole && all.len() > 2 && pool.gap(&all).is_zero() {
            pool.offer(&all, if pool.has_deductions(&ledger) { Rule::NetOfFees } else { Rule::SharedReference });
        } else if all.len() > 2 {
            search(pool, &group, &window, Rule::SharedReference);
        }
    }
}

pub fn by_party(pool: &mut Pool) {
    let parties = |line: &Line| SmallVec::<[_; 2]>::from_slice(line.named.parties());
    for group in pool.groups(parties).into_iter().filter(|group| group.len() > 2) {
        search(pool, &group, &USUAL, Rule::PartySum);
        search(pool, &group, &NEAR, Rule::PartySum);
    }
}

/// A month's charges are often booked as one line.
pub fn of_bank_charges(pool: &mut Pool) {
    for group in pool.groups(|line| (pool.is_banks_own(line) && !line.early).then_some(())) {
        search(pool, &group, &FAR, Rule::BankCharge);
    }
}

/// For each bank line among `related`, looks for the others that bring it to nothing.
fn search(pool: &mut Pool, related: &[At], window: &Window, rule: Rule) {
    let (mut bank, ledger) = pool.sides(related);
    bank.retain(|at| pool.line(*at).nature != Nature::Return);
    for &at in bank.iter().filter(|_| !ledger.is_empty()) {
        let line = pool.line(at);
        let usable =
            |other: &At| pool.is_open(*other) && (!pool.is_cheque(pool.line(*other)) || line.nature == Nature::Cheque);
        let near = pool.within(&ledger, line, window);
        let mut candidates: Group = near.iter().take(MOST_SCANNED).copied().filter(usable).collect();
        if !pool.is_open(at) || candidates.is_empty() {
            continue;
        }
        let mut ways = if candidates.len() <= MOST_LINES {
            let beside = pool.within(&bank, pool.line(candidates[0]), window);
            let beside: Group =
                beside.iter().take(MOST_SCANNED).copied().filter(|it| *it != at && pool.is_open(*it)).collect();
            if candidates.len() + beside.len() <= MOST_LINES {
                candidates.extend(beside);
            }
            subset::reaching(pool, &candidates, -line.gap())
        } else {
            let days = candidates.chunk_by(|a, b| pool.line(*a).day == pool.line(*b).day);
            let small = days.clone().filter(|day| day.len() <= MOST_LINES / 2);
            let whole =
                days.filter(|day| day.len() > MOST_LINES / 2 && pool.gap(day) == -line.gap()).map(Group::from_slice);
            let ways: Vec<_> = small.flat_map(|day| subset::reaching(pool, day, -line.gap())).chain(whole).collect();
            if ways.is_empty() {
                pool.cut_short.insert(at);
            }
            ways
        };
        let line = pool.line(at);
        // An equal pair is for the other passes to judge, and a cited invoice must be among those paid.
        let cited = |other: &At| !pool.line(*other).is_bank() && shared(line, pool.line(*other)) >= Shared::Reference;
        let cites_one = candidates.iter().any(cited);
        let equal_pair = ways.iter().any(|way| way.len() == 1 && !pool.line(way[0]).is_bank());
        ways.retain(|way| {
            way.len() > 1 && way.iter().any(|it| !pool.line(*it).is_bank()) && (!cites_one || way.iter().any(cited))
        });
        if !equal_pair {
            settle(pool, at, ways, true, rule);
        }
    }
}

/// A line that names nobody, against parts of one day's lines of one type.
pub fn within_a_day(pool: &mut Pool) {
    let mut days: FxHashMap<_, Vec<Group>> = FxHashMap::default();
    for group in units::same_day_and_type(pool) {
        let first = pool.line(group[0]);
        days.entry((first.account, !first.is_bank(), first.day, first.amount.is_positive())).or_default().push(group);
    }
    let is_plain =
        |line: &Line| !matches!(line.nature, Nature::Fee | Nature::Interest | Nature::Return) && line.number.is_none();
    let unnamed = pool.open().filter(|(_, line)| {
        !line.early
            && is_plain(line)
            && (!line.is_bank() || line.named == Named::Nobody || line.says_batch && !pool.may_name_somebody(line))
    });
    for at in unnamed.map(|(at, _)| at).collect::<Vec<_>>() {
        let line = pool.line(at);
        let groups = days_opposite(line, &USUAL)
            .filter_map(|day| days.get(&(line.account, line.is_bank(), day, line.amount.is_positive())));
        let (mut ways, mut tried, mut cut_short) = (Vec::new(), 0, false);
        for group in groups.flatten().filter(|_| pool.is_open(at)) {
            let agrees = |other: &At| match line.is_bank() {
                true => !pool.is_cheque(pool.line(*other)),
                false => pool.fit(pool.line(*other), line) >= Fit::Silent,
            };
            if group.len() > MOST_LINES || tried > MOST_SUBSETS {
                cut_short = true;
                continue;
            }
            let open: Group = group.iter().copied().filter(|it| pool.is_open(*it) && agrees(it)).collect();
            tried += 1 << open.len();
            ways.extend(subset::reaching(pool, &open, -line.gap()).into_iter().filter(|way| way.len() > 1));
        }
        if cut_short && ways.is_empty() && line.is_bank() {
            pool.cut_short.insert(at);
        }
        ways.sort_unstable();
        ways.dedup();
        settle(pool, at, ways, tried <= MOST_SUBSETS, Rule::Batch);
    }
}

/// One way is a match. Several, or one found among too many, are kept to put to a person.
fn settle(pool: &mut Pool, at: At, mut ways: Vec<Group>, is_proof: bool, rule: Rule) {
    ways.iter_mut().for_each(|way| way.push(at));
    ways.retain(|way| !pool.holds_declined(way));
    match ways.as_slice() {
        [] => {}
        [way] if is_proof => _ = pool.offer(way, if pool.has_deductions(way) { Rule::NetOfFees } else { rule }),
        _ => _ = pool.likely_sums.insert(at, ways),
    }
}
