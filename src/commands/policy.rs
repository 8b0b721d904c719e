//! `tieout policy` and `backtest`

use std::str::FromStr;

use app::{Error, File, Result};
use books::Period;
use engine::Books;
use engine::coding::{self, Rulings};
use serde_json::json;

use super::coding::Standalone;
use super::{Folder, Month};
use crate::{Terminal, show};

#[derive(clap::Args)]
#[command(mut_arg("path", |path| path.value_name("PATH").help("A company's folder, or a file of posted lines")))]
struct Source {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    month: Month,
    #[command(flatten)]
    file: Standalone,
}

impl Source {
    fn with(
        &self,
        terminal: &Terminal,
        job: impl FnOnce(&Books, &Rulings, Option<Period>) -> Result<()>,
    ) -> Result<()> {
        terminal.stage("Mining the policy");
        let path = &self.folder.path;
        if path.is_file() || !path.is_dir() && self.folder.database.address().is_none() {
            let books = app::history(&File::at(path)?, &self.file.settings(), &self.file.reading.layout())?;
            return job(&books, &Rulings::default(), self.month.period);
        }
        if self.file.is_given() {
            return Err(Error::Refused("a company's settings come from its tieout.toml; change them there".into()));
        }
        let mut company = self.folder.open()?;
        let context = company.context(self.month.period.map_or_else(|| company.period(None), Ok)?)?;
        job(context.books, &context.decisions.coding, Some(context.period))
    }
}

/// The policy changes with what people say, which makes versions, and with each month of history.
#[derive(Clone, Copy)]
enum Earlier {
    Version(u32),
    Month(Period),
}

impl FromStr for Earlier {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        text.parse().map(Self::Version).or_else(|_| text.parse().map(Self::Month))
    }
}

/// Print the coding policy: each rule with its evidence, exceptions and replayed record
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tieout policy books\n  tieout policy books --diff 2\n  tieout policy books --breaches"
)]
pub struct Policy {
    #[command(flatten)]
    source: Source,
    /// The policy as it stood at this version [default: the latest]
    #[arg(long, value_name = "VERSION")]
    at: Option<u32>,
    /// Show only what changed since this version, or since this month's end
    #[arg(long, value_name = "VERSION|MONTH")]
    diff: Option<Earlier>,
    /// Show only the past entries that break it
    #[arg(long, conflicts_with = "diff")]
    breaches: bool,
}

impl Policy {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        self.source.with(terminal, |books, rulings, period| {
            let at = |version: u32, period| match rulings.version() {
                latest if version > latest => Err(Error::Refused(format!("the policy's latest version is {latest}"))),
                _ => Ok(coding::Policy::of(books, &rulings.at(version), period)),
            };
            let policy = at(self.at.unwrap_or(rulings.version()), period)?;
            let earlier = match self.diff {
                Some(Earlier::Version(version)) => at(version, period)?,
                Some(Earlier::Month(month)) => at(rulings.version_in(month), Some(month))?,
                None if self.breaches => {
                    let broken =
                        policy.rules.iter().flat_map(|it| it.exceptions.iter().map(move |line| (&it.rule, line)));
                    let breaches: Vec<_> = broken.map(|(rule, line)| json!({ "rule": rule, "line": line })).collect();
                    return terminal.print(&json!({ "breaches": breaches }), || show::breaches(&policy));
                }
                None => return terminal.print(&policy, || show::policy(&policy)),
            };
            let difference = policy.since(&earlier);
            terminal.print(&difference, || show::policy_difference(&difference))
        })
    }
}

/// Replay past months, and show the share coded against the share wrong at several settings
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout backtest books\n  tieout backtest posted-2025.csv")]
pub struct Backtest {
    #[command(flatten)]
    source: Source,
}

impl Backtest {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        self.source.with(terminal, |books, rulings, period| {
            let backtest = coding::backtest(books, rulings, period);
            terminal.print(&backtest, || show::backtest(&backtest))
        })
    }
}
