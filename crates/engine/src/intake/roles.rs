//! Checks the accounts that the settings name, and finds those that they leave out.

use std::collections::BTreeSet;

use books::AccountClass::{self, Asset, Expense, Income, Liability};
use books::{Problem, Text};

use crate::Books;

/// For each role, the class that its account must have, if any, and the phrases that its name may hold.
const NAMES: &[(&str, Option<AccountClass>, &[&str])] = &[
    ("payables", Some(Liability), &["accounts payable", "trade payables", "trade creditors", "creditors control"]),
    ("receivables", Some(Asset), &["accounts receivable", "trade receivables", "trade debtors", "debtors control"]),
    ("inventory", Some(Asset), &["inventory", "stock"]),
    ("accrued", Some(Liability), &["accrued liabilities", "accrued expenses", "accrued costs", "accruals"]),
    ("prepaid", Some(Asset), &["prepaid", "prepayments"]),
    ("suspense", None, &["suspense", "ask my accountant"]),
    ("bank_fees", Some(Expense), &["bank charges", "bank fees", "bank service"]),
    ("interest", Some(Income), &["interest income", "interest earned", "interest received"]),
    ("rounding", None, &["rounding"]),
    ("price_variance", None, &["price variance"]),
    ("fx", None, &["exchange gain", "exchange difference", "currency gain", "foreign exchange"]),
    (
        "unrealised_fx",
        None,
        &["unrealised exchange", "unrealized exchange", "unrealised currency", "unrealized currency"],
    ),
    ("received_not_billed", Some(Liability), &["not billed", "not invoiced", "accrued purchases", "grni", "gr/ir"]),
];

/// A role that the settings leave out goes to the one account whose name says so. With two such accounts, or
/// none, it stays empty and its drafts are left to a person.
pub(super) fn fill(books: &mut Books, named_accounts: &BTreeSet<Text>) -> Vec<Problem> {
    let mut roles = books.settings.accounts.clone();
    let mut problems = Vec::new();
    let chart = chart(books, named_accounts);
    for (role, account) in roles.each() {
        match account {
            Some(code) if !books.allows_account(code) => problems.push(not_in_chart(&format!("accounts.{role}"), code)),
            Some(_) => {}
            None => *account = by_name(&chart, role),
        }
    }
    let banks = books.settings.bank.iter().filter(|bank| !books.allows_account(&bank.account));
    problems.extend(banks.map(|bank| not_in_chart("bank.account", &bank.account)));
    books.settings.accounts = roles;
    problems
}

/// Code, lower-case name and class of each account. With no chart, a ledger may still use names for accounts.
fn chart<'a>(books: &'a Books, named_accounts: &'a BTreeSet<Text>) -> Vec<(&'a Text, Text, Option<AccountClass>)> {
    if !books.accounts.is_empty() {
        return books.accounts.iter().map(|it| (&it.code, it.name.to_lowercase(), it.class)).collect();
    }
    named_accounts.iter().map(|name| (name, name.to_lowercase(), None)).collect()
}

fn by_name(chart: &[(&Text, Text, Option<AccountClass>)], role: &str) -> Option<Text> {
    let (_, wanted, phrases) = NAMES.iter().find(|(name, ..)| *name == role)?;
    let mut fitting = chart.iter().filter(|(_, name, class)| {
        class.zip(*wanted).is_none_or(|(class, wanted)| class == wanted) && phrases.iter().any(|it| name.contains(it))
    });
    fitting.next().filter(|_| fitting.next().is_none()).map(|(code, ..)| (*code).clone())
}

fn not_in_chart(key: &str, code: &str) -> Problem {
    let message = format!("`{key}` names an account that is not in the chart of accounts");
    Problem::new("tieout.toml", message, "Use a code from the accounts file, or add the account there.").found(code)
}
