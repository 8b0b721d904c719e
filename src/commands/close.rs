//! `tieout close`

use books::Period;

use super::Folder;
use crate::{Terminal, show};

/// Run the whole close for a month. It is safe to run again and again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout close books --period 2026-03")]
pub struct Close {
    #[command(flatten)]
    pub folder: Folder,
    /// The month, such as 2026-03
    #[arg(long)]
    pub period: Period,
}

impl Close {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.import(terminal)?;
        company.replaced_files().iter().for_each(|notice| terminal.warn(notice));
        let close = company.close(self.period, &|stage| terminal.stage(stage))?;
        terminal.print(&close, || show::close(&close, Some(&self.folder.typed())))
    }
}
