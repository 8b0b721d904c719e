//! A draft must not book again what the ledger may hold in another sum, on another day or twice.

use rustc_hash::FxHashMap;

use super::{Claims, Exception, cite, transfers};
use crate::Standing;
use crate::bank::drafts::{Offset, Role};
use crate::bank::line::{Line, Nature};
use crate::bank::pool::{At, Pool};

/// What a draft or a ledger line books.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Matter {
    Charge,
    /// A card processor's.
    Fee,
    Interest,
    Transfer,
}

/// Warns of each draft that books the same matter as a ledger line that is still open.
pub fn warn(Claims { pool, found }: &mut Claims) {
    let has_transfers = found.iter().any(|it| it.kind == transfers::UNBOOKED);
    let mut open: FxHashMap<_, At> = FxHashMap::default();
    for exception in found.iter().filter(|it| it.is_timing() && it.lines.len() == 1) {
        let (at, line) = (exception.lines[0], pool.line(exception.lines[0]));
        let moves_cash = || has_transfers && pool.other_account(line).is_some_and(|code| pool.books.is_cash(code));
        let matters: &[_] = match line.nature {
            Nature::Fee if pool.is_banks_own(line) => &[Matter::Charge, Matter::Fee],
            Nature::Fee => &[Matter::Fee],
            Nature::Interest if pool.is_banks_own(line) => &[Matter::Interest],
            _ if moves_cash() => &[Matter::Transfer],
            _ => &[],
        };
        open.extend(matters.iter().map(|matter| ((line.account, *matter, line.amount.is_positive()), at)));
    }
    for exception in found.iter_mut().filter(|it| matches!(it.standing, Standing::Drafted | Standing::Guessed)) {
        let Some(matter) = matter(pool, exception) else { continue };
        let key = |line: &Line| (line.account, matter, matter != Matter::Fee && line.amount.is_positive());
        if let Some(&booked) = exception.lines.iter().find_map(|at| open.get(&key(pool.line(*at)))) {
            exception.explanation += &format!(" But {} is not on the statement, and may book it.", cite(pool, booked));
            exception.remedy = "If it does, match them by hand. Otherwise approve the entry.".into();
            exception.supporting.push(booked);
            exception.standing = Standing::Doubtful;
        }
    }
}

fn matter(pool: &Pool, exception: &Exception) -> Option<Matter> {
    match exception.offset {
        _ if exception.kind == transfers::UNBOOKED => Some(Matter::Transfer),
        Offset::Role(Role::BankFees) if exception.lines.len() > 1 => Some(Matter::Fee),
        Offset::Role(Role::BankFees | Role::Interest) => {
            Some(if pool.line(exception.lines[0]).nature == Nature::Fee { Matter::Charge } else { Matter::Interest })
        }
        _ => None,
    }
}
