//! `tieout suggestions`, `tieout accept` and `tieout trace`

use serde_json::json;

use super::{Folder, Month, Person, id, ids};
use crate::{Terminal, show};

/// List what models suggest: matches, coding rules and contradictions in the notes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout suggestions books")]
pub struct Suggestions {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    month: Month,
}

impl Suggestions {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.open()?;
        let period = company.period(self.month.period)?;
        let (picks, rules) = (company.picks(period)?, company.proposed_rules(period));
        let close = company.result(period)?;
        let reading = close.context.decisions.inquiries.readings.get(&period);
        let contradictions = reading.map_or(&[][..], |it| &it.contradictions);
        let value = json!({ "picks": picks, "rules": rules, "contradictions": contradictions });
        terminal.print(&value, || show::suggestions(&close, &picks, &rules, contradictions))
    }
}

/// Approve what a model suggested
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout accept books 7KQ2M9XD --as Ada\n  tieout accept books --picks --as Ada")]
#[command(group(clap::ArgGroup::new("what").required(true).args(["items", "picks", "rule"])))]
pub struct Accept {
    #[command(flatten)]
    folder: Folder,
    /// Items to approve as their investigations advise
    #[arg(value_name = "ITEM")]
    items: Vec<String>,
    /// Every match that `tieout suggestions` lists
    #[arg(long)]
    picks: bool,
    /// A proposed coding rule, by the id that `tieout suggestions` shows
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    #[command(flatten)]
    month: Month,
    #[command(flatten)]
    person: Person,
}

impl Accept {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.open()?;
        let period = company.period(self.month.period)?;
        if let Some(id) = &self.rule {
            return terminal.print(&company.accept_rule(&self.person.name, period, id)?, || "The rule is in force.");
        }
        let items = if self.picks { company.picks(period)? } else { ids(&self.items)? };
        let decided = company.accept(&self.person.name, self.month.period, &items)?;
        terminal.print(&json!({ "decided": decided }), || match decided.as_slice() {
            [] => "No match is suggested.".into(),
            _ => show::table("ll", decided.iter().map(|it| [it.item.to_string(), it.outcome.clone()])),
        })
    }
}

/// List the calls to models, with their latency, tokens and cost
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout trace books\n  tieout trace books 7KQ2M9XD --text")]
pub struct Trace {
    #[command(flatten)]
    folder: Folder,
    /// Only the calls about this item
    item: Option<String>,
    /// Also print the exact text sent and received
    #[arg(long)]
    text: bool,
    #[command(flatten)]
    month: Month,
}

impl Trace {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let company = self.folder.open()?;
        let calls =
            company.transcripts(company.period(self.month.period)?, self.item.as_deref().map(id).transpose()?)?;
        let line = |it: &app::Transcript| match self.text {
            true => format!("{}\nSent: {}\nReceived: {}\n\n", it.call, it.request, it.reply),
            false => format!("{}\n", it.call),
        };
        terminal.print(&json!({ "calls": calls }), || {
            if calls.is_empty() { "No model was called.".into() } else { calls.iter().map(line).collect::<String>() }
        })
    }
}
