//! What people have decided, folded from the log.

use std::collections::BTreeMap;

use books::event::{Event, LineRef, Logged, Rule, StoredEntry, Subject};
use books::{Decimal, ItemId, Marker, Period, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::signed::SignOffs;
use crate::{Team, is_among};

#[derive(Clone, Debug, Default)]
pub struct Decisions {
    pub verdicts: FxHashMap<ItemId, Verdict>,
    /// Each item as the log last saw it, even if that was undone since.
    pub(crate) subjects: FxHashMap<ItemId, Subject>,
    /// Drafts that people changed.
    pub edits: FxHashMap<ItemId, Edited>,
    pub team: Team,
    pub sign_offs: SignOffs,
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
    /// These go up with each event that can change the reconciliation, and the coding.
    pub(crate) bank_revision: u64,
    pub(crate) coding_revision: u64,
    /// This goes up when tieout records its own codings, which changes only the study of another month.
    pub(crate) own_revision: u64,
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
    /// At the last approval there was a CFO, who had not given one.
    pub lacks_cfo: bool,
    /// It stands without a second person.
    pub overridden: bool,
}

#[derive(Clone, Debug)]
pub struct Edited {
    pub subject: Subject,
    pub entries: Vec<StoredEntry>,
    /// Everyone who has had a hand in it.
    pub by: Vec<Text>,
}

#[derive(Clone, Debug)]
pub struct HandMatch {
    pub period: Period,
    pub lines: Vec<LineRef>,
    pub item: Option<ItemId>,
    pub by: Text,
    /// Higher for each later match or parting.
    pub(crate) turn: u64,
}

#[derive(Clone, Debug)]
pub struct Declined {
    pub lines: Vec<LineRef>,
    pub item: Option<ItemId>,
    pub(crate) turn: u64,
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
        if let Event::Resolved { subject, .. }
        | Event::Approved { subject, .. }
        | Event::Edited { subject, .. }
        | Event::Rejected { subject, .. } = event
        {
            self.subjects.insert(subject.item, subject.clone());
        }
        match event {
            Event::FilesRead { .. } | Event::Closed(_) | Event::Models(_) => {}
            Event::FileAdded(_) | Event::FileRemoved { .. } => {}
            Event::Resolved { subject, capped, .. } => {
                self.resolved.insert(subject.item, (subject.period, *capped));
            }
            Event::Approved { subject, entries, edited, .. } => self.approve(subject, entries, *edited, actor),
            Event::Edited { subject, entries, .. } => {
                self.verdicts.remove(&subject.item);
                self.edit(subject, entries, actor);
            }
            Event::Overridden { item, .. } => {
                if let Some(Verdict::Approved(approval)) = self.verdicts.get_mut(item) {
                    approval.overridden = true;
                }
            }
            Event::Commented { .. } | Event::Attached { .. } => {}
            Event::RoleGiven { .. } | Event::PersonRemoved { .. } => self.team.apply(event),
            Event::Assigned { .. } | Event::StepAssigned { .. } => self.team.apply(event),
            Event::SignedOff(_) | Event::Reopened { .. } => self.sign_offs.apply(event),
            Event::SignOffSuspended(_) | Event::SignOffRestored => self.sign_offs.apply(event),
            Event::Rejected { subject, .. } => {
                self.verdicts.insert(subject.item, Verdict::Rejected { subject: subject.clone(), by: actor.clone() });
            }
            Event::Undone { item, .. } => {
                self.verdicts.remove(item);
                self.edits.remove(item);
                *self.undone.entry(*item).or_default() += 1;
                self.hand_matches.retain(|made| made.item != Some(*item));
                self.declined.retain(|declined| declined.item != Some(*item));
                self.rules.retain(|_, (rule, _)| rule.from_item != *item);
                self.bank_revision += 1;
            }
            Event::Matched { period, lines, item } => {
                self.release(lines);
                let (period, lines, item, by) = (*period, lines.clone(), *item, actor.clone());
                self.hand_matches.push(HandMatch { period, lines, item, by, turn: self.bank_revision });
            }
            Event::Unmatched { lines, item } => {
                self.release(lines);
                self.declined.push(Declined { lines: lines.clone(), item: *item, turn: self.bank_revision });
            }
            Event::Erp(books::erp::Step::Posted { marker, .. }) => self.exported.extend([marker]),
            Event::Erp(_) => {}
            Event::RuleMade(rule) => {
                self.rules.insert(rule.number, (rule.clone(), actor.clone()));
                self.rules_made += 1;
            }
            Event::RuleRetired { rule } => {
                self.rules.remove(rule);
            }
            Event::BillsCoded { .. } => {
                self.coding.apply(actor, event);
                self.own_revision += 1;
            }
            Event::Answered(_) | Event::PolicyStated(_) | Event::PolicyWithdrawn { .. } => {
                self.coding.apply(actor, event);
                self.coding_revision += 1;
            }
            Event::Exported { entries, .. } => self.exported.extend(entries),
        }
    }

    /// The number in the marker of an item's current entries.
    pub fn attempt(&self, item: ItemId) -> u32 {
        self.undone.get(&item).copied().unwrap_or(0)
    }

    /// The month in which the item was approved, matched or resolved, if that still stands.
    pub fn settled_in(&self, item: ItemId) -> Option<Period> {
        let verdict = self.verdicts.get(&item).map(|verdict| verdict.subject().period);
        let matched = || self.hand_matches.iter().find(|made| made.item == Some(item)).map(|made| made.period);
        let resolved = || self.resolved.get(&item).filter(|_| self.attempt(item) == 0).map(|(month, _)| *month);
        verdict.or_else(matched).or_else(resolved)
    }

    fn edit(&mut self, subject: &Subject, entries: &[StoredEntry], actor: &Text) {
        let earlier = self.edits.remove(&subject.item).filter(|it| it.subject.fingerprint == subject.fingerprint);
        let by = joined(earlier.map(|it| it.by).unwrap_or_default(), actor);
        self.edits.insert(subject.item, Edited { subject: subject.clone(), entries: entries.to_vec(), by });
    }

    fn approve(&mut self, subject: &Subject, entries: &[StoredEntry], edited: bool, actor: &Text) {
        if edited {
            self.edit(subject, entries, actor);
        }
        let earlier = match self.verdicts.remove(&subject.item) {
            Some(Verdict::Approved(it)) if it.subject.fingerprint == subject.fingerprint && it.entries == entries => {
                it.by
            }
            _ => Vec::new(),
        };
        let edit = self.edits.get(&subject.item).filter(|it| it.subject.fingerprint == subject.fingerprint);
        let by = joined(earlier, actor);
        let lacks_cfo = self.team.awaits_cfo(edit.map_or(&[], |it| &it.by), &by);
        let (subject, entries, edited) = (subject.clone(), entries.to_vec(), edit.is_some());
        let approval = Approval { subject, entries, edited, by, lacks_cfo, overridden: false };
        self.verdicts.insert(approval.subject.item, Verdict::Approved(approval));
    }

    /// Takes back the hand matches that hold any of `lines`.
    fn release(&mut self, lines: &[LineRef]) {
        let freed: FxHashSet<_> = lines.iter().collect();
        self.hand_matches.retain(|made| !made.lines.iter().any(|line| freed.contains(line)));
        self.bank_revision += 1;
    }
}

fn joined(mut names: Vec<Text>, name: &Text) -> Vec<Text> {
    if !is_among(name, &names) {
        names.push(name.clone());
    }
    names
}
