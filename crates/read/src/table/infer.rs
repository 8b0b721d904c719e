//! Finds the columns of a statement or cash book whose headings are missing or unknown, from what they hold.

use books::{Decimal, Part};

use super::columns::{Columns, Sample};
use super::headings::Field;
use crate::value::{date, number};

/// How many columns of numbers are tried against each other.
const MAX_TRIED: usize = 8;

/// A column of numbers, with a place for each row of the sample.
struct Numbers {
    column: usize,
    values: Vec<Option<Decimal>>,
    /// Has decimals or signs, which an account or a cheque number has not.
    is_money: bool,
}

pub fn dates(columns: &mut Columns, sample: &Sample) {
    if columns.has(Field::Date) {
        return;
    }
    let count = |column: &usize| sample.values(*column).filter(|cell| date::written(cell).is_some()).count();
    let mut dated: Vec<_> =
        (0..sample.width()).filter(|column| columns.is_free(*column) && count(column) > 0).collect();
    dated.retain(|column| sample.mostly(*column, |cell| date::written(cell).is_some()));
    dated.sort_by_cached_key(|column| std::cmp::Reverse(count(column)));
    // A value date stands in only where no other column has dates.
    dated.extend(columns.get(Field::OtherDate));
    columns.set(Field::Date, dated.first().copied());
    columns.set(Field::OtherDate, dated.get(1).copied());
}

/// `sample` holds only dated rows.
pub fn rest(part: Part, columns: &mut Columns, sample: &Sample) {
    let has = |field| columns.has(field);
    if !(has(Field::Amount) || has(Field::Debit) && has(Field::Credit)) {
        amounts(part, columns, sample);
        hinted_amounts(part, columns, sample);
    }
    let wordy = |column: &usize| {
        columns.is_free(*column)
            && sample.mostly(*column, |cell| {
                cell.chars().filter(|c| c.is_alphabetic()).count() > 3 && date::written(cell).is_none()
            })
    };
    let field = if part == Part::Bank { Field::Description } else { Field::Memo };
    if !columns.has(field) && !columns.has(Field::Party) && (part == Part::Bank || columns.headings.is_empty()) {
        let all: Vec<_> = (0..sample.width()).filter(wordy).collect();
        match part {
            Part::Bank => columns.describe_with(all),
            _ => columns.set(field, all.first().copied()),
        }
    }
}

/// Where the figures did not tell, a heading with one known word may, if no other column's has it too.
fn hinted_amounts(part: Part, columns: &mut Columns, sample: &Sample) {
    if [Field::Amount, Field::Debit, Field::Credit].iter().any(|field| columns.has(*field)) {
        return;
    }
    let only = |field| {
        let holds_numbers = |column: &usize| sample.values(*column).all(|cell| number::rough(cell).is_some());
        let hinted = columns.headings.iter().enumerate().filter(|(_, heading)| heading.hints_at(part, field));
        let found: Vec<_> = hinted.map(|(column, _)| column).filter(holds_numbers).collect();
        found.first().copied().filter(|_| found.len() == 1)
    };
    match (only(Field::Debit), only(Field::Credit), only(Field::Amount)) {
        (Some(debit), Some(credit), _) if debit != credit => {
            columns.set(Field::Debit, Some(debit));
            columns.set(Field::Credit, Some(credit));
        }
        (.., amount) => columns.set(Field::Amount, amount),
    }
}

