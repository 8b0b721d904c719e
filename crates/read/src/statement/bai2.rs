//! BAI2 cash management files. Amounts are in minor units, and a line's type code gives its sign.

use books::{Balance, BankLine, Currency, Date, Decimal, Money, Part, Problem, Statement};

use crate::job::Job;
use crate::proof;
use crate::value::{self, date};

const CODES: [&str; 8] = ["01", "02", "03", "16", "49", "88", "98", "99"];

pub fn is_bai2(head: &str) -> bool {
    let mut codes = physical_records(head).filter_map(|(text, _)| code(text)).filter(|code| *code != "88");
    head.starts_with("01,")
        && codes.nth(1).is_some_and(|code| code == "02" || code == "99")
        && head.lines().next().is_some_and(|line| line.split(',').count() >= 6)
        && head.contains('/')
}

fn code(text: &str) -> Option<&str> {
    text.get(..2).filter(|code| CODES.contains(code) && (text[2..].starts_with(',') || text.starts_with("88:")))
}

/// Several records may share a line. Text may hold slashes, so only one before a record's code ends a record.
fn physical_records(text: &str) -> impl Iterator<Item = (&str, u32)> {
    let is_one_line = !text.trim().contains(['\n', '\r']);
    super::numbered_lines(text).flat_map(move |(line, number)| {
        let mut rest = Some(line.trim_matches(|c: char| c <= ' ')).filter(|line| !line.is_empty());
        std::iter::from_fn(move || {
            let text = rest?;
            let ends = |at: &usize| {
                (is_one_line || text[at + 1..].starts_with(' ')) && code(text[at + 1..].trim_start()).is_some()
            };
            let end = text.match_indices('/').map(|(at, _)| at).find(ends);
            rest = end.map(|end| text[end + 1..].trim_start());
            Some((end.map_or(text.strip_suffix('/').unwrap_or(text), |end| &text[..end]), number))
        })
    })
}

/// A record with its continuations.
struct Record<'a> {
    code: &'a str,
    line: u32,
    /// The rest of the current physical record, then the others, last first.
    rest: Option<&'a str>,
    more: Vec<&'a str>,
    size: usize,
}

fn records(text: &str) -> impl Iterator<Item = Record<'_>> {
    let mut physical = physical_records(text).peekable();
    std::iter::from_fn(move || {
        let (code_here, first, line) = physical.find_map(|(text, line)| Some((code(text)?, &text[3..], line)))?;
        let mut record = Record { code: code_here, line, rest: Some(first), more: Vec::new(), size: 1 };
        while let Some((text, _)) = physical.next_if(|(text, _)| code(text).is_none_or(|code| code == "88")) {
            record.size += usize::from(code(text).is_some());
            record.more.push(if code(text).is_some() { &text[3..] } else { text });
        }
        record.more.reverse();
        Some(record)
    })
}

impl<'a> Record<'a> {
    fn next(&mut self) -> Option<&'a str> {
        let text = self.rest.take().or_else(|| self.more.pop())?;
        let (field, rest) = text.split_once(',').map_or((text, None), |(field, rest)| (field, Some(rest)));
        self.rest = rest;
        Some(field.trim())
    }

    fn field(&mut self) -> &'a str {
        self.next().unwrap_or_default()
    }

    /// A field of the first physical record alone. Banks leave references out and go on with text.
    fn reference(&mut self) -> &'a str {
        if self.rest.is_some() || self.more.last().is_some_and(|next| next.starts_with(',')) {
            self.field()
        } else {
            ""
        }
    }

    /// Passes over the funds type and the fields that it brings.
    fn skip_availability(&mut self) {
        let fields = match self.reference() {
            "S" => 3,
            "V" => 2,
            "D" => self.field().parse::<u8>().map_or(0, |count| 2 * usize::from(count)),
            _ => 0,
        };
        (0..fields).for_each(|_| _ = self.next());
    }
}

fn minor_units(text: &str) -> Option<i128> {
    text.parse::<i64>().ok().filter(|units| units.unsigned_abs() < 10_u64.pow(17)).map(i128::from)
}

/// What an account, a group or the file adds up to so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    sum: i128,
    records: usize,
}

#[derive(Default)]
struct Reader {
    day: Option<Date>,
    currency: Currency,
    tallies: [Tally; 3],
}

