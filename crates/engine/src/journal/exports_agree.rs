//! Two exports of the same days hold the same lines. Nothing says for sure which is the corrected one.

use books::{Money, Part, Period};

use crate::intake::Withdrawn;
use crate::{Books, Control, Finding, Standing, count};

pub static CONTROL: Control = Control { name: "ledger_exports", label: "GL-05", needs: &[Part::Ledger] };

pub fn check(books: &Books, period: Period) -> Result<Vec<Finding>, String> {
    Ok(books.withdrawn.iter().filter_map(|withdrawn| finding(books, period, withdrawn)).collect())
}

fn finding(books: &Books, period: Period, Withdrawn { lines, by }: &Withdrawn) -> Option<Finding> {
    let lines = &lines[..lines.partition_point(|line| line.date <= period.last_day())];
    let first = lines.first()?;
    let (older, newer) = (&books.files[first.origin.file as usize].0, &books.files[*by as usize].0);
    let side = |is_debit| {
        let amounts = lines.iter().map(|line| line.amount).filter(|amount| amount.is_positive() == is_debit);
        Money::total(books.currency(), amounts).abs()
    };
    let amount = side(true).max(side(false));
    let subject = format!("{} {} {}", first.date, lines.len(), amount.plain());
    Some(Finding {
        explanation: format!(
            "{newer} covers the same days as {older} and lacks {}, left out as edited or deleted since. The first is \
             line {}: {}, {}, {}.",
            count(lines.len(), "line"),
            first.origin.line,
            first.date,
            books.account_title(&first.account),
            first.amount,
        ),
        remedy: format!("Approve this if {newer} is the ledger as it stands now; otherwise remove that file."),
        standing: Standing::Incomplete,
        ..Finding::new(&CONTROL, "ledgers_disagree", &subject, first.date, amount)
    })
}
