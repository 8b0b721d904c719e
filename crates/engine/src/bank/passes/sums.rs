//! One to many, many to one and many to many, searched among related lines only.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use super::units::{self, Unit};
use crate::Record;
use crate::bank::evidence::{Fit, Shared, shared};
use crate::bank::line::{Line, Nature};
use crate::bank::named::Named;
use crate::bank::pool::{At, FAR, Group, NEAR, Pool, Step, Steps, USUAL, Window, days_opposite};
use crate::bank::rule::Rule;
use crate::bank::subset::{self, MOST_LINES};
use crate::prefetch::SHARE;

/// How many subsets one line may be tried against, over all its days, before a hit is no longer proof.
const MOST_SUBSETS: usize = 2 << MOST_LINES;
/// How many lines of one party near a bank line are grouped by day when there are too many to search.
const MOST_SCANNED: usize = 256;

pub fn by_reference(pool: &mut Pool) {
    let mut groups = pool.groups(|line| line.references.iter().map(|it| it.core));
    pool.cheques_astray = cheques_astray(pool, &groups);
    groups.retain(|group| group.len() > 2);
    pool.judge(&groups, |pool, group| {
        let (bank, ledger) = pool.sides(group);
        if bank.is_empty() || ledger.is_empty() || bank.len() + ledger.len() == 2 {
            return Steps::new();
        }
        let (whole_bank, whole_ledger) = (Unit::of(pool, &bank).line, Unit::of(pool, &ledger).line);
        let proof = shared(&whole_bank, &whole_ledger);
        let window = if proof >= Shared::Reference { FAR } else { NEAR };
        if proof < Shared::Reference && pool.fit(&whole_bank, &whole_ledger) < Fit::Referenced {
            return Steps::new();
        }
        let is_return = |at: &At| pool.line(*at).nature == Nature::Return;
        let is_whole = window.contains(&(whole_bank.day - whole_ledger.day)) && !bank.iter().any(is_return);
        if is_whole && whole_bank.amount == whole_ledger.amount {
            return smallvec![matched(pool, bank.iter().chain(&ledger).copied().collect(), Rule::SharedReference)];
        }
        search(pool, group, &[window], Rule::SharedReference)
    });
}

fn cheques_astray(pool: &Pool, by_reference: &[Group]) -> FxHashSet<Record> {
    let astray = by_reference.par_iter().with_min_len(SHARE).filter_map(|group| {
        let paid = group.iter().filter(|at| matches!(pool.records[**at as usize], Record::Bank(_)));
        let paid = paid.map(|at| pool.line(*at)).find(|line| line.number.is_some())?;
        let mut lines = group.iter().map(|at| pool.line(*at));
        lines.any(|line| !line.is_bank() && line.number == paid.number && pool.is_cheque(line)).then(|| paid.record())
    });
    astray.collect()
}

pub fn by_party(pool: &mut Pool) {
    let mut groups = pool.groups(|line| line.named.parties());
    groups.retain(|group| group.len() > 2);
    pool.judge(&groups, |pool, group| search(pool, group, &[USUAL, NEAR], Rule::PartySum));
}

/// A month's charges are often booked as one line.
pub fn of_bank_charges(pool: &mut Pool) {
    let groups = pool.groups(|line| (pool.is_banks_own(line) && !line.early).then_some(()));
    pool.judge(&groups, |pool, group| search(pool, group, &[FAR], Rule::BankCharge));
}

/// For each bank line among `related`, in each of `windows` in turn, looks for the others that bring it to nothing.
fn search(pool: &Pool, related: &[At], windows: &[Window], rule: Rule) -> Steps {
    let (mut bank, mut ledger) = pool.sides(related);
    bank.retain(|at| pool.line(*at).nature != Nature::Return);
    let (mut steps, mut taken) = (Steps::new(), FxHashSet::default());
    for window in windows {
        for &at in bank.iter().filter(|_| !ledger.is_empty()) {
            let step = sum_for(pool, at, (&bank, &ledger), window, |at| !taken.contains(at), rule);
            if let Some(Step::Match(lines, _)) = &step {
                taken.extend(lines.iter().copied());
            }
            steps.extend(step);
        }
        [&mut bank, &mut ledger].into_iter().for_each(|side| side.retain(|at| !taken.contains(at)));
    }
    steps
}

