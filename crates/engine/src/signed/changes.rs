//! The rows of signed months that later files add, remove or alter.

use std::collections::BTreeMap;
use std::hash::Hash;

use books::signed::{ChangedRow, Changes, RowState, SignOff};
use books::{Date, Decimal, Marker, Part, Period, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Books, Record};

/// How many changed rows the log keeps.
const MOST_LISTED: usize = 10_000;

/// Compares the books that were `signed` with the books `now`, up to the end of the signed month.
pub fn changes(signed: &Books, now: &Books, sign_off: &SignOff) -> Option<Changes> {
    let end = sign_off.checkpoint.period.last_day();
    let sides = Sides { signed, now, end };
    let (gone, mut new) = sides.differing(Record::Ledger, |books| {
        let rows = books.ledger.iter();
        rows.map(|it| (it.date, (&it.account, it.amount, &it.foreign, [&it.party, &it.reference, &it.memo])))
    });
    let expected = expected_lines(signed, now, &new, sign_off);
    new.retain(|record| !expected.contains(record));
    let bank = sides.differing(Record::Bank, |books| {
        let account = |at| books.cash_accounts.iter().find(|it| it.lines.contains(&at)).map(|it| &it.code);
        let rows = books.bank.iter().enumerate();
        rows.map(move |(at, it)| (it.date, (account(at), it.amount, [&it.party, &it.reference, &it.description])))
    });
    let payments = sides.differing(Record::Payment, |books| {
        books.payments.iter().map(|it| (it.date, (it.amount, [&it.id, &it.vendor_id, &it.bill, &it.payee_account])))
    });
    let receipts = sides.differing(Record::Receipt, |books| {
        books.receipts.iter().map(|it| (it.date, (&it.order, it.order_line, it.quantity)))
    });
    let bills = sides.differing(Record::Bill, |books| {
        let rows = books.bills.iter();
        rows.map(|it| {
            (it.date, (it.amount, it.quantity, it.unit_price, [&it.id, &it.number, &it.vendor_id, &it.order]))
        })
    });
    let parts = [(gone, new), bank, payments, receipts, bills];
    let mut rows: Vec<_> = parts.iter().flat_map(|(gone, new)| sides.paired(gone, new)).collect();
    // Bills arrive late as a matter of course. One changes a signed month only if the ledger books it there.
    rows.retain(|row| row.part != Part::Bills || row.before.is_some());
    rows.extend(sides.brought_forward());
    rows.sort_by_cached_key(|row| (row.date(), row.part, row.id.clone()));
    let (from, count) = (Period::of(rows.first()?.date()?), rows.len());
    rows.truncate(MOST_LISTED);
    Some(Changes { from, count, rows })
}

struct Sides<'a> {
    signed: &'a Books,
    now: &'a Books,
    end: Date,
}

impl<'a> Sides<'a> {
    /// The signed rows that are gone, and the rows that are new. A row's place, and a line's id, are no part of it.
    fn differing<K: Hash + Eq, I: Iterator<Item = (Date, K)>>(
        &self,
        record: fn(u32) -> Record,
        facts: impl Fn(&'a Books) -> I,
    ) -> (Vec<Record>, Vec<Record>) {
        let rows = |books| facts(books).zip(0..).filter(|((date, _), _)| *date <= self.end);
        let mut unmatched: FxHashMap<_, smallvec::SmallVec<[u32; 2]>> = FxHashMap::default();
        rows(self.signed).for_each(|(facts, at)| unmatched.entry(facts).or_default().push(at));
        unmatched.values_mut().for_each(|places| places.reverse());
        let new = rows(self.now).filter(|(facts, _)| unmatched.get_mut(facts).and_then(|it| it.pop()).is_none());
        let new = new.map(|(_, at)| record(at)).collect();
        let mut gone: Vec<_> = unmatched.into_values().flatten().map(record).collect();
        gone.sort_unstable();
        (gone, new)
    }

    /// A row that went and one that came under the same name are one row, altered.
    fn paired(&self, gone: &[Record], new: &[Record]) -> Vec<ChangedRow> {
        let state = |books: &Books, record| {
            let row = books.row(record);
            let (date, amount) = (row.date.unwrap_or_default(), row.amount.map(|it| it.decimal()));
            ((row.part, row.id), RowState { date, text: row.text, amount, file: row.file.into(), line: row.line })
        };
        pair(gone.iter().map(|it| state(self.signed, *it)), new.iter().map(|it| state(self.now, *it)))
    }

    fn brought_forward(&self) -> Vec<ChangedRow> {
        let only_in = |books: &Books, other: &Books| {
            let facts = |it: &books::BroughtForward| (it.account.clone(), it.date, it.amount);
            let others: FxHashSet<_> = other.brought_forward.iter().map(facts).collect();
            let rows = books.brought_forward.iter().filter(|it| it.date <= self.end && !others.contains(&facts(it)));
            let state = |it: &books::BroughtForward| RowState {
                date: it.date,
                text: "balance brought forward".into(),
                amount: Some(it.amount.decimal()),
                file: books.files[it.origin.file as usize].0.clone(),
                line: it.origin.line,
            };
            rows.map(|it| ((Part::Ledger, it.account.clone()), state(it))).collect::<Vec<_>>().into_iter()
        };
        pair(only_in(self.signed, self.now), only_in(self.now, self.signed))
    }
}

type Named = ((Part, Text), RowState);

fn pair(gone: impl Iterator<Item = Named>, new: impl Iterator<Item = Named>) -> Vec<ChangedRow> {
    let mut by_name: BTreeMap<_, [Vec<RowState>; 2]> = BTreeMap::new();
    gone.for_each(|(name, state)| by_name.entry(name).or_default()[0].push(state));
    new.for_each(|(name, state)| by_name.entry(name).or_default()[1].push(state));
    let rows = by_name.into_iter().flat_map(|((part, id), [gone, new])| {
        let (count, mut gone, mut new) = (gone.len().max(new.len()), gone.into_iter(), new.into_iter());
        (0..count).map(move |_| ChangedRow { part, id: id.clone(), before: gone.next(), after: new.next() })
    });
    rows.collect()
}

/// The new ledger lines that book, once and exactly, an entry that was due at sign-off.
fn expected_lines(signed: &Books, now: &Books, new: &[Record], sign_off: &SignOff) -> FxHashSet<Record> {
    let mut marked: FxHashMap<Marker, Vec<u32>> = FxHashMap::default();
    for record in new {
        if let Record::Ledger(at) = *record
            && let Some(marker) = now.ledger[at as usize].marker()
        {
            marked.entry(marker).or_default().push(at);
        }
    }
    let due = sign_off.due.iter().filter(|(marker, _)| signed.lines_marked(*marker).next().is_none());
    let booked = due.filter_map(|(marker, entry)| {
        let places = marked.get(marker)?;
        let booked = places.iter().map(|at| &now.ledger[*at as usize]).map(|it| (&it.account, -it.amount.decimal()));
        let mut left: BTreeMap<&Text, Decimal> = BTreeMap::new();
        for (account, amount) in entry.lines.iter().map(|line| (&line.account, line.amount)).chain(booked) {
            let total = left.entry(account).or_default();
            *total = total.saturating_add(amount);
        }
        left.values().all(Decimal::is_zero).then_some(places)
    });
    booked.flatten().map(|at| Record::Ledger(*at)).collect()
}
