//! Numbers as banks, ledgers and people write them.

use books::settings::DecimalMark;
use books::{Currency, Decimal, Money};

/// Amounts stay below 10^15, so that sums and products of what is read cannot overflow.
const MAX_WHOLE_DIGITS: u32 = 15;
const MAX_DECIMALS: u32 = 12;
const UNITS: [&str; 16] =
    ["kr", "fr", "sfr", "zł", "kč", "ft", "lei", "rs", "rp", "rm", "r", "tl", "euro", "euros", "руб", "円"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Debit,
    Credit,
}

/// A number whose decimal mark is not settled yet.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figure<'a> {
    digits: &'a str,
    negative: bool,
    /// A `CR` or `DR` beside the digits.
    pub side: Option<Side>,
    /// A currency's sign or code beside the digits.
    pub unit: &'a str,
}

/// The value of digits with at most a minus and a decimal mark, which is what nearly every cell holds.
#[inline(always)]
pub fn plain(text: &str, mark: DecimalMark) -> Option<Decimal> {
    let point = if mark == DecimalMark::Point { b'.' } else { b',' };
    let digits =
        Some(text.strip_prefix('-').unwrap_or(text).as_bytes()).filter(|it| it.len() <= MAX_DECIMALS as usize + 2)?;
    let (mut mantissa, mut decimals) = (0_u64, None);
    for (at, byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => mantissa = mantissa * 10 + u64::from(byte - b'0'),
            _ if *byte == point && at > 0 && decimals.is_none() => decimals = Some(digits.len() - 1 - at),
            _ => return None,
        }
    }
    digits.last()?.is_ascii_digit().then(|| {
        Decimal::from_parts(
            mantissa as u32,
            (mantissa >> 32) as u32,
            0,
            digits.len() < text.len(),
            decimals.unwrap_or(0) as u32,
        )
    })
}

pub fn figure(text: &str) -> Option<Figure<'_>> {
    let bytes = text.as_bytes();
    let mut start = bytes.iter().position(u8::is_ascii_digit)?;
    let end = bytes.iter().rposition(u8::is_ascii_digit)? + 1;
    if text[..start].strip_suffix(['.', ',']).is_some_and(|before| !before.ends_with(char::is_alphabetic)) {
        start -= 1;
    }
    let (before, after) = (&text[..start], &text[end..]);
    let mut figure = Figure { digits: &text[start..end], negative: before == "-", ..Figure::default() };
    if after.is_empty() && (before.is_empty() || figure.negative) {
        return Some(figure);
    }
    // `12.-` is twelve and no cents.
    let after =
        [".--", ",--", ".-", ",-", ".–", ",–"].iter().find_map(|whole| after.strip_prefix(whole)).unwrap_or(after);
    let is_minus = |c: char| matches!(c, '-' | '−' | '–' | '—' | '‐' | '‑' | '－');
    let bracketed = before.contains('(');
    let minuses = before.matches(is_minus).count() + after.matches(is_minus).count();
    if bracketed != after.contains(')') || minuses > 1 {
        return None;
    }
    figure.negative = bracketed || minuses == 1;
    let is_gap = |c: char| is_minus(c) || c.is_whitespace() || "()+'.,\u{200b}\u{200e}\u{200f}".contains(c);
    for word in before.split(is_gap).chain(after.split(is_gap)).filter(|word| !word.is_empty()) {
        match word.to_lowercase().as_str() {
            "cr" | "c" | "h" => figure.side = Some(Side::Credit),
            "dr" | "db" | "d" | "s" | "od" => figure.side = Some(Side::Debit),
            lower if UNITS.contains(&lower) || is_sign(word) || super::currency(word).is_some() => figure.unit = word,
            _ => return None,
        }
    }
    Some(figure)
}

/// `€`, `$`, `US$` and the like.
fn is_sign(word: &str) -> bool {
    let mut rest = word.trim_start_matches(|c: char| c.is_ascii_uppercase()).chars();
    word.len() <= 5 && matches!((rest.next(), rest.next()), (Some('$' | '£' | '¥' | '￥' | '₠'..='⃀'), None))
}

