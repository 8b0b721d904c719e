//! Puts a table's statement into the bank's order, oldest first, with money in positive. The running balance is
//! the best evidence of both.

use books::settings::Sign;
use books::{BankLine, Money, Problem, Statement};

use super::Table;
use super::bank::Stated;
use super::cells::Cells;
use super::headings::Field;
use crate::job::Job;
use crate::proof;
use crate::words::Word;

/// Whether the balance runs from one of two neighbours to the other.
pub fn are_linked(a: &BankLine, b: &BankLine) -> bool {
    let (Some(first), Some(second)) = (a.balance, b.balance) else { return false };
    let step = (second.decimal() - first.decimal()).abs();
    step == a.amount.decimal().abs() || step == b.amount.decimal().abs()
}

pub fn settle(table: &Table, statement: &mut Statement, stated: &[Stated], job: &mut Job) -> Result<(), Problem> {
    let lines = &mut statement.lines;
    let span = lines.first().zip(lines.last()).map_or((0, 0), |(first, last)| (first.origin.line, last.origin.line));
    let is_signed =
        table.columns.has(Field::Amount) && !table.columns.has(Field::Side) && table.sides.unflagged.is_none();
    let stated_sign = job.request.layout.money_out.filter(|_| is_signed);
    if stated_sign == Some(Sign::Positive) {
        negate_amounts(lines);
    }
    let (mut is_reversed, mut gaps) = order(lines);
    if gaps > 0
        && table.columns.has(Field::Fee)
        && attempt(lines, &mut is_reversed, &mut gaps, |lines| take_fees(table, lines))
    {
        job.note("each fee is taken off its line: only then do the balances add up");
    }
    let may_turn = is_signed && stated_sign.is_none();
    let mostly_positive = lines.iter().filter(|line| line.amount.is_positive()).count() * 2 > lines.len();
    let spends_positive = may_turn && gaps == 0 && is_card(table, lines, mostly_positive);
    if spends_positive {
        negate_amounts(lines);
        negate_balances(lines);
    }
    let turns_amounts = may_turn && mostly_positive;
    let turned = gaps > 0
        && attempt(lines, &mut is_reversed, &mut gaps, if turns_amounts { negate_amounts } else { negate_balances });
    let is_owed = spends_positive || turned && !turns_amounts;
    if spends_positive || turned && turns_amounts {
        job.note("spending is written as positive, as on a card statement");
    }
    if is_reversed {
        job.note("the newest line comes first");
    }
    place_balances(statement, stated, span, is_reversed, is_owed);
    let is_unsigned = may_turn && gaps > 0 && statement.lines.iter().all(|line| !line.amount.is_negative());
    if is_unsigned { sign_by_balance(statement, job) } else { Ok(()) }
}

fn negate_amounts(lines: &mut [BankLine]) {
    lines.iter_mut().for_each(|line| line.amount = -line.amount);
}

fn negate_balances(lines: &mut [BankLine]) {
    lines.iter_mut().for_each(|line| line.balance = line.balance.map(|balance| -balance));
}

fn take_fees(table: &Table, lines: &mut [BankLine]) {
    for line in lines {
        let fee = table.row_at(line.origin.line).and_then(|row| Cells::new(table, row).number(Field::Fee));
        line.amount -= Money::rounded(fee.unwrap_or_default().abs(), line.amount.currency());
    }
}

/// Keeps a change to the lines if it closes most gaps.
fn attempt(
    lines: &mut Vec<BankLine>,
    is_reversed: &mut bool,
    gaps: &mut usize,
    change: impl Fn(&mut [BankLine]),
) -> bool {
    let mut changed = lines.clone();
    changed.sort_by_key(|line| line.origin);
    change(&mut changed);
    let (reversed, left) = order(&mut changed);
    let is_better = left * 4 < *gaps;
    if is_better {
        (*lines, *is_reversed, *gaps) = (changed, reversed, left);
    }
    is_better
}

