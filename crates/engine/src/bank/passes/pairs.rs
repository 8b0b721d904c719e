//! One bank line to one ledger line of the same amount, by a reference or a party that they share.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::bank::evidence::{Fit, Shared, shared};
use crate::bank::line::Line;
use crate::bank::parties::PartyId;
use crate::bank::pool::{At, FAR, Group, NEAR, Pool, USUAL, Window};
use crate::bank::rule::Rule;

/// How many contradicted lines a bank line looks past for its own.
const MOST_TRIED: usize = 32;

type Pairs = SmallVec<[(At, At); 1]>;

pub fn by_reference(pool: &mut Pool) {
    let keys =
        |line: &Line| line.references.iter().map(|it| (it.core, line.amount.minor())).collect::<SmallVec<[_; 2]>>();
    let groups = pool.groups(keys);
    let pairs = groups.par_iter().flat_map_iter(|group| {
        // A number that several parties use is a batch or a date, and does not say whose line this is.
        let mut parties = group.iter().map(|at| pool.line(*at)).filter(|line| !line.is_bank()).map(|line| &line.named);
        let one_party = parties.next().is_none_or(|first| parties.all(|other| other == first));
        oldest_first(pool, group, &[USUAL, NEAR, FAR], |bank, ledger| {
            let far = !NEAR.contains(&(bank.day - ledger.day));
            // A standing reference comes back each month, so it cannot reach back before the first statement.
            pool.fit(bank, ledger) == Fit::Referenced
                && (one_party || pool.fit_of_names(bank, ledger) == Fit::Named)
                && !(far && ledger.early && shared(bank, ledger) == Shared::Digits && pool.names_somebody(bank))
        })
    });
    for (bank, ledger) in pairs.collect::<Vec<_>>() {
        let by_cheque = shared(pool.line(bank), pool.line(ledger)) == Shared::Cheque;
        pool.offer(&[bank, ledger], if by_cheque { Rule::ChequeNumber } else { Rule::SharedReference });
    }
}

pub fn by_party(pool: &mut Pool) {
    // A line with a number is more likely a cheque, so a transfer of the same amount goes first.
    match_parties(pool, &[USUAL, NEAR], |ledger, _| ledger.number.is_none());
    match_parties(pool, &[USUAL, NEAR], |_, _| true);
}

/// Far apart, a party and an amount prove a match only if that party is not paid that amount again and again.
pub fn by_party_far_apart(pool: &mut Pool) {
    let key = |line: &Line| Some((*line.named.parties().first()?, line.amount));
    let waiting: FxHashSet<_> =
        pool.open().filter(|(_, line)| line.is_bank()).filter_map(|(_, line)| key(line)).collect();
    let matched = pool.recent().filter(|(at, line)| !waiting.is_empty() && line.is_bank() && !pool.is_open(*at));
    let recurring: FxHashSet<_> = matched.filter_map(|(_, line)| key(line).filter(|it| waiting.contains(it))).collect();
    match_parties(pool, &[FAR], |ledger, bank| {
        !ledger.early && (ledger.day <= bank.day || key(bank).is_some_and(|key| !recurring.contains(&key)))
    });
}

fn match_parties(pool: &mut Pool, windows: &[Window], allowed: impl Fn(&Line, &Line) -> bool + Sync) {
    let keys = |line: &Line| {
        line.named
            .parties()
            .iter()
            .map(|party| (*party, line.amount.minor()))
            .collect::<SmallVec<[(PartyId, i128); 2]>>()
    };
    let mut groups = pool.groups(keys);
    drop_lines_with_a_choice(pool, &mut groups, &windows[windows.len() - 1]);
    let fits = |bank: &Line, ledger: &Line| allowed(ledger, bank) && pool.fit(bank, ledger) >= Fit::Named;
    let found: Vec<Pairs> = groups.par_iter().map(|group| oldest_first(pool, group, windows, fits)).collect();
    for mut pairs in found {
        pairs.sort_unstable_by_key(|(_, ledger)| *ledger);
        let days: SmallVec<[i32; 1]> = pairs.iter().map(|(_, ledger)| pool.line(*ledger).day).collect();
        let mut rest = pairs.as_slice();
        for twins in days.chunk_by(|a, b| a == b) {
            let (set, after) = rest.split_at(twins.len());
            let rule = match set {
                [(bank, _)] if pool.learned.contains_key(&pool.line(*bank).stem) => Rule::LearnedName,
                [_] => Rule::SameParty,
                _ => Rule::Twins,
            };
            pool.offer(&set.iter().flat_map(|(bank, ledger)| [*bank, *ledger]).collect::<Group>(), rule);
            rest = after;
        }
    }
}

/// A name without its vowels can fit two parties. If both have a line of that amount, the name decides nothing.
fn drop_lines_with_a_choice(pool: &Pool, groups: &mut [Group], window: &Window) {
    let (mut seen, mut torn) = (FxHashSet::default(), FxHashSet::default());
    let is_vague = |at: &At| pool.line(*at).named.parties().len() > 1;
    for group in groups.iter().filter(|group| group.iter().any(is_vague)) {
        let (bank, ledger) = pool.sides(group);
        let served =
            bank.into_iter().filter(|at| is_vague(at) && !pool.within(&ledger, pool.line(*at), window).is_empty());
        torn.extend(served.filter(|at| !seen.insert(*at)));
    }
    if !torn.is_empty() {
        groups.iter_mut().for_each(|group| group.retain(|at| !torn.contains(at)));
    }
}

/// Pairs each bank line with the oldest ledger line that fits, in each of `windows` in turn.
pub fn oldest_first(pool: &Pool, group: &[At], windows: &[Window], fits: impl Fn(&Line, &Line) -> bool) -> Pairs {
    let (mut bank, mut ledger) = pool.sides(group);
    let mut pairs = Pairs::new();
    if let ([bank], [ledger]) = (bank.as_slice(), ledger.as_slice()) {
        let (a, b) = (pool.line(*bank), pool.line(*ledger));
        pairs
            .extend((windows.iter().any(|it| it.contains(&(a.day - b.day))) && fits(a, b)).then_some((*bank, *ledger)));
        return pairs;
    }
    for window in windows {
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
            let found = reachable.position(|other| fits(pool.line(*at), pool.line(*other)));
            pairs.extend(found.and_then(|place| waiting.remove(place)).map(|other| (*at, other)));
            found.is_none()
        });
        ledger.extend(waiting);
    }
    pairs
}
