//! The policy as a document: each rule with its evidence, its exceptions and its replayed record.

use std::collections::BTreeMap;

use books::policy::RulingKind;
use books::{Date, Money, Period, Text};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Rulings;
use super::coder::Coder;
use super::history::{Cost, History};
use super::mine::{Hold, Mined};
use super::reach::{Reach, vendor_numbers};
use super::replay::{self, Backtest, Replayed};
use super::rule::{Passage, Rule, Source};
use super::rulings::Changed;
use crate::Books;

/// How many lines are judged at once.
const BATCH: usize = 4096;
/// How many of a rule's agreeing lines are listed.
const EXAMPLES: usize = 3;

#[derive(Debug, Serialize)]
pub struct Policy {
    pub company: Text,
    pub version: u32,
    /// The first and last bill date of its evidence.
    pub history: Option<(Date, Date)>,
    pub max_error: f64,
    pub replayed: Replayed,
    pub thresholds: Vec<String>,
    pub rules: Vec<Clause>,
    pub conflicted: Vec<Conflict>,
    /// What made each version, from 1.
    pub versions: Vec<String>,
}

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

#[derive(Debug, Default, Serialize)]
pub struct Difference {
    pub added: Vec<Rule>,
    pub removed: Vec<Rule>,
    /// Before and after.
    pub changed: Vec<(Rule, Rule)>,
}

/// The policy mined from all that was posted by the end of `period`.
pub fn coder_at<'a>(books: &'a Books, rulings: &'a Rulings, period: Option<Period>) -> Coder<'a> {
    let end = period.map_or(Date::MAX, Period::last_day);
    let history = History::of(books, rulings, end).costs.into_iter().filter(|it| it.posted <= end).map(|it| it.cost);
    Coder::new(books, &rulings.in_force(), Mined::new(history.collect(), &[], true))
}

pub fn backtest(books: &Books, rulings: &Rulings, period: Option<Period>) -> Backtest {
    replay::backtest(&coder_at(books, rulings, period).trials, books.settings.policy.max_error)
}

/// The sizes from which a cost is an asset, each with who said so.
pub(super) fn thresholds(coder: &Coder) -> Vec<String> {
    let books = coder.books;
    let threshold = |it: &super::notes::Threshold| {
        let vendor = it.vendor.and_then(|vendor| coder.mined.vendor_name(vendor)).unwrap_or("Any vendor");
        let upper = it.upper.as_ref().map_or("an asset account".into(), |upper| books.account_title(upper));
        format!("{vendor}, from {} → {upper} ({})", books.of_size(it.size), it.source)
    };
    coder.notes.notes.thresholds.iter().map(threshold).collect()
}

/// The rules that people stated or taught and have not withdrawn, as they gave them.
pub fn stated(books: &Books, rulings: &Rulings) -> Vec<Rule> {
    let rules = rulings.in_force().into_iter().filter(|held| held.ruling.kind != RulingKind::Threshold);
    rules.map(|held| Reach::as_stated(books, held).rule(books)).collect()
}

impl PastLine {
    fn of(cost: &Cost) -> Self {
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
        let cost = &coder.mined.costs[at];
        if cost.account != self.rule.account {
            self.exceptions.push(PastLine::of(cost));
        } else {
            self.agreeing += 1;
            self.examples.extend((self.agreeing <= EXAMPLES).then(|| PastLine::of(cost)));
        }
        self.replayed.add(&coder.trials[at], coder.cut);
    }
}

impl Policy {
    pub fn of(books: &Books, rulings: &Rulings, period: Option<Period>) -> Self {
        Self::with_backtest(books, rulings, period).0
    }

    pub fn with_backtest(books: &Books, rulings: &Rulings, period: Option<Period>) -> (Self, Backtest) {
        let coder = coder_at(books, rulings, period);
        let (mut clauses, conflicted) = explain(&coder, rulings);
        clauses.sort_by(|a, b| (&a.rule.scope, &a.rule.id).cmp(&(&b.rule.scope, &b.rule.id)));
        let max_error = books.settings.policy.max_error;
        let backtest = replay::backtest(&coder.trials, max_error);
        let in_use = backtest.settings.iter().find(|setting| setting.in_use);
        let dates = || coder.mined.history().map(|(cost, _)| cost.date);
        let version = |change: &super::rulings::Change| match &change.what {
            Changed::Made(ruling) => {
                let verb = match ruling.kind {
                    RulingKind::Lesson => "answered",
                    RulingKind::Rule => "stated the rule",
                    RulingKind::Threshold => "stated the threshold",
                };
                format!("{} {verb}: {}", change.by, super::rule::sentence(books, &ruling.scope, &ruling.account))
            }
            Changed::Withdrew(version) => format!("{} withdrew version {version}", change.by),
        };
        let policy = Self {
            company: books.settings.company.clone(),
            version: rulings.version(),
            history: dates().next().zip(dates().next_back()),
            max_error,
            replayed: in_use.map(|setting| setting.total).unwrap_or_default(),
            thresholds: thresholds(&coder),
            rules: clauses,
            conflicted,
            versions: rulings.changes.iter().map(version).collect(),
        };
        (policy, backtest)
    }

    pub fn since(&self, earlier: &Self) -> Difference {
        let by_id = |policy: &Self| {
            policy.rules.iter().map(|it| (it.rule.id.clone(), it.rule.clone())).collect::<BTreeMap<_, _>>()
        };
        let (mut before, mut difference) = (by_id(earlier), Difference::default());
        for (id, now) in by_id(self) {
            match before.remove(&id) {
                None => difference.added.push(now),
                Some(then) if then.text != now.text => difference.changed.push((then, now)),
                Some(_) => {}
            }
        }
        difference.removed = before.into_values().collect();
        difference
    }
}

/// Files each past line, latest first, under the rule that would code it today.
fn explain(coder: &Coder, rulings: &Rulings) -> (Vec<Clause>, Vec<Conflict>) {
    let (books, number) = (coder.books, vendor_numbers(&coder.mined));
    let mut clauses: FxHashMap<Text, Clause> = FxHashMap::default();
    for held in rulings.in_force().into_iter().filter(|held| held.ruling.kind != RulingKind::Threshold) {
        // A ruling about a vendor with no history yet has no reach worked out; one that has lapsed has none left.
        let vendor = number(&held.ruling.scope.vendor);
        let reach = |vendor| coder.reaches.of(vendor).iter().find(|it| it.held.version == held.version).cloned();
        let rule = vendor.map_or_else(|| Some(Reach::as_stated(books, held)), reach).map(|reach| reach.rule(books));
        clauses.extend(rule.map(|rule| (rule.id.clone(), Clause::new(coder, rule, vendor.flatten()))));
    }
    let mut conflicts: BTreeMap<&str, BTreeMap<Text, usize>> = BTreeMap::new();
    let latest_first: Vec<usize> = (0..coder.trials.len()).rev().filter(|&at| !coder.mined.costs[at].own).collect();
    let judge = |batch: &[usize]| batch.par_iter().map(|&at| (at, coder.judge(at))).collect::<Vec<_>>();
    for (at, judged) in latest_first.chunks(BATCH).flat_map(judge) {
        let (cost, vendor) = coder.line(at);
        let superseded = judged.detail.opinion.hold == Some(Hold::Earlier) && judged.reach.is_none();
        match judged.rule {
            Some(Rule { source: Source::History { .. }, .. }) if superseded => {}
            Some(rule) => {
                clauses.entry(rule.id.clone()).or_insert_with(|| Clause::new(coder, rule, Some(vendor))).add(coder, at)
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
