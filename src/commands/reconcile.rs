//! `tieout reconcile`

use std::path::PathBuf;

use app::File;
use books::Currency;

use super::Reading;
use crate::{Terminal, show};

/// Reconcile one statement with one ledger, with no set-up and nothing stored
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout reconcile march.ofx ledger.xlsx --account 1000")]
pub struct Reconcile {
    bank: PathBuf,
    ledger: PathBuf,
    /// The cash account in a full ledger [default: the one that holds the statement's amounts]
    #[arg(long, value_name = "CODE")]
    account: Option<String>,
    /// The files' currency, which matters if it does not have two decimals
    #[arg(long, value_name = "CODE")]
    currency: Option<Currency>,
    #[command(flatten)]
    reading: Reading,
}

impl Reconcile {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (bank, ledger) = (File::at(&self.bank)?, File::at(&self.ledger)?);
        let (currency, layout) = (self.currency.unwrap_or_default(), self.reading.layout());
        let reconciled =
            app::reconcile(&bank, &ledger, self.account.as_deref(), currency, &layout, &|stage| terminal.stage(stage))?;
        // The process is about to end, and freeing a million rows one by one would only delay that.
        let reconciled = std::mem::ManuallyDrop::new(reconciled);
        let result = reconciled.result();
        terminal.print(&result, || show::close(&result, None))
    }
}