pub fn read(text: &str, job: &mut Job) -> Result<(), Problem> {
    job.holds(Part::Bank, "BAI2")?;
    let (mut reader, mut last) = (Reader::default(), ("", 1));
    for mut record in records(text) {
        let quoted = format!("{},{}", record.code, record.rest.unwrap_or_default());
        if let Some(level) = ["03", "02", "01"].iter().position(|code| *code == record.code) {
            reader.tallies[level] = Tally::default();
        }
        reader.tallies.iter_mut().for_each(|tally| tally.records += record.size);
        let outcome = match record.code {
            "02" => reader.group(&mut record, job),
            "03" => reader.account(&mut record, job),
            "16" => reader.detail(&mut record, job),
            _ => {
                reader.check(&mut record, job);
                Ok(())
            }
        };
        if let Err(message) = outcome {
            job.refuse(job.problem(message, "export the file again").at(record.line).found(&quoted));
        }
        last = (record.code, record.line);
    }
    if last.0 != "99" {
        job.gap(last.1, "the file has no trailer record, so it may be cut short".into());
    }
    Ok(())
}

impl Reader {
    fn count(&mut self, amount: i128) {
        self.tallies.iter_mut().for_each(|tally| tally.sum += amount);
    }

    fn group(&mut self, record: &mut Record, job: &mut Job) -> Result<(), &'static str> {
        let [_, _, status, day, _, code] = std::array::from_fn(|_| record.field());
        if status == "2" || status == "4" {
            job.unfit(
                job.problem("the group is marked as a deletion or a test", "use the bank's final file").at(record.line),
            );
        }
        self.currency = super::currency(code, job);
        self.day =
            date::bare(day).and_then(|day| day.under(books::settings::DateOrder::Ymd)).filter(|_| day.len() == 6);
        self.day.map(|_| ()).ok_or("the group has no readable date")
    }

    fn account(&mut self, record: &mut Record, job: &mut Job) -> Result<(), &'static str> {
        let (number, currency) = (record.field().into(), record.field().parse().unwrap_or(self.currency));
        let mut statement = Statement { number, currency, origin: job.origin(record.line), ..Statement::default() };
        while let Some(kind) = record.next() {
            if kind.is_empty() {
                continue;
            }
            let (amount, _count) = (minor_units(record.field()), record.reference());
            record.skip_availability();
            self.count(amount.unwrap_or(0));
            let balance = amount.map(|units| Balance { date: self.day, amount: Money::from_minor(units, currency) });
            match kind {
                "010" => statement.opening = balance,
                "015" => statement.closing = balance,
                _ => {}
            }
        }
        job.records.statements.push(statement);
        Ok(())
    }

    fn detail(&mut self, record: &mut Record, job: &mut Job) -> Result<(), &'static str> {
        let (kind, units) = (record.field().parse::<u32>(), minor_units(record.field()));
        self.count(units.unwrap_or(0));
        let sign = match kind {
            Ok(100..=399 | 720..=729 | 920..=959) => 1,
            Ok(400..=699 | 760 | 960..=999) => -1,
            Ok(890) => {
                job.skip(record.line, "information, not money");
                return Ok(());
            }
            _ => return Err("the type code does not say whether money came in or went out"),
        };
        let units = units.ok_or("the amount is not a whole number of minor units")?;
        record.skip_availability();
        let (banks, own) = (record.reference(), record.reference());
        let text = record.rest.into_iter().chain(record.more.iter().rev().copied());
        let origin = job.origin(record.line);
        let statement = job.records.statements.last_mut().ok_or("the transaction stands before any account")?;
        statement.lines.push(BankLine {
            id: super::reference(banks),
            date: self.day.unwrap_or_default(),
            description: value::joined(text),
            reference: super::reference(own),
            amount: Money::from_minor(sign * units, statement.currency),
            origin,
            ..BankLine::default()
        });
        Ok(())
    }

    /// Checks the trailer of an account, a group or the file.
    fn check(&self, record: &mut Record, job: &mut Job) {
        let Some(level) = ["49", "98", "99"].iter().position(|code| *code == record.code) else { return };
        let Tally { sum, records } = self.tallies[level];
        let currency = job.records.statements.last().map_or(self.currency, |statement| statement.currency);
        if let Ok(stated) = record.field().parse::<i64>() {
            let money = |units| Money::from_minor(units, currency);
            proof::compare(job, record.line, "control total", money(stated.into()), money(sum));
        }
        if level > 0 {
            record.field();
        }
        if let Ok(stated) = record.field().parse::<u32>() {
            proof::compare(job, record.line, "number of records", Decimal::from(stated), records.into());
        }
    }
}
