//! Gives every record a name that is unique in its part and the same in every run.

use books::{Date, LedgerLine, Period, Text, format_text, short_code};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Books, CashAccount, grouping};

pub(super) fn name_ledger(ledger: &mut [LedgerLine]) {
    clear_shared_ids(ledger, |it| (&mut it.id, it.date), |it| &it.id);
    let mut unnamed: Vec<_> = ledger.par_iter_mut().filter(|it| it.id.is_empty()).collect();
    // Look-alikes are numbered in the order of their entries, whatever that of the file.
    unnamed.par_sort_by(|a, b| (a.entry.len(), &a.entry).cmp(&(b.entry.len(), &b.entry)));
    rename(
        &mut unnamed,
        "L",
        |it| &mut it.id,
        |it| code(it.date, &[&it.account, &it.amount.plain(), &it.party, &it.reference, &it.memo, &it.department]),
    );
}

pub(super) fn name_the_rest(Books { bank, cash_accounts, receipts, orders, bills, payments, .. }: &mut Books) {
    let lacks_names = clear_shared_ids(bank, |it| (&mut it.id, it.date), |it| &it.id);
    // Two accounts can be charged the same fee on the same day.
    for CashAccount { code: account, lines, .. } in cash_accounts.iter().filter(|_| lacks_names) {
        rename(
            &mut bank[lines.clone()],
            "B",
            |it| &mut it.id,
            |it| code(it.date, &[account, &it.amount.plain(), &it.description, &it.party, &it.reference]),
        );
    }
    clear_shared_ids(receipts, |it| (&mut it.id, it.date), |it| &it.id);
    rename(
        receipts,
        "R",
        |it| &mut it.id,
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

/// Clears each id that is not one row's alone. A row that was alone in its month keeps its id when a later month
/// uses it again, so that adding files never renames what was decided. Says whether a row may now lack an id.
fn clear_shared_ids<T: Send + Sync>(
    rows: &mut [T],
    id_and_date: fn(&mut T) -> (&mut Text, Date),
    id: impl Fn(&T) -> &Text + Sync,
) -> bool {
    if (0..rows.len()).into_par_iter().all(|at| rises(at.checked_sub(1).map_or("", |at| id(&rows[at])), id(&rows[at])))
    {
        return false;
    }
    let own_id = |at: u32| Some(id(&rows[at as usize])).filter(|id| !id.is_empty());
    for namesakes in grouping::groups((0..rows.len() as u32).into_par_iter(), own_id) {
        let months: Vec<_> = namesakes.iter().map(|at| Period::of(id_and_date(&mut rows[*at as usize]).1)).collect();
        let first = months.iter().min().filter(|first| months.iter().filter(|month| month == first).count() == 1);
        for (at, _) in namesakes.iter().zip(&months).filter(|(_, month)| Some(*month) != first) {
            id_and_date(&mut rows[*at as usize]).0.clear();
        }
    }
    true
}

/// Names the rows with no id after their content. Identical rows are numbered.
fn rename<T: Send>(
    rows: &mut [T],
    prefix: &str,
    id: impl Fn(&mut T) -> &mut Text + Sync,
    code: impl Fn(&T) -> Text + Sync,
) {
    let unnamed = rows.par_iter_mut().filter_map(|row| id(row).is_empty().then(|| (code(row), row)));
    let mut seen: FxHashMap<Text, u32> = FxHashMap::default();
    for (code, row) in unnamed.collect::<Vec<_>>() {
        let count = seen.entry(code.clone()).or_default();
        *count += 1;
        *id(row) = if *count == 1 { format_text!("{prefix}-{code}") } else { format_text!("{prefix}-{code}-{count}") };
    }
}
