//! A ledger line and the line that reverses it.

use rustc_hash::FxHashSet;

use crate::bank::line::{Line, Nature};
use crate::bank::pool::{At, Pool};
use crate::bank::rule::Rule;

/// How many earlier lines a reversal looks through for its original.
const MOST_TRIED: usize = 32;

/// A reversal that the bank does not show too. It goes first, so that a voided line cannot take its reissue's place.
pub fn never_banked(pool: &mut Pool) {
    let both_ways = amounts_booked_both_ways(pool);
    let bank = pool.open().filter(|(_, line)| line.is_bank() && both_ways.contains(&line.amount.minor().abs()));
    let banked: FxHashSet<_> = bank.map(|(_, line)| (line.account, line.amount)).collect();
    cancel(pool, &both_ways, |original, reversal| {
        !banked.contains(&(reversal.account, reversal.amount)) && same_document(original, reversal)
    });
}

/// Once the bank has had its turn, a line that calls itself a reversal needs only the same party.
pub fn any(pool: &mut Pool) {
    cancel(pool, &amounts_booked_both_ways(pool), |original, reversal| {
        let same_party = original.named.shared_with(&reversal.named).is_some();
        let same_words = original.named == reversal.named && original.stem == reversal.stem;
        same_document(original, reversal) || reversal.nature == Nature::Return && (same_party || same_words)
    });
}

fn same_document(original: &Line, reversal: &Line) -> bool {
    let cites = |(core, prefix)| reversal.references.iter().any(|it| (it.core, it.prefix) == (core, prefix));
    let parties_differ = !original.named.parties().is_empty()
        && !reversal.named.parties().is_empty()
        && reversal.nature != Nature::Return
        && original.named.shared_with(&reversal.named).is_none();
    original.own_reference().is_some_and(cites) && !parties_differ
}

fn amounts_booked_both_ways(pool: &Pool) -> FxHashSet<i128> {
    let amounts = pool.open().filter(|(_, line)| !line.is_bank()).map(|(_, line)| line.amount.minor());
    let paid: FxHashSet<i128> = amounts.clone().filter(|amount| *amount < 0).collect();
    amounts.filter(|amount| *amount > 0 && paid.contains(&-amount)).collect()
}

fn cancel(pool: &mut Pool, amounts: &FxHashSet<i128>, reverses: impl Fn(&Line, &Line) -> bool) {
    for group in
        pool.groups(|line| Some(line.amount.minor().abs()).filter(|it| !line.is_bank() && amounts.contains(it)))
    {
        let mut earlier: [Vec<At>; 2] = Default::default();
        for at in group {
            let (line, sign) = (pool.line(at), usize::from(pool.line(at).amount.is_positive()));
            let opposite = &mut earlier[1 - sign];
            let mut recent = opposite.iter().enumerate().rev().take(MOST_TRIED);
            let cancels = |other: &Line| reverses(other, line) || other.day == line.day && reverses(line, other);
            match recent.find(|(_, other)| cancels(pool.line(**other))).map(|(place, _)| place) {
                Some(place) => _ = pool.offer(&[opposite.remove(place), at], Rule::Void),
                None => earlier[sign].push(at),
            }
        }
    }
}
