//! The ledger, balances and payables, through SuiteQL.

use std::collections::HashMap;

use books::{BillLine, Date, LedgerLine, Money, Payment, Text, Vendor, format_text};
use serde_json::Value;

use super::{NetSuite, all, query};
use crate::erp::json::Field;
use crate::erp::{Payables, Result, by_spans, whole_payment};

const COLUMNS: &str = "t.id, t.tranid, t.type, t.memo AS caption, TO_CHAR(t.trandate, 'YYYY-MM-DD') AS trandate, \
    t.entity, c.symbol AS currency, l.id AS lineid, l.mainline, l.memo, l.foreignamount, \
    BUILTIN.DF(l.entity) AS party, BUILTIN.DF(t.entity) AS name, BUILTIN.DF(l.department) AS department, \
    a.account, a.debit, a.credit";

const TABLES: &str = "transaction t JOIN transactionline l ON l.transaction = t.id \
    JOIN transactionaccountingline a ON a.transaction = l.transaction AND a.transactionline = l.id \
    LEFT JOIN currency c ON c.id = t.currency";

fn dated(first: Date, last: Date) -> String {
    format!("t.trandate BETWEEN TO_DATE('{first}', 'YYYY-MM-DD') AND TO_DATE('{last}', 'YYYY-MM-DD')")
}

fn name(row: &Value) -> Text {
    format_text!("T-{}", row["id"].str())
}

impl NetSuite<'_> {
    fn posted(&self) -> String {
        format!(
            "a.posting = 'T' AND a.accountingbook = 1 AND a.account IS NOT NULL AND l.subsidiary = {}",
            self.subsidiary
        )
    }

    fn lines(&self, from: Date, through: Date, also: &str) -> Result<Vec<Value>> {
        by_spans(from, through, &|first, last| {
            let condition = format!("{} AND {}{also}", self.posted(), dated(first, last));
            query(
                &self.session,
                &format!("SELECT {COLUMNS} FROM {TABLES} WHERE {condition} ORDER BY t.id, l.id, a.account"),
            )
        })
    }

    /// A line in the transaction's currency. Signs of foreign amounts vary by document, so the ledger's sign is taken.
    fn foreign(&self, row: &Value) -> Result<Money> {
        let (currency, net) = (row["currency"].currency(self.chart.currency)?, self.net(row)?);
        let amount = if currency == self.chart.currency { net } else { row["foreignamount"].money(currency)? }.abs();
        Ok(if net.is_negative() { -amount } else { amount })
    }

    pub(super) fn ledger_lines(&self, from: Date, through: Date) -> Result<Vec<LedgerLine>> {
        let line = |row: &Value| {
            Ok(LedgerLine {
                id: format_text!("{}/{}", name(row), row["lineid"].str()),
                entry: name(row),
                date: row["trandate"].date()?,
                account: self.chart.code(row["account"].str())?,
                amount: self.net(row)?,
                foreign: Some(self.foreign(row)?).filter(|it| it.currency() != self.chart.currency).map(Box::new),
                party: row.get("party").unwrap_or(&row["name"]).text(),
                reference: row["tranid"].text(),
                memo: row.get("memo").unwrap_or(&row["caption"]).text(),
                department: row["department"].text(),
                ..LedgerLine::default()
            })
        };
        self.lines(from, through, "")?.iter().map(line).collect()
    }

    /// NetSuite has no report to call, so its database adds the lines up.
    pub(super) fn balances(&self, day: Date) -> Result<Vec<(Text, Money)>> {
        let sql = format!(
            "SELECT a.account, SUM(a.debit) AS debit, SUM(a.credit) AS credit FROM {TABLES} WHERE {} \
             AND t.trandate <= TO_DATE('{day}', 'YYYY-MM-DD') GROUP BY a.account ORDER BY a.account",
            self.posted()
        );
        all(&self.session, &sql)?
            .iter()
            .map(|row| Ok((self.chart.code(row["account"].str())?, self.net(row)?)))
            .collect()
    }

    pub(super) fn documents(&self, from: Date, through: Date) -> Result<Payables> {
        let mut found = Payables::default();
        for row in all(&self.session, "SELECT id, entityid, companyname FROM vendor ORDER BY id")? {
            let name = row.get("companyname").unwrap_or(&row["entityid"]).text();
            found.vendors.push(Vendor { id: row["id"].text(), name, ..Vendor::default() });
        }
        let rows = self.lines(from, through, " AND t.type IN ('VendBill', 'VendCred', 'VendPymt')")?;
        let mut links = self.links(from, through)?;
        for rows in rows.chunk_by(|a, b| a["id"] == b["id"]) {
            if rows[0]["type"] != "VendPymt" {
                let lines = rows.iter().filter(|row| row["mainline"] != "T").zip(1..);
                found.bills.extend(lines.map(|(row, line)| self.bill_line(row, line)).collect::<Result<Vec<_>>>()?);
            } else if let Some(cash) = rows.iter().find(|row| row["mainline"] == "T") {
                found.payments.extend(self.payment(cash, &links.remove(cash["id"].str()).unwrap_or_default())?);
            }
        }
        Ok(found)
    }

    /// For each payment's id, its links to the bills that it paid.
    fn links(&self, from: Date, through: Date) -> Result<HashMap<Text, Vec<Value>>> {
        let rows = by_spans(from, through, &|first, last| {
            let sql = format!(
                "SELECT n.previousdoc AS id, n.nextdoc, n.foreignamount FROM nexttransactionlinelink n \
                 JOIN transaction t ON t.id = n.nextdoc WHERE n.linktype = 'Payment' AND t.type = 'VendPymt' AND {} \
                 ORDER BY n.nextdoc, n.previousdoc, n.previousline",
                dated(first, last)
            );
            query(&self.session, &sql)
        })?;
        let mut links: HashMap<Text, Vec<Value>> = HashMap::new();
        rows.into_iter().for_each(|row| links.entry(row["nextdoc"].text()).or_default().push(row));
        Ok(links)
    }

    fn bill_line(&self, row: &Value, line: u32) -> Result<BillLine> {
        Ok(BillLine {
            id: name(row),
            line,
            number: row["tranid"].text(),
            date: row["trandate"].date()?,
            vendor_id: row["entity"].text(),
            vendor: row["name"].text(),
            description: row["memo"].text(),
            amount: self.foreign(row)?,
            account: self.chart.code(row["account"].str())?,
            department: row["department"].text(),
            ..BillLine::default()
        })
    }

    fn payment(&self, cash: &Value, links: &[Value]) -> Result<Vec<Payment>> {
        let amount = -self.foreign(cash)?;
        let paid = links.iter().map(|link| Ok((name(link), link["foreignamount"].money(amount.currency())?.abs())));
        let (date, vendor_id, reference) = (cash["trandate"].date()?, cash["entity"].text(), cash["tranid"].text());
        let whole = Payment { id: name(cash), date, vendor_id, amount, reference, ..Payment::default() };
        Ok(whole_payment(whole, paid.collect::<Result<_>>()?))
    }
}
