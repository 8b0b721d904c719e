//! Items, in a list and one by one.

use books::Entry;
use engine::{Books, Close, Item, Level, Row, Status};

use super::{count, table, wrapped};

/// How many rows of evidence an item shows.
const ROWS_SHOWN: usize = 40;

fn standing(item: &Item) -> &'static str {
    match (item.status, item.level) {
        (Status::Review, _) if item.finding.flagged => "flagged text",
        (Status::Review, _) if !item.approved_by.is_empty() => "needs a second person",
        (Status::Review, Some(Level::Observe)) => "no draft",
        (Status::Review, Some(Level::Recommend)) => "warning",
        (Status::Review, _) => "draft",
        (Status::Rejected, _) => "rejected",
        (Status::Approved, _) => "approved",
        (Status::Resolved, _) => "resolved",
        (Status::Reconciling, _) => "timing",
    }
}

pub fn items(items: &[&Item]) -> String {
    let heading = |item: &&Item| {
        let finding = item.finding;
        [
            finding.id.to_string(),
            finding.kind.to_owned(),
            finding.amount.to_string(),
            finding.date.to_string(),
            standing(item).to_owned(),
        ]
    };
    let headings = table("llrll", items.iter().map(heading));
    let text = |item: &Item| wrapped(&format!("{} {}", item.finding.explanation, item.note), 6);
    headings.lines().zip(items).map(|(heading, item)| format!("{heading}\n{}", text(item))).collect()
}

pub fn item(close: &Close, item: &Item) -> String {
    let (books, finding, view) = (close.context.books, item.finding, close.view(item));
    let evidence = |title: &str, records: &[engine::Record]| {
        let shown: Vec<_> = records.iter().take(ROWS_SHOWN).map(|record| books.row(*record)).collect();
        let more = records
            .get(ROWS_SHOWN..)
            .filter(|rest| !rest.is_empty())
            .map(|rest| format!("  and {} more\n", rest.len()));
        if shown.is_empty() { String::new() } else { format!("{title}\n{}{}", rows(&shown), more.unwrap_or_default()) }
    };
    let age = count(view.age_days as usize, "day");
    let mut parts = vec![
        format!(
            "{}  {}  {}  {}  ({}, {age} old)\n",
            finding.id,
            finding.kind,
            finding.amount,
            standing(item),
            view.control
        ),
        wrapped(&format!("{} {}", finding.explanation, item.note), 0),
        wrapped(
            if finding.flagged {
                "Warning: a row holds text that reads like an instruction. It has no effect."
            } else {
                ""
            },
            0,
        ),
        evidence("Rows", &finding.records),
        evidence("Evidence", &finding.supporting),
    ];
    let candidates = finding.bank.iter().flat_map(|facts| &facts.candidates).zip(1..);
    parts.extend(candidates.map(|(it, number)| evidence(&format!("Candidate {number}: {}", it.why), &it.lines)));
    parts.extend(
        item.marked_entries()
            .map(|(marker, it)| format!("Entry on {} ({marker})\n{}", it.period.last_day(), entry(books, it))),
    );
    if item.status == Status::Review {
        parts.push(wrapped(&format!("To do: {}", finding.remedy), 0));
        if finding.kind == engine::coding::QUESTION {
            parts.push(format!("  tieout answer DIR {} [ACCOUNT] [--service FIRST LAST]\n", finding.id));
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

pub fn rows(rows: &[Row]) -> String {
    let row = |row: &Row| {
        let (date, amount) = (row.date.map(|it| it.to_string()), row.amount.map(|it| it.to_string()));
        let text = row.text.chars().take(100).collect();
        [
            row.id.to_string(),
            date.unwrap_or_default(),
            amount.unwrap_or_default(),
            text,
            format!("{}:{}", row.file, row.line),
        ]
    };
    table("llrll", rows.iter().map(row))
}

fn entry(books: &Books, entry: &Entry) -> String {
    let line = |line: &books::EntryLine| {
        let (amount, title) = (line.amount.abs().to_string(), books.account_title(&line.account));
        if line.amount.is_negative() {
            ["Cr".into(), title, String::new(), amount]
        } else {
            ["Dr".into(), title, amount, String::new()]
        }
    };
    table("llrr", entry.lines.iter().map(line))
}
