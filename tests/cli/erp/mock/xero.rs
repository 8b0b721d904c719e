use books::Date;
use serde_json::{Value, json};

use super::{Call, Record, Reply, State, code, days, decimal, number, reply, text};

const PAGE: usize = 100;

fn date(day: Date) -> String {
    format!("/Date({}+0000)/", (i64::from(books::day_number(day)) + 4) * 86_400_000)
}

pub(super) fn answer(state: &mut State, call: &Call) -> Reply {
    let Some(name) = call.path.strip_prefix("/api.xro/2.0/") else {
        return reply(200, json!([{ "tenantId": "tenant", "tenantName": "Made-up Ltd" }]));
    };
    assert_eq!(call.field("xero-tenant-id"), "tenant");
    let body = match name {
        _ if call.method == "PUT" => json!({ name: [create(state, name, &call.body[name][0])] }),
        "Journals" if state.hides_journals => return reply(401, json!({ "Detail": "AuthorizationUnsuccessful" })),
        "Journals" => {
            let after = state.posted().filter(|(id, _)| *id >= call.field("offset").parse().unwrap());
            let journals = after.take(PAGE).map(|(id, it)| {
                let lines = it.lines.iter().map(|it| json!({ "AccountID": format!("id{}", it.0), "NetAmount": number(it.1), "Description": it.3 }));
                json!({ "JournalNumber": id + 1, "JournalDate": date(it.date), "SourceID": id.to_string(), "Reference": it.reference, "JournalLines": lines.collect::<Value>() })
            });
            json!({ name: journals.collect::<Value>() })
        }
        "Organisation" => {
            json!({ "Organisations": [{ "BaseCurrency": state.currency, "PeriodLockDate": state.shown_lock().map(date) }] })
        }
        "Reports/TrialBalance" => {
            let rows = state.balances(call.field("date").parse().unwrap()).into_iter().map(|(code, amount)| {
                let [debit, credit] = [amount, -amount].map(|it| json!({ "Value": it.max(0.into()).to_string() }));
                json!({ "RowType": "Row", "Cells": [{ "Attributes": [{ "Value": format!("id{code}") }] }, {}, {}, debit, credit] })
            });
            let titles = ["Account", "Debit", "Credit", "YTD Debit", "YTD Credit"].map(|it| json!({ "Value": it }));
            json!({ "Reports": [{ "Rows": [{ "RowType": "Header", "Cells": titles }, { "Rows": rows.collect::<Value>() }] }] })
        }
        _ => match (list(state, name, call.field("where")), call.field("page").parse::<usize>()) {
            (rows, Err(_)) => json!({ name: rows }),
            (rows, Ok(page)) => {
                json!({ name: rows.chunks(PAGE).nth(page - 1).unwrap_or_default(), "pagination": { "pageCount": rows.len().div_ceil(PAGE) } })
            }
        },
    };
    reply(200, body)
}

fn list(state: &State, name: &str, filter: &str) -> Vec<Value> {
    let books = &state.books;
    match name {
        "Accounts" => Vec::from_iter(books.accounts.iter().map(|it| {
            let system = state.control.iter().position(|code| *code == it.code).map(|at| ["CREDITORS", "DEBTORS"][at]);
            let kind = state.banks.contains(&it.code.to_string()).then_some("BANK");
            let class = format!("{:?}", it.class.unwrap()).replace("Income", "Revenue").to_uppercase();
            json!({ "AccountID": format!("id{}", it.code), "Code": it.code, "Name": it.name, "Class": class, "Type": kind, "SystemAccount": system, "Status": "ACTIVE" })
        })),
        "TrackingCategories" => Vec::new(),
        "Contacts" => books.vendors.iter().map(|it| json!({ "ContactID": it.id, "Name": it.name })).collect(),
        "Invoices" => Vec::from_iter(books.bills.iter().filter(|it| days(filter).contains(&it.date)).map(|it| {
            let line = json!({ "LineAmount": number(it.amount.decimal()), "AccountCode": it.account });
            json!({ "InvoiceID": it.id, "InvoiceNumber": it.number, "Date": date(it.date), "Status": "AUTHORISED", "Contact": { "ContactID": it.vendor_id }, "Total": line["LineAmount"], "LineItems": [line] })
        })),
        "Payments" if filter.contains("ACCPAYPAYMENT") => Vec::from_iter(books.payments.iter().filter(|it| days(filter).contains(&it.date)).map(|it| {
            let bill = json!({ "InvoiceID": it.bill, "Contact": { "ContactID": it.vendor_id } });
            json!({ "PaymentID": it.id, "Date": date(it.date), "Amount": number(it.amount.decimal()), "Invoice": bill })
        })),
        _ => {
            let records = state.records.iter().enumerate().filter(|(_, it)| days(filter).contains(&it.date));
            records.filter(|(_, it)| kind(state, it) == name).map(|(id, it)| shown(state, name, id, it)).collect()
        }
    }
}

