//! Brings each month's lines into the pool.

use std::collections::BTreeMap;

use books::event::Side;
use books::{Money, Period, day_number};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::is_spelled_from;
use super::line::{Line, words_of};
use super::opening::Opening;
use super::parties::{Named, PartyId};
use super::pool::{At, FAR, Pool, State};
use super::text::{Words, hash};
use crate::Record;

/// About how many of a month's lines are read to learn the bank's words.
const WORDING_SAMPLE: usize = 4000;

/// A cash line: its record, its account's place and its amount in the account's currency.
pub type CashRow = (Record, u32, Money);

/// The rows of each month up to `last`. Ledger lines from before the first statement come with its month.
pub fn by_month(pool: &Pool, openings: &[Opening], last: Period) -> BTreeMap<Period, Vec<CashRow>> {
    let books = pool.books;
    let mut months: BTreeMap<Period, Vec<CashRow>> = BTreeMap::new();
    for (opening, account) in openings.iter().zip(0..).filter(|(opening, _)| opening.can_reconcile) {
        let first = Period::of(opening.start);
        for row in books.cash_accounts[account as usize].lines.clone() {
            let line = &books.bank[row];
            months.entry(Period::of(line.date)).or_default().push((Record::Bank(row as u32), account, line.amount));
        }
        let oldest = day_number(opening.start) - FAR.end();
        for &(row, amount) in &opening.ledger {
            let date = books.ledger[row as usize].date;
            if date >= opening.start || day_number(date) >= oldest {
                months.entry(Period::of(date).max(first)).or_default().push((Record::Ledger(row), account, amount));
            }
        }
    }
    months.retain(|period, _| *period <= last);
    months
}

impl Pool<'_> {
    pub fn load(&mut self, mut rows: Vec<CashRow>, openings: &[Opening]) {
        let books = self.books;
        // Ids settle ties, so that the order of a file's rows decides nothing.
        rows.par_sort_by_cached_key(|(record, ..)| {
            let (date, id) = match *record {
                Record::Bank(row) => (books.bank[row as usize].date, &books.bank[row as usize].id),
                Record::Ledger(row) => (books.ledger[row as usize].date, &books.ledger[row as usize].id),
                _ => unreachable!("only bank and ledger lines are matched"),
            };
            // Shorter ids first, then by their last characters, puts `L9` before `L10`.
            let tail = id.bytes().fold(0_u64, |tail, byte| tail << 8 | u64::from(byte));
            (day_number(date), matches!(record, Record::Bank(_)), id.len() as u8, tail, hash(id) as u32)
        });
        self.add_names(&rows);
        self.learn_usual_words(&rows);
        let lines = rows.into_par_iter().map(|(record, account, amount)| {
            let (mut line, words) = Line::new(books, &self.usual_words, record, account, amount);
            line.early = !line.is_bank() && line.date < openings[account as usize].start;
            line.named = match record {
                Record::Ledger(row) if !books.ledger[row as usize].party.is_empty() => {
                    self.directory.titled(&books.ledger[row as usize].party).map_or(Named::Nobody, Named::party)
                }
                _ => self.directory.resolve(&words),
            };
            if !line.is_bank() && !self.names_somebody(&line) {
                line.nature = self.nature_by_account(&line).unwrap_or(line.nature);
            }
            line
        });
        let lines: Vec<Line> = lines.collect();
        let first = self.lines.len();
        self.month_starts.push(first as At);
        // A line of nothing needs no counterpart.
        self.states.extend(lines.iter().map(|line| if line.amount.is_zero() { State::Closed } else { State::Open }));
        self.waiting.extend(first as At..(first + lines.len()) as At);
        self.early.extend(lines.iter().zip(first as At..).filter(|(line, _)| line.early).map(|(_, at)| at));
        let naming: Vec<_> =
            lines.iter().filter(|it| it.is_bank() && self.is_certain(&it.named)).map(|it| it.wording).collect();
        self.naming_wordings.extend(naming);
        self.cheques_paid.extend(lines.iter().filter(|line| line.is_bank()).filter_map(|line| line.number));
        if first == 0 { self.lines = lines } else { self.lines.extend(lines) }
    }

    /// A word that stands beside several parties' names, and is part of none, is the bank's own.
    fn learn_usual_words(&mut self, rows: &[CashRow]) {
        let bank =
            rows.iter().filter_map(|(record, ..)| if let Record::Bank(row) = record { Some(*row) } else { None });
        let mut beside: FxHashMap<u64, FxHashSet<PartyId>> = FxHashMap::default();
        for row in bank.step_by(rows.len() / WORDING_SAMPLE + 1) {
            let words = words_of(self.books, Side::Bank, row);
            let named = self.directory.resolve(&words);
            let Some(&party) = named.parties().first().filter(|_| self.is_certain(&named)) else { continue };
            let name = &self.directory.party(party).title.to_uppercase();
            for word in words.unknown().filter(|word| !is_spelled_from(word, name.as_bytes())) {
                beside.entry(hash(word)).or_default().insert(party);
            }
        }
        self.usual_words.extend(beside.into_iter().filter(|(_, parties)| parties.len() >= 3).map(|(word, _)| word));
    }

    /// Parties first, and then the memos of lines without one, which may be all that a cash book has.
    fn add_names(&mut self, rows: &[CashRow]) {
        let books = self.books;
        let ledger = rows.iter().filter_map(|(record, ..)| match record {
            Record::Ledger(row) => Some(&books.ledger[*row as usize]),
            _ => None,
        });
        let (named, unnamed): (Vec<_>, Vec<_>) = ledger.partition(|line| !line.party.is_empty());
        self.ledger_has_parties |= !named.is_empty();
        named.iter().for_each(|line| self.directory.add_title(&line.party));
        self.directory.sort();
        let memos = unnamed.par_iter().map(|line| Words::of(&line.memo));
        let unfamiliar = memos.filter(|memo| matches!(self.directory.resolve(memo), Named::Stranger { .. }));
        for memo in unfamiliar.collect::<Vec<_>>() {
            self.directory.add_memo(&memo);
        }
        self.directory.sort();
    }
}
