//! Books of a few lines, written in a shorthand, and results in another.

use books::Decimal;
use serde_json::Value;

use crate::folder::{Folder, id};

pub const SETTINGS: &str =
    "company = 'Made-up Ltd'\ncurrency = 'USD'\n[[bank]]\naccount = '110'\nfiles = 'bank/main*'\n";
const CHART: &str = "code,name,type
110,Main Account,asset
111,Savings,asset
120,Accounts Receivable,asset
199,Suspense,asset
200,Accounts Payable,liability
220,Sales Tax,liability
300,Capital,equity
400,Sales,income
490,Interest Income,income
610,Repairs,expense
690,Bank Charges,expense
699,Rounding,expense
";
pub const OPENING: i32 = 90_000;

fn fields<const N: usize>(line: &str) -> [&str; N] {
    let mut fields = line.split('|').map(str::trim);
    std::array::from_fn(|_| fields.next().unwrap_or(""))
}

fn date(short: &str) -> String {
    if short.starts_with("12") { format!("2025-{short}") } else { format!("2026-{short}") }
}

/// Each line is `id | month-day | amount | description`.
pub fn statement(opening: Decimal, lines: &str) -> String {
    let mut balance = opening;
    let rows = lines.trim().lines().map(fields).map(|[id, day, amount, text]| {
        balance += amount.parse::<Decimal>().unwrap();
        format!("{id},{},\"{text}\",{amount},{balance}\n", date(day))
    });
    "id,date,description,amount,balance\n".to_owned() + &rows.collect::<String>()
}

/// Each line is `id | month-day | amount | party | reference | memo | other account`, and makes one entry.
pub fn ledger(lines: &str) -> String {
    let rows = lines.trim().lines().map(fields).map(|[id, day, amount, party, reference, memo, other]| {
        let (debit, credit) = amount.strip_prefix('-').map_or((amount, ""), |size| ("", size));
        let other = if !other.is_empty() {
            other
        } else if debit.is_empty() {
            "610"
        } else {
            "400"
        };
        let (entry, rest) = (format!("J{id},{}", date(day)), format!("{party},{reference},{memo}"));
        format!("{id},{entry},110,{debit},{credit},{rest}\n{id}x,{entry},{other},{credit},{debit},{rest}\n")
    });
    "id,entry,date,account,debit,credit,party,reference,memo\n".to_owned() + &rows.collect::<String>()
}

pub fn books(bank_lines: &str, ledger_lines: &str) -> Folder {
    let folder = Folder::new();
    folder.write("tieout.toml", SETTINGS);
    folder.write("accounts.csv", CHART);
    folder.write("ledger/opening.csv", ledger(&format!("L0 | 12-01 | {OPENING} | | | Capital paid in | 300")));
    folder.write("ledger/year.csv", ledger(ledger_lines));
    folder.write("bank/main.csv", statement(OPENING.into(), bank_lines));
    folder
}

fn names(list: &Value) -> String {
    list.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// Each match as `B1 = L1 L2` and each bank item as `kind status B2`, sorted.
pub fn outline(result: &Value) -> Vec<String> {
    let matches = result["matches"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} = {}", names(&it["bank"]), names(&it["ledger"])));
    let items =
        result["items"].as_array().unwrap().iter().filter(|it| it["control"].as_str().unwrap().starts_with("BANK"));
    let items = items.map(|it| {
        format!("{} {} {}", it["kind"].as_str().unwrap(), it["status"].as_str().unwrap(), names(&it["records"]))
    });
    let mut lines: Vec<_> = matches.chain(items).map(|line| line.trim().to_owned()).collect();
    lines.sort();
    lines
}

/// January's outline. Whatever is open, the drafts must explain the whole difference.
#[track_caller]
pub fn january(bank_lines: &str, ledger_lines: &str) -> Vec<String> {
    let result = books(bank_lines, ledger_lines).close("2026-01");
    assert_eq!(result["statements"][0]["unexplained"], "0.00");
    outline(&result)
}

#[track_caller]
pub fn item_of<'a>(result: &'a Value, record: &str) -> &'a Value {
    let mut items = result["items"].as_array().unwrap().iter();
    items.find(|item| item["records"].as_array().unwrap().iter().any(|name| name == record)).unwrap()
}

#[track_caller]
pub fn id_of(folder: &Folder, period: &str, record: &str) -> String {
    id(item_of(&folder.close(period), record)).to_owned()
}

/// An item's entry as `690 25.00, 110 -25.00`.
pub fn entry(item: &Value) -> String {
    let line = |line: &Value| format!("{} {}", line["account"].as_str().unwrap(), line["amount"].as_str().unwrap());
    item["entry"].as_array().unwrap().iter().map(line).collect::<Vec<_>>().join(", ")
}
