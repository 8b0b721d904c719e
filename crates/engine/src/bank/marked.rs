//! Ledger lines that came from tieout's own entries.

use books::{ItemId, Marker};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exceptions::{Exception, id_from};
use super::pool::{At, Group, Pool, State};
use super::rule::Rule;

/// The marked lines that wait for their items.
#[derive(Default)]
pub struct Marked {
    by_item: FxHashMap<ItemId, Group>,
    /// Entries that were undone, until their reversals arrive.
    undone: FxHashMap<(Marker, u32), Group>,
}

impl Marked {
    /// Keeps the marked lines from `first` on out of the passes.
    pub fn hold(&mut self, pool: &mut Pool, first: At) {
        let markers: FxHashMap<u32, Marker> =
            pool.books.marked_lines().iter().map(|(marker, row)| (*row, *marker)).collect();
        for at in (first..pool.lines.len() as At).filter(|_| !markers.is_empty()) {
            let line = pool.line(at);
            let is_open = !line.is_bank() && !line.early && pool.state(at) == State::Open;
            let Some(marker) = markers.get(&line.row).copied().filter(|_| is_open) else {
                continue;
            };
            let key = (Marker { undoes: false, ..marker }, line.account);
            pool.set(&[at], State::Held);
            if marker.attempt >= pool.decisions.attempt(marker.item) {
                self.by_item.entry(marker.item).or_default().push(at);
                continue;
            }
            let lines = self.undone.entry(key).or_default();
            lines.push(at);
            if pool.gap(lines).is_zero() {
                pool.join(std::mem::take(lines), Rule::Void);
            }
        }
    }

    /// Closes each exception whose entry has come back, and returns those.
    pub fn settle(&mut self, pool: &mut Pool, exceptions: &mut Vec<Exception>) -> Vec<Exception> {
        let settles = |exception: &mut Exception| {
            let Some(booked) = self.by_item.get(&exception.id) else { return false };
            // An entry that was imported twice has a line too many, which is left to be named a duplicate.
            let first_in = |account| booked.iter().copied().find(|at| pool.line(*at).account == account);
            let accounts: FxHashSet<_> = exception.lines.iter().map(|at| pool.line(*at).account).collect();
            let all = booked.iter().copied().filter(|at| accounts.contains(&pool.line(*at).account)).collect();
            let ways: [Group; 2] = [all, accounts.iter().filter_map(|account| first_in(*account)).collect()];
            let closes = |own: &&Group| {
                pool.gaps(&[exception.lines.as_slice(), own].concat()).iter().all(|(_, gap)| gap.is_zero())
            };
            let Some(own) = ways.iter().find(closes) else { return false };
            let elsewhere = booked.iter().copied().filter(|at| !own.contains(at)).collect();
            let mut lines = [exception.lines.as_slice(), own].concat();
            lines.sort_by_key(|at| pool.line(*at).account);
            let by_account = lines.chunk_by(|a, b| pool.line(*a).account == pool.line(*b).account);
            by_account
                .map(Group::from_slice)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|lines| pool.join(lines, Rule::OwnEntry));
            self.by_item.insert(exception.id, elsewhere);
            true
        };
        exceptions.extract_if(.., settles).collect()
    }

    /// Lets the lines that no item took join the others, and says whether there were any. Doing so can bring new items
    /// about, such as a duplicate, so with `patience` the entries that may be for those are kept back.
    pub fn release(&mut self, pool: &mut Pool, open: &[Exception], patience: bool) -> bool {
        self.by_item.retain(|_, lines| !lines.is_empty());
        let mut to_come = FxHashSet::default();
        if patience && !self.by_item.is_empty() {
            let unsettled = pool.waiting.iter().filter(|at| pool.state(**at) != State::Matched);
            to_come.extend(unsettled.map(|at| id_from(pool, *at)));
            open.iter().for_each(|exception| _ = to_come.remove(&exception.id));
        }
        let only_those = self.by_item.keys().all(|item| to_come.contains(item));
        let freed = self.by_item.extract_if(|item, _| only_those || !to_come.contains(item));
        let lines: Vec<At> = freed.flat_map(|(_, lines)| lines).collect();
        pool.set(&lines, State::Open);
        !lines.is_empty()
    }
}