/// Takes the order with the fewest gaps, and says whether it is against the file's and how many gaps are left.
fn order(lines: &mut Vec<BankLine>) -> (bool, usize) {
    let falls = crate::statement::is_newest_first(lines);
    let gaps = |places: &[usize]| {
        proof::running_links(None, places.iter().map(|place| &lines[*place])).filter(|link| !link.holds()).count()
    };
    let mut best: Option<(usize, bool, Vec<usize>)> = None;
    for (reversed, by_date) in [(falls, true), (falls, false), (!falls, true), (!falls, false)] {
        let mut places: Vec<_> = (0..lines.len()).collect();
        if reversed {
            places.reverse();
        }
        if by_date {
            places.sort_by_key(|place| lines[*place].date);
        }
        let gaps = gaps(&places);
        if best.as_ref().is_none_or(|(fewest, ..)| gaps < *fewest) {
            best = Some((gaps, reversed, places));
        }
        if gaps == 0 {
            break;
        }
    }
    let (gaps, reversed, places) = best.unwrap_or_default();
    if !places.is_sorted() {
        *lines = places.into_iter().map(|place| std::mem::take(&mut lines[place])).collect();
    }
    (reversed, gaps)
}

/// A card's statement shows itself by a negative repayment, or by positive lines that each name a card.
fn is_card(table: &Table, lines: &[BankLine], mostly_positive: bool) -> bool {
    let mut negative = lines.iter().filter(|line| line.amount.is_negative()).take(200);
    let has_card = |line: &BankLine| {
        let cell =
            table.columns.get(Field::Card).zip(table.row_at(line.origin.line)).map(|(column, row)| row.cell(column));
        cell.is_some_and(|cell| !cell.is_empty())
    };
    let positive = || lines.iter().filter(|line| line.amount.is_positive());
    let are_purchases = || positive().filter(|line| has_card(line)).count() * 3 > positive().count() * 2;
    mostly_positive
        && (negative.any(|line| Word::CardPayment.is_in(&line.description))
            || table.columns.has(Field::Card) && !table.columns.has(Field::Balance) && are_purchases())
}

/// Finds the opening and closing balance among those stated. `span` holds the first and last line in the file.
fn place_balances(statement: &mut Statement, stated: &[Stated], span: (u32, u32), is_reversed: bool, is_owed: bool) {
    let above = stated.iter().rev().filter(|stated| stated.line < span.0 || span.0 == 0);
    let below = stated.iter().filter(|stated| stated.line > span.1);
    let (early, late): (Vec<_>, Vec<_>) =
        if is_reversed { (below.collect(), above.collect()) } else { (above.collect(), below.collect()) };
    let dates = statement.lines.first().zip(statement.lines.last()).map(|(first, last)| (first.date, last.date));
    let pick = |word: Word, near: &[&Stated], far: &[&Stated]| {
        let is_outside = |stated: &Stated| {
            stated
                .date
                .zip(dates)
                .is_some_and(|(day, (first, last))| if word == Word::Opening { day <= first } else { day >= last })
        };
        let labelled = near.iter().chain(far).find(|stated| stated.word == word);
        let found = labelled.or(near.iter().find(|stated| stated.word == Word::Balance && is_outside(stated)))?;
        let balance = found.balance(statement.currency);
        Some(books::Balance { amount: if is_owed { -balance.amount } else { balance.amount }, ..balance })
    };
    (statement.opening, statement.closing) = (pick(Word::Opening, &early, &late), pick(Word::Closing, &late, &early));
}

/// Where amounts have no sign, the balance's steps give it.
fn sign_by_balance(statement: &mut Statement, job: &mut Job) -> Result<(), Problem> {
    let step = |pair: &[BankLine]| Some(pair[1].balance? - pair[0].balance?);
    if !statement.lines.windows(2).all(|pair| step(pair).is_some_and(|step| step.abs() == pair[1].amount)) {
        return Ok(());
    }
    let Some(mut before) = statement.opening.map(|opening| opening.amount) else {
        let message = "the amounts have no sign, and no opening balance shows which way the first one went";
        return Err(job
            .problem(message, "export with signs, or add an `Opening balance` row")
            .at(statement.origin.line));
    };
    for line in &mut statement.lines {
        if line.balance == Some(before - line.amount) {
            line.amount = -line.amount;
        }
        before = line.balance.unwrap_or(before);
    }
    job.note("the amounts have no sign, so the running balance gives it");
    Ok(())
}
