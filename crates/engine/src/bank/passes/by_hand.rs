//! What people matched and parted.

use books::event::{LineRef, Side};
use books::{ItemId, Period, Text};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bank::exceptions::id_from;
use crate::bank::pool::{At, Group, Pool, State};
use crate::bank::rule::Rule;
use crate::decisions::HandMatch;
use crate::{Books, Decisions, Record};

/// The hand matches whose lines are still as they were.
pub struct ByHand<'a> {
    /// Each with its number of lines, and those that the chain has reached.
    pub matches: Vec<(&'a HandMatch, Group)>,
    of_record: FxHashMap<Record, usize>,
    /// Decisions on lines that have since changed or gone.
    withdrawn: Vec<String>,
    /// Each parting that has lost a line, with that line and those that are left.
    lapsed: Vec<(&'a LineRef, Vec<Record>)>,
}

impl<'a> ByHand<'a> {
    pub fn new(pool: &mut Pool<'a>, closing: Period) -> Self {
        let (books, decisions) = (pool.books, pool.decisions);
        let found = find_all(books, decisions);
        let find = |line: &LineRef| {
            let record = *found.get(line)?;
            // An entry of tieout's that was undone belongs with its reversal.
            let marker = if let Record::Ledger(at) = record { books.ledger[at as usize].marker() } else { None };
            let is_undone = marker.is_some_and(|marker| marker.attempt < decisions.attempt(marker.item));
            (!is_undone).then_some(record)
        };
        let mut by_hand =
            Self { matches: Vec::new(), of_record: FxHashMap::default(), withdrawn: Vec::new(), lapsed: Vec::new() };
        for (declined, number) in decisions.declined.iter().zip(0..) {
            let left: Vec<_> = declined.lines.iter().filter_map(find).collect();
            left.iter().for_each(|record| pool.declined.entry(*record).or_default().push(number));
            by_hand.lapsed.extend(declined.lines.iter().find(|line| find(line).is_none()).map(|line| (line, left)));
        }
        // The last word on a line holds, whatever it was called at the time.
        let mut last: FxHashMap<Record, u64> = FxHashMap::default();
        let matched = decisions.hand_matches.iter().map(|it| (&it.lines, it.turn));
        for (lines, turn) in matched.chain(decisions.declined.iter().map(|it| (&it.lines, it.turn))) {
            for record in lines.iter().filter_map(find) {
                last.entry(record).and_modify(|it| *it = turn.max(*it)).or_insert(turn);
            }
        }
        let stands = |made: &HandMatch| made.lines.iter().filter_map(find).all(|it| last[&it] == made.turn);
        for made in decisions.hand_matches.iter().filter(|made| made.period <= closing && stands(made)) {
            match made.lines.iter().find(|line| find(line).is_none()) {
                Some(line) => by_hand
                    .withdrawn
                    .push(format!("The match by {} is withdrawn: {} has changed or gone.", made.by, line.id)),
                None => {
                    by_hand.of_record.extend(made.lines.iter().filter_map(find).map(|it| (it, by_hand.matches.len())));
                    by_hand.matches.push((made, Group::new()));
                }
            }
        }
        by_hand
    }

    /// Keeps the lines from `first` on out of the passes, and joins each hand match that is now whole and adds up.
    pub fn apply(&mut self, pool: &mut Pool, first: At) {
        for at in (first..pool.lines.len() as At).filter(|_| !self.of_record.is_empty()) {
            if let Some(number) = self.of_record.get(&pool.line(at).record()) {
                let (made, lines) = &mut self.matches[*number];
                lines.push(at);
                pool.set(&[at], State::Held);
                let one_account = lines.iter().all(|it| pool.line(*it).account == pool.line(at).account);
                if !one_account {
                    pool.set(lines, State::Open);
                } else if lines.len() == made.lines.len() && pool.gap(lines).is_zero() {
                    pool.join(lines.clone(), Rule::ByHand);
                }
            }
        }
    }

    /// The matches that are withdrawn, and the partings whose other lines the passes have since matched.
    pub fn notices(&self, pool: &Pool) -> Vec<String> {
        let left: FxHashSet<_> = self.lapsed.iter().flat_map(|(_, left)| left).collect();
        let made = pool.matches.iter().filter(|(_, rule)| !matches!(rule, Rule::ByHand | Rule::OwnEntry));
        let made = made.take_while(|_| !left.is_empty()).flat_map(|(lines, _)| lines);
        let matched: FxHashSet<_> = made.map(|at| pool.records[*at as usize]).filter(|it| left.contains(it)).collect();
        let partings = self.lapsed.iter().filter_map(|(lost, left)| {
            let name = pool.books.name(*left.iter().find(|record| matched.contains(record))?);
            Some(format!("{name} was parted from {}, which has changed or gone, and is matched now.", lost.id))
        });
        self.withdrawn.iter().cloned().chain(partings).collect()
    }

    /// The items that people confirmed whose ids none of their lines would give now.
    pub fn confirmed_elsewhere(&self, pool: &Pool) -> impl Iterator<Item = ItemId> {
        let reached = self.matches.iter().filter(|(made, lines)| lines.len() == made.lines.len());
        reached.filter_map(|(made, lines)| made.item.filter(|item| lines.iter().all(|at| id_from(pool, *at) != *item)))
    }

    /// The hand matches that are whole and leave a difference.
    pub fn uneven(&self, pool: &Pool) -> Vec<Group> {
        let whole = self.matches.iter().filter(|(made, lines)| lines.len() == made.lines.len());
        whole
            .filter(|(_, lines)| lines.iter().all(|at| pool.state(*at) == State::Held))
            .map(|(_, it)| it.clone())
            .collect()
    }
}

/// Where each line that a person named now stands: under its name, or else under another with the same content.
fn find_all<'a>(books: &'a Books, decisions: &'a Decisions) -> FxHashMap<&'a LineRef, Record> {
    let named = decisions.hand_matches.iter().map(|it| &it.lines).chain(decisions.declined.iter().map(|it| &it.lines));
    let places = places(books, named.clone().flatten().map(|line| (line.side, &line.id)));
    let (mut found, mut seen) = (FxHashMap::default(), FxHashSet::default());
    let mut lost: FxHashMap<_, Vec<&LineRef>> = FxHashMap::default();
    for line in named.flatten().filter(|line| seen.insert(*line)) {
        match places[&(line.side, &line.id)].filter(|record| books.fingerprint(&[*record]) == line.fingerprint) {
            Some(record) => _ = found.insert(line, record),
            None => lost.entry((line.side, line.fingerprint.clone())).or_default().push(line),
        }
    }
    let kept: FxHashSet<Record> = found.values().copied().collect();
    let mut equal: FxHashMap<_, Vec<(&Text, Record)>> = FxHashMap::default();
    for account in books.cash_accounts.iter().filter(|_| !lost.is_empty()) {
        let bank = account.lines.clone().into_par_iter().map(|at| (Side::Bank, Record::Bank(at as u32)));
        let ledger = account.booked.par_iter().map(|(at, ..)| (Side::Ledger, Record::Ledger(*at)));
        let rows = bank.chain(ledger).map(|(side, record)| ((side, books.fingerprint(&[record])), record));
        for (key, record) in rows.filter(|(key, _)| lost.contains_key(key)).collect::<Vec<_>>() {
            equal.entry(key).or_default().push((&account.code, record));
        }
    }
    // Equal lines of one account stand for each other. Those of two accounts do not.
    for (key, rows) in equal.iter().filter(|(_, rows)| rows.iter().all(|(account, _)| *account == rows[0].0)) {
        let free = rows.iter().map(|(_, record)| *record).filter(|record| !kept.contains(record));
        found.extend(lost[key].iter().copied().zip(free));
        // A line with no equal may have been decided on under several names.
        if let [(_, only)] = rows[..] {
            found.extend(lost[key].iter().map(|line| (*line, only)));
        }
    }
    found
}

/// The row that bears each of `names`.
pub fn places<'a>(
    books: &'a Books,
    names: impl Iterator<Item = (Side, &'a Text)>,
) -> FxHashMap<(Side, &'a Text), Option<Record>> {
    let mut places: FxHashMap<_, _> = names.map(|name| (name, None)).collect();
    if !places.is_empty() {
        let bank = books.bank.par_iter().enumerate().map(|(at, it)| ((Side::Bank, &it.id), Record::Bank(at as u32)));
        let ledger = books.ledger.par_iter().enumerate();
        let rows = bank.chain(ledger.map(|(at, it)| ((Side::Ledger, &it.id), Record::Ledger(at as u32))));
        let named: Vec<_> = rows.filter(|(name, _)| places.contains_key(name)).collect();
        places.extend(named.into_iter().map(|(name, record)| (name, Some(record))));
    }
    places
}
