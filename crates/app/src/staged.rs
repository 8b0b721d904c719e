//! A file that appears whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

/// Bytes that are on the disk, beside their place and under a hidden name. Dropping them leaves the place as it was.
pub struct Staged {
    place: PathBuf,
    hidden: Option<TempPath>,
}

impl Staged {
    pub fn write(place: &Path, bytes: &[u8]) -> Result<Self> {
        let stage = || -> io::Result<Self> {
            // A pipe or a device cannot be replaced, and writing to a folder gives the right error.
            if place.exists() && !place.is_file() {
                return fs::write(place, bytes).map(|()| Self { place: place.into(), hidden: None });
            }
            let place = place.canonicalize().or_else(|_| std::path::absolute(place))?;
            let folder = place.parent().unwrap_or(&place);
            let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
            if place.exists() {
                // A file that is locked or read-only is refused now, and a private one stays private.
                let old = fs::File::options().write(true).open(&place)?;
                file.as_file().set_permissions(old.metadata()?.permissions())?;
            }
            file.as_file_mut().write_all(bytes)?;
            file.as_file().sync_all()?;
            Ok(Self { place, hidden: Some(file.into_temp_path()) })
        };
        stage().map_err(Error::io(place))
    }

    pub fn put_in_place(self) -> Result<()> {
        let moved = self.hidden.map_or(Ok(()), |hidden| hidden.persist(&self.place));
        moved.map_err(|failed| Error::io(&self.place)(failed.error))
    }
}
