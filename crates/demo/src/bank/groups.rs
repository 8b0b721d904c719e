//! Several lines on one side, or on both.

use books::{Date, Text};
use rustc_hash::FxHashSet;

use super::Deal;
use crate::chart::Gl;
use crate::world::{Booked, Cents, Label, Party, Payable, World};

/// Customers' cheques paid in together. A batch without a slip number is the only such batch of its day.
pub fn deposit_batches(world: &mut World) {
    let mut days_without_slip = FxHashSet::default();
    for month in world.routinely(4) {
        let day = world.day(month);
        let amounts: Vec<_> = (0..world.rng.u8(2..=7)).map(|_| world.amount()).collect();
        let total = amounts.iter().sum();
        let bare = world.chance(45) && days_without_slip.insert(day) && world.keep(total);
        let slip = if bare { Text::default() } else { world.style.slips.next() };
        let book = |amount| {
            let label = Label::new(&world.customer().name, &slip, &world.style.memos.cheque_received);
            world.book(day, &label, amount, Gl::Receivables)
        };
        let booked: Vec<_> = amounts.into_iter().map(book).collect();
        let cleared = world.lag(day, 0..=2);
        let banked = world.bank(cleared, total, world.style.dialect.deposit, "", &slip);
        world.tell(&[banked], &booked);
    }
}

pub fn payment_runs(world: &mut World) {
    for month in world.routinely(3) {
        let (day, size) = (world.day(month), world.rng.u8(3..=12));
        let payables: Vec<_> = (0..size).map(|_| Payable::new(world.supplier(), world.amount())).collect();
        world.pay_run(day, &payables);
    }
}

/// One customer pays several invoices at once, and at times lists them.
pub fn several_invoices(world: &mut World) {
    for month in world.routinely(5) {
        let (day, customer, count) = (world.day(month), world.customer(), world.rng.u8(2..=4));
        let (deals, booked) = invoices_paid(world, day, &customer, count);
        let listed: Vec<_> = deals.iter().map(|deal| deal.reference.as_str()).collect();
        let shown = if world.chance(40) { listed.join(" ") } else { String::new() };
        let (cleared, name) = (world.lag(day, 0..=2), world.bank_name(&customer));
        let total = deals.iter().map(|deal| deal.amount).sum();
        let banked = world.bank(cleared, total, world.style.dialect.receipt, &name, &shown);
        world.tell(&[banked], &booked);
    }
}

/// One customer pays three invoices in two transfers that fit none of them.
pub fn many_to_many(world: &mut World) {
    for month in world.routinely(1) {
        let (day, customer) = (world.early_day(month), world.customer());
        let (deals, booked) = invoices_paid(world, day, &customer, 3);
        let total: Cents = deals.iter().map(|deal| deal.amount).sum();
        let part = total * world.rng.i64(30..70) / 100;
        let name = world.bank_name(&customer);
        let banked = [part, total - part].map(|amount| {
            let cleared = world.lag(day, 0..=2);
            world.bank(cleared, amount, world.style.dialect.receipt, &name, "")
        });
        world.tell(&banked, &booked);
    }
}

/// A card processor pays out sales less refunds and its fee, each of which is booked under the payout's reference.
pub fn payouts(world: &mut World) {
    let processor = format!("{} Pay", world.names.word(&mut world.rng));
    let prefix = world.pick(&["po_", "STL-", "PYT"]);
    for month in world.routinely(6) {
        let (day, reference) = (world.day(month), format!("{prefix}{:010X}", world.rng.u64(..1 << 40)));
        let memos = &world.style.memos;
        let (sale, cost) = (memos.card_sales.clone(), memos.card_fees.clone());
        let mut parts: Vec<_> = (0..world.rng.u8(1..=4)).map(|_| (world.amount(), Gl::Sales, sale.as_str())).collect();
        let gross: Cents = parts.iter().map(|(amount, ..)| amount).sum();
        parts.push((-(gross * 27 / 1_000 + 30), Gl::CardFees, &cost));
        if world.chance(20) {
            parts.push((-gross / 9, Gl::Sales, "Refund"));
        }
        let book = |&(amount, account, memo): &(Cents, Gl, &str)| {
            world.book(day, &Label::new(&processor, &reference, memo), amount, account)
        };
        let booked: Vec<_> = parts.iter().map(book).collect();
        let (cleared, net) = (world.lag(day, 1..=3), parts.iter().map(|(amount, ..)| amount).sum());
        let (name, shown) = (processor.to_uppercase(), reference.to_uppercase());
        let banked = world.bank(cleared, net, world.style.dialect.receipt, &name, &shown);
        world.tell(&[banked], &booked);
    }
}

/// Twice a month the payroll account is topped up, and one entry leaves it as three debits.
pub fn payroll(world: &mut World) {
    let (usual, phrases) = (world.rng.i64(1_200_000..2_400_000), world.style.dialect.payroll);
    for month in world.plan.periods() {
        for days in [11..=14, 24..=27] {
            let (day, net) = (world.day_in(month, days), usual + world.rng.i64(0..150_000));
            let parts = [net, net * 31 / 100, net * 6 / 100];
            let total: Cents = parts.iter().sum();
            transfer(world, day, Gl::Operating, Gl::PayrollBank, (total / 100_000 + 1) * 100_000);
            let label = Label::new("", "", &world.style.memos.payroll);
            let booked = world.post(day, &label, &[(Gl::PayrollBank, -total), (Gl::Wages, total)]);
            let debit = |(amount, phrase): (Cents, &str)| {
                let description = world.phrase(&[phrase], "", "");
                world.bank_on(Gl::PayrollBank, day, -amount, description)
            };
            let banked: Vec<_> = parts.into_iter().zip(phrases).map(debit).collect();
            world.tell(&banked, &[booked]);
        }
    }
}

/// Round sums go to the company's last account early in the month, and less comes back later.
pub fn transfers(world: &mut World) {
    let (other, _) = world.cash_accounts[world.cash_accounts.len() - 1];
    for month in world.plan.periods() {
        let (out, back) = (world.day_in(month, 1..=7), world.day_in(month, 17..=31));
        let amount = world.rng.i64(4..12) * 100_000 + 50_000;
        transfer(world, out, Gl::Operating, other, amount);
        transfer(world, back, other, Gl::Operating, amount - 200_000);
    }
}

/// One entry that is a story on each of two accounts.
fn transfer(world: &mut World, day: Date, from: Gl, to: Gl, amount: Cents) {
    let reference = if world.chance(50) { world.style.payments.next() } else { Text::default() };
    let label = Label::new("", &reference, &world.style.memos.transfer);
    let Booked(first) = world.post(day, &label, &[(from, -amount), (to, amount)]);
    let dialect = world.style.dialect;
    let sides = [(from, to, -amount, dialect.transfer_out), (to, from, amount, dialect.transfer_in)];
    for (line, (account, other, amount, phrases)) in (first..).zip(sides) {
        let numbers = world.cash_accounts.iter().filter(|(account, _)| *account == other);
        let last_digits: String = numbers.map(|(_, number)| &number[4..]).collect();
        let description = world.phrase(phrases, &last_digits, &reference);
        let banked = world.bank_on(account, day, amount, description);
        world.tell(&[banked], &[Booked(line)]);
    }
}

fn invoices_paid(world: &mut World, day: Date, customer: &Party, count: u8) -> (Vec<Deal>, Vec<Booked>) {
    let pay = |_| {
        let size = world.amount();
        let deal = Deal::with(world, customer.clone(), size);
        let booked = deal.book(world, day);
        (deal, booked)
    };
    (0..count).map(pay).unzip()
}
