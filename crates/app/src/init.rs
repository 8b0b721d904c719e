//! Writes a first `tieout.toml` from what a folder holds.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use books::{Currency, Period, Text};
use engine::Books;
use engine::intake::Placement;
use serde::Serialize;

use crate::error::refuse;
use crate::folder::{self, SETTINGS};
use crate::{Error, Result, load};

#[derive(Debug, Serialize)]
pub struct Survey {
    /// Each cash account with its statements' files.
    pub bank_accounts: BTreeMap<Text, BTreeSet<String>>,
    /// Files whose names put them in no part.
    pub not_read: Vec<String>,
    /// The month of the first statement.
    pub first_period: Option<Period>,
}

pub fn init(folder: &Path) -> Result<Survey> {
    let target = folder.join(SETTINGS);
    if target.exists() {
        refuse!("{} is already there. Edit it, or remove it to start again", target.display());
    }
    let files = folder::read_folder(folder)?;
    let (books, placements) = load::company(&[], &files)?;
    let name = folder.canonicalize().ok().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
    let name = name.unwrap_or_default();
    // Many companies' folders share a name, and a database would take them for one company.
    let seed = format!("{:?} {}", folder.canonicalize(), jiff::Timestamp::now());
    let id = quoted(&format!("{name}-{}", &books::sha256(seed.as_bytes())[..6]));
    let text =
        format!("id = {id}  # names the company in a database: keep it\n{}", settings_text(&name, &books, &placements));
    std::fs::File::create_new(&target)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(Error::io(&target))?;

    let mut bank_accounts: BTreeMap<Text, BTreeSet<String>> = BTreeMap::new();
    for placed in &placements {
        bank_accounts.entry(placed.account.clone()).or_default().insert(books.files[placed.source].0.clone());
    }
    let not_read =
        folder::list(folder)?.into_iter().filter(|path| path != SETTINGS && files.iter().all(|it| it.path != *path));
    let first_period = books.bank.iter().map(|line| Period::of(line.date)).min();
    Ok(Survey { bank_accounts, not_read: not_read.collect(), first_period })
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn settings_text(company: &str, books: &Books, placements: &[Placement]) -> String {
    let currency = match books.currency() {
        Currency::UNSTATED => {
            "# currency = \"USD\"  # the files name none; set it before you add any in another currency".into()
        }
        currency => format!("currency = \"{currency}\""),
    };
    let mut text = format!("company = {}\n{currency}\n", quoted(company));
    for account in &books.cash_accounts {
        text += &format!(
            "\n[[bank]]  # {}\naccount = {}\n",
            books.account_title(&account.code).replace(char::is_control, " "),
            quoted(&account.code)
        );
        let (own, others): (Vec<_>, Vec<_>) = placements.iter().partition(|it| it.account == account.code);
        let paths = |list: &[&Placement]| list.iter().map(|it| books.files[it.source].0.as_str()).collect::<Vec<_>>();
        text += &match (own.iter().find(|it| !it.number.is_empty()), shared_glob(&paths(&own), &paths(&others))) {
            (Some(numbered), _) => format!("number = {}\n", quoted(&numbered.number)),
            (None, Some(glob)) => format!("files = {}\n", quoted(&glob)),
            (None, None) => {
                "# files = \"bank/main-*\"  # without this, each statement is placed by its amounts\n".into()
            }
        };
    }
    text += "\n# Where drafts are posted. These were found by name in the chart of accounts: check them.\n[accounts]\n";
    for (role, account) in books.settings.accounts.clone().each() {
        text += &account.as_ref().map_or(format!("# {role} = \"\"\n"), |code| format!("{role} = {}\n", quoted(code)));
    }
    text + include_str!("defaults.toml")
}

/// A glob that takes `own`, and next month's file too, and none of `others`.
fn shared_glob(own: &[&str], others: &[&str]) -> Option<String> {
    let first = own.first()?;
    let before_date = first.find(|c: char| c.is_ascii_digit()).or(first.rfind('.')).unwrap_or(first.len());
    let starts = (1..=before_date).rev().filter_map(|length| first.get(..length));
    let start = starts.into_iter().find(|start| own.iter().all(|path| path.starts_with(start)))?;
    // A bare folder would also take a second account's files when they come.
    (!start.ends_with('/') && !others.iter().any(|path| path.starts_with(start)))
        .then(|| format!("{}*", globset::escape(start)))
}
