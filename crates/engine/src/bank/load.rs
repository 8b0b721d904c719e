//! Brings each month's lines into the pool.

use std::num::NonZeroU64;

use books::event::Side;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arrivals::CashRow;
use super::likeness::is_spelled_from;
use super::line::{Line, Reader, words_of};
use super::named::{Named, PartyId};
use super::opening::Opening;
use super::pool::{At, Pool, State};
use super::text::Words;
use crate::Record;
use crate::grouping::hash;
use crate::prefetch::{SHARE, fetching_twice, prefetch, prefetch_text};

/// About how many of a month's lines are read to learn the bank's words.
const WORDING_SAMPLE: usize = 4000;

/// What the pool keeps of a line besides the line itself. It is noted while the line is at hand.
struct Note {
    amount: i64,
    /// A bank line's wording, if it stands around a known name.
    naming_wording: Option<u32>,
    cheque: Option<NonZeroU64>,
    is_unsure: bool,
    is_empty: bool,
}

impl Note {
    fn of(pool: &Pool, line: &Line) -> Self {
        let is_named = line.is_bank() && pool.is_certain(&line.named);
        Self {
            amount: line.amount.minor() as i64,
            naming_wording: is_named.then_some(line.wording),
            cheque: line.number.filter(|_| line.is_bank()),
            is_unsure: line.is_bank() && !is_named || line.named.parties().len() > 1,
            is_empty: line.amount.is_zero(),
        }
    }
}

impl Pool<'_> {
    pub fn load(&mut self, rows: &[CashRow], openings: &[Opening]) {
        let titled = self.add_names(rows);
        self.learn_usual_words(rows);
        let (mut noted, first) = ((std::mem::take(&mut self.lines), Vec::new()), self.states.len());
        let each =
            fetching_twice(rows, |row| self.prefetch_row(row.record), |row| prefetch_text(self.text_of(row.record)));
        noted.par_extend(each.zip(titled).map_init(Reader::default, |reader, (row, party)| {
            let line = self.read(row, party, openings, reader);
            let note = Note::of(self, &line);
            (line, note)
        }));
        self.lines = noted.0;
        self.records.par_extend(rows.par_iter().with_min_len(SHARE).map(|row| row.record));
        self.by_own_reference.take();
        self.month_starts.push(first as At);
        self.waiting.extend(first as At..self.lines.len() as At);

        let new = &self.lines[first..];
        self.states.resize(self.lines.len(), State::Open);
        self.match_numbers.resize(self.lines.len(), 0);
        let last_start = openings.iter().map(|opening| opening.start).max();
        let before = new.iter().zip(first as At..).take_while(|(line, _)| Some(line.date) < last_start);
        self.early.extend(before.filter(|(line, _)| line.early).map(|(_, at)| at));
        self.keep(&noted.1, first as At);
    }

    fn keep(&mut self, notes: &[Note], first: At) {
        let places =
            |test: fn(&Note) -> bool| notes.iter().zip(first..).filter(move |(note, _)| test(note)).map(|(_, at)| at);
        let cheques_and_amounts = || {
            self.cheques_paid.append(&mut notes.iter().filter_map(|note| note.cheque.map(u64::from)).collect());
            self.amounts.extend(notes.iter().map(|note| note.amount));
        };
        rayon::join(cheques_and_amounts, || {
            self.unsure.extend(places(|note| note.is_unsure));
            self.naming_wordings.extend(notes.iter().filter_map(|note| note.naming_wording));
        });
        // A line of nothing needs no counterpart.
        self.set(&places(|note| note.is_empty).collect::<Vec<_>>(), State::Closed);
    }

    fn text_of(&self, record: Record) -> &str {
        match record {
            Record::Bank(at) => &self.books.bank[at as usize].description,
            Record::Ledger(at) => &self.books.ledger[at as usize].memo,
            _ => "",
        }
    }

    fn prefetch_row(&self, record: Record) {
        if let Record::Ledger(at) = record {
            let line = &self.books.ledger[at as usize];
            [&line.reference, &line.memo].into_iter().for_each(prefetch);
            prefetch(&line.amount);
            prefetch(&line.date);
        }
    }

    fn read(
        &self,
        &CashRow { record, account, title, .. }: &CashRow,
        party: Option<PartyId>,
        openings: &[Opening],
        reader: &mut Reader,
    ) -> Line {
        let name = |words: &Words| {
            if title.is_some() { party.map_or(Named::Nobody, Named::Party) } else { self.directory.resolve(words) }
        };
        let mut line = Line::new(self.books, &self.usual_words, record, account, reader, name);
        line.early = !line.is_bank() && line.date < openings[account as usize].start;
        if !line.is_bank() && !self.names_somebody(&line) {
            line.nature = self.nature_by_account(&line).unwrap_or(line.nature);
        }
        line
    }

    /// A word that stands beside several parties' names, and is part of none, is the bank's own.
    fn learn_usual_words(&mut self, rows: &[CashRow]) {
        let bank = rows.iter().filter_map(|it| if let Record::Bank(row) = it.record { Some(row) } else { None });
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
    fn add_names(&mut self, rows: &[CashRow]) -> Vec<Option<PartyId>> {
        let books = self.books;
        self.ledger_has_parties |= rows.iter().any(|row| row.title.is_some());
        let title = |row: &CashRow| match row.record {
            Record::Ledger(at) => &books.ledger[at as usize].party,
            _ => unreachable!("only ledger lines have titles"),
        };
        let titled = self.directory.add_titles(rows, |row| row.title.map(u64::from), title);
        let memos = rows.par_iter().filter_map(|row| match row.record {
            Record::Ledger(at) if row.title.is_none() => Some(books.ledger[at as usize].memo.as_str()),
            _ => None,
        });
        let (mut memos, mut seen): (Vec<_>, FxHashSet<_>) = (memos.collect(), FxHashSet::default());
        memos.retain(|memo| seen.insert(*memo));
        let memos = memos.into_par_iter().map(Words::of);
        let unfamiliar = memos.filter(|memo| matches!(self.directory.resolve(memo), Named::Stranger { .. }));
        self.directory.add_memos(&unfamiliar.collect::<Vec<_>>());
        titled
    }
}
