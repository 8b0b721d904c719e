//! A month's close: the statements, what needs a person, and what to type next.

use books::{Currency, Money};
use engine::coding::QUESTION;
use engine::{Close, Level, Statement, Status};

use super::{count, items, table, wrapped};

/// How many items a close lists before it points to the inbox.
const LISTED: usize = 12;

/// `folder` is absent where nothing is stored.
pub fn close(close: &Close, folder: Option<&str>) -> String {
    let company = &close.context.books.settings.company;
    let mut parts = vec![format!("{company}{}{}\n", if company.is_empty() { "" } else { ", " }, close.context.period)];
    parts.extend(close.statements.iter().map(|it| statement(close, it)));
    parts.extend(close.analysis.payables.tie_out.iter().map(|it| payables(close, it)));
    parts.push(summary(close) + &super::coding::coded(&close.analysis.codings));
    let review: Vec<_> = close.with_status(Status::Review).collect();
    if !review.is_empty() {
        let shown = if folder.is_some() { review.len().min(LISTED) } else { review.len() };
        let more = if shown < review.len() { format!("  and {} more\n", review.len() - shown) } else { String::new() };
        parts.push(format!("Needs a person\n{}{more}", items(&review[..shown])));
    }
    parts.push(not_checked(close));
    parts.push(close.notices.iter().map(|notice| wrapped(&format!("Note: {notice}"), 0)).collect());
    parts.push(match folder {
        Some(folder) => next_steps(close, folder),
        None => {
            "To approve entries and carry items forward, put the files in a folder and run: tieout init DIR\n".into()
        }
    });
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn figure(amount: Option<Money>) -> String {
    amount.map_or("not given".into(), |amount| amount.to_string())
}

fn statement(close: &Close, it: &Statement) -> String {
    let row = |label: &str, amount: Option<Money>, remark: &str| {
        [label.to_owned(), format!("{:>16}", figure(amount)), remark.to_owned()]
    };
    let verdict = match (it.difference, it.unexplained) {
        (Some(difference), _) if difference.is_zero() => "reconciled".to_owned(),
        (_, Some(left)) if left.is_zero() => "all explained by the drafts below".to_owned(),
        (_, Some(left)) => format!("{left} unexplained"),
        _ => String::new(),
    };
    let mut rows = vec![
        row("Balance per bank", it.bank_balance, ""),
        row("  Deposits in transit", Some(it.deposits_in_transit), ""),
        row("  Outstanding payments", Some(it.outstanding_payments), ""),
        row(
            "Adjusted bank balance",
            it.bank_balance.map(|bank| bank + it.deposits_in_transit + it.outstanding_payments),
            "",
        ),
        row("Balance per books", it.ledger_balance, ""),
        row("  Approved adjustments", Some(it.adjustments), ""),
        row("Adjusted book balance", it.ledger_balance.map(|ledger| ledger + it.adjustments), ""),
        row("Difference", it.difference, &verdict),
    ];
    rows.extend(
        it.difference_in_lines.map(|gap| row("Difference in the lines", Some(gap), "if the opening balances agree")),
    );
    let currency = if it.currency == Currency::UNSTATED { String::new() } else { format!(" ({})", it.currency) };
    format!("{}{currency}\n{}", close.context.books.account_title(&it.account), table("lrl", rows))
}

fn payables(close: &Close, it: &engine::payables::TieOut) -> String {
    let row = |label: String, amount: Money| [label, format!("{amount:>16}")];
    let differences = it.differences.iter().map(|part| row(format!("  {}", part.reason), part.amount));
    let rows = [row("Open bills".into(), it.open_bills)].into_iter().chain(differences);
    let rows = rows.chain([row("Balance per books".into(), it.ledger_balance)]);
    format!("{}\n{}", close.context.books.account_title(&it.account), table("lr", rows))
}

/// Each account's difference, in a line.
pub fn differences(close: &Close) -> String {
    let row = |it: &Statement| {
        [
            close.context.books.account_title(&it.account),
            "difference".into(),
            figure(it.difference.or(it.difference_in_lines)),
        ]
    };
    table("llr", close.statements.iter().map(row))
}

fn summary(close: &Close) -> String {
    let with = |status| close.with_status(status).count();
    let matched = close.matches().iter().map(|made| made.bank.len()).sum();
    format!(
        "{} matched, {}, {} resolved, {} approved, {} to review.\n",
        count(matched, "bank line"),
        count(with(Status::Reconciling), "timing item"),
        with(Status::Resolved),
        with(Status::Approved),
        with(Status::Review),
    )
}

/// The controls that did not run, by reason.
fn not_checked(close: &Close) -> String {
    let mut skipped: Vec<_> = close.analysis.checks.iter().filter(|check| !check.ran).collect();
    skipped.sort_by_key(|check| &check.reason);
    let reasons = skipped.chunk_by(|a, b| a.reason == b.reason).map(|checks| {
        let labels: Vec<_> = checks.iter().map(|check| check.label.as_str()).collect();
        format!("{} ({})", labels.join(", "), checks[0].reason)
    });
    if skipped.is_empty() {
        String::new()
    } else {
        wrapped(&format!("Not checked: {}.", reasons.collect::<Vec<_>>().join("; ")), 0)
    }
}

pub fn next_steps(close: &Close, folder: &str) -> String {
    let review = close.with_status(Status::Review);
    let staged = review.clone().filter(|item| item.level == Some(Level::Stage)).count();
    let mut steps = Vec::new();
    if let Some(first) = review.clone().next() {
        steps.push([format!("tieout show {folder} {}", first.finding.id), "the evidence and the draft".into()]);
        steps.push(match first.finding.kind {
            QUESTION => [format!("tieout answer {folder} {} ACCOUNT --as NAME", first.finding.id), String::new()],
            _ => [format!("tieout approve {folder} {} --as NAME", first.finding.id), "or reject".into()],
        });
    }
    if staged > 1 {
        steps.push([
            format!("tieout approve {folder} --all --as NAME"),
            format!("the {} with no warning", count(staged, "draft")),
        ]);
    }
    if review.count() > LISTED {
        steps.push([format!("tieout inbox {folder}"), "everything that is open".into()]);
    }
    if let due @ 1.. = close.due().len() {
        steps.push([
            format!("tieout export {folder} --out entries.csv"),
            format!("{} for the ledger", count(due, "entry")),
        ]);
    }
    if steps.is_empty() {
        "Nothing needs a person, and nothing is left to export.\n".into()
    } else {
        format!("Next\n{}", table("ll", steps))
    }
}
