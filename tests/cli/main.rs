//! The `tieout` binary, run as a user runs it.

mod audit;
mod cards;
#[allow(dead_code)]
#[path = "../../crates/web/tests/web/client.rs"]
mod client;
mod coding;
mod cutoff;
mod deciding;
mod erp;
mod exceptions;
mod exports;
mod faults;
mod folder;
mod formats;
mod matching;
mod models;
mod order;
mod package;
mod round_trip;
mod serve;
mod servers;
mod sign_off;
mod simulator;
mod small_books;
mod sweep;
mod wording;
#[cfg(feature = "temporal")]
mod workers;
