//! `tieout code` and `answer`

use std::path::PathBuf;

use app::{File, Result};
use books::{Date, Settings, Text};
use engine::coding::{Reply, sentence};
use serde_json::json;

use super::{Folder, Month, Person, Reading};
use crate::{Terminal, show};

/// How to read and judge a history file that stands alone.
#[derive(clap::Args)]
pub struct Standalone {
    /// The share of wrong codings to accept in the replay of past months [default: 0.01]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    max_error: Option<f64>,
    #[command(flatten)]
    pub reading: Reading,
}

fn share(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..1.0).contains(share)).ok_or("give a share below 1, such as 0.01 for 1%")
}

impl Standalone {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings { currency: self.reading.currency(), ..Settings::default() };
        settings.policy.max_error = self.max_error.unwrap_or(settings.policy.max_error);
        settings
    }

    pub fn is_given(&self) -> bool {
        self.max_error.is_some() || self.reading.is_given()
    }
}

/// Mine the coding policy from posted lines and code some bills, with no set-up and nothing stored
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout code posted-2025.csv march-bills.csv")]
pub struct Code {
    /// Past bill lines with their accounts, or a ledger
    history: PathBuf,
    /// The bill lines to code
    bills: PathBuf,
    #[command(flatten)]
    files: Standalone,
}

impl Code {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        terminal.stage("Mining the policy");
        let (history, bills) = (File::at(&self.history)?, File::at(&self.bills)?);
        let coded = app::code(&history, &bills, &self.files.settings(), &self.files.reading.layout())?;
        let result = coded.result();
        terminal.print_close(&result, &(), || show::codings(&result))
    }
}

/// Answer a coding question, or correct a coded line. The policy learns from it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout answer books 7KQ2M9XD 6100 --as Ada\n  \
    tieout answer books BILL-17:2 --service 2026-03-15 2026-04-14 --as Ada")]
pub struct Answer {
    #[command(flatten)]
    folder: Folder,
    /// The question's id, a bill's id, or BILL:LINE
    question: Text,
    /// The account's code or name
    account: Option<Text>,
    /// The department that the cost belongs to
    #[arg(long, value_name = "NAME")]
    department: Option<Text>,
    /// The first and last day that the bill covers
    #[arg(long, num_args = 2, value_names = ["FIRST", "LAST"])]
    service: Vec<Date>,
    /// Settle these lines and leave the policy as it is
    #[arg(long)]
    this_bill_only: bool,
    #[command(flatten)]
    month: Month,
    #[command(flatten)]
    person: Person,
}

impl Answer {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let Self { question: about, account, department, this_bill_only, .. } = self;
        let service = self.service.first().copied().zip(self.service.last().copied());
        let mut company = self.folder.open()?;
        let reply = Reply { about, account, department, service, this_bill_only };
        let answer = company.answer(&self.person.name, self.month.period, &reply)?;
        let context = company.context(company.period(self.month.period)?)?;
        let version = context.decisions.coding.version();
        terminal.print(&json!({ "answer": answer, "version": version }), || {
            let taught = match &answer.lesson {
                Some(it) => format!(
                    "Version {version} of the policy has this, and amounts near it: {}",
                    sentence(context.books, &it.scope, &it.account)
                ),
                None if this_bill_only || reply.account.is_none() => "The policy is unchanged.".into(),
                None => "Nothing on the vendor's bills decides the account, so the next one will ask too.".into(),
            };
            format!("Settled {}. {taught}", show::count(answer.lines.len(), "line"))
        })
    }
}
