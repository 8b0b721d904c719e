//! Every account on a ledger line or a bill is in the chart.

use std::collections::BTreeMap;

use books::{Date, Money, Part, Period};
use rustc_hash::FxHashSet;

use crate::payables::listed;
use crate::{Books, Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "known_accounts", label: "GL-02", needs: &[Part::Accounts] };

pub fn check(books: &Books, period: Period) -> Result<Vec<Finding>, String> {
    let chart: FxHashSet<&str> = books.accounts.iter().map(|account| account.code.as_str()).collect();
    let posted = books.ledger.iter().zip(0..).map(|(it, at)| (&it.account, it.date, it.amount, Record::Ledger(at)));
    let coded = books.bills.iter().zip(0..).filter(|(line, _)| !line.account.is_empty());
    let billed = coded.map(|(it, at)| (&it.account, it.date, it.amount, Record::Bill(at)));
    let (end, mut unknown) = (period.last_day(), BTreeMap::<&str, Vec<(Date, Money, Record)>>::new());
    for (account, date, amount, record) in posted.chain(billed) {
        if date <= end && !chart.contains(account.as_str()) {
            unknown.entry(account).or_default().push((date, amount, record));
        }
    }
    Ok(unknown.into_iter().filter_map(|(account, rows)| finding(books, period, account, rows)).collect())
}

/// An account that the ledger has since emptied is settled in that month, and not listed after it.
fn finding(books: &Books, period: Period, account: &str, mut rows: Vec<(Date, Money, Record)>) -> Option<Finding> {
    let is_posted = rows.iter().any(|(.., record)| matches!(record, Record::Ledger(_)));
    rows.retain(|(.., record)| matches!(record, Record::Ledger(_)) == is_posted);
    rows.sort_by_cached_key(|(date, _, record)| (*date, books.name(*record)));
    let own = rows.iter().filter_map(|(date, amount, _)| books.in_own_currency(*amount, *date));
    let (balance, first, last) = (Money::total(books.currency(), own), rows.first()?.0, rows.last()?.0);
    let standing = match is_posted && balance.is_zero() {
        true if period.contains(last) && !period.contains(first) => {
            Standing::Settled(format!("It was emptied on {last}."))
        }
        true => return None,
        false => Standing::Incomplete,
    };
    let records: Vec<Record> = rows.iter().map(|(.., record)| *record).collect();
    Some(Finding {
        explanation: format!(
            "Account \"{account}\", on {}, is not in the chart of accounts. Its lines add up to {balance}.",
            listed(books.names(&records))
        ),
        remedy: "Export the chart again, or move the lines to the right account at source.".into(),
        records,
        standing,
        ..Finding::new(&CONTROL, "unknown_account", account, first, balance)
    })
}
