//! Turns a printed statement into a table of date, description, amount and balance.
//!
//! A line is a date, then text, then figures. The heading above a figure says whether it is money out, money in or a
//! balance. Reading a layout is never sure, so the statement is fit for a close only if it foots.

use books::{Date, Part, Problem};

use super::text::{Line, Piece};
use crate::job::Job;
use crate::proof;
use crate::table::{self, Field, Grid, Heading, Row};
use crate::value::{date, number};
use crate::words::Word;

/// One printed line, taken apart.
#[derive(Default)]
struct Parts {
    line: u32,
    date: String,
    text: String,
    amount: String,
    balance: String,
}

#[derive(Default)]
struct Page {
    /// The columns of figures under the last header.
    columns: Vec<(Field, Piece)>,
    /// What the last heading makes of unsigned amounts: debits, credits or daily balances.
    section: Option<Field>,
    /// The statement's last day, which gives dates without a year theirs.
    end: Option<Date>,
}

pub fn read(lines: &[Line], job: &mut Job) -> Result<(), Problem> {
    job.holds(Part::Bank, "PDF")?;
    let full_dates = lines.iter().flat_map(|line| date::all_in(&line.text()).collect::<Vec<_>>());
    let latest = |written: date::Written| {
        written.settled(job.request.layout.dates).or(written.under(books::settings::DateOrder::Dmy))
    };
    let mut page = Page { end: full_dates.take(6).filter_map(latest).max(), ..Page::default() };
    let (mut above, mut body, mut in_table) = (Vec::new(), Vec::<Parts>::new(), false);
    for (line, number) in lines.iter().zip(1..) {
        let is_header = page.learn(line);
        let parts = Parts { line: number, ..page.take_apart(line) };
        let is_label = [Word::Opening, Word::Closing, Word::Total].iter().any(|word| word.starts(&parts.text));
        let has_figures = !parts.amount.is_empty() || !parts.balance.is_empty();
        in_table = !is_header && (!parts.date.is_empty() || in_table && line.follows);
        if is_label && has_figures && !(in_table && !parts.amount.is_empty() && !parts.balance.is_empty()) {
            let label = Row::from_cells(
                number,
                ["", &parts.text, "", if parts.balance.is_empty() { &parts.amount } else { &parts.balance }],
            );
            if body.is_empty() {
                above.push(label)
            } else {
                body.push(Parts {
                    text: label.cell(1).into(),
                    balance: label.cell(3).into(),
                    line: number,
                    ..Parts::default()
                })
            }
        } else if in_table && page.section != Some(Field::Balance) {
            add(parts, &mut body);
        } else if body.is_empty() {
            above.push(Row::from_cells(number, [line.text()]));
        }
    }
    body.retain(|parts| parts.date.is_empty() || !parts.amount.is_empty() || !parts.balance.is_empty());
    if body.iter().all(|parts| parts.date.is_empty()) {
        let remedy = "download the statement as CSV, OFX, MT940 or camt; put a memo or contract in its own folder";
        return Err(job.problem(
            "the PDF holds neither a statement's lines, each with a date and an amount, nor an electronic invoice",
            remedy,
        ));
    }
    let rows: Vec<_> = body
        .iter()
        .map(|parts| Row::from_cells(parts.line, [&parts.date, &parts.text, &parts.amount, &parts.balance]))
        .collect();
    let header = Row::from_cells(0, ["date", "description", "amount", "balance"]);
    table::read_printed(
        &Grid { format: "PDF", rows: &rows, separator: None, native_numbers: false },
        &above,
        &header,
        job,
    )?;
    job.method.columns.clear();
    require_footing(job);
    Ok(())
}

/// A line whose figures come only on a later printed line is joined to that one.
fn add(parts: Parts, body: &mut Vec<Parts>) {
    let waits = |last: &&mut Parts| {
        !last.date.is_empty() && last.amount.is_empty() && last.balance.is_empty() && parts.date.is_empty()
    };
    match body.last_mut().filter(waits) {
        Some(last) => {
            last.text.extend([" ", &parts.text]);
            (last.amount, last.balance) = (parts.amount, parts.balance);
        }
        None => body.push(parts),
    }
}

fn require_footing(job: &mut Job) {
    let has_balances =
        job.records.statements.iter().all(|statement| statement.opening.is_some() && statement.closing.is_some());
    let cause = match has_balances {
        true if job.records.statements.iter().flat_map(proof::links).all(|link| link.holds()) => return,
        true => "the opening balance plus the lines read from the PDF is not its closing balance",
        false => "the PDF shows no opening and closing balance to prove the lines read from it",
    };
    job.unfit(job.problem(cause, "download the statement as CSV, OFX, MT940 or camt"));
}

/// Whether a text is a sum of money, which unlike a reference has decimals.
fn is_money(text: &str) -> bool {
    date::written(text).is_none()
        && number::figure(text).and_then(|figure| figure.evident()).is_some_and(|value| value.scale() == 2)
}

