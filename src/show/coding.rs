//! Codings, the policy and its backtest.

use engine::Close;
use engine::coding::{Backtest, Clause, Coding, Difference, PastLine, Policy, Replayed, Rule, Status};

use super::{count, table, wrapped};

/// How many of a rule's exceptions the policy lists; `--breaches` lists them all.
const EXCEPTIONS: usize = 5;

fn percent(part: usize, whole: usize) -> String {
    if whole == 0 { "-".into() } else { format!("{:.1}%", part as f64 * 100.0 / whole as f64) }
}

/// `12 of 14 bill lines coded.`, if any asked for coding.
pub fn coded(codings: &[Coding]) -> String {
    let coded = codings.iter().filter(|it| it.status == Status::Coded).count();
    if codings.is_empty() {
        String::new()
    } else {
        format!("{coded} of {} coded.\n", count(codings.len(), "bill line"))
    }
}

pub fn codings(close: &Close) -> String {
    let (books, codings) = (close.context.books, &close.analysis.codings);
    let row = |it: &Coding| {
        let line = &books.bills[it.place as usize];
        let months = it.periods.keys().map(ToString::to_string);
        let months = months.clone().take(1).chain(months.skip(1).next_back()).collect::<Vec<_>>().join(" to ");
        let basis = match (it.question, &it.rule) {
            (Some(question), _) => format!("? see {question}"),
            (None, rule) => rule.iter().map(|rule| format!("{} ({})", rule.text, rule.source)).collect(),
        };
        [
            line.id.to_string(),
            books.vendor_of(line).to_string(),
            line.amount.to_string(),
            it.account.to_string(),
            months,
            basis,
        ]
    };
    let questions =
        close.items.iter().map(|item| wrapped(&format!("{}  {}", item.finding.id, item.finding.explanation), 2));
    let questions =
        if close.items.is_empty() { String::new() } else { format!("Questions\n{}\n", questions.collect::<String>()) };
    let total = if codings.is_empty() { "Every line already has an account.".into() } else { coded(codings) };
    format!("{}\n{questions}{total}", table("llrlll", codings.iter().map(row)))
}

fn record(it: &Replayed) -> String {
    format!("{} of {} coded, {} wrong", it.coded, count(it.lines, "line"), it.wrong)
}

fn past_lines<'a>(label: &str, lines: impl Iterator<Item = &'a PastLine>) -> String {
    let row = |it: &PastLine| {
        [
            format!("  {label}"),
            it.id.to_string(),
            it.date.to_string(),
            it.amount.to_string(),
            it.account.to_string(),
            it.description.to_string(),
        ]
    };
    table("lllrll", lines.map(row))
}

fn clause(it: &Clause) -> String {
    let examples: Vec<_> = it.examples.iter().map(|line| line.id.as_str()).collect();
    let such_as = if examples.is_empty() { String::new() } else { format!(", such as {}", examples.join(", ")) };
    let mut text = format!("{}  {}\n", it.rule.id, it.rule.text);
    text += &wrapped(&format!("Basis: {}.", it.rule.source), 4);
    text +=
        &wrapped(&format!("Explains {}{such_as}. Replayed: {}.", count(it.agreeing, "line"), record(&it.replayed)), 4);
    text += &past_lines("Exception", it.exceptions.iter().take(EXCEPTIONS));
    if let more @ 1.. = it.exceptions.len().saturating_sub(EXCEPTIONS) {
        text += &format!("    and {more} more\n");
    }
    text + &it.notes.iter().map(|note| wrapped(&note.to_string(), 4)).collect::<String>()
}

pub fn policy(policy: &Policy) -> String {
    let company = if policy.company.is_empty() { String::new() } else { format!(" of {}", policy.company) };
    let mined = policy
        .history
        .map_or("There is no history yet.".into(), |(first, last)| format!("Mined from bills of {first} to {last}."));
    let limit = format!(
        "A line is coded without asking only where the replayed error stays within {}%.",
        policy.max_error * 100.0
    );
    let intro = wrapped(&format!("{mined} {limit} In the last year's replay: {}.", record(&policy.replayed)), 0);
    let conflicted = policy.conflicted.iter().map(|it| {
        let accounts: Vec<_> = it.accounts.iter().map(|(account, lines)| format!("{lines} to {account}")).collect();
        wrapped(&format!("{}: {}", it.vendor, accounts.join(", ")), 2)
    });
    let sections = [
        ("Thresholds", policy.thresholds.iter().map(|it| wrapped(it, 2)).collect::<String>()),
        ("Rules", policy.rules.iter().map(clause).collect()),
        ("CONFLICTED: no rule explains these lines, so those like them go to a person", conflicted.collect()),
        (
            "Versions",
            (1..).zip(&policy.versions).map(|(version, it)| wrapped(&format!("{version}. {it}"), 2)).collect(),
        ),
    ];
    let sections =
        sections.iter().filter(|(_, text)| !text.is_empty()).map(|(title, text)| format!("{title}\n{text}\n"));
    let signature = "Approved by: ______________________   Date: ____________";
    format!(
        "Coding policy{company}, version {}\n\n{intro}\n{}{signature}",
        policy.version,
        sections.collect::<String>()
    )
}

pub fn breaches(policy: &Policy) -> String {
    let broken = policy.rules.iter().filter(|it| !it.exceptions.is_empty());
    let listed: String = broken
        .map(|it| format!("{}  {}\n{}", it.rule.id, it.rule.text, past_lines("", it.exceptions.iter())))
        .collect();
    if listed.is_empty() { "No past entry breaks the policy.".into() } else { listed }
}

pub fn policy_difference(difference: &Difference) -> String {
    let line = |sign: char, rule: &Rule| format!("{sign} {}  {} ({})\n", rule.id, rule.text, rule.source);
    let changed = difference.changed.iter().map(|(then, now)| line('<', then) + &line('>', now));
    let (added, removed) =
        (difference.added.iter().map(|it| line('+', it)), difference.removed.iter().map(|it| line('-', it)));
    let listed: String = added.chain(removed).chain(changed).collect();
    if listed.is_empty() { "The rules are the same.".into() } else { listed }
}

pub fn backtest(backtest: &Backtest) -> String {
    if backtest.months.is_empty() {
        return "A backtest needs at least two months of history.".into();
    }
    let heading = |first: &str| [first, "Lines", "Coded", "Wrong of those", "First guess right", ""].map(String::from);
    let row = |first: String, it: &Replayed, remark: &str| {
        let (coded, wrong, guessed) =
            (percent(it.coded, it.lines), percent(it.wrong, it.coded), percent(it.first_guess_right, it.lines));
        [first, it.lines.to_string(), coded, wrong, guessed, remark.into()]
    };
    let months = backtest.months.iter().map(|(month, it)| row(month.to_string(), it, ""));
    let settings = backtest
        .settings
        .iter()
        .map(|it| row(it.max_error.to_string(), &it.total, if it.in_use { "in use" } else { "" }));
    format!(
        "Each month, coded from the months before it\n{}\nAll of them, at each setting of policy.max_error\n{}",
        table("lrrrrl", std::iter::once(heading("Month")).chain(months)),
        table("lrrrrl", std::iter::once(heading("Setting")).chain(settings)),
    )
}
