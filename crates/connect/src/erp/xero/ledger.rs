//! The ledger and the trial balance.

use std::collections::HashMap;

use books::{Date, LedgerLine, Money, Period, Text, format_text};
use serde_json::Value;

use super::{JOURNALS, PAYMENTS, TRANSACTIONS, TRANSFERS, Xero, caption, dated, id_of, request};
use crate::erp::json::{Field, list};
use crate::erp::session::is_beyond_plan;
use crate::erp::{Result, fail, paged};

/// A journal's lines, and the id of the record that made it.
type Journal = (Text, Vec<LedgerLine>);

impl Xero<'_> {
    /// Journals come in the order of their making and cannot be filtered by date, so all are read.
    pub(super) fn journals(&self, from: Date, through: Date) -> Result<Option<Vec<LedgerLine>>> {
        let (mut offset, mut is_allowed) = ("0".to_owned(), true);
        let journals = paged(|page| {
            let reply = self.session.reply(&request(&self.session, "GET", "Journals", &[("offset", &offset)]))?;
            if page == 0 && is_beyond_plan(&reply) {
                is_allowed = false;
                return Ok((Vec::new(), false));
            }
            let (rows, mut kept) = (list(self.session.body(&reply)?, "Journals")?, Vec::new());
            for row in &rows {
                offset = row["JournalNumber"].str().into();
                if (from..=through).contains(&row["JournalDate"].date()?) {
                    kept.push((row["SourceID"].text(), self.journal_lines(row)?));
                }
            }
            Ok((kept, !rows.is_empty()))
        })?;
        if !is_allowed {
            return Ok(None);
        }
        let (sources, mut ledger) = (self.sources(from, through)?, Vec::new());
        for (source, lines) in standing(journals) {
            let (party, caption) = sources.get(&source).cloned().unwrap_or_default();
            ledger.extend(lines.into_iter().map(|line| {
                let memo = if line.memo.is_empty() { caption.clone() } else { line.memo };
                LedgerLine { party: party.clone(), memo, ..line }
            }));
        }
        Ok(Some(ledger))
    }

    fn journal_lines(&self, row: &Value) -> Result<Vec<LedgerLine>> {
        let entry = format_text!("J-{}", row["JournalNumber"].str());
        let line = |(line, place): (&Value, u32)| {
            Ok(LedgerLine {
                id: format_text!("{entry}/{place}"),
                entry: entry.clone(),
                date: row["JournalDate"].date()?,
                account: self.code(line)?,
                amount: line["NetAmount"].money(self.chart.currency)?,
                reference: row["Reference"].text(),
                memo: line["Description"].text(),
                department: line["TrackingCategories"][0]["Option"].text(),
                ..LedgerLine::default()
            })
        };
        row["JournalLines"].rows().iter().zip(1..).map(line).collect()
    }

    /// Journals name nobody, so each record's contact and caption are read from the record.
    fn sources(&self, from: Date, through: Date) -> Result<HashMap<Text, (Text, Text)>> {
        let mut sources = HashMap::new();
        for kind in ["Invoices", "CreditNotes", PAYMENTS, TRANSACTIONS, TRANSFERS, JOURNALS] {
            for row in self.all(kind, &[("where", &dated(from, through))])? {
                let contact = row.get("Contact").unwrap_or(&row["Invoice"]["Contact"]);
                sources.insert(id_of(kind, &row), (contact["Name"].text(), caption(&row).into()));
            }
        }
        Ok(sources)
    }

    pub(super) fn trial_balance_report(&self, period: Period) -> Result<Vec<(Text, Money)>> {
        let date = period.last_day().to_string();
        let reply = self.session.read(&request(&self.session, "GET", "Reports/TrialBalance", &[("date", &date)]))?;
        let sections = reply["Reports"][0]["Rows"].rows();
        let headings =
            sections.iter().find(|row| row["RowType"] == "Header").map_or(&[][..], |row| row["Cells"].rows());
        let column = |title: &str| headings.iter().position(|cell| cell["Value"] == title);
        let (Some(debit), Some(credit)) = (column("YTD Debit"), column("YTD Credit")) else {
            fail!("Xero's trial balance has no year-to-date columns")
        };
        let balance = |row: &Value| {
            let amount = |at: usize| row["Cells"][at]["Value"].money(self.chart.currency);
            // Revaluations that Xero works out for the report alone have a name and no account.
            let code = self.chart.code(row["Cells"][0]["Attributes"][0]["Value"].str());
            Ok((code.unwrap_or_else(|_| row["Cells"][0]["Value"].text()), amount(debit)? - amount(credit)?))
        };
        sections
            .iter()
            .flat_map(|section| section["Rows"].rows())
            .filter(|row| row["RowType"] == "Row")
            .map(balance)
            .collect()
    }
}

/// An edit or a void leaves the first journal and adds its reversal. Both go, or a voided entry would count as booked.
fn standing(journals: Vec<Journal>) -> impl Iterator<Item = Journal> {
    let shape = |lines: &[LedgerLine], sign: i128| {
        let mut shape: Vec<_> =
            lines.iter().map(|it| (it.date, it.account.clone(), it.amount.minor() * sign)).collect();
        shape.sort();
        shape
    };
    let (mut open, mut stands) = (HashMap::new(), vec![true; journals.len()]);
    for (at, (source, lines)) in journals.iter().enumerate().filter(|(_, (source, _))| !source.is_empty()) {
        match open.remove(&(source.clone(), shape(lines, -1))) {
            Some(reversed) => (stands[reversed], stands[at]) = (false, false),
            None => _ = open.insert((source.clone(), shape(lines, 1)), at),
        }
    }
    journals.into_iter().zip(stands).filter_map(|(journal, stands)| stands.then_some(journal))
}
