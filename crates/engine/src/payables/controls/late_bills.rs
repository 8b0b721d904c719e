//! Coded bills that belong to this month and are not in its ledger: dated later, or dated by now and posted later.
//!
//! Lines that wait for coding get their periods, and their accruals, from the coding.

use std::collections::BTreeMap;

use books::{BillLine, Date, Decimal, Money, Part, day_number, format_text};
use rustc_hash::FxHashSet;

use crate::coding::cutoff;
use crate::payables::accrual::{Accruals, Cost, service};
use crate::payables::subledger::{Subledger, Supplier};
use crate::payables::{Checked, listed};
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "late_bills", label: "ACC-03", needs: &[Part::Bills] };

pub fn check(subledger: &Subledger) -> Checked {
    let mut accruals = Accruals::to(subledger.books.settings.accounts.accrued.as_ref(), subledger);
    let mut findings = dated_later(subledger, &mut accruals);
    findings.extend(not_posted(subledger, &mut accruals));
    Ok(findings)
}

/// The part of a line that its service dates put on or before `end`, by days.
fn incurred_by(subledger: &Subledger, line: &BillLine, end: Date) -> Option<Money> {
    let (start, last) = service(subledger, line)?;
    let days = |to: Date| Decimal::from(day_number(to) - day_number(start) + 1);
    let share = line.amount.decimal().checked_mul(days(last.min(end)))?.checked_div(days(last))?;
    (start <= end && start <= last).then(|| Money::rounded(share, line.amount.currency()))
}

fn cost<'a>(subledger: &Subledger, line: &'a BillLine, part: Money) -> Option<Cost<'a>> {
    let amount = subledger.books.in_own_currency(part, subledger.period.last_day())?;
    Some(Cost { account: Some(&line.account), department: &line.department, amount })
}

fn dated_later(subledger: &Subledger, accruals: &mut Accruals) -> Vec<Finding> {
    let (books, period, end) = (subledger.books, subledger.period, subledger.period.last_day());
    let mut bills: BTreeMap<_, Vec<(u32, Money)>> = BTreeMap::new();
    for (line, at) in
        books.bills.iter().zip(0..).filter(|(line, _)| line.date > end && !cutoff::accrues(books, line, period))
    {
        let part = incurred_by(subledger, line, end).filter(|_| !is_received(subledger, line));
        let key = (line.date, &line.id, &line.vendor_id, line.amount.currency());
        part.into_iter().for_each(|part| bills.entry(key).or_default().push((at, part)));
    }
    let posted: FxHashSet<_> =
        subledger.loose.iter().filter(|_| !bills.is_empty()).map(|it| (it.name, it.supplier)).collect();
    let mut seen = FxHashSet::default();
    let findings = bills.into_iter().filter_map(|((date, id, vendor_id, currency), mut parts)| {
        parts.sort_by_key(|(at, _)| subledger.line(*at).line);
        let (head, total) = (subledger.line(parts[0].0), Money::total(currency, parts.iter().map(|(_, part)| *part)));
        let supplier = subledger.suppliers.find(vendor_id, &head.vendor);
        let name = if head.number.is_empty() { id } else { &head.number };
        if total.is_zero()
            || posted.contains(&(name.as_str(), supplier))
            || !seen.insert((supplier, name, service(subledger, head).map(|(start, _)| start), total))
        {
            return None;
        }
        let costs: Option<Vec<Cost>> =
            parts.iter().map(|&(at, part)| cost(subledger, subledger.line(at), part)).collect();
        let finding = Finding {
            explanation: format!(
                "{id} is dated {date}, and by its service dates {} of it was incurred by {end}.",
                subledger.show(total)
            ),
            records: parts.iter().map(|(at, _)| Record::Bill(*at)).collect(),
            ..Finding::new(&CONTROL, "late_bill", &format_text!("{period}/{id}/{vendor_id}/{date}"), end, total)
        };
        Some(match costs {
            Some(costs) => accruals.draft(finding, supplier, &costs),
            None => accruals.lacking_rate(finding, currency),
        })
    });
    findings.collect()
}

/// What has a receipt is accrued as received and not billed.
fn is_received(subledger: &Subledger, line: &BillLine) -> bool {
    let from = subledger.positions.partition_point(|position| position.order.id < line.order);
    let mut lines = subledger.positions[from..].iter().take_while(|position| position.order.id == line.order);
    lines.any(|it| !it.receipts.is_empty() && line.order_line.is_none_or(|number| number == it.order.line))
}

/// One finding for all of them: the cause is a batch that was posted late.
fn not_posted(subledger: &Subledger, accruals: &mut Accruals) -> Option<Finding> {
    let (books, period) = (subledger.books, subledger.period);
    let account = books.settings.accounts.payables.as_ref()?;
    let bills = subledger
        .bills
        .iter()
        .filter(|it| it.posted.is_none() && it.counts() && !it.total.is_zero() && !subledger.awaits_coding(it));
    let lines: Vec<u32> = bills.flat_map(|bill| bill.lines.iter().copied()).collect();
    let costs: Vec<Cost> =
        lines.iter().filter_map(|&at| cost(subledger, subledger.line(at), subledger.line(at).amount)).collect();
    let amount = Money::total(books.currency(), costs.iter().map(|cost| cost.amount));
    let records: Vec<Record> = lines.iter().copied().map(Record::Bill).collect();
    let finding = Finding {
        explanation: format!(
            "{} has no posting by {} for {}: {amount} in all.",
            books.account_title(account),
            period.last_day(),
            listed(books.names(&records))
        ),
        records,
        standing: Standing::Doubtful,
        ..Finding::new(
            &CONTROL,
            "unposted_bill",
            &format_text!("{period}"),
            subledger.line(*lines.first()?).date,
            amount,
        )
    };
    // An accrual would count the cost twice if the ledger holds it under another name, or the ERP accrued it on receipt.
    let is_safe = costs.len() == lines.len()
        && !amount.is_zero()
        && books.settings.accounts.received_not_billed.is_none()
        && subledger.bills.iter().any(|bill| bill.posted.is_some());
    let remedy = format!("Post the bills into {period} at source, and export the ledger again.");
    if !is_safe {
        return Some(Finding { standing: Standing::Incomplete, remedy, ..finding });
    }
    let finding = accruals.draft(finding, Supplier::UNKNOWN, &costs);
    Some(Finding { remedy: format!("{remedy} Otherwise: {}", finding.remedy), ..finding })
}
