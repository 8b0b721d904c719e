//! Every accounting decision, as a pure function of the books and what people decided.
//!
//! [`intake`] assembles [`Books`] from files, [`analyse`] runs every control for a month, and `settle` lays
//! people's decisions over the findings.

mod analysis;
pub mod coding;
mod company;
mod decisions;
mod finding;
pub mod guard;
pub mod intake;
pub mod journal;
pub mod payables;
mod record;

pub use analysis::{Analysis, Check, Context, Control, Outcome, analyse};
pub use company::{Books, CashAccount};
pub use decisions::{Approval, Decisions, Verdict};
pub use finding::{Finding, Standing};
pub use record::{Record, Row};
