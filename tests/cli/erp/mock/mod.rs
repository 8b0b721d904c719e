//! Local stand-ins for the three systems: one ledger and one set of faults, behind each system's own API.

mod netsuite;
mod quickbooks;
mod xero;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use books::erp::System;
use books::{Date, Decimal, Marker, Period, Records};
use serde_json::{Value, json};

/// What goes wrong with the next request that writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    DropReply,
    DropRequest,
    /// Written, and then answered with a gateway's error page.
    BadGateway,
    RateLimit,
    ExpireToken,
    /// Written and never answered, so that the caller can be killed.
    Stall,
}

#[derive(Clone, Default)]
pub struct Record {
    /// Xero's name for its kind, or empty for one that was there before.
    pub kind: String,
    pub date: Date,
    pub reference: String,
    /// Account code, amount, party and memo. An account's id is its code after `id`.
    pub lines: Vec<(String, Decimal, String, String)>,
    pub is_void: bool,
    pub is_unapproved: bool,
}

#[derive(Default)]
pub struct State {
    pub books: Records,
    pub currency: String,
    /// The codes of the payables and receivables accounts.
    pub control: [String; 2],
    pub banks: Vec<String>,
    pub records: Vec<Record>,
    pub faults: VecDeque<Fault>,
    /// Reads meet lapsed tokens, rate limits and error pages.
    pub is_flaky: bool,
    pub locked: Option<Period>,
    /// The lock is not shown, as when it is set after the look.
    pub hides_lock: bool,
    pub hides_journals: bool,
    pub holds_unapproved: bool,
    /// The ledger leaves out its last record and does not say so.
    pub loses_a_record: bool,
    pub stalled: Vec<TcpStream>,
    pub public_key: Vec<u8>,
    /// Each grant makes the earlier tokens useless.
    pub grants: u32,
    is_expired: bool,
    calls: u32,
    /// QuickBooks replays these for good. Xero's are forgotten at once, as they are after six minutes.
    replies: HashMap<String, Reply>,
}

struct Call {
    method: String,
    path: String,
    /// The query's fields, a form's, and the headers.
    fields: HashMap<String, String>,
    body: Value,
}

impl Call {
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let (method, target) = head.first()?.rsplit_once(' ')?.0.split_once(' ')?;
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let headers = head[1..].iter().filter_map(|line| line.split_once(": "));
        let mut fields: HashMap<_, _> = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut bytes = vec![0; fields.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut bytes).ok()?;
        fields.extend([query.as_bytes(), &bytes].into_iter().flat_map(|it| form_urlencoded::parse(it).into_owned()));
        Some(Self {
            method: method.into(),
            path: path.into(),
            fields,
            body: serde_json::from_slice(&bytes).unwrap_or_default(),
        })
    }

    fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", String::as_str)
    }
}

/// A status, further header lines and a body.
type Reply = (u16, String, String);

