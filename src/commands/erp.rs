//! `tieout connect`, `disconnect`, `pull` and `post`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use app::Error;
use app::erp::{Action, Addresses, Connecting, Plan, Registration};
use books::Period;
use books::erp::System;
use serde_json::json;

use super::{Folder, Person, ids};
use crate::{Terminal, show};

/// Authorise tieout to read from and post to QuickBooks Online, Xero or NetSuite
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tieout connect books xero --client-id ID --redirect-uri http://localhost/back --as Ada
  tieout connect books --finish 'http://localhost/back?code=...' --as Ada
  tieout connect books netsuite --client-id ID --account-id 123_SB1 --certificate-id ID --private-key key.pem --as Ada")]
pub struct Connect {
    #[command(flatten)]
    folder: Folder,
    /// quickbooks, xero or netsuite
    #[arg(required_unless_present = "finish", requires = "client_id")]
    system: Option<System>,
    #[command(flatten)]
    person: Person,
    /// The client id of your app in the system. Its secret goes in TIEOUT_CLIENT_SECRET
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// The redirect URI that the app is registered with
    #[arg(long, value_name = "URL")]
    redirect_uri: Option<String>,
    /// The organisation or subsidiary, by name or id, where there are several
    #[arg(long, value_name = "NAME")]
    organisation: Option<String>,
    /// QuickBooks: use the sandbox
    #[arg(long)]
    sandbox: bool,
    /// Xero: ask for the ledger too, if Xero has approved your app for it
    #[arg(long)]
    journals: bool,
    /// NetSuite: the account id
    #[arg(long, value_name = "ID")]
    account_id: Option<String>,
    /// NetSuite: the id of the certificate
    #[arg(long, value_name = "ID")]
    certificate_id: Option<String>,
    /// NetSuite: the certificate's private key, as PEM
    #[arg(long, value_name = "FILE")]
    private_key: Option<PathBuf>,
    /// Another address for the API
    #[arg(long, value_name = "URL")]
    api_url: Option<String>,
    /// Another address for tokens
    #[arg(long, value_name = "URL")]
    token_url: Option<String>,
    /// Another address for the consent page
    #[arg(long, value_name = "URL")]
    consent_url: Option<String>,
    /// Finish with the address that the consent page sent the browser to
    #[arg(long, value_name = "URL", conflicts_with = "system")]
    finish: Option<String>,
}

impl Connect {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (mut company, person) = (self.folder.home()?.start()?, &self.person.name);
        let connecting = match self.system {
            Some(system) => company.connect(person, self.registration(system)?)?,
            None => Connecting::Connected(company.finish_connecting(person, &self.finish.unwrap_or_default())?),
        };
        match connecting {
            Connecting::Consent(url) => terminal.print(&json!({ "consent_url": url }), || {
                let next = format!("tieout connect {} --as NAME --finish 'ADDRESS'", self.folder.typed());
                format!("Open this page and agree:\n  {url}\nThen copy the address that it sends you to, even if that page does not load:\n  {next}")
            }),
            Connecting::Connected(remote) => terminal.print(&json!({ "connected": remote }), || {
                format!("Connected to {} in {}. Next: tieout pull {}", remote.name, remote.system, self.folder.typed())
            }),
        }
    }

    fn registration(&self, system: System) -> app::Result<Registration> {
        let secret = match &self.private_key {
            Some(path) => std::fs::read_to_string(path).map_err(Error::io(path))?,
            None => std::env::var("TIEOUT_CLIENT_SECRET").unwrap_or_default(),
        };
        let text = |option: &Option<String>| option.clone().unwrap_or_default();
        Ok(Registration {
            redirect_uri: text(&self.redirect_uri),
            account: text(&self.account_id),
            certificate_id: text(&self.certificate_id),
            company: text(&self.organisation).into(),
            sandbox: self.sandbox,
            journals: self.journals,
            addresses: Addresses {
                consent: self.consent_url.clone(),
                token: self.token_url.clone(),
                api: self.api_url.clone(),
            },
            ..Registration::new(system, &text(&self.client_id), &secret)
        })
    }
}

/// Delete the accounting system's stored credentials
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout disconnect books --as Ada")]
pub struct Disconnect {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    person: Person,
}

