//! What a reviewer needs to see of one item.

use books::{Decimal, ItemId, Period, Text, day_number, format_text};
use serde::Serialize;

use super::{Exhibit, Kind, Link, Node, rank};
use crate::{Close, Finding, Status, Verdict};

const NODES: usize = 20;
/// However many rows are tied to the item, this many others are added.
const LEAST_OTHERS: usize = 5;
/// The best-ranked nodes that are read, to put those of equal rank in order of date.
const SHORTLIST: usize = 100;
/// Edges are given among this many nodes; any further ones are tied to the item only.
const MOST_DRAWN: usize = 60;
const PRECEDENTS: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub struct Dossier {
    /// The item itself, every record that it names, then the others by rank.
    pub nodes: Vec<Exhibit>,
    pub edges: Vec<Edge>,
    /// Items of the same kind that were settled, the nearest in amount first.
    pub precedents: Vec<Precedent>,
}

/// Its ends are places in `Dossier::nodes`.
#[derive(Clone, Debug, Serialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub link: Link,
}

#[derive(Clone, Debug, Serialize)]
pub struct Precedent {
    pub item: ItemId,
    pub period: Period,
    pub amount: Decimal,
    pub settled: String,
}

impl Close<'_> {
    pub fn dossier(&self, finding: &Finding) -> Dossier {
        let (graph, books) = (self.graph(), self.context.books);
        let mut chosen: Vec<(Node, Exhibit)> = Vec::new();
        if let Some(&seed) = graph.items.get(&finding.id) {
            let direct =
                |&(node, link): &(Node, Link)| (node, Exhibit { direct: Some(link), ..graph.exhibit(books, node) });
            chosen.push((seed, graph.exhibit(books, seed)));
            chosen.extend(graph.edges(seed).into_iter().flatten().map(direct));
            chosen.sort_by_key(|(_, it)| it.direct);
            chosen.extend(self.best_others(finding, seed, NODES.saturating_sub(chosen.len()).max(LEAST_OTHERS)));
        }
        let pairs =
            (0..chosen.len()).flat_map(|to| (0..if to < MOST_DRAWN { to } else { 1 }).map(move |from| (from, to)));
        let edge =
            |(from, to): (usize, usize)| Some(Edge { from, to, link: graph.link(chosen[from].0, chosen[to].0)? });
        let mut edges: Vec<Edge> = pairs.filter_map(edge).collect();
        let mut nodes: Vec<Exhibit> = chosen.into_iter().map(|(_, exhibit)| exhibit).collect();
        // Rules come and go without a new analysis, so they are not in the graph.
        let pattern = finding.bank.as_ref().and_then(|facts| facts.signature.as_ref()).map(|it| &it.pattern);
        for (rule, _) in self.context.decisions.rules.values().filter(|it| Some(&it.0.signature.pattern) == pattern) {
            edges.push(Edge { from: 0, to: nodes.len(), link: Link::Supports });
            nodes.push(Exhibit::new(Kind::Rule, format_text!("rule {}", rule.number), rule.to_string()));
        }
        Dossier { nodes, edges, precedents: self.precedents(finding, self.context.period) }
    }

    fn best_others(&self, finding: &Finding, seed: Node, count: usize) -> Vec<(Node, Exhibit)> {
        let graph = self.graph();
        let mut ranked = rank::around(seed, |node| graph.edges(node));
        ranked.retain(|(node, _)| *node != seed && graph.link(seed, *node).is_none());
        // Later rows come first among equals, since items are mostly about recent ones.
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        let exhibit = |&(node, rank): &(Node, f64)| {
            (node, Exhibit { rank: Some(rank), ..graph.exhibit(self.context.books, node) })
        };
        let mut best: Vec<_> = ranked.iter().take(SHORTLIST).map(exhibit).collect();
        let days_off = |it: &Exhibit| it.date.map(|date| day_number(date).abs_diff(day_number(finding.date)));
        best.sort_by_cached_key(|(_, it)| (std::cmp::Reverse(it.rank.map(f64::to_bits)), days_off(it), it.id.clone()));
        best.truncate(count);
        best
    }

    /// Similar items that were settled in `last` or before.
    pub(crate) fn precedents(&self, finding: &Finding, last: Period) -> Vec<Precedent> {
        let crate::Context { books, decisions, period } = self.context;
        let verdicts = decisions.verdicts.values().filter(|it| it.subject().kind == finding.kind);
        let decided = verdicts.map(|it| (it.subject().item, it.subject().period, it.subject().amount, Ok(it)));
        let resolved =
            self.with_status(Status::Resolved).filter(|it| it.finding.kind == finding.kind && it.decided_in.is_none());
        let resolved = resolved.map(|it| (it.finding.id, period, it.finding.amount.decimal(), Err(&it.note)));
        let mut alike: Vec<_> = decided.chain(resolved).filter(|it| it.0 != finding.id && it.1 <= last).collect();
        alike.sort_by_key(|(item, _, amount, _)| (amount.saturating_sub(finding.amount.decimal()).abs(), *item));
        let settled = |how: Result<&Verdict, &String>| match how {
            Ok(Verdict::Approved(approval)) => {
                let lines = approval.entries.iter().take(1).flat_map(|entry| &entry.lines);
                let side = |amount: Decimal| if amount.is_sign_negative() { "Cr" } else { "Dr" };
                let lines = lines.map(|it| format!(", {} {}", side(it.amount), books.account_title(&it.account)));
                format!("Approved by {}{}.", approval.by.join(" and "), lines.collect::<Text>())
            }
            Ok(Verdict::Rejected { by, .. }) => format!("Rejected by {by}."),
            Err(note) => note.clone(),
        };
        let precedent = |(item, period, amount, how)| Precedent { item, period, amount, settled: settled(how) };
        alike.into_iter().take(PRECEDENTS).map(precedent).collect()
    }
}
