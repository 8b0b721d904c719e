//! The ledger's lines grouped into journal entries.

use std::num::NonZeroU64;

use books::LedgerLine;
use rayon::prelude::*;

use crate::grouping;

#[derive(Default)]
pub(crate) struct Entries {
    /// Each line's entry.
    of_line: Vec<u32>,
    /// Where each entry starts in `lines`, and where the last ends.
    starts: Vec<u32>,
    lines: Vec<u32>,
}

/// Neighbouring lines of one entry.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    start: u32,
    /// A hash of the entry's number and date, since numbers start again in some ledgers. A line with no number stands alone.
    entry: Option<NonZeroU64>,
}

impl Run {
    #[inline]
    pub fn starting(before: Option<&LedgerLine>, line: &LedgerLine, start: u32) -> Option<Self> {
        let (key, is_numbered) = ((&line.entry, line.date), !line.entry.is_empty());
        let goes_on = is_numbered && before.is_some_and(|before| (&before.entry, before.date) == key);
        (!goes_on).then(|| Self { start, entry: NonZeroU64::new(grouping::hash(key) | 1).filter(|_| is_numbered) })
    }
}

impl Entries {
    /// `runs` cover a ledger of `count` lines.
    pub fn of(runs: &[Run], may_be_scattered: bool, count: usize) -> Self {
        let mut first_runs: Vec<(u32, u32)> = (0..runs.len() as u32).map(|run| (run, run)).collect();
        for scattered in
            grouping::groups((0..if may_be_scattered { runs.len() as u32 } else { 0 }).into_par_iter(), |run| {
                runs[run as usize].entry
            })
        {
            scattered.iter().for_each(|run| first_runs[*run as usize].0 = scattered[0]);
        }
        first_runs.sort_unstable();
        let (mut of_line, mut starts, mut lines) =
            (vec![0; count], Vec::with_capacity(runs.len()), Vec::with_capacity(count));
        for (first, run) in first_runs {
            if first == run {
                starts.push(lines.len() as u32);
            }
            for line in runs[run as usize].start..runs.get(run as usize + 1).map_or(count as u32, |next| next.start) {
                of_line[line as usize] = starts.len() as u32 - 1;
                lines.push(line);
            }
        }
        starts.push(count as u32);
        Self { of_line, starts, lines }
    }

    pub fn all(&self) -> impl Iterator<Item = &[u32]> {
        self.starts.windows(2).map(|span| &self.lines[span[0] as usize..span[1] as usize])
    }

    pub fn par_all(&self) -> impl ParallelIterator<Item = &[u32]> {
        self.starts.par_windows(2).map(|span| &self.lines[span[0] as usize..span[1] as usize])
    }

    pub fn number_of(&self, line: u32) -> u32 {
        self.of_line[line as usize]
    }

    pub fn holding(&self, line: u32) -> &[u32] {
        let entry = self.number_of(line) as usize;
        &self.lines[self.starts[entry] as usize..self.starts[entry + 1] as usize]
    }
}
