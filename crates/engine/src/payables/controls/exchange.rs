//! Exchange differences on foreign bills: realised when one is paid, unrealised while it is open at a month's end.

use std::collections::BTreeMap;

use books::{Currency, Entry, Money, Part, format_text};
use serde::Serialize;

use super::booked_rates::{can_convert, correction, variance};
use super::tie_out::is_revaluation;
use crate::payables::accrual::with_reversal;
use crate::payables::subledger::{Bill, Payout, Share, Subledger};
use crate::payables::{Checked, listed};
use crate::{Control, Finding, Record, Standing};

pub static REALISED: Control =
    Control { name: "realised_exchange", label: "FX-02", needs: &[Part::Bills, Part::Payments] };
pub static UNREALISED: Control =
    Control { name: "unrealised_exchange", label: "FX-03", needs: &[Part::Bills, Part::Payments] };

/// Whoever books them, the ledger or tieout. A gain is positive.
#[derive(Clone, Debug, Serialize)]
pub struct Exchange {
    /// On this month's payments.
    pub realised: Money,
    /// On the bills open at its end.
    pub unrealised: Money,
}

pub fn totals(subledger: &Subledger) -> Option<Exchange> {
    foreign_bills(subledger).next().filter(|_| subledger.books.has(Part::Payments))?;
    let mut realised = subledger.zero();
    for (payment, shares) in settlements(subledger).filter(|(it, _)| subledger.period.contains(it.head.date)) {
        let owed = shares
            .iter()
            .try_fold(subledger.zero(), |sum, (bill, share)| Some(sum + at_right_rate(subledger, bill, share.amount)?));
        realised += owed? - cash_paid(subledger, payment, &shares)?;
    }
    let losses = revalued(subledger).ok()?.into_values().map(|open| open.closing - open.booked);
    Some(Exchange { realised, unrealised: -Money::total(subledger.books.currency(), losses) })
}

fn foreign_bills<'s, 'a>(subledger: &'s Subledger<'a>) -> impl Iterator<Item = &'s Bill<'a>> {
    subledger.bills.iter().filter(|bill| subledger.is_foreign(bill.total) && bill.posted.is_some() && !bill.is_void())
}

