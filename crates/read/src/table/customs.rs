//! Settles, once for a table, the order of day and month and each column's decimal mark.

use books::settings::{DateOrder, DecimalMark};
use books::{Date, Period, Problem, day_number};

use super::columns::{Columns, Sample};
use super::headings::{Field, Kind};
use super::rows::Row;
use super::{Grid, cells};
use crate::job::Job;
use crate::value::date::{self, Written};
use crate::value::number;

/// So many values that can be read only one way settle a column. Any that disagree are then refused.
const ENOUGH: usize = 200;

/// Whether the sample shows no date that depends on the order of day and month.
pub fn has_sure_dates(columns: &Columns, sample: &Sample) -> bool {
    let dated =
        [Field::Date, Field::ServiceStart, Field::ServiceEnd].into_iter().filter_map(|field| columns.get(field));
    dated.flat_map(|column| sample.values(column)).filter_map(cells::any_date).all(|it| matches!(it, Written::Sure(_)))
}

/// The order of day and month, or `None` where no date depends on it.
pub fn date_order(above: &[Row], body: &[Row], columns: &Columns, job: &mut Job) -> Result<Option<DateOrder>, Problem> {
    if let Some(order) = job.request.layout.dates {
        return Ok(Some(order));
    }
    let unsure = |field| -> Vec<(u32, Written)> {
        use rayon::prelude::*;
        let Some(column) = columns.get(field) else { return Vec::new() };
        let dates =
            body.par_iter().with_min_len(4096).filter_map(|row| Some((row.line, cells::any_date(row.cell(column))?)));
        dates.filter(|(_, written)| !matches!(written, Written::Sure(_))).collect()
    };
    let own = unsure(Field::Date);
    let used: Vec<_> =
        own.iter().copied().chain([Field::ServiceStart, Field::ServiceEnd].into_iter().flat_map(unsure)).collect();
    if used.is_empty() {
        return Ok(None);
    }
    let written = |dates: &[(u32, Written)]| dates.iter().map(|(_, written)| *written).collect::<Vec<_>>();
    let (own, all) = (written(&own), written(&used));
    let titles = || above.iter().flat_map(Row::filled);
    let found = year_first(&all)
        .map(|order| (order, "year last would spread them over decades"))
        .or_else(|| Some((by_validity(all.iter().copied())?, "some can be read no other way")))
        .or_else(|| {
            Some((by_validity(written(&unsure(Field::OtherDate)).into_iter())?, "another column of dates shows it"))
        })
        .or_else(|| Some((by_validity(titles().flat_map(date::all_in))?, "the dates above the table show it")))
        .or_else(|| Some((by_heading(&columns.heading(Field::Date)?.text)?, "the heading says so")))
        .or_else(|| {
            all.iter().all(|written| written.is_dotted()).then_some((DateOrder::Dmy, "they are written with points"))
        })
        .or_else(|| {
            Some((
                by_month(&own, date::month_in(date::file_stem(job.request.name))?)?,
                "the file's name gives the month",
            ))
        })
        .or_else(|| {
            Some((
                titles().filter_map(date::month_in).find_map(|month| by_month(&own, month))?,
                "the title gives the month",
            ))
        })
        .or_else(|| Some((by_sequence(&own)?, "only then are the rows in order")));
    if let Some((order, why)) = found {
        let first = match order {
            DateOrder::Dmy => "day",
            DateOrder::Mdy => "month",
            DateOrder::Ymd => "year",
        };
        job.note(format!("dates have the {first} first: {why}"));
        return Ok(Some(order));
    }
    let differs = |written: &Written| written.under(DateOrder::Dmy) != written.under(DateOrder::Mdy);
    let Some((line, _)) = used.iter().find(|(_, written)| differs(written)) else { return Ok(Some(DateOrder::Dmy)) };
    let remedy = "set `dates` to dmy or mdy in a [[layout]] for this file in tieout.toml";
    let row = body.iter().find(|row| row.line == *line).map(Row::quoted).unwrap_or_default();
    Err(job
        .problem("the dates are ambiguous: either the day or the month could come first", remedy)
        .hint("outside a company folder, pass --dates dmy or --dates mdy")
        .at(*line)
        .found(&row))
}

fn only(test: impl Fn(DateOrder) -> bool) -> Option<DateOrder> {
    match (test(DateOrder::Dmy), test(DateOrder::Mdy)) {
        (true, false) => Some(DateOrder::Dmy),
        (false, true) => Some(DateOrder::Mdy),
        _ => None,
    }
}

fn year_first(dates: &[Written]) -> Option<DateOrder> {
    let span = |order| {
        let days: Option<Vec<_>> =
            dates.iter().take(100 * ENOUGH).map(|written| written.under(order).map(day_number)).collect();
        days.and_then(|days| Some(days.iter().max()? - days.iter().min()?))
    };
    let is_wild = |order| span(order).is_none_or(|days| days > 5 * 365);
    (span(DateOrder::Ymd)? <= 400 && is_wild(DateOrder::Dmy) && is_wild(DateOrder::Mdy)).then_some(DateOrder::Ymd)
}

