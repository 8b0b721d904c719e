//! What models are asked, and how their answers are checked.

mod track;

pub use track::{Agreement, Found, Inquiries};
