//! Comments, attachments and assignment. None of them changes a figure, so a signed month still takes them.

use books::event::{Event, Logged};
use books::{ItemId, Role, Text, sha256};
use store::Blob;

use crate::error::refuse;
use crate::{Company, File, Result};

pub const MAX_COMMENT_CHARS: usize = 10_000;
pub const MAX_ATTACHMENT_BYTES: usize = 25 << 20;

impl Company {
    pub fn comment(&mut self, person: &str, item: ItemId, text: &str) -> Result<()> {
        let text = text.trim();
        if text.is_empty() || text.chars().count() > MAX_COMMENT_CHARS {
            refuse!("a comment has between 1 and {MAX_COMMENT_CHARS} characters");
        }
        self.act(person, |company| {
            company.period_of(None, item)?;
            Ok((vec![Event::Commented { item, text: text.into() }], ()))
        })
    }

    /// Stores a file as evidence for an item, and returns its SHA-256. Only the last part of `name` is kept.
    pub fn attach(&mut self, person: &str, item: ItemId, name: &str, bytes: &[u8]) -> Result<String> {
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, " ");
        if name.trim().is_empty() || name.len() > 255 {
            refuse!("an attachment needs a name of at most 255 bytes");
        } else if bytes.len() > MAX_ATTACHMENT_BYTES {
            refuse!("{name} is larger than {} MB", MAX_ATTACHMENT_BYTES >> 20);
        }
        let hash = sha256(bytes);
        self.act_storing(person, &[Blob::new(hash.clone(), bytes)?], |company| {
            company.period_of(None, item)?;
            Ok((vec![Event::Attached { item, name: name.trim().into(), sha256: hash.clone() }], hash.clone()))
        })
    }

    /// The attachment with this hash, under the name that it was given.
    pub fn attachment(&self, hash: &str) -> Result<File> {
        let named = self.log().iter().find_map(|logged| match &logged.event {
            Event::Attached { name, sha256, .. } if sha256 == hash => Some(name),
            _ => None,
        });
        let Some(name) = named else { refuse!("no attachment has the hash {hash}") };
        Ok(File { path: name.clone(), bytes: self.blob(hash)? })
    }

    /// Asks someone to deal with items, or with `None` nobody. `decisions().team.assignees` holds the result.
    pub fn assign(&mut self, person: &str, items: &[ItemId], to: Option<&str>) -> Result<()> {
        self.act(person, |company| {
            let to = company.worker(to)?;
            company
                .each_item(None, items, |_, item| Ok(Event::Assigned { item: item.finding.id, to: to.clone() }))
                .map(|events| (events, ()))
        })
    }

    /// Gives a step of the checklist its owner, for this month and later ones.
    pub fn assign_step(&mut self, person: &str, step: &str, to: Option<&str>) -> Result<()> {
        if engine::STEPS.iter().all(|(key, _)| *key != step) {
            refuse!("`{step}` is not a step; choose one of {}", engine::STEPS.map(|(key, _)| key).join(", "));
        }
        self.act(person, |company| Ok((vec![Event::StepAssigned { step: step.into(), to: company.worker(to)? }], ())))
    }

    /// Every decision, edit, comment, attachment and assignment of one item, oldest first.
    pub fn history(&self, item: ItemId) -> impl Iterator<Item = &Logged> {
        self.log().iter().filter(move |logged| logged.event.item() == Some(item))
    }

    fn worker(&self, name: Option<&str>) -> Result<Option<Text>> {
        let permitted = name.map(|name| self.permit(name, Role::Preparer)).transpose();
        permitted.map_err(|error| crate::Error::Refused(error.to_string()))
    }

    /// The content of any stored file.
    pub(crate) fn blob(&self, hash: &str) -> Result<Vec<u8>> {
        Ok(self.store.file(&self.key, hash)?.unpack()?)
    }
}
