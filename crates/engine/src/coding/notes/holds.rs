//! Weighs notes against history: what it bears out becomes a rule, and what it does not holds the bills.

use books::{AccountClass, Date, Period, Text};
use rustc_hash::FxHashMap;

use super::{Directive, Notes, Threshold};
use crate::Books;
use crate::coding::cost::Cost;
use crate::coding::mine::{Citation, Extent, Key, Mined, is_far};
use crate::coding::rule::Source;
use crate::coding::words::{telling_words, words};

/// How many lines must follow a note before it codes bills by itself.
const LINES_TO_BEAR_OUT: usize = 2;

/// The notes, with what history says of each worked out once.
pub struct Weighed {
    pub notes: Notes,
    /// By vendor, beside its directives.
    followed: FxHashMap<u32, Vec<Followed>>,
    /// For each threshold, the first month in which people posted a line above it: to an account from any vendor at any
    /// time, and from one vendor after the threshold was set.
    exceeded: Vec<FxHashMap<(Option<u32>, u32), Period>>,
    /// For each threshold, by account number, whether it is the kind of account that the threshold is about.
    concerned: Vec<Vec<bool>>,
}

/// What people did after a directive.
struct Followed {
    /// The first month with any line of the vendor.
    active: Option<Period>,
    /// Beside its accounts, the first day with a line there.
    used: Vec<Option<Date>>,
    /// The departments of the vendor that it names.
    departments: Vec<Text>,
    /// The least and largest amount since, where it moved the whole vendor and every line since has gone along.
    moved: Option<(i64, i64)>,
}

impl Directive {
    pub fn start(&self) -> Date {
        self.effective.or(self.passage.date).unwrap_or(Date::MIN)
    }
}

impl Followed {
    fn of(directive: &Directive, lines: &[Cost]) -> Self {
        let (before, since) = lines.split_at(lines.partition_point(|cost| cost.date < directive.start()));
        let named =
            |text: &str| words(text).next().is_some() && words(text).all(|word| directive.words.contains(&word));
        let mut departments: Vec<Text> = lines.iter().map(|cost| cost.department.into()).collect();
        departments.sort_unstable();
        departments.dedup();
        departments.retain(|department| named(department));
        let describes =
            || lines.iter().any(|cost| telling_words(cost.description).any(|word| directive.words.contains(&word)));
        let was_uniform = before.last().is_some_and(|last| {
            before.iter().filter(|cost| cost.account == last.account).count() * 10 >= before.len() * 9
        });
        let all_went = directive.to.first().is_some_and(|to| {
            directive.to.iter().all(|other| other == to) && since.iter().all(|cost| cost.account == to)
        });
        let moved =
            all_went && was_uniform && since.len() >= LINES_TO_BEAR_OUT && departments.is_empty() && !describes();
        let sizes = || since.iter().map(|cost| cost.size());
        Self {
            active: since.first().map(|cost| Period::of(cost.date)),
            used: directive
                .to
                .iter()
                .map(|to| since.iter().find(|cost| cost.account == to).map(|cost| cost.date))
                .collect(),
            moved: sizes().min().zip(sizes().max()).filter(|_| moved),
            departments,
        }
    }
}

impl Threshold {
    pub fn is_upper(&self, books: &Books, account: &str) -> bool {
        let is_prepaid = books.settings.accounts.prepaid.as_deref() == Some(account);
        let is_asset = || !is_prepaid && books.account(account).is_some_and(|it| it.class == Some(AccountClass::Asset));
        self.upper.as_ref().map_or_else(is_asset, |upper| upper == account)
    }

    fn start(&self) -> Date {
        self.effective.or(self.passage().and_then(|passage| passage.date)).unwrap_or(Date::MIN)
    }

    /// Whether `later` takes its place: a stated threshold does, and so does a newer note by the same writer.
    fn gives_way_to(&self, later: &Self) -> bool {
        let same_writer = later.passage().is_none_or(|new| self.passage().is_some_and(|old| old.author == new.author));
        same_writer
            && self.vendor == later.vendor
            && (self.upper == later.upper || later.upper.is_none() || self.upper.is_none())
    }
}

