//! The coding policy, and the rules made from approvals.

use std::sync::Arc;

use books::Period;
use engine::coding::Policy;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list::{Search, merged, page};
use crate::call::Call;
use crate::desk::Desk;
use crate::operation::Operation;
use crate::reply::{Reply, Result};

const EXCEPTIONS_GIVEN: usize = 20;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/policy", "The policy, with its evidence, versions and backtest", policy),
        Operation::new("POST /api/policy/accept", "Put into force a rule that a model read in the notes", accept),
        Operation::new("POST /api/policy/withdraw", "Take back the change that made a version", withdraw),
        Operation::new("POST /api/rules/retire", "Retire a rule that was made from an approval", retire),
    ]
}

pub fn document(desk: &Desk, period: Option<Period>) -> Result<Arc<Value>> {
    desk.with_books(|company| {
        let period = company.period(period)?;
        let stamp = format!("{period} {} {:?}", company.decisions().coding.version(), company.files());
        let engine::Context { books, decisions, .. } = company.context(period)?;
        desk.policy.get(stamp, || {
            let (mut policy, backtest) = Policy::with_backtest(books, &decisions.coding, Some(period));
            let rules = std::mem::take(&mut policy.rules).into_iter().map(|mut clause| {
                let counted = json!({ "exception_count": clause.exceptions.len() });
                clause.exceptions.truncate(EXCEPTIONS_GIVEN);
                merged(json!(clause), counted)
            });
            let in_force = decisions.coding.in_force();
            let versions = policy.versions.iter().zip(1..).map(|(text, version)| {
                json!({ "version": version, "text": text, "in_force": in_force.iter().any(|it| it.version == version) })
            });
            let summary =
                merged(json!(policy), json!({ "versions": versions.collect::<Vec<_>>(), "backtest": backtest }));
            Ok(json!({ "summary": summary, "rules": rules.collect::<Vec<_>>() }))
        })
    })
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Filter {
    search: String,
    offset: usize,
    limit: Option<usize>,
}

fn policy(call: &Call, Filter { search, offset, limit }: Filter) -> Result {
    let (desk, search) = (call.desk()?, Search::new(&search));
    call.shared.desks.keep_loaded(&desk);
    let document = document(&desk, call.period)?;
    let rules = document["rules"].as_array().into_iter().flatten();
    let rules = rules.filter(|rule| search.finds(&[rule["text"].as_str().unwrap_or_default()], String::new));
    let (remembered, proposed) = desk.with_log(|company| {
        let view =
            |(rule, by): &(books::event::Rule, _)| merged(json!(rule), json!({ "text": rule.to_string(), "by": by }));
        Ok((
            company.decisions().rules.values().map(view).collect::<Vec<_>>(),
            company.proposed_rules(company.period(call.period)?),
        ))
    })?;
    let lists =
        json!({ "rules": page(rules, offset, limit, Value::clone), "remembered": remembered, "proposed": proposed });
    Ok(Reply::json(merged(document["summary"].clone(), lists)))
}

#[derive(Deserialize, JsonSchema)]
struct Version {
    version: u32,
}

fn withdraw(call: &Call, Version { version }: Version) -> Result {
    call.company(|company| Ok(company.withdraw(call.person(), version)?)).map(|()| Reply::done())
}

#[derive(Deserialize, JsonSchema)]
struct Rule {
    /// Its number.
    rule: u32,
}

fn retire(call: &Call, Rule { rule }: Rule) -> Result {
    call.company(|company| Ok(company.retire_rule(call.person(), rule)?)).map(|()| Reply::done())
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    id: String,
}

fn accept(call: &Call, Proposal { id }: Proposal) -> Result {
    call.company(|company| Ok(company.accept_rule(call.person(), company.period(call.period)?, &id)?))
        .map(|_| Reply::done())
}
