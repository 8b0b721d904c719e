//! The classic reconciliation statement of one bank account.

use books::{Currency, Entry, Marker, Money, Text};
use serde::Serialize;

use crate::bank::Balances;
use crate::{Context, Due, Item};

/// A figure that the files do not give is `None`.
#[derive(Clone, Debug, Serialize)]
pub struct Statement {
    pub account: Text,
    pub currency: Currency,
    pub bank_balance: Option<Money>,
    pub deposits_in_transit: Money,
    /// Negative, as it is added to the bank's balance.
    pub outstanding_payments: Money,
    pub ledger_balance: Option<Money>,
    /// Approved and resolved entries that the ledger does not hold yet.
    pub adjustments: Money,
    /// Bank less ledger, after timing items and adjustments.
    pub difference: Option<Money>,
    /// What would be left if every draft were approved.
    pub unexplained: Option<Money>,
    /// Where a balance is missing: the difference that the lines alone make.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference_in_lines: Option<Money>,
}

/// The line of a statement that an item counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    DepositInTransit,
    OutstandingPayment,
    Adjustment,
    /// It is left in the difference.
    Open,
}

/// One cash account in one month.
#[derive(Clone, Copy)]
struct Cash<'a> {
    context: Context<'a>,
    account: &'a str,
    currency: Currency,
}

impl Cash<'_> {
    fn effect(self, entries: &[Entry]) -> Money {
        let this_month = entries.iter().filter(|entry| entry.period <= self.context.period);
        let lines = this_month.flat_map(|entry| &entry.lines).filter(|line| line.account == self.account);
        let amounts = lines.map(|line| line.foreign.unwrap_or(line.amount));
        Money::total(self.currency, amounts.filter(|amount| amount.currency() == self.currency))
    }

    fn gap(self, item: &Item) -> Money {
        Money::total(self.currency, item.gaps().iter().filter(|(code, _)| code == self.account).map(|it| it.1))
    }

    fn is_unbooked(self, marker: Marker) -> bool {
        self.context.books.lines_marked(marker).all(|line| line.date > self.context.period.last_day())
    }

    fn bearing(self, item: &Item) -> (Bearing, Money) {
        let (gap, is_timing) = (self.gap(item), item.finding.bank.as_ref().is_some_and(|facts| facts.is_timing));
        match is_timing {
            _ if item.is_accepted() && self.is_unbooked(item.marker) => {
                (Bearing::Adjustment, self.effect(&item.entries))
            }
            true if gap.is_negative() => (Bearing::DepositInTransit, -gap),
            true => (Bearing::OutstandingPayment, -gap),
            false => (Bearing::Open, gap),
        }
    }
}

impl Statement {
    /// Where `item` counts in this statement, and with how much.
    pub fn bearing(&self, context: Context, item: &Item) -> (Bearing, Money) {
        Cash { context, account: &self.account, currency: self.currency }.bearing(item)
    }

    pub(crate) fn new(context: Context, balances: &Balances, items: &[Item], undone: &[Due]) -> Self {
        let (account, zero) = (&balances.account, Money::zero(balances.currency));
        let cash = Cash { context, account, currency: balances.currency };
        let (mut deposits, mut payments, mut adjustments, mut drafts, mut in_lines) = (zero, zero, zero, zero, zero);
        for item in items {
            match cash.bearing(item) {
                (Bearing::DepositInTransit, amount) => deposits += amount,
                (Bearing::OutstandingPayment, amount) => payments += amount,
                (Bearing::Adjustment, amount) => adjustments += amount,
                (Bearing::Open, _) if item.is_accepted() => {}
                (Bearing::Open, _) => drafts += cash.effect(&item.entries),
            }
            in_lines += cash.gap(item);
        }
        for due in undone.iter().filter(|due| cash.is_unbooked(due.marker)) {
            let reversal = cash.effect(std::slice::from_ref(&due.entry));
            (adjustments, in_lines) = (adjustments + reversal, in_lines + reversal);
        }
        let allowed_for = deposits + payments - adjustments;
        let difference = balances.bank.zip(balances.ledger).map(|(bank, ledger)| bank - ledger + allowed_for);
        Self {
            account: account.clone(),
            currency: balances.currency,
            bank_balance: balances.bank,
            deposits_in_transit: deposits,
            outstanding_payments: payments,
            ledger_balance: balances.ledger,
            adjustments,
            difference,
            unexplained: difference.map(|difference| difference - drafts),
            difference_in_lines: (difference.is_none() && balances.is_reconciled).then_some(in_lines + allowed_for),
        }
    }
}
