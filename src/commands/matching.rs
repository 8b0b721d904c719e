//! `tieout match` and `tieout unmatch`

use books::Text;
use serde_json::json;

use super::{Folder, Month, Person};
use crate::Terminal;

/// Match bank and ledger lines by hand
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout match books B17 L204 L209 --as Ada")]
pub struct Match {
    #[command(flatten)]
    folder: Folder,
    /// The lines' ids; write bank:7 or ledger:7 where both sides have that id
    #[arg(value_name = "LINE", required = true, num_args = 2..)]
    lines: Vec<Text>,
    #[command(flatten)]
    person: Person,
    #[command(flatten)]
    month: Month,
}

impl Match {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let difference = self.folder.open()?.match_lines(&self.person.name, self.month.period, &self.lines)?;
        terminal.print(&json!({ "matched": self.lines, "difference": difference }), || match difference.is_zero() {
            true => format!("Matched {}.", self.lines.join(", ")),
            false => format!(
                "Tied {} together. Their difference of {difference} is now an item in the inbox.",
                self.lines.join(", ")
            ),
        })
    }
}

/// Part the match that holds a line. Those lines are never matched with each other again
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout unmatch books B17 --as Ada")]
pub struct Unmatch {
    #[command(flatten)]
    folder: Folder,
    /// The id of any line in the match
    line: String,
    #[command(flatten)]
    person: Person,
    #[command(flatten)]
    month: Month,
}

impl Unmatch {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let lines = self.folder.open()?.unmatch(&self.person.name, self.month.period, &self.line)?;
        terminal.print(&json!({ "unmatched": lines }), || format!("Parted {}.", lines.join(", ")))
    }
}
