//! `tieout demo`

use std::fs;
use std::path::{Path, PathBuf};

use app::Error;

use super::close::Close;
use super::{Database, Folder, NamedMonth};
use crate::Terminal;

/// Write a made-up company and close its first month
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout demo\n  tieout demo another --seed 2")]
pub struct Demo {
    /// Where to write it
    #[arg(value_name = "DIR", default_value = "tieout-demo")]
    path: PathBuf,
    /// Each seed makes another company
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    database: Database,
}

impl Demo {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let plan = demo::Plan::new(self.seed);
        let files = demo::generate(&plan).files_through(plan.last());
        let is_empty = fs::read_dir(&self.path).map_or(true, |mut entries| entries.next().is_none());
        if is_empty {
            files.iter().try_for_each(|(path, bytes)| write(&self.path.join(path), bytes))?;
            terminal.warn(format_args!(
                "Wrote a made-up company, {} to {}, in {}.\n",
                plan.first,
                plan.last(),
                self.path.display()
            ));
        } else if files.iter().any(|(path, bytes)| fs::read(self.path.join(path)).ok().as_ref() != Some(bytes)) {
            return Err(Error::Refused(format!(
                "{} holds other files. Name a new folder for the demo",
                self.path.display()
            )));
        }
        let folder = Folder { path: self.path, database: self.database };
        let serve = format!("tieout serve {}", folder.typed());
        Close { folder, replay: false, month: NamedMonth { period: plan.first } }.run(terminal)?;
        terminal.warn(format_args!("\nTo review it in your browser: {serve}"));
        Ok(())
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> app::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes)).map_err(Error::io(path))
}
