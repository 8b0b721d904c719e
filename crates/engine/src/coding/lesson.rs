//! What an answer teaches: the widest scope that the evidence allows, and the amounts that it confirms.

use books::policy::{Ruling, RulingKind, Scope};
use books::{Period, Text};
use rustc_hash::FxHashMap;

use super::coder::{Coder, Judged};
use super::cost::Cost;
use super::mine::{Extent, FAR_ABOVE, Hold, is_far, phrase};
use super::reach::{Reach, overlap};
use super::rule::is_like;

/// Lines within this factor of each other are too close in size for a new threshold to explain two accounts.
const NEAR: i64 = 2;

/// The least and the largest of some amounts.
type Sizes = (i64, i64);

fn hull(one: Sizes, other: Sizes) -> Sizes {
    (one.0.min(other.0), one.1.max(other.1))
}

/// An answer, with what the policy made of its first line.
struct Answering<'c> {
    coder: &'c Coder<'c>,
    cost: Cost<'c>,
    vendor: u32,
    judged: Judged<'c>,
    account: &'c str,
    sizes: Sizes,
}

impl Coder<'_> {
    /// The lesson in coding the lines at `places`, which hang on one question, to `account`. A vendor with no pattern
    /// teaches nothing.
    pub fn lesson(&self, places: &[usize], account: &str, period: Period) -> Option<Ruling> {
        let lines = || places.iter().map(|&at| self.mined.cost(at));
        let sizes = lines().map(|cost| (cost.size(), cost.size())).reduce(hull)?;
        let (cost, vendor) = Some(self.line(places[0])).filter(|(cost, _)| !cost.vendor.is_empty())?;
        let it = Answering { coder: self, cost, vendor, judged: self.judge(places[0]), account, sizes };
        let mut ruling = Ruling::new(RulingKind::Lesson, Scope::default(), account, period);

        let moved = it.judged.held_by.first().and_then(|note| Some((note.effective, it.overturned()?)));
        let kept = it.confirmed().or_else(|| it.widest_unopposed().filter(|_| moved.is_none()));
        let (scope, sizes) = kept.or_else(|| {
            let (noted, (scope, sizes)) =
                moved.or_else(|| Some((None, it.overturned().filter(|_| it.is_change())?)))?;
            ruling.replaces = it.judged.rule.as_ref()?.account.clone();
            Some((Scope { since: lines().map(|cost| cost.date).chain(noted).min(), ..scope }, sizes))
        })?;
        let [from, up_to] = [sizes.0, sizes.1].map(|size| Some(self.books.of_size(size).decimal()));
        let scope = Scope { vendor: cost.vendor.into(), from, up_to, ..scope };
        Some(Ruling { scope, example: Some(it.example()), settles: it.settled(), ..ruling })
    }
}

