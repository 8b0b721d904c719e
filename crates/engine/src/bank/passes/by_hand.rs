//! What people matched and parted.

use books::event::{LineRef, Side};
use books::{Period, Text};
use rustc_hash::FxHashMap;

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
    pub withdrawn: Vec<String>,
}

impl<'a> ByHand<'a> {
    pub fn new(pool: &mut Pool<'a>, closing: Period) -> Self {
        let (books, decisions) = (pool.books, pool.decisions);
        let places = places(books, decisions);
        let find = |line: &LineRef| {
            let record = *places.get(&(line.side, &line.id))?.as_ref()?;
            // An entry of tieout's that was undone belongs with its reversal.
            let marker = if let Record::Ledger(at) = record { books.ledger[at as usize].marker() } else { None };
            let is_undone = marker.is_some_and(|marker| marker.attempt < decisions.attempt(marker.item));
            (!is_undone && books.fingerprint(&[record]) == line.fingerprint).then_some(record)
        };
        for (declined, number) in decisions.declined.iter().zip(0..) {
            declined
                .lines
                .iter()
                .filter_map(find)
                .for_each(|record| pool.declined.entry(record).or_default().push(number));
        }
        let mut by_hand = Self { matches: Vec::new(), of_record: FxHashMap::default(), withdrawn: Vec::new() };
        for made in decisions.hand_matches.iter().filter(|made| made.period <= closing) {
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

    /// The hand matches that are whole and leave a difference.
    pub fn uneven(&self, pool: &Pool) -> Vec<Group> {
        let whole = self.matches.iter().filter(|(made, lines)| lines.len() == made.lines.len());
        whole
            .filter(|(_, lines)| lines.iter().all(|at| pool.state(*at) == State::Held))
            .map(|(_, it)| it.clone())
            .collect()
    }
}

/// Where each line that a person named now stands.
fn places<'a>(books: &'a Books, decisions: &'a Decisions) -> FxHashMap<(Side, &'a Text), Option<Record>> {
    let named = decisions.hand_matches.iter().map(|it| &it.lines).chain(decisions.declined.iter().map(|it| &it.lines));
    let mut places: FxHashMap<_, _> = named.flatten().map(|line| ((line.side, &line.id), None)).collect();
    if !places.is_empty() {
        let bank = books.bank.iter().zip(0..).map(|(line, at)| ((Side::Bank, &line.id), Record::Bank(at)));
        let ledger = books.ledger.iter().zip(0..).map(|(line, at)| ((Side::Ledger, &line.id), Record::Ledger(at)));
        for (key, record) in bank.chain(ledger) {
            places.entry(key).and_modify(|place| *place = Some(record));
        }
    }
    places
}
