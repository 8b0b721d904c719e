//! Gives every record a name that is unique in its part and the same in every run.

use std::hash::BuildHasher;

use books::{Date, Period, Text, format_text, short_code};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Books;

pub(super) fn make_unique(books: &mut Books) {
    let Books { bank, ledger, receipts, orders, bills, payments, .. } = books;
    rayon::join(
        || {
            let taken = taken_ids(ledger, |it| (&it.id, it.date));
            rename(
                ledger,
                "L",
                &taken,
                |it| &mut it.id,
                |it| code(it.date, &[&it.account, &it.amount.plain(), &it.party, &it.reference, &it.memo]),
            );
        },
        || {
            let taken = taken_ids(bank, |it| (&it.id, it.date));
            rename(bank, "B", &taken, |it| &mut it.id, |it| code(it.date, &[&it.amount.plain(), &it.description]));
            let taken = taken_ids(receipts, |it| (&it.id, it.date));
            rename(
                receipts,
                "R",
                &taken,
                |it| &mut it.id,
                |it| {
                    code(
                        it.date,
                        &[&it.order, &format_text!("{}/{}", it.order_line.unwrap_or(0), it.quantity.normalize())],
                    )
                },
            );
        },
    );
    // The rows of one document share its id, so only missing ones are made.
    rename(orders, "O", &[], |it| &mut it.id, |it| code(it.date, &[&it.vendor_id, &it.description]));
    rename(payments, "P", &[], |it| &mut it.id, |it| code(it.date, &[&it.vendor_id, &it.bill, &it.amount.plain()]));
    rename(
        bills,
        "I",
        &[],
        |it| &mut it.id,
        |it| code(it.date, &[&it.vendor_id, &it.vendor, &it.number, &it.description, &it.amount.plain()]),
    );
}

fn code(date: Date, fields: &[&str]) -> Text {
    short_code([format_text!("{date}").as_str()].into_iter().chain(fields.iter().copied()), 10)
}

/// The places of rows whose id is not theirs alone. A row that was alone in its month keeps its id when a later
/// month uses it again, so that adding files never renames what was decided.
fn taken_ids<T: Sync>(rows: &[T], id_and_date: fn(&T) -> (&Text, Date)) -> Vec<usize> {
    // Nearly always no two ids are alike, which their hashes show at a fraction of the cost.
    let ids = rows.par_iter().map(|row| id_and_date(row).0).filter(|id| !id.is_empty());
    let mut hashes: Vec<u64> = ids.map(|id| FxBuildHasher.hash_one(id)).collect();
    hashes.par_sort_unstable();
    if hashes.windows(2).all(|pair| pair[0] != pair[1]) {
        return Vec::new();
    }
    let rows = rows.iter().map(id_and_date);
    let mut first: FxHashMap<&Text, (Period, u32)> = FxHashMap::default();
    for (id, date) in rows.clone() {
        let period = Period::of(date);
        let (earliest, holders) = first.entry(id).or_insert((period, 0));
        if period < *earliest {
            (*earliest, *holders) = (period, 0);
        }
        *holders += u32::from(period == *earliest);
    }
    rows.enumerate().filter(|(_, (id, date))| first[id] != (Period::of(*date), 1)).map(|(at, _)| at).collect()
}

/// Names the rows at `taken`, and those with no id, after their content. Identical rows are numbered.
fn rename<T: Send>(rows: &mut [T], prefix: &str, taken: &[usize], id: fn(&mut T) -> &mut Text, code: fn(&T) -> Text) {
    taken.iter().for_each(|&at| id(&mut rows[at]).clear());
    let unnamed = rows.par_iter_mut().filter_map(|row| id(row).is_empty().then(|| (code(row), row)));
    let mut seen: FxHashMap<Text, u32> = FxHashMap::default();
    for (code, row) in unnamed.collect::<Vec<_>>() {
        let count = seen.entry(code.clone()).or_default();
        *count += 1;
        *id(row) = if *count == 1 { format_text!("{prefix}-{code}") } else { format_text!("{prefix}-{code}-{count}") };
    }
}
