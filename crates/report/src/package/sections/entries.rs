//! The month's journal entries, and the schedules that run on from it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use books::{Decimal, Entry, Marker, Money, Text};
use engine::{Approval, Books, Close, Context, EntryState, Item, Status, Verdict, awaited};
use rustc_hash::{FxHashMap, FxHashSet};

use super::words;
use crate::package::table::Place::{self, Band, Share};
use crate::package::table::{Row, Section, joined, row, shortened};

const LINES: &[(&str, Place)] = &[
    ("Entry", Band),
    ("Date", Band),
    ("Kind", Band),
    ("For", Band),
    ("Authority", Band),
    ("State", Band),
    ("Account", Share(52)),
    ("Department", Share(20)),
    ("Debit", Share(14)),
    ("Credit", Share(14)),
];

/// An item's entries, with what they are for and on whose word.
struct Series<'a> {
    /// That of its first entry.
    marker: Marker,
    entries: Cow<'a, [Entry]>,
    /// Whether an earlier month's package listed its earlier entries.
    is_carried_over: bool,
    kind: String,
    purpose: String,
    authority: String,
    is_accepted: bool,
}

impl<'a> Series<'a> {
    fn of(books: &Books, item: &'a Item) -> Self {
        let it = item.finding;
        let party = it.party(books);
        let record = it.records.first().map(|record| books.name(*record)).unwrap_or_default();
        let authority = match item.note.as_str() {
            _ if item.approved_by.is_empty() && item.is_accepted() => "Resolved without approval".into(),
            note => note.trim_end_matches('.').into(),
        };
        let purpose = joined([record.into(), shortened(party.map_or("", |it| it))]);
        Self {
            marker: item.marker,
            entries: Cow::Borrowed(&item.entries),
            is_carried_over: false,
            kind: words(it.kind),
            purpose,
            authority,
            is_accepted: item.is_accepted(),
        }
    }

    fn rank(&self) -> impl Ord {
        (&self.kind, &self.purpose, self.marker)
    }

    fn is_reversed(&self) -> bool {
        matches!(&*self.entries, [first, second] if *second == first.reversed_in(second.period))
    }

    fn steps(&self) -> impl Iterator<Item = (Marker, &Entry)> {
        self.entries.iter().zip(self.marker.step..).map(|(entry, step)| (Marker { step, ..self.marker }, entry))
    }

    fn state(&self, context: Context, marker: Marker) -> &'static str {
        match EntryState::of(context, marker, self.is_accepted) {
            EntryState::Draft => "Draft",
            EntryState::Approved => "Not in the ledger yet",
            EntryState::Exported => "Exported, not in the ledger yet",
            EntryState::Seen => "In the ledger",
        }
    }
}

fn debits(books: &Books, entry: &Entry) -> Money {
    Money::total(books.currency(), entry.lines.iter().map(|line| line.amount).filter(|it| it.is_positive()))
}

/// The accruals and schedules that were approved in earlier months and have an entry in this one or later.
fn carried_over(close: &Close) -> Vec<Series<'static>> {
    let Context { books, decisions, period } = close.context;
    let listed: FxHashSet<_> = close.items.iter().map(|item| item.finding.id).collect();
    let named: FxHashSet<_> = decisions.verdicts.values().filter_map(|it| it.subject().records.first()).collect();
    let bills = books.bills.iter().filter(|bill| named.contains(&bill.id));
    let vendors: FxHashMap<_, _> = bills.map(|bill| (bill.id.as_str(), books.vendor_of(bill))).collect();
    let series = |verdict: &Verdict| {
        let Verdict::Approved(Approval { subject, entries, by, lacks_cfo, overridden, .. }) = verdict else {
            return None;
        };
        (subject.period < period && entries.last()?.period >= period && !listed.contains(&subject.item))
            .then_some(())?;
        let entries: Vec<_> = entries.iter().map(|entry| entry.restore(books.currency())).collect();
        let record = subject.records.first().map_or("", |it| it);
        let bill = vendors.get(record);
        let is_material = entries.iter().any(|it| debits(books, it).decimal() > books.settings.policy.materiality);
        (*overridden || awaited(1 + usize::from(is_material), by.len(), *lacks_cfo).is_none()).then(|| Series {
            marker: Marker { item: subject.item, attempt: decisions.attempt(subject.item), step: 0, undoes: false },
            entries: entries.into(),
            is_carried_over: true,
            kind: words(&subject.kind),
            purpose: bill.map_or(record.into(), |vendor| joined([record, &shortened(vendor)])),
            authority: format!("Approved for {} by {}", subject.period, by.join(" and ")),
            is_accepted: true,
        })
    };
    decisions.verdicts.values().filter_map(series).collect()
}

