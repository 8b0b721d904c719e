//! What an answer teaches: the widest scope that the evidence allows, and the amounts that it confirms.

use books::policy::{Ruling, RulingKind, Scope};
use books::{Period, Text};
use rustc_hash::FxHashMap;

use super::coder::{Coder, Judged};
use super::history::Cost;
use super::mine::{Hold, is_far, phrase};
use super::reach::overlap;
use super::rule::is_like;

/// Lines within this factor of each other are too close in size for a threshold to explain two accounts.
const NEAR: i64 = 2;

impl Coder<'_> {
    /// The lesson in coding the lines at `places`, which hang on one question, to `account`. A vendor with no pattern
    /// teaches nothing.
    pub fn lesson(&self, places: &[usize], account: &str, period: Period) -> Option<Ruling> {
        let at = *places.first()?;
        let ((cost, vendor), judged) = (self.line(at), self.judge(at));
        let lines = || places.iter().map(|&at| &self.mined.costs[at]);
        let mut sizes = (lines().map(Cost::size).min()?, lines().map(Cost::size).max()?);
        let example = Scope {
            entity: cost.entity.into(),
            department: cost.department.into(),
            words: phrase(cost.description),
            ..Scope::default()
        };
        let mut ruling = Ruling {
            kind: RulingKind::Lesson,
            scope: Scope::default(),
            account: account.into(),
            department: Text::default(),
            replaces: Text::default(),
            example: Some(example.clone()),
            period,
            settles: self.settled(at, &judged, account),
            quote: None,
        };
        let seen = judged.reach.map(|reach| reach.confirmed).filter(|it| it.1 < i64::MAX);
        let seen = seen.or(judged.detail.opinion.rule.map(|rule| (rule.least, rule.most)));
        let widened = |sizes: (i64, i64)| seen.map_or(sizes, |seen| (seen.0.min(sizes.0), seen.1.max(sizes.1)));
        let moved_by_note = !judged.held_by.is_empty() && seen.is_some_and(|seen| !is_far(cost.size(), seen.0, seen.1));
        let unopposed = || self.widest_unopposed(at, &judged, &example, account, sizes);
        let in_gap = matches!(judged.detail.opinion.hold, Some(Hold::Gap { .. }));

        ruling.scope = match (&judged.rule, judged.detail.opinion.hold) {
            _ if cost.vendor.is_empty() => return None,
            (_, Some(Hold::Gap { lower, up_to, upper, from }))
                if [lower, upper].iter().any(|it| self.mined.account(*it) == account) =>
            {
                sizes = if self.mined.account(lower) == account { (up_to, sizes.1) } else { (sizes.0, from) };
                let vendor_wide = self.mined.evidence_of(vendor).all(|it| it.size() <= up_to || it.size() >= from);
                if vendor_wide { Scope::default() } else { Scope { words: Text::default(), ..example.clone() } }
            }
            (Some(rule), _) if rule.account == account && !self.is_described_elsewhere(&judged, account) => {
                sizes = widened(sizes);
                Scope { since: rule.scope.since.filter(|day| *day <= cost.date), ..rule.scope.clone() }
            }
            (rule, _) => match (rule, unopposed().filter(|_| !moved_by_note)) {
                (_, Some(scope)) => scope,
                (Some(rule), None) if moved_by_note || !in_gap && !self.has_no_pattern(vendor, &judged) => {
                    let noted = judged.held_by.first().and_then(|directive| directive.effective);
                    (sizes, ruling.replaces) = (widened(sizes), rule.account.clone());
                    Scope { since: lines().map(|cost| cost.date).chain(noted).min(), ..rule.scope.clone() }
                }
                _ => return None,
            },
        };
        ruling.scope.vendor = cost.vendor.into();
        (ruling.scope.from, ruling.scope.up_to) =
            [sizes.0, sizes.1].map(|size| Some(self.books.of_size(size).decimal())).into();
        Some(ruling)
    }

    /// The notes that the person has now answered: those that held the line, and those against the answer.
    fn settled(&self, at: usize, judged: &Judged, account: &str) -> Vec<Text> {
        let (cost, vendor) = self.line(at);
        let against = self.notes.against_vendor(cost, vendor, account, None, None);
        let mut notes: Vec<_> = judged.held_by.iter().chain(&against).map(|it| it.passage.note.clone()).collect();
        notes.sort_unstable();
        notes.dedup();
        notes
    }

    fn is_described_elsewhere(&self, judged: &Judged, account: &str) -> bool {
        judged.detail.opinion.rule.is_none()
            && judged.detail.described.is_some_and(|it| self.mined.account(it) != account)
    }

    /// The widest scope around the line in which no other account is used for amounts like these.
    fn widest_unopposed(
        &self,
        at: usize,
        judged: &Judged,
        example: &Scope,
        account: &str,
        sizes: (i64, i64),
    ) -> Option<Scope> {
        let (_, vendor) = self.line(at);
        if self.has_no_pattern(vendor, judged) {
            return None;
        }
        let is_near = |least: i64, most: i64| least < sizes.1 * NEAR && most.saturating_mul(NEAR) > sizes.0;
        let is_opposed = |scope: &Scope| {
            let near =
                self.mined.evidence_of(vendor).filter(|cost| is_near(cost.size(), cost.size()) && is_like(scope, cost));
            let (lines, contrary) =
                near.fold((0, 0), |(all, contrary), cost| (all + 1, contrary + usize::from(cost.account != account)));
            let mut lessons =
                self.reaches.of(Some(vendor)).iter().filter(|it| it.is_lesson() && it.ruling().account != account);
            let taught =
                |it: &super::reach::Reach| it.ruling().example.as_ref().is_some_and(|taught| overlap(scope, taught));
            contrary * 10 > lines || lessons.any(|it| is_near(it.confirmed.0, it.confirmed.1) && taught(it))
        };
        let with = |entity: bool, department: bool, words: bool| {
            let kept = |keep: bool, text: &Text| if keep { text.clone() } else { Text::default() };
            Scope {
                entity: kept(entity, &example.entity),
                department: kept(department, &example.department),
                words: kept(words, &example.words),
                ..Scope::default()
            }
        };
        let by_words = self.is_described_elsewhere(judged, account);
        // A description that is new explains a new account better than a department that is.
        let scopes = [
            (false, false, by_words),
            (true, false, by_words),
            (false, false, true),
            (true, true, by_words),
            (true, true, true),
        ];
        scopes
            .into_iter()
            .map(|(entity, department, words)| with(entity, department, words))
            .find(|scope| !is_opposed(scope))
    }

    /// Whether first guesses for the vendor often fail, and even its lines that read alike go to different accounts.
    fn has_no_pattern(&self, vendor: u32, judged: &Judged) -> bool {
        let mut alike: FxHashMap<Text, FxHashMap<&str, usize>> = FxHashMap::default();
        for cost in self.mined.evidence_of(vendor).filter(|_| judged.detail.erratic) {
            *alike.entry(phrase(cost.description)).or_default().entry(cost.account).or_default() += 1;
        }
        let lines: usize = alike.values().flat_map(FxHashMap::values).sum();
        let agreeing: usize = alike.values().filter_map(|accounts| accounts.values().max()).sum();
        agreeing * 10 < lines * 9
    }
}
