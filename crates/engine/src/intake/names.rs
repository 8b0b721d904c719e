//! Gives every record a name that is unique in its part and the same in every run.

use books::{Date, LedgerLine, Period, Text, format_text, short_code};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Books, grouping};

pub(super) fn name_ledger(ledger: &mut [LedgerLine]) {
    name_rows(
        ledger,
        "L",
        |it| (&mut it.id, it.date),
        |it| &it.id,
        |it| code(it.date, &[&it.account, &it.amount.plain(), &it.party, &it.reference, &it.memo]),
    );
}

pub(super) fn name_the_rest(Books { bank, receipts, orders, bills, payments, .. }: &mut Books) {
    name_rows(
        bank,
        "B",
        |it| (&mut it.id, it.date),
        |it| &it.id,
        |it| code(it.date, &[&it.amount.plain(), &it.description]),
    );
    name_rows(
        receipts,
        "R",
        |it| (&mut it.id, it.date),
        |it| &it.id,
        |it| code(it.date, &[&it.order, &format_text!("{}/{}", it.order_line.unwrap_or(0), it.quantity.normalize())]),
    );
    // The rows of one document share its id, so only missing ones are made.
    rename(orders, "O", |it| &mut it.id, |it| code(it.date, &[&it.vendor_id, &it.description]));
    rename(payments, "P", |it| &mut it.id, |it| code(it.date, &[&it.vendor_id, &it.bill, &it.amount.plain()]));
    rename(
        bills,
        "I",
        |it| &mut it.id,
        |it| code(it.date, &[&it.vendor_id, &it.vendor, &it.number, &it.description, &it.amount.plain()]),
    );
}

fn code(date: Date, fields: &[&str]) -> Text {
    short_code([format_text!("{date}").as_str()].into_iter().chain(fields.iter().copied()), 10)
}

/// In most exports each id is above the last, which shows at little cost that no two are alike.
#[inline]
pub(super) fn rises(before: &str, id: &str) -> bool {
    (before.len(), before) < (id.len(), id)
}

/// Renames the rows whose id is not theirs alone. A row that was alone in its month keeps its id when a later month
/// uses it again, so that adding files never renames what was decided.
fn name_rows<T: Send + Sync>(
    rows: &mut [T],
    prefix: &str,
    id_and_date: fn(&mut T) -> (&mut Text, Date),
    id: impl Fn(&T) -> &Text + Sync,
    code: fn(&T) -> Text,
) {
    if (0..rows.len()).into_par_iter().all(|at| rises(at.checked_sub(1).map_or("", |at| id(&rows[at])), id(&rows[at])))
    {
        return;
    }
    let own_id = |at: u32| Some(id(&rows[at as usize])).filter(|id| !id.is_empty());
    for namesakes in grouping::groups((0..rows.len() as u32).into_par_iter(), own_id) {
        let months: Vec<_> = namesakes.iter().map(|at| Period::of(id_and_date(&mut rows[*at as usize]).1)).collect();
        let first = months.iter().min().filter(|first| months.iter().filter(|month| month == first).count() == 1);
        for (at, _) in namesakes.iter().zip(&months).filter(|(_, month)| Some(*month) != first) {
            id_and_date(&mut rows[*at as usize]).0.clear();
        }
    }
    rename(rows, prefix, |row| id_and_date(row).0, code);
}

/// Names the rows with no id after their content. Identical rows are numbered.
fn rename<T: Send>(rows: &mut [T], prefix: &str, id: impl Fn(&mut T) -> &mut Text + Sync, code: fn(&T) -> Text) {
    let unnamed = rows.par_iter_mut().filter_map(|row| id(row).is_empty().then(|| (code(row), row)));
    let mut seen: FxHashMap<Text, u32> = FxHashMap::default();
    for (code, row) in unnamed.collect::<Vec<_>>() {
        let count = seen.entry(code.clone()).or_default();
        *count += 1;
        *id(row) = if *count == 1 { format_text!("{prefix}-{code}") } else { format_text!("{prefix}-{code}-{count}") };
    }
}