/// A record that was there before is a bank transaction if it has a bank line.
fn kind<'a>(state: &State, record: &'a Record) -> &'a str {
    match record.lines.iter().any(|line| state.banks.contains(&line.0)) {
        _ if !record.kind.is_empty() => &record.kind,
        true => "BankTransactions",
        false => "ManualJournals",
    }
}

fn shown(state: &State, name: &str, id: usize, record: &Record) -> Value {
    let line = |code: &str, amount| json!({ "AccountID": format!("id{code}"), "LineAmount": number(amount) });
    let (lines, status) = (&record.lines, if record.is_void { "VOIDED" } else { "AUTHORISED" });
    let mut shown = match name {
        "ManualJournals" => {
            json!({ "Narration": record.reference, "JournalLines": lines.iter().map(|it| line(&it.0, it.1)).collect::<Value>() })
        }
        "BankTransfers" => {
            json!({ "ToBankAccount": line(&lines[0].0, 0.into()), "FromBankAccount": line(&lines[1].0, 0.into()), "Amount": number(lines[0].1) })
        }
        _ => {
            let at = lines.iter().position(|it| state.banks.contains(&it.0)).unwrap();
            let (is_spent, others) = (lines[at].1.is_sign_negative(), lines.iter().enumerate().filter(|it| it.0 != at));
            let items: Value = others.map(|(_, it)| line(&it.0, if is_spent { it.1 } else { -it.1 })).collect();
            json!({ "Type": if is_spent { "SPEND" } else { "RECEIVE" }, "Contact": { "Name": lines[at].2 }, "BankAccount": line(&lines[at].0, 0.into()), "Total": number(lines[at].1.abs()), "LineItems": items })
        }
    };
    shown[format!("{}ID", name.trim_end_matches('s'))] = id.to_string().into();
    (shown["Date"], shown["Status"], shown["Reference"]) =
        (date(record.date).into(), status.into(), record.reference.clone().into());
    shown
}

fn create(state: &mut State, name: &str, body: &Value) -> Value {
    let line =
        |account: &Value, amount| (code(&account["AccountID"]), amount, String::new(), text(&account["Description"]));
    let sign = books::Decimal::from(if body["Type"] == "RECEIVE" { -1 } else { 1 });
    let items = body.get("JournalLines").or(body.get("LineItems")).and_then(Value::as_array).into_iter().flatten();
    let mut lines: Vec<_> =
        items.map(|it| line(it, sign * decimal(it.get("LineAmount").unwrap_or(&it["UnitAmount"])))).collect();
    let is_closed = lines.iter().any(|it| state.banks.contains(&it.0) || state.control.contains(&it.0));
    match name {
        "BankTransactions" => {
            lines.push(line(&body["BankAccount"], -lines.iter().map(|it| it.1).sum::<books::Decimal>()))
        }
        "BankTransfers" => {
            lines = vec![
                line(&body["ToBankAccount"], decimal(&body["Amount"])),
                line(&body["FromBankAccount"], -decimal(&body["Amount"])),
            ]
        }
        _ => assert_eq!(body["Status"], "POSTED"),
    }
    let (date, reference) =
        (text(&body["Date"]).parse().unwrap(), text(body.get("Narration").unwrap_or(&body["Reference"])));
    let record = Record { kind: name.into(), date, reference, lines, ..Record::default() };
    match if is_closed { Err("A bank or system account cannot be used") } else { state.write(record) } {
        Ok(id) => shown(state, name, id, &state.records[id]),
        Err(rule) => json!({ "ValidationErrors": [{ "Message": rule }] }),
    }
}
