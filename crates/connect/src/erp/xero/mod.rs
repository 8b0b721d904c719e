//! Xero.

mod compose;
mod ledger;
mod payables;

use books::erp::Document;
use books::{AccountClass, Currency, Date, LedgerLine, Marker, Money, Period, Text};
use serde_json::Value;

use super::json::{Field, list};
use super::session::{Session, complaint};
use super::{Account, Chart, Composed, Erp, Found, Kind, Payables, Posting, Result, Sent, fail, paged};
use crate::http::Request;

const PAGE: usize = 1000;
const JOURNALS: &str = "ManualJournals";
const TRANSACTIONS: &str = "BankTransactions";
const TRANSFERS: &str = "BankTransfers";
const PAYMENTS: &str = "Payments";

pub struct Xero<'a> {
    session: Session<'a>,
    chart: Chart,
    locked_through: Option<Date>,
}

pub fn companies(session: &Session) -> Result<Vec<(Text, Text)>> {
    let (rows, id, name) = match session.connection.registration.needs_consent() {
        true => (session.read(&session.request("GET", "/connections", &[]))?.rows().to_vec(), "tenantId", "tenantName"),
        false => (
            list(session.read(&request(session, "GET", "Organisation", &[]))?, "Organisations")?,
            "OrganisationID",
            "Name",
        ),
    };
    Ok(rows.iter().map(|row| (row[id].text(), row[name].text())).collect())
}

fn request(session: &Session, method: &'static str, path: &str, query: &[(&str, &str)]) -> Request {
    let (request, connection) = (session.request(method, &format!("/api.xro/2.0/{path}"), query), &session.connection);
    // A custom connection is to one organisation, and names none.
    if connection.registration.needs_consent() {
        request.header("xero-tenant-id", &*connection.company)
    } else {
        request
    }
}

/// `ManualJournals` are identified by `ManualJournalID`.
fn id_of(kind: &str, row: &Value) -> Text {
    row[format!("{}ID", kind.trim_end_matches('s'))].text()
}

fn dated(from: Date, through: Date) -> String {
    format!("Date>=DateTime({}) AND Date<=DateTime({})", from.strftime("%Y,%m,%d"), through.strftime("%Y,%m,%d"))
}

fn is_posted(row: &Value) -> bool {
    matches!(row["Status"].str(), "POSTED" | "AUTHORISED" | "PAID" | "")
}

fn account(row: &Value, home: Currency) -> Result<Account> {
    Ok(Account {
        id: row["AccountID"].text(),
        code: row["Code"].text(),
        name: row["Name"].text(),
        class: match row["Class"].str() {
            "ASSET" => Some(AccountClass::Asset),
            "LIABILITY" => Some(AccountClass::Liability),
            "EQUITY" => Some(AccountClass::Equity),
            "REVENUE" => Some(AccountClass::Income),
            "EXPENSE" => Some(AccountClass::Expense),
            _ => None,
        },
        kind: match (row["Type"].str(), row["SystemAccount"].str()) {
            ("BANK", _) => Kind::Bank,
            ("INVENTORY", _) => Kind::Reserved,
            (_, "CREDITORS") => Kind::Payables,
            (_, "DEBTORS") => Kind::Receivables,
            (_, "GST") => Kind::Tax,
            (_, "" | "ROUNDING" | "HISTORICAL" | "REALISEDCURRENCYGAIN") => Kind::Ordinary,
            _ => Kind::Reserved,
        },
        is_active: row["Status"] == "ACTIVE",
        currency: row["CurrencyCode"].currency(home)?,
    })
}

impl<'a> Xero<'a> {
    pub fn open(session: Session<'a>) -> Result<Self> {
        let get = |path, name| list(session.read(&request(&session, "GET", path, &[]))?, name);
        let Some(organisation) = get("Organisation", "Organisations")?.pop() else {
            fail!("Xero names no organisation")
        };
        let home = organisation["BaseCurrency"].currency(Currency::UNSTATED)?;
        let locks =
            [organisation["PeriodLockDate"].optional_date()?, organisation["EndOfYearLockDate"].optional_date()?];
        let accounts = get("Accounts", "Accounts")?.iter().map(|row| account(row, home)).collect::<Result<_>>()?;
        Ok(Self { session, chart: Chart::new(home, accounts), locked_through: locks[0].max(locks[1]) })
    }

    fn get(&self, name: &str, query: &[(&str, &str)]) -> Result<Vec<Value>> {
        list(self.session.read(&request(&self.session, "GET", name, query))?, name)
    }

    /// Without a page number, Xero leaves out the records' lines.
    fn all(&self, name: &str, query: &[(&str, &str)]) -> Result<Vec<Value>> {
        if name == TRANSFERS {
            return self.get(name, query);
        }
        paged(|page| {
            let (number, size) = ((page + 1).to_string(), PAGE.to_string());
            let query = [query, &[("page", &number), ("pageSize", &size)]].concat();
            let reply = self.session.read(&request(&self.session, "GET", name, &query))?;
            let pages: Option<usize> = reply["pagination"]["pageCount"].str().parse().ok();
            let rows = list(reply, name)?;
            let has_more = pages.map_or(!rows.is_empty(), |pages| page + 1 < pages);
            Ok((rows, has_more))
        })
    }

