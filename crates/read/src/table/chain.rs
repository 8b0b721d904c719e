//! Puts a table's statement into the bank's order, oldest first, with money in positive. The running balance is
//! the best evidence of both.

use books::settings::Sign;
use books::{BankLine, Money, Problem, Statement};
use rustc_hash::FxHashMap;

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

/// How well an order of the lines fits their running balances.
#[derive(Clone, Copy)]
struct Fit {
    /// Whether the order is against the file's.
    is_reversed: bool,
    gaps: usize,
}

/// What had to be turned to make money in positive and a debt negative.
#[derive(PartialEq)]
enum Signs {
    AsWritten,
    Amounts,
    Balances,
    /// Both.
    Card,
}

pub fn settle(table: &Table, statement: &mut Statement, stated: &[Stated], job: &mut Job) -> Result<(), Problem> {
    let lines = &mut statement.lines;
    let span = lines.first().zip(lines.last()).map_or((0, 0), |(first, last)| (first.origin.line, last.origin.line));
    let has_no_sides =
        table.columns.has(Field::Amount) && !table.columns.has(Field::Side) && table.sides.unflagged.is_none();
    let stated_sign = job.request.layout.money_out.filter(|_| has_no_sides);
    if stated_sign == Some(Sign::Positive) {
        negate_amounts(lines);
    }
    let may_turn = has_no_sides && stated_sign.is_none();
    let is_unsigned = may_turn && lines.iter().all(|line| !line.amount.is_negative());
    fold_batches(lines, job);
    let mut fit = order(lines);
    if table.columns.has(Field::Fee) && attempt(lines, &mut fit, |lines| take_fees(table, lines)) {
        job.note("each fee is taken off its line: only then do the balances add up");
    }
    let signs = orient(table, lines, &mut fit, may_turn, job);
    if fit.is_reversed {
        job.note("the newest line comes first");
    }
    place_balances(statement, stated, span, fit.is_reversed, matches!(signs, Signs::Card | Signs::Balances));
    let is_signed_by_balance =
        is_unsigned && proof::links(statement).any(|link| !link.holds()) && sign_by_balance(statement, job)?;
    statement.signs_assumed = may_turn && signs == Signs::AsWritten && !is_signed_by_balance;
    if statement.signs_assumed && is_unsigned && !statement.lines.is_empty() {
        job.note("every amount is taken as money in; a close checks that against the ledger");
    }
    Ok(())
}

/// Folds into a line the rows of the same day that follow it, have no balance and add up to it, if only then the
/// balances run on.
fn fold_batches(lines: &mut Vec<BankLine>, job: &mut Job) {
    let is_batch = |run: &[BankLine]| {
        let details = || run[1..].iter().map(|line| line.amount);
        run.len() > 1
            && run.iter().all(|line| line.date == run[0].date)
            && Money::total(run[0].amount.currency(), details()) == run[0].amount
    };
    let runs = || lines.chunk_by(|_, next| next.balance.is_none());
    if !runs().any(is_batch) {
        return;
    }
    let runs_on = |kept: Vec<&BankLine>| {
        let holds = |links: Vec<proof::Link>| !links.is_empty() && links.iter().all(proof::Link::holds);
        holds(proof::running_links(None, kept.iter().copied()).collect())
            || holds(proof::running_links(None, kept.into_iter().rev()).collect())
    };
    let kept = |run: &[BankLine]| if is_batch(run) { 1 } else { run.len() };
    if runs_on(lines.iter().collect()) || !runs_on(runs().flat_map(|run| &run[..kept(run)]).collect()) {
        return;
    }
    let mut folded = Vec::new();
    for run in runs() {
        folded.extend_from_slice(&run[..kept(run)]);
        for detail in &run[kept(run)..] {
            job.skip(detail.origin.line, "itemises the line above");
            folded
                .last_mut()
                .into_iter()
                .for_each(|batch| crate::value::append(&mut batch.description, &detail.description));
        }
    }
    *lines = folded;
}

