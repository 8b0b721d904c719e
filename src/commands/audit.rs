//! `tieout log` and `tieout verify`

use serde_json::json;

use super::Folder;
use crate::{Terminal, show};

/// Show every action of the engine and of people, oldest first
#[derive(clap::Args)]
pub struct Log {
    #[command(flatten)]
    folder: Folder,
}

impl Log {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let company = self.folder.open()?;
        terminal.print(&json!({ "events": company.log() }), || {
            let rows = company
                .log()
                .iter()
                .map(|it| [it.number.to_string(), it.at.clone(), it.actor.to_string(), it.event.to_string()]);
            show::table("rlll", rows)
        })
    }
}

/// Check that a company's log and stored files are as they were written
#[derive(clap::Args)]
pub struct Verify {
    #[command(flatten)]
    folder: Folder,
}

impl Verify {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let verified = self.folder.open()?.verify()?;
        terminal.print(&verified, || {
            format!(
                "Intact: {} in one chain, and {}.",
                show::count(verified.events, "event"),
                show::count(verified.files, "stored file")
            )
        })
    }
}
