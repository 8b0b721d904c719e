//! What models have found, folded from the log, and how often reviewers agreed.

use std::collections::BTreeMap;

use books::event::{Event, StoredEntry};
use books::models::{Advice, Investigation, Narration, Reading, Work};
use books::{ItemId, Period};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::{Context, Finding, Level};

/// Below this calibrated confidence, in hundredths, a draft is not approved in bulk.
const TRUSTED: u8 = 80;
/// A stated confidence weighs as much as this many reviews.
const PRIOR_REVIEWS: u32 = 5;

#[derive(Clone, Debug, Default)]
pub struct Inquiries {
    /// Each item's, by month.
    investigations: FxHashMap<ItemId, BTreeMap<Period, Investigation>>,
    pub readings: BTreeMap<Period, Reading>,
    pub narrations: BTreeMap<Period, Narration>,
    /// The band of each item that a person has since decided, and whether they did as advised.
    reviewed: FxHashMap<ItemId, (usize, bool)>,
    /// For each tenth of confidence.
    bands: [Agreement; 10],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Agreement {
    pub agreed: u32,
    pub of: u32,
}

/// An investigation as a reviewer sees it.
#[derive(Clone, Debug, Serialize)]
pub struct Found<'a> {
    #[serde(flatten)]
    pub investigation: &'a Investigation,
    /// Whether the last attempt passed every check. If not, the item is handed to a person with what was found.
    pub verified: bool,
    /// In hundredths.
    pub confidence: u8,
    /// How often reviewers did as advised at this level of confidence.
    pub reviewers: Agreement,
    /// The confidence, lowered to what that record bears out.
    pub calibrated: u8,
}

fn band(confidence: u8) -> usize {
    usize::from(confidence / 10).min(9)
}

impl Inquiries {
    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Models(work) => match work.as_ref() {
                Work::Called(_) => {}
                Work::Investigated(it) => {
                    _ = self.investigations.entry(it.item).or_default().insert(it.period, it.clone())
                }
                Work::NotesRead(it) => _ = self.readings.insert(it.period, it.clone()),
                Work::Narrated(it) => _ = self.narrations.insert(it.period, it.clone()),
            },
            Event::Approved { subject, entries, edited, .. } => self.review(subject.item, |advice| match advice {
                Advice::ApproveDraft => !edited,
                Advice::OtherEntry { entry } => entries.first().is_some_and(|approved| is_same(approved, entry)),
                Advice::NoEntry => entries.is_empty(),
                Advice::Match { lines: _ } => false,
            }),
            Event::Rejected { subject: books::event::Subject { item, .. }, .. }
            | Event::Unmatched { item: Some(item), .. } => {
                self.review(*item, |advice| *advice == Advice::NoEntry);
            }
            Event::Matched { item: Some(item), lines: matched, .. } => self.review(
                *item,
                |advice| matches!(advice, Advice::Match { lines } if matched.iter().all(|it| lines.contains(&it.id))),
            ),
            Event::Undone { item, .. } => self.forget(*item),
            _ => {}
        }
    }

    pub fn get(&self, item: ItemId, period: Period) -> Option<&Investigation> {
        self.investigations.get(&item)?.get(&period)
    }

    fn review(&mut self, item: ItemId, agrees: impl Fn(&Advice) -> bool) {
        self.forget(item);
        let last = self.investigations.get(&item).and_then(|months| months.values().next_back()?.verified());
        if let Some(attempt) = last {
            let (band, agreed) = (band(attempt.confidence), attempt.advice.as_ref().is_some_and(agrees));
            self.reviewed.insert(item, (band, agreed));
            self.bands[band].of += 1;
            self.bands[band].agreed += u32::from(agreed);
        }
    }

    fn forget(&mut self, item: ItemId) {
        if let Some((band, agreed)) = self.reviewed.remove(&item) {
            self.bands[band].of -= 1;
            self.bands[band].agreed -= u32::from(agreed);
        }
    }
}

fn is_same(a: &StoredEntry, b: &StoredEntry) -> bool {
    let has = |line: &books::event::StoredLine| {
        b.lines.iter().any(|it| (&it.account, it.amount) == (&line.account, line.amount))
    };
    a.lines.len() == b.lines.len() && a.lines.iter().all(has)
}

impl<'a> Context<'a> {
    /// This month's investigation of an item, unless the item has changed since.
    pub fn found(self, finding: &Finding) -> Option<Found<'a>> {
        let inquiries = &self.decisions.inquiries;
        let investigation =
            inquiries.get(finding.id, self.period).filter(|it| it.fingerprint == finding.fingerprint(self.books))?;
        let confidence = investigation.verified().map_or(0, |attempt| attempt.confidence);
        let reviewers = inquiries.bands[band(confidence)];
        let borne_out =
            (100 * reviewers.agreed + PRIOR_REVIEWS * u32::from(confidence)) / (reviewers.of + PRIOR_REVIEWS);
        let calibrated = borne_out.min(confidence.into()) as u8;
        Some(Found { investigation, verified: investigation.verified().is_some(), confidence, reviewers, calibrated })
    }
}

impl Found<'_> {
    /// The advice, if it passed every check.
    pub fn advice(&self) -> Option<&Advice> {
        self.investigation.verified()?.advice.as_ref()
    }

    pub fn is_trusted(&self) -> bool {
        self.calibrated >= TRUSTED
    }

    /// The level of an open item once this is weighed. It is never higher than `level`.
    pub(crate) fn lower(&self, level: Level) -> Level {
        let backs_draft = self.is_trusted() && self.advice() == Some(&Advice::ApproveDraft);
        if backs_draft { level } else { level.min(Level::Recommend) }
    }
}
