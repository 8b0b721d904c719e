//! Making a rule of an approval, and showing beforehand what it would have done.

use books::event::Rule;
use books::{Date, Decimal, Entry, ItemId, Money, Period};
use engine::{Close, Item, Standing, Status};
use serde::Serialize;

use crate::error::refuse;
use crate::{Approve, Company, Result, draft};

/// How many of the latest closed months a preview looks through.
const MONTHS_PREVIEWED: usize = 12;

#[derive(Clone, Debug, Serialize)]
pub struct RulePreview {
    pub rule: Rule,
    /// The other items of the rule's kind and wording, latest month first.
    pub items: Vec<Previewed>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Previewed {
    pub item: ItemId,
    pub period: Period,
    pub date: Date,
    pub amount: Money,
    pub status: Status,
    /// False where the amount is over the cap or the item carries a warning, so that it would still have asked.
    pub would_resolve: bool,
    /// A person rejected it, or accepted it with another account than the rule's.
    pub decided_otherwise: bool,
}

impl Company {
    /// The rule that `approve` would make of `item`, and what it would have done. Nothing is stored.
    pub fn preview_rule(&mut self, period: Option<Period>, item: ItemId, approve: &Approve) -> Result<RulePreview> {
        let number = self.decisions().rules_made + 1;
        let mut made = self.each_item(period, &[item], |close, item| {
            let entries = draft::entries(close, item, approve.edit.as_ref())?;
            rule(close, item, &entries, approve.remember.flatten(), number)
        })?;
        let (rule, mut months) = (made.remove(0), self.periods());
        months.sort_unstable_by(|a, b| b.cmp(a));
        let (mut items, mut seen) = (Vec::new(), std::collections::HashSet::from([item]));
        for month in months.into_iter().take(MONTHS_PREVIEWED) {
            let close = self.result(month)?;
            let alike = close.items.iter().filter(|it| {
                let signature = it.finding.bank.as_ref().and_then(|facts| facts.signature.as_ref());
                it.finding.kind == rule.kind && signature == Some(&rule.signature) && seen.insert(it.finding.id)
            });
            items.extend(alike.map(|it| previewed(&rule, month, it)));
        }
        Ok(RulePreview { rule, items })
    }
}

fn previewed(rule: &Rule, period: Period, item: &Item) -> Previewed {
    let finding = item.finding;
    let warns = finding.flagged || matches!(finding.standing, Standing::Doubtful | Standing::Incomplete);
    let elsewhere = item.entries.first().is_some_and(|entry| entry.lines.iter().all(|it| it.account != rule.account));
    Previewed {
        item: finding.id,
        period,
        date: finding.date,
        amount: finding.amount,
        status: item.status,
        would_resolve: !warns && finding.amount.decimal() <= rule.cap,
        decided_otherwise: item.status == Status::Rejected || item.is_accepted() && elsewhere,
    }
}

pub(crate) fn rule(close: &Close, item: &Item, entries: &[Entry], cap: Option<Decimal>, number: u32) -> Result<Rule> {
    let (finding, id) = (item.finding, item.finding.id);
    let signature = finding.bank.as_ref().and_then(|facts| facts.signature.clone());
    let Some(signature) = signature.filter(|it| !finding.flagged && it.pattern.len() + it.party.len() > 0) else {
        refuse!(
            "no rule is made from an unidentified, duplicate, flagged or doubtful row, so {id} cannot be remembered"
        );
    };
    let others: Vec<_> =
        entries.iter().flat_map(|entry| &entry.lines).filter(|line| line.account != signature.cash_account).collect();
    let [other] = others.as_slice() else {
        refuse!("a rule needs an entry with one account against the cash line, and {id} has {}", others.len())
    };
    let cap = cap.unwrap_or(finding.amount.decimal());
    if item.approvers_needed > 1 || cap > close.context.books.settings.policy.materiality {
        refuse!("a rule cannot cover amounts above materiality, which take two people each time");
    }
    Ok(Rule {
        number,
        from_item: id,
        since: close.context.period,
        kind: finding.kind.into(),
        signature,
        cap,
        account: other.account.clone(),
    })
}
