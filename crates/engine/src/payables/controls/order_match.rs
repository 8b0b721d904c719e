//! Bills against orders and receipts: for each order line, over all months, with price and quantity apart.

use std::collections::BTreeMap;

use books::{Decimal, Entry, Money, Part, format_text};

use crate::payables::offsets::Offsets;
use crate::payables::subledger::{Billed, Position, Subledger, Supplier};
use crate::payables::{Checked, listed};
use crate::{Control, Finding, Record, Standing};

pub static TWO_WAY: Control = Control { name: "two_way_match", label: "PROC-03", needs: &[Part::Orders, Part::Bills] };
pub static THREE_WAY: Control =
    Control { name: "three_way_match", label: "PROC-04", needs: &[Part::Orders, Part::Receipts, Part::Bills] };

/// How many of an order line's other bills and receipts a finding cites.
const CITED: usize = 50;

/// Services, and everything where there is no receipts file, are held to the order alone.
pub fn two_way(subledger: &Subledger) -> Checked {
    let has_receipts = subledger.books.has(Part::Receipts);
    let positions = subledger.positions.iter().filter(|position| position.is_service || !has_receipts);
    let found = positions.flat_map(|position| {
        let quantity = beyond(subledger, &TWO_WAY, "quantity_variance", position, (position.order.quantity, "ordered"));
        prices(subledger, &TWO_WAY, position).chain(quantity)
    });
    Ok(net_of_credit_notes(subledger, found))
}

pub fn three_way(subledger: &Subledger) -> Checked {
    let mut found = Vec::new();
    let mut unreceived: BTreeMap<u32, Vec<&Position>> = BTreeMap::new();
    for position in subledger.positions.iter().filter(|position| !position.is_service && !position.billed.is_empty()) {
        found.extend(prices(subledger, &THREE_WAY, position));
        if !position.receipts.is_empty() {
            let over = |kind, limit| beyond(subledger, &THREE_WAY, kind, position, limit);
            let received = over("quantity_variance", (position.received, "received"));
            found.extend(received.or_else(|| over("over_delivery", (position.order.quantity, "ordered"))));
        } else if unreceived_amount(position).is_positive() {
            unreceived.entry(position.billed[0].bill).or_default().push(position);
        }
    }
    found.extend(unreceived.into_iter().map(|(bill, positions)| missing_receipt(subledger, bill, &positions)));
    Ok(net_of_credit_notes(subledger, found))
}

fn net_of_credit_notes(subledger: &Subledger, found: impl IntoIterator<Item = (Supplier, Finding)>) -> Vec<Finding> {
    let mut credits = Offsets::credit_notes(subledger);
    found.into_iter().map(|(supplier, finding)| credits.settle(subledger, supplier, finding)).collect()
}

fn prices<'s>(
    subledger: &'s Subledger,
    control: &'static Control,
    position: &'s Position,
) -> impl Iterator<Item = (Supplier, Finding)> + 's {
    let tolerance = &subledger.books.settings.payables.price_tolerance;
    let differing = position.billed.iter().filter(move |billed| {
        let day = subledger.line(billed.line).date;
        !billed.overcharge.is_zero()
            && !tolerates(subledger, tolerance, billed.overcharge, position.value(billed.quantity), day)
    });
    differing
        .map(move |billed| (subledger.bill(billed.bill).supplier, price_variance(subledger, control, position, billed)))
}

/// Whether a difference on `base` is within the tolerance. Its amount is in the company's currency.
pub fn tolerates(
    subledger: &Subledger,
    tolerance: &books::settings::Tolerance,
    gap: Money,
    base: Money,
    day: books::Date,
) -> bool {
    let in_percent = |percent: Decimal| {
        gap.abs().decimal().saturating_mul(Decimal::ONE_HUNDRED) <= base.abs().decimal().saturating_mul(percent)
    };
    let in_amount = |most| subledger.books.in_own_currency(gap.abs(), day).is_some_and(|gap| gap.decimal() <= most);
    let limits = [tolerance.percent.map(in_percent), tolerance.amount.map(in_amount)];
    limits.contains(&Some(true)) && !limits.contains(&Some(false))
}

