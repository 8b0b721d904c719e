//! `tieout eval`

use std::path::PathBuf;

use app::Error;
use serde_json::json;

use crate::eval::{Marks, evaluate};
use crate::{Terminal, show};

/// Score code alone, and any set-ups of models, on made-up companies against their hidden key
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout eval\n  tieout eval one-model.toml tiered.toml --companies 5")]
pub struct Eval {
    /// Files that each hold a [models] section
    #[arg(value_name = "SETUP")]
    setups: Vec<PathBuf>,
    /// How many companies to make
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    companies: u16,
    /// The first company's seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// How many months of each are closed
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=12))]
    months: u32,
    /// About how many bank lines each month has
    #[arg(long, value_name = "N", default_value_t = 150, value_parser = clap::value_parser!(u32).range(..=2_000_000))]
    lines: u32,
    /// How many months of ledger come before the first statement
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u32).range(2..=36))]
    history: u32,
    /// Only this scenario or group, such as payables/split or bank
    #[arg(long, value_name = "SCENARIO")]
    only: Vec<String>,
    /// List the scenarios
    #[arg(long)]
    list: bool,
}

impl Eval {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let scenarios: Vec<_> = demo::scenarios().collect();
        let is_known = |name: &&String| scenarios.iter().any(|it| it == name || it.starts_with(&format!("{name}/")));
        if self.list {
            return terminal.print(&json!({ "scenarios": scenarios }), || scenarios.join("\n"));
        } else if let Some(name) = self.only.iter().find(|name| !is_known(name)) {
            return Err(Error::Refused(format!("there is no scenario `{name}`. `tieout eval --list` names them")));
        }
        let mut setups = vec![("code only".to_owned(), Vec::new())];
        for path in &self.setups {
            let file = app::File::at(path)?;
            if read::settings(&file.path, &file.bytes)?.models.is_empty() {
                return Err(Error::Refused(format!("{} names no model under [models]", file.path)));
            }
            setups.push((file.path, file.bytes));
        }
        let plan = |at: u16| demo::Plan {
            months: self.months,
            history: self.history,
            only: self.only.clone(),
            ..demo::Plan::new(u64::from(self.seed) + u64::from(at)).with_bank_lines(self.lines)
        };
        let plans: Vec<_> = (0..self.companies).map(plan).collect();
        let marks = setups
            .iter()
            .map(|(name, models)| evaluate(name, models, &plans, terminal))
            .collect::<app::Result<Vec<Marks>>>()?;
        let text = |it: &Marks| {
            let figure = |value: &serde_json::Value| {
                if value.is_null() { "none to judge".into() } else { value.to_string().replace('"', "") }
            };
            format!(
                "{}\n{}\n",
                it.setup,
                show::table("lr", it.measures.iter().map(|(name, value)| [name.replace('_', " "), figure(value)]))
            )
        };
        terminal.print(&json!({ "setups": marks }), || marks.iter().map(text).collect::<String>())
    }
}
