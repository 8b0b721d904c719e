//! Replaces what identifies a person or an account with a token, the same one each time.

use std::collections::BTreeMap;
use std::ops::Range;

use books::{Text, sha256};
use rustc_hash::FxHashSet;

use super::normalised;
use crate::Books;
use crate::coding::words::words;

/// This many digits make an account, card, tax or phone number, unless they are a date or an amount.
const NUMBER_DIGITS: usize = 7;
/// An IBAN in groups of four has at most this many.
const MOST_GROUPS: usize = 9;
/// Banks cut names short and run them together; this many letters of one give it away.
const TELLING_LETTERS: usize = 5;
const TITLES: [&str; 10] = ["mr", "mrs", "ms", "miss", "dr", "herr", "frau", "mme", "attn", "indn"];
const WALLETS: [&str; 3] = ["zelle", "venmo", "interac"];
const BEFORE_NUMBERS: [&str; 6] = ["ending", "acct", "account", "a/c", "card", "sort"];

pub struct Mask {
    /// Never sent, so that a token cannot be worked back to its value.
    salt: String,
    numbers: FxHashSet<Text>,
    names: FxHashSet<Text>,
    given_names: FxHashSet<&'static str>,
    ordinary: FxHashSet<Text>,
    account_codes: FxHashSet<Text>,
}

/// What each token stands for.
pub type Tokens = BTreeMap<String, String>;

fn compact(text: &str) -> Text {
    words(text).collect()
}

fn digits(text: &str) -> Text {
    text.chars().filter(|c| c.is_numeric()).collect()
}

fn is_date_or_amount(piece: &str) -> bool {
    let piece = piece.trim_matches(['-', '(', ')']);
    let groups: Vec<&str> = piece.split(['-', '/', '.']).collect();
    let is_day = |group: &str| group.len() <= 2 && group.parse().is_ok_and(|day: u8| day <= 31);
    let is_year = |group: &str| group.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    match groups[..] {
        [whole, part] if piece.contains('.') => piece.parse::<f64>().is_ok() && (part.len() <= 2 || whole.len() <= 3),
        [year, month] => is_year(year) && is_day(month),
        [first, middle, last] => is_day(middle) && (is_year(first) && is_day(last) || is_day(first) && is_year(last)),
        _ => false,
    }
}

/// The places of the runs of characters for which `holds` is true.
fn runs(text: &str, holds: impl Fn(char) -> bool) -> Vec<Range<usize>> {
    let place = |run: &str| run.as_ptr() as usize - text.as_ptr() as usize;
    text.split(|c| !holds(c)).filter(|run| !run.is_empty()).map(|run| place(run)..place(run) + run.len()).collect()
}

impl Mask {
    /// `people` are names beyond those in the books.
    pub fn new<'a>(books: &'a Books, salt: String, people: impl Iterator<Item = &'a Text>) -> Self {
        let mut lists = include_str!("words.txt").lines().skip(1).map(str::split_whitespace);
        let given_names: FxHashSet<_> = lists.next().into_iter().flatten().collect();
        let of_chart = books.accounts.iter().flat_map(|account| words(&account.name));
        let mut ordinary: FxHashSet<Text> = lists.flatten().map(Text::from).collect();
        let is_firm = |name: &[Text]| name.iter().any(|word| ordinary.contains(word));

        let parties = books.ledger.iter().map(|it| &it.party).chain(books.bank.iter().map(|it| &it.party));
        let parties =
            parties.chain(books.vendors.iter().map(|it| &it.name)).chain(books.bills.iter().map(|it| &it.vendor));
        let parties: FxHashSet<&Text> = parties.collect();
        let split = |name: &Text| words(&normalised(name)).collect::<Vec<_>>();
        // A party is taken for a person unless a word of its name says otherwise.
        let persons = parties.into_iter().map(split).filter(|name| (2..=4).contains(&name.len()) && !is_firm(name));
        let staff = books.bills.iter().flat_map(|it| [&it.entered_by, &it.approved_by]);
        let staff = staff.chain(books.notes.iter().map(|it| &it.author)).chain(&books.settings.policy.owners);
        let staff: FxHashSet<&Text> = staff.chain(&books.settings.models.mask).chain(people).collect();
        let names: Vec<Text> = staff.into_iter().map(split).chain(persons).flatten().collect();
        ordinary.extend(of_chart.filter(|word| !names.contains(word)));
        let starts = |name: &Text| {
            let cuts = name.char_indices().skip(TELLING_LETTERS).map(|(at, _)| Text::from(&name[..at]));
            cuts.chain([name.clone()]).collect::<Vec<_>>()
        };
        let names = names.iter().filter(|name| name.len() > 1).flat_map(starts).collect();

