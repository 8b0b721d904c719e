//! Entries that reached the ledger for an item that the files no longer give, and the drafts that take them back.
//!
//! The bank's are not here: the matcher finds those as lines that the bank never saw.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::iter::successors;

use books::{Entry, EntryLine, ItemId, Marker, Money, Period, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::coding::words::vendor_key;
use crate::coding::{History, credited, cutoff};
use crate::{Approval, Context, Control, Finding, Outcome, Record, Standing, Verdict, payables};

/// An approval whose first entry is in the ledger.
struct Booked<'a> {
    approval: &'a Approval,
    control: &'static Control,
    marker: Marker,
    /// A line of the credit note that took its bill back.
    credit: Option<u32>,
}

/// An item is looked for in the month of its approval. A prepaid schedule is followed for as long as it runs.
pub(crate) fn reversals(context: Context, outcome: &Outcome) -> Vec<Finding> {
    let Context { books, decisions, period } = context;
    let present = LazyCell::new(|| outcome.findings.iter().map(|finding| finding.id).collect::<FxHashSet<_>>());
    let bills = LazyCell::new(|| books.bills.iter().map(|line| &line.id).collect::<FxHashSet<_>>());
    let by_id = |(line, credit): (u32, u32)| (&books.bills[line as usize].id, credit);
    let credits = LazyCell::new(|| credited(context).into_iter().map(by_id).collect::<FxHashMap<_, _>>());
    let unlisted = LazyCell::new(|| Unlisted::of(context));
    let stranded = booked(context, outcome).filter_map(|mut booked| {
        let subject = &booked.approval.subject;
        let is_running = subject.kind == "prepaid" && booked.approval.entries.iter().any(|it| it.period > period);
        if subject.period > period || subject.period < period && !is_running || present.contains(&subject.item) {
            return None;
        }
        booked.credit = subject.records.iter().find_map(|name| credits.get(name)).copied();
        let is_stranded = match subject.records.iter().any(|name| bills.contains(name)) {
            true => subject.period == period || booked.credit.is_some(),
            false => !unlisted.may_hold(context, &booked),
        };
        is_stranded.then_some((subject.item, booked))
    });
    let stranded: FxHashMap<_, _> = stranded.collect();

    // A reversal is an item too. It stands while what it reverses is stranded, and is stranded itself otherwise.
    let reversing: FxHashSet<_> = stranded.keys().copied().map(reversal_of).collect();
    let next = |booked: &&Booked| stranded.get(&reversal_of(reversal_of(booked.marker.item)));
    let firsts = stranded.values().filter(|booked| !reversing.contains(&booked.marker.item));
    let findings = firsts.flat_map(|first| successors(Some(first), next)).filter_map(|booked| finding(context, booked));
    findings.filter(|it| decisions.verdicts.get(&it.id).is_none_or(|it| it.subject().period >= period)).collect()
}

fn reversal_of(item: ItemId) -> ItemId {
    ItemId::of("stranded", item.as_str())
}

/// Those of the payables and cutoff controls that ran. A control that lacks its files says nothing of its items.
fn booked<'a>(Context { books, decisions, .. }: Context<'a>, outcome: &Outcome) -> impl Iterator<Item = Booked<'a>> {
    let ran = |control: &&Control| outcome.checks.iter().any(|check| check.control == control.name && check.ran);
    let controls: Vec<_> = payables::controls().chain([&cutoff::CONTROL]).filter(ran).collect();
    decisions.verdicts.iter().filter_map(move |(&item, verdict)| {
        let Verdict::Approved(approval) = verdict else { return None };
        let marker = Marker { item, attempt: decisions.attempt(item), step: 0, undoes: false };
        books.lines_marked(marker).next()?;
        let label = &approval.subject.control;
        let control = controls.iter().find(|it| it.label == *label || it.label_in(books) == *label)?;
        Some(Booked { approval, control, marker, credit: None })
    })
}

/// The ledger's largest cost that has no bill in the files, by month, under its vendor and under its account.
struct Unlisted(FxHashMap<Text, BTreeMap<Period, Money>>);