fn by_validity(dates: impl Iterator<Item = Written>) -> Option<DateOrder> {
    let votes: Vec<_> = dates.filter_map(|written| only(|order| written.under(order).is_some())).take(ENOUGH).collect();
    majority(&votes)
}

/// The commoner of two values; on a tie, the first.
fn majority<T: Copy + PartialEq>(votes: &[T]) -> Option<T> {
    let first = *votes.first()?;
    let others: Vec<_> = votes.iter().filter(|vote| **vote != first).collect();
    Some(if others.len() * 2 > votes.len() { *others[0] } else { first })
}

fn by_heading(heading: &str) -> Option<DateOrder> {
    let heading = crate::words::fold(heading);
    only(|order| heading.contains(if order == DateOrder::Dmy { "ddmm" } else { "mmdd" }))
}

/// The order under which every date is in the month or within a week of it.
fn by_month(dates: &[Written], month: Period) -> Option<DateOrder> {
    let near = day_number(month.first_day()) - 7..=day_number(month.last_day()) + 7;
    only(|order| dates.iter().all(|written| written.under(order).is_some_and(|day| near.contains(&day_number(day)))))
}

/// The order under which the dates run one way. A few dates can do so by chance.
fn by_sequence(dates: &[Written]) -> Option<DateOrder> {
    let mut distinct = dates.to_vec();
    distinct.dedup();
    only(|order| {
        let days: Vec<Option<Date>> = distinct.iter().map(|written| written.under(order)).collect();
        days.len() >= 4 && (days.is_sorted() || days.iter().rev().is_sorted())
    })
}

/// The decimal mark of each field: from its own column, else from the table's other columns.
pub fn decimal_marks(grid: &Grid, body: &[Row], columns: &Columns, job: &mut Job) -> Result<Vec<DecimalMark>, Problem> {
    let mut marks = vec![job.request.layout.decimal.unwrap_or(DecimalMark::Point); Field::ALL.len()];
    if job.request.layout.decimal.is_some() {
        return Ok(marks);
    }
    let figures = |column| body.iter().filter_map(move |row| Some((row, number::figure(row.cell(column))?)));
    let numeric = columns.of_kind(Kind::Money).chain(columns.of_kind(Kind::Number));
    let own: Vec<_> = numeric
        .filter(|(field, _)| !matches!(field, Field::Line | Field::OrderLine))
        .map(|(field, column)| {
            let votes: Vec<_> = figures(column).filter_map(|(_, figure)| figure.mark()).take(ENOUGH).collect();
            (field, column, majority(&votes))
        })
        .collect();
    let anywhere = || {
        let cells = body.iter().take(ENOUGH).flat_map(Row::cells).filter(|cell| date::written(cell).is_none());
        let marks: Vec<_> = cells.filter_map(|cell| number::figure(cell)?.mark()).collect();
        marks.first().copied().filter(|first| marks.iter().all(|mark| mark == first))
    };
    let shared =
        own.iter().find_map(|(.., mark)| *mark).or(grid.native_numbers.then_some(DecimalMark::Point)).or_else(anywhere);
    for (field, column, mark) in own {
        marks[field as usize] = match mark.or(shared) {
            Some(mark) => mark,
            None => {
                let doubt = figures(column).find(|(_, figure)| figure.rough().is_some() && figure.evident().is_none());
                let Some((row, _)) = doubt else { continue };
                let has_plain =
                    figures(column).any(|(_, figure)| figure.evident().is_some_and(|value| !value.is_zero()));
                unaided_mark(grid, field, row, column, has_plain, job)?
            }
        };
    }
    if marks.contains(&DecimalMark::Comma) {
        job.note("numbers have a decimal comma");
    }
    Ok(marks)
}

/// The mark of a column whose only marks stand before three digits, as in `1.250`.
fn unaided_mark(
    grid: &Grid,
    field: Field,
    row: &Row,
    column: usize,
    has_plain: bool,
    job: &Job,
) -> Result<DecimalMark, Problem> {
    let cell = row.cell(column);
    let (as_decimals, as_thousands) = if cell.contains('.') {
        (DecimalMark::Point, DecimalMark::Comma)
    } else {
        (DecimalMark::Comma, DecimalMark::Point)
    };
    let decimals = job.request.currency.decimals();
    match field.kind() {
        // Beside whole amounts, or in a currency without cents, three digits are thousands.
        Kind::Money if decimals == 0 || has_plain && decimals < 3 => Ok(as_thousands),
        Kind::Money if decimals == 3 && !has_plain => Ok(as_decimals),
        Kind::Number if grid.separator == Some(b',') => Ok(DecimalMark::Point),
        _ => {
            let message =
                format!("the {} is ambiguous: its mark could stand before decimals or thousands", field.name());
            let remedy = "set `decimal` to point or comma in a [[layout]] for this file in tieout.toml";
            let hint = "outside a company folder, pass --decimal point or --decimal comma";
            Err(job.problem(message, remedy).hint(hint).at(row.line).found(cell))
        }
    }
}
