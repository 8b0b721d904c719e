//! One bank line to one ledger line of the same amount, by a reference or a party that they share.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::voids;
use crate::bank::evidence::{Fit, Shared, shared};
use crate::bank::line::Line;
use crate::bank::pool::{At, FAR, Group, NEAR, Pool, Step, USUAL, Window};
use crate::bank::rule::Rule;

/// How many contradicted lines a bank line looks past for its own.
const MOST_TRIED: usize = 32;

type Pairs = SmallVec<[(At, At); 1]>;

pub fn by_reference(pool: &mut Pool) {
    let groups = pool.groups(|line| line.references.iter().map(|it| (it.core, line.amount.minor().abs())));
    voids::never_banked(pool, &groups);
    pool.judge(&groups, |pool, group| {
        // A number that several parties use is a batch or a date, and does not say whose line this is.
        let mut parties = group.iter().map(|at| pool.line(*at)).filter(|line| !line.is_bank()).map(|line| &line.named);
        let one_party = parties.next().is_none_or(|first| parties.all(|other| other == first));
        let pairs = oldest_first(pool, group, &[USUAL, NEAR, FAR], |bank, ledger, _| {
            let far = !NEAR.contains(&(bank.day - ledger.day));
            // A standing reference comes back each month, so it cannot reach back before the first statement.
            pool.fit(bank, ledger) == Fit::Referenced
                && (one_party || pool.fit_of_names(bank, ledger) == Fit::Named)
                && !(far && ledger.early && shared(bank, ledger) == Shared::Digits && pool.names_somebody(bank))
        });
        let step = |&(bank, ledger): &(At, At)| {
            let by_cheque = pool.line(bank).number.is_some_and(|number| pool.line(ledger).number == Some(number));
            Step::Match(smallvec![bank, ledger], if by_cheque { Rule::ChequeNumber } else { Rule::SharedReference })
        };
        pairs.iter().map(step).collect()
    });
}

/// Leaves out the amounts of lines with unfamiliar wording, which may yet turn out to name the same party.
pub fn by_familiar_party(pool: &mut Pool) {
    let unfamiliar = pool.open_unsure().filter(|(_, line)| pool.is_unfamiliar(line));
    let amounts: FxHashSet<i128> = unfamiliar.map(|(_, line)| line.amount.minor()).collect();
    near_parties(pool, |ledger| !amounts.contains(&ledger.amount.minor()));
}

pub fn by_party(pool: &mut Pool) {
    near_parties(pool, |_| true);
}

fn near_parties(pool: &mut Pool, allowed: impl Fn(&Line) -> bool + Sync) {
    // A line with a number is more likely a cheque, so a transfer of the same amount goes first.
    match_parties(pool, &[USUAL, NEAR, USUAL, NEAR], |ledger, _, round| {
        (round >= 2 || ledger.number.is_none()) && allowed(ledger)
    });
}

/// Far apart, a party and an amount prove a match only if that party is not paid that amount again and again.
pub fn by_party_far_apart(pool: &mut Pool) {
    let key = |line: &Line| Some((*line.named.parties().first()?, line.amount));
    let waiting: FxHashSet<_> =
        pool.open().filter(|(_, line)| line.is_bank()).filter_map(|(_, line)| key(line)).collect();
    let matched = pool
        .recent_with(waiting.iter().map(|(_, amount)| *amount))
        .into_iter()
        .filter(|(at, line)| line.is_bank() && !pool.is_open(*at));
    let recurring: FxHashSet<_> = matched.filter_map(|(_, line)| key(line).filter(|it| waiting.contains(it))).collect();
    match_parties(pool, &[FAR], |ledger, bank, _| {
        !ledger.early && (ledger.day <= bank.day || key(bank).is_some_and(|key| !recurring.contains(&key)))
    });
}

