//! `tieout status`, `sign-off`, `reopen` and `package`

use std::path::PathBuf;

use app::SigningKey;
use engine::signed::MonthState;
use serde_json::json;

use super::{Folder, Month, NamedMonth, Person};
use crate::{Terminal, show};

/// Show the month's checklist: owners, blockers, what was not checked, and rows changed since sign-off
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout status books")]
pub struct Status {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    month: Month,
}

impl Status {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.current()?;
        let close = company.result(company.period(self.month.period)?)?;
        let (list, changes) = (close.checklist(), &close.context.decisions.sign_offs.changes);
        terminal.print(&json!({ "checklist": list, "changes": changes }), || {
            let steps = list.steps.iter().map(|it| {
                [it.key.into(), it.title.into(), it.state.to_string(), it.owner.as_deref().unwrap_or("").into()]
            });
            let changed = changes.iter().flat_map(|it| &it.rows).map(ToString::to_string).collect();
            let lists = [
                ("Blockers", list.blockers().cloned().collect()),
                ("Changed since sign-off", changed),
                ("Not checked", list.not_checked.clone()),
            ];
            let lists = lists.iter().filter(|(_, lines): &&(_, Vec<String>)| !lines.is_empty());
            let lists: String = lists.map(|(title, lines)| format!("\n{title}\n  {}\n", lines.join("\n  "))).collect();
            let state = format!("{:?}", list.state).to_lowercase();
            format!("{} is {state}.\n{}{lists}", list.period, show::table("llll", steps))
        })
    }
}

/// Sign a month off: lock it, and sign a checkpoint of its package and of the log
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout sign-off books --period 2026-03 --as Ada")]
pub struct SignOff {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    month: NamedMonth,
    #[command(flatten)]
    person: Person,
    /// A remark, for the log and the package
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    note: String,
    #[command(flatten)]
    key: Key,
}

#[derive(clap::Args)]
pub struct Key {
    /// The key that signs sign-offs, made on first use [default: ~/.config/tieout/signing.key]
    #[arg(long, value_name = "FILE", env = "TIEOUT_SIGNING_KEY")]
    pub signing_key: Option<PathBuf>,
}

impl SignOff {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (mut company, period) = (self.folder.import(terminal)?, self.month.period);
        let key = self.key.signing_key.as_deref().map_or_else(SigningKey::of_user, SigningKey::at)?;
        let checkpoint = company.sign_off(&self.person.name, period, &self.note, &key)?;
        let not_checked: String =
            company.result(period)?.checklist().not_checked.iter().map(|it| format!("Not checked: {it}\n")).collect();
        terminal.print(&checkpoint, || {
            let (key, folder) = (&checkpoint.key, self.folder.typed());
            format!("{not_checked}{period} is signed off and locked. Give your auditor the public key:\n  {key}\nNext: tieout package {folder} --period {period} --out FOLDER")
        })
    }
}

/// Withdraw the sign-off of a month and of every later one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout reopen books --period 2026-03 --note 'A late bill' --as Ada")]
pub struct Reopen {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    month: NamedMonth,
    #[command(flatten)]
    person: Person,
    /// Why, for the log
    #[arg(long, value_name = "TEXT")]
    note: String,
}

impl Reopen {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let months = self.folder.open()?.reopen(&self.person.name, self.month.period, &self.note)?;
        terminal.print(&json!({ "reopened": months }), || {
            months.iter().map(|it| format!("Reopened {it}.\n")).collect::<String>()
        })
    }
}

/// Write the close package: PDF, workbook, JSON, source files and a manifest. Before sign-off it is a draft
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout package books --period 2026-03 --out march")]
pub struct Package {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    month: Month,
    /// Where to write it
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
}

impl Package {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.current()?;
        let period = company.period(self.month.period)?;
        let package = company.package(period)?;
        if company.decisions().sign_offs.state(period) == MonthState::Suspended {
            let status = format!("tieout status {} --period {period}", self.folder.typed());
            terminal.warn(format_args!("Rows have changed since {period} was signed off. `{status}` lists them."));
        }
        package.write(&self.out)?;
        let (paths, draft): (Vec<_>, _) =
            (package.files.iter().map(|it| &it.path).collect(), package.checkpoint.is_none());
        terminal.print(&json!({ "folder": self.out.to_string_lossy(), "draft": draft, "files": paths }), || {
            let kind = if draft { "draft" } else { "signed" };
            format!("Wrote a {kind} package of {} to {}.", show::count(paths.len(), "file"), self.out.display())
        })
    }
}
