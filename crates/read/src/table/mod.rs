//! Tables, whether from separated text, a spreadsheet or a PDF.
//!
//! A table's header, columns and customs are settled once. Its ordinary rows are then read in parallel, and the
//! odd ones (headings, totals, continuations, faults) in a second pass, in order.

mod accounts;
mod bank;
mod cells;
mod chain;
mod columns;
mod customs;
mod header;
mod headings;
mod html;
mod infer;
mod ledger;
mod lists;
mod normal_side;
mod rows;
mod sides;
mod workbook;

use std::sync::atomic::{AtomicBool, Ordering};

use books::settings::{DateOrder, DecimalMark};
use books::{Currency, Date, Part, Problem, Text};
use rayon::prelude::*;

use crate::job::Job;
use crate::value::date::Written;
use crate::value::{self, date, number};
use cells::Cells;
use columns::{Columns, Sample};
use headings::Kind;
pub use headings::{Field, Heading};
pub use rows::Row;
pub use sides::flag;
pub use workbook::is_workbook;

/// Where two make as much sense, the later wins.
const SEPARATORS: [u8; 4] = *b"|\t;,";
const MAX_ROWS: usize = 10_000_000;
const SHORT_ROW_BYTES: usize = 48;
/// A large table is learned from so many runs of so many rows.
const SAMPLE_RUNS: usize = 8;
const SAMPLE_RUN_ROWS: usize = 100;

pub struct Grid<'a> {
    pub format: &'a str,
    pub rows: &'a [Row<'a>],
    pub separator: Option<u8>,
    /// A spreadsheet's numbers come with a decimal point, whatever its user sees.
    pub native_numbers: bool,
}

/// A table whose columns and customs are settled.
pub struct Table<'a> {
    part: Part,
    file: u32,
    /// The rows above the header, and those below it.
    above: &'a [Row<'a>],
    body: &'a [Row<'a>],
    columns: Columns,
    width: usize,
    order: Option<DateOrder>,
    /// Present while the dates are taken to need no `order`, and set by one that does.
    met_unsure_date: Option<&'a AtomicBool>,
    marks: Vec<DecimalMark>,
    sides: sides::Sides,
    /// The currency of rows that name none, and the sign or code that stands beside their amounts.
    currency: Currency,
    unit: Option<Text>,
    /// A printed statement may date only the first line of each day.
    is_printed: bool,
}

pub fn read_text(text: &str, job: &mut Job) -> Result<(), Problem> {
    let is_wrapped =
        |rows| SEPARATORS.iter().all(|it| rows::split(text, *it).take(rows).all(|row| row.filled().count() == 1));
    if is_wrapped(header::MAX_PREAMBLE_ROWS) && is_wrapped(MAX_ROWS) {
        return read_column(&rows::split(text, b',').collect::<Vec<_>>(), job);
    }
    read_separated(text, job)
}

/// A spreadsheet that did not know a file's separator keeps each of its lines in one cell.
fn read_column(rows: &[Row], job: &mut Job) -> Result<(), Problem> {
    read_separated(&rows.iter().flat_map(|row| row.filled().chain(["\n"])).collect::<String>(), job)
}

fn read_separated(text: &str, job: &mut Job) -> Result<(), Problem> {
    let head = &text[..text.floor_char_boundary(1 << 17)];
    let separator = SEPARATORS.into_iter().max_by_key(|separator| sense(head, *separator)).unwrap_or(b',');
    let mut rows = Vec::with_capacity((text.len() / SHORT_ROW_BYTES).min(MAX_ROWS));
    rows.extend(rows::split(text, separator).take(MAX_ROWS + 1));
    let format = match separator {
        b',' => "CSV",
        b';' => "CSV with semicolons",
        b'\t' => "TSV",
        _ => "CSV with bars",
    };
    read(&Grid { format, rows: &rows, separator: Some(separator), native_numbers: false }, job)
}

/// How much sense a text makes when split at this separator: its known headings and dates, then its cells.
fn sense(text: &str, separator: u8) -> (usize, usize) {
    let rows: Vec<_> = rows::split(text, separator)
        .take(header::MAX_PREAMBLE_ROWS)
        .filter(|row| row.cells().nth(1).is_some())
        .collect();
    let known = |row: &Row| header::headings(row).iter().filter(|heading| heading.is_known()).count();
    let headings = rows.iter().filter(|row| !header::has_date(row)).map(known).max().unwrap_or(0);
    (2 * headings + rows.iter().filter(|row| header::is_data(row)).count(), rows.len())
}

