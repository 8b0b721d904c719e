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
    if text.is_empty() && is_tidy(more) {
        *text = more.into();
        return;
    }
    for word in more.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        if !text.is_empty() {
            text.push(' ');
        }
        if word.is_ascii() { text.push_str(word) } else { text.extend(word.nfc()) }
    }
}

/// Whether a text is printable ASCII with single spaces between its words, as nearly all are.
#[inline]
pub fn is_tidy(text: &str) -> bool {
    let mut last = b' ';
    let is_odd = |odd: bool, byte: u8| {
        odd | !(b' '..=b'~').contains(&byte) | (std::mem::replace(&mut last, byte) == b' ') & (byte == b' ')
    };
    !text.bytes().fold(false, is_odd) && !text.ends_with(' ')
}

/// These texts as one, with single spaces between words.
pub fn joined<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Text {
    let mut text = Text::default();
    pieces.into_iter().for_each(|piece| append(&mut text, piece));
    text
}
