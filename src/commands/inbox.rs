//! `tieout inbox` and `tieout show`

use std::collections::BTreeSet;

use books::ItemId;
use engine::{Record, Status};
use serde_json::json;

use super::{Folder, Month};
use crate::{Terminal, show};

/// List what needs a person, the most money first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout inbox books\n  tieout inbox books --all --kind bank_fee")]
pub struct Inbox {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    month: Month,
    /// Also list timing items and what is decided
    #[arg(long)]
    all: bool,
    /// Only items of this kind, such as bank_fee
    #[arg(long)]
    kind: Option<String>,
}

impl Inbox {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.open()?;
        let close = company.result(company.period(self.month.period)?)?;
        let wanted = close.items.iter().filter(|item| self.all || item.status == Status::Review);
        let kinds: BTreeSet<_> = wanted.clone().map(|item| item.finding.kind).collect();
        let items: Vec<_> =
            wanted.filter(|item| self.kind.as_ref().is_none_or(|kind| kind == item.finding.kind)).collect();
        let views: Vec<_> = items.iter().map(|item| close.view(item)).collect();
        terminal.print(&json!({ "period": close.context.period, "items": views }), || match items.as_slice() {
            [] if !kinds.is_empty() => {
                format!(
                    "None of that kind in {}. There are: {}.",
                    close.context.period,
                    Vec::from_iter(kinds).join(", ")
                )
            }
            [] => format!("Nothing to list in {}.", close.context.period),
            items => format!("{}\n{}", show::items(items), show::next_steps(&close, &self.folder.typed())),
        })
    }
}

/// Show an item with its evidence and its entry, or why a bank or ledger line is matched
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout show books 7KQ2M9XD\n  tieout show books B17")]
pub struct Show {
    #[command(flatten)]
    folder: Folder,
    /// An item's id, or a line's
    id: String,
    #[command(flatten)]
    month: Month,
}

impl Show {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.open()?;
        let as_item = self.id.parse::<ItemId>().ok();
        let period = as_item.and_then(|id| company.period_of(self.month.period, id).ok());
        let close = company.result(period.map_or_else(|| company.period(self.month.period), Ok)?)?;
        let books = close.context.books;
        let rows = |records: &[Record]| records.iter().map(|record| books.row(*record)).collect::<Vec<_>>();
        let names_it = |item: &&engine::Item| item.finding.records.iter().any(|record| books.name(*record) == self.id);
        if let Some(item) = as_item.and_then(|id| close.item(id)).or_else(|| close.items.iter().find(names_it)) {
            let mut value = json!(close.view(item));
            value["rows"] = json!(rows(&[item.finding.records.as_slice(), &item.finding.supporting].concat()));
            let dossier = close.dossier(item.finding);
            value["dossier"] = json!(dossier);
            let found = close.context.found(item.finding).map(|found| show::investigation(&close, &found));
            return terminal
                .print(&value, || show::item(&close, item) + &found.unwrap_or_default() + &show::dossier(&dossier));
        }
        let line = books
            .cash_line_named(&self.id)
            .map_err(|why| app::Error::Refused(format!("there is no such item, and {why}")))?;
        let unmatched =
            || app::Error::Refused(format!("{} is in no match or item of {}", self.id, close.context.period));
        let made = close.analysis.bank.holding(line.0).ok_or_else(unmatched)?;
        let rows = rows(&made.records().collect::<Vec<_>>());
        let mut value = made.json(books);
        value["rows"] = json!(rows);
        terminal.print(&value, || format!("Matched: {}.\n\n{}", made.why(books), show::rows(&rows)))
    }
}
