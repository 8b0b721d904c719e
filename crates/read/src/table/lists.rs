//! The parts in which each row is one record.

use books::{
    Account, AccountClass, BillLine, Decimal, Money, OrderLine, Part, Payment, Problem, Rate, Receipt, Text,
    TrialBalanceLine, Vendor,
};
use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::headings::Field;
use super::rows::Row;
use super::{Table, ledger};
use crate::job::Job;
use crate::value::number;
use crate::words::Word;

pub fn read(table: &Table, job: &mut Job) -> Result<(), Problem> {
    match table.part {
        Part::Accounts => job.records.accounts = each(table, job, account),
        Part::Vendors => job.records.vendors = each(table, job, vendor),
        Part::Receipts => job.records.receipts = each(table, job, receipt),
        Part::Payments => job.records.payments = each(table, job, payment),
        Part::Rates => job.records.rates = each(table, job, rate),
        Part::TrialBalance => job.records.trial_balance = trial_balance(table, job)?,
        Part::Orders => {
            job.records.orders = each(table, job, order_line);
            number_lines(job.records.orders.iter_mut().map(|line| (&line.id, &mut line.line)));
        }
        Part::Bills => {
            job.records.bills = each(table, job, bill_line);
            number_lines(job.records.bills.iter_mut().map(|line| (&line.id, &mut line.line)));
        }
        _ => return Err(job.problem("a table cannot be read as this part", "move the file to the part it belongs to")),
    }
    Ok(())
}

/// A record for each row but totals, footers and repeats of the header.
fn each<T: Send>(table: &Table, job: &mut Job, record: impl Fn(&mut Cells) -> T + Sync) -> Vec<T> {
    let is_dated = table.columns.has(Field::Date);
    let (ordinary, _) = table.ordinary_rows(|cells| is_dated.then(|| Some(record(cells))));
    let look_closer = |row, job: &mut Job| {
        let mut cells = Cells::new(table, row);
        if job.is_hopeless() || cells.day().is_none() && table.is_out_of_place(row, job) {
            return None;
        }
        if let Some(reason) = reason_to_skip(table, row).filter(|_| cells.day().is_none() && !cells.has_bad_date()) {
            job.skip(row.line, reason);
            return None;
        }
        let record = record(&mut cells);
        cells.report(job).then_some(record)
    };
    ordinary.into_iter().zip(table.body).filter_map(|(record, row)| record.or_else(|| look_closer(row, job))).collect()
}

/// Why a row without a date is no record. In a chart or a list of vendors, a name may start with "Total".
fn reason_to_skip(table: &Table, row: &Row) -> Option<&'static str> {
    let (first, filled) = (row.filled().next()?, row.filled().count());
    let is_total = match table.part {
        Part::Accounts | Part::Vendors => Word::Total.is(first) && filled <= 2,
        _ => {
            Word::Total.starts(first)
                || row.cell(0).is_empty() && filled <= 2 && row.filled().all(|cell| number::rough(cell).is_some())
        }
    };
    let is_remark = match table.columns.has(Field::Date) {
        true => {
            filled == 1 && first.contains(' ') || !row.filled().any(|cell| cell.contains(|c: char| c.is_ascii_digit()))
        }
        false => filled == 1 && row.cell(0).contains(' ') && table.columns.get(Field::Name) != Some(0),
    };
    is_total.then_some("a total").or(is_remark.then_some("a heading or footer"))
}

/// Gives each line without a number the next one in its document.
fn number_lines<'a>(lines: impl Iterator<Item = (&'a Text, &'a mut u32)>) {
    let mut last = FxHashMap::<&Text, u32>::default();
    for (id, line) in lines {
        let last = last.entry(id).or_default();
        if *line == 0 {
            *line = if id.is_empty() { 1 } else { last.saturating_add(1) };
        }
        *last = (*last).max(*line);
    }
}

/// The class that an account's type or name points to.
pub fn class(text: &str) -> Option<AccountClass> {
    // In this order, "Income tax payable" is a liability, "Prepaid expenses" an asset and "Cost of sales" an expense.
    let words = [
        (Word::Liability, AccountClass::Liability),
        (Word::Equity, AccountClass::Equity),
        (Word::Asset, AccountClass::Asset),
        (Word::Expense, AccountClass::Expense),
        (Word::Income, AccountClass::Income),
    ];
    words.into_iter().find(|(word, _)| word.is_in(text)).map(|(_, class)| class)
}

