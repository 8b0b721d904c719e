//! `tieout inspect`

use std::path::PathBuf;

use app::File;
use books::Currency;

use super::Reading;
use crate::Terminal;

/// Show how a file is read: its columns, the rows skipped, its totals and their proof
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout inspect statement.csv --dates dmy")]
pub struct Inspect {
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Inspect {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (file, layout) = (File::at(&self.file)?, self.reading.layout());
        let request =
            read::Request { name: &file.path, file: 0, part: None, currency: Currency::UNSTATED, layout: &layout };
        let reading = read::read(&file.bytes, &request)?;
        let summary = reading.summary();
        terminal.print(&summary, || &summary)
    }
}
