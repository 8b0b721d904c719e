//! The audit trail.

use std::collections::{BTreeSet, HashMap};

use books::event::{Event, Logged};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list::{Search, merged, page};
use crate::call::Call;
use crate::operation::{Nothing, Operation};
use crate::reply::{Reply, Result};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/log", "What the engine and people did, newest first", log),
        Operation::new("POST /api/verify", "Check the log and the stored files from the first event", verify),
    ]
}

pub fn view(Logged { number, at, actor, event }: &Logged) -> Value {
    let about = json!({ "number": number, "at": at, "actor": actor, "text": event.to_string(), "item": event.item() });
    let more = match event {
        Event::Commented { text, .. } => json!({ "comment": text }),
        Event::Attached { name, sha256, .. } => json!({ "attachment": { "name": name, "sha256": sha256 } }),
        Event::Approved { subject, .. } | Event::Rejected { subject, .. } | Event::Resolved { subject, .. } => {
            json!({ "period": subject.period })
        }
        _ => json!({}),
    };
    merged(about, more)
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Filter {
    actor: Option<String>,
    /// The kind of event, such as approved.
    event: Option<String>,
    search: String,
    /// The first day, in UTC.
    from: Option<String>,
    /// The last day.
    to: Option<String>,
    offset: usize,
    limit: Option<usize>,
}

fn log(call: &Call, filter: Filter) -> Result {
    call.desk()?.with_log(|company| {
        let (log, search, mut kinds) = (company.log(), Search::new(&filter.search), HashMap::new());
        // Writing an event out gives its kind's name, so that is done once for each kind.
        for Logged { event, .. } in log {
            kinds.entry(std::mem::discriminant(event)).or_insert_with(|| json!(event)["event"].clone());
        }
        let listed = log.iter().rev().filter(|Logged { at, actor, event, .. }| {
            let day = at.get(..10).unwrap_or_default();
            filter.actor.as_ref().is_none_or(|it| actor == it)
                && filter.event.as_ref().is_none_or(|it| kinds[&std::mem::discriminant(event)] == *it)
                && filter.from.as_deref().is_none_or(|from| from <= day)
                && filter.to.as_deref().is_none_or(|to| day <= to)
                && (search.is_empty() || search.finds(&[actor, &event.to_string()], String::new))
        });
        let actors: BTreeSet<_> = log.iter().map(|logged| &logged.actor).collect();
        let events: BTreeSet<_> = kinds.values().filter_map(Value::as_str).collect();
        Ok(Reply::json(merged(
            page(listed, filter.offset, filter.limit, view),
            json!({ "actors": actors, "events": events }),
        )))
    })
}

fn verify(call: &Call, _: Nothing) -> Result {
    // Opened afresh, since that is what checks the whole chain.
    Ok(Reply::json(json!(call.desk()?.home.open()?.verify()?)))
}
