//! The month's entries, each with its state, and their export.

use std::collections::BTreeMap;

use books::erp::System;
use books::{Entry, Marker, Role};
use engine::{Books, EntryState, Status};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list::{merged, page};
use crate::call::Call;
use crate::operation::Operation;
use crate::reply::{Reply, Result, answer};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/entries", "The month's entries, each with its state", entries),
        Operation::new("POST /api/exports", "Export the accepted entries that the ledger does not hold", export),
    ]
}

pub fn view(books: &Books, marker: Marker, entry: &Entry) -> Value {
    let lines =
        entry.lines.iter().map(|line| merged(json!(line), json!({ "title": books.account_title(&line.account) })));
    json!({ "marker": marker, "date": entry.period.last_day(), "lines": lines.collect::<Vec<_>>() })
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Filter {
    /// draft, approved, exported or seen.
    state: Option<String>,
    offset: usize,
    limit: Option<usize>,
}

fn entries(call: &Call, Filter { state, offset, limit }: Filter) -> Result {
    call.company(|company| {
        let due = company.due()?.len();
        let close = company.result(company.period(call.period)?)?;
        let books = close.context.books;
        let standing = close.items.iter().filter(|item| item.status != Status::Rejected);
        let drafted = standing.flat_map(|item| {
            item.marked_entries().map(move |(marker, entry)| (marker, entry, Some(item.finding), item.is_accepted()))
        });
        let reversals: Vec<_> = close.due().into_iter().filter(|due| due.marker.undoes).collect();
        let all = drafted.chain(reversals.iter().map(|due| (due.marker, &due.entry, None, true)));
        let mut states = BTreeMap::<String, usize>::new();
        let listed = all.filter_map(|(marker, entry, finding, is_accepted)| {
            let its = json!(EntryState::of(close.context, marker, is_accepted)).as_str()?.to_owned();
            *states.entry(its.clone()).or_default() += 1;
            state.as_ref().is_none_or(|state| *state == its).then_some((marker, entry, finding, its))
        });
        let mut listed: Vec<_> = listed.collect();
        listed.sort_by_key(|(_, entry, ..)| entry.period);
        let list = page(listed, offset, limit, |(marker, entry, finding, state)| {
            let about = json!({
                "item": marker.item,
                "kind": finding.map_or("reversal", |it| it.kind),
                "record": finding.and_then(|it| it.records.first()).map(|it| books.name(*it)),
                "party": finding.and_then(|it| it.party(books)),
                "state": state,
            });
            merged(view(books, marker, entry), about)
        });
        Ok(Reply::json(merged(list, json!({ "states": states, "due": due }))))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Format {
    /// quickbooks, xero or netsuite, for that system's import files. By default the plain ledger layout.
    #[schemars(with = "Option<String>")]
    system: Option<System>,
}

fn export(call: &Call, Format { system }: Format) -> Result {
    let desk = call.desk_for(Role::Preparer)?;
    let export = desk.with_books(|company| Ok(company.export_for(Some(call.person()), system, |_, _| Ok(()))?))?;
    let files = [&export.file].into_iter().chain(&export.more_files).map(|file| String::from_utf8_lossy(file));
    let by_hand = export.by_hand.iter().map(|(reason, due)| json!({ "marker": due.marker, "reason": reason }));
    answer! {
        "files": files.collect::<Vec<_>>(),
        "entries": export.entries.len(),
        "exported_before": export.exported_before,
        "by_hand": by_hand.collect::<Vec<_>>(),
    }
}
