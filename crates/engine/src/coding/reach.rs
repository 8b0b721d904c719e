//! How far each person's ruling reaches, given the history and the other rulings.

use books::policy::{Ruling, RulingKind, Scope};
use books::{AccountClass, Period};
use rustc_hash::FxHashMap;

use super::cost::Cost;
use super::mine::{FAR_ABOVE, FAR_BELOW, Mined};
use super::notes::Weighed;
use super::rule::{AMOUNTS, Rule, Source, conditions, is_like};
use super::rulings::InForce;
use super::words::vendor_key;
use crate::Books;

/// A ruling with the lines that it covers today.
#[derive(Clone)]
pub struct Reach<'a> {
    pub held: InForce<'a>,
    pub scope: Scope,
    /// The amounts that a person confirmed, and the wider ones that it covers.
    pub confirmed: (i64, i64),
    pub sizes: (i64, i64),
    pub conditions: u8,
}

/// By vendor; those for any vendor stand under `None`.
pub struct Reaches<'a>(pub FxHashMap<Option<u32>, Vec<Reach<'a>>>);

pub fn vendor_numbers(mined: &Mined) -> impl Fn(&str) -> Option<Option<u32>> + use<> {
    let numbers: FxHashMap<_, u32> = mined.lines.vendors.iter().cloned().zip(0..).collect();
    move |name| if name.is_empty() { Some(None) } else { numbers.get(&vendor_key(name)).copied().map(Some) }
}

impl<'a> Reach<'a> {
    pub fn as_stated(books: &Books, held: InForce<'a>) -> Self {
        let scope = held.ruling.scope.clone();
        let sizes = (scope.from.map_or(0, |it| books.size(it)), scope.up_to.map_or(i64::MAX, |it| books.size(it)));
        Self { held, conditions: conditions(&scope), scope, confirmed: sizes, sizes }
    }

    pub fn ruling(&self) -> &'a Ruling {
        self.held.ruling
    }

    pub fn is_lesson(&self) -> bool {
        self.ruling().kind == RulingKind::Lesson
    }

    /// Whether a person spoke of this very amount.
    pub fn confirms(&self, size: i64) -> bool {
        conditions(&self.ruling().scope) & AMOUNTS != 0 && (self.confirmed.0..=self.confirmed.1).contains(&size)
    }

    pub fn covers(&self, cost: &Cost) -> bool {
        let in_time = self.scope.since.is_none_or(|day| day <= cost.date);
        in_time && (self.sizes.0..=self.sizes.1).contains(&cost.size()) && is_like(&self.scope, cost)
    }

    pub fn rule(&self, books: &Books) -> Rule {
        Rule::new(books, self.scope.clone(), &self.ruling().account, self.held.source())
    }

    /// Whether the two could cover one line and disagree on it, and neither took the other's place.
    fn contradicts(&self, other: &Self) -> bool {
        let (own, theirs) = (self.ruling(), other.ruling());
        own.account != theirs.account && own.replaces != theirs.account && theirs.replaces != own.account
    }
}

impl InForce<'_> {
    pub fn source(&self) -> Source {
        let (by, version) = (self.by.into(), self.version);
        match self.ruling.kind {
            RulingKind::Lesson => Source::Answer { by, version },
            _ => Source::Stated { by, version, quote: self.ruling.quote.clone() },
        }
    }
}

/// Whether some line could have the entity, department and words of both.
pub fn overlap(one: &Scope, other: &Scope) -> bool {
    let pairs = [(&one.entity, &other.entity), (&one.department, &other.department), (&one.words, &other.words)];
    pairs.into_iter().all(|(a, b)| a.is_empty() || b.is_empty() || a == b)
}

impl<'a> Reaches<'a> {
    pub fn new(books: &Books, mined: &Mined, notes: &Weighed, rulings: &[InForce<'a>]) -> Self {
        let (mut stated, number) = (FxHashMap::<_, Vec<_>>::default(), vendor_numbers(mined));
        for &held in rulings.iter().filter(|held| held.ruling.kind != RulingKind::Threshold) {
            if let Some(vendor) = number(&held.ruling.scope.vendor) {
                stated.entry(vendor).or_default().push(Reach::as_stated(books, held));
            }
        }
        let mut least = vec![i64::MAX; mined.lines.accounts.len()];
        mined
            .history()
            .for_each(|(_, line)| least[line.account as usize] = least[line.account as usize].min(line.size));
        let bounds = Bounds { books, mined, notes, least };
        let settle = |(&vendor, all): (&Option<u32>, &Vec<Reach<'a>>)| {
            let reach = |it: &Reach<'a>| match vendor.filter(|_| it.is_lesson()) {
                Some(vendor) => bounds.of_lesson(vendor, it, all),
                None => Some(it.clone()),
            };
            (vendor, all.iter().filter_map(reach).collect())
        };
        Self(stated.iter().map(settle).collect())
    }

    pub fn of(&self, vendor: Option<u32>) -> &[Reach<'a>] {
        self.0.get(&vendor).map_or(&[], Vec::as_slice)
    }

