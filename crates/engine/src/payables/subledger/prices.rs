//! Splits what was billed on each order line into quantity and price.

use books::{BillLine, Decimal, Money};
use rayon::prelude::*;

use super::{Position, Subledger};
use crate::Books;
use crate::payables::has_word;

/// Words, in a line or in its account's name, for what is never delivered to a warehouse.
pub const SERVICES: &[&str] = &[
    "advertising",
    "advisory",
    "audit",
    "cleaning",
    "consultancy",
    "consulting",
    "fee",
    "fees",
    "hosting",
    "hours",
    "installation",
    "insurance",
    "labor",
    "labour",
    "lease",
    "legal",
    "licence",
    "licences",
    "license",
    "licenses",
    "maintenance",
    "professional",
    "rent",
    "rental",
    "retainer",
    "service",
    "services",
    "subscription",
    "subscriptions",
    "support",
    "training",
];

pub(super) fn tally(subledger: &mut Subledger) {
    let Subledger { books, bills, positions, stray_lines, .. } = subledger;
    stray_lines.retain(|billed| bills[billed.bill as usize].counts());
    positions.par_iter_mut().for_each(|position| {
        position.billed.retain(|billed| bills[billed.bill as usize].counts());
        position.is_service = position.receipts.is_empty() && is_service(books, position);
        for at in 0..position.billed.len() {
            add(position, at, &books.bills);
        }
    });
}

fn is_service(books: &Books, position: &Position) -> bool {
    let Some(line) = position.billed.first().map(|billed| &books.bills[billed.line as usize]) else { return false };
    let account_name = books.account(&line.account).map_or(&line.account, |account| &account.name);
    let looks_like_one = line.service_start.is_some()
        || [&position.order.description, &line.description, account_name].iter().any(|text| has_word(text, SERVICES));
    books.settings.payables.service_accounts.contains(&line.account)
        || (looks_like_one && books.settings.accounts.inventory.as_ref() != Some(&line.account))
}

/// Counts the position's bill line at `at`, after the earlier ones.
fn add(position: &mut Position, at: usize, lines: &[BillLine]) {
    let (order, line) = (position.order, &lines[position.billed[at].line as usize]);
    let zero = Money::zero(order.currency);
    let stated = line.quantity.filter(|count| !count.is_zero());
    let stated = stated.map(|count| if line.amount.is_negative() { -count.abs() } else { count });
    let (quantity, mut overcharge) = match stated {
        _ if line.amount.currency() != order.currency => (stated.unwrap_or_default(), zero),
        Some(count) if counts_units(position, line, lines) => match line.unit_price {
            Some(price) => (
                count,
                Money::rounded(
                    price.abs().saturating_sub(order.unit_price.abs()).saturating_mul(count),
                    order.currency,
                ),
            ),
            None => (count, line.amount - position.value(count)),
        },
        _ if line.amount.is_negative() && !order.unit_price.is_sign_negative() => (Decimal::ZERO, line.amount),
        _ => line.amount.decimal().checked_div(order.unit_price).map_or((Decimal::ZERO, line.amount), |it| (it, zero)),
    };
    if line.amount.is_negative() {
        for earlier in position.billed[..at].iter_mut().rev().take(CREDITED_LINES) {
            if earlier.overcharge.is_negative() != overcharge.is_negative() {
                let common = earlier.overcharge.abs().min(overcharge.abs());
                let common = if overcharge.is_negative() { -common } else { common };
                earlier.overcharge += common;
                overcharge -= common;
            }
        }
        if quantity.is_zero() {
            position.allowance -= std::mem::replace(&mut overcharge, zero);
        }
    }
    position.quantity_billed = position.quantity_billed.saturating_add(quantity);
    (position.billed[at].quantity, position.billed[at].overcharge) = (quantity, overcharge);
}

/// How many earlier lines of an order line a credit is set against.
const CREDITED_LINES: usize = 100;

/// Whether a line's quantity is in the order's units. It is not in `-80 at 2.50`, which corrects a price, nor in
/// `1 at 4,000`, one stage of a service.
fn counts_units(position: &Position, line: &BillLine, lines: &[BillLine]) -> bool {
    let price_of = |line: &BillLine| {
        line.unit_price.or_else(|| line.amount.decimal().checked_div(line.quantity?)).map(|it| it.abs())
    };
    let (order, Some(price)) = (position.order, price_of(line)) else { return true };
    let near_order = price.saturating_sub(order.unit_price.abs()).abs() <= order.unit_price.abs() / Decimal::from(4);
    if line.amount.is_negative() {
        let billed = position.billed.iter().take(CREDITED_LINES).map(|billed| &lines[billed.line as usize]);
        return near_order || billed.filter(|it| it.amount.is_positive()).any(|it| price_of(it) == Some(price));
    }
    let is_stage = line.quantity == Some(Decimal::ONE)
        && line.amount <= position.value(order.quantity)
        && (order.quantity == Decimal::ONE || !near_order);
    !(position.is_service && is_stage)
}
