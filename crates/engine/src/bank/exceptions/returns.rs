//! Money that came back: a bounced receipt, or a payment that the payee's bank refused.

use std::borrow::Cow;

use books::Period;
use books::event::Side;
use rustc_hash::FxHashMap;

use super::{Claims, Exception, cite};
use crate::Standing;
use crate::bank::drafts::{Offset, Role};
use crate::bank::evidence::{Shared, shared};
use crate::bank::line::{Line, Nature};
use crate::bank::pool::{At, Pool};

/// The kind of a returned item. One that was never booked nets to nothing and can clear itself.
pub const BOUNCED_UNBOOKED: &str = "returned_item";
const RETURN_DAYS: i32 = 90;
/// A line that does not call itself a return must follow its receipt closely.
const UNWORDED_DAYS: i32 = 10;
/// How many earlier lines of its amount a return looks through.
const MOST_TRIED: usize = 256;

pub fn find(claims: &mut Claims) {
    let pool = &*claims.pool;
    let may_return = |line: &Line| line.nature == Nature::Return || line.amount.is_negative() && line.stem != 0;
    let returns: Vec<At> =
        pool.open().filter(|(_, line)| line.is_bank() && may_return(line)).map(|(at, _)| at).collect();
    let mut originals: FxHashMap<_, Vec<At>> =
        returns.iter().map(|at| pool.line(*at)).map(|it| ((it.account, -it.amount), Vec::new())).collect();
    let equal = pool.recent_with(originals.keys().map(|(_, amount)| *amount));
    for (at, line) in equal.into_iter().filter(|(_, line)| line.nature != Nature::Return) {
        originals.entry((line.account, line.amount)).and_modify(|lines| lines.push(at));
    }
    for at in returns {
        let (pool, line) = (&*claims.pool, claims.pool.line(at));
        if let Some(exception) = explain(pool, at, &originals[&(line.account, -line.amount)]) {
            claims.add(exception);
        }
    }
}

fn explain(pool: &Pool, at: At, equal: &[At]) -> Option<Exception> {
    let line = pool.line(at);
    let is_worded = line.nature == Nature::Return;
    let reach = if is_worded { RETURN_DAYS } else { UNWORDED_DAYS };
    let earlier = equal[..equal.partition_point(|it| pool.line(*it).day <= line.day)].iter().copied().rev();
    let earlier = earlier
        .take(MOST_TRIED)
        .filter(|it| line.day - pool.line(*it).day <= reach && !pool.is_declined(line, pool.line(*it)));
    let named: Vec<At> = earlier.clone().filter(|it| same_payer(pool, line, pool.line(*it))).collect();
    let is_sure = is_worded && !named.is_empty();
    // Its words may name another payer than the line that it would take back.
    let is_guess = named.is_empty() && line.stem != 0;
    let silent = earlier.filter(|it| is_worded && !(has_a_name(pool, line) && has_a_name(pool, pool.line(*it))));
    let likely: Vec<At> = if named.is_empty() { silent.collect() } else { named };

    let returned = |lines: &[At], explanation| Exception::new(pool, BOUNCED_UNBOOKED, lines, explanation);
    let what = if line.amount.is_negative() { "receipt" } else { "payment" };
    if let Some(&unbooked) = likely.iter().find(|it| pool.line(**it).is_bank() && pool.is_open(**it)) {
        let explanation = format!(
            "The {what} of {} in {} came back in {} before it was booked, so the two net to nothing.",
            line.amount.abs(),
            cite(pool, unbooked),
            cite(pool, at)
        );
        let is_proved = line.amount.is_negative() && (is_sure || is_worded && line.stem == 0 && likely.len() == 1);
        let standing = match (is_proved, is_guess) {
            (true, _) => Standing::Proved,
            (_, true) => Standing::Doubtful,
            _ => Standing::Drafted,
        };
        let remedy = "No entry is needed. Check that the amount is still shown as owed.".into();
        return Some(Exception { standing, remedy, ..returned(&[unbooked, at], explanation) });
    }
    let in_ledger =
        |it: &At| if pool.line(*it).is_bank() { pool.partners(*it, Side::Ledger).next() } else { Some(*it) };
    let booked = likely.iter().filter(|it| !pool.is_open(**it)).find_map(in_ledger);
    let mut later = equal[equal.partition_point(|it| pool.line(*it).day < line.day)..].iter().take(MOST_TRIED);
    let is_again = |it: &&At| {
        let again = pool.line(**it);
        let in_its_month = Period::of(again.date) == Period::of(line.date);
        again.is_bank()
            && in_its_month
            && pool.is_open(**it)
            && same_payer(pool, line, again)
            && !pool.is_declined(line, again)
    };
    if let Some((original, &again)) = booked.zip(later.find(is_again)).filter(|_| is_sure) {
        let explanation = format!(
            "{} takes back the {what} of {} booked as {}, and {} makes it again, so the two net to nothing.",
            cite(pool, at),
            line.amount.abs(),
            cite(pool, original),
            cite(pool, again)
        );
        let remedy = "No entry is needed, unless the later line is for another debt.".into();
        return Some(Exception { supporting: vec![original], remedy, ..returned(&[at, again], explanation) });
    }
    let remedy = Cow::from(format!(
        "Approve the entry to reopen the debt, and {}.",
        if what == "receipt" { "chase the payer" } else { "pay again" }
    ));
    match booked {
        Some(original) => {
            let explanation = format!(
                "{} takes back the {what} of {} booked as {}.",
                cite(pool, at),
                line.amount.abs(),
                cite(pool, original)
            );
            let standing = if is_worded { Standing::Drafted } else { Standing::Doubtful };
            Some(Exception {
                supporting: vec![original],
                offset: Offset::Original(original),
                standing,
                remedy,
                ..returned(&[at], explanation)
            })
        }
        None if is_worded && line.amount.is_negative() => {
            let explanation = format!(
                "{} takes back {}, but no receipt of that amount was found.",
                cite(pool, at),
                line.amount.abs()
            );
            Some(Exception {
                offset: Offset::Role(Role::Receivables),
                standing: Standing::Doubtful,
                remedy,
                ..returned(&[at], explanation)
            })
        }
        None => None,
    }
}

fn has_a_name(pool: &Pool, line: &Line) -> bool {
    pool.names_somebody(line) || line.is_bank() && line.stem != 0 && line.nature != Nature::Return
}

/// The bank may mangle a stranger's name in two ways, so the texts are also compared with each other.
fn same_payer(pool: &Pool, returned: &Line, original: &Line) -> bool {
    let same_stranger = || {
        let consonants = |line: &Line| {
            let words = line.words(pool.books);
            words.unknown().flatten().copied().filter(crate::bank::likeness::is_consonant).collect::<Vec<u8>>()
        };
        let (a, b) = (consonants(returned), consonants(original));
        let starts_inside =
            |a: &[u8], b: &[u8]| a.len() >= 3 && b.windows(a.len().min(5)).any(|part| a.starts_with(part));
        original.is_bank() && (starts_inside(&a, &b) || starts_inside(&b, &a))
    };
    let both_known = pool.is_certain(&returned.named) && pool.is_certain(&original.named);
    returned.named.shared_with(&original.named).is_some()
        || shared(returned, original) >= Shared::Reference
        || !both_known && same_stranger()
}
