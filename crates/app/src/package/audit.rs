//! An auditor's check of a package. It needs nothing but the folder.

use std::collections::BTreeMap;
use std::path::Path;

use books::Period;
use books::event::{Event, Logged};
use books::signed::Checkpoint;
use engine::{Books, Close, Context, Decisions};
use rayon::prelude::*;
use report::{Accounted, Figures, Stated};
use serde::Serialize;

use super::{
    CHECKPOINT, FORMER, LOG, Link, MANIFEST, MANIFEST_HASH, Manifest, SOURCES, VERSION, hash_line, json, parsed,
};
use crate::company::logged;
use crate::error::refuse;
use crate::key::check_signature;
use crate::{Error, File, Result, load};

/// A package that is as it was written, and that its source files bear out.
#[derive(Debug, Serialize)]
pub struct VerifiedPackage {
    pub period: Period,
    pub draft: bool,
    pub checkpoint: Option<Checkpoint>,
    /// The tieout that made it, and whether that is this one.
    pub version: String,
    pub same_version: bool,
    pub files: usize,
    pub events: usize,
    pub accounts: usize,
    pub statements: usize,
    #[serde(flatten)]
    pub accounted: Accounted,
    /// Where running the close again gives another result. With the same version that fails the package.
    pub differences: Vec<String>,
}

/// A package whose hashes and signature hold.
pub(super) struct Intact {
    manifest: Manifest,
    pub checkpoint: Option<Checkpoint>,
    files: BTreeMap<String, Vec<u8>>,
}

/// Checks hashes, signature and log, proves the sums and matches from the source files, and runs the close again.
pub fn verify_package(folder: &Path) -> Result<VerifiedPackage> {
    let mut package = Intact::read(folder)?;
    let log = package.log()?;
    let books = package.books(&log)?;
    let figures: Figures = parsed(Figures::FILE, package.content(Figures::FILE))?;
    let stated: Stated = parsed(Stated::FILE, package.content(Stated::FILE))?;
    let Intact { manifest: Manifest { period, draft, version, files, .. }, checkpoint, .. } = package;
    if figures.period != period {
        refuse!("{} is of another month", Figures::FILE);
    }

    let decisions = Decisions::from_log(&log);
    let analysis = engine::analyse(Context { books: &books, decisions: &decisions, period });
    let again = Close::new(&books, &decisions, &analysis);
    let (differences, same_version) = (stated.differences(&Stated::of(&again)), version == VERSION);
    let (accounts, statements) = (figures.accounts.len(), figures.statements.len());
    let mut accounted = figures.check(&books, &stated).map_err(Error::Refused)?;
    if accounted.cash_lines.is_none() {
        accounted = figures.check_with_list_of(&again, &stated).unwrap_or(accounted);
    }
    if let [first, others @ ..] = differences.as_slice()
        && same_version
    {
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        refuse!("running the close again from the package's files and log gives another result for {first}{others}");
    }
    Ok(VerifiedPackage {
        period,
        draft,
        checkpoint,
        version,
        same_version,
        files: files.len(),
        events: log.len(),
        accounts,
        statements,
        accounted,
        differences,
    })
}

impl Intact {
    pub fn read(folder: &Path) -> Result<Self> {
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
            Some(bytes) => (books::sha256(bytes) != *hash).then(|| format!("{path} was changed")),
        });
        fault.map_or(Ok(Self { manifest, checkpoint, files }), |fault| Err(Error::Refused(fault)))
    }

    fn content(&self, name: &str) -> &[u8] {
        self.files.get(name).map_or(&[], Vec::as_slice)
    }

    fn log(&self) -> Result<Vec<Logged>> {
        let links: Vec<Link> = parsed(LOG, self.content(LOG))?;
        let record = |(number, at, actor, body, hash)| store::Record { number, at, actor, body, hash };
        let records: Vec<_> = links.into_iter().map(record).collect();
        let head = self.checkpoint.as_ref().map_or((0, ""), |it| (it.events, it.head.as_str()));
        if let Some(broken) = store::Break::find(&self.manifest.company, (0, ""), &records, head) {
            refuse!("the package's log is broken: {broken}");
        }
        records.iter().map(logged).collect()
    }

    /// Reads the files that the log names, in its order.
    fn books(&mut self, log: &[Logged]) -> Result<Books> {
        let read = |it: &&Logged| matches!(it.event, Event::FilesRead { .. });
        let Some(Event::FilesRead { files: listed }) = log.iter().rfind(read).map(|it| &it.event) else {
            refuse!("the package's log names no files")
        };
        let sources = listed.iter().map(|file| {
            let inside = format!("{SOURCES}{}", file.path);
            match self.files.remove(&inside).filter(|_| self.manifest.files.get(&inside) == Some(&file.sha256)) {
                Some(bytes) => Ok(File { path: file.path.clone(), bytes }),
                None => refuse!("{inside} is not the file that the log names"),
            }
        });
        let sources = sources.collect::<Result<Vec<_>>>()?;
        if let Some(path) = self.files.keys().find(|path| path.starts_with(SOURCES)) {
            refuse!("the log does not name {path}");
        }
        let former = self.files.iter().filter_map(|(path, bytes)| {
            let (_, path) = path.strip_prefix(FORMER)?.split_once('/')?;
            Some(File { path: path.into(), bytes: bytes.clone() })
        });
        Ok(load::company(&former.collect::<Vec<_>>(), &sources)?.0)
    }
}

fn signed(bytes: &[u8], manifest: &[u8]) -> Result<Checkpoint> {
    let checkpoint: Checkpoint = parsed(CHECKPOINT, bytes)?;
    check_signature(&checkpoint)?;
    if json(&checkpoint) != bytes || checkpoint.manifest != books::sha256(manifest) {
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
