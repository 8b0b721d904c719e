//! A company's files, read and packed for its store.

use std::collections::BTreeSet;

use books::event::SourceFile;
use books::sha256;
use engine::Books;
use rayon::prelude::*;
use store::Blob;

use crate::{File, Result, load};

pub(crate) struct Intake {
    pub listed: Vec<SourceFile>,
    pub books: Books,
    /// The files that the store lacks.
    pub blobs: Vec<Blob>,
}

impl Intake {
    /// For a company that has no store yet, so that none is made if a file is refused.
    pub fn first(files: &[File]) -> Result<Self> {
        let packed = || {
            let listed = list(files);
            (pack(&listed, files, &BTreeSet::new()), listed)
        };
        let (books, (blobs, listed)) = rayon::join(|| load::company(&[], files), packed);
        Ok(Self { books: books?.0, blobs: blobs?, listed })
    }
}

pub(crate) fn list(files: &[File]) -> Vec<SourceFile> {
    files.par_iter().map(|it| SourceFile { path: it.path.clone(), sha256: sha256(&it.bytes) }).collect()
}

/// Those of `files` whose hashes are not `stored`.
pub(crate) fn pack(listed: &[SourceFile], files: &[File], stored: &BTreeSet<&str>) -> Result<Vec<Blob>> {
    let new = listed.par_iter().zip(files).filter(|(listed, _)| !stored.contains(listed.sha256.as_str()));
    new.map(|(listed, file)| Ok(Blob::new(listed.sha256.clone(), &file.bytes)?)).collect()
}
