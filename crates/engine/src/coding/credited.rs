//! Bills that a credit note takes back in full, so that they have no cost to spread.

use books::{BillLine, Date, Money};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Context;

/// How many of a vendor's latest bills of one amount are tried as the one that a credit note is for.
const MAX_TRIED: usize = 200;

struct Document<'a> {
    head: &'a BillLine,
    lines: Vec<u32>,
    total: Money,
}

/// For each such line in `Books::bills`, a line of its credit note. A note with service dates does not count: it has a
/// schedule of its own, which offsets the bill's.
pub fn credited(Context { books, decisions, period }: Context) -> FxHashMap<u32, u32> {
    let is_undated = |line: &BillLine| decisions.coding.service(line) == Ok(None);
    let so_far = || (0..).zip(&books.bills).filter(|(_, line)| line.date <= period.last_day());
    let credits = so_far().filter(|(_, line)| line.amount.is_negative() && line.order.is_empty());
    let with_credits: FxHashSet<_> = credits.map(|(_, line)| vendor(line)).collect();
    let mut documents: FxHashMap<(Date, &str, &str, _), Document> = FxHashMap::default();
    for (at, line) in so_far().filter(|(_, line)| with_credits.contains(vendor(line))) {
        let empty = Document { head: line, lines: Vec::new(), total: Money::zero(line.amount.currency()) };
        let document = documents.entry((line.date, &line.id, vendor(line), line.amount.currency())).or_insert(empty);
        document.lines.push(at);
        document.total += line.amount;
    }
    let mut documents: Vec<_> = documents.into_iter().collect();
    documents.sort_unstable_by_key(|&(key, ref it)| (key.0, it.total.is_negative(), key));

    let (mut open, mut credited) = (FxHashMap::<_, Vec<&Document>>::default(), FxHashMap::default());
    for ((.., vendor, _), document) in &documents {
        let bills = open.entry((vendor, document.total.abs())).or_default();
        let lines = document.lines.iter().map(|&at| &books.bills[at as usize]);
        if document.total.is_positive() {
            bills.push(document);
        } else if lines.clone().all(is_undated) {
            let bill = bill_named(lines, bills).map(|at| bills.remove(at));
            credited.extend(bill.iter().flat_map(|bill| &bill.lines).map(|&line| (line, document.lines[0])));
        }
    }
    credited
}

fn vendor(line: &BillLine) -> &str {
    if line.vendor_id.is_empty() { &line.vendor } else { &line.vendor_id }
}

/// The bill whose number or id a credit note quotes. One that quotes nothing is for the only bill of its amount.
fn bill_named<'a>(note: impl Iterator<Item = &'a BillLine>, bills: &[&Document]) -> Option<usize> {
    let words = note.flat_map(|line| line.description.split_whitespace());
    let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let quoted: Vec<_> = words.filter(|word| word.bytes().any(|byte| byte.is_ascii_digit())).take(MAX_TRIED).collect();
    let is_named =
        |at: &usize| [&bills[*at].head.number, &bills[*at].head.id].iter().any(|it| quoted.contains(&it.as_str()));
    (0..bills.len()).rev().take(MAX_TRIED).find(is_named).or((quoted.is_empty() && bills.len() == 1).then_some(0))
}