/// Whether a note written on `date` was there when `month` was coded. With no month, every note is.
fn known(date: Option<Date>, month: Option<Period>) -> bool {
    date.zip(month).is_none_or(|(date, month)| Period::of(date) <= month)
}

impl Weighed {
    pub fn new(books: &Books, mined: &Mined, notes: Notes) -> Self {
        let follow = |(vendor, directives): (&u32, &Vec<Directive>)| {
            let lines: Vec<_> = mined.evidence_of(*vendor).collect();
            (*vendor, directives.iter().map(|directive| Followed::of(directive, &lines)).collect())
        };
        Self {
            followed: notes.directives.iter().map(follow).collect(),
            exceeded: notes.thresholds.iter().map(|threshold| exceeded(mined, threshold)).collect(),
            concerned: notes.thresholds.iter().map(|threshold| concerned(books, mined, threshold)).collect(),
            notes,
        }
    }

    /// The vendor's directives that apply to the line, latest first.
    fn directives(&self, cost: &Cost, vendor: u32, month: Option<Period>) -> Vec<(&Directive, &Followed)> {
        let Some((directives, followed)) = self.notes.directives.get(&vendor).zip(self.followed.get(&vendor)) else {
            return Vec::new();
        };
        let applies = |(directive, followed): &(&Directive, &Followed)| {
            let elsewhere =
                !followed.departments.is_empty() && !followed.departments.iter().any(|it| it == cost.department);
            let spared = elsewhere && followed.used.iter().all(Option::is_some);
            known(directive.passage.date, month) && directive.effective.is_none_or(|day| day <= cost.date) && !spared
        };
        directives.iter().zip(followed).rev().filter(applies).collect()
    }

    /// The owner's note that moved the vendor, if history has borne it out for lines of this size.
    pub fn moved(&self, cost: &Cost, vendor: u32) -> Option<&Directive> {
        let (directive, followed) = self.directives(cost, vendor, None).into_iter().find(|(it, _)| it.by_owner)?;
        let (least, most) = followed.moved?;
        (directive.start() <= cost.date && !is_far(cost.size(), least, most)).then_some(directive)
    }

    /// The notes that stand against coding the line to `account` by `rule`. In a replay, `month` hides what came later.
    pub fn against_vendor(
        &self,
        cost: &Cost,
        vendor: u32,
        account: &str,
        rule: Option<Citation>,
        month: Option<Period>,
    ) -> Vec<&Directive> {
        let directives = self.directives(cost, vendor, month);
        let seen = |when: Option<Period>| when.is_some_and(|when| month.is_none_or(|month| when < month));
        if let [(last, followed), (earlier, _), ..] = directives[..] {
            let differ = !last.to.is_empty() && !earlier.to.is_empty() && last.to != earlier.to;
            let overrules = last.by_owner && (!earlier.by_owner || last.passage.author == earlier.passage.author);
            if differ && !overrules && !seen(followed.active) {
                return vec![last, earlier];
            }
        }
        let Some(&(directive, followed)) = directives.iter().find(|(it, _)| it.by_owner) else { return Vec::new() };
        // Once people have followed the note, history can show that it meant only some bills, or has been overtaken.
        let explained = |used: Date| match rule {
            Some(Citation { extent: Extent::Since(day), .. }) => day > books::day_number(used),
            Some(Citation { key, extent, .. }) => key != Key::Vendor || extent != Extent::Whole,
            None => false,
        };
        let unmet = |(to, used): (&Text, &Option<Date>)| {
            to != account && !(seen(used.map(Period::of)) && used.is_some_and(explained))
        };
        let holds = match (&directive.to[..], &directive.away[..]) {
            ([], []) => !seen(followed.active),
            ([], away) => away.iter().any(|away| away == account),
            (to, _) => to.iter().zip(&followed.used).any(unmet),
        };
        if holds { vec![directive] } else { Vec::new() }
    }

