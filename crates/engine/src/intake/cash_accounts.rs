//! Finds the ledger account that each statement belongs to.

use std::cell::LazyCell;
use std::ops::Deref;

use books::{Date, LedgerLine, Money, Problem, Statement, Text, day_number};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Source, signs};
use crate::Books;
use crate::company::Booking;

/// How many of a statement's lines are looked up in the ledger.
const SAMPLE: usize = 500;
pub(super) const WINDOW_DAYS: i32 = 10;

/// A statement and its cash account.
#[derive(Clone, Debug)]
pub struct Placement {
    pub source: usize,
    /// Which of the file's statements.
    pub statement: usize,
    pub account: Text,
    /// The bank's number for the account, where the file gives it.
    pub number: Text,
}

/// The settings decide where they speak. Otherwise the account is the one that holds the statement's amounts.
pub(super) fn place(books: &Books, sources: &[Source], problems: &mut Vec<Problem>) -> Vec<Placement> {
    let (mut placed, mut unplaced) = (Vec::new(), Vec::new());
    // A year of daily statements must not read the whole ledger for each.
    let by_date = LazyCell::new(|| {
        let mut rows: Vec<_> = books.ledger.par_iter().enumerate().map(|(row, line)| (line.date, row)).collect();
        rows.par_sort();
        rows
    });
    for (source, file) in sources.iter().enumerate() {
        for (at, statement) in file.records.statements.iter().enumerate() {
            let placement = |account| Placement { source, statement: at, account, number: statement.number.clone() };
            match stated(books, file, statement).or_else(|| by_amounts(books, &by_date, statement)) {
                Some(account) => placed.push(placement(account)),
                None if statement.lines.is_empty() && statement.closing.is_none() => {}
                None => unplaced.push(placement(Text::default())),
            }
        }
    }
    for mut placement in unplaced {
        let path = &sources[placement.source].path;
        let siblings = placed.iter().filter(|other| series(other, sources) == series(&placement, sources));
        match Vec::from_iter(siblings.map(|other| other.account.clone()).collect::<FxHashSet<_>>()).as_slice() {
            [account] => {
                placement.account = account.clone();
                placed.push(placement);
            }
            _ => problems.push(
                Problem::new(
                    path,
                    "no single ledger account holds this statement's amounts",
                    format!(
                        "Name its cash account in tieout.toml, with a \
                     [[bank]] table holding `account = \"CODE\"` and `files = {path:?}`."
                    ),
                )
                .hint("tieout reconcile takes --account CODE"),
            ),
        }
    }
    placed
}

/// What the statements of one account have in common from month to month.
pub(super) fn series(placed: &Placement, sources: &[Source]) -> (Text, String) {
    (placed.number.clone(), sources[placed.source].path.chars().filter(|c| !c.is_ascii_digit()).collect())
}

/// Some of a statement's amounts, in minor units, each with its days.
pub(super) fn sample(statement: &Statement) -> FxHashMap<i128, Vec<i32>> {
    let mut sample: FxHashMap<i128, Vec<i32>> = FxHashMap::default();
    for line in statement.lines.iter().step_by(statement.lines.len() / SAMPLE + 1) {
        sample.entry(line.amount.minor()).or_default().push(day_number(line.date));
    }
    sample
}

/// Those of `rows`, which are oldest first, that lie near or between two days.
pub(super) fn around<T>(rows: &[T], date: impl Fn(&T) -> Date, (first, last): (Date, Date)) -> &[T] {
    let rows = &rows[rows.partition_point(|it| day_number(date(it)) < day_number(first) - WINDOW_DAYS)..];
    &rows[..rows.partition_point(|it| day_number(date(it)) <= day_number(last) + WINDOW_DAYS)]
}

/// A line's amount in the statement's currency, where it gives one.
fn amount_in(line: &LedgerLine, statement: &Statement) -> Money {
    *line.foreign.as_deref().filter(|it| it.currency() == statement.currency).unwrap_or(&line.amount)
}

