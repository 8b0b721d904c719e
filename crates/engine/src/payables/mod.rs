//! The purchase-to-pay controls. Each one reads the [`Subledger`] and gives findings.

mod accrual;
mod controls;
mod history;
mod offsets;
mod settled;
mod subledger;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::{Books, Context, Control, Finding, Outcome, Record, Standing};
pub use controls::exchange::Exchange;
pub use controls::tie_out::{Difference, TieOut};
use controls::*;
use subledger::Subledger;
pub(crate) use subledger::{RECURRING, SERVICES};

/// A control's findings, or why it could not run.
type Checked = Result<Vec<Finding>, String>;
type Listed = (&'static Control, fn(&Subledger) -> Checked);

/// Their findings stay open until a later export shows them fixed.
const LASTING: &[Listed] = &[
    (&known_vendors::CONTROL, known_vendors::check),
    (&known_orders::CONTROL, known_orders::check),
    (&order_match::TWO_WAY, order_match::two_way),
    (&order_match::THREE_WAY, order_match::three_way),
    (&line_totals::CONTROL, line_totals::check),
    (&duplicate_bills::CONTROL, duplicate_bills::check),
    (&payments::CONTROL, payments::check),
    (&split_payments::CONTROL, split_payments::check),
    (&bank_details::CONTROL, bank_details::check),
    (&self_approval::CONTROL, self_approval::check),
    (&payment_trace::TO_LEDGER, payment_trace::to_ledger),
    (&tie_out::CONTROL, tie_out::check),
    (&booked_rates::CONTROL, booked_rates::check),
    (&exchange::REALISED, exchange::realised),
];

/// Their findings belong to one month.
const MONTHLY: &[Listed] = &[
    (&unusual_spend::CONTROL, unusual_spend::check),
    (&exchange::UNREALISED, exchange::unrealised),
    (&received_not_billed::CONTROL, received_not_billed::check),
    (&regular_bills::CONTROL, regular_bills::check),
    (&late_bills::CONTROL, late_bills::check),
];

/// Every control of this module.
pub fn controls() -> impl Iterator<Item = &'static Control> {
    LASTING.iter().chain(MONTHLY).map(|(control, _)| *control).chain([&payment_trace::TO_BANK])
}

/// The month's figures that are not findings. Each is absent where its control could not run.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    pub tie_out: Option<TieOut>,
    pub exchange: Option<Exchange>,
}

/// The result so far: payments are still to be traced to the bank.
#[derive(Clone, Debug)]
pub struct Payables {
    outcome: Outcome,
    summary: Summary,
    trails: Vec<payment_trace::Trail>,
}

pub fn review(context: Context) -> Payables {
    let Context { books, decisions, period } = context;
    let this_month = || {
        let subledger = Subledger::at_end_of(books, &decisions.coding, period);
        let (lasting, monthly) = rayon::join(|| run(LASTING, &subledger), || run(MONTHLY, &subledger));
        (subledger, lasting, monthly)
    };
    let ((subledger, mut lasting, mut monthly), before) = rayon::join(this_month, || open_before(context));
    settled::add(&subledger, &mut lasting.findings, before);
    settled::reverse_spent_entries(&subledger, decisions, &mut lasting.findings);
    hold_suspect_bills(books, &mut lasting.findings);
    monthly.findings.iter_mut().for_each(|finding| finding.monthly = true);
    Payables {
        outcome: [lasting, monthly].into_iter().collect(),
        summary: Summary { tie_out: tie_out::statement(&subledger), exchange: exchange::totals(&subledger) },
        trails: payment_trace::trails(&subledger),
    }
}

impl Payables {
    /// Follows each payment into the bank reconciliation's open items, so that one cause makes one item.
    pub fn traced_to(mut self, bank: &mut [Finding], context: Context) -> (Outcome, Summary) {
        let traced = Outcome::of(&payment_trace::TO_BANK, context.books, || {
            payment_trace::to_bank(context, &self.trails, &mut self.outcome.findings, bank);
            Ok(Vec::new())
        });
        ([self.outcome, traced].into_iter().collect(), self.summary)
    }
}

fn run(controls: &[Listed], subledger: &Subledger) -> Outcome {
    let outcomes =
        controls.par_iter().map(|(control, check)| Outcome::of(control, subledger.books, || check(subledger)));
    outcomes.collect::<Vec<_>>().into_iter().collect()
}

/// What the close of the month before left open.
fn open_before(Context { books, decisions, period }: Context) -> Vec<Finding> {
    let bills = books.bills.iter().map(|line| line.date);
    let mut dates =
        bills.chain(books.payments.iter().map(|row| row.date)).chain(books.receipts.iter().map(|row| row.date));
    let first_day = period.first_day();
    if !dates.any(|date| date < first_day) {
        return Vec::new();
    }
    run(LASTING, &Subledger::at_end_of(books, &decisions.coding, period.plus(-1))).findings
}

/// A variance on a bill that also shows a sign of fraud never clears itself.
fn hold_suspect_bills(books: &Books, findings: &mut [Finding]) {
    let doubtful = findings.iter().filter(|finding| finding.standing == Standing::Doubtful);
    let records = doubtful.flat_map(|finding| finding.records.iter().chain(&finding.supporting));
    let suspect: FxHashSet<_> = records.filter(|it| matches!(it, Record::Bill(_))).map(|&it| books.name(it)).collect();
    for finding in findings.iter_mut().filter(|finding| finding.standing == Standing::Proved) {
        if finding.records.iter().any(|&record| suspect.contains(&books.name(record))) {
            finding.standing = Standing::Doubtful;
        }
    }
}

/// Whether one of the lower-case `words` stands in `text` as a word of its own.
pub(crate) fn has_word(text: &str, words: &[&str]) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| words.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

/// `A`, `A and B`, or `A, B, C and 4 more`.
pub(crate) fn listed<T: ToString>(names: impl IntoIterator<Item = T>) -> String {
    const NAMED: usize = 3;
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(NAMED).map(|name| name.to_string()).collect();
    shown.extend(Some(names.count()).filter(|rest| *rest > 0).map(|rest| format!("{rest} more")));
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}
