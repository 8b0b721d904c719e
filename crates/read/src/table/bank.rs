//! A bank's table: its booked lines, and the balances, totals, details and pending rows among them.

use books::{Balance, BankLine, Currency, Decimal, Money, Problem};

use super::cells::Cells;
use super::headings::Field;
use super::rows::Row;
use super::{Table, accounts, chain, header};
use crate::job::Job;
use crate::proof;
use crate::value::{self, date, number};
use crate::words::{self, Word};

/// A row continues a line only this close below it. A quoted cell may take several lines.
const MAX_LINES_BETWEEN: u32 = 8;

/// A balance that stands on a row of its own.
pub struct Stated {
    pub word: Word,
    pub line: u32,
    pub date: Option<books::Date>,
    pub amount: Decimal,
}

impl Stated {
    pub fn balance(&self, currency: Currency) -> Balance {
        Balance { date: self.date, amount: Money::rounded(self.amount, currency) }
    }
}

/// What an undated row with an amount was taken for.
#[derive(Clone, Copy)]
enum Guess {
    /// The whole of the line above. Two payments of one amount are too common for that to stand unchecked.
    Repeat,
    Detail,
    Total,
}

impl Guess {
    fn reason(self) -> &'static str {
        match self {
            Self::Repeat | Self::Detail => "itemises the line above",
            Self::Total => "a total",
        }
    }
}

/// The second pass over the rows, in order.
struct Walk<'t> {
    table: &'t Table<'t>,
    lines: Vec<BankLine>,
    stated: Vec<Stated>,
    /// Undated rows with an amount since the last line. They may itemise it.
    details: Vec<(&'t Row<'t>, Decimal)>,
    /// Such rows that do not add up to their line.
    loose: Vec<&'t Row<'t>>,
    /// Such rows that were left out only because of what they add up to.
    guessed: Vec<(&'t Row<'t>, Guess)>,
    totals: Vec<&'t Row<'t>>,
    /// Money in and money out so far, for rows that claim to be totals.
    sums: [Decimal; 2],
    /// Where the last line, or the last row that continued it, stands, unless something else has come since.
    continues: Option<u32>,
    /// Whether the bank dates only the first line of each day.
    dates_once: bool,
}

pub fn read(table: &mut Table, job: &mut Job) -> Result<(), Problem> {
    drop_foreign_currency(table);
    let table = &*table;
    let (ordinary, all_ordinary) = table.ordinary_rows(|cells| {
        let is_odd = is_unbooked(cells) || label(table, cells).is_some();
        if is_odd { None } else { line(table, cells, cells.day()?) }
    });
    let stated = table.above.iter().filter_map(|row| labelled_balance(table, row)).collect();
    let days = || ordinary.iter().filter(|line| line.origin.line != 0).map(|line| line.date);
    let dates_once = days().zip(days().skip(1)).all(|(day, next)| day != next);
    let mut walk = Walk {
        table,
        lines: Vec::new(),
        stated,
        details: Vec::new(),
        loose: Vec::new(),
        guessed: Vec::new(),
        totals: Vec::new(),
        sums: [Decimal::ZERO; 2],
        continues: None,
        dates_once,
    };
    let mut has_total = false;
    if all_ordinary {
        walk.lines = ordinary;
    } else {
        for (line, row) in ordinary.into_iter().zip(table.body) {
            match line.origin.line {
                0 if job.is_hopeless() => break,
                0 => walk.look_closer(row, job),
                _ => walk.book(line, job),
            }
        }
        walk.end_details(job);
        has_total = walk.prove_total(job);
    }
    if job.is_refused() {
        return Ok(());
    }
    let mut statements = accounts::statements(table, walk.lines, job);
    let is_single = statements.len() == 1;
    for statement in &mut statements {
        chain::settle(table, statement, if is_single { &walk.stated } else { &[] }, job)?;
    }
    let links = || statements.iter().flat_map(proof::links);
    let is_proven = !walk.loose.is_empty() && links().next().is_some() && links().all(|link| link.holds());
    for row in walk.loose {
        if is_proven {
            job.skip(row.line, "undated, and the balances add up without it");
        } else {
            job.refuse(undated_amount(row, "", job));
        }
    }
    // Where there are balances or a total, a wrong guess shows as a gap.
    for (row, guess) in walk.guessed.into_iter().filter(|_| !has_total && links().next().is_none()) {
        let left_out = format!(". It is left out ({}), which no balance or total confirms", guess.reason());
        match guess {
            Guess::Repeat => job.refuse(undated_amount(row, "", job)),
            Guess::Detail | Guess::Total => job.unproved(undated_amount(row, &left_out, job)),
        }
    }

    job.records.statements = statements;
    Ok(())
}

