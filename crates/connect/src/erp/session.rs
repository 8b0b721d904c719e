//! Authorised calls, one at a time.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use books::erp::System;
use serde_json::Value;

use super::auth::{Connection, Vault, access_token};
use super::json::{self, Field};
use super::{Error, Result, Sent, fail};
use crate::http::{self, Http, Request, Response, Retry};

/// How often a read starts again after a lapsed token or a full rate limit.
const ROUNDS: usize = 4;
/// Limits are counted by the minute. A longer wait means that the day's allowance is spent.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const RATE_WINDOW: Duration = Duration::from_secs(60);

pub struct Session<'a> {
    vault: &'a dyn Vault,
    pub connection: Connection,
    http: Http,
    timeout: Duration,
    /// The token last used.
    token: RefCell<String>,
}

pub fn form(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

impl<'a> Session<'a> {
    pub fn new(vault: &'a dyn Vault, timeout: Duration) -> Result<Self> {
        Ok(Self { connection: vault.load()?, vault, http: Http::default(), timeout, token: RefCell::default() })
    }

    pub fn system(&self) -> System {
        self.connection.registration.system
    }

    pub fn request(&self, method: &'static str, path: &str, query: &[(&str, &str)]) -> Request {
        let query = if query.is_empty() { String::new() } else { format!("?{}", form(query).replace('+', "%20")) };
        let url = format!("{}{path}{query}", self.connection.registration.api());
        Request { timeout: self.timeout, ..Request::new(method, url) }.header("accept", "application/json")
    }

    /// The JSON of a request that is safe to repeat.
    pub fn read(&self, request: &Request) -> Result<Value> {
        self.body(&self.reply(request)?)
    }

    pub fn body(&self, reply: &Response) -> Result<Value> {
        match json::parse(&reply.body) {
            Some(body) if reply.is_success() && body.get("Fault").is_none() => Ok(body),
            _ => fail!("{} answered {}: {}", self.system(), reply.status, complaint(reply)),
        }
    }

    /// The reply to a request that is safe to repeat, through lapsed tokens, rate limits and passing faults.
    pub fn reply(&self, request: &Request) -> Result<Response> {
        let (system, mut rejected) = (self.system(), String::new());
        for _ in 0..ROUNDS {
            self.token.replace(access_token(self.vault, &self.connection, &self.http, self.timeout, &rejected)?);
            let deadline = Instant::now() + self.timeout + LONGEST_WAIT;
            let retry = Retry { attempts: 6, pause: Duration::from_millis(100), deadline };
            let reply = self.http.send_retrying(&self.authorised(request), retry);
            let reply = reply.map_err(|error| Error(format!("{system} could not be read: {error}")))?;
            match reply.status {
                401 if !is_beyond_plan(&reply) => rejected = self.token.take(),
                429 => std::thread::sleep(self.wait(&reply)?),
                _ => return Ok(reply),
            }
        }
        match rejected.is_empty() {
            true => fail!("{system} is at its rate limit. Try again later"),
            false => fail!("{system} does not accept the connection's tokens. Connect again"),
        }
    }

    /// Sends a request once. `judge` reads a reply that is about the request itself.
    pub fn write(&self, request: &Request, judge: impl Fn(&Response, &Value) -> Sent) -> Sent {
        match self.http.send(&self.authorised(request)) {
            Err(http::Error::NotSent(reason)) => Sent::Refused(reason),
            Err(error) => Sent::Unknown(error.to_string()),
            Ok(reply) => match reply.status {
                // The look-up that comes before any further attempt renews the token.
                401 if !is_beyond_plan(&reply) => Sent::Later(Duration::ZERO),
                429 => self.wait(&reply).map_or_else(|error| Sent::Refused(error.0), Sent::Later),
                408 | 409 | 300..400 | 500.. => Sent::Unknown(format!("status {}", reply.status)),
                400..500 => Sent::Refused(complaint(&reply)),
                _ => judge(&reply, &json::parse(&reply.body).unwrap_or_default()),
            },
        }
    }

    fn authorised(&self, request: &Request) -> Request {
        request.clone().header("authorization", format!("Bearer {}", self.token.borrow()))
    }

    fn wait(&self, reply: &Response) -> Result<Duration> {
        match reply.retry_after().unwrap_or(RATE_WINDOW) {
            wait if wait <= LONGEST_WAIT => Ok(wait),
            wait => {
                fail!("{} is at its rate limit. Try again in {} minutes", self.system(), wait.as_secs().div_ceil(60))
            }
        }
    }
}

/// Xero answers 401 to a good token that asks for more than its plan or scopes allow.
pub fn is_beyond_plan(reply: &Response) -> bool {
    reply.status == 401 && reply.text().contains("AuthorizationUnsuccessful")
}

/// A system's own words for what went wrong.
pub fn complaint(reply: &Response) -> String {
    let body = json::parse(&reply.body).unwrap_or_default();
    let records = body.as_object().into_iter().flat_map(|fields| fields.values()).flat_map(Field::rows);
    let xero = records.flat_map(|record| record["ValidationErrors"].rows()).map(|error| &error["Message"]);
    let quickbooks = body["Fault"]["Error"].rows().iter().flat_map(|error| [&error["Message"], &error["Detail"]]);
    let netsuite = body["o:errorDetails"].rows().iter().map(|error| &error["detail"]);
    let said = xero.chain(quickbooks).chain(netsuite).chain([&body["Detail"]]).filter_map(Value::as_str);
    let said = Some(said.collect::<Vec<_>>().join("; ")).filter(|it| !it.is_empty());
    let trace = reply.header("intuit_tid").map(|id| format!(" (intuit_tid {id:.60})")).unwrap_or_default();
    format!("{:.400}{trace}", said.unwrap_or_else(|| reply.text().into_owned()))
}
