//! Learns what the bank's unfamiliar wording means from the company's own lines.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::units::{self, Unit};
use crate::bank::evidence::Fit;
use crate::bank::line::Line;
use crate::bank::named::Named;
use crate::bank::pool::{At, Pool, USUAL};
use crate::bank::rule::Rule;

/// Equal amounts can be chance. This many different ones, each with a single counterpart, are not.
const COINCIDENCES: usize = 3;

#[derive(Default)]
struct Seen {
    parties: FxHashSet<Named>,
    amounts: FxHashSet<i128>,
    /// Tied to its counterpart by a person, or by a reference.
    confirmed: bool,
    referenced: usize,
    /// It has stood for a batch of several parties' lines.
    is_batch: bool,
}

/// Wording that always stands opposite one party is that party's name. Wording that stands opposite many, as
/// `BRANCH LODGEMENT` does, names nobody.
pub fn learn_wording(pool: &mut Pool) {
    let unfamiliar: Vec<&Line> =
        pool.open_unsure().map(|(_, line)| line).filter(|line| pool.is_unfamiliar(line)).collect();
    let mut seen: FxHashMap<u64, Seen> = unfamiliar.iter().map(|line| (line.stem, Seen::default())).collect();
    if seen.is_empty() {
        return;
    }
    let stem =
        |lines: &[At]| pool.line(if pool.line(lines[0]).is_bank() { lines[0] } else { lines[lines.len() - 1] }).stem;
    let worded = pool.unsure.par_iter().copied().filter(|at| seen.contains_key(&pool.line(*at).stem));
    for (lines, rule) in pool.matches_with(worded) {
        let Some(seen) = seen.get_mut(&stem(lines)) else { continue };
        let ledger = lines.iter().map(|at| pool.line(*at)).filter(|line| !line.is_bank());
        seen.is_batch |= *rule == Rule::Batch
            && ledger.clone().count() > 1
            && ledger.clone().any(|line| Some(&line.named) != ledger.clone().next().map(|it| &it.named));
        seen.parties.extend(ledger.map(|line| line.named.clone()));
        seen.amounts.insert(pool.line(lines[0]).amount.minor());
        seen.confirmed |= *rule == Rule::ByHand;
        seen.referenced += usize::from(*rule == Rule::SharedReference);
    }
    let amounts: FxHashSet<_> = unfamiliar.iter().map(|line| line.amount).collect();
    let mut equal: FxHashMap<_, (Vec<Unit>, Vec<Unit>)> = FxHashMap::default();
    let units = units::lines_batches_and_days(pool).into_par_iter();
    let units = units.filter(|unit| amounts.contains(&unit.amount));
    for unit in units.map(|unit| Unit::of(pool, &unit.members)).collect::<Vec<_>>() {
        let (bank, ledger) = equal.entry((unit.line.account, unit.line.amount)).or_default();
        if unit.line.is_bank() { bank.push(unit) } else { ledger.push(unit) }
    }
    for (bank, ledger) in equal.values() {
        if let ([bank], [ledger]) = (bank.as_slice(), ledger.as_slice())
            && USUAL.contains(&(bank.line.day - ledger.line.day))
            && let Some(seen) = seen.get_mut(&bank.line.stem)
        {
            seen.parties.insert(ledger.line.named.clone());
            seen.amounts.insert(bank.line.amount.minor());
            seen.is_batch |= ledger.line.named == Named::Several && pool.fit(&bank.line, &ledger.line) >= Fit::Silent;
        }
    }
    for (stem, seen) in seen {
        let enough = seen.confirmed || seen.referenced >= 2 || seen.amounts.len() >= COINCIDENCES;
        match Vec::from_iter(seen.parties).as_slice() {
            [party @ (Named::Party(_) | Named::OneOf(_))] if enough => pool.learned.insert(stem, party.clone()),
            many if seen.is_batch
                || many.len() >= COINCIDENCES
                || seen.amounts.len() >= 2 && many.contains(&Named::Several) =>
            {
                pool.learned.insert(stem, Named::Nobody)
            }
            _ => pool.learned.remove(&stem),
        };
    }
    let taught: Vec<_> = pool
        .open_unsure()
        .filter(|(_, it)| it.is_bank() && !pool.is_certain(&it.named))
        .filter_map(|(at, it)| Some((at, pool.learned.get(&it.stem)?.clone())))
        .collect();
    taught.into_iter().for_each(|(at, named)| pool.lines[at as usize].named = named);
}

/// A bank line that was booked as a charge, or as interest, shows what others in the same words are.
pub fn learn_charges(pool: &mut Pool) {
    let words = |line: &Line| (line.wording, line.stem, line.amount.is_positive());
    let matches = pool.matches_with(pool.unsure.par_iter().copied().filter(|at| pool.line(*at).stem != 0));
    let pairs = matches.iter().filter_map(|(lines, _)| <[_; 2]>::try_from(lines.as_slice()).ok());
    let taught = pairs.filter_map(|pair| {
        let [a, b] = pair.map(|at| pool.line(at));
        let (bank, ledger) = if a.is_bank() { (a, b) } else { (b, a) };
        let is_telling = bank.stem != 0 && bank.is_bank() && !ledger.is_bank() && !pool.names_somebody(bank);
        (is_telling && pool.is_banks_own(ledger) && pool.nature_by_account(ledger).is_some())
            .then(|| (words(bank), ledger.nature))
    });
    let taught: FxHashMap<_, _> = taught.collect();
    let alike =
        pool.open().filter(|(_, line)| line.is_bank()).filter_map(|(at, line)| Some((at, *taught.get(&words(line))?)));
    alike.collect::<Vec<_>>().into_iter().for_each(|(at, nature)| pool.lines[at as usize].nature = nature);
    pool.known_charges = taught.into_keys().map(|(_, stem, _)| stem).collect();
}