fn reply(status: u16, body: Value) -> Reply {
    (status, String::new(), body.to_string())
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn decimal(value: &Value) -> Decimal {
    value.to_string().parse().unwrap_or_default()
}

fn number(amount: Decimal) -> Value {
    amount.to_string().parse().unwrap()
}

fn code(id: &Value) -> String {
    text(id)[2..].to_owned()
}

/// The span from the first date in a query to the last, however they are punctuated.
fn days(query: &str) -> std::ops::RangeInclusive<Date> {
    let dates: Vec<Date> = query.replace(',', "-").split(['\'', '(', ')']).filter_map(|it| it.parse().ok()).collect();
    dates[0]..=dates[dates.len() - 1]
}

impl Record {
    pub fn marker(&self) -> Option<Marker> {
        Marker::find(&self.reference)
    }
}

impl State {
    /// The records that the ledger shows, each with its id.
    fn posted(&self) -> impl Iterator<Item = (usize, &Record)> {
        let shown = &self.records[..self.records.len() - usize::from(self.loses_a_record)];
        shown.iter().enumerate().filter(|(_, record)| !record.is_void && !record.is_unapproved)
    }

    fn balances(&self, day: Date) -> BTreeMap<&str, Decimal> {
        let mut balances = BTreeMap::new();
        let records = self.records.iter().filter(|it| it.date <= day && !it.is_void && !it.is_unapproved);
        records.flat_map(|it| &it.lines).for_each(|line| *balances.entry(line.0.as_str()).or_default() += line.1);
        balances
    }

    fn shown_lock(&self) -> Option<Date> {
        self.locked.filter(|_| !self.hides_lock).map(Period::last_day)
    }

    /// Stores a record and gives its id, or says which rule it breaks.
    fn write(&mut self, record: Record) -> Result<usize, &'static str> {
        if self.locked >= Some(Period::of(record.date)) {
            return Err("The period is closed");
        } else if !record.lines.iter().map(|line| line.1).sum::<Decimal>().is_zero() {
            return Err("The lines do not balance");
        } else if record.lines.iter().any(|line| self.control.contains(&line.0) && line.2.is_empty()) {
            return Err("A payables or receivables line needs a name");
        }
        self.records.push(record);
        Ok(self.records.len() - 1)
    }

    fn grant(&mut self, call: &Call) -> Reply {
        let is_valid = match call.field("grant_type") {
            "authorization_code" => call.field("code") == "granted",
            "refresh_token" => call.field("refresh_token") == format!("refresh-token-{}", self.grants),
            _ => netsuite::is_signed(call.field("client_assertion"), &self.public_key),
        };
        if !is_valid {
            return reply(400, json!({ "error": "invalid_grant" }));
        }
        (self.grants, self.is_expired) = (self.grants + 1, false);
        let (access, refresh) = (format!("access-token-{}", self.grants), format!("refresh-token-{}", self.grants));
        reply(200, json!({ "access_token": access, "refresh_token": refresh, "expires_in": 1800 }))
    }

    pub fn expire_token(&mut self) {
        self.is_expired = true;
    }

    fn answer(&mut self, system: System, call: &Call, stream: &TcpStream) -> Option<Reply> {
        if call.path.ends_with("/token") {
            return Some(self.grant(call));
        }
        self.calls += 1;
        let flaky = [(23, Fault::ExpireToken), (17, Fault::RateLimit), (61, Fault::BadGateway)];
        let fault = match call.method != "GET" && !call.path.ends_with("suiteql") {
            true => self.faults.pop_front(),
            false => flaky.into_iter().find(|it| self.is_flaky && self.calls.is_multiple_of(it.0)).map(|it| it.1),
        };
        self.is_expired |= fault == Some(Fault::ExpireToken);
        if self.is_expired || call.field("authorization") != format!("Bearer access-token-{}", self.grants) {
            return Some(reply(401, json!({ "Detail": "TokenExpired" })));
        }
        let answer = match (fault, system) {
            (Some(Fault::DropRequest), _) => return None,
            (Some(Fault::RateLimit), _) => (429, "retry-after: 0\r\n".into(), String::new()),
            (_, System::QuickBooks) => quickbooks::answer(self, call),
            (_, System::Xero) => xero::answer(self, call),
            (_, System::NetSuite) => netsuite::answer(self, call),
        };
        self.stalled.extend((fault == Some(Fault::Stall)).then(|| stream.try_clone().unwrap()));
        match fault {
            Some(Fault::DropReply | Fault::Stall) => None,
            Some(Fault::BadGateway) => Some((502, String::new(), "<html>Bad gateway</html>".into())),
            _ => Some(answer),
        }
    }
}

pub struct Mock {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Mock {
    pub fn start(system: System) -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<State>>::default());
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: state.clone() };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let answer = Call::read(&stream).and_then(|call| state.lock().unwrap().answer(system, &call, &stream));
                if let Some((status, headers, body)) = answer {
                    let head = format!("HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: {}\r\n", body.len());
                    _ = stream.write_all(format!("{head}{headers}\r\n{body}").as_bytes());
                }
            }
        });
        mock
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}
