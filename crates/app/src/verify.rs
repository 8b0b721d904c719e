//! Checks a company's audit trail.

use std::collections::BTreeMap;

use books::event::Event;
use books::signed::Checkpoint;
use serde::Serialize;

use crate::error::refuse;
use crate::key::check_signature;
use crate::{Company, Result};

#[derive(Debug, Serialize)]
pub struct Verified {
    pub events: usize,
    pub files: usize,
    /// The events after the latest checkpoint, which only the chain protects.
    pub uncovered: usize,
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
        let mut uncovered = self.log().len();
        for logged in self.log() {
            match &logged.event {
                Event::Attached { sha256, .. } => _ = self.blob(sha256)?,
                Event::SignedOff(signed) => {
                    uncovered = self.events_after(&signed.checkpoint)?;
                    self.check_signed_files(&signed.checkpoint)?;
                }
                _ => {}
            }
        }
        Ok(Verified { events: self.log().len(), files: files.len(), uncovered })
    }

    /// Refuses unless the log still begins with what `checkpoint` signed, and counts the events since that sign-off.
    pub fn events_after(&self, checkpoint: &Checkpoint) -> Result<usize> {
        check_signature(checkpoint)?;
        let Checkpoint { company, events, head, period, .. } = checkpoint;
        if *company != self.key {
            refuse!("the checkpoint is of {company}, and this is {}", self.key);
        }
        let Some(sign_off) = self.log().get(*events as usize) else {
            refuse!(
                "the log was cut short: it has {} events, and {period} was signed off after {events}",
                self.log().len()
            );
        };
        let is_same = matches!(&sign_off.event, Event::SignedOff(it) if it.checkpoint == *checkpoint);
        let last = self.store.events(&self.key, events.saturating_sub(1))?.into_iter().next();
        if !is_same || sign_off.actor != checkpoint.signed_by || last.is_none_or(|last| last.hash != *head) {
            refuse!("the log was rewritten: it does not begin with what was signed for {period}");
        }
        Ok(self.log().len() - sign_off.number as usize)
    }
}
