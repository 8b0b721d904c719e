//! The close package: its files, a manifest of their hashes and, once signed, the checkpoint that covers the manifest.

mod audit;

use std::collections::BTreeMap;
use std::path::{Component, Path};

use books::event::Event;
use books::signed::Checkpoint;
use books::{Period, sha256};
use engine::signed::MonthState;
use report::Figures;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::refuse;
use crate::{Company, Error, File, Result};
use audit::Intact;
pub use audit::{VerifiedPackage, verify_package};

const MANIFEST: &str = "manifest.json";
const MANIFEST_HASH: &str = "manifest.sha256";
const CHECKPOINT: &str = "checkpoint.json";
const LOG: &str = "log.json";
const SOURCES: &str = "sources/";
/// Earlier exports of the vendor list, each in a folder numbered from the oldest.
const FORMER: &str = "former/";
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("TIEOUT_BUILD"));

/// A stored format: add to it, and never change what is there.
#[derive(Serialize, Deserialize)]
struct Manifest {
    company: String,
    period: Period,
    draft: bool,
    version: String,
    /// Each path with its SHA-256.
    files: BTreeMap<String, String>,
}

/// An event's number, time, actor, body and hash, exactly as the chain has them.
type Link = (u64, String, String, String, String);

pub struct Package {
    /// A draft has none.
    pub checkpoint: Option<Checkpoint>,
    pub files: Vec<File>,
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec_pretty(value).expect("the package's types are JSON")
}

fn parsed<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|error| Error::Refused(format!("{name} was changed: {error}")))
}

/// As `sha256sum` writes it.
fn hash_line(manifest: &[u8]) -> Vec<u8> {
    format!("{}  {MANIFEST}\n", sha256(manifest)).into()
}

impl Company {
    /// A signed month's package exactly as it was signed. Any other month's is a draft of how it stands now.
    pub fn package(&mut self, period: Period) -> Result<Package> {
        let sign_offs = &self.decisions().sign_offs;
        let signed = sign_offs.months.get(&period).filter(|_| sign_offs.state(period) == MonthState::Signed);
        let checkpoint = signed.map(|signed| signed.checkpoint.clone());
        let (manifest, mut files) = match &checkpoint {
            Some(it) => (self.blob(&it.manifest)?, vec![File { path: CHECKPOINT.into(), bytes: json(it) }]),
            None => self.assemble(self.period(Some(period))?, None)?,
        };
        let mut listed = parsed::<Manifest>(MANIFEST, &manifest)?.files;
        files.iter().for_each(|file| _ = listed.remove(&file.path));
        let listed: Vec<_> =
            listed.into_iter().map(|(path, sha256)| books::event::SourceFile { path, sha256 }).collect();
        files.extend(self.stored(&listed)?);
        files.push(File { path: MANIFEST_HASH.into(), bytes: hash_line(&manifest) });
        files.push(File { path: MANIFEST.into(), bytes: manifest });
        Ok(Package { checkpoint, files })
    }

    pub(crate) fn check_signed_files(&self, checkpoint: &Checkpoint) -> Result<()> {
        let files = parsed::<Manifest>(MANIFEST, &self.blob(&checkpoint.manifest)?)?.files;
        files.iter().filter(|(path, _)| !path.starts_with(SOURCES)).try_for_each(|(_, hash)| self.blob(hash).map(drop))
    }

    /// The manifest, and those of its files that the store does not hold yet.
    pub(crate) fn assemble(&mut self, period: Period, signer: Option<&report::Signer>) -> Result<(Vec<u8>, Vec<File>)> {
        let log = self.log().to_vec();
        let mut documents = report::documents(&self.result(period)?, &log, signer).map_err(Error::Refused)?;
        let records = self.store.events(&self.key, 0)?.into_iter().take(self.log().len());
        documents.push((
            LOG,
            json(&records.map(|it| (it.number, it.at, it.actor, it.body, it.hash)).collect::<Vec<Link>>()),
        ));
        let made: Vec<_> = documents.into_iter().map(|(path, bytes)| File { path: path.into(), bytes }).collect();
        let mut files: BTreeMap<_, _> = made.iter().map(|file| (file.path.clone(), sha256(&file.bytes))).collect();
        files.extend(self.files().iter().map(|file| (format!("{SOURCES}{}", file.path), file.sha256.clone())));
        let former = self.former_vendor_lists(self.files()).into_iter().zip(1..);
        files.extend(former.map(|(file, number)| (format!("{FORMER}{number:04}/{}", file.path), file.sha256)));
        for logged in &log {
            if let Event::Attached { item, name, sha256 } = &logged.event {
                let name: String =
                    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' }).collect();
                let name = &name[name.len().saturating_sub(100)..];
                files.insert(format!("attachments/{item}-{}-{name}", logged.number), sha256.clone());
            }
        }
        let (company, version) = (self.key.clone(), VERSION.into());
        Ok((json(&Manifest { company, period, draft: signer.is_none(), version, files }), made))
    }
}

impl Package {
    /// Writes the package whole or not at all. `folder` must be new, empty, or an untouched draft, which is replaced.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let folder = &std::path::absolute(folder).map_err(Error::io(folder))?;
        let is_taken = folder.read_dir().map_or(folder.exists(), |mut entries| entries.next().is_some());
        if is_taken {
            match Intact::read(folder) {
                Ok(there) if there.checkpoint.is_none() => {}
                Ok(there) if there.checkpoint == self.checkpoint => return Ok(()),
                _ => refuse!(
                    "{} is not empty, and only an untouched draft is replaced. Name a new folder",
                    folder.display()
                ),
            }
        }
        let write = || {
            let parent = folder.parent().unwrap_or(folder);
            std::fs::create_dir_all(parent)?;
            let staging = tempfile::Builder::new().prefix(".tieout-package").tempdir_in(parent)?;
            let new = staging.path().join("new");
            for file in &self.files {
                if !Path::new(&file.path).components().all(|part| matches!(part, Component::Normal(_))) {
                    return Err(std::io::Error::other(format!("{} would be outside the package", file.path)));
                }
                let path = new.join(&file.path);
                std::fs::create_dir_all(path.parent().unwrap_or(&new))?;
                std::fs::write(path, &file.bytes)?;
            }
            if folder.exists() {
                std::fs::rename(folder, staging.path().join("old"))?;
            }
            std::fs::rename(new, folder)
        };
        write().map_err(Error::io(folder))
    }
}

/// Whether `folder` looks like a package, whole or not.
pub fn is_package(folder: &Path) -> bool {
    !folder.join(".tieout").exists()
        && [MANIFEST, MANIFEST_HASH, Figures::FILE].iter().any(|name| folder.join(name).exists())
}

/// Reads a `checkpoint.json`, or the one in a package's folder.
pub fn read_checkpoint(path: &Path) -> Result<Checkpoint> {
    let file = File::at(&if path.is_dir() { path.join(CHECKPOINT) } else { path.into() })?;
    parsed(&file.path, &file.bytes)
}
