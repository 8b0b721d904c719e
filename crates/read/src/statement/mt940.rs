//! SWIFT MT940 statements and MT942 interim reports.

use books::settings::DecimalMark;
use books::{Balance, BankLine, Date, Decimal, Money, Part, Problem, Statement, Text, day_number};

use crate::job::Job;
use crate::proof;
use crate::value::{self, date, number};

/// A line of field 86 holds this many characters, so a full one runs on without a space.
const LINE_WIDTH: usize = 65;

pub fn is_mt940(head: &str) -> bool {
    let has = |wanted: &[&str]| {
        super::numbered_lines(head).filter_map(|(line, _)| tagged(line)).any(|(tag, _)| wanted.contains(&tag))
    };
    has(&["20", "25"]) && has(&["60F", "60M", "60", "61", "34F", "13D", "28C"])
}

/// The tag and the rest of a line that starts a field.
fn tagged(line: &str) -> Option<(&str, &str)> {
    let line = line.split_once("{4:").map_or(line, |(_, body)| body);
    let (tag, rest) =
        line.trim_start_matches(|c: char| c.is_control() || c == ' ').strip_prefix(':')?.split_once(':')?;
    let known = ["20", "21", "25", "28", "34", "13", "60", "61", "62", "64", "65", "86", "90", "NS"];
    let (number, option) = tag.split_at_checked(2)?;
    (known.contains(&number) && option.len() <= 1 && option.bytes().all(|byte| byte.is_ascii_uppercase()))
        .then_some((tag, rest))
}

struct Field<'a> {
    tag: &'a str,
    line: u32,
    rows: Vec<&'a str>,
}

fn fields(text: &str) -> impl Iterator<Item = Field<'_>> {
    let mut lines = super::numbered_lines(text).peekable();
    std::iter::from_fn(move || {
        let (tag, first, line) = lines.find_map(|(text, line)| tagged(text).map(|(tag, first)| (tag, first, line)))?;
        let ends_message =
            |text: &str| matches!(text.trim_matches(|c: char| c <= ' '), "-" | "-XXX") || text.starts_with("-}");
        let more = std::iter::from_fn(|| lines.next_if(|(text, _)| tagged(text).is_none() && !ends_message(text)));
        Some(Field { tag, line, rows: std::iter::once(first).chain(more.map(|(text, _)| text)).collect() })
    })
}

pub fn read(text: &str, job: &mut Job) -> Result<(), Problem> {
    job.holds(Part::Bank, if text.contains(":34F:") || text.contains(":90D:") { "MT942" } else { "MT940" })?;
    let start = |number: &str, line, job: &Job| Statement {
        number: number.into(),
        currency: job.request.currency,
        origin: job.origin(line),
        ..Statement::default()
    };
    let (mut statement, mut after_line) = (start("", 1, job), false);
    for field in fields(text) {
        let (kind, first) = (&field.tag[..2], field.rows[0].trim());
        let is_begun = statement.opening.is_some() || statement.closing.is_some() || !statement.lines.is_empty();
        if is_begun && matches!(kind, "20" | "25" | "60") || kind == "61" && statement.closing.is_some() {
            let next = start(&statement.number, field.line, job);
            finish(std::mem::replace(&mut statement, next), job);
        }
        let mut is_read = Some(());
        match kind {
            "25" => statement.number = first.into(),
            "34" if !is_begun => statement.currency = super::currency(first.get(..3).unwrap_or_default(), job),
            "60" | "62" => is_read = balance(first, kind == "60", &mut statement, job),
            "61" => is_read = entry(&field, &statement, job).map(|line| statement.lines.push(line)),
            "86" | "NS" if after_line => statement.lines.last_mut().into_iter().for_each(|line| describe(line, &field)),
            "90" => is_read = control_total(&field, &statement, job),
            _ => {}
        }
        if is_read.is_none() {
            let problem = job.problem(
                format!("field :{}: lacks its date, its side or its amount", field.tag),
                "export the file again",
            );
            job.refuse(problem.at(field.line).found(first));
        }
        after_line = kind == "61" || after_line && matches!(kind, "86" | "NS");
    }
    finish(statement, job);
    Ok(())
}

fn finish(mut statement: Statement, job: &mut Job) {
    if statement.opening.is_some() && statement.closing.is_none() {
        job.gap(statement.origin.line, "the statement has no closing balance, so it may be cut short".into());
    }
    super::put_oldest_first(&mut statement.lines);
    job.records.statements.push(statement);
}

/// A `YYMMDD`. Banks that count 30 days to every month write 30 February for the month's end.
fn short_date(text: &str) -> Option<Date> {
    let digits: u32 = text.get(..6)?.parse().ok()?;
    let (year, month, day) = (digits / 10_000, digits / 100 % 100, digits % 100);
    date::civil(year, month, day).or_else(|| {
        date::civil(year, month, 1).filter(|_| month == 2 && day > 28 && day <= 30).map(Date::last_of_month)
    })
}

/// The amount at the start of a text, and what follows it.
fn amount(text: &str) -> Option<(Decimal, &str)> {
    let (digits, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ',' && c != '.').unwrap_or(text.len()));
    let mark = if digits.contains(',') { DecimalMark::Comma } else { DecimalMark::Point };
    Some((number::figure(digits)?.value(mark)?, rest))
}

