//! Dates as banks, ledgers and people write them. The day stays as written, whatever time or zone follows.

use std::sync::LazyLock;

use books::settings::DateOrder;
use books::{Date, Period, Text};
use rustc_hash::FxHashMap;

use crate::words::{self, Word};

const YEARS: std::ops::RangeInclusive<u32> = 1950..=2099;
const MONTHS: [&str; 12] = [
    "january januar janner janvier enero gennaio januari janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz maerz mrz mars marzo maart mrt marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A date whose order of day and month may not be settled yet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Written {
    Sure(Date),
    Numbers {
        parts: [u32; 3],
        /// Written with points, which is the custom only where the day comes first.
        dotted: bool,
    },
}

impl Written {
    #[inline]
    pub fn under(self, order: DateOrder) -> Option<Date> {
        match (self, order) {
            (Self::Sure(date), _) => Some(date),
            (Self::Numbers { parts: [day, month, year], .. }, DateOrder::Dmy)
            | (Self::Numbers { parts: [month, day, year], .. }, DateOrder::Mdy) => civil(year, month, day),
            (Self::Numbers { parts: [year, month, day], .. }, DateOrder::Ymd) => civil(year, month, day),
        }
    }

    /// The date under `order` or, without one, the only date that this can be.
    #[inline]
    pub fn settled(self, order: Option<DateOrder>) -> Option<Date> {
        match (order, self.under(DateOrder::Dmy), self.under(DateOrder::Mdy)) {
            (Some(order), ..) => self.under(order),
            (None, Some(dmy), Some(mdy)) => (dmy == mdy || self.is_dotted()).then_some(dmy),
            (None, dmy, mdy) => dmy.or(mdy),
        }
    }

    pub fn is_dotted(self) -> bool {
        matches!(self, Self::Numbers { dotted: true, .. })
    }

    fn is_possible(&self) -> bool {
        [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd].into_iter().any(|order| self.under(order).is_some())
    }
}

/// A plausible date. A year of two digits lies between 1970 and 2069.
#[inline]
pub fn civil(year: u32, month: u32, day: u32) -> Option<Date> {
    let year = match year {
        0..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    };
    YEARS.contains(&year).then(|| Date::new(year as i16, month.try_into().ok()?, day.try_into().ok()?).ok())?
}

/// The month that a name, or its first three or more letters, stands for.
pub fn month(word: &str) -> Option<u32> {
    static NAMES: LazyLock<FxHashMap<Text, u32>> = LazyLock::new(|| {
        let names = MONTHS.iter().zip(1..).flat_map(|(names, month)| names.split(' ').map(move |name| (name, month)));
        let starts = names.flat_map(|(name, month)| (3..=name.len()).map(move |end| (name[..end].into(), month)));
        starts.filter(|(start, _)| start != "jui").collect()
    });
    NAMES.get(&words::fold(word)).copied()
}

/// A cell that holds a date, and perhaps a time.
#[inline]
pub fn written(text: &str) -> Option<Written> {
    if let [a, b, c, d, b'-', e, f, b'-', g, h] = *text.as_bytes() {
        let number =
            |digits: &[u8]| digits.iter().try_fold(0, |sum, digit| Some(sum * 10 + (*digit as char).to_digit(10)?));
        if let (Some(year), Some(month), Some(day)) = (number(&[a, b, c, d]), number(&[e, f]), number(&[g, h])) {
            return civil(year, month, day).filter(|_| year >= 100).map(Written::Sure);
        }
    }
    in_any_form(text)
}

fn in_any_form(text: &str) -> Option<Written> {
    let (date, rest) = leading(text.trim_start_matches('\''))?;
    let time = rest.trim_start_matches([' ', ',', 'T', '-', '+', '.', '_', '\'', '日']);
    let time = time.strip_prefix("at ").unwrap_or(time);
    let after_hour = time.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_time = (1..=2).contains(&(time.len() - after_hour.len()))
        && after_hour.starts_with([':', '.', 'h'])
        && time.len() <= 36
        && time.bytes().all(|byte| !b";|\t,".contains(&byte));
    (time.is_empty() || time == "Z" || is_time).then_some(date)
}

