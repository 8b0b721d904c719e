//! Brings each month's lines into the pool.

use std::cmp::Ordering;
use std::num::NonZeroU64;

use books::event::Side;
use books::{Date, Period, day_number};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::is_spelled_from;
use super::line::{Line, Reader, words_of};
use super::named::{Named, PartyId};
use super::opening::Opening;
use super::pool::{At, FAR, Pool, State};
use super::text::Words;
use crate::grouping::hash;
use crate::prefetch::{fetching_twice, prefetch, prefetch_text};
use crate::{Books, Record};

/// About how many of a month's lines are read to learn the bank's words.
const WORDING_SAMPLE: usize = 4000;

/// A cash line, before its words are read.
pub struct CashRow {
    /// Its date, its side and its id, as one number.
    order: [u64; 2],
    record: Record,
    /// Its place in `Books::cash_accounts`.
    account: u32,
    /// A hash of a ledger line's party.
    title: Option<NonZeroU64>,
}

impl CashRow {
    /// Ids settle ties, so that the order of a file's rows decides nothing.
    fn new(record: Record, date: Date, id: &str, account: u32, title: &str) -> Self {
        let day = u64::from((day_number(date) + (1 << 22)).cast_unsigned()) << 1
            | u64::from(matches!(record, Record::Bank(_)));
        // Shorter ids first, then by their last characters, puts `L9` before `L10`.
        let tail = id.bytes().fold(0_u64, |tail, byte| tail << 8 | u64::from(byte));
        let order =
            [(day << 8 | u64::from(id.len() as u8)) << 32 | tail >> 32, tail << 32 | u64::from(hash(id) as u32)];
        Self { order, record, account, title: NonZeroU64::new(hash(title) | 1).filter(|_| !title.is_empty()) }
    }
}

/// The rows that come in with `month`, oldest first. Ledger lines from before the first statement come with its month.
pub fn rows(books: &Books, openings: &[Opening], month: Period) -> Vec<CashRow> {
    let mut rows = Vec::new();
    for ((opening, cash), account) in
        openings.iter().zip(&books.cash_accounts).zip(0..).filter(|((it, _), _)| it.can_reconcile)
    {
        let (first, last) = (month.first_day(), month.last_day());
        let from = match Period::of(opening.start).cmp(&month) {
            Ordering::Less => day_number(first),
            Ordering::Equal => day_number(opening.start) - FAR.end(),
            Ordering::Greater => i32::MAX,
        };
        let booked = &opening.ledger[..opening.ledger.partition_point(|(_, date, _)| *date <= last)];
        let booked = &booked[booked.partition_point(|(_, date, _)| day_number(*date) < from)..];
        let place = |ended: &dyn Fn(Date) -> bool| {
            cash.lines.start + books.bank[cash.lines.clone()].partition_point(|line| ended(line.date))
        };
        let banked = place(&|date| date < first)..place(&|date| date <= last);
        let fetch = |(row, ..): &(u32, _, _)| {
            prefetch(&books.ledger[*row as usize].id);
            prefetch(&books.ledger[*row as usize].party);
        };
        let booked = fetching_twice(booked, fetch, |(row, ..)| prefetch_text(&books.ledger[*row as usize].party)).map(
            |&(row, date, _)| {
                let line = &books.ledger[row as usize];
                CashRow::new(Record::Ledger(row), date, &line.id, account, &line.party)
            },
        );
        let banked = banked.into_par_iter().map(|row| {
            let line = &books.bank[row];
            CashRow::new(Record::Bank(row as u32), line.date, &line.id, account, "")
        });
        rows.par_extend(booked.chain(banked));
    }
    rows.par_sort_by_key(|row| row.order);
    rows
}

/// The month of the first statement.
pub fn first_month(openings: &[Opening]) -> Option<Period> {
    openings.iter().filter(|opening| opening.can_reconcile).map(|opening| Period::of(opening.start)).min()
}

/// What the pool keeps of new lines besides the lines themselves.
#[derive(Default)]
struct Notes {
    naming_wordings: FxHashSet<u32>,
    amounts: Vec<i64>,
    cheques: Vec<u64>,
    unsure: Vec<At>,
    /// A line of nothing needs no counterpart.
    empty: Vec<At>,
}

impl Notes {
    fn add(&mut self, pool: &Pool, at: At, line: &Line) {
        let is_certain = pool.is_certain(&line.named);
        if line.is_bank() {
            self.naming_wordings.extend(is_certain.then_some(line.wording));
            self.cheques.extend(line.number.map(u64::from));
        }
        self.amounts.push(line.amount.minor() as i64);
        self.unsure.extend((line.is_bank() && !is_certain || line.named.parties().len() > 1).then_some(at));
        self.empty.extend(line.amount.is_zero().then_some(at));
    }
}

impl Pool<'_> {
    pub fn load(&mut self, rows: &[CashRow], openings: &[Opening]) {
        let titled = self.add_names(rows);
        self.learn_usual_words(rows);
        let (mut lines, first) = (std::mem::take(&mut self.lines), self.states.len());
        let each =
            fetching_twice(rows, |row| self.prefetch_row(row.record), |row| prefetch_text(self.text_of(row.record)))
                .zip(titled);
        lines
            .par_extend(each.map_init(Reader::default, |reader, (row, party)| self.read(row, party, openings, reader)));
        self.lines = lines;
        self.month_starts.push(first as At);
        self.waiting.extend(first as At..self.lines.len() as At);

        let new = &self.lines[first..];
        self.states.resize(self.lines.len(), State::Open);
        self.match_numbers.resize(self.lines.len(), 0);
        let last_start = openings.iter().map(|opening| opening.start).max();
        let before = new.iter().zip(first as At..).take_while(|(line, _)| Some(line.date) < last_start);
        self.early.extend(before.filter(|(line, _)| line.early).map(|(_, at)| at));
        let note = |mut notes: Notes, (at, line): (usize, &Line)| {
            notes.add(self, (first + at) as At, line);
            notes
        };
        let mut cheques = Vec::new();
        for notes in new.par_iter().enumerate().fold(Notes::default, note).collect::<Vec<_>>() {
            self.naming_wordings.extend(notes.naming_wordings);
            self.amounts.extend(notes.amounts);
            self.unsure.extend(notes.unsure);
            self.set(&notes.empty, State::Closed);
            cheques.extend(notes.cheques);
        }
        self.cheques_paid.append(&mut cheques.into_iter().collect());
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
