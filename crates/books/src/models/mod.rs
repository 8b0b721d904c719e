//! Models: which are set up, what is said to them, and what the log keeps of it.

mod chat;
mod record;
mod setup;

pub use chat::{Chat, Message, Reply, Tool, ToolCall};
pub use record::*;
pub use setup::{Model, Models, Provider, Tier};
