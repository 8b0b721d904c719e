//! An item whose rows come back under other names keeps its id, and with it its decision, its marker and its undoing.

use std::collections::VecDeque;
use std::sync::OnceLock;

use books::event::{Side, Subject};
use books::{Decimal, ItemId, Marker, Text};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::CONTROL;
use super::exceptions::{Exception, id_of};
use super::passes::by_hand::{ByHand, places};
use super::pool::{At, Pool};
use crate::{Books, Decisions, Finding, Record, Standing, Verdict};

/// How many equal items of the log one exception is compared with.
const MOST_TRIED: usize = 32;

pub struct Heirs<'a> {
    /// The bank's items that the log knows, oldest first.
    known: Vec<&'a Subject>,
    /// The id of each first line that has met its item, which holds for the rest of the chain.
    ids: FxHashMap<At, ItemId>,
    taken: FxHashSet<ItemId>,
    /// The rows that now bear the names of those items' first lines.
    places: OnceLock<FxHashMap<(Side, &'a Text), Option<Record>>>,
}

impl<'a> Heirs<'a> {
    pub fn new(books: &Books, decisions: &'a Decisions) -> Self {
        let label = CONTROL.label_in(books);
        let is_banks = |it: &&Subject| (it.control == label || it.control == CONTROL.label) && !it.records.is_empty();
        let mut known: Vec<_> = decisions.subjects.values().filter(is_banks).collect();
        known.sort_by_key(|it| (it.period, it.records[0].len(), &it.records[0], it.item));
        Self { known, ids: FxHashMap::default(), taken: FxHashSet::default(), places: OnceLock::new() }
    }

    /// Gives each exception the id under which the log knows it, and none an id that is another's.
    pub fn rename(&mut self, pool: &Pool<'a>, by_hand: &ByHand, open: &mut [Exception]) {
        if self.taken.len() < self.known.len() {
            self.meet(pool, open);
        }
        let confirmed: FxHashSet<_> = by_hand.confirmed_elsewhere(pool).collect();
        for exception in open.iter_mut().filter(|_| !self.taken.is_empty() || !confirmed.is_empty()) {
            if let Some(id) = self.ids.get(&exception.lines[0]) {
                exception.id = *id;
                continue;
            }
            while self.taken.contains(&exception.id) || confirmed.contains(&exception.id) {
                exception.id = ItemId::of(CONTROL.name, exception.id.as_str());
            }
        }
    }

    /// One for one, and the best proof first: the same id and rows, the same rows, then the same amount.
    fn meet(&mut self, pool: &Pool<'a>, open: &[Exception]) {
        let Pool { books, decisions, period, .. } = *pool;
        let new = open.par_iter().filter(|it| it.standing != Standing::Timing && !self.ids.contains_key(&it.lines[0]));
        let new = new.map(|it| (it.lines[0], pool.finding(it)));
        let mut new: Vec<_> = new.map(|(at, finding)| (at, finding.fingerprint(books), finding)).collect();
        new.retain(|(at, fingerprint, finding)| {
            let is_same = decisions.subjects.get(&finding.id).is_some_and(|it| it.fingerprint == *fingerprint);
            !(is_same && self.bind(*at, finding.id))
        });

        let mut by_rows: FxHashMap<&Text, VecDeque<&Subject>> = FxHashMap::default();
        self.unmet().for_each(|it| by_rows.entry(&it.fingerprint).or_default().push_back(it));
        new.retain(|(at, fingerprint, finding)| {
            // An equal row that still bears the name is the item's own, unless this one is said to repeat it.
            let first = finding.records[0];
            let is_twin = |row: Record| {
                row != first
                    && !finding.supporting.contains(&row)
                    && books.fingerprint(&[row]) == books.fingerprint(&[first])
            };
            let fits = |it: &Subject| !self.bearers(books, it).any(is_twin) && closes(pool, it, finding) != Some(false);
            !take(by_rows.get_mut(fingerprint), fits).is_some_and(|item| self.bind(*at, item))
        });

        // Another format words a row differently. The decision is then asked for again, but no entry is made twice.
        let mut by_amount: FxHashMap<Decimal, VecDeque<&Subject>> = FxHashMap::default();
        let of_the_month = self.unmet().filter(|it| it.period == period);
        of_the_month.for_each(|it| by_amount.entry(it.amount).or_default().push_back(it));
        new.sort_by_key(|(.., finding)| !period.contains(finding.date));
        for (at, _, finding) in &new {
            let (first, amount) = (finding.records[0], finding.amount.decimal());
            if decisions
                .subjects
                .get(&finding.id)
                .is_some_and(|own| own.amount == amount && !self.taken.contains(&own.item))
            {
                continue;
            }
            // Row numbers pass to other rows. That shows in the amount, or in the rest of the item's lines.
            let is_stranger = |it: &Subject, row: Record| match it.records.len() {
                1 => books.row(row).amount.is_some_and(|its| its.abs().decimal() != amount),
                _ => books.names(&finding.records).get(1..) == it.records.get(1..),
            };
            let fits = |it: &Subject| {
                let (closes, is_kind) = (closes(pool, it, finding), it.kind == finding.kind);
                let is_clear = |row| row == first || closes.is_some() && is_kind && is_stranger(it, row);
                closes.unwrap_or(is_kind) && self.bearers(books, it).all(is_clear)
            };
            if let Some(item) = take(by_amount.get_mut(&amount), fits) {
                self.bind(*at, item);
            }
        }
    }

