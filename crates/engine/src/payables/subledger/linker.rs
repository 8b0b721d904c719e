//! Finds each document's lines in one ledger account.

use std::hash::Hash;

use books::{Date, Money, Period, day_number};
use rayon::prelude::*;

use super::{Places, Supplier};
use crate::Record;
use crate::grouping::hash;
use crate::keyed::Keyed;
use crate::prefetch::SHARE;

/// How long before its own date a document may have been posted under its name.
pub const EARLY_DAYS: i32 = 45;
/// How long after its date a document may have been posted without its name.
const LATE_DAYS: i32 = 45;

/// A bill or a payment as the ledger should show it.
pub struct Document<'a> {
    /// What the ledger's reference may be. The second can be shared, like the name of a payment run.
    pub names: [&'a str; 3],
    pub supplier: Supplier,
    pub date: Date,
    /// In the company's currency, if a rate is known. A debit is positive.
    pub amount: Option<Money>,
    pub is_debit: bool,
    pub is_foreign: bool,
    /// Whether it is ready to be posted, and so may be part of a total.
    pub is_due: bool,
}

/// A ledger line.
#[derive(Clone, Copy)]
pub struct Posting<'a> {
    pub at: u32,
    pub name: &'a str,
    /// The name's hash, which spares reading it again for each way of linking.
    pub key: u64,
    pub supplier: Supplier,
    pub date: Date,
    pub amount: Money,
}

/// A document's ledger lines, and how much of them is the document's. A debit is positive.
#[derive(Clone)]
pub struct Posted {
    pub lines: Places,
    pub amount: Money,
}

impl Posted {
    /// Posted and then taken back.
    pub fn is_void(&self) -> bool {
        self.amount.is_zero() && self.lines.len() > 1
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.lines.iter().copied().map(Record::Ledger)
    }
}

struct Linker<'l, 'a> {
    documents: &'l [Document<'a>],
    open: &'l mut Vec<Posting<'a>>,
    posted: Vec<Option<Posted>>,
}

/// What was posted for each document. Documents and lines come oldest first, and the lines that are left stay in `open`.
pub fn link<'a>(documents: &[Document<'a>], open: &mut Vec<Posting<'a>>) -> Vec<Option<Posted>> {
    let mut it = Linker { documents, open, posted: vec![None; documents.len()] };
    let named =
        |document: &Document<'a>, name: usize| Some(document.names[name]).filter(|name| !name.is_empty()).map(hash);
    let in_reach = |days| days >= -EARLY_DAYS;
    for name in [1, 0, 2] {
        it.pairs(|d| Some((named(d, name)?, d.supplier, d.amount?)), |l| (l.key, l.supplier, l.amount), in_reach);
    }
    for name in [1, 0] {
        it.pairs(|d| Some((named(d, name)?, d.amount?)), |l| (l.key, l.amount), in_reach);
    }
    it.totals(|d| Some((named(d, 1)?, d.supplier)), |l| (l.key, l.supplier));
    it.totals(|d| named(d, 1), |l| l.key);
    for name in [1, 0, 2] {
        for supplier in [|d: &Document| d.supplier, |_: &Document| Supplier::UNKNOWN] {
            it.any_amount(|d| Some((named(d, name)?, supplier(d), d.is_debit)), |l| (l.key, l.supplier, l.is_debit()));
        }
    }
    let soon_after = |days| (0..=LATE_DAYS).contains(&days);
    it.pairs(|d| Some((d.supplier, d.amount?)), |l| (l.supplier, l.amount), soon_after);
    it.pairs(|d| Some((Supplier::UNKNOWN, d.amount?)), |l| (l.supplier, l.amount), soon_after);
    it.pairs(|d| d.amount.filter(|_| d.is_due), |l| l.amount, |days| days == 0);
    it.totals(|d| Some((d.supplier, d.date, d.is_debit)), |l| (l.supplier, l.date, l.is_debit()));
    it.any_amount(|d| d.is_foreign.then_some((d.supplier, d.date, d.is_debit)), |l| (l.supplier, l.date, l.is_debit()));
    it.totals(|d| Some((d.date, d.is_debit)), |l| (l.date, l.is_debit()));
    it.totals(|d| Some((Period::of(d.date), d.is_debit)), |l| (Period::of(l.date), l.is_debit()));
    it.posted
}

impl Posting<'_> {
    fn is_debit(&self) -> bool {
        self.amount.is_positive()
    }
}

