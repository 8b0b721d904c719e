//! Drafts an accrual with its reversal.

use std::collections::BTreeMap;

use books::{BillLine, Currency, Date, Entry, EntryLine, Money, Text};

use super::offsets::Offsets;
use super::subledger::{Subledger, Supplier};
use crate::coding::cutoff;
use crate::{Finding, Record, Standing};

/// A cost in the company's currency, with its account where that is known.
pub struct Cost<'a> {
    pub account: Option<&'a Text>,
    pub department: &'a str,
    pub amount: Money,
}

pub struct Accruals<'s, 'a> {
    subledger: &'s Subledger<'a>,
    account: Option<&'a Text>,
    /// What people credited to the accrued account this month, by supplier.
    by_hand: Offsets<u32>,
}

impl<'s, 'a> Accruals<'s, 'a> {
    pub fn to(account: Option<&'a Text>, subledger: &'s Subledger<'a>) -> Self {
        let lines = subledger.books.ledger.iter().zip(0..).filter(|(line, _)| {
            Some(&line.account) == account && line.amount.is_negative() && subledger.period.contains(line.date)
        });
        let by_hand = lines.filter(|(line, _)| line.marker().is_none());
        let by_hand = by_hand.map(|(line, at)| (subledger.suppliers.find("", &line.party), line.amount, line.date, at));
        Self { subledger, account, by_hand: by_hand.collect() }
    }

    /// Gives the finding its entries and remedy.
    pub fn draft(&mut self, mut finding: Finding, supplier: Supplier, costs: &[Cost]) -> Finding {
        let Subledger { books, period, .. } = *self.subledger;
        if let Some(line) = self.by_hand.take(supplier, finding.amount, period.first_day()).map(Record::Ledger) {
            finding.supporting.push(line);
            finding.standing = Standing::Settled(format!("The ledger already accrues it in {}.", books.name(line)));
        } else if let Some(entry) = self.entry(costs) {
            finding.remedy = format!("Approve the accrual. It reverses in {}.", period.plus(1));
            finding.entries = with_reversal(entry);
        } else {
            finding.standing = Standing::Incomplete;
            finding.remedy = match self.account {
                Some(_) => "Write the accrual: the files do not say which account the cost belongs in.".into(),
                None => "Set `accounts.accrued` in tieout.toml to get a draft, or write the accrual.".into(),
            };
        }
        finding
    }

    /// For costs in `currency` that cannot be converted.
    pub fn lacking_rate(&self, finding: Finding, currency: Currency) -> Finding {
        let remedy = format!("Add a {currency} rate for {} to get a draft.", self.subledger.period.last_day());
        Finding { standing: Standing::Incomplete, remedy, ..finding }
    }

    fn entry(&self, costs: &[Cost]) -> Option<Entry> {
        let mut debits: BTreeMap<(&str, &str), Money> = BTreeMap::new();
        for cost in costs {
            let account = cost.account.filter(|account| self.subledger.books.allows_account(account))?;
            *debits.entry((account, cost.department)).or_insert(self.subledger.zero()) += cost.amount;
        }
        let credit =
            EntryLine::new(self.account?, -Money::total(self.subledger.books.currency(), debits.values().copied()));
        let debit = |((account, department), amount): ((&str, &str), Money)| EntryLine {
            department: department.into(),
            ..EntryLine::new(account, amount)
        };
        Some(Entry { period: self.subledger.period, lines: debits.into_iter().map(debit).chain([credit]).collect() })
    }
}

/// The first and last day that a line is for, as the cutoff reads them. The text of goods on an order, or of what is
/// no expense, does not count.
pub fn service(subledger: &Subledger, line: &BillLine) -> Option<(Date, Date)> {
    let is_spread = line.order.is_empty() && cutoff::may_be_expense(subledger.books, &line.account);
    let read = is_spread.then(|| subledger.rulings.service(line).ok()?).flatten();
    read.or(line.service_start.or(line.service_end).zip(line.service_end.or(line.service_start)))
}

pub fn with_reversal(entry: Entry) -> Vec<Entry> {
    let reversal = entry.reversed_in(entry.period.plus(1));
    vec![entry, reversal]
}
