//! One payment with two amounts.

use books::{Decimal, Money};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Claims, Exception, cite_all, flow};
use crate::Standing;
use crate::bank::drafts::{Offset, Role};
use crate::bank::evidence::{Fit, Shared, shared};
use crate::bank::line::{Line, Nature};
use crate::bank::passes::units::{self, Unit};
use crate::bank::pool::{At, FAR, Group, NEAR, Pool, USUAL, days_opposite};

/// Among more lines than this, one with nearly the right amount is chance.
const MOST_SCANNED: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slip {
    WrongSign,
    Transposition,
    Rounding,
    Other,
}

impl Slip {
    fn between(bank: Money, ledger: Money) -> Self {
        let difference = (bank - ledger).abs();
        if bank == -ledger {
            Self::WrongSign
        } else if bank.is_negative() == ledger.is_negative()
            && swaps_two_digits(bank.minor().abs(), ledger.minor().abs())
        {
            Self::Transposition
        } else if difference.decimal() <= Decimal::ONE {
            Self::Rounding
        } else {
            Self::Other
        }
    }
}

fn swaps_two_digits(a: i128, b: i128) -> bool {
    if !(a - b).unsigned_abs().is_multiple_of(9) {
        return false;
    }
    let (a, b) = (a.to_string(), b.to_string());
    let differing: Vec<_> = a.bytes().zip(b.bytes()).filter(|(x, y)| x != y).collect();
    a.len() == b.len() && matches!(differing[..], [(p, q), (r, s)] if (p, q) == (s, r))
}

/// The item for `lines`, which `proof` shows to be one payment.
pub fn between(pool: &Pool, lines: &[At], proof: &str, is_sure: bool) -> Exception {
    let (bank, ledger): (Group, Group) = lines.iter().copied().partition(|at| pool.line(*at).is_bank());
    let gap = pool.gap(lines);
    if bank.is_empty() || ledger.is_empty() {
        let explanation = format!("{} leave {} over, and {proof}.", cite_all(pool, lines), gap.abs());
        return Exception {
            offset: Offset::Role(Role::Suspense),
            ..Exception::new(pool, "amount_difference", lines, explanation)
        };
    }
    let (banked, booked) = (pool.gap(&bank), -pool.gap(&ledger));
    let largest = *ledger.iter().max_by_key(|at| pool.line(**at).amount.abs()).expect("there is a ledger line");
    let original = Offset::Original(largest);
    let (kind, cause, offset) = match Slip::between(banked, booked) {
        Slip::WrongSign => ("wrong_sign", "It was booked on the wrong side".to_owned(), original),
        Slip::Transposition => {
            ("transposition", format!("Two digits were swapped, which makes {}", gap.abs()), original)
        }
        Slip::Rounding => {
            ("rounding", format!("The difference of {} is rounding", gap.abs()), Offset::Role(Role::Rounding))
        }
        Slip::Other if is_net_payout(pool, bank[0], banked, booked) => (
            "amount_difference",
            format!("The payout arrived net of {} in fees", gap.abs()),
            Offset::Role(Role::BankFees),
        ),
        Slip::Other => ("amount_difference", format!("They differ by {}", gap.abs()), original),
    };
    let explanation = format!(
        "The bank shows {} for {} and the ledger {} for {}; {proof}. {cause}.",
        flow(banked),
        cite_all(pool, &bank),
        flow(booked),
        cite_all(pool, &ledger),
    );
    let standing = if kind == "rounding" && is_sure { Standing::Proved } else { Standing::Drafted };
    let mut exception = Exception { offset, standing, ..Exception::new(pool, kind, lines, explanation) };
    if kind == "amount_difference" {
        // What a payout lacks beyond the fees that are booked with it is no fee to take on trust.
        exception.standing = if pool.has_deductions(&ledger) { Standing::Doubtful } else { exception.standing };
        exception.remedy =
            "Find out why they differ. If a bank kept a charge, approve it to the charges account.".into();
    }
    exception
}

/// A little less than was booked, on a line that calls itself a payout or speaks of a fee.
fn is_net_payout(pool: &Pool, at: At, banked: Money, booked: Money) -> bool {
    let line = pool.line(at);
    let says_so = matches!(line.nature, Nature::Fee | Nature::Transfer)
        || line.words(pool.books).says(&["PAYOUT", "SETTLEMENT", "MERCHANT", "NET"]);
    says_so && banked.is_positive() && banked < booked && (booked - banked).minor() * 10 <= booked.minor()
}

fn may_be_a_payment(pool: &Pool, line: &Line) -> bool {
    !line.is_bank() || !pool.is_banks_own(line) && line.nature != Nature::Return
}

