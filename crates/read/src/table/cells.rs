//! One row's cells, read as fields. What cannot be read is kept as a fault, so that all are reported at once.

use books::settings::{DateOrder, DecimalMark};
use books::{Currency, Date, Decimal, Money, Origin, Part, Text};

use super::headings::{Field, Kind};
use super::rows::Row;
use super::{Table, sides};
use crate::job::Job;
use crate::value;
use crate::value::date::{self, Written};
use crate::value::number::{self, Side};
use crate::words::Word;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Missing(Field),
    Unreadable(Field),
    OutOfRange(Field),
    OtherCurrency(Field),
    TooWide,
}

pub struct Cells<'t> {
    table: &'t Table<'t>,
    pub row: &'t Row<'t>,
    split: Vec<&'t str>,
    is_tidy: bool,
    faults: Vec<Fault>,
    /// An amount that has a fraction of its currency's minor unit.
    inexact: Option<(Decimal, Currency)>,
}

/// Whether a cell is empty, or holds what stands for nothing.
pub fn is_nothing(cell: &str) -> bool {
    matches!(cell, "" | "-" | "--" | "–" | "—" | "N/A" | "n/a" | "NULL" | "null" | "$-" | "$ -" | "- €")
}

#[inline]
pub fn any_date(cell: &str) -> Option<Written> {
    date::written(cell).or_else(|| date::bare(cell))
}

impl<'t> Cells<'t> {
    pub fn new(table: &'t Table<'t>, row: &'t Row<'t>) -> Self {
        let split = Vec::with_capacity(table.columns.headings.len());
        let mut cells = Self { table, row, split, is_tidy: false, faults: Vec::new(), inexact: None };
        cells.move_to(row);
        cells
    }

    /// Starts afresh on another row.
    #[inline]
    pub fn move_to(&mut self, row: &'t Row<'t>) {
        (self.row, self.inexact, self.is_tidy) = (row, None, row.split_into(&mut self.split));
        self.faults.clear();
        if self.split.len() > self.table.width && self.has_spilled() {
            self.faults.push(Fault::TooWide);
        }
    }

    /// The cells beyond the table's width.
    pub fn spilled(&self) -> &[&'t str] {
        self.split.get(self.table.width..).unwrap_or_default()
    }

    /// Whether a separator inside a value seems to have pushed the later cells to the right.
    fn has_spilled(&self) -> bool {
        let is_digits =
            |cell: &str| !cell.is_empty() && cell.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        let is_cut = |(_, column): (Field, usize)| {
            is_digits(self.at(column)) && self.at(column + 1).starts_with(|c: char| c.is_ascii_digit())
        };
        let columns = &self.table.columns;
        let ends_in_text = self
            .table
            .width
            .checked_sub(1)
            .is_some_and(|last| columns.get(Field::Description) == Some(last) || columns.more_text.contains(&last));
        self.spilled().iter().any(|cell| !cell.is_empty()) && !(ends_in_text && self.table.part == Part::Bank)
            || self.table.columns.of_kind(Kind::Money).any(is_cut)
    }

