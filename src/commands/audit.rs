//! `tieout log` and `tieout verify`

use serde_json::json;

use super::Folder;
use crate::{Terminal, show};

/// Show every action of the engine and of people, oldest first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout log books")]
pub struct Log {
    #[command(flatten)]
    folder: Folder,
}

impl Log {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let company = self.folder.open()?;
        terminal.print(&json!({ "events": company.log() }), || {
            let rows = company
                .log()
                .iter()
                .map(|it| [it.number.to_string(), it.at.clone(), it.actor.to_string(), it.event.to_string()]);
            show::table("rlll", rows)
        })
    }
}

/// Check a company's log and stored files, or a close package
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tieout verify books --checkpoint march/checkpoint.json\n  tieout verify march --key HEX"
)]
#[command(mut_arg("path", |path| path.value_name("PATH").help("A company's folder, or a package's")))]
pub struct Verify {
    #[command(flatten)]
    folder: Folder,
    /// A checkpoint that was kept elsewhere. The company's log must still begin with what it signed
    #[arg(long, value_name = "FILE", conflicts_with = "key")]
    checkpoint: Option<std::path::PathBuf>,
    /// The public key that must have signed the package
    #[arg(long, value_name = "HEX")]
    key: Option<String>,
}

impl Verify {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        if app::is_package(&self.folder.path) && self.checkpoint.is_none() || self.key.is_some() {
            return self.package(terminal);
        }
        let company = self.folder.open()?;
        let mut verified = company.verify()?;
        if let Some(path) = &self.checkpoint {
            verified.uncovered = company.events_after(&app::read_checkpoint(path)?)?;
        }
        terminal.print(&verified, || {
            let (events, files) = (show::count(verified.events, "event"), show::count(verified.files, "stored file"));
            let which =
                if self.checkpoint.is_some() { "This checkpoint does not cover" } else { "No checkpoint covers" };
            let rest = format!(" {which} the last {}.", show::count(verified.uncovered, "event"));
            format!("Intact: {events} in one chain, and {files}.{}", if verified.uncovered > 0 { &rest } else { "" })
        })
    }

    fn package(&self, terminal: &Terminal) -> app::Result<()> {
        let verified = app::verify_package(&self.folder.path)?;
        let signed = verified.checkpoint.as_ref();
        if self.key.as_ref().is_some_and(|key| signed.is_none_or(|it| !it.key.eq_ignore_ascii_case(key.trim()))) {
            return Err(app::Error::Refused("the package is not signed with that key".into()));
        }
        terminal.print(&verified, || {
            let state = signed.map_or("It is a draft, which nobody has signed.".into(), |it| {
                format!("Signed off by {} at {} with the key\n  {}", it.signed_by, it.signed_at, it.key)
            });
            format!("{}\n{state}", proved(&verified))
        })
    }
}

fn proved(it: &app::VerifiedPackage) -> String {
    let (accounts, statements) = (show::count(it.accounts, "account"), show::count(it.statements, "statement"));
    let lines = it.accounted.cash_lines.map_or("the package does not say where the other lines went".into(), |lines| {
        format!("{} accounted for once each", show::count(lines, "bank and cash line"))
    });
    let again = match it.differences.len() {
        0 => "Running the close again gives the same result.".into(),
        count => format!(
            "Running the close again differs in {}, such as {}.\nThis is another version than the one that made the \
             package, {}. Verify with that one to compare.",
            show::count(count, "place"),
            it.differences[0],
            it.version
        ),
    };
    format!(
        "Intact: {} for {}. The source files give the sums of {accounts} and {statements}.\nProved from them: {}; {lines}.\n{again}",
        show::count(it.files, "file"),
        it.period,
        show::count(it.accounted.matches, "match"),
    )
}
