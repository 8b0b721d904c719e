//! A month at a glance.

use std::collections::BTreeMap;

use books::event::Event;
use books::{Money, day_number};
use engine::{Close, Item, Statement, Status};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list::merged;
use crate::call::Call;
use crate::operation::{Nothing, Operation};
use crate::reply::{Reply, Result, answer};

const MONTHS_IN_TREND: usize = 12;
/// Each with its last day.
const AGES: [(&str, i32); 5] = [
    ("Up to 7 days", 7),
    ("8 to 30 days", 30),
    ("31 to 60 days", 60),
    ("61 to 90 days", 90),
    ("Over 90 days", i32::MAX),
];

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/overview", "The checklist, statements, counts, ageing and trend", overview),
        Operation::new("GET /api/result", "The whole result, as `tieout close --json` prints it", result),
        Operation::new("PUT /api/owners", "Give a step of the checklist its owner", set_owner),
    ]
}

fn result(call: &Call, _: Nothing) -> Result {
    call.close(|close| Ok(Reply::new("application/json", close.json())))
}

fn overview(call: &Call, _: Nothing) -> Result {
    call.company(|company| {
        let closes =
            company.log().iter().filter_map(|it| if let Event::Closed(it) = &it.event { Some(it) } else { None });
        let by_month: BTreeMap<_, _> = closes.map(|closed| (closed.period, json!(closed))).collect();
        let close = company.result(company.period(call.period)?)?;
        let (period, sign_offs) = (close.context.period, &close.context.decisions.sign_offs);
        let trend = by_month.into_iter().rev().take(MONTHS_IN_TREND);
        let trend = trend.map(|(period, closed)| merged(closed, json!({ "state": sign_offs.state(period) })));
        let statuses = [Status::Review, Status::Approved, Status::Resolved, Status::Rejected, Status::Reconciling];
        answer! {
            "currency": close.context.books.currency(),
            "checklist": close.checklist(),
            "narrative": close.told(),
            "matches": close.matches().len(),
            "items": BTreeMap::from(statuses.map(|status| (status, close.with_status(status).count()))),
            "statements": close.statements.iter().map(|it| statement(&close, it)).collect::<Vec<_>>(),
            "ageing": ageing(&close),
            "trend": trend.collect::<Vec<_>>(),
            "notices": close.notices,
            "sign_off": sign_offs.months.get(&period).map(|it| json!({ "checkpoint": it.checkpoint, "note": it.note })),
            "changes": sign_offs.suspended().filter(|(month, _)| *month <= period).map(|(_, changes)| changes),
        }
    })
}

/// The statement, with the steps from the raw difference to what is left.
fn statement(close: &Close, it: &Statement) -> Value {
    let step = |label: &str, amount: Money, is_total| json!({ "label": label, "amount": amount, "is_total": is_total });
    let mut steps = Vec::new();
    if let (Some(bank), Some(ledger), Some(difference)) = (it.bank_balance, it.ledger_balance, it.difference) {
        steps.extend([
            step("Bank less ledger", bank - ledger, true),
            step("Deposits in transit", it.deposits_in_transit, false),
            step("Outstanding payments", it.outstanding_payments, false),
            step("Approved and resolved entries", -it.adjustments, false),
            step("Difference", difference, true),
        ]);
        if let Some(left) = it.unexplained.filter(|left| *left != difference) {
            steps.extend([
                step("Drafts that wait for approval", left - difference, false),
                step("Unexplained", left, true),
            ]);
        }
    }
    merged(json!(it), json!({ "title": close.context.books.account_title(&it.account), "waterfall": steps }))
}

/// Items that wait for a person or for the bank. One in a currency with no rate is counted and not added.
fn ageing(close: &Close) -> Vec<Value> {
    let (books, end) = (close.context.books, day_number(close.context.period.last_day()));
    let band = |item: &Item| AGES.iter().position(|(_, last)| end - day_number(item.finding.date) <= *last);
    let row = |(place, (label, _)): (usize, &(&str, i32))| {
        let aged = |status| close.with_status(status).filter(move |item| band(item) == Some(place));
        let amounts = aged(Status::Review).chain(aged(Status::Reconciling)).filter_map(|it| it.finding.at_risk(books));
        json!({
            "age": label,
            "review": aged(Status::Review).count(),
            "reconciling": aged(Status::Reconciling).count(),
            "amount": Money::total(books.currency(), amounts),
        })
    };
    AGES.iter().enumerate().map(row).collect()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Owner {
    /// The step's key.
    step: String,
    /// null for nobody.
    to: Option<String>,
}

fn set_owner(call: &Call, Owner { step, to }: Owner) -> Result {
    call.company(|company| Ok(company.assign_step(call.person(), &step, to.as_deref())?)).map(|()| Reply::done())
}
