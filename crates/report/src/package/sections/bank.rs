//! Each bank account's reconciliation statement, and the items behind its lines.

use books::{Money, day_number};
use engine::{Bearing, Close, Statement};

use super::words;
use crate::package::table::Place::{Band, Share};
use crate::package::table::{Cell, Row, Section, joined, row, shortened};

fn label(bearing: Bearing) -> &'static str {
    match bearing {
        Bearing::DepositInTransit => "Deposits in transit",
        Bearing::OutstandingPayment => "Outstanding payments",
        Bearing::Adjustment => "Accepted entries that the ledger does not hold yet",
        Bearing::Open => "Items left in the difference",
    }
}

fn title(close: &Close, statement: &Statement) -> String {
    let title = close.context.books.account_title(&statement.account);
    if statement.currency == books::Currency::UNSTATED { title } else { format!("{title} ({})", statement.currency) }
}

pub fn statements(close: &Close) -> Section {
    let rows = close.statements.iter().flat_map(|it| {
        let title = title(close, it);
        let line =
            |label: &str, amount: Option<Money>| row![&title, label, amount.map_or("not given".into(), Cell::from)];
        let mut rows = vec![
            line("Balance per bank", it.bank_balance),
            line(label(Bearing::DepositInTransit), Some(it.deposits_in_transit)),
            line(label(Bearing::OutstandingPayment), Some(it.outstanding_payments)),
            line(
                "Adjusted bank balance",
                it.bank_balance.map(|bank| bank + it.deposits_in_transit + it.outstanding_payments),
            )
            .total(),
            line("Balance per ledger", it.ledger_balance),
            line(label(Bearing::Adjustment), Some(it.adjustments)),
            line("Adjusted ledger balance", it.ledger_balance.map(|ledger| ledger + it.adjustments)).total(),
            line("Difference", it.difference).total(),
        ];
        if let Some((difference, left)) = it.difference.zip(it.unexplained).filter(|(all, left)| all != left) {
            rows.push(line("Drafts that wait for approval", Some(left - difference)));
            rows.push(line("Unexplained", Some(left)).total());
        }
        rows.extend(
            it.difference_in_lines.map(|left| line("Difference that the lines alone make", Some(left)).total()),
        );
        rows
    });
    let intro =
        format!("At {}. An account is reconciled when its difference is zero.", close.context.period.last_day());
    let columns = &[("Account", Band), ("Line", Share(44)), ("Amount", Share(16))];
    Section::new("Bank reconciliations", &intro, columns, rows)
}

pub fn reconciling_items(close: &Close) -> Section {
    let intro = "The items behind each line of the reconciliations, oldest first, with their age at the month's end.";
    let columns = &[
        ("Account", Band),
        ("Line", Band),
        ("Item", Share(9)),
        ("Date", Share(9)),
        ("Days", Share(5)),
        ("Kind", Share(15)),
        ("Description", Share(50)),
        ("Amount", Share(12)),
    ];
    Section::new("Reconciling items", intro, columns, close.statements.iter().flat_map(|it| items_of(close, it)))
}

fn items_of(close: &Close, statement: &Statement) -> Vec<Row> {
    let (books, title, end) = (close.context.books, title(close, statement), close.context.period.last_day());
    let items = close.items.iter().map(|item| (statement.bearing(close.context, item), item.finding));
    let mut items: Vec<_> = items.filter(|((_, amount), _)| !amount.is_zero()).collect();
    items.sort_by_key(|((bearing, _), it)| (*bearing, it.date, it.id));
    let mut rows = Vec::new();
    for bearing in [Bearing::DepositInTransit, Bearing::OutstandingPayment, Bearing::Adjustment, Bearing::Open] {
        let (first, mut total) = (rows.len(), Money::zero(statement.currency));
        for ((_, amount), it) in items.iter().filter(|((its, _), _)| *its == bearing) {
            let source = it.records.first().map(|record| books.row(*record));
            let text = source.map_or_else(
                || it.explanation.clone(),
                |row| {
                    let text = row.text.strip_prefix(&format!("{} · ", statement.account)).unwrap_or(&row.text);
                    joined([row.id.as_str(), &shortened(text)])
                },
            );
            let days = (day_number(end) - day_number(it.date)).max(0) as usize;
            rows.push(row![&title, label(bearing), it.id.as_str(), it.date, days, words(it.kind), text, *amount]);
            total += *amount;
        }
        let line = |text: &str, amount: Money| row![&title, label(bearing), "", "", "", "", text, amount];
        if bearing == Bearing::Adjustment && total != statement.adjustments {
            rows.push(line("Reversals of entries that were undone", statement.adjustments - total));
            total = statement.adjustments;
        }
        rows.extend((rows.len() > first).then(|| line("Total", total).total()));
    }
    rows
}
