//! Finds a table's header among the rows above it, and the part that the table belongs to.

use books::Part;
use books::settings::Layout;

use super::headings::{Field, Heading};
use super::rows::Row;
use crate::value::{date, number};
use crate::words::{self, Word};

/// How far down a header is looked for.
pub const MAX_PREAMBLE_ROWS: usize = 100;
const MAX_COLUMNS: usize = 1024;

/// The fields that a part cannot do without: one from each group.
pub fn needs(part: Part) -> &'static [&'static [Field]] {
    use Field::*;
    match part {
        Part::Bank | Part::Ledger => &[&[Date], &[Amount, Debit, Credit]],
        Part::Accounts => &[&[Code, Name]],
        Part::TrialBalance => &[&[Amount, Debit, Credit]],
        Part::Vendors => &[&[Name]],
        Part::Orders => &[&[Id], &[Date], &[Quantity], &[UnitPrice]],
        Part::Receipts => &[&[Date], &[Order], &[Quantity]],
        Part::Bills => &[&[Date], &[Amount, UnitPrice], &[Vendor, VendorId]],
        Part::Payments => &[&[Date], &[Amount]],
        Part::Rates => &[&[Date], &[Currency], &[Rate]],
        Part::Memos | Part::Contracts | Part::Slack => &[],
    }
}

pub fn headings(row: &Row) -> Vec<Heading> {
    row.cells().take(MAX_COLUMNS).map(Heading::new).collect()
}

pub fn has_date(row: &Row) -> bool {
    row.cells().any(|cell| date::written(cell).is_some())
}

/// Whether a row holds a date and a number, as a line of a statement does.
pub fn is_data(row: &Row) -> bool {
    has_date(row) && row.cells().any(|cell| date::written(cell).is_none() && number::rough(cell).is_some())
}

fn is_wordy(row: &Row) -> bool {
    row.filled().all(|cell| date::written(cell).is_none() && number::rough(cell).is_none())
}

fn offers(headings: &[Heading], part: Part, field: Field) -> bool {
    let means = |field| headings.iter().any(|heading| heading.rank(part, field).is_some());
    means(field) || field == Field::Date && means(Field::OtherDate)
}

fn needs_met(headings: &[Heading], part: Part) -> usize {
    needs(part).iter().filter(|group| group.iter().any(|field| offers(headings, part, *field))).count()
}

fn is_complete(headings: &[Heading], part: Part) -> bool {
    needs_met(headings, part) == needs(part).len()
}

/// Whether a row could be the header of a table of this part.
pub fn is_header(row: &Row, part: Part) -> bool {
    row.filled().count() >= 2 && is_wordy(row) && is_complete(&headings(row), part)
}

/// The row that best heads a table of this part: the first of those that name the most.
pub fn find(rows: &[Row], part: Part, layout: &Layout) -> Option<usize> {
    let stated: Vec<_> =
        layout.columns.values().map(|heading| words::fold(heading)).filter(|h| !h.is_empty()).collect();
    let is_dated = needs(part).iter().any(|group| group.contains(&Field::Date));
    let (mut best, mut data_rows) = (None::<((usize, bool, bool, usize), usize)>, 0);
    for (index, row) in rows.iter().enumerate().take(MAX_PREAMBLE_ROWS) {
        if !is_wordy(row) {
            data_rows += usize::from(is_data(row) && row.filled().count() > 2);
            continue;
        }
        let headings = headings(row);
        let known = headings.iter().filter(|heading| heading.meanings(part).next().is_some()).count();
        let as_stated = row.filled().filter(|cell| stated.contains(&words::fold(cell))).count();
        // A header in unknown words still stands right above the first line, and is about as wide.
        let leads_data = is_dated
            && data_rows == 0
            && rows.get(index + 1).is_some_and(|next| is_data(next) && row.filled().count() >= next.filled().count());
        let is_complete = is_complete(&headings, part);
        let score = (as_stated, is_complete, leads_data && !is_complete, known);
        let is_candidate = as_stated > 0 || is_complete || leads_data || known >= 2 && data_rows == 0;
        // A better header below lines that another already heads would drop those lines.
        let is_too_late = data_rows > 0 && best.is_some_and(|((_, complete, ..), _)| complete);
        if is_candidate && !is_too_late && best.is_none_or(|(best, _)| score > best) {
            best = Some((score, index));
        }
    }
    best.map(|(_, index)| index)
}

/// The part that a table's headings, title and name point to.
pub fn part(rows: &[Row], path: &str, layout: &Layout) -> Part {
    let tabular = Part::ALL.into_iter().filter(|part| !needs(*part).is_empty());
    let headed: Vec<_> = tabular
        .filter_map(|part| find(rows, part, layout).map(|at| (part, at, headings(&rows[at]))))
        .filter(|(part, _, headings)| is_complete(headings, *part))
        .collect();
    let is_named =
        |part: Part| date::file_stem(path) == part.name() || path.rsplit(['/', '\\']).nth(1) == Some(part.name());
    let named = headed.iter().find(|(part, ..)| is_named(*part));
    let has_dates = rows.iter().take(MAX_PREAMBLE_ROWS).filter(|row| is_data(row)).count() > 0;
    let fitting = headed.iter().filter(|(part, at, headings)| is_typical(*part, headings, rows, *at, has_dates));
    let known =
        |part: Part, headings: &[Heading]| headings.iter().filter(|h| h.meanings(part).next().is_some()).count();
    let likeliest = || fitting.max_by_key(|(part, _, headings)| (*part != Part::Bank, known(*part, headings)));
    named.or_else(likeliest).map_or(Part::Bank, |(part, ..)| *part)
}

/// Whether the headings show more of this part than a bank's would.
fn is_typical(part: Part, headings: &[Heading], rows: &[Row], header: usize, has_dates: bool) -> bool {
    let has = |field| offers(headings, part, field);
    let as_bank = |field| offers(headings, Part::Bank, field);
    let telltale = headings.iter().flat_map(|heading| heading.meanings(part)).any(|meaning| meaning.telltale);
    let is_dated = as_bank(Field::Date) || has_dates && part != Part::TrialBalance;
    match part {
        Part::Bank => true,
        Part::Ledger => {
            let is_titled = rows[..header].iter().flat_map(Row::filled).any(|cell| Word::LedgerTitle.starts(cell));
            let is_two_sided = has(Field::Account) && has(Field::Debit) && has(Field::Credit) && !has(Field::Balance);
            let account = headings.iter().position(|heading| heading.rank(part, Field::Account).is_some()).unwrap_or(0);
            let mut accounts = rows[header + 1..]
                .iter()
                .take(MAX_PREAMBLE_ROWS)
                .filter(|row| is_data(row))
                .map(|row| row.cell(account));
            let first = accounts.next();
            // A bank's numbers for accounts are long; a ledger has short codes, or names.
            let varies = accounts
                .any(|other| Some(other) != first && !other.is_empty() && other.matches(char::is_numeric).count() < 8);
            is_titled || telltale && (has(Field::Account) || has(Field::Split)) || is_two_sided && varies
        }
        Part::Bills => (telltale || has(Field::VendorId)) && has(Field::Amount) && !as_bank(Field::Balance),
        Part::Payments => telltale && has(Field::VendorId),
        Part::Orders | Part::Receipts | Part::Rates => !as_bank(Field::Amount) && !as_bank(Field::Debit),
        Part::TrialBalance => !is_dated && (has(Field::Account) || has(Field::Debit)),
        Part::Vendors => !is_dated && (telltale || has(Field::Id)),
        _ => !is_dated && has(Field::Name) && !as_bank(Field::Debit),
    }
}
