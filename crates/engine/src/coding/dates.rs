//! Dates as people write them in descriptions and notes: `Mar 15 - Apr 14`, `1-31 March 2026`, `Q1`, `03/2026`.

use books::settings::DateOrder;
use books::{Date, Period, Text, day_number};

use super::words::month_number;

/// Text past this many bytes is not searched.
pub const MAX_TEXT: usize = 2000;
pub const JOINERS: [&str; 9] = ["-", "–", "—", "~", "to", "through", "thru", "until", "till"];
/// A date after one of these words is not a service date.
const OTHER_DATES: [&str; 8] = ["due", "dated", "ordered", "paid", "by", "ref", "quote", "signed"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    Nothing,
    /// A range, a month or a quarter: its first and last day.
    Span(Date, Date),
    Day(Date),
    Unclear,
}

#[derive(Clone, Debug, PartialEq)]
enum Token {
    /// Its value and how many digits it was written with.
    Number(i16, usize),
    Month(i8),
    Quarter(i8),
    Other(Text),
}

/// A date of which parts may be left out.
#[derive(Clone, Copy, Debug, Default)]
struct Point {
    year: Option<i16>,
    month: Option<i8>,
    day: Option<i8>,
    /// Further months that it covers; two for a quarter.
    more_months: i32,
}

/// The dates in `text`. A year that is left out is the one nearest to `near`.
pub fn read(text: &str, near: Date) -> Written {
    let tokens = tokens(&text[..text.floor_char_boundary(MAX_TEXT)]);
    if tokens.iter().all(|token| matches!(token, Token::Other(_))) {
        return Written::Nothing;
    }
    let months = |day| Period::of(day);
    match [DateOrder::Dmy, DateOrder::Mdy].map(|order| read_as(&tokens, order, near)) {
        [one, other] if one == other => one,
        [span @ Written::Span(..), Written::Nothing | Written::Unclear | Written::Day(_)]
        | [Written::Nothing | Written::Unclear | Written::Day(_), span @ Written::Span(..)] => span,
        [found, Written::Nothing] | [Written::Nothing, found] => found,
        // One reading is the bill's own month, which is where it would go with no date at all.
        [Written::Day(day), _] | [_, Written::Day(day)] if months(day) == months(near) => Written::Day(day),
        _ => Written::Unclear,
    }
}

fn tokens(text: &str) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()).max(first.len_utf8());
        let end = glued_date(&rest[..end]).unwrap_or(end);
        let (word, is_lower_case) = (super::words::lower_case(&rest[..end]), first.is_lowercase());
        rest = rest[end..].trim_start();
        let beside_number =
            matches!(tokens.last(), Some(Token::Number(..))) || rest.starts_with(|c: char| c.is_ascii_digit());
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|suffix| word.strip_suffix(suffix)).unwrap_or(&word);
        let token = match (digits.parse(), month_number(&word), word.as_bytes()) {
            (Ok(number), ..) if digits.len() <= 4 => Token::Number(number, digits.len()),
            (_, Some(month), _) if word != "may" || !is_lower_case || beside_number => Token::Month(month),
            (.., [b'q', quarter @ b'1'..=b'4']) => Token::Quarter((quarter - b'0') as i8),
            (.., b"," | b"of" | b"'" | b":") => continue,
            (.., b".") if matches!(tokens.last(), Some(Token::Month(_))) => continue,
            _ => Token::Other(word),
        };
        tokens.push(token);
    }
    tokens
}

/// Where the first part of `15Mar2026` or `Feb26` ends.
fn glued_date(word: &str) -> Option<usize> {
    let letters = word.trim_matches(|c: char| c.is_ascii_digit());
    let (before, after) = word.split_once(letters).filter(|_| letters.len() < word.len() && letters.len() >= 3)?;
    month_number(&letters.to_lowercase()).filter(|_| before.len() <= 2 && matches!(after.len(), 0..=2 | 4))?;
    Some(if before.is_empty() { letters.len() } else { before.len() })
}

fn is(token: Option<&Token>, words: &[&str]) -> bool {
    matches!(token, Some(Token::Other(word)) if words.contains(&word.as_str()))
}

fn read_as(tokens: &[Token], order: DateOrder, near: Date) -> Written {
    let (mut found, mut at) = (Written::Nothing, 0);
    while at < tokens.len() {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        let inside_number = at > 1 && is(before, &["/", "."]) && matches!(tokens[at - 2], Token::Number(..));
        let dates = || range(&tokens[at..], order, near).or_else(|| single(&tokens[at..], order, near));
        let Some((written, length)) = (!inside_number).then(dates).flatten() else {
            at += 1;
            continue;
        };
        found = match (found, written) {
            _ if is(before, &OTHER_DATES) => found,
            (Written::Nothing, next) | (Written::Day(_), next @ Written::Span(..)) => next,
            (Written::Span(..), Written::Day(_)) | (_, Written::Nothing) => found,
            (first, next) if first == next => first,
            _ => Written::Unclear,
        };
        at += length;
    }
    found
}

