//! The commands. Each parses its options, calls `app`, and prints.

mod audit;
mod close;
mod coding;
mod companies;
mod completions;
mod decide;
mod demo;
mod erp;
mod eval;
mod export;
mod inbox;
mod init;
mod inspect;
mod matching;
mod models;
mod people;
mod policy;
mod reconcile;
mod serve;
mod sign_off;
mod transfer;

use std::path::{Path, PathBuf};

use app::{Company, Home, Result, Site};
use books::settings::{DateOrder, DecimalMark, Layout, Sign};
use books::{Period, Text};
use clap::{Args, Subcommand, ValueEnum};

pub use self::demo::write;
use crate::Terminal;

#[derive(Subcommand)]
pub enum Command {
    Demo(demo::Demo),
    Init(init::Init),
    Close(close::Close),
    Reconcile(reconcile::Reconcile),
    Code(coding::Code),
    Inspect(inspect::Inspect),
    Serve(serve::Serve),
    Inbox(inbox::Inbox),
    Show(inbox::Show),
    Approve(decide::Approve),
    Reject(decide::Reject),
    Edit(decide::EditDraft),
    Undo(decide::Undo),
    Comment(people::Comment),
    Assign(people::Assign),
    People(people::People),
    Match(matching::Match),
    Unmatch(matching::Unmatch),
    Rules(decide::Rules),
    Answer(coding::Answer),
    State(coding::State),
    Withdraw(coding::Withdraw),
    Policy(policy::Policy),
    Backtest(policy::Backtest),
    Suggestions(models::Suggestions),
    Accept(models::Accept),
    Trace(models::Trace),
    Eval(eval::Eval),
    Export(export::Export),
    Status(sign_off::Status),
    SignOff(sign_off::SignOff),
    Reopen(sign_off::Reopen),
    Package(sign_off::Package),
    Connect(Box<erp::Connect>),
    Pull(erp::Pull),
    Post(erp::Post),
    Log(audit::Log),
    Verify(audit::Verify),
    CloseAll(companies::CloseAll),
    Companies(companies::Table),
    #[cfg(feature = "temporal")]
    Worker(crate::worker::Worker),
    Backup(transfer::Backup),
    Restore(transfer::Restore),
    Move(transfer::Move),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        match self {
            Self::Completions(command) => command.run(terminal),
            Self::Demo(command) => command.run(terminal),
            Self::Init(command) => command.run(terminal),
            Self::Close(command) => command.run(terminal),
            Self::Reconcile(command) => command.run(terminal),
            Self::Inspect(command) => command.run(terminal),
            Self::Serve(command) => command.run(terminal),
            Self::Inbox(command) => command.run(terminal),
            Self::Show(command) => command.run(terminal),
            Self::Approve(command) => command.run(terminal),
            Self::Reject(command) => command.run(terminal),
            Self::Edit(command) => command.run(terminal),
            Self::Undo(command) => command.run(terminal),
            Self::Comment(command) => command.run(terminal),
            Self::Assign(command) => command.run(terminal),
            Self::People(command) => command.run(terminal),
            Self::Match(command) => command.run(terminal),
            Self::Unmatch(command) => command.run(terminal),
            Self::Rules(command) => command.run(terminal),
            Self::Code(command) => command.run(terminal),
            Self::Answer(command) => command.run(terminal),
            Self::State(command) => command.run(terminal),
            Self::Withdraw(command) => command.run(terminal),
            Self::Policy(command) => command.run(terminal),
            Self::Backtest(command) => command.run(terminal),
            Self::Suggestions(command) => command.run(terminal),
            Self::Accept(command) => command.run(terminal),
            Self::Trace(command) => command.run(terminal),
            Self::Connect(command) => command.run(terminal),
            Self::Pull(command) => command.run(terminal),
            Self::Post(command) => command.run(terminal),
            Self::Eval(command) => command.run(terminal),
            Self::Export(command) => command.run(terminal),
            Self::Status(command) => command.run(terminal),
            Self::SignOff(command) => command.run(terminal),
            Self::Reopen(command) => command.run(terminal),
            Self::Package(command) => command.run(terminal),
            Self::Log(command) => command.run(terminal),
            Self::Verify(command) => command.run(terminal),
            Self::CloseAll(command) => command.run(terminal),
            Self::Companies(command) => command.run(terminal),
            #[cfg(feature = "temporal")]
            Self::Worker(command) => command.run(terminal),
            Self::Backup(command) => command.run(terminal),
            Self::Restore(command) => command.run(terminal),
            Self::Move(command) => command.run(terminal),
        }
    }
}

