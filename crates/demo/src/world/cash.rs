//! Paying suppliers through ledger, bank and key at once.

use books::{Date, Text};

use super::{Banked, Booked, Cents, Label, Party, World};
use crate::chart::Gl;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Cheque,
    Transfer,
}

/// What one supplier is paid.
pub struct Payable {
    pub party: Party,
    /// The accounts debited. The cash paid is their sum.
    pub debits: Vec<(Gl, Cents)>,
}

impl Payable {
    /// `amount`, debited to the party's usual account.
    pub fn new(party: Party, amount: Cents) -> Self {
        Self { debits: vec![(party.account, amount)], party }
    }

    fn amount(&self) -> Cents {
        self.debits.iter().map(|(_, amount)| amount).sum()
    }
}

impl World {
    /// Pays one supplier from the operating account, and gives the reference that the ledger shows.
    pub fn pay(&mut self, date: Date, method: Method, payable: &Payable) -> Text {
        let amount = payable.amount();
        let (reference, memo) = match method {
            Method::Cheque => (self.style.cheques.next(), &self.style.memos.cheque_paid),
            Method::Transfer => (self.style.payments.next(), &self.style.memos.payment),
        };
        let booked = self.book_payable(date, payable, &Label::new(&payable.party.name, &reference, memo));
        let banked = if method == Method::Cheque {
            let cleared = self.lag(date, 2..=14);
            self.bank_cheque(cleared, amount, &reference)
        } else {
            let repeated = self.repeats(&payable.party, amount);
            let shown = if self.chance(35) || repeated { reference.as_str() } else { "" };
            let (cleared, name) = (self.lag(date, 0..=2), self.bank_name(&payable.party));
            self.bank(cleared, -amount, self.style.dialect.payment, &name, shown)
        };
        self.tell(&[banked], &[booked]);
        reference
    }

    /// Pays several suppliers with one bank line, and gives the run's reference, which every ledger line shows.
    pub fn pay_run(&mut self, date: Date, payables: &[Payable]) -> Text {
        let reference = self.style.runs.next();
        let book = |payable: &Payable| {
            self.book_payable(date, payable, &Label::new(&payable.party.name, &reference, &self.style.memos.run))
        };
        let booked: Vec<_> = payables.iter().map(book).collect();
        let total = payables.iter().map(Payable::amount).sum();
        let shown = if self.chance(50) && self.keep(total) { "" } else { reference.as_str() };
        let cleared = self.lag(date, 0..=2);
        let banked = self.bank(cleared, -total, self.style.dialect.run, "", shown);
        self.tell(&[banked], &booked);
        reference
    }

    /// Whether this party has had this amount before. Only a reference tells such a transfer from the first.
    pub fn repeats(&mut self, party: &Party, size: Cents) -> bool {
        !self.transferred.insert((party.name.clone(), size))
    }

    /// Puts a cheque on the statement, which shows its digits and no payee.
    pub fn bank_cheque(&mut self, date: Date, amount: Cents, number: &str) -> Banked {
        let dialect = self.style.dialect;
        let digits = number.trim_start_matches(|letter: char| !matches!(letter, '1'..='9'));
        self.bank(date, -amount, dialect.cheque, "", &format!("{digits:0>0$}", dialect.cheque_digits))
    }

    fn book_payable(&mut self, date: Date, payable: &Payable, label: &Label) -> Booked {
        self.amounts.note(payable.amount());
        self.post(date, label, &[&[(Gl::Operating, -payable.amount())], &payable.debits[..]].concat())
    }
}
