//! Which months are signed, and whether the files still say what was signed.

mod changes;

use std::collections::BTreeMap;

use books::Period;
use books::event::Event;
use books::signed::{Changes, SignOff};
use serde::Serialize;

pub use changes::changes;

use crate::count;

/// How many changed rows a notice quotes.
const ROWS_QUOTED: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct SignOffs {
    /// Those that have not been reopened.
    pub months: BTreeMap<Period, SignOff>,
    pub changes: Option<Changes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MonthState {
    Open,
    Signed,
    /// Signed, and the files have changed it since. It stays locked until it is reopened.
    Suspended,
    /// Not signed itself, and before a month that is.
    Locked,
}

impl SignOffs {
    /// The latest signed month. It and every month before it are locked.
    pub fn locked_through(&self) -> Option<Period> {
        self.months.keys().next_back().copied()
    }

    pub fn is_locked(&self, period: Period) -> bool {
        Some(period) <= self.locked_through()
    }

    pub fn state(&self, period: Period) -> MonthState {
        match self.months.contains_key(&period) {
            true if self.changes.as_ref().is_some_and(|changes| changes.from <= period) => MonthState::Suspended,
            true => MonthState::Signed,
            false if self.is_locked(period) => MonthState::Locked,
            false => MonthState::Open,
        }
    }

    /// The earliest month whose sign-off is suspended, and why.
    pub fn suspended(&self) -> Option<(Period, &Changes)> {
        let changes = self.changes.as_ref()?;
        Some((*self.months.range(changes.from..).next()?.0, changes))
    }

    /// What every close says while a sign-off is suspended.
    pub(crate) fn notices(&self) -> Vec<String> {
        let Some((month, changes)) = self.suspended() else { return Vec::new() };
        let summary = format!(
            "The sign-off of {month} is suspended: the files now differ from what was signed in {}. \
             Put them right at source, or reopen the month.",
            count(changes.count, "row")
        );
        let rows = changes.rows.iter().take(ROWS_QUOTED).map(|row| format!("Since sign-off, {row}."));
        std::iter::once(summary).chain(rows).collect()
    }

    pub(crate) fn apply(&mut self, event: &Event) {
        match event {
            Event::SignedOff(signed) => _ = self.months.insert(signed.checkpoint.period, (**signed).clone()),
            Event::Reopened { period, .. } => {
                self.months.remove(period);
                if self.suspended().is_none() {
                    self.changes = None;
                }
            }
            Event::SignOffSuspended(changes) => self.changes = Some(changes.clone()),
            Event::SignOffRestored => self.changes = None,
            _ => {}
        }
    }
}
