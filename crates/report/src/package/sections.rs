//! What the package says, apart from how it is laid out.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use books::event::Logged;
use books::{ItemId, LedgerLine, day_number};
use engine::coding::Policy;
use engine::{Close, Context, Item, Status, count};

use super::{Cell, Figures, Section, Signer};

/// How many rows of evidence an exception quotes, and how many lines explain a movement.
const ROWS_QUOTED: usize = 8;
const DRIVERS: usize = 3;

macro_rules! row {
    ($($cell:expr),*) => { vec![$(Cell::from($cell)),*] };
}

fn section(
    title: &'static str,
    intro: &str,
    columns: &'static [(&'static str, u8)],
    rows: impl IntoIterator<Item = Vec<Cell>>,
) -> Section {
    let rows: Vec<_> = rows.into_iter().collect();
    Section { title, paragraphs: vec![if rows.is_empty() { "None." } else { intro }.into()], columns, rows }
}

fn word(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

pub fn all(close: &Close, figures: &Figures, log: &[Logged], signer: Option<&Signer>) -> Vec<Section> {
    let is_schedule = |item: &&Item| item.entries.len() > 1 || item.finding.monthly;
    let accepted = || close.items.iter().filter(|item| item.is_accepted());
    vec![
        summary(close, signer),
        statements(close),
        aged(close),
        exceptions(close, log),
        entries("Entries", close, accepted().filter(|item| !is_schedule(item))),
        entries("Accrual and prepaid schedules", close, accepted().filter(is_schedule)),
        movements(close, figures),
        policy(close),
        controls(close),
    ]
}

fn summary(close: &Close, signer: Option<&Signer>) -> Section {
    let (checklist, mut paragraphs) = (close.checklist(), close.told());
    paragraphs.extend(close.notices.iter().cloned());
    paragraphs.push(format!("Amounts are in {} unless a currency is named.", close.context.books.currency()));
    paragraphs.push(match signer {
        Some(Signer { name, at, note, key }) => {
            format!("Signed off by {name} at {at}, with the Ed25519 key {key}. {note}")
        }
        None => "This is a draft: nobody has signed these figures off.".into(),
    });
    paragraphs.push(
        "The command `tieout verify` on this folder checks every file and redoes the sums from the source files."
            .into(),
    );
    let rows = checklist.steps.iter().map(|step| {
        row![step.title, step.owner.as_deref().unwrap_or(""), step.state.to_string(), step.blockers.join("\n")]
    });
    let columns = &[("Step", 30), ("Owner", 15), ("State", 12), ("Blockers", 43)];
    Section { paragraphs, ..section("Summary", "", columns, rows) }
}

fn statements(close: &Close) -> Section {
    let rows = close.statements.iter().map(|it| {
        let title = format!("{} ({})", close.context.books.account_title(&it.account), it.currency);
        row![
            title,
            it.bank_balance,
            it.deposits_in_transit,
            it.outstanding_payments,
            it.ledger_balance,
            it.adjustments,
            it.difference
        ]
    });
    let intro = "The difference is the bank's balance with the timing items, less the ledger's with the accepted entries that it does not hold yet. A blank is a figure that the files do not give.";
    let columns = &[
        ("Account", 22),
        ("Per bank", 13),
        ("Deposits in transit", 13),
        ("Outstanding payments", 14),
        ("Per ledger", 13),
        ("Accepted entries", 13),
        ("Difference", 12),
    ];
    section("Reconciliation statements", intro, columns, rows)
}

fn aged(close: &Close) -> Section {
    let Context { books, period, .. } = close.context;
    let timing = close.items.iter().filter(|it| !it.is_accepted() || it.entries.is_empty());
    let timing = timing.filter(|it| it.finding.bank.as_ref().is_some_and(|facts| facts.is_timing));
    let mut gaps: Vec<_> = timing.flat_map(|item| item.gaps().iter().map(|gap| (gap, item.finding))).collect();
    gaps.retain(|((_, gap), _)| !gap.is_zero());
    gaps.sort_by_key(|((account, _), it)| (account, it.kind, it.date, it.id));
    let rows = gaps.into_iter().map(|((account, gap), it)| {
        let (age, first) = (day_number(period.last_day()) - day_number(it.date), it.records.first());
        let text = first.map(|it| books.row(*it)).map(|row| format!("{}: {}", row.id, row.text)).unwrap_or_default();
        row![account, it.kind.replace('_', " "), it.date.to_string(), count(age.max(0) as usize, "day"), text, -*gap]
    });
    let columns = &[("Account", 9), ("Kind", 14), ("Date", 9), ("Age", 8), ("Ledger line", 48), ("Amount", 12)];
    section("Aged timing items", "Booked and not yet banked at the month's end, oldest first.", columns, rows)
}

fn exceptions(close: &Close, log: &[Logged]) -> Section {
    let books = close.context.books;
    let mut history: BTreeMap<ItemId, Vec<String>> = BTreeMap::new();
    for (item, it) in log.iter().filter_map(|it| Some((it.event.item()?, it))) {
        history.entry(item).or_default().push(format!("{} {} {}", it.at, it.actor, it.event));
    }
    let rows = close.items.iter().filter(|item| item.status != Status::Reconciling).map(|item| {
        let it = item.finding;
        let quoted = it.records.iter().chain(&it.supporting).take(ROWS_QUOTED).map(|record| {
            let row = books.row(*record);
            let facts = [
                row.date.map(|it| it.to_string()),
                Some(row.text.chars().take(200).collect()),
                row.amount.map(|it| it.to_string()),
            ];
            format!(
                "- {} {}: {} ({}:{})",
                row.part.name(),
                row.id,
                facts.into_iter().flatten().collect::<Vec<String>>().join(", "),
                row.file,
                row.line
            )
        });
        let more = (it.records.len() + it.supporting.len()).checked_sub(ROWS_QUOTED).filter(|more| *more > 0);
        let more = more.map(|more| format!("- and {more} more, named in close.json"));
        let evidence: Vec<_> = [it.explanation.clone()].into_iter().chain(quoted).chain(more).collect();
        let decision = [vec![item.note.clone()], history.remove(&it.id).unwrap_or_default()].concat().join("\n");
        let foreign = (it.amount.currency() != books.currency()).then(|| format!(", in {}", it.amount.currency()));
        let kind =
            format!("{}\n{}{}", it.control.label_in(books), it.kind.replace('_', " "), foreign.unwrap_or_default());
        row![it.id.as_str(), kind, it.amount, evidence.join("\n"), word(item.status), decision.trim()]
    });
    let columns = &[
        ("Item", 8),
        ("Control", 11),
        ("Amount", 9),
        ("Finding and evidence", 41),
        ("Status", 7),
        ("Decision and approver", 24),
    ];
    section("Exceptions", "Each row of evidence ends with its file and line under sources/.", columns, rows)
}

fn entries<'a>(title: &'static str, close: &Close, items: impl Iterator<Item = &'a Item<'a>>) -> Section {
    let mut rows = Vec::new();
    for item in items {
        let by = if item.approved_by.is_empty() { "by policy or rule".into() } else { item.approved_by.join(", ") };
        for (marker, entry) in item.marked_entries() {
            let booked = if close.context.books.lines_marked(marker).next().is_some() { "yes" } else { "not yet" };
            rows.extend(entry.lines.iter().map(|line| {
                let (debit, credit) =
                    if line.amount.is_negative() { (None, Some(-line.amount)) } else { (Some(line.amount), None) };
                let account = close.context.books.account_title(&line.account);
                row![
                    marker.to_string(),
                    item.finding.kind.replace('_', " "),
                    entry.period.to_string(),
                    account,
                    debit,
                    credit,
                    by.as_str(),
                    booked
                ]
            }));
        }
    }
    let columns = &[
        ("Entry", 16),
        ("Kind", 13),
        ("Month", 6),
        ("Account", 24),
        ("Debit", 10),
        ("Credit", 10),
        ("Approved", 13),
        ("In ledger", 8),
    ];
    section(title, "Approved or resolved. Drafts that wait are in close.json.", columns, rows)
}

