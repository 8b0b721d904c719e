//! Accounting months and day counts.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, date};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Text;

/// A calendar month.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Period {
    months_since_year_zero: i32,
}

impl Period {
    #[inline]
    pub fn of(day: Date) -> Self {
        Self { months_since_year_zero: i32::from(day.year()) * 12 + i32::from(day.month()) - 1 }
    }

    pub fn first_day(self) -> Date {
        date((self.months_since_year_zero / 12) as i16, (self.months_since_year_zero % 12 + 1) as i8, 1)
    }

    pub fn last_day(self) -> Date {
        self.first_day().last_of_month()
    }

    pub fn contains(self, day: Date) -> bool {
        Self::of(day) == self
    }

    /// The month `months` later, or earlier when negative. It stops at the calendar's ends.
    pub fn plus(self, months: i32) -> Self {
        Self { months_since_year_zero: (self.months_since_year_zero + months).clamp(0, 9999 * 12 + 11) }
    }

    pub fn months_since(self, earlier: Self) -> i32 {
        self.months_since_year_zero - earlier.months_since_year_zero
    }

    /// This month and each one up to and including `last`.
    pub fn through(self, last: Self) -> impl DoubleEndedIterator<Item = Self> {
        (0..=last.months_since(self)).map(move |months| self.plus(months))
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (year, month) = text.split_once('-').unwrap_or_default();
        let first = || Date::new(year.parse().ok().filter(|year| *year >= 1000)?, month.parse().ok()?, 1).ok();
        first().map(Self::of).ok_or_else(|| format!("`{text}` is not a month; write it as 2026-03"))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let first = self.first_day();
        write!(f, "{:04}-{:02}", first.year(), first.month())
    }
}

impl fmt::Debug for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

crate::money::serde_as_text!(Period);

/// Days since Monday 5 January 1970, for quick arithmetic on dates.
#[inline]
pub fn day_number(day: Date) -> i32 {
    // Years start in March here, so that a leap day comes last.
    let (month, year) = ((i32::from(day.month()) + 9) % 12, i32::from(day.year()) - i32::from(day.month() < 3));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (month * 153 + 2) / 5 + i32::from(day.day()) - 719_473
}

/// Weekdays after `from`, up to and including `to`. Public holidays count as business days.
pub fn business_days_between(from: Date, to: Date) -> i32 {
    let weekdays_through = |day: i32| day.div_euclid(7) * 5 + (day.rem_euclid(7) + 1).min(5);
    weekdays_through(day_number(to)) - weekdays_through(day_number(from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn months_parse_and_roll_over_the_year() {
        let december: Period = "2023-12".parse().unwrap();
        assert_eq!(december.plus(2).last_day(), date(2024, 2, 29));
        assert_eq!(
            december.through(december.plus(1)).map(|p| p.to_string()).collect::<Vec<_>>(),
            ["2023-12", "2024-01"]
        );
        assert!(["2026-13", "26-01", "March", "2026-01-05"].iter().all(|text| text.parse::<Period>().is_err()));
    }

    #[test]
    fn day_numbers_agree_with_the_calendar() {
        for day in date(1890, 1, 1).series(jiff::Span::new().days(13)).take(8000).chain([Date::MIN, Date::MAX]) {
            assert_eq!(i64::from(day_number(day)), day.duration_since(date(1970, 1, 5)).as_hours() / 24, "{day}");
        }
    }

    #[test]
    fn weekends_are_not_business_days() {
        let friday = date(2026, 1, 30);
        assert_eq!(business_days_between(friday, date(2026, 2, 1)), 0);
        assert_eq!(business_days_between(friday, date(2026, 2, 2)), 1);
        assert_eq!(business_days_between(date(2026, 1, 24), friday), 5);
    }
}
