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
pub mod help;
mod inbox;
mod init;
mod inspect;
mod matching;
mod models;
mod people;
mod policy;
mod reconcile;
mod rules;
mod serve;
mod sign_off;
mod transfer;

use std::path::{Path, PathBuf};

use app::{Company, Home, Result, Site};
use books::settings::{DateOrder, DecimalMark, Layout, Sign};
use books::{Currency, ItemId, Period, Text};
use clap::{Args, Subcommand};

pub use self::demo::write;
use crate::Terminal;

/// Lists each command once, under its heading in `--help`. A noun shows something, and changes nothing.
macro_rules! commands {
    ($($heading:literal { $($(#[$only:meta])? $name:ident($arguments:ty),)+ })+) => {
        #[derive(Subcommand)]
        pub enum Command {
            $($($(#[$only])? $name($arguments),)+)+
        }

        const GROUPS: &[(&str, &[&str])] = &[$(($heading, &[$(stringify!($name)),+])),+];

        impl Command {
            pub fn run(self, terminal: &Terminal) -> Result<()> {
                match self {
                    $($($(#[$only])? Self::$name(command) => command.run(terminal),)+)+
                }
            }
        }
    };
}

commands! {
    "With no set-up" {
        Demo(demo::Demo),
        Reconcile(reconcile::Reconcile),
        Code(coding::Code),
        Inspect(inspect::Inspect),
    }
    "Closing a month" {
        Init(init::Init),
        Close(close::Close),
        Serve(serve::Serve),
        Export(export::Export),
        Status(sign_off::Status),
        SignOff(sign_off::SignOff),
        Reopen(sign_off::Reopen),
        Package(sign_off::Package),
    }
    "Deciding items" {
        Inbox(inbox::Inbox),
        Show(inbox::Show),
        Approve(decide::Approve),
        Reject(decide::Reject),
        Edit(decide::EditDraft),
        Undo(decide::Undo),
        Match(matching::Match),
        Unmatch(matching::Unmatch),
        Answer(coding::Answer),
        Comment(people::Comment),
        Assign(people::Assign),
    }
    "Rules and the coding policy" {
        Rules(rules::Rules),
        Policy(policy::Policy),
        Backtest(policy::Backtest),
        AddRule(rules::AddRule),
        Retire(rules::Retire),
    }
    "People and the audit trail" {
        People(people::People),
        Grant(people::Grant),
        Revoke(people::Revoke),
        Log(audit::Log),
        Verify(audit::Verify),
    }
    "Models" {
        Suggestions(models::Suggestions),
        Accept(models::Accept),
        Trace(models::Trace),
        Eval(eval::Eval),
    }
    "Accounting systems" {
        Connect(Box<erp::Connect>),
        Disconnect(erp::Disconnect),
        Pull(erp::Pull),
        Post(erp::Post),
    }
    "Many companies" {
        Companies(companies::Table),
        CloseAll(companies::CloseAll),
        #[cfg(feature = "temporal")]
        Worker(crate::worker::Worker),
        Backup(transfer::Backup),
        Restore(transfer::Restore),
        Move(transfer::Move),
    }
    "Your shell" {
        Completions(completions::Completions),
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
        self.existing()?.open()
    }

    /// The same, with what has changed in its folder since.
    fn current(&self) -> Result<Company> {
        self.existing()?.current()
    }

    fn existing(&self) -> Result<Home> {
        if self.database.address().is_none() {
            std::fs::read_dir(&self.path).map_err(app::Error::io(&self.path))?;
        }
        self.home()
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
    #[arg(long, value_name = "MONTH")]
    period: Option<Period>,
}

/// For a command that should not guess which month is meant.
#[derive(Args)]
pub struct NamedMonth {
    /// The month, such as 2026-03
    #[arg(long, value_name = "MONTH")]
    period: Period,
}

/// A mistyped id is refused input, like an unknown one, and not wrong usage.
fn id(item: &str) -> Result<ItemId> {
    item.parse().map_err(app::Error::Refused)
}

fn ids(items: &[String]) -> Result<Vec<ItemId>> {
    items.iter().map(|item| id(item)).collect()
}

#[derive(Args)]
pub struct Person {
    /// Who does this, for the log
    #[arg(long = "as", value_name = "NAME", env = "TIEOUT_AS")]
    name: String,
}

const AMBIGUOUS: &str = "Where a file is ambiguous";

/// How to read files that stand alone, where they are ambiguous.
#[derive(Args)]
pub struct Reading {
    /// The currency of amounts that name none, which matters if it does not have two decimals
    #[arg(long, help_heading = AMBIGUOUS, value_name = "CODE")]
    currency: Option<Currency>,
    /// The order of day and month, where the dates do not show it
    #[arg(long, help_heading = AMBIGUOUS, value_name = "dmy|mdy|ymd", value_parser = by_name::<DateOrder>)]
    dates: Option<DateOrder>,
    /// The decimal mark, where the numbers do not show it
    #[arg(long, help_heading = AMBIGUOUS, value_name = "point|comma", value_parser = by_name::<DecimalMark>)]
    decimal: Option<DecimalMark>,
    /// The sign of money out, in a statement with one column of amounts
    #[arg(long, help_heading = AMBIGUOUS, value_name = "positive|negative", value_parser = by_name::<Sign>)]
    money_out: Option<Sign>,
    /// The worksheet, where several hold tables
    #[arg(long, help_heading = AMBIGUOUS, value_name = "NAME")]
    sheet: Option<Text>,
}

impl Reading {
    fn currency(&self) -> Currency {
        self.currency.unwrap_or_default()
    }

    fn layout(&self) -> Layout {
        let Self { dates, decimal, money_out, .. } = *self;
        Layout { dates, decimal, money_out, sheet: self.sheet.clone(), ..Layout::default() }
    }

    fn is_given(&self) -> bool {
        let Self { currency, dates, decimal, money_out, sheet } = self;
        currency.is_some() || dates.is_some() || decimal.is_some() || money_out.is_some() || sheet.is_some()
    }
}

/// Reads an option's value by the name that it has in `tieout.toml`.
fn by_name<T: serde::de::DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}
