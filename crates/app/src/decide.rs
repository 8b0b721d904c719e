//! Approving, rejecting and undoing items.

use books::event::{Event, Rule, StoredEntry};
use books::{Decimal, Entry, EntryLine, ItemId, Money, Period, Text};
use engine::{Books, Close, Item, Level, Status};
use serde::Serialize;

use crate::error::refuse;
use crate::matching::line_refs;
use crate::{Company, Error, Result};

/// An approval, and what goes with it.
#[derive(Clone, Debug, Default)]
pub struct Approve {
    pub edit: Option<Edit>,
    /// Which of a possible match's candidates, from 1.
    pub candidate: Option<usize>,
    /// Make a rule of it, for amounts up to this cap or else up to the item's own.
    pub remember: Option<Option<Decimal>>,
    pub note: String,
}

/// A person's change to a draft.
#[derive(Clone, Debug)]
pub enum Edit {
    /// This account takes the other side of the cash line.
    Account(Text),
    /// The whole entry; a debit is positive.
    Lines(Vec<(Text, Decimal)>),
}

/// What a decision did to one item.
#[derive(Clone, Debug, Serialize)]
pub struct Decided {
    pub item: ItemId,
    pub period: Period,
    pub outcome: String,
}

type Ruling = (Vec<Event>, String);

impl Company {
    /// Approves all of `items` or none.
    pub fn approve(
        &mut self,
        person: &str,
        period: Option<Period>,
        items: &[ItemId],
        approve: &Approve,
    ) -> Result<Vec<Decided>> {
        if items.len() > 1 && (matches!(approve.edit, Some(Edit::Lines(_))) || approve.candidate.is_some()) {
            refuse!("an entry's lines or a candidate apply to one item at a time");
        }
        self.decide(person, period, items, |close, item, rules_made| {
            let (mut events, mut outcome) = approval(close, item, person, approve)?;
            if let Some(cap) = approve.remember {
                *rules_made += 1;
                let rule = rule(close, item, &events, cap, *rules_made)?;
                outcome +=
                    &format!("; made rule {}, for amounts up to {}", rule.number, close.context.books.money(rule.cap));
                events.push(Event::RuleMade(rule));
            }
            Ok((events, outcome))
        })
    }

    /// The drafts that may be approved in bulk: those with no warning.
    pub fn staged(&mut self, period: Option<Period>) -> Result<Vec<ItemId>> {
        let close = self.result(self.period(period)?)?;
        let staged = close.with_status(Status::Review).filter(|item| item.level == Some(Level::Stage));
        Ok(staged.map(|item| item.finding.id).collect())
    }

    pub fn reject(
        &mut self,
        person: &str,
        period: Option<Period>,
        items: &[ItemId],
        note: &str,
    ) -> Result<Vec<Decided>> {
        self.decide(person, period, items, |close, item, _| {
            let (books, id) = (close.context.books, item.finding.id);
            match (item.status, candidates(item).as_slice()) {
                (Status::Rejected, _) => Ok((Vec::new(), "was already rejected".into())),
                (Status::Review, []) => Ok((
                    vec![Event::Rejected { subject: item.subject(books, close.context.period), note: note.into() }],
                    "rejected".into(),
                )),
                (Status::Review, candidates) => {
                    let declined = candidates
                        .iter()
                        .map(|lines| Event::Unmatched { lines: line_refs(books, lines), item: Some(id) });
                    Ok((declined.collect(), "declined; it will not be offered again".into()))
                }
                (Status::Reconciling, _) => refuse!("{id} is a timing item, which needs no decision"),
                _ => refuse!("{id} is already settled. Use `tieout undo` to open it again"),
            }
        })
    }

    /// Opens items again. Nothing is erased: an entry that reaches the ledger is reversed by another.
    pub fn undo(&mut self, person: &str, period: Option<Period>, items: &[ItemId], note: &str) -> Result<Vec<Decided>> {
        self.act(person, |company| {
            let period = company.period(period)?;
            let close = company.result(period)?;
            let decisions = close.context.decisions;
            let undo = |&id: &ItemId| {
                let marker = books::Marker { item: id, attempt: decisions.attempt(id), step: 0, undoes: false };
                let is_booked = close.context.books.lines_marked(marker).next().is_some();
                let is_decided = decisions.verdicts.contains_key(&id)
                    || decisions.hand_matches.iter().any(|made| made.item == Some(id))
                    || decisions.declined.iter().any(|declined| declined.item == Some(id))
                    || decisions.resolved.contains_key(&id) && marker.attempt == 0
                    || close.item(id).is_some_and(|item| item.clearance.is_some());
                let outcome = match (is_booked, decisions.exported.contains(&marker)) {
                    (true, _) => "undone; the next export reverses its entry",
                    _ if !is_decided => refuse!("{id} has no decision to undo"),
                    (false, true) => {
                        "undone; if its exported entry reaches the ledger, the export after that reverses it"
                    }
                    (false, false) => "undone",
                };
                Ok((
                    Event::Undone { item: id, note: note.into() },
                    Decided { item: id, period, outcome: outcome.into() },
                ))
            };
            distinct(items).iter().map(undo).collect()
        })
    }

    pub fn retire_rule(&mut self, person: &str, rule: u32) -> Result<()> {
        self.act(person, |company| match company.decisions().rules.contains_key(&rule) {
            true => Ok((vec![Event::RuleRetired { rule }], ())),
            false => refuse!("no rule {rule} is in force. `tieout rules` lists them"),
        })
    }

