//! Checks a company's audit trail.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::error::refuse;
use crate::{Company, Result};

#[derive(Debug, Serialize)]
pub struct Verified {
    pub events: usize,
    pub files: usize,
}

impl Company {
    /// Opening a company checks the chain. This also checks every stored file against its hash.
    pub fn verify(&self) -> Result<Verified> {
        let files: BTreeMap<_, _> = self.manifests().flatten().map(|file| (&file.sha256, file)).collect();
        for file in files.values().copied().chain(&self.bodies()) {
            if self.stored(std::slice::from_ref(file)).is_err() {
                refuse!("the audit trail is broken: the stored copy of {} is missing or altered", file.path);
            }
        }
        Ok(Verified { events: self.log().len(), files: files.len() })
    }
}
