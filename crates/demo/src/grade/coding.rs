//! Marks the codings. A line that asks is never wrong; it only lowers the share coded.

use std::fmt;

use books::Period;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Misses, Ratio, list};
use crate::Company;

#[derive(Debug, Default)]
pub struct CodingScore {
    pub wrong_accounts: usize,
    pub wrong_periods: usize,
    pub coded: Ratio,
}

impl fmt::Display for CodingScore {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "wrong accounts {}, wrong periods {}, coded {}", self.wrong_accounts, self.wrong_periods, self.coded)
    }
}

pub(super) fn grade(company: &Company, period: Period, result: &Value, score: &mut CodingScore, misses: &mut Misses) {
    let codings: FxHashMap<_, _> = list(&result["codings"]).iter().map(|it| (it["bill"].as_str(), it)).collect();
    for key in company.key.codings.iter().filter(|key| key.month == period) {
        let coding = codings.get(&Some(key.bill.as_str())).copied().unwrap_or(&Value::Null);
        let facts = fmt::from_fn(|f| write!(f, "{coding} for {key:?}"));
        score.coded.of += 1;
        if coding.is_null() {
            misses.note("not listed", facts);
        } else if coding["status"] == "coded" {
            score.coded.right += 1;
            if coding["account"] != key.account.as_str() {
                misses.count(&mut score.wrong_accounts, "wrong account", facts);
            } else if coding["periods"] != json!(key.periods) {
                misses.count(&mut score.wrong_periods, "wrong periods", facts);
            }
        }
    }
}