pub fn is_html(head: &str) -> bool {
    let is_root =
        |tag: crate::markup::Tag| ["html", "table", "Workbook"].iter().any(|root| root.eq_ignore_ascii_case(tag.name));
    head.starts_with('<') && crate::markup::tags(head).take(4).any(is_root)
}

pub fn read_html(text: &str, job: &mut Job) -> Result<(), Problem> {
    let rows = html::rows(text);
    if rows.is_empty() {
        return Err(job.problem("the file is a web page without a table", "log in, and download the export again"));
    }
    let native_numbers = text.contains("<Workbook");
    read(
        &Grid {
            format: if native_numbers { "XML workbook" } else { "HTML table" },
            rows: &rows,
            separator: None,
            native_numbers,
        },
        job,
    )
}

/// Reads the rows of a printed statement, under a header that its reader made.
pub fn read_printed(grid: &Grid, above: &[Row], header: &Row, job: &mut Job) -> Result<(), Problem> {
    let table = Table::settle(grid, Part::Bank, (above, Some(header), grid.rows), None, job)?;
    bank::read(&mut Table { is_printed: true, ..table }, job)
}

/// Reads the one sheet that holds a table.
pub fn read_workbook(bytes: &[u8], job: &mut Job) -> Result<(), Problem> {
    let mut sheets = workbook::sheets(bytes, job)?;
    let request = job.request;
    let header = |sheet: &workbook::Sheet| {
        let part = request.part.unwrap_or_else(|| header::part(&sheet.rows, request.name, request.layout));
        let at = header::find(&sheet.rows, part, request.layout).filter(|at| *at + 1 < sheet.rows.len())?;
        header::is_header(&sheet.rows[at], part).then(|| sheet.rows[at].filled().collect::<String>())
    };
    if sheets.iter().any(|sheet| header(sheet).is_some()) {
        sheets.retain(|sheet| header(sheet).is_some());
    } else if sheets.iter().any(|sheet| sheet.rows.iter().any(header::is_data)) {
        sheets.retain(|sheet| sheet.rows.iter().any(header::is_data));
    }
    let names = sheets.iter().map(|sheet| format!("\"{}\"", sheet.name)).collect::<Vec<_>>().join(", ");
    if sheets.len() > 1 {
        let remedy = "set `sheet` in a [[layout]] for this file in tieout.toml";
        let problem = job.problem(format!("several sheets could be meant: {names}"), remedy);
        return Err(problem.hint("outside a company folder, pass --sheet NAME"));
    }
    job.note(format!("sheet {names}"));
    if sheets[0].rows.iter().all(|row| row.filled().count() == 1) {
        return read_column(&sheets[0].rows, job);
    }
    read(&Grid { format: "workbook", rows: &sheets[0].rows, separator: None, native_numbers: true }, job)
}

fn read(grid: &Grid, job: &mut Job) -> Result<(), Problem> {
    if grid.rows.len() > MAX_ROWS {
        return Err(
            job.problem(format!("the table has more than {MAX_ROWS} rows"), "export a shorter period into each file")
        );
    }
    let request = job.request;
    let part = request.part.unwrap_or_else(|| header::part(grid.rows, request.name, request.layout));
    job.holds(part, grid.format)?;
    // Most tables write every date in a sure way. Only where one turns out not to are all looked at first.
    let (unread, met_unsure_date) = (job.clone(), AtomicBool::new(false));
    let outcome = read_as(grid, part, Some(&met_unsure_date), job);
    if met_unsure_date.into_inner() {
        *job = unread;
        return read_as(grid, part, None, job);
    }
    outcome
}

fn read_as(grid: &Grid, part: Part, met_unsure_date: Option<&AtomicBool>, job: &mut Job) -> Result<(), Problem> {
    let mut table = Table::settle(grid, part, divide(grid.rows, part, job), met_unsure_date, job)?;
    table.above.iter().for_each(|row| job.skip(row.line, "above the table"));
    for row in table
        .above
        .iter()
        .filter(|row| header::is_data(row) && row.filled().count() >= table.columns.headings.len().max(4))
    {
        let problem = job
            .problem("a row that looks like a line stands above the header", "move it below the header, or remove it");
        job.unfit(problem.at(row.line).found(&row.quoted()));
    }
    let outcome = match part {
        Part::Bank => bank::read(&mut table, job),
        Part::Ledger => ledger::read(&table, job),
        _ => lists::read(&table, job),
    };
    job.method.columns = table.columns.shown();
    outcome
}