impl<'a> Linker<'_, 'a> {
    /// Hands `decide` the waiting documents and open lines under each key. It gives the places of the lines it took.
    fn by_key<K: Hash + Sync>(
        &mut self,
        of_document: impl Fn(&Document<'a>) -> Option<K>,
        of_line: impl Fn(&Posting<'a>) -> K + Sync,
        decide: impl Fn(&mut Self, &[u32], &[u32]) -> Places,
    ) {
        let waiting = || self.documents.iter().zip(0..).filter(|(_, at)| self.posted[*at as usize].is_none());
        let Some((oldest, _)) = waiting().next().filter(|_| !self.open.is_empty()) else { return };
        let (mut places, mut groups) = (Keyed::<K, usize>::default(), Vec::<(Places, Places)>::new());
        for (key, at) in waiting().filter_map(|(document, at)| Some((of_document(document)?, at))) {
            let place = *places.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Default::default);
            groups[place].0.push(at);
        }
        let first = self.open.partition_point(|line| days_after(oldest, line) < -EARLY_DAYS);
        let lines = self.open.par_iter().enumerate().skip(first).with_min_len(SHARE);
        for (at, place) in lines.filter_map(|(at, line)| Some((at, *places.get(&of_line(line))?))).collect::<Vec<_>>() {
            let (documents, lines) = &mut groups[place];
            if days_after(&self.documents[documents[0] as usize], &self.open[at]) >= -EARLY_DAYS {
                lines.push(at as u32);
            }
        }
        let mut kept = vec![true; self.open.len()];
        for (documents, lines) in groups.iter().filter(|(_, lines)| !lines.is_empty()) {
            decide(self, documents, lines).into_iter().for_each(|line| kept[line as usize] = false);
        }
        let mut kept = kept.into_iter();
        self.open.retain(|_| kept.next() == Some(true));
    }

    /// One line for one document, the oldest whose distance in days `fits`.
    fn pairs<K: Hash + Sync>(
        &mut self,
        of_document: impl Fn(&Document<'a>) -> Option<K>,
        of_line: impl Fn(&Posting<'a>) -> K + Sync,
        fits: impl Fn(i32) -> bool,
    ) {
        self.by_key(of_document, of_line, |it, documents, lines| {
            let (mut lines, mut taken) = (lines.iter().copied().peekable(), Places::new());
            for &document in documents {
                let days = |line: &u32| days_after(&it.documents[document as usize], &it.open[*line as usize]);
                while lines.next_if(|line| days(line) < 0 && !fits(days(line))).is_some() {}
                if let Some(line) = lines.next_if(|line| fits(days(line))) {
                    it.posted[document as usize] = Some(it.sum(&[line]));
                    taken.push(line);
                }
            }
            taken
        });
    }

    /// Documents posted as a batch, or in pieces: both sides have the same total.
    fn totals<K: Hash + Sync>(
        &mut self,
        of_document: impl Fn(&Document<'a>) -> Option<K>,
        of_line: impl Fn(&Posting<'a>) -> K + Sync,
    ) {
        let of_document =
            |document: &Document<'a>| of_document(document).filter(|_| document.is_due && document.amount.is_some());
        self.by_key(of_document, of_line, |it, documents, lines| {
            let all = it.sum(lines);
            let amounts = documents.iter().filter_map(|&at| it.documents[at as usize].amount);
            if Money::total(all.amount.currency(), amounts) != all.amount {
                return Places::new();
            }
            // Each document of a batch cites the batch's first line, so that the cost stays linear.
            let cited = if documents.len() == 1 { &all.lines[..] } else { &all.lines[..1] };
            for &at in documents {
                let amount = it.documents[at as usize].amount;
                it.posted[at as usize] = amount.map(|amount| Posted { lines: cited.into(), amount });
            }
            lines.into()
        });
    }

    /// Where the key alone is proof: one document takes all lines, and several take one each in order of size.
    fn any_amount<K: Hash + Sync>(
        &mut self,
        of_document: impl Fn(&Document<'a>) -> Option<K>,
        of_line: impl Fn(&Posting<'a>) -> K + Sync,
    ) {
        self.by_key(of_document, of_line, |it, documents, lines| {
            let (mut documents, mut lines) = (Places::from_slice(documents), Places::from_slice(lines));
            if documents.len() != 1 && documents.len() != lines.len() {
                return Places::new();
            }
            documents.sort_by_key(|&at| it.documents[at as usize].amount);
            lines.sort_by_key(|&at| it.open[at as usize].amount);
            for (&document, lines) in documents.iter().zip(lines.chunks(lines.len() / documents.len())) {
                it.posted[document as usize] = Some(it.sum(lines));
            }
            lines
        });
    }

    fn sum(&self, lines: &[u32]) -> Posted {
        let lines = lines.iter().map(|&at| &self.open[at as usize]);
        let amount = lines.clone().map(|line| line.amount).reduce(|sum, amount| sum + amount).unwrap_or_default();
        Posted { lines: lines.map(|line| line.at).collect(), amount }
    }
}

fn days_after(document: &Document, line: &Posting) -> i32 {
    day_number(line.date) - day_number(document.date)
}