fn year(token: Option<&Token>) -> Option<i16> {
    match token {
        Some(&Token::Number(year @ 1990..=2099, 4)) => Some(year),
        _ => None,
    }
}

fn day(token: Option<&Token>) -> Option<i8> {
    match token {
        Some(&Token::Number(day @ 1..=31, 1..=2)) => Some(day as i8),
        _ => None,
    }
}

/// The date that `tokens` start with, and how many of them it takes.
fn point(tokens: &[Token], order: DateOrder) -> Option<(Point, usize)> {
    let with_year = |point: Point, length: usize| {
        let skip = usize::from(is(tokens.get(length), &["-", "/"]));
        match (year(tokens.get(length + skip)), tokens.get(length + skip)) {
            (Some(year), _) => (Point { year: Some(year), ..point }, length + skip + 1),
            _ => (point, length),
        }
    };
    let named = |month, day| Point { month: Some(month), day, ..Point::default() };
    match *tokens {
        [Token::Quarter(quarter), ..] => Some(with_year(Point { more_months: 2, ..named(quarter * 3 - 2, None) }, 1)),
        [Token::Month(month), ..] => Some(match day(tokens.get(1)) {
            Some(day) => with_year(named(month, Some(day)), 2),
            None => with_year(named(month, None), 1),
        }),
        [Token::Number(..), Token::Month(month), ..] => {
            let point = named(month, Some(day(tokens.first())?));
            Some(match tokens.get(2) {
                Some(&Token::Number(year, 2)) => (Point { year: Some(2000 + year), ..point }, 3),
                _ => with_year(point, 2),
            })
        }
        [Token::Number(..), ref dash, Token::Month(month), ref again, Token::Number(year, digits @ (2 | 4)), ..]
            if dash == again && is(Some(dash), &["-", "/"]) =>
        {
            let year = Some(if digits == 2 { 2000 + year } else { year });
            Some((Point { year, ..named(month, Some(day(tokens.first())?)) }, 5))
        }
        _ => numeric(tokens, order),
    }
}

fn numeric(tokens: &[Token], order: DateOrder) -> Option<(Point, usize)> {
    let [Token::Number(first, first_digits), ref sign, Token::Number(second, second_digits), ..] = *tokens else {
        return None;
    };
    let (day, month) = if order == DateOrder::Dmy { (first, second) } else { (second, first) };
    let third = match tokens.get(3..5) {
        Some([again, Token::Number(third, digits)]) if again == sign => Some((*third, *digits)),
        _ => None,
    };
    let (slash, dash, dot) = (is(Some(sign), &["/"]), is(Some(sign), &["-"]), is(Some(sign), &["."]));
    let (year, month, day, length) = match (first_digits, second_digits, third) {
        _ if !(slash || dash || dot) => return None,
        (4, 2, Some((day, 2))) => (Some(first), second, Some(day), 5),
        (1..=2, 1..=2, Some((year, 4))) => (Some(year), month, Some(day), 5),
        (1..=2, 1..=2, Some((year, 2))) => (Some(2000 + year), month, Some(day), 5),
        (4, 2, None) if dash || slash => (Some(first), second, None, 3),
        (2, 4, None) if dash || slash => (Some(second), first, None, 3),
        (1..=2, 1..=2, None) if slash => (None, month, Some(day), 3),
        _ => return None,
    };
    let valid = (1..=12).contains(&month) && day.is_none_or(|day| (1..=31).contains(&day));
    let point = Point { year, month: Some(month as i8), day: day.map(|day| day as i8), more_months: 0 };
    (valid && year.is_none_or(|year| (1990..2100).contains(&year))).then_some((point, length))
}

impl Point {
    fn first_day(self, year: i16) -> Option<Date> {
        Date::new(year, self.month?, self.day.unwrap_or(1)).ok()
    }

    fn last_day(self, year: i16) -> Option<Date> {
        let first = self.first_day(year)?;
        Some(if self.day.is_some() { first } else { Period::of(first).plus(self.more_months).last_day() })
    }
}

/// The days from `start` to `end`, in the years that bring them nearest to `near`.
fn span(start: Point, end: Point, near: Date) -> Option<(Date, Date)> {
    let around = start.year.or(end.year).unwrap_or(near.year());
    let spans =
        (around - 1..=around + 1).filter(|year| start.year.is_none_or(|given| given == *year)).filter_map(|year| {
            let first = start.first_day(year)?;
            let last = match (start.year, end.year) {
                (Some(_), Some(given)) => end.last_day(given).filter(|last| *last >= first),
                _ => (year..=year + 1).filter_map(|year| end.last_day(year)).find(|last| *last >= first),
            };
            last.filter(|last| end.year.is_none_or(|given| given == last.year())).map(|last| (first, last))
        });
    // Bills come around the start of a service or around its end.
    let away = |day| (day_number(day) - day_number(near)).abs();
    spans.min_by_key(|&(first, last)| away(first).min(away(last) + 45))
}