    /// The month whose close lists `item`: the one asked for, or the most recently closed that does.
    pub fn period_of(&mut self, asked: Option<Period>, item: ItemId) -> Result<Period> {
        let last = self.period(asked)?;
        for period in if asked.is_some() { vec![last] } else { self.periods() } {
            if self.result(period)?.item(item).is_some() {
                return Ok(period);
            }
        }
        refuse!("there is no item {item} in {last}. `tieout inbox` lists what is open")
    }

    /// Rules on each item in the month that lists it. `rule` may count the rules that it makes.
    pub(crate) fn decide(
        &mut self,
        person: &str,
        asked: Option<Period>,
        items: &[ItemId],
        rule: impl Fn(&Close, &Item, &mut u32) -> Result<Ruling>,
    ) -> Result<Vec<Decided>> {
        self.act(person, |company| {
            let (mut events, mut decided, mut rules_made) = (Vec::new(), Vec::new(), company.decisions().rules_made);
            let mut left = distinct(items);
            while let Some(&first) = left.first() {
                let period = company.period_of(asked, first)?;
                let close = company.result(period)?;
                let listed: std::collections::HashMap<_, _> =
                    close.items.iter().map(|item| (item.finding.id, item)).collect();
                for id in left.extract_if(.., |id| listed.contains_key(id)) {
                    let (ruled, outcome) = rule(&close, listed[&id], &mut rules_made)?;
                    events.extend(ruled);
                    decided.push(Decided { item: id, period, outcome });
                }
            }
            Ok((events, decided))
        })
    }
}

fn distinct(items: &[ItemId]) -> Vec<ItemId> {
    let mut seen = std::collections::HashSet::new();
    items.iter().copied().filter(|id| seen.insert(*id)).collect()
}

fn candidates<'a>(item: &Item<'a>) -> Vec<&'a [engine::Record]> {
    item.finding.bank.iter().flat_map(|facts| &facts.candidates).map(|candidate| candidate.lines.as_slice()).collect()
}

pub(crate) fn approval(close: &Close, item: &Item, person: &str, approve: &Approve) -> Result<Ruling> {
    let engine::Context { books, decisions, period } = close.context;
    let id = item.finding.id;
    match item.status {
        Status::Approved | Status::Resolved if approve.edit.is_some() => {
            refuse!("{id} is already settled. Undo it to change its entry")
        }
        Status::Approved | Status::Resolved => return Ok((Vec::new(), "was already settled".into())),
        Status::Reconciling => return Ok((Vec::new(), "is a timing item and needs no approval".into())),
        Status::Review | Status::Rejected => {}
    }
    let is_repeat = item.approved_by.iter().any(|name| name.to_lowercase() == person.trim().to_lowercase());
    if is_repeat && approve.edit.is_none() {
        return Ok((Vec::new(), "has your approval already, and needs a second person's".into()));
    }
    let subject = item.subject(books, period);
    let is_complete =
        approve.edit.is_none() && item.approved_by.len() + 1 >= item.approvers_needed || item.approvers_needed == 1;
    if let [_, ..] = candidates(item).as_slice() {
        let chosen = approve.candidate.unwrap_or(1);
        let Some(lines) = candidates(item).get(chosen.wrapping_sub(1)).copied() else {
            refuse!("{id} has no candidate {chosen}")
        };
        if is_complete {
            return Ok((
                vec![Event::Matched { period, lines: line_refs(books, lines), item: Some(id) }],
                "matched".into(),
            ));
        }
    }
    let entries = match &approve.edit {
        Some(edit) => edited(close, item, edit)?,
        None => item.entries.to_vec(),
    };
    check(books, item, &entries)?;
    let mut events = Vec::new();
    // An earlier entry of this item may be on its way or in the ledger. It is reversed, and this one gets a new marker.
    let was_sent = decisions.exported.contains(&item.marker) || books.lines_marked(item.marker).next().is_some();
    if was_sent {
        events.push(Event::Undone { item: id, note: "replaced by a new approval".into() });
    }
    let entries = entries.iter().map(StoredEntry::of).collect();
    events.push(Event::Approved { subject, entries, edited: approve.edit.is_some(), note: approve.note.clone() });
    if item.finding.kind == engine::coding::QUESTION {
        return Ok((events, "noted; its bills stay uncoded until `tieout answer` gives their account or dates".into()));
    }
    Ok((
        events,
        if is_complete { "approved" } else { "approved; it is above materiality and needs a second person" }.into(),
    ))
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
                "the entry for {id} must move account {account} by {gap}. Name the other account with --account, or give every line"
            );
        }
    }
    Ok(())
}

fn rule(close: &Close, item: &Item, approval: &[Event], cap: Option<Decimal>, number: u32) -> Result<Rule> {
    let (finding, id) = (item.finding, item.finding.id);
    let signature = finding.bank.as_ref().and_then(|facts| facts.signature.clone());
    let Some(signature) = signature.filter(|it| !finding.flagged && it.pattern.len() + it.party.len() > 0) else {
        refuse!(
            "no rule is made from an unidentified, duplicate, flagged or doubtful row, so {id} cannot be remembered"
        );
    };
    let entries = match approval.last() {
        Some(Event::Approved { entries, .. }) => entries.clone(),
        _ => item.entries.iter().map(StoredEntry::of).collect(),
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
