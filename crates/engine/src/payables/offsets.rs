//! Credit notes and refunds that say nothing of what they are for, but have exactly the amount at issue.

use std::collections::VecDeque;

use books::{Date, Money};
use rustc_hash::FxHashMap;

use super::subledger::{Subledger, Supplier};
use crate::{Finding, Record, Standing};

pub struct Offsets<T>(FxHashMap<(Supplier, Money), VecDeque<(Date, T)>>);

impl<T> FromIterator<(Supplier, Money, Date, T)> for Offsets<T> {
    fn from_iter<I: IntoIterator<Item = (Supplier, Money, Date, T)>>(rows: I) -> Self {
        let mut offsets: FxHashMap<_, VecDeque<_>> = FxHashMap::default();
        for (supplier, amount, date, row) in rows.into_iter().filter(|(supplier, ..)| supplier.known().is_some()) {
            offsets.entry((supplier, amount.abs())).or_default().push_back((date, row));
        }
        offsets.values_mut().for_each(|rows| rows.make_contiguous().sort_by_key(|(date, _)| *date));
        Self(offsets)
    }
}

impl<T> Offsets<T> {
    /// Uses up the first one dated `from` or later.
    pub fn take(&mut self, supplier: Supplier, amount: Money, from: Date) -> Option<T> {
        let rows = self.0.get_mut(&(supplier, amount.abs()))?;
        rows.remove(rows.partition_point(|(date, _)| *date < from)).map(|(_, row)| row)
    }
}

impl Offsets<Record> {
    /// The lines of credit notes that are on no order line.
    pub fn credit_notes(subledger: &Subledger) -> Self {
        let credits = subledger.bills.iter().filter(|bill| bill.total.is_negative() && bill.counts());
        let lines = credits.flat_map(|bill| bill.lines.iter().map(move |&at| (bill, subledger.line(at), at)));
        let loose = lines.filter(|(_, line, _)| line.order.is_empty() && line.amount.is_negative());
        loose.map(|(bill, line, at)| (bill.supplier, line.amount, line.date, Record::Bill(at))).collect()
    }

    /// Marks the finding as settled if the supplier has since given its amount back.
    pub fn settle(&mut self, subledger: &Subledger, supplier: Supplier, mut finding: Finding) -> Finding {
        if let Some(record) = self.take(supplier, finding.amount, finding.date) {
            let how = format!("{} gives back {}.", subledger.books.name(record), subledger.show(finding.amount));
            finding.supporting.push(record);
            finding.standing = Standing::Settled(how);
        }
        finding
    }
}
