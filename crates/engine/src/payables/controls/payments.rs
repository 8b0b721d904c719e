//! Every payment pays a bill, once, and no more than it.

use books::{Money, Part, format_text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::split_payments;
use crate::payables::offsets::Offsets;
use crate::payables::subledger::{Bill, Number, Share, Subledger, Supplier, Unapplied};
use crate::payables::{Checked, listed};
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "payments", label: "AP-04", needs: &[Part::Bills, Part::Payments] };

/// How many of a bill's other payments a finding cites.
const CITED: usize = 20;

pub fn check(subledger: &Subledger) -> Checked {
    let credited = credited(subledger);
    let bills = subledger.bills.iter().zip(0..);
    let excesses = bills.flat_map(|(bill, at)| excesses(subledger, bill, credited.get(&at).copied()));
    let mut found: Vec<(Supplier, Finding)> = excesses.chain(without_bill(subledger)).collect();
    found.sort_by_key(|(_, finding)| finding.date);
    let mut recoveries = recoveries(subledger);
    Ok(found.into_iter().map(|(supplier, finding)| recoveries.settle(subledger, supplier, finding)).collect())
}

/// Money that came back without naming its bill: a refund, one booked straight to payables, or a later bill paid short.
fn recoveries(subledger: &Subledger) -> Offsets<Record> {
    let row = |share: &Share, amount| {
        let payment = subledger.payment(share.payment);
        (payment.supplier, amount, payment.head.date, Record::Payment(share.row))
    };
    let refunds =
        subledger.unapplied.iter().filter(|it| it.share.amount.is_negative()).map(|it| row(&it.share, it.share.amount));
    let short = subledger.bills.iter().filter(|bill| bill.open().is_positive());
    let short = short.filter_map(|bill| Some(row(bill.shares.last()?, bill.open())));
    let booked = subledger
        .loose
        .iter()
        .filter(|line| line.amount.is_negative() && crate::journal::moves_cash(subledger.books, line.at));
    refunds.chain(short).chain(booked.map(|it| (it.supplier, it.amount, it.date, Record::Ledger(it.at)))).collect()
}

/// The bills that payments name after a credit note has cancelled them, each with that note. The note has the bill's
/// amount, gives its number, and is still unused. Lesser credit is commonly left for the next payment.
fn credited<'s>(subledger: &'s Subledger) -> FxHashMap<u32, &'s Bill<'s>> {
    let is_unused = |it: &&Bill| it.total.is_negative() && it.counts() && it.shares.is_empty();
    let mut notes = FxHashMap::default();
    for note in subledger.bills.iter().filter(is_unused).filter(|it| it.supplier.known().is_some()) {
        let words = subledger.lines_of(note).flat_map(|line| line.description.split_whitespace());
        let numbers = words.chain([note.head.number.as_str()]).filter(|it| it.contains(|c: char| c.is_ascii_digit()));
        notes.extend(numbers.map(|it| ((note.supplier, -note.total, Number::of(it).whole), note)));
    }
    let mut named: FxHashMap<_, Vec<u32>> = FxHashMap::default();
    for (bill, at) in subledger.bills.iter().zip(0..).filter(|(bill, _)| !notes.is_empty() && bill.counts()) {
        let key = (bill.supplier, bill.total, Number::of(&bill.head.number).whole);
        if notes.contains_key(&key) {
            named.entry(key).or_default().push(at);
        }
    }
    // A number that comes on several bills, like a contract's, names none of them.
    let cancelled = named.into_iter().filter(|(_, bills)| bills.len() == 1).map(|(key, bills)| (bills[0], notes[&key]));
    let paid_after = |&(at, note): &(u32, &Bill)| {
        let mut payments = subledger.bill(at).shares.iter().map(|share| subledger.payment(share.payment));
        payments.all(|payment| payment.head.date >= note.head.date && payment.named.contains(&Some(at)))
    };
    cancelled.filter(paid_after).collect()
}

