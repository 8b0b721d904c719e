//! What the controls found, and what people did about it.

use books::event::{Event, Logged};
use books::{ItemId, Money, Period};
use engine::{Books, Close, Finding, Item, Status, count};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{moment, words};
use crate::package::table::Place::{Band, Nowhere, Share, Under};
use crate::package::table::{BULLET, Cell, Section, joined, row, shortened};

/// How many rows of evidence an exception quotes.
const ROWS_QUOTED: usize = 8;
const FLAGGED: &str = " Warning: a row holds text that reads like an instruction. It had no effect.";

fn exceptions<'a>(close: &'a Close) -> impl Iterator<Item = &'a Item<'a>> {
    close.items.iter().filter(|item| item.status != Status::Reconciling)
}

pub fn controls(close: &Close) -> Section {
    const COUNTED: [Status; 4] = [Status::Review, Status::Approved, Status::Resolved, Status::Rejected];
    let tally = |control: Option<&str>| {
        let found = exceptions(close).filter(|item| control.is_none_or(|it| it == item.finding.control.name));
        found.fold([0_usize; 4], |sums, item| {
            std::array::from_fn(|at| sums[at] + usize::from(item.status == COUNTED[at]))
        })
    };
    let line = |label: &str, name: &str, result: String, sums: Option<[usize; 4]>| {
        let mut row = row![label, name, result, sums.map(|sums| sums.iter().sum::<usize>())];
        row.cells.extend((0..COUNTED.len()).map(|at| Cell::from(sums.map(|sums| sums[at]))));
        row
    };
    let mut checks: Vec<_> = close.analysis.checks.iter().collect();
    checks.sort_by_key(|check| &check.label);
    let rows = checks.into_iter().map(|it| {
        let result = if it.ran { "Ran".into() } else { format!("NOT CHECKED: {}", it.reason) };
        line(&it.label, &words(it.control), result, it.ran.then(|| tally(Some(it.control))))
    });
    let columns = &[
        ("Label", Share(9)),
        ("Control", Share(18)),
        ("Result", Share(28)),
        ("Exceptions", Share(9)),
        ("To review", Share(9)),
        ("Approved", Share(9)),
        ("Resolved", Share(9)),
        ("Rejected", Share(9)),
    ];
    let intro = "An exception is resolved when the policy or an approved rule clears it, or the books put it right.";
    Section::new("Controls", intro, columns, rows.chain([line("Total", "", String::new(), Some(tally(None))).total()]))
}

pub fn items(close: &Close, log: &[Logged]) -> Section {
    let books = close.context.books;
    let mut history: FxHashMap<ItemId, Vec<String>> = FxHashMap::default();
    for (item, it) in log.iter().filter_map(|it| Some((it.event.item()?, it))) {
        let told = deed(&it.event).map(|deed| format!("{BULLET}{}: {} {deed}", moment(&it.at), it.actor));
        history.entry(item).or_default().extend(told);
    }
    let mut items: Vec<_> = exceptions(close).map(|item| (item.finding.control.label_in(books), item)).collect();
    items.sort_by(|a, b| a.0.cmp(&b.0));
    let rows = items.into_iter().map(|(label, item)| {
        let (it, is_open) = (item.finding, item.status == Status::Review);
        let status = if is_open { "To review".into() } else { format!("{:?}", item.status) };
        row![
            &label,
            words(it.control.name),
            it.id.as_str(),
            it.date,
            words(it.kind),
            status,
            it.amount,
            (it.amount.currency() != books.currency()).then(|| it.amount.currency().to_string()),
            format!("{}{}", it.explanation, if it.flagged { FLAGGED } else { "" }),
            evidence(books, it),
            decision(item),
            history.remove(&it.id).unwrap_or_default().join("\n"),
            item.prepared_by.join(", "),
            item.approved_by.join(", "),
        ]
    });
    let columns = &[
        ("Label", Band),
        ("Control", Band),
        ("Item", Share(9)),
        ("Date", Under),
        ("Kind", Share(9)),
        ("Status", Under),
        ("Amount", Share(9)),
        ("Foreign currency", Under),
        ("Finding", Share(50)),
        ("Evidence", Under),
        ("Decision", Share(23)),
        ("History", Under),
        ("Edited by", Nowhere),
        ("Approved by", Nowhere),
    ];
    Section::new(
        "Exceptions",
        "Each row of evidence ends with its file under sources/, and its line there.",
        columns,
        rows,
    )
}

