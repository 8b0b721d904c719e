//! What each supplier billed, month by month, outside purchase orders.

use std::collections::BTreeMap;

use books::{Money, Period, Text};
use rayon::prelude::*;

use super::subledger::{Subledger, Supplier};
use crate::Record;
use crate::journal::main_account_beside;

/// How far back the history goes.
pub const MONTHS: i32 = 12;

pub struct Month<'a> {
    /// In the company's currency, net of credit notes.
    pub amount: Money,
    pub records: Vec<Record>,
    /// The account of the month's last cost.
    pub account: Option<&'a Text>,
}

/// The bills tell it, and the payables account does for costs that have no bill in the files.
pub fn spend<'a>(subledger: &Subledger<'a>) -> BTreeMap<Supplier, BTreeMap<Period, Month<'a>>> {
    let books = subledger.books;
    let from = subledger.period.plus(-MONTHS).first_day();
    let posted = subledger.loose.par_iter().filter(|line| line.date >= from && line.amount.is_negative());
    let posted =
        posted.map(|it| (it.supplier, it.date, -it.amount, Record::Ledger(it.at), main_account_beside(books, it.at)));
    let billed = subledger.bills.par_iter().filter(|bill| {
        bill.head.date >= from && bill.counts() && subledger.lines_of(bill).all(|line| line.order.is_empty())
    });
    let billed = billed.filter_map(|bill| {
        let amount = books.in_own_currency(bill.total, bill.head.date)?;
        Some((bill.supplier, bill.head.date, amount, Record::Bill(bill.lines[0]), subledger.cost_account(bill)))
    });
    let mut spend: BTreeMap<Supplier, BTreeMap<Period, Month>> = BTreeMap::new();
    let mut costs: Vec<_> = posted.chain(billed).collect();
    costs.par_sort_by_key(|(supplier, ..)| *supplier);
    for (supplier, date, amount, record, account) in costs {
        let is_stock = account.is_some() && account == books.settings.accounts.inventory.as_ref();
        if supplier.known().is_some() && !is_stock {
            let empty = Month { amount: subledger.zero(), records: Vec::new(), account: None };
            let month = spend.entry(supplier).or_default().entry(Period::of(date)).or_insert(empty);
            month.amount += amount;
            month.records.push(record);
            month.account = account.or(month.account);
        }
    }
    spend
}