/// The payments that take a bill past what is owed on it. Refunds on the bill are set against the earliest excess.
fn excesses(subledger: &Subledger, bill: &Bill, credit: Option<&Bill>) -> Vec<(Supplier, Finding)> {
    let mut left = if credit.is_some() { bill.paid() } else { -bill.open() };
    if !left.is_positive() || bill.total.is_negative() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for share in bill.shares.iter().rev().filter(|share| share.amount.is_positive()) {
        if !left.is_positive() {
            break;
        }
        findings.push((bill.supplier, excess(subledger, bill, credit, share, left.min(share.amount))));
        left -= share.amount;
    }
    findings
}

fn excess(subledger: &Subledger, bill: &Bill, credit: Option<&Bill>, share: &Share, amount: Money) -> Finding {
    let payment = subledger.payment(share.payment);
    let others: Vec<_> =
        bill.shares.iter().take(CITED).filter(|it| it.row != share.row).map(|it| Record::Payment(it.row)).collect();
    let others_named = listed(subledger.books.names(&others));
    let is_duplicate =
        credit.is_none() && bill.shares[0].row != share.row && (amount == share.amount || share.amount == bill.total);
    let state = match credit {
        Some(note) => format!("which the credit note {} had cancelled", note.head.id),
        _ if bill.is_void() => "which the ledger has voided".to_owned(),
        _ if is_duplicate => format!("which {others_named} had already paid"),
        _ if others.is_empty() => format!("a bill of {}", subledger.show(bill.total)),
        _ => format!("a bill of {} also paid by {others_named}", subledger.show(bill.total)),
    };
    let kind = if is_duplicate { "duplicate_payment" } else { "overpayment" };
    let subject = format_text!("{}/{}", payment.subject(), bill.head.id);
    Finding {
        explanation: format!(
            "{} paid {} on {}, {state}: {} too much.",
            payment.head.id,
            subledger.show(share.amount),
            bill.head.id,
            subledger.show(amount)
        ),
        remedy: format!(
            "Recover {} from {}, or take it off the next payment.",
            subledger.show(amount),
            subledger.suppliers.name(bill.supplier)
        ),
        records: vec![Record::Payment(share.row)],
        supporting: bill
            .records()
            .take(CITED)
            .chain(credit.map(|it| Record::Bill(it.lines[0])))
            .chain(others)
            .collect(),
        standing: Standing::Doubtful,
        ..Finding::new(&CONTROL, kind, &subject, payment.head.date, amount)
    }
}

/// One finding for all that a payment leaves unapplied. The parts of a split payment are reported there.
fn without_bill(subledger: &Subledger) -> Vec<(Supplier, Finding)> {
    let split: FxHashSet<u32> = split_payments::unbilled_parts(subledger).collect();
    let unbilled: Vec<&Unapplied> = subledger.unapplied.iter().filter(|it| it.earlier_bill.is_none()).collect();
    let findings = unbilled.chunk_by(|a, b| a.share.payment == b.share.payment).filter_map(|rows| {
        let payment = subledger.payment(rows[0].share.payment);
        let amount = Money::total(payment.total.currency(), rows.iter().map(|it| it.share.amount));
        let names = rows.iter().map(|it| &subledger.books.payments[it.share.row as usize].bill);
        let why = match listed(names.filter(|name| !name.is_empty())) {
            names if names.is_empty() => "It names no bill, and no open bill has that amount".to_owned(),
            names => format!("It names {names}, and this vendor has no such bill that it could pay"),
        };
        let vendor = subledger.suppliers.name(payment.supplier);
        let finding = Finding {
            explanation: format!("{} paid {} to {vendor}. {why}.", payment.head.id, subledger.show(amount)),
            remedy: "Find the bill and enter it, or recover the money.".into(),
            records: rows.iter().map(|it| Record::Payment(it.share.row)).collect(),
            standing: Standing::Doubtful,
            ..Finding::new(&CONTROL, "payment_without_bill", &payment.subject(), payment.head.date, amount)
        };
        (amount.is_positive() && !split.contains(&rows[0].share.payment)).then_some((payment.supplier, finding))
    });
    findings.collect()
}