fn sum_for(
    pool: &Pool,
    at: At,
    (bank, ledger): (&[At], &[At]),
    window: &Window,
    is_free: impl Fn(&At) -> bool,
    rule: Rule,
) -> Option<Step> {
    let line = pool.line(at);
    let usable = |other: &At| is_free(other) && (!pool.is_cheque(pool.line(*other)) || line.nature == Nature::Cheque);
    let near = pool.within(ledger, line, window);
    let mut candidates: Group = near.iter().take(MOST_SCANNED).copied().filter(usable).collect();
    if !is_free(&at) || candidates.is_empty() {
        return None;
    }
    let mut ways = if candidates.len() <= MOST_LINES {
        let beside = pool.within(bank, pool.line(candidates[0]), window);
        let beside: Group = beside.iter().take(MOST_SCANNED).copied().filter(|it| *it != at && is_free(it)).collect();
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
            return Some(Step::CutShort(at));
        }
        ways
    };
    // An equal pair is for the other passes to judge, and a cited invoice must be among those paid.
    let cited = |other: &At| !pool.line(*other).is_bank() && shared(line, pool.line(*other)) >= Shared::Reference;
    let cites_one = candidates.iter().any(cited);
    let equal_pair = ways.iter().any(|way| way.len() == 1 && !pool.line(way[0]).is_bank());
    ways.retain(|way| {
        way.len() > 1 && way.iter().any(|it| !pool.line(*it).is_bank()) && (!cites_one || way.iter().any(cited))
    });
    if equal_pair { None } else { settle(pool, at, ways, true, rule) }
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
    let unnamed = pool.par_open().filter(|(_, line)| {
        !line.early
            && is_plain(line)
            && (!line.is_bank() || line.named == Named::Nobody || line.says_batch && !pool.may_name_somebody(line))
    });
    let opposite = |line: &Line| {
        let (account, is_bank, money_in, days) = (line.account, line.is_bank(), line.amount.is_positive(), &days);
        days_opposite(line, &USUAL).filter_map(move |day| days.get(&(account, is_bank, day, money_in))).flatten()
    };
    // Amounts rule out nearly every ledger line at far less cost than names do.
    let may_add_up = |line: &Line| {
        let mut small = opposite(line).filter(|group| group.len() <= MOST_LINES);
        small.any(|group| subset::reaching(pool, group, -line.gap()).iter().any(|way| way.len() > 1))
    };
    for at in unnamed.filter(|(_, line)| line.is_bank() || may_add_up(line)).map(|(at, _)| at).collect::<Vec<_>>() {
        let line = pool.line(at);
        let (mut ways, mut tried, mut cut_short) = (Vec::new(), 0, false);
        for group in opposite(line).filter(|_| pool.is_open(at)) {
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
        settle(pool, at, ways, tried <= MOST_SUBSETS, Rule::Batch).into_iter().for_each(|step| pool.take(step));
    }
}

/// One way is a match. Several, or one found among too many, are kept to put to a person.
fn settle(pool: &Pool, at: At, mut ways: Vec<Group>, is_proof: bool, rule: Rule) -> Option<Step> {
    ways.iter_mut().for_each(|way| way.push(at));
    ways.retain(|way| !pool.holds_declined(way));
    match ways.len() {
        0 => None,
        1 if is_proof => ways.pop().map(|way| matched(pool, way, rule)),
        _ => Some(Step::Likely(at, ways)),
    }
}

fn matched(pool: &Pool, lines: Group, rule: Rule) -> Step {
    let rule = if pool.has_deductions(&lines) { Rule::NetOfFees } else { rule };
    Step::Match(lines, rule)
}