/// The forms that count as dates only in a column of dates: six digits, or a spreadsheet's day number.
pub fn bare(text: &str) -> Option<Written> {
    let digits = text.split(['.', ',']).next()?;
    let number: u32 = digits.parse().ok()?;
    match digits.len() {
        6 => Some(Written::Numbers { parts: [number / 10_000, number / 100 % 100, number % 100], dotted: false }),
        5 if (25_569..73_000).contains(&number) => {
            jiff::civil::date(1899, 12, 30).checked_add(jiff::Span::new().days(number)).ok().map(Written::Sure)
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
enum Token {
    Number { value: u32, digits: usize },
    Month(u32),
}

/// The date at the start of a text, and what follows it.
pub fn leading(text: &str) -> Option<(Written, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if digits == 8 || digits == 14 {
        let number: u32 = text[..8].parse().ok()?;
        let year_last =
            Written::Numbers { parts: [number / 1_000_000, number / 10_000 % 100, number % 10_000], dotted: false };
        let year_first = civil(number / 10_000, number / 100 % 100, number % 100).filter(|_| number >= 10_000_000);
        let date = year_first.map(Written::Sure).or(YEARS.contains(&(number % 10_000)).then_some(year_last));
        return date.filter(Written::is_possible).map(|date| (date, &text[digits..]));
    }
    let (first, rest) = token(text, true)?;
    let dotted = rest.starts_with('.');
    let (second, rest) = token(rest, false)?;
    let (third, rest) = token(rest, false)?;
    use Token::{Month, Number};
    let date = match (first, second, third) {
        (
            Number { value: year, digits: 4 },
            Number { value: month, digits: 1 | 2 } | Month(month),
            Number { value: day, digits: 1 | 2 },
        )
        | (Number { value: day, digits: 1 | 2 }, Month(month), Number { value: year, digits: 2 | 4 })
        | (Month(month), Number { value: day, digits: 1 | 2 }, Number { value: year, digits: 2 | 4 }) => {
            Written::Sure(civil(year, month, day)?)
        }
        (
            Number { value: a, digits: 1 | 2 },
            Number { value: b, digits: 1 | 2 },
            Number { value: c, digits: 2 | 4 },
        ) => Written::Numbers { parts: [a, b, c], dotted },
        _ => return None,
    };
    date.is_possible().then_some((date, rest))
}

/// The next number or month, past separators, a weekday, or the "th" and "of" in "4th of May".
fn token(mut text: &str, is_first: bool) -> Option<(Token, &str)> {
    for skipped in 0..3 {
        if !is_first || skipped > 0 {
            text = text.trim_start_matches([' ', '.', '/', '-', ',', '\'', '\u{a0}', '–', '年', '月']);
        }
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        if digits > 0 {
            return Some((Token::Number { value: text[..digits].parse().ok()?, digits }, &text[digits..]));
        }
        let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
        if word.is_empty() || word.len() > 12 {
            return None;
        }
        if let Some(month) = month(word) {
            return Some((Token::Month(month), rest));
        }
        let lower = word.to_ascii_lowercase();
        let is_idle = match is_first {
            true => lower.len() >= 3 && WEEKDAYS.iter().any(|day| day.starts_with(&lower)),
            false => ["st", "nd", "rd", "th", "er"].contains(&lower.as_str()) || Word::Filler.is(word),
        };
        text = is_idle.then_some(rest)?;
    }
    None
}

/// The dates in the first 300 characters of a running text.
pub fn all_in(text: &str) -> impl Iterator<Item = Written> {
    let (mut inside_word, mut taken) = (false, 0);
    text.char_indices().take(300).filter_map(move |(place, c)| {
        let starts_word = !std::mem::replace(&mut inside_word, c.is_alphanumeric()) && place >= taken;
        let (date, rest) = starts_word.then(|| leading(&text[place..]))??;
        taken = text.len() - rest.len();
        Some(date)
    })
}

/// A file's name without its folders and extension.
pub fn file_stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The last month that a name or title gives: `2026-03`, `202603`, `03-2026`, `March 2026` or a whole date.
pub fn month_in(text: &str) -> Option<Period> {
    let day = all_in(text).filter_map(|written| written.settled(None)).last();
    let mut pieces = Vec::new();
    for piece in text.split(|c: char| !c.is_alphanumeric()).filter(|piece| !piece.is_empty()).take(40) {
        let (letters, digits) = piece.split_at(piece.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        let (year, month) = digits.split_at_checked(4).filter(|_| digits.len() == 6).unwrap_or((digits, ""));
        pieces.extend([letters, year, month].into_iter().filter(|piece| !piece.is_empty()));
    }
    let named = || {
        let at = pieces
            .iter()
            .rposition(|piece| piece.len() == 4 && piece.parse().is_ok_and(|year| YEARS.contains(&year)))?;
        let (before, after) = (&pieces[..at], pieces.get(at + 1));
        let number = |piece: &&str| piece.parse().ok().filter(|month| piece.len() <= 2 && (1..=12).contains(month));
        let by_name = after.into_iter().chain(before.iter().rev().take(3)).find_map(|piece| month(piece));
        let lone_number = before.last().and_then(number).filter(|_| all_in(text).next().is_none());
        civil(pieces[at].parse().ok()?, by_name.or(after.and_then(number)).or(lone_number)?, 1)
    };
    day.or_else(named).map(Period::of)
}
