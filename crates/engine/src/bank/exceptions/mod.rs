//! Names what the passes left over. Each step claims the lines that it can explain, the most specific first.

mod booked;
mod differences;
mod duplicates;
mod leftovers;
mod possible;
mod returns;
mod transfers;

use std::borrow::Cow;

use books::event::Side;
use books::{ItemId, Money, format_text};
use smallvec::SmallVec;

use super::drafts::Offset;
use super::pool::{At, Group, Pool, State};
use super::{CONTROL, line::Line};
use crate::Standing;

pub use returns::BOUNCED_UNBOOKED;

#[derive(Clone)]
pub struct Exception {
    pub id: ItemId,
    pub kind: &'static str,
    /// The lines at fault: the bank's first, and each side oldest first.
    pub lines: Vec<At>,
    pub supporting: Vec<At>,
    pub explanation: String,
    pub remedy: Cow<'static, str>,
    pub offset: Offset,
    pub standing: Standing,
    pub candidates: Vec<(Group, String)>,
}

impl Exception {
    fn new(pool: &Pool, kind: &'static str, lines: &[At], explanation: String) -> Self {
        let mut lines = lines.to_vec();
        lines.sort_unstable_by_key(|at| (pool.line(*at).side, *at));
        Self {
            id: id_from(pool, lines[0]),
            kind,
            lines,
            supporting: Vec::new(),
            explanation,
            remedy: "Approve the entry, or key the correction in the ledger.".into(),
            offset: Offset::None,
            standing: Standing::Drafted,
            candidates: Vec::new(),
        }
    }

    /// Booked and not banked, whether fresh or stale.
    pub fn is_timing(&self) -> bool {
        matches!(self.kind, leftovers::OUTSTANDING_PAYMENT | leftovers::DEPOSIT_IN_TRANSIT)
    }

    pub fn awaits_correction(&self) -> bool {
        !self.is_timing() && self.candidates.is_empty()
    }
}

/// The id of any item whose first line is this one.
pub fn id_from(pool: &Pool, at: At) -> ItemId {
    id_of(pool.line(at).side, pool.id(at))
}

pub fn id_of(side: Side, name: &str) -> ItemId {
    let side = if side == Side::Bank { "bank" } else { "ledger" };
    ItemId::of(CONTROL.name, &format_text!("{side} {name}"))
}

/// Collects exceptions, claiming their lines.
struct Claims<'p, 'a> {
    pool: &'p mut Pool<'a>,
    found: Vec<Exception>,
}

impl Claims<'_, '_> {
    /// Keeps the exception unless one of its lines is already spoken for.
    fn add(&mut self, exception: Exception) {
        if exception.lines.iter().all(|at| self.pool.is_open(*at)) {
            self.pool.set(&exception.lines, State::Claimed);
            self.found.push(exception);
        }
    }
}

/// Every open line ends in exactly one exception, except those from before the first statement.
pub fn name(pool: &mut Pool, tied_by_hand: &[Group]) -> Vec<Exception> {
    let found =
        tied_by_hand.iter().map(|lines| differences::between(pool, lines, "a person tied them together", false));
    let mut claims = Claims { found: found.collect(), pool };
    for step in [
        returns::find,
        duplicates::find,
        differences::by_reference,
        transfers::find,
        possible::find,
        differences::by_amount,
        leftovers::find,
        booked::warn,
    ] {
        step(&mut claims);
    }
    claims.found
}

/// A line in a sentence: `B12 (2026-01-09, "WIRE FEE")`.
fn cite(pool: &Pool, at: At) -> String {
    let line: &Line = pool.line(at);
    let text = match line.is_bank() {
        true => pool.books.row(line.record()).text,
        false => {
            let row = &pool.books.ledger[line.row as usize];
            let parts = [&row.party, &row.reference, &row.memo].map(|text| text.as_str());
            parts.into_iter().filter(|text| !text.is_empty()).collect::<SmallVec<[_; 3]>>().join(", ")
        }
    };
    let shown = &text[..text.floor_char_boundary(80)];
    format!("{} ({}, \"{shown}{}\")", pool.id(at), line.date, if shown.len() < text.len() { "…" } else { "" })
}

fn cite_all(pool: &Pool, lines: &[At]) -> String {
    match lines.len() {
        1 => cite(pool, lines[0]),
        count => format!("{} and {} more", cite(pool, lines[0]), count - 1),
    }
}

/// `25.00 in` or `25.00 out`.
fn flow(amount: Money) -> String {
    format!("{} {}", amount.abs(), if amount.is_negative() { "out" } else { "in" })
}
