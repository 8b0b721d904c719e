//! What a control reports, before the gate and before anyone decides.

use books::event::Signature;
use books::{Date, Entry, ItemId, Money, Text};

use smallvec::SmallVec;

use crate::prefetch::{prefetch, prefetch_text};
use crate::{Books, Control, Record};

#[derive(Clone, Debug)]
pub struct Finding {
    pub id: ItemId,
    pub control: &'static Control,
    pub kind: &'static str,
    /// When it arose; its age counts from here.
    pub date: Date,
    /// Never negative, and in the documents' own currency.
    pub amount: Money,
    /// The records at fault.
    pub records: Vec<Record>,
    pub supporting: Vec<Record>,
    /// What happened, with its figures.
    pub explanation: String,
    /// What to do, which is often not an entry.
    pub remedy: String,
    /// The draft, followed by any that later months need, such as an accrual's reversal.
    pub entries: Vec<Entry>,
    pub standing: Standing,
    /// It belongs to this month alone, like an accrual: later closes do not list it, yet its approved entries stay due.
    pub monthly: bool,
    /// A row at fault holds text that reads like an instruction.
    pub flagged: bool,
    pub bank: Option<Box<BankFacts>>,
}

/// How well the evidence carries a finding. The gate turns this into a level.
#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    /// The evidence is incomplete or a check failed.
    Incomplete,
    /// A sign of fraud, a duplicate, an unknown party or a guess: never cleared or approved in bulk.
    Doubtful,
    /// Its wording leaves its kind open, so it is not approved in bulk. A person's rule can still clear it.
    Guessed,
    /// An ordinary draft that waits for approval.
    Drafted,
    /// Code proved the kind, and no money moves. It clears itself if the gate's list and caps allow.
    Proved,
    /// Booked and still on its way to the bank.
    Timing,
    /// Put right during the month being closed; the text says how.
    Settled(String),
}

pub type Gaps = SmallVec<[(Text, Money); 1]>;

/// What the statement and the matcher need to know of a bank item.
#[derive(Clone, Debug, Default)]
pub struct BankFacts {
    /// For each cash account, how far these lines put the bank above the ledger.
    pub gaps: Gaps,
    /// Booked and not banked, whether fresh or stale.
    pub is_timing: bool,
    /// The lines of each possible match, best first.
    pub candidates: Vec<Candidate>,
    /// Present where a rule may be made from the item or applied to it.
    pub signature: Option<Signature>,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub lines: Vec<Record>,
    pub why: String,
}

impl Finding {
    /// A draft with nothing attached yet. `subject` names its cause, usually by the first record at fault, and
    /// must be the same in every run: with the control it makes the id.
    pub fn new(control: &'static Control, kind: &'static str, subject: &str, date: Date, amount: Money) -> Self {
        Self::with_id(ItemId::of(control.name, subject), control, kind, date, amount)
    }

    pub fn with_id(id: ItemId, control: &'static Control, kind: &'static str, date: Date, amount: Money) -> Self {
        Self {
            id,
            control,
            kind,
            date,
            amount: amount.abs(),
            records: Vec::new(),
            supporting: Vec::new(),
            explanation: String::new(),
            remedy: String::new(),
            entries: Vec::new(),
            standing: Standing::Drafted,
            monthly: false,
            flagged: false,
            bank: None,
        }
    }

    /// The amount in the company's currency, where a rate is known.
    pub fn at_risk(&self, books: &Books) -> Option<Money> {
        books.in_own_currency(self.amount, self.date)
    }

    /// The first customer or vendor that its rows name.
    pub fn party<'a>(&self, books: &'a Books) -> Option<&'a Text> {
        self.records.iter().chain(&self.supporting).find_map(|record| books.party(*record))
    }

    /// Asks for the parts that lie apart from it.
    pub(crate) fn prefetch(&self) {
        self.records.iter().take(1).for_each(prefetch);
        [&self.explanation, &self.remedy].into_iter().for_each(|text| prefetch_text(text));
    }

    /// A hash of what a person decides on.
    pub fn fingerprint(&self, books: &Books) -> Text {
        books::short_code([self.kind, &self.amount.plain(), &books.fingerprint(&self.records)], 12)
    }
}