impl Figure<'_> {
    /// The value under this decimal mark, if the other marks then group the digits properly.
    pub fn value(&self, mark: DecimalMark) -> Option<Decimal> {
        let point = if mark == DecimalMark::Point { '.' } else { ',' };
        let (mut mantissa, mut whole, mut run, mut decimals, mut grouping) = (0_i128, 0, 0, None, None);
        for (place, c) in self.digits.char_indices() {
            match (c, &mut decimals) {
                ('0'..='9', Some(MAX_DECIMALS)) => {}
                ('0'..='9', _) => {
                    mantissa = mantissa * 10 + i128::from(c as u8 - b'0');
                    match &mut decimals {
                        Some(decimals) => *decimals += 1,
                        None => (whole, run) = (whole + u32::from(mantissa > 0), run + 1),
                    }
                    if whole > MAX_WHOLE_DIGITS {
                        return None;
                    }
                }
                ('e' | 'E', Some(_)) | ('e' | 'E', None) => return self.scaled(place, mark),
                (_, None) if c == point => decimals = Some(0),
                ('.' | ',' | '\'' | '’' | '`' | ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}', None) => {
                    // Groups of two are India's.
                    let fits = grouping
                        .map_or(mantissa > 0 && run <= 3, |last| last == c && (run == 3 || run == 2 && c == ','));
                    (grouping, run) = (fits.then_some(Some(c))?, 0);
                }
                _ => return None,
            }
        }
        let signed = if self.negative { -mantissa } else { mantissa };
        (grouping.is_none() || run == 3).then(|| Decimal::from_i128_with_scale(signed, decimals.unwrap_or(0)))
    }

    /// A number with an exponent at `place`. A large one is refused: a spreadsheet has dropped its last digits.
    fn scaled(&self, place: usize, mark: DecimalMark) -> Option<Decimal> {
        let exponent = self.digits[place + 1..].parse::<i32>().ok().filter(|power| (-12..=5).contains(power))?;
        let base =
            Self { digits: &self.digits[..place], ..*self }.value(mark).filter(|base| base.abs() < Decimal::TEN)?;
        Some((base * Decimal::new(10_i64.pow(exponent.max(0) as u32), (-exponent).max(0) as u32)).normalize())
    }

    /// The value, unless it depends on the decimal mark, as that of `1.234` does.
    pub fn evident(&self) -> Option<Decimal> {
        match (self.value(DecimalMark::Point), self.value(DecimalMark::Comma)) {
            (Some(point), Some(comma)) => (point == comma).then_some(point),
            (point, comma) => point.or(comma),
        }
    }

    /// The value under either mark, for tests of sign and shape.
    pub fn rough(&self) -> Option<Decimal> {
        self.value(DecimalMark::Point).or_else(|| self.value(DecimalMark::Comma))
    }

    /// The only decimal mark under which this is a number.
    pub fn mark(&self) -> Option<DecimalMark> {
        match (self.value(DecimalMark::Point), self.value(DecimalMark::Comma)) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}

/// The value of any number, for tests of sign and shape.
pub fn rough(text: &str) -> Option<Decimal> {
    figure(text)?.rough()
}

/// The amount, unless it has a fraction of the minor unit beyond the noise of a spreadsheet's arithmetic.
pub fn money(amount: Decimal, currency: Currency) -> Option<Money> {
    Money::exact(amount, currency).or_else(|| Money::exact(amount.round_dp(7), currency))
}

/// Quantities, prices and rates are bounded so that the product of all three cannot overflow.
pub fn is_quantity(value: &Decimal) -> bool {
    value.abs() < Decimal::from(1_000_000_000)
}

pub fn is_price(value: &Decimal) -> bool {
    value.abs() < Decimal::from(100_000_000_000_i64)
}

pub fn is_rate(value: &Decimal) -> bool {
    *value > Decimal::ZERO && *value < Decimal::from(1_000_000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_number_reads_as_its_figure_does() {
        let (mut rng, mut plains) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let text: String = (0..rng.usize(..18))
                .map(|_| rng.choice("0012345678999.,-".chars().collect::<Vec<_>>()).unwrap())
                .collect();
            for mark in [DecimalMark::Point, DecimalMark::Comma] {
                let Some(value) = plain(&text, mark) else { continue };
                assert_eq!(
                    figure(&text).and_then(|it| it.value(mark)).map(|it| it.to_string()),
                    Some(value.to_string()),
                    "{text}"
                );
                plains += 1;
            }
        }
        assert!(plains > 5000);
    }
}
