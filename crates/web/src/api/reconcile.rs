//! One bank account's open lines and matches, and matching by hand.

use std::collections::BTreeMap;

use books::Text;
use engine::bank::Match;
use engine::{Books, CashAccount, Close, Finding, Record, Standing};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list::{Search, merged, page};
use crate::call::Call;
use crate::operation::Operation;
use crate::reply::{Reply, Result, answer};

/// How many lines of each side of a match are given.
const LINES_OF_MATCH: usize = 8;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/lines", "An account's open bank and ledger lines, oldest first", lines),
        Operation::new("GET /api/matches", "An account's matches in the month, each with its reason", matches),
        Operation::new("POST /api/matches", "Match open lines by hand; gives the difference left", match_lines),
        Operation::new("POST /api/matches/undo", "Part the match that holds a line", unmatch),
    ]
}

fn account<'b>(books: &'b Books, code: Option<&str>) -> Option<&'b CashAccount> {
    books.cash_accounts.iter().find(|account| code.is_none_or(|code| account.code == code))
}

fn is_in(books: &Books, account: &CashAccount, record: Record) -> bool {
    match record {
        Record::Bank(at) => account.lines.contains(&(at as usize)),
        Record::Ledger(at) => books.ledger[at as usize].account == account.code,
        _ => false,
    }
}

fn is_found(books: &Books, search: &Search, record: Record) -> bool {
    let (texts, amount, date): ([&str; 4], _, _) = match record {
        Record::Bank(at) => {
            let it = &books.bank[at as usize];
            ([&it.id, &it.party, &it.reference, &it.description], it.amount, it.date)
        }
        Record::Ledger(at) => {
            let it = &books.ledger[at as usize];
            ([&it.id, &it.party, &it.reference, &it.memo], it.amount, it.date)
        }
        _ => return false,
    };
    search.finds(&texts, || format!("{} {date}", amount.plain()))
}

/// A line in its account's currency, and without that account's code.
fn line(books: &Books, account: &CashAccount, record: Record) -> Value {
    let mut row = books.row(record);
    if let Record::Ledger(at) = record {
        row.amount = books.amount_in(&books.ledger[at as usize], account).or(row.amount);
        row.text = row.text.split_once(" · ").map(|(_, rest)| rest.to_owned()).unwrap_or_default();
    }
    json!(row)
}

/// The account's lines that an item names and no match holds.
fn open_lines<'c>(close: &Close<'c>, account: &CashAccount) -> BTreeMap<Record, &'c Finding> {
    let findings =
        close.items.iter().map(|item| item.finding).filter(|it| !matches!(it.standing, Standing::Settled(_)));
    let named = findings.filter_map(|it| Some((it, it.bank.as_ref()?))).flat_map(|(finding, facts)| {
        let offered = facts.candidates.iter().flat_map(|candidate| &candidate.lines);
        offered.chain(&finding.records).map(move |record| (*record, finding))
    });
    let mut open: BTreeMap<_, _> = named.filter(|(record, _)| is_in(close.context.books, account, *record)).collect();
    close.analysis.bank.matches.iter().flat_map(Match::records).for_each(|matched| _ = open.remove(&matched));
    open
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Lines {
    /// A cash account's code; by default the first.
    account: Option<String>,
    search: String,
    bank_offset: usize,
    ledger_offset: usize,
}

fn lines(call: &Call, asked: Lines) -> Result {
    call.close(|close| {
        let (books, search) = (close.context.books, Search::new(&asked.search));
        let accounts =
            books.cash_accounts.iter().map(|it| json!({ "code": it.code, "title": books.account_title(&it.code) }));
        let accounts: Vec<_> = accounts.collect();
        let Some(account) = account(books, asked.account.as_deref()) else { return answer! { "accounts": accounts } };
        let mut open: Vec<_> =
            open_lines(close, account).into_iter().filter(|it| is_found(books, &search, it.0)).collect();
        open.sort_by_cached_key(|(record, _)| books.row(*record).date);
        let (bank, ledger): (Vec<_>, _) = open.into_iter().partition(|(record, _)| matches!(record, Record::Bank(_)));
        let view = |(record, it): (Record, &Finding)| {
            merged(line(books, account, record), json!({ "item": it.id, "kind": it.kind }))
        };
        answer! {
            "accounts": accounts,
            "account": account.code,
            "bank": page(bank, asked.bank_offset, None, view),
            "ledger": page(ledger, asked.ledger_offset, None, view),
        }
    })
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Matches {
    /// A cash account's code; by default the first.
    account: Option<String>,
    search: String,
    offset: usize,
    limit: Option<usize>,
}

fn matches(call: &Call, asked: Matches) -> Result {
    call.close(|close| {
        let (books, search) = (close.context.books, Search::new(&asked.search));
        let account = account(books, asked.account.as_deref());
        let listed = close.matches().iter().filter_map(|made| {
            let own = account.filter(|account| made.records().any(|it| is_in(books, account, it)))?;
            made.records().any(|it| is_found(books, &search, it)).then_some((made, own))
        });
        let mut listed: Vec<_> = listed.collect();
        listed.sort_by_cached_key(|(made, _)| {
            let banked = made.bank.first().map(|at| books.bank[*at as usize].date);
            banked.or(made.ledger.first().map(|at| books.ledger[*at as usize].date))
        });
        let view = |(made, account): (&Match, &CashAccount)| {
            let side = |places: &[u32], record: fn(u32) -> Record| {
                page(places, 0, Some(LINES_OF_MATCH), |at| line(books, account, record(*at)))
            };
            let (bank, ledger) = (side(&made.bank, Record::Bank), side(&made.ledger, Record::Ledger));
            json!({ "bank": bank, "ledger": ledger, "rule": made.rule, "why": made.why(books) })
        };
        Ok(Reply::json(page(listed, asked.offset, asked.limit, view)))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ByHand {
    /// Ids; write bank:7 or ledger:7 where both sides have a 7.
    #[schemars(with = "Vec<String>")]
    lines: Vec<Text>,
}

fn match_lines(call: &Call, ByHand { lines }: ByHand) -> Result {
    call.company(|company| answer! { "difference": company.match_lines(call.person(), call.period, &lines)? })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Parting {
    line: String,
}

fn unmatch(call: &Call, Parting { line }: Parting) -> Result {
    call.company(|company| answer! { "lines": company.unmatch(call.person(), call.period, &line)? })
}