    fn unmet(&self) -> impl Iterator<Item = &'a Subject> {
        self.known.iter().copied().filter(|it| !self.taken.contains(&it.item))
    }

    fn bind(&mut self, at: At, item: ItemId) -> bool {
        self.taken.insert(item) && self.ids.insert(at, item).is_none()
    }

    /// The rows that are now called as the item's first line was. Its id tells the side, unless it was inherited.
    fn bearers(&self, books: &'a Books, subject: &Subject) -> impl Iterator<Item = Record> {
        const SIDES: [Side; 2] = [Side::Bank, Side::Ledger];
        let names = self.known.iter().flat_map(|it| SIDES.map(|side| (side, &it.records[0])));
        let (places, name) = (self.places.get_or_init(|| places(books, names)), &subject.records[0]);
        let own = SIDES.into_iter().find(|side| id_of(*side, name) == subject.item);
        SIDES.map(|side| places[&(side, name)].filter(|_| own.is_none_or(|own| own == side))).into_iter().flatten()
    }
}

fn take(equal: Option<&mut VecDeque<&Subject>>, fits: impl Fn(&Subject) -> bool) -> Option<ItemId> {
    let equal = equal?;
    let place = equal.iter().take(MOST_TRIED).position(|it| fits(it))?;
    equal.remove(place).map(|it| it.item)
}

/// Whether the item's entry, as approved or as booked, closes the finding's gaps. `None` where none is known.
fn closes(Pool { books, decisions, .. }: &Pool, subject: &Subject, finding: &Finding) -> Option<bool> {
    let mut lines: Vec<(&Text, Decimal)> = Vec::new();
    if let Some(Verdict::Approved(approval)) = decisions.verdicts.get(&subject.item) {
        let approved = approval.entries.iter().flat_map(|entry| &entry.lines);
        lines.extend(approved.map(|it| (&it.account, it.foreign.map_or(it.amount, |(amount, _)| amount))));
    }
    for attempt in 0..=decisions.attempt(subject.item) {
        let booked = books.lines_marked(Marker { item: subject.item, attempt, step: 0, undoes: false });
        lines.extend(booked.map(|it| (&it.account, it.foreign.as_deref().unwrap_or(&it.amount).decimal())));
    }
    let gaps = &finding.bank.as_ref()?.gaps;
    (!lines.is_empty()).then(|| gaps.iter().all(|(account, gap)| lines.contains(&(account, gap.decimal()))))
}
