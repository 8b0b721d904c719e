//! Single values as files write them.

pub mod date;
pub mod number;

use books::{Currency, Text};
use unicode_normalization::UnicodeNormalization;

/// A currency code in capitals.
pub fn currency(code: &str) -> Option<Currency> {
    let is_code = code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase());
    is_code.then(|| code.parse().ok()).flatten()
}

/// Adds `more` to a text, with single spaces between words and each accent in one form.
pub fn append(text: &mut Text, more: &str) {
    let is_tidy = || more.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !more.contains("  ");
    if text.is_empty() && is_tidy() {
        *text = more.trim_ascii().into();
        return;
    }
    for word in more.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        if !text.is_empty() {
            text.push(' ');
        }
        if word.is_ascii() { text.push_str(word) } else { text.extend(word.nfc()) }
    }
}

/// These texts as one, with single spaces between words.
pub fn joined<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Text {
    let mut text = Text::default();
    pieces.into_iter().for_each(|piece| append(&mut text, piece));
    text
}
