//! The open bills add up to the payables account, or the difference is itemised.

use std::collections::BTreeMap;

use books::{Money, Part, Period, Text, format_text};
use serde::Serialize;

use crate::journal::{ManualEntries, accounts_beside};
use crate::payables::subledger::{Bill, Posting, Subledger};
use crate::payables::{Checked, listed};
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control =
    Control { name: "payables_tie_out", label: "AP-11", needs: &[Part::Bills, Part::Payments] };

/// What is owed is positive. Foreign bills stand at the rate that they were booked at.
#[derive(Clone, Debug, Serialize)]
pub struct TieOut {
    pub account: Text,
    /// Net of credit notes and of payments that pay no bill.
    pub open_bills: Money,
    pub ledger_balance: Money,
    /// They add up to the ledger less the open bills.
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub reason: &'static str,
    pub amount: Money,
    /// How many bills, payments or ledger lines make it up.
    pub count: usize,
}

const OPENING: &str = "owed from before the first bill or payment in the files";
const UNSUPPORTED: &str = "ledger lines with no bill or payment";

pub fn statement(subledger: &Subledger) -> Option<TieOut> {
    let books = subledger.books;
    let account =
        books.settings.accounts.payables.as_ref().filter(|_| CONTROL.needs.iter().all(|it| books.has(*it)))?;
    let total = |amounts: &mut dyn Iterator<Item = Money>| Money::total(books.currency(), amounts);
    let lines = books.ledger.iter().filter(|line| line.account == *account && line.date <= subledger.period.last_day());
    let ledger_balance = -total(&mut lines.clone().map(|line| line.amount)) + brought_forward(subledger);
    let bills = subledger.bills.iter().filter_map(|bill| subledger.as_booked(bill, bill.open()));
    let open_bills = total(&mut { bills }) - total(&mut unapplied(subledger, false).map(|(_, amount)| amount));

    let manual = ManualEntries::of(books, subledger.period);
    let loose = subledger.loose.iter().map(|line| (reason_for(subledger, &manual, line), -line.amount));
    let earlier = unapplied(subledger, true).map(|(_, amount)| (OPENING, -amount));
    let own = lines.filter(|line| line.marker().is_some()).map(|line| ("entries from tieout", -line.amount));
    let all = [(OPENING, brought_forward(subledger))].into_iter().chain(earlier).chain(loose).chain(own);
    let mut reasons: BTreeMap<&str, (Money, usize)> = BTreeMap::new();
    for (reason, amount) in
        all.chain(bill_gaps(subledger)).chain(payment_gaps(subledger)).filter(|(_, it)| !it.is_zero())
    {
        let (sum, count) = reasons.entry(reason).or_insert((subledger.zero(), 0));
        (*sum, *count) = (*sum + amount, *count + 1);
    }
    let rest = ledger_balance - open_bills - total(&mut reasons.values().map(|(amount, _)| *amount));
    let differences = reasons.into_iter().chain([("rounding, and amounts that have no rate", (rest, 0))]);
    let differences = differences.filter(|(_, (amount, _))| !amount.is_zero());
    let differences = differences.map(|(reason, (amount, count))| Difference { reason, amount, count }).collect();
    Some(TieOut { account: account.clone(), open_bills, ledger_balance, differences })
}

fn brought_forward(subledger: &Subledger) -> Money {
    let books = subledger.books;
    let balances =
        books.brought_forward.iter().filter(|it| Some(&it.account) == books.settings.accounts.payables.as_ref());
    -Money::total(books.currency(), balances.filter(|it| it.date <= subledger.period.last_day()).map(|it| it.amount))
}

/// Each payment's amounts that pay no bill in the files: those that pay an earlier one, or the others.
fn unapplied(subledger: &Subledger, earlier: bool) -> impl Iterator<Item = (u32, Money)> {
    let shares = subledger.unapplied.iter().filter(move |it| it.earlier_bill.is_some() == earlier).map(|it| it.share);
    shares.filter_map(|it| {
        Some((it.payment, subledger.books.in_own_currency(it.amount, subledger.payment(it.payment).head.date)?))
    })
}

fn reason_for(subledger: &Subledger, manual: &ManualEntries, line: &Posting) -> &'static str {
    match () {
        () if line.date < subledger.start() => OPENING,
        () if is_revaluation(subledger, line) => "revaluation in the ledger",
        () if manual.holds(line.at) => "manual entries",
        () => UNSUPPORTED,
    }
}

/// A line whose entry holds nothing but payables and exchange differences.
pub fn is_revaluation(subledger: &Subledger, line: &Posting) -> bool {
    let roles = &subledger.books.settings.accounts;
    let mut beside = accounts_beside(subledger.books, line.at).map(Some).peekable();
    beside.peek().is_some()
        && beside.all(|account| account == roles.fx.as_ref() || account == roles.unrealised_fx.as_ref())
}