fn letters(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()))
}

fn balance(text: &str, is_opening: bool, statement: &mut Statement, job: &Job) -> Option<()> {
    let (side, rest) = letters(text);
    let (code, figure) = letters(rest.get(6..)?);
    let (size, _) = amount(figure.trim_start()).filter(|_| side == "C" || side == "D")?;
    if statement.lines.is_empty() && statement.opening.is_none() {
        statement.currency = super::currency(code, job);
    }
    let amount = Money::rounded(if side == "D" { -size } else { size }, statement.currency);
    *if is_opening { &mut statement.opening } else { &mut statement.closing } =
        Some(Balance { date: short_date(rest), amount });
    Some(())
}

/// Field 61: value date, entry date, side, amount, type, the customer's reference and the bank's.
fn entry(field: &Field, statement: &Statement, job: &mut Job) -> Option<BankLine> {
    let text = field.rows[0].trim();
    let (value_date, rest) = (short_date(text)?, &text[6..]);
    let (entered, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_alphabetic())?);
    let date = match (entered.trim(), entered.trim().parse::<u32>()) {
        ("" | "0000", _) => value_date,
        (digits, Ok(day)) if digits.len() == 4 => {
            let years =
                (-1..=1).filter_map(|step| date::civil((value_date.year() + step) as u32, day / 100, day % 100));
            years
                .min_by_key(|date| (day_number(*date) - day_number(value_date)).abs())
                .or((day / 100 == 2).then_some(value_date))?
        }
        (digits, _) => short_date(digits).filter(|_| digits.len() == 6)?,
    };
    // A reversed credit is money out. One more letter may follow, the last of the currency's code.
    let (side, rest) = letters(rest);
    let sides = [("RC", true), ("RD", false), ("EC", false), ("ED", true), ("C", false), ("D", true)];
    let (mark, is_out) = sides.into_iter().find(|(mark, _)| side.starts_with(mark))?;
    let (size, rest) = amount(rest.trim_start())?;
    let references = rest.get(4..).unwrap_or_default();
    let (own, banks) = references.split_once("//").unwrap_or((references, ""));
    // Some banks pad the reference to its 16 characters and put a name after it.
    let (own, name) = own.split_once("  ").unwrap_or((own, ""));
    if mark.starts_with('E') {
        job.unfit(
            job.problem("the line is only expected, not booked", "use the day's final MT940 statement").at(field.line),
        );
    }
    Some(BankLine {
        id: super::reference(banks),
        date,
        description: value::joined(std::iter::once(name).chain(field.rows[1..].iter().copied())),
        reference: super::reference(own),
        amount: job.booked(if is_out { -size } else { size }, statement.currency, field.line),
        origin: job.origin(field.line),
        ..BankLine::default()
    })
}

/// Field 86: free text, or numbered pieces such as `?20` for the purpose and `?32` for the name.
fn describe(line: &mut BankLine, field: &Field) {
    let first = field.rows[0].as_bytes();
    let separator = match first {
        [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', mark @ (b'?' | b'>' | b'~' | b'<' | b'^'), b'0'..=b'9', ..] => {
            Some(*mark as char)
        }
        _ => None,
    };
    let mut text = String::new();
    for (place, row) in field.rows.iter().enumerate() {
        text.push_str(if field.tag == "NS" { row.get(2..).unwrap_or_default() } else { row });
        let width = row.chars().count();
        let is_full = width == LINE_WIDTH || place == 0 && width == LINE_WIDTH - ":86:".len();
        text.extend((separator.is_none() && !is_full).then_some(' '));
    }
    let Some(separator) = separator else {
        let name = text.split_once("/NAME/").and_then(|(_, rest)| rest.split('/').next());
        line.party = name.map_or(line.party.clone(), |name| value::joined([name]));
        return value::append(&mut line.description, &text);
    };
    let pieces = |wanted: fn(u32) -> bool| -> Text {
        let numbered = text.split(separator).skip(1).filter_map(|piece| piece.split_at_checked(2));
        let chosen = numbered.filter(|(code, _)| code.parse().is_ok_and(wanted));
        // A piece holds 27 characters; a shorter one ends a word.
        chosen.flat_map(|(_, piece)| [piece, if piece.chars().count() < 27 { " " } else { "" }]).collect()
    };
    line.party = value::joined([pieces(|code| code == 32 || code == 33).as_str()]);
    let (kind, purpose) = (pieces(|code| code == 0), pieces(|code| matches!(code, 20..=29 | 60..=65)));
    line.description = value::joined([&line.description, &kind, &line.party, &purpose].map(Text::as_str));
}

/// Fields 90D and 90C: the number and the sum of the debits or of the credits.
fn control_total(field: &Field, statement: &Statement, job: &mut Job) -> Option<()> {
    let (count, rest) = amount(field.rows[0].trim())?;
    let (sum, _) = amount(letters(rest).1)?;
    let side = || statement.lines.iter().filter(|line| line.amount.is_negative() == (field.tag == "90D"));
    let computed = Money::total(statement.currency, side().map(|line| line.amount.abs()));
    proof::compare(job, field.line, "number of lines", count, side().count().into());
    proof::compare(job, field.line, "control total", Money::rounded(sum, statement.currency), computed);
    Some(())
}
