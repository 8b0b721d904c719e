//! `tieout inspect`

use std::path::PathBuf;

use app::File;
use books::Part;

use super::{Reading, by_name};
use crate::Terminal;

/// Show how a file is read: its columns, the rows skipped, its totals and their proof
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tieout inspect statement.csv
  tieout inspect export.xlsx --part ledger --dates dmy")]
pub struct Inspect {
    /// A statement, a ledger, an invoice or any other export
    file: PathBuf,
    /// Read it as this part of a company folder, such as bank, ledger or bills [default: by its content]
    #[arg(long, value_parser = by_name::<Part>)]
    part: Option<Part>,
    #[command(flatten)]
    reading: Reading,
}

impl Inspect {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (file, layout) = (File::at(&self.file)?, self.reading.layout());
        let (part, currency) = (self.part, self.reading.currency());
        let request = read::Request { name: &file.path, file: 0, part, currency, layout: &layout };
        let reading = read::read(&file.bytes, &request)?;
        let summary = reading.summary();
        terminal.print(&summary, || &summary)
    }
}
