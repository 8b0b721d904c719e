//! Matches that are likely and not proved, with their candidates ranked.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Claims, Exception, cite, cite_all};
use crate::Standing;
use crate::bank::evidence::Fit;
use crate::bank::passes::amounts::{MOST_RIVALS, each_amount};
use crate::bank::passes::units::{self, Unit};
use crate::bank::pool::{At, Group, NEAR, Pool, Window, days_opposite};
use crate::bank::subset::{self, MOST_LINES};

const WINDOW: Window = -62..=92;
const MOST_CANDIDATES: usize = 5;

/// For each bank line, the ways to match it and why each is offered, best first.
type Choices = BTreeMap<At, Vec<(Group, String)>>;

pub fn find(claims: &mut Claims) {
    for choose in [equal_amounts, ambiguous_sums, sums_across_days] {
        for (at, mut candidates) in choose(claims.pool) {
            let pool = &*claims.pool;
            let is_free = |lines: &Group| lines.iter().all(|it| pool.is_open(*it));
            candidates.retain(|(lines, _)| !pool.holds_declined(lines));
            // Another item may have taken the best one.
            let Some(best) = candidates.iter().position(|(lines, _)| is_free(lines)) else { continue };
            candidates[..=best].rotate_right(1);
            candidates.truncate(MOST_CANDIDATES);
            claims.add(item(pool, at, candidates));
        }
    }
}

fn item(pool: &Pool, at: At, candidates: Vec<(Group, String)>) -> Exception {
    let (lines, why) = &candidates[0];
    let others: Group = lines.iter().copied().filter(|it| pool.line(*it).side != pool.line(at).side).collect();
    let rivals = match candidates.len() {
        1 => String::new(),
        count => format!(" It is the best of {count} candidates."),
    };
    let amount = pool.line(at).amount.abs();
    let explanation = format!("{} for {amount} may be {}: {why}.{rivals}", cite(pool, at), cite_all(pool, &others));
    let exception = Exception::new(pool, "possible_match", lines, explanation);
    Exception {
        remedy: "Approve to confirm the match, or reject it and it is not offered again.".into(),
        standing: Standing::Doubtful,
        candidates,
        ..exception
    }
}

fn equal_amounts(pool: &Pool) -> Choices {
    let offers =
        each_amount(pool, &units::lines_batches_and_days(pool), &WINDOW, MOST_RIVALS, |bank, ledger, edges| {
            let offers = edges.chunk_by(|a, b| a.bank == b.bank).map(|edges| {
                let unit = &bank[edges[0].bank];
                let mut ranked: Vec<_> = edges.iter().map(|edge| (edge.fit, &ledger[edge.ledger])).collect();
                let lag = |other: &Unit| unit.line.day - other.line.day;
                let is_loose =
                    |fit: Fit, other: &Unit| fit == Fit::Likely || other.line.early || pool.is_banks_own(&unit.line);
                ranked.retain(|(fit, other)| NEAR.contains(&lag(other)) || !is_loose(*fit, other));
                ranked.sort_by_key(|(fit, other)| (Reverse(*fit), lag(other) < 0, lag(other).abs()));
                let offered = ranked.iter().take(MOST_CANDIDATES * 2).map(|(fit, other)| {
                    let signs = match fit {
                        Fit::Referenced => "the same reference",
                        Fit::Named => "the same party",
                        Fit::Silent => "nothing that says whose it is",
                        _ => "names or numbers that may not agree",
                    };
                    let lines = unit.members.iter().chain(&other.members).copied().collect();
                    (lines, format!("the same amount, {} days apart, with {signs}", lag(other).abs()))
                });
                (unit.members[0], offered.collect::<Vec<_>>())
            });
            offers.collect()
        });
    let mut choices = Choices::new();
    offers.into_iter().for_each(|(at, offered)| choices.entry(at).or_default().extend(offered));
    choices
}

fn ambiguous_sums(pool: &Pool) -> Choices {
    let searches = pool.likely_sums.iter().filter(|(at, _)| pool.is_open(**at));
    let why = |ways: usize| match ways {
        1 => "they add up, but among too many lines to rule out chance",
        _ => "they add up, but so do other related lines",
    };
    searches
        .map(|(at, ways)| (*at, ways.iter().map(|way| (way.clone(), why(ways.len()).to_owned())).collect()))
        .collect()
}

/// A deposit that names nobody may gather several days' receipts. Nothing ties those together, so it is never proof.
fn sums_across_days(pool: &Pool) -> Choices {
    let mut choices = Choices::new();
    let payable = |line: &crate::bank::line::Line| line.is_bank() || !pool.is_cheque(line);
    for group in pool.groups(|line| (payable(line) && !pool.is_banks_own(line)).then_some(line.amount.is_positive())) {
        let (bank, ledger) = pool.sides(&group);
        for at in bank.into_iter().filter(|at| pool.line(*at).stem == 0 && pool.line(*at).number.is_none()) {
            let days = days_opposite(pool.line(at), &(0..=*NEAR.end()));
            let before = &ledger[..ledger.partition_point(|it| pool.line(*it).day <= *days.end())];
            let latest = before[before.len().saturating_sub(MOST_LINES)..].iter().copied();
            let near: Group = latest.filter(|it| days.contains(&pool.line(*it).day)).collect();
            let ways = subset::reaching(pool, &near, -pool.line(at).gap()).into_iter().filter(|way| way.len() > 1);
            let why = "they add up, but share no reference, party or day";
            choices.insert(at, ways.map(|way| (way.into_iter().chain([at]).collect(), why.to_owned())).collect());
        }
    }
    choices
}
