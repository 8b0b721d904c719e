//! A ledger line and the line that reverses it.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::smallvec;

use crate::bank::line::{Line, Nature};
use crate::bank::pool::{Group, Pool, Step, Steps};
use crate::bank::rule::Rule;

/// How many earlier lines a reversal looks through for its original.
const MOST_TRIED: usize = 32;

/// A reversal that the bank does not show too. It goes first, so that a voided line cannot take its reissue's place.
pub fn never_banked(pool: &mut Pool, by_reference_and_size: &[Group]) {
    let goes_both_ways =
        |group: &&Group| group.iter().any(|at| pool.amounts[*at as usize] != pool.amounts[group[0] as usize]);
    let groups: Vec<Group> = by_reference_and_size.par_iter().filter(goes_both_ways).cloned().collect();
    let sizes = groups.iter().map(|group| pool.line(group[0]).amount);
    let bank = pool
        .recent_with(sizes.flat_map(|amount| [amount, -amount]))
        .into_iter()
        .filter(|(at, line)| line.is_bank() && pool.is_open(*at));
    let banked: FxHashSet<_> = bank.map(|(_, line)| (line.account, line.amount)).collect();
    cancel(pool, &groups, |original, reversal| {
        !banked.contains(&(reversal.account, reversal.amount)) && same_document(original, reversal)
    });
}

/// Once the bank has had its turn, a line that calls itself a reversal needs only the same party.
pub fn any(pool: &mut Pool) {
    let groups = pool.groups(|line| (!line.is_bank()).then_some(line.amount.minor().abs()));
    cancel(pool, &groups, |original, reversal| {
        let same_party = original.named.shared_with(&reversal.named).is_some();
        let same_words = original.named == reversal.named && original.stem == reversal.stem;
        same_document(original, reversal) || reversal.nature == Nature::Return && (same_party || same_words)
    });
}

fn same_document(original: &Line, reversal: &Line) -> bool {
    let cites = |(core, prefix)| reversal.references.iter().any(|it| (it.core, it.prefix()) == (core, prefix));
    let parties_differ = !original.named.parties().is_empty()
        && !reversal.named.parties().is_empty()
        && reversal.nature != Nature::Return
        && original.named.shared_with(&reversal.named).is_none();
    original.own_reference().is_some_and(cites) && !parties_differ
}

fn cancel(pool: &mut Pool, groups: &[Group], reverses: impl Fn(&Line, &Line) -> bool + Sync) {
    pool.judge(groups, |pool, group| {
        let (mut earlier, mut steps): ([Group; 2], Steps) = Default::default();
        for &at in group.iter().filter(|at| pool.is_open(**at) && !pool.line(**at).is_bank()) {
            let (line, sign) = (pool.line(at), usize::from(pool.line(at).amount.is_positive()));
            let opposite = &mut earlier[1 - sign];
            let mut recent = opposite.iter().enumerate().rev().take(MOST_TRIED);
            let cancels = |other: &Line| {
                other.amount == -line.amount
                    && (reverses(other, line) || other.day == line.day && reverses(line, other))
            };
            match recent.find(|(_, other)| cancels(pool.line(**other))).map(|(place, _)| place) {
                Some(place) => steps.push(Step::Match(smallvec![opposite.remove(place), at], Rule::Void)),
                None => earlier[sign].push(at),
            }
        }
        steps
    });
}