    /// The thresholds in force for the line, each with its place.
    fn thresholds(&self, date: Date, vendor: u32, month: Option<Period>) -> impl Iterator<Item = (usize, &Threshold)> {
        let all = &self.notes.thresholds;
        let applies = move |it: &Threshold| {
            let written = it.passage().map_or(month.is_none(), |passage| known(passage.date, month));
            written && it.vendor.is_none_or(|own| own == vendor) && it.effective.is_none_or(|day| day <= date)
        };
        let replaced = move |at: usize| all[at + 1..].iter().any(|later| applies(later) && all[at].gives_way_to(later));
        all.iter().enumerate().filter(move |(at, it)| applies(it) && !replaced(*at))
    }

    /// The threshold that lies inside a gap between two accounts, which history so bears out.
    pub fn inside(&self, books: &Books, date: Date, vendor: u32, gap: (i64, i64), upper: &str) -> Option<&Threshold> {
        let fits = |it: &&Threshold| gap.0 < it.size && it.size <= gap.1 && it.is_upper(books, upper);
        self.thresholds(date, vendor, None).map(|(_, it)| it).filter(fits).last()
    }

    /// The threshold that coding the line to `account` would cross.
    pub fn crossed(
        &self,
        books: &Books,
        mined: &Mined,
        at: usize,
        account: &str,
        month: Option<Period>,
    ) -> Option<&Threshold> {
        let (cost, line) = (mined.cost(at), &mined.lines.lines[at]);
        let crosses = |&(place, threshold): &(usize, &Threshold)| {
            // A note's "over" and "or more" are not told apart, so its very amount asks.
            let on_it = line.size == threshold.size && matches!(threshold.source, Source::Note(_));
            if threshold.is_upper(books, account) {
                let only_above = threshold.vendor.is_some()
                    || books.account(account).is_none_or(|it| it.class != Some(AccountClass::Expense));
                return only_above
                    && (line.size < threshold.size || on_it)
                    && (threshold.upper.is_some() || self.concerned_by(place, mined, account));
            }
            let by = (threshold.vendor.is_some() || self.concerned_by(place, mined, account)).then_some(line.vendor);
            let first = || mined.account_number(account).and_then(|account| self.exceeded[place].get(&(by, account)));
            line.size >= threshold.size && first().is_none_or(|first| month.is_some_and(|month| *first >= month))
        };
        self.thresholds(cost.date, line.vendor, month).find(crosses).map(|(_, threshold)| threshold)
    }

    fn concerned_by(&self, threshold: usize, mined: &Mined, account: &str) -> bool {
        mined.account_number(account).is_none_or(|account| self.concerned[threshold][account as usize])
    }
}

fn exceeded(mined: &Mined, threshold: &Threshold) -> FxHashMap<(Option<u32>, u32), Period> {
    let mut first = FxHashMap::default();
    let large = mined.history().filter(|(_, line)| line.size >= threshold.size);
    for (cost, line) in large.map(|(at, line)| (mined.cost(at), line)).filter(|(cost, _)| !cost.own) {
        first.entry((None, line.account)).or_insert(line.month);
        if cost.date >= threshold.start() {
            first.entry((Some(line.vendor), line.account)).or_insert(line.month);
        }
    }
    first
}

/// An account is concerned if the note names it, if its name shares a word with the account above the threshold, or if
/// some vendor's bills go to both it and that account.
fn concerned(books: &Books, mined: &Mined, threshold: &Threshold) -> Vec<bool> {
    let accounts = &mined.lines.accounts;
    let upper: Vec<bool> = accounts.iter().map(|account| threshold.is_upper(books, account)).collect();
    let name_words = |code: &str| books.account(code).into_iter().flat_map(|it| telling_words(&it.name));
    let upper_words: Vec<Text> = threshold.upper.iter().flat_map(|upper| name_words(upper)).collect();
    let alike = |code: &Text| {
        threshold.named.iter().any(|it| it == code) || name_words(code).any(|it| upper_words.contains(&it))
    };
    let mut concerned: Vec<bool> = accounts.iter().map(alike).collect();
    let mut uses = vec![[false; 2]; mined.lines.vendors.len()];
    mined.history().for_each(|(_, line)| uses[line.vendor as usize][usize::from(upper[line.account as usize])] = true);
    for (_, line) in mined.history().filter(|(_, line)| uses[line.vendor as usize] == [true; 2]) {
        concerned[line.account as usize] = true;
    }
    concerned
}