impl Disconnect {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        self.folder.home()?.start()?.disconnect(&self.person.name)?;
        terminal.print(&json!({ "connected": null }), || "The credentials are deleted.")
    }
}

/// Bring the chart, ledger, trial balance, vendors, bills and payments from the ERP into the folder
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout pull books\n  tieout pull books --from 2025-01 --through 2026-03")]
pub struct Pull {
    #[command(flatten)]
    folder: Folder,
    /// The first month [default: as in the last pull, or a year before the last month]
    #[arg(long, value_name = "MONTH")]
    from: Option<Period>,
    /// The last month [default: this one]
    #[arg(long, value_name = "MONTH")]
    through: Option<Period>,
    /// Keep a ledger that does not tie to the trial balance
    #[arg(long)]
    accept_gaps: bool,
}

impl Pull {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let asked = app::erp::Pull { from: self.from, through: self.through, accept_gaps: self.accept_gaps };
        let pulled = self.folder.home()?.start()?.pull(asked, &|stage| terminal.stage(stage))?;
        pulled.notices.iter().for_each(|notice| terminal.warn(notice));
        terminal.print(&pulled, || {
            let ledger = pulled.ledger_lines.map_or(String::new(), |lines| match pulled.gaps.len() {
                0 => format!(" The ledger, {}, ties to the trial balance.", show::count(lines, "line")),
                gaps => format!(" The ledger differs from the trial balance in {}.", show::count(gaps, "place")),
            });
            let files = show::count(pulled.files.len(), "file");
            format!("Pulled {} to {} from {} into {files}.{ledger}", pulled.from, pulled.through, pulled.remote.name)
        })
    }
}

/// Show the approved entries that the ERP lacks, and send them once you confirm
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout post books --as Ada\n  tieout post books --confirm CODE --as Ada")]
pub struct Post {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    person: Person,
    /// Send exactly what was shown under this code
    #[arg(long, value_name = "CODE")]
    confirm: Option<String>,
    /// Do not hold these items back for a look-alike or an earlier export
    #[arg(long, value_name = "ITEM", num_args = 1..)]
    anyway: Vec<String>,
}

impl Post {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (anyway, mut company) = (ids(&self.anyway)?, self.folder.import(terminal)?);
        let digest = match self.confirm {
            Some(digest) => digest,
            None => {
                let plan = company.plan_posting(&anyway)?;
                let count = plan.entries.iter().filter(|it| it.action == Action::Send).count();
                let what = format!("{} to {} in {}", show::count(count, "entry"), plan.remote.name, plan.remote.system);
                if count == 0 || !std::io::stdin().is_terminal() {
                    let next = format!("To send {what}, run this again with --confirm {}", plan.digest);
                    return terminal
                        .print(&plan, || listing(&plan) + if count == 0 { "Nothing to send." } else { &next });
                }
                terminal.warn(format_args!("{}Send {what}? Type yes to send.", listing(&plan)));
                let mut answer = String::new();
                std::io::stdin().read_line(&mut answer).map_err(Error::io(Path::new("standard input")))?;
                if !answer.trim().eq_ignore_ascii_case("yes") {
                    return terminal.print(&plan, || "Nothing was sent.");
                }
                plan.digest
            }
        };
        let done = company.post(&self.person.name, &digest, &anyway, &|stage| terminal.stage(stage))?;
        terminal
            .print(&done, || format!("{}Next: tieout pull {}, and close again.", listing(&done), self.folder.typed()))
    }
}

fn listing(plan: &Plan) -> String {
    let entries = plan.entries.iter().map(|it| {
        let action = match &it.action {
            Action::Send => "To send.".into(),
            Action::Posted { id } => format!("In {} as {id}.", plan.remote.system),
            Action::Held { reason } if reason.ends_with("anyway") => {
                format!("Held: {reason}, with --anyway {}.", it.marker.item)
            }
            Action::Held { reason } => format!("Held: {reason}."),
            Action::ByHand { reason } => format!("Key it by hand, with {} in its reference: {reason}.", it.marker),
        };
        let lines = it.entry.lines.iter().map(|line| [line.account.to_string(), line.amount.to_string()]);
        format!(
            "{}  {}  {}\n{}  {action}\n\n",
            it.marker,
            it.entry.period.last_day(),
            it.memo,
            show::table("lr", lines)
        )
    });
    entries.collect()
}
