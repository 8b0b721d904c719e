//! QuickBooks Online.

mod payables;
mod reports;

use books::erp::Document;
use books::{AccountClass, Currency, Date, LedgerLine, Money, Period, Text};
use serde_json::{Value, json};

use super::json::{Field, number};
use super::session::{Session, complaint};
use super::{Account, Chart, Composed, Erp, Found, Kind, Payables, Posting, Result, Sent, by_spans, fail, paged};
use crate::http::Request;

const PAGE: usize = 1000;
const EVERY: &str = "where Active in (true,false)";

pub struct QuickBooks<'a> {
    session: Session<'a>,
    chart: Chart,
    closed_through: Option<Date>,
}

pub fn companies(session: &Session) -> Result<Vec<(Text, Text)>> {
    let realm = &session.connection.company;
    if realm.is_empty() || !realm.bytes().all(|byte| byte.is_ascii_digit()) {
        fail!("the address names no company (realmId). Connect again and give the whole address");
    }
    let reply = session.read(&request(session, "GET", &format!("companyinfo/{realm}"), &[]))?;
    Ok(vec![(realm.clone(), reply["CompanyInfo"]["CompanyName"].text())])
}

fn request(session: &Session, method: &'static str, path: &str, query: &[(&str, &str)]) -> Request {
    let path = format!("/v3/company/{}/{path}", session.connection.company);
    session.request(method, &path, &[query, &[("minorversion", "75")]].concat())
}

fn query(session: &Session, entity: &str, condition: &str) -> Result<Vec<Value>> {
    paged(|page| {
        let start = page * PAGE + 1;
        let query = format!("select * from {entity} {condition} orderby Id startposition {start} maxresults {PAGE}");
        let reply = session.read(&request(session, "GET", "query", &[("query", &query)]))?;
        let Some(response) = reply.get("QueryResponse") else {
            fail!("QuickBooks did not answer a query for {entity}")
        };
        Ok((response[entity].rows().to_vec(), response[entity].rows().len() >= PAGE))
    })
}

fn account(row: &Value, home: Currency) -> Result<Account> {
    Ok(Account {
        id: row["Id"].text(),
        code: row["AcctNum"].text(),
        name: row["FullyQualifiedName"].text(),
        class: match row["Classification"].str() {
            "Asset" => Some(AccountClass::Asset),
            "Liability" => Some(AccountClass::Liability),
            "Equity" => Some(AccountClass::Equity),
            "Revenue" => Some(AccountClass::Income),
            "Expense" => Some(AccountClass::Expense),
            _ => None,
        },
        kind: match (row["AccountType"].str(), row["AccountSubType"].str()) {
            ("Bank" | "Credit Card", _) => Kind::Bank,
            ("Accounts Payable", _) => Kind::Payables,
            ("Accounts Receivable", _) => Kind::Receivables,
            (_, "GlobalTaxPayable" | "SalesTaxPayable") => Kind::Tax,
            _ => Kind::Ordinary,
        },
        is_active: row["Active"] != false,
        currency: row["CurrencyRef"]["value"].currency(home)?,
    })
}

impl<'a> QuickBooks<'a> {
    pub fn open(session: Session<'a>) -> Result<Self> {
        let preferences = &session.read(&request(&session, "GET", "preferences", &[]))?["Preferences"];
        let home = preferences["CurrencyPrefs"]["HomeCurrency"]["value"].currency(Currency::UNSTATED)?;
        let closed_through = preferences["AccountingInfoPrefs"]["BookCloseDate"].optional_date()?;
        let accounts =
            query(&session, "Account", EVERY)?.iter().map(|row| account(row, home)).collect::<Result<_>>()?;
        Ok(Self { session, chart: Chart::new(home, accounts), closed_through })
    }

    /// A reference to the one record whose `field` is `name`.
    fn named(&self, entity: &str, field: &str, name: &str) -> Result<Option<Value>> {
        let name = name.replace('\\', "\\\\").replace('\'', "\\'");
        Ok(match &query(&self.session, entity, &format!("where {field} = '{name}'"))?[..] {
            [row] => Some(json!({ "value": row["Id"] })),
            _ => None,
        })
    }