type Shares<'s, 'a> = Vec<(&'s Bill<'a>, &'s Share)>;

/// Each payment of foreign bills, with what it paid of each.
fn settlements<'s, 'a>(subledger: &'s Subledger<'a>) -> impl Iterator<Item = (&'s Payout<'a>, Shares<'s, 'a>)> {
    let mut payments: BTreeMap<u32, Shares> = BTreeMap::new();
    for bill in foreign_bills(subledger) {
        bill.shares.iter().for_each(|share| payments.entry(share.payment).or_default().push((bill, share)));
    }
    payments.into_iter().map(|(payment, shares)| (subledger.payment(payment), shares))
}

/// Whether the shares are the whole payment, so that its ledger lines are theirs alone.
fn is_whole(payment: &Payout, shares: &Shares) -> bool {
    shares.len() >= payment.rows.len()
}

/// What left the bank, where the ledger shows that for this payment alone; else the amount at its day's rate.
fn cash_paid(subledger: &Subledger, payment: &Payout, shares: &Shares) -> Option<Money> {
    let books = subledger.books;
    if let ([line], true) = (payment.cash.as_slice(), is_whole(payment, shares)) {
        let payables =
            |at: &&u32| Some(&books.ledger[**at as usize].account) == books.settings.accounts.payables.as_ref();
        if books.entry_of(*line).iter().filter(payables).nth(payment.rows.len()).is_none() {
            return Some(-books.ledger[*line as usize].amount);
        }
    }
    shares.iter().try_fold(subledger.zero(), |sum, (_, share)| {
        Some(sum + books.in_own_currency(share.amount, payment.head.date)?)
    })
}

/// A wrong booked rate is a finding of its own, and no exchange difference.
fn at_right_rate(subledger: &Subledger, bill: &Bill, part: Money) -> Option<Money> {
    match variance(subledger, bill) {
        Some(_) => subledger.books.in_own_currency(part, bill.head.date),
        None => subledger.as_booked(bill, part),
    }
}

/// A paid bill should leave nothing in payables. What it leaves is a difference that the ledger has not booked.
pub fn realised(subledger: &Subledger) -> Checked {
    if !subledger.bills.iter().any(|it| subledger.is_foreign(it.total)) {
        return Ok(Vec::new());
    }
    let (payables, fx) = (can_convert(subledger)?, subledger.books.settings.accounts.fx.as_ref());
    let findings = settlements(subledger).filter_map(|(payment, shares)| {
        let posted = payment.posted.as_ref().filter(|_| is_whole(payment, &shares))?;
        let carried = shares.iter().try_fold(subledger.zero(), |sum, (bill, share)| {
            Some(sum + subledger.as_booked(bill, share.amount)? + bill.prorated(correction(subledger, bill), share.amount)?)
        })?;
        let gain = Some(carried - posted.amount).filter(|gain| gain.abs().minor() > shares.len() as i128)?;
        let entries = Vec::from_iter(fx.map(|fx| Entry::between(subledger.period, payables, fx, gain)));
        Some(Finding {
            explanation: format!(
                "{} paid {} on {}, carried at {carried}, and took {} out of payables: a realised {} of {} is not booked.",
                payment.head.id,
                subledger.show(payment.total),
                listed(shares.iter().map(|(bill, _)| &bill.head.id)),
                posted.amount,
                if gain.is_positive() { "gain" } else { "loss" },
                gain.abs(),
            ),
            records: payment.records().collect(),
            supporting: shares.iter().map(|(bill, _)| Record::Bill(bill.lines[0])).chain(posted.records()).collect(),
            ..with_draft(Finding::new(&REALISED, "fx_realised", &payment.subject(), payment.head.date, gain), entries)
        })
    });
    Ok(findings.collect())
}

fn with_draft(finding: Finding, entries: Vec<Entry>) -> Finding {
    let (standing, remedy) = match entries.as_slice() {
        [] => (Standing::Incomplete, "Set `accounts.fx` in tieout.toml to get a draft, or write the entry.".into()),
        [_] => (Standing::Drafted, "Approve the entry.".into()),
        [.., reversal] => (Standing::Drafted, format!("Approve the entry. It reverses in {}.", reversal.period)),
    };
    Finding { standing, remedy, entries, ..finding }
}

/// One currency's open bills.
struct Open {
    foreign: Money,
    booked: Money,
    closing: Money,
    records: Vec<Record>,
}

fn revalued(subledger: &Subledger) -> Result<BTreeMap<Currency, Open>, String> {
    let (end, zero) = (subledger.period.last_day(), subledger.zero());
    let mut currencies: BTreeMap<Currency, Open> = BTreeMap::new();
    for bill in foreign_bills(subledger).filter(|bill| !bill.open().is_zero() && !bill.total.is_zero()) {
        let (part, currency) = (bill.open(), bill.total.currency());
        let values = at_right_rate(subledger, bill, part).zip(subledger.books.in_own_currency(part, end));
        let (booked, closing) = values.ok_or_else(|| format!("there is no {currency} rate for {end}"))?;
        let empty = Open { foreign: Money::zero(currency), booked: zero, closing: zero, records: Vec::new() };
        let open = currencies.entry(currency).or_insert(empty);
        (open.foreign, open.booked, open.closing) = (open.foreign + part, open.booked + booked, open.closing + closing);
        open.records.push(Record::Bill(bill.lines[0]));
    }
    Ok(currencies)
}

/// One entry brings all open foreign bills to the closing rate, less what the ledger has revalued itself.
pub fn unrealised(subledger: &Subledger) -> Checked {
    if !subledger.bills.iter().any(|bill| subledger.is_foreign(bill.total) && !bill.open().is_zero()) {
        return Ok(Vec::new());
    }
    let (books, period, payables) = (subledger.books, subledger.period, can_convert(subledger)?);
    let currencies = revalued(subledger)?;
    let own: Vec<_> =
        subledger.loose.iter().filter(|it| it.date >= subledger.start() && is_revaluation(subledger, it)).collect();
    let in_ledger = -Money::total(books.currency(), own.iter().map(|line| line.amount));
    let loss = Money::total(books.currency(), currencies.values().map(|open| open.closing - open.booked)) - in_ledger;
    if loss.is_zero() || currencies.is_empty() {
        return Ok(Vec::new());
    }
    let facts = currencies.values().map(|open| {
        let foreign = format!("{} {}", open.foreign.currency(), open.foreign);
        format!("Open bills of {foreign}, booked at {}, are {} at the closing rate. ", open.booked, open.closing)
    });
    let revalued = (!in_ledger.is_zero()).then(|| format!("The ledger has revalued them by {in_ledger}. "));
    let facts: String = facts.chain(revalued).collect();
    let account = books.settings.accounts.unrealised_fx.as_ref().or(books.settings.accounts.fx.as_ref());
    let entries = account.map(|fx| with_reversal(Entry::between(period, fx, payables, loss))).unwrap_or_default();
    Ok(vec![Finding {
        explanation: format!(
            "{facts}That leaves an unrealised {} of {}.",
            if loss.is_positive() { "loss" } else { "gain" },
            loss.abs()
        ),
        records: currencies.into_values().flat_map(|open| open.records).collect(),
        supporting: own.iter().map(|line| Record::Ledger(line.at)).collect(),
        ..with_draft(
            Finding::new(&UNREALISED, "fx_unrealised", &format_text!("{period}"), period.last_day(), loss),
            entries,
        )
    }])
}
