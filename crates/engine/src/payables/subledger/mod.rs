//! Orders, receipts, bills, payments and their ledger lines, joined as they stood at the end of one month.

mod allocation;
mod duplicates;
mod linker;
mod numbers;
mod orders;
mod postings;
mod prices;
mod suppliers;

use books::{BillLine, Date, Money, Payment, Period, Text};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::coding::Rulings;
use crate::{Books, Record};
pub use allocation::{Share, Unapplied};
pub use duplicates::RECURRING;
pub use linker::{Posted, Posting};
pub use numbers::Number;
pub use orders::{Billed, Position};
pub use prices::SERVICES;
pub use suppliers::{Supplier, Suppliers, account_key, export_month};

/// Places in one of the lists of [`Books`] or of the subledger.
pub type Places = SmallVec<[u32; 4]>;

pub struct Subledger<'a> {
    pub books: &'a Books,
    pub rulings: &'a Rulings,
    pub period: Period,
    pub suppliers: Suppliers<'a>,
    /// Oldest first, like the payments.
    pub bills: Vec<Bill<'a>>,
    pub payments: Vec<Payout<'a>>,
    /// Each order line with what was received and billed, by order and line.
    pub positions: Vec<Position<'a>>,
    /// Bill lines that name an order, or a line of one, that the files do not hold. By bill.
    pub stray_lines: Vec<Billed>,
    /// Receipts that do the same.
    pub stray_receipts: Vec<u32>,
    /// What was paid against no bill, by payment.
    pub unapplied: Vec<Unapplied>,
    /// The payables account's lines that belong to no bill or payment, oldest first.
    pub loose: Vec<Posting<'a>>,
}

/// A bill or a credit note.
pub struct Bill<'a> {
    /// Its first line.
    pub head: &'a BillLine,
    pub lines: Places,
    pub supplier: Supplier,
    pub total: Money,
    pub shares: SmallVec<[Share; 1]>,
    pub posted: Option<Posted>,
    /// The earlier bill that this one repeats.
    pub repeats: Option<u32>,
    /// Joins a duplicate and the credit note that takes it back.
    pub cancels: Option<u32>,
}

/// A payment with all its rows; a refund is negative.
pub struct Payout<'a> {
    pub head: &'a Payment,
    pub rows: Places,
    pub supplier: Supplier,
    pub total: Money,
    /// For each row, the bill that it names.
    pub named: SmallVec<[Option<u32>; 2]>,
    pub posted: Option<Posted>,
    /// Its lines in the ledger's cash accounts.
    pub cash: Places,
}

impl<'a> Subledger<'a> {
    pub fn at_end_of(books: &'a Books, rulings: &'a Rulings, period: Period) -> Self {
        let mut suppliers = Suppliers::of(books, period);
        let bills = gather_bills(books, period.last_day(), &mut suppliers);
        let payments = gather_payments(books, period.last_day(), &mut suppliers);
        let (positions, stray_lines, stray_receipts, unapplied, loose) = Default::default();
        let mut subledger = Self {
            books,
            rulings,
            period,
            suppliers,
            bills,
            payments,
            positions,
            stray_lines,
            stray_receipts,
            unapplied,
            loose,
        };
        allocation::find_named_bills(&mut subledger);
        postings::link(&mut subledger);
        orders::gather(&mut subledger);
        duplicates::mark(&mut subledger);
        prices::tally(&mut subledger);
        allocation::apply(&mut subledger);
        subledger
    }

    pub fn bill(&self, at: u32) -> &Bill<'a> {
        &self.bills[at as usize]
    }

    pub fn payment(&self, at: u32) -> &Payout<'a> {
        &self.payments[at as usize]
    }

    pub fn line(&self, at: u32) -> &'a BillLine {
        &self.books.bills[at as usize]
    }

    pub fn lines_of(&self, bill: &Bill) -> impl Iterator<Item = &'a BillLine> + Clone {
        bill.lines.iter().map(|&at| self.line(at))
    }

    /// Whether a line of the bill has no account yet. Such a bill is posted once it is coded.
    pub fn awaits_coding(&self, bill: &Bill) -> bool {
        self.lines_of(bill).any(|line| line.account.is_empty())
    }

    pub fn zero(&self) -> Money {
        Money::zero(self.books.currency())
    }

    pub fn is_foreign(&self, amount: Money) -> bool {
        amount.currency() != self.books.currency()
    }

    /// An amount for people, without its sign, and with its currency where that is not the company's.
    pub fn show(&self, amount: Money) -> String {
        if self.is_foreign(amount) {
            format!("{} {}", amount.currency(), amount.abs())
        } else {
            amount.abs().to_string()
        }
    }

    /// A part of a bill in the company's currency: at the rate that the bill was booked at, else at its day's rate.
    pub fn as_booked(&self, bill: &Bill, part: Money) -> Option<Money> {
        match bill.posted.as_ref().filter(|posted| self.is_foreign(part) && !posted.is_void()) {
            Some(posted) => bill.prorated(-posted.amount, part),
            None => self.books.in_own_currency(part, bill.head.date),
        }
    }

    /// The account that carries most of a bill's cost, by its lines or else by its entry in the ledger.
    pub fn cost_account(&self, bill: &Bill) -> Option<&'a Text> {
        let largest = self.lines_of(bill).max_by_key(|line| line.amount.abs())?;
        let posted = || crate::journal::main_account_beside(self.books, bill.posted.as_ref()?.lines[0]);
        Some(&largest.account).filter(|account| !account.is_empty()).or_else(posted)
    }

    /// The first day of the first month that has bills or payments. Earlier ledger lines are the opening balance.
    pub fn start(&self) -> Date {
        let firsts = [self.bills.first().map(|it| it.head.date), self.payments.first().map(|it| it.head.date)];
        firsts.into_iter().flatten().min().map_or(self.period, Period::of).first_day()
    }
}