fn range(tokens: &[Token], order: DateOrder, near: Date) -> Option<(Written, usize)> {
    let bare_day = |tokens: &[Token]| {
        let year = year(tokens.get(1));
        Some((Point { day: Some(day(tokens.first())?), year, ..Point::default() }, 1 + usize::from(year.is_some())))
    };
    let (mut start, left) = point(tokens, order).or_else(|| bare_day(tokens))?;
    let is_interval = start.year.is_some() && start.day.is_some() && is(tokens.get(left), &["/"]);
    let rest = tokens.get(left + 1..).filter(|_| is_interval || is(tokens.get(left), &JOINERS))?;
    let may_be_day = start.day.is_some() && matches!(tokens[0], Token::Month(_));
    let (mut end, right) = point(rest, order).or_else(|| bare_day(rest).filter(|_| may_be_day))?;
    if start.month.is_none() && end.day.is_none() {
        return None;
    }
    (start.month, end.month) = (start.month.or(end.month), end.month.or(start.month));
    let found = span(start, end, near);
    // `Jan 26 - Mar 26` may be days or a year, and `1/2 - 3/4` dates or sizes.
    let is_year = |point: Point| point.year.is_none() && point.day.map(i16::from) == Some(near.year() % 100);
    let doubtful = may_be_day && is_year(start) && is_year(end);
    let written = found.filter(|_| !doubtful).map_or(Written::Unclear, |(first, last)| Written::Span(first, last));
    Some((written, left + 1 + right))
}

fn single(tokens: &[Token], order: DateOrder, near: Date) -> Option<(Written, usize)> {
    let (mut point, mut length) = point(tokens, order)?;
    let short_year = |token: Option<&Token>| match token {
        Some(&Token::Number(year, 2)) if (2000 + year - near.year()).abs() <= 1 => Some(2000 + year),
        _ => None,
    };
    if point.year.is_none() && matches!(tokens[0], Token::Month(_) | Token::Quarter(_)) {
        let skip = usize::from(is(tokens.get(1), &["-"]));
        if let Some(year) = short_year(tokens.get(1 + skip)) {
            (point.year, point.day, length) = (Some(year), None, 2 + skip);
        }
    }
    let (first, last) = span(point, point, near)?;
    let months_away = Period::of(first).months_since(Period::of(near));
    let written = match (point.day, point.year) {
        (Some(_), None) if matches!(tokens.get(1), Some(Token::Other(_))) => Written::Nothing, // a fraction or a reference
        (Some(_), _) => Written::Day(first),
        // A month's name alone may be a person's or a place's.
        (None, None) if point.more_months == 0 && !(-3..=2).contains(&months_away) => Written::Unclear,
        (None, _) => Written::Span(first, last),
    };
    Some((written, length))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        match read(text, Date::constant(2026, 3, 20)) {
            Written::Span(first, last) => format!("{first} {last}"),
            Written::Day(day) => day.to_string(),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn ranges_are_read_in_their_common_forms() {
        for text in [
            "Hosting Mar 15 - Apr 14",
            "Hosting (15 Mar – 14 Apr 2026)",
            "March 15th, 2026 through April 14th, 2026",
            "2026-03-15 to 2026-04-14",
            "03/15/2026-04/14/2026",
            "15.03.26 - 14.04.26",
            "15-Mar-26 to 14-Apr-26",
            "Mar. 15 – Apr. 14, due 30 May",
            "svc 3/15-4/14",
            "2026-03-15/2026-04-14",
            "Mar15-Apr14",
            "15Mar2026 - 14Apr2026",
        ] {
            assert_eq!(shown(text), "2026-03-15 2026-04-14", "{text}");
        }
    }

    #[test]
    fn months_quarters_and_missing_years() {
        for text in [
            "February rent",
            "Feb 2026",
            "Feb-26",
            "Feb26",
            "2026/02",
            "02-2026",
            "02/2026",
            "2026-02",
            "1-28 February",
            "Feb 1-28, 2026",
        ] {
            assert_eq!(shown(text), "2026-02-01 2026-02-28", "{text}");
        }
        assert_eq!(shown("Rental 01/01/2026 to 31/03/2026"), "2026-01-01 2026-03-31");
        assert_eq!(shown("Q4 audit"), "2025-10-01 2025-12-31");
        assert_eq!(shown("Dec 15 - Jan 14 2026"), "2025-12-15 2026-01-14");
        assert_eq!(shown("Licence Apr 1 - Mar 31"), "2026-04-01 2027-03-31");
        assert_eq!(shown("Jan 2026 to Dec 2027"), "2026-01-01 2027-12-31");
    }

    #[test]
    fn what_reads_two_ways_is_unclear_and_references_are_no_dates() {
        for text in ["01/02/2026 - 01/03/2026", "Jan 26 - Mar 26", "January and February", "30 Apr 2026 - 1 Apr 2026"] {
            assert_eq!(shown(text), "Unclear", "{text}");
        }
        for text in
            ["Toner x4", "Job 305650/1", "3/4 inch valve", "Marketing", "prices may vary", "Part 10-12", "24/7 support"]
        {
            assert_eq!(shown(text), "Nothing", "{text}");
        }
    }
}
