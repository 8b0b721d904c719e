//! Files that tieout writes for people and for ERPs.

mod import;
mod ledger;
mod package;
mod tables;

use std::borrow::Cow;

pub use import::{Import, import_files};
pub use ledger::ledger_csv;
pub use package::{Accounted, Figures, Signer, Stated, documents};
pub use tables::{Row, table_csv};

/// Keeps a spreadsheet from taking a user's text for a formula.
fn as_text(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}
