//! Where an account's reconciliation starts, and what was outstanding by then.

use std::borrow::Cow;

use books::{Date, Money, Period, day_number};

use super::line::Line;
use super::pool::{At, Group, Pool, State};
use super::subset::{self, MOST_LINES};
use crate::company::Booking;
use crate::{Books, CashAccount};

/// A first line this early in a month is taken to come from a statement of the whole month.
const FIRST_WEEK: i8 = 7;
/// How far before the first statement a cheque, or any other line, is looked for as still outstanding.
const CHEQUE_DAYS: i32 = 180;
const OTHER_DAYS: i32 = 10;

pub struct Opening<'a> {
    /// Ledger lines before this day make the opening balance.
    pub start: Date,
    /// The account's ledger rows, oldest first, with their dates and their amounts in its currency.
    pub ledger: Cow<'a, [Booking]>,
    /// False for a foreign account whose ledger lines give no amounts in its currency.
    pub can_reconcile: bool,
    pub brought_forward: Money,
    /// Bank less ledger on the first day, if the bank states a balance.
    pub gap: Option<Money>,
    /// Whether the ledger says anything of the time before `start`.
    pub has_history: bool,
}

impl<'a> Opening<'a> {
    pub fn of(books: &Books, account: &'a CashAccount) -> Self {
        let foreign = account.currency != books.currency();
        let ledger = match foreign {
            true => {
                account.booked.iter().copied().filter(|(.., amount)| amount.currency() == account.currency).collect()
            }
            false => Cow::Borrowed(account.booked.as_slice()),
        };
        let can_reconcile = !ledger.is_empty() || account.booked.is_empty();
        let forward = books.brought_forward.iter().find(|it| it.account == account.code && !foreign);
        let brought_forward = forward.map_or(Money::zero(account.currency), |it| it.amount);

        let bank = &books.bank[account.lines.clone()];
        let bank_opening = account.balances.first().map(|first| {
            first.amount - Money::total(account.currency, bank[..first.after].iter().map(|line| line.amount))
        });
        let before = |day: Date| ledger.iter().take_while(move |(_, date, _)| *date < day);
        let gap_on =
            |day| Some(bank_opening? - brought_forward - Money::total(account.currency, before(day).map(|it| it.2)));

        let first_line = bank.first().map(|line| line.date).or(account.closes).unwrap_or_default();
        let (month_start, stated) = (first_line.first_of_month(), account.opens.filter(|day| *day <= first_line));
        let late = stated.unwrap_or(first_line);
        let ties_later = || gap_on(late).zip(gap_on(month_start)).is_some_and(|(late, early)| late.abs() < early.abs());
        let start = match stated {
            // Banks often date an opening balance on the last day of the statement before.
            Some(day) if day < month_start && day.tomorrow().is_ok_and(|next| next < month_start) => {
                Period::of(day).plus(i32::from(day.day() > 24)).first_day()
            }
            _ if late.day() > FIRST_WEEK
                && late >= month_start
                && before(month_start).next().is_some()
                && ties_later() =>
            {
                late
            }
            _ => month_start,
        };
        let (gap, has_history) = (gap_on(start), forward.is_some() || before(start).next().is_some());
        Self { start, ledger, can_reconcile, brought_forward, gap, has_history }
    }
}

impl Pool<'_> {
    /// The part of an account's opening gap that no earlier line has yet accounted for.
    pub fn opening_left(&self, account: u32, opening: &Opening) -> Option<Money> {
        Some(opening.gap? + self.opening_explained[account as usize] + self.early_cleared(account))
    }

    fn early_cleared(&self, account: u32) -> Money {
        let cleared = self.early.iter().filter(|at| self.state(**at) != State::Open).map(|at| self.line(*at));
        let currency = self.books.cash_accounts[account as usize].currency;
        Money::total(currency, cleared.filter(|line| line.account == account && line.early).map(|line| line.amount))
    }

    /// Finds what makes up the rest of the opening gap: an opening entry dated inside the first month, or the one
    /// set of earlier lines that is still outstanding.
    pub fn explain_opening(&mut self, account: u32, opening: &Opening) {
        let Some(left) = self.opening_left(account, opening).filter(|left| !left.is_zero()) else { return };
        let is_own = |(_, line): &(At, &Line)| line.account == account && !line.is_bank();
        let is_entry = |(_, line): &(At, &Line)| !line.early && line.amount == left && !self.names_somebody(line);
        let entry = self.open().filter(is_own).find(is_entry).map(|(at, _)| at);
        if let Some(at) = entry {
            self.set(&[at], State::Closed);
            self.opening_explained[account as usize] -= left;
            return;
        }
        let early: Vec<_> = self.open().filter(is_own).filter(|(_, line)| line.early).collect();
        let early = early.iter().copied();
        let age = |line: &Line| day_number(opening.start) - line.day;
        let cheques = early.clone().filter(|(_, line)| line.number.is_some() && age(line) <= CHEQUE_DAYS);
        let recent = early.clone().filter(|(_, line)| age(line) <= OTHER_DAYS);
        let exact = early.filter(|(_, line)| line.amount == -left);
        let latest = |lines: Vec<At>| Group::from_slice(&lines[lines.len().saturating_sub(MOST_LINES)..]);
        let mut both: Vec<At> = cheques.clone().chain(recent).map(|(at, _)| at).collect();
        both.sort_unstable();
        both.dedup();
        let tiers = [exact.map(|(at, _)| at).collect(), cheques.map(|(at, _)| at).collect(), both].map(latest);
        let ways = tiers.iter().map(|lines| subset::reaching(self, lines, left)).find(|ways| !ways.is_empty());
        if let Some([outstanding]) = ways.as_deref() {
            outstanding.iter().for_each(|at| self.lines[*at as usize].early = false);
            self.opening_explained[account as usize] -= left;
        }
    }
}
