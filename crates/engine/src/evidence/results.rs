//! Adds an analysis to the graph of the books: its matches, its rules and its items.

use std::sync::Arc;

use books::day_number;
use rustc_hash::FxHashMap;

use super::{Base, Edges, Graph, Hub, Kind, Link, Node};
use crate::{Analysis, Books, Finding, Record};

/// How many rows of an item's amount, on each side of its date, are tied to it.
const SAME_AMOUNTS: usize = 3;

pub(super) fn graph(base: Arc<Base>, books: &Books, analysis: &Analysis) -> Graph {
    let mut results = Results { base: &base, books, hubs: Vec::new(), links: Vec::new() };
    for made in &analysis.bank.matches {
        let mut lines = made.records().map(|record| base.rows.node(record));
        let first = lines.next();
        lines.for_each(|line| results.link(line, Link::Matches, first));
    }
    results.rules(analysis);
    let items = analysis.findings.iter().map(|finding| (finding.id, results.item(finding))).collect();
    let (edges, hubs) = (Edges::of(&results.links, results.count() as usize), results.hubs);
    Graph { base, hubs, edges, items }
}

struct Results<'a> {
    base: &'a Base,
    books: &'a Books,
    hubs: Vec<Hub>,
    links: Vec<(Node, Node, Link)>,
}

impl Results<'_> {
    fn count(&self) -> Node {
        self.base.count() + self.hubs.len() as Node
    }

    fn add(&mut self, hub: Hub) -> Node {
        self.hubs.push(hub);
        self.count() - 1
    }

    fn link(&mut self, from: Node, link: Link, to: impl Into<Option<Node>>) {
        self.links.extend(to.into().filter(|to| *to != from).map(|to| (from, to, link)));
    }

    fn rules(&mut self, analysis: &Analysis) {
        let (base, mut nodes) = (self.base, FxHashMap::default());
        for (coding, rule) in analysis.codings.iter().filter_map(|it| Some((it, it.rule.as_ref()?))) {
            let node = *nodes.entry(rule.key()).or_insert_with(|| {
                let node = self.add(Hub::new(Kind::Rule, &rule.id, &rule.text));
                self.link(node, Link::PostedTo, base.named(Kind::Account, &rule.account));
                self.link(node, Link::Party, base.party_called(&rule.scope.vendor));
                node
            });
            self.link(base.rows.node(Record::Bill(coding.place)), Link::CodedBy, node);
        }
    }

    fn item(&mut self, finding: &Finding) -> Node {
        let (base, hub) = (self.base, Hub::new(Kind::Item, finding.id.as_str(), finding.kind));
        let node = self.add(Hub { date: Some(finding.date), amount: Some(finding.amount), ..hub });
        let candidates = finding.bank.iter().flat_map(|facts| &facts.candidates).map(|it| (Link::Candidate, &it.lines));
        for (link, records) in
            [(Link::AtFault, &finding.records), (Link::Supports, &finding.supporting)].into_iter().chain(candidates)
        {
            records.iter().for_each(|record| self.link(node, link, base.rows.node(*record)));
        }
        // A line that nothing matched has no ties but its words and its amount.
        if let Some(&record @ Record::Bank(at)) = finding.records.first() {
            let (line, from) = (&self.books.bank[at as usize], base.rows.node(record));
            let mentioned = base.mentioned(&format!("{} {} {}", line.party, line.description, line.reference));
            mentioned.into_iter().for_each(|other| self.link(from, Link::Mentions, other));
            let alike = base.amounts.of(line.amount);
            let place = alike.partition_point(|it| (it.1, it.2) < (day_number(line.date), from));
            let near = &alike[place.saturating_sub(SAME_AMOUNTS)..alike.len().min(place + SAME_AMOUNTS + 1)];
            near.iter().for_each(|&(.., other)| self.link(from, Link::SameAmount, other));
        }
        node
    }
}
