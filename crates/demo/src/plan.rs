//! What to generate.

use books::Period;

#[derive(Clone, Debug)]
pub struct Plan {
    pub seed: u64,
    /// The first month that has bank statements.
    pub first: Period,
    /// How many months there are to close; at least one is made.
    pub months: u32,
    /// Months of ledger before `first`.
    pub history: u32,
    /// 1 is a small company. Routine lines and parties grow in step with it, and faults a twentieth as fast.
    pub scale: u32,
    /// When not empty, only these scenarios run. `bank` stands for every `bank/...`.
    pub only: Vec<String>,
    /// Scenarios that do not run, named likewise.
    pub without: Vec<String>,
}

impl Plan {
    /// The bank lines a month that each step of `scale` adds.
    const LINES_PER_SCALE: u32 = 110;

    /// A small company: a year of history, then January to March 2026, with about 150 bank lines a month.
    pub fn new(seed: u64) -> Self {
        let first = Period::of(jiff::civil::date(2026, 1, 1));
        Self { seed, first, months: 3, history: 12, scale: 1, only: Vec::new(), without: Vec::new() }
    }

    /// The same plan at the scale where the bank scenarios make about `lines` bank lines a month.
    pub fn with_bank_lines(self, lines: u32) -> Self {
        Self { scale: (lines / Self::LINES_PER_SCALE).max(1), ..self }
    }

    pub fn last(&self) -> Period {
        self.first.plus(self.months.max(1) as i32 - 1)
    }

    /// The months to close.
    pub fn periods(&self) -> impl DoubleEndedIterator<Item = Period> + use<> {
        self.first.through(self.last())
    }

    /// The months before the first statement.
    pub(crate) fn past(&self) -> impl DoubleEndedIterator<Item = Period> + use<> {
        self.first.plus(-(self.history as i32)).through(self.first.plus(-1))
    }

    pub(crate) fn runs(&self, scenario: &str) -> bool {
        let names = |name: &String| {
            scenario.strip_prefix(name.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        (self.only.is_empty() || self.only.iter().any(names)) && !self.without.iter().any(names)
    }
}