/// The ledger lines of each account that has statements, as `CashAccount::booked` holds them.
pub(super) fn bookings(books: &Books, sources: &[Source], placements: &[Placement]) -> FxHashMap<Text, Vec<Booking>> {
    let mut bookings = FxHashMap::default();
    for placed in placements {
        let statement = &sources[placed.source].records.statements[placed.statement];
        bookings.entry(placed.account.clone()).or_insert_with(|| {
            let lines = books.ledger.par_iter().enumerate().filter(|(_, line)| line.account == placed.account);
            let mut booked: Vec<_> =
                lines.map(|(row, line)| (row as u32, line.date, amount_in(line, statement))).collect();
            booked.sort_by_key(|(_, date, _)| *date);
            booked
        });
    }
    bookings
}

fn stated(books: &Books, file: &Source, statement: &Statement) -> Option<Text> {
    let compact = |number: &str| number.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_uppercase();
    let banks = &books.settings.bank;
    let mut fitting = banks.iter().enumerate().filter(|(at, bank)| {
        let number = bank.number.as_ref().filter(|_| !statement.number.is_empty());
        let by_number = number.map(|number| compact(&statement.number).ends_with(&compact(number)));
        let by_file = bank.files.is_some().then(|| file.bank_accounts.contains(at));
        by_number != Some(false) && by_file != Some(false) && (by_number.or(by_file).is_some() || banks.len() == 1)
    });
    let (_, bank) = fitting.next()?;
    // A path says nothing of which account is which in a file that holds several.
    let several = file.records.statements.iter().any(|other| other.number != statement.number);
    (fitting.all(|(_, other)| other.account == bank.account) && (bank.number.is_some() || !several))
        .then(|| bank.account.clone())
}

fn by_amounts(books: &Books, by_date: &impl Deref<Target = Vec<(Date, usize)>>, statement: &Statement) -> Option<Text> {
    let first = books.ledger.first().map(|line| line.account.clone()).unwrap_or_default();
    if books.ledger.iter().all(|line| line.account == first) {
        return Some(first);
    }
    let sample = sample(statement);
    let sampled: usize = sample.values().map(|days| days.iter().collect::<FxHashSet<_>>().len()).sum();
    let days = || statement.lines.iter().map(|line| line.date);
    let near = around(by_date, |(day, _)| *day, days().min().zip(days().max())?);
    let mut votes = votes(books, near, statement, &sample, 1);
    // A card's account holds the amounts with the other sign, and more of them than any one expense does.
    let best = votes.last().map_or(0, |(best, _)| *best);
    if best < sampled && signs::may_be_spending(statement) {
        let turned = self::votes(books, near, statement, &sample, -1);
        votes = if turned.last().is_some_and(|(most, _)| *most > best) { turned } else { votes };
    }
    let (best, account) = votes.pop()?;
    (best * 5 >= sampled && votes.last().is_none_or(|(second, _)| *second < best)).then(|| account.clone())
}

/// How much of the sample, times `sign`, each account that may be a cash account holds; the most comes last.
fn votes<'a>(
    books: &'a Books,
    rows: &[(Date, usize)],
    statement: &Statement,
    sample: &FxHashMap<i128, Vec<i32>>,
    sign: i128,
) -> Vec<(usize, &'a Text)> {
    let mut held: FxHashMap<&Text, FxHashSet<(i128, i32)>> = FxHashMap::default();
    for line in rows.iter().map(|(_, row)| &books.ledger[*row]) {
        let amount = sign * amount_in(line, statement).minor();
        let Some(days) = sample.get(&amount) else { continue };
        let booked = day_number(line.date);
        let near = days.iter().filter(|day| (**day - booked).abs() <= WINDOW_DAYS);
        held.entry(&line.account).or_default().extend(near.map(|day| (amount, *day)));
    }
    // A receivable or an expense holds the same amounts as the bank, but only ever those of one direction.
    let unlikely = |code: &str| {
        let mut roles = books.settings.accounts.clone();
        let class = books.account(code).and_then(|account| account.class);
        roles.each().any(|(_, account)| account.as_deref() == Some(code))
            || matches!(class, Some(books::AccountClass::Income | books::AccountClass::Expense))
    };
    let mut votes: Vec<_> =
        held.iter().filter(|(code, _)| !unlikely(code)).map(|(code, it)| (it.len(), *code)).collect();
    votes.sort_unstable();
    votes
}
