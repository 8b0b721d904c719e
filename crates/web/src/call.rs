//! One request, as an operation sees it.

use std::net::IpAddr;
use std::sync::Arc;

use app::Company;
use axum::body::Bytes;
use axum::http::request::Parts;
use books::{Period, Role};
use engine::Close;
use serde::Deserialize;

use crate::Shared;
use crate::auth::{Auth, Caller};
use crate::desk::Desk;
use crate::reply::{Refusal, Result};

pub struct Call {
    pub shared: Arc<Shared>,
    pub caller: Caller,
    pub client: IpAddr,
    pub body: Bytes,
    /// The month that the query names.
    pub period: Option<Period>,
    company: Option<String>,
    request: Parts,
}

#[derive(Deserialize)]
struct Scope {
    company: Option<String>,
    period: Option<Period>,
}

impl Call {
    pub fn new(shared: Arc<Shared>, caller: Caller, client: IpAddr, request: Parts, body: Bytes) -> Result<Self> {
        let scope = serde_urlencoded::from_str(request.uri.query().unwrap_or_default());
        let Scope { company, period } = scope.map_err(Refusal::malformed)?;
        Ok(Self { shared, caller, client, body, period, company, request })
    }

    pub fn query(&self) -> &str {
        self.request.uri.query().unwrap_or_default()
    }

    pub fn auth(&self) -> &Auth {
        &self.shared.auth
    }

    /// Empty if the browser sent none.
    pub fn cookie(&self, name: &str) -> &str {
        self.auth().cookie(&self.request.headers, name).unwrap_or_default()
    }

    pub fn person(&self) -> &str {
        &self.caller.name
    }

    /// The one way to a company. It refuses whoever may not see it.
    pub fn desk(&self) -> Result<Arc<Desk>> {
        self.shared.desks.find(self.company.as_deref(), &self.caller)
    }

    /// The desk, for work that `app` does in its own name on this person's behalf.
    pub fn desk_for(&self, role: Role) -> Result<Arc<Desk>> {
        let desk = self.desk()?;
        desk.with_log(|company| Ok(company.permit(self.person(), role)?))?;
        Ok(desk)
    }

    pub fn company<T>(&self, work: impl FnOnce(&mut Company) -> Result<T>) -> Result<T> {
        let desk = self.desk()?;
        self.shared.desks.keep_loaded(&desk);
        desk.with_books(work)
    }

    /// The month's close as it stands.
    pub fn close<T>(&self, work: impl FnOnce(&Close) -> Result<T>) -> Result<T> {
        self.company(|company| work(&company.result(company.period(self.period)?)?))
    }
}
