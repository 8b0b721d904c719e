//! No bill is entered twice.

use std::ops::RangeInclusive;

use books::{Money, Part, format_text};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::payables::Checked;
use crate::payables::subledger::{Bill, Subledger};
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "duplicate_bills", label: "AP-03", needs: &[Part::Bills] };

/// How many earlier bills of the same supplier, day and content a bill is compared with.
const COMPARED: usize = 8;
/// The rates of sales tax, in tenths of a percent.
const TAX_RATES: RangeInclusive<i128> = 50..=270;

type Seen<'a, K> = FxHashMap<K, SmallVec<[&'a Bill<'a>; 1]>>;

pub fn check(subledger: &Subledger) -> Checked {
    let open = subledger.bills.iter().filter(|bill| bill.cancels.is_none());
    let certain =
        open.filter_map(|bill| Some(finding(subledger, "duplicate_bill", bill, subledger.bill(bill.repeats?))));
    Ok(certain.chain(look_alikes(subledger)).collect())
}

/// Bills alike in everything but their numbers. A vendor's two numbers make two bills, unless one is missing, one is
/// the other with its characters swapped, or they came in under two vendor records. Under one number, two amounts are
/// two parts of a bill, unless one is the other with tax.
fn look_alikes(subledger: &Subledger) -> Vec<Finding> {
    let (mut by_amount, mut by_number) = (Seen::default(), Seen::default());
    let mut findings = Vec::new();
    let plain = |bill: &&Bill| bill.counts() && bill.total.is_positive() && bill.head.order.is_empty();
    for bill in subledger.bills.iter().filter(plain).filter(|bill| bill.supplier.known().is_some()) {
        let it = bill.head;
        let key = (bill.supplier, it.date, bill.total.currency(), &it.description, &it.department, it.service_start);
        let same_amount = by_amount.entry((key, bill.total)).or_default();
        let same_number = by_number.entry((key, &it.number)).or_default();
        let is_alike = |other: &&&Bill| {
            let (a, b) = (&other.head.number, &it.number);
            a.is_empty() || b.is_empty() || other.head.vendor_id != it.vendor_id || is_transposed(a, b)
        };
        let is_taxed = |other: &&&Bill| !it.number.is_empty() && differ_by_tax(other.total, bill.total);
        let alike = same_amount.iter().rev().take(COMPARED).find(is_alike);
        match alike.or_else(|| same_number.iter().rev().take(COMPARED).find(is_taxed)) {
            Some(original) => findings.push(finding(subledger, "possible_duplicate", bill, original)),
            None => [same_amount, same_number].into_iter().for_each(|earlier| earlier.push(bill)),
        }
    }
    findings
}

/// Whether the larger is the smaller at such a rate, to the nearest minor unit.
fn differ_by_tax(a: Money, b: Money) -> bool {
    let (net, tax) = (a.min(b).minor(), (a - b).minor().abs());
    let rate = (tax * 1000 + net / 2) / net;
    TAX_RATES.contains(&rate) && (net * rate - tax * 1000).abs() <= 500
}

fn is_transposed(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let first = a.iter().zip(b).position(|(a, b)| a != b).filter(|at| a.len() == b.len() && at + 1 < a.len());
    first.is_some_and(|at| (a[at], a[at + 1]) == (b[at + 1], b[at]) && a[at + 2..] == b[at + 2..])
}

fn finding(subledger: &Subledger, kind: &'static str, bill: &Bill, original: &Bill) -> Finding {
    let described = |bill: &Bill| {
        let number = if bill.head.number.is_empty() { "no number" } else { &bill.head.number };
        format!("{} ({number}, {}, {})", bill.head.id, bill.head.date, subledger.show(bill.total))
    };
    let ids = [&original.head.vendor_id, &bill.head.vendor_id];
    let two_records = ids[0] != ids[1] && ids.iter().all(|id| !id.is_empty());
    let vendors =
        ids.iter().filter(|_| two_records).filter_map(|id| subledger.suppliers.records.get(id.as_str())?.last());
    let shares = original.shares.iter().chain(&bill.shares).map(|share| Record::Payment(share.row));
    let overpaid = original.paid() + bill.paid() - original.total;
    let remedy = match overpaid.is_positive() {
        true => format_text!("Recover {} from the vendor, and void the duplicate at source.", subledger.show(overpaid)),
        false => "Hold the payment, and void the duplicate at source.".into(),
    };
    Finding {
        explanation: format!(
            "{} {} {} from {}.{}",
            described(bill),
            if bill.repeats.is_some() { "repeats" } else { "may repeat" },
            described(original),
            subledger.suppliers.name(bill.supplier),
            if two_records {
                format!(" Vendor records {} and {} are one supplier.", ids[0], ids[1])
            } else {
                String::new()
            },
        ),
        remedy: format!("{remedy}{}", if two_records { " Merge the vendor records." } else { "" }),
        records: bill.records().collect(),
        supporting: original.records().chain(vendors.copied().map(Record::Vendor)).chain(shares).collect(),
        standing: Standing::Doubtful,
        ..Finding::new(&CONTROL, kind, &bill.subject(), bill.head.date, bill.total)
    }
}