        let numbers = books.vendors.iter().flat_map(|it| [&it.tax_id, &it.bank_account]);
        let numbers = numbers.chain(books.payments.iter().map(|it| &it.payee_account));
        let numbers = numbers.chain(books.settings.bank.iter().filter_map(|it| it.number.as_ref()));
        let numbers = numbers.map(|it| compact(&normalised(it))).filter(|it| it.len() > 3 && !digits(it).is_empty());
        let account_codes = books.accounts.iter().map(|it| it.code.clone()).collect();
        Self { salt, numbers: numbers.collect(), names, given_names, ordinary, account_codes }
    }

    /// `text`, normalised and masked. What it hid is added to `tokens`.
    pub fn apply(&self, text: &str, tokens: &mut Tokens) -> String {
        let text = normalised(text);
        let mut hidden = self.find_numbers(&text);
        hidden.extend(self.find_names(&text));
        hidden.sort_by_key(|(span, ..)| (span.start, std::cmp::Reverse(span.end)));
        let (mut masked, mut done) = (String::new(), 0);
        for (span, kind, value) in hidden {
            if span.start >= done {
                let hash = sha256(format!("{}|{value}", self.salt).as_bytes());
                // Letters only, so that no token reads as a figure.
                let letters: String =
                    hash.chars().take(6).filter_map(|it| char::from_u32(it.to_digit(16)? + 65)).collect();
                let token = format!("[{kind}_{letters}]");
                masked.extend([&text[done..span.start], &token]);
                tokens.entry(token).or_insert_with(|| text[span.clone()].to_owned());
            }
            done = done.max(span.end);
        }
        masked + &text[done..]
    }

    fn find_numbers(&self, text: &str) -> Vec<(Range<usize>, &'static str, Text)> {
        let mut pieces = runs(text, |c| c.is_alphanumeric() || "-./@_+()*'%".contains(c));
        pieces.iter_mut().for_each(|it| it.end = it.start + text[it.clone()].trim_end_matches(['.', '\'']).len());
        let mut found = Vec::new();
        for (at, piece) in pieces.iter().enumerate() {
            let word = &text[piece.clone()];
            let joined =
                pieces[at..].windows(2).take(MOST_GROUPS).take_while(|it| &text[it[0].end..it[1].start] == " ");
            let spans: Vec<_> = [piece.clone()].into_iter().chain(joined.map(|it| piece.start..it[1].end)).collect();
            let mut before = pieces[at.saturating_sub(2)..at].iter().map(|it| text[it.clone()].to_lowercase());
            let is_announced = before.any(|it| BEFORE_NUMBERS.contains(&it.as_str()))
                || word.contains("**")
                || word.to_lowercase().contains("xx");
            let is_short_number = is_announced && digits(word).len() > 3 && self.may_be_number(word);
            if word.split_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty()) {
                found.push((piece.clone(), "EMAIL", word.to_lowercase().into()));
            } else if let Some(span) =
                spans.iter().rfind(|it| self.is_number(&text[(*it).clone()])).or(is_short_number.then_some(piece))
            {
                found.push((span.clone(), "NUMBER", digits(&text[span.clone()])));
            }
        }
        found
    }

    fn may_be_number(&self, piece: &str) -> bool {
        !is_date_or_amount(piece) && !self.account_codes.contains(piece)
    }

    fn is_number(&self, text: &str) -> bool {
        let (mut groups, plain) = (text.split(' '), compact(text));
        let is_iban = matches!(plain.as_bytes(), [b'a'..=b'z', b'a'..=b'z', b'0'..=b'9', b'0'..=b'9', ..] if plain.len() >= 15)
            && groups.clone().all(|it| it.len() <= 4 && !it.contains(char::is_lowercase));
        let is_group =
            |group: &str| self.may_be_number(group) && (group == text || !group.contains(char::is_alphabetic));
        let is_known = self.numbers.contains(&plain) && !is_date_or_amount(text) && !self.account_codes.contains(text);
        is_known || is_iban || digits(text).len() >= NUMBER_DIGITS && groups.all(is_group)
    }

    fn find_names(&self, text: &str) -> Vec<(Range<usize>, &'static str, Text)> {
        let spans = runs(text, char::is_alphanumeric);
        let words: Vec<Text> = spans.iter().map(|span| Text::from_str_to_lowercase(&text[span.clone()])).collect();
        let is_known = |word: &str| {
            let mut cuts = word.char_indices().take(40).map(|(at, _)| word.split_at(at));
            let tells = |part: &str| {
                part.len() >= TELLING_LETTERS && self.names.contains(part) && !self.ordinary.contains(part)
            };
            self.names.contains(word)
                || self.given_names.contains(word)
                || cuts.any(|(head, tail)| tells(head) || tells(tail))
        };
        let word = |at: usize, back: usize| at.checked_sub(back).and_then(|at| words.get(at)).map_or("", Text::as_str);
        let is_name = |&at: &usize| {
            if self.ordinary.contains(&words[at]) {
                // `Bill` and `May` are names only beside the rest of one.
                return self.names.contains(&words[at])
                    && [word(at, 1), word(at + 1, 0)].iter().any(|it| self.names.contains(*it));
            }
            let is_capital = text[spans[at].clone()].starts_with(char::is_uppercase) && digits(&words[at]).is_empty();
            let is_introduced = self.given_names.contains(word(at, 1))
                || word(at, 1).len() == 1 && self.given_names.contains(word(at, 2))
                || (1..=2).any(|back| {
                    TITLES.contains(&word(at, back)) || text[..spans[at + 1 - back.min(at + 1)].start].ends_with('@')
                })
                || (1..=4).any(|back| WALLETS.contains(&word(at, back)));
            is_known(&words[at]) || is_capital && is_introduced
        };
        (0..words.len()).filter(is_name).map(|at| (spans[at].clone(), "NAME", words[at].clone())).collect()
    }
}

