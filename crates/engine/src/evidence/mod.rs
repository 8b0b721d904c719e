//! The books as a graph, and each item's dossier from it. Nothing is built until a dossier is asked for.

mod base;
mod documents;
mod dossier;
mod exhibit;
mod rank;
mod results;

use std::sync::Arc;

use books::{Date, ItemId, Money, Text};
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use dossier::{Dossier, Edge, Precedent};
pub use exhibit::Exhibit;

use crate::{Analysis, Books, Close, Record};
pub(crate) use base::Base;

/// A row of the books, or one of the hubs that come after them.
pub type Node = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Item,
    Vendor,
    Customer,
    Order,
    Receipt,
    Bill,
    BillLine,
    Payment,
    BankAccount,
    BankLine,
    Account,
    Entry,
    LedgerLine,
    Rate,
    Person,
    Contract,
    Note,
    Rule,
}

/// What an edge says of its two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    AtFault,
    Supports,
    Candidate,
    PartOf,
    PostedTo,
    Party,
    Bills,
    Receives,
    Pays,
    Records,
    Matches,
    ConvertedAt,
    EnteredBy,
    ApprovedBy,
    WrittenBy,
    RepliesTo,
    Mentions,
    CodedBy,
    SameAmount,
}

/// Something that rows refer to, and that has no row of its own.
#[derive(Debug)]
struct Hub {
    kind: Kind,
    id: Text,
    text: Text,
    date: Option<Date>,
    amount: Option<Money>,
}

impl Hub {
    fn new(kind: Kind, id: &str, text: &str) -> Self {
        Self { kind, id: id.into(), text: text.into(), date: None, amount: None }
    }
}

/// Each node's edges, in order.
#[derive(Debug, Default)]
struct Edges {
    /// Those of a node are `ends[starts[node]..starts[node + 1]]`.
    starts: Vec<u32>,
    ends: Vec<(Node, Link)>,
}

impl Edges {
    /// Each of `links` goes both ways.
    fn of(links: &[(Node, Node, Link)], nodes: usize) -> Self {
        let both_ways = || links.iter().flat_map(|&(a, b, link)| [(a, b, link), (b, a, link)]);
        let mut next = vec![0_u32; nodes + 1];
        both_ways().for_each(|(from, ..)| next[from as usize + 1] += 1);
        (1..=nodes).for_each(|node| next[node] += next[node - 1]);
        let mut ends = vec![(0, Link::PartOf); 2 * links.len()];
        for (from, to, link) in both_ways() {
            ends[next[from as usize] as usize] = (to, link);
            next[from as usize] += 1;
        }
        let (mut edges, mut start) = (Self { starts: vec![0], ends: Vec::with_capacity(ends.len()) }, 0);
        for &end in &next[..nodes] {
            let own = &mut ends[std::mem::replace(&mut start, end as usize)..end as usize];
            own.sort_unstable();
            edges.ends.extend(own.chunk_by(|a, b| a.0 == b.0).map(|same| same[0]));
            edges.starts.push(edges.ends.len() as u32);
        }
        edges
    }

    fn from(&self, node: Node) -> &[(Node, Link)] {
        match self.starts.get(node as usize..node as usize + 2) {
            Some(&[start, end]) => &self.ends[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// The rows dated up to a month's end, with what ties them together.
#[derive(Debug)]
pub struct Graph {
    base: Arc<Base>,
    /// Items and rules, numbered after the base's hubs.
    hubs: Vec<Hub>,
    /// Matches, and the edges of items and rules.
    edges: Edges,
    items: FxHashMap<ItemId, Node>,
}

impl Graph {
    pub fn size(&self) -> (usize, usize) {
        (self.edges.starts.len() - 1, (self.base.edges.ends.len() + self.edges.ends.len()) / 2)
    }

    fn hub(&self, node: Node) -> &Hub {
        let at = (node - self.base.rows.count()) as usize;
        self.base.hubs.get(at).unwrap_or_else(|| &self.hubs[at - self.base.hubs.len()])
    }

    pub(crate) fn node(&self, record: Record) -> Node {
        self.base.rows.node(record)
    }

    /// The vendors and customers.
    pub(crate) fn parties(&self) -> impl Iterator<Item = &Text> {
        self.base.hubs.iter().filter(|hub| matches!(hub.kind, Kind::Vendor | Kind::Customer)).map(|hub| &hub.text)
    }

    /// The bank lines, ledger lines, bill lines and payments of this size, whatever their sign.
    pub(crate) fn of_amount(&self, amount: Money) -> impl Iterator<Item = Record> {
        self.base.amounts.of(amount).iter().filter_map(|it| self.base.rows.record(it.2))
    }

    fn edges(&self, node: Node) -> [&[(Node, Link)]; 2] {
        [self.base.edges.from(node), self.edges.from(node)]
    }

    fn link(&self, from: Node, to: Node) -> Option<Link> {
        let find = |edges: &[(Node, Link)]| Some(edges[edges.binary_search_by_key(&to, |edge| edge.0).ok()?].1);
        self.edges(from).into_iter().find_map(find)
    }
}

impl<'a> Close<'a> {
    /// Built on first use, and kept with the analysis.
    pub fn graph(&self) -> &'a Graph {
        let Analysis { graph, kept, .. } = self.analysis;
        let base = || kept.graph.get_or_init(|| Base::of(self.context).into()).clone();
        graph.get_or_init(|| results::graph(base(), self.context.books, self.analysis))
    }
}

/// Numbers the rows of every list, one list after another.
#[derive(Debug)]
struct Rows([Node; 10]);

impl Rows {
    const LISTS: [fn(u32) -> Record; 9] = {
        use Record::*;
        [Bank, Ledger, Vendor, Order, Receipt, Bill, Payment, Rate, Note]
    };

    fn of(books: &Books) -> Self {
        let Books { bank, ledger, vendors, orders, receipts, bills, payments, rates, notes, .. } = books;
        let cash = [0, bank.len(), ledger.len(), vendors.len(), orders.len(), receipts.len()];
        let sizes = [cash.as_slice(), &[bills.len(), payments.len(), rates.len(), notes.len()]].concat();
        Self(std::array::from_fn(|list| sizes[..=list].iter().sum::<usize>() as Node))
    }

    fn count(&self) -> Node {
        self.0[Self::LISTS.len()]
    }

    fn node(&self, record: Record) -> Node {
        use Record::*;
        let (Bank(at) | Ledger(at) | Vendor(at) | Order(at) | Receipt(at) | Bill(at) | Payment(at) | Rate(at)
        | Note(at)) = record;
        self.0[Self::LISTS.iter().position(|list| list(at) == record).unwrap_or_default()] + at
    }

    fn record(&self, node: Node) -> Option<Record> {
        let list = self.0.partition_point(|first| *first <= node) - 1;
        Some(Self::LISTS.get(list)?(node - self.0[list]))
    }
}

/// Rows by size in minor units, then by day.
#[derive(Debug, Default)]
struct Amounts(Vec<(u64, i32, Node)>);

impl Amounts {
    fn size(amount: Money) -> u64 {
        amount.minor().unsigned_abs().try_into().unwrap_or(u64::MAX)
    }

    fn of(&self, amount: Money) -> &[(u64, i32, Node)] {
        let size = Self::size(amount);
        &self.0[self.0.partition_point(|it| it.0 < size)..self.0.partition_point(|it| it.0 <= size)]
    }
}
