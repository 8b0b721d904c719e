//! Joins each account's statements into one run of lines.

use std::collections::BTreeMap;
use std::mem::take;

use books::{BankLine, Date, Money, Part, Problem, Statement, Text};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Placement, Source};
use crate::CashAccount;
use crate::company::StatedBalance;
use crate::prefetch::SHARE;

/// A first and a last day.
type Span = (Date, Date);

pub(super) fn gather(
    files: &[(String, Part)],
    mut sources: Vec<Source>,
    placements: &[Placement],
    problems: &mut Vec<Problem>,
) -> (Vec<BankLine>, Vec<CashAccount>) {
    let (mut bank, mut accounts) = (Vec::new(), Vec::new());
    let mut by_account: BTreeMap<&Text, Vec<(Statement, Span)>> = BTreeMap::new();
    for placed in placements {
        let statement = take(&mut sources[placed.source].records.statements[placed.statement]);
        by_account.entry(&placed.account).or_default().extend(span(&statement).map(|span| (statement, span)));
    }
    for (code, mut statements) in by_account {
        statements.sort_by_key(|(statement, (_, last))| (*last, statement.lines.len()));
        let Some(currency) = statements.first().map(|(statement, _)| statement.currency) else { continue };
        if let Some((odd, _)) = statements.iter().find(|(statement, _)| statement.currency != currency) {
            let message = format!("this statement is in {}, and others of account {code} in {currency}", odd.currency);
            let remedy = "Give each currency its own [[bank]] table in tieout.toml, with `currency`.";
            problems.push(Problem::new(&files[odd.origin.file as usize].0, message, remedy));
            continue;
        }
        let opens = statements.iter().min_by_key(|(_, span)| *span).and_then(|(first, _)| first.opening?.date);
        let closes = statements.last().map(|(_, (_, last))| *last);
        let Run { lines, balances, disputed } =
            statements.into_iter().map(Run::of).reduce(Run::join).unwrap_or_default();
        let first = bank.len();
        if first == 0 {
            bank = lines;
        } else {
            bank.extend(lines);
        }
        let lines = first..bank.len();
        accounts.push(CashAccount {
            code: code.clone(),
            currency,
            lines,
            booked: Vec::new(),
            opens,
            closes,
            balances,
            disputed,
        });
    }
    (bank, accounts)
}