fn undated_amount(row: &Row, more: &str, job: &Job) -> Problem {
    let problem = job.problem(format!("the row has an amount but no date{more}"), "give it its date, or remove it");
    problem.at(row.line).found(&row.quoted())
}

/// A currency column is not the amounts' own where their heading names one, or where it follows a foreign amount.
fn drop_foreign_currency(table: &mut Table) {
    let columns = &mut table.columns;
    let Some(column) = columns.get(Field::Currency) else { return };
    let is_in_heading = [Field::Amount, Field::Debit]
        .iter()
        .any(|field| columns.heading(*field).is_some_and(|heading| heading.currency.is_some()));
    let is_beside = |field| columns.get(field).is_some_and(|other| other.abs_diff(column) == 1);
    if is_in_heading || is_beside(Field::Foreign) && !is_beside(Field::Amount) {
        columns.set(Field::Currency, None);
    }
}

fn is_unbooked(cells: &Cells) -> bool {
    let status = cells.raw(Field::Status);
    !status.is_empty() && Word::Unbooked.is(status)
}

fn texts<'t>(table: &Table, cells: &Cells<'t>) -> impl Iterator<Item = &'t str> {
    let more = table.columns.more_text.iter().map(|column| cells.at(*column));
    std::iter::once(cells.raw(Field::Description)).chain(more).chain(cells.spilled().iter().copied())
}

/// What a dated row calls itself, where it is a balance or a total and says no more.
fn label(table: &Table, cells: &Cells) -> Option<Word> {
    let mut texts = texts(table, cells)
        .chain([cells.raw(Field::Party)])
        .filter(|text| !text.is_empty() && words::may_be_label(text));
    texts.find_map(|text| {
        [Word::Opening, Word::Closing, Word::Balance, Word::Total].into_iter().find(|word| word.labels(text))
    })
}

fn line(table: &Table, cells: &mut Cells, date: books::Date) -> Option<BankLine> {
    let (amount, currency) = (cells.amount()?, cells.currency());
    let is_one_cell = table.columns.more_text.is_empty() && cells.spilled().is_empty();
    let description = if is_one_cell { cells.text(Field::Description) } else { value::joined(texts(table, cells)) };
    let party = cells.text(Field::Party);
    Some(BankLine {
        id: cells.code(Field::Id),
        date,
        description: if description.is_empty() { party.clone() } else { description },
        party,
        reference: cells.code(Field::Reference),
        amount: cells.money(amount, currency),
        balance: cells.balance(currency),
        origin: cells.origin(),
    })
}

/// An opening or closing balance outside the table's columns: a label, then a figure.
fn labelled_balance(table: &Table, row: &Row) -> Option<Stated> {
    let mut cells = row.filled().skip_while(|cell| !Word::Opening.starts(cell) && !Word::Closing.starts(cell));
    let label = cells.next()?;
    let after_colon = label.rsplit_once(':').map(|(_, figure)| figure);
    let figure = cells.chain(after_colon).filter(|cell| date::written(cell).is_none()).find_map(number::figure)?;
    let amount = figure.evident().or(figure.value(table.marks[Field::Amount as usize]))?;
    Some(Stated {
        word: if Word::Opening.starts(label) { Word::Opening } else { Word::Closing },
        line: row.line,
        date: row.filled().flat_map(date::all_in).find_map(|written| written.settled(table.order)),
        amount: if figure.side == Some(number::Side::Debit) { -amount.abs() } else { amount },
    })
}

impl<'t> Walk<'t> {
    fn book(&mut self, line: BankLine, job: &mut Job) {
        self.end_details(job);
        self.sums[usize::from(line.amount.is_negative())] += line.amount.decimal().abs();
        self.continues = Some(line.origin.line);
        self.lines.push(line);
    }

