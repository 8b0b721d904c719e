//! A vendor's past amounts in order of size, which shows where the account changes with the amount.

#[derive(Clone, Copy)]
pub struct Rung {
    pub size: i64,
    pub account: u32,
    pub lines: u32,
    pub last_step: u8,
}

/// Neighbouring amounts that all went to one account.
#[derive(Clone, Copy, PartialEq)]
pub struct Band {
    pub account: u32,
    pub least: i64,
    pub most: i64,
    pub lines: u32,
}

#[derive(Default)]
pub struct Ladder {
    rungs: Vec<Rung>,
    pub bands: Vec<Band>,
    pub lines: u32,
    /// The middle one of its distinct amounts.
    pub median: i64,
}

impl Ladder {
    pub fn push(&mut self, size: i64, account: u32, last_step: u8) {
        self.rungs.push(Rung { size, account, lines: 1, last_step });
        self.lines += 1;
    }

    /// Puts what was pushed in its place.
    pub fn settle(&mut self) {
        self.rungs.sort_by_key(|rung| (rung.size, rung.account));
        self.rungs.dedup_by(|later, kept| {
            let same = (later.size, later.account) == (kept.size, kept.account);
            if same {
                (kept.lines, kept.last_step) = (kept.lines + later.lines, later.last_step);
            }
            same
        });
        self.median = self.rungs.get(self.rungs.len() / 2).map_or(0, |rung| rung.size);
        self.bands.clear();
        self.bands.extend(self.rungs.chunk_by(|a, b| a.account == b.account).map(|run| Band {
            account: run[0].account,
            least: run[0].size,
            most: run[run.len() - 1].size,
            lines: run.iter().map(|rung| rung.lines).sum(),
        }));
    }

    /// Up to `reach` rungs below `size`, and as many from it upward.
    pub fn around(&self, size: i64, reach: usize) -> (&[Rung], &[Rung]) {
        let (below, above) = self.rungs.split_at(self.rungs.partition_point(|rung| rung.size < size));
        (&below[below.len().saturating_sub(reach)..], &above[..reach.min(above.len())])
    }

    /// The last band that starts at or below `size` and the first that ends at or above it. They are one band where
    /// `size` lies inside it.
    pub fn bands_beside(&self, size: i64) -> (Option<Band>, Option<Band>) {
        let below = self.bands[..self.bands.partition_point(|band| band.least <= size)].last();
        (below.copied(), self.bands.get(self.bands.partition_point(|band| band.most < size)).copied())
    }
}
