//! `tieout rules`, `add-rule` and `retire`

use app::Result;
use books::policy::{Ruling, RulingKind, Scope};
use books::{Date, Decimal, Text};
use engine::coding::sentence;
use serde_json::json;

use super::{Folder, Person};
use crate::Terminal;

/// List the rules made with `approve --remember`
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout rules books")]
pub struct Rules {
    #[command(flatten)]
    folder: Folder,
}

impl Rules {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let company = self.folder.open()?;
        let rules = company.decisions().rules.values();
        let value: Vec<_> = rules.clone().map(|(rule, by)| json!({ "rule": rule, "approved_by": by })).collect();
        terminal.print(&json!({ "rules": value }), || match value.len() {
            0 => "No rules. `tieout approve --remember` makes one.".to_owned(),
            _ => rules.map(|(rule, by)| format!("{rule} (approved by {by})\n")).collect(),
        })
    }
}

/// Add a rule or a threshold to the coding policy
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tieout add-rule books 6100 --vendor 'Acme Ltd' --at-most 2000 --as Ada
  tieout add-rule books 1500 --threshold 5000 --as Ada")]
pub struct AddRule {
    #[command(flatten)]
    folder: Folder,
    /// The account's code or name
    account: Text,
    /// Only this vendor's bills
    #[arg(long, value_name = "NAME")]
    vendor: Option<Text>,
    /// Only this entity's
    #[arg(long, value_name = "NAME")]
    entity: Option<Text>,
    /// Only this department's
    #[arg(long, value_name = "NAME")]
    department: Option<Text>,
    /// Words that must all be in the description
    #[arg(long)]
    words: Option<Text>,
    /// The least amount
    #[arg(long, value_name = "AMOUNT")]
    at_least: Option<Decimal>,
    /// The largest amount
    #[arg(long, value_name = "AMOUNT")]
    at_most: Option<Decimal>,
    /// The first bill date
    #[arg(long, value_name = "DATE")]
    since: Option<Date>,
    /// Where bills split by amount, the account starts at this one
    #[arg(long, value_name = "AMOUNT", conflicts_with_all = ["entity", "department", "words", "at_least", "at_most"])]
    threshold: Option<Decimal>,
    #[command(flatten)]
    person: Person,
}

impl AddRule {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let [vendor, entity, department, words] =
            [self.vendor, self.entity, self.department, self.words].map(|text| text.unwrap_or_default().trim().into());
        let scope = Scope {
            vendor,
            entity,
            department,
            words,
            from: self.threshold.or(self.at_least),
            up_to: self.at_most,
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

/// Stop applying a rule, or take back what made a version of the coding policy
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tieout retire books --rule 1 --as Ada
  tieout retire books --policy-version 3 --as Ada")]
#[command(group(clap::ArgGroup::new("what").required(true).args(["rule", "policy_version"])))]
pub struct Retire {
    #[command(flatten)]
    folder: Folder,
    /// A rule, by the id that `tieout rules` shows
    #[arg(long, value_name = "ID")]
    rule: Option<u32>,
    /// The answer or the added rule that made this version
    #[arg(long, value_name = "VERSION")]
    policy_version: Option<u32>,
    #[command(flatten)]
    person: Person,
}

impl Retire {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let (mut company, number) = (self.folder.open()?, self.rule.or(self.policy_version).unwrap_or_default());
        if self.rule.is_some() {
            company.retire_rule(&self.person.name, number)?;
            return terminal.print(&json!({ "retired": number }), || format!("Rule {number} no longer applies."));
        }
        company.withdraw(&self.person.name, number)?;
        let version = company.decisions().coding.version();
        terminal.print(&json!({ "retired": number, "version": version }), || {
            format!("Version {version} of the policy leaves out the rule of version {number}.")
        })
    }
}
