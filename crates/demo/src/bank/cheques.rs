//! Cheques, which the bank knows only by number.

use books::{Date, Text};

use super::faults::never_booked;
use crate::Kind;
use crate::chart::Gl;
use crate::world::{Booked, Cents, Label, Method, Party, Payable, World, after};

/// A cheque that is booked and not yet presented.
pub(super) struct Cheque {
    pub payee: Party,
    pub number: Text,
    pub amount: Cents,
    pub booked: Booked,
}

impl Cheque {
    pub fn write(world: &mut World, date: Date, payee: Party, amount: Cents) -> Self {
        let number = world.style.cheques.next();
        let label = Label::new(&payee.name, &number, &world.style.memos.cheque_paid);
        Self { booked: world.book(date, &label, -amount, payee.account), payee, number, amount }
    }

    fn to_a_supplier(world: &mut World, date: Date) -> Self {
        let (payee, amount) = (world.supplier(), world.sole_amount());
        Self::write(world, date, payee, amount)
    }

    fn clear(&self, world: &mut World, date: Date) {
        let banked = world.bank_cheque(date, self.amount, &self.number);
        world.tell(&[banked], &[self.booked]);
    }
}

/// Ordinary cheques. Some come in pairs of one amount, which clear in either order.
pub fn cheques(world: &mut World) {
    for month in world.routinely(9) {
        let (day, amount) = (world.day(month), world.amount());
        for _ in 0..world.pick(&[1, 1, 1, 2]) {
            let payable = Payable::new(world.supplier(), amount);
            world.pay(day, Method::Cheque, &payable);
        }
    }
}

/// Cheques from before the first statement. At most one is still out after a month, so that what is left of the
/// opening difference points to it.
pub fn opening_cheques(world: &mut World) {
    let first = world.plan.first;
    for n in 0..world.rng.u8(2..=4) {
        let day = world.day_in(first.plus(-1), 15..=31);
        let slow = n == 0 && world.chance(60);
        let cleared = world.early_day(first.plus(slow.into()));
        Cheque::to_a_supplier(world, day).clear(world, cleared);
    }
}

/// Cheques that are voided, at times in the next month. Half are written again under a new number.
pub fn voids(world: &mut World) {
    for month in world.routinely(2) {
        let day = world.day(month);
        let (cheque, voided) = (Cheque::to_a_supplier(world, day), world.lag(day, 0..=8));
        let label = Label::new(&cheque.payee.name, &cheque.number, &world.style.memos.void);
        let void = world.book(voided, &label, cheque.amount, cheque.payee.account);
        world.tell(&[], &[cheque.booked, void]);
        if world.chance(50) {
            world.pay(voided, Method::Cheque, &Payable::new(cheque.payee, cheque.amount));
        }
    }
}

/// A stranger takes the very amount of a cheque that is still out. The cheque clears next month.
pub fn decoy(world: &mut World) {
    for month in world.rarely() {
        let (day, cleared) = (world.day_in(month, 12..=20), world.early_day(month.plus(1)));
        let cheque = Cheque::to_a_supplier(world, day);
        cheque.clear(world, cleared);
        let stranger = world.party(Gl::Suspense);
        let name = world.bank_name(&stranger);
        let taken = world.bank(after(day, 2), -cheque.amount, world.style.dialect.direct_debit, &name, "");
        never_booked(world, Kind::UnidentifiedPayment, taken, Gl::Suspense);
    }
}
