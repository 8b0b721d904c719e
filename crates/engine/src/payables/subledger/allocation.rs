//! Applies payments to bills.

use std::collections::VecDeque;

use books::{Currency, Decimal, Money};
use rustc_hash::FxHashMap;

use super::{Bill, Subledger, Supplier};
use crate::Books;

/// Banks' rates differ from published ones, so a payment in another currency settles a bill within this percentage.
const SPREAD_PERCENT: i128 = 3;

/// The part of a payment that went to one bill, in the bill's currency.
#[derive(Clone, Copy)]
pub struct Share {
    pub payment: u32,
    pub row: u32,
    pub amount: Money,
}

/// A payment row, or the rest of one, that pays no bill in the files.
#[derive(Clone, Copy)]
pub struct Unapplied {
    pub share: Share,
    /// The ledger line of a bill from before the first export, where the row pays that.
    pub earlier_bill: Option<u32>,
}

/// A row names its bill by id or by the vendor's number. Another supplier's bill is not its bill.
pub(super) fn find_named_bills(subledger: &mut Subledger) {
    let Subledger { books, bills, payments, .. } = subledger;
    let mut named: FxHashMap<(&str, Supplier), [Option<u32>; 2]> = FxHashMap::default();
    for payment in payments.iter() {
        named.extend(
            payment.rows.iter().map(|&row| ((&*books.payments[row as usize].bill, payment.supplier), [None; 2])),
        );
    }
    for (bill, at) in bills.iter().zip(0..).filter(|_| !payments.is_empty()) {
        let keys = [
            (&bill.head.id, bill.supplier, 0),
            (&bill.head.id, Supplier::UNKNOWN, 0),
            (&bill.head.number, bill.supplier, 1),
        ];
        for (name, supplier, by) in keys.into_iter().filter(|(name, ..)| !name.is_empty()) {
            if let Some(found) = named.get_mut(&(name.as_str(), supplier)) {
                // A number that comes on every bill, like a contract's, names none of them.
                found[by] = Some(if by == 1 && found[by].is_some() { SEVERAL } else { found[by].unwrap_or(at) });
            }
        }
    }
    for payment in payments {
        let found = payment.rows.iter().map(|&row| named[&(&*books.payments[row as usize].bill, payment.supplier)]);
        payment.named = found.map(|[by_id, by_number]| by_id.or(by_number).filter(|at| *at != SEVERAL)).collect();
        if let (None, Some(bill)) = (payment.supplier.known(), payment.named[0]) {
            payment.supplier = bills[bill as usize].supplier;
        }
    }
}

const SEVERAL: u32 = u32::MAX;

pub(super) fn apply(subledger: &mut Subledger) {
    let mut rest = Vec::new();
    for (payment, at) in subledger.payments.iter().zip(0..).filter(|(payment, _)| !payment.is_void()) {
        for (&row, named) in payment.rows.iter().zip(&payment.named) {
            let share = Share { payment: at, row, amount: subledger.books.payments[row as usize].amount };
            let bill = named.map(|bill| &mut subledger.bills[bill as usize]);
            match bill.and_then(|bill| Some((in_currency_of(subledger.books, bill, share)?, bill))) {
                Some((amount, bill)) => bill.shares.push(Share { amount, ..share }),
                None => rest.push(share),
            }
        }
    }
    rest.retain(|share| !share.amount.is_zero());
    if rest.is_empty() {
        return;
    }
    let mut unapplied = find_earlier_bills(subledger, rest);
    apply_by_amount(subledger, &mut unapplied);
    if subledger.payments.iter().all(|payment| payment.head.bill.is_empty()) {
        apply_oldest_first(subledger, &mut unapplied);
    }
    subledger.unapplied = unapplied;
    subledger.bills.iter_mut().for_each(|bill| bill.shares.sort_by_key(|share| share.payment));
}

