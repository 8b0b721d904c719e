//! `tieout init`

use super::Folder;
use crate::{Terminal, show};

/// Look at a folder of exports and write a commented tieout.toml for it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout init books")]
pub struct Init {
    #[command(flatten)]
    folder: Folder,
}

impl Init {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let survey = app::init(&self.folder.path)?;
        terminal.print(&survey, || {
            let mut lines = vec![format!("Wrote {}.", self.folder.path.join("tieout.toml").display())];
            for (account, files) in &survey.bank_accounts {
                let first = files.first().map_or("", String::as_str);
                lines
                    .push(format!("  Account {account}: {}, from {first}", show::count(files.len(), "statement file")));
            }
            lines.extend(
                survey.not_read.iter().map(|path| format!("  Not read, as its name puts it in no part: {path}")),
            );
            let period = survey.first_period.map_or("YYYY-MM".into(), |period| period.to_string());
            lines.push(format!("\nCheck its accounts, then: tieout close {} --period {period}", self.folder.typed()));
            lines.join("\n")
        })
    }
}
