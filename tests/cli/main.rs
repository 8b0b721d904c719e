//! The `tieout` binary, run as a user runs it.

mod folder;
mod round_trip;