/// The rows above the header, the header if there is one, and the rows below it.
type Divided<'a> = (&'a [Row<'a>], Option<&'a Row<'a>>, &'a [Row<'a>]);

fn divide<'a>(rows: &'a [Row], part: Part, job: &Job) -> Divided<'a> {
    if let Some(at) = header::find(rows, part, job.request.layout) {
        return (&rows[..at], Some(&rows[at]), &rows[at + 1..]);
    }
    let width = usual_width(rows);
    let is_line = |row: &Row| header::is_data(row) && row.cells().count() + 1 >= width;
    let (above, body) = rows.split_at(rows.iter().take(header::MAX_PREAMBLE_ROWS).position(is_line).unwrap_or(0));
    (above, None, body)
}

impl<'a> Table<'a> {
    fn settle(
        grid: &Grid,
        part: Part,
        (above, header, body): Divided<'a>,
        met_unsure_date: Option<&'a AtomicBool>,
        job: &mut Job,
    ) -> Result<Self, Problem> {
        let mut sample = sample(body);
        let mut columns = Columns::choose(part, header.map(header::headings).unwrap_or_default(), &sample, job)?;
        let is_journal = matches!(part, Part::Bank | Part::Ledger);
        if is_journal {
            infer::dates(&mut columns, &sample);
        }
        if let Some(column) = columns.get(Field::Date) {
            let is_undated_posting = |row: &rows::Split| {
                part == Part::Ledger
                    && columns.get(Field::Account).is_some_and(|at| row.get(at).is_some_and(|cell| !cell.is_empty()))
            };
            sample.rows.retain(|row| {
                row.get(column).and_then(|cell| cells::any_date(cell)).is_some() || is_undated_posting(row)
            });
        }
        if is_journal && columns.has(Field::Date) {
            infer::rest(part, &mut columns, &sample);
        }
        require_columns(part, &columns, header.or(body.first()), job)?;
        let sides = sides::settle(part, &mut columns, &sample);
        let unit = unit(&columns, &sample).filter(|_| !columns.has(Field::Currency));
        let in_heading = columns.of_kind(Kind::Money).next().and_then(|(field, _)| columns.heading(field)?.currency);
        let named = in_heading
            .or(unit.as_deref().and_then(value::currency))
            .filter(|_| !matches!(part, Part::Ledger | Part::TrialBalance));
        let met_unsure_date = met_unsure_date
            .filter(|_| job.request.layout.dates.is_none() && customs::has_sure_dates(&columns, &sample));
        Ok(Self {
            part,
            file: job.request.file,
            above,
            body,
            width: if grid.separator.is_some() { width(&columns, &sample) } else { usize::MAX },
            order: if met_unsure_date.is_some() { None } else { customs::date_order(above, body, &columns, job)? },
            met_unsure_date,
            marks: customs::decimal_marks(grid, body, &columns, job)?,
            currency: named.unwrap_or(job.request.currency),
            columns,
            sides,
            unit,
            is_printed: false,
        })
    }

    /// Reads every row in parallel. `ordinary` gives `None` for a row that needs a closer look; that, like a row
    /// with a fault, leaves a default record, whose line is 0, in its place. The flag says whether none did.
    fn ordinary_rows<T: Default + Send>(&self, ordinary: impl Fn(&mut Cells) -> Option<T> + Sync) -> (Vec<T>, bool) {
        let Some(first) = self.body.first() else { return (Vec::new(), true) };
        let all_ordinary = AtomicBool::new(true);
        let records = self.body.par_iter().with_min_len(2048).with_max_len(16_384).map_init(
            || Cells::new(self, first),
            |cells, row| {
                cells.move_to(row);
                match ordinary(cells) {
                    Some(record) if cells.is_sound() => record,
                    _ => {
                        all_ordinary.store(false, Ordering::Relaxed);
                        T::default()
                    }
                }
            },
        );
        (records.collect(), all_ordinary.into_inner())
    }

    #[inline]
    fn date(&self, cell: &str) -> Option<Date> {
        match (cells::any_date(cell)?, self.met_unsure_date) {
            (Written::Sure(date), _) => Some(date),
            (written, met) => {
                met.inspect(|met| met.store(true, Ordering::Relaxed));
                written.settled(self.order)
            }
        }
    }

