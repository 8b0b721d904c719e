//! What people have said about coding, folded from the log.

use books::event::Event;
use books::policy::{CodedLine, Ruling};
use books::{BillLine, Date, Period, Text, short_code};
use rustc_hash::FxHashMap;

use super::cutoff;

#[derive(Clone, Debug, Default)]
pub struct Rulings {
    /// The change that made each version of the policy, from version 1. Version 0 is what history alone says.
    pub changes: Vec<Change>,
    answered: FxHashMap<(Text, u32), Answered>,
    own: FxHashMap<(Text, u32), CodedLine>,
    /// How many answers gave service dates.
    pub(crate) dated: u64,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub by: Text,
    pub what: Changed,
}

#[derive(Clone, Debug)]
pub enum Changed {
    Made(Box<Ruling>),
    /// The ruling that made this version no longer holds.
    Withdrew(u32),
}

/// A ruling that holds.
#[derive(Clone, Copy, Debug)]
pub struct InForce<'a> {
    pub version: u32,
    pub by: &'a str,
    pub ruling: &'a Ruling,
}

/// All that was said of one bill line.
#[derive(Clone, Debug, Default)]
pub struct Answered {
    fingerprint: Text,
    pub by: Text,
    pub account: Text,
    pub department: Text,
    pub service: Option<(Date, Date)>,
}

pub fn coded_line(line: &BillLine, account: &str) -> CodedLine {
    CodedLine { bill: line.id.clone(), line: line.line, fingerprint: fingerprint(line), account: account.into() }
}

fn fingerprint(line: &BillLine) -> Text {
    short_code([line.vendor.as_str(), &line.description, &line.amount.plain()], 8)
}

impl Rulings {
    pub fn apply(&mut self, actor: &Text, event: &Event) {
        let mut change = |what| self.changes.push(Change { by: actor.clone(), what });
        match event {
            Event::PolicyStated(ruling) => change(Changed::Made(ruling.clone())),
            Event::PolicyWithdrawn { version } => change(Changed::Withdrew(*version)),
            Event::BillsCoded { lines } => {
                self.own.extend(lines.iter().map(|line| ((line.bill.clone(), line.line), line.clone())));
            }
            Event::Answered(answer) => {
                self.dated += u64::from(answer.service.is_some());
                answer.lesson.iter().for_each(|lesson| change(Changed::Made(Box::new(lesson.clone()))));
                for line in &answer.lines {
                    let said = self.answered.entry((line.bill.clone(), line.line)).or_default();
                    if said.fingerprint != line.fingerprint {
                        *said = Answered { fingerprint: line.fingerprint.clone(), ..Answered::default() };
                    }
                    for (field, given) in
                        [(&mut said.account, &line.account), (&mut said.department, &answer.department)]
                    {
                        if !given.is_empty() {
                            field.clone_from(given);
                        }
                    }
                    (said.by, said.service) = (actor.clone(), answer.service.or(said.service));
                }
            }
            _ => {}
        }
    }

    pub fn version(&self) -> u32 {
        self.changes.len() as u32
    }

    /// The version that the close of `month` ended with.
    pub fn version_in(&self, month: Period) -> u32 {
        let is_later = |change: &Change| matches!(&change.what, Changed::Made(ruling) if ruling.period > month);
        self.changes.iter().position(is_later).unwrap_or(self.changes.len()) as u32
    }

    /// The policy as it stood at `version`.
    pub fn at(&self, version: u32) -> Self {
        Self { changes: self.changes.iter().take(version as usize).cloned().collect(), ..self.clone() }
    }

    /// The rulings that were made or withdrawn after `version`.
    pub(super) fn changed_since(&self, version: u32) -> impl Iterator<Item = &Ruling> + Clone {
        self.changes.iter().skip(version as usize).filter_map(|change| {
            let made = match change.what {
                Changed::Made(_) => change,
                Changed::Withdrew(version) => self.changes.get((version as usize).checked_sub(1)?)?,
            };
            if let Changed::Made(ruling) = &made.what { Some(&**ruling) } else { None }
        })
    }

    /// Oldest first.
    pub fn in_force(&self) -> Vec<InForce<'_>> {
        let mut rulings = Vec::new();
        for (version, Change { by, what }) in (1..).zip(&self.changes) {
            match what {
                Changed::Made(ruling) => rulings.push(InForce { version, by, ruling }),
                Changed::Withdrew(version) => rulings.retain(|held| held.version != *version),
            }
        }
        rulings
    }

    pub fn answered(&self, line: &BillLine) -> Option<&Answered> {
        self.answered.get(&(line.id.clone(), line.line)).filter(|said| said.fingerprint == fingerprint(line))
    }

    /// The days that the line is for, by an answer or else by the bill; or why they are in doubt.
    pub(crate) fn service(&self, line: &BillLine) -> Result<Option<(Date, Date)>, String> {
        self.answered(line).and_then(|said| said.service).map_or_else(|| cutoff::service(line), |days| Ok(Some(days)))
    }

    /// The account that tieout gave the line by itself, unless a person has since named one.
    pub fn own_coding(&self, line: &BillLine) -> Option<&str> {
        let coded =
            self.own.get(&(line.id.clone(), line.line)).filter(|coded| coded.fingerprint == fingerprint(line))?;
        self.answered(line).is_none_or(|said| said.account.is_empty()).then_some(&coded.account)
    }
}
