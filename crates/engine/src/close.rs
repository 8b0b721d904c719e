//! A month's result: the analysis with people's decisions laid over it.

use std::cmp::Reverse;

use books::{Entry, EntryLine, ItemId, Marker, Period, Text};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::gate::Gate;
use crate::{Analysis, Books, Context, Decisions, Item, Statement, Status};

pub struct Close<'a> {
    pub context: Context<'a>,
    pub analysis: &'a Analysis,
    /// What needs a person first, and within each status the most money first.
    pub items: Vec<Item<'a>>,
    pub statements: Vec<Statement>,
    pub notices: Vec<String>,
}

/// An entry that the ledger should hold and does not yet.
#[derive(Clone, Debug)]
pub struct Due {
    pub marker: Marker,
    pub entry: Entry,
    pub party: Text,
    pub memo: String,
}

impl<'a> Close<'a> {
    pub fn new(books: &'a Books, decisions: &'a Decisions, analysis: &'a Analysis) -> Self {
        let context = Context { books, decisions, period: analysis.period };
        let mut gate = Gate::new(books, decisions, analysis.period);
        let mut items: Vec<_> =
            analysis.findings.iter().map(|finding| Item::new(context, &mut gate, finding)).collect();
        let mut notices = [
            decisions.sign_offs.notices(),
            books.notices.clone(),
            analysis.bank.notices.clone(),
            withdrawn(context, &items),
        ]
        .concat();
        items.retain(|item| !is_history(context, item));
        if let late @ 1.. = items.extract_if(.., |item| came_after_sign_off(context, item)).count() {
            let late = crate::count(late, "item");
            notices.push(format!("Files added since the sign-off raise {late}, left to the first open month."));
        }
        let undone = undone_entries(context);
        let statements = analysis.bank.balances.iter().map(|it| Statement::new(context, it, &items, &undone)).collect();
        items.par_sort_by_cached_key(|Item { finding, status, .. }| {
            (*status, Reverse(finding.at_risk(books).unwrap_or(finding.amount).decimal()), finding.id)
        });
        Self { context, analysis, items, statements, notices }
    }

    pub fn item(&self, id: ItemId) -> Option<&Item<'a>> {
        self.items.iter().find(|item| item.finding.id == id)
    }

    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &Item<'a>> + Clone {
        self.items.iter().filter(move |item| item.status == status)
    }

    /// The matches that were made in this month.
    pub fn matches(&self) -> &'a [crate::bank::Match] {
        &self.analysis.bank.matches[self.analysis.bank.earlier_matches..]
    }

    /// The approved and resolved entries, and the reversals of undone ones, that the ledger does not hold.
    pub fn due(&self) -> Vec<Due> {
        let books = self.context.books;
        let accepted = self.items.iter().filter(|item| item.is_accepted()).flat_map(|item| {
            let names = books.names(&item.finding.records[..item.finding.records.len().min(3)]).join(" ");
            let memo = format!("{} {names}", item.finding.kind.replace('_', " ")).trim_end().to_owned();
            let party = item.finding.party(books).cloned().unwrap_or_default();
            item.marked_entries().map(move |(marker, entry)| Due {
                marker,
                entry: entry.clone(),
                party: party.clone(),
                memo: memo.clone(),
            })
        });
        let mut due: Vec<_> = accepted.chain(undone_entries(self.context)).collect();
        due.retain(|due| books.lines_marked(due.marker).next().is_none());
        due.sort_by_key(|due| (due.entry.period, due.marker));
        due
    }
}

/// Decided in an earlier month, with nothing left to book or to reconcile.
fn is_history(context: Context, item: &Item) -> bool {
    let is_due = |(marker, _)| context.books.lines_marked(marker).next().is_none();
    item.decided_in.is_some_and(|month| month < context.period)
        && item.gaps().iter().all(|(_, gap)| gap.is_zero())
        && !(item.is_accepted() && item.marked_entries().any(is_due))
}

/// A month had nothing to review when it was signed and takes no decision now, so what later bills raise is for the open one.
fn came_after_sign_off(Context { decisions, period, .. }: Context, item: &Item) -> bool {
    item.status == Status::Review
        && item.finding.bank.is_none()
        && decisions.sign_offs.state(period) == crate::signed::MonthState::Signed
}

/// This month's decisions on items that the files no longer give.
fn withdrawn(context: Context, items: &[Item]) -> Vec<String> {
    let present: FxHashSet<_> = items.iter().map(|item| item.finding.id).collect();
    let subjects = context.decisions.verdicts.values().map(|verdict| verdict.subject());
    let gone = subjects.filter(|subject| subject.period == context.period && !present.contains(&subject.item));
    let notice = |it: &books::event::Subject| {
        format!(
            "The decision on {} ({} of {}) no longer applies: the files do not show that item now.",
            it.item, it.kind, it.amount
        )
    };
    let mut notices: Vec<_> = gone.map(notice).collect();
    notices.sort_unstable();
    notices
}

/// The reversal of each entry that was undone and has reached the ledger.
fn undone_entries(context: Context) -> Vec<Due> {
    let Context { books, decisions, .. } = context;
    let entries = books.marked_lines().chunk_by(|a, b| a.0 == b.0).map(|lines| lines[0].0);
    let undone = entries.filter(|marker| !marker.undoes && marker.attempt < decisions.attempt(marker.item));
    let reversal = |marker: Marker| {
        let lines = books.lines_marked(marker).map(|line| {
            let (foreign, department) = (line.foreign.as_deref().copied(), line.department.clone());
            EntryLine { foreign, department, ..EntryLine::new(&line.account, line.amount) }.reversed()
        });
        let booked = books.lines_marked(marker).map(|line| Period::of(line.date));
        let undoing = Marker { undoes: true, ..marker };
        let period = earliest_month(context, undoing).into_iter().chain(booked).max().unwrap_or(context.period);
        let party = books.lines_marked(marker).map(|line| line.party.clone()).max().unwrap_or_default();
        Due {
            marker: undoing,
            entry: Entry { period, lines: lines.collect() },
            party,
            memo: "reversal of an entry that was undone".into(),
        }
    };
    undone.map(reversal).collect()
}

/// A reversal goes with the decision that replaces its entry, so that no month holds both entries. It goes into a
/// signed month only if it was signed there.
fn earliest_month(Context { decisions, period, .. }: Context, reversal: Marker) -> Option<Period> {
    let signed = decisions.sign_offs.months.values().next_back().and_then(|it| {
        it.due.binary_search_by_key(&reversal, |(marker, _)| *marker).ok().map(|at| it.due[at].1.period)
    });
    let first_open = decisions.sign_offs.locked_through().map(|locked| locked.plus(1));
    signed.or_else(|| first_open.max(decisions.settled_in(reversal.item))).map(|month| month.min(period))
}
