//! Entries in the plain ledger layout.

use engine::Due;

use crate::as_text;

const COLUMNS: [&str; 12] = [
    "id",
    "entry",
    "date",
    "account",
    "debit",
    "credit",
    "party",
    "reference",
    "memo",
    "department",
    "currency",
    "foreign_amount",
];

/// The marker stands in the entry number, the reference and the memo, because each ERP keeps only some of them.
pub fn ledger_csv(entries: &[Due]) -> Vec<u8> {
    let has_foreign = entries.iter().flat_map(|due| &due.entry.lines).any(|line| line.foreign.is_some());
    let width = if has_foreign { COLUMNS.len() } else { COLUMNS.len() - 2 };
    let mut file = csv::Writer::from_writer(Vec::new());
    let mut write = |row: &[&str]| file.write_record(&row[..width]).expect("writing to memory succeeds");
    write(&COLUMNS);
    for due in entries {
        let (marker, date) = (due.marker.to_string(), due.entry.period.last_day().to_string());
        for (line, number) in due.entry.lines.iter().zip(1..) {
            let amount = line.amount.abs().plain();
            let (debit, credit) = if line.amount.is_negative() { ("", &*amount) } else { (&*amount, "") };
            write(&[
                &format!("{marker}/{number}"),
                &marker,
                &date,
                &as_text(&line.account),
                debit,
                credit,
                &as_text(&due.party),
                &marker,
                &as_text(&format!("{} [{marker}]", due.memo)),
                &as_text(&line.department),
                &line.foreign.map(|it| it.currency().to_string()).unwrap_or_default(),
                &line.foreign.map(|it| it.plain()).unwrap_or_default(),
            ]);
        }
    }
    file.into_inner().expect("writing to memory succeeds")
}
