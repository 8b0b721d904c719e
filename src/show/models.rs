//! Dossiers, investigations and suggestions.

use app::Inquired;
use books::ItemId;
use books::models::{Advice, Contradiction, ProposedRule};
use engine::Close;
use engine::evidence::{Dossier, Exhibit};
use engine::inquiry::Found;

use super::{count, table, wrapped};

/// What the item's own rows have not shown already.
pub fn dossier(dossier: &Dossier) -> String {
    let row = |it: &Exhibit| {
        let kind = serde_json::json!(it.kind).as_str().unwrap_or_default().replace('_', " ");
        let (date, amount) = (it.date.map(|it| it.to_string()), it.amount.map(|it| it.to_string()));
        let text = format!("{}{}", if it.flagged { "(flagged) " } else { "" }, it.text).chars().take(70).collect();
        [kind, it.id.to_string(), date.unwrap_or_default(), amount.unwrap_or_default(), text]
    };
    let related = table("lllrl", dossier.nodes.iter().skip(1).filter(|it| it.direct.is_none()).map(row));
    let past = dossier
        .precedents
        .iter()
        .map(|it| [it.item.to_string(), it.period.to_string(), it.amount.to_string(), it.settled.clone()]);
    titled([("Dossier: related records, the closest first", related), ("Similar items", table("llrl", past))])
}

fn titled<const N: usize>(parts: [(&str, String); N]) -> String {
    parts.iter().filter(|(_, body)| !body.is_empty()).map(|(title, body)| format!("\n{title}\n{body}")).collect()
}

pub fn investigation(close: &Close, found: &Found) -> String {
    let Some(last) = found.investigation.attempts.last() else { return String::new() };
    let mut lines = vec![last.root_cause.clone()];
    lines.extend(found.advice().map(|advice| match advice {
        Advice::ApproveDraft => "Advice: approve the draft.".into(),
        Advice::NoEntry => "Advice: book nothing yet.".into(),
        Advice::Match { lines } => format!("Advice: match {} (tieout accept).", lines.join(", ")),
        Advice::OtherEntry { entry } => {
            let lines = entry
                .lines
                .iter()
                .map(|it| format!("{} {}", close.context.books.account_title(&it.account), it.amount));
            format!("Advice: book {} instead (tieout accept).", lines.collect::<Vec<_>>().join(" against "))
        }
    }));
    let label = found.investigation.label.iter();
    lines.extend(label.map(|it| {
        format!("Looks like: {} {}", it.category.replace('_', " "), it.party.as_deref().unwrap_or_default())
    }));
    let cited: Vec<_> = last.citations.iter().map(|it| it.id.as_str()).collect();
    lines.extend((!cited.is_empty()).then(|| format!("Cites {}.", cited.join(", "))));
    lines.extend(
        last.verdict.iter().filter(|it| it.supported).map(|it| format!("Verifier ({}): {}", it.model, it.reason)),
    );
    lines.extend(last.failures.iter().map(|it| format!("Failed: {}.", it.why)));
    if found.verified {
        let (confidence, reviewers) = (f64::from(found.confidence) / 100.0, found.reviewers);
        lines.push(format!(
            "Confidence {confidence:.2}. At that level reviewers agreed {} of {} times.",
            reviewers.agreed, reviewers.of
        ));
        lines.extend(last.deductions.iter().map(|it| format!("Less 0.{:02}: {it}.", it.hundredths())));
    }
    let outcome = if found.verified { "verified" } else { "NOT verified, so judge it yourself" };
    titled([(
        &format!("Investigation by {}: {outcome}", last.model),
        lines.iter().map(|line| wrapped(line, 2)).collect(),
    )])
}

pub fn inquired(it: &Inquired) -> String {
    let Inquired { verified, handed_over, not_investigated, reused, tokens, cost, differing, .. } = it;
    let items = format!("{verified} verified, {handed_over} handed over, {not_investigated} not investigated");
    let text = match it.replay {
        true => format!(
            "Replay, with no model called: {items}, from {reused} recorded replies; {differing} differ from the record."
        ),
        false => {
            format!("Models: {items}. {}, {reused} reused, {tokens} tokens, cost {cost}.", count(it.calls, "call"))
        }
    };
    format!("\n{}", wrapped(&text, 0))
}

pub fn suggestions(
    close: &Close,
    picks: &[ItemId],
    rules: &[ProposedRule],
    contradictions: &[Contradiction],
) -> String {
    let quoted = |it: &books::policy::Quote| wrapped(&format!("{}: \"{}\"", it.note, it.passage), 6);
    let pick = |id: &ItemId| match close.context.found(close.item(*id)?.finding)?.advice()? {
        Advice::Match { lines } => Some([id.to_string(), lines.join(", ")]),
        _ => None,
    };
    let rule = |ProposedRule { id, ruling }: &ProposedRule| {
        let sentence = engine::coding::sentence(close.context.books, &ruling.scope, &ruling.account);
        format!("  {id}  {sentence}\n{}", ruling.quote.iter().map(quoted).collect::<String>())
    };
    let contradiction = |it: &Contradiction| wrapped(&it.why, 2) + &it.between.iter().map(quoted).collect::<String>();
    let text = titled([
        ("Matches (tieout accept DIR --picks)", table("ll", picks.iter().filter_map(pick))),
        ("Proposed rules, with no effect yet (tieout accept DIR --rule ID)", rules.iter().map(rule).collect()),
        ("Contradictions", contradictions.iter().map(contradiction).collect()),
    ]);
    if text.is_empty() { "Nothing is suggested.".into() } else { text.trim_start().to_owned() }
}
