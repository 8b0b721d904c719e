//! A supplier's spend outside purchase orders stays near its own history.

use books::{Part, format_text};

use crate::payables::subledger::Subledger;
use crate::payables::{Checked, history};
use crate::{Control, Finding, Standing};

pub static CONTROL: Control = Control { name: "unusual_spend", label: "AP-08", needs: &[Part::Bills] };

/// A supplier has a history once it has billed in this many of the last twelve months.
const MONTHS_NEEDED: usize = 6;
/// A month is unusual at this many times the supplier's highest.
const TIMES_HIGHEST: i128 = 3;
/// The excess must also reach this part of materiality.
const PART_OF_MATERIALITY: i128 = 10;

pub fn check(subledger: &Subledger) -> Checked {
    let (books, period) = (subledger.books, subledger.period);
    let mut spend = history::spend(subledger);
    spend.retain(|_, months| months.range(..period).count() >= MONTHS_NEEDED);
    if spend.is_empty() {
        return Err(format!("no vendor has {MONTHS_NEEDED} months of history"));
    }
    let materiality = books.money(books.settings.policy.materiality);
    let findings = spend.into_iter().filter_map(|(supplier, mut months)| {
        let now = months.remove(&period)?;
        let (month, highest) = months.iter().max_by_key(|(_, month)| month.amount)?;
        let is_unusual = now.amount.minor() > highest.amount.minor() * TIMES_HIGHEST
            && (now.amount - highest.amount).minor() * PART_OF_MATERIALITY >= materiality.minor();
        let vendor = subledger.suppliers.name(supplier);
        is_unusual.then(|| Finding {
            explanation: format!(
                "{vendor} billed {} in {period}. Its highest of the last {} months was {}, in {month}.",
                now.amount,
                history::MONTHS,
                highest.amount
            ),
            remedy: "Check that the bills are real and their amounts were keyed right.".into(),
            supporting: highest.records.clone(),
            standing: Standing::Doubtful,
            records: now.records.clone(),
            ..Finding::new(
                &CONTROL,
                "unusual_spend",
                &format_text!("{period}/{}", books.name(now.records[0])),
                period.last_day(),
                now.amount,
            )
        })
    });
    Ok(findings.collect())
}
