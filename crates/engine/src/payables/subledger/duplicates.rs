//! Finds the bills that repeat an earlier one, so that no other control counts them as purchases.

use std::collections::BTreeSet;

use books::{Currency, Money, Period, Text, day_number};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbers::Number;
use super::{Bill, Places, Subledger, Supplier};
use crate::coding::dates::{self, Written};
use crate::coding::words::{month_number, words};
use crate::payables::has_word;
use crate::payables::offsets::Offsets;

/// Numbering starts again each year at some vendors.
const REACH_DAYS: i32 = 300;
/// How many earlier bills with the same amount and digits a bill is compared with.
const COMPARED: usize = 16;
/// A number used in this many months is a contract or customer number.
const STANDING_MONTHS: usize = 3;
/// Bills under such a number are a month apart; closer than this, one repeats the other.
const STANDING_GAP_DAYS: i32 = 20;

/// How far a recurring bill's date may stray from whole months after the last.
const CYCLE_SLACK_DAYS: i32 = 5;
#[rustfmt::skip]
pub const RECURRING: &[&str] = &[
    "instalment", "installment", "lease", "leasing", "membership", "monthly", "premium", "quarterly", "recurring",
    "rent", "rental", "retainer", "subscription",
];

/// The bills that the ledger shows before the first export.
#[derive(Default)]
struct History<'a> {
    /// The months in which each supplier used each number.
    months: FxHashMap<(Supplier, &'a str), BTreeSet<Period>>,
    /// The amounts billed under a number that came in one month only.
    numbered_singly: FxHashSet<(Supplier, Money)>,
}

impl<'a> History<'a> {
    fn of(subledger: &Subledger<'a>) -> Self {
        let (mut history, start) = (Self::default(), subledger.start());
        let bills = || subledger.loose.iter().filter(|line| line.amount.is_negative() && line.date < start);
        for line in bills() {
            history.months.entry((line.supplier, line.name)).or_default().insert(Period::of(line.date));
        }
        let singles = bills().filter(|it| !it.name.is_empty() && history.months[&(it.supplier, it.name)].len() == 1);
        Self { numbered_singly: singles.map(|line| (line.supplier, -line.amount)).collect(), ..history }
    }
}

pub(super) fn mark(subledger: &mut Subledger) {
    let (uncovered, history) = (uncovered_bills(subledger), History::of(subledger));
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
        let earlier = || history.months.get(&(*supplier, &head.number)).cloned().unwrap_or_default();
        months.entry(&number.whole).or_insert_with(earlier).insert(Period::of(head.date));
    }
    // A supplier who has given this amount a number of its own does not bill it under a contract's.
    let singles = months.values().filter(|months| months.len() == 1).count();
    let numbers_each_bill = |bill: &Bill, number: &Number| {
        singles > usize::from(months[&number.whole].len() == 1)
            || history.numbered_singly.contains(&(bill.supplier, bill.total))
    };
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
                let recurs = || {
                    !numbers_each_bill(second, number)
                        && number.is_same(other_number)
                        && is_next_charge(subledger, first, second)
                };
                (alike && near && is_for_same_days(first, second).unwrap_or_else(|| !recurs())).then_some(*other_at)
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

/// What their service dates, or else the dates in their descriptions, say; `None` where one of them has neither.
fn is_for_same_days(Bill { head: first, .. }: &Bill, Bill { head: second, .. }: &Bill) -> Option<bool> {
    fn agree<T: PartialEq>(both: [Option<T>; 2]) -> Option<bool> {
        let [first, second] = both;
        Some(first? == second?)
    }
    let written = |description: &str| match dates::read(description, first.date) {
        Written::Span(start, _) => Some(start),
        _ => None,
    };
    let starts = [first, second].map(|line| line.service_start.or_else(|| written(&line.description)));
    let is_stated = first.service_start.is_some() == second.service_start.is_some();
    // A description may give only the month of a service that starts on another day than the first.
    let starts = starts.map(|start| start.map(|day| if is_stated { day } else { day.first_of_month() }));
    agree(starts)
        .or_else(|| agree([first, second].map(|line| line.service_end)))
        .or_else(|| agree([first, second].map(|line| words(&line.description).find_map(|it| month_number(&it)))))
}

/// Whether both are called a recurring cost, by description or account, and the second comes whole months later.
fn is_next_charge(subledger: &Subledger, first: &Bill, second: &Bill) -> bool {
    let recurs = |bill: &Bill| {
        let account = subledger.cost_account(bill).and_then(|code| subledger.books.account(code));
        let texts = [bill.head.description.as_str(), account.map_or("", |account| &account.name)];
        bill.head.order.is_empty() && texts.iter().any(|text| has_word(text, RECURRING))
    };
    let (from, to) = (first.head.date, second.head.date);
    let due = |months: i32| day_number(Period::of(from).plus(months).first_day()) + i32::from(from.day()) - 1;
    let months = Period::of(to).months_since(Period::of(from));
    let is_due = |months: i32| months > 0 && (day_number(to) - due(months)).abs() <= CYCLE_SLACK_DAYS;
    (months - 1..=months + 1).any(is_due) && recurs(first) && recurs(second)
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
