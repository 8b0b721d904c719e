//! A seller abroad, and a rate that moves every day.

use std::collections::BTreeMap;

use books::{Date, Decimal, Rate};

use super::{Bill, Purchase, Seller, at_rate, plant, plant_monthly};
use crate::chart::Gl;
use crate::world::{Cents, Method, World};

struct Abroad {
    seller: Seller,
    rates: BTreeMap<Date, Decimal>,
}

/// Each month one bill is paid with its difference booked, one without, one is booked at last year's rate, and one
/// stays open over the month's end.
pub fn currencies(world: &mut World) {
    let abroad = Abroad::new(world);
    for month in world.plan.periods() {
        let bill = |world: &mut World, error: Decimal| {
            let purchase = Purchase::delivered(world, &abroad.seller, month);
            let draft = purchase.draft_as_ordered(world);
            let (bill, rate) = (abroad.seller.file(world, &draft), abroad.rates[&draft.date]);
            abroad.seller.post(world, &draft, draft.date, rate + error);
            let (due, booked) = (at_rate(bill.total, rate), at_rate(bill.total, rate + error));
            if booked != due {
                plant(world, "fx_variance", &bill.id, (booked - due).abs(), month, None);
            }
            (bill, booked, purchase.day(8))
        };
        let mut bills = [0, 0, -6, 0].map(|error| bill(world, Decimal::new(error, 2))).into_iter();
        for ((bill, booked, day), books_difference) in bills.by_ref().take(3).zip([true, false, true]) {
            abroad.pay(world, day, &bill, booked, books_difference);
        }
        for (bill, booked, _) in bills {
            let moved = at_rate(bill.total, abroad.rates[&month.last_day()]) - booked;
            if moved != 0 {
                plant_monthly(world, "fx_unrealised", &bill.id, moved.abs(), month);
            }
            let day = world.day_in(month.plus(1), 3..=12);
            abroad.pay(world, day, &bill, booked, true);
        }
    }
}

impl Abroad {
    fn new(world: &mut World) -> Self {
        let code = if world.currency.code() == "EUR" { "CHF" } else { "EUR" };
        let currency = code.parse().expect("both are currencies");
        let (mut rate, mut rates) = (world.rng.i64(8_500..16_000), BTreeMap::new());
        let days = std::iter::successors(Some(world.plan.first.first_day()), |day| day.tomorrow().ok());
        for date in days.take_while(|day| *day <= world.plan.last().plus(1).last_day()) {
            rate += world.rng.i64(-30..=30);
            rates.insert(date, Decimal::new(rate, 4));
            world.records.rates.push(Rate { date, currency, rate: rates[&date], ..Rate::default() });
        }
        Self { seller: Seller::invoicing_in(world, Gl::Inventory, currency), rates }
    }

    fn pay(&self, world: &mut World, day: Date, bill: &Bill, booked: Cents, books_difference: bool) {
        let cash = at_rate(bill.total, self.rates[&day]);
        let debits = [(Gl::Payables, booked), (Gl::Fx, cash - booked)];
        let debits = if books_difference && cash != booked { &debits[..] } else { &[(Gl::Payables, cash)] };
        let reference = world.pay(day, Method::Transfer, &self.seller.payable(debits));
        let payment = self.seller.record_payment(world, day, &reference, &[(&bill.id, bill.total)]);
        // A cent is rounding.
        if !books_difference && (cash - booked).abs() > 1 {
            plant(world, "fx_realised", &payment, (cash - booked).abs(), books::Period::of(day), None);
        }
    }
}
