//! Files that tieout writes for people and for ERPs.

mod ledger;
mod package;

use std::borrow::Cow;

pub use ledger::ledger_csv;
pub use package::{Figures, Signer, documents};

/// Keeps a spreadsheet from taking a user's text for a formula.
fn as_text(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}
