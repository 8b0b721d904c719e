//! A supplier that bills every month has billed this month, or the cost is estimated.

use books::{Money, Part, Period, format_text};
use rustc_hash::FxHashSet;

use crate::payables::accrual::{Accruals, Cost};
use crate::payables::subledger::{Subledger, Supplier};
use crate::payables::{Checked, history};
use crate::{Control, Finding, Standing};

pub static CONTROL: Control = Control { name: "regular_bills", label: "ACC-02", needs: &[Part::Bills] };

/// A supplier is regular after billing in this many months running. With a longer history it must have missed none of twice as many.
const RUN: i32 = 3;
/// Its highest of those months is at most this percentage of its lowest.
const STEADY_PERCENT: i128 = 150;
/// After more silent months than this, the supplier has stopped.
const SILENT_MONTHS: i32 = 2;

pub fn check(subledger: &Subledger) -> Checked {
    let (books, period, spend) = (subledger.books, subledger.period, history::spend(subledger));
    if spend.values().all(|months| months.range(..period).count() < RUN as usize) {
        return Err(format!("no vendor has {RUN} months of history"));
    }
    let (covered, mut accruals) =
        (covered(subledger), Accruals::to(books.settings.accounts.accrued.as_ref(), subledger));
    let findings = spend.iter().filter(|(supplier, _)| !covered.contains(supplier)).filter_map(|(&supplier, months)| {
        let ((&first, _), (&last, latest)) = (months.first_key_value()?, months.last_key_value()?);
        let silent = Some(period.months_since(last)).filter(|silent| (1..=SILENT_MONTHS).contains(silent))?;
        let run = first.max(last.plus(1 - 2 * RUN)).through(last).rev().map(|month| months.get(&month));
        let run: Vec<_> = run.collect::<Option<_>>()?;
        let mut amounts: Vec<Money> = run.get(..RUN as usize)?.iter().map(|month| month.amount).collect();
        amounts.sort_unstable();
        let (lowest, usual, highest) = (amounts[0], amounts[amounts.len() / 2], amounts[amounts.len() - 1]);
        if !lowest.is_positive() || highest.minor() * 100 > lowest.minor() * STEADY_PERCENT {
            return None;
        }
        let amount = Money::from_minor(usual.minor() * i128::from(silent), usual.currency());
        let subject = format_text!("{period}/{}", books.name(latest.records[0]));
        let finding = Finding {
            explanation: format!(
                "{} billed in each of the {} months to {last}, lately about {usual} a month, and not since. {silent} × {usual} is {amount}.",
                subledger.suppliers.name(supplier),
                run.len(),
            ),
            records: latest.records.clone(),
            supporting: run[1..RUN as usize].iter().flat_map(|month| &month.records).copied().collect(),
            standing: Standing::Doubtful,
            ..Finding::new(&CONTROL, "missing_bill", &subject, period.last_day(), amount)
        };
        let account = run.iter().find_map(|month| month.account);
        let mut finding = accruals.draft(finding, supplier, &[Cost { account, department: "", amount }]);
        finding.remedy = format!("Ask for the bill. {} Reject this if the service has ended.", finding.remedy);
        Some(finding)
    });
    Ok(findings.collect())
}

/// Suppliers whose cost for this month is known otherwise: from receipts, a bill on an order, or a bill of another
/// month whose service dates reach into this one.
fn covered(subledger: &Subledger) -> FxHashSet<Supplier> {
    let (period, suppliers) = (subledger.period, &subledger.suppliers);
    let covers = |line: &&books::BillLine| match line.service_start.zip(line.service_end) {
        _ if !line.order.is_empty() => period.contains(line.date),
        Some((start, end)) => {
            Period::of(start) <= period
                && (end >= period.last_day() || (line.date > period.last_day() && Period::of(end) == period))
        }
        None => false,
    };
    let bills = subledger.books.bills.iter().filter(covers).map(|line| suppliers.find(&line.vendor_id, &line.vendor));
    let received = subledger.positions.iter().filter(|position| position.received > position.quantity_billed);
    bills.chain(received.map(|position| suppliers.find("", &position.order.vendor_id))).collect()
}
