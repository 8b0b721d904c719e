//! Suppliers, bills, credit notes and payments.

use books::{BillLine, Payment, Text, Vendor, format_text, short_code};
use serde_json::Value;

use super::{PAYMENTS, Xero, id_of, is_posted};
use crate::erp::json::Field;
use crate::erp::{Payables, Result, whole_bill};

/// Xero's ids have 36 characters, which nobody could read in a list of items.
fn short(prefix: &str, id: &str) -> Text {
    format_text!("{prefix}-{}", short_code([id], 10))
}

fn vendor_id(contact: &Value) -> Text {
    short("V", contact["ContactID"].str())
}

impl Xero<'_> {
    pub(super) fn documents(&self, dated: &str) -> Result<Payables> {
        let mut all = Payables::default();
        for row in self.all("Contacts", &[("where", "IsSupplier==true"), ("includeArchived", "true")])? {
            all.vendors.push(Vendor {
                id: vendor_id(&row),
                name: row["Name"].text(),
                tax_id: row["TaxNumber"].text(),
                currency: row["DefaultCurrency"].str().parse().ok(),
                bank_account: row["BankAccountDetails"].text(),
                ..Vendor::default()
            });
        }
        for (kind, side) in [("Invoices", "ACCPAY"), ("CreditNotes", "ACCPAYCREDIT")] {
            let rows = self.all(kind, &[("where", &format!("Type==\"{side}\" AND {dated}")), ("unitdp", "4")])?;
            for row in rows.iter().filter(|row| is_posted(row)) {
                all.bills.extend(self.bill(kind, row)?);
            }
        }
        let rows = self.all(PAYMENTS, &[("where", &format!("PaymentType==\"ACCPAYPAYMENT\" AND {dated}"))])?;
        for row in rows.iter().filter(|row| is_posted(row)) {
            let bill = &row["Invoice"];
            all.payments.push(Payment {
                id: short("PAY", row["PaymentID"].str()),
                date: row["Date"].date()?,
                vendor_id: vendor_id(&bill["Contact"]),
                bill: short("BILL", bill["InvoiceID"].str()),
                amount: row["Amount"].money(bill["CurrencyCode"].currency(self.chart.currency)?)?,
                reference: row["Reference"].text(),
                payee_account: row["BankAccountNumber"].text(),
                ..Payment::default()
            });
        }
        Ok(all)
    }

    fn bill(&self, kind: &str, row: &Value) -> Result<Vec<BillLine>> {
        let currency = row["CurrencyCode"].currency(self.chart.currency)?;
        let head = BillLine {
            id: short("BILL", &id_of(kind, row)),
            number: row.get("InvoiceNumber").unwrap_or(&row["CreditNoteNumber"]).text(),
            date: row["Date"].date()?,
            vendor_id: vendor_id(&row["Contact"]),
            vendor: row["Contact"]["Name"].text(),
            ..BillLine::default()
        };
        let line = |line: &Value| {
            Ok(BillLine {
                description: line["Description"].text(),
                quantity: line["Quantity"].decimal()?,
                unit_price: line["UnitAmount"].decimal()?,
                amount: line["LineAmount"].money(currency)?,
                account: self.code(line)?,
                department: line["Tracking"][0]["Option"].text(),
                ..head.clone()
            })
        };
        let lines = row["LineItems"].rows().iter().filter(|it| it.get("LineAmount").is_some()).map(line);
        Ok(whole_bill(
            lines.collect::<Result<_>>()?,
            &head,
            row["Total"].money(currency)?,
            kind != "Invoices",
            &self.chart,
        ))
    }
}
