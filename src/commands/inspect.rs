//! `tieout inspect`

use std::path::PathBuf;

use app::File;
use books::{Currency, Part};

use super::{Reading, by_name};
use crate::Terminal;

/// Show how a file is read: its columns, the rows skipped, its totals and their proof
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout inspect statement.csv --dates dmy")]
pub struct Inspect {
    file: PathBuf,
    /// Read it as this part of a company folder, such as bank, ledger or bills [default: by its content]
    #[arg(long, value_parser = by_name::<Part>)]
    part: Option<Part>,
    /// The currency of amounts that name none, which matters if it does not have two decimals
    #[arg(long, value_name = "CODE")]
    currency: Option<Currency>,
    #[command(flatten)]
    reading: Reading,
}

impl Inspect {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (file, layout) = (File::at(&self.file)?, self.reading.layout());
        let (part, currency) = (self.part, self.currency.unwrap_or_default());
        let request = read::Request { name: &file.path, file: 0, part, currency, layout: &layout };
        let reading = read::read(&file.bytes, &request)?;
        let summary = reading.summary();
        terminal.print(&summary, || &summary)
    }
}
