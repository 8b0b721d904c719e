//! Puts each receipt and bill line with its order line.

use std::cell::LazyCell;
use std::ops::Range;

use books::{BillLine, Decimal, Money, OrderLine, Text};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Places, Subledger, account_key};
use crate::Record;
use crate::payables::has_word;

/// Words for what a vendor adds to the goods.
const CHARGES: &[&str] = &[
    "carriage",
    "delivery",
    "duty",
    "freight",
    "gst",
    "handling",
    "hst",
    "mwst",
    "postage",
    "pst",
    "shipping",
    "surcharge",
    "tax",
    "tva",
    "vat",
];
/// How many lines of an order are searched for a bill line that gives no line number.
const SEARCHED_LINES: usize = 200;

/// An order line with everything received and billed against it.
pub struct Position<'a> {
    pub at: u32,
    pub order: &'a OrderLine,
    pub receipts: Places,
    /// Net of returns.
    pub received: Decimal,
    /// Oldest first.
    pub billed: SmallVec<[Billed; 1]>,
    /// Net of credit notes.
    pub quantity_billed: Decimal,
    /// Nothing is delivered, so no receipt is expected.
    pub is_service: bool,
    /// Credit that names no quantity and that no price difference used up.
    pub allowance: Money,
}

/// A bill line on an order.
#[derive(Clone, Copy)]
pub struct Billed {
    pub bill: u32,
    pub line: u32,
    pub quantity: Decimal,
    /// What it charges above the order's price, net of later credit.
    pub overcharge: Money,
}

impl Position<'_> {
    /// A quantity at the order's price.
    pub fn value(&self, quantity: Decimal) -> Money {
        Money::rounded(quantity.saturating_mul(self.order.unit_price), self.order.currency)
    }

    /// The order line and its receipts.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        [Record::Order(self.at)].into_iter().chain(self.receipts.iter().copied().map(Record::Receipt))
    }

    pub fn title(&self) -> String {
        format!("{} line {}", self.order.id, self.order.line)
    }
}

pub(super) fn gather(subledger: &mut Subledger) {
    let (books, end) = (subledger.books, subledger.period.last_day());
    let mut orders: Vec<(&OrderLine, u32)> = books.orders.iter().zip(0..).filter(|(it, _)| it.date <= end).collect();
    orders.par_sort_by_key(|(it, _)| (&it.id, it.line, it.date));
    let mut spans: FxHashMap<&str, Range<usize>> =
        FxHashMap::with_capacity_and_hasher(orders.len(), Default::default());
    for (place, (order, _)) in orders.iter().enumerate() {
        spans.entry(&order.id).or_insert(place..place).end = place + 1;
    }
    let retyped =
        LazyCell::new(|| orders.iter().map(|(it, _)| (account_key(&it.id), &it.id)).collect::<FxHashMap<_, _>>());
    let span =
        |id: &Text| spans.get(id.as_str()).or_else(|| spans.get(retyped.get(&account_key(id))?.as_str())).cloned();
    let mut positions: Vec<Position> = orders.iter().map(|&(order, at)| empty_position(order, at)).collect();

    for (receipt, at) in books.receipts.iter().zip(0..).filter(|(receipt, _)| receipt.date <= end) {
        let lines = span(&receipt.order).map_or(&mut [][..], |span| &mut positions[span]);
        match receipt.order_line.map_or((lines.len() == 1).then_some(0), |number| numbered(lines, number)) {
            Some(line) => {
                lines[line].receipts.push(at);
                lines[line].received = lines[line].received.saturating_add(receipt.quantity);
            }
            None => subledger.stray_receipts.push(at),
        }
    }
    for (bill, at) in subledger.bills.iter().zip(0..).filter(|(bill, _)| !bill.is_void()) {
        let numbers_its_lines = bill.lines.iter().any(|&place| books.bills[place as usize].order_line.is_some());
        for (line, place) in bill.lines.iter().map(|&place| (&books.bills[place as usize], place)) {
            if line.order.is_empty() {
                continue;
            }
            let billed = Billed { bill: at, line: place, quantity: Decimal::ZERO, overcharge: Money::default() };
            let lines = span(&line.order).map_or(&mut [][..], |span| &mut positions[span]);
            // Whatever it is called, a bare amount beside the numbered lines of its bill is not one of the goods.
            let is_extra = line.order_line.is_none()
                && line.amount.is_positive()
                && line.quantity.is_none_or(|it| it == Decimal::ONE)
                && numbers_its_lines;
            let is_ordered =
                |order: &OrderLine| line.unit_price == Some(order.unit_price) || line.description == order.description;
            let stands_alone = lines.is_empty() && line.order_line.is_some() && bill.lines.len() == 1;
            match line_billed(lines, line) {
                found if is_extra && found.is_none_or(|found| !is_ordered(lines[found].order)) => {}
                None if stands_alone => subledger.stray_lines.push(billed),
                Some(found) if !is_charge(line, Some(lines[found].order)) => lines[found].billed.push(billed),
                None if !is_charge(line, None) && (lines.is_empty() || names_goods(line)) => {
                    subledger.stray_lines.push(billed)
                }
                _ => {}
            }
        }
    }
    for position in positions.iter_mut().filter(|position| position.receipts.len() > 1) {
        position.receipts.sort_by_key(|&at| (books.receipts[at as usize].date, &books.receipts[at as usize].id));
    }
    subledger.positions = positions;
}

fn empty_position(order: &OrderLine, at: u32) -> Position<'_> {
    let (receipts, received, billed, quantity_billed) = Default::default();
    let allowance = Money::zero(order.currency);
    Position { at, order, receipts, received, billed, quantity_billed, is_service: false, allowance }
}

fn numbered(lines: &[Position], number: u32) -> Option<usize> {
    lines.binary_search_by_key(&number, |position| position.order.line).ok()
}

/// The order line that a bill line is for: by its number, else the only one, else the only one with its words or price.
fn line_billed(lines: &[Position], billed: &BillLine) -> Option<usize> {
    let only = |fits: &dyn Fn(&OrderLine) -> bool| {
        let mut fitting = lines.iter().take(SEARCHED_LINES).enumerate().filter(|(_, position)| fits(position.order));
        fitting.next().filter(|_| fitting.next().is_none()).map(|(at, _)| at)
    };
    match billed.order_line {
        Some(number) => numbered(lines, number),
        None => only(&|order| order.description.eq_ignore_ascii_case(&billed.description))
            .or_else(|| only(&|order| Some(order.unit_price) == billed.unit_price))
            .or_else(|| only(&|_| true)),
    }
}

/// A credit with no line and no quantity is a credit on the order as a whole, not a line that is missing from it.
fn names_goods(line: &BillLine) -> bool {
    line.order_line.is_some() || line.quantity.is_some() || line.amount.is_positive()
}

/// Whether a bill line is tax or freight that was not itself ordered.
fn is_charge(line: &BillLine, order: Option<&OrderLine>) -> bool {
    let as_ordered = order.is_some_and(|order| {
        line.unit_price == Some(order.unit_price)
            || line.description == order.description
            || has_word(&order.description, CHARGES)
    });
    !as_ordered && line.quantity.is_none_or(|count| count.abs() <= Decimal::ONE) && has_word(&line.description, CHARGES)
}
