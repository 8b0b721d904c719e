//! Reads one sentence of a memo or a message by its cues: the vendors and accounts it names, an amount, a start date.

use books::{AccountClass, Date, Decimal, Period, Text};
use rustc_hash::FxHashMap;

use crate::Books;
use crate::coding::dates::{self, Written};
use crate::coding::words::{month_number, telling_words, words};

const NEGATIONS: [&str; 15] = [
    "off",
    "not",
    "never",
    "longer",
    "t",
    "stop",
    "stopped",
    "instead",
    "rather",
    "out",
    "was",
    "previously",
    "formerly",
    "used",
    "away",
];
const LEADS_TO_ACCOUNT: [&str; 14] =
    ["to", "onto", "in", "into", "under", "as", "from", "is", "are", "now", "not", "than", "use", "against"];
const CHANGES: [&str; 16] = [
    "code",
    "coded",
    "coding",
    "recode",
    "move",
    "moves",
    "moving",
    "reclass",
    "reclassify",
    "belong",
    "belongs",
    "longer",
    "instead",
    "account",
    "treat",
    "book",
];
const FORWARD: [&str; 15] = [
    "forward",
    "onward",
    "onwards",
    "future",
    "now",
    "longer",
    "always",
    "all",
    "every",
    "should",
    "will",
    "please",
    "effective",
    "starting",
    "henceforth",
];
const ONE_OFF: [&str; 9] =
    ["reclassed", "reclassified", "corrected", "accrued", "paid", "miscoded", "once", "off", "mistake"];
const ONE_BILL: [&str; 8] = ["one", "once", "bill", "invoice", "mistake", "error", "miscoded", "accrued"];
/// How many words from an amount its comparison may stand.
const COMPARISON_REACH: usize = 4;
const STARTS: [&str; 9] = ["from", "starting", "effective", "beginning", "since", "after", "of", "start", "commencing"];
const ABOVE: [&str; 12] =
    ["over", "above", "more", "least", "greater", "exceeding", "exceeds", "threshold", "limit", "higher", ">", "≥"];
const BELOW: [&str; 6] = ["under", "below", "less", "up", "<", "≤"];
const ASSENT: [&str; 11] =
    ["yes", "yep", "yeah", "agreed", "agree", "approved", "ok", "okay", "correct", "sure", "ahead"];
const DISSENT: [&str; 10] = ["disagree", "no", "nope", "not", "t", "keep", "leave", "stay", "stays", "ignore"];

#[derive(Clone, Debug, Default)]
pub struct Sentence {
    pub vendors: Vec<u32>,
    /// The accounts that costs should go to, and those they should leave.
    pub to: Vec<Text>,
    pub away: Vec<Text>,
    /// An amount that it compares with, and whether it speaks of what lies above.
    pub limit: Option<(Decimal, bool)>,
    pub effective: Option<Date>,
    pub asks: bool,
    pub capitalises: bool,
    /// It speaks of how something is coded.
    pub changes: bool,
    /// It tells of something done to one bill, and says nothing of later ones.
    pub one_off: bool,
    pub assents: bool,
    pub dissents: bool,
    /// Its words outside the names of vendors and accounts.
    pub rest: Vec<Text>,
}

impl Sentence {
    pub fn names_account(&self) -> bool {
        !self.to.is_empty() || !self.away.is_empty()
    }
}

enum Named {
    Vendor(u32),
    /// The account's code, and whether it was given by that.
    Account(Text, bool),
}

/// The names that a sentence may hold, by their words joined with spaces.
pub struct Names {
    known: FxHashMap<Text, Option<Named>>,
    /// The first words of vendors' names, which count only where one vendor starts that way.
    short: FxHashMap<Text, Option<u32>>,
}

/// The words of a name that are compared.
const MAX_NAME: usize = 8;

fn joined(words: impl Iterator<Item = Text>) -> Text {
    words.take(MAX_NAME).collect::<Vec<_>>().join(" ").into()
}