    fn is_cut_short(&self, row: &Row) -> bool {
        self.width != usize::MAX && row.cells().count() < self.columns.headings.len()
    }

    fn row_at(&self, line: u32) -> Option<&Row<'_>> {
        self.body.get(self.body.partition_point(|row| row.line < line))
    }

    /// Skips a repeat of the header. Refuses another table's header, and a line with another separator: passing
    /// over either would lose or misread lines.
    fn is_out_of_place(&self, row: &Row, job: &mut Job) -> bool {
        let own = self.columns.headings.iter().map(|heading| heading.text.as_str()).filter(|text| !text.is_empty());
        let hides_line = |cell| {
            SEPARATORS
                .iter()
                .flat_map(|separator| rows::split(cell, *separator))
                .any(|inner| header::is_data(&inner) && inner.filled().count() > 2)
        };
        let (message, remedy) = if row.filled().eq(own) {
            job.skip(row.line, "the header again");
            return true;
        } else if header::needs(self.part).len() > 1 && header::is_header(row, self.part) {
            ("a second table with other columns starts here", "save each table as a file of its own")
        } else if hides_line(row.cell(0)) {
            ("the row's cells are not separated like those of the others", "use one separator throughout the file")
        } else {
            return false;
        };
        job.refuse(job.problem(message, remedy).at(row.line).found(&row.quoted()));
        true
    }
}

fn sample<'a>(body: &'a [Row]) -> Sample<'a> {
    let stride = (body.len() / SAMPLE_RUNS).max(SAMPLE_RUN_ROWS);
    let rows = body.chunks(stride).flat_map(|run| run.iter().take(SAMPLE_RUN_ROWS));
    Sample { rows: rows.map(Row::split).collect() }
}

/// The commonest number of cells among the first rows that hold a date and a number.
fn usual_width(rows: &[Row]) -> usize {
    let widths: Vec<_> = rows
        .iter()
        .take(header::MAX_PREAMBLE_ROWS)
        .filter(|row| header::is_data(row))
        .map(|row| row.cells().count())
        .collect();
    widths.iter().copied().max_by_key(|width| widths.iter().filter(|other| *other == width).count()).unwrap_or(0)
}

/// The header's width, or more where every row has further cells that are not pieces of a number.
fn width(columns: &Columns, sample: &Sample) -> usize {
    let headed = columns.headings.len();
    let narrowest = sample.rows.iter().map(|row| row.len()).min().unwrap_or(0);
    let is_cut = |(_, column): (Field, usize)| {
        let is_digits = |cell: &str| cell.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        sample.values(column).all(is_digits) && sample.mostly(column + 1, |cell| number::rough(cell).is_some())
    };
    match headed {
        0 => sample.width(),
        _ if narrowest > headed && !columns.of_kind(Kind::Money).any(is_cut) => narrowest,
        _ => headed,
    }
}

/// The first currency sign or code that stands beside an amount.
fn unit(columns: &Columns, sample: &Sample) -> Option<Text> {
    let own = [Field::Amount, Field::Debit, Field::Credit].into_iter().filter_map(|field| columns.get(field));
    let figures = own.flat_map(|column| sample.values(column)).filter_map(number::figure);
    figures.map(|figure| figure.unit).find(|unit| !unit.is_empty()).map(Text::new)
}

fn require_columns(part: Part, columns: &Columns, header: Option<&Row>, job: &Job) -> Result<(), Problem> {
    let missing = header::needs(part).iter().filter(|group| !group.iter().any(|field| columns.has(*field)));
    let names: Vec<_> = missing.map(|group| group[0].name()).collect();
    let Some(first) = names.first() else { return Ok(()) };
    let message = format!("no column is clearly the `{}`, which `{}` needs", names.join("` or the `"), part.name());
    let remedy = format!(
        "head the column `{first}`, or name it in a [[layout]] in tieout.toml: columns = {{ {first} = \"its heading or number\" }}"
    );
    let problem = job.problem(message, remedy);
    Err(header.map_or(problem.clone(), |row| problem.at(row.line).found(&row.quoted())))
}

/// The month that a table is for: by the file's name, else by its title.
fn month(table: &Table, job: &Job) -> Option<books::Period> {
    let mut titles = table.above.iter().flat_map(Row::filled);
    date::month_in(date::file_stem(job.request.name)).or_else(|| titles.find_map(date::month_in))
}
