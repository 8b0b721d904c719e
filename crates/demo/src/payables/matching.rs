//! Orders, receipts and bills that agree, and those that do not.

use books::format_text;

use super::{Order, Purchase, Seller, fix_day, plant, plant_monthly};
use crate::chart::Gl;
use crate::world::{World, after};

/// Orders of several lines, delivered and billed in two equal halves with freight and tax, and paid in one run a month.
pub fn routine(world: &mut World) {
    let sellers: Vec<_> = (0..world.many(4)).map(|_| Seller::new(world, Gl::Inventory)).collect();
    for month in world.plan.periods() {
        let mut due = Vec::new();
        for seller in &sellers {
            let first = Purchase::new(world, seller, month);
            let (quantity, price) = (world.rng.i64(1..=9) * 10, world.rng.i64(200..2_500));
            let second = seller.order(world, month.first_day(), Some(&first.order), quantity, price);
            for day in [first.day(0), first.day(4)] {
                let mut draft = seller.draft(world, after(day, 1));
                for order in [&first.order, &second] {
                    order.receive(world, day, order.quantity / 2);
                    draft = draft.with(order, order.quantity / 2, order.price);
                }
                if world.chance(50) {
                    draft = draft.plus(Gl::Freight, "Carriage", world.rng.i64(900..6_000));
                    draft = draft.plus(Gl::SalesTax, "Tax", world.rng.i64(2_000..30_000));
                }
                due.push((seller, seller.enter(world, &draft)));
            }
        }
        for run in due.chunks(8) {
            let day = world.day_in(month, 22..=25);
            let payables: Vec<_> =
                run.iter().map(|(seller, bill)| seller.payable(&[(Gl::Payables, bill.total)])).collect();
            let reference = world.pay_run(day, &payables);
            for (seller, bill) in run {
                seller.record_payment(world, day, &reference, &[(&bill.id, bill.total)]);
            }
        }
    }
}

/// Four fifths of the order at five fourths of its price: the total agrees, and the rest is still to be billed.
pub fn price_variance(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.rarely() {
        let purchase = Purchase::delivered(world, &seller, month);
        let Order { quantity, price, .. } = purchase.order;
        let (part, extra, fixed) = (quantity / 5 * 4, price / 4, fix_day(world, month));
        let bill = purchase.bill(world, purchase.day(1), part, price + extra);
        plant(world, "price_variance", &bill.id, part * extra, month, fixed);
        plant_monthly(world, "received_not_billed", &purchase.order.id, (quantity - part) * price, month);
        purchase.bill(world, month.plus(1).first_day(), quantity - part, price);
        if let Some(day) = fixed {
            purchase.bill(world, day, -part, extra);
        }
    }
}

/// Each bill is within what was received, and together they are not.
pub fn quantity_variance(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.rarely() {
        let purchase = Purchase::new(world, &seller, month);
        let Order { quantity, price, .. } = purchase.order;
        let (received, excess, fixed) = (quantity / 10 * 6, quantity / 10 * 3, fix_day(world, month));
        purchase.order.receive(world, purchase.delivery, received);
        purchase.bill(world, purchase.day(1), received, price);
        let second = purchase.bill(world, purchase.day(6), excess, price);
        plant(world, "quantity_variance", &second.id, excess * price, month, fixed);
        match fixed {
            Some(day) if world.chance(50) => purchase.order.receive(world, day, excess),
            Some(day) => drop(purchase.bill(world, day, -excess, price)),
            None => {}
        }
    }
}

/// Goods go back, a credit note follows, and the payment is net of it.
pub fn returns(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.rarely() {
        let purchase = Purchase::delivered(world, &seller, month);
        let bill = purchase.bill_as_ordered(world);
        purchase.order.receive(world, purchase.day(3), -4);
        let credit = purchase.bill(world, purchase.day(5), -4, purchase.order.price);
        seller.pay(world, purchase.day(8), &[(&bill.id, bill.total), (&credit.id, credit.total)]);
    }
}

pub fn missing_receipt(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.rarely() {
        let (purchase, fixed) = (Purchase::new(world, &seller, month), fix_day(world, month));
        let bill = purchase.bill_as_ordered(world);
        plant(world, "missing_receipt", &bill.id, bill.total, month, fixed);
        fixed.into_iter().for_each(|day| purchase.order.receive(world, day, purchase.order.quantity));
    }
}

/// Work on an order has no receipt and needs none.
pub fn services(world: &mut World) {
    let seller = Seller::new(world, Gl::Consulting);
    for month in world.rarely() {
        let mut purchase = Purchase::new(world, &seller, month);
        purchase.order.description = "Design consulting, hours".into();
        world
            .records
            .orders
            .last_mut()
            .into_iter()
            .for_each(|it| it.description.clone_from(&purchase.order.description));
        let mut draft = purchase.draft_as_ordered(world);
        draft.lines[0].0 = Gl::Consulting;
        let bill = seller.enter(world, &draft);
        seller.settle(world, purchase.day(9), &bill);
    }
}

/// One bill names an order that nobody placed. Another only retypes its order's number.
pub fn unknown_order(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.rarely() {
        let mut purchase = Purchase::delivered(world, &seller, month);
        purchase.order.id = purchase.order.id.replace("PO", "po-").into();
        purchase.bill_as_ordered(world);
        purchase.order.id = format_text!("PO9{}", world.rng.u32(1_000_000..10_000_000));
        let bill = purchase.bill(world, purchase.day(4), purchase.order.quantity + 5, purchase.order.price);
        plant(world, "unknown_order", &bill.id, bill.total, month, None);
    }
}
