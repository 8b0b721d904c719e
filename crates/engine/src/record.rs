//! One way to point at any row of the books, and to show it.

use books::{Date, Money, Origin, Part, Text, format_text};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Books, CashAccount};

/// A place in one of the lists of [`Books`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Record {
    Bank(u32),
    Ledger(u32),
    Vendor(u32),
    Order(u32),
    Receipt(u32),
    Bill(u32),
    Payment(u32),
    Rate(u32),
    Note(u32),
}

/// A record as evidence for a person.
#[derive(Clone, Debug, Serialize)]
pub struct Row<'a> {
    pub part: Part,
    pub id: Text,
    pub date: Option<Date>,
    pub text: String,
    pub amount: Option<Money>,
    pub file: &'a str,
    pub line: u32,
}

impl Books {
    /// The name that results use. The lines of one bill, order or payment share their document's.
    pub fn name(&self, record: Record) -> Text {
        match record {
            Record::Bank(at) => self.bank[at as usize].id.clone(),
            Record::Ledger(at) => self.ledger[at as usize].id.clone(),
            Record::Vendor(at) => self.vendors[at as usize].id.clone(),
            Record::Order(at) => self.orders[at as usize].id.clone(),
            Record::Receipt(at) => self.receipts[at as usize].id.clone(),
            Record::Bill(at) => self.bills[at as usize].id.clone(),
            Record::Payment(at) => self.payments[at as usize].id.clone(),
            Record::Note(at) => self.notes[at as usize].id.clone(),
            Record::Rate(at) => format_text!("{} {}", self.rates[at as usize].currency, self.rates[at as usize].date),
        }
    }

    /// The names of `records`, in order and each once.
    pub fn names(&self, records: &[Record]) -> Vec<Text> {
        let mut seen = rustc_hash::FxHashSet::default();
        records
            .iter()
            .map(|&record| self.name(record))
            .filter(|name| records.len() == 1 || seen.insert(name.clone()))
            .collect()
    }

    /// The bank or cash ledger line called `id`, with its account and its amount in that account's currency.
    /// `bank:7` and `ledger:7` tell apart two lines with one id.
    pub fn cash_line_named(&self, id: &str) -> Result<(Record, &CashAccount, Money), String> {
        let (in_bank, in_ledger) = (id.strip_prefix("bank:").unwrap_or(id), id.strip_prefix("ledger:").unwrap_or(id));
        let mut found = self.cash_accounts.iter().flat_map(|account| {
            let bank = account.lines.clone().into_par_iter().filter(|at| self.bank[*at].id == in_bank);
            let ledger = account.booked.par_iter().map(|(at, ..)| (*at, &self.ledger[*at as usize]));
            let ledger = ledger
                .filter(|(_, line)| line.id == in_ledger)
                .filter_map(|(at, line)| Some((Record::Ledger(at), account, self.amount_in(line, account)?)));
            bank.map(|at| (Record::Bank(at as u32), account, self.bank[at].amount)).chain(ledger).collect::<Vec<_>>()
        });
        match (found.next(), found.next()) {
            (Some(line), None) => Ok(line),
            (None, _) => Err(format!("no bank line, and no ledger line in a bank account, is called {id}")),
            _ => Err(format!("both the bank and the ledger have a line {id}. Write bank:{id} or ledger:{id}")),
        }
    }

    /// The customer or vendor of a ledger line or a bill.
    #[inline]
    pub fn party(&self, record: Record) -> Option<&Text> {
        match record {
            Record::Ledger(at) => Some(&self.ledger[at as usize].party),
            Record::Bill(at) => Some(&self.bills[at as usize].vendor),
            _ => None,
        }
        .filter(|party| !party.is_empty())
    }

    pub fn row(&self, record: Record) -> Row<'_> {
        let row = |origin: Origin, date, words: &[&str], amount| {
            let (file, part) = &self.files[origin.file as usize];
            let text = words.iter().filter(|text| !text.is_empty()).copied().collect::<Vec<_>>().join(" · ");
            Row { part: *part, id: self.name(record), date, text, amount, file, line: origin.line }
        };
        match record {
            Record::Bank(at) => {
                let it = &self.bank[at as usize];
                row(it.origin, Some(it.date), &[&it.party, &it.description, &it.reference], Some(it.amount))
            }
            Record::Ledger(at) => {
                let it = &self.ledger[at as usize];
                row(it.origin, Some(it.date), &[&it.account, &it.party, &it.reference, &it.memo], Some(it.amount))
            }
            Record::Vendor(at) => {
                let it = &self.vendors[at as usize];
                row(it.origin, None, &[&it.name, &it.tax_id, &it.bank_account], None)
            }
            Record::Order(at) => {
                let it = &self.orders[at as usize];
                let terms = format!("line {}: {} at {}", it.line, it.quantity, it.unit_price);
                let amount = Money::rounded(it.quantity.saturating_mul(it.unit_price), it.currency);
                row(it.origin, Some(it.date), &[&it.vendor_id, &it.description, &terms], Some(amount))
            }
            Record::Receipt(at) => {
                let it = &self.receipts[at as usize];
                row(it.origin, Some(it.date), &[&it.order, &format!("quantity {}", it.quantity)], None)
            }
            Record::Bill(at) => {
                let it = &self.bills[at as usize];
                let terms = it.quantity.zip(it.unit_price).map(|(count, price)| format!("{count} at {price}"));
                let words = [&it.vendor, &it.number, &it.order, &it.description, terms.as_deref().unwrap_or("")];
                row(it.origin, Some(it.date), &words, Some(it.amount))
            }
            Record::Payment(at) => {
                let it = &self.payments[at as usize];
                let words: [&str; 5] = [&it.vendor_id, &it.bill, &it.method, &it.reference, &it.payee_account];
                row(it.origin, Some(it.date), &words, Some(it.amount))
            }
            Record::Rate(at) => {
                let it = &self.rates[at as usize];
                row(it.origin, Some(it.date), &[&it.rate.to_string()], None)
            }
            Record::Note(at) => {
                let it = &self.notes[at as usize];
                row(it.origin, it.date, &[&it.author, &it.text], None)
            }
        }
    }

    /// A hash of what `records` say. It does not change when a row moves within or between files.
    pub fn fingerprint(&self, records: &[Record]) -> Text {
        let facts = |&record: &Record| {
            let Row { date, text, amount, .. } = self.row(record);
            let (date, amount) = (date.map(|day| day.to_string()), amount.map(Money::plain));
            format!("{}|{text}|{}", date.unwrap_or_default(), amount.unwrap_or_default())
        };
        let mut facts: Vec<String> = records.iter().map(facts).collect();
        facts.sort_unstable();
        books::short_code(facts.iter().map(String::as_str), 12)
    }
}