/// The first and last day that a statement speaks of.
fn span(statement: &Statement) -> Option<Span> {
    let days = statement.lines.par_iter().with_min_len(SHARE).map(|line| line.date);
    let days = days.chain(statement.closing.and_then(|balance| balance.date));
    days.map(|day| (day, day)).reduce_with(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

#[derive(Default)]
struct Run {
    /// By date.
    lines: Vec<BankLine>,
    balances: Vec<StatedBalance>,
    disputed: Vec<BankLine>,
}

impl Run {
    fn of((statement, (first, last)): (Statement, Span)) -> Self {
        let Statement { opening, closing, mut lines, origin, .. } = statement;
        let (chains, is_sorted) = rayon::join(|| is_chain(&lines), || lines.is_sorted_by_key(|line| line.date));
        if !chains {
            lines.sort_by_key(|line| line.date);
        }
        let mut balances = Vec::new();
        let mut first_balance = None;
        // Lines that chain out of date order are one block: only the balances around it mean anything.
        let is_sorted = is_sorted || !chains;
        let mut after = 0;
        for block in lines.chunk_by(|a, b| a.date == b.date || !is_sorted) {
            let (before, last_line) = ends(block, chains);
            first_balance = if after == 0 { before } else { first_balance };
            after += block.len();
            let date = if is_sorted { last_line.date } else { last };
            balances.extend(last_line.balance.map(|amount| StatedBalance {
                after,
                date,
                amount,
                origin: last_line.origin,
            }));
        }
        if let Some(amount) = opening.map(|balance| balance.amount).or(first_balance) {
            balances.insert(0, StatedBalance { after: 0, date: first, amount, origin });
        }
        if !is_sorted {
            lines.sort_by_key(|line| line.date);
        }
        balances.extend(closing.map(|it| StatedBalance { after: lines.len(), date: last, amount: it.amount, origin }));
        Self { lines, balances, disputed: Vec::new() }
    }

    /// Adds a statement that ends no earlier than this run. Where the two overlap, the newer one's order and balances
    /// hold, and a line that both have keeps the name that it had.
    fn join(mut self, mut newer: Self) -> Self {
        let from = newer.lines.first().map_or(Date::MAX, |line| line.date);
        let shared = self.lines.partition_point(|line| line.date < from);
        if shared < self.lines.len() && !self.runs_on_into(&newer, shared) {
            let seam = shared > 0 && self.lines.last().is_some_and(|line| line.date == from);
            let overlap = self.lines.len() - shared;
            let opening = newer.balances.first().filter(|it| it.after == 0).map(|it| it.amount);
            let before_overlap = self.balances.iter().rfind(|it| it.after == shared).map(|it| it.amount);
            let starts_mid_day = opening.is_none() || opening != before_overlap;
            let closing = self.closing();
            let mut only_older = absorb(self.lines.split_off(shared), &mut newer.lines, seam);
            let is_same_run = !newer.balances.is_empty() || only_older.len() * 2 <= overlap;
            self.lines.extend(only_older.extract_if(.., |line| starts_mid_day && line.date == from));
            newer.finish_day(&mut only_older, closing);
            // An older statement's opening balance says nothing here if the newer one begins before it.
            let begins_first = self.lines.len() > shared || opening.is_none();
            let holds = |it: &StatedBalance| it.date < from || it.date == from && begins_first;
            self.balances.retain(|balance| balance.after < shared || balance.after == shared && holds(balance));
            if is_same_run {
                self.disputed.append(&mut only_older);
            } else {
                newer.lines.append(&mut only_older);
                newer.lines.sort_by_key(|line| line.date);
            }
        }
        let offset = self.lines.len();
        self.balances.extend(newer.balances.iter().map(|it| StatedBalance { after: it.after + offset, ..*it }));
        self.lines.append(&mut newer.lines);
        self
    }

    fn closing(&self) -> Option<Money> {
        self.balances.last().filter(|it| it.after == self.lines.len()).map(|it| it.amount)
    }

    /// A statement may stop in the middle of a day. That day's other lines follow it if they lead to `closing`.
    fn finish_day(&mut self, others: &mut Vec<BankLine>, closing: Option<Money>) {
        let last = self.lines.last().map(|line| line.date);
        let rest = others.iter().filter(|line| Some(line.date) == last);
        if closing.is_some() && self.closing().map(|own| rest.fold(own, |sum, line| sum + line.amount)) == closing {
            self.lines.extend(others.extract_if(.., |line| Some(line.date) == last));
        }
    }

    /// Whether `newer` picks up where this run stops, in the middle of a day, so that look-alikes are separate lines.
    fn runs_on_into(&self, newer: &Self, shared: usize) -> bool {
        let (tail, day) = (&self.lines[shared..], newer.lines[0].date);
        if tail.iter().any(|line| line.date > day) {
            return false;
        }
        let opening = newer.balances.first().filter(|it| it.after == 0);
        if let Some((closing, opening)) = self.closing().zip(opening) {
            let moved = Money::total(closing.currency(), tail.iter().map(|line| line.amount));
            // A day that nets to nothing opens as it closes, so the lines' own balances must not repeat either.
            let stated = |line: &BankLine| Some((line.date, line.amount, line.balance?));
            let older: rustc_hash::FxHashSet<_> = tail.iter().filter_map(stated).collect();
            let repeats = || newer.lines.iter().filter_map(stated).any(|line| older.contains(&line));
            return closing == opening.amount && !moved.is_zero() && !repeats();
        }
        let scheme = |id: &str| (id.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned(), id.is_empty());
        let older_ids: rustc_hash::FxHashSet<&Text> = self.lines.iter().map(|line| &line.id).collect();
        scheme(&tail[0].id) == scheme(&newer.lines[0].id)
            && !newer.lines.iter().any(|line| older_ids.contains(&line.id))
    }
}

fn is_chain(lines: &[BankLine]) -> bool {
    lines.windows(2).all(|pair| pair[0].balance.zip(pair[1].balance).is_none_or(|(a, b)| a + pair[1].amount == b))
}

/// The balance before one day's lines, and the line that the bank booked last. Sorting a file shuffles a day's
/// lines, and then its ends are the balances that no other line leads to or starts from.
fn ends(day: &[BankLine], in_order: bool) -> (Option<Money>, &BankLine) {
    let before = |line: &BankLine| Some(line.balance? - line.amount);
    let as_listed = (before(&day[0]), &day[day.len() - 1]);
    if in_order || is_chain(day) {
        return as_listed;
    }
    let mut surplus: FxHashMap<Option<Money>, i32> = FxHashMap::default();
    for line in day {
        *surplus.entry(line.balance).or_default() += 1;
        *surplus.entry(before(line)).or_default() -= 1;
    }
    let only = |count: i32| surplus.iter().filter(move |(_, its)| its.signum() == count).map(|(balance, _)| *balance);
    match (only(-1).collect::<Vec<_>>().as_slice(), only(1).collect::<Vec<_>>().as_slice()) {
        ([first], [last]) => (*first, day.iter().find(|line| line.balance == *last).unwrap_or(as_listed.1)),
        _ => as_listed,
    }
}

/// Pairs each older line with its copy among `newer`, and gives back those that have none. Two formats word a line
/// differently, so after the lines that agree in everything, date and amount are enough. At a `seam`, where the files
/// share one day and may have split it between them, the descriptions must also begin alike.
fn absorb(mut older: Vec<BankLine>, newer: &mut [BankLine], seam: bool) -> Vec<BankLine> {
    let mut paired = vec![false; newer.len()];
    for (by_id, compared) in [(true, usize::MAX), (false, usize::MAX), (false, if seam { 24 } else { 0 })] {
        let start = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).take(compared).collect::<Text>();
        let key = |line: &BankLine| {
            (line.date, line.amount, start(&line.description).to_uppercase(), by_id.then(|| line.id.clone()))
        };
        let mut copies: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        (0..newer.len())
            .rev()
            .filter(|&at| !paired[at])
            .for_each(|at| copies.entry(key(&newer[at])).or_default().push(at));
        older.retain(|line| {
            let Some(at) = copies.get_mut(&key(line)).and_then(Vec::pop) else { return true };
            paired[at] = true;
            newer[at] = line.clone();
            false
        });
    }
    older
}
