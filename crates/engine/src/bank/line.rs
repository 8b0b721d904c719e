//! A bank or ledger line as the matcher sees it.

use std::collections::hash_map::Entry;
use std::num::NonZeroU64;

use books::event::Side;
use books::{Date, Money, day_number};
use rustc_hash::{FxHashMap, FxHashSet};

use super::named::Named;
use super::reference::References;
use super::text::Words;
use super::vocabulary::Class;
use crate::grouping::hash;
use crate::prefetch::prefetch;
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

/// It fills two cache lines, and the first holds what most passes look at.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Line {
    pub named: Named,
    /// In the account's currency; money in is positive on both sides.
    pub amount: Money,
    /// Its place in `Books::bank` or `Books::ledger`.
    pub row: u32,
    /// Its place in `Books::cash_accounts`.
    pub account: u32,
    pub date: Date,
    pub day: i32,
    /// What the lines of one batch have in common.
    pub kind: u32,
    pub side: Side,
    pub nature: Nature,
    /// The first of `references` comes from a field of its own.
    pub has_own_reference: bool,
    /// Its words say that it may stand for several lines.
    pub says_batch: bool,
    /// Booked before the first statement.
    pub early: bool,
    pub references: References,
    /// On a bank line, the number of the cheque paid. On a ledger line, a bare number that may be one.
    pub number: Option<NonZeroU64>,
    /// A hash of the words that are not the bank's usual ones; 0 for none.
    pub stem: u64,
    /// A hash of the usual words.
    pub wording: u32,
    /// A hash of a ledger line's memo.
    pub memo: u32,
}

impl Line {
    /// `name` says whom the line's words name.
    #[inline]
    pub fn new(
        books: &Books,
        usual: &FxHashSet<u64>,
        record: Record,
        account: u32,
        reader: &mut Reader,
        name: impl FnOnce(&Words) -> Named,
    ) -> Self {
        let (side, row, date, amount, reference) = match record {
            Record::Bank(row) => {
                let line = &books.bank[row as usize];
                (Side::Bank, row, line.date, line.amount, &line.reference)
            }
            Record::Ledger(row) => {
                let line = &books.ledger[row as usize];
                let amount = books.amount_in(line, &books.cash_accounts[account as usize]);
                (
                    Side::Ledger,
                    row,
                    line.date,
                    amount.expect("only lines with such an amount are loaded"),
                    &line.reference,
                )
            }
            _ => unreachable!("only bank and ledger lines are matched"),
        };
        let mut references = References::new();
        reader.words.clear();
        reader.words.read(reference, &mut references);
        references.dedup_by_key(|it| it.core);
        let own = references.len();
        let may_be_cheque = own == 1 && !numbers_something_else(&reader.words);
        let (words, memo) = reader.read(books, usual, side, row, &mut references);
        let mut nature = Nature::of(words, amount.is_positive());
        let only_a_number =
            side == Side::Bank && words.len() == 0 && references.len() == 1 && references[0].length <= 7;
        let number = references.iter().enumerate().filter(|(_, it)| it.is_bare_number()).find(|(at, it)| match side {
            Side::Bank => {
                amount.is_negative() && (only_a_number || nature == Nature::Cheque && (*at < own || it.of_cheque))
            }
            Side::Ledger => it.of_cheque || may_be_cheque && *at == 0,
        });
        let number = number.map(|(_, reference)| *reference);
        if nature == Nature::Ordinary && number.is_some_and(|it| it.of_cheque || side == Side::Bank) {
            nature = Nature::Cheque;
        }
        let wording = words.hash_of(|class| !matches!(class, Class::Name | Class::Legal)) as u32;
        // A bank starts all the lines of one run with the same word.
        let kind = match side {
            Side::Bank => hash(words.hashes().first()) as u32,
            Side::Ledger => wording,
        };
        Self {
            side,
            row,
            account,
            date,
            day: day_number(date),
            amount,
            references,
            has_own_reference: own > 0,
            number: number.and_then(|reference| NonZeroU64::new(reference.core)),
            nature,
            named: name(words),
            stem: words.hash_of(|class| class == Class::Name),
            wording,
            memo,
            kind,
            says_batch: words.has(Class::Batch) || words.has(Class::Cheque) && amount.is_positive(),
            early: false,
        }
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.named);
        prefetch(&self.stem);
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
        self.references.first().filter(|_| self.has_own_reference).map(|it| (it.core, it.prefix()))
    }

    pub fn words(&self, books: &Books) -> Words {
        words_of(books, self.side, self.row)
    }
}

/// Whether a reference's words, as in `Batch 1042`, show that its number is no cheque's.
fn numbers_something_else(reference: &Words) -> bool {
    reference.has(Class::Batch)
        || reference.has(Class::Transfer)
        || reference.says(&["ACH", "BACS", "BILL", "EFT", "INV", "INVOICE", "SEPA", "WIRE"])
}

/// Reads line after line with the same buffers. Ledgers use a few memos again and again, so those are read once.
#[derive(Default)]
pub struct Reader {
    words: Words,
    memos: FxHashMap<u64, (Words, References)>,
}

impl Reader {
    const MOST_MEMOS: usize = 256;

    /// The line's words and a hash of its memo. Its references are added to `references`.
    fn read(
        &mut self,
        books: &Books,
        usual: &FxHashSet<u64>,
        side: Side,
        row: u32,
        references: &mut References,
    ) -> (&Words, u32) {
        let read_into = |words: &mut Words, references: &mut References| {
            read(books, side, row, words, references);
            words.know_usual(usual);
        };
        let memo = (side == Side::Ledger).then(|| hash(books.ledger[row as usize].memo.as_str()));
        let has_room = self.memos.len() < Self::MOST_MEMOS;
        let known = match memo.map(|memo| self.memos.entry(memo)) {
            Some(Entry::Occupied(known)) => known.into_mut(),
            Some(Entry::Vacant(place)) if has_room => {
                let known = place.insert(Default::default());
                read_into(&mut known.0, &mut known.1);
                known
            }
            _ => {
                read_into(&mut self.words, references);
                return (&self.words, memo.unwrap_or(0) as u32);
            }
        };
        known.1.iter().for_each(|reference| references.push(*reference));
        (&known.0, memo.unwrap_or(0) as u32)
    }
}

pub fn words_of(books: &Books, side: Side, row: u32) -> Words {
    let mut words = Words::default();
    read(books, side, row, &mut words, &mut References::new());
    words
}

/// Reads all that a bank line says, or a ledger line's memo.
fn read(books: &Books, side: Side, row: u32, words: &mut Words, references: &mut References) {
    words.clear();
    match side {
        Side::Ledger => words.read(&books.ledger[row as usize].memo, references),
        Side::Bank => {
            words.read(&books.bank[row as usize].description, references);
            words.read(&books.bank[row as usize].party, references);
        }
    }
}
