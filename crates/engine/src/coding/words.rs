//! Names and descriptions as comparable words.

use books::Text;

use crate::legal_forms::is_no_part_of_name;

const FILLERS: [&str; 8] = ["and", "for", "the", "with", "from", "per", "inv", "invoice"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Runs of letters and digits, in lower case.
pub fn words(text: &str) -> impl Iterator<Item = Text> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(lower_case)
}

pub fn lower_case(text: &str) -> Text {
    let mut lower = Text::new(text);
    lower.make_ascii_lowercase();
    if text.is_ascii() { lower } else { Text::from_str_to_lowercase(text) }
}

/// A vendor's name without case, punctuation or legal form, so that `ACME Ltd.` and `Acme Limited` are one vendor.
pub fn vendor_key(name: &str) -> Text {
    let kept = words(name).enumerate().filter(|(place, word)| !is_no_part_of_name(*place, word));
    let mut key = Text::default();
    for (_, word) in kept {
        key.push_str(if key.is_empty() { "" } else { " " });
        key.push_str(&word);
    }
    if key.is_empty() { Text::from_str_to_lowercase(name.trim()) } else { key }
}

/// The words of a description that say what was bought: no numbers, months or fillers.
pub fn telling_words(description: &str) -> impl Iterator<Item = Text> {
    words(description).filter(|word| {
        word.len() > 2
            && word.chars().all(char::is_alphabetic)
            && !FILLERS.contains(&word.as_str())
            && month_number(word).is_none()
    })
}

/// 1 for `january` or `jan`.
pub fn month_number(word: &str) -> Option<i8> {
    let names = |month: &&str| *month == word || (word.len() == 3 || word == "sept") && month.starts_with(word);
    MONTHS.iter().position(names).map(|place| place as i8 + 1)
}
