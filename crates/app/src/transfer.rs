//! Backs a company up, restores it, and moves it between stores. Each ends by verifying what arrived.

use std::path::Path;

use serde::Serialize;
use store::Store;

use crate::error::refuse;
use crate::site::{self, Home, Site};
use crate::{Company, Result, Verified, folder, upload};

/// A company that arrived whole.
#[derive(Debug, Serialize)]
pub struct Transferred {
    pub company: String,
    /// Where it is now, without any password.
    pub store: String,
    #[serde(flatten)]
    pub verified: Verified,
}

impl Home {
    /// Adds the company's log and files to the SQLite file `backup`, or what is new of them. Secrets stay behind.
    pub fn back_up(&self, backup: &Path) -> Result<Transferred> {
        let (store, key) = self.existing()?;
        let backup = Store::open(backup)?;
        store.copy(&key, &backup)?;
        arrived(backup, key, None)
    }

    /// Moves the company and its secrets to `site`: a database, or else the folder that is to be the company's.
    /// The store that it leaves keeps a copy, and refuses to open it.
    pub fn move_to(&self, site: &Site) -> Result<Transferred> {
        let (store, key) = self.existing()?;
        let named = self.folder.as_deref().map(site::folder_settings).transpose()?;
        if site.database.is_some() && named.is_some_and(|settings| site::key(&settings).as_ref() != Some(&key)) {
            refuse!(
                "a database finds a company by the name that its log began under. Put `id = {}` in {}, and move again",
                toml::Value::from(key),
                folder::SETTINGS
            );
        }
        site.receive(key, |key, target| store.hand_over(key, target))
    }
}

impl Site {
    /// Restores every company in the file `backup`, or the `only` one, to this database or company's folder.
    pub fn restore(&self, backup: &Path, only: Option<&str>) -> Result<Vec<Transferred>> {
        if !backup.is_file() {
            refuse!("there is no backup at {}", backup.display());
        }
        let backup = Store::open(backup)?;
        let held = backup.companies()?;
        let wanted: Vec<_> = held.iter().filter(|key| only.is_none_or(|only| only == *key)).cloned().collect();
        match wanted.len() {
            0 if held.is_empty() => refuse!("the backup holds no company"),
            1 => {}
            2.. if self.database.is_some() => {}
            _ => refuse!(hint "--company ID", "name one company. The backup holds: {}", held.join(", ")),
        }
        wanted.into_iter().map(|key| self.receive(key, |key, target| backup.copy(key, target))).collect()
    }

    fn receive(
        &self,
        key: String,
        send: impl FnOnce(&str, &Store) -> std::result::Result<(), store::Error>,
    ) -> Result<Transferred> {
        let store = self.store()?;
        let folder = self.root.as_deref().filter(|_| self.database.is_none());
        if let Some(folder) = folder
            && let Some(other) = store.companies()?.into_iter().find(|other| *other != key)
        {
            refuse!("{} is the folder of {other}. Name a new folder", folder.display());
        }
        send(&key, &store)?;
        arrived(store, key, folder)
    }
}

/// A close reads the folder, so one without books gets the company's files. No file there is overwritten.
fn arrived(store: Store, key: String, folder: Option<&Path>) -> Result<Transferred> {
    let address = store.address().to_owned();
    let company = Company::in_store(store, key.clone())?;
    let verified = company.verify()?;
    if let Some(folder) = folder.filter(|folder| !site::has_ledger(folder)) {
        for file in company.stored(company.files())? {
            upload::admit(&file)?;
            if !folder.join(&file.path).exists() {
                file.write_in(folder)?;
            }
        }
    }
    Ok(Transferred { company: key, store: address, verified })
}
