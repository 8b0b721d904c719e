//! Companies, and the people who have a role in one.

use std::collections::BTreeSet;

use app::Step;
use books::{Currency, Period, Role};
use engine::Status;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::list::merged;
use crate::auth::Proof;
use crate::call::Call;
use crate::lock;
use crate::operation::{Access, Nothing, Operation};
use crate::reply::{Refusal, Reply, Result, answer};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/company", "A company: its months, its people and what you may do in it", company),
        Operation::new("PUT /api/roles", "Give people a role in the company, or take it away", set_roles),
        Operation::new("GET /api/companies", "Where a month stands in each company", table).open_to(Access::Person),
        Operation::new("POST /api/companies", "Add a company", create).open_to(Access::Admin),
        Operation::new(
            "POST /api/companies/close",
            "Begin the close of a month in every company that you may run",
            close_all,
        )
        .open_to(Access::Person),
    ]
}

fn company(call: &Call, _: Nothing) -> Result {
    let desk = call.desk()?;
    let name = desk.name();
    call.company(|company| {
        let periods: BTreeSet<_> = company.periods().into_iter().collect();
        let period = company.period(call.period.filter(|asked| periods.contains(asked))).ok();
        // Files that no longer read must not shut people out of the page where they are put right.
        let to_review = period.and_then(|it| Some(company.result(it).ok()?.with_status(Status::Review).count()));
        let may = |role| company.permit(call.person(), role).is_ok();
        answer! {
            "key": desk.home.id,
            "name": name,
            "periods": periods.iter().rev().collect::<Vec<_>>(),
            "period": period,
            "state": period.map(|period| company.decisions().sign_offs.state(period)),
            "to_review": to_review,
            "people": company.people(),
            "role": company.decisions().team.member(call.person()).map(|member| member.role),
            "may": { "prepare": may(Role::Preparer), "approve": may(Role::Controller), "administer": may(Role::Admin) },
        }
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Roles {
    /// All of them apply, or none.
    people: Vec<Person>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Person {
    name: String,
    /// viewer, preparer, controller, cfo or admin; null takes their role away.
    #[schemars(with = "Option<String>")]
    role: Option<Role>,
}

fn set_roles(call: &Call, Roles { people }: Roles) -> Result {
    let changes: Vec<_> = people.iter().map(|person| (person.name.as_str(), person.role)).collect();
    call.company(|company| Ok(company.set_roles(call.person(), &changes)?)).map(|()| Reply::done())
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Month {
    /// Such as 2026-03.
    #[schemars(with = "String")]
    pub period: Period,
}

fn table(call: &Call, Month { period }: Month) -> Result {
    let desks = &call.shared.desks;
    let is_running = lock(&desks.closing_all).as_ref().is_some_and(|thread| !thread.is_finished());
    let rows = desks.seen_by(&call.caller)?.into_iter().map(|desk| {
        let signed = desk.with_log(|company| Ok(company.decisions().sign_offs.state(period))).ok();
        let standing = desk.if_idle(|company| desks.site.standing(&desk.home, company, period));
        merged(json!(standing), json!({ "name": desk.name(), "sign_off": signed }))
    });
    answer! { "companies": rows.collect::<Vec<_>>(), "is_running": is_running }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewCompany {
    name: String,
    /// Three letters, such as USD.
    #[schemars(with = "String")]
    currency: Currency,
}

fn create(call: &Call, NewCompany { name, currency }: NewCompany) -> Result {
    let name = name.trim();
    if name.chars().count() > 100 || !name.contains(char::is_alphanumeric) || name.contains(char::is_control) {
        return Err(Refusal::malformed("give the company a name of up to 100 characters"));
    }
    let settings = format!("company = {}\ncurrency = \"{currency}\"\n", toml::Value::from(name));
    let home = call.shared.desks.site.create(&settings)?;
    if call.caller.by != Proof::Link {
        home.start()?.set_roles(call.person(), &[(call.person(), Some(Role::Admin))])?;
    }
    answer! { "key": home.id }
}

fn close_all(call: &Call, Month { period }: Month) -> Result {
    let desks = &call.shared.desks;
    let mut seen = desks.seen_by(&call.caller)?;
    seen.retain(|desk| desk.with_log(|company| Ok(company.permit(call.person(), Role::Preparer)?)).is_ok());
    let (site, homes) = (desks.site.clone(), seen.iter().map(|desk| desk.home.clone()).collect::<Vec<_>>());
    let mut closing = lock(&desks.closing_all);
    if closing.as_ref().is_some_and(|thread| !thread.is_finished()) {
        return Err(Refusal::conflict("a close of every company is running already"));
    }
    *closing = Some(std::thread::spawn(move || drop(site.run_all(&homes, period, &Step::ALL, &|_| {}))));
    answer! { "companies": seen.len() }
}