fn orient(table: &Table, lines: &mut Vec<BankLine>, fit: &mut Fit, may_turn: bool, job: &mut Job) -> Signs {
    let mostly_positive = may_turn && lines.iter().filter(|line| line.amount.is_positive()).count() * 2 > lines.len();
    if !mostly_positive {
        return if attempt(lines, fit, negate_balances) { Signs::Balances } else { Signs::AsWritten };
    }
    let is_card = fit.gaps == 0 && is_card(table, lines);
    if is_card {
        negate_amounts(lines);
        negate_balances(lines);
    } else if !attempt(lines, fit, negate_amounts) {
        return Signs::AsWritten;
    }
    job.note("spending is written as positive, as on a card statement");
    if is_card { Signs::Card } else { Signs::Amounts }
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
fn attempt(lines: &mut Vec<BankLine>, fit: &mut Fit, change: impl Fn(&mut [BankLine])) -> bool {
    if fit.gaps == 0 {
        return false;
    }
    let mut changed = lines.clone();
    changed.sort_by_key(|line| line.origin);
    change(&mut changed);
    let new_fit = order(&mut changed);
    let is_better = new_fit.gaps * 4 < fit.gaps;
    if is_better {
        (*lines, *fit) = (changed, new_fit);
    }
    is_better
}

/// Puts the lines into the order with the fewest gaps: the file's or its reverse, as they stand or by date.
fn order(lines: &mut Vec<BankLine>) -> Fit {
    let falls = crate::statement::is_newest_first(lines);
    let count_gaps = |places: &[usize]| {
        proof::running_links(None, places.iter().map(|place| &lines[*place])).filter(|link| !link.holds()).count()
    };
    let (mut fit, mut best) = (Fit { is_reversed: falls, gaps: usize::MAX }, Vec::new());
    for (is_reversed, by_date) in [(falls, true), (falls, false), (!falls, true), (!falls, false)] {
        let mut places: Vec<_> = (0..lines.len()).collect();
        if is_reversed {
            places.reverse();
        }
        if by_date {
            places.sort_by_key(|place| lines[*place].date);
        }
        let gaps = count_gaps(&places);
        if gaps < fit.gaps {
            (fit, best) = (Fit { is_reversed, gaps }, places);
        }
        if gaps == 0 {
            break;
        }
    }
    if let Some(places) = (fit.gaps > 0).then(|| follow_balances(lines)).flatten() {
        (fit.gaps, best) = (0, places);
    }
    if !best.is_sorted() {
        *lines = best.into_iter().map(|place| std::mem::take(&mut lines[place])).collect();
    }
    fit
}

/// The bank's order of lines that someone has sorted: the one in which each starts from the balance of the last,
/// and no date goes back.
fn follow_balances(lines: &[BankLine]) -> Option<Vec<usize>> {
    let mut places: Vec<_> = (0..lines.len()).collect();
    places.sort_by_key(|place| std::cmp::Reverse(lines[*place].date));
    let (mut from, mut surplus) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, i32>::default());
    for place in &places {
        let (after, amount) = (lines[*place].balance?, lines[*place].amount);
        from.entry(after - amount).or_default().push(*place);
        *surplus.entry(after - amount).or_default() += 1;
        *surplus.entry(after).or_default() -= 1;
    }
    let mut starts = places.iter().rev().filter_map(|place| Some(lines[*place].balance? - lines[*place].amount));
    let mut balance = starts.find(|before| surplus[before] > 0)?;
    let next = |_| {
        let place = from.get_mut(&balance)?.pop()?;
        balance = lines[place].balance?;
        Some(place)
    };
    (0..lines.len())
        .map(next)
        .collect::<Option<Vec<_>>>()
        .filter(|found| found.is_sorted_by_key(|place| lines[*place].date))
}

/// A card's statement shows itself by a negative repayment, or by positive lines that name a card.
fn is_card(table: &Table, lines: &[BankLine]) -> bool {
    let mut negative = lines.iter().filter(|line| line.amount.is_negative()).take(200);
    let positive = || lines.iter().filter(|line| line.amount.is_positive());
    let are_purchases = |column| {
        let names_card =
            |line: &&BankLine| table.row_at(line.origin.line).is_some_and(|row| !row.cell(column).is_empty());
        positive().filter(names_card).count() * 3 > positive().count() * 2
    };
    negative.any(|line| Word::CardPayment.is_in(&line.description))
        || !table.columns.has(Field::Balance) && table.columns.get(Field::Card).is_some_and(are_purchases)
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

/// Where amounts have no sign, the balance's steps give it. Says whether they did.
fn sign_by_balance(statement: &mut Statement, job: &mut Job) -> Result<bool, Problem> {
    let step = |pair: &[BankLine]| Some(pair[1].balance? - pair[0].balance?);
    if !statement.lines.windows(2).all(|pair| step(pair).is_some_and(|step| step.abs() == pair[1].amount.abs())) {
        return Ok(false);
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
    Ok(true)
}
