//! One bank line for one ledger line.

use std::collections::BTreeMap;

use books::{Date, Period};

use super::Deal;
use crate::chart::Gl;
use crate::names::{Spelling, namesake};
use crate::world::{Cents, Label, Method, Party, Payable, World, after};

/// Receipts and payments from before the first statement, all cleared by then.
pub fn history(world: &mut World) {
    for month in world.plan.past() {
        for _ in 0..24 {
            let (day, size) = (world.early_day(month), world.amount());
            Deal::either(world, size).settle(world, day, day);
        }
        for _ in 0..3 {
            let (day, payable) = (world.day_in(month, 1..=8), Payable::new(world.supplier(), world.amount()));
            world.pay(day, Method::Cheque, &payable);
        }
    }
}

/// The same day, amount and name on both sides.
pub fn exact(world: &mut World) {
    for month in world.routinely(26) {
        let (day, size) = (world.day(month), world.amount());
        let deal = Deal::either(world, size);
        let name = world.spell(&deal.party, Spelling::Full);
        let (booked, banked) = (deal.book(world, day), deal.bank_as(world, day, &name, ""));
        world.tell(&[banked], &[booked]);
    }
}

/// Both sides show the reference, which payers retype as they please. Some pay from another company's account.
pub fn shared_reference(world: &mut World) {
    for month in world.routinely(20) {
        let size = world.amount();
        let deal = Deal::either(world, size);
        let (booked, banked) = days_apart(world, month);
        let by_parent = deal.amount > 0 && world.chance(10);
        let payer = if by_parent { world.party(Gl::Receivables) } else { deal.party.clone() };
        let typed = match world.rng.u8(..6) {
            0 => deal.reference.replace(['-', '/'], ""),
            1 => deal.reference.replace(['-', '/'], " "),
            2 => deal.reference.to_lowercase().into(),
            _ => deal.reference.to_string(),
        };
        let name = world.bank_name(&payer);
        let (booked, banked) = (deal.book(world, booked), deal.bank_as(world, banked, &name, &typed));
        world.tell(&[banked], &[booked]);
    }
}

pub fn mangled_names(world: &mut World) {
    for month in world.routinely(20) {
        let (size, spelling) = (world.amount(), world.pick(&Spelling::MANGLED));
        let deal = Deal::either(world, size);
        let ((booked, banked), name) = (days_apart(world, month), world.spell(&deal.party, spelling));
        let (booked, banked) = (deal.book(world, booked), deal.bank_as(world, banked, &name, ""));
        world.tell(&[banked], &[booked]);
    }
}

/// A deposit that names nobody, for an amount that nothing else has.
pub fn nameless(world: &mut World) {
    for month in world.routinely(3) {
        let (day, size) = (world.day(month), world.sole_amount());
        let (booked, cleared) = (Deal::receipt(world, size).book(world, day), world.lag(day, 0..=2));
        let banked = world.bank(cleared, size, world.style.dialect.deposit, "", "");
        world.tell(&[banked], &[booked]);
    }
}

/// Direct debits of the same amount every month, so that last month's entry is a false candidate.
pub fn recurring(world: &mut World) {
    for (account, memo) in [(Gl::Rent, "Rent"), (Gl::Insurance, "Monthly premium"), (Gl::Software, "Subscription")] {
        let (party, amount) = (world.party(account), world.amount());
        let name = world.bank_name(&party);
        for month in world.plan.past().chain(world.plan.periods()) {
            let day = world.day_in(month, 1..=5);
            let booked = world.book(day, &Label::new(&party.name, "", memo), -amount, account);
            let cleared = world.lag(day, 0..=2);
            let banked = world.bank(cleared, -amount, world.style.dialect.direct_debit, &name, "");
            world.tell(&[banked], &[booked]);
        }
    }
}

/// Several parties at one list price within days. Only their names tell them apart; the dates mislead.
pub fn equal_amounts(world: &mut World) {
    for month in world.routinely(4) {
        let price = world.rng.i64(4..80) * 2_500;
        let (day, price, receipts) = (world.day(month), world.shared(price), world.chance(70));
        for _ in 0..world.rng.u8(2..=5) {
            let deal = if receipts { Deal::receipt(world, price) } else { Deal::payment(world, price) };
            let booked = world.lag(day, 0..=1);
            let banked = world.lag(booked, 0..=3);
            deal.settle(world, booked, banked);
        }
    }
}

/// Two customers whose names start with the same word pay the same amount, and are banked in the other order.
pub fn namesakes(world: &mut World) {
    for month in world.routinely(1) {
        let (day, size, one) = (world.day(month), world.amount(), world.party(Gl::Receivables));
        let other = Party { name: namesake(&one.name), ..one.clone() };
        for (party, booked, banked) in [(one, 0, 2), (other, 1, 1)] {
            let spelling = world.pick(&[Spelling::Full, Spelling::RunTogether, Spelling::OtherLegalForm]);
            let (name, deal) = (world.spell(&party, spelling), Deal::with(world, party, size));
            let booked = deal.book(world, after(day, booked));
            let banked = deal.bank_as(world, after(day, banked), &name, "");
            world.tell(&[banked], &[booked]);
        }
    }
}

/// The same party and amount on one day, two or three times on each side. Any pairing is right.
pub fn twins(world: &mut World) {
    for month in world.routinely(1) {
        let (day, size) = (world.day(month), world.sole_amount());
        let (mut deal, cleared) = (Deal::either(world, size), world.lag(day, 0..=2));
        deal.reference.clear();
        let times = world.pick(&[2, 2, 3]);
        let (booked, banked): (Vec<_>, Vec<_>) =
            (0..times).map(|_| (deal.book(world, day), deal.bank_named(world, cleared))).unzip();
        world.tell(&banked, &booked);
    }
}

/// Booked on the month's last business day and banked in the next month.
pub fn month_end(world: &mut World) {
    for month in world.routinely(2) {
        let late = (0..7).map(|days| after(month.last_day() - jiff::Span::new().days(7), days));
        let day = late.filter(|day| month.contains(*day)).max().unwrap_or(month.last_day());
        let (size, cleared) = (world.amount(), world.lag(day, 1..=3));
        Deal::either(world, size).settle(world, day, cleared);
    }
}

/// One entry a month for the sales that customers paid for, so that receivables are not overdrawn.
pub fn sales(world: &mut World) {
    let receivables = world.chart.code(Gl::Receivables);
    let mut collected = BTreeMap::<Period, Cents>::new();
    for line in world.records.ledger.iter().filter(|line| line.account == receivables && line.amount.is_negative()) {
        *collected.entry(Period::of(line.date)).or_default() -= line.amount.minor() as Cents;
    }
    for (month, amount) in collected {
        let invoiced = amount + amount / 20;
        let label = Label::new("", &format!("SALES-{month}"), "Invoices raised, from the sales ledger");
        world.post(month.first_day(), &label, &[(Gl::Receivables, invoiced), (Gl::Sales, -invoiced)]);
    }
}

/// The days booked and banked. The bookkeeper is usually first, and never a month behind.
fn days_apart(world: &mut World, month: Period) -> (Date, Date) {
    let first = world.day(month);
    let second = world.lag(first, 0..=3);
    if world.chance(25) && month.contains(second) { (second, first) } else { (first, second) }
}
