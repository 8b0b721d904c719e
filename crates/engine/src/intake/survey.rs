//! All that intake must know of the ledger as a whole, from one pass over it.

use std::collections::BTreeSet;

use books::{LedgerLine, Marker, Text};
use rayon::prelude::*;

use super::names::rises;
use crate::entries::Run;

#[derive(Default)]
pub(super) struct Survey {
    /// Some line has no id, or none above that of the line before.
    pub ids_stray: bool,
    pub runs: Vec<Run>,
    /// Some entry's number is not above that of the entry before, so that its lines may be scattered.
    pub entries_stray: bool,
    /// The lines that tieout drafted, by marker.
    pub marked: Vec<(Marker, u32)>,
    /// The accounts that go by a name.
    pub named_accounts: BTreeSet<Text>,
}

impl Survey {
    pub fn of(ledger: &[LedgerLine]) -> Self {
        let add = |mut survey: Self, at: u32| {
            let (line, before) = (&ledger[at as usize], at.checked_sub(1).map(|at| &ledger[at as usize]));
            survey.ids_stray |= !rises(before.map_or("", |it| &it.id), &line.id);
            if let Some(run) = Run::starting(before, line, at) {
                survey.entries_stray |= !rises(before.map_or("", |it| &it.entry), &line.entry);
                survey.runs.push(run);
            }
            survey.marked.extend(line.marker().map(|marker| (marker, at)));
            if line.account.ends_with(|c: char| !c.is_ascii_digit()) && !survey.named_accounts.contains(&line.account) {
                survey.named_accounts.insert(line.account.clone());
            }
            survey
        };
        let mut parts: Vec<Self> =
            (0..ledger.len() as u32).into_par_iter().with_min_len(4096).fold(Self::default, add).collect();
        let mut marked: Vec<_> = parts.iter().flat_map(|part| part.marked.iter().copied()).collect();
        marked.sort_unstable();
        Self {
            ids_stray: parts.iter().any(|part| part.ids_stray),
            entries_stray: parts.iter().any(|part| part.entries_stray),
            runs: parts.iter().map(|part| part.runs.as_slice()).collect::<Vec<_>>().concat(),
            marked,
            named_accounts: parts.iter_mut().flat_map(|part| std::mem::take(&mut part.named_accounts)).collect(),
        }
    }
}
