//! Every accounting decision, as a pure function of the books and what people decided.
//!
//! [`intake`] assembles [`Books`] from files, [`analyse`] runs every control for a month, and [`Close`] lays
//! people's decisions over the findings.

mod analysis;
pub mod bank;
mod checklist;
mod close;
pub mod coding;
mod company;
mod decisions;
mod entries;
pub mod evidence;
mod finding;
mod gate;
mod grouping;
pub mod guard;
pub mod inquiry;
pub mod intake;
mod item;
pub mod journal;
mod keyed;
mod legal_forms;
mod narrative;
pub mod payables;
mod prefetch;
mod record;
mod result;
pub mod signed;
mod statement;
mod stranded;
mod team;
mod trial_balance;

pub use analysis::{Analysis, Check, Context, Control, Outcome, analyse, analyse_bank, analyse_coding};
pub use checklist::{Checklist, STEPS, Step, StepState};
pub use close::{Close, Due};
pub use company::{Books, CashAccount};
pub use decisions::{Approval, Decisions, Verdict};
pub use finding::{Finding, Standing};
pub use gate::Level;
pub use item::{EntryState, Item, Status, awaited};
pub use narrative::count;
pub use record::{Record, Row};
pub use result::ItemView;
pub use statement::{Bearing, Statement};
pub use team::{Member, Team, is_among};