fn price_variance(subledger: &Subledger, control: &'static Control, position: &Position, billed: &Billed) -> Finding {
    let (books, line, is_over) = (subledger.books, subledger.line(billed.line), billed.overcharge.is_positive());
    let price =
        line.unit_price.map_or_else(|| format!("for {}", subledger.show(line.amount)), |price| format!("at {price}"));
    let entry = || {
        let variance = books.settings.accounts.price_variance.as_ref()?;
        let amount = books.in_own_currency(billed.overcharge, line.date).filter(|amount| !amount.is_zero())?;
        let posted = books.allows_account(&line.account) && line.account != *variance;
        posted.then(|| Entry::between(subledger.period, variance, &line.account, amount))
    };
    let entries = Vec::from_iter(entry());
    let credits = position.billed.iter().take(CITED).filter(|other| subledger.line(other.line).amount.is_negative());
    let subject = format_text!("price/{}/{}", subledger.bill(billed.bill).subject(), line.line);
    Finding {
        explanation: format!(
            "{} on {}: billed {} {price}, ordered at {}: {} {}.",
            line.id,
            position.title(),
            billed.quantity.normalize(),
            position.order.unit_price,
            subledger.show(billed.overcharge),
            if is_over { "over" } else { "under" },
        ),
        remedy: match is_over {
            true => "Ask the vendor for a credit note, or approve to accept the price.".into(),
            false => "Check that no further bill is coming, then approve to accept the price.".into(),
        },
        records: vec![Record::Bill(billed.line)],
        supporting: position.records().take(CITED).chain(credits.map(|credit| Record::Bill(credit.line))).collect(),
        standing: if entries.is_empty() { Standing::Incomplete } else { Standing::Proved },
        entries,
        ..Finding::new(control, "price_variance", &subject, line.date, billed.overcharge)
    }
}

/// What is billed past `limit`, at the order's price. The latest bills are the ones at fault.
fn beyond(
    subledger: &Subledger,
    control: &'static Control,
    kind: &'static str,
    position: &Position,
    (limit, limit_is): (Decimal, &str),
) -> Option<(Supplier, Finding)> {
    let excess =
        Some(position.quantity_billed.saturating_sub(limit.max(Decimal::ZERO))).filter(|it| *it > Decimal::ZERO)?;
    let amount = position.value(excess) - position.allowance;
    let mut left = excess;
    let charges = position.billed.iter().rev().filter(|billed| billed.quantity > Decimal::ZERO);
    let at_fault: Vec<&Billed> = charges
        .take_while(|billed| {
            let is_needed = left > Decimal::ZERO;
            left = left.saturating_sub(billed.quantity);
            is_needed
        })
        .collect();
    let first = subledger.bill(at_fault.last()?.bill);
    let tolerance = &subledger.books.settings.payables.quantity_tolerance;
    if !amount.is_positive() || tolerates(subledger, tolerance, amount, position.value(limit), first.head.date) {
        return None;
    }
    let records: Vec<Record> = at_fault.iter().rev().map(|billed| Record::Bill(billed.line)).collect();
    let others = position.billed.iter().take(CITED).map(|billed| Record::Bill(billed.line));
    let shown = |quantity: Decimal| quantity.round_dp(4).normalize();
    let finding = Finding {
        explanation: format!(
            "{} on {}: {} billed so far, {} {limit_is}: {} too many at {} is {}.",
            listed(subledger.books.names(&records)),
            position.title(),
            shown(position.quantity_billed),
            shown(limit),
            shown(excess),
            position.order.unit_price,
            subledger.show(amount),
        ),
        remedy: format!(
            "Hold the payment for the excess. Ask for a credit note, or record at source that more was {limit_is}."
        ),
        supporting: position.records().take(CITED).chain(others.filter(|other| !records.contains(other))).collect(),
        records,
        standing: Standing::Incomplete,
        ..Finding::new(control, kind, &format_text!("{kind}/{}", position.title()), first.head.date, amount)
    };
    Some((first.supplier, finding))
}

/// At the order's price, so that a price variance on the same line is not counted twice.
fn unreceived_amount(position: &Position) -> Money {
    position.value(position.quantity_billed) - position.allowance
}

/// One finding for all the lines of a bill that have no receipt.
fn missing_receipt(subledger: &Subledger, bill: u32, positions: &[&Position]) -> (Supplier, Finding) {
    let (bill, currency) = (subledger.bill(bill), positions[0].order.currency);
    let amounts = positions.iter().map(|position| unreceived_amount(position));
    let amount = Money::total(currency, amounts.filter(|amount| amount.currency() == currency));
    let records: Vec<_> = positions.iter().flat_map(|it| &it.billed).map(|billed| Record::Bill(billed.line)).collect();
    let finding = Finding {
        explanation: format!(
            "{}: {} billed on {}, and nothing was received.",
            listed(subledger.books.names(&records)),
            subledger.show(amount),
            listed(positions.iter().map(|position| position.title())),
        ),
        remedy: "Hold the payment until the receipt is recorded. If nothing is coming, ask for a credit note.".into(),
        records,
        supporting: positions.iter().map(|position| Record::Order(position.at)).collect(),
        standing: Standing::Incomplete,
        ..Finding::new(
            &THREE_WAY,
            "missing_receipt",
            &format_text!("receipt/{}", bill.subject()),
            bill.head.date,
            amount,
        )
    };
    (bill.supplier, finding)
}
