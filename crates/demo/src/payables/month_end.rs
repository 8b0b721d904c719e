//! Costs that the month's ledger lacks, and postings that no document explains.

use books::{Decimal, format_text};

use super::{Purchase, Seller, plant, plant_monthly};
use crate::chart::Gl;
use crate::world::{Cents, Label, Method, World, after};

/// Delivered this month and billed in the next. Another order is placed now, and delivered and billed then.
pub fn received_not_billed(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.routinely(2) {
        let (early, late) = (Purchase::delivered(world, &seller, month), Purchase::new(world, &seller, month));
        plant_monthly(world, "received_not_billed", &early.order.id, early.order.quantity * early.order.price, month);
        let day = world.day_in(month.plus(1), 2..=10);
        late.order.receive(world, day, late.order.quantity);
        for purchase in [early, late] {
            let bill = purchase.bill(world, day, purchase.order.quantity, purchase.order.price);
            seller.settle(world, after(day, 5), &bill);
        }
    }
}

/// A seller with a steady history in the ledger, each month billed and paid.
fn regular(world: &mut World, account: Gl, description: &str, amount: Cents) -> Seller {
    let seller = Seller::new(world, account);
    for month in world.plan.past() {
        let day = world.day_in(month, 1..=10);
        let label = Label::new(&seller.party.name, &format_text!("{}{month}", seller.prefix), description);
        world.post(day, &label, &[(account, amount), (Gl::Payables, -amount)]);
        world.pay(after(day, 3), Method::Transfer, &seller.payable(&[(Gl::Payables, amount)]));
    }
    seller
}

/// The cleaner's bill does not come in the last month. The security firm's is ten times its usual, and the
/// telephone's merely double.
pub fn regular_sellers(world: &mut World) {
    let sellers = [
        (Gl::Cleaning, "Office cleaning", 0),
        (Gl::Repairs, "Site security", 10),
        (Gl::Telephone, "Calls and data", 2),
    ];
    for (account, description, times_at_last) in sellers {
        let usual = world.rng.i64(70_000..190_000);
        let (seller, mut latest) = (regular(world, account, description, usual), None);
        for month in world.plan.periods() {
            let (day, is_last) = (world.day_in(month, 1..=10), month == world.plan.last() && world.plan.history >= 6);
            match (if is_last { times_at_last } else { 1 }, &latest) {
                (0, Some(bill)) => plant_monthly(world, "missing_bill", &books::Text::clone(bill), usual, month),
                (times, _) => {
                    let bill = seller.charge(world, day, description, usual * times.max(1));
                    seller.settle(world, after(day, 3), &bill);
                    if times == 10 {
                        plant_monthly(world, "unusual_spend", &bill.id, bill.total, month);
                    }
                    latest = Some(bill.id);
                }
            }
        }
    }
}

/// One bill reaches the ledger in the next month. Another is posted a few days late within its own.
pub fn posted_late(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    let month = world.plan.first;
    for posted in [month.plus(1).first_day(), world.day_in(month, 22..=28)] {
        let draft = Purchase::delivered(world, &seller, month).draft_as_ordered(world);
        let bill = seller.file(world, &draft);
        seller.post(world, &draft, posted, Decimal::ONE);
        if !month.contains(posted) {
            plant_monthly(world, "unposted_bill", &bill.id, bill.total, month);
        }
    }
}

/// A journal straight into payables, and a harmless one between two cost accounts.
pub fn manual_entry(world: &mut World) {
    let (month, amount) = (world.plan.last(), world.rng.i64(100..4_000) * 100);
    let day = world.day_in(month, 20..=28);
    world.post(day, &Label::new("", "", "Reclassify"), &[(Gl::Freight, amount), (Gl::Materials, -amount)]);
    world.post(day, &Label::new("", "", "True-up"), &[(Gl::Payables, amount), (Gl::Materials, -amount)]);
    // Ledger lines get their ids last, so the key knows this item by its amount alone.
    plant(world, "manual_entry", "", amount, month, None);
}