    /// The code of the account that a line or a reference names. Xero drops a code that it does not know.
    fn code(&self, named: &Value) -> Result<Text> {
        named["AccountID"].as_str().map_or_else(|| Ok(named["AccountCode"].text()), |id| self.chart.code(id))
    }

    /// What a record of one of the kinds that people key does to each account.
    fn effect(&self, kind: &str, row: &Value) -> Result<Vec<(Text, Money)>> {
        let line = |account: &Value, amount: &Value, is_debit: bool| {
            let amount = amount.money(self.chart.currency)?;
            Ok((self.code(account)?, if is_debit { amount } else { -amount }))
        };
        match kind {
            JOURNALS => row["JournalLines"].rows().iter().map(|it| line(it, &it["LineAmount"], true)).collect(),
            TRANSFERS => [("ToBankAccount", true), ("FromBankAccount", false)]
                .into_iter()
                .map(|(side, is_debit)| line(&row[side], &row["Amount"], is_debit))
                .collect(),
            PAYMENTS => {
                let is_receipt = row["PaymentType"] == "ACCRECPAYMENT" || row["PaymentType"].str().starts_with("AP");
                Ok(vec![line(&row["Account"], row.get("BankAmount").unwrap_or(&row["Amount"]), is_receipt)?])
            }
            _ => {
                let is_spent = row["Type"].str().starts_with("SPEND");
                let items = row["LineItems"].rows().iter().map(|it| line(it, &it["LineAmount"], is_spent));
                items.chain([line(&row["BankAccount"], &row["Total"], !is_spent)]).collect()
            }
        }
    }
}

/// Where a record holds its marker.
fn caption(row: &Value) -> &str {
    row.get("Narration").unwrap_or(&row["Reference"]).str()
}

impl Erp for Xero<'_> {
    fn chart(&self) -> &Chart {
        &self.chart
    }

    fn is_locked(&self, period: Period) -> bool {
        self.locked_through >= Some(period.last_day())
    }

    fn ledger(&self, from: Period, through: Period) -> Result<Option<Vec<LedgerLine>>> {
        self.journals(from.first_day(), through.last_day())
    }

    fn trial_balance(&self, period: Period) -> Result<Vec<(Text, Money)>> {
        self.trial_balance_report(period)
    }

    fn payables(&self, from: Date, through: Date) -> Result<Payables> {
        self.documents(&dated(from, through))
    }

    /// Most plans cannot read the ledger, so this reads the records themselves.
    fn keyed(&self, period: Period) -> Result<Vec<LedgerLine>> {
        let mut lines = Vec::new();
        for kind in [JOURNALS, TRANSACTIONS, TRANSFERS, PAYMENTS] {
            let rows = self.all(kind, &[("where", &dated(period.first_day(), period.last_day()))])?;
            // A transfer is listed again as a transaction in each of its two accounts.
            for row in rows.iter().filter(|row| is_posted(row) && !row["Type"].str().ends_with("-TRANSFER")) {
                let (entry, date, memo) = (id_of(kind, row), row["Date"].date()?, caption(row).into());
                let head = LedgerLine { entry, date, memo, ..LedgerLine::default() };
                let line = |(account, amount)| LedgerLine { account, amount, ..head.clone() };
                lines.extend(self.effect(kind, row)?.into_iter().map(line));
            }
        }
        Ok(lines)
    }

    fn compose(&self, posting: Posting) -> Result<Composed> {
        let has_departments = posting.entry.lines.iter().any(|line| !line.department.is_empty());
        let categories = if has_departments { self.get("TrackingCategories", &[])? } else { Vec::new() };
        Ok(compose::document(&self.chart, &categories, posting))
    }

    fn find(&self, posting: Posting, kind: &str) -> Result<Vec<Found>> {
        let rows = self.all(kind, &[("where", &dated(posting.date(), posting.date()))])?;
        let found = |row: &Value| {
            let flaw = (!is_posted(row)).then(|| format!("has the status {}", row["Status"].str()));
            Ok(Found { id: id_of(kind, row), date: row["Date"].date()?, lines: self.effect(kind, row)?, flaw })
        };
        // A draft that was deleted never reached the ledger and cannot come back.
        let counts = |row: &&Value| kind != JOURNALS || row["Status"] != "DELETED";
        rows.iter().filter(counts).filter(|row| Marker::find(caption(row)) == Some(posting.marker)).map(found).collect()
    }

    fn create(&self, document: &Document, key: &str) -> Sent {
        let request = request(&self.session, "PUT", &document.kind, &[]).header("idempotency-key", key);
        self.session.write(&request.body("application/json", document.body.as_str()), |reply, body| {
            let record = &body[document.kind.as_str()][0];
            match id_of(&document.kind, record) {
                _ if !record["ValidationErrors"].rows().is_empty() => Sent::Refused(complaint(reply)),
                id if id.is_empty() => Sent::Unknown(complaint(reply)),
                id => Sent::Created(id),
            }
        })
    }
}
