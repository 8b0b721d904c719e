//! The inbox's list, one item with its evidence, and what people say about it.

use std::collections::BTreeMap;

use books::ItemId;
use engine::{Books, Close, Item, Level, Record, Status, is_among};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list::{Search, merged, page};
use super::{entries, log};
use crate::call::Call;
use crate::operation::{Nothing, Operation};
use crate::reply::{Refusal, Reply, Result, answer};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/items", "The month's items: what needs a person first, the most money first", items),
        Operation::new("GET /api/item", "One item, with its rows, entries, evidence and history", item),
        Operation::new(
            "GET /api/transcripts",
            "The exact text sent to models about an item, and their replies",
            transcripts,
        ),
        Operation::new("GET /api/accounts", "The chart of accounts", accounts),
        Operation::new("POST /api/comments", "Comment on an item", comment),
        Operation::new("PUT /api/assignee", "Ask someone to deal with items", assign),
        Operation::upload("POST /api/attachments", "Attach a file to an item", attach, app::MAX_ATTACHMENT_BYTES),
        Operation::new("GET /api/attachments", "An attachment's file", attachment).giving_a_file(),
    ]
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Filter {
    /// review, approved, resolved, rejected or reconciling; or drafts, for those that may be approved in bulk.
    status: Option<String>,
    kind: Option<String>,
    /// The key of a step of the checklist.
    step: Option<String>,
    assigned_to: Option<String>,
    search: String,
    offset: usize,
    limit: Option<usize>,
}

fn is_draft(item: &Item) -> bool {
    item.status == Status::Review && item.level == Some(Level::Stage)
}

fn items(call: &Call, filter: Filter) -> Result {
    let only_drafts = filter.status.as_deref() == Some("drafts");
    let statuses = [Status::Review, Status::Approved, Status::Resolved, Status::Rejected, Status::Reconciling];
    let named =
        |name: &str| statuses.into_iter().find(|it| json!(it) == name).ok_or(Refusal::malformed("unknown status"));
    let status = filter.status.as_deref().filter(|_| !only_drafts).map(named).transpose()?;
    call.close(|close| {
        let (search, assignees) = (Search::new(&filter.search), &close.context.decisions.team.assignees);
        let is_found = |Item { finding, .. }: &&Item| {
            let is_theirs =
                |name: &String| assignees.get(&finding.id).is_some_and(|it| is_among(name, std::slice::from_ref(it)));
            let names =
                if search.is_empty() { String::new() } else { close.context.books.names(&finding.records).join(" ") };
            let texts = [finding.id.as_str(), finding.kind, &finding.explanation, &names];
            filter.assigned_to.as_ref().is_none_or(is_theirs)
                && search.finds(&texts, || format!("{} {}", finding.amount.plain(), finding.date))
        };
        let (mut counts, mut kinds, mut drafts) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new(), 0);
        let mut listed = Vec::new();
        for item in
            close.items.iter().filter(|item| filter.step.as_ref().is_none_or(|it| it == item.step())).filter(is_found)
        {
            let has_kind = filter.kind.as_ref().is_none_or(|kind| kind == item.finding.kind);
            let has_status = status.is_none_or(|it| it == item.status) && (!only_drafts || is_draft(item));
            *counts.entry(item.status).or_default() += usize::from(has_kind);
            *kinds.entry(item.finding.kind).or_default() += usize::from(has_status);
            drafts += usize::from(has_kind && is_draft(item));
            listed.extend((has_kind && has_status).then_some(item));
        }
        let list = page(listed, filter.offset, filter.limit, |item| json!(close.view(item)));
        Ok(Reply::json(merged(list, json!({ "statuses": counts, "kinds": kinds, "drafts": drafts }))))
    })
}

#[derive(Deserialize, JsonSchema)]
struct Id {
    #[schemars(with = "String")]
    id: ItemId,
}

fn rows(books: &Books, records: &[Record]) -> Value {
    page(records, 0, None, |record| json!(books.row(*record)))
}

fn item(call: &Call, Id { id }: Id) -> Result {
    call.company(|company| {
        let history: Vec<_> = company.history(id).map(log::view).collect();
        let period = company.period(call.period)?;
        let calls = company.calls().filter(|call| call.item == Some(id) && call.period == period).count();
        let close = company.result(period)?;
        let item = close.item(id).ok_or_else(|| Refusal::missing(format!("{id} is not an item of this month now")))?;
        Ok(Reply::json(merged(detail(&close, item), json!({ "history": history, "model_calls": calls }))))
    })
}

fn detail(close: &Close, item: &Item) -> Value {
    let (books, finding) = (close.context.books, item.finding);
    let candidates = finding.bank.iter().flat_map(|facts| &facts.candidates);
    let asked = close.analysis.codings.iter().find(|coding| coding.question == Some(finding.id));
    let more = json!({
        "rows": rows(books, &finding.records),
        "evidence": rows(books, &finding.supporting),
        "candidates": candidates.map(|it| json!({ "why": it.why, "rows": rows(books, &it.lines) })).collect::<Vec<_>>(),
        "entries": item.marked_entries().map(|(marker, entry)| entries::view(books, marker, entry)).collect::<Vec<_>>(),
        "cash_lines": item.gaps().iter().filter(|(_, gap)| !gap.is_zero()).collect::<Vec<_>>(),
        "can_remember": finding.bank.as_ref().is_some_and(|facts| facts.signature.is_some()) && !finding.flagged,
        "coding": asked,
        "dossier": close.dossier(finding),
    });
    merged(json!(close.view(item)), more)
}

fn transcripts(call: &Call, Id { id }: Id) -> Result {
    call.desk()?.with_log(|company| {
        let transcripts = company.transcripts(company.period(call.period)?, Some(id))?;
        let view = |it: &app::Transcript| json!({ "call": it.call, "request": it.request, "reply": it.reply });
        answer! { "transcripts": transcripts.iter().map(view).collect::<Vec<_>>() }
    })
}

fn accounts(call: &Call, _: Nothing) -> Result {
    call.company(|company| {
        let books = company.context(company.period(call.period)?)?.books;
        answer! { "accounts": books.accounts.iter().map(|it| json!({ "code": it.code, "name": it.name })).collect::<Vec<_>>() }
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Comment {
    #[schemars(with = "String")]
    item: ItemId,
    text: String,
}

fn comment(call: &Call, Comment { item, text }: Comment) -> Result {
    call.company(|company| Ok(company.comment(call.person(), item, &text)?)).map(|()| Reply::done())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Assignment {
    #[schemars(with = "Vec<String>")]
    items: Vec<ItemId>,
    /// null for nobody.
    to: Option<String>,
}

fn assign(call: &Call, Assignment { items, to }: Assignment) -> Result {
    call.company(|company| Ok(company.assign(call.person(), &items, to.as_deref())?)).map(|()| Reply::done())
}

#[derive(Deserialize, JsonSchema)]
struct Attachment {
    #[schemars(with = "String")]
    item: ItemId,
    name: String,
}

fn attach(call: &Call, Attachment { item, name }: Attachment) -> Result {
    call.company(|company| answer! { "sha256": company.attach(call.person(), item, &name, &call.body)? })
}

#[derive(Deserialize, JsonSchema)]
struct Hash {
    sha256: String,
}

fn attachment(call: &Call, Hash { sha256 }: Hash) -> Result {
    let file = call.desk()?.with_log(|company| Ok(company.attachment(&sha256)?))?;
    Ok(Reply::file(&file.path, file.bytes))
}
