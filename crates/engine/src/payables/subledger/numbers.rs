//! Bill numbers as people retype them: `INV-1042`, `#001042`, `26/1042`, `1042-A`, `1O42`.

use books::Text;
use smallvec::SmallVec;

/// Words that say nothing of which bill it is.
const FILLERS: &[&str] = &["bill", "copy", "dup", "inv", "invoice", "no", "nr", "re", "ref"];

type Words = SmallVec<[Text; 1]>;

pub struct Number {
    /// All its digits, without leading zeros; its letters if it has no digit.
    pub whole: Text,
    /// What is left without a leading year or series, or without a year or short counter at the end.
    pub core: Option<Text>,
    /// Those before its first digit, and the rest.
    words: [Words; 2],
}

impl Number {
    pub fn of(text: &str) -> Self {
        let text = &with_digits_restored(text);
        let runs: SmallVec<[&str; 4]> = text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
        let words = |text: &str| {
            let words = text.split(|c: char| !c.is_alphabetic()).map(Text::from_str_to_lowercase);
            words.filter(|it| !it.is_empty() && !FILLERS.contains(&it.as_str())).collect::<Words>()
        };
        let (before, after) = text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
        let words = [words(before), words(after)];
        let is_year = |run: &str| run.len() == 4 && run.starts_with("20");
        let joined =
            |runs: &[&str]| runs.iter().flat_map(|run| run.chars()).skip_while(|c| *c == '0').collect::<Text>();
        let core = match runs.as_slice() {
            [] | [_] => None,
            [head @ .., counter]
                if counter.len() <= 2 || is_year(counter) && head[0].len() > 2 && !is_year(head[0]) =>
            {
                Some(joined(head))
            }
            [.., last] => Some(joined(&[last])),
        };
        let whole = if runs.is_empty() { words[0].iter().map(Text::as_str).collect() } else { joined(&runs) };
        Self { whole, core: core.filter(|core| core.len() >= 3), words }
    }

    /// Whether the letters allow two numbers to be one. `1042-A` may be `1042`, but it is not `1042-B`.
    pub fn letters_agree(&self, other: &Self) -> bool {
        let within = |a: &Words, b: &Words| a.iter().all(|word| b.contains(word));
        self.words.iter().zip(&other.words).all(|(a, b)| within(a, b) || within(b, a))
    }

    /// Whether the two differ in nothing but case, punctuation, leading zeros and filler.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.whole, &self.words) == (&other.whole, &other.words)
    }
}

/// Letters between digits that were keyed or scanned for the digit that they look like.
fn with_digits_restored(text: &str) -> Text {
    let (mut restored, mut rest) = (Text::default(), text);
    while let Some(digit) = rest.find(|c: char| c.is_ascii_digit()) {
        restored.push_str(&rest[..=digit]);
        rest = &rest[digit + 1..];
        let after = rest.trim_start_matches(['O', 'o', 'I', 'l']);
        if after.starts_with(|c: char| c.is_ascii_digit()) {
            restored.extend(rest[..rest.len() - after.len()].chars().map(|c| if "Oo".contains(c) { '0' } else { '1' }));
            rest = after;
        }
    }
    restored + rest
}
