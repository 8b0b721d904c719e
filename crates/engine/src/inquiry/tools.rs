//! What an investigator may call. Every tool only reads.

use books::models::{Tool, ToolCall};
use books::{Entry, EntryLine, day_number};
use serde::Deserialize;
use serde_json::{Value, json};

use super::case::Case;
use super::object;
use crate::Record;
use crate::coding::words::words;

const MOST_ROWS: usize = 6;
const MOST_LISTED: usize = 30;

#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
enum Request {
    SearchBank { words: String, same_amount: bool },
    SearchLedger { words: String, same_amount: bool },
    GetPolicy {},
    ListAccounts { words: String },
    FindRules { words: String },
    ProposeEntry { debit: String, credit: String },
}

pub fn offered() -> Vec<Tool> {
    let (search, by_words) = (json!({ "words": "string", "same_amount": "boolean" }), json!({ "words": "string" }));
    let tools = [
        ("search_bank", "Bank lines with these words, optionally of the item's amount", search.clone()),
        ("search_ledger", "Ledger lines with these words, optionally of the item's amount", search),
        ("get_policy", "The company's limits and standard accounts", json!({})),
        ("list_accounts", "Accounts with these words", by_words.clone()),
        ("find_rules", "Rules with these words", by_words),
        (
            "propose_entry",
            "Name account codes for an entry other than the draft",
            json!({ "debit": "string", "credit": "string" }),
        ),
    ];
    tools.map(|(name, description, properties)| Tool { name, description, parameters: object(properties) }).into()
}

impl Case<'_> {
    /// The call's result, masked. An entry that it proposes is left in `proposed`.
    pub fn run(&mut self, call: &ToolCall, proposed: &mut Option<Entry>) -> String {
        let (books, close) = (self.books(), self.desk.close);
        let result = match Request::deserialize(json!({ "name": call.name, "arguments": call.arguments })) {
            Err(error) => return json!({ "error": self.mask(&error.to_string()) }).to_string(),
            Ok(Request::SearchBank { words, same_amount }) => {
                return self.search(Record::Bank, books.bank.len(), &words, same_amount);
            }
            Ok(Request::SearchLedger { words, same_amount }) => {
                return self.search(Record::Ledger, books.ledger.len(), &words, same_amount);
            }
            Ok(Request::GetPolicy {}) => {
                let (policy, mut roles) = (&books.settings.policy, books.settings.accounts.clone());
                let accounts = roles.each().filter_map(|(role, code)| Some(format!("{role}: {}", code.as_ref()?)));
                json!({ "approval_limit": policy.approval_limit, "materiality": policy.materiality, "accounts": self.listed(accounts, "") })
            }
            Ok(Request::ListAccounts { words }) => {
                self.listed(books.accounts.iter().map(|it| books.account_title(&it.code)), &words)
            }
            Ok(Request::FindRules { words }) => {
                let coding = close.analysis.codings.iter().filter_map(|it| Some(it.rule.as_ref()?.text.clone()));
                let bank = close.context.decisions.rules.values().map(|(rule, _)| rule.to_string());
                self.listed(coding.chain(bank).collect::<std::collections::BTreeSet<_>>().into_iter(), &words)
            }
            Ok(Request::ProposeEntry { debit, credit }) => {
                *proposed = self.priced(&debit, &credit);
                proposed.as_ref().map_or(json!("no exchange rate gives this item an amount"), |entry| self.entry(entry))
            }
        };
        let line = json!({ &call.name: result }).to_string();
        self.lines.push(line.clone());
        line
    }

    fn matcher(&self, wanted: &str) -> impl Fn(&str) -> bool + use<> {
        let wanted: Vec<_> = words(&self.unmask(wanted)).take(8).collect();
        move |text| {
            let text = text.to_lowercase();
            wanted.iter().all(|word| text.contains(word.as_str()))
        }
    }

    fn listed(&mut self, all: impl Iterator<Item = String>, wanted: &str) -> Value {
        let matches = self.matcher(wanted);
        all.filter(|it| matches(it)).take(MOST_LISTED).map(|it| self.mask(&it)).collect()
    }

    /// The matching rows nearest to the item's date. It reads one list once.
    fn search(&mut self, list: fn(u32) -> Record, rows: usize, wanted: &str, same_amount: bool) -> String {
        let (books, close, finding, matches) = (self.books(), self.desk.close, self.finding, self.matcher(wanted));
        let is_listed = |it: &Record| std::mem::discriminant(it) == std::mem::discriminant(&list(0));
        let records: Vec<Record> = match same_amount {
            true => close.graph().of_amount(finding.amount).filter(is_listed).collect(),
            false => (0..rows as u32).map(list).collect(),
        };
        let near = |record: Record| {
            let row = books.row(record);
            let date = row.date.filter(|date| *date <= close.context.period.last_day() && matches(&row.text))?;
            Some((day_number(date).abs_diff(day_number(finding.date)), row.id, record))
        };
        let mut found: Vec<_> = records.into_iter().filter_map(near).collect();
        found.sort_unstable();
        let rows: Value = found.iter().take(MOST_ROWS).map(|it| self.show_record(it.2)).collect();
        json!({ "rows": rows, "more": found.len() > MOST_ROWS }).to_string()
    }

    /// The entry between two accounts for the item's own amount.
    fn priced(&self, debit: &str, credit: &str) -> Option<Entry> {
        let (books, finding) = (self.books(), self.finding);
        let gap = finding.bank.as_ref().and_then(|facts| facts.gaps.iter().find(|(_, gap)| !gap.is_zero()));
        let cash = gap.and_then(|(account, gap)| books.cash_line(account, *gap, finding.date).ok());
        let amount = cash.as_ref().map(|line| line.amount.abs()).or(finding.at_risk(books))?;
        let line = |account: &str, amount| {
            let named = self.unmask(account);
            let code =
                books.accounts.iter().find(|it| books.account_title(&it.code) == named).map_or(&named, |it| &it.code);
            cash.clone().filter(|it| it.account == code && it.amount == amount).unwrap_or(EntryLine::new(code, amount))
        };
        Some(Entry { period: self.desk.close.context.period, lines: vec![line(debit, amount), line(credit, -amount)] })
    }
}