fn movements(close: &Close, figures: &Figures) -> Section {
    let Context { books, period, .. } = close.context;
    let mut largest: BTreeMap<&str, Vec<&LedgerLine>> = BTreeMap::new();
    for line in books.ledger.iter().filter(|line| period.contains(line.date)) {
        let lines = largest.entry(&line.account).or_default();
        lines.push(line);
        lines.sort_by_key(|it| (Reverse(it.amount.abs()), &it.id));
        lines.truncate(DRIVERS);
    }
    let rows = figures.accounts.iter().map(|(code, it)| {
        let lines = largest.get(code.as_str()).into_iter().flatten();
        let drivers: Vec<_> =
            lines.map(|it| format!("{} on {}: {} {} {}", it.amount, it.date, it.entry, it.party, it.memo)).collect();
        let [opening, change, closing] = [it.opening, it.debits + it.credits, it.closing()].map(|it| books.money(it));
        row![books.account_title(code), opening, change, closing, drivers.join("\n")]
    });
    let columns =
        &[("Account", 20), ("Last month's end", 12), ("Movement", 12), ("This month's end", 12), ("Largest lines", 44)];
    section(
        "Balance movements",
        "As the ledger holds them, before entries that it does not hold yet. A debit is positive.",
        columns,
        rows,
    )
}

