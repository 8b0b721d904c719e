//! `tieout close`

use super::{Folder, NamedMonth};
use crate::{Terminal, show};

/// Run the whole close for a month. It is safe to run again and again
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tieout close books --period 2026-03
  tieout close books --period 2026-03 --json")]
pub struct Close {
    #[command(flatten)]
    pub folder: Folder,
    #[command(flatten)]
    pub month: NamedMonth,
    /// Call no model: work from the recorded replies, and say whether they give the same results
    #[arg(long)]
    pub replay: bool,
}

#[derive(serde::Serialize)]
struct More<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    models: &'a Option<app::Inquired>,
}

impl Close {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.import(terminal)?;
        company.replaced_files().iter().for_each(|notice| terminal.warn(notice));
        let close = company.close(self.month.period, &|stage| terminal.stage(stage))?;
        if close.context.books.settings.models.is_empty() && !self.replay {
            return self.print(terminal, &close, &None);
        }
        terminal.stage("Investigating");
        let models = company.investigate(self.month.period, self.replay, &|call| terminal.stage(&call.to_string()))?;
        models.iter().flat_map(|it| &it.warnings).for_each(|warning| terminal.warn(format_args!("Warning: {warning}")));
        self.print(terminal, &company.result(self.month.period)?, &models)
    }

    fn print(&self, terminal: &Terminal, close: &engine::Close, models: &Option<app::Inquired>) -> app::Result<()> {
        let text = || {
            show::close(close, Some(&self.folder.typed())) + &models.as_ref().map(show::inquired).unwrap_or_default()
        };
        terminal.print_close(close, &More { models }, text)
    }
}
