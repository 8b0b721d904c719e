//! Vendors, bills, vendor credits and bill payments.

use std::collections::HashMap;

use books::{BillLine, Payment, Text, Vendor, format_text};
use serde_json::Value;

use super::{EVERY, QuickBooks, query};
use crate::erp::json::Field;
use crate::erp::{Payables, Result, whole_bill, whole_payment};

fn document_id(kind: &str, id: &Value) -> Text {
    format_text!("{kind}-{}", id.str())
}

impl QuickBooks<'_> {
    pub(super) fn documents(&self, dated: &str) -> Result<Payables> {
        let mut all = Payables::default();
        for row in query(&self.session, "Vendor", EVERY)? {
            all.vendors.push(Vendor {
                id: row["Id"].text(),
                name: row["DisplayName"].text(),
                currency: Some(row["CurrencyRef"]["value"].currency(self.chart.currency)?),
                bank_account: row["VendorPaymentBankDetail"]["BankAccountNumber"].text(),
                ..Vendor::default()
            });
        }
        let account = |item: &Value| item.get("AssetAccountRef").unwrap_or(&item["ExpenseAccountRef"])["value"].text();
        let items =
            query(&self.session, "Item", EVERY)?.iter().map(|item| (item["Id"].text(), account(item))).collect();
        for kind in ["Bill", "VendorCredit"] {
            for row in query(&self.session, kind, dated)? {
                all.bills.extend(self.bill(kind, &row, &items)?);
            }
        }
        for row in query(&self.session, "BillPayment", dated)? {
            all.payments.extend(self.payment(&row)?);
        }
        Ok(all)
    }

    /// `items` gives the id of the account that each product is bought into.
    fn bill(&self, kind: &str, row: &Value, items: &HashMap<Text, Text>) -> Result<Vec<BillLine>> {
        let currency = row["CurrencyRef"]["value"].currency(self.chart.currency)?;
        let head = BillLine {
            id: document_id(kind, &row["Id"]),
            number: row["DocNumber"].text(),
            date: row["TxnDate"].date()?,
            vendor_id: row["VendorRef"]["value"].text(),
            vendor: row["VendorRef"]["name"].text(),
            ..BillLine::default()
        };
        let mut lines = Vec::new();
        for line in row["Line"].rows().iter().filter(|line| line["DetailType"].str().ends_with("ExpenseLineDetail")) {
            let detail = &line[line["DetailType"].str()];
            let of_item = items.get(detail["ItemRef"]["value"].str()).map(Text::as_str).filter(|id| !id.is_empty());
            let account = detail["AccountRef"]["value"].as_str().or(of_item).map(|id| self.chart.code(id));
            lines.push(BillLine {
                description: line["Description"].text(),
                quantity: detail["Qty"].decimal()?,
                unit_price: detail["UnitPrice"].decimal()?,
                amount: line["Amount"].money(currency)?,
                account: account.transpose()?.unwrap_or_default(),
                department: detail["ClassRef"]["name"].text(),
                ..head.clone()
            });
        }
        Ok(whole_bill(lines, &head, row["TotalAmt"].money(currency)?, kind == "VendorCredit", &self.chart))
    }

    fn payment(&self, row: &Value) -> Result<Vec<Payment>> {
        let currency = row["CurrencyRef"]["value"].currency(self.chart.currency)?;
        let mut paid = Vec::new();
        for line in row["Line"].rows() {
            let (linked, amount) = (&line["LinkedTxn"][0], line["Amount"].money(currency)?);
            match linked["TxnType"].str() {
                kind @ "Bill" => paid.push((document_id(kind, &linked["TxnId"]), amount)),
                kind @ "VendorCredit" => paid.push((document_id(kind, &linked["TxnId"]), -amount)),
                _ => {}
            }
        }
        let whole = Payment {
            id: document_id("BillPayment", &row["Id"]),
            date: row["TxnDate"].date()?,
            vendor_id: row["VendorRef"]["value"].text(),
            amount: row["TotalAmt"].money(currency)?,
            method: row["PayType"].text(),
            reference: row["DocNumber"].text(),
            ..Payment::default()
        };
        Ok(whole_payment(whole, paid))
    }
}
