//! Lines and batches of lines in one shape, so that a deposit of six cheques is compared like one receipt.

use std::borrow::Cow;

use books::Money;
use books::event::Side;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::bank::line::{Line, Nature};
use crate::bank::named::Named;
use crate::bank::pool::{At, Group, Pool};
use crate::grouping::{self, hash};
use crate::prefetch::{SHARE, fetching};

/// Lines with one reference are one batch until there is a pause of more days than this.
const BATCH_PAUSE: i32 = 5;

pub struct Unit<'a> {
    pub line: Cow<'a, Line>,
    pub members: Group,
}

impl<'a> Unit<'a> {
    /// `members`, which are of one side and oldest first, as a line dated like the last of them.
    pub fn of(pool: &'a Pool, members: &[At]) -> Self {
        let (last, others) = members.split_last().expect("a batch has lines");
        pool.prefetch(others);
        let mut whole = Cow::Borrowed(pool.line(*last));
        for other in others.iter().map(|at| pool.line(*at)) {
            let line = whole.to_mut();
            line.amount += other.amount;
            line.early |= other.early;
            line.has_own_reference &= line.own_reference() == other.own_reference();
            line.references.retain(|it| other.references.contains(it));
            line.number = line.number.filter(|number| other.number == Some(*number));
            line.nature = if line.nature == other.nature { line.nature } else { Nature::Ordinary };
            line.named = match (&line.named, &other.named) {
                (named, Named::Nobody) | (Named::Nobody, named) => named.clone(),
                (a, b) if a == b => a.clone(),
                (a, b) => a.shared_with(b).map_or(Named::Several, Named::Party),
            };
        }
        Self { members: Group::from_slice(members), line: whole }
    }

    pub fn is_batch(&self) -> bool {
        self.members.len() > 1
    }
}

/// What may make a unit: its lines, oldest first, and what they add up to.
pub struct Bundle {
    pub members: Group,
    pub account: u32,
    pub side: Side,
    pub amount: Money,
}

impl Bundle {
    pub fn single((at, line): (At, &Line)) -> Self {
        Self {
            members: Group::from_buf_and_len([at; 4], 1),
            account: line.account,
            side: line.side,
            amount: line.amount,
        }
    }

    /// Lines that cancel each other are no batch.
    fn batch(pool: &Pool, members: &[At]) -> Option<Self> {
        let (&first, others) = members.split_first().filter(|(_, others)| !others.is_empty())?;
        let first = Self::single((first, pool.line(first)));
        let amount = others.iter().fold(first.amount, |sum, at| sum + pool.line(*at).amount);
        (!amount.is_zero()).then(|| Self { members: Group::from_slice(members), amount, ..first })
    }
}

/// Open ledger lines that share a reference of their own: a deposit, a payment run, a payout and its fee. With them
/// comes a flag for each of the pool's lines that is in one.
fn ledger_batches(pool: &Pool) -> (Vec<Bundle>, Vec<bool>) {
    let groups = pool.by_own_reference.get_or_init(|| {
        // `Batch 1042` is not cheque 1042, so the word in front counts.
        let key = |line: &Line| {
            let own = line.references.first().filter(|_| line.has_own_reference && !line.is_bank())?;
            Some((own.core, own.letters, line.account))
        };
        grouping::groups(pool.each(&pool.waiting), |at| key(pool.line(at)))
    });
    let is_open = |at: &At| pool.is_open(*at);
    let groups: Vec<&Group> = groups.par_iter().with_min_len(SHARE).filter(|group| group.iter().any(is_open)).collect();
    let together = |a: &At, b: &At| pool.line(*b).day - pool.line(*a).day <= BATCH_PAUSE;
    let batches = fetching(&groups, |group| pool.prefetch(group)).flat_map_iter(|group| {
        let (early, later): (Group, Group) = group.iter().copied().filter(is_open).partition(|at| pool.line(*at).early);
        let runs = early.chunk_by(together).chain(later.chunk_by(together));
        runs.filter_map(|run| Bundle::batch(pool, run)).collect::<SmallVec<[_; 1]>>()
    });
    let batches: Vec<_> = batches.collect();
    let mut batched = vec![false; pool.lines.len()];
    batches.iter().flat_map(|batch| &batch.members).for_each(|at| batched[*at as usize] = true);
    (batches, batched)
}

fn singles(pool: &Pool, batched: &[bool]) -> impl ParallelIterator<Item = Bundle> {
    pool.par_open().filter(|(at, _)| !batched[*at as usize]).map(Bundle::single)
}

/// Every open line once: in its ledger batch if it has one, else alone.
pub fn lines_and_batches(pool: &Pool) -> Vec<Bundle> {
    let (batches, batched) = ledger_batches(pool);
    singles(pool, &batched).chain(batches).collect()
}

/// The same, and also each daily batch, so that a line may be in several.
pub fn lines_batches_and_days(pool: &Pool) -> Vec<Bundle> {
    let ((batches, batched), (by_type, by_name)) =
        rayon::join(|| ledger_batches(pool), || rayon::join(|| same_day_and_type(pool), || same_day_and_name(pool)));
    let unbatched = by_type.iter().map(|group| group.iter().copied().filter(|at| !batched[*at as usize]).collect());
    let unbatched: Vec<Group> = unbatched.collect();
    let mut known: FxHashSet<&[At]> = batches.iter().map(|batch| batch.members.as_slice()).collect();
    let days: Vec<&[At]> = [&by_type, &unbatched, &by_name]
        .into_iter()
        .flatten()
        .map(Group::as_slice)
        .filter(|day| known.insert(day))
        .collect();
    let days: Vec<_> = fetching(&days, |day| pool.prefetch(day))
        .with_max_len(SHARE)
        .filter_map(|day| Bundle::batch(pool, day))
        .collect();
    singles(pool, &batched).chain(batches).chain(days).collect()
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
    groups.dedup();
    groups
}

/// One day's open lines of one party or, in the ledger, of one entry or one memo.
fn same_day_and_name(pool: &Pool) -> Vec<Group> {
    pool.groups(|line| {
        let by_memo = (!line.is_bank()).then(|| hash(("memo", line.memo, line.amount.is_positive())));
        let by_entry = (!line.is_bank()).then(|| hash(("entry", pool.books.entries.number_of(line.row))));
        let by_party = line.named.parties().first().map(|party| hash(("party", party)));
        [by_entry, by_memo, by_party].into_iter().flatten().map(|key| (line.side, line.day, key))
    })
}