impl Bill<'_> {
    /// Whether it is a purchase of its own: not voided, not a duplicate and not the credit note for one.
    pub fn counts(&self) -> bool {
        !self.is_void() && self.repeats.is_none() && self.cancels.is_none()
    }

    pub fn is_void(&self) -> bool {
        self.posted.as_ref().is_some_and(Posted::is_void)
    }

    pub fn paid(&self) -> Money {
        Money::total(self.total.currency(), self.shares.iter().map(|share| share.amount))
    }

    pub fn open(&self) -> Money {
        if self.is_void() { -self.paid() } else { self.total - self.paid() }
    }

    /// The share of `whole` that `part` is of the bill.
    pub fn prorated(&self, whole: Money, part: Money) -> Option<Money> {
        let share = whole.decimal().checked_mul(part.decimal())?.checked_div(self.total.decimal())?;
        Some(Money::rounded(share, whole.currency()))
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.lines.iter().copied().map(Record::Bill)
    }

    /// Names it in an item's id. Some systems use the vendor's number as the id, and two vendors can share one.
    pub fn subject(&self) -> Text {
        books::format_text!("{}/{}/{}", self.head.id, self.head.vendor_id, self.head.date)
    }
}

impl Payout<'_> {
    pub fn is_void(&self) -> bool {
        self.posted.as_ref().is_some_and(Posted::is_void)
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.rows.iter().copied().map(Record::Payment)
    }

    pub fn subject(&self) -> Text {
        books::format_text!("{}/{}/{}", self.head.id, self.head.vendor_id, self.head.date)
    }
}

/// The rows up to `end`, grouped into documents, oldest first and whatever the order of the files.
fn documents<'a, T: Sync, D: Ord, R: Ord>(
    rows: &'a [T],
    end: Date,
    document: impl Fn(&'a T) -> (Date, D) + Sync,
    within: impl Fn(&'a T) -> R + Sync,
) -> Vec<Places> {
    let row = |at: &u32| &rows[*at as usize];
    let mut places: Vec<u32> = (0..rows.len() as u32).filter(|at| document(row(at)).0 <= end).collect();
    places
        .par_sort_by(|a, b| document(row(a)).cmp(&document(row(b))).then_with(|| within(row(a)).cmp(&within(row(b)))));
    places.chunk_by(|a, b| document(row(a)) == document(row(b))).map(Places::from_slice).collect()
}

fn gather_bills<'a>(books: &'a Books, end: Date, suppliers: &mut Suppliers<'a>) -> Vec<Bill<'a>> {
    let document = |it: &'a BillLine| (it.date, (it.id.len(), &it.id, &it.vendor_id, it.amount.currency()));
    let bill = |lines: Places| {
        let head = &books.bills[lines[0] as usize];
        let total = Money::total(head.amount.currency(), lines.iter().map(|&at| books.bills[at as usize].amount));
        let supplier = suppliers.add(&head.vendor_id, &head.vendor);
        Bill { head, lines, supplier, total, shares: SmallVec::new(), posted: None, repeats: None, cancels: None }
    };
    documents(&books.bills, end, document, |line| (line.line, line.amount.minor())).into_iter().map(bill).collect()
}

fn gather_payments<'a>(books: &'a Books, end: Date, suppliers: &mut Suppliers<'a>) -> Vec<Payout<'a>> {
    let document = |it: &'a Payment| (it.date, (it.id.len(), &it.id, &it.vendor_id, it.amount.currency()));
    let payment = |rows: Places| {
        let head = &books.payments[rows[0] as usize];
        let total = Money::total(head.amount.currency(), rows.iter().map(|&at| books.payments[at as usize].amount));
        let supplier = suppliers.add(&head.vendor_id, "");
        Payout { head, rows, supplier, total, named: SmallVec::new(), posted: None, cash: Places::new() }
    };
    documents(&books.payments, end, document, |row| (&row.bill, row.amount.minor())).into_iter().map(payment).collect()
}
