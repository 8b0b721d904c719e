//! Decisions on items. Each is handed to `app`, which says whether this person may make it.

use app::{Approve, Edit};
use books::{Date, Decimal, ItemId, Text};
use engine::coding;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::call::Call;
use crate::operation::Operation;
use crate::reply::{Reply, Result, answer};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("POST /api/approve", "Approve items as you saw them: all of them or none", approve),
        Operation::new("POST /api/edit", "Change an item's entry, for someone else to approve", edit),
        Operation::new("POST /api/reject", "Reject items", reject),
        Operation::new("POST /api/undo", "Open decided items again", undo),
        Operation::new("POST /api/answer", "Answer a coding question", answer),
        Operation::new("GET /api/rules/preview", "What remembering an approval would have done", preview),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Seen {
    #[schemars(with = "String")]
    id: ItemId,
    /// The item's `seen` when you looked at it. If it differs now, the answer is 409.
    seen: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Line {
    account: String,
    /// A debit is positive.
    #[schemars(with = "String")]
    amount: Decimal,
}

fn edit_of(lines: Vec<Line>) -> Edit {
    Edit::Lines(lines.into_iter().map(|line| (line.account.into(), line.amount)).collect())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Approval {
    items: Vec<Seen>,
    /// Another entry in place of the draft. Once the company has people, it waits for someone else.
    lines: Option<Vec<Line>>,
    /// Which of a possible match's candidates, from 1.
    candidate: Option<usize>,
    /// Make a rule of it, for amounts up to this.
    #[schemars(with = "Option<String>")]
    remember_up_to: Option<Decimal>,
    /// The recorded override: why you approve with no second person.
    alone: Option<String>,
    #[serde(default)]
    note: String,
}

fn approve(call: &Call, Approval { items, lines, candidate, remember_up_to, alone, note }: Approval) -> Result {
    let ids: Vec<_> = items.iter().map(|item| item.id).collect();
    let seen = items.into_iter().map(|item| (item.id, Text::from(item.seen))).collect();
    let approve =
        Approve { edit: lines.map(edit_of), candidate, remember: remember_up_to.map(Some), note, seen, alone };
    call.company(|company| answer! { "decided": company.approve(call.person(), call.period, &ids, &approve)? })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Change {
    #[schemars(with = "String")]
    item: ItemId,
    lines: Vec<Line>,
    #[serde(default)]
    note: String,
}

fn edit(call: &Call, Change { item, lines, note }: Change) -> Result {
    call.company(
        |company| answer! { "decided": company.edit(call.person(), call.period, item, &edit_of(lines), &note)? },
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Items {
    #[schemars(with = "Vec<String>")]
    items: Vec<ItemId>,
    #[serde(default)]
    note: String,
}

fn reject(call: &Call, Items { items, note }: Items) -> Result {
    call.company(|company| answer! { "decided": company.reject(call.person(), call.period, &items, &note)? })
}

fn undo(call: &Call, Items { items, note }: Items) -> Result {
    call.company(|company| answer! { "decided": company.undo(call.person(), call.period, &items, &note)? })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Answer {
    /// A question's id, a bill's id, or BILL:LINE.
    about: String,
    account: Option<String>,
    department: Option<String>,
    /// The first and last day of service.
    #[schemars(with = "Option<[String; 2]>")]
    service: Option<(Date, Date)>,
    /// The policy learns nothing from it.
    #[serde(default)]
    this_bill_only: bool,
}

fn answer(call: &Call, Answer { about, account, department, service, this_bill_only }: Answer) -> Result {
    let (account, department) = (account.map(Text::from), department.map(Text::from));
    let reply = coding::Reply { about: about.into(), account, department, service, this_bill_only };
    call.company(|company| Ok(Reply::json(json!(company.answer(call.person(), call.period, &reply)?))))
}

#[derive(Deserialize, JsonSchema)]
struct Proposed {
    #[schemars(with = "String")]
    item: ItemId,
    /// By default the item's own amount.
    #[schemars(with = "Option<String>")]
    up_to: Option<Decimal>,
}

fn preview(call: &Call, Proposed { item, up_to }: Proposed) -> Result {
    let approve = Approve { remember: Some(up_to), ..Approve::default() };
    let preview = call.company(|company| Ok(company.preview_rule(call.period, item, &approve)?))?;
    answer! { "text": preview.rule.to_string(), "rule": preview.rule, "items": preview.items }
}