fn match_parties(pool: &mut Pool, windows: &[Window], allowed: impl Fn(&Line, &Line, usize) -> bool + Sync) {
    let mut groups = pool.groups(|line| line.named.parties().iter().map(|party| (*party, line.amount.minor())));
    drop_lines_with_a_choice(pool, &mut groups, &windows[windows.len() - 1]);
    pool.judge(&groups, |pool, group| {
        let fits =
            |bank: &Line, ledger: &Line, round| allowed(ledger, bank, round) && pool.fit(bank, ledger) >= Fit::Named;
        let mut pairs = oldest_first(pool, group, windows, fits);
        pairs.sort_unstable_by_key(|(_, ledger)| *ledger);
        let sets = pairs.chunk_by(|(_, a), (_, b)| pool.line(*a).day == pool.line(*b).day);
        let step = |set: &[(At, At)]| match *set {
            [(bank, ledger)] if pool.learned.contains_key(&pool.line(bank).stem) => {
                Step::Match(smallvec![bank, ledger], Rule::LearnedName)
            }
            [(bank, ledger)] => Step::Match(smallvec![bank, ledger], Rule::SameParty),
            _ => Step::Match(set.iter().flat_map(|(bank, ledger)| [*bank, *ledger]).collect(), Rule::Twins),
        };
        sets.map(step).collect()
    });
}

/// A name without its vowels can fit two parties. If both have a line of that amount, the name decides nothing.
fn drop_lines_with_a_choice(pool: &Pool, groups: &mut [Group], window: &Window) {
    let (mut seen, mut torn) = (FxHashSet::default(), FxHashSet::default());
    let vague: FxHashSet<At> =
        pool.open_unsure().filter(|(_, line)| line.named.parties().len() > 1).map(|(at, _)| at).collect();
    let is_vague = |at: &At| vague.contains(at);
    for group in groups.par_iter().filter(|group| group.iter().any(is_vague)).collect::<Vec<_>>() {
        let (bank, ledger) = pool.sides(group);
        let served =
            bank.into_iter().filter(|at| is_vague(at) && !pool.within(&ledger, pool.line(*at), window).is_empty());
        torn.extend(served.filter(|at| !seen.insert(*at)));
    }
    if !torn.is_empty() {
        groups.par_iter_mut().for_each(|group| group.retain(|at| !torn.contains(at)));
    }
}

/// Pairs each bank line with the oldest ledger line that fits, in each of `windows` in turn. `fits` is
/// told which of them it is.
pub fn oldest_first(
    pool: &Pool,
    group: &[At],
    windows: &[Window],
    fits: impl Fn(&Line, &Line, usize) -> bool,
) -> Pairs {
    let mut pairs = Pairs::new();
    let fits = |bank: &Line, ledger: &Line, round| bank.amount == ledger.amount && fits(bank, ledger, round);
    if let &[first, second] = group {
        let (bank, ledger) = if pool.line(first).is_bank() { (first, second) } else { (second, first) };
        let (a, b) = (pool.line(bank), pool.line(ledger));
        if a.side != b.side
            && windows.iter().rposition(|it| it.contains(&(a.day - b.day))).is_some_and(|round| fits(a, b, round))
        {
            pairs.push((bank, ledger));
        }
        return pairs;
    }
    let (mut bank, mut ledger) = pool.sides(group);
    for (round, window) in windows.iter().enumerate() {
        if bank.is_empty() || ledger.is_empty() {
            break;
        }
        let mut waiting: VecDeque<At> = ledger.drain(..).collect();
        bank.retain(|at| {
            let lag = |other: &At| pool.line(*at).day - pool.line(*other).day;
            while let Some(too_old) = waiting.pop_front_if(|other| lag(other) > *window.end()) {
                ledger.push(too_old);
            }
            let mut reachable = waiting.iter().take(MOST_TRIED).take_while(|other| window.contains(&lag(other)));
            let found = reachable.position(|other| fits(pool.line(*at), pool.line(*other), round));
            pairs.extend(found.and_then(|place| waiting.remove(place)).map(|other| (*at, other)));
            found.is_none()
        });
        ledger.extend(waiting);
    }
    pairs
}
