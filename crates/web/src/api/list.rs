//! Searching and paging, alike for every list.

use serde_json::{Value, json};

const USUAL_ROWS: usize = 100;
const MOST_ROWS: usize = 10_000;
const MOST_WORDS: usize = 8;

/// `view` runs for the rows on the page only.
pub fn page<T>(
    rows: impl IntoIterator<Item = T>,
    offset: usize,
    limit: Option<usize>,
    view: impl Fn(T) -> Value,
) -> Value {
    let (limit, mut total) = (limit.unwrap_or(USUAL_ROWS).min(MOST_ROWS), 0);
    let counted = rows.into_iter().enumerate().inspect(|_| total += 1);
    let shown: Vec<_> = counted.filter(|(at, _)| *at >= offset && at - offset < limit).map(|it| view(it.1)).collect();
    json!({ "total": total, "offset": offset, "limit": limit, "rows": shown })
}

/// Words that must all be found, in any case. An amount is found with or without its commas.
pub struct Search(Vec<String>);

impl Search {
    pub fn new(text: &str) -> Self {
        Self(text.to_lowercase().replace('−', "-").split_whitespace().take(MOST_WORDS).map(str::to_owned).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `figures` is called only for a word that could be an amount or a date.
    pub fn finds(&self, texts: &[&str], figures: impl Fn() -> String) -> bool {
        self.0.iter().all(|word| {
            let is_figure = || word.chars().all(|c| c.is_ascii_digit() || ",.-".contains(c));
            texts.iter().any(|text| holds(text, word)) || is_figure() && figures().contains(&word.replace(',', ""))
        })
    }
}

fn holds(text: &str, word: &str) -> bool {
    match word.is_ascii() {
        true => text.as_bytes().windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes())),
        false => text.to_lowercase().contains(word),
    }
}

/// `fields` with those of `more` added.
pub fn merged(mut fields: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (fields.as_object_mut(), more) {
        fields.extend(more);
    }
    fields
}
