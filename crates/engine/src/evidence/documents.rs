//! Orders, bills and payments by the ids and numbers that other rows call them. Each kind, and each vendor, numbers its own.

use rustc_hash::FxHashMap;

use super::{Kind, Node};
use crate::grouping::hash;

/// By the hash of kind, name and party, and again with no party. A name that two documents share names neither.
#[derive(Debug, Default)]
pub(super) struct Documents(FxHashMap<u64, Option<Node>>);

impl Documents {
    pub fn add(&mut self, kind: Kind, name: &str, party: Option<Node>, node: Node) {
        for party in [party, None].into_iter().filter(|_| !name.is_empty()) {
            self.0.entry(hash((kind, name, party))).or_insert(Some(node)).take_if(|known| *known != node);
        }
    }

    /// The document of the first of `kinds` that has this name: the party's own, or else anyone's.
    pub fn find(&self, kinds: &[Kind], name: &str, party: Option<Node>) -> Option<Node> {
        let of = |party| kinds.iter().find_map(|kind| self.0.get(&hash((*kind, name, party))));
        *of(party).or_else(|| of(None))?
    }

    /// Those of any kind that a text may mean by `name`.
    pub fn called(&self, name: &str) -> impl Iterator<Item = Node> {
        [Kind::Order, Kind::Bill, Kind::Payment].into_iter().filter_map(move |kind| self.find(&[kind], name, None))
    }
}