impl Unlisted {
    fn of(Context { books, period, .. }: Context) -> Self {
        let mut largest: FxHashMap<_, BTreeMap<_, _>> = FxHashMap::default();
        for it in History::of(books, period.last_day()).costs.iter().filter(|it| it.bill.is_none()) {
            for key in [vendor_key(it.cost.vendor), it.cost.account.into()] {
                let held = largest.entry(key).or_default().entry(Period::of(it.posted)).or_insert(it.cost.amount);
                *held = it.cost.amount.max(*held);
            }
        }
        Self(largest)
    }

    /// Whether the bill behind an entry may still be in the ledger, as when it was paid and left a list of open bills.
    fn may_hold(&self, Context { books, .. }: Context, booked: &Booked) -> bool {
        let (subject, lines) = (&booked.approval.subject, || books.lines_marked(booked.marker));
        let amount = lines().map(|line| line.amount).max();
        let is_when = |month: Period| match subject.kind.as_str() {
            "prepaid" => month == subject.period,
            "accrual" | "late_bill" => month > subject.period,
            // No bill is behind these.
            "missing_bill" | "received_not_billed" | "entry_to_reverse" => false,
            _ => month <= subject.period,
        };
        // Some systems drop the name from a journal's lines.
        let keys = lines().map(|it| if it.party.is_empty() { it.account.clone() } else { vendor_key(&it.party) });
        keys.filter_map(|key| self.0.get(&key)).flatten().any(|(month, cost)| is_when(*month) && Some(*cost) >= amount)
    }
}

/// Each entry is reversed in its own month, and those of earlier months in this one. What has run its course nets to nothing.
fn finding(Context { books, decisions, period }: Context, booked: &Booked) -> Option<Finding> {
    let Booked { approval: Approval { subject, entries, .. }, control, marker, credit } = *booked;
    // The ledger's export may end before the later entries, and those of an earlier month's item stay due.
    let is_out = |step| {
        subject.period < period || decisions.exported.contains(&step) || books.lines_marked(step).next().is_some()
    };
    let mut net: BTreeMap<Period, BTreeMap<_, Money>> = BTreeMap::new();
    for (entry, _) in entries.iter().zip(0..).filter(|&(_, step)| is_out(Marker { step, ..marker })) {
        let month = net.entry(entry.period.max(period)).or_default();
        for EntryLine { account, department, amount, .. } in entry.restore(books.currency()).lines {
            *month.entry((account, department)).or_insert(Money::zero(books.currency())) -= amount;
        }
    }
    let entry = |(period, net): (Period, BTreeMap<(Text, Text), Money>)| {
        let lines = net.into_iter().filter(|(_, amount)| !amount.is_zero());
        let lines =
            lines.map(|((account, department), amount)| EntryLine { department, ..EntryLine::new(&account, amount) });
        let mut lines: Vec<_> = lines.collect();
        lines.sort_by_key(|line| line.amount.is_negative());
        (!lines.is_empty()).then_some(Entry { period, lines })
    };
    let entries: Vec<_> = net.into_iter().filter_map(entry).collect();
    let debits = entries.first()?.lines.iter().map(|line| line.amount).filter(|amount| amount.is_positive());
    let amount = Money::total(books.currency(), debits);
    let why = credit.map_or("the files no longer show that item".into(), |at| {
        format!("{} takes the bill back", books.name(Record::Bill(at)))
    });
    Some(Finding {
        explanation: format!(
            "Item {} ({} for {}) was booked in {}, and {why}.",
            subject.item,
            subject.kind.replace('_', " "),
            payables::listed(&subject.records),
            subject.period
        ),
        remedy: "Approve the reversal of its entries, or reject this if they are still right.".into(),
        records: books.places_marked(marker).map(Record::Ledger).collect(),
        supporting: Vec::from_iter(credit.map(Record::Bill)),
        entries,
        standing: Standing::Doubtful,
        monthly: true,
        ..Finding::with_id(reversal_of(subject.item), control, "entry_to_reverse", period.last_day(), amount)
    })
}