    fn is_total(&self, amount: Decimal) -> bool {
        let [inward, outward] = self.sums;
        [inward, outward, (inward - outward).abs()].contains(&amount.abs())
    }

    /// Checks a table's only total, where it follows the last line. Several may be those of pages or of days.
    /// Says whether there was one to check.
    fn prove_total(&self, job: &mut Job) -> bool {
        let ([row], Some(last)) = (&self.totals[..], self.lines.last()) else { return false };
        let (mut cells, [inward, outward]) = (Cells::new(self.table, row), self.sums);
        let is_plain = row.line > last.origin.line && row.filled().any(|cell| Word::Total.is(cell));
        let mut is_checked = false;
        for (field, computed) in [(Field::Credit, inward), (Field::Debit, outward), (Field::Amount, inward - outward)] {
            if let Some(stated) = cells.number(field).map(|stated| stated.abs()).filter(|_| is_plain) {
                let is_one_side = field == Field::Amount && self.is_total(stated);
                let money = |amount| Money::rounded(amount, last.amount.currency());
                proof::compare(
                    job,
                    row.line,
                    "total",
                    money(stated),
                    money(if is_one_side { stated } else { computed.abs() }),
                );
                is_checked = true;
            }
        }
        is_checked
    }

    /// Adds a row's text to the last line, where it may help matching.
    fn annex(&mut self, cells: &Cells, reason: &'static str, job: &mut Job) {
        if let Some(last) = self.lines.last_mut() {
            let more = texts(self.table, cells).chain([cells.raw(Field::Party), cells.raw(Field::Reference)]);
            more.for_each(|text| value::append(&mut last.description, text));
        }
        self.continues = Some(cells.row.line);
        job.skip(cells.row.line, reason);
    }

    fn look_closer(&mut self, row: &'t Row<'t>, job: &mut Job) {
        let mut cells = Cells::new(self.table, row);
        let continues = self.continues.take().is_some_and(|line| row.line <= line + MAX_LINES_BETWEEN);
        if is_unbooked(&cells) || Word::Unbooked.starts(cells.raw(Field::Date)) {
            job.skip(row.line, "pending or declined");
        } else if let Some(day) = cells.day() {
            self.dated(&mut cells, day, continues, job);
        } else if self.table.is_out_of_place(row, job) {
        } else if cells.has_bad_date() && cells.has_figures() {
            cells.report_as_line(job);
        } else if !self.is_summary(&mut cells, job) {
            self.undated(&mut Cells::new(self.table, row), continues, job);
        }
    }

    fn dated(&mut self, cells: &mut Cells, day: books::Date, continues: bool, job: &mut Job) {
        let (row, label) = (cells.row, label(self.table, cells));
        let line = line(self.table, cells, day);
        let balance =
            line.as_ref().map_or_else(|| cells.balance(self.table.currency), |line| line.balance).map(Money::decimal);
        if !cells.report(job) {
            return;
        }
        let amount = line.as_ref().map(|line| line.amount.decimal());
        let is_payment = match (label, amount, balance) {
            (None, ..) => true,
            // A shop may be called Total or New Balance. Its line moves the balance, or is no sum and no sequel.
            (_, Some(amount), Some(balance)) => {
                let before = self.lines.last().and_then(|last| last.balance).map(Money::decimal);
                !amount.is_zero() && amount != balance && before != Some(balance)
            }
            (Some(Word::Total), Some(amount), None) => !self.is_total(amount),
            (Some(Word::Closing), Some(amount), None) => amount < Decimal::ZERO && self.stated.is_empty(),
            _ => false,
        };
        match (line.filter(|_| is_payment), label, balance.or(amount)) {
            (Some(line), ..) => self.book(line, job),
            (None, Some(Word::Total), _) => job.skip(row.line, "a total"),
            (None, None, Some(_))
                if !cells.raw(Field::Id).is_empty() || cells.raw(Field::Amount).contains(char::is_alphabetic) =>
            {
                cells.report_as_line(job)
            }
            (None, word, Some(amount)) => {
                job.skip(row.line, "a balance");
                self.stated.push(Stated {
                    word: word.unwrap_or(Word::Balance),
                    line: row.line,
                    date: Some(day),
                    amount,
                });
            }
            _ if self.table.is_cut_short(row) => cells.report_as_line(job),
            _ if continues && has_sum(row) => self.annex(cells, "itemises the line above", job),
            _ if label.is_some()
                || self.table.columns.has(Field::Balance)
                || !self.table.columns.has(Field::Amount) =>
            {
                job.skip(row.line, "no amount")
            }
            _ => cells.report_as_line(job),
        }
    }

