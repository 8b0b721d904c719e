//! A bill in a foreign currency is booked at its day's rate.

use std::collections::BTreeMap;

use books::{Currency, Date, Entry, ItemId, Money, Part, Text, format_text};

use super::order_match::tolerates;
use crate::payables::settled::{own_lines, reversal_subject};
use crate::payables::subledger::{Bill, Subledger};
use crate::payables::{Checked, listed};
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "booked_rates", label: "FX-01", needs: &[Part::Bills] };

pub fn check(subledger: &Subledger) -> Checked {
    let foreign = || subledger.bills.iter().filter(|bill| subledger.is_foreign(bill.total) && bill.counts());
    if foreign().next().is_some() {
        can_convert(subledger)?;
    }
    let variances = foreign().filter_map(|bill| Some(finding(subledger, bill, variance(subledger, bill)?)));
    Ok(variances.chain(missing_rates(subledger)).collect())
}

/// What every control on foreign amounts needs.
pub fn can_convert<'a>(subledger: &Subledger<'a>) -> Result<&'a Text, String> {
    if !subledger.books.has(Part::Rates) {
        return Err("there are foreign amounts and no rates file".into());
    }
    Ok(subledger.books.settings.accounts.payables.as_ref().ok_or("`accounts.payables` is not set")?)
}

/// How much more the bill should have been booked at. Each line may have been rounded by itself.
pub fn variance(subledger: &Subledger, bill: &Bill) -> Option<Money> {
    let due = subledger.books.in_own_currency(bill.total, bill.head.date)?;
    let gap = due + bill.posted.as_ref()?.amount;
    let tolerance = &subledger.books.settings.payables.rate_tolerance;
    (gap.abs().minor() > bill.lines.len() as i128 && !tolerates(subledger, tolerance, gap, due, bill.head.date))
        .then_some(gap)
}

/// What tieout's own correction of the rate has added to the payables account.
pub fn correction(subledger: &Subledger, bill: &Bill) -> Money {
    let (books, item) = (subledger.books, ItemId::of(CONTROL.name, &bill.subject()));
    let lines =
        [item, ItemId::of(CONTROL.name, &reversal_subject(item))].into_iter().flat_map(|id| own_lines(subledger, id));
    let lines = lines.map(|at| &books.ledger[at as usize]);
    let posted = lines.filter(|line| Some(&line.account) == books.settings.accounts.payables.as_ref());
    -Money::total(books.currency(), posted.map(|line| line.amount))
}

fn finding(subledger: &Subledger, bill: &Bill, gap: Money) -> Finding {
    let (books, day, currency) = (subledger.books, bill.head.date, bill.total.currency());
    let booked = bill.posted.as_ref().map_or(subledger.zero(), |posted| -posted.amount);
    let rate = books.rates[..books.rates.partition_point(|it| (it.currency, it.date) <= (currency, day))].len() - 1;
    // Once the bill is paid, the error has left payables and stands among the realised differences.
    let is_owed = !bill.open().is_zero() || !correction(subledger, bill).is_zero();
    let offset = if is_owed { &books.settings.accounts.payables } else { &books.settings.accounts.fx };
    let accounts = subledger.cost_account(bill).filter(|account| books.allows_account(account)).zip(offset.as_ref());
    let entries = Vec::from_iter(accounts.map(|(cost, offset)| Entry::between(subledger.period, cost, offset, gap)));
    Finding {
        explanation: format!(
            "{}: {} at {} on {day} is {}, and it was booked at {}: {} too {}.",
            bill.head.id,
            subledger.show(bill.total),
            books.rates[rate].rate,
            (booked + gap).abs(),
            booked.abs(),
            gap.abs(),
            if (booked + gap).abs() > booked.abs() { "little" } else { "much" },
        ),
        remedy: "Correct the rate at source, or approve the entry for the difference.".into(),
        records: bill.records().collect(),
        supporting: bill.posted.iter().flat_map(|posted| posted.records()).chain([Record::Rate(rate as u32)]).collect(),
        standing: if entries.is_empty() { Standing::Incomplete } else { Standing::Proved },
        entries,
        ..Finding::new(&CONTROL, "fx_variance", &bill.subject(), day, gap)
    }
}

/// One finding for each currency that lacks the rate of a bill's or a payment's day.
fn missing_rates(subledger: &Subledger) -> impl Iterator<Item = Finding> {
    let bills = subledger.bills.iter().map(|it| (it.head.date, it.total, Record::Bill(it.lines[0])));
    let payments = subledger.payments.iter().map(|it| (it.head.date, it.total, Record::Payment(it.rows[0])));
    let mut lacking: BTreeMap<Currency, Vec<(Date, Money, Record)>> = BTreeMap::new();
    for row in bills.chain(payments).filter(|(day, amount, _)| subledger.books.rate(amount.currency(), *day).is_none())
    {
        lacking.entry(row.1.currency()).or_default().push(row);
    }
    lacking.into_iter().map(|(currency, rows)| {
        let records: Vec<Record> = rows.iter().map(|(.., record)| *record).collect();
        let amount = Money::total(currency, rows.iter().map(|(_, amount, _)| amount.abs()));
        Finding {
            explanation: format!(
                "There is no {currency} rate on or shortly before the date of {}, so no booked amount can be checked.",
                listed(subledger.books.names(&records))
            ),
            remedy: format!("Add {currency} rates, starting with {}.", rows[0].0),
            records,
            standing: Standing::Incomplete,
            ..Finding::new(&CONTROL, "missing_rate", &format_text!("{currency}"), rows[0].0, amount)
        }
    })
}
