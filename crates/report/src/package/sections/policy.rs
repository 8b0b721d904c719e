//! The rules that the month was closed under, and the bills that they coded.

use std::collections::BTreeMap;

use engine::coding::{Source, Status, stated, thresholds};
use engine::{Close, Context, count};

use super::words;
use crate::package::table::Place::{Band, Nowhere, Share};
use crate::package::table::{Section, row};

pub fn in_force(close: &Close) -> Section {
    let Context { books, decisions, .. } = close.context;
    let settings = &books.settings;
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
    let thresholds = thresholds(close.context, &close.analysis.study);
    rows.extend(thresholds.iter().map(|it| row!["Capitalisation thresholds", it, ""]));
    let given = stated(books, &decisions.coding);
    rows.extend(given.iter().map(|it| row!["Coding rules that people gave", &it.text, it.source.to_string()]));
    let mut applied: BTreeMap<&str, (&Source, usize)> = BTreeMap::new();
    for coding in close.analysis.codings.iter().filter(|it| it.status == Status::Coded) {
        coding.rule.iter().for_each(|rule| applied.entry(&rule.text).or_insert((&rule.source, 0)).1 += 1);
    }
    rows.extend(applied.into_iter().map(|(text, (source, lines))| {
        row!["Coding rules applied this month", format!("{text} ({})", count(lines, "bill line")), source.to_string()]
    }));
    let intro = "The limits are those of tieout.toml, or the defaults where it gives none.";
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
            books.vendor_of(bill),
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
