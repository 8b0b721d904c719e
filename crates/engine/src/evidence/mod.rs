//! The books as a graph, and each item's dossier from it. Nothing is built until a dossier is asked for.

mod build;
mod dossier;
mod exhibit;
mod rank;

use books::{Date, ItemId, Money, Text};
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use dossier::{Dossier, Edge, Precedent};
pub use exhibit::Exhibit;

use crate::{Books, Close, Record};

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

/// The rows dated up to a month's end, with what ties them together.
#[derive(Debug)]
pub struct Graph {
    rows: Rows,
    hubs: Vec<Hub>,
    /// Each node's edges are `edges[starts[node]..starts[node + 1]]`, in order.
    starts: Vec<u32>,
    edges: Vec<(Node, Link)>,
    items: FxHashMap<ItemId, Node>,
    amounts: Amounts,
}

impl Graph {
    pub fn size(&self) -> (usize, usize) {
        (self.starts.len() - 1, self.edges.len() / 2)
    }

    pub(crate) fn node(&self, record: Record) -> Node {
        self.rows.node(record)
    }

    /// The vendors and customers.
    pub(crate) fn parties(&self) -> impl Iterator<Item = &Text> {
        self.hubs.iter().filter(|hub| matches!(hub.kind, Kind::Vendor | Kind::Customer)).map(|hub| &hub.text)
    }

    /// The bank lines, ledger lines, bill lines and payments of this size, whatever their sign.
    pub(crate) fn of_amount(&self, amount: Money) -> impl Iterator<Item = Record> {
        self.amounts.of(amount).iter().filter_map(|it| self.rows.record(it.2))
    }

    fn edges(&self, node: Node) -> &[(Node, Link)] {
        &self.edges[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    fn link(&self, from: Node, to: Node) -> Option<Link> {
        let edges = self.edges(from);
        edges.get(edges.partition_point(|edge| edge.0 < to)).filter(|edge| edge.0 == to).map(|edge| edge.1)
    }
}

impl<'a> Close<'a> {
    /// Built on first use, and kept with the analysis.
    pub fn graph(&self) -> &'a Graph {
        self.analysis.graph.get_or_init(|| build::graph(self.context, self.analysis))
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
