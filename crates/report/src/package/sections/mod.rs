//! What the package says, in the order that it says it.

mod bank;
mod entries;
mod exceptions;
mod ledger;
mod policy;
mod summary;

use books::event::Logged;
use engine::Close;

use super::table::Section;
use super::{Figures, Signer};

pub fn all(close: &Close, figures: &Figures, log: &[Logged], signer: Option<&Signer>) -> Vec<Section> {
    let sections = [
        Some(summary::narrative(close, signer)),
        Some(summary::checklist(close)),
        Some(summary::not_checked(close)),
        Some(bank::statements(close)),
        Some(bank::reconciling_items(close)),
        ledger::payables(close),
        Some(exceptions::controls(close)),
        Some(exceptions::items(close, log)),
        Some(exceptions::by_hand(close, log)),
        Some(entries::accepted(close)),
        entries::drafts(close),
        Some(entries::schedules(close)),
        Some(ledger::movements(close, figures)),
        policy::codings(close),
        Some(policy::in_force(close)),
        Some(summary::sources(log)),
    ];
    sections.into_iter().flatten().collect()
}

/// `bank_fee` as `Bank fee`.
fn words(name: &str) -> String {
    let mut letters = name.chars().map(|it| if it == '_' { ' ' } else { it });
    let words: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    words.strip_prefix("Fx ").map(|rest| format!("FX {rest}")).unwrap_or(words)
}

/// A time from the log, to the minute.
fn moment(at: &str) -> String {
    format!("{} UTC", at.get(..16).unwrap_or(at).replace('T', " "))
}
