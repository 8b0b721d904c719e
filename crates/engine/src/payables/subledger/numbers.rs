//! Bill numbers as people retype them: `INV-1042`, `#001042`, `26/1042`, `1042-A`.

use books::Text;
use smallvec::SmallVec;

/// Words that say nothing of which bill it is.
const FILLERS: &[&str] = &["bill", "copy", "dup", "inv", "invoice", "no", "nr", "re", "ref"];

pub struct Number {
    /// All its digits, without leading zeros; its letters if it has no digit.
    pub whole: Text,
    /// What is left without a leading year or series, or without a short counter at the end.
    pub core: Option<Text>,
    words: SmallVec<[Text; 2]>,
}

impl Number {
    pub fn of(text: &str) -> Self {
        let runs: SmallVec<[&str; 4]> = text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
        let words = text.split(|c: char| !c.is_alphabetic()).map(Text::from_str_to_lowercase);
        let words: SmallVec<[Text; 2]> = words.filter(|it| !it.is_empty() && !FILLERS.contains(&it.as_str())).collect();
        let joined =
            |runs: &[&str]| runs.iter().flat_map(|run| run.chars()).skip_while(|c| *c == '0').collect::<Text>();
        let core = match runs.as_slice() {
            [] | [_] => None,
            [head @ .., counter] if counter.len() <= 2 => Some(joined(head)),
            [.., last] => Some(joined(&[last])),
        };
        let whole = if runs.is_empty() { words.iter().map(Text::as_str).collect() } else { joined(&runs) };
        Self { whole, core: core.filter(|core| core.len() >= 3), words }
    }

    /// Whether the letters allow two numbers to be one. `1042-A` may be `1042`, but it is not `1042-B`.
    pub fn letters_agree(&self, other: &Self) -> bool {
        let within = |a: &Self, b: &Self| a.words.iter().all(|word| b.words.contains(word));
        within(self, other) || within(other, self)
    }

    /// Whether the two differ in nothing but case, punctuation, leading zeros and filler.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.whole, &self.words) == (&other.whole, &other.words)
    }
}
