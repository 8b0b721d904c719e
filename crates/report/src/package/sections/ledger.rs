//! The ledger's balances, and how the payables account ties to the bills.

use std::cmp::Reverse;

use books::{Decimal, LedgerLine};
use engine::{Close, Context};
use rustc_hash::FxHashMap;

use super::words;
use crate::package::Figures;
use crate::package::table::Place::{Band, Share};
use crate::package::table::{BULLET, Cell, Section, joined, row, shortened};

/// How many lines explain an account's movement.
const DRIVERS: usize = 3;

pub fn payables(close: &Close) -> Option<Section> {
    let tie_out = close.analysis.payables.tie_out.as_ref()?;
    let title = close.context.books.account_title(&tie_out.account);
    let mut rows =
        vec![row![&title, "Open bills, net of credit notes and of payments on account", "", tie_out.open_bills]];
    rows.extend(tie_out.differences.iter().map(|it| row![&title, words(it.reason), it.count, it.amount]));
    rows.push(row![&title, "Balance per ledger", "", tie_out.ledger_balance].total());
    let intro = format!("At {}. What is owed is positive.", close.context.period.last_day());
    let columns = &[("Account", Band), ("Line", Share(38)), ("Items", Share(6)), ("Amount", Share(16))];
    Some(Section::new("Payables reconciliation", &intro, columns, rows))
}

pub fn movements(close: &Close, figures: &Figures) -> Section {
    let Context { books, period, .. } = close.context;
    let mut largest: FxHashMap<&str, Vec<&LedgerLine>> = FxHashMap::default();
    let rank = |line: &LedgerLine| (Reverse(line.amount.minor().abs()), line.id.clone());
    for line in books.ledger.iter().filter(|line| period.contains(line.date)) {
        let lines = largest.entry(&line.account).or_default();
        lines.insert(lines.partition_point(|it| rank(it) < rank(line)), line);
        lines.truncate(DRIVERS);
    }
    let mut totals = [Decimal::ZERO; 3];
    let rows = figures.accounts.iter().map(|(code, it)| {
        let drivers = largest.get(code.as_str()).into_iter().flatten().map(|it| {
            let text = shortened(&joined([&it.entry, &it.party, &it.memo]));
            format!("{BULLET}{}", joined([it.amount.into(), it.date.into(), Cell::from(text)]))
        });
        let sums = [it.opening, it.debits + it.credits, it.closing()];
        totals = std::array::from_fn(|at| totals[at] + sums[at]);
        let [opening, change, closing] = sums.map(|it| books.money(it));
        row![books.account_title(code), opening, change, closing, drivers.collect::<Vec<_>>().join("\n")]
    });
    let mut rows: Vec<_> = rows.collect();
    let [opening, change, closing] = totals.map(|it| books.money(it));
    rows.push(row!["Total", opening, change, closing, ""].total());
    let columns = &[
        ("Account", Share(20)),
        ("Last month's end", Share(12)),
        ("Movement", Share(11)),
        ("This month's end", Share(12)),
        ("Largest lines", Share(45)),
    ];
    let intro = "As the ledger holds them, without the entries that it does not hold yet. A debit is positive.";
    Section::new("Balance movements", intro, columns, rows)
}
