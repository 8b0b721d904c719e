//! Nobody approves a bill that they entered.

use books::{BillLine, Part};

use crate::coding::words::words;
use crate::payables::Checked;
use crate::payables::subledger::Subledger;
use crate::{Control, Finding, Standing};

pub static CONTROL: Control = Control { name: "self_approval", label: "AP-07", needs: &[Part::Bills] };

pub fn check(subledger: &Subledger) -> Checked {
    let names_both = |line: &BillLine| !line.entered_by.is_empty() && !line.approved_by.is_empty();
    if !subledger.bills.iter().any(|bill| subledger.lines_of(bill).any(names_both)) {
        return Err("no bill says who entered and who approved it".into());
    }
    let mut verdicts = rustc_hash::FxHashMap::default();
    let findings = subledger.bills.iter().filter(|bill| !bill.is_void()).filter_map(|bill| {
        let line = subledger.lines_of(bill).find(|line| {
            let names = (&line.entered_by, &line.approved_by);
            *verdicts.entry(names).or_insert_with(|| is_same_person(names.0, names.1))
        })?;
        let (vendor, amount) = (subledger.suppliers.name(bill.supplier), subledger.show(bill.total));
        Some(Finding {
            explanation: format!("{} both entered and approved {}, {amount} from {vendor}.", line.entered_by, line.id),
            remedy: "Have someone else review the bill, and hold its payment until then.".into(),
            records: bill.records().collect(),
            standing: Standing::Doubtful,
            ..Finding::new(&CONTROL, "self_approval", &bill.subject(), bill.head.date, bill.total)
        })
    });
    Ok(findings.collect())
}

/// `Ann Lee`, `LEE, ANN` and `ann.lee@example.com` are one person. A dash or `n/a` is nobody.
fn is_same_person(a: &str, b: &str) -> bool {
    let sorted = |name: &str| {
        let name = name.split('@').next().unwrap_or_default().to_lowercase().replace("n/a", "");
        let mut words: Vec<_> = words(&name).collect();
        words.sort_unstable();
        words
    };
    let first = sorted(a);
    !first.is_empty() && first == sorted(b)
}