impl Names {
    pub fn new(books: &Books, vendors: &[Text], posted_to: &[Text]) -> Self {
        let (mut known, mut short) = (FxHashMap::default(), FxHashMap::default());
        let roles = &books.settings.accounts;
        let takes_costs = |code: &Text, class| {
            !matches!(class, Some(AccountClass::Liability | AccountClass::Income | AccountClass::Equity))
                && ![&roles.payables, &roles.accrued, &roles.receivables].iter().any(|role| role.as_ref() == Some(code))
                && !books.cash_accounts.iter().any(|cash| cash.code == code)
        };
        let chart = || books.accounts.iter().filter(|account| takes_costs(&account.code, account.class));
        for account in chart() {
            let initials = account
                .name
                .split_once(" and ")
                .map(|(a, b)| [a, b].map(|it| it.chars().take(1).collect::<String>()).join(" "));
            let parts = account.name.split([':', '-', '–', '/']).map(|part| joined(words(part)));
            for name in parts.chain(telling_words(&account.name).take(1)).chain(initials.map(|it| joined(words(&it)))) {
                let named = Named::Account(account.code.clone(), false);
                let other =
                    |seen: &Option<Named>| !matches!(seen, Some(Named::Account(code, _)) if *code == account.code);
                known
                    .entry(name)
                    .and_modify(|seen| {
                        if other(seen) {
                            *seen = None
                        }
                    })
                    .or_insert(Some(named));
            }
        }
        known.extend(chart().map(|it| (joined(words(&it.name)), Some(Named::Account(it.code.clone(), false)))));
        for code in chart().map(|account| account.code.as_str()).chain(posted_to.iter().map(Text::as_str)) {
            let is_number = code.bytes().any(|byte| byte.is_ascii_digit());
            known.insert(joined(words(code)), Some(Named::Account(code.into(), is_number)));
        }
        for (vendor, key) in (0..).zip(vendors) {
            known.insert(joined(words(key)), Some(Named::Vendor(vendor)));
            for length in 1..=2 {
                short.entry(joined(words(key).take(length))).and_modify(|seen| *seen = None).or_insert(Some(vendor));
            }
        }
        Self { known, short }
    }

    /// The longest name that `tokens` start with, and its length.
    fn at(&self, tokens: &[Token]) -> Option<(Named, usize)> {
        let mut name = Text::default();
        let mut found = None;
        for (length, token) in (1..).zip(tokens.iter().take(MAX_NAME)) {
            name.extend([if length > 1 { " " } else { "" }, &token.word]);
            match (self.known.get(&name), self.short.get(&name)) {
                (Some(Some(Named::Vendor(vendor))), _) => found = Some((Named::Vendor(*vendor), length)),
                (Some(Some(Named::Account(code, by_code))), _) => {
                    found = Some((Named::Account(code.clone(), *by_code), length))
                }
                (_, Some(Some(vendor))) if name.len() >= 4 && (length > 1 || !is_cue(&name)) => {
                    found = Some((Named::Vendor(*vendor), length));
                }
                _ => {}
            }
        }
        found
    }

