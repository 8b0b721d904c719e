//! Payments that should not have been made, or not like that.

use books::{Date, Period};

use super::{Bill, Purchase, Seller, account_number, fix_day, plant};
use crate::chart::Gl;
use crate::world::{Cents, Label, World, after};

const APPROVAL_LIMIT: Cents = 1_000_000;

/// A bill for goods, and the day after it.
fn billed(world: &mut World, seller: &Seller, month: Period) -> (Bill, Date) {
    let purchase = Purchase::delivered(world, seller, month);
    (purchase.bill_as_ordered(world), purchase.day(2))
}

/// The same for a hundred pieces that cost `total`.
fn billed_for(world: &mut World, seller: &Seller, month: Period, total: Cents) -> (Bill, Date) {
    let day = world.day_in(month, 1..=7);
    let purchase =
        Purchase { seller: seller.clone(), order: seller.order(world, day, None, 100, total / 100), delivery: day };
    purchase.order.receive(world, day, 100);
    (purchase.bill_as_ordered(world), purchase.day(2))
}

fn refund(world: &mut World, seller: &Seller, date: Date, bill: &Bill, amount: Cents) {
    let reference = world.style.payments.next();
    let booked = world.book(date, &Label::new(&seller.party.name, &reference, "Refund"), amount, Gl::Payables);
    let banked = world.bank(date, amount, world.style.dialect.receipt, &seller.party.name, &reference);
    world.tell(&[banked], &[booked]);
    seller.record_payment(world, date, &reference, &[(&bill.id, -amount)]);
}

pub fn paid_too_much(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.rarely() {
        for kind in ["duplicate_payment", "overpayment"] {
            let ((bill, day), fixed) = (billed(world, &seller, month), fix_day(world, month));
            let (payment, excess) = if kind == "overpayment" {
                let excess = world.rng.i64(2_000..40_000);
                (seller.pay(world, day, &[(&bill.id, bill.total + excess)]), excess)
            } else {
                seller.settle(world, day, &bill);
                (seller.settle(world, after(day, 5), &bill), bill.total)
            };
            plant(world, kind, &payment, excess, month, fixed);
            fixed.into_iter().for_each(|day| refund(world, &seller, day, &bill, excess));
        }
    }
}

/// A large bill in two equal parts under the approval limit, a month apart.
pub fn instalments(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.rarely() {
        let half = world.rng.i64(8_500..9_900) * 100;
        let (bill, first) = billed_for(world, &seller, month, 2 * half);
        for day in [first, world.day_in(month.plus(1), 5..=15)] {
            seller.pay(world, day, &[(&bill.id, half)]);
        }
    }
}

/// One payment has no bill. Another names none and has an open bill's amount.
pub fn without_bill(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.plan.periods() {
        let ((bill, day), amount) = (billed(world, &seller, month), world.sole_amount());
        seller.pay(world, day, &[("", bill.total)]);
        let payment = seller.pay(world, after(day, 6), &[("", amount)]);
        plant(world, "payment_without_bill", &payment, amount, month, None);
    }
}

/// One bill paid in parts just under the limit. On the same day, another seller is paid three bills of that size.
pub fn split(world: &mut World) {
    world.policy.push(format!("approval_limit = \"{}\"", world.money(APPROVAL_LIMIT).plain()));
    let (seller, other) = (Seller::new(world, Gl::Inventory), Seller::new(world, Gl::Inventory));
    for month in world.rarely() {
        let (count, part) = (world.rng.i64(3..=5), APPROVAL_LIMIT - world.rng.i64(1..=5) * 10_000);
        let (bill, _) = billed_for(world, &seller, month, count * part);
        let day = world.day_in(month, 14..=18);
        let parts: Vec<_> = (0..count).map(|_| seller.pay(world, day, &[(&bill.id, part)])).collect();
        plant(world, "split_payments", &parts[0], bill.total, month, None);
        for less in 1..=3 {
            let (bill, _) = billed_for(world, &other, month, part - less * 3_700);
            other.settle(world, day, &bill);
        }
    }
}

/// A payment to a stranger's account, one to the right account written in groups, and a record that changes.
pub fn bank_details(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.rarely() {
        for diverted in [true, false] {
            let (mut payee, (bill, day)) = (seller.clone(), billed(world, &seller, month));
            let (start, end) = seller.record.bank_account.split_at(4);
            payee.record.bank_account = if diverted { account_number(world) } else { format!("{start} {end}").into() };
            let payment = payee.settle(world, day, &bill);
            if diverted {
                plant(world, "bank_details_changed", &payment, bill.total, month, None);
            }
        }
    }
    let mut moved = Seller::new(world, Gl::Inventory);
    for (month, export) in world.plan.periods().zip(0..).take(2) {
        if export > 0 {
            (moved.record.bank_account, moved.record.origin.file) = (account_number(world), export);
            world.records.vendors.push(moved.record.clone());
        }
        let (bill, day) = billed(world, &moved, month);
        let payment = moved.settle(world, day, &bill);
        if export > 0 {
            plant(world, "bank_details_changed", &payment, bill.total, month, None);
        }
    }
}

/// In the payments export, and never posted or sent.
pub fn unposted(world: &mut World) {
    let (seller, month) = (Seller::new(world, Gl::Inventory), world.plan.last());
    let (amount, reference) = (world.rng.i64(100..9_000) * 100, world.style.payments.next());
    let (bill, day) = billed_for(world, &seller, month, amount);
    let payment = seller.record_payment(world, day, &reference, &[(&bill.id, bill.total)]);
    plant(world, "unposted_payment", &payment, bill.total, month, None);
}
