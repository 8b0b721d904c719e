//! Finds any figure in a model's prose that its source does not hold.

use books::Decimal;
use rustc_hash::FxHashSet;

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

#[derive(PartialEq, Eq, Hash)]
enum Figure {
    Exact(Decimal),
    /// `1.2m`: the digits and their scale. It stands for whatever rounds to it.
    Scaled(Decimal, Decimal),
    /// A date, an id or a percentage, which must be copied.
    Verbatim(String),
}

pub struct Figures(FxHashSet<Figure>);

fn scale(word: &str) -> Option<Decimal> {
    Some(Decimal::from(match word {
        "dozen" => 12,
        "hundred" => 100,
        "k" | "thousand" => 1_000,
        "m" | "mm" | "mn" | "million" => 1_000_000,
        "b" | "bn" | "billion" => 1_000_000_000,
        _ => return None,
    }))
}

fn spelled(word: &str) -> Option<Decimal> {
    let place = |list: &str| list.split(' ').position(|it| it == word);
    place(UNITS).or(place(TENS).map(|tens| 20 + 10 * tens)).map(Decimal::from)
}

fn figures(text: &str) -> Vec<Figure> {
    let text = crate::guard::normalised(text).to_lowercase().replace(" percent", "%").replace("no one", "nobody");
    let pieces =
        text.split(|c: char| !c.is_alphanumeric() && !",.-%".contains(c)).map(|it| it.trim_matches([',', '.', '-']));
    let pieces = pieces.flat_map(|it| it.split(move |c| c == '-' && !it.contains(char::is_numeric)));
    let mut words = pieces.filter(|it| !it.is_empty()).peekable();
    let mut found = Vec::new();
    while let Some(word) = words.next() {
        let number = word.trim_end_matches(char::is_alphabetic);
        let suffix = &word[number.len()..];
        if let Ok(digits) = number.replace(',', "").parse::<Decimal>() {
            let named = scale(suffix).or_else(|| scale(words.next_if(|next| scale(next).is_some())?));
            found.push(named.map_or(Figure::Exact(digits), |scale| Figure::Scaled(digits, scale)));
        } else if word.contains(char::is_numeric)
            || word.strip_suffix('%').and_then(spelled).is_some()
            || word.len() > 4 && word.strip_suffix('s').and_then(scale).is_some()
        {
            found.push(Figure::Verbatim(word.to_owned()));
        } else if let Some(first) = spelled(word).or(scale(word).filter(|_| word.len() > 2)) {
            let (mut total, mut group) = (Decimal::ZERO, first);
            while let Some(next) = words.next_if(|it| {
                spelled(it).or(scale(it)).is_some() || *it == "and" && total.saturating_add(group) >= 100.into()
            }) {
                match scale(next) {
                    Some(scale) if scale < 1000.into() => group = group.saturating_mul(scale),
                    Some(scale) => (total, group) = (total.saturating_add(group.saturating_mul(scale)), Decimal::ZERO),
                    None => group = group.saturating_add(spelled(next).unwrap_or_default()),
                }
            }
            found.push(Figure::Exact(total.saturating_add(group)));
        }
    }
    found
}

impl Figures {
    pub fn of(source: &str) -> Self {
        let mut all = figures(source);
        // A date may be told as `31 March 2026`.
        let dates = all
            .iter()
            .filter_map(|it| if let Figure::Verbatim(text) = it { text.parse::<books::Date>().ok() } else { None });
        let parts: Vec<_> = dates.flat_map(|date| [date.year(), date.day().into()]).collect();
        all.extend(parts.into_iter().map(|part| Figure::Exact(part.into())));
        Self(all.into_iter().collect())
    }

    pub fn counting_to(mut self, most: u32) -> Self {
        self.0.extend((0..=most).map(|count| Figure::Exact(count.into())));
        self
    }

    /// The first figure in `text` that is not one of these. Signs are not compared.
    pub fn stranger(&self, text: &str) -> Option<String> {
        let rounds_to = |digits: Decimal, scale: Decimal| {
            self.0
                .iter()
                .any(|it| matches!(it, Figure::Exact(exact) if (exact / scale).round_dp(digits.scale()) == digits))
        };
        figures(text).into_iter().filter(|figure| !self.0.contains(figure)).find_map(|figure| match figure {
            Figure::Exact(number) => Some(number.to_string()),
            Figure::Scaled(digits, scale) => {
                (!rounds_to(digits, scale)).then(|| digits.saturating_mul(scale).to_string())
            }
            Figure::Verbatim(text) => Some(text),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Figures;

    #[test]
    fn only_the_sources_figures_pass_however_they_are_written() {
        let source = Figures::of("On 2026-01-31 cash was 1,234,567.80, with 23 items, 205 matches and 4,100.00 open.");
        for text in
            ["$1234567.8", "1.2m", "1.23 million", "4.1k", "twenty-three", "two hundred and five", "31 January 2026"]
        {
            assert_eq!(source.stranger(text), None, "{text}");
        }
        for text in
            ["1,234,567.90", "1.3m", "5k", "twenty-four", "two million", "23%", "thousands", "２４", "2026-02-28"]
        {
            assert!(source.stranger(text).is_some(), "{text}");
        }
    }
}
