//! Every bill line and receipt that names an order names one that exists, from the same supplier and in the same currency.

use std::collections::BTreeMap;

use books::{Money, Part, format_text};

use crate::payables::offsets::Offsets;
use crate::payables::subledger::{Billed, Position, Subledger};
use crate::payables::{Checked, listed};
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "known_orders", label: "PROC-02", needs: &[Part::Orders] };

pub fn check(subledger: &Subledger) -> Checked {
    let mut findings = unknown_orders(subledger);
    findings.extend(stray_receipts(subledger));
    findings.extend(mismatches(subledger));
    Ok(findings)
}

/// One finding for each supplier's unknown order, net of credit notes that name it too.
fn unknown_orders(subledger: &Subledger) -> Vec<Finding> {
    let mut orders: BTreeMap<_, Vec<&Billed>> = BTreeMap::new();
    for billed in &subledger.stray_lines {
        let bill = subledger.bill(billed.bill);
        let key = (&subledger.line(billed.line).order, bill.supplier, bill.total.currency());
        orders.entry(key).or_default().push(billed);
    }
    let mut credits = Offsets::credit_notes(subledger);
    let findings = orders.into_iter().filter_map(|((order, supplier, currency), lines)| {
        let amount = Money::total(currency, lines.iter().map(|billed| subledger.line(billed.line).amount));
        let (first, records): (_, Vec<_>) =
            (subledger.bill(lines[0].bill), lines.iter().map(|it| Record::Bill(it.line)).collect());
        let on_file = subledger.positions.binary_search_by(|position| position.order.id.cmp(order)).is_ok();
        let finding = Finding {
            explanation: format!(
                "{} billed {} on {} against order {order}, {}.",
                subledger.suppliers.name(supplier),
                subledger.show(amount),
                listed(subledger.books.names(&records)),
                if on_file { "which has no line that fits" } else { "which is not among the orders" },
            ),
            remedy:
                "Hold the payment. Correct the order number at source, or export the order; if nobody ordered this, \
                     send the bill back."
                    .into(),
            records,
            standing: Standing::Doubtful,
            ..Finding::new(
                &CONTROL,
                "unknown_order",
                &format_text!("{}/{order}", first.subject()),
                first.head.date,
                amount,
            )
        };
        (!amount.is_zero()).then(|| credits.settle(subledger, supplier, finding))
    });
    findings.collect()
}

fn stray_receipts(subledger: &Subledger) -> Vec<Finding> {
    let receipt = |at: &u32| &subledger.books.receipts[*at as usize];
    let mut strays = subledger.stray_receipts.clone();
    strays.sort_by_key(|at| (&receipt(at).order, receipt(at).date, &receipt(at).id));
    let finding = |places: &[u32]| {
        let (first, records): (_, Vec<_>) =
            (receipt(&places[0]), places.iter().copied().map(Record::Receipt).collect());
        Finding {
            explanation: format!(
                "No order line fits {} (order \"{}\"), so what was received can be neither matched nor accrued.",
                listed(subledger.books.names(&records)),
                first.order
            ),
            remedy: "Export the order, or correct the receipt's order and line at source.".into(),
            records,
            standing: Standing::Incomplete,
            ..Finding::new(
                &CONTROL,
                "unmatched_receipt",
                &format_text!("receipt/{}", first.order),
                first.date,
                subledger.zero(),
            )
        }
    };
    strays.chunk_by(|a, b| receipt(a).order == receipt(b).order).map(finding).collect()
}

/// What is wrong with a bill, and its lines with their order lines.
type Mismatch<'s> = (String, Vec<(&'s Position<'s>, u32)>);

fn mismatches(subledger: &Subledger) -> Vec<Finding> {
    let mut bills: BTreeMap<u32, Mismatch> = BTreeMap::new();
    for position in &subledger.positions {
        for billed in &position.billed {
            let (order, bill) = (position.order, subledger.bill(billed.bill));
            let placed_with = || subledger.suppliers.find("", &order.vendor_id).known();
            let other = (order.vendor_id != bill.head.vendor_id).then(placed_with).flatten();
            let why = match other.filter(|other| bill.supplier.known().is_some_and(|billing| billing != *other)) {
                Some(other) => format!("{} was placed with {}", order.id, subledger.suppliers.name(other)),
                None if order.currency == bill.total.currency() => continue,
                None => format!("{} is in {}, so the prices cannot be compared", order.id, order.currency),
            };
            bills.entry(billed.bill).or_insert((why, Vec::new())).1.push((position, billed.line));
        }
    }
    let finding = |(bill, (why, lines)): (u32, Mismatch)| {
        let bill = subledger.bill(bill);
        let amount = Money::total(bill.total.currency(), lines.iter().map(|(_, line)| subledger.line(*line).amount));
        let vendor = subledger.suppliers.name(bill.supplier);
        Finding {
            explanation: format!(
                "{vendor} billed {} {} on {}, but {why}.",
                amount.currency(),
                amount.abs(),
                bill.head.id
            ),
            remedy: "Hold the payment, and correct the bill or the order at source.".into(),
            records: lines.iter().map(|(_, line)| Record::Bill(*line)).collect(),
            supporting: lines.iter().map(|(position, _)| Record::Order(position.at)).collect(),
            standing: Standing::Doubtful,
            ..Finding::new(&CONTROL, "order_mismatch", &bill.subject(), bill.head.date, amount)
        }
    };
    bills.into_iter().map(finding).collect()
}
