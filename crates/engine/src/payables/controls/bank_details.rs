//! Payments go to the account on the vendor's record, and a change to that account is confirmed.

use books::{Money, Part, Period, Text, Vendor, format_text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::payables::Checked;
use crate::payables::subledger::{Payout, Subledger, account_key, export_month};
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "bank_details", label: "AP-06", needs: &[Part::Vendors] };

const KIND: &str = "bank_details_changed";
/// The fewest final characters by which a masked number is recognised: four digits, less a leading zero.
const LAST_DIGITS: usize = 3;

pub fn check(subledger: &Subledger) -> Checked {
    if subledger.books.vendors.iter().all(|vendor| vendor.bank_account.is_empty()) {
        return Err("the vendor list has no bank accounts".into());
    }
    let mut paid: FxHashMap<&str, Vec<(&Payout, &Text)>> = FxHashMap::default();
    for payment in subledger.payments.iter().filter(|payment| payment.total.is_positive()) {
        let mut accounts: Vec<_> =
            payment.rows.iter().map(|&row| &subledger.books.payments[row as usize].payee_account).collect();
        accounts.sort_unstable();
        accounts.dedup();
        let bill = payment.named[0].filter(|_| payment.head.vendor_id.is_empty());
        let vendor = bill.map_or(&payment.head.vendor_id, |bill| &subledger.bill(bill).head.vendor_id);
        paid.entry(vendor)
            .or_default()
            .extend(accounts.into_iter().filter(|it| !it.is_empty()).map(|it| (payment, it)));
    }
    let mut findings = Vec::new();
    for (id, records) in &subledger.suppliers.records {
        let vendors = records.iter().map(|&at| (at, &subledger.books.vendors[at as usize]));
        let mut history: Vec<(u32, &Vendor)> = vendors.filter(|(_, vendor)| !vendor.bank_account.is_empty()).collect();
        history.dedup_by(|later, earlier| is_same(&later.1.bank_account, &earlier.1.bank_account));
        let payments = paid.get(id).map_or(&[][..], Vec::as_slice);
        findings.extend(history.windows(2).map(|pair| changed_record(subledger, pair[0], pair[1], payments)));
        findings.extend(other_accounts(subledger, &history, payments));
    }
    // A record can change back and forth.
    let mut seen = FxHashSet::default();
    findings.retain(|finding| seen.insert(finding.id));
    Ok(findings)
}

/// One number may be masked (`****3347`), or be the other with a bank's prefix, as an IBAN is.
fn is_same(a: &str, b: &str) -> bool {
    let key = |number: &str| account_key(number.trim_start_matches(['x', 'X']));
    let (a, b) = (key(a), key(b));
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    short == long || (short.len() >= LAST_DIGITS && long.ends_with(short.as_str()))
}

/// The first payment to a new account and the change of record are one cause, whichever is seen first.
fn subject(vendor: &Vendor, account: &str) -> Text {
    format_text!("{}/{}", vendor.id, account_key(account))
}

fn changed_record(
    subledger: &Subledger,
    old: (u32, &Vendor),
    new: (u32, &Vendor),
    payments: &[(&Payout, &Text)],
) -> Finding {
    let vendor = new.1;
    let mut since =
        payments.iter().filter(|(_, account)| is_same(account, &vendor.bank_account)).map(|(payment, _)| *payment);
    let first = since.next();
    let month = export_month(subledger.books, vendor).unwrap_or(subledger.period);
    let (date, amount) =
        first.map_or((month.last_day(), subledger.zero()), |payment| (payment.head.date, payment.total));
    let paid = first.map(|it| format!("{} paid {} to the new account.", it.head.id, subledger.show(it.total)));
    Finding {
        explanation: format!(
            "The account on {}'s record changed from {} to {} between exports. {}",
            vendor.name,
            old.1.bank_account,
            vendor.bank_account,
            paid.as_deref().unwrap_or("Nothing has been paid to the new account yet."),
        ),
        remedy:
            "Confirm the change with the vendor on a phone number that you already had. Hold its payments until then."
                .into(),
        records: first.iter().flat_map(|payment| payment.records()).chain([Record::Vendor(new.0)]).collect(),
        supporting: [Record::Vendor(old.0)].into_iter().chain(since.flat_map(Payout::records)).collect(),
        standing: Standing::Doubtful,
        ..Finding::new(&CONTROL, KIND, &subject(vendor, &vendor.bank_account), date, amount)
    }
}

/// Payments to an account that was never on the record, or that an earlier month's export had already replaced.
fn other_accounts(subledger: &Subledger, history: &[(u32, &Vendor)], payments: &[(&Payout, &Text)]) -> Vec<Finding> {
    let Some(&(at, vendor)) = history.last() else { return Vec::new() };
    let was_on_record = |payment: &Payout, account: &str| {
        history.iter().enumerate().any(|(place, (_, record))| {
            let replaced = history.get(place + 1).and_then(|(_, next)| export_month(subledger.books, next));
            is_same(account, &record.bank_account)
                && replaced.is_none_or(|month| Period::of(payment.head.date) <= month)
        })
    };
    let mut seen = FxHashSet::default();
    let findings = payments.iter().filter(|(payment, account)| !was_on_record(payment, account)).map(|&(payment, account)| {
        let first = subject(vendor, account);
        let subject = if seen.insert(first.clone()) { first } else { format_text!("{first}/{}", payment.subject()) };
        let rows = payment.rows.iter().map(|&at| (at, &subledger.books.payments[at as usize]));
        let rows = rows.filter(|(_, row)| row.payee_account == account);
        let amount = Money::total(payment.total.currency(), rows.clone().map(|(_, row)| row.amount));
        let bills = payment.named.iter().flatten().map(|&bill| Record::Bill(subledger.bill(bill).lines[0]));
        Finding {
            explanation: format!(
                "{} paid {} to account {account}. {}'s record has {}.",
                payment.head.id,
                subledger.show(amount),
                vendor.name,
                vendor.bank_account
            ),
            remedy: "Call the vendor on a number that you already had. If the account is not theirs, ask the bank to recall \
                     the payment now."
                .into(),
            records: rows.map(|(at, _)| Record::Payment(at)).collect(),
            supporting: [Record::Vendor(at)].into_iter().chain(bills).collect(),
            standing: Standing::Doubtful,
            ..Finding::new(&CONTROL, KIND, &subject, payment.head.date, amount)
        }
    });
    findings.collect()
}