impl Answering<'_> {
    fn example(&self) -> Scope {
        let Cost { entity, department, description, .. } = self.cost;
        Scope { entity: entity.into(), department: department.into(), words: phrase(description), ..Scope::default() }
    }

    /// The amounts that the line's rule has seen.
    fn seen(&self) -> Option<Sizes> {
        let confirmed = self.judged.reach.map(|reach| reach.confirmed).filter(|it| it.1 < i64::MAX);
        confirmed.or(self.judged.detail.opinion.rule.map(|rule| (rule.least, rule.most)))
    }

    /// The line's rule, where the answer agrees with it and nothing but doubt stood against it.
    fn confirmed(&self) -> Option<(Scope, Sizes)> {
        let (rule, opinion) = (self.judged.rule.as_ref()?, self.judged.detail.opinion);
        let by_amount = opinion.rule.is_some_and(|it| matches!(it.extent, Extent::Between(..)));
        let sound = self.judged.reach.is_some() || !by_amount && matches!(opinion.hold, None | Some(Hold::Far));
        let scope = Scope { since: rule.scope.since.filter(|day| *day <= self.cost.date), ..rule.scope.clone() };
        let sizes = self.seen().map_or(self.sizes, |seen| hull(seen, self.sizes));
        (sound && rule.account == self.account && !self.is_described_elsewhere()).then_some((scope, sizes))
    }

    /// The line's rule, where the answer goes against it at an amount that the rule covers.
    fn overturned(&self) -> Option<(Scope, Sizes)> {
        let rule = self.judged.rule.as_ref().filter(|rule| rule.account != self.account)?;
        let seen = self.seen().unwrap_or(self.sizes);
        (!is_far(self.cost.size(), seen.0, seen.1)).then(|| (rule.scope.clone(), hull(seen, self.sizes)))
    }

    /// Whether the answer changes the policy, and does not merely pick among accounts that were in doubt.
    fn is_change(&self) -> bool {
        let is_new = self.coder.mined.evidence_of(self.vendor).all(|cost| cost.account != self.account);
        (self.judged.doubt.is_none() || is_new) && !self.has_no_pattern()
    }

    /// The notes that the person has now answered: those that held the line, and those against the answer.
    fn settled(&self) -> Vec<Text> {
        let against = self.coder.notes.against_vendor(&self.cost, self.vendor, self.account, None, None);
        let mut notes: Vec<_> = self.judged.held_by.iter().chain(&against).map(|it| it.passage.note.clone()).collect();
        notes.sort_unstable();
        notes.dedup();
        notes
    }

    fn is_described_elsewhere(&self) -> bool {
        let detail = &self.judged.detail;
        detail.opinion.rule.is_none() && detail.described.is_some_and(|it| self.coder.mined.account(it) != self.account)
    }

    /// The widest scope around the line in which no other account has a claim on its amounts.
    fn widest_unopposed(&self) -> Option<(Scope, Sizes)> {
        let example = Some(self.example()).filter(|_| !self.has_no_pattern())?;
        let kept = |keep: bool, text: &Text| if keep { text.clone() } else { Text::default() };
        let by_words = self.is_described_elsewhere();
        // A description explains a new account better than a department does.
        let parts = [
            (false, false, by_words),
            (true, false, by_words),
            (false, false, true),
            (true, true, by_words),
            (true, true, true),
        ];
        parts.into_iter().find_map(|(entity, department, words)| {
            let (entity, department) = (kept(entity, &example.entity), kept(department, &example.department));
            let scope = Scope { entity, department, words: kept(words, &example.words), ..Scope::default() };
            let uses = self.uses(&scope);
            let is_whole = scope == Scope::default();
            Some((scope, self.own_range(&uses, is_whole).or_else(|| self.is_clear(&uses).then_some(self.sizes))?))
        })
    }

    /// The vendor's past lines and answered amounts in the scope, each with whether it has the answer's account.
    fn uses(&self, scope: &Scope) -> Vec<(i64, bool)> {
        let posted = self.coder.mined.evidence_of(self.vendor).filter(|cost| is_like(scope, cost));
        let in_scope = |it: &&Reach| it.ruling().example.as_ref().is_some_and(|taught| overlap(scope, taught));
        let lessons = self.coder.reaches.of(Some(self.vendor)).iter().filter(in_scope);
        let answered =
            lessons.flat_map(|it| [it.confirmed.0, it.confirmed.1].map(|size| (size, it.ruling().account.as_str())));
        let all = posted.map(|cost| (cost.size(), cost.account)).chain(answered);
        all.map(|(size, account)| (size, account == self.account)).collect()
    }

    /// The range of the account's amounts, where it has that range to itself but for a few small strays.
    fn own_range(&self, uses: &[(i64, bool)], is_whole: bool) -> Option<Sizes> {
        let mut own: Vec<i64> = uses.iter().filter(|it| it.1).map(|it| it.0).collect();
        own.sort_unstable();
        let (range, median) = (hull((*own.first()?, *own.last()?), self.sizes), own[own.len() / 2]);
        let strays: Vec<i64> =
            uses.iter().filter(|it| !it.1 && (range.0..=range.1).contains(&it.0)).map(|it| it.0).collect();
        let are_few = strays.len() * 10 <= own.len() && strays.iter().all(|size| *size <= median * FAR_ABOVE);
        // In a part of the vendor's lines, a few amounts keep to one side by luck.
        let is_sure = own.len() == uses.len() || own.len() >= if is_whole { 2 } else { 6 };
        (are_few && is_sure).then_some(range)
    }

    /// Whether hardly any line of about this size went elsewhere.
    fn is_clear(&self, uses: &[(i64, bool)]) -> bool {
        let near = uses.iter().filter(|(size, _)| *size < self.sizes.1 * NEAR && size * NEAR > self.sizes.0);
        near.clone().filter(|it| !it.1).count() * 10 <= near.count()
    }

    /// Whether first guesses for the vendor often fail, and neither amounts nor descriptions sort its lines.
    fn has_no_pattern(&self) -> bool {
        let detail = &self.judged.detail;
        let mut alike: FxHashMap<Text, FxHashMap<&str, usize>> = FxHashMap::default();
        for cost in self.coder.mined.evidence_of(self.vendor).filter(|_| detail.erratic && !detail.splits_by_amount) {
            *alike.entry(phrase(cost.description)).or_default().entry(cost.account).or_default() += 1;
        }
        let lines: usize = alike.values().flat_map(FxHashMap::values).sum();
        let agreeing: usize = alike.values().filter_map(|accounts| accounts.values().max()).sum();
        agreeing * 10 < lines * 9
    }
}
