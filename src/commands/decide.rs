//! `tieout approve`, `reject`, `edit` and `undo`

use app::{Company, Decided, Edit};
use books::{Decimal, Text};
use serde_json::json;

use super::{Folder, Month, Person, id, ids};
use crate::{Terminal, show};

/// What these verbs share.
#[derive(clap::Args)]
struct Decision {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    person: Person,
    #[command(flatten)]
    month: Month,
    /// A reason, for the log
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    note: String,
}

impl Decision {
    fn report(&self, company: &mut Company, decided: &[Decided], terminal: &Terminal) -> app::Result<()> {
        let close = company.result(company.period(decided.first().map(|it| it.period).or(self.month.period))?)?;
        terminal.print(&json!({ "decided": decided, "statements": close.statements }), || {
            let lines: String = decided.iter().map(|it| format!("{} {}\n", it.item, it.outcome)).collect();
            format!("{lines}\n{}\n{}", show::differences(&close), show::next_steps(&close, &self.folder.typed()))
        })
    }
}

/// Approve items, with their drafts or with an entry of your own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tieout approve books 7KQ2M9XD 3F8A01ZC --as Ada
  tieout approve books --all --as Ada
  tieout approve books 7KQ2M9XD --account 6410 --remember --as Ada
  tieout approve books 7KQ2M9XD --line 6410=20.00 --line 2200=5.00 --line 1000=-25.00 --as Ada")]
pub struct Approve {
    #[command(flatten)]
    decision: Decision,
    /// Items, by the ids that `tieout inbox` shows
    #[arg(value_name = "ITEM", required_unless_present = "all")]
    items: Vec<String>,
    /// Every draft that has no warning
    #[arg(long, conflicts_with_all = ["items", "account", "line", "remember", "candidate"])]
    all: bool,
    #[command(flatten)]
    entry: Option<OwnEntry>,
    /// Which of a possible match's candidates [default: the first]
    #[arg(long, value_name = "N")]
    candidate: Option<usize>,
    /// Make a rule that resolves the same thing next time
    #[arg(long)]
    remember: bool,
    /// The largest amount that the rule covers [default: this item's]
    #[arg(long, value_name = "AMOUNT", requires = "remember")]
    cap: Option<Decimal>,
    /// Show what the rule would have done in the months closed so far, and decide nothing
    #[arg(long, requires = "remember")]
    preview: bool,
    /// Refuse if the item is no longer as `--json` showed it under this `seen` hash
    #[arg(long, value_name = "HASH", conflicts_with = "all")]
    seen: Option<Text>,
    /// Approve alone where the team has no second person. The reason is recorded
    #[arg(long = "override", value_name = "REASON", conflicts_with = "all")]
    alone: Option<String>,
}

/// What goes in place of the draft.
#[derive(clap::Args)]
#[group(multiple = false)]
struct OwnEntry {
    /// Post against this account instead of the draft's
    #[arg(long, value_name = "CODE")]
    account: Option<Text>,
    /// One line of your own entry; a debit is positive
    #[arg(long, value_name = "CODE=AMOUNT", value_parser = entry_line)]
    line: Vec<(Text, Decimal)>,
}

impl OwnEntry {
    fn edit(self) -> Edit {
        self.account.map_or(Edit::Lines(self.line), Edit::Account)
    }
}

fn entry_line(text: &str) -> Result<(Text, Decimal), String> {
    let parsed = text.rsplit_once('=').and_then(|(account, amount)| Some((account.into(), amount.parse().ok()?)));
    parsed.ok_or_else(|| "write a line as 6410=25.00".into())
}

impl Approve {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let Decision { folder, person, month, note } = &self.decision;
        let mut company = folder.open()?;
        let items = if self.all { company.staged(month.period)? } else { ids(&self.items)? };
        let approve = app::Approve {
            edit: self.entry.map(OwnEntry::edit),
            candidate: self.candidate,
            remember: self.remember.then_some(self.cap),
            note: note.clone(),
            seen: items.iter().filter_map(|item| Some((*item, self.seen.clone()?))).collect(),
            alone: self.alone,
        };
        if let (true, [item, ..]) = (self.preview, items.as_slice()) {
            let preview = company.preview_rule(month.period, *item, &approve)?;
            return terminal.print(&preview, || previewed(&preview));
        }
        let decided = company.approve(&person.name, month.period, &items, &approve)?;
        self.decision.report(&mut company, &decided, terminal)
    }
}

fn previewed(preview: &app::RulePreview) -> String {
    let rows = preview.items.iter().map(|it| {
        let effect = if it.would_resolve { "would have been resolved" } else { "would still have asked" };
        let warning = if it.decided_otherwise { "a person decided otherwise" } else { "" };
        [it.item.to_string(), it.date.to_string(), it.amount.to_string(), effect.into(), warning.into()]
    });
    let like = show::count(preview.items.len(), "other item");
    format!("This would be {}.\n{like} of that kind and wording so far.\n{}", preview.rule, show::table("llrll", rows))
}

/// Change a draft, for someone else to approve
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout edit books 7KQ2M9XD --account 6410 --as Ada")]
#[command(mut_group("OwnEntry", |group| group.required(true)))]
pub struct EditDraft {
    #[command(flatten)]
    decision: Decision,
    /// The item's id
    item: String,
    #[command(flatten)]
    entry: OwnEntry,
}

impl EditDraft {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let Decision { folder, person, month, note } = &self.decision;
        let (mut company, edit) = (folder.open()?, self.entry.edit());
        let decided = company.edit(&person.name, month.period, id(&self.item)?, &edit, note)?;
        self.decision.report(&mut company, &decided, terminal)
    }
}

/// Reject items' drafts, or decline possible matches for good
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout reject books 7KQ2M9XD --note 'Disputed with the bank' --as Ada")]
pub struct Reject {
    #[command(flatten)]
    decision: Decision,
    /// Items, by the ids that `tieout inbox` shows
    #[arg(value_name = "ITEM", required = true)]
    items: Vec<String>,
}

impl Reject {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let Decision { folder, person, month, note } = &self.decision;
        let mut company = folder.open()?;
        let decided = company.reject(&person.name, month.period, &ids(&self.items)?, note)?;
        self.decision.report(&mut company, &decided, terminal)
    }
}

/// Open items again. An entry that reached the ledger is reversed by the next export
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout undo books 7KQ2M9XD --as Ada")]
pub struct Undo {
    #[command(flatten)]
    decision: Decision,
    /// Items, by the ids that `tieout inbox` shows
    #[arg(value_name = "ITEM", required = true)]
    items: Vec<String>,
}

impl Undo {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let Decision { folder, person, month, note } = &self.decision;
        let mut company = folder.open()?;
        let decided = company.undo(&person.name, month.period, &ids(&self.items)?, note)?;
        self.decision.report(&mut company, &decided, terminal)
    }
}
