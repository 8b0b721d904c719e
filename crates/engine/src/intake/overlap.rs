//! Joins exports that may overlap, so that each row is there once.

use std::hash::Hash;

use books::{BillLine, Date, LedgerLine, OrderLine, Origin, Part, Payment, Receipt, Text};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reexports::{Withdrawn, drop_withdrawn, forget_those_kept};
use crate::keyed::Keyed;

/// A row that a later export may repeat or change.
pub(super) trait Exported: Send + Sync {
    fn id(&self) -> &Text;
    fn date(&self) -> Date;
    fn origin(&self) -> Origin;
    /// What stays the same when the row is edited.
    fn identity(&self) -> impl Hash + Eq;
    /// All that the row says, its id apart.
    fn content(&self) -> impl Hash + Eq;
}

macro_rules! exported {
    ($row:ty, identity: [$($key:ident),*], content: [$([$($field:ident),*]),*]) => {
        impl Exported for $row {
            fn id(&self) -> &Text {
                &self.id
            }
            fn date(&self) -> Date {
                self.date
            }
            fn origin(&self) -> Origin {
                self.origin
            }
            fn identity(&self) -> impl Hash + Eq {
                (&self.id, $(&self.$key),*)
            }
            fn content(&self) -> impl Hash + Eq {
                (self.date, $(($(&self.$field,)*)),*)
            }
        }
    };
}

exported!(LedgerLine, identity: [], content: [[entry, account, amount, party, reference, memo, department]]);
exported!(OrderLine, identity: [line], content: [[vendor_id, currency, description, quantity, unit_price]]);
exported!(Receipt, identity: [order, order_line], content: [[order, order_line, quantity]]);
exported!(Payment, identity: [bill], content: [[vendor_id, bill, amount, method, reference, payee_account]]);
exported!(BillLine, identity: [line], content: [
    [number, vendor_id, vendor, order, order_line, description, quantity, unit_price, amount],
    [account, department, entity, service_start, service_end, entered_by, approved_by]
]);

/// What later exports did to the rows of earlier ones.
#[derive(Default)]
pub(super) struct Changes {
    /// Each one's name, where it stood and where it stands now.
    pub edited: Vec<(Text, Origin, Origin)>,
    pub withdrawn: Vec<Withdrawn>,
}

impl Changes {
    const NAMED: usize = 20;

    pub fn notices(&self, files: &[(String, Part)]) -> Vec<String> {
        let place = |origin: &Origin| format!("{}:{}", files[origin.file as usize].0, origin.line);
        let named = self.edited.iter().take(Self::NAMED);
        let named = named.map(|(id, old, new)| format!("{id} changed: {} replaces {}.", place(new), place(old)));
        let rest = self.edited.len().saturating_sub(Self::NAMED);
        named.chain((rest > 0).then(|| format!("Later exports changed {rest} more rows."))).collect()
    }
}

/// Documents are referred to by id, so the newest row under an id is the one that counts.
pub(super) fn documents<T: Exported>(mut files: Vec<Vec<T>>, changes: &mut Changes) -> Vec<T> {
    if files.len() > 1 {
        files.sort_by_cached_key(|rows| span(rows).1);
        drop_replaced(&mut files, changes);
        drop_repeated(&mut files, |row| row.id().is_empty());
    }
    join(files)
}

/// Ledger ids may be mere row numbers, so they are trusted only where the files agree on them.
pub(super) fn ledger(mut files: Vec<Vec<LedgerLine>>, changes: &mut Changes) -> Vec<LedgerLine> {
    if files.len() > 1 {
        files.sort_by_cached_key(|rows| span(rows).1);
        let SharedIds { agreeing, differing, renumbered } = shared_ids(&files);
        let trusted = agreeing >= differing && !renumbered;
        drop_withdrawn(&mut files, trusted && agreeing > 0, changes);
        if trusted && agreeing > 0 {
            drop_replaced(&mut files, changes);
        }
        drop_repeated(&mut files, |line| !trusted || line.id.is_empty() || !line.entry.is_empty());
        if trusted {
            forget_those_kept(&files, &mut changes.withdrawn);
        }
        if renumbered {
            keep_first_names(&mut files);
        }
    }
    join(files)
}

/// A line that a renumbered export adds gives up its id if an earlier line bears it.
fn keep_first_names(files: &mut [Vec<LedgerLine>]) {
    let mut borne = FxHashSet::default();
    for file in files {
        file.iter_mut().filter(|line| borne.contains(&line.id)).for_each(|line| line.id.clear());
        borne.extend(file.iter().map(|line| line.id.clone()));
    }
}

/// Of the ids that several files use, how many look like the same line and how many do not.
#[derive(Default)]
struct SharedIds {
    agreeing: usize,
    differing: usize,
    /// A line has lost its id to another and stands under a new one, as when a backdated entry shifts the rows.
    renumbered: bool,
}

