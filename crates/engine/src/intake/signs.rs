//! Settles which way round a table's amounts are where the file does not show it. A card's statement that writes
//! spending as positive looks like one of deposits, and only the ledger tells them apart.

use books::{AccountClass, Date, Money, Problem, Statement, Text, day_number};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cash_accounts::{WINDOW_DAYS, around, sample, series};
use super::{Placement, Source};
use crate::Books;
use crate::company::Booking;

/// One line booked on the other side is a slip. It takes this many, and this many times the others, to be a custom.
const LEAST_OPPOSITE: usize = 2;
const OUTNUMBER: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    AsWritten,
    Turned,
    /// No amount tells, and the rest points to the signs as written.
    Plausible,
    Unknown,
}

/// Whether half of the lines or more would be money in, with nothing in the file to say so.
pub(super) fn may_be_spending(statement: &Statement) -> bool {
    let positive = || statement.lines.iter().filter(|line| line.amount.is_positive()).count();
    statement.signs_assumed && !statement.lines.is_empty() && positive() * 2 >= statement.lines.len()
}

pub(super) fn settle(
    books: &mut Books,
    bookings: &FxHashMap<Text, Vec<Booking>>,
    sources: &mut [Source],
    placements: &[Placement],
    problems: &mut Vec<Problem>,
) {
    let statement = |it: &Placement| &sources[it.source].records.statements[it.statement];
    let mut booked = FxHashMap::default();
    for placed in placements.iter().filter(|it| may_be_spending(statement(it))) {
        booked.entry(&placed.account).or_insert_with(|| Booked::of(books, &placed.account, &bookings[&placed.account]));
    }
    let judged: Vec<_> = (placements.iter().filter(|it| statement(it).signs_assumed))
        .filter_map(|it| Some((it, booked.get(&it.account)?.judge(statement(it)), series(it, sources))))
        .collect();
    let mut turned = Vec::new();
    for (placed, own, own_series) in &judged {
        // A month of which nothing is booked yet is written like the account's other months.
        let others = judged.iter().filter(|(other, _, series)| other.account == placed.account && series == own_series);
        let shown = |verdict| others.clone().any(|(_, other, _)| *other == verdict);
        match (own, shown(Verdict::AsWritten), shown(Verdict::Turned)) {
            (Verdict::Turned, ..) | (_, false, true) => turned.push(*placed),
            (Verdict::Unknown, as_written, turned) if as_written == turned => {
                problems.push(undecided(&sources[placed.source].path));
            }
            _ => {}
        }
    }
    for placed in turned {
        let Source { path, records, .. } = &mut sources[placed.source];
        turn(&mut records.statements[placed.statement]);
        books.notices.push(format!("{path} writes money out as positive, as the ledger shows, and was read that way."));
    }
}

fn undecided(path: &str) -> Problem {
    Problem::new(
        path,
        "neither this file nor the ledger shows whether its positive amounts are deposits or, as on a card, spending",
        format!(
            "Say how money out is written in \
             tieout.toml, with a [[layout]] table holding `files = {path:?}` and `money_out = \"positive\"` or \
             `\"negative\"`."
        ),
    )
    .hint("tieout reconcile takes --money-out positive or negative")
}

fn turn(Statement { opening, closing, lines, .. }: &mut Statement) {
    opening.iter_mut().chain(closing).for_each(|balance| balance.amount = -balance.amount);
    for line in lines {
        (line.amount, line.balance) = (-line.amount, line.balance.map(|balance| -balance));
    }
}

/// What the ledger says of one cash account.
struct Booked<'a> {
    class: Option<AccountClass>,
    lines: &'a [Booking],
    brought_forward: i128,
}

impl<'a> Booked<'a> {
    fn of(books: &Books, code: &Text, lines: &'a [Booking]) -> Self {
        let forward = books.brought_forward.iter().filter(|it| it.account == code);
        Self {
            class: books.account(code).and_then(|account| account.class),
            lines,
            brought_forward: forward.map(|it| it.amount.minor()).sum(),
        }
    }

    fn judge(&self, statement: &Statement) -> Verdict {
        let (Some(first), Some(last)) = (statement.lines.first(), statement.lines.last()) else {
            return Verdict::Plausible;
        };
        let opening = statement.opening.map(|it| it.amount).or(first.balance.map(|after| after - first.amount));
        let earlier = self.lines.iter().take_while(|(_, day, _)| *day < first.date);
        let held = self.brought_forward + earlier.map(|(.., amount)| amount.minor()).sum::<i128>();
        let opens_at = |amount: i128| amount != 0 && opening.map(Money::minor) == Some(amount);
        if opens_at(held) {
            return Verdict::AsWritten;
        }
        let near = around(self.lines, |(_, day, _)| *day, (first.date, last.date));
        let near = near.par_iter().map(|(_, day, amount)| (*day, amount.minor()));
        let (same, opposite) = count_sides(statement, near.clone());
        let debits_lead =
            near.map(|(_, amount)| amount.signum()).reduce_with(|sum, sign| sum + sign).map(|sum| sum >= 0);
        let is_bank = match self.class {
            Some(AccountClass::Liability) => false,
            Some(AccountClass::Asset) => opening.is_some() || opposite == 0 && debits_lead != Some(false),
            _ => opposite == 0 && debits_lead.unwrap_or(opening.is_some()),
        };
        match () {
            _ if opposite >= LEAST_OPPOSITE && opposite > same * OUTNUMBER => Verdict::Turned,
            _ if opens_at(-held) && opposite >= same => Verdict::Turned,
            _ if same > 0 && same >= opposite => Verdict::AsWritten,
            _ if is_bank || !may_be_spending(statement) => Verdict::Plausible,
            _ => Verdict::Unknown,
        }
    }
}

/// How many of a statement's amounts the ledger has only with the same sign, and how many only with the opposite.
fn count_sides(statement: &Statement, booked: impl ParallelIterator<Item = (Date, i128)>) -> (usize, usize) {
    let sample = sample(statement);
    let mut sides: FxHashMap<i128, [bool; 2]> = FxHashMap::default();
    let sizes: FxHashSet<_> = sample.keys().map(|amount| amount.abs()).collect();
    let alike =
        booked.filter(|(_, amount)| sizes.contains(&amount.abs())).map(|(day, amount)| (day_number(day), amount));
    for (day, amount) in alike.collect::<Vec<_>>() {
        for (side, written) in [amount, -amount].into_iter().enumerate() {
            if sample.get(&written).is_some_and(|days| days.iter().any(|it| (it - day).abs() <= WINDOW_DAYS)) {
                sides.entry(written).or_default()[side] = true;
            }
        }
    }
    let count = |only: [bool; 2]| sides.values().filter(|found| **found == only).count();
    (count([true, false]), count([false, true]))
}