    #[inline]
    pub fn at(&self, column: usize) -> &'t str {
        self.split.get(column).copied().unwrap_or_default()
    }

    #[inline]
    pub fn raw(&self, field: Field) -> &'t str {
        self.table.columns.get(field).map_or("", |column| self.at(column))
    }

    #[inline(always)]
    pub fn text(&self, field: Field) -> Text {
        match self.raw(field) {
            "" | "NULL" => Text::default(),
            cell if self.is_tidy || value::is_tidy(cell) => cell.into(),
            cell => value::joined([cell]),
        }
    }

    /// A code or an id, without the `.0` or the apostrophe that a spreadsheet may have given it.
    #[inline(always)]
    pub fn code(&self, field: Field) -> Text {
        let cell = self.raw(field);
        let bare = cell.strip_suffix(".0").or(cell.strip_prefix('\''));
        bare.filter(|bare| bare.bytes().all(|byte| byte.is_ascii_digit())).map_or_else(|| self.text(field), Text::new)
    }

    /// An account's code or name. A spreadsheet may have formatted the code as a number, with thousands.
    #[inline]
    pub fn account(&self, field: Field) -> Text {
        let cell = Some(self.raw(field)).filter(|cell| (5..=8).contains(&cell.len()));
        match cell.and_then(|cell| cell.split_once([',', ' ', '\'', '\u{a0}', '\u{202f}'])) {
            Some((thousands, rest))
                if thousands.len() <= 2
                    && rest.len() == 3
                    && thousands.bytes().chain(rest.bytes()).all(|byte| byte.is_ascii_digit()) =>
            {
                [thousands, rest].into_iter().collect()
            }
            _ => self.code(field),
        }
    }

    pub fn needed_code(&mut self, field: Field) -> Text {
        let code = Some(self.code(field)).filter(|code| !code.is_empty());
        self.needed(field, code)
    }

    /// The value of a field that no row may leave empty.
    pub fn needed<T: Default>(&mut self, field: Field, value: Option<T>) -> T {
        if value.is_none() && is_nothing(self.raw(field)) && !self.has_bad_amount() {
            self.faults.push(Fault::Missing(field));
        }
        value.unwrap_or_default()
    }

    fn has_bad_amount(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault, Fault::Unreadable(field) if field.kind() == Kind::Money))
    }

    #[inline]
    fn parsed<T>(&mut self, field: Field, parse: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        let cell = Some(self.raw(field)).filter(|cell| !is_nothing(cell))?;
        let value = parse(cell);
        if value.is_none() {
            self.faults.push(Fault::Unreadable(field));
        }
        value
    }

    pub fn date(&mut self, field: Field) -> Option<Date> {
        let table = self.table;
        self.parsed(field, |cell| table.date(cell))
    }

    pub fn needed_date(&mut self) -> Date {
        let date = self.date(Field::Date);
        self.needed(Field::Date, date)
    }

    /// The row's date, with no fault where it has none.
    #[inline]
    pub fn day(&self) -> Option<Date> {
        self.table.date(self.raw(Field::Date))
    }

    /// Whether the date's cell holds a mistyped date, not a label.
    pub fn has_bad_date(&self) -> bool {
        let cell = self.raw(Field::Date);
        let letters = cell.chars().filter(|c| c.is_alphabetic()).count();
        self.day().is_none() && cell.contains(|c: char| c.is_ascii_digit()) && letters <= 3
    }

    #[inline(always)]
    fn figure(&mut self, field: Field) -> Option<(Decimal, Option<Side>)> {
        let (cell, mark) = (self.raw(field), self.table.marks[field as usize]);
        match number::plain(cell, mark) {
            Some(value) => Some((value, None)),
            None if cell.is_empty() => None,
            None => self.dressed_figure(field, mark),
        }
    }

    fn dressed_figure(&mut self, field: Field, mark: DecimalMark) -> Option<(Decimal, Option<Side>)> {
        let (figure, value) =
            self.parsed(field, |cell| number::figure(cell).and_then(|figure| Some((figure, figure.value(mark)?))))?;
        let is_foreign = matches!(field, Field::Foreign | Field::ForeignCredit);
        if !figure.unit.is_empty() && self.table.unit.as_ref().is_some_and(|unit| unit != figure.unit) && !is_foreign {
            self.faults.push(Fault::OtherCurrency(field));
        }
        Some((value, figure.side))
    }

    pub fn number(&mut self, field: Field) -> Option<Decimal> {
        let (value, _) = self.figure(field)?;
        let is_in_range = match field {
            Field::Quantity => number::is_quantity(&value),
            Field::UnitPrice => number::is_price(&value),
            Field::Rate => number::is_rate(&value),
            _ => true,
        };
        if !is_in_range {
            self.faults.push(Fault::OutOfRange(field));
        }
        Some(if is_in_range { value } else { Decimal::ONE })
    }

    pub fn needed_number(&mut self, field: Field) -> Decimal {
        let number = self.number(field);
        self.needed(field, number)
    }

    pub fn line_number(&mut self, field: Field) -> Option<u32> {
        self.parsed(field, |cell| cell.trim_end_matches(".0").parse().ok())
    }

    pub fn stated_currency(&mut self) -> Option<Currency> {
        self.parsed(Field::Currency, |cell| cell.parse().ok())
    }

    pub fn currency(&mut self) -> Currency {
        self.stated_currency().unwrap_or(self.table.currency)
    }

    /// Makes a debit positive in a ledger, and a credit in a statement.
    fn signed(&self, value: Decimal, side: Side) -> Decimal {
        if (side == Side::Credit) == (self.table.part == Part::Bank) { value } else { -value }
    }

    /// The row's amount, from one column or from two.
    #[inline(always)]
    pub fn amount(&mut self) -> Option<Decimal> {
        let sides = self.table.sides;
        let on = |cells: &Self, value: Decimal, side| {
            let repeats_side = if side == Side::Debit { sides.debits_negative } else { sides.credits_negative };
            cells.signed(if repeats_side { -value } else { value }, side)
        };
        if !self.table.columns.has(Field::Amount) {
            let debit = self.figure(Field::Debit).map(|(value, _)| on(self, value, Side::Debit));
            let credit = self.figure(Field::Credit).map(|(value, _)| on(self, value, Side::Credit));
            return debit.zip(credit).map(|(debit, credit)| debit + credit).or(debit).or(credit);
        }
        let (value, marked) = self.figure(Field::Amount)?;
        let flag = self.raw(Field::Side);
        let side = marked.or_else(|| sides::flag(flag)).or(sides.unflagged.filter(|_| flag.is_empty()));
        if side.is_none() && self.table.columns.has(Field::Side) && value > Decimal::ZERO {
            self.faults.push(if flag.is_empty() {
                Fault::Missing(Field::Side)
            } else {
                Fault::Unreadable(Field::Side)
            });
        }
        Some(side.map_or(value, |side| on(self, value, side)))
    }

    pub fn needed_amount(&mut self) -> Decimal {
        let amount = self.amount();
        self.needed(Field::Amount, amount)
    }

    pub fn balance(&mut self, currency: Currency) -> Option<Money> {
        let (value, side) = self.figure(Field::Balance)?;
        Some(Money::rounded(side.map_or(value, |side| self.signed(value.abs(), side)), currency))
    }

    #[inline(always)]
    pub fn money(&mut self, amount: Decimal, currency: Currency) -> Money {
        if amount.scale() == currency.decimals() {
            return Money::from_minor(amount.mantissa(), currency);
        }
        number::money(amount, currency).unwrap_or_else(|| {
            self.inexact = Some((amount, currency));
            Money::rounded(amount, currency)
        })
    }

    pub fn origin(&self) -> Origin {
        Origin { file: self.table.file, line: self.row.line }
    }

    /// Whether one of the row's cells starts with this word.
    pub fn says(&self, word: Word) -> bool {
        self.split.iter().any(|cell| word.starts(cell))
    }

    /// Whether a cell that should hold an amount has a digit in it.
    pub fn has_figures(&self) -> bool {
        [Field::Amount, Field::Debit, Field::Credit]
            .iter()
            .any(|field| self.raw(*field).contains(|c: char| c.is_ascii_digit()))
    }

    pub fn is_sound(&self) -> bool {
        self.faults.is_empty() && self.inexact.is_none()
    }

    /// Hands the row's faults to the job, and says whether there were none.
    pub fn report(&mut self, job: &mut Job) -> bool {
        if let Some((amount, currency)) = self.inexact.take() {
            job.booked(amount, currency, self.row.line);
        }
        let mut faults = std::mem::take(&mut self.faults);
        if faults.contains(&Fault::TooWide) {
            faults.truncate(1);
        }
        for fault in &faults {
            let (message, remedy, field) = self.explain(*fault);
            let found = field.map_or_else(|| self.row.quoted(), |field| self.raw(field).into());
            job.refuse(job.problem(message, remedy).at(self.row.line).found(&found));
        }
        faults.is_empty()
    }

    /// Reports what keeps the row from being a dated line with an amount.
    pub fn report_as_line(&mut self, job: &mut Job) {
        self.needed_date();
        self.needed_amount();
        self.report(job);
    }

    fn explain(&self, fault: Fault) -> (String, &'static str, Option<Field>) {
        let name = |field: Field| field.name().replace('_', " ");
        match fault {
            Fault::Missing(field) => (format!("the row has no {}", name(field)), "fill it in, or remove the row", None),
            Fault::Unreadable(field) => {
                let (expected, remedy) = match (field, field.kind(), self.table.order) {
                    (_, Kind::Date, Some(DateOrder::Dmy)) => {
                        ("a date with the day first, like the others", "write it as 31/03/2026")
                    }
                    (_, Kind::Date, Some(DateOrder::Mdy)) => {
                        ("a date with the month first, like the others", "write it as 03/31/2026")
                    }
                    (_, Kind::Date, _) => ("a date between 1950 and 2099", "write it as 2026-03-31"),
                    (Field::Currency, ..) => ("a currency code", "write it as USD or EUR"),
                    (Field::Side, ..) => ("a flag for debit or credit", "write it as D or C"),
                    (Field::Line | Field::OrderLine, ..) => ("a whole number", "number the lines 1, 2, 3"),
                    _ => (
                        "a number like the others in its column",
                        "write it with their decimal mark, and at most 15 digits before it",
                    ),
                };
                (format!("the {} is not {expected}", name(field)), remedy, Some(field))
            }
            Fault::OutOfRange(field) => (format!("the {} is out of range", name(field)), "correct it", Some(field)),
            Fault::OtherCurrency(field) => {
                let message = format!("the {} is in another currency than the rest of the table", name(field));
                (message, "give each currency a file of its own, or add a `currency` column", Some(field))
            }
            Fault::TooWide => {
                let message = format!("the row has {} cells, but the table has {}", self.split.len(), self.table.width);
                (message, "put double quotes around a value that holds the separator", None)
            }
        }
    }
}
