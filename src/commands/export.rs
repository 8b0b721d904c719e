//! `tieout export`

use std::cell::RefCell;
use std::path::PathBuf;

use app::{Error, Staged};
use books::erp::System;
use serde_json::json;

use super::Folder;
use crate::{Terminal, show};

/// Write the approved and resolved entries that the ledger does not hold yet
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tieout export books --out entries.csv
  tieout export books --format xero --out entries.csv")]
pub struct Export {
    #[command(flatten)]
    folder: Folder,
    /// The layout
    #[arg(long, default_value = "ledger")]
    format: Format,
    /// Where to write it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Who exports, for the log
    #[arg(long = "as", value_name = "NAME", env = "TIEOUT_AS")]
    person: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The plain ledger layout, as CSV
    Ledger,
    /// QuickBooks Online's journal import
    Quickbooks,
    /// Xero's manual journal import
    Xero,
    /// NetSuite's journal entry import
    Netsuite,
}

impl Export {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        // The folder may hold a ledger that already has some of the entries.
        let mut company = self.folder.import(terminal)?;
        let own: Vec<_> =
            company.files().iter().filter_map(|it| self.folder.path.join(&it.path).canonicalize().ok()).collect();
        let system = match self.format {
            Format::Ledger => None,
            Format::Quickbooks => Some(System::QuickBooks),
            Format::Xero => Some(System::Xero),
            Format::Netsuite => Some(System::NetSuite),
        };
        // The files take their places only once the log has them, so nobody imports entries that tieout knows nothing of.
        let staged = RefCell::new(Vec::new());
        let export = company.export_for(self.person.as_deref(), system, |at, file| {
            let path = self.path(at);
            if path.canonicalize().is_ok_and(|target| own.contains(&target)) {
                return Err(Error::Refused(format!(
                    "{} is one of the company's own files. Choose another name",
                    path.display()
                )));
            }
            staged.borrow_mut().truncate(at);
            Staged::write(&path, file).map(|file| staged.borrow_mut().push(file))
        })?;
        staged.take().into_iter().try_for_each(Staged::put_in_place)?;
        let paths: Vec<_> = (0..=export.more_files.len()).map(|at| self.path(at)).collect();
        let markers: Vec<_> = export.entries.iter().map(|due| due.marker).collect();
        let by_hand = export
            .by_hand
            .iter()
            .map(|(reason, it)| json!({ "marker": it.marker, "entry": it.entry, "reason": reason }));
        let value = json!({
            "file": self.out, "files": paths, "entries": markers, "exported_before": export.exported_before,
            "by_hand": by_hand.collect::<Vec<_>>(), "sent": export.sent,
        });
        terminal.print(&value, || summary(&export, &paths))
    }

    /// `march.csv`, then `march-2.csv`.
    fn path(&self, at: usize) -> PathBuf {
        let stem = self.out.file_stem().unwrap_or_default().display();
        if at == 0 { self.out.clone() } else { self.out.with_file_name(format!("{stem}-{}.csv", at + 1)) }
    }
}

fn summary(export: &app::Export, paths: &[PathBuf]) -> String {
    let paths: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    let mut text = format!("Wrote {} to {}.", show::count(export.entries.len(), "entry"), paths.join(", "));
    text += &match export.exported_before {
        _ if export.entries.len() + export.by_hand.len() + export.sent == 0 => {
            " The ledger holds everything that is approved.".into()
        }
        _ if export.entries.is_empty() => String::new(),
        0 => "\nImport them into the ledger, add its next export to the folder, and close again.".into(),
        again => format!(
            "\nAn earlier export held {again} of them and the ledger does not show them yet: import only one of the two files."
        ),
    };
    if export.sent > 0 {
        text += &format!("\nLeft out: {} that `tieout post` has sent.", show::count(export.sent, "entry"));
    }
    for (reason, due) in &export.by_hand {
        let lines = show::table("lr", due.entry.lines.iter().map(|it| [it.account.to_string(), it.amount.to_string()]));
        let (marker, date) = (due.marker, due.entry.period.last_day());
        text +=
            &format!("\n\nKey this by hand on {date}, with {marker} in its reference: {reason}.\n{}", lines.trim_end());
    }
    text
}