/// How the item came to its status, and what follows from that.
fn decision(item: &Item) -> String {
    let remedy = &item.finding.remedy;
    let next = match item.status {
        Status::Review if !remedy.is_empty() => format!("To do: {remedy}"),
        _ if item.is_accepted() && !item.entries.is_empty() => format!("Entry {}.", item.marker),
        Status::Approved if !remedy.is_empty() => format!("No entry. Advice: {remedy}"),
        _ => String::new(),
    };
    format!("{}\n{next}", item.note).trim().into()
}

fn evidence(books: &Books, finding: &Finding) -> String {
    let records = finding.records.iter().chain(&finding.supporting);
    let quoted = records.clone().take(ROWS_QUOTED).map(|record| {
        let row = books.row(*record);
        let named = |it: Money| {
            if it.currency() == books.currency() { it.to_string() } else { format!("{} {it}", it.currency()) }
        };
        let facts =
            [row.id.as_str().into(), row.date.into(), row.amount.map(named).into(), Cell::from(shortened(&row.text))];
        format!("{BULLET}{} ({}:{})", joined(facts), row.file, row.line)
    });
    let more = records.count().saturating_sub(ROWS_QUOTED);
    let more = (more > 0).then(|| format!("{BULLET}and {}, named in close.json", count(more, "more row")));
    quoted.chain(more).collect::<Vec<_>>().join("\n")
}

/// What a person did, said beside the item that they did it to.
fn deed(event: &Event) -> Option<String> {
    let (verb, note) = match event {
        Event::Resolved { .. } => return None,
        Event::Approved { edited: true, note, .. } => ("edited the entry and approved it", note),
        Event::Approved { note, .. } => ("approved it", note),
        Event::Edited { note, .. } => ("edited the entry", note),
        Event::Rejected { note, .. } => ("rejected it", note),
        Event::Undone { note, .. } => ("undid the decision", note),
        Event::Overridden { reason, .. } => ("approved it with no second person", reason),
        Event::Commented { text, .. } => ("commented", text),
        Event::Attached { name, .. } => ("attached a file", name),
        Event::Assigned { to, .. } => return Some(format!("assigned it to {}", to.as_deref().unwrap_or("nobody"))),
        other => return Some(other.to_string()),
    };
    Some(if note.is_empty() { verb.into() } else { format!("{verb}: {note}") })
}

/// Where a person went against tieout's draft or the usual rule, and the changes of role that may have allowed it.
pub fn by_hand(close: &Close, log: &[Logged]) -> Section {
    let listed: FxHashSet<_> = close.items.iter().map(|item| item.finding.id).collect();
    // An event that names no month belongs to the one that was closed last before it.
    let mut closed: Option<Period> = None;
    let rows = log.iter().filter_map(|it| {
        let month = match &it.event {
            Event::Closed(it) => {
                closed = Some(it.period);
                return None;
            }
            Event::Edited { subject, .. } | Event::Approved { subject, edited: true, .. } => Some(subject.period),
            Event::Matched { period, item: None, .. } | Event::Reopened { period, .. } => Some(*period),
            Event::Overridden { .. } | Event::Undone { .. } | Event::Unmatched { item: None, .. } => closed,
            Event::RoleGiven { .. } | Event::PersonRemoved { .. } => closed,
            _ => return None,
        };
        let item = it.event.item();
        (month == Some(close.context.period) || item.is_some_and(|item| listed.contains(&item))).then(|| {
            row![it.number as usize, moment(&it.at), &it.actor, item.map(|it| it.to_string()), deed(&it.event)]
        })
    });
    let intro = "Overrides of the two-person rule, edited entries, undone decisions, matches made or parted by hand, reopenings, and changes of role.";
    let columns = &[
        ("Event", Share(6)),
        ("When", Share(15)),
        ("Who", Share(15)),
        ("Item", Share(9)),
        ("What they did", Share(55)),
    ];
    Section::new("Overrides and edits", intro, columns, rows)
}
