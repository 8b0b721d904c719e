//! `tieout code`, `answer`, `state` and `withdraw`

use std::path::PathBuf;

use app::{File, Result};
use books::policy::{Ruling, RulingKind, Scope};
use books::{Currency, Date, Decimal, Settings, Text};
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
    /// The files' currency, which matters if it does not have two decimals
    #[arg(long, value_name = "CODE")]
    currency: Option<Currency>,
    #[command(flatten)]
    pub reading: Reading,
}

fn share(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..1.0).contains(share)).ok_or("give a share below 1, such as 0.01 for 1%")
}

impl Standalone {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings { currency: self.currency.unwrap_or_default(), ..Settings::default() };
        settings.policy.max_error = self.max_error.unwrap_or(settings.policy.max_error);
        settings
    }

    pub fn is_given(&self) -> bool {
        self.max_error.is_some() || self.currency.is_some() || self.reading.dates.is_some()
    }
}

/// Mine the coding policy from posted lines and code some bills, with no set-up and nothing stored
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout code posted-2025.csv march-bills.csv")]
pub struct Code {
    /// Past bill lines with their accounts, or a ledger
    history: PathBuf,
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
        terminal.print(&result, || show::codings(&result))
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
    #[arg(long)]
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

/// State a coding rule or a threshold outright
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout state books 6100 --vendor \"Acme Ltd\" --up-to 2000 --as Ada\n  \
    tieout state books 1500 --threshold 5000 --as Ada")]
pub struct State {
    #[command(flatten)]
    folder: Folder,
    /// The account's code or name
    account: Text,
    #[arg(long)]
    vendor: Option<Text>,
    #[arg(long)]
    entity: Option<Text>,
    #[arg(long)]
    department: Option<Text>,
    /// Words that must all be in the description
    #[arg(long)]
    words: Option<Text>,
    /// The least amount
    #[arg(long, value_name = "AMOUNT")]
    from: Option<Decimal>,
    /// The largest amount
    #[arg(long, value_name = "AMOUNT")]
    up_to: Option<Decimal>,
    /// The first bill date
    #[arg(long, value_name = "DATE")]
    since: Option<Date>,
    /// Where bills split by amount, the account starts at this one
    #[arg(long, value_name = "AMOUNT", conflicts_with_all = ["entity", "department", "words", "from", "up_to"])]
    threshold: Option<Decimal>,
    #[command(flatten)]
    person: Person,
}

impl State {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let [vendor, entity, department, words] =
            [self.vendor, self.entity, self.department, self.words].map(|text| text.unwrap_or_default().trim().into());
        let scope = Scope {
            vendor,
            entity,
            department,
            words,
            from: self.threshold.or(self.from),
            up_to: self.up_to,
            since: self.since,
        };
        let kind = if self.threshold.is_some() { RulingKind::Threshold } else { RulingKind::Rule };
        let mut company = self.folder.open()?;
        let period = company.period(None)?;
        let ruling = company.state(&self.person.name, &Ruling::new(kind, scope, &self.account, period))?;
        let context = company.context(period)?;
        let version = context.decisions.coding.version();
        terminal.print(&json!({ "ruling": ruling, "version": version }), || {
            format!("Version {version} of the policy: {}", sentence(context.books, &ruling.scope, &ruling.account))
        })
    }
}

/// Take back the answer or the stated rule that made a version of the coding policy
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout withdraw books 3 --as Ada")]
pub struct Withdraw {
    #[command(flatten)]
    folder: Folder,
    #[arg(value_name = "VERSION")]
    number: u32,
    #[command(flatten)]
    person: Person,
}

impl Withdraw {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let mut company = self.folder.open()?;
        company.withdraw(&self.person.name, self.number)?;
        let version = company.decisions().coding.version();
        terminal.print(&json!({ "withdrawn": self.number, "version": version }), || {
            format!("Version {version} of the policy leaves out the rule of version {}.", self.number)
        })
    }
}