fn account(cells: &mut Cells) -> Account {
    let (code, name) = (cells.account(Field::Code), cells.text(Field::Name));
    let code = if code.is_empty() { cells.needed_code(Field::Name) } else { code };
    Account { code, name, class: class(cells.raw(Field::Type)), origin: cells.origin() }
}

fn trial_balance(table: &Table, job: &mut Job) -> Result<Vec<TrialBalanceLine>, Problem> {
    let Some(period) = super::month(table, job) else {
        return Err(job.problem(
            "the trial balance does not say which month it is for",
            "put the month in its name, as in 2026-03.csv",
        ));
    };
    let column = table.columns.get(Field::Account).unwrap_or(0);
    Ok(each(table, job, |cells| {
        let account =
            if table.columns.has(Field::Account) { cells.account(Field::Account) } else { cells.at(column).into() };
        let account = cells.needed(Field::Account, Some(account).filter(|account| !account.is_empty()));
        let amount = cells.amount().unwrap_or_default();
        let account = ledger::account_code(&account).map_or(account.clone(), Text::new);
        TrialBalanceLine { period, account, amount: cells.money(amount, table.currency), origin: cells.origin() }
    }))
}

fn vendor(cells: &mut Cells) -> Vendor {
    let id = cells.code(Field::Id);
    Vendor {
        id: if id.is_empty() { cells.needed_code(Field::Name) } else { id },
        name: cells.text(Field::Name),
        tax_id: cells.code(Field::TaxId),
        currency: cells.stated_currency(),
        bank_account: cells.code(Field::BankAccount),
        origin: cells.origin(),
    }
}

fn order_line(cells: &mut Cells) -> OrderLine {
    OrderLine {
        id: cells.needed_code(Field::Id),
        line: cells.line_number(Field::Line).unwrap_or(0),
        date: cells.needed_date(),
        vendor_id: cells.code(Field::VendorId),
        currency: cells.currency(),
        description: cells.text(Field::Description),
        quantity: cells.needed_number(Field::Quantity),
        unit_price: cells.needed_number(Field::UnitPrice),
        origin: cells.origin(),
    }
}

fn receipt(cells: &mut Cells) -> Receipt {
    Receipt {
        id: cells.code(Field::Id),
        date: cells.needed_date(),
        order: cells.needed_code(Field::Order),
        order_line: cells.line_number(Field::OrderLine),
        quantity: cells.needed_number(Field::Quantity),
        origin: cells.origin(),
    }
}

fn bill_line(cells: &mut Cells) -> BillLine {
    let (quantity, unit_price) = (cells.number(Field::Quantity), cells.number(Field::UnitPrice));
    let currency = cells.currency();
    let extended = || Some(Money::rounded(quantity.unwrap_or(Decimal::ONE) * unit_price?, currency).decimal());
    let amount = cells.amount().or_else(extended);
    let amount = cells.needed(Field::Amount, amount);
    BillLine {
        id: cells.code(Field::Id),
        line: cells.line_number(Field::Line).unwrap_or(0),
        number: cells.code(Field::Number),
        date: cells.needed_date(),
        vendor_id: cells.code(Field::VendorId),
        vendor: cells.text(Field::Vendor),
        order: cells.code(Field::Order),
        order_line: cells.line_number(Field::OrderLine),
        description: cells.text(Field::Description),
        quantity,
        unit_price,
        amount: cells.money(amount, currency),
        account: cells.account(Field::Account),
        department: cells.text(Field::Department),
        entity: cells.text(Field::Entity),
        service_start: cells.date(Field::ServiceStart),
        service_end: cells.date(Field::ServiceEnd),
        entered_by: cells.text(Field::EnteredBy),
        approved_by: cells.text(Field::ApprovedBy),
        origin: cells.origin(),
    }
}

fn payment(cells: &mut Cells) -> Payment {
    let (amount, currency) = (cells.needed_amount(), cells.currency());
    Payment {
        id: cells.code(Field::Id),
        date: cells.needed_date(),
        vendor_id: cells.code(Field::VendorId),
        bill: cells.code(Field::Bill),
        amount: cells.money(amount, currency),
        method: cells.text(Field::Method),
        reference: cells.code(Field::Reference),
        payee_account: cells.code(Field::PayeeAccount),
        origin: cells.origin(),
    }
}

fn rate(cells: &mut Cells) -> Rate {
    let currency = cells.stated_currency();
    Rate {
        date: cells.needed_date(),
        currency: cells.needed(Field::Currency, currency),
        rate: cells.needed_number(Field::Rate),
        origin: cells.origin(),
    }
}
