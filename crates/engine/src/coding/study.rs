//! What is mined from the ledger. That takes most of coding's time and few answers change it, so it is kept.

use std::cmp::Ordering;

use books::{Date, Period, Text};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Rulings;
use super::coder::Coder;
use super::cost::Cost;
use super::history::History;
use super::mine::Mined;
use crate::Books;

#[derive(Default)]
pub struct Study {
    /// The month being closed. With none, every line without an account asks.
    period: Option<Period>,
    /// Otherwise no line asks, and all that was posted is history.
    is_for_bills: bool,
    /// For each bill line in the ledger, its month there and its account.
    pub(super) posted: FxHashMap<u32, (Period, Text)>,
    /// Beside `Books::bills`. Rulings reach the mining only through these.
    uses: Vec<Use>,
    pub(super) lines: Vec<Asked>,
    /// For lines with a department, and for lines without one where history has them.
    pub(super) mined: [Option<Mined>; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Asks,
    /// It is posted where tieout coded it, so it is no evidence.
    Own,
    Evidence,
}

#[derive(Clone, Copy)]
pub struct Asked {
    /// Its place in `Books::bills`.
    pub bill: u32,
    /// The place in `Study::mined` of what judges it, and its own place among that one's lines.
    pub coder: usize,
    pub place: usize,
}

impl std::fmt::Debug for Study {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Study").field("period", &self.period).finish_non_exhaustive()
    }
}

impl Study {
    /// For coding the bill lines that ask in `period`.
    pub fn for_bills(books: &Books, rulings: &Rulings, period: Option<Period>) -> Self {
        let study = Self { period, is_for_bills: true, ..Self::default() };
        if books.bills.is_empty() { study } else { study.mine(books, rulings) }
    }

    /// Of all that was posted by the end of `period`.
    pub fn of_history(books: &Books, rulings: &Rulings, period: Option<Period>) -> Self {
        Self { period, ..Self::default() }.mine(books, rulings)
    }

    /// Whether the same books would be mined alike under `rulings`.
    pub fn holds(&self, books: &Books, rulings: &Rulings) -> bool {
        self.uses == self.uses_under(books, rulings)
    }

    /// The policy of a study of history.
    pub(super) fn coder<'a>(&'a self, books: &'a Books, rulings: &'a Rulings) -> Coder<'a> {
        Coder::new(books, &rulings.in_force(), self.mined[0].as_ref().expect("history is always mined"))
    }

    fn mine(mut self, books: &Books, rulings: &Rulings) -> Self {
        let end = self.period.map_or(Date::MAX, Period::last_day);
        let postings = History::of(books, end).costs;
        let bills = postings.iter().filter_map(|it| Some((it.bill?, (Period::of(it.posted), it.cost.account.into()))));
        self.posted = bills.collect();
        self.uses = self.uses_under(books, rulings);
        let known = postings.iter().filter(|it| it.posted <= end).filter_map(|it| {
            let its_use = it.bill.map_or(Use::Evidence, |bill| self.uses[bill as usize]);
            (its_use != Use::Asks).then_some(Cost { own: it.cost.own || its_use == Use::Own, ..it.cost })
        });
        let history: Vec<Cost> = known.collect();
        let has_departments = history.iter().filter(|cost| !cost.department.is_empty()).count() * 2 > history.len();

        let mut asking: Vec<_> =
            (0..).zip(&books.bills).filter(|(at, _)| self.uses[*at as usize] == Use::Asks).collect();
        asking.par_sort_by_key(|(_, line)| (line.date, &line.id, line.line));
        let mut asked = [Vec::new(), Vec::new()];
        for (bill, line) in asking {
            let coder = usize::from(has_departments && line.department.is_empty());
            self.lines.push(Asked { bill, coder, place: asked[coder].len() });
            asked[coder].push(Cost::of_bill(books, bill));
        }
        let is_wanted = |coder: usize| if self.is_for_bills { !asked[coder].is_empty() } else { coder == 0 };
        let mine = |coder: usize| is_wanted(coder).then(|| Mined::new(history.clone(), &asked[coder], coder == 0));
        self.mined = rayon::join(|| mine(0), || mine(1)).into();
        for line in &mut self.lines {
            line.place += self.mined[line.coder].as_ref().map_or(0, |mined| mined.replayed.len());
        }
        self
    }

    /// A close codes its month's lines, earlier ones that have not reached the ledger, and later ones that are for
    /// service by its end.
    fn uses_under(&self, books: &Books, rulings: &Rulings) -> Vec<Use> {
        let use_of = |(at, line): (usize, &books::BillLine)| {
            let posted = self.posted.get(&(at as u32));
            let in_time = posted.filter(|(month, _)| self.period.is_none_or(|period| *month <= period));
            let is_due = |period: Period| match Period::of(line.date).cmp(&period) {
                Ordering::Less => in_time.is_none(),
                Ordering::Equal => true,
                Ordering::Greater => {
                    matches!(rulings.service(line), Ok(Some((first, _))) if first <= period.last_day())
                }
            };
            match in_time {
                _ if self.is_for_bills && line.account.is_empty() && self.period.is_none_or(is_due) => Use::Asks,
                Some((_, account)) if rulings.own_coding(line) == Some(account) => Use::Own,
                _ => Use::Evidence,
            }
        };
        books.bills.par_iter().enumerate().map(use_of).collect()
    }
}