/// The lines of the entries that are due by the month's end, and their totals.
fn lines(context: Context, mut all: Vec<Series>) -> Vec<Row> {
    all.sort_by(|a, b| a.rank().cmp(&b.rank()));
    let (books, mut rows, mut total) = (context.books, Vec::new(), Money::zero(context.books.currency()));
    for it in &all {
        let is_due = |month| month == context.period || month < context.period && !it.is_carried_over;
        for (marker, entry) in it.steps().filter(|(_, entry)| is_due(entry.period)) {
            let (name, date, state) = (marker.to_string(), entry.period.last_day(), it.state(context, marker));
            let kind = match marker.step {
                0 => it.kind.clone(),
                _ if it.is_reversed() => format!("{}, reversed", it.kind),
                _ => format!("{}, released", it.kind),
            };
            let (credited, debited): (Vec<_>, Vec<_>) = entry.lines.iter().partition(|line| line.amount.is_negative());
            rows.extend(debited.into_iter().chain(credited).map(|line| {
                let foreign = line.foreign.map(|it| format!("{} {}", it.abs(), it.currency())).unwrap_or_default();
                let side = |is_credit| (line.amount.is_negative() == is_credit).then(|| line.amount.abs());
                let account = joined([books.account_title(&line.account), foreign]);
                row![
                    &name,
                    date,
                    &kind,
                    &it.purpose,
                    &it.authority,
                    state,
                    account,
                    &line.department,
                    side(false),
                    side(true)
                ]
            }));
            total += debits(books, entry);
        }
    }
    rows.extend((!rows.is_empty()).then(|| row!["", "", "", "", "", "", "Total", "", total, total].total()));
    rows
}

fn accepted_series<'a>(close: &'a Close) -> Vec<Series<'a>> {
    let books = close.context.books;
    let own = close.items.iter().filter(|item| item.is_accepted()).map(|item| Series::of(books, item));
    let reversals = close.due().into_iter().filter(|due| due.marker.undoes).map(|due| Series {
        marker: due.marker,
        entries: vec![due.entry].into(),
        is_carried_over: false,
        kind: words(&due.memo),
        purpose: due.party.into(),
        authority: String::new(),
        is_accepted: true,
    });
    own.chain(reversals).chain(carried_over(close)).collect()
}

/// What the accepted entries that are due by the month's end, and not booked by then, add to each account.
pub fn unbooked(close: &Close) -> BTreeMap<Text, Decimal> {
    let (Context { books, period, .. }, mut sums) = (close.context, BTreeMap::<Text, Decimal>::new());
    let is_unbooked = |marker| books.lines_marked(marker).all(|line| line.date > period.last_day());
    for series in accepted_series(close) {
        let due = series.steps().filter(|(marker, entry)| entry.period <= period && is_unbooked(*marker));
        due.flat_map(|(_, entry)| &entry.lines)
            .for_each(|it| *sums.entry(it.account.clone()).or_default() += it.amount.decimal());
    }
    sums
}

pub fn accepted(close: &Close) -> Section {
    let rows = lines(close.context, accepted_series(close));
    let intro = "What was approved or resolved, with this month's reversals and releases from earlier schedules.";
    Section::new("Entries", intro, LINES, rows)
}

pub fn drafts(close: &Close) -> Option<Section> {
    let drafts = close.with_status(Status::Review).map(|item| Series::of(close.context.books, item));
    let rows = lines(close.context, drafts.collect());
    Section::new("Drafts", "These wait for approval. No balance in this package includes them.", LINES, rows)
        .unless_empty()
}

pub fn schedules(close: &Close) -> Section {
    let Context { books, period, .. } = close.context;
    let own = close.items.iter().filter(|item| item.status != Status::Rejected && item.entries.len() > 1);
    let running = carried_over(close).into_iter().filter(|it| !it.is_reversed());
    let mut all: Vec<_> = own.map(|item| Series::of(books, item)).chain(running).collect();
    all.sort_by(|a, b| a.rank().cmp(&b.rank()));
    let rows = all.iter().flat_map(|it| {
        let mut left = Money::total(books.currency(), it.entries.iter().map(|entry| debits(books, entry)));
        it.steps().map(move |(marker, entry)| {
            let accounts = |is_credit| {
                let lines = entry.lines.iter().filter(|line| line.amount.is_negative() == is_credit);
                lines.map(|line| books.account_title(&line.account)).collect::<Vec<_>>().join("\n")
            };
            let (item, amount, state) = (marker.item.as_str(), debits(books, entry), it.state(close.context, marker));
            left -= amount;
            row![
                item,
                &it.kind,
                &it.purpose,
                &it.authority,
                entry.period.last_day(),
                accounts(false),
                accounts(true),
                state,
                amount,
                left
            ]
        })
    });
    let totals = all.chunk_by(|a, b| a.kind == b.kind).map(|same| {
        let later = same
            .iter()
            .filter(|it| it.is_accepted)
            .flat_map(|it| it.entries.iter())
            .filter(|entry| entry.period > period);
        let left = Money::total(books.currency(), later.map(|entry| debits(books, entry)));
        row![
            "",
            "",
            "Approved and still to come at the month's end",
            "",
            period.last_day(),
            &same[0].kind,
            "",
            "",
            "",
            left
        ]
        .total()
    });
    let columns = &[
        ("Item", Band),
        ("Kind", Band),
        ("For", Band),
        ("Authority", Band),
        ("Date", Share(9)),
        ("Debit", Share(25)),
        ("Credit", Share(25)),
        ("State", Share(17)),
        ("Amount", Share(12)),
        ("Still to come", Share(12)),
    ];
    let intro = "Each accrual with its reversal, and each prepaid cost with its releases. An earlier month's releases stay until the last.";
    Section::new("Accruals and prepayments", intro, columns, rows.chain(totals))
}
