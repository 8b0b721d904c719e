use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use books::{Decimal, Period};
use ring::signature::{ECDSA_P256_SHA256_FIXED, UnparsedPublicKey};
use serde_json::{Value, json};

use super::{Call, Record, Reply, State, code, days, decimal, reply, text};

pub(super) fn is_signed(assertion: &str, public_key: &[u8]) -> bool {
    let (signed, signature) = assertion.rsplit_once('.').unwrap_or_default();
    let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).unwrap_or_default();
    UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, public_key).verify(signed.as_bytes(), &signature).is_ok()
}

fn error(status: u16, detail: &str) -> Reply {
    reply(status, json!({ "o:errorDetails": [{ "detail": detail }] }))
}

/// Adds the debit or the credit, and leaves out the columns that are null.
fn with_amount(mut row: Value, amount: Decimal) -> Value {
    row[if amount.is_sign_negative() { "credit" } else { "debit" }] = amount.abs().to_string().into();
    row.as_object_mut().unwrap().retain(|_, value| *value != "");
    row
}

pub(super) fn answer(state: &mut State, call: &Call) -> Reply {
    if let Some(sql) = call.body["q"].as_str() {
        let (rows, offset) = (query(state, sql), call.field("offset").parse::<usize>().unwrap());
        let items: Vec<_> = rows.iter().skip(offset).take(1000).collect();
        return reply(
            200,
            json!({ "items": items, "totalResults": rows.len(), "hasMore": offset + 1000 < rows.len() }),
        );
    }
    let external = call.path.split_once("/eid:").map_or(text(&call.body["externalId"]), |it| it.1.into());
    match (state.records.iter().position(|it| it.reference == external), call.method.as_str()) {
        (None, "GET") => error(404, "NONEXISTENT_ID"),
        (Some(id), "GET") => {
            let it = &state.records[id];
            let lines: Value = it
                .lines
                .iter()
                .map(|it| with_amount(json!({ "account": { "id": format!("id{}", it.0) } }), it.1))
                .collect();
            reply(
                200,
                json!({
                    "id": id.to_string(), "tranDate": it.date, "subsidiary": { "id": "2" }, "postingPeriod": { "id": Period::of(it.date) },
                    "approved": !it.is_unapproved, "void": it.is_void, "line": { "items": lines },
                }),
            )
        }
        (Some(_), _) => error(400, "This record already exists"),
        (None, _) => {
            let line = |it: &Value| {
                (
                    code(&it["account"]["id"]),
                    decimal(&it["debit"]) - decimal(&it["credit"]),
                    text(&it["entity"]["id"]),
                    text(&it["memo"]),
                )
            };
            let lines = call.body["line"]["items"].as_array().unwrap().iter().map(line).collect();
            let (date, is_unapproved) = (text(&call.body["tranDate"]).parse().unwrap(), state.holds_unapproved);
            match state.write(Record { date, reference: external, lines, is_unapproved, ..Record::default() }) {
                Ok(id) => (204, format!("location: {}/{id}\r\n", call.path), String::new()),
                Err(rule) => error(400, rule),
            }
        }
    }
}

/// Tells tieout's queries apart by their tables. It does not run SQL.
fn query(state: &State, sql: &str) -> Vec<Value> {
    let books = &state.books;
    let payments = || books.payments.iter().filter(|it| days(sql).contains(&it.date));
    match sql.split_once(" FROM ").unwrap().1.split(' ').next().unwrap() {
        "subsidiary" => vec![json!({ "id": 2, "name": "Made-up Ltd", "symbol": state.currency })],
        "account" => Vec::from_iter(books.accounts.iter().map(|it| {
            let control = state.control.iter().position(|code| *code == it.code).map(|at| ["AcctPay", "AcctRec"][at]);
            let class =
                format!("{:?}", it.class.unwrap()).replace("Asset", "OthAsset").replace("Liability", "OthCurrLiab");
            let kind = control.or(state.banks.contains(&it.code.to_string()).then_some("Bank")).unwrap_or(&class);
            json!({ "id": format!("id{}", it.code), "acctnumber": it.code, "fullname": it.name, "accttype": kind })
        })),
        "accountingperiod" => {
            Vec::from_iter((0..36).map(|months| Period::of(state.records[0].date).plus(months)).map(|it| {
                let closed = if state.shown_lock() >= Some(it.last_day()) { "T" } else { "F" };
                json!({ "id": it, "startdate": it.first_day(), "enddate": it.last_day(), "closed": closed })
            }))
        }
        "vendor" if !sql.contains("WHERE") => {
            books.vendors.iter().map(|it| json!({ "id": it.id, "companyname": it.name })).collect()
        }
        "vendor" | "customer" | "department" => {
            Vec::from_iter(sql.split('\'').nth(3).filter(|it| !it.is_empty()).map(|it| json!({ "id": it })))
        }
        "nexttransactionlinelink" => {
            payments().map(|it| json!({ "id": it.bill, "nextdoc": it.id, "foreignamount": it.amount })).collect()
        }
        _ if sql.contains("GROUP BY") => {
            let balances = state.balances(*days(sql).end()).into_iter();
            balances.map(|(code, amount)| with_amount(json!({ "account": format!("id{code}") }), amount)).collect()
        }
        _ if sql.contains("VendBill") => {
            let bills = books.bills.iter().filter(|it| days(sql).contains(&it.date)).map(|it| {
                let row = json!({ "id": it.id, "type": "VendBill", "tranid": it.number, "trandate": it.date, "entity": it.vendor_id, "account": format!("id{}", it.account) });
                with_amount(row, it.amount.decimal())
            });
            let paid = payments().map(|it| with_amount(json!({ "id": it.id, "type": "VendPymt", "mainline": "T", "trandate": it.date, "entity": it.vendor_id }), -it.amount.decimal()));
            bills.chain(paid).collect()
        }
        _ => {
            let days = days(sql);
            Vec::from_iter(state.posted().filter(|it| days.contains(&it.1.date)).flat_map(|(id, record)| {
                // NetSuite numbers a journal itself, so its marker comes back in the memo alone.
                let number = if record.marker().is_some() && record.lines[0].3.contains("TIEOUT") { "JE" } else { &record.reference };
                record.lines.iter().enumerate().map(move |(at, (code, amount, party, memo))| {
                    let row = json!({ "id": id, "lineid": at, "tranid": number, "trandate": record.date, "account": format!("id{code}"), "party": party, "memo": memo });
                    with_amount(row, *amount)
                })
            }))
        }
    }
}
