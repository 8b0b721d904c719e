//! The classic reconciliation statement of one bank account.

use books::{Currency, Entry, Money, Text};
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

impl Statement {
    pub(crate) fn new(context: Context, balances: &Balances, items: &[Item], undone: &[Due]) -> Self {
        let (account, zero) = (&balances.account, Money::zero(balances.currency));
        let effect = |entries: &[Entry]| {
            let this_month = entries.iter().filter(|entry| entry.period <= context.period);
            let lines = this_month.flat_map(|entry| &entry.lines).filter(|line| line.account == *account);
            let amounts = lines.map(|line| line.foreign.unwrap_or(line.amount));
            Money::total(balances.currency, amounts.filter(|amount| amount.currency() == balances.currency))
        };
        let is_unbooked = |marker| context.books.lines_marked(marker).all(|line| line.date > context.period.last_day());
        let (mut deposits, mut payments, mut adjustments, mut drafts, mut in_lines) = (zero, zero, zero, zero, zero);
        for item in items {
            let gap =
                Money::total(balances.currency, item.gaps().iter().filter(|(code, _)| code == account).map(|it| it.1));
            let is_timing = item.finding.bank.as_ref().is_some_and(|facts| facts.is_timing);
            if item.is_accepted() && is_unbooked(item.marker) {
                adjustments += effect(&item.entries);
            } else if is_timing {
                *if gap.is_negative() { &mut deposits } else { &mut payments } -= gap;
            } else if !item.is_accepted() {
                drafts += effect(&item.entries);
            }
            in_lines += gap;
        }
        for due in undone.iter().filter(|due| is_unbooked(due.marker)) {
            let reversal = effect(std::slice::from_ref(&due.entry));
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
