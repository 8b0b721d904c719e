//! Every entry's debits equal its credits.

use std::collections::BTreeMap;

use books::{Date, LedgerLine, Money, Part, Period, format_text};

use crate::{Books, Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "balanced_entries", label: "GL-01", needs: &[Part::Ledger] };

pub fn check(books: &Books, period: Period) -> Result<Vec<Finding>, String> {
    let line = |at: &u32| &books.ledger[*at as usize];
    let sum = |lines: &[u32]| Money::total(books.currency(), lines.iter().map(|at| line(at).amount));
    let end = period.last_day();
    // The lines of one number may bear two dates, and lines with no number can only be added up by day.
    let mut uneven: BTreeMap<(&str, Option<Date>), Vec<&[u32]>> = BTreeMap::new();
    let mut balanced = 0;
    for entry in books.entries().filter(|entry| line(&entry[0]).date <= end) {
        let LedgerLine { entry: number, date, .. } = line(&entry[0]);
        match sum(entry).is_zero() {
            true => balanced += 1,
            false => uneven.entry((number, number.is_empty().then_some(*date))).or_default().push(entry),
        }
    }
    let groups = uneven.len();
    uneven.retain(|_, entries| !sum(&entries.concat()).is_zero());
    balanced += groups - uneven.len();
    let entries = uneven.into_iter().flat_map(|((number, _), entries)| match number {
        "" => vec![entries.concat()],
        _ => entries.into_iter().map(Vec::from).collect(),
    });
    let mut entries: Vec<Vec<u32>> = entries.collect();
    let one_sided = entries.iter().filter(|lines| lines.iter().all(|at| line(at).account == line(&lines[0]).account));
    if one_sided.count() > balanced {
        return Err("the ledger holds only one side of its entries".into());
    }
    entries.iter_mut().for_each(|lines| lines.sort_by_key(|at| (line(at).id.len(), &line(at).id)));
    entries.sort_by_key(|lines| line(&lines[0]).date);
    let found = entries.iter().map(|lines| ((), sum(lines), finding(books, lines, sum(lines))));
    Ok(super::net_of_reversals(books, period, found.collect()))
}

fn finding(books: &Books, lines: &[u32], gap: Money) -> Finding {
    let LedgerLine { entry, date, .. } = &books.ledger[lines[0] as usize];
    let amounts = lines.iter().map(|&at| books.ledger[at as usize].amount);
    let debits = Money::total(books.currency(), amounts.filter(|amount| amount.is_positive()));
    let what =
        if entry.is_empty() { format!("The lines of {date} have") } else { format!("Entry {entry} of {date} has") };
    Finding {
        explanation: format!("{what} debits of {debits} and credits of {}: {} apart.", debits - gap, gap.abs()),
        remedy: "Export the ledger again in case a line was left out. Otherwise correct the entry at source.".into(),
        records: lines.iter().copied().map(Record::Ledger).collect(),
        standing: Standing::Incomplete,
        ..Finding::new(&CONTROL, "unbalanced_entry", &format_text!("{entry}/{date}"), *date, gap)
    }
}
