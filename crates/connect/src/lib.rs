//! Clients for models and ERPs. This crate makes no accounting decisions.

pub mod http;
pub mod models;
