//! The close package: its files, a manifest of their hashes and, once signed, the checkpoint that covers the manifest.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use books::event::Event;
use books::signed::Checkpoint;
use books::{Period, sha256};
use engine::signed::MonthState;
use rayon::prelude::*;
use report::Figures;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::refuse;
use crate::key::check_signature;
use crate::{Company, Error, File, Result, load};

const MANIFEST: &str = "manifest.json";
const MANIFEST_HASH: &str = "manifest.sha256";
const CHECKPOINT: &str = "checkpoint.json";
const LOG: &str = "log.json";
const SOURCES: &str = "sources/";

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

/// A package that is as it was written.
#[derive(Debug, Serialize)]
pub struct VerifiedPackage {
    pub period: Period,
    pub draft: bool,
    pub checkpoint: Option<Checkpoint>,
    pub files: usize,
    pub events: usize,
    pub accounts: usize,
    pub statements: usize,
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
        let log: Vec<_> = self.log().iter().filter(|it| it.event.item().is_some()).cloned().collect();
        let mut documents = report::documents(&self.result(period)?, &log, signer).map_err(Error::Refused)?;
        let records = self.store.events(&self.key, 0)?.into_iter().take(self.log().len());
        documents.push((
            LOG,
            json(&records.map(|it| (it.number, it.at, it.actor, it.body, it.hash)).collect::<Vec<Link>>()),
        ));
        let made: Vec<_> = documents.into_iter().map(|(path, bytes)| File { path: path.into(), bytes }).collect();
        let mut files: BTreeMap<_, _> = made.iter().map(|file| (file.path.clone(), sha256(&file.bytes))).collect();
        files.extend(self.files().iter().map(|file| (format!("{SOURCES}{}", file.path), file.sha256.clone())));
        for logged in &log {
            if let Event::Attached { item, name, sha256 } = &logged.event {
                let name: String =
                    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' }).collect();
                let name = &name[name.len().saturating_sub(100)..];
                files.insert(format!("attachments/{item}-{}-{name}", logged.number), sha256.clone());
            }
        }
        let (company, version) = (self.key.clone(), env!("CARGO_PKG_VERSION").into());
        Ok((json(&Manifest { company, period, draft: signer.is_none(), version, files }), made))
    }
}

impl Package {
    /// Writes the package whole or not at all. `folder` must be new, empty, or an untouched draft, which is replaced.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let folder = &std::path::absolute(folder).map_err(Error::io(folder))?;
        let is_taken = folder.read_dir().map_or(folder.exists(), |mut entries| entries.next().is_some());
        if is_taken {
            match verify_package(folder) {
                Ok(there) if there.draft => {}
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

/// Checks hashes, signature and log, and redoes the sums from the source files. It needs nothing but the folder.
pub fn verify_package(folder: &Path) -> Result<VerifiedPackage> {
    let mut files = every_file(folder)?;
    let mut take = |name: &str| files.remove(name).ok_or_else(|| Error::Refused(format!("{name} is missing")));
    let listing = take(MANIFEST)?;
    if take(MANIFEST_HASH)? != hash_line(&listing) {
        refuse!("{MANIFEST} or {MANIFEST_HASH} was changed");
    }
    let manifest: Manifest = parsed(MANIFEST, &listing)?;
    let checkpoint = (!manifest.draft).then(|| signed(&take(CHECKPOINT)?, &listing)).transpose()?;
    if let Some(path) = files.keys().find(|path| !manifest.files.contains_key(*path)) {
        refuse!("{path} was added to the package");
    }
    let fault = manifest.files.par_iter().find_map_first(|(path, hash)| match files.get(path) {
        None => Some(format!("{path} is missing")),
        Some(bytes) => (sha256(bytes) != *hash).then(|| format!("{path} was changed")),
    });
    fault.map_or(Ok(()), |fault| Err(Error::Refused(fault)))?;
    let content = |name: &str| files.get(name).map_or(&[][..], Vec::as_slice);
    let (links, figures): (Vec<Link>, Figures) =
        (parsed(LOG, content(LOG))?, parsed(Figures::FILE, content(Figures::FILE))?);
    let log: Vec<_> = links
        .into_iter()
        .map(|(number, at, actor, body, hash)| store::Record { number, at, actor, body, hash })
        .collect();
    let head = checkpoint.as_ref().map_or((0, ""), |it| (it.events, it.head.as_str()));
    if let Some(broken) = store::Break::find(&manifest.company, (0, ""), &log, head) {
        refuse!("the package's log is broken: {broken}");
    }
    let sources =
        files.into_iter().filter_map(|(path, bytes)| Some(File { path: path.strip_prefix(SOURCES)?.into(), bytes }));
    let mut sources: Vec<_> = sources.collect();
    // The order in which a folder is read, which decides between overlapping exports.
    sources.sort_by(|a, b| Path::new(&a.path).cmp(Path::new(&b.path)));
    figures.check(&load::company(&[], &sources)?.0).map_err(Error::Refused)?;
    let (accounts, statements) = (figures.accounts.len(), figures.statements.len());
    let Manifest { period, draft, files, .. } = manifest;
    Ok(VerifiedPackage { period, draft, checkpoint, files: files.len(), events: log.len(), accounts, statements })
}

fn signed(bytes: &[u8], manifest: &[u8]) -> Result<Checkpoint> {
    let checkpoint: Checkpoint = parsed(CHECKPOINT, bytes)?;
    check_signature(&checkpoint)?;
    if json(&checkpoint) != bytes || checkpoint.manifest != sha256(manifest) {
        refuse!("{MANIFEST} or {CHECKPOINT} is not as it was signed");
    }
    Ok(checkpoint)
}

fn every_file(folder: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry.map_err(|error| Error::io(folder)(error.into()))?;
        let inside = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let path = inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        if entry.file_type().is_file() {
            files.insert(path.clone(), File::read(entry.path(), path)?.bytes);
        } else if !entry.file_type().is_dir() && entry.depth() > 0 {
            refuse!("{path} is not a plain file");
        }
    }
    Ok(files)
}
