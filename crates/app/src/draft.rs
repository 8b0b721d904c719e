//! A person's changes to a draft, and what any entry must satisfy.

use books::{Decimal, Entry, EntryLine, Money, Text};
use engine::{Books, Close, Item};

use crate::error::refuse;
use crate::{Error, Result};

/// A person's change to a draft.
#[derive(Clone, Debug)]
pub enum Edit {
    /// This account takes the other side of the cash line.
    Account(Text),
    /// The whole entry; a debit is positive.
    Lines(Vec<(Text, Decimal)>),
}

/// The entries that an approval would be of, checked.
pub(crate) fn entries(close: &Close, item: &Item, edit: Option<&Edit>) -> Result<Vec<Entry>> {
    let entries = edit.map_or_else(|| Ok(item.entries.to_vec()), |edit| edited(close, item, edit))?;
    check(close.context.books, item, &entries)?;
    Ok(entries)
}

/// The item's entries with the edit made. A reversal follows the entry that it reverses.
fn edited(close: &Close, item: &Item, edit: &Edit) -> Result<Vec<Entry>> {
    let (books, id) = (close.context.books, item.finding.id);
    let gaps = item.gaps().iter().filter(|(_, gap)| !gap.is_zero());
    let cash = gaps.map(|(account, gap)| books.cash_line(account, *gap, item.finding.date).map_err(Error::Refused));
    let cash = cash.collect::<Result<Vec<_>>>()?;
    let line = |(account, amount): &(Text, Decimal)| {
        let Some(amount) = Money::exact(*amount, books.currency()) else {
            refuse!("{amount} has more decimals than {} has", books.currency())
        };
        let same = cash.iter().find(|line| line.account == *account && line.amount == amount);
        Ok(same.cloned().unwrap_or_else(|| EntryLine::new(account, amount)))
    };
    let lines = match (edit, cash.as_slice()) {
        (Edit::Lines(lines), _) => lines.iter().map(line).collect::<Result<_>>()?,
        (Edit::Account(account), [cash]) => vec![cash.clone(), EntryLine::new(account, -cash.amount)],
        (Edit::Account(_), _) => {
            refuse!("{id} has no single cash line to set an account against. Give the entry's lines")
        }
    };
    let entry = Entry { period: item.entries.first().map_or(close.context.period, |draft| draft.period), lines };
    match item.entries.as_ref() {
        [] | [_] => Ok(vec![entry]),
        [draft, later] if *later == draft.reversed_in(later.period) => {
            Ok(vec![entry.clone(), entry.reversed_in(later.period)])
        }
        _ => refuse!("{id} is a schedule, which cannot be edited here. Reject it and book it by hand"),
    }
}

/// An entry must balance, use known accounts, and move a bank item's cash by exactly its difference.
fn check(books: &Books, item: &Item, entries: &[Entry]) -> Result<()> {
    let id = item.finding.id;
    if item.finding.kind == "statement_gap" {
        refuse!("{id} is a gap in the statements, and a gap is never plugged. {}", item.finding.remedy);
    }
    for entry in entries {
        if !entry.balances() || entry.lines.iter().any(|line| line.amount.is_zero()) {
            let total = Money::total(books.currency(), entry.lines.iter().map(|line| line.amount));
            refuse!("the entry for {id} must balance and have no empty line; its lines add up to {total}");
        }
        if let Some(line) = entry.lines.iter().find(|line| !books.allows_account(&line.account)) {
            refuse!("account `{}` is not in the chart of accounts", line.account);
        }
    }
    for (account, gap) in item.gaps() {
        let lines = entries.iter().flat_map(|entry| &entry.lines).filter(|line| line.account == *account);
        let moved: i128 = lines
            .map(|line| line.foreign.unwrap_or(line.amount))
            .filter(|it| it.currency() == gap.currency())
            .map(Money::minor)
            .sum();
        if moved != gap.minor() {
            refuse!(
                hint "--account CODE writes both lines", "the entry for {id} must move account {account} by {gap}, against an account of your choice"
            );
        }
    }
    Ok(())
}
