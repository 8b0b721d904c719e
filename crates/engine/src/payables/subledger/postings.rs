//! Finds bills and payments in the payables account, and payments in the cash accounts.

use books::{LedgerLine, day_number};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::linker::{self, Document, EARLY_DAYS, Posted, Posting};
use super::{Bill, Payout, Places, Subledger, Supplier};
use crate::grouping::hash;
use crate::journal::{ENTRY_LINES_READ, accounts_beside, is_cash};

pub(super) fn link(subledger: &mut Subledger) {
    let books = subledger.books;
    let mut loose = postings(subledger, |line, _| books.settings.accounts.payables.as_ref() == Some(&line.account));
    if !loose.is_empty() {
        let bills = subledger.bills.iter().map(|bill| bill_document(subledger, bill));
        let payments = subledger.payments.iter().map(|payment| payment_document(subledger, payment));
        let mut documents: Vec<(Document, usize)> = bills.chain(payments).zip(0..).collect();
        documents.sort_by_key(|(document, _)| document.date);
        let (documents, places): (Vec<_>, Vec<_>) = documents.into_iter().unzip();
        let mut posted = linker::link(&documents, &mut loose);
        let is_bill = |at: usize| places[at] < subledger.bills.len();
        add_corrections(subledger, &documents, is_bill, &mut posted, &mut loose);
        for (posted, place) in posted.into_iter().zip(places) {
            match place.checked_sub(subledger.bills.len()) {
                None => subledger.bills[place].posted = posted,
                Some(payment) => subledger.payments[payment].posted = posted,
            }
        }
    }
    subledger.loose = loose;
    link_cash(subledger);
}

/// The chosen lines, oldest first, without tieout's own.
fn postings<'a>(subledger: &mut Subledger<'a>, chosen: impl Fn(&LedgerLine, u32) -> bool + Sync) -> Vec<Posting<'a>> {
    let end = subledger.period.last_day();
    let wanted = |line: &LedgerLine, at| {
        line.date <= end && chosen(line, at as u32) && !line.amount.is_zero() && line.marker().is_none()
    };
    let mut lines: Vec<_> =
        subledger.books.ledger.par_iter().enumerate().filter(|(at, line)| wanted(line, *at)).collect();
    lines.par_sort_by_key(|(_, line)| (line.date, line.id.len(), &line.id));
    let posting = |(at, line): (usize, &'a LedgerLine)| {
        let name = if line.reference.is_empty() { &line.entry } else { &line.reference };
        let supplier = subledger.suppliers.add("", &line.party);
        Posting { at: at as u32, name, key: hash(name.as_str()), supplier, date: line.date, amount: line.amount }
    };
    lines.into_iter().map(posting).collect()
}

fn bill_document<'a>(subledger: &Subledger, bill: &Bill<'a>) -> Document<'a> {
    Document {
        names: [&bill.head.id, &bill.head.number, ""],
        supplier: bill.supplier,
        date: bill.head.date,
        amount: subledger.books.in_own_currency(-bill.total, bill.head.date),
        is_debit: bill.total.is_negative(),
        is_foreign: subledger.is_foreign(bill.total),
        is_due: !subledger.awaits_coding(bill),
    }
}

/// A payment in a foreign currency should take each bill out of payables at the rate that it went in at.
fn payment_document<'a>(subledger: &Subledger<'a>, payment: &Payout<'a>) -> Document<'a> {
    let books = subledger.books;
    let relief = payment.rows.iter().zip(&payment.named).map(|(&row, bill)| {
        let day = bill.map_or(payment.head.date, |bill| subledger.bill(bill).head.date);
        books.in_own_currency(books.payments[row as usize].amount, day)
    });
    let bill = payment.named[0].map(|bill| subledger.bill(bill));
    Document {
        names: [&payment.head.id, &payment.head.reference, bill.map_or(&payment.head.bill, |bill| &bill.head.number)],
        supplier: payment.supplier,
        date: payment.head.date,
        amount: relief.into_iter().try_fold(subledger.zero(), |sum, amount| Some(sum + amount?)),
        is_debit: payment.total.is_positive(),
        is_foreign: subledger.is_foreign(payment.total) || bill.is_some_and(|bill| subledger.is_foreign(bill.total)),
        is_due: true,
    }
}

