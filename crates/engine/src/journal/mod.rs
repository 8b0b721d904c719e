//! Journal review: entries balance, accounts exist, exports agree, and nobody posts to a control account by hand.

mod balanced;
mod exports_agree;
mod known_accounts;
mod manual;

use std::hash::Hash;

use books::{Money, Period, Text};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::payables::has_word;
use crate::{Books, Context, Control, Finding, Outcome};
pub(crate) use manual::ManualEntries;

/// How many lines of one entry are read to learn what it is.
pub(crate) const ENTRY_LINES_READ: usize = 64;

type Listed = (&'static Control, fn(&Books, Period) -> Result<Vec<Finding>, String>);

const CONTROLS: &[Listed] = &[
    (&balanced::CONTROL, balanced::check),
    (&known_accounts::CONTROL, known_accounts::check),
    (&manual::CONTROL, manual::check),
    (&exports_agree::CONTROL, exports_agree::check),
];

/// Every control of this module.
pub fn controls() -> impl Iterator<Item = &'static Control> {
    CONTROLS.iter().map(|(control, _)| *control)
}

pub fn review(Context { books, period, .. }: Context) -> Outcome {
    let outcomes = CONTROLS.par_iter().map(|(control, check)| Outcome::of(control, books, || check(books, period)));
    outcomes.collect::<Vec<_>>().into_iter().collect()
}

/// The other accounts in the entry of ledger line `line`.
pub(crate) fn accounts_beside(books: &Books, line: u32) -> impl Iterator<Item = &Text> {
    lines_beside(books, line).map(|other| &other.account)
}

/// The one of them with the largest amount.
pub(crate) fn main_account_beside(books: &Books, line: u32) -> Option<&Text> {
    lines_beside(books, line).max_by_key(|other| (other.amount.abs(), &other.account)).map(|other| &other.account)
}

fn lines_beside(books: &Books, line: u32) -> impl Iterator<Item = &books::LedgerLine> {
    let entry = books.entry_of(line).iter().take(ENTRY_LINES_READ).map(|&other| &books.ledger[other as usize]);
    entry.filter(move |other| other.account != books.ledger[line as usize].account)
}

/// Whether an account has statements, is named as a bank account in the settings, or is called one in the chart.
pub(crate) fn is_cash(books: &Books, code: &str) -> bool {
    let is_called_one = |account: &books::Account| {
        account.class.is_none_or(|class| class == books::AccountClass::Asset)
            && has_word(&account.name, &["bank", "cash", "checking", "chequing", "savings"])
    };
    books.cash_accounts.iter().any(|account| account.code == code)
        || books.settings.bank.iter().any(|bank| bank.account == code)
        || books.account(code).is_some_and(is_called_one)
}

pub(crate) fn moves_cash(books: &Books, line: u32) -> bool {
    accounts_beside(books, line).any(|account| is_cash(books, account))
}

/// Pairs each amount with a later opposite one under the same key. Rows come oldest first; each partner maps to the other.
pub(crate) fn cancelling<K: Hash + Eq + Copy>(rows: impl Iterator<Item = (u32, K, Money)>) -> FxHashMap<u32, u32> {
    let (mut waiting, mut partners) = (FxHashMap::<(K, Money), Vec<u32>>::default(), FxHashMap::default());
    for (at, key, amount) in rows {
        match waiting.get_mut(&(key, -amount)).and_then(Vec::pop) {
            Some(earlier) => partners.extend([(earlier, at), (at, earlier)]),
            None => waiting.entry((key, amount)).or_default().push(at),
        }
    }
    partners
}

/// Of findings that come oldest first, each with a key and a signed amount: those that nothing has taken back, and
/// as settled those from an earlier month that this month took back.
fn net_of_reversals<K: Hash + Eq + Copy>(
    books: &Books,
    period: Period,
    found: Vec<(K, Money, Finding)>,
) -> Vec<Finding> {
    let partners = cancelling(found.iter().zip(0..).map(|((key, amount, _), at)| (at, *key, *amount)));
    let firsts: Vec<_> = found.iter().map(|(.., finding)| (finding.date, finding.records[0])).collect();
    let findings = found.into_iter().zip(0..).filter_map(|((.., mut finding), at)| {
        if let Some(&(date, reversal)) = partners.get(&at).map(|partner| &firsts[*partner as usize]) {
            if !period.contains(date) || period.contains(finding.date) {
                return None;
            }
            finding.standing = crate::Standing::Settled(format!("{} takes it back on {date}.", books.name(reversal)));
            finding.supporting.push(reversal);
        }
        Some(finding)
    });
    findings.collect()
}