fn policy(close: &Close) -> Section {
    let Context { books, decisions, period } = close.context;
    let (settings, coding) = (&books.settings, Policy::of(books, &decisions.coding, Some(period)));
    let [materiality, item, month] =
        [settings.policy.materiality, settings.gate.item_cap, settings.gate.month_cap].map(|it| books.money(it));
    let mut rows = vec![
        row!["Materiality", format!("Above {materiality}, an approval takes two people"), "settings"],
        row![
            "Gate",
            format!(
                "Proved items of these kinds clear themselves, up to {item} each and {month} a month: {}",
                settings.gate.kinds.join(", ")
            ),
            "settings"
        ],
    ];
    rows.extend(
        settings.policy.approval_limit.map(|it| row!["Approval limit", books.money(it).to_string(), "settings"]),
    );
    rows.extend(
        (!decisions.team.is_defined()).then(|| row!["People", "None are defined, so any name could decide", "log"]),
    );
    rows.extend(decisions.team.members().map(|it| row!["Person", format!("{}, {}", it.name, it.role), "log"]));
    rows.extend(
        decisions.rules.values().map(|(rule, by)| row!["Bank rule", rule.to_string(), format!("approved by {by}")]),
    );
    rows.extend(coding.thresholds.iter().map(|it| row!["Threshold", it.as_str(), ""]));
    rows.extend(coding.rules.iter().map(|it| row!["Coding rule", it.rule.text.as_str(), it.rule.source.to_string()]));
    section(
        "Policy in force",
        "The settings themselves are among the source files.",
        &[("Kind", 12), ("Rule", 58), ("Source", 30)],
        rows,
    )
}

fn controls(close: &Close) -> Section {
    let rows = close.analysis.checks.iter().map(|it| {
        let found = close
            .items
            .iter()
            .filter(|item| item.finding.control.name == it.control && item.status != Status::Reconciling);
        let result = if it.ran {
            format!("ran; {}", count(found.count(), "exception"))
        } else {
            format!("NOT CHECKED: {}", it.reason)
        };
        row![&it.label, it.control.replace('_', " "), result]
    });
    let mut paragraphs = close.checklist().not_checked;
    paragraphs.push(
        "A control that did not run never counts as passed. Nothing outside the source files was checked.".into(),
    );
    Section {
        paragraphs,
        ..section("Checked and not checked", "", &[("Label", 12), ("Control", 28), ("Result", 60)], rows)
    }
}