/// A further line under a posted document's name corrects or voids it. For a bill, the line's entry must use an
/// account that the bill was posted to, since a payment may carry the bill's number too.
fn add_corrections(
    subledger: &Subledger,
    documents: &[Document],
    is_bill: impl Fn(usize) -> bool,
    posted: &mut [Option<Posted>],
    loose: &mut Vec<Posting>,
) {
    let books = subledger.books;
    let mut named: FxHashMap<(&str, Supplier), [Option<usize>; 2]> =
        loose.iter().filter(|line| !line.name.is_empty()).map(|line| ((line.name, line.supplier), [None; 2])).collect();
    for (at, document) in documents.iter().enumerate().filter(|(at, _)| posted[*at].is_some()) {
        for name in document.names {
            if let Some(latest) = named.get_mut(&(name, document.supplier)) {
                latest[usize::from(!is_bill(at))] = Some(at);
            }
        }
    }
    loose.retain(|line| {
        let Some(&[bill, payment]) = named.get(&(line.name, line.supplier)) else { return true };
        let beside = || accounts_beside(books, line.at);
        let is_exchange = || beside().any(|account| books.settings.accounts.fx.as_ref() == Some(account));
        let corrects_bill = |&at: &usize| {
            let original = posted[at].iter().flat_map(|posted| accounts_beside(books, posted.lines[0]));
            !is_exchange() && original.into_iter().any(|account| beside().any(|other| other == account))
        };
        let corrects_payment = |&at: &usize| documents[at].names[..2].contains(&line.name) || is_exchange();
        let corrected = bill.filter(corrects_bill).or(payment.filter(corrects_payment));
        let corrected = corrected.filter(|&at| documents[at].date <= line.date);
        let Some(posted) = corrected.and_then(|at| posted[at].as_mut()) else { return true };
        posted.lines.push(line.at);
        posted.amount += line.amount;
        false
    });
}

/// A payment's cash line stands in the same entry as its payables line. Failing that, it is looked for by itself.
fn link_cash(subledger: &mut Subledger) {
    let books = subledger.books;
    let mut payments = std::mem::take(&mut subledger.payments);
    for payment in &mut payments {
        for &posting in payment.posted.iter().flat_map(|posted| &posted.lines) {
            let line = |at: &u32| &books.ledger[*at as usize];
            let entry = books.entry_of(posting).iter().take(ENTRY_LINES_READ);
            let cash: Places = entry.copied().filter(|at| is_cash(books, &line(at).account)).collect();
            let own = cash.iter().copied().find(|at| line(at).amount == -line(&posting).amount);
            payment.cash.extend(own.map_or(cash, |own| Places::from_slice(&[own])));
        }
        payment.cash.sort_unstable();
        payment.cash.dedup();
    }
    let mut unposted: Vec<&mut Payout> = payments.iter_mut().filter(|payment| payment.posted.is_none()).collect();
    if let Some(oldest) = unposted.first().map(|payment| day_number(payment.head.date)) {
        let payables = books.settings.accounts.payables.as_ref();
        let mut lines = postings(subledger, |line, at| {
            day_number(line.date) >= oldest - EARLY_DAYS
                && is_cash(books, &line.account)
                && !accounts_beside(books, at).any(|account| Some(account) == payables)
        });
        let documents = unposted.iter().map(|payment| Document {
            amount: books.in_own_currency(-payment.total, payment.head.date),
            is_debit: payment.total.is_negative(),
            ..payment_document(subledger, payment)
        });
        let found = linker::link(&documents.collect::<Vec<_>>(), &mut lines);
        for (payment, posted) in unposted.iter_mut().zip(found) {
            payment.cash = posted.map(|posted| posted.lines).unwrap_or_default();
        }
    }
    subledger.payments = payments;
}
