//! Lines that stand alone: on the statement and not booked, or booked and not banked.

use books::{business_days_between, day_number};
use rayon::prelude::*;

use super::{Claims, Exception, cite, cite_all};
use crate::Standing;
use crate::bank::drafts::{Offset, Role};
use crate::bank::line::Nature;
use crate::bank::passes::units::{self, Unit};
use crate::bank::pool::{At, Pool};

pub const OUTSTANDING_PAYMENT: &str = "outstanding_payment";
pub const DEPOSIT_IN_TRANSIT: &str = "deposit_in_transit";

pub fn find(claims: &mut Claims) {
    let pool = &*claims.pool;
    let units = units::lines_and_batches(pool)
        .into_par_iter()
        .map(|unit| Unit::of(pool, &unit.members))
        .filter(|unit| !unit.line.early);
    let found =
        units.map(|unit| if unit.line.is_bank() { unbooked(pool, unit.members[0]) } else { unbanked(pool, &unit) });
    found.collect::<Vec<_>>().into_iter().for_each(|exception| claims.add(exception));
}

fn unbooked(pool: &Pool, at: At) -> Exception {
    let line = pool.line(at);
    let (amount, cited, money_in) = (line.amount.abs(), cite(pool, at), line.amount.is_positive());
    if pool.is_banks_own(line) {
        let (kind, what, role) = match (line.nature, money_in) {
            (Nature::Interest, true) => ("interest", "paid interest of", Role::Interest),
            (Nature::Interest, false) => ("interest", "charged interest of", Role::BankFees),
            (_, true) => ("bank_fee", "refunded a charge of", Role::BankFees),
            (_, false) => ("bank_fee", "charged", Role::BankFees),
        };
        let (explanation, standing) = match pool.has_strange_words(line, &[line]) && !pool.names_a_bank(line) {
            true => (
                format!("{cited} for {amount} is not booked. It may be the bank's own, or a payee's."),
                Standing::Guessed,
            ),
            false => (format!("The bank {what} {amount} in {cited}, which had not been booked."), Standing::Drafted),
        };
        return Exception { offset: Offset::Role(role), standing, ..Exception::new(pool, kind, &[at], explanation) };
    }
    let (kind, verb) =
        if money_in { ("unidentified_receipt", "came in") } else { ("unidentified_payment", "went out") };
    let mut explanation = format!("{amount} {verb} with {cited}, and nothing in the ledger accounts for it.");
    if let [party] = line.named.parties()
        && pool.is_certain(&line.named)
    {
        explanation += &format!(" It seems to name {}.", pool.directory.party(*party).title);
    }
    if pool.cut_short.contains(&at) {
        explanation += " There were too many related lines to try every sum, so the search was cut short.";
    }
    let check = if money_in { "Find out who paid and for what" } else { "Find out who authorised it" };
    Exception {
        remedy: format!("{check}. Match it by hand, or approve the entry to hold it in suspense.").into(),
        offset: Offset::Role(Role::Suspense),
        standing: Standing::Doubtful,
        ..Exception::new(pool, kind, &[at], explanation)
    }
}

fn unbanked(pool: &Pool, unit: &Unit) -> Exception {
    let (policy, end, line) = (&pool.books.settings.policy, pool.period.last_day(), &unit.line);
    let closes = pool.books.cash_accounts[line.account as usize].closes.filter(|_| pool.ends_with_statement);
    let end = closes.map_or(end, |last| last.min(end));
    let (kind, age, limit, days) = match line.amount.is_positive() {
        true => (
            DEPOSIT_IN_TRANSIT,
            business_days_between(line.date, end),
            policy.stale_deposit_business_days,
            "business days",
        ),
        false => (OUTSTANDING_PAYMENT, day_number(end) - line.day, policy.stale_payment_days, "days"),
    };
    let booked =
        format!("{} for {} is booked and not on the statement", cite_all(pool, &unit.members), line.amount.abs());
    if age <= limit {
        let remedy = "Nothing: it should clear next month.".into();
        return Exception {
            remedy,
            standing: Standing::Timing,
            ..Exception::new(pool, kind, &unit.members, booked + " yet.")
        };
    }
    let explanation = format!("{booked} after {age} {days}; it should take at most {limit}.");
    Exception {
        remedy: "Find out where it is. Approve the entry to reverse it, or reject the entry to keep waiting.".into(),
        offset: Offset::Originals,
        standing: Standing::Doubtful,
        ..Exception::new(pool, kind, &unit.members, explanation)
    }
}