/// The global `--store`.
#[derive(Args)]
pub struct Database {
    #[arg(from_global)]
    store: Option<String>,
}

impl Database {
    /// The companies in the database, if one was given, and in `folder`.
    fn site(&self, folder: Option<&Path>) -> Result<Site> {
        Site::new(folder, self.address())
    }

    fn address(&self) -> Option<&str> {
        self.store.as_deref().filter(|address| !address.is_empty())
    }

    #[cfg(feature = "temporal")]
    pub fn required(&self) -> Result<&str> {
        self.address().ok_or_else(|| app::Error::Refused("workers share a database: name it with --store".into()))
    }
}

/// A company's folder.
#[derive(Args)]
pub struct Folder {
    /// The company's folder; with --store, its id will do
    #[arg(value_name = "DIR")]
    path: PathBuf,
    #[command(flatten)]
    database: Database,
}

impl Folder {
    fn home(&self) -> Result<Home> {
        self.database.site(None)?.at(&self.path)
    }

    /// The company as it was at its last close.
    fn open(&self) -> Result<Company> {
        self.home()?.open()
    }

    /// The company with the files that its folder holds now.
    fn import(&self, terminal: &Terminal) -> Result<Company> {
        let home = self.home()?;
        let company = home.import(&|stage| terminal.stage(stage))?;
        if self.database.address().is_some() && company.periods().is_empty() {
            terminal.warn(format_args!("{} is a new company in this database.", home.id));
        }
        Ok(company)
    }

    /// As it is typed in a command.
    fn typed(&self) -> String {
        let from_environment = std::env::var("TIEOUT_STORE").ok();
        let given = self.database.address().filter(|address| Some(*address) != from_environment.as_deref());
        let store = given.and_then(Site::shown).map(|address| format!(" --store {}", quoted(&address)));
        quoted(&self.path.display().to_string()) + &store.unwrap_or_default()
    }
}

/// As one word in a shell.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "/\\._-:@".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', "'\\''")) }
}

#[derive(Args)]
pub struct Month {
    /// The month, such as 2026-03 [default: the one closed last]
    #[arg(long)]
    period: Option<Period>,
}

#[derive(Args)]
pub struct Person {
    /// Who decides
    #[arg(long = "as", value_name = "NAME", env = "TIEOUT_AS")]
    name: String,
}

/// How to read files that stand alone, where they are ambiguous.
#[derive(Args)]
pub struct Reading {
    /// The order of day and month, where the dates do not show it
    #[arg(long)]
    dates: Option<Dates>,
    /// The decimal mark, where the numbers do not show it
    #[arg(long, value_name = "point|comma", value_parser = by_name::<DecimalMark>)]
    decimal: Option<DecimalMark>,
    /// The sign of money out, in a statement with one column of amounts
    #[arg(long, value_name = "positive|negative", value_parser = by_name::<Sign>)]
    money_out: Option<Sign>,
    /// The worksheet, where several hold tables
    #[arg(long, value_name = "NAME")]
    sheet: Option<Text>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dates {
    Dmy,
    Mdy,
    Ymd,
}

impl Reading {
    fn layout(&self) -> Layout {
        let dates = self.dates.map(|dates| match dates {
            Dates::Dmy => DateOrder::Dmy,
            Dates::Mdy => DateOrder::Mdy,
            Dates::Ymd => DateOrder::Ymd,
        });
        Layout {
            dates,
            decimal: self.decimal,
            money_out: self.money_out,
            sheet: self.sheet.clone(),
            ..Layout::default()
        }
    }
}

/// Reads an option's value by the name that it has in `tieout.toml`.
fn by_name<T: serde::de::DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}
