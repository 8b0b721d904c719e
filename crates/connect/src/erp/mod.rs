//! Clients for accounting systems. [`Erp`] is all that differs between them; the posting protocol is written once, in `app`.

mod assertion;
mod auth;
mod chart;
mod json;
mod netsuite;
mod quickbooks;
mod session;
mod xero;

use std::time::Duration;

use books::erp::{Document, Remote, System};
use books::{BillLine, Date, Entry, LedgerLine, Marker, Money, Payment, Period, Text, Vendor};

pub use auth::{Addresses, Connection, Consent, Registration, Vault};
pub use chart::{Account, Chart, Kind};
use session::Session;

/// Why the work cannot go on. The text says what to do, and never holds a credential.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

pub type Result<T> = std::result::Result<T, Error>;

macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::erp::Error(format!($($message)*)))
    };
}
use fail;

/// An entry on its way to the system.
#[derive(Clone, Copy)]
pub struct Posting<'a> {
    pub marker: Marker,
    pub entry: &'a Entry,
    pub party: &'a str,
    pub memo: &'a str,
}

impl Posting<'_> {
    fn date(&self) -> Date {
        self.entry.period.last_day()
    }

    /// Every line says this, since some reports show only the lines' text.
    fn description(&self) -> String {
        self.marker.before(self.memo)
    }
}

/// The request for an entry, or why a person must key it.
pub type Composed = std::result::Result<Document, String>;

/// A record that carries an entry's marker.
#[derive(Clone, Debug)]
pub struct Found {
    pub id: Text,
    pub date: Date,
    /// Account codes and amounts; a debit is positive.
    pub lines: Vec<(Text, Money)>,
    /// What keeps it out of the ledger for its date, such as `is voided`.
    pub flaw: Option<String>,
}

/// What came of one request to create a record.
#[derive(Debug)]
pub enum Sent {
    Created(Text),
    /// The system read the request and wrote nothing.
    Refused(String),
    /// The system did not read the request, which may be sent again after this long.
    Later(Duration),
    /// It may or may not have been written.
    Unknown(String),
}

#[derive(Default)]
pub struct Payables {
    pub vendors: Vec<Vendor>,
    pub bills: Vec<BillLine>,
    pub payments: Vec<Payment>,
}

pub trait Erp {
    fn chart(&self) -> &Chart;

    fn is_locked(&self, period: Period) -> bool;

    /// The posted lines of these months, or `None` if the subscription does not let them be read.
    fn ledger(&self, from: Period, through: Period) -> Result<Option<Vec<LedgerLine>>>;

    /// Each account's balance at the month's end.
    fn trial_balance(&self, period: Period) -> Result<Vec<(Text, Money)>>;

    fn payables(&self, from: Date, through: Date) -> Result<Payables>;

    /// The month's lines among which an entry that a person keyed would stand.
    fn keyed(&self, period: Period) -> Result<Vec<LedgerLine>> {
        Ok(self.ledger(period, period)?.unwrap_or_default())
    }

    /// The same posting always gives the same bytes. The chart has accepted its accounts.
    fn compose(&self, posting: Posting) -> Result<Composed>;

    /// Every record of this kind that carries the marker. An error is never taken for absence.
    fn find(&self, posting: Posting, kind: &str) -> Result<Vec<Found>>;

    /// Makes one attempt, and neither waits nor repeats.
    fn create(&self, document: &Document, key: &str) -> Sent;
}

/// Opens the connection that `vault` holds and reads the company's chart.
pub fn open<'a>(vault: &'a dyn Vault, timeout: Duration) -> Result<Box<dyn Erp + 'a>> {
    let session = Session::new(vault, timeout)?;
    Ok(match session.system() {
        System::QuickBooks => Box::new(quickbooks::QuickBooks::open(session)?),
        System::Xero => Box::new(xero::Xero::open(session)?),
        System::NetSuite => Box::new(netsuite::NetSuite::open(session)?),
    })
}

