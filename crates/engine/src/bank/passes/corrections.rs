//! A ledger line, keyed by hand, that puts right an item of an earlier month.

use books::Text;
use rustc_hash::FxHashMap;

use crate::bank::evidence::{Fit, Shared, shared};
use crate::bank::exceptions::Exception;
use crate::bank::line::Line;
use crate::bank::named::Named;
use crate::bank::pool::{At, Pool, State};
use crate::bank::rule::Rule;

/// How many lines of the right amount one item looks through.
const MOST_TRIED: usize = 32;

/// A correction has exactly the item's amount, and either cites one of its lines or is posted as its draft would be.
pub fn of_earlier_items(pool: &mut Pool, earlier: &[Exception]) {
    if earlier.is_empty() {
        return;
    }
    let mut new: FxHashMap<_, Vec<At>> = FxHashMap::default();
    for (at, line) in pool.open().filter(|(_, line)| !line.is_bank() && pool.period.contains(line.date)) {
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
        let draft = pool.finding(item).entries.into_iter().flat_map(|entry| entry.lines).map(|line| line.account);
        let accounts: Vec<Text> = draft.collect();
        let mut unnamed = open.filter(|at| is_posted_like_it(pool, &accounts, pool.line(*at)));
        if let Some(correction) = cited.or_else(|| unnamed.next().filter(|_| unnamed.next().is_none())) {
            let lines = [item.lines.as_slice(), &[correction]].concat();
            if !pool.holds_declined(&lines) {
                pool.join(lines.into(), Rule::Correction);
            }
        }
    }
}

fn relates(pool: &Pool, item: &Line, correction: &Line) -> bool {
    // The party's next cheque or payment has the next number of the series.
    let is_next = item.own_reference().zip(correction.own_reference()).is_some_and(|(a, b)| a.0 != b.0 && a.1 == b.1);
    // For a bank line alone, the same party and amount may just be the next payment: the far passes judge that.
    let same_party = !item.is_bank()
        && item.named.shared_with(&correction.named).is_some()
        && !is_next
        && !pool.is_cheque(correction);
    let same_nature = item.is_bank() && pool.is_banks_own(item) && pool.fit_of_names(item, correction) == Fit::Named;
    same_party || same_nature || shared(item, correction) > Shared::Nothing
}

/// A line without a party that goes to one of the draft's `accounts`, or to one where differences are put.
fn is_posted_like_it(pool: &Pool, accounts: &[Text], line: &Line) -> bool {
    let roles = &pool.books.settings.accounts;
    let has_no_party = pool.books.ledger[line.row as usize].party.is_empty() && !pool.is_cheque(line);
    match pool.other_account(line) {
        Some(account) if roles.suspense.as_ref() == Some(account) => has_no_party,
        Some(account) => {
            let is_for_differences =
                [&roles.bank_fees, &roles.rounding].iter().any(|role| role.as_ref() == Some(account));
            has_no_party && !pool.names_somebody(line) && (is_for_differences || accounts.contains(account))
        }
        None => has_no_party && line.named == Named::Nobody,
    }
}