impl Page {
    /// Notes what a header or a heading says of the figures below it.
    fn learn(&mut self, line: &Line) -> bool {
        if line.pieces.iter().any(|piece| piece.text.contains(|c: char| c.is_ascii_digit())) {
            return false;
        }
        let fields = [Field::Debit, Field::Credit, Field::Amount, Field::Balance, Field::Date];
        let field = |text: &str| fields.into_iter().find(|field| Heading::new(text).rank(Part::Bank, *field).is_some());
        let mut columns: Vec<_> =
            line.pieces.iter().filter_map(|piece| Some((field(&piece.text)?, piece.clone()))).collect();
        if columns.len() >= 2 {
            columns.retain(|(field, _)| *field != Field::Date);
            let is_daily = columns.iter().all(|(field, _)| *field == Field::Balance);
            self.section = if is_daily {
                Some(Field::Balance)
            } else {
                self.section.filter(|field| *field != Field::Balance || columns.len() == 1)
            };
            self.columns = columns;
            return true;
        }
        let [only] = &line.pieces[..] else { return false };
        let words: Vec<_> = crate::words::split(&only.text).collect();
        let mut meant: Vec<_> = words.iter().filter(|word| word.len() > 4).filter_map(|word| field(word)).collect();
        meant.dedup();
        let is_heading = !line.follows && words.len() <= 6 && !meant.is_empty();
        if is_heading {
            self.section = Some(meant[0]).filter(|_| meant.len() == 1);
        }
        is_heading
    }

    fn take_apart(&self, line: &Line) -> Parts {
        let (mut pieces, mut figures) = (line.pieces.clone(), Vec::new());
        while let Some(mut piece) = pieces.pop() {
            if table::flag(&piece.text).is_some()
                && piece.text.len() <= 2
                && pieces.last().is_some_and(|before| is_money(&before.text))
            {
                pieces.last_mut().into_iter().for_each(|before| before.text.extend([" ", &piece.text]));
            } else if is_money(&piece.text) {
                figures.insert(0, piece);
            } else {
                let glued = piece.text.rsplit_once(": ").filter(|(_, figure)| figures.is_empty() && is_money(figure));
                if let Some((label, figure)) = glued.map(|(label, figure)| (label.to_owned(), figure.to_owned())) {
                    figures.push(Piece { text: figure, ..piece });
                    piece.text = label;
                }
                pieces.push(piece);
                break;
            }
        }
        let text = Line { pieces, follows: true }.text();
        let (date, rest) = self.leading_date(&text).unwrap_or((String::new(), &text));
        let rest = self.leading_date(rest).map_or(rest, |(_, after_value_date)| after_value_date);
        let mut parts = Parts { date, text: rest.into(), ..Parts::default() };
        let count = figures.len();
        for (place, figure) in figures.into_iter().enumerate().skip(count.saturating_sub(3)) {
            let distance =
                |heading: &Piece| (heading.right - figure.right).abs().min((heading.left - figure.left).abs());
            let under =
                self.columns.iter().min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1))).map(|(field, _)| *field);
            let field = under.unwrap_or(if count > 1 && place + 1 == count { Field::Balance } else { Field::Amount });
            let is_out = field == Field::Debit || field == Field::Amount && self.section == Some(Field::Debit);
            match number::figure(&figure.text).and_then(|figure| figure.rough()) {
                _ if field == Field::Balance => parts.balance = figure.text,
                Some(value) if value.is_zero() && !parts.amount.is_empty() => {}
                Some(value) if is_out && value.is_sign_positive() => parts.amount = format!("-{}", figure.text),
                _ => parts.amount = figure.text,
            }
        }
        parts
    }

    /// The date at the start of a text, with its year, and what follows it.
    fn leading_date<'a>(&self, text: &'a str) -> Option<(String, &'a str)> {
        let ends = text.match_indices(' ').map(|(at, _)| at).chain([text.len()]).take(5);
        let starts: Vec<_> = ends.map(|end| (&text[..end], text[end..].trim_start())).collect();
        // "03/02 03/04" is two days, and "Mar 2 24 Hour Gym" names no year.
        let is_whole = |start: &str| {
            let words: Vec<_> = start.split(' ').collect();
            let has_year = words.len() == 1
                || words.last().is_some_and(|year| year.len() == 4)
                || words.len() == 3
                    && self.end.is_some_and(|end| {
                        start.ends_with(&format!(" {:02}", end.year() % 100)) && date::month(words[1]).is_some()
                    });
            has_year
                && !start.bytes().all(|byte| byte.is_ascii_digit())
                && date::leading(start).is_some_and(|(_, rest)| rest.is_empty())
        };
        if let Some((start, rest)) = starts.iter().find(|(start, _)| is_whole(start)) {
            return Some(((*start).into(), rest));
        }
        let end = self.end?;
        starts
            .iter()
            .take(2)
            .filter(|(start, _)| !start.bytes().all(|byte| byte.is_ascii_digit() || byte == b' '))
            .find_map(|(start, rest)| {
                let start = start.trim_end_matches(['.', '/']);
                let with_year =
                    |year: i16| format!("{start}{}{year}", start.chars().find(|c| "./-".contains(*c)).unwrap_or(' '));
                let written = date::written(&with_year(end.year())).or(date::written(&with_year(end.year() - 1)))?;
                let orders = [books::settings::DateOrder::Dmy, books::settings::DateOrder::Mdy];
                let is_recent = |day: Date| (-45..200).contains(&(books::day_number(end) - books::day_number(day)));
                let is_this_year = orders
                    .into_iter()
                    .filter_map(|order| written.under(order))
                    .any(|day| day.year() == end.year() && is_recent(day));
                Some((with_year(end.year() - i16::from(!is_this_year)), *rest))
            })
    }
}