/// A cheque number or a reference ties the lines, whatever their amounts.
pub fn by_reference(claims: &mut Claims) {
    let pool = &*claims.pool;
    let groups = pool.groups(|line| line.references.iter().filter(|_| may_be_a_payment(pool, line)).map(|it| it.core));
    let found = groups.into_par_iter().filter_map(|group| {
        let group = closest(pool, group);
        let (bank, ledger) = pool.sides(&group);
        if bank.len().min(ledger.len()) != 1 || pool.holds_declined(&group) || pool.gap(&group).is_zero() {
            return None;
        }
        let (a, b) = (Unit::of(pool, &bank).line, Unit::of(pool, &ledger).line);
        let (proof, window) = match shared(&a, &b) {
            Shared::Cheque => ("they have the same cheque number", FAR),
            Shared::Reference => ("they have the same reference", -45..=45),
            Shared::Digits if pool.fit_of_names(&a, &b) == Fit::Named => {
                ("they have the same party and reference", NEAR)
            }
            Shared::Digits if Slip::between(a.amount, b.amount) < Slip::Rounding => {
                ("they have the same number", -45..=45)
            }
            _ => return None,
        };
        let agrees = window.contains(&(a.day - b.day)) && pool.fit(&a, &b) == Fit::Referenced;
        agrees.then(|| between(pool, &group, proof, true))
    });
    found.collect::<Vec<_>>().into_iter().for_each(|exception| claims.add(exception));
}

/// Where one bank line cites the number, it leaves out the ledger lines that have it from another series.
fn closest(pool: &Pool, mut group: Group) -> Group {
    let (bank, ledger) = pool.sides(&group);
    if let [cites] = bank[..] {
        let proof = |at: &At| shared(pool.line(cites), pool.line(*at));
        let best = ledger.iter().map(proof).max();
        group.retain(|at| *at == cites || Some(proof(at)) == best);
    }
    group
}

/// With no reference, the amounts themselves must look like a slip: any small one for the same party, and a telltale
/// one where a line names nobody.
pub fn by_amount(claims: &mut Claims) {
    let pool = &*claims.pool;
    let units: Vec<Unit> =
        units::lines_and_batches(pool).par_iter().map(|unit| Unit::of(pool, &unit.members)).collect();
    let mut ledger: Vec<&Unit> = units.iter().filter(|unit| !unit.line.is_bank() && !unit.line.early).collect();
    ledger.sort_by_key(|unit| unit.line.day);
    let mut related: FxHashMap<_, Vec<&Unit>> = FxHashMap::default();
    for unit in ledger {
        let parties = unit.line.named.parties().iter().map(|party| Some(*party));
        parties.chain([None]).for_each(|party| related.entry((unit.line.account, party)).or_default().push(unit));
    }
    let bank = pool.par_open().filter(|(_, line)| line.is_bank() && may_be_a_payment(pool, line));
    let found = bank.filter_map(|(at, line)| {
        let near = |party, window| {
            let (units, days) = (related.get(&(line.account, party))?, days_opposite(line, window));
            let from = units.partition_point(|unit| unit.line.day < *days.start());
            Some(&units[from..units.partition_point(|unit| unit.line.day <= *days.end())])
                .filter(|it| it.len() <= MOST_SCANNED)
        };
        let lists = line.named.parties().iter().map(|party| near(Some(*party), &NEAR)).chain([near(None, &USUAL)]);
        let mut slips: Vec<_> =
            lists.flatten().flatten().filter_map(|unit| Some((slip(pool, line, &unit.line)?, &unit.members))).collect();
        slips.sort_unstable();
        slips.dedup();
        let ((slip, named), members) = *slips.first()?;
        let lines: Group = members.iter().copied().chain([at]).collect();
        let proof = if named { "they name the same party" } else { "no other line comes this close" };
        let alone = slips.get(1).is_none_or(|((next, _), _)| *next > slip);
        (alone && !pool.holds_declined(&lines)).then(|| between(pool, &lines, proof, named && slips.len() == 1))
    });
    found.collect::<Vec<_>>().into_iter().for_each(|exception| claims.add(exception));
}

/// The slip that would explain the two amounts, and whether the lines name the same party.
fn slip(pool: &Pool, bank: &Line, ledger: &Line) -> Option<(Slip, bool)> {
    let (slip, difference) = (Slip::between(bank.amount, ledger.amount), (bank.amount - ledger.amount).abs());
    let named = bank.named.shared_with(&ledger.named).is_some();
    let within_percent = |percent: i128| difference.minor() * 100 <= ledger.amount.minor().abs() * percent;
    let plausible = match slip {
        Slip::WrongSign | Slip::Transposition => true,
        Slip::Rounding => within_percent(1) && (named || difference.minor() <= 5),
        Slip::Other => named && (within_percent(5) || within_percent(20) && difference.decimal() <= Decimal::from(60)),
    };
    (plausible && !difference.is_zero() && pool.fit(bank, ledger) >= Fit::Silent).then_some((slip, named))
}
