//! Every payment is in the ledger, for its amount, and reaches the bank.

use books::{Date, Money, Part, business_days_between};
use rustc_hash::FxHashMap;

use crate::payables::subledger::{Payout, Places, Subledger};
use crate::payables::{Checked, has_word};
use crate::{Context, Control, Finding, Record, Standing};

pub static TO_LEDGER: Control = Control { name: "payments_to_ledger", label: "AP-09", needs: &[Part::Payments] };
pub static TO_BANK: Control =
    Control { name: "payments_to_bank", label: "AP-10", needs: &[Part::Payments, Part::Bank] };

const UNPOSTED: &str = "unposted_payment";
const ELECTRONIC: &[&str] = &["ach", "bacs", "chaps", "eft", "electronic", "sepa", "swift", "transfer", "wire"];
/// An electronic payment that is not at the bank after this many business days is not on its way.
const ELECTRONIC_BUSINESS_DAYS: i32 = 10;

pub fn to_ledger(subledger: &Subledger) -> Checked {
    let books = subledger.books;
    if books.settings.accounts.payables.is_none() && books.cash_accounts.is_empty() {
        return Err("`accounts.payables` is not set, and no cash account is known".into());
    }
    let pays_posted_bill =
        |payment: &Payout| payment.named.iter().flatten().any(|&bill| subledger.bill(bill).posted.is_some());
    let findings = subledger.payments.iter().filter(|it| !it.is_void() && !it.total.is_zero()).filter_map(|payment| {
        let (kind, amount, fact, remedy) = match &payment.posted {
            None if payment.cash.is_empty() => (
                UNPOSTED,
                payment.total,
                "is not in the ledger".to_owned(),
                "Post it at source, or void it if it was never sent.",
            ),
            None if pays_posted_bill(payment) => {
                let fact = "left the cash account without reducing payables, where its bill still stands".to_owned();
                (
                    "posting_difference",
                    payment.total,
                    fact,
                    "Post it against payables at source, so that the cost counts once.",
                )
            }
            None => return None,
            Some(posted) => {
                let gap = wrongly_posted(subledger, payment, posted.amount)?;
                let fact = format!("stands in payables at {}", posted.amount);
                ("posting_difference", gap, fact, "Correct the posting at source.")
            }
        };
        let (vendor, paid) = (subledger.suppliers.name(payment.supplier), subledger.show(payment.total));
        let posted = payment.posted.iter().flat_map(|posted| posted.records());
        Some(Finding {
            explanation: format!("{}, {paid} to {vendor} on {}, {fact}.", payment.head.id, payment.head.date),
            remedy: remedy.into(),
            records: payment.records().collect(),
            supporting: posted.chain(payment.cash.iter().copied().map(Record::Ledger)).collect(),
            standing: Standing::Incomplete,
            ..Finding::new(&TO_LEDGER, kind, &payment.subject(), payment.head.date, amount)
        })
    });
    Ok(findings.collect())
}

/// Where the cash is right, a different amount in payables is a discount or tax withheld. Currencies are checked apart.
fn wrongly_posted(subledger: &Subledger, payment: &Payout, posted: Money) -> Option<Money> {
    let mut bills = payment.named.iter().flatten().map(|&bill| subledger.bill(bill).total);
    if subledger.is_foreign(payment.total) || posted == payment.total || bills.any(|total| subledger.is_foreign(total))
    {
        return None;
    }
    let cash =
        Money::total(posted.currency(), payment.cash.iter().map(|&line| subledger.books.ledger[line as usize].amount));
    (cash != -payment.total).then(|| posted - payment.total)
}

/// What the bank half needs to know of a payment.
#[derive(Clone, Debug)]
pub struct Trail {
    row: u32,
    total: Money,
    cash: Places,
}

pub fn trails(subledger: &Subledger) -> Vec<Trail> {
    subledger.payments.iter().map(|it| Trail { row: it.rows[0], total: it.total, cash: it.cash.clone() }).collect()
}

/// A payment whose cash line is matched has reached the bank. Any other is cited on the bank's own open item.
pub fn to_bank(context: Context, trails: &[Trail], findings: &mut Vec<Finding>, bank: &mut [Finding]) {
    let books = context.books;
    let mut item_of: FxHashMap<Record, usize> = FxHashMap::default();
    let mut unbooked: FxHashMap<Money, Vec<(Date, usize)>> = FxHashMap::default();
    for (at, item) in bank.iter().enumerate().filter(|(_, item)| !matches!(item.standing, Standing::Settled(_))) {
        item_of.extend(item.records.iter().map(|&record| (record, at)));
        if let ("unidentified_payment", &[Record::Bank(line)]) = (item.kind, item.records.as_slice()) {
            let line = &books.bank[line as usize];
            unbooked.entry(-line.amount).or_default().push((line.date, at));
        }
    }
    let mut explained = rustc_hash::FxHashSet::default();
    for trail in trails {
        let payment = &books.payments[trail.row as usize];
        let booked = trail.cash.iter().find_map(|&line| item_of.get(&Record::Ledger(line)).copied());
        let is_only_banked = |lines: &Vec<(Date, usize)>| matches!(lines[..], [(date, _)] if date >= payment.date);
        let only_banked = || {
            unbooked.get(&trail.total).filter(|lines| trail.cash.is_empty() && is_only_banked(lines))?;
            unbooked.remove(&trail.total).map(|lines| lines[0].1)
        };
        let Some(item) = booked.or_else(only_banked).map(|at| &mut bank[at]) else { continue };
        item.supporting.push(Record::Payment(trail.row));
        if booked.is_none() {
            item.explanation += &format!(" {} has this amount and is not in the ledger.", payment.id);
            item.remedy = format!("Post {} at source.", payment.id);
            item.standing = Standing::Incomplete;
        }
        if item.standing != Standing::Timing {
            explained.insert(Record::Payment(trail.row));
        } else if is_overdue(context, payment, trail.cash[0]) {
            item.explanation += &format!(" {} went by {}, which does not take this long.", payment.id, payment.method);
            item.remedy =
                "Ask the bank whether the payment was sent. If it was not, void it at source and pay again.".into();
            item.standing = Standing::Incomplete;
        }
    }
    findings.retain(|finding| finding.control.name != TO_LEDGER.name || !explained.contains(&finding.records[0]));
}

/// Days count only as far as the statement goes.
fn is_overdue(Context { books, period, .. }: Context, payment: &books::Payment, cash_line: u32) -> bool {
    let account = books.cash_accounts.iter().find(|account| account.code == books.ledger[cash_line as usize].account);
    let last = account.and_then(|it| it.closes.or_else(|| Some(books.bank[it.lines.clone()].last()?.date)));
    let days = |last: Date| business_days_between(payment.date, last.min(period.last_day()));
    has_word(&payment.method, ELECTRONIC) && last.is_some_and(|last| days(last) > ELECTRONIC_BUSINESS_DAYS)
}
