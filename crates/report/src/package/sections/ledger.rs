//! The ledger's balances, and how the payables account ties to the bills.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use books::{Decimal, LedgerLine};
use engine::{Close, Context};
use rustc_hash::FxHashMap;

use super::words;
use crate::package::Figures;
use crate::package::table::Place::{Band, Share, Under};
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
    let (unbooked, mut totals) = (super::entries::unbooked(close), [Decimal::ZERO; 5]);
    let line = |title: String, sums: [Decimal; 5], drivers: String| {
        let [opening, change, closing, to_book, adjusted] = sums.map(|it| books.money(it));
        row![title, drivers, opening, change, closing, to_book, adjusted]
    };
    let codes: BTreeSet<_> = figures.accounts.keys().chain(unbooked.keys()).collect();
    let rows = codes.into_iter().map(|code| {
        let drivers = largest.get(code.as_str()).into_iter().flatten().map(|it| {
            let text = shortened(&joined([&it.entry, &it.party, &it.memo]));
            format!("{BULLET}{}", joined([it.amount.into(), it.date.into(), Cell::from(text)]))
        });
        let it = figures.accounts.get(code).cloned().unwrap_or_default();
        let to_book = unbooked.get(code).copied().unwrap_or_default();
        let sums = [it.opening, it.debits + it.credits, it.closing(), to_book, it.closing() + to_book];
        totals = std::array::from_fn(|at| totals[at] + sums[at]);
        line(books.account_title(code), sums, drivers.collect::<Vec<_>>().join("\n"))
    });
    let mut rows: Vec<_> = rows.collect();
    rows.push(line("Total".into(), totals, String::new()).total());
    let columns = &[
        ("Account", Share(50)),
        ("Largest lines", Under),
        ("Opening", Share(10)),
        ("Movement", Share(10)),
        ("Closing", Share(10)),
        ("To be booked", Share(10)),
        ("Adjusted", Share(10)),
    ];
    let intro = "The ledger's balances at the end of last month and of this one, and with the accepted entries that it does not hold yet. A debit is positive. Under each account are its largest lines of the month.";
    Section::new("Balance movements", intro, columns, rows)
}