fn amounts(part: Part, columns: &mut Columns, sample: &Sample) {
    let all = numbers(columns, sample);
    let (inward, outward) =
        if part == Part::Bank { (Field::Credit, Field::Debit) } else { (Field::Debit, Field::Credit) };
    let known_side = [Field::Debit, Field::Credit].into_iter().find_map(|field| Some((field, columns.get(field)?)));
    let pairs = || all.iter().flat_map(|a| all.iter().map(move |b| (a, b))).filter(|(a, b)| are_sides(a, b));
    if let Some((field, column)) = known_side {
        let other = pairs().find(|(a, _)| a.column == column).map(|(_, b)| b.column);
        return columns.set(if field == Field::Debit { Field::Credit } else { Field::Debit }, other);
    }
    let size = |value: &Option<Decimal>| value.unwrap_or_default().abs();
    let mut best = (0, None);
    for balance in &all {
        let single = all.iter().map(|one| (one.values.iter().map(|v| v.unwrap_or_default()).collect(), one, None));
        let double = pairs()
            .map(|(a, b)| (a.values.iter().zip(&b.values).map(|(a, b)| size(a) - size(b)).collect(), a, Some(b)));
        for (amounts, first, second) in
            double.chain(single).filter(|(_, first, _): &(Vec<_>, _, _)| first.column != balance.column)
        {
            let links = links(&amounts, &balance.values, second.is_none());
            if links > best.0 && links * 2 >= amounts.len() - 1 {
                best = (links, Some((first, second, balance)));
            }
        }
    }
    let money: Vec<_> =
        all.iter().filter(|one| one.is_money && Some(one.column) != columns.get(Field::Balance)).collect();
    let is_headed_as_side = |one: &Numbers| {
        columns
            .headings
            .get(one.column)
            .is_some_and(|heading| heading.hints_at(part, inward) != heading.hints_at(part, outward))
    };
    let is_negative = |one: &Numbers| one.values.iter().flatten().all(|value| *value <= Decimal::ZERO);
    let (first, second) = match (best.1, &money[..]) {
        (Some((first, second, balance)), _) => {
            columns.set(Field::Balance, Some(balance.column));
            (first, second)
        }
        // One side of a pair may be empty all month, so a lone column must not be headed as one.
        (None, [only]) if !is_headed_as_side(only) => (*only, None),
        (None, [a, b]) if are_sides(a, b) && is_negative(a) != is_negative(b) => {
            if is_negative(b) {
                (*a, Some(*b))
            } else {
                (*b, Some(*a))
            }
        }
        (None, []) if all.len() == 1 && !columns.has(Field::Balance) && sample.width() <= 3 => (&all[0], None),
        _ => return,
    };
    columns.set(if second.is_some() { inward } else { Field::Amount }, Some(first.column));
    columns.set(outward, second.map(|second| second.column));
}

fn numbers(columns: &Columns, sample: &Sample) -> Vec<Numbers> {
    let is_open = |column: &usize| {
        let is_money =
            [Field::Debit, Field::Credit, Field::Balance].iter().any(|field| columns.get(*field) == Some(*column));
        is_money || columns.is_free(*column) && !columns.headings.get(*column).is_some_and(|heading| heading.is_known())
    };
    let numeric = (0..sample.width()).filter(is_open).filter(|column| {
        sample.values(*column).all(|cell| date::written(cell).is_none() && number::rough(cell).is_some())
            && sample.values(*column).any(|cell| number::rough(cell).is_some_and(|value| !value.is_zero()))
    });
    let mut all: Vec<_> = numeric
        .map(|column| Numbers {
            column,
            values: sample.cells(column).map(number::rough).collect(),
            is_money: sample
                .values(column)
                .filter_map(number::rough)
                .any(|value| value.scale() > 0 || value.is_sign_negative()),
        })
        .collect();
    all.sort_by_key(|one| !one.is_money);
    all.truncate(MAX_TRIED);
    all
}

/// Whether no row has a value in both columns.
fn are_sides(a: &Numbers, b: &Numbers) -> bool {
    let is_set = |value: &Option<Decimal>| value.is_some_and(|value| !value.is_zero());
    a.column != b.column && a.values.iter().zip(&b.values).all(|(a, b)| !is_set(a) || !is_set(b))
}

/// How many steps of the balance the amounts explain, oldest or newest first.
fn links(amounts: &[Decimal], balances: &[Option<Decimal>], any_sign: bool) -> usize {
    let steps = || balances.windows(2).zip(amounts.windows(2)).filter_map(|(b, a)| Some((b[1]? - b[0]?, a[0], a[1])));
    let fits = |step: Decimal, amount: Decimal| !step.is_zero() && (step == amount || any_sign && step == -amount);
    let forward = steps().filter(|(step, _, later)| fits(*step, *later)).count();
    forward.max(steps().filter(|(step, earlier, _)| fits(-*step, *earlier)).count())
}
