//! The connection to an accounting system. Its addresses cannot be set here, so no request can aim the server elsewhere.

use app::Company;
use app::erp::{Connecting, Pull, Registration};
use books::erp::System;
use books::{ItemId, Period, Role};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::call::Call;
use crate::operation::{Nothing, Operation};
use crate::reply::{Reply, Result, answer};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/erp", "The connection, and the redirect address to register", connection),
        Operation::new("PUT /api/erp", "Connect; gives a consent page to open where one is needed", connect),
        Operation::new("POST /api/erp/consent", "Finish connecting, after the consent page", finish),
        Operation::new("DELETE /api/erp", "Forget the credentials", disconnect),
        Operation::new("POST /api/erp/pull", "Bring in the chart, ledger, vendors, bills and payments", pull),
        Operation::new("POST /api/erp/plan", "What a posting would send. Nothing is sent", plan),
        Operation::new("POST /api/erp/post", "Send exactly what a plan showed", post),
    ]
}

/// A company of its own, so that the pages do not wait for the other system.
fn apart(call: &Call, role: Role) -> Result<Company> {
    Ok(call.desk_for(role)?.home.start()?)
}

fn redirect_uri(call: &Call) -> String {
    format!("{}/erp", call.shared.url)
}

fn connection(call: &Call, _: Nothing) -> Result {
    call.desk()?.with_log(|company| answer! { "remote": company.remote(), "redirect_uri": redirect_uri(call) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct App {
    /// quickbooks, xero or netsuite.
    #[schemars(with = "String")]
    system: System,
    client_id: String,
    /// The client secret or, for NetSuite, the private key as PEM.
    secret: String,
    /// The organisation or subsidiary, where there are several.
    organisation: Option<String>,
    /// NetSuite's account id.
    account: Option<String>,
    /// NetSuite's id for the certificate.
    certificate_id: Option<String>,
    /// Use the QuickBooks sandbox.
    #[serde(default)]
    sandbox: bool,
    /// Ask Xero for the ledger too.
    #[serde(default)]
    journals: bool,
}

fn connect(call: &Call, app: App) -> Result {
    let registration = Registration {
        redirect_uri: redirect_uri(call),
        company: app.organisation.unwrap_or_default().into(),
        account: app.account.unwrap_or_default(),
        certificate_id: app.certificate_id.unwrap_or_default(),
        sandbox: app.sandbox,
        journals: app.journals,
        ..Registration::new(app.system, &app.client_id, &app.secret)
    };
    match apart(call, Role::Controller)?.connect(call.person(), registration)? {
        Connecting::Consent(url) => answer! { "consent_url": url },
        Connecting::Connected(remote) => answer! { "remote": remote },
    }
}

#[derive(Deserialize, JsonSchema)]
struct Consent {
    /// The address that the consent page sent the browser to.
    address: String,
}

fn finish(call: &Call, Consent { address }: Consent) -> Result {
    answer! { "remote": apart(call, Role::Controller)?.finish_connecting(call.person(), &address)? }
}

fn disconnect(call: &Call, _: Nothing) -> Result {
    apart(call, Role::Controller)?.disconnect(call.person())?;
    Ok(Reply::done())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Months {
    #[schemars(with = "Option<String>")]
    from: Option<Period>,
    #[schemars(with = "Option<String>")]
    through: Option<Period>,
    /// Keep a ledger that does not tie to the trial balance.
    #[serde(default)]
    accept_gaps: bool,
}

fn pull(call: &Call, Months { from, through, accept_gaps }: Months) -> Result {
    Ok(Reply::json(json!(apart(call, Role::Preparer)?.pull(Pull { from, through, accept_gaps }, &|_| {})?)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Planning {
    /// Items not to hold back for a look-alike or an earlier export.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    anyway: Vec<ItemId>,
}

fn plan(call: &Call, Planning { anyway }: Planning) -> Result {
    Ok(Reply::json(json!(apart(call, Role::Controller)?.plan_posting(&anyway)?)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Posting {
    /// The plan's.
    digest: String,
    /// As for the plan.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    anyway: Vec<ItemId>,
}

fn post(call: &Call, Posting { digest, anyway }: Posting) -> Result {
    Ok(Reply::json(json!(apart(call, Role::Controller)?.post(call.person(), &digest, &anyway, &|_| {})?)))
}
