//! A bank's table: its booked lines, and the balances, totals, details and pending rows among them.

use books::{Balance, BankLine, Currency, Decimal, Money, Problem, Statement, Text};
use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::headings::Field;
use super::rows::Row;
use super::{Table, chain};
use crate::job::Job;
use crate::proof;
use crate::value::{self, date, number};
use crate::words::{self, Word};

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

/// The second pass over the rows, in order.
struct Walk<'t> {
    table: &'t Table<'t>,
    lines: Vec<BankLine>,
    stated: Vec<Stated>,
    /// Undated rows with an amount since the last line. They may itemise it.
    details: Vec<(&'t Row<'t>, Decimal)>,
    /// Such rows that do not add up to their line.
    loose: Vec<&'t Row<'t>>,
    /// Money in and money out so far, for rows that claim to be totals.
    sums: [Decimal; 2],
    /// Whether text on an undated row continues the last line, and the line of the last row that did.
    continues: Option<u32>,
}

pub fn read(table: &mut Table, job: &mut Job) -> Result<(), Problem> {
    drop_foreign_currency(table);
    let table = &*table;
    let ordinary = table.ordinary_rows(|cells| {
        let is_odd = is_unbooked(cells) || label(table, cells).is_some();
        if is_odd { None } else { line(table, cells, cells.day()?) }
    });
    let stated = table.above.iter().filter_map(|row| labelled_balance(table, row)).collect();
    let mut walk = Walk {
        table,
        lines: Vec::new(),
        stated,
        details: Vec::new(),
        loose: Vec::new(),
        sums: [Decimal::ZERO; 2],
        continues: None,
    };
    if ordinary.iter().all(|line| line.origin.line != 0) {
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
    }
    if job.is_refused() {
        return Ok(());
    }
    let mut statements = statements(table, walk.lines, job);
    let is_single = statements.len() == 1;
    for statement in &mut statements {
        chain::settle(table, statement, if is_single { &walk.stated } else { &[] }, job)?;
    }
    let mut links = statements.iter().flat_map(proof::links).peekable();
    let is_proven = !walk.loose.is_empty() && links.peek().is_some() && links.all(|link| link.holds());
    for row in walk.loose {
        if is_proven {
            job.skip(row.line, "undated, and the balances add up without it");
        } else {
            let problem = job.problem("the row has an amount but no date", "give it its date, or remove it");
            job.refuse(problem.at(row.line).found(&row.quoted()));
        }
    }
    drop(links);
    job.records.statements = statements;
    Ok(())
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
    std::iter::once(cells.raw(Field::Description)).chain(table.columns.more_text.iter().map(|column| cells.at(*column)))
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
    let (description, party) = (value::joined(texts(table, cells)), cells.text(Field::Party));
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

    fn look_closer(&mut self, row: &'t Row<'t>, job: &mut Job) {
        let mut cells = Cells::new(self.table, row);
        let continues = self.continues.take();
        if self.table.is_header_again(row, job) {
            self.continues = continues.map(|_| row.line);
        } else if is_unbooked(&cells) || Word::Unbooked.starts(cells.raw(Field::Date)) {
            job.skip(row.line, "pending or declined");
        } else if let Some(day) = cells.day() {
            self.dated(&mut cells, day, job);
        } else if cells.has_bad_date() && cells.has_figures() {
            cells.date(Field::Date);
            cells.amount();
            cells.report(job);
        } else {
            self.undated(&mut cells, continues, job);
        }
    }

    fn dated(&mut self, cells: &mut Cells, day: books::Date, job: &mut Job) {
        let (row, label) = (cells.row, label(self.table, cells));
        let line = line(self.table, cells, day);
        let balance = if line.is_some() {
            line.as_ref().and_then(|line| line.balance)
        } else {
            cells.balance(self.table.currency)
        };
        if !cells.report(job) {
            return;
        }
        let amount = line.as_ref().map(|line| line.amount.decimal());
        // A shop may be called Total or New Balance; its line moves the balance, or is no sum.
        let before = self.lines.last().and_then(|last| last.balance).map(Money::decimal);
        let moves_balance = amount.zip(balance).is_some_and(|(amount, balance)| {
            !amount.is_zero() && amount != balance.decimal() && before != Some(balance.decimal())
        });
        let is_spending = amount.is_some_and(|amount| amount < Decimal::ZERO)
            && !self.stated.iter().any(|stated| stated.word == Word::Opening);
        match (label, line, balance.map(Money::decimal).or(amount)) {
            (Some(Word::Total), ..) if amount.is_none_or(|amount| self.is_total(amount)) && !moves_balance => {
                job.skip(row.line, "a total")
            }
            (None | Some(Word::Total), Some(line), _) => self.book(line, job),
            (Some(word), Some(line), _)
                if moves_balance || word == Word::Closing && is_spending && balance.is_none() =>
            {
                self.book(line, job)
            }
            (word, _, Some(amount)) => {
                job.skip(row.line, "a balance");
                self.stated.push(Stated {
                    word: word.unwrap_or(Word::Balance),
                    line: row.line,
                    date: Some(day),
                    amount,
                });
            }
            _ if label.is_some() || !self.table.is_cut_short(row) && self.table.columns.has(Field::Balance) => {
                job.skip(row.line, "no amount")
            }
            _ => {
                cells.needed_amount();
                cells.report(job);
            }
        }
    }

    fn undated(&mut self, cells: &mut Cells<'t>, continues: Option<u32>, job: &mut Job) {
        let row = cells.row;
        let amount = cells.amount();
        let balance = cells.balance(self.table.currency);
        let has_figure = row.filled().any(|cell| number::rough(cell).is_some());
        let says = |word: Word| has_figure && cells.says(word);
        let is_in_place = cells.raw(Field::Date).is_empty();
        if let Some(stated) = labelled_balance(self.table, row) {
            job.skip(row.line, "a balance");
            self.stated.push(Stated { amount: balance.map_or(stated.amount, Money::decimal), ..stated });
        } else if says(Word::Balance) && amount.is_none_or(|_| row.filled().count() <= 4) {
            job.skip(row.line, "a balance");
        } else if says(Word::Total)
            && (!is_in_place
                || amount.is_none_or(|amount| self.is_total(amount))
                || row.filled().any(|cell| Word::Total.labels(cell)))
        {
            job.skip(row.line, "a total");
        } else if is_in_place
            && amount.is_some()
            && balance.is_none()
            && super::cells::any_date(cells.raw(Field::OtherDate)).is_some()
        {
            job.skip(row.line, "not booked yet");
        } else if let Some(last) = self
            .lines
            .last()
            .filter(|_| is_in_place && amount.is_some() && (balance.is_some() || self.table.dates_once))
        {
            // Some banks date only the first line of a day.
            let line = line(self.table, &mut Cells::new(self.table, row), last.date);
            if let Some(line) = line.filter(|_| cells.report(job)) {
                self.book(line, job);
            }
        } else if let Some(amount) = amount.filter(|amount| !amount.is_zero()) {
            self.details.push((row, amount));
            self.continues = continues.map(|_| row.line);
        } else if let Some(last) =
            self.lines.last_mut().filter(|_| is_in_place && continues.is_some_and(|line| row.line <= line + 8))
        {
            let more = texts(self.table, cells).chain([cells.raw(Field::Party), cells.raw(Field::Reference)]);
            more.for_each(|text| value::append(&mut last.description, text));
            last.balance =
                last.balance.or(balance.map(|balance| Money::rounded(balance.decimal(), last.amount.currency())));
            self.continues = Some(row.line);
            job.skip(row.line, "continues the line above");
        } else {
            job.skip(row.line, "a heading or footer");
        }
    }

    /// Decides what the undated amounts since the last line were.
    fn end_details(&mut self, job: &mut Job) {
        if self.details.is_empty() {
            return;
        }
        let details = std::mem::take(&mut self.details);
        let sum: Decimal = details.iter().map(|(_, amount)| amount).sum();
        let itemises = self.lines.last().is_some_and(|last| last.amount.decimal().abs() == sum.abs());
        for (row, amount) in details {
            let is_bare = row.filled().all(|cell| number::rough(cell).is_some() || value::currency(cell).is_some());
            if is_bare && self.is_total(amount) {
                job.skip(row.line, "a total");
            } else if let Some(last) = self.lines.last_mut().filter(|_| itemises) {
                let cells = Cells::new(self.table, row);
                let more = texts(self.table, &cells).chain([cells.raw(Field::Party), cells.raw(Field::Reference)]);
                more.for_each(|text| value::append(&mut last.description, text));
                job.skip(row.line, "itemises the line above");
            } else {
                self.loose.push(row);
            }
        }
    }
}