fn in_currency_of(books: &Books, bill: &Bill, share: Share) -> Option<Money> {
    let (day, currency) = (books.payments[share.row as usize].date, bill.total.currency());
    if share.amount.currency() == currency {
        return Some(share.amount);
    }
    let rate: Decimal = books.rate(share.amount.currency(), day)?.checked_div(books.rate(currency, day)?)?;
    let (amount, open) = (share.amount.converted(rate, currency), bill.open());
    Some(if (amount - open).minor().abs() * 100 <= open.minor().abs() * SPREAD_PERCENT { open } else { amount })
}

/// Bills from before the first export stand only in the ledger: a credit to the same supplier, of the same amount
/// or under the name that the row gives.
fn find_earlier_bills(subledger: &Subledger, shares: Vec<Share>) -> Vec<Unapplied> {
    let start = subledger.start();
    let (mut by_amount, mut by_name) = (FxHashMap::<_, Vec<u32>>::default(), FxHashMap::default());
    for line in subledger.loose.iter().filter(|line| line.date < start && line.amount.is_negative()) {
        by_amount.entry((line.supplier, -line.amount)).or_default().push(line.at);
        by_name.insert((line.supplier, line.name), line.at);
    }
    let unapplied = |share: Share| {
        let (supplier, name) =
            (subledger.payment(share.payment).supplier, &*subledger.books.payments[share.row as usize].bill);
        let named = by_name.get(&(supplier, name)).copied().filter(|_| !name.is_empty());
        Unapplied {
            share,
            earlier_bill: named.or_else(|| by_amount.get_mut(&(supplier.known()?, share.amount))?.pop()),
        }
    };
    shares.into_iter().map(unapplied).collect()
}

/// A row that names no one bill pays the supplier's oldest bill that has exactly its amount open.
fn apply_by_amount(subledger: &mut Subledger, unapplied: &mut Vec<Unapplied>) {
    let mut open: FxHashMap<(Supplier, Money), VecDeque<usize>> = FxHashMap::default();
    for (at, bill) in subledger.bills.iter().enumerate().filter(|(_, bill)| !bill.open().is_zero()) {
        open.entry((bill.supplier, bill.open())).or_default().push_back(at);
    }
    unapplied.retain(|&Unapplied { share, earlier_bill }| {
        let payment = &subledger.payments[share.payment as usize];
        let Some(bills) = open.get_mut(&(payment.supplier, share.amount)) else { return true };
        // Rent is the same each month: a payment from before this bill is for the earlier one.
        let (Some(&oldest), name) = (bills.front(), &subledger.books.payments[share.row as usize].bill) else {
            return true;
        };
        let bill = subledger.bills[oldest].head;
        if (earlier_bill.is_some() && bill.date > payment.head.date) || !(name.is_empty() || *name == bill.number) {
            return true;
        }
        bills.pop_front().map(|bill| subledger.bills[bill].shares.push(share)).is_none()
    });
}

/// Where no payment names a bill, each supplier is paid on account: credit notes first, then the oldest bills.
fn apply_oldest_first(subledger: &mut Subledger, unapplied: &mut Vec<Unapplied>) {
    let mut open: FxHashMap<(Supplier, Currency), VecDeque<(usize, Money)>> = FxHashMap::default();
    for (at, bill) in subledger.bills.iter().enumerate().filter(|(_, bill)| !bill.open().is_zero()) {
        let bills = open.entry((bill.supplier, bill.total.currency())).or_default();
        if bill.open().is_negative() { bills.push_front((at, bill.open())) } else { bills.push_back((at, bill.open())) }
    }
    for Unapplied { share, .. } in unapplied.iter_mut().filter(|row| row.earlier_bill.is_none()) {
        let supplier = subledger.payments[share.payment as usize].supplier;
        let Some(bills) = open.get_mut(&(supplier, share.amount.currency())) else { continue };
        while let Some((bill, left)) = bills.front_mut().filter(|_| share.amount.is_positive()) {
            let amount = share.amount.min(*left);
            subledger.bills[*bill].shares.push(Share { amount, ..*share });
            share.amount -= amount;
            *left -= amount;
            if left.is_zero() {
                bills.pop_front();
            }
        }
    }
    unapplied.retain(|row| !row.share.amount.is_zero());
}
