//! The policy's rules, each with its evidence, its exceptions and its replayed record.

use std::collections::BTreeMap;

use books::policy::RulingKind;
use books::{Date, Money, Text};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Rulings;
use super::coder::Coder;
use super::cost::Cost;
use super::mine::Hold;
use super::reach::{Reach, vendor_numbers};
use super::replay::Replayed;
use super::rule::{Passage, Rule, Source};
use super::words::vendor_key;

/// How many lines are judged at once.
const BATCH: usize = 4096;
/// How many of a rule's agreeing lines are listed.
const EXAMPLES: usize = 3;

#[derive(Debug, Serialize)]
pub struct Clause {
    #[serde(flatten)]
    pub rule: Rule,
    /// The past lines that it covers and that agree with it, and the latest of them.
    pub agreeing: usize,
    pub examples: Vec<PastLine>,
    /// The past lines that it covers and that went elsewhere.
    pub exceptions: Vec<PastLine>,
    pub replayed: Replayed,
    pub notes: Vec<Passage>,
}

/// A vendor's lines that no rule explains, by account.
#[derive(Debug, Serialize)]
pub struct Conflict {
    pub vendor: Text,
    pub accounts: BTreeMap<Text, usize>,
}

#[derive(Debug, Serialize)]
pub struct PastLine {
    pub id: Text,
    pub date: Date,
    pub description: Text,
    pub amount: Money,
    pub account: Text,
}

impl PastLine {
    fn of(cost: Cost) -> Self {
        let (id, description, account) = (cost.id.into(), cost.description.into(), cost.account.into());
        Self { id, date: cost.date, description, amount: cost.amount, account }
    }
}

impl Clause {
    fn new(coder: &Coder, rule: Rule, vendor: Option<u32>) -> Self {
        let notes = &coder.notes.notes;
        let about = [vendor.and_then(|vendor| notes.of_vendor.get(&vendor)), notes.of_account.get(&rule.account)];
        let notes = about.into_iter().flatten().flatten().cloned().collect();
        Self { rule, agreeing: 0, examples: Vec::new(), exceptions: Vec::new(), replayed: Replayed::default(), notes }
    }

    fn add(&mut self, coder: &Coder, at: usize) {
        let cost = coder.mined.cost(at);
        if cost.account != self.rule.account {
            self.exceptions.push(PastLine::of(cost));
        } else {
            self.agreeing += 1;
            self.examples.extend((self.agreeing <= EXAMPLES).then(|| PastLine::of(cost)));
        }
        self.replayed.add(&coder.trials[at], coder.cut);
    }
}

/// Files each past line of the `wanted` vendors, latest first, under the rule that would code it today.
pub fn explain(coder: &Coder, rulings: &Rulings, wanted: impl Fn(&str) -> bool) -> (Vec<Clause>, Vec<Conflict>) {
    let (books, number) = (coder.books, vendor_numbers(coder.mined));
    // Ids are short, so among thousands of rules two vendors may share one.
    let mut clauses: FxHashMap<(Option<u32>, Text), Clause> = FxHashMap::default();
    let stated = rulings.in_force().into_iter().filter(|held| held.ruling.kind != RulingKind::Threshold);
    for held in stated.filter(|held| wanted(&vendor_key(&held.ruling.scope.vendor))) {
        // A ruling about a vendor with no history yet has no reach worked out; one that has lapsed has none left.
        let vendor = number(&held.ruling.scope.vendor);
        let reach = |vendor| coder.reaches.of(vendor).iter().find(|it| it.held.version == held.version).cloned();
        let rule = vendor.map_or_else(|| Some(Reach::as_stated(books, held)), reach).map(|reach| reach.rule(books));
        clauses
            .extend(rule.map(|rule| ((vendor.flatten(), rule.id.clone()), Clause::new(coder, rule, vendor.flatten()))));
    }
    let mut conflicts: BTreeMap<&str, BTreeMap<Text, usize>> = BTreeMap::new();
    let is_wanted: Vec<bool> = coder.mined.lines.vendors.iter().map(|key| wanted(key)).collect();
    let lines =
        coder.mined.history().rev().filter(|(at, line)| is_wanted[line.vendor as usize] && !coder.trials[*at].own);
    let latest_first: Vec<usize> = lines.map(|(at, _)| at).collect();
    let judge = |batch: &[usize]| batch.par_iter().map(|&at| (at, coder.judge(at))).collect::<Vec<_>>();
    for (at, judged) in latest_first.chunks(BATCH).flat_map(judge) {
        let (cost, vendor) = coder.line(at);
        let superseded = judged.detail.opinion.hold == Some(Hold::Earlier) && judged.reach.is_none();
        match judged.rule {
            Some(Rule { source: Source::History { .. }, .. }) if superseded => {}
            Some(rule) => {
                let key = (Some(vendor).filter(|_| !rule.scope.vendor.is_empty()), rule.id.clone());
                clauses.entry(key).or_insert_with(|| Clause::new(coder, rule, Some(vendor))).add(coder, at)
            }
            None if judged.detail.opinion.hold == Some(Hold::NoRule) => {}
            None => {
                let name = coder.mined.vendor_name(vendor).unwrap_or(cost.vendor);
                *conflicts.entry(name).or_default().entry(cost.account.into()).or_default() += 1;
            }
        }
    }
    let conflict = |(vendor, accounts): (&str, _)| Conflict { vendor: vendor.into(), accounts };
    (clauses.into_values().collect(), conflicts.into_iter().map(conflict).collect())
}
