use serde_json::{Value, json};

use super::{Call, Record, Reply, State, code, days, decimal, number, reply, text};

/// A report ends early after this many records, so that every month has to be halved.
const MOST_RECORDS: usize = 120;

pub(super) fn answer(state: &mut State, call: &Call) -> Reply {
    let body = match call.path.strip_prefix("/v3/company/77/").unwrap() {
        "companyinfo/77" => json!({ "CompanyInfo": { "CompanyName": "Made-up Ltd" } }),
        "preferences" => json!({ "Preferences": {
            "CurrencyPrefs": { "HomeCurrency": { "value": state.currency } },
            "AccountingInfoPrefs": { "BookCloseDate": state.shown_lock() },
        }}),
        "query" => query(state, call.field("query")),
        "journalentry" => {
            let replayed = state.replies.get(call.field("requestid")).cloned();
            let answer = replayed.unwrap_or_else(|| reply(200, create(state, &call.body)));
            state.replies.insert(call.field("requestid").into(), answer.clone());
            return answer;
        }
        name => report(state, name, call),
    };
    reply(200, body)
}

fn create(state: &mut State, body: &Value) -> Value {
    let line = |line: &Value| {
        let (detail, amount) = (&line["JournalEntryLineDetail"], decimal(&line["Amount"]));
        assert!(amount.is_sign_positive());
        let amount = if detail["PostingType"] == "Debit" { amount } else { -amount };
        (
            code(&detail["AccountRef"]["value"]),
            amount,
            text(&detail["Entity"]["EntityRef"]["value"]),
            text(&line["Description"]),
        )
    };
    let (date, lines) =
        (text(&body["TxnDate"]).parse().unwrap(), body["Line"].as_array().unwrap().iter().map(line).collect());
    match state.write(Record { date, reference: text(&body["DocNumber"]), lines, ..Record::default() }) {
        Ok(id) => json!({ "JournalEntry": { "Id": id.to_string() } }),
        Err(rule) => json!({ "Fault": { "type": "ValidationFault", "Error": [{ "Message": rule }] } }),
    }
}

fn query(state: &State, query: &str) -> Value {
    let (entity, books) = (query.split(' ').nth(3).unwrap(), &state.books);
    let quoted = query.split_once('\'').and_then(|it| it.1.rsplit_once('\'')).unwrap_or_default().0.replace("\\'", "'");
    let rows: Vec<Value> = match entity {
        "Account" => Vec::from_iter(books.accounts.iter().map(|it| {
            let control = state.control.iter().position(|code| *code == it.code).map(|at| ["Accounts Payable", "Accounts Receivable"][at]);
            let kind = control.or(state.banks.contains(&it.code.to_string()).then_some("Bank"));
            let class = format!("{:?}", it.class.unwrap()).replace("Income", "Revenue");
            json!({ "Id": format!("id{}", it.code), "AcctNum": it.code, "FullyQualifiedName": it.name, "Classification": class, "AccountType": kind })
        })),
        "Vendor" if quoted.is_empty() && query.contains("Active") => {
            books.vendors.iter().map(|it| json!({ "Id": it.id, "DisplayName": it.name })).collect()
        }
        "Vendor" | "Customer" | "Class" if !quoted.is_empty() => vec![json!({ "Id": quoted })],
        "Bill" => Vec::from_iter(books.bills.iter().filter(|it| days(query).contains(&it.date)).map(|it| {
            let (amount, detail) = (number(it.amount.decimal()), json!({ "AccountRef": { "value": format!("id{}", it.account) } }));
            let line = json!({ "Amount": amount, "DetailType": "AccountBasedExpenseLineDetail", "AccountBasedExpenseLineDetail": detail });
            json!({ "Id": it.id, "DocNumber": it.number, "TxnDate": it.date, "VendorRef": { "value": it.vendor_id }, "TotalAmt": amount, "Line": [line] })
        })),
        "BillPayment" => Vec::from_iter(books.payments.iter().filter(|it| days(query).contains(&it.date)).map(|it| {
            let line = json!({ "Amount": number(it.amount.decimal()), "LinkedTxn": [{ "TxnId": it.bill, "TxnType": "Bill" }] });
            json!({ "Id": it.id, "TxnDate": it.date, "VendorRef": { "value": it.vendor_id }, "TotalAmt": line["Amount"], "Line": [line] })
        })),
        "JournalEntry" => Vec::from_iter(state.records.iter().enumerate().filter(|it| it.1.reference == quoted).map(|(id, it)| {
            let lines = it.lines.iter().map(|(code, amount, ..)| {
                let side = if amount.is_sign_negative() { "Credit" } else { "Debit" };
                let detail = json!({ "PostingType": side, "AccountRef": { "value": format!("id{code}") } });
                let amount = if it.is_void { 0.into() } else { number(amount.abs()) };
                json!({ "Amount": amount, "DetailType": "JournalEntryLineDetail", "JournalEntryLineDetail": detail })
            });
            json!({ "Id": id.to_string(), "TxnDate": it.date, "Line": lines.collect::<Value>() })
        })),
        _ => Vec::new(),
    };
    let start: usize = query.rsplit(' ').nth(2).unwrap().parse().unwrap();
    let page: Vec<_> = rows.into_iter().skip(start - 1).take(1000).collect();
    json!({ "QueryResponse": if page.is_empty() { json!({}) } else { json!({ entity: page }) } })
}

fn report(state: &State, name: &str, call: &Call) -> Value {
    let days = call.field("start_date").parse().unwrap()..=call.field("end_date").parse().unwrap();
    let sides = |amount: books::Decimal| {
        [true, false].map(|debit| json!({ "value": if amount.is_sign_positive() == debit { amount.abs().to_string() } else { String::new() } }))
    };
    let (mut rows, mut keys) = (Vec::new(), vec!["debt_amt", "credit_amt"]);
    if name == "reports/TrialBalance" {
        keys.insert(0, "account_name");
        for (code, amount) in state.balances(*days.end()) {
            rows.push(json!({ "ColData": [{ "id": format!("id{code}") }, sides(amount)[0], sides(amount)[1]] }));
        }
    } else {
        keys.extend(["tx_date", "txn_type", "doc_num", "name", "memo", "account_name"]);
        for (count, (id, record)) in state.posted().filter(|it| days.contains(&it.1.date)).enumerate() {
            if count == MOST_RECORDS {
                rows.push(json!({ "ColData": [{ "value": "Unable to display more data." }] }));
                break;
            }
            rows.extend(record.lines.iter().enumerate().map(|(at, (code, amount, party, memo))| {
                let date = if at == 0 { record.date.to_string() } else { "0-00-00".into() };
                json!({ "ColData": [
                    sides(*amount)[0], sides(*amount)[1], { "value": date }, { "value": "Journal Entry", "id": id.to_string() },
                    { "value": record.reference }, { "value": party }, { "value": memo }, { "id": format!("id{code}") },
                ]})
            }));
            rows.push(json!({ "Summary": { "ColData": [] } }));
        }
    }
    let columns: Value = keys.iter().map(|key| json!({ "MetaData": [{ "Name": "ColKey", "Value": key }] })).collect();
    json!({ "Columns": { "Column": columns }, "Rows": { "Row": rows } })
}
