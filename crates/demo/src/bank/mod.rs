//! What happens at the bank. Each match that a scenario expects can be proved from the files.

pub mod cheques;
pub mod faults;
pub mod groups;
pub mod singles;

use books::{Date, Text};

use crate::chart::Gl;
use crate::world::{Banked, Booked, Cents, Label, Party, World};

/// Money that comes from a customer or goes to a supplier by transfer.
struct Deal {
    party: Party,
    /// Money in is positive.
    amount: Cents,
    /// The ledger's reference.
    reference: Text,
    /// The party has had this amount before, so the bank shows the reference that tells the two apart.
    repeated: bool,
}

impl Deal {
    fn with(world: &mut World, party: Party, size: Cents) -> Self {
        let repeated = world.repeats(&party, size);
        if party.account == Gl::Receivables {
            Self { party, amount: size, reference: world.style.invoices.next(), repeated }
        } else {
            Self { party, amount: -size, reference: world.style.payments.next(), repeated }
        }
    }

    fn receipt(world: &mut World, size: Cents) -> Self {
        let customer = world.customer();
        Self::with(world, customer, size)
    }

    fn payment(world: &mut World, size: Cents) -> Self {
        let supplier = world.supplier();
        Self::with(world, supplier, size)
    }

    fn either(world: &mut World, size: Cents) -> Self {
        if world.chance(60) { Self::receipt(world, size) } else { Self::payment(world, size) }
    }

    fn label(&self, world: &World) -> Label {
        let memos = &world.style.memos;
        Label::new(&self.party.name, &self.reference, if self.amount > 0 { &memos.receipt } else { &memos.payment })
    }

    fn book(&self, world: &mut World, date: Date) -> Booked {
        world.book(date, &self.label(world), self.amount, self.party.account)
    }

    /// Banks it under `name`, with the reference that the bank shows, if any.
    fn bank_as(&self, world: &mut World, date: Date, name: &str, reference: &str) -> Banked {
        let dialect = world.style.dialect;
        let reference = if self.repeated { &self.reference } else { reference };
        world.bank(date, self.amount, if self.amount > 0 { dialect.receipt } else { dialect.payment }, name, reference)
    }

    /// Banks it with only the party's name to go by.
    fn bank_named(&self, world: &mut World, date: Date) -> Banked {
        let name = world.bank_name(&self.party);
        self.bank_as(world, date, &name, "")
    }

    fn bank_referenced(&self, world: &mut World, date: Date) -> Banked {
        let name = world.bank_name(&self.party);
        self.bank_as(world, date, &name, &self.reference)
    }

    /// Books it, banks it by name and tells the key.
    fn settle(&self, world: &mut World, booked: Date, banked: Date) {
        let (ledger, bank) = (self.book(world, booked), self.bank_named(world, banked));
        world.tell(&[bank], &[ledger]);
    }
}
