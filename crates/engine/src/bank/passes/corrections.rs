//! A ledger line, keyed by hand, that puts right an item of an earlier month.

use rustc_hash::FxHashMap;

use crate::bank::evidence::{Fit, Shared, shared};
use crate::bank::exceptions::Exception;
use crate::bank::line::Line;
use crate::bank::pool::{At, Pool, State};
use crate::bank::rule::Rule;

/// How many lines of the right amount one item looks through.
const MOST_TRIED: usize = 32;

/// A correction has exactly the item's amount, and either cites one of its lines or names nobody else.
pub fn of_earlier_items(pool: &mut Pool, earlier: &[Exception]) {
    let mut new: FxHashMap<_, Vec<At>> = FxHashMap::default();
    for (at, line) in
        pool.open().filter(|(_, line)| !line.is_bank() && pool.period.contains(line.date) && !earlier.is_empty())
    {
        new.entry((line.account, line.amount)).or_default().push(at);
    }
    for item in earlier.iter().filter(|item| item.awaits_correction()) {
        let account = pool.line(item.lines[0]).account;
        let unsettled =
            |at: &At| matches!(pool.state(*at), State::Open | State::Held) && pool.line(*at).account == account;
        let Some(lines) =
            item.lines.iter().all(unsettled).then(|| new.get(&(account, pool.gap(&item.lines)))).flatten()
        else {
            continue;
        };
        let open = lines.iter().copied().filter(|at| pool.is_open(*at)).take(MOST_TRIED);
        let cited = open.clone().find(|at| item.lines.iter().any(|its| relates(pool, pool.line(*its), pool.line(*at))));
        let mut unnamed = open.filter(|at| !pool.names_somebody(pool.line(*at)) && !pool.is_cheque(pool.line(*at)));
        if let Some(correction) = cited.or_else(|| unnamed.next().filter(|_| unnamed.next().is_none())) {
            let lines = [item.lines.as_slice(), &[correction]].concat();
            if !pool.holds_declined(&lines) {
                pool.join(&lines, Rule::Correction);
            }
        }
    }
}

fn relates(pool: &Pool, item: &Line, correction: &Line) -> bool {
    // For a bank line alone, the same party and amount may just be the next payment: the far passes judge that.
    let same_party = !item.is_bank() && item.named.shared_with(&correction.named).is_some();
    let same_nature = item.is_bank() && pool.is_banks_own(item) && pool.fit_of_names(item, correction) == Fit::Named;
    same_party || same_nature || shared(item, correction) > Shared::Nothing
}
