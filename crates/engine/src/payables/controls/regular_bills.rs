//! A supplier that bills every month has billed this month, or the cost is estimated.

use books::{Money, Part, Period, format_text};
use rustc_hash::FxHashSet;

use crate::payables::accrual::{Accruals, Cost, service};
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
    let (books, period, mut spend) = (subledger.books, subledger.period, history::spend(subledger));
    if spend.values().all(|months| months.range(..period).count() < RUN as usize) {
        return Err(format!("no vendor has {RUN} months of history"));
    }
    let is_silent = |last: &Period| (1..=SILENT_MONTHS).contains(&period.months_since(*last));
    spend.retain(|_, months| months.keys().next_back().is_some_and(is_silent));
    let covered = covered(subledger, |supplier| spend.contains_key(supplier));
    let mut accruals = Accruals::to(books.settings.accounts.accrued.as_ref(), subledger);
    let findings = spend.iter().filter(|(supplier, _)| !covered.contains(&(**supplier, period)));
    let findings = findings.filter_map(|(&supplier, months)| {
        let ((&first, _), (&last, latest)) = (months.first_key_value()?, months.last_key_value()?);
        let silent = last.plus(1).through(period).filter(|month| !covered.contains(&(supplier, *month))).count();
        let run = first.max(last.plus(1 - 2 * RUN)).through(last).rev().map(|month| months.get(&month));
        let run: Vec<_> = run.collect::<Option<_>>()?;
        let mut amounts: Vec<Money> = run.get(..RUN as usize)?.iter().map(|month| month.amount).collect();
        amounts.sort_unstable();
        let (lowest, usual, highest) = (amounts[0], amounts[amounts.len() / 2], amounts[amounts.len() - 1]);
        if !lowest.is_positive() || highest.minor() * 100 > lowest.minor() * STEADY_PERCENT {
            return None;
        }
        let amount = Money::from_minor(usual.minor() * silent as i128, usual.currency());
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

/// The recent months whose cost is known otherwise for a `wanted` supplier: from receipts, a bill on an order, or a
/// bill of another month whose service dates reach into it.
fn covered(subledger: &Subledger, wanted: impl Fn(&Supplier) -> bool) -> FxHashSet<(Supplier, Period)> {
    let (period, suppliers) = (subledger.period, &subledger.suppliers);
    let received = subledger.positions.iter().filter(|position| position.received > position.quantity_billed);
    let mut covered: FxHashSet<_> = received.map(|it| (suppliers.find("", &it.order.vendor_id), period)).collect();
    let bills = subledger.books.bills.iter().map(|line| (suppliers.find(&line.vendor_id, &line.vendor), line));
    for (supplier, line) in bills.filter(|(supplier, _)| wanted(supplier)) {
        let days = service(subledger, line);
        let covers = |month: &Period| match days {
            _ if !line.order.is_empty() => *month == period && period.contains(line.date),
            Some((start, end)) => {
                Period::of(start) <= *month
                    && (end >= month.last_day() || (line.date > period.last_day() && month.contains(end)))
            }
            None => false,
        };
        covered.extend(period.plus(1 - SILENT_MONTHS).through(period).filter(covers).map(|month| (supplier, month)));
    }
    covered
}
