//! `tieout reconcile`

use std::path::PathBuf;

use super::Reading;
use crate::{Terminal, show};

/// Reconcile one statement with one ledger, with no set-up and nothing stored
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tieout reconcile march.ofx ledger.xlsx
  tieout reconcile card.csv ledger.csv --account 2100 --money-out positive")]
pub struct Reconcile {
    /// The statement: CSV, Excel, OFX, MT940, camt, BAI2 or PDF
    bank: PathBuf,
    /// The cash book, or the whole ledger
    ledger: PathBuf,
    /// The cash account in a full ledger [default: the one that holds the statement's amounts]
    #[arg(long, value_name = "CODE")]
    account: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

impl Reconcile {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (currency, layout) = (self.reading.currency(), self.reading.layout());
        let reconciled =
            app::reconcile(&self.bank, &self.ledger, self.account.as_deref(), currency, &layout, &|stage| {
                terminal.stage(stage)
            })?;
        // The process is about to end, and freeing a million rows one by one would only delay that.
        let reconciled = std::mem::ManuallyDrop::new(reconciled);
        let result = reconciled.result();
        terminal.print_close(&result, &(), || show::close(&result, None))
    }
}
