//! Payables and receivables are posted from their subledgers, never by hand.

use std::collections::BTreeSet;

use books::{Date, LedgerLine, Part, Period, Text};

use rayon::prelude::*;

use super::moves_cash;
use crate::payables::has_word;
use crate::{Books, Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "manual_entries", label: "GL-03", needs: &[Part::Ledger] };

/// Totals in this many months are routine.
const SUMMARISED_MONTHS: usize = 3;

/// Exports do not say which entries are manual. A subledger names the party on its lines, so where most of an
/// account's lines do, one that names nobody and moves no cash was posted by hand.
pub(crate) struct ManualEntries<'a> {
    books: &'a Books,
    /// The control accounts on which manual lines can be told.
    accounts: Vec<&'a Text>,
    /// Each account and side (debit or not) that another system posts as a total with no party, month after month.
    summarised: Vec<(&'a Text, bool)>,
    /// The opening balances stand on the ledger's first day.
    first_day: Date,
}

impl<'a> ManualEntries<'a> {
    pub fn of(books: &'a Books, period: Period) -> Self {
        let (roles, end) = (&books.settings.accounts, period.last_day());
        let lines = || books.ledger.par_iter().zip(0..books.ledger.len() as u32).filter(|(line, _)| line.date <= end);
        let is_control = |line: &LedgerLine| {
            [&roles.payables, &roles.receivables].iter().any(|it| it.as_ref() == Some(&line.account))
        };
        // Few lines name nobody, and the others need counting only where those could outnumber them.
        let unnamed: Vec<_> =
            lines().filter(|(line, _)| line.party.is_empty() && is_control(line) && line.marker().is_none()).collect();
        let is_outnumbered = |unnamed: usize, counts: &(dyn Fn(&LedgerLine, u32) -> bool + Sync)| {
            let named =
                lines().filter(|(line, at)| !line.party.is_empty() && counts(line, *at) && line.marker().is_none());
            unnamed == 0 || named.take_any(unnamed).count() == unnamed
        };
        let names_parties = |account: &&Text| {
            is_outnumbered(unnamed.iter().filter(|(line, _)| line.account == **account).count(), &|line, _| {
                line.account == **account
            })
        };
        let accounts: Vec<_> = roles.payables.iter().chain(&roles.receivables).filter(names_parties).collect();
        let is_summarised = |&(account, is_debit): &(&Text, bool)| {
            let counts = |line: &LedgerLine, at| {
                line.account == *account && line.amount.is_positive() == is_debit && !moves_cash(books, at)
            };
            let months: Vec<_> =
                unnamed.iter().filter(|(line, at)| counts(line, *at)).map(|(line, _)| Period::of(line.date)).collect();
            BTreeSet::from_iter(&months).len() >= SUMMARISED_MONTHS && !is_outnumbered(months.len(), &counts)
        };
        let sides = [(&roles.payables, false), (&roles.receivables, true)].into_iter();
        let summarised =
            sides.filter_map(|(account, is_debit)| Some((account.as_ref()?, is_debit))).filter(is_summarised).collect();
        let first_day = books.ledger.par_iter().map(|line| line.date).min().unwrap_or_default();
        Self { books, accounts, summarised, first_day }
    }

    pub fn holds(&self, at: u32) -> bool {
        let (books, line) = (self.books, &self.books.ledger[at as usize]);
        let roles = &books.settings.accounts;
        let revalues = || {
            super::accounts_beside(books, at)
                .any(|it| [&roles.fx, &roles.unrealised_fx].iter().any(|fx| fx.as_ref() == Some(it)))
        };
        let opens = || line.date == self.first_day && super::accounts_beside(books, at).any(|it| is_equity(books, it));
        let is_total = || self.summarised.contains(&(&line.account, line.amount.is_positive()));
        self.accounts.contains(&&line.account)
            && !line.amount.is_zero()
            && (says_so(line)
                || (line.party.is_empty() && !is_total() && !moves_cash(books, at) && !revalues() && !opens()))
            && line.marker().is_none()
    }
}

fn is_equity(books: &Books, code: &str) -> bool {
    books.account(code).is_none_or(|account| account.class.is_none_or(|class| class == books::AccountClass::Equity))
}

/// `Manual adjustment` does, and a bill for a training manual does not.
fn says_so(line: &LedgerLine) -> bool {
    has_word(&line.memo, &["manual"])
        && has_word(&line.memo, &["adj", "adjustment", "correction", "entry", "je", "journal"])
}

/// Reviews the months since the first statement, bill or payment. Earlier ones are history, closed elsewhere.
pub fn check(books: &Books, period: Period) -> Result<Vec<Finding>, String> {
    let manual = ManualEntries::of(books, period);
    if manual.accounts.is_empty() {
        return Err("no payables or receivables account is known whose lines name their parties".into());
    }
    let dates = books.bank.iter().map(|it| it.date).chain(books.bills.iter().map(|it| it.date));
    let start = dates.chain(books.payments.iter().map(|it| it.date)).min().map_or(period, Period::of).min(period);
    let reviewed = start.first_day()..=period.last_day();
    let lines = books
        .ledger
        .par_iter()
        .zip(0..books.ledger.len() as u32)
        .filter(|(line, at)| reviewed.contains(&line.date) && manual.holds(*at));
    let mut lines: Vec<(&LedgerLine, u32)> = lines.collect();
    lines.sort_by_key(|(line, _)| (line.date, &line.entry, &line.account, &line.id));
    let same_entry = |a: &LedgerLine, b: &LedgerLine| {
        !a.entry.is_empty() && (a.date, &a.entry, &a.account) == (b.date, &b.entry, &b.account)
    };
    let found = lines.chunk_by(|a, b| same_entry(a.0, b.0)).map(|lines| {
        let (first, at) = lines[0];
        let amount = books::Money::total(books.currency(), lines.iter().map(|(line, _)| line.amount));
        let others = books.entry_of(at).iter().take(super::ENTRY_LINES_READ);
        let finding = Finding {
            explanation: format!(
                "{} on {} {} {} with {} by hand, so no bill or invoice will carry it.",
                if first.entry.is_empty() { &first.id } else { &first.entry },
                first.date,
                if amount.is_negative() { "credits" } else { "debits" },
                books.account_title(&first.account),
                amount.abs(),
            ),
            remedy: "Ask who posted it and why. Reverse it and post through the subledger, or approve to accept it."
                .into(),
            records: lines.iter().map(|(_, at)| Record::Ledger(*at)).collect(),
            supporting: others
                .filter(|&&it| books.ledger[it as usize].account != first.account)
                .copied()
                .map(Record::Ledger)
                .collect(),
            standing: Standing::Doubtful,
            ..Finding::new(&CONTROL, "manual_entry", &first.id, first.date, amount)
        };
        (&first.account, amount, finding)
    });
    Ok(super::net_of_reversals(books, period, found.collect()))
}