impl Table<'_> {
    pub fn is_cut_short(&self, row: &Row) -> bool {
        self.width != usize::MAX && row.cells().count() < self.columns.headings.len()
    }

    pub fn row_at(&self, line: u32) -> Option<&Row<'_>> {
        self.body.get(self.body.partition_point(|row| row.line < line))
    }
}

/// One statement for each account and currency.
fn statements(table: &Table, lines: Vec<BankLine>, job: &Job) -> Vec<Statement> {
    let column = account_column(table, &lines);
    let in_title = table.above.iter().find_map(|row| {
        let mut cells = row.filled();
        cells.next().filter(|label| Word::AccountNumber.is(label))?;
        cells.next().filter(|number| number.contains(|c: char| c.is_ascii_digit()))
    });
    let start = |number: &str, currency, line| Statement {
        number: Text::new(number),
        currency,
        origin: job.origin(line),
        ..Statement::default()
    };
    let (currency, first_line) =
        lines.first().map_or((table.currency, 1), |line| (line.amount.currency(), line.origin.line));
    if column.is_none() && lines.iter().all(|line| line.amount.currency() == currency) {
        return vec![Statement { lines, ..start(in_title.unwrap_or_default(), currency, first_line) }];
    }
    let (mut statements, mut places) = (Vec::new(), FxHashMap::default());
    for line in lines {
        let number = column
            .and_then(|column| Some(table.row_at(line.origin.line)?.cell(column)))
            .or(in_title)
            .unwrap_or_default();
        let place = *places.entry((number, line.amount.currency())).or_insert_with(|| {
            statements.push(start(number, line.amount.currency(), line.origin.line));
            statements.len() - 1
        });
        statements[place].lines.push(line);
    }
    statements
}

/// The column of the company's own account. A like heading may stand over the other party's, which is not filled
/// on every row, and across which the balances run on.
fn account_column(table: &Table, lines: &[BankLine]) -> Option<usize> {
    [Field::Account, Field::Iban].into_iter().find_map(|field| {
        let column = table.columns.get(field)?;
        let cell = |line: &BankLine| table.row_at(line.origin.line).map_or("", |row| row.cell(column));
        let first = cell(lines.first()?);
        if lines.iter().any(|line| cell(line).is_empty()) {
            return None;
        }
        let mut changes = lines.windows(2).filter(|pair| cell(&pair[0]) != cell(&pair[1])).peekable();
        let is_own = match table.columns.has(Field::Balance) {
            _ if lines.iter().all(|line| cell(line) == first) => true,
            true => changes.peek().is_some() && !changes.any(|pair| chain::are_linked(&pair[0], &pair[1])),
            false => field == Field::Account && !table.columns.has(Field::Card),
        };
        is_own.then_some(column)
    })
}
