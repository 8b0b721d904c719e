//! Lists what was open a month ago and is not now, with the rows that put it right.

use rustc_hash::{FxHashMap, FxHashSet};

use super::listed;
use super::subledger::Subledger;
use crate::{Finding, Record, Standing};

/// How many of the month's rows a settled finding cites.
const CITED: usize = 50;

/// Keeps a settled finding only in the month of its fix. One that arose and was fixed within a month is never listed.
pub(super) fn add(subledger: &Subledger, findings: &mut Vec<Finding>, mut before: Vec<Finding>) {
    let is_open = |finding: &Finding| !matches!(finding.standing, Standing::Settled(_));
    before.retain(is_open);
    let was_open: FxHashSet<_> = before.iter().map(|finding| finding.id).collect();
    findings.retain(|finding| is_open(finding) || was_open.contains(&finding.id));
    let listed_now: FxHashSet<_> = findings.iter().map(|finding| finding.id).collect();
    before.retain(|finding| !listed_now.contains(&finding.id));
    if before.is_empty() {
        return;
    }
    let news = this_months_rows(subledger);
    for mut finding in before {
        let cited = finding.records.iter().chain(&finding.supporting);
        let mut fixes: Vec<Record> =
            cited.filter_map(|record| news.get(record)).flatten().take(CITED).copied().collect();
        fixes.sort_by_cached_key(|&record| (subledger.books.name(record), record));
        fixes.dedup();
        finding.standing = Standing::Settled(match listed(subledger.books.names(&fixes)) {
            names if names.is_empty() => format!("The files up to {} no longer show it.", subledger.period),
            names => format!("It no longer stands after {names} in {}.", subledger.period),
        });
        finding.supporting.extend(fixes);
        finding.entries.clear();
        findings.push(finding);
    }
}

/// For an order line, and for the first row of a bill or payment: what this month added to it.
fn this_months_rows(subledger: &Subledger) -> FxHashMap<Record, Vec<Record>> {
    let books = subledger.books;
    let is_new = |record: &Record| match *record {
        Record::Receipt(at) => subledger.period.contains(books.receipts[at as usize].date),
        Record::Bill(at) => subledger.period.contains(books.bills[at as usize].date),
        Record::Payment(at) => subledger.period.contains(books.payments[at as usize].date),
        Record::Ledger(at) => subledger.period.contains(books.ledger[at as usize].date),
        _ => false,
    };
    let mut news: FxHashMap<Record, Vec<Record>> = FxHashMap::default();
    let mut add = |of: Record, rows: &mut dyn Iterator<Item = Record>| {
        rows.filter(is_new).for_each(|row| news.entry(of).or_default().push(row));
    };
    for position in &subledger.positions {
        let bills = position.billed.iter().map(|billed| Record::Bill(billed.line));
        add(Record::Order(position.at), &mut position.records().chain(bills));
    }
    for bill in &subledger.bills {
        let credit = bill.cancels.map(|credit| Record::Bill(subledger.bill(credit).lines[0]));
        let refunds =
            bill.shares.iter().filter(|share| share.amount.is_negative()).map(|share| Record::Payment(share.row));
        let posted = bill.posted.iter().flat_map(|posted| posted.records());
        add(Record::Bill(bill.lines[0]), &mut posted.chain(credit).chain(refunds));
        bill.shares.iter().for_each(|share| add(Record::Payment(share.row), &mut bill.records().take(1)));
    }
    for payment in &subledger.payments {
        add(Record::Payment(payment.rows[0]), &mut payment.posted.iter().flat_map(|posted| posted.records()));
    }
    news
}
