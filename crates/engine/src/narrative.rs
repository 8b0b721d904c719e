//! The close in a few paragraphs, written by code from its own figures.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use books::Money;

use crate::coding::Status as CodingStatus;
use crate::payables::listed;
use crate::{Close, Item, Statement, Status};

/// How many bank accounts get a sentence each, and how many open items are quoted.
const ACCOUNTS_TOLD: usize = 8;
const ITEMS_QUOTED: usize = 3;

/// `1 entry`, `2 entries`.
pub fn count(count: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{count} {stem}ies"),
        _ => format!("{count} {noun}{}", if noun.ends_with("ch") { "es" } else { "s" }),
    }
}

impl Close<'_> {
    /// The paragraphs of the month's story. Every figure in them is in the result.
    pub fn narrative(&self) -> Vec<String> {
        let paragraphs =
            [self.on_banks(), self.on_exceptions(), self.on_open_items(), self.on_bills(), self.on_checks()];
        paragraphs.into_iter().filter(|sentences| !sentences.is_empty()).map(|sentences| sentences.join(" ")).collect()
    }

    fn on_banks(&self) -> Vec<String> {
        let mut statements: Vec<_> = self.statements.iter().collect();
        statements.sort_by_key(|statement| statement.difference.is_some_and(Money::is_zero));
        let mut sentences: Vec<_> = statements.iter().take(ACCOUNTS_TOLD).map(|it| self.on_account(it)).collect();
        if let others @ 1.. = statements.len().saturating_sub(ACCOUNTS_TOLD) {
            sentences.push(format!("The statements give the figures of {}.", count(others, "more account")));
        }
        if !statements.is_empty() {
            let timing = count(self.with_status(Status::Reconciling).count(), "timing item");
            sentences
                .push(format!("The month made {} and carries {timing} forward.", count(self.matches().len(), "match")));
        }
        sentences
    }

    fn on_account(&self, it: &Statement) -> String {
        let (title, end) = (self.context.books.account_title(&it.account), self.context.period.last_day());
        let (Some(bank), Some(ledger), Some(difference)) = (it.bank_balance, it.ledger_balance, it.difference) else {
            return format!("The files do not give both balances of {title}, so they were not tied.");
        };
        let verdict = match it.unexplained {
            _ if difference.is_zero() => "the two agree".to_owned(),
            Some(left) if !left.is_zero() => format!("they differ by {difference}, and no draft explains {left}"),
            _ => format!("they differ by {difference}, all of which the drafts explain"),
        };
        format!(
            "On {end}, {title} stood at {bank} in the bank and {ledger} in the ledger; after timing items and accepted entries {verdict}."
        )
    }

    fn on_exceptions(&self) -> Vec<String> {
        let found: Vec<_> = self.items.iter().filter(|item| item.status != Status::Reconciling).collect();
        if found.is_empty() {
            return vec!["The controls that ran found no exception.".into()];
        }
        let outcomes = [
            (Status::Approved, "approved"),
            (Status::Resolved, "resolved by policy or in the ledger"),
            (Status::Rejected, "rejected"),
            (Status::Review, "still to review"),
        ];
        let outcomes = outcomes.map(|(status, words)| (self.with_status(status).count(), words));
        let outcomes: Vec<_> = outcomes.iter().filter(|it| it.0 > 0).map(|(n, words)| format!("{n} {words}")).collect();
        let mut kinds: BTreeMap<&str, Vec<&Item>> = BTreeMap::new();
        found.iter().for_each(|item| kinds.entry(item.finding.kind).or_default().push(item));
        let books = self.context.books;
        let at_risk =
            |items: &[&Item]| Money::total(books.currency(), items.iter().filter_map(|it| it.finding.at_risk(books)));
        let mut kinds: Vec<_> =
            kinds.iter().map(|(kind, items)| (Reverse(at_risk(items)), *kind, items.len())).collect();
        kinds.sort_unstable();
        let kinds =
            kinds.iter().map(|(sum, kind, n)| format!("{} ({}, {})", kind.replace('_', " "), count(*n, "item"), sum.0));
        let mut sentences = vec![
            format!("The controls found {}: {}.", count(found.len(), "exception"), outcomes.join(", ")),
            format!("By amount, the largest kinds are {}.", listed(kinds)),
        ];
        if let due @ 1.. = self.due().len() {
            sentences.push(format!("The ledger does not yet hold {}.", count(due, "accepted entry")));
        }
        sentences
    }

    fn on_open_items(&self) -> Vec<String> {
        let largest = self.with_status(Status::Review).take(ITEMS_QUOTED);
        let mut sentences: Vec<_> =
            largest.map(|it| format!("{}: {}", it.finding.id, it.finding.explanation)).collect();
        if !sentences.is_empty() {
            sentences.insert(0, "The most money waits on these items.".into());
        }
        sentences
    }

    fn on_bills(&self) -> Vec<String> {
        let tie_out = self.analysis.payables.tie_out.iter().map(|it| match it.ledger_balance - it.open_bills {
            gap if gap.is_zero() => format!("Open bills of {} agree with the payables account.", it.open_bills),
            gap => format!(
                "Open bills come to {} and the payables account to {}; the difference of {gap} is itemised.",
                it.open_bills, it.ledger_balance
            ),
        });
        let codings = &self.analysis.codings;
        let coded = codings.iter().filter(|coding| coding.status == CodingStatus::Coded).count();
        let coding = format!("Of {} that asked for an account, {coded} got one.", count(codings.len(), "bill line"));
        tie_out.chain((!codings.is_empty()).then_some(coding)).collect()
    }

    fn on_checks(&self) -> Vec<String> {
        let checks = &self.analysis.checks;
        let idle: Vec<_> = checks.iter().filter(|check| !check.ran).map(|check| &check.label).collect();
        vec![match idle.len() {
            0 => format!("All {} ran.", count(checks.len(), "control")),
            n => format!(
                "{n} of {} could not run, and cannot count as passed: {}.",
                count(checks.len(), "control"),
                listed(idle)
            ),
        }]
    }
}
