//! Booked twice, banked once.

use books::event::Side;
use books::{Money, business_days_between};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claims, Exception, cite};
use crate::Standing;
use crate::bank::drafts::Offset;
use crate::bank::evidence::{Shared, shared};
use crate::bank::line::Line;
use crate::bank::pool::{At, Pool};
use crate::bank::rule::Rule;
use crate::grouping::hash;
use crate::prefetch::fetching;

/// Two lines with one reference this close together are one payment, unless the reference recurs.
const SAME_PAYMENT_DAYS: i32 = 14;
/// Without any reference, they must be closer still.
const SAME_BOOKING_DAYS: i32 = 3;
/// How long after tieout's entry someone may still key the same correction.
const CORRECTION_DAYS: i32 = 62;
/// How many look-alikes one line is compared with.
const MOST_TRIED: usize = 32;

pub fn find(claims: &mut Claims) {
    let pool = &*claims.pool;
    let key = |line: &Line| (line.account, line.amount, line.own_reference(), line.named.parties().first().copied());
    let open = || pool.par_open().filter(|(_, line)| !line.is_bank() && !line.early);
    let (amounts, wanted): (Vec<_>, FxHashSet<u64>) = open().map(|(_, line)| (line.amount, hash(key(line)))).unzip();
    let equal = pool.recent_with(amounts);
    let alike = fetching(&equal, |(_, line)| line.prefetch()).copied().filter(|(at, line)| {
        !line.is_bank() && wanted.contains(&hash(key(line))) && pool.partners(*at, Side::Bank).next().is_some()
    });
    let mut banked: FxHashMap<_, Vec<At>> = FxHashMap::default();
    alike.collect::<Vec<_>>().into_iter().for_each(|(at, line)| banked.entry(key(line)).or_default().push(at));
    let drafted = drafted_lines(pool);
    let marked: FxHashSet<u32> = pool.books.marked_lines().iter().map(|(_, row)| *row).collect();
    let found = open().filter_map(|(at, line)| {
        let duplicate = |explanation, supporting| Exception {
            supporting,
            remedy: "Approve the reversal, or void the second entry in the ledger.".into(),
            offset: Offset::Original(at),
            standing: Standing::Doubtful,
            ..Exception::new(pool, "duplicate_entry", &[at], explanation)
        };
        if marked.contains(&line.row) {
            let explanation = "came from tieout, but its item has changed or was also corrected by hand";
            return Some(duplicate(format!("{} {explanation}.", cite(pool, at)), Vec::new()));
        }
        let mut own = drafted.get(&(line.account, line.amount)).into_iter().flatten().take(MOST_TRIED);
        if let Some(&own) = own.find(|own| is_keyed_again(pool, line, **own)) {
            let explanation =
                format!("{} makes the same correction as tieout's entry {}.", cite(pool, at), cite(pool, own));
            return Some(duplicate(explanation, vec![own]));
        }
        let alike = banked.get(&key(line))?;
        let first = *alike
            .iter()
            .rev()
            .take(MOST_TRIED)
            .find(|first| repeats(pool, line, pool.line(**first), alike.len() > 1))?;
        let bank = pool.partners(first, Side::Bank).next()?;
        let explanation = format!(
            "{} repeats {} for {}, and the bank shows it once, as {}.",
            cite(pool, at),
            cite(pool, first),
            line.amount.abs(),
            pool.id(bank)
        );
        Some(duplicate(explanation, vec![first, bank]))
    });
    for exception in found.collect::<Vec<_>>() {
        if !claims.pool.holds_declined(&[exception.lines.as_slice(), &exception.supporting].concat()) {
            claims.add(exception);
        }
    }
}

/// The lines of tieout's own entries that closed their items, by account and amount.
fn drafted_lines(pool: &Pool) -> FxHashMap<(u32, Money), Vec<At>> {
    let mut drafted: FxHashMap<_, Vec<At>> = FxHashMap::default();
    let lines = pool.matches.iter().filter(|(_, rule)| *rule == Rule::OwnEntry).flat_map(|(lines, _)| lines);
    for (at, line) in lines.map(|at| (*at, pool.line(*at))).filter(|(_, line)| !line.is_bank()) {
        if pool.books.ledger[line.row as usize].marker().is_some() {
            drafted.entry((line.account, line.amount)).or_default().push(at);
        }
    }
    drafted
}

/// Whether `line` is the correction that tieout's line `own` had already made.
fn is_keyed_again(pool: &Pool, line: &Line, own: At) -> bool {
    let mut item =
        [Side::Bank, Side::Ledger].into_iter().flat_map(|side| pool.partners(own, side)).map(|at| pool.line(at));
    let same_account = pool.other_account(line) == pool.other_account(pool.line(own));
    let has_no_party = pool.books.ledger[line.row as usize].party.is_empty() && !line.has_own_reference;
    (line.day - pool.line(own).day).abs() <= CORRECTION_DAYS
        && (same_account && has_no_party || item.any(|it| shared(it, line) >= Shared::Digits))
}

/// A second equal payment may simply be on its way, so weaker signs count only once it is overdue.
fn repeats(pool: &Pool, line: &Line, first: &Line, recurs: bool) -> bool {
    let apart = (line.day - first.day).abs();
    let limit = pool.books.settings.policy.stale_deposit_business_days;
    let overdue = business_days_between(line.date, pool.period.last_day()) > limit;
    let memo = |line: &Line| &pool.books.ledger[line.row as usize].memo;
    if line.has_own_reference {
        pool.is_cheque(line) || apart <= SAME_PAYMENT_DAYS && (!recurs || overdue) || overdue && !recurs
    } else {
        overdue && apart <= SAME_BOOKING_DAYS && memo(line) == memo(first)
    }
}
