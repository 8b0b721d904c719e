//! Money, dates, records, entries and events. This crate does no I/O.

mod calendar;
mod digest;
mod entry;
pub mod erp;
pub mod event;
pub mod models;
mod money;
mod narration;
pub mod policy;
mod problem;
mod records;
pub mod settings;
pub mod signed;
mod team;

pub use calendar::{Period, business_days_between, day_number};
pub use compact_str::{CompactString as Text, format_compact as format_text};
pub use digest::{sha256, short_code};
pub use entry::{Entry, EntryLine, ItemId, Marker};
pub use jiff::civil::Date;
pub use money::{Currency, Money};
pub use problem::Problem;
pub use records::*;
pub use rust_decimal::Decimal;
pub use settings::Settings;
pub use team::Role;
