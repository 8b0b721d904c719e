//! Exact amounts of one currency.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::ops::{Add, AddAssign, Neg, Sub, SubAssign};
use std::str::FromStr;

use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Text, format_text};

/// An ISO 4217 currency.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Currency {
    code: [u8; 3],
    decimals: u8,
}

impl Currency {
    /// The currency of files that name none. It has two decimals.
    pub const UNSTATED: Self = Self { code: *b"XXX", decimals: 2 };

    pub fn code(&self) -> &str {
        str::from_utf8(&self.code).expect("currency codes are ASCII")
    }

    pub fn decimals(self) -> u32 {
        self.decimals.into()
    }
}

impl Default for Currency {
    fn default() -> Self {
        Self::UNSTATED
    }
}

impl FromStr for Currency {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unknown = || format!("`{text}` is not a currency code such as USD or EUR");
        let mut code: [u8; 3] = text.trim().as_bytes().try_into().map_err(|_| unknown())?;
        code.make_ascii_uppercase();
        let listed = str::from_utf8(&code).ok().and_then(iso_currency::Currency::from_code).ok_or_else(unknown)?;
        Ok(Self { code, decimals: listed.exponent().map_or(2, |decimals| decimals as u8) })
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.code())
    }
}

/// Whole minor units of a currency.
///
/// Adding or ordering amounts of two currencies is a bug and panics in every build, so code that meets
/// several currencies groups or converts them first. 128 bits hold any sum of amounts that a reader accepts.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(C, packed(4))]
pub struct Money {
    minor: i128,
    currency: Currency,
}

impl Money {
    pub fn from_minor(minor: i128, currency: Currency) -> Self {
        Self { minor, currency }
    }

    pub fn zero(currency: Currency) -> Self {
        Self { minor: 0, currency }
    }

    /// The amount, unless it has a fraction of the currency's minor unit.
    #[inline]
    pub fn exact(amount: Decimal, currency: Currency) -> Option<Self> {
        if amount.scale() == currency.decimals() {
            return Some(Self { minor: amount.mantissa(), currency });
        }
        let amount = if amount.scale() > currency.decimals() { amount.normalize() } else { amount };
        let missing = currency.decimals().checked_sub(amount.scale())?;
        Some(Self { minor: amount.mantissa() * 10_i128.pow(missing), currency })
    }

    /// The amount rounded to the minor unit, halves away from zero. This is the only rounding rule in tieout.
    #[inline]
    pub fn rounded(amount: Decimal, currency: Currency) -> Self {
        let whole = || amount.round_dp_with_strategy(currency.decimals(), RoundingStrategy::MidpointAwayFromZero);
        Self::exact(amount, currency)
            .or_else(|| Self::exact(whole(), currency))
            .expect("a rounded amount has no fraction left")
    }

    pub fn total(currency: Currency, amounts: impl IntoIterator<Item = Money>) -> Self {
        amounts.into_iter().fold(Self::zero(currency), Add::add)
    }

    /// This amount in another currency, at `rate` units of it for one of these.
    pub fn converted(self, rate: Decimal, to: Currency) -> Self {
        Self::rounded(self.decimal().saturating_mul(rate), to)
    }

    pub fn decimal(self) -> Decimal {
        let beyond = if self.is_negative() { Decimal::MIN } else { Decimal::MAX };
        Decimal::try_from_i128_with_scale(self.minor, self.currency.decimals()).unwrap_or(beyond)
    }

    pub fn minor(self) -> i128 {
        self.minor
    }

    pub fn currency(self) -> Currency {
        self.currency
    }

    pub fn abs(self) -> Self {
        Self { minor: self.minor.abs(), ..self }
    }

    pub fn is_zero(self) -> bool {
        self.minor == 0
    }

    pub fn is_positive(self) -> bool {
        self.minor > 0
    }

    pub fn is_negative(self) -> bool {
        self.minor < 0
    }

    /// The amount as files and JSON hold it: `-1234.50`. `Display` writes it for people: `-1,234.50`.
    pub fn plain(self) -> Text {
        let (sign, decimals) = (if self.is_negative() { "-" } else { "" }, self.currency.decimals() as usize);
        let mut text = format_text!("{sign}{:01$}", self.minor().unsigned_abs(), decimals + 1);
        if decimals > 0 {
            text.insert(text.len() - decimals, '.');
        }
        text
    }

    #[track_caller]
    #[inline]
    fn minor_beside(self, other: Self) -> i128 {
        assert!(self.currency == other.currency, "mixed {} with {}", self.currency, other.currency);
        self.minor
    }
}

impl Add for Money {
    type Output = Self;

    #[track_caller]
    #[inline]
    fn add(self, other: Self) -> Self {
        Self { minor: self.minor_beside(other) + other.minor, ..self }
    }
}

impl Sub for Money {
    type Output = Self;

    #[track_caller]
    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Neg for Money {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { minor: -self.minor, ..self }
    }
}

impl AddAssign for Money {
    #[track_caller]
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Money {
    #[track_caller]
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Ord for Money {
    #[track_caller]
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.minor_beside(*other).cmp(&other.minor())
    }
}

impl PartialOrd for Money {
    #[track_caller]
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let digits = self.abs().plain();
        let whole = digits.find('.').unwrap_or(digits.len());
        let mut shown = Text::new(if self.is_negative() { "-" } else { "" });
        for (place, digit) in digits.char_indices() {
            if place > 0 && place < whole && (whole - place).is_multiple_of(3) {
                shown.write_char(',')?;
            }
            shown.write_char(digit)?;
        }
        f.pad(&shown)
    }
}

impl fmt::Debug for Money {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.plain(), self.currency)
    }
}

impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.plain())
    }
}

impl fmt::Debug for Currency {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.code())
    }
}

/// Serialises a type as its `Display` text and reads it back with `FromStr`.
macro_rules! serde_as_text {
    ($name:ty) => {
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Text::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;

serde_as_text!(Currency);

#[cfg(test)]
mod tests {
    use super::*;

    fn money(amount: &str, currency: &str) -> Money {
        Money::rounded(amount.parse().unwrap(), currency.parse().unwrap())
    }

    #[test]
    fn halves_round_away_from_zero_at_the_currencys_minor_unit() {
        assert_eq!(money("0.125", "USD").plain(), "0.13");
        assert_eq!(money("-0.125", "usd").plain(), "-0.13");
        assert_eq!(money("1234.5", "JPY").plain(), "1235");
        assert_eq!(money("1.5", "KWD").plain(), "1.500");
    }

    #[test]
    fn the_plain_form_is_the_decimals_own() {
        for currency in ["JPY", "USD", "KWD"].map(|code| code.parse().unwrap()) {
            for amount in [0, 5, -5, 100, -1000, 123_456_789].map(|minor| Money::from_minor(minor, currency)) {
                assert_eq!(amount.plain(), amount.decimal().to_string());
            }
        }
    }

    #[test]
    fn a_fraction_of_a_cent_is_not_exact() {
        let exact = |text: &str| Money::exact(text.parse().unwrap(), Currency::UNSTATED).map(Money::minor);
        assert_eq!((exact("1.2300"), exact("7"), exact("1.231")), (Some(123), Some(700), None));
    }

    #[test]
    fn people_see_thousands() {
        assert_eq!(money("-1234567.5", "EUR").to_string(), "-1,234,567.50");
        assert_eq!(format!("{:>8}", money("999", "EUR")), "  999.00");
    }

    #[test]
    #[should_panic(expected = "mixed USD with EUR")]
    fn currencies_do_not_mix() {
        let _ = money("1", "USD") + money("1", "EUR");
    }
}
