//! Lines and batches of lines in one shape, so that a deposit of six cheques is compared like one receipt.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use crate::bank::line::{Line, Nature};
use crate::bank::parties::Named;
use crate::bank::pool::{At, Group, Pool};
use crate::bank::text::hash;

/// Lines with one reference are one batch until there is a pause of more days than this.
const BATCH_PAUSE: i32 = 5;

pub struct Unit<'a> {
    pub line: Cow<'a, Line>,
    pub members: Group,
}

impl<'a> Unit<'a> {
    pub fn single(pool: &'a Pool, at: At) -> Self {
        Self { line: Cow::Borrowed(pool.line(at)), members: Group::from_elem(at, 1) }
    }

    /// `members`, which are of one side and oldest first, as a line dated like the last of them.
    pub fn of(pool: &'a Pool, members: &[At]) -> Self {
        let (last, others) = members.split_last().expect("a batch has lines");
        let mut unit = Self::single(pool, *last);
        for other in others.iter().map(|at| pool.line(*at)) {
            let line = unit.line.to_mut();
            line.amount += other.amount;
            line.early |= other.early;
            line.has_own_reference &= line.own_reference() == other.own_reference();
            line.references.retain(|it| other.references.contains(it));
            line.number = line.number.filter(|number| other.number == Some(*number));
            line.nature = if line.nature == other.nature { line.nature } else { Nature::Ordinary };
            line.named = match (&line.named, &other.named) {
                (named, Named::Nobody) | (Named::Nobody, named) => named.clone(),
                (a, b) if a == b => a.clone(),
                (a, b) => a.shared_with(b).map_or(Named::Several, Named::party),
            };
        }
        Self { members: Group::from_slice(members), ..unit }
    }

    pub fn is_batch(&self) -> bool {
        self.members.len() > 1
    }
}

/// Open ledger lines that share a reference of their own: a deposit, a payment run, a payout and its fee.
fn ledger_batches(pool: &Pool) -> Vec<Group> {
    let groups = pool.groups(|line| line.own_reference().filter(|_| !line.is_bank()).map(|it| (it, line.early)));
    let together = |a: &At, b: &At| pool.line(*b).day - pool.line(*a).day <= BATCH_PAUSE;
    let batches = groups.iter().flat_map(|group| group.chunk_by(together));
    batches.filter(|batch| batch.len() > 1 && !pool.gap(batch).is_zero()).map(Group::from_slice).collect()
}

/// Every open line once: in its ledger batch if it has one, else alone.
pub fn lines_and_batches<'a>(pool: &'a Pool) -> Vec<Unit<'a>> {
    let batches = ledger_batches(pool);
    let batched: FxHashSet<At> = batches.iter().flatten().copied().collect();
    let singles = pool.open().filter(|(at, _)| !batched.contains(at)).map(|(at, _)| Unit::single(pool, at));
    singles.chain(batches.iter().map(|batch| Unit::of(pool, batch))).collect()
}

/// The same, and also each daily batch, so that a line may be in several.
pub fn lines_batches_and_days<'a>(pool: &'a Pool) -> Vec<Unit<'a>> {
    let mut units = lines_and_batches(pool);
    let batches: FxHashSet<Group> = units.iter().filter(|it| it.is_batch()).map(|it| it.members.clone()).collect();
    let days = daily_batches(pool, &batches.iter().flatten().copied().collect());
    units.extend(days.iter().filter(|group| !batches.contains(*group)).map(|group| Unit::of(pool, group)));
    units
}

/// One day's open lines of one type and direction, on either side: the cheques received, a payroll's debits.
pub fn same_day_and_type(pool: &Pool) -> Vec<Group> {
    let mut groups = pool.groups(|line| {
        // Bank lines that name nobody belong together whatever their first word.
        let unnamed = (line.is_bank() && !pool.names_somebody(line)).then_some(0);
        let kinds = [Some(line.kind), unnamed].into_iter().flatten();
        let batchable = !line.is_bank() || !pool.is_banks_own(line) && line.number.is_none();
        let day = (line.side, line.day, line.amount.is_positive());
        kinds.filter(move |_| batchable).map(move |kind| (day, kind))
    });
    groups.sort_unstable();
    groups.dedup();
    groups
}

/// The ways in which one day's open lines may have gone through the bank as one.
fn daily_batches(pool: &Pool, batched: &FxHashSet<At>) -> Vec<Group> {
    let mut groups = same_day_and_type(pool);
    let unbatched = groups.iter().map(|group| group.iter().copied().filter(|at| !batched.contains(at)).collect());
    groups.extend(unbatched.collect::<Vec<Group>>());
    groups.extend(pool.groups(|line| {
        let entry = (!line.is_bank()).then(|| &pool.books.ledger[line.row as usize]);
        let by_entry = entry.filter(|it| !it.entry.is_empty()).map(|it| hash(("entry", &it.entry)));
        let by_memo = entry.map(|it| hash(("memo", &it.memo, line.amount.is_positive())));
        let by_party = line.named.parties().first().map(|party| hash(("party", party)));
        let day = (line.side, line.day);
        [by_entry, by_memo, by_party].into_iter().flatten().map(move |key| (day, key))
    }));
    groups.retain(|group| group.len() > 1 && !pool.gap(group).is_zero());
    groups.sort_unstable();
    groups.dedup();
    groups
}