/// Proves that a new connection works, and ties it to the one company that it is for.
pub fn identify(connection: Connection, timeout: Duration) -> Result<(Connection, Remote)> {
    let (system, wanted) = (connection.registration.system, connection.registration.company.clone());
    let vault = std::cell::RefCell::new(connection);
    let session = Session::new(&vault, timeout)?;
    let offered = match system {
        System::QuickBooks => quickbooks::companies(&session),
        System::Xero => xero::companies(&session),
        System::NetSuite => netsuite::companies(&session),
    }?;
    let is_wanted =
        |(id, name): &&(Text, Text)| wanted.is_empty() || *id == wanted || name.eq_ignore_ascii_case(&wanted);
    let [(id, name)] = offered.iter().filter(is_wanted).collect::<Vec<_>>()[..] else {
        let listed = offered.iter().map(|(id, name)| format!("{name} ({id})")).collect::<Vec<_>>().join(", ");
        fail!("connect again, and name one organisation. {system} offers: {listed}")
    };
    let mut connection = vault.load()?;
    connection.company.clone_from(id);
    // Subsidiaries are numbered within their account.
    let id = if system == System::NetSuite {
        format!("{}/{id}", connection.registration.account).into()
    } else {
        id.clone()
    };
    Ok((connection, Remote { system, id, name: name.clone() }))
}

/// Reads each month, halving any span that `read` finds cut short (`None`), down to a single day.
fn by_spans<T>(from: Date, through: Date, read: &dyn Fn(Date, Date) -> Result<Option<Vec<T>>>) -> Result<Vec<T>> {
    let months = Period::of(from).through(Period::of(through)).rev();
    let mut spans: Vec<_> = months.map(|month| (month.first_day().max(from), month.last_day().min(through))).collect();
    let mut rows = Vec::new();
    while let Some((first, last)) = spans.pop() {
        match read(first, last)? {
            Some(read) => rows.extend(read),
            None if first == last => fail!("{first} has more lines than one reply holds. Export the ledger as files"),
            None => {
                let days = |count: i8| first.saturating_add(jiff::Span::new().days(count));
                let half = (last.day() - first.day()) / 2;
                spans.extend([(days(half + 1), last), (first, days(half))]);
            }
        }
    }
    Ok(rows)
}

/// Reads pages, numbered from 0, until `read` says that there are no more.
fn paged<T>(mut read: impl FnMut(usize) -> Result<(Vec<T>, bool)>) -> Result<Vec<T>> {
    const MOST_PAGES: usize = 20_000;
    let mut rows = Vec::new();
    for page in 0..MOST_PAGES {
        let (read, has_more) = read(page)?;
        rows.extend(read);
        if !has_more {
            return Ok(rows);
        }
    }
    fail!("a list did not end after {MOST_PAGES} pages")
}

/// Numbers a bill's lines, adds one for the tax that makes up its `total`, and turns a credit note negative.
fn whole_bill(
    mut lines: Vec<BillLine>,
    head: &BillLine,
    total: Money,
    is_credit: bool,
    chart: &Chart,
) -> Vec<BillLine> {
    let tax = total - Money::total(total.currency(), lines.iter().map(|line| line.amount));
    if !tax.is_zero() {
        let account = chart.accounts().iter().find(|it| it.kind == Kind::Tax).map(|it| it.code.clone());
        let (description, account) = ("Tax".into(), account.unwrap_or_default());
        lines.push(BillLine { description, amount: tax, account, ..head.clone() });
    }
    for (line, number) in lines.iter_mut().zip(1..) {
        line.line = number;
        if is_credit {
            (line.amount, line.quantity) = (-line.amount, line.quantity.map(|quantity| -quantity));
        }
    }
    lines
}

/// A payment's row for each bill that it `paid`, and one for what is left of `whole`.
fn whole_payment(whole: Payment, paid: Vec<(Text, Money)>) -> Vec<Payment> {
    let left = whole.amount - Money::total(whole.amount.currency(), paid.iter().map(|(_, amount)| *amount));
    let parts = paid.into_iter().chain([(Text::default(), left)]).filter(|(_, amount)| !amount.is_zero());
    parts.map(|(bill, amount)| Payment { bill, amount, ..whole.clone() }).collect()
}
