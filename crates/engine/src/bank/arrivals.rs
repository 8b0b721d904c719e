//! Which cash rows come in with each month, and in what order.

use std::cmp::Ordering;
use std::num::NonZeroU64;

use books::{Date, Period, day_number};
use rayon::prelude::*;

use super::opening::Opening;
use super::pool::FAR;
use crate::grouping::hash;
use crate::prefetch::{fetching_twice, prefetch, prefetch_text};
use crate::{Books, Record};

/// A cash line, before its words are read.
pub struct CashRow {
    /// Its date, its side and its id, as one number.
    order: [u64; 2],
    pub record: Record,
    /// Its place in `Books::cash_accounts`.
    pub account: u32,
    /// A hash of a ledger line's party.
    pub title: Option<NonZeroU64>,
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
