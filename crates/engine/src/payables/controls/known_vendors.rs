//! Every vendor id on an order, bill or payment is in the vendor list.

use std::collections::BTreeMap;

use books::{Date, Money, Part};

use crate::payables::subledger::Subledger;
use crate::payables::{Checked, listed};
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "known_vendors", label: "AP-01", needs: &[Part::Vendors] };

pub fn check(subledger: &Subledger) -> Checked {
    let bills =
        subledger.bills.iter().map(|it| (&it.head.vendor_id, it.head.date, it.total, Record::Bill(it.lines[0])));
    let payments = subledger.payments.iter();
    let payments = payments.map(|it| (&it.head.vendor_id, it.head.date, it.total, Record::Payment(it.rows[0])));
    let orders = subledger.positions.iter();
    let orders =
        orders.map(|it| (&it.order.vendor_id, it.order.date, it.value(it.order.quantity), Record::Order(it.at)));
    let mut unknown: BTreeMap<&str, Vec<(Date, Money, Record)>> = BTreeMap::new();
    for (id, date, amount, record) in bills.chain(payments).chain(orders) {
        if !id.is_empty() && !subledger.suppliers.records.contains_key(id.as_str()) {
            unknown.entry(id).or_default().push((date, amount, record));
        }
    }
    let finding = |(id, rows): (&str, Vec<(Date, Money, Record)>)| {
        // One purchase may be here as order, bill and payment, so only the first kind of document is added up.
        let (date, first, kind) = rows[0];
        let alike = rows.iter().filter(|(_, amount, record)| {
            amount.currency() == first.currency() && std::mem::discriminant(record) == std::mem::discriminant(&kind)
        });
        let amount = Money::total(first.currency(), alike.map(|(_, amount, _)| *amount));
        let records: Vec<Record> = rows.iter().map(|(.., record)| *record).collect();
        Finding {
            explanation: format!("Vendor {id}, on {}, is not in the vendor list.", listed(subledger.books.names(&records))),
            remedy: "Export the vendor list again. If the vendor is still missing, hold its payments and find out who set it up."
                .into(),
            records,
            standing: Standing::Doubtful,
            ..Finding::new(&CONTROL, "unknown_vendor", id, date, amount)
        }
    };
    Ok(unknown.into_iter().map(finding).collect())
}