fn shared_ids<'a>(files: &'a [Vec<LedgerLine>]) -> SharedIds {
    let range = |file: &'a Vec<LedgerLine>| {
        let ids = file.par_iter().filter(|line| !line.id.is_empty()).map(|line| (line.id.len(), &line.id));
        ids.map(|id| (id, id)).reduce_with(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    };
    // Most ledgers number their lines straight through.
    if files.iter().filter_map(range).flat_map(|(first, last)| [(first, 0), (last, 1)]).is_sorted_by(|a, b| a < b) {
        return SharedIds::default();
    }
    let mut first: Keyed<&str, &LedgerLine> = Keyed::with_capacity(files.iter().rev().skip(1).map(Vec::len).sum());
    let mut shared = SharedIds::default();
    for (at, file) in files.iter().enumerate() {
        let mut displaced = FxHashSet::default();
        for (earlier, line) in file.iter().filter_map(|line| Some((first.get(&line.id.as_str())?, line))) {
            let same_entry = !line.entry.is_empty() && (&earlier.entry, earlier.date) == (&line.entry, line.date);
            let same_day = earlier.date == line.date && (&earlier.party, &earlier.memo) == (&line.party, &line.memo);
            if same_entry || same_day {
                shared.agreeing += 1;
            } else {
                shared.differing += 1;
                displaced.insert(earlier.content());
            }
        }
        let has_moved = |line: &'a LedgerLine| {
            displaced.contains(&line.content())
                && first.get(&line.id.as_str()).is_none_or(|earlier| earlier.content() != line.content())
        };
        shared.renumbered |= !displaced.is_empty() && file.iter().any(has_moved);
        if at + 1 < files.len() {
            file.iter().filter(|line| !line.id.is_empty()).for_each(|line| first.insert(&line.id, line));
        }
    }
    shared
}

/// Drops the rows whose identity stands again in a newer file.
fn drop_replaced<T: Exported>(files: &mut [Vec<T>], changes: &mut Changes) {
    let mut dropped = FxHashSet::default();
    let mut newer: FxHashMap<_, Vec<&T>> = FxHashMap::default();
    for (at, file) in files.iter().enumerate().rev() {
        for (place, row) in file.iter().enumerate() {
            let Some(successors) = newer.get(&row.identity()) else { continue };
            dropped.insert((at, place));
            if successors.iter().all(|successor| successor.content() != row.content()) {
                changes.edited.push((row.id().clone(), row.origin(), successors[0].origin()));
            }
        }
        let kept =
            file.iter().enumerate().filter(|(place, row)| !row.id().is_empty() && !dropped.contains(&(at, *place)));
        kept.filter(|_| at > 0).for_each(|(_, row)| newer.entry(row.identity()).or_default().push(row));
    }
    drop(newer);
    remove(files, &dropped);
}

/// Identical rows in one file are separate, so a row is kept as often as it stands in any one file.
fn drop_repeated<T: Exported>(files: &mut [Vec<T>], may_repeat: impl Fn(&T) -> bool) {
    let spans: Vec<_> = files.iter().map(|rows| span(rows)).collect();
    let mut dropped = FxHashSet::default();
    let mut kept: FxHashMap<_, usize> = FxHashMap::default();
    for (at, file) in files.iter().enumerate() {
        let others = spans.iter().enumerate().filter(|(other, span)| *other != at && span.0 <= spans[at].1);
        let others: Vec<_> =
            others.map(|(_, span)| span.0..=span.1).filter(|span| *span.end() >= spans[at].0).collect();
        let mut here: FxHashMap<_, usize> = FxHashMap::default();
        for (place, row) in file.iter().enumerate().take_while(|_| !others.is_empty()) {
            if others.iter().any(|span| span.contains(&row.date())) && may_repeat(row) {
                let count = here.entry(row.content()).or_default();
                *count += 1;
                if kept.get(&row.content()).is_some_and(|earlier| *count <= *earlier) {
                    dropped.insert((at, place));
                }
            }
        }
        for (content, count) in here {
            kept.entry(content).and_modify(|most| *most = count.max(*most)).or_insert(count);
        }
    }
    drop(kept);
    remove(files, &dropped);
}

pub(super) fn remove<T>(files: &mut [Vec<T>], dropped: &FxHashSet<(usize, usize)>) {
    for (at, file) in files.iter_mut().enumerate().filter(|_| !dropped.is_empty()) {
        let mut places = 0..;
        file.retain(|_| places.next().is_some_and(|place| !dropped.contains(&(at, place))));
    }
}

pub(super) fn span<T: Exported>(rows: &[T]) -> (Date, Date) {
    let days = rows.par_iter().with_min_len(4096).map(|row| (row.date(), row.date()));
    days.reduce(|| (Date::MAX, Date::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)))
}

fn join<T: Send>(mut files: Vec<Vec<T>>) -> Vec<T> {
    if files.len() == 1 {
        return files.remove(0);
    }
    let mut all = Vec::with_capacity(files.iter().map(Vec::len).sum());
    files.into_iter().for_each(|rows| all.par_extend(rows));
    all
}
