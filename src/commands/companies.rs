//! `tieout close-all` and `tieout companies`

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use app::{Error, Home, Site, Standing, State, Step};
use books::Period;
use serde_json::json;

use super::{Database, NamedMonth};
use crate::{Terminal, show};

/// Many companies.
#[derive(clap::Args)]
pub struct Companies {
    /// A folder of company folders, or one company [default: every company in --store]
    #[arg(value_name = "DIR")]
    path: Option<PathBuf>,
    #[command(flatten)]
    database: Database,
}

impl Companies {
    /// Their site, and what [`Site::roll`] gives.
    pub fn roll(&self) -> app::Result<(Site, Vec<Home>, Vec<Standing>)> {
        let id = self.path.as_deref().filter(|path| !path.is_dir() && self.database.address().is_some());
        let site = self.database.site(self.path.as_deref().filter(|_| id.is_none()))?;
        let (homes, refused) = id.map_or_else(|| site.roll(), |id| Ok((vec![site.at(id)?], Vec::new())))?;
        if homes.is_empty() && refused.is_empty() {
            let remedy = "Name a folder of company folders, or a database that holds some with --store";
            return Err(Error::Refused(format!("no company was found. {remedy}")));
        }
        Ok((site, homes, refused))
    }
}

/// Close a month for every company. A bad file stops only its own company
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout close-all clients --period 2026-03\n  \
                        tieout close-all --store $URL --period 2026-03")]
pub struct CloseAll {
    #[command(flatten)]
    companies: Companies,
    #[command(flatten)]
    month: NamedMonth,
    /// Have `tieout worker` processes do it, through Temporal
    #[cfg(feature = "temporal")]
    #[arg(long)]
    workers: bool,
    #[cfg(feature = "temporal")]
    #[command(flatten)]
    queue: crate::worker::Queue,
}

impl CloseAll {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (site, homes, refused) = self.companies.roll()?;
        let finished = AtomicUsize::new(0);
        terminal.stage(&format!("Closing {}", show::count(homes.len(), "company")));
        let done = |standing: &Standing| {
            let finished = finished.fetch_add(1, Ordering::Relaxed) + 1;
            terminal.step(format_args!("{finished} of {}: {}", homes.len(), standing.company));
        };
        let standings = [self.close(&site, &homes, &done)?, refused].concat();
        print(terminal, self.month.period, &standings)?;
        if standings.iter().any(|it| !matches!(it.state, State::Closed(_))) {
            std::process::exit(1);
        }
        Ok(())
    }

    fn close(&self, site: &Site, homes: &[Home], done: &(dyn Fn(&Standing) + Sync)) -> app::Result<Vec<Standing>> {
        #[cfg(feature = "temporal")]
        if self.workers {
            self.companies.database.required()?;
            return self.queue.close_all(site, homes, self.month.period, done);
        }
        Ok(site.run_all(homes, self.month.period, &Step::ALL, done))
    }
}

/// Show where a month stands for every company
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout companies clients --period 2026-03")]
pub struct Table {
    #[command(flatten)]
    companies: Companies,
    #[command(flatten)]
    month: NamedMonth,
}

impl Table {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (site, homes, refused) = self.companies.roll()?;
        let standings: Vec<_> =
            homes.iter().map(|home| site.standing(home, None, self.month.period)).chain(refused).collect();
        print(terminal, self.month.period, &standings)
    }
}

fn print(terminal: &Terminal, period: Period, standings: &[Standing]) -> app::Result<()> {
    terminal.print(&json!({ "period": period, "companies": standings }), || show::companies(period, standings))
}
