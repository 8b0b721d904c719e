//! Files that arrive one at a time, by upload or from an ERP.

use std::path::{Component, Path};

use books::event::{ENGINE, Event, SourceFile};
use books::{Problem, sha256};
use store::Blob;

use crate::company::MOST_RETRIES;
use crate::error::refuse;
use crate::folder::{self, File, Parts, SETTINGS};
use crate::{Company, Error, Result, load};

impl Company {
    /// Adds `added` to the company's files, each in place of any with its path, and drops the paths in `removed`.
    /// A company that has a folder gets them there too. If any file is refused, nothing changes.
    pub fn add_files(&mut self, added: &[File], removed: &[String]) -> Result<()> {
        added.iter().try_for_each(admit)?;
        for _ in 0..MOST_RETRIES {
            self.refresh()?;
            let base = self.files().to_vec();
            let present = self.present()?;
            let (gone, kept): (Vec<_>, _) = present.into_iter().partition(|file| removed.contains(&file.path));
            let files = merged(kept, added)?;
            if let Some(folder) = &self.folder {
                // The folder comes first, since the next close would drop a file that only the store had.
                load::company(&[], &files)?;
                for path in gone.iter().map(|file| folder.join(&file.path)) {
                    std::fs::remove_file(&path).map_err(Error::io(&path))?;
                }
                added.iter().try_for_each(|file| file.write_in(folder))?;
            }
            match self.take_in_over(Some(&base), &files) {
                Err(Error::Store(store::Error::Overtaken)) => {}
                taken => return taken,
            }
        }
        Err(store::Error::Overtaken.into())
    }

    /// The files that its folder holds now or, with no folder, those stored.
    pub(crate) fn present(&self) -> Result<Vec<File>> {
        self.folder.as_deref().map_or_else(|| self.stored(self.files()), folder::read_folder)
    }

    /// Stores the settings of a company that has no books to read yet.
    pub(crate) fn begin_with(&mut self, settings: &File) -> Result<()> {
        let listed = SourceFile { path: settings.path.clone(), sha256: sha256(&settings.bytes) };
        self.write(&[Blob::new(listed.sha256.clone(), &settings.bytes)?], |company| {
            if !company.log().is_empty() {
                refuse!("there is a company named {} already", company.key);
            }
            Ok((vec![(ENGINE.into(), Event::FilesRead { files: vec![listed.clone()] })], ()))
        })
    }
}

impl File {
    /// A close that runs meanwhile sees the old file or the new one, never a part.
    pub(crate) fn write_in(&self, folder: &Path) -> Result<()> {
        let path = folder.join(&self.path);
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::io(&path))?;
        crate::Staged::write(&path, &self.bytes)?.put_in_place()
    }
}

/// A path comes from outside, and must name a file that reading the folder would find.
pub(crate) fn admit(file: &File) -> Result<()> {
    let is_plain = |name: &str| !name.is_empty() && !name.starts_with(['.', '~']) && !name.ends_with('~');
    if !file.path.split('/').all(is_plain)
        || file.path.contains(|c: char| c == '\\' || c.is_control())
        || !Path::new(&file.path).components().all(|part| matches!(part, Component::Normal(_)))
    {
        let remedy = "give it a plain name, such as bank/2026-03.csv";
        return Err(Problem::new(&file.path, "this is not a name inside a company's folder", remedy).into());
    }
    if file.bytes.len() as u64 > read::MAX_FILE_BYTES {
        return Err(folder::too_large(&file.path));
    }
    Ok(())
}

/// In the order that reading a folder gives, so that a close is the same wherever its files came from.
fn merged(mut files: Vec<File>, added: &[File]) -> Result<Vec<File>> {
    for file in added {
        files.retain(|other| other.path != file.path);
        files.push(file.clone());
    }
    files.sort_by_cached_key(|file| (file.path != SETTINGS, std::path::PathBuf::from(&file.path)));
    let parts = Parts::new(&folder::settings(&files)?)?;
    if let Some(stray) = added.iter().find(|file| file.path != SETTINGS && parts.of(&file.path).is_none()) {
        let remedy = "begin its path with the part that it belongs to, such as ledger/ or bank/";
        return Err(Problem::new(&stray.path, "its name puts it in no part of the books", remedy).into());
    }
    Ok(files)
}
