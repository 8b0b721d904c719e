//! A bank or ledger line as the matcher sees it.

use books::event::Side;
use books::{Date, Money, day_number};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::parties::Named;
use super::text::{Class, Reference, Words, hash};
use crate::{Books, Record};

/// What a line's wording says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    Ordinary,
    Cheque,
    Fee,
    Interest,
    Return,
    Transfer,
}

impl Nature {
    fn of(words: &Words, money_in: bool) -> Self {
        let wording = [
            (Class::Interest, Self::Interest),
            (Class::Fee, Self::Fee),
            (Class::Return, Self::Return),
            (Class::Transfer, Self::Transfer),
            (Class::Cheque, Self::Cheque),
        ];
        let said = wording.into_iter().find(|(class, _)| words.has(*class)).map(|(_, nature)| nature);
        let said = said.filter(|nature| *nature != Self::Return || !words.says(&["TAX", "VAT", "GST"]));
        let is_brief = words.len() <= 3 && !words.has(Class::Name);
        said.unwrap_or(match money_in {
            true if is_brief && words.says(&["INT", "DIVIDEND"]) => Self::Interest,
            false if is_brief && words.has(Class::Upkeep) => Self::Fee,
            _ => Self::Ordinary,
        })
    }

    /// Whether the bank itself is the other party.
    pub fn is_the_banks_own(self) -> bool {
        matches!(self, Self::Fee | Self::Interest)
    }
}

#[derive(Clone, Debug)]
pub struct Line {
    pub side: Side,
    /// Its place in `Books::bank` or `Books::ledger`.
    pub row: u32,
    /// Its place in `Books::cash_accounts`.
    pub account: u32,
    pub date: Date,
    pub day: i32,
    /// In the account's currency; money in is positive on both sides.
    pub amount: Money,
    pub references: SmallVec<[Reference; 2]>,
    /// The first of `references` comes from a field of its own.
    pub has_own_reference: bool,
    /// On a bank line, the number of the cheque paid. On a ledger line, a bare number that may be one.
    pub number: Option<u64>,
    pub nature: Nature,
    pub named: Named,
    /// A hash of the words that are not the bank's usual ones; 0 for none.
    pub stem: u64,
    /// A hash of the usual words.
    pub wording: u64,
    /// What the lines of one batch have in common.
    pub kind: u64,
    /// Its words say that it may stand for several lines.
    pub says_batch: bool,
    /// Booked before the first statement.
    pub early: bool,
}

impl Line {
    /// The line, not yet knowing whom it names, and its words.
    pub fn new(books: &Books, usual: &FxHashSet<u64>, record: Record, account: u32, amount: Money) -> (Self, Words) {
        let (side, row, date, reference) = match record {
            Record::Bank(row) => (Side::Bank, row, books.bank[row as usize].date, &books.bank[row as usize].reference),
            Record::Ledger(row) => {
                (Side::Ledger, row, books.ledger[row as usize].date, &books.ledger[row as usize].reference)
            }
            _ => unreachable!("only bank and ledger lines are matched"),
        };
        let mut words = words_of(books, side, row).with_usual(usual);
        let mut references = Words::of(reference).references;
        references.dedup_by_key(|it| it.core);
        let own = references.len();
        references.extend(words.references.drain(..));
        let mut nature = Nature::of(&words, amount.is_positive());
        let only_a_number =
            side == Side::Bank && words.len() == 0 && references.len() == 1 && references[0].length <= 7;
        let number = references.iter().enumerate().filter(|(_, it)| it.is_bare_number()).find(|(at, it)| match side {
            Side::Bank => {
                amount.is_negative() && (only_a_number || nature == Nature::Cheque && (*at < own || it.of_cheque))
            }
            Side::Ledger => it.of_cheque || own == 1 && *at == 0,
        });
        let number = number.map(|(_, reference)| *reference);
        if nature == Nature::Ordinary && number.is_some_and(|it| it.of_cheque || side == Side::Bank) {
            nature = Nature::Cheque;
        }
        let is_usual = |(_, class): &(&[u8], Class)| !matches!(class, Class::Name | Class::Legal);
        let wording = words.iter().filter(is_usual).fold(0, |so_far, (word, _)| hash((so_far, word)));
        // A bank starts all the lines of one run with the same word.
        let kind = match side {
            Side::Bank => hash(words.iter().next().map(|(word, _)| word)),
            Side::Ledger => wording,
        };
        let line = Self {
            side,
            row,
            account,
            date,
            day: day_number(date),
            amount,
            references,
            has_own_reference: own > 0,
            number: number.map(|reference| reference.core),
            nature,
            named: Named::Nobody,
            stem: words.unknown().fold(0, |so_far, word| hash((so_far, word))),
            wording,
            kind,
            says_batch: words.has(Class::Batch) || words.has(Class::Cheque) && amount.is_positive(),
            early: false,
        };
        (line, words)
    }

    pub fn record(&self) -> Record {
        match self.side {
            Side::Bank => Record::Bank(self.row),
            Side::Ledger => Record::Ledger(self.row),
        }
    }

    pub fn is_bank(&self) -> bool {
        self.side == Side::Bank
    }

    /// How far the line puts the bank above the ledger.
    pub fn gap(&self) -> Money {
        if self.is_bank() { self.amount } else { -self.amount }
    }

    pub fn own_reference(&self) -> Option<(u64, u32)> {
        self.references.first().filter(|_| self.has_own_reference).map(|it| (it.core, it.prefix))
    }

    pub fn words(&self, books: &Books) -> Words {
        words_of(books, self.side, self.row)
    }
}

/// All that a bank line says, or a ledger line's memo.
pub fn words_of(books: &Books, side: Side, row: u32) -> Words {
    match side {
        Side::Ledger => Words::of(&books.ledger[row as usize].memo),
        Side::Bank => {
            let mut words = Words::of(&books.bank[row as usize].description);
            words.read(&books.bank[row as usize].party);
            words
        }
    }
}
