//! The journal entries that tieout drafts, and the marker by which it knows them again.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Money, Period, Text, short_code};

/// The name of an item. It is the same from run to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId([u8; Self::LENGTH]);

impl ItemId {
    /// 40 bits: among 10,000 items, two share a name about once in 20,000 closes.
    const LENGTH: usize = 8;

    pub fn of(control: &str, subject: &str) -> Self {
        short_code([control, subject], Self::LENGTH).parse().expect("a short code is an item id")
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("item ids are ASCII")
    }
}

impl FromStr for ItemId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match <[u8; Self::LENGTH]>::try_from(text.as_bytes()) {
            Ok(id) if id.iter().all(u8::is_ascii_alphanumeric) => Ok(Self(id.map(|byte| byte.to_ascii_uppercase()))),
            _ => Err(format!("`{text}` is not an item id, which has {} letters and digits", Self::LENGTH)),
        }
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

crate::money::serde_as_text!(ItemId);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EntryLine {
    pub account: Text,
    /// In the company's currency; a debit is positive.
    pub amount: Money,
    /// The same amount in the currency of a foreign bank account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foreign: Option<Money>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub department: Text,
}

impl EntryLine {
    pub fn new(account: &str, amount: Money) -> Self {
        Self { account: account.into(), amount, foreign: None, department: Text::default() }
    }

    /// The line that cancels this one.
    pub fn reversed(&self) -> Self {
        Self { amount: -self.amount, foreign: self.foreign.map(|amount| -amount), ..self.clone() }
    }
}

/// A journal entry for one month.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub period: Period,
    pub lines: Vec<EntryLine>,
}

impl Entry {
    /// Debits `debit` and credits `credit` with `amount`; a negative amount goes the other way.
    pub fn between(period: Period, debit: &str, credit: &str, amount: Money) -> Self {
        let mut lines = vec![EntryLine::new(debit, amount), EntryLine::new(credit, -amount)];
        lines.sort_by_key(|line| line.amount.is_negative());
        Self { period, lines }
    }

    pub fn reversed_in(&self, period: Period) -> Self {
        Self { period, lines: self.lines.iter().map(EntryLine::reversed).collect() }
    }

    pub fn balances(&self) -> bool {
        self.lines.iter().map(|line| line.amount.minor()).sum::<i128>() == 0
    }
}

/// The text that ties an exported entry to its item: `TIEOUT-7KQ2M9XD`.
///
/// Suffixes tell an item's entries apart: `-A1` after the item was undone once, `-S1` for its first later entry
/// (an accrual's reversal), and `-U` for the entry that undoes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Marker {
    pub item: ItemId,
    pub attempt: u32,
    pub step: u32,
    pub undoes: bool,
}

impl Marker {
    const PREFIX: &str = "TIEOUT-";

    /// The marker in the 21 characters of a QuickBooks journal number. A longer one goes without its prefix.
    pub fn number(self) -> String {
        let whole = self.to_string();
        if whole.len() <= 21 { whole } else { whole[Self::PREFIX.len()..].to_owned() }
    }

    /// A memo that starts with the marker, where no system's length limit cuts it off.
    pub fn before(self, memo: &str) -> String {
        format!("{self} {memo}").chars().take(250).collect()
    }

    /// The first marker that stands anywhere in `text`.
    #[inline]
    pub fn find(text: &str) -> Option<Self> {
        if text.len() < Self::PREFIX.len() + ItemId::LENGTH
            || !text.as_bytes().contains(&b'-')
            || !text.contains(Self::PREFIX)
        {
            return None; // far quicker than splitting, and nearly every line ends here
        }
        let (_, rest) = text.split_once(Self::PREFIX)?;
        let mut parts = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next()?.split('-');
        let mut marker = Self { item: parts.next()?.parse().ok()?, attempt: 0, step: 0, undoes: false };
        for part in parts {
            match part.split_at_checked(1) {
                Some(("A", number)) => marker.attempt = number.parse().ok()?,
                Some(("S", number)) => marker.step = number.parse().ok()?,
                Some(("U", "")) => marker.undoes = true,
                _ => break,
            }
        }
        Some(marker)
    }
}

impl crate::LedgerLine {
    /// The marker of the tieout entry that this line came from.
    #[inline]
    pub fn marker(&self) -> Option<Marker> {
        [&self.reference, &self.memo, &self.entry].into_iter().find_map(|text| Marker::find(text))
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", Self::PREFIX, self.item)?;
        if self.attempt > 0 {
            write!(f, "-A{}", self.attempt)?;
        }
        if self.step > 0 {
            write!(f, "-S{}", self.step)?;
        }
        f.write_str(if self.undoes { "-U" } else { "" })
    }
}

impl FromStr for Marker {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::find(text).ok_or_else(|| format!("`{text}` is not a marker"))
    }
}

crate::money::serde_as_text!(Marker);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_is_found_inside_any_memo() {
        let item = ItemId::of("bank", "B7");
        for (attempt, step, undoes) in [(0, 0, false), (2, 0, false), (0, 11, true), (1, 1, true)] {
            let marker = Marker { item, attempt, step, undoes };
            assert_eq!(Marker::find(&format!("Imported: fee [{marker}] - March")), Some(marker));
        }
        assert_eq!(Marker::find("TIEOUT-licence"), None);
    }
}
