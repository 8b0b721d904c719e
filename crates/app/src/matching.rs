//! Matching and parting lines by hand.

use books::event::{Event, LineRef, Side};
use books::{Money, Period, Text};
use engine::{Books, Close, Record};

use crate::error::refuse;
use crate::{Company, Result};

pub(crate) fn line_refs(books: &Books, lines: &[Record]) -> Vec<LineRef> {
    let side = |record| if matches!(record, Record::Bank(_)) { Side::Bank } else { Side::Ledger };
    lines
        .iter()
        .map(|&it| LineRef { side: side(it), id: books.name(it), fingerprint: books.fingerprint(&[it]) })
        .collect()
}

impl Company {
    /// Ties open lines of one account together, and returns the difference that they leave. One that is not zero
    /// becomes an item with its draft.
    pub fn match_lines(&mut self, person: &str, period: Option<Period>, ids: &[Text]) -> Result<Money> {
        self.act(person, |company| {
            let close = company.result(company.period(period)?)?;
            let (books, period) = (close.context.books, close.context.period);
            let mut lines = ids
                .iter()
                .map(|id| books.cash_line_named(id).map_err(crate::Error::Refused))
                .collect::<Result<Vec<_>>>()?;
            lines.sort_by_key(|(record, ..)| *record);
            lines.dedup_by_key(|(record, ..)| *record);
            let [(_, account, _), _, ..] = lines.as_slice() else { refuse!("a match needs at least two lines") };
            for (record, its_account, _) in &lines {
                let id = books.name(*record);
                if its_account.code != account.code {
                    refuse!("{id} is in account {}, and the others in {}", its_account.code, account.code);
                } else if books.row(*record).date > Some(period.last_day()) {
                    refuse!("{id} is dated after {period}. Close that month first");
                } else if tied_to(&close, *record).is_some() {
                    refuse!(hint "tieout unmatch", "{id} is already matched. Unmatch it first");
                }
            }
            let gap = |(record, _, amount): &(Record, _, Money)| {
                if matches!(record, Record::Bank(_)) { *amount } else { -*amount }
            };
            let records: Vec<_> = lines.iter().map(|(record, ..)| *record).collect();
            let event = Event::Matched { period, lines: line_refs(books, &records), item: None };
            Ok((vec![event], Money::total(account.currency, lines.iter().map(gap))))
        })
    }

    /// Parts the match, or the item of several lines, that holds line `id`, and returns its lines' names.
    pub fn unmatch(&mut self, person: &str, period: Option<Period>, id: &str) -> Result<Vec<Text>> {
        self.act(person, |company| {
            let close = company.result(company.period(period)?)?;
            let books = close.context.books;
            let (record, ..) = books.cash_line_named(id).map_err(crate::Error::Refused)?;
            let mut open = close
                .items
                .iter()
                .map(|item| item.finding)
                .filter(|it| it.bank.as_ref().is_some_and(|facts| !facts.is_timing));
            let in_item = || {
                open.find(|it| it.records.contains(&record)).map(|it| [it.records.as_slice(), &it.supporting].concat())
            };
            let Some(mut lines) = tied_to(&close, record).or_else(in_item).filter(|lines| lines.len() > 1) else {
                refuse!("{id} is not matched with anything");
            };
            lines.retain(|line| matches!(line, Record::Bank(_) | Record::Ledger(_)));
            let last = lines.iter().filter_map(|line| books.row(*line).date).max();
            crate::people::unlocked(close.context.decisions, last.map_or(close.context.period, Period::of))?;
            if lines
                .iter()
                .any(|line| matches!(line, Record::Ledger(at) if books.ledger[*at as usize].marker().is_some()))
            {
                refuse!(hint "tieout undo", "{id} is matched with an entry of tieout's. Undo the decision on its item");
            }
            Ok((vec![Event::Unmatched { lines: line_refs(books, &lines), item: None }], books.names(&lines)))
        })
    }
}

/// The lines of the match that holds `record`.
fn tied_to(close: &Close, record: Record) -> Option<Vec<Record>> {
    close.analysis.bank.holding(record).map(|made| made.records().collect())
}
