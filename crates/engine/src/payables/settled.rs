//! Lists what was open a month ago and is not now, with the rows that put it right.

use books::{Entry, EntryLine, ItemId, Text, format_text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::listed;
use super::subledger::Subledger;
use crate::{Decisions, Finding, Record, Standing};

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
        findings.push(finding);
    }
}

/// A fix at source leaves tieout's own entry for the same fault over. Each such entry gets a draft that takes it back.
pub(super) fn reverse_spent_entries(subledger: &Subledger, decisions: &Decisions, findings: &mut Vec<Finding>) {
    let (books, period) = (subledger.books, subledger.period);
    let mut reversals = Vec::new();
    for finding in findings.iter_mut() {
        let Standing::Settled(how) = &finding.standing else { continue };
        finding.entries.clear();
        // An attempt that a person undid already has its reversal.
        let attempt = decisions.attempt(finding.id);
        let is_current = |at: &u32| books.ledger[*at as usize].marker().is_some_and(|marker| marker.attempt == attempt);
        let places: Vec<u32> = own_lines(subledger, finding.id).filter(is_current).collect();
        let lines = places.iter().map(|&at| &books.ledger[at as usize]);
        let lines: Vec<_> = lines.map(|line| EntryLine::new(&line.account, -line.amount)).collect();
        let Some(amount) = lines.iter().map(|line| line.amount).max() else { continue };
        let entry = Entry { period, lines };
        reversals.push(Finding {
            explanation: format!(
                "Item {} was booked and then put right at source, so it now counts twice. {how}",
                finding.id
            ),
            remedy: "Approve the reversal of its entry.".into(),
            records: places.into_iter().map(Record::Ledger).collect(),
            supporting: finding.records.clone(),
            standing: if entry.balances() { Standing::Drafted } else { Standing::Incomplete },
            entries: Vec::from_iter(Some(entry).filter(Entry::balances)),
            monthly: true,
            ..Finding::new(
                finding.control,
                "entry_to_reverse",
                &reversal_subject(finding.id),
                period.last_day(),
                amount,
            )
        });
    }
    findings.extend(reversals);
}

pub fn reversal_subject(item: ItemId) -> Text {
    format_text!("reverse/{item}")
}

/// The ledger lines, up to the month's end, that came from an item's entries.
pub fn own_lines<'a>(subledger: &Subledger<'a>, item: ItemId) -> impl Iterator<Item = u32> + use<'a> {
    let (books, end) = (subledger.books, subledger.period.last_day());
    let marked = books.marked_lines();
    let from = marked[marked.partition_point(|(marker, _)| marker.item < item)..].iter();
    let lines = from.take_while(move |(marker, _)| marker.item == item).map(|(_, at)| *at);
    lines.filter(move |&at| books.ledger[at as usize].date <= end)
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
