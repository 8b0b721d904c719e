//! Divides a table's lines among the bank accounts and currencies that it holds.

use books::{BankLine, Statement, Text};
use rustc_hash::FxHashMap;

use super::headings::Field;
use super::{Table, chain};
use crate::job::Job;
use crate::words::Word;

/// One statement for each account and currency.
pub fn statements(table: &Table, lines: Vec<BankLine>, job: &Job) -> Vec<Statement> {
    let column = account_column(table, &lines);
    let in_title = table.above.iter().find_map(|row| {
        let mut cells = row.filled();
        cells.next().filter(|label| Word::AccountNumber.is(label))?;
        cells.next().filter(|number| number.contains(|c: char| c.is_ascii_digit()))
    });
    let start = |number: &str, currency, line| Statement {
        number: Text::new(number),
        currency,
        origin: job.origin(line),
        ..Statement::default()
    };
    let (currency, first_line) =
        lines.first().map_or((table.currency, 1), |line| (line.amount.currency(), line.origin.line));
    if column.is_none() && lines.iter().all(|line| line.amount.currency() == currency) {
        return vec![Statement { lines, ..start(in_title.unwrap_or_default(), currency, first_line) }];
    }
    let (mut statements, mut places) = (Vec::new(), FxHashMap::default());
    for line in lines {
        let number = column
            .and_then(|column| Some(table.row_at(line.origin.line)?.cell(column)))
            .or(in_title)
            .unwrap_or_default();
        let place = *places.entry((number, line.amount.currency())).or_insert_with(|| {
            statements.push(start(number, line.amount.currency(), line.origin.line));
            statements.len() - 1
        });
        statements[place].lines.push(line);
    }
    statements
}

/// The column of the company's own account. A like heading may stand over the other party's, which is not filled
/// on every row, and across which the balances run on.
fn account_column(table: &Table, lines: &[BankLine]) -> Option<usize> {
    [Field::Account, Field::Iban].into_iter().find_map(|field| {
        let column = table.columns.get(field)?;
        let cell = |line: &BankLine| table.row_at(line.origin.line).map_or("", |row| row.cell(column));
        let first = cell(lines.first()?);
        if lines.iter().any(|line| cell(line).is_empty()) {
            return None;
        }
        let mut changes = lines.windows(2).filter(|pair| cell(&pair[0]) != cell(&pair[1])).peekable();
        let is_own = match table.columns.has(Field::Balance) {
            _ if lines.iter().all(|line| cell(line) == first) => true,
            true => changes.peek().is_some() && !changes.any(|pair| chain::are_linked(&pair[0], &pair[1])),
            false => field == Field::Account && !table.columns.has(Field::Card),
        };
        is_own.then_some(column)
    })
}
