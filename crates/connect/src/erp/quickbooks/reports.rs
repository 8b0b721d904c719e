//! The ledger and the trial balance, which QuickBooks gives only as reports.

use books::{Date, LedgerLine, Money, Period, Text, format_text};
use serde_json::Value;

use super::{QuickBooks, request};
use crate::erp::json::Field;
use crate::erp::{Result, fail};

const CUT_SHORT: &str = "Unable to display more data";

/// A report's rows in order, with each group's header and summary in its place.
fn flattened<'a>(group: &'a Value, rows: &mut Vec<(bool, &'a [Value])>) {
    for row in group["Rows"]["Row"].rows() {
        rows.extend(
            [&row["Header"], row].map(|it| (false, it["ColData"].rows())).into_iter().filter(|it| !it.1.is_empty()),
        );
        flattened(row, rows);
        rows.extend(row.get("Summary").map(|summary| (true, summary["ColData"].rows())));
    }
}

/// The place of the column that has one of these keys or titles.
fn column(report: &Value, names: &[&str]) -> Option<usize> {
    report["Columns"]["Column"].rows().iter().position(|column| {
        let keys = column["MetaData"].rows().iter().map(|it| &it["Value"]);
        keys.chain([&column["ColType"], &column["ColTitle"]]).any(|name| names.contains(&name.str()))
    })
}

fn cell(cells: &[Value], at: Option<usize>) -> &Value {
    at.and_then(|at| cells.get(at)).unwrap_or(&Value::Null)
}

impl QuickBooks<'_> {
    fn report(&self, name: &str, first: Date, last: Date) -> Result<(Value, [Option<usize>; 2])> {
        let (first, last) = (first.to_string(), last.to_string());
        let query = [("start_date", first.as_str()), ("end_date", &last), ("accounting_method", "Accrual")];
        let report = self.session.read(&request(&self.session, "GET", &format!("reports/{name}"), &query))?;
        let side = |home, plain, title| column(&report, &[home]).or_else(|| column(&report, &[plain, title]));
        let sides = [side("debt_home_amt", "debt_amt", "Debit"), side("credit_home_amt", "credit_amt", "Credit")];
        if sides.contains(&None) {
            fail!("the {name} of QuickBooks has no debit and credit columns");
        }
        Ok((report, sides))
    }

    fn net(&self, cells: &[Value], [debit, credit]: [Option<usize>; 2]) -> Result<Money> {
        let amount = |at| cell(cells, at)["value"].money(self.chart.currency);
        Ok(amount(debit)? - amount(credit)?)
    }

    /// `None` where the report ends early, which QuickBooks does not treat as an error.
    pub(super) fn journal_report(&self, first: Date, last: Date) -> Result<Option<Vec<LedgerLine>>> {
        let (report, sides) = self.report("JournalReport", first, last)?;
        let [date, kind, number, name, memo, account, class] =
            ["tx_date", "txn_type", "doc_num", "name", "memo", "account_name", "klass_name"]
                .map(|key| column(&report, &[key]));
        let mut rows = Vec::new();
        flattened(&report, &mut rows);
        let has_notice = rows.iter().flat_map(|row| row.1).any(|cell| cell["value"].str().starts_with(CUT_SHORT));
        if has_notice || rows.last().is_some_and(|(is_summary, _)| !is_summary) {
            return Ok(None);
        }
        let mut lines = Vec::new();
        for group in rows.split(|(is_summary, _)| *is_summary) {
            let group: Vec<_> =
                group.iter().map(|row| row.1).filter(|row| cell(row, account).get("id").is_some()).collect();
            let Some(head) = group.first() else { continue };
            // Ids are unique only within a type.
            let initials: String = cell(head, kind)["value"].str().matches(char::is_uppercase).collect();
            let entry = format_text!("{initials}-{}", cell(head, kind)["id"].str());
            for (row, place) in group.iter().zip(1..) {
                let own = cell(row, name)["value"].text();
                lines.push(LedgerLine {
                    id: format_text!("{entry}/{place}"),
                    entry: entry.clone(),
                    date: cell(head, date)["value"].date()?,
                    account: self.chart.code(cell(row, account)["id"].str())?,
                    amount: self.net(row, sides)?,
                    party: if own.is_empty() && initials != "JE" { cell(head, name)["value"].text() } else { own },
                    reference: cell(head, number)["value"].text(),
                    memo: cell(row, memo)["value"].text(),
                    department: cell(row, class)["value"].text(),
                    ..LedgerLine::default()
                });
            }
        }
        Ok(Some(lines))
    }

    pub(super) fn trial_balance_report(&self, period: Period) -> Result<Vec<(Text, Money)>> {
        let (report, sides) = self.report("TrialBalance", period.first_day(), period.last_day())?;
        let mut rows = Vec::new();
        flattened(&report, &mut rows);
        let accounts =
            rows.iter().filter(|row| !row.0).filter_map(|(_, row)| Some((row.first()?["id"].as_str()?, row)));
        accounts.map(|(id, row)| Ok((self.chart.code(id)?, self.net(row, sides)?))).collect()
    }
}
