//! Random counts, days and amounts.

use std::ops::RangeInclusive;

use books::{Date, Period};
use jiff::civil::Weekday;
use rustc_hash::FxHashMap;

use super::{Cents, World};
use crate::style::pick;

/// The sizes of cash line so far, and whether each is kept for one story alone.
#[derive(Default)]
pub struct Amounts(FxHashMap<Cents, bool>);

impl Amounts {
    pub fn note(&mut self, amount: Cents) {
        self.0.entry(amount.abs()).or_insert(false);
    }
}

impl World {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.rng, choices)
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// How often something routine happens, given how often it does in a small company.
    pub fn many(&self, small: usize) -> usize {
        small * self.plan.scale as usize
    }

    /// Each month to close, once for every time that something routine happens in it.
    pub fn routinely(&self, small: usize) -> impl Iterator<Item = Period> + use<> {
        self.each_month(self.many(small))
    }

    /// The same for a fault: once a month in a small company.
    pub fn rarely(&self) -> impl Iterator<Item = Period> + use<> {
        self.each_month(self.many(1).div_ceil(20))
    }

    pub fn each_month(&self, times: usize) -> impl Iterator<Item = Period> + use<> {
        self.plan.periods().flat_map(move |month| std::iter::repeat_n(month, times))
    }

    /// A weekday among `days` of the month, which must span three days or more.
    pub fn day_in(&mut self, month: Period, days: RangeInclusive<i8>) -> Date {
        let first = month.first_day();
        let days = *days.start()..=first.days_in_month().min(*days.end());
        let mut rng = self.rng.fork();
        let mut draws = std::iter::repeat_with(|| jiff::civil::date(first.year(), first.month(), rng.i8(days.clone())));
        draws.find(|day| is_weekday(*day)).expect("the draws never end")
    }

    pub fn day(&mut self, month: Period) -> Date {
        self.day_in(month, 1..=31)
    }

    /// A weekday with at least six more after it in its month.
    pub fn early_day(&mut self, month: Period) -> Date {
        self.day_in(month, 1..=18)
    }

    /// The day that the bank sees what was booked on `date`, some business days later. What is booked before the
    /// first statement also clears before it.
    pub fn lag(&mut self, date: Date, business_days: RangeInclusive<u8>) -> Date {
        let cleared = after(date, self.rng.u8(business_days));
        if Period::of(date) < self.plan.first { cleared.min(self.plan.first.plus(-1).last_day()) } else { cleared }
    }

    /// An everyday amount of 80.00 or more. Another story may have it too, by chance.
    pub fn amount(&mut self) -> Cents {
        let drawn = self.draw_amount();
        self.shared(drawn)
    }

    /// An everyday amount that no other story has.
    pub fn sole_amount(&mut self) -> Cents {
        let drawn = self.draw_amount();
        self.sole(drawn)
    }

    /// `amount`, or a larger one if a story keeps that to itself.
    pub fn shared(&mut self, mut amount: Cents) -> Cents {
        while self.amounts.0.get(&amount) == Some(&true) {
            amount = step_up(amount);
        }
        self.amounts.note(amount);
        amount
    }

    /// `amount`, or a larger one if it is in use, kept for one story.
    pub fn sole(&mut self, mut amount: Cents) -> Cents {
        while !self.keep(amount) {
            amount = step_up(amount);
        }
        amount
    }

    /// Keeps `amount` for one story, unless it is in use.
    pub fn keep(&mut self, amount: Cents) -> bool {
        let free = !self.amounts.0.contains_key(&amount);
        if free {
            self.amounts.0.insert(amount, true);
        }
        free
    }

    fn draw_amount(&mut self) -> Cents {
        let most = self.pick(&[60_000, 250_000, 600_000, 1_400_000]);
        let amount = self.rng.i64(8_000..most);
        if self.chance(15) { amount / 100 * 100 } else { amount }
    }
}

/// Growing by an eighth leaves a crowded range in a few dozen steps, and uses no random numbers.
fn step_up(amount: Cents) -> Cents {
    amount + amount / 8 + 1
}

fn is_weekday(day: Date) -> bool {
    !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)
}

/// The day `business_days` weekdays after `date`.
pub fn after(date: Date, business_days: u8) -> Date {
    let later = std::iter::successors(date.tomorrow().ok(), |day| day.tomorrow().ok());
    later.filter(|day| is_weekday(*day)).take(business_days.into()).last().unwrap_or(date)
}