/// `text` with each known token replaced by what it stands for.
pub fn unmasked(text: &str, tokens: &Tokens) -> String {
    tokens.iter().fold(text.to_owned(), |text, (token, value)| text.replace(token, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> (String, Tokens) {
        let (books, person, mut tokens) = (Books::default(), Text::from("Ysolde Quillfeather"), Tokens::new());
        (Mask::new(&books, "salt".into(), [&person].into_iter()).apply(text, &mut tokens), tokens)
    }

    #[test]
    fn what_identifies_is_hidden_and_comes_back() {
        let numbers =
            ["GB29 NWBK 6016 1331 9268 19", "4111 1111 1111 1111", "12-3456789", "+1 (415) 555-0134", "XXXX4410"];
        for secret in numbers.into_iter().chain(["y.q@example.com", "YQUILLFEATHER", "QUILLFE", "Susan Okonkwo"]) {
            let text = format!("paid to {secret}, with thanks");
            let (hidden, tokens) = masked(&text);
            let rest = tokens.keys().fold(hidden.clone(), |rest, token| rest.replace(token, ""));
            assert_eq!(words(&rest).collect::<Vec<_>>(), ["paid", "to", "with", "thanks"], "{hidden}");
            assert_eq!(unmasked(&hidden, &tokens), text);
        }
    }

    #[test]
    fn one_value_has_one_token() {
        assert_eq!(masked("4111-1111-1111-1111 ＹＳＯＬＤＥ").0, masked("4111111111111111 Ysolde").0);
    }

    #[test]
    fn dates_amounts_and_references_stay() {
        let text = "CHECK 4103 2026-01-05 for 1234567.50 or 1,234,567.50 at 1.0789123, INV-70016";
        assert_eq!(masked(text).0, text);
    }
}
