//! The words that files use for balances, totals, states and sides. They are data: see `words.txt`.

use std::sync::LazyLock;

use books::Text;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

macro_rules! words {
    ($($(#[$doc:meta])* $word:ident,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Word { $($(#[$doc])* $word),+ }

        const NAMES: &[&str] = &[$(stringify!($word)),+];
    };
}

words! {
    Opening,
    Closing,
    /// A balance that does not say of when.
    Balance,
    Total,
    /// Pending, declined or cancelled.
    Unbooked,
    Debit,
    Credit,
    CardPayment,
    LedgerTitle,
    AccountNumber,
    Asset,
    Liability,
    Equity,
    Income,
    Expense,
    /// Adds nothing to a label, as in "balance as of".
    Filler,
}

/// The longest phrase, in words.
const MAX_WORDS: usize = 5;

static WORDS: LazyLock<FxHashMap<Text, u32>> = LazyLock::new(|| {
    let mut words = FxHashMap::default();
    for (name, phrases) in entries(include_str!("words.txt")) {
        let word = NAMES.iter().position(|known| *known == name).expect("words.txt names known words");
        phrases.for_each(|phrase| *words.entry(fold(phrase)).or_default() |= 1 << word);
    }
    words
});

/// The lines of a data file, each `name: phrase | phrase`.
pub fn entries(data: &'static str) -> impl Iterator<Item = (&'static str, impl Iterator<Item = &'static str>)> {
    let lines = data.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(':'));
    lines.map(|(name, phrases)| (name, phrases.split('|').map(str::trim)))
}

/// Letters and digits only, in lower case and without accents.
pub fn fold(text: &str) -> Text {
    if text.is_ascii() {
        return text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    }
    text.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The runs of letters in a text.
pub fn split(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    let is_accent = |c: char| ('\u{300}'..'\u{370}').contains(&c);
    text.split(move |c: char| !c.is_alphabetic() && !is_accent(c)).filter(|word| !word.is_empty())
}

impl Word {
    fn has(self, folded: &str) -> bool {
        WORDS.get(folded).is_some_and(|words| words >> self as u32 & 1 == 1)
    }

    /// Whether the text is one of this word's phrases and no more.
    pub fn is(self, text: &str) -> bool {
        text.len() <= 40 && self.has(&fold(text))
    }

    /// How many of `words` the longest of this word's phrases at their start takes.
    fn reach<'a>(self, words: impl Iterator<Item = &'a str>) -> Option<usize> {
        let mut phrase = Text::default();
        let found = words.take(MAX_WORDS).zip(1..).filter(|(word, _)| {
            phrase.push_str(&fold(word));
            self.has(&phrase)
        });
        found.last().map(|(_, count)| count)
    }

    pub fn starts(self, text: &str) -> bool {
        self.reach(split(text)).is_some()
    }

    /// Whether the text is one of this word's phrases, with nothing after it but a date or a currency.
    pub fn labels(self, text: &str) -> bool {
        let idle = |word: &str| {
            Word::Filler.is(word) || crate::value::date::month(word).is_some() || crate::value::currency(word).is_some()
        };
        self.reach(split(text)).is_some_and(|count| split(text).skip(count).all(idle))
    }

    /// Whether one of this word's phrases stands among the text's first 40 words.
    pub fn is_in(self, text: &str) -> bool {
        let words: Vec<_> = split(text).take(40).collect();
        (0..words.len()).any(|start| self.reach(words[start..].iter().copied()).is_some())
    }
}

/// A quick test that rules out most texts as labels of a balance or a total.
pub fn may_be_label(text: &str) -> bool {
    /// The first eight bytes of a text's letters, and a mask of as many bytes.
    fn start(text: &str) -> (u64, u64) {
        let letters =
            text.bytes().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()).take(8).zip((0..).step_by(8));
        letters.fold((0, 0), |(start, mask), (letter, shift)| {
            (start | u64::from(letter.to_ascii_lowercase()) << shift, mask | 0xff << shift)
        })
    }
    /// The starts of the phrases, under their first two bytes.
    static STARTS: LazyLock<FxHashMap<u16, Vec<(u64, u64)>>> = LazyLock::new(|| {
        let (labels, mut starts) =
            ([Word::Opening, Word::Closing, Word::Balance, Word::Total], FxHashMap::<_, Vec<_>>::default());
        for phrase in
            WORDS.keys().filter(|phrase| labels.iter().any(|word| word.has(phrase))).map(|phrase| start(phrase))
        {
            starts.entry(phrase.0 as u16).or_default().push(phrase);
        }
        starts
    });
    let (own, _) = if text.is_ascii() { start(text) } else { start(&fold(text)) };
    text.len() <= 60
        && STARTS.get(&(own as u16)).is_some_and(|starts| starts.iter().any(|(start, mask)| own & mask == *start))
}
