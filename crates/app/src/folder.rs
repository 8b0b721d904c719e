//! Which files of a company folder are read, and as what.

use std::path::Path;

use books::{Part, Problem, Settings};
use globset::{GlobBuilder, GlobMatcher};
use rayon::prelude::*;

use crate::{Error, Result};

pub const SETTINGS: &str = "tieout.toml";

#[derive(Clone, Debug)]
pub struct File {
    /// Inside the company folder, with `/` between its parts.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl File {
    /// Reads the file at `location`. One past the size limit is refused unread.
    pub fn read(location: &Path, path: String) -> Result<Self> {
        if std::fs::metadata(location).map_err(Error::io(location))?.len() > read::MAX_FILE_BYTES {
            return Err(too_large(&path));
        }
        Ok(Self { bytes: std::fs::read(location).map_err(Error::io(location))?, path })
    }

    /// A file that stands alone, outside any company folder.
    pub fn at(location: &Path) -> Result<Self> {
        Self::read(location, location.display().to_string())
    }
}

pub fn too_large(path: &str) -> Error {
    let message = format!("the file is larger than {} MB", read::MAX_FILE_BYTES >> 20);
    Problem::new(path, message, "export a shorter period into each file").into()
}

pub fn settings(files: &[File]) -> Result<Settings> {
    let file = files.iter().find(|file| file.path == SETTINGS);
    Ok(file.map(|file| read::settings(SETTINGS, &file.bytes)).transpose()?.unwrap_or_default())
}

/// The settings and every file that belongs to a part, by path.
pub fn read_folder(folder: &Path) -> Result<Vec<File>> {
    let paths = list(folder)?;
    let read = |path: &String| File::read(&folder.join(path), path.clone());
    let mut files = paths.iter().filter(|path| *path == SETTINGS).map(read).collect::<Result<Vec<_>>>()?;
    let parts = Parts::new(&settings(&files)?)?;
    files.extend(paths.par_iter().filter(|path| parts.of(path).is_some()).map(read).collect::<Result<Vec<_>>>()?);
    Ok(files)
}

/// Every file below `folder`, less what systems and editors leave lying about.
pub fn list(folder: &Path) -> Result<Vec<String>> {
    let is_litter = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        name.starts_with(['.', '~'])
            || name.ends_with('~')
            || ["thumbs.db", "desktop.ini", "__macosx"].contains(&name.as_str())
    };
    let entries = walkdir::WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut paths = Vec::new();
    for entry in entries.filter_entry(|entry| !is_litter(entry)) {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(folder).to_owned();
            let source = error.into_io_error().unwrap_or_else(|| std::io::Error::other("its links lead in a circle"));
            Error::Io { path, source }
        })?;
        let inside = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if entry.file_type().is_file() {
            paths.push(inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"));
        }
    }
    Ok(paths)
}

/// Tells a path's part from its first name, or from the globs in the settings.
pub struct Parts {
    banks: Vec<Option<GlobMatcher>>,
}

impl Parts {
    pub fn new(settings: &Settings) -> Result<Self> {
        let banks = settings.bank.iter().map(|bank| bank.files.as_deref().map(glob).transpose());
        Ok(Self { banks: banks.collect::<Result<_>>()? })
    }

    /// `ledger/2026.csv`, `Ledger.xlsx` and `ledger-2026-03.csv` are all the ledger.
    pub fn named(path: &str) -> Option<Part> {
        let first = path.split_once('/').or(path.rsplit_once('.')).map_or(path, |(first, _)| first);
        let name = first.to_lowercase().replace(['_', ' '], "-");
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
        Part::ALL.into_iter().find(|part| part.name() == name)
    }

    pub fn of(&self, path: &str) -> Option<Part> {
        Self::named(path).or_else(|| (path != SETTINGS && !self.bank_accounts(path).is_empty()).then_some(Part::Bank))
    }

    /// The currency of amounts in a file that names none.
    pub fn currency(&self, settings: &Settings, path: &str, part: Part) -> books::Currency {
        let of_account = self.bank_accounts(path).into_iter().find_map(|bank| settings.bank[bank].currency);
        of_account.filter(|_| part == Part::Bank).unwrap_or(settings.currency)
    }

    /// The places in `Settings::bank` of the accounts that claim this file.
    pub fn bank_accounts(&self, path: &str) -> Vec<usize> {
        (0..self.banks.len()).filter(|at| self.banks[*at].as_ref().is_some_and(|glob| glob.is_match(path))).collect()
    }
}

pub fn glob(pattern: &str) -> Result<GlobMatcher> {
    let built = GlobBuilder::new(pattern.replace('\\', "/").trim_start_matches("./")).case_insensitive(true).build();
    let refusal = |error: globset::Error| {
        Problem::new(SETTINGS, error.kind().to_string(), "write a glob such as \"bank/main-*\"").found(pattern)
    };
    Ok(built.map_err(refusal)?.compile_matcher())
}
