//! NetSuite, one subsidiary at a time.

mod transactions;

use books::erp::Document;
use books::{AccountClass, Currency, Date, LedgerLine, Money, Period, Text};
use serde_json::{Value, json};

use super::json::{Field, list, number};
use super::session::Session;
use super::{Account, Chart, Composed, Erp, Error, Found, Kind, Payables, Posting, Result, Sent, fail, paged};

const PAGE: usize = 1000;
/// Where the results of a query stop.
const MOST_ROWS: usize = 100_000;
const JOURNALS: &str = "/services/rest/record/v1/journalEntry";

pub struct NetSuite<'a> {
    session: Session<'a>,
    subsidiary: u64,
    currency_id: Text,
    chart: Chart,
    periods: Vec<PostingPeriod>,
}

struct PostingPeriod {
    id: Text,
    days: std::ops::RangeInclusive<Date>,
    is_open: bool,
}

pub fn companies(session: &Session) -> Result<Vec<(Text, Text)>> {
    let rows =
        all(session, "SELECT id, name FROM subsidiary WHERE isinactive = 'F' AND iselimination = 'F' ORDER BY id")?;
    Ok(rows.iter().map(|row| (row["id"].text(), row["name"].text())).collect())
}

/// `None` where there are more rows than NetSuite returns.
fn query(session: &Session, sql: &str) -> Result<Option<Vec<Value>>> {
    let mut is_whole = true;
    let rows = paged(|page| {
        let (limit, offset) = (PAGE.to_string(), (page * PAGE).to_string());
        let request =
            session.request("POST", "/services/rest/query/v1/suiteql", &[("limit", &limit), ("offset", &offset)]);
        let request = request.header("prefer", "transient").body("application/json", json!({ "q": sql }).to_string());
        let reply = session.read(&request)?;
        is_whole = reply["totalResults"].str().parse().unwrap_or(0).max((page + 1) * PAGE) < MOST_ROWS;
        let has_more = is_whole && reply["hasMore"] == true;
        Ok((list(reply, "items")?, has_more))
    })?;
    Ok(is_whole.then_some(rows))
}

fn all(session: &Session, sql: &str) -> Result<Vec<Value>> {
    query(session, sql)?
        .ok_or_else(|| Error(format!("a list in NetSuite has {MOST_ROWS} rows or more. Export it as a file")))
}

fn account(row: &Value, currency: Currency) -> Account {
    let kind = row["accttype"].str();
    Account {
        id: row["id"].text(),
        code: row["acctnumber"].text(),
        name: row["fullname"].text(),
        class: match kind {
            "Bank" | "AcctRec" | "OthCurrAsset" | "FixedAsset" | "OthAsset" | "DeferExpense" | "UnbilledRec" => {
                Some(AccountClass::Asset)
            }
            "AcctPay" | "CredCard" | "OthCurrLiab" | "LongTermLiab" | "DeferRevenue" => Some(AccountClass::Liability),
            "Equity" => Some(AccountClass::Equity),
            "Income" | "OthIncome" => Some(AccountClass::Income),
            "COGS" | "Expense" | "OthExpense" => Some(AccountClass::Expense),
            _ => None,
        },
        kind: match kind {
            "Bank" | "CredCard" => Kind::Bank,
            "AcctPay" => Kind::Payables,
            "AcctRec" => Kind::Receivables,
            _ => Kind::Ordinary,
        },
        is_active: row["isinactive"] != "T",
        currency,
    }
}

impl<'a> NetSuite<'a> {
    pub fn open(session: Session<'a>) -> Result<Self> {
        let Ok(subsidiary) = session.connection.company.parse::<u64>() else {
            fail!("the subsidiary's id is no number")
        };
        let sql = format!(
            "SELECT c.id, c.symbol FROM subsidiary s JOIN currency c ON c.id = s.currency WHERE s.id = {subsidiary}"
        );
        let Some(home) = all(&session, &sql)?.pop() else {
            fail!("NetSuite's role cannot see subsidiary {subsidiary}")
        };
        let currency = home["symbol"].currency(Currency::UNSTATED)?;
        let accounts = all(&session, "SELECT id, acctnumber, fullname, accttype, isinactive FROM account ORDER BY id")?;
        let chart = Chart::new(currency, accounts.iter().map(|row| account(row, currency)).collect());
        let sql = "SELECT id, TO_CHAR(startdate, 'YYYY-MM-DD') AS startdate, TO_CHAR(enddate, 'YYYY-MM-DD') AS enddate, \
                   closed, alllocked FROM accountingperiod WHERE isquarter = 'F' AND isyear = 'F' AND isadjust = 'F' ORDER BY id";
        let period = |row: &Value| {
            let is_open = row["closed"] != "T" && row["alllocked"] != "T";
            Ok(PostingPeriod { id: row["id"].text(), days: row["startdate"].date()?..=row["enddate"].date()?, is_open })
        };
        let periods = all(&session, sql)?.iter().map(period).collect::<Result<_>>()?;
        Ok(Self { session, subsidiary, currency_id: home["id"].text(), chart, periods })
    }

