//! Names this build by the code that decides a close, so that `verify` knows whether a re-run must agree.

use std::hash::{DefaultHasher, Hash, Hasher};

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["../books/src", "../read/src", "../engine/src", "src"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                std::fs::read(entry.path())?.hash(&mut hasher);
            }
        }
    }
    println!("cargo::rustc-env=TIEOUT_BUILD={:08x}", hasher.finish() as u32);
    Ok(())
}