    pub fn read(&self, text: &str, written: Option<Date>) -> Sentence {
        let tokens = tokens(text);
        let mut sentence = Sentence { asks: text.trim_end().ends_with('?'), ..Sentence::default() };
        let (mut at, mut negated, mut amounts, mut after_account) = (0, false, Vec::new(), false);
        while let Some(token) = tokens.get(at) {
            negated &= !token.opens_clause;
            let before = |back: usize| at.checked_sub(back).map_or("", |place| tokens[place].word.as_str());
            let led = LEADS_TO_ACCOUNT.contains(&before(1)) || negated && before(1) == "of" || before(1) == ">";
            let is_year = month_number(before(1)).is_some() && token.word.starts_with("20");
            let named = self.at(&tokens[at..]).filter(|_| !token.is_money && !is_year);
            at += named.as_ref().map_or(1, |(_, length)| *length);
            match named {
                Some((Named::Vendor(vendor), _)) => sentence.vendors.push(vendor),
                Some((Named::Account(..), _))
                    if after_account && !token.opens_clause && token.amount.is_none() && !led => {}
                Some((Named::Account(code, by_code), length)) if by_code || led || length > 1 => {
                    let away = negated || at.checked_sub(length + 1).is_some_and(|place| tokens[place].word == "from");
                    if away { &mut sentence.away } else { &mut sentence.to }.push(code);
                    (negated, after_account) = (false, true);
                    continue;
                }
                _ => {
                    negated = negated && token.word != "forget" || NEGATIONS.contains(&token.word.as_str());
                    let is_amount = token.amount.is_some_and(|it| token.is_money || it >= 100.into() && !is_year);
                    amounts.extend(is_amount.then_some(at - 1));
                    sentence.rest.push(token.word.clone());
                }
            }
            after_account = false;
        }
        let has = |cues: &[&str]| sentence.rest.iter().any(|word| cues.contains(&word.as_str()));
        let effective = written.and_then(|written| effective(text, &tokens, written));
        let capitalises = sentence.rest.iter().any(|word| word.starts_with("capitali") || word == "capex")
            || tokens.windows(2).any(|pair| pair[0].word == "fixed" && pair[1].word.starts_with("asset"));
        // An amount in brackets beside a vendor's name describes the deal.
        amounts.retain(|at| sentence.vendors.is_empty() || !is_bracketed(&text[..tokens[*at].offset]));
        let limit = limit(text, &tokens, &amounts, capitalises);
        let cites_one_bill =
            has(&ONE_BILL) || sentence.rest.iter().any(|word| word.contains(|c: char| c.is_ascii_digit()));
        let opens_with_yes = sentence.rest.first().is_some_and(|word| ASSENT.contains(&word.as_str()));
        Sentence {
            limit,
            changes: has(&CHANGES) || capitalises,
            one_off: has(&ONE_OFF) && cites_one_bill && !has(&FORWARD) && effective.is_none() && limit.is_none(),
            assents: opens_with_yes || has(&ASSENT) && !has(&DISSENT),
            dissents: has(&DISSENT)
                && !(opens_with_yes && sentence.to.is_empty() && !has(&["keep", "leave", "stay", "stays"])),
            capitalises,
            effective,
            ..sentence
        }
    }
}

fn is_bracketed(before: &str) -> bool {
    before.rfind('(') > before.rfind(')')
}

/// The amount, among those at `amounts`, that the sentence compares with, and whether it speaks of what lies above.
fn limit(text: &str, tokens: &[Token], amounts: &[usize], capitalises: bool) -> Option<(Decimal, bool)> {
    let compared = |&at: &usize| {
        let (token, word) = (&tokens[at], |at: usize| tokens.get(at).map_or("", |token| token.word.as_str()));
        let reach = if token.is_money { COMPARISON_REACH } else { 2 };
        let near = |cues: &[&str]| (at.saturating_sub(reach)..=at + reach).any(|at| cues.contains(&word(at)));
        let has_plus = text.get(token.offset + token.word.len()..).is_some_and(|rest| rest.starts_with('+'));
        let follows = |cue| token.is_money && at > 0 && word(at - 1) == cue;
        let is_a_limit = token.is_money && tokens.iter().any(|it| it.word == "limit" || it.word == "threshold");
        let above =
            is_a_limit || near(&ABOVE) || has_plus || follows("from") || (word(at + 1), word(at + 2)) == ("and", "up");
        let is_compared = above || near(&BELOW) || capitalises;
        // In `from 5,000 to 2,500` the second is the one that holds.
        is_compared.then_some((
            (token.is_money, follows("to") && word(at.saturating_sub(2)) != "up"),
            token.amount?,
            above || !near(&BELOW),
        ))
    };
    amounts.iter().rev().filter_map(compared).max_by_key(|(rank, ..)| *rank).map(|(_, amount, above)| (amount, above))
}

fn is_cue(word: &str) -> bool {
    let lists: [&[&str]; 6] = [&NEGATIONS, &CHANGES, &FORWARD, &STARTS, &ABOVE, &ASSENT];
    lists.iter().any(|list| list.contains(&word)) || month_number(word).is_some()
}

struct Token {
    word: Text,
    /// Where it starts in the sentence.
    offset: usize,
    opens_clause: bool,
    amount: Option<Decimal>,
    /// Written with a currency sign, a thousands mark or a `k`, so it is no account code.
    is_money: bool,
}

