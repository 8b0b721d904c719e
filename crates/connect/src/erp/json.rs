//! Replies as JSON in which every number keeps its digits.

use std::collections::BTreeMap;

use books::{Currency, Date, Decimal, Money, Text};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Error, Result};

const MOST_DEPTH: usize = 32;

/// Numbers become strings, so no amount passes through a float.
pub fn parse(bytes: &[u8]) -> Option<Value> {
    exact(serde_json::from_slice(bytes).ok()?, MOST_DEPTH)
}

fn exact(raw: &RawValue, depth: usize) -> Option<Value> {
    let (text, depth) = (raw.get(), depth.checked_sub(1)?);
    match text.bytes().next()? {
        b'{' => {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
            fields.into_iter().map(|(key, raw)| Some((key, exact(raw, depth)?))).collect()
        }
        b'[' => serde_json::from_str::<Vec<&RawValue>>(text).ok()?.into_iter().map(|raw| exact(raw, depth)).collect(),
        b'-' | b'0'..=b'9' => Some(text.into()),
        _ => serde_json::from_str(text).ok(),
    }
}

/// An amount as a JSON number, unless writing it would change it.
pub fn number(amount: Money) -> std::result::Result<Value, String> {
    let value = amount.plain().parse::<Value>().ok().filter(|it| it.to_string().parse() == Ok(amount.decimal()));
    value.ok_or_else(|| format!("{amount} has more digits than the ERP takes"))
}

/// Reads a field of a parsed reply. What is absent is empty or zero, as these systems leave such fields out.
pub trait Field {
    fn str(&self) -> &str;

    fn rows(&self) -> &[Value];

    fn text(&self) -> Text {
        self.str().into()
    }

    fn decimal(&self) -> Result<Option<Decimal>> {
        let text = self.str();
        let read =
            || text.parse().or_else(|_| Decimal::from_scientific(text)).map_err(|_| unreadable(text, "a number"));
        (!text.is_empty()).then(read).transpose()
    }

    fn money(&self, currency: Currency) -> Result<Money> {
        Ok(Money::rounded(self.decimal()?.unwrap_or_default(), currency))
    }

    fn currency(&self, otherwise: Currency) -> Result<Currency> {
        if self.str().is_empty() { Ok(otherwise) } else { self.str().parse().map_err(Error) }
    }

    /// `2026-03-31`, with or without a time, or Xero's `/Date(1774915200000+0000)/`.
    fn date(&self) -> Result<Date> {
        let text = self.str();
        let read = || match text.strip_prefix("/Date(") {
            Some(rest) => {
                let end = rest.get(1..)?.find(|c: char| !c.is_ascii_digit())? + 1;
                let moment = jiff::Timestamp::from_millisecond(rest[..end].parse().ok()?).ok()?;
                Some(jiff::tz::Offset::UTC.to_datetime(moment).date())
            }
            None => text.get(..10)?.parse().ok(),
        };
        read().filter(|date| date.year() >= 1000).ok_or_else(|| unreadable(text, "a date"))
    }

    fn optional_date(&self) -> Result<Option<Date>> {
        (!self.str().is_empty()).then(|| self.date()).transpose()
    }
}

impl Field for Value {
    fn str(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn rows(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }
}

/// The list that a reply must hold. Its absence must not be read as "there are none".
pub fn list(mut reply: Value, name: &str) -> Result<Vec<Value>> {
    match reply.get_mut(name).map(Value::take) {
        Some(Value::Array(rows)) => Ok(rows),
        _ => Err(Error(format!("the ERP's reply has no list of {name}"))),
    }
}

fn unreadable(text: &str, expected: &str) -> Error {
    Error(format!("the ERP sent {:?} where {expected} belongs", text.chars().take(60).collect::<String>()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_keep_every_digit_both_ways() {
        let reply = parse(br#"{"a": [90071992547409.93, -1.5E3, ".50"], "d": "/Date(1774915200000+0000)/"}"#).unwrap();
        let amounts: Vec<_> = reply["a"].rows().iter().map(|it| it.money(Currency::UNSTATED).unwrap()).collect();
        assert_eq!(amounts.iter().map(|it| it.plain()).collect::<Vec<_>>(), ["90071992547409.93", "-1500.00", "0.50"]);
        assert_eq!(reply["d"].date().unwrap().to_string(), "2026-03-31");
        assert_eq!(number(amounts[2]).unwrap().to_string(), "0.5");
        assert!(number(Money::from_minor(1_234_567_890_123_456_789, Currency::UNSTATED)).is_err());
        assert!(parse(("[".repeat(9999) + &"]".repeat(9999)).as_bytes()).is_none());
    }
}