    /// The most specific ruling that covers the line; of equals, the latest.
    pub fn covering(&self, cost: &Cost, vendor: u32) -> Option<&Reach<'a>> {
        let all = self.of(Some(vendor)).iter().chain(self.of(None));
        let rank = |it: &&Reach| (it.conditions, it.held.version);
        let covering: Vec<_> = all.filter(|it| it.covers(cost)).collect();
        let is_retired = |it: &Reach| {
            let retires =
                |later: &&Reach| later.held.version > it.held.version && later.ruling().replaces == it.ruling().account;
            covering.iter().filter(|later| it.conditions & !later.conditions & !AMOUNTS == 0).any(retires)
        };
        covering.iter().copied().filter(|it| !is_retired(it)).max_by_key(rank)
    }
}

struct Bounds<'b> {
    books: &'b Books,
    mined: &'b Mined,
    notes: &'b Weighed,
    /// The smallest line in each account.
    least: Vec<i64>,
}

impl Bounds<'_> {
    /// A lesson reaches past its amounts only where nothing says otherwise. It lapses once people post its lines
    /// elsewhere.
    fn of_lesson<'a>(&self, vendor: u32, lesson: &Reach<'a>, all: &[Reach<'a>]) -> Option<Reach<'a>> {
        let (ruling, (least, most)) = (lesson.ruling(), lesson.confirmed);
        let others: Vec<_> = all.iter().filter(|other| other.is_lesson() && lesson.contradicts(other)).collect();
        let mut scope = self.narrowed(vendor, lesson, &others, all);
        let is_later = |cost: &Cost| Period::of(cost.date) > ruling.period;
        let lines = || self.mined.evidence_of(vendor).filter(|cost| is_like(&ruling.scope, cost));
        if lines()
            .rfind(|cost| is_later(cost) && lesson.covers(cost))
            .is_some_and(|cost| cost.account != ruling.account)
        {
            return None;
        }
        let posted = lines()
            .filter(|cost| cost.account != ruling.account && (cost.account != ruling.replaces || is_later(cost)));
        let answered = others.iter().filter(|other| overlap(&scope, &other.scope));
        let answered = answered.flat_map(|other| {
            [other.confirmed.0, other.confirmed.1].map(|size| (size, other.ruling().account.as_str()))
        });
        let contrary: Vec<_> = posted.map(|cost| (cost.size(), cost.account)).chain(answered).collect();
        let threshold =
            |gap, upper| self.notes.inside(self.books, books::Date::MAX, vendor, gap, upper).map(|it| it.size);

        let below = contrary.iter().filter(|(size, _)| *size < least).max();
        let above = contrary.iter().filter(|(size, _)| *size > most).min();
        let from = below.map_or(self.floor(&ruling.account, least), |it| {
            threshold((it.0, least), &ruling.account).unwrap_or(least)
        });
        let up_to = above
            .map_or(most.saturating_mul(FAR_ABOVE), |it| threshold((most, it.0), it.1).map_or(most, |size| size - 1));
        let bordered = if below.or(above).is_some() { AMOUNTS } else { 0 };
        (scope.from, scope.up_to) = [from, up_to].map(|size| Some(self.books.of_size(size).decimal())).into();
        Some(Reach {
            conditions: conditions(&scope) & !AMOUNTS | bordered,
            scope,
            sizes: (from, up_to),
            ..lesson.clone()
        })
    }

    /// What makes a cost an asset is its size, so a lesson takes no asset account lower than it has been.
    fn floor(&self, account: &str, least: i64) -> i64 {
        let is_asset = self.books.account(account).is_some_and(|it| it.class == Some(AccountClass::Asset));
        let seen = self.mined.account_number(account).map_or(least, |account| self.least[account as usize].min(least));
        (least / FAR_BELOW).max(if is_asset { seen } else { 0 })
    }

    /// Once answers show that the department or the description can matter, a lesson that history does not back
    /// keeps to those of its own line.
    fn narrowed(&self, vendor: u32, lesson: &Reach, others: &[&Reach], all: &[Reach]) -> Scope {
        let mut scope = lesson.scope.clone();
        let agrees = |cost: &Cost| cost.account == lesson.ruling().account && is_like(&lesson.scope, cost);
        let is_backed = || self.mined.evidence_of(vendor).filter(agrees).nth(2).is_some();
        let Some(example) = lesson.ruling().example.as_ref().filter(|_| !others.is_empty() && !is_backed()) else {
            return scope;
        };
        let taught = all
            .iter()
            .filter_map(|it| Some((it.ruling().example.as_ref()?.department.as_str(), it.ruling().account.as_str())));
        let mut accounts = FxHashMap::default();
        let mut uses = taught.chain(self.mined.evidence_of(vendor).map(|cost| (cost.department, cost.account)));
        // While each department has one account, nothing tells a threshold from a department rule.
        let confounded = uses.all(|(department, account)| *accounts.entry(department).or_insert(account) == account);
        let narrow = |own: &mut books::Text, of: fn(&Scope) -> &books::Text, anyway: bool| {
            if own.is_empty() && (anyway || others.iter().any(|other| !of(&other.ruling().scope).is_empty())) {
                own.clone_from(of(example));
            }
        };
        narrow(&mut scope.entity, |it| &it.entity, false);
        narrow(&mut scope.department, |it| &it.department, confounded);
        narrow(&mut scope.words, |it| &it.words, false);
        scope
    }
}