    fn found(&self, row: &Value) -> Result<Found> {
        let line = |line: &Value| {
            let (detail, amount) = (&line["JournalEntryLineDetail"], line["Amount"].money(self.chart.currency)?);
            let amount = if detail["PostingType"] == "Credit" { -amount } else { amount };
            Ok((self.chart.code(detail["AccountRef"]["value"].str())?, amount))
        };
        let lines = row["Line"].rows().iter().filter(|line| line["DetailType"] == "JournalEntryLineDetail").map(line);
        let lines: Vec<(Text, Money)> = lines.collect::<Result<_>>()?;
        let flaw = lines.iter().all(|(_, amount)| amount.is_zero()).then(|| "is voided".into());
        Ok(Found { id: row["Id"].text(), date: row["TxnDate"].date()?, lines, flaw })
    }
}

impl Erp for QuickBooks<'_> {
    fn chart(&self) -> &Chart {
        &self.chart
    }

    fn is_locked(&self, period: Period) -> bool {
        self.closed_through >= Some(period.last_day())
    }

    fn ledger(&self, from: Period, through: Period) -> Result<Option<Vec<LedgerLine>>> {
        by_spans(from.first_day(), through.last_day(), &|first, last| self.journal_report(first, last)).map(Some)
    }

    fn trial_balance(&self, period: Period) -> Result<Vec<(Text, Money)>> {
        self.trial_balance_report(period)
    }

    fn payables(&self, from: Date, through: Date) -> Result<Payables> {
        self.documents(&format!("where TxnDate >= '{from}' and TxnDate <= '{through}'"))
    }

    fn compose(&self, posting: Posting) -> Result<Composed> {
        let mut lines = Vec::new();
        for (account, line) in self.chart.lines(posting.entry) {
            let side = if line.amount.is_negative() { "Credit" } else { "Debit" };
            let mut detail = json!({ "PostingType": side, "AccountRef": { "value": account.id } });
            if matches!(account.kind, Kind::Payables | Kind::Receivables) {
                let entity = if account.kind == Kind::Payables { "Vendor" } else { "Customer" };
                let Some(party) = self.named(entity, "DisplayName", posting.party)? else {
                    return Ok(Err(account.lacks_party(posting.party)));
                };
                detail["Entity"] = json!({ "Type": entity, "EntityRef": party });
            }
            if !line.department.is_empty() {
                let Some(class) = self.named("Class", "FullyQualifiedName", &line.department)? else {
                    return Ok(Err(format!("QuickBooks has no class named {}", line.department)));
                };
                detail["ClassRef"] = class;
            }
            lines.push(number(line.amount.abs()).map(|amount| {
                json!({
                    "Amount": amount, "Description": posting.description(),
                    "DetailType": "JournalEntryLineDetail", "JournalEntryLineDetail": detail,
                })
            }));
        }
        Ok(lines.into_iter().collect::<std::result::Result<Value, _>>().map(|lines| {
            let (number, note) = (posting.marker.number(), posting.description());
            let body = json!({ "DocNumber": number, "TxnDate": posting.date(), "PrivateNote": note, "Line": lines });
            Document { kind: "JournalEntry".into(), body: body.to_string() }
        }))
    }

    fn find(&self, posting: Posting, _: &str) -> Result<Vec<Found>> {
        let rows = query(&self.session, "JournalEntry", &format!("where DocNumber = '{}'", posting.marker.number()))?;
        rows.iter().map(|row| self.found(row)).collect()
    }

    fn create(&self, document: &Document, key: &str) -> Sent {
        let request = request(&self.session, "POST", "journalentry", &[("requestid", key)]);
        self.session.write(&request.body("application/json", document.body.as_str()), |reply, body| {
            match body["JournalEntry"]["Id"].as_str() {
                Some(id) => Sent::Created(id.into()),
                None if body["Fault"]["type"] == "ValidationFault" => Sent::Refused(complaint(reply)),
                None => Sent::Unknown(complaint(reply)),
            }
        })
    }
}
