//! Money moved between the company's own accounts and booked in neither.

use rustc_hash::FxHashMap;

use super::{Claims, Exception, cite};
use crate::Standing;
use crate::bank::line::Nature;
use crate::bank::pool::At;

pub const UNBOOKED: &str = "unbooked_transfer";
const TRANSFER_DAYS: i32 = 4;

pub fn find(claims: &mut Claims) {
    let pool = &*claims.pool;
    let mut by_size: FxHashMap<_, Vec<At>> = FxHashMap::default();
    let lines = pool.open().filter(|(_, line)| line.is_bank() && line.number.is_none() && !pool.is_banks_own(line));
    lines.for_each(|(at, line)| by_size.entry(line.amount.abs()).or_default().push(at));
    let mut found = Vec::new();
    for lines in by_size.values() {
        for run in lines.chunk_by(|a, b| (pool.line(*b).day - pool.line(*a).day).abs() <= TRANSFER_DAYS) {
            let [first, second] = *run else { continue };
            let (a, b) = (pool.line(first), pool.line(second));
            let says_so = a.nature == Nature::Transfer || b.nature == Nature::Transfer;
            let third_party = pool.is_certain(&a.named) || pool.is_certain(&b.named);
            if a.account != b.account && a.amount == -b.amount && says_so && !third_party && !pool.is_declined(a, b) {
                let explanation = format!(
                    "{} and {} move {} between two of the company's accounts, and the ledger has neither.",
                    cite(pool, first),
                    cite(pool, second),
                    a.amount.abs()
                );
                let mut transfer = Exception::new(pool, UNBOOKED, run, explanation);
                if [a, b].iter().any(|line| pool.has_strange_words(line, &[a, b])) {
                    transfer.explanation += " But their words may name other parties.";
                    transfer.standing = Standing::Doubtful;
                }
                found.push(transfer);
            }
        }
    }
    found.sort_by_key(|exception| exception.lines[0]);
    found.into_iter().for_each(|exception| claims.add(exception));
}
