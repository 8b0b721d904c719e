//! The policy as a document.

use std::collections::BTreeMap;

use books::policy::{Ruling, RulingKind};
use books::{Date, Period, Text};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Rulings;
use super::clauses::{Clause, Conflict, explain};
use super::coder::Coder;
use super::reach::Reach;
use super::replay::{self, Backtest, Replayed};
use super::rule::{Rule, sentence};
use super::rulings::{Change, Changed};
use super::study::Study;
use super::words::vendor_key;
use crate::{Books, Context};

#[derive(Debug, Default, Serialize)]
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

#[derive(Debug, Default, Serialize)]
pub struct Difference {
    pub added: Vec<Rule>,
    pub removed: Vec<Rule>,
    /// Before and after.
    pub changed: Vec<(Rule, Rule)>,
}

/// The policy with what it was made from, so that an answer about one vendor redoes only that vendor's rules.
pub struct KeptPolicy {
    pub policy: Policy,
    pub backtest: Backtest,
    pub period: Option<Period>,
    study: Study,
}

pub fn backtest(books: &Books, rulings: &Rulings, period: Option<Period>) -> Backtest {
    let study = Study::of_history(books, rulings, period);
    replay::backtest(&study.coder(books, rulings).trials, books.settings.policy.max_error)
}

/// The sizes from which a cost is an asset, each with who said so. `study` is the month's, which mined nothing if no
/// line asked; the notes cannot be read without the history's vendors.
pub fn thresholds(Context { books, decisions, period }: Context, study: &Study) -> Vec<String> {
    let (rulings, in_force) = (&decisions.coding, decisions.coding.in_force());
    match study.mined.iter().flatten().next() {
        _ if books.notes.is_empty() && in_force.iter().all(|it| it.ruling.kind != RulingKind::Threshold) => Vec::new(),
        Some(mined) => thresholds_of(&Coder::new(books, &in_force, mined)),
        None => thresholds_of(&Study::of_history(books, rulings, Some(period)).coder(books, rulings)),
    }
}

fn thresholds_of(coder: &Coder) -> Vec<String> {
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

impl KeptPolicy {
    pub fn new(books: &Books, rulings: &Rulings, period: Option<Period>) -> Self {
        let study = Study::of_history(books, rulings, period);
        let (coder, max_error) = (study.coder(books, rulings), books.settings.policy.max_error);
        let dates = || coder.mined.history().map(|(at, _)| coder.mined.cost(at).date);
        let mut policy = Policy {
            company: books.settings.company.clone(),
            history: dates().next().zip(dates().next_back()),
            max_error,
            thresholds: thresholds_of(&coder),
            ..Policy::default()
        };
        let (backtest, ()) =
            rayon::join(|| replay::backtest(&coder.trials, max_error), || policy.rewrite(&coder, rulings, |_| true));
        policy.replayed = backtest.settings.iter().find(|it| it.in_use).map(|it| it.total).unwrap_or_default();
        drop(coder);
        Self { policy, backtest, period, study }
    }

    /// Brings it up to date with later rulings on the same books.
    pub fn update(&mut self, books: &Books, rulings: &Rulings) {
        let mut changed = rulings.changed_since(self.policy.version);
        let vendors: FxHashSet<Text> = changed.clone().map(|ruling| vendor_key(&ruling.scope.vendor)).collect();
        // A threshold changes the replay, and a rule for any vendor gathers the lines of many.
        let is_general = |ruling: &Ruling| ruling.kind != RulingKind::Threshold && ruling.scope.vendor.is_empty();
        let reaches_all = changed.any(|ruling| ruling.kind == RulingKind::Threshold || is_general(ruling))
            || !vendors.is_empty() && rulings.in_force().iter().any(|held| is_general(held.ruling));
        if reaches_all || !self.study.holds(books, rulings) {
            *self = Self::new(books, rulings, self.period);
        } else if self.policy.version != rulings.version() {
            self.policy.rewrite(&self.study.coder(books, rulings), rulings, |vendor| vendors.contains(vendor));
        }
    }
}

impl Policy {
    pub fn of(books: &Books, rulings: &Rulings, period: Option<Period>) -> Self {
        KeptPolicy::new(books, rulings, period).policy
    }

    /// Works out the versions, and the rules of the vendors whose keys are `wanted`.
    fn rewrite(&mut self, coder: &Coder, rulings: &Rulings, wanted: impl Fn(&str) -> bool) {
        let (clauses, conflicts) = explain(coder, rulings, &wanted);
        self.rules.retain(|it| !wanted(&vendor_key(&it.rule.scope.vendor)));
        self.rules.extend(clauses);
        self.rules.sort_by(|a, b| (&a.rule.scope, &a.rule.id).cmp(&(&b.rule.scope, &b.rule.id)));
        self.conflicted.retain(|it| !wanted(&vendor_key(&it.vendor)));
        self.conflicted.extend(conflicts);
        self.conflicted.sort_by(|a, b| a.vendor.cmp(&b.vendor));
        let version = |change: &Change| match &change.what {
            Changed::Made(ruling) => {
                let verb = match ruling.kind {
                    RulingKind::Lesson => "answered",
                    RulingKind::Rule => "stated the rule",
                    RulingKind::Threshold => "stated the threshold",
                };
                format!("{} {verb}: {}", change.by, sentence(coder.books, &ruling.scope, &ruling.account))
            }
            Changed::Withdrew(version) => format!("{} withdrew version {version}", change.by),
        };
        (self.version, self.versions) = (rulings.version(), rulings.changes.iter().map(version).collect());
    }

    pub fn since(&self, earlier: &Self) -> Difference {
        let by_key =
            |policy: &Self| policy.rules.iter().map(|it| (it.rule.key(), it.rule.clone())).collect::<BTreeMap<_, _>>();
        let (mut before, mut difference) = (by_key(earlier), Difference::default());
        for (key, now) in by_key(self) {
            match before.remove(&key) {
                None => difference.added.push(now),
                Some(then) if then.text != now.text => difference.changed.push((then, now)),
                Some(_) => {}
            }
        }
        difference.removed = before.into_values().collect();
        difference
    }
}
