//! Marks the items of the payables controls and the journal review.

use std::fmt;

use books::Period;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Misses, Ratio, decimal, list, texts};
use crate::Company;

const KINDS: &[&str] = &[
    "accrual_difference",
    "bank_details_changed",
    "duplicate_bill",
    "duplicate_payment",
    "fx_realised",
    "fx_unrealised",
    "fx_variance",
    "late_bill",
    "line_total",
    "manual_entry",
    "missing_bill",
    "missing_rate",
    "missing_receipt",
    "opening_payables",
    "order_mismatch",
    "over_delivery",
    "overpayment",
    "payment_without_bill",
    "possible_duplicate",
    "posting_difference",
    "price_variance",
    "quantity_variance",
    "received_not_billed",
    "self_approval",
    "split_payments",
    "unbalanced_entry",
    "unknown_account",
    "unknown_order",
    "unknown_vendor",
    "unmatched_receipt",
    "unposted_bill",
    "unposted_payment",
    "unsupported_posting",
    "unusual_spend",
];

#[derive(Debug, Default)]
pub struct PayablesScore {
    /// Open faults and accruals that have an item of their kind on their record.
    pub findings: Ratio,
    pub amounts_right: Ratio,
    /// Faults fixed in the month that are listed as resolved.
    pub fixes_seen: Ratio,
    /// Items that nothing planted accounts for, a second item for one cause included.
    pub false_alarms: usize,
    /// Open faults whose item asks nobody.
    pub cleared_unseen: usize,
}

impl fmt::Display for PayablesScore {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "findings {}, amounts right {}, fixes seen {}, ",
            self.findings, self.amounts_right, self.fixes_seen
        )?;
        write!(f, "false alarms {}, cleared unseen {}", self.false_alarms, self.cleared_unseen)
    }
}

pub(super) fn grade(company: &Company, period: Period, result: &Value, score: &mut PayablesScore, misses: &mut Misses) {
    let items = list(&result["items"]).iter().filter_map(|item| Some((item["kind"].as_str()?, item)));
    let items: Vec<_> = items.filter(|(kind, _)| KINDS.contains(kind)).collect();
    let mut places = FxHashMap::default();
    for (place, (kind, item)) in items.iter().enumerate() {
        places.extend(texts(&item["records"]).chain([""]).map(|record| ((*kind, record), place)));
    }
    let mut expected = vec![false; items.len()];
    for planted in company.key.payables.iter().filter(|planted| planted.is_listed_in(period)) {
        let place = places.get(&(planted.kind, planted.record.as_str()));
        place.into_iter().for_each(|place| expected[*place] = true);
        let (item, facts) = (place.map_or(&Value::Null, |place| items[*place].1), format!("{planted:?}"));
        if planted.fixed == Some(period) {
            misses.check(&mut score.fixes_seen, item["status"] == "resolved", "fix not seen", facts);
            continue;
        }
        misses.check(&mut score.findings, place.is_some(), "not found", &facts);
        let is_right = decimal(&item["amount"]) == Some(planted.amount.decimal());
        misses.check(&mut score.amounts_right, is_right, "wrong amount", format!("{} for {facts}", item["amount"]));
        if place.is_some() && item["status"] != "review" {
            misses.count(&mut score.cleared_unseen, "cleared unseen", item);
        }
    }
    for ((_, item), _) in items.iter().zip(expected).filter(|(_, expected)| !expected) {
        misses.count(&mut score.false_alarms, "false alarm", item);
    }
}