fn tokens(text: &str) -> Vec<Token> {
    let (mut tokens, mut offset, mut opens_clause, mut signed) = (Vec::new(), 0, false, false);
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let in_number = |at: usize| {
            first.is_ascii_digit()
                && rest[at..].starts_with([',', '.'])
                && rest[at + 1..].starts_with(|c: char| c.is_ascii_digit())
        };
        let end = rest
            .char_indices()
            .find(|&(at, c)| !c.is_alphanumeric() && !in_number(at))
            .map_or(rest.len(), |(at, _)| at);
        let word = Text::from_str_to_lowercase(&rest[..end.max(first.len_utf8())]);
        if end > 0 || "<>≤≥".contains(first) {
            let (digits, scale) = word.strip_suffix('k').map_or((word.as_str(), 1), |digits| (digits, 1000));
            let amount = digits.replace(',', "").parse::<Decimal>().ok().map(|it| it.saturating_mul(scale.into()));
            let is_money = amount.is_some() && (signed || scale > 1 || word.contains(','));
            tokens.push(Token {
                opens_clause: opens_clause || word == "but",
                offset,
                amount,
                is_money,
                word: word.clone(),
            });
            (opens_clause, signed) = (false, ["usd", "eur", "gbp"].contains(&word.as_str()));
        }
        opens_clause |= ",;:(".contains(first);
        signed |= "$£€¥".contains(first);
        offset += end.max(first.len_utf8());
    }
    tokens
}

/// The day from which a sentence applies, where it says.
fn effective(text: &str, tokens: &[Token], written: Date) -> Option<Date> {
    let starts = (0..tokens.len()).filter(|&at| STARTS.contains(&tokens[at].word.as_str()));
    let onward = (1..tokens.len()).filter(|&at| tokens[at].word.starts_with("onward")).map(|at| at.saturating_sub(3));
    let is_start = |at: &usize| tokens[*at].word != "of" || at.checked_sub(1).is_some_and(|it| tokens[it].word == "as");
    starts.filter(is_start).chain(onward).find_map(|at| {
        let phrase = &text[tokens[at].offset..tokens.get(at + 5).map_or(text.len(), |token| token.offset)];
        let month = Period::of(written);
        let said: Vec<_> = tokens[at..].iter().take(5).map(|token| token.word.as_str()).collect();
        match dates::read(phrase, month.plus(1).first_day()) {
            Written::Span(first, _) | Written::Day(first) => Some(first),
            _ if said.windows(2).any(|pair| pair == ["next", "month"]) => Some(month.plus(1).first_day()),
            _ => None,
        }
    })
}

/// A note's paragraphs and list items, each as its sentences.
pub fn paragraphs(text: &str) -> Vec<Vec<String>> {
    let mut blocks = vec![String::new()];
    for line in text.lines().map(str::trim) {
        let numbered =
            line.split_once(['.', ')']).is_some_and(|(number, _)| number.len() < 3 && number.parse::<u8>().is_ok());
        if line.is_empty() || numbered || line.starts_with(['-', '*', '•', '|', '#']) {
            blocks.push(String::new());
        }
        blocks.last_mut().into_iter().for_each(|block| block.extend([line, " "]));
    }
    blocks.iter().map(|block| sentences(block)).filter(|sentences| !sentences.is_empty()).collect()
}

fn sentences(block: &str) -> Vec<String> {
    let (mut sentences, mut sentence) = (Vec::new(), Vec::new());
    let mut words = block.split_whitespace().peekable();
    while let Some(word) = words.next() {
        sentence.push(word);
        let stem = word.trim_end_matches('.').to_lowercase();
        let shortened = month_number(&stem).is_some() || ["inc", "ltd", "co", "corp", "acct"].contains(&stem.as_str());
        let runs_on = shortened && words.peek().is_some_and(|next| !next.starts_with(char::is_uppercase));
        if word.ends_with(['.', '!', '?']) && !runs_on || words.peek().is_none() {
            sentences.push(std::mem::take(&mut sentence).join(" "));
        }
    }
    sentences
}
