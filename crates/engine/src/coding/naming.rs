//! Whether the months in a description say when the service was, or only name someone or something: `April Jones`,
//! `the Q3 share issue`, `wall planners Jan-Dec`.

use books::{Date, Period, Text};

use super::dates::{JOINERS, MAX_TEXT};
use super::words::{lower_case, month_number};
use crate::payables::{RECURRING, SERVICES, has_word};

/// Beside the services and the recurring costs, these are also bought by the month.
#[rustfmt::skip]
const RUNNING: &[&str] = &[
    "bill", "broadband", "charge", "charges", "contract", "cover", "coverage", "dues", "electricity", "gas", "hire",
    "internet", "invoice", "office", "parking", "payroll", "period", "phone", "plan", "power", "rates", "renewal",
    "seats", "storage", "usage", "utilities", "water",
];
/// Things that are about a time in which they are not used up.
#[rustfmt::skip]
const DATED_THINGS: &[&str] = &[
    "agenda", "agendas", "almanac", "brochure", "brochures", "budget", "calendar", "calendars", "catalog", "catalogs",
    "catalogue", "catalogues", "diaries", "diary", "edition", "forecast", "planner", "planners", "timetable",
    "timetables", "yearbook",
];
const ALSO_NAMES: &[&str] = &["jan", "march", "april", "may", "jun", "june", "august"];
/// What follows one of these is a person or a subject.
const SUBJECT_CUES: &[&str] =
    &["about", "attn", "concerning", "dr", "miss", "mr", "mrs", "ms", "on", "re", "regarding", "to", "v", "vs", "with"];
/// These end a phrase, so a month before one describes nothing.
#[rustfmt::skip]
const PHRASE_ENDS: &[&str] = &[
    "and", "as", "at", "by", "due", "for", "from", "in", "incl", "including", "inclusive", "less", "on", "only", "per",
    "plus", "ref", "with",
];
/// A service is seldom billed more than this many months before it starts.
const MONTHS_AHEAD: i32 = 3;

struct Word {
    text: Text,
    is_capital: bool,
}

impl Word {
    fn is(&self, words: &[&str]) -> bool {
        words.contains(&self.text.as_str())
    }

    fn is_month(&self) -> bool {
        matches!(self.text.as_bytes(), [b'q', b'1'..=b'4'])
            || month_number(&self.text).is_some() && (self.is_capital || self.text != "may")
    }

    fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    fn is_day(&self) -> bool {
        matches!(self.text.bytes().take_while(u8::is_ascii_digit).count(), 1 | 2)
    }
}

/// Whether `description`, in which the days from `first` to `last` were read, may mean something else by them.
pub fn is_doubtful(description: &str, (first, last): (Date, Date), billed: Date) -> bool {
    let [starts, ends] = [first, last].map(|day| Period::of(day).months_since(Period::of(billed)));
    if (starts, ends) == (0, 0) {
        return false; // the cost goes there either way
    }
    let text = &description[..description.floor_char_boundary(MAX_TEXT)];
    let is_service = names_service(text);
    let is_far = starts > MONTHS_AHEAD && !words(text).iter().any(Word::is_day);
    if !is_service && (is_far || has_word(text, DATED_THINGS)) {
        return true;
    }
    let mut phrases = text.split([',', ';', ':', '(', ')', '|']).flat_map(|phrase| phrase.split(" - "));
    let is_whole_months = first == first.first_of_month() && last == last.last_of_month();
    is_whole_months && phrases.any(|phrase| names_something(&words(phrase), is_service, ends > 0))
}

fn names_service(text: &str) -> bool {
    [RUNNING, RECURRING, SERVICES].iter().any(|words| has_word(text, words))
}

fn words(phrase: &str) -> Vec<Word> {
    let words = phrase.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| Word { text: lower_case(word), is_capital: word.starts_with(char::is_uppercase) }).collect()
}

/// Judges a phrase's first months by the words on either side of them.
fn names_something(words: &[Word], is_service: bool, is_ahead: bool) -> bool {
    let Some(start) = words.iter().position(Word::is_month) else { return false };
    let length = words[start..].iter().take_while(|it| it.is_month() || it.is_number() || it.is(&JOINERS)).count();
    let before = words[..start].iter().rfind(|word| !word.is(&["the", "our", "your"]));
    let dates = &words[start..start + length];
    let is_plain = |word: &&Word| !word.is(PHRASE_ENDS) && !names_service(&word.text);
    let after = words.get(start + length).filter(|word| word.text.chars().all(char::is_alphabetic));
    if before.into_iter().chain(dates).any(Word::is_day) || after.is_some_and(|word| names_service(&word.text)) {
        return false; // `1-31 May`, `May rent`
    }
    let (described, is_cued) = (after.filter(is_plain), before.is_some_and(|word| word.is(SUBJECT_CUES)));
    let has_first_name = || {
        let is_prose = words.iter().any(|word| word.text.starts_with(char::is_alphabetic) && !word.is_capital);
        start > 1 && is_prose && !is_service && before.filter(is_plain).is_some_and(|word| word.is_capital)
    };
    let has_surname = described.is_some_and(|word| word.is_capital || word.is(&["v", "vs"]));
    let is_name = matches!(dates, [month] if month.is(ALSO_NAMES)) && (is_cued || has_surname || has_first_name());
    is_name || described.is_some() && (is_cued || is_ahead && !is_service)
}
