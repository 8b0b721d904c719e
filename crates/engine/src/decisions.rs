//! What people have decided, folded from the log.

use std::collections::BTreeMap;

use books::event::{Event, LineRef, Logged, Rule, StoredEntry, Subject};
use books::{Decimal, ItemId, Marker, Period, Text};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, Default)]
pub struct Decisions {
    pub verdicts: FxHashMap<ItemId, Verdict>,
    /// How often each item was undone.
    pub undone: FxHashMap<ItemId, u32>,
    /// Items whose automatic resolution is in the log, each with the month and what it took of that month's cap.
    pub resolved: FxHashMap<ItemId, (Period, Decimal)>,
    pub hand_matches: Vec<HandMatch>,
    pub declined: Vec<Declined>,
    /// The rules in force, by number, each with who approved it.
    pub rules: BTreeMap<u32, (Rule, Text)>,
    pub rules_made: u32,
    pub coding: crate::coding::Rulings,
    pub inquiries: crate::inquiry::Inquiries,
    pub exported: FxHashSet<Marker>,
    /// Goes up with each event that can change an analysis. Until it does, an analysis can be reused.
    pub revision: u64,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Approved(Approval),
    Rejected { subject: Subject, by: Text },
}

#[derive(Clone, Debug)]
pub struct Approval {
    pub subject: Subject,
    pub entries: Vec<StoredEntry>,
    pub edited: bool,
    /// Everyone who approved exactly this.
    pub by: Vec<Text>,
}

#[derive(Clone, Debug)]
pub struct HandMatch {
    pub period: Period,
    pub lines: Vec<LineRef>,
    pub item: Option<ItemId>,
    pub by: Text,
}

#[derive(Clone, Debug)]
pub struct Declined {
    pub lines: Vec<LineRef>,
    pub item: Option<ItemId>,
}

impl Verdict {
    pub fn subject(&self) -> &Subject {
        match self {
            Self::Approved(Approval { subject, .. }) | Self::Rejected { subject, .. } => subject,
        }
    }
}

impl Decisions {
    pub fn from_log<'a>(log: impl IntoIterator<Item = &'a Logged>) -> Self {
        let mut decisions = Self::default();
        log.into_iter().for_each(|logged| decisions.apply(logged));
        decisions
    }

    pub fn apply(&mut self, Logged { actor, event, .. }: &Logged) {
        self.inquiries.apply(event);
        match event {
            Event::FilesRead { .. } | Event::Closed(_) | Event::Models(_) => {}
            Event::Resolved { subject, capped, .. } => {
                self.resolved.insert(subject.item, (subject.period, *capped));
            }
            Event::Approved { subject, entries, edited, .. } => self.approve(subject, entries, *edited, actor),
            Event::Rejected { subject, .. } => {
                self.verdicts.insert(subject.item, Verdict::Rejected { subject: subject.clone(), by: actor.clone() });
            }
            Event::Undone { item, .. } => {
                self.verdicts.remove(item);
                *self.undone.entry(*item).or_default() += 1;
                self.hand_matches.retain(|made| made.item != Some(*item));
                self.declined.retain(|declined| declined.item != Some(*item));
                self.rules.retain(|_, (rule, _)| rule.from_item != *item);
                self.revision += 1;
            }
            Event::Matched { period, lines, item } => {
                self.release(lines);
                let (period, lines, item, by) = (*period, lines.clone(), *item, actor.clone());
                self.hand_matches.push(HandMatch { period, lines, item, by });
            }
            Event::Unmatched { lines, item } => {
                self.release(lines);
                self.declined.push(Declined { lines: lines.clone(), item: *item });
            }
            Event::RuleMade(rule) => {
                self.rules.insert(rule.number, (rule.clone(), actor.clone()));
                self.rules_made += 1;
            }
            Event::RuleRetired { rule } => {
                self.rules.remove(rule);
            }
            // Those lines are in no ledger yet, or they would not have been coded, so no analysis changes.
            Event::BillsCoded { .. } => self.coding.apply(actor, event),
            Event::Answered(_) | Event::PolicyStated(_) | Event::PolicyWithdrawn { .. } => {
                self.coding.apply(actor, event);
                self.revision += 1;
            }
            Event::Exported { entries, .. } => self.exported.extend(entries),
        }
    }

    /// The number in the marker of an item's current entries.
    pub fn attempt(&self, item: ItemId) -> u32 {
        self.undone.get(&item).copied().unwrap_or(0)
    }

    fn approve(&mut self, subject: &Subject, entries: &[StoredEntry], edited: bool, actor: &Text) {
        match self.verdicts.get_mut(&subject.item) {
            Some(Verdict::Approved(earlier))
                if earlier.subject.fingerprint == subject.fingerprint && earlier.entries == entries =>
            {
                earlier.by.push(actor.clone());
            }
            _ => {
                let approval =
                    Approval { subject: subject.clone(), entries: entries.to_vec(), edited, by: vec![actor.clone()] };
                self.verdicts.insert(subject.item, Verdict::Approved(approval));
            }
        }
    }

    /// Takes back the hand matches that hold any of `lines`.
    fn release(&mut self, lines: &[LineRef]) {
        let freed: FxHashSet<_> = lines.iter().map(|line| (line.side, &line.id)).collect();
        self.hand_matches.retain(|made| !made.lines.iter().any(|line| freed.contains(&(line.side, &line.id))));
        self.revision += 1;
    }
}
