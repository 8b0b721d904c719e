//! The coding policy, and the rules made from approvals.

use books::event;
use engine::coding::{Clause, KeptPolicy};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list::{Search, merged, page};
use crate::call::Call;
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

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Filter {
    search: String,
    offset: usize,
    limit: Option<usize>,
}

fn policy(call: &Call, Filter { search, offset, limit }: Filter) -> Result {
    let search = Search::new(&search);
    call.company(|company| {
        let period = company.period(call.period)?;
        let view = |(rule, by): &(event::Rule, _)| merged(json!(rule), json!({ "text": rule.to_string(), "by": by }));
        let remembered: Vec<_> = company.decisions().rules.values().map(view).collect();
        let in_force: Vec<_> = company.decisions().coding.in_force().iter().map(|it| it.version).collect();
        let proposed = company.proposed_rules(period);
        let KeptPolicy { policy, backtest, .. } = company.policy(period)?;
        let version =
            |(text, version)| json!({ "version": version, "text": text, "in_force": in_force.contains(&version) });
        let rules = policy.rules.iter().filter(|it| search.finds(&[&it.rule.text], String::new));
        Ok(Reply::json(json!({
            "company": policy.company,
            "version": policy.version,
            "history": policy.history,
            "max_error": policy.max_error,
            "replayed": policy.replayed,
            "thresholds": policy.thresholds,
            "conflicted": policy.conflicted,
            "versions": policy.versions.iter().zip(1..).map(version).collect::<Vec<_>>(),
            "backtest": backtest,
            "rules": page(rules, offset, limit, clause),
            "remembered": remembered,
            "proposed": proposed,
        })))
    })
}

fn clause(clause: &Clause) -> Value {
    let given = &clause.exceptions[..clause.exceptions.len().min(EXCEPTIONS_GIVEN)];
    merged(json!(clause), json!({ "exceptions": given, "exception_count": clause.exceptions.len() }))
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
