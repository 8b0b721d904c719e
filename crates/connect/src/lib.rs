//! Clients for models and ERPs. This crate makes no accounting decisions.

pub mod erp;
pub mod http;
pub mod models;