    fn period(&self, day: Date) -> Option<&PostingPeriod> {
        self.periods.iter().find(|period| period.days.contains(&day))
    }

    /// A reference to the one row of `table` that has this name in any of `columns`.
    fn named(&self, table: &str, columns: &[&str], name: &str) -> Result<Option<Value>> {
        let tests: Vec<_> = columns.iter().map(|column| format!("{column} = '{}'", name.replace('\'', "''"))).collect();
        let sql = format!("SELECT id FROM {table} WHERE isinactive = 'F' AND ({}) ORDER BY id", tests.join(" OR "));
        Ok(match &all(&self.session, &sql)?[..] {
            [row] => Some(json!({ "id": row["id"] })),
            _ => None,
        })
    }

    fn net(&self, row: &Value) -> Result<Money> {
        Ok(row["debit"].money(self.chart.currency)? - row["credit"].money(self.chart.currency)?)
    }
}

impl Erp for NetSuite<'_> {
    fn chart(&self) -> &Chart {
        &self.chart
    }

    fn is_locked(&self, period: Period) -> bool {
        self.period(period.last_day()).is_some_and(|period| !period.is_open)
    }

    fn ledger(&self, from: Period, through: Period) -> Result<Option<Vec<LedgerLine>>> {
        self.ledger_lines(from.first_day(), through.last_day()).map(Some)
    }

    fn trial_balance(&self, period: Period) -> Result<Vec<(Text, Money)>> {
        self.balances(period.last_day())
    }

    fn payables(&self, from: Date, through: Date) -> Result<Payables> {
        self.documents(from, through)
    }

    fn compose(&self, posting: Posting) -> Result<Composed> {
        let Some(period) = self.period(posting.date()) else {
            return Ok(Err(format!("NetSuite has no posting period for {}", posting.date())));
        };
        let mut items = Vec::new();
        for (account, line) in self.chart.lines(posting.entry) {
            let mut item = json!({ "account": { "id": account.id }, "memo": posting.description() });
            if matches!(account.kind, Kind::Payables | Kind::Receivables) {
                let table = if account.kind == Kind::Payables { "vendor" } else { "customer" };
                let Some(party) = self.named(table, &["companyname", "entityid"], posting.party)? else {
                    return Ok(Err(account.lacks_party(posting.party)));
                };
                item["entity"] = party;
            }
            if !line.department.is_empty() {
                let Some(department) = self.named("department", &["fullname"], &line.department)? else {
                    return Ok(Err(format!("NetSuite has no department named {}", line.department)));
                };
                item["department"] = department;
            }
            match number(line.amount.abs()) {
                Ok(amount) => item[if line.amount.is_negative() { "credit" } else { "debit" }] = amount,
                Err(reason) => return Ok(Err(reason)),
            }
            items.push(item);
        }
        let body = json!({
            "externalId": posting.marker, "subsidiary": { "id": self.subsidiary.to_string() },
            "currency": { "id": self.currency_id }, "tranDate": posting.date(), "postingPeriod": { "id": period.id },
            "memo": posting.description(), "line": { "items": items },
        });
        Ok(Ok(Document { kind: "journalEntry".into(), body: body.to_string() }))
    }

    fn find(&self, posting: Posting, _: &str) -> Result<Vec<Found>> {
        let path = format!("{JOURNALS}/eid:{}", posting.marker);
        let reply = self.session.reply(&self.session.request("GET", &path, &[("expandSubResources", "true")]))?;
        if reply.status == 404 && reply.text().contains("NONEXISTENT") {
            return Ok(Vec::new());
        }
        let record = self.session.body(&reply)?;
        let line = |line: &Value| Ok((self.chart.code(line["account"]["id"].str())?, self.net(line)?));
        let flaws = [
            (record["subsidiary"]["id"].str().parse() != Ok(self.subsidiary), "belongs to another subsidiary"),
            (record["void"] == true, "is voided"),
            (record["approved"] == false, "waits for approval there"),
            (
                self.period(posting.date()).is_none_or(|it| record["postingPeriod"]["id"].str() != it.id),
                "is in another posting period",
            ),
        ];
        Ok(vec![Found {
            id: record["id"].text(),
            date: record["tranDate"].date()?,
            lines: record["line"]["items"].rows().iter().map(line).collect::<Result<_>>()?,
            flaw: flaws.into_iter().find(|(has, _)| *has).map(|(_, flaw)| flaw.into()),
        }])
    }

    /// NetSuite ignores retry keys on synchronous calls, and refuses a second record with the same external id.
    fn create(&self, document: &Document, _: &str) -> Sent {
        let request = self.session.request("POST", JOURNALS, &[]).body("application/json", document.body.as_str());
        self.session.write(&request, |reply, _| match reply.header("location").and_then(|it| it.rsplit('/').next()) {
            Some(id) => Sent::Created(id.into()),
            None => Sent::Unknown("the reply names no record".into()),
        })
    }
}
