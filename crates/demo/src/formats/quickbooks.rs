//! QuickBooks Online's General Ledger report: lines by account, signed by the account's normal side.

use std::collections::{BTreeMap, BTreeSet};

use books::{Account, AccountClass, LedgerLine, Money, Period, Records};

const HEADINGS: [&str; 10] = [
    "",
    "Transaction date",
    "Transaction type",
    "Num",
    "Name",
    "Memo/Description",
    "Class",
    "Split",
    "Amount",
    "Balance",
];

/// The report for the months `from` through `to`, as CSV. Accounts go by name alone.
pub fn general_ledger(company: &str, records: &Records, from: Period, to: Period) -> Vec<u8> {
    let names: BTreeMap<_, _> = records.accounts.iter().map(|account| (&account.code, account.name.as_str())).collect();
    let mut entries = BTreeMap::<_, BTreeSet<_>>::new();
    for line in &records.ledger {
        entries.entry(&line.entry).or_default().extend(names.get(&line.account).copied());
    }
    let span = format!("{} - {}", from.first_day().strftime("%B %-d, %Y"), to.last_day().strftime("%B %-d, %Y"));
    let mut rows =
        vec![label("General Ledger", "", ""), label(company, "", ""), label(&span, "", ""), HEADINGS.map(String::from)];
    for account in &records.accounts {
        let posted = records.ledger.iter().filter(|line| line.account == account.code && Period::of(line.date) <= to);
        let (before, lines): (Vec<_>, Vec<_>) = posted.partition(|line| Period::of(line.date) < from);
        let split = |line: &LedgerLine| {
            let others: Vec<_> = entries[&line.entry].iter().filter(|name| **name != account.name).collect();
            if let [only] = others[..] { only.to_string() } else { "-Split-".into() }
        };
        section(account, &before, &lines, split, &mut rows);
    }
    rows.push(label("Accrual Basis", "", ""));
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.write_record(row)).expect("writing to memory cannot fail");
    writer.into_inner().expect("writing to memory cannot fail")
}

fn section(
    account: &Account,
    before: &[&LedgerLine],
    lines: &[&LedgerLine],
    split: impl Fn(&LedgerLine) -> String,
    rows: &mut Vec<[String; 10]>,
) {
    let Some(currency) = before.iter().chain(lines).map(|line| line.amount.currency()).next() else { return };
    let grows_by_debits = matches!(account.class, Some(AccountClass::Asset | AccountClass::Expense));
    let signed = |line: &&LedgerLine| if grows_by_debits { line.amount } else { -line.amount };
    let opening = Money::total(currency, before.iter().map(signed));
    rows.push(label(&account.name, "", ""));
    if !opening.is_zero() {
        rows.push(label("", "", &opening.to_string()));
        rows.last_mut().expect("a row was just added")[1] = "Beginning Balance".into();
    }
    let mut balance = opening;
    for line in lines {
        balance += signed(line);
        let (day, split) = (line.date.strftime("%m/%d/%Y").to_string(), split(line));
        let (amount, balance) = (signed(line).to_string(), balance.to_string());
        let cells = [
            "",
            &day,
            "Journal Entry",
            &line.reference,
            &line.party,
            &line.memo,
            &line.department,
            &split,
            &amount,
            &balance,
        ];
        rows.push(cells.map(String::from));
    }
    rows.push(label(&format!("Total for {}", account.name), &(balance - opening).to_string(), ""));
}

fn label(text: &str, amount: &str, balance: &str) -> [String; 10] {
    [text, "", "", "", "", "", "", "", amount, balance].map(String::from)
}
