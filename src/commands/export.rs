//! `tieout export`

use std::cell::Cell;
use std::path::PathBuf;

use app::{Error, Staged};
use serde_json::json;

use super::Folder;
use crate::{Terminal, show};

/// Write the approved and resolved entries that the ledger does not hold yet
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout export books --format ledger --out march-entries.csv")]
pub struct Export {
    #[command(flatten)]
    folder: Folder,
    #[arg(long, default_value = "ledger")]
    format: Format,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The plain ledger layout, as CSV
    Ledger,
}

impl Export {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        // The folder may hold a ledger that already has some of the entries.
        let mut company = self.folder.import(terminal)?;
        let target = self.out.canonicalize().ok();
        if target.is_some()
            && company.files().iter().any(|file| self.folder.path.join(&file.path).canonicalize().ok() == target)
        {
            return Err(Error::Refused(format!(
                "{} is one of the company's own files. Choose another name",
                self.out.display()
            )));
        }
        // The file takes its place only once the log has it, so nobody imports entries that tieout knows nothing of.
        let staged = Cell::new(None);
        let export = company.export(|file| Staged::write(&self.out, file).map(|file| staged.set(Some(file))))?;
        staged.take().map_or(Ok(()), Staged::put_in_place)?;
        let markers: Vec<_> = export.entries.iter().map(|due| due.marker).collect();
        let value = json!({ "file": self.out, "entries": markers, "exported_before": export.exported_before });
        terminal.print(&value, || {
            let wrote = format!("Wrote {} to {}.", show::count(markers.len(), "entry"), self.out.display());
            match export.exported_before {
                _ if markers.is_empty() => format!("{wrote} The ledger holds everything that is approved."),
                0 => format!("{wrote}\nImport them into the ledger, add its next export to the folder, and close again."),
                again => format!("{wrote}\nAn earlier export held {again} of them and the ledger does not show them yet: import only one of the two files."),
            }
        })
    }
}
