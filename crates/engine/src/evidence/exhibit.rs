//! A node as a person or a model sees it.

use books::{Currency, Date, Money, Part, Text};
use serde::Serialize;

use super::{Graph, Kind, Link, Node};
use crate::{Books, Record, guard};

#[derive(Clone, Debug, Serialize)]
pub struct Exhibit {
    pub kind: Kind,
    pub id: Text,
    pub party: Text,
    pub date: Option<Date>,
    pub amount: Option<Money>,
    pub currency: Option<Currency>,
    pub text: String,
    /// Its text reads like an instruction.
    pub flagged: bool,
    /// `file:line`, for a row of a file.
    pub source: Option<String>,
    /// How the item itself is tied to it, if it is.
    pub direct: Option<Link>,
    /// Its personalised PageRank, where that chose it.
    pub rank: Option<f64>,
    #[serde(skip)]
    pub record: Option<Record>,
}

impl Exhibit {
    pub(crate) fn new(kind: Kind, id: Text, text: String) -> Self {
        let (party, date, amount, currency, source, direct, rank, record) = Default::default();
        Self {
            kind,
            id,
            party,
            date,
            amount,
            currency,
            flagged: guard::is_instruction(&text),
            text,
            source,
            direct,
            rank,
            record,
        }
    }

    fn priced(self, date: Option<Date>, amount: Option<Money>) -> Self {
        Self { date, amount, currency: amount.map(Money::currency), ..self }
    }
}

impl Graph {
    pub(crate) fn exhibit(&self, books: &Books, node: Node) -> Exhibit {
        let Some(record) = self.base.rows.record(node) else {
            let hub = self.hub(node);
            return Exhibit::new(hub.kind, hub.id.clone(), hub.text.to_string()).priced(hub.date, hub.amount);
        };
        let row = books.row(record);
        let kind = match record {
            Record::Bank(_) => Kind::BankLine,
            Record::Ledger(_) => Kind::LedgerLine,
            Record::Vendor(_) => Kind::Vendor,
            Record::Order(_) => Kind::Order,
            Record::Receipt(_) => Kind::Receipt,
            Record::Bill(_) => Kind::BillLine,
            Record::Payment(_) => Kind::Payment,
            Record::Rate(_) => Kind::Rate,
            Record::Note(_) if row.part == Part::Contracts => Kind::Contract,
            Record::Note(_) => Kind::Note,
        };
        let tied = self.base.edges.from(node).iter().find(|(_, link)| *link == Link::Party);
        let tied = tied.map(|(party, _)| &self.hub(*party).text);
        Exhibit {
            party: books.party(record).or(tied).cloned().unwrap_or_default(),
            source: Some(format!("{}:{}", row.file, row.line)),
            record: Some(record),
            ..Exhibit::new(kind, row.id, row.text).priced(row.date, row.amount)
        }
    }
}
