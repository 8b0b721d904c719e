//! Chooses the record that can carry an entry, since Xero takes no manual journal to a bank or system account.

use books::EntryLine;
use books::erp::Document;
use serde_json::{Value, json};

use super::{JOURNALS, TRANSACTIONS, TRANSFERS};
use crate::erp::json::{Field, number};
use crate::erp::{Account, Chart, Composed, Kind, Posting};

type Line<'a> = (&'a Account, &'a EntryLine);

pub fn document(chart: &Chart, categories: &[Value], posting: Posting) -> Composed {
    let (banks, others): (Vec<Line>, Vec<Line>) = chart.lines(posting.entry).partition(|it| it.0.kind == Kind::Bank);
    if let Some((account, _)) = others.iter().find(|it| !matches!(it.0.kind, Kind::Ordinary | Kind::Tax)) {
        let instead = match account.kind {
            Kind::Payables => "a bill, a credit note or a payment",
            Kind::Receivables => "an invoice, a credit note or a payment",
            _ => "its own documents",
        };
        return Err(format!("Xero posts to account {} only from {instead}", account.code));
    }
    let (date, caption) = (posting.date(), posting.description());
    let item = |(account, line): &Line| {
        let tracking = tracking(categories, line)?;
        Ok::<_, String>(
            json!({ "AccountID": account.id, "AccountCode": account.code, "Description": caption, "Tracking": tracking }),
        )
    };
    let (kind, record) = match (&banks[..], &others[..]) {
        ([], _) => {
            let mut lines = others.iter().map(item).collect::<Result<Vec<_>, _>>()?;
            for (line, (_, drafted)) in lines.iter_mut().zip(&others) {
                line["LineAmount"] = number(drafted.amount)?;
            }
            let journal = json!({
                "Narration": caption, "Date": date, "Status": "POSTED", "LineAmountTypes": "NoTax",
                "ShowOnCashBasisReports": false, "JournalLines": lines,
            });
            (JOURNALS, journal)
        }
        ([(bank, cash)], _) => {
            let is_spent = cash.amount.is_negative();
            let mut lines = others.iter().map(item).collect::<Result<Vec<_>, _>>()?;
            for (line, (_, drafted)) in lines.iter_mut().zip(&others) {
                line["Quantity"] = 1.into();
                line["UnitAmount"] = number(if is_spent { drafted.amount } else { -drafted.amount })?;
            }
            let contact = if posting.party.is_empty() { &bank.name } else { posting.party };
            let transaction = json!({
                "Type": if is_spent { "SPEND" } else { "RECEIVE" }, "Date": date, "Reference": caption,
                "Contact": { "Name": format!("{contact:.255}") }, "BankAccount": { "AccountID": bank.id },
                "Status": "AUTHORISED", "LineAmountTypes": "NoTax", "LineItems": lines,
            });
            (TRANSACTIONS, transaction)
        }
        ([one, other], []) if one.0.id != other.0.id => {
            let (from, to) = if one.1.amount.is_negative() { (one, other) } else { (other, one) };
            let transfer = json!({
                "FromBankAccount": { "AccountID": from.0.id }, "ToBankAccount": { "AccountID": to.0.id },
                "Amount": number(to.1.amount)?, "Date": date, "Reference": caption,
            });
            (TRANSFERS, transfer)
        }
        _ => return Err("no one Xero record has several bank lines beside other lines".into()),
    };
    Ok(Document { kind: kind.into(), body: json!({ kind: [record] }).to_string() })
}

/// The tracking option that has the name of the line's department.
fn tracking(categories: &[Value], line: &EntryLine) -> Result<Value, String> {
    let has_option =
        |category: &&Value| category["Options"].rows().iter().any(|it| it["Name"].str() == line.department);
    match categories.iter().filter(has_option).collect::<Vec<_>>()[..] {
        _ if line.department.is_empty() => Ok(json!([])),
        [category] => Ok(json!([{ "Name": category["Name"], "Option": line.department }])),
        _ => Err(format!("no single tracking category in Xero has an option named {}", line.department)),
    }
}

#[cfg(test)]
mod tests {
    use books::{Currency, Entry, ItemId, Marker, Money};

    use super::*;

    fn composed(debit: &str, credit: &str) -> Result<Value, String> {
        let currency = Currency::UNSTATED;
        let account = |(code, kind): (&str, Kind)| Account {
            id: code.into(),
            code: code.into(),
            name: code.into(),
            class: None,
            kind,
            is_active: true,
            currency,
        };
        let kinds = [
            ("main", Kind::Bank),
            ("wages", Kind::Bank),
            ("cost", Kind::Ordinary),
            ("accrued", Kind::Ordinary),
            ("owed", Kind::Payables),
        ];
        let entry = Entry::between("2026-03".parse().unwrap(), debit, credit, Money::from_minor(1250, currency));
        let marker = Marker { item: ItemId::of("test", "1"), attempt: 0, step: 0, undoes: false };
        let posting = Posting { marker, entry: &entry, party: "", memo: "memo" };
        document(&Chart::new(currency, kinds.map(account).into()), &[], posting).map(|it| it.body.parse().unwrap())
    }

    #[test]
    fn each_entry_goes_into_the_record_that_can_carry_it() {
        assert_eq!(composed("cost", "accrued").unwrap()[JOURNALS][0]["JournalLines"][1]["LineAmount"], -12.5);
        assert_eq!(composed("cost", "main").unwrap()[TRANSACTIONS][0]["Type"], "SPEND");
        assert_eq!(composed("main", "cost").unwrap()[TRANSACTIONS][0]["LineItems"][0]["UnitAmount"], 12.5);
        assert_eq!(composed("wages", "main").unwrap()[TRANSFERS][0]["FromBankAccount"]["AccountID"], "main");
        assert!(composed("owed", "main").unwrap_err().contains("only from a bill"));
    }
}
