//! Finds the bills that repeat an earlier one, so that no other control counts them as purchases.

use std::collections::BTreeSet;

use books::{Currency, Money, Period, Text, day_number};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbers::Number;
use super::{Bill, Places, Subledger, Supplier};
use crate::payables::offsets::Offsets;

/// Numbering starts again each year at some vendors.
const REACH_DAYS: i32 = 300;
/// How many earlier bills with the same amount and digits a bill is compared with.
const COMPARED: usize = 16;
/// A number used in this many months is a contract or customer number.
const STANDING_MONTHS: usize = 3;
/// Bills under such a number are a month apart; closer than this, one repeats the other.
const STANDING_GAP_DAYS: i32 = 20;

/// The months in which the ledger shows a supplier's bill number, before the first export.
type History<'a> = FxHashMap<(Supplier, &'a str), BTreeSet<Period>>;

pub(super) fn mark(subledger: &mut Subledger) {
    let uncovered = uncovered_bills(subledger);
    let mut history = History::default();
    for line in subledger.loose.iter().filter(|line| line.amount.is_negative() && line.date < subledger.start()) {
        history.entry((line.supplier, line.name)).or_default().insert(Period::of(line.date));
    }
    // The largest line finds a bill that was keyed again with freight or tax added.
    let largest_line =
        |it: &Subledger, bill: &Bill| it.lines_of(bill).map(|line| line.amount).max().unwrap_or(bill.total);
    let amounts: [fn(&Subledger, &Bill) -> Money; 2] = [|_, bill| bill.total, largest_line];
    for (pass, amount) in amounts.into_iter().enumerate() {
        if pass > 0 && subledger.bills.iter().all(|bill| bill.lines.len() == 1) {
            break;
        }
        let bills = subledger.bills.iter().zip(0..).filter(|(bill, _)| bill.counts() && bill.total.is_positive());
        let mut keyed: Vec<((Supplier, Currency, i128), u32)> =
            bills.map(|(it, at)| ((it.supplier, it.total.currency(), amount(subledger, it).minor()), at)).collect();
        keyed.par_sort_unstable();
        let groups = keyed.par_chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
        let found =
            groups.flat_map_iter(|group| repeats(subledger, group.iter().map(|(_, at)| *at), &uncovered, &history));
        for (later, earlier) in found.collect::<Vec<_>>() {
            subledger.bills[later as usize].repeats = Some(earlier);
        }
    }
    pair_with_credit_notes(&mut subledger.bills);
}

/// The bills on order lines where more is billed than was received.
fn uncovered_bills(subledger: &Subledger) -> FxHashSet<u32> {
    let overbilled = subledger.positions.iter().filter(|position| {
        let values = position.billed.iter().map(|billed| subledger.line(billed.line).amount.decimal());
        let received = position.received.saturating_mul(position.order.unit_price);
        values.reduce(|sum, value| sum.saturating_add(value)).is_some_and(|billed| billed > received.ceil())
    });
    overbilled.flat_map(|position| position.billed.iter().map(|billed| billed.bill)).collect()
}

/// Among one supplier's bills of one amount, oldest first: each duplicate with the bill that it repeats.
fn repeats(
    subledger: &Subledger,
    group: impl Iterator<Item = u32>,
    uncovered: &FxHashSet<u32>,
    history: &History,
) -> Vec<(u32, u32)> {
    let numbered = group.map(|at| (at, Number::of(&subledger.bill(at).head.number)));
    let bills: Vec<(u32, Number)> = numbered.filter(|(_, number)| !number.whole.is_empty()).collect();
    let mut months: FxHashMap<&Text, BTreeSet<Period>> = FxHashMap::default();
    for (at, number) in &bills {
        let Bill { head, supplier, .. } = subledger.bill(*at);
        let earlier = || history.get(&(*supplier, &head.number)).cloned().unwrap_or_default();
        months.entry(&number.whole).or_insert_with(earlier).insert(Period::of(head.date));
    }
    let (mut wholes, mut cores) = (FxHashMap::<&Text, Places>::default(), FxHashMap::<&Text, Places>::default());
    let mut found = Vec::new();
    for ((at, number), place) in bills.iter().zip(0..) {
        let standing = months[&number.whole].len() >= STANDING_MONTHS && subledger.bill(*at).head.order.is_empty();
        let reach = if standing { STANDING_GAP_DAYS } else { REACH_DAYS };
        let lists =
            [wholes.get(&number.whole), cores.get(&number.whole), number.core.as_ref().and_then(|it| wholes.get(it))];
        let original =
            lists.into_iter().flatten().flat_map(|list| list.iter().rev().take(COMPARED)).find_map(|&other| {
                let (other_at, other_number) = &bills[other as usize];
                let (first, second) = (subledger.bill(*other_at), subledger.bill(*at));
                // A back order is often billed as `1042-A`, and then goods were received for both bills.
                let delivered = !second.head.order.is_empty() && !uncovered.contains(at);
                let alike = number.is_same(other_number) || (number.letters_agree(other_number) && !delivered);
                let near = day_number(second.head.date) - day_number(first.head.date) <= reach;
                (alike && near && !for_other_days(first, second)).then_some(*other_at)
            });
        if let Some(original) = original {
            found.push((*at, original));
        } else {
            wholes.entry(&number.whole).or_default().push(place);
            number.core.iter().for_each(|core| cores.entry(core).or_default().push(place));
        }
    }
    found
}

/// Whether their service dates, or the months in their descriptions, tell two bills apart.
fn for_other_days(first: &Bill, second: &Bill) -> bool {
    let month = |bill: &Bill| {
        let text = bill.head.description.to_lowercase();
        text.split(|c: char| !c.is_alphabetic()).find_map(crate::coding::month_number)
    };
    first.head.service_start.zip(second.head.service_start).is_some_and(|(a, b)| a != b)
        || month(first).zip(month(second)).is_some_and(|(a, b)| a != b)
}

/// A credit note for the whole of a duplicate takes it back, also where it came before the bill was issued anew.
fn pair_with_credit_notes(bills: &mut [Bill]) {
    let credits = bills.iter().zip(0_u32..).filter(|(bill, _)| bill.total.is_negative() && bill.counts());
    let mut credits: Offsets<u32> = credits.map(|(it, at)| (it.supplier, it.total, it.head.date, at)).collect();
    for at in 0..bills.len() {
        let Some(original) = bills[at].repeats else { continue };
        if let Some(credit) = credits.take(bills[at].supplier, bills[at].total, bills[original as usize].head.date) {
            bills[at].cancels = Some(credit);
            bills[credit as usize].cancels = Some(at as u32);
        }
    }
}
