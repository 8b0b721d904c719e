//! Bills entered twice, or approved by the wrong person.

use books::format_text;

use super::{CLERK, Draft, Purchase, Seller, fix_day, plant};
use crate::chart::Gl;
use crate::world::World;

/// The same bill again under a retyped number, or under a second record of the same supplier.
pub fn duplicates(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    let mut double = seller.clone();
    double.record.name = double.record.name.to_uppercase();
    let double = double.listed(world);
    for month in world.rarely() {
        let (purchase, fixed) = (Purchase::delivered(world, &seller, month), fix_day(world, month));
        let draft = purchase.draft_as_ordered(world);
        seller.enter(world, &draft);
        let digits = &draft.number[seller.prefix.len()..];
        let (by, number) = match world.rng.u8(..4) {
            0 => (&seller, format_text!("00{digits}")),
            1 => (&seller, format_text!("{}-A", draft.number)),
            2 => (&seller, format_text!("#{}", draft.number.to_lowercase())),
            _ => (&double, draft.number.clone()),
        };
        let again = by.enter(world, &Draft { number, date: purchase.day(4), ..draft.clone() });
        plant(world, "duplicate_bill", &again.id, again.total, month, fixed);
        if let Some(day) = fixed {
            purchase.bill(world, day, -purchase.order.quantity, purchase.order.price);
        }
    }
}

/// Equal amounts that are no duplicates: rent numbered by month, and a back order billed under a suffix.
pub fn look_alikes(world: &mut World) {
    let (landlord, seller) = (Seller::new(world, Gl::Rent), Seller::new(world, Gl::Inventory));
    let rent = world.rng.i64(20..90) * 10_000;
    for month in world.plan.periods() {
        let day = world.day_in(month, 1..=5);
        let draft = Draft { number: format_text!("RENT-{month}"), ..landlord.draft(world, day) };
        let bill = landlord.enter(world, &draft.plus(Gl::Rent, "Warehouse rent", rent));
        landlord.settle(world, day, &bill);

        let purchase = Purchase::new(world, &seller, month);
        let first = purchase.draft(world, purchase.day(1), purchase.order.quantity / 2, purchase.order.price);
        let rest = Draft { number: format_text!("{}-A", first.number), date: purchase.day(6), ..first.clone() };
        for draft in [first, rest] {
            purchase.order.receive(world, draft.date, purchase.order.quantity / 2);
            seller.enter(world, &draft);
        }
    }
}

/// The clerk approves one bill. The other's approver merely has a like title.
pub fn self_approval(world: &mut World) {
    let seller = Seller::new(world, Gl::Inventory);
    for month in world.rarely() {
        for approver in [CLERK, "Senior Accounts Clerk"] {
            let draft = Purchase::delivered(world, &seller, month).draft_as_ordered(world);
            let bill = seller.enter(world, &Draft { approver, ..draft });
            if approver == CLERK {
                plant(world, "self_approval", &bill.id, bill.total, month, None);
            }
        }
    }
}