    /// Takes an undated row that calls itself a balance or a total.
    fn is_summary(&mut self, cells: &mut Cells<'t>, job: &mut Job) -> bool {
        let (row, amount, balance) = (cells.row, cells.amount(), cells.balance(self.table.currency));
        let is_apart = !cells.raw(Field::Date).is_empty();
        let is_filled = |field| number::rough(cells.raw(field)).is_some_and(|sum| !sum.is_zero());
        let has_both_sides = is_filled(Field::Debit) && is_filled(Field::Credit);
        let says = |word: Word| match amount {
            _ if !has_sum(row) && balance.is_none() && amount.is_none() => false,
            Some(amount) if !is_apart && !self.is_total(amount) => row.filled().any(|cell| word.labels(cell)),
            _ => cells.says(word),
        };
        let reason = if let Some(stated) = labelled_balance(self.table, row) {
            self.stated.push(Stated { amount: balance.map_or(stated.amount, Money::decimal), ..stated });
            "a balance"
        } else if says(Word::Balance) {
            "a balance"
        } else if says(Word::Total) || has_both_sides {
            self.totals.push(row);
            "a total"
        } else {
            return false;
        };
        job.skip(row.line, reason);
        true
    }

    fn undated(&mut self, cells: &mut Cells<'t>, continues: bool, job: &mut Job) {
        let (row, table) = (cells.row, self.table);
        let (amount, balance) = (cells.amount().filter(|amount| !amount.is_zero()), cells.balance(table.currency));
        let is_in_place = cells.raw(Field::Date).is_empty();
        let day = self.lines.last().map(|last| last.date).filter(|_| is_in_place);
        match (amount, balance, day) {
            (Some(_), _, Some(day)) if table.is_printed || balance.is_some() && self.dates_once => {
                let line = line(table, cells, day).filter(|_| cells.report(job));
                line.into_iter().for_each(|line| self.book(line, job));
            }
            (Some(_), Some(_), _) => Cells::new(table, row).report_as_line(job),
            (Some(amount), ..) => {
                self.details.push((row, amount));
                self.continues = continues.then_some(row.line);
            }
            _ if !is_in_place && header::is_data(row) && row.filled().count() > 3 && has_sum(row) => {
                self.loose.push(row)
            }
            _ if is_in_place && continues => self.annex(cells, "continues the line above", job),
            _ => job.skip(row.line, "a heading or footer"),
        }
    }

    /// Decides what the undated amounts since the last line were.
    fn end_details(&mut self, job: &mut Job) {
        let details = std::mem::take(&mut self.details);
        let sum: Decimal = details.iter().map(|(_, amount)| amount).sum();
        let itemises =
            !details.is_empty() && self.lines.last().is_some_and(|last| last.amount.decimal().abs() == sum.abs());
        let part = if details.len() == 1 { Guess::Repeat } else { Guess::Detail };
        for (row, amount) in details {
            let cells = Cells::new(self.table, row);
            // A bare figure under the lines that add up to it is their total, and no payment.
            let is_bare_total = self.is_total(amount) && row.filled().all(|cell| number::rough(cell).is_some());
            if itemises && cells.raw(Field::Date).is_empty() {
                self.annex(&cells, part.reason(), job);
                self.guessed.extend((!is_bare_total).then_some((row, part)));
            } else if self.is_total(amount) && (self.lines.len() > 1 || row.filled().count() <= 3) {
                job.skip(row.line, Guess::Total.reason());
                self.guessed.extend((!is_bare_total).then_some((row, Guess::Total)));
            } else if super::cells::any_date(cells.raw(Field::OtherDate)).is_some() && cells.raw(Field::Date).is_empty()
            {
                job.skip(row.line, "not booked yet");
            } else {
                self.loose.push(row);
            }
        }
    }
}

/// Whether a cell of the row holds a number with decimals.
fn has_sum(row: &Row) -> bool {
    row.filled().any(|cell| date::written(cell).is_none() && number::rough(cell).is_some_and(|value| value.scale() > 0))
}
