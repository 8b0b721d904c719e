//! The habits that differ from one company to the next: its bank, its numbering and its bookkeeper's words.

use books::{Text, format_text};
use fastrand::Rng;

use crate::dialect::{DIALECTS, Dialect};

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.u32(..choices.len() as u32) as usize].clone()
}

/// Numbers that count up, such as `INV-004211`.
pub struct Series {
    prefix: &'static str,
    digits: usize,
    last: u32,
}

impl Series {
    /// One of the `forms`, each a prefix and a width, from somewhere in `start`.
    pub fn new(rng: &mut Rng, forms: &[(&'static str, usize)], start: std::ops::Range<u32>) -> Self {
        let (prefix, digits) = pick(rng, forms);
        Self { prefix, digits, last: rng.u32(start) }
    }

    pub fn next(&mut self) -> Text {
        self.last += 1;
        format_text!("{}{:02$}", self.prefix, self.last, self.digits)
    }
}

pub struct Style {
    pub dialect: &'static Dialect,
    pub memos: Memos,
    pub bank_ids: Series,
    pub ledger_ids: Series,
    pub entries: Series,
    pub invoices: Series,
    pub cheques: Series,
    pub payments: Series,
    pub slips: Series,
    pub runs: Series,
}

/// What the bookkeeper writes on each type of entry.
pub struct Memos {
    pub payment: Text,
    pub receipt: Text,
    pub cheque_paid: Text,
    pub cheque_received: Text,
    pub run: Text,
    pub void: Text,
    pub payroll: Text,
    pub transfer: Text,
    pub card_sales: Text,
    pub card_fees: Text,
}

impl Style {
    /// The dialect follows the seed, so that any five seeds in a row meet them all.
    pub fn new(seed: u64, rng: &mut Rng) -> Self {
        let dialect = DIALECTS[(seed % DIALECTS.len() as u64) as usize];
        Self {
            dialect,
            memos: Memos::new(rng, dialect.cheque_word),
            bank_ids: Series::new(rng, &[("TX", 6), ("S-", 0), ("77", 9), ("bk_", 5)], 0..9_000),
            ledger_ids: Series::new(rng, &[("GL", 6), ("N-", 0), ("", 0), ("ln_", 5)], 0..9_000),
            entries: Series::new(rng, &[("J", 5), ("GJ-", 0), ("TRX", 7), ("", 0)], 0..5_000),
            invoices: Series::new(rng, &[("SI-", 6), ("INV", 0), ("", 0), ("AR/", 0), ("R-", 7)], 20_000..90_000),
            cheques: Series::new(rng, &[("", 0), ("", 0), ("", 6), ("CHQ", 0), ("#", 0)], 1_000..9_000),
            payments: Series::new(rng, &[("PAY-", 5), ("EP", 6), ("PV", 0)], 1_000..9_000),
            slips: Series::new(rng, &[("SLIP", 4), ("PI-", 5), ("500", 4)], 100..900),
            runs: Series::new(rng, &[("RUN", 4), ("PR-", 5), ("BATCH", 0)], 100..900),
        }
    }
}

impl Memos {
    fn new(rng: &mut Rng, cheque: &str) -> Self {
        let mut one_of = |phrases: &[&str]| Text::from(pick(rng, phrases).replace('@', cheque));
        Self {
            payment: one_of(&["Paid supplier", "Purchase payment", "Spend money", "Vendor pmt"]),
            receipt: one_of(&["Sales receipt", "Received with thanks", "Cust pmt", "Receive money"]),
            cheque_paid: one_of(&["@ issued", "Paid by @", "@"]),
            cheque_received: one_of(&["@ paid in", "Customer @", "@ from customer"]),
            run: one_of(&["Weekly pay run", "Supplier batch", "Bulk payment"]),
            void: one_of(&["Void", "@ cancelled", "Stopped, lost in the post", "VOID: spoiled"]),
            payroll: one_of(&["Payroll", "Wages journal", "Salaries"]),
            transfer: one_of(&["Transfer between accounts", "Funds moved", "Bank transfer"]),
            card_sales: one_of(&["Card takings", "Online sales", "Web shop orders"]),
            card_fees: one_of(&["Processing costs", "Processor's cut", "Merchant fees"]),
        }
    }
}
