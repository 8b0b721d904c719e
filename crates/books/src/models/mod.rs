//! Models: which are set up, what is said to them, and what the log keeps of it.

mod setup;

pub use setup::{Model, Models, Provider, Tier};
