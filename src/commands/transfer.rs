//! `tieout backup`, `tieout restore` and `tieout move`

use std::path::{Path, PathBuf};

use app::{Error, Site, Transferred};
use serde_json::json;

use super::companies::Companies;
use super::{Database, Folder};
use crate::{Terminal, show};

/// Copy companies' logs and files into one SQLite file, without passwords or tokens
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout backup books --out books.db\n  tieout backup --store $URL --out all.db")]
pub struct Backup {
    #[command(flatten)]
    companies: Companies,
    /// The backup. One that is there already gets what is new
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Backup {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (_, homes, refused) = self.companies.roll()?;
        let refused = refused.iter().map(|it| format!("{}: {}", it.company, show::state(&it.state)));
        let (mut copied, mut failures) = (Vec::new(), Vec::from_iter(refused));
        for home in homes {
            terminal.stage("Backing up");
            match home.back_up(&self.out) {
                Ok(company) => copied.push(company),
                Err(error) => failures.push(format!("{}: {error}", home.id)),
            }
        }
        if !failures.is_empty() {
            let copied = show::count(copied.len(), "company");
            return Err(Error::Refused(format!("backed up {copied}, but not these:\n{}", failures.join("\n"))));
        }
        report(terminal, "Backed up", &copied)
    }
}

/// Bring companies back from a backup, or mend them from it. Later events are kept
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout restore books.db books\n  tieout restore all.db --store $URL")]
pub struct Restore {
    /// The backup
    #[arg(value_name = "FILE")]
    backup: PathBuf,
    /// The company's folder, old or new; leave it out with --store
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Only the company with this id
    #[arg(long, value_name = "ID")]
    company: Option<String>,
    #[command(flatten)]
    database: Database,
}

impl Restore {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        if self.folder.is_some() && self.database.address().is_some() {
            return Err(Error::Refused(
                "restore to a folder or to --store, not both. --company picks one company".into(),
            ));
        }
        let site = self.database.site(self.folder.as_deref())?;
        report(terminal, "Restored", &site.restore(&self.backup, self.company.as_deref())?)
    }
}

/// Move a company, with its tokens, from its folder to a database or back
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout move books --to $URL\n  tieout move books --store $URL --to books")]
pub struct Move {
    #[command(flatten)]
    folder: Folder,
    /// A database, or the folder that is to hold the company
    #[arg(long, value_name = "URL|DIR")]
    to: String,
}

impl Move {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        // A mistyped address must not become a folder named after its password.
        let is_address = self.to.find(':').is_some_and(|at| at > 1) || self.to.contains("password=");
        let site =
            if is_address { Site::new(None, Some(&self.to)) } else { Site::new(Some(Path::new(&self.to)), None) };
        report(terminal, "Moved", &[self.folder.home()?.move_to(&site?)?])
    }
}

fn report(terminal: &Terminal, verb: &str, companies: &[Transferred]) -> app::Result<()> {
    let line = |Transferred { company, store, verified }: &Transferred| {
        let (events, files) = (show::count(verified.events, "event"), show::count(verified.files, "file"));
        format!("{verb} {company} to {store}: {events} and {files}, verified there.\n")
    };
    terminal.print(&json!({ "companies": companies }), || companies.iter().map(line).collect::<String>())
}
