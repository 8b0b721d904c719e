//! Signing a month off, noticing when its rows change, and reopening it.

use std::collections::BTreeMap;

use books::event::{ENGINE, Event, StoredEntry};
use books::signed::{Checkpoint, SignOff};
use books::{Period, Role, sha256};
use engine::Books;
use rayon::prelude::*;
use store::Blob;

use crate::company::resolutions;
use crate::error::refuse;
use crate::people::unlocked;
use crate::{Company, Error, Result, SigningKey, load};

impl Company {
    /// Locks `period` and every month before it, stores its package, and signs a checkpoint of both it and the log.
    /// Refused while the month's checklist has blockers.
    pub fn sign_off(&mut self, person: &str, period: Period, note: &str, key: &SigningKey) -> Result<Checkpoint> {
        self.write(&[], |company| {
            company.permit(person, Role::Controller)?;
            unlocked(company.decisions(), company.period(Some(period))?)?;
            let close = company.result(period)?;
            let blockers: String = close.checklist().blockers().map(|blocker| format!("\n  {blocker}")).collect();
            if !blockers.is_empty() {
                refuse!("{period} cannot be signed off yet:{blockers}");
            }
            Ok((resolutions(&close).into_iter().map(|event| (ENGINE.into(), event)).collect(), ()))
        })?;
        let (name, at) = (self.permit(person, Role::Controller)?, format!("{:.0}", jiff::Timestamp::now()));
        let signer = report::Signer { name: &name, at: &at, note, key: &key.public() };
        let (manifest, made) = self.assemble(period, Some(&signer))?;
        let checkpoint = key.sign(Checkpoint {
            company: self.key.clone(),
            period,
            signed_by: name.clone(),
            signed_at: at.clone(),
            events: self.log().len() as u64,
            head: self.last_hash.clone(),
            manifest: sha256(&manifest),
            key: key.public(),
            signature: String::new(),
        });
        let due = self.due()?.into_iter().chain(self.result(period)?.due());
        let due: BTreeMap<_, _> = due.map(|due| (due.marker, StoredEntry::of(&due.entry))).collect();
        let signed = SignOff { checkpoint: checkpoint.clone(), due: due.into_iter().collect(), note: note.into() };
        let contents = made.par_iter().map(|file| &file.bytes).chain([&manifest]);
        let blobs = contents.map(|bytes| Ok(Blob::new(sha256(bytes), bytes)?)).collect::<Result<Vec<_>>>()?;
        self.act_storing(person, &blobs, |company| {
            let is_blocked = company.result(period)?.checklist().blockers().next().is_some();
            match is_blocked || company.last_hash != checkpoint.head || company.decisions().sign_offs.is_locked(period)
            {
                true => Err(Error::Stale(period.to_string())),
                false => Ok((vec![Event::SignedOff(Box::new(signed.clone()))], checkpoint.clone())),
            }
        })
    }

    /// Withdraws the sign-off of `period` and of every later month, since they start from it, and names those months.
    pub fn reopen(&mut self, person: &str, period: Period, reason: &str) -> Result<Vec<Period>> {
        self.act(person, |company| {
            let months: Vec<_> =
                company.decisions().sign_offs.months.range(period..).map(|(month, _)| *month).collect();
            if months.is_empty() {
                refuse!("{period} is not signed off");
            } else if reason.trim().is_empty() {
                refuse!("reopening a month needs a reason");
            }
            let events = months.iter().rev().map(|&period| Event::Reopened { period, reason: reason.trim().into() });
            Ok((events.collect(), months))
        })
    }

    /// What taking in `books` does to the signed months. No month is signed while an earlier one is suspended, so the
    /// files of the latest sign-off speak for them all.
    pub(crate) fn effect_on_sign_offs(&self, books: &Books) -> Result<Option<Event>> {
        let sign_offs = &self.decisions().sign_offs;
        let Some(latest) = sign_offs.months.values().next_back() else { return Ok(None) };
        let mut before = self.log().iter().take(latest.checkpoint.events as usize).rev();
        let files = before.find_map(|it| if let Event::FilesRead { files } = &it.event { Some(files) } else { None });
        let (signed, _) = load::company(&[], &self.stored(files.map_or(&[], Vec::as_slice))?)?;
        let changes = engine::signed::changes(&signed, books, latest);
        Ok((changes != sign_offs.changes).then(|| changes.map_or(Event::SignOffRestored, Event::SignOffSuspended)))
    }
}
