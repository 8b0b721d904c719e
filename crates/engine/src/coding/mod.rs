//! Mines the coding policy from history and notes, codes bill lines by it, and asks where it cannot be justified.
//!
//! `history` finds where past costs ended up, `mine` learns rules by replaying them, `notes` and `reach` add what people
//! wrote and answered, `coder` judges a line, and `cutoff` spreads it over months.

mod answer;
mod batch;
mod clauses;
mod coder;
mod cost;
mod credited;
pub(crate) mod cutoff;
pub(crate) mod dates;
mod document;
mod history;
mod lesson;
mod mine;
mod naming;
mod notes;
mod questions;
mod reach;
mod replay;
mod rule;
mod rulings;
mod study;
pub(crate) mod words;

use books::event::Event;
use books::{BillLine, ItemId, Text};
use rayon::prelude::*;
use serde::Serialize;

pub use answer::{Refusal, Reply, answer, state};
use batch::{Batch, Decided};
pub use clauses::{Clause, PastLine};
pub use coder::Reason;
pub(crate) use credited::credited;
pub use document::{Difference, KeptPolicy, Policy, backtest, stated, thresholds};
pub(crate) use history::History;
pub use questions::QUESTION;
pub use replay::{Backtest, Replayed};
pub use rule::{Passage, Rule, Source, sentence};
pub use rulings::Rulings;
pub use study::Study;

use crate::{Books, Context, Finding, Outcome};

#[derive(Clone, Debug, Serialize)]
pub struct Coding {
    /// The line's place in `Books::bills`.
    #[serde(skip)]
    pub place: u32,
    pub bill: Text,
    pub line: u32,
    pub status: Status,
    /// In review, the first guess.
    pub account: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub department: Text,
    pub periods: cutoff::Periods,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub why: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Alternative>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<Passage>,
    /// The item that asks about it, and whom.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<ItemId>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub ask: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Coded,
    Review,
}

#[derive(Clone, Debug, Serialize)]
pub struct Alternative {
    pub account: Text,
    pub percent: u8,
}

/// Every control of this module.
pub fn controls() -> [&'static crate::Control; 2] {
    [&questions::CONTROL, &cutoff::CONTROL]
}

/// Codes the month's bill lines. The outcome holds the questions and the cutoff entries.
pub fn run(context: Context, study: &Study) -> (Vec<Coding>, Outcome) {
    let Context { books, decisions, period } = context;
    let (mut codings, mut cutoffs) = (Vec::new(), Vec::new());
    let asked = Outcome::of(&questions::CONTROL, books, || {
        let batch = Batch::new(books, &decisions.coding, study);
        let (decided, questions) = decide(&batch);
        let credited = credited(context);
        let spreads = batch.spreads(&decided, period).filter(|spread| !credited.contains_key(&spread.bill));
        cutoffs.par_extend(spreads.filter_map(|spread| cutoff::finding(context, &spread)));
        codings.extend(decided.into_iter().map(|it| it.coding));
        Ok(questions)
    });
    cutoffs.sort_by_key(|finding| (finding.date, finding.id));
    (codings, [asked, Outcome::of(&cutoff::CONTROL, books, || Ok(cutoffs))].into_iter().collect())
}

/// Codes every bill line that has no account, by the ledger or else by the lines that have one.
pub fn code(books: &Books) -> (Vec<Coding>, Vec<Finding>) {
    let rulings = Rulings::default();
    let study = Study::for_bills(books, &rulings, None);
    let (decided, questions) = decide(&Batch::new(books, &rulings, &study));
    (decided.into_iter().map(|it| it.coding).collect(), questions)
}

fn decide(batch: &Batch) -> (Vec<Decided>, Vec<Finding>) {
    let mut decided: Vec<_> = batch.study.lines.par_iter().map(|&asked| batch.decide(asked)).collect();
    let questions = questions::ask(batch, &mut decided);
    (decided, questions)
}

/// The event that records tieout's own codings, where the log lacks some of them.
pub fn own_codings(books: &Books, rulings: &Rulings, codings: &[Coding]) -> Option<Event> {
    let by_rule =
        |it: &&Coding| it.status == Status::Coded && !matches!(it.rule, Some(Rule { source: Source::Bill { .. }, .. }));
    let lines = codings.iter().filter(by_rule).map(|it| (&books.bills[it.place as usize], it.account.as_str()));
    let new = lines.filter(|(line, account)| rulings.own_coding(line) != Some(account));
    let lines: Vec<_> = new.map(|(line, account)| rulings::coded_line(line, account)).collect();
    (!lines.is_empty()).then_some(Event::BillsCoded { lines })
}

/// `BILL:LINE`.
fn line_name(line: &BillLine) -> String {
    format!("{}:{}", line.id, line.line)
}
