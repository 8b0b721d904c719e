//! No payment is cut into parts that each stay under the approval limit.

use std::collections::BTreeMap;

use books::{Date, Money, Part, day_number};
use rustc_hash::FxHashSet;

use crate::payables::subledger::{Share, Subledger, Supplier};
use crate::payables::{Checked, listed};
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "split_payments", label: "AP-05", needs: &[Part::Payments] };

/// Where no bill ties payments together, each must come this close to the limit, in percent.
const NEAR_PERCENT: i128 = 80;
/// It takes this many equal bills of one day to look like one purchase.
const EQUAL_BILLS: usize = 3;

/// What ties the parts together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie<'a> {
    Bill(u32),
    /// The name of a bill that is not in the files, or no name at all.
    Unbilled(Supplier, &'a str),
    /// Bills of one day and amount, on no order, each paid by itself.
    EqualBills(Supplier, Date, Money),
}

#[derive(Clone, Copy)]
struct Piece {
    share: Share,
    date: Date,
    /// In the company's currency.
    value: Money,
}

pub fn check(subledger: &Subledger) -> Checked {
    let limit = limit(subledger).ok_or("`policy.approval_limit` is not set")?;
    let ties = billed(subledger, limit).chain(unbilled(subledger, limit));
    Ok(splits(subledger, limit, ties)
        .into_iter()
        .map(|(tie, pieces)| finding(subledger, limit, tie, &pieces))
        .collect())
}

/// The payments that are part of a split and pay no bill.
pub fn unbilled_parts(subledger: &Subledger) -> impl Iterator<Item = u32> {
    let splits = limit(subledger).map(|limit| splits(subledger, limit, unbilled(subledger, limit)));
    splits.into_iter().flatten().flat_map(|(_, pieces)| pieces).map(|piece| piece.share.payment)
}

fn limit(subledger: &Subledger) -> Option<Money> {
    Some(subledger.books.money(subledger.books.settings.policy.approval_limit?))
}

/// A payment above the limit had its second approver, so it is no piece.
fn piece(subledger: &Subledger, limit: Money, share: Share) -> Option<Piece> {
    let payment = subledger.payment(share.payment);
    let own = |amount| subledger.books.in_own_currency(amount, payment.head.date);
    let piece = Piece { share, date: payment.head.date, value: own(share.amount)? };
    (piece.value.is_positive() && own(payment.total)? <= limit).then_some(piece)
}

fn is_near(piece: &Piece, limit: Money) -> bool {
    piece.value.minor() * 100 >= limit.minor() * NEAR_PERCENT
}

fn billed<'a>(subledger: &Subledger<'a>, limit: Money) -> impl Iterator<Item = (Tie<'a>, Piece)> {
    subledger.bills.iter().zip(0..).flat_map(move |(bill, at)| {
        bill.shares.iter().filter_map(move |&share| {
            let piece = piece(subledger, limit, share)?;
            if subledger.books.in_own_currency(bill.total, piece.date)? > limit {
                return Some((Tie::Bill(at), piece));
            }
            let is_whole = bill.shares.len() == 1 && bill.counts() && bill.head.order.is_empty();
            (is_whole && is_near(&piece, limit))
                .then_some((Tie::EqualBills(bill.supplier, bill.head.date, piece.value), piece))
        })
    })
}

fn unbilled<'a>(subledger: &Subledger<'a>, limit: Money) -> impl Iterator<Item = (Tie<'a>, Piece)> {
    subledger.unapplied.iter().filter_map(move |row| {
        let (piece, name) =
            (piece(subledger, limit, row.share)?, &subledger.books.payments[row.share.row as usize].bill);
        let supplier = subledger.payment(row.share.payment).supplier;
        let is_tied =
            !name.is_empty() || (is_near(&piece, limit) && supplier.known().is_some() && row.earlier_bill.is_none());
        is_tied.then_some((Tie::Unbilled(supplier, name), piece))
    })
}

/// Runs of tied pieces, each within `split_days` of the one before, that together pass the limit.
fn splits<'a>(
    subledger: &Subledger,
    limit: Money,
    pieces: impl Iterator<Item = (Tie<'a>, Piece)>,
) -> Vec<(Tie<'a>, Vec<Piece>)> {
    let mut ties: BTreeMap<Tie, Vec<Piece>> = BTreeMap::new();
    pieces.for_each(|(tie, piece)| ties.entry(tie).or_default().push(piece));
    let days = i32::from(subledger.books.settings.payables.split_days);
    let mut splits = Vec::new();
    for (tie, mut pieces) in ties.into_iter().filter(|(_, pieces)| pieces.len() > 1) {
        pieces.sort_by_key(|piece| piece.share.payment);
        for run in pieces.chunk_by(|a, b| day_number(b.date) - day_number(a.date) <= days) {
            let payments = run.iter().map(|piece| subledger.payment(piece.share.payment).head);
            // Bills paid under one reference went out in one run, which was approved as a whole.
            let apart: FxHashSet<_> =
                payments.map(|it| if it.reference.is_empty() { &it.id } else { &it.reference }).collect();
            let is_run = matches!(tie, Tie::EqualBills(..)) && apart.len() < EQUAL_BILLS;
            let several = run[0].share.payment != run[run.len() - 1].share.payment;
            if several && !is_run && total(run, limit) > limit {
                splits.push((tie, run.to_vec()));
            }
        }
    }
    splits
}

fn total(pieces: &[Piece], limit: Money) -> Money {
    Money::total(limit.currency(), pieces.iter().map(|piece| piece.value))
}

fn finding(subledger: &Subledger, limit: Money, tie: Tie, pieces: &[Piece]) -> Finding {
    let (first, last) = (subledger.payment(pieces[0].share.payment), pieces[pieces.len() - 1].date);
    let currency = pieces[0].share.amount.currency();
    let amounts = pieces.iter().map(|piece| piece.share.amount);
    let amount = match amounts.clone().all(|amount| amount.currency() == currency) {
        true => Money::total(currency, amounts),
        false => total(pieces, limit),
    };
    let (what, bills): (_, Vec<u32>) = match tie {
        Tie::Bill(bill) => (format!("for {}", subledger.bill(bill).head.id), vec![bill]),
        Tie::Unbilled(_, "") => ("for no bill".into(), Vec::new()),
        Tie::Unbilled(_, name) => (format!("for {name}, which is not among the bills"), Vec::new()),
        Tie::EqualBills(_, day, _) => {
            let bills = pieces.iter().flat_map(|piece| subledger.payment(piece.share.payment).named.iter().flatten());
            (format!("for equal bills all dated {day}"), bills.copied().collect())
        }
    };
    let records: Vec<Record> = pieces.iter().map(|piece| Record::Payment(piece.share.row)).collect();
    let subject =
        books::format_text!("{}/{}", first.subject(), subledger.books.payments[pieces[0].share.row as usize].bill);
    Finding {
        explanation: format!(
            "{} payments to {} ({}) {}, {what}, add up to {}. Each stays within the approval limit of {limit}.",
            pieces.len(),
            subledger.suppliers.name(first.supplier),
            listed(subledger.books.names(&records)),
            if last == first.head.date { format!("on {last}") } else { format!("from {} to {last}", first.head.date) },
            subledger.show(amount),
        ),
        remedy: "Have a second approver review the whole amount, and ask who split it and why.".into(),
        records,
        supporting: bills.into_iter().flat_map(|bill| subledger.bill(bill).records()).collect(),
        standing: Standing::Doubtful,
        ..Finding::new(&CONTROL, "split_payments", &subject, first.head.date, amount)
    }
}
