//! The rules that the month was closed under, and the bills that they coded.

use engine::coding::{Policy, Status};
use engine::{Close, Context};

use super::words;
use crate::package::table::Place::{Band, Nowhere, Share};
use crate::package::table::{Section, row};

pub fn in_force(close: &Close) -> Section {
    let Context { books, decisions, period } = close.context;
    let (settings, coding) = (&books.settings, Policy::of(books, &decisions.coding, Some(period)));
    let [materiality, item, month] =
        [settings.policy.materiality, settings.gate.item_cap, settings.gate.month_cap].map(|it| books.money(it));
    let kinds = settings.gate.kinds.join(", ").replace('_', " ");
    let limits = [
        Some(format!("Above {materiality}, an approval takes two people")),
        settings.policy.approval_limit.map(|it| format!("A payment above {} needs a second approver", books.money(it))),
        (!kinds.is_empty()).then(|| {
            format!("Proved items of these kinds clear themselves, up to {item} each and {month} a month: {kinds}")
        }),
    ];
    let mut rows: Vec<_> = limits.into_iter().flatten().map(|rule| row!["Limits", rule, "settings"]).collect();
    if !decisions.team.is_defined() {
        rows.push(row!["People", "None are defined, so any name could decide", "log"]);
    }
    rows.extend(decisions.team.members().map(|it| row!["People", format!("{}, {}", it.name, it.role), "log"]));
    let bank_rules = decisions.rules.values();
    rows.extend(bank_rules.map(|(rule, by)| row!["Bank rules", words(&rule.to_string()), format!("approved by {by}")]));
    rows.extend(coding.thresholds.iter().map(|it| row!["Capitalisation thresholds", it, ""]));
    rows.extend(coding.rules.iter().map(|it| row!["Coding rules", it.rule.text.as_str(), it.rule.source.to_string()]));
    let intro = "A setting that tieout.toml does not give has its default.";
    Section::new("Policy in force", intro, &[("Kind", Band), ("Rule", Share(62)), ("Source", Share(38))], rows)
}

/// In the workbook only.
pub fn codings(close: &Close) -> Option<Section> {
    let books = close.context.books;
    let rows = close.analysis.codings.iter().map(|it| {
        let (bill, is_coded) = (&books.bills[it.place as usize], it.status == Status::Coded);
        row![
            &it.bill,
            it.line as usize,
            bill.date,
            &bill.vendor,
            &bill.description,
            bill.amount,
            bill.amount.currency().to_string(),
            if is_coded { "Coded" } else { "Asked about" },
            is_coded.then(|| books.account_title(&it.account)),
            it.rule.as_ref().filter(|_| is_coded).map_or(it.why.as_str(), |rule| &rule.text),
        ]
    });
    let columns = &[
        ("Bill", Nowhere),
        ("Line", Nowhere),
        ("Date", Nowhere),
        ("Vendor", Nowhere),
        ("Description", Nowhere),
        ("Amount", Nowhere),
        ("Currency", Nowhere),
        ("Status", Nowhere),
        ("Account", Nowhere),
        ("Why", Nowhere),
    ];
    Section::new("Coded bills", "The bill lines that came without an account.", columns, rows).unless_empty()
}