fn bill_gaps(subledger: &Subledger) -> impl Iterator<Item = (&'static str, Money)> {
    subledger.bills.iter().filter(|bill| !bill.is_void()).filter_map(|bill| {
        let owed = subledger.as_booked(bill, bill.total)?;
        Some(match &bill.posted {
            Some(posted) => ("bills posted at another amount", -posted.amount - owed),
            None if subledger.awaits_coding(bill) => ("bills waiting to be coded", -owed),
            None => ("bills not posted", -owed),
        })
    })
}

fn payment_gaps(subledger: &Subledger) -> impl Iterator<Item = (&'static str, Money)> {
    let mut paid = vec![subledger.zero(); subledger.payments.len()];
    let shares = subledger.bills.iter().flat_map(|bill| bill.shares.iter().map(move |share| (bill, share)));
    let applied = shares.filter_map(|(bill, share)| Some((share.payment, subledger.as_booked(bill, share.amount)?)));
    for (payment, amount) in applied.chain(unapplied(subledger, false)).chain(unapplied(subledger, true)) {
        paid[payment as usize] += amount;
    }
    subledger.payments.iter().zip(paid).map(|(payment, paid)| match &payment.posted {
        Some(posted) => ("payments posted at another amount", paid - posted.amount),
        None => ("payments not posted to payables", paid),
    })
}

/// Unposted bills, payments and manual entries have controls of their own. These are the remaining causes.
pub fn check(subledger: &Subledger) -> Checked {
    let account = subledger.books.settings.accounts.payables.as_ref().ok_or("`accounts.payables` is not set")?;
    let manual = ManualEntries::of(subledger.books, subledger.period);
    let (mut opening, mut unsupported) = (brought_forward(subledger), BTreeMap::<Period, Vec<&Posting>>::new());
    for line in &subledger.loose {
        match reason_for(subledger, &manual, line) {
            OPENING => opening -= line.amount,
            UNSUPPORTED => unsupported.entry(Period::of(line.date)).or_default().push(line),
            _ => {}
        }
    }
    opening -= Money::total(opening.currency(), unapplied(subledger, true).map(|(_, amount)| amount));
    let mut findings: Vec<_> = subledger.bills.iter().filter_map(|bill| wrongly_posted(subledger, bill)).collect();
    findings.extend((!opening.is_zero()).then(|| opening_balance(subledger, account, opening)));
    findings.extend(
        without_reversed(unsupported).filter_map(|(month, lines)| unsupported_lines(subledger, account, month, &lines)),
    );
    Ok(findings)
}

/// Drops each line that an opposite one for the same supplier takes back.
fn without_reversed<'p>(
    mut months: BTreeMap<Period, Vec<&'p Posting<'p>>>,
) -> impl Iterator<Item = (Period, Vec<&'p Posting<'p>>)> {
    let lines = months.values().flatten().map(|line| (line.at, line.supplier, line.amount));
    let reversed = crate::journal::cancelling(lines);
    months.values_mut().for_each(|lines| lines.retain(|line| !reversed.contains_key(&line.at)));
    months.into_iter()
}

fn wrongly_posted(subledger: &Subledger, bill: &Bill) -> Option<Finding> {
    let posted = bill
        .posted
        .as_ref()
        .filter(|it| !subledger.is_foreign(bill.total) && !it.is_void() && it.amount != -bill.total)?;
    let vendor = subledger.suppliers.name(bill.supplier);
    Some(Finding {
        explanation: format!(
            "{} from {vendor} is for {}, and payables holds {} for it.",
            bill.head.id, bill.total, -posted.amount
        ),
        remedy: "Check the vendor's bill, and correct the bill or its posting at source.".into(),
        records: bill.records().collect(),
        supporting: posted.records().collect(),
        standing: Standing::Incomplete,
        ..Finding::new(&CONTROL, "posting_difference", &bill.subject(), bill.head.date, bill.total + posted.amount)
    })
}

fn opening_balance(subledger: &Subledger, account: &str, amount: Money) -> Finding {
    let (title, start) = (subledger.books.account_title(account), subledger.start());
    Finding {
        explanation: format!("{title} holds {amount} from before {start} that no bill or payment in the files accounts for."),
        remedy: "Add an export of the bills that were open on that day, or check the amount against the aged payables report.".into(),
        standing: Standing::Incomplete,
        ..Finding::new(&CONTROL, "opening_payables", "opening", start, amount)
    }
}

fn unsupported_lines(subledger: &Subledger, account: &str, month: Period, lines: &[&Posting]) -> Option<Finding> {
    let amount = -Money::total(subledger.books.currency(), lines.iter().map(|line| line.amount));
    let records: Vec<Record> = lines.iter().map(|line| Record::Ledger(line.at)).collect();
    let finding = Finding::new(&CONTROL, "unsupported_posting", &format_text!("{month}"), lines.first()?.date, amount);
    (!amount.is_zero()).then(|| Finding {
        explanation: format!(
            "No bill or payment stands behind {} in {} for {month}. The balance owed is {} {} for it.",
            listed(subledger.books.names(&records)),
            subledger.books.account_title(account),
            amount.abs(),
            if amount.is_positive() { "higher" } else { "lower" },
        ),
        remedy: "Export the missing bills and payments, or reverse the lines at source.".into(),
        records,
        standing: Standing::Incomplete,
        ..finding
    })
}
