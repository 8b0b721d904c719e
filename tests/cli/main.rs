//! The `tieout` binary, run as a user runs it.

mod audit;
mod coding;
mod deciding;
mod exceptions;
mod exports;
mod folder;
mod formats;
mod matching;
mod round_trip;
mod servers;
mod small_books;
mod sweep;
