//! A match, and the reason for it.

use serde::{Serialize, Serializer};

use crate::grouping::Group;
use crate::{Books, Record};

/// Lines that add up to the same on both sides. One side is empty when lines cancel each other.
#[derive(Clone, Debug)]
pub struct Match {
    /// Places in `Books::bank`.
    pub bank: Group,
    /// Places in `Books::ledger`.
    pub ledger: Group,
    pub rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    ChequeNumber,
    SharedReference,
    SameParty,
    LearnedName,
    Twins,
    UniqueAmount,
    Transfer,
    BankCharge,
    Batch,
    NetOfFees,
    PartySum,
    Void,
    Correction,
    OwnEntry,
    ByHand,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Self::ChequeNumber => "cheque_number",
            Self::SharedReference => "shared_reference",
            Self::SameParty => "same_party",
            Self::LearnedName => "learned_name",
            Self::Twins => "twins",
            Self::UniqueAmount => "unique_amount",
            Self::Transfer => "transfer",
            Self::BankCharge => "bank_charge",
            Self::Batch => "batch",
            Self::NetOfFees => "net_of_fees",
            Self::PartySum => "party_sum",
            Self::Void => "void",
            Self::Correction => "correction",
            Self::OwnEntry => "own_entry",
            Self::ByHand => "by_hand",
        }
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Match {
    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.bank.iter().map(|at| Record::Bank(*at)).chain(self.ledger.iter().map(|at| Record::Ledger(*at)))
    }

    /// The proof in words.
    pub fn why(&self, books: &Books) -> String {
        <[&str; 2]>::from(self.reason(books)).concat()
    }

    /// A phrase with nothing in it that JSON escapes, and the name that ends it.
    pub(crate) fn reason<'a>(&self, books: &'a Books) -> (&'static str, &'a str) {
        let first = self.ledger.first().map(|at| &books.ledger[*at as usize]);
        let party = || first.map_or("", |line| if line.party.is_empty() { &line.memo } else { &line.party });
        let (phrase, name) = match self.rule {
            Rule::ChequeNumber => ("same amount and cheque number", ""),
            Rule::SharedReference if self.bank.len() + self.ledger.len() == 2 => ("same amount and reference", ""),
            Rule::SharedReference => ("lines with one reference, which add up in one way only", ""),
            Rule::SameParty => ("same amount, and both name ", party()),
            Rule::LearnedName => ("same amount, and earlier matches show that this wording means ", party()),
            Rule::Twins => ("equal payments that nothing tells apart, matched oldest first: ", party()),
            Rule::UniqueAmount => ("the only lines of this amount near this date, and nothing in them disagrees", ""),
            Rule::Transfer => ("same amount, moved between own accounts", ""),
            Rule::BankCharge => ("the bank's own charges or interest, booked for the same amount", ""),
            Rule::Batch => ("a batch with the same total, and the only one near this date", ""),
            Rule::NetOfFees => ("a payout less its fees and refunds, from ", party()),
            Rule::PartySum => ("lines that add up in one way only, all of ", party()),
            Rule::Void => ("an entry and its reversal", ""),
            Rule::Correction => ("an open item and its correction in the ledger", ""),
            Rule::OwnEntry => ("an item and the entry that tieout drafted for it", ""),
            Rule::ByHand => ("matched by a person", ""),
        };
        (if name.is_empty() { phrase.trim_end_matches([':', ' ']) } else { phrase }, name)
    }
}
