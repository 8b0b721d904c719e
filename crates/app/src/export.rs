//! The entries that the ledger does not hold yet.

use std::collections::{BTreeMap, BTreeSet};

use books::erp::System;
use books::event::{ENGINE, Event};
use books::{Period, Role, sha256};
use engine::Due;
use report::Import;

use crate::company::resolutions;
use crate::{Company, Result};

pub struct Export {
    pub entries: Vec<Due>,
    pub file: Vec<u8>,
    /// What did not fit into one of the system's files.
    pub more_files: Vec<Vec<u8>>,
    /// The entries that the layout cannot carry, each after the reason.
    pub by_hand: Vec<(String, Due)>,
    /// How many entries are left out because `post` has sent them.
    pub sent: usize,
    /// How many of the entries an earlier export held too.
    pub exported_before: usize,
}

impl Company {
    /// What the latest month leaves due, and the accruals and reversals approved in earlier ones.
    pub fn due(&mut self) -> Result<Vec<Due>> {
        let latest = self.latest()?;
        let close = self.result(latest)?;
        let (books, decisions) = (close.context.books, close.context.decisions);
        let listed: BTreeSet<_> = close.items.iter().map(|item| item.finding.id).collect();
        let unbooked = decisions.verdicts.values().filter_map(|verdict| {
            let engine::Verdict::Approved(approval) = verdict else { return None };
            let item = approval.subject.item;
            let marker = |step| books::Marker { item, attempt: decisions.attempt(item), step, undoes: false };
            let is_due =
                (0..approval.entries.len() as u32).any(|step| books.lines_marked(marker(step)).next().is_none());
            (is_due && !listed.contains(&item) && approval.subject.period < latest).then_some(approval.subject.period)
        });
        let (earlier, mut due): (BTreeSet<Period>, _) = (unbooked.collect(), close.due());
        let at_the_bank = close.items.iter().filter(|item| item.is_accepted() && item.finding.bank.is_some());
        let corrected = engine::bank::corrected_later(close.context, at_the_bank.map(|item| item.finding.id).collect());
        due.retain(|due| due.marker.undoes || !corrected.contains(&due.marker.item));
        for period in earlier {
            let close = self.result(period)?;
            let monthly =
                close.items.iter().map(|item| item.finding).filter(|it| it.monthly && !listed.contains(&it.id));
            let monthly: BTreeSet<_> = monthly.map(|finding| finding.id).collect();
            due.extend(close.due().into_iter().filter(|due| !due.marker.undoes && monthly.contains(&due.marker.item)));
        }
        due.sort_by_key(|due| (due.entry.period, due.marker));
        Ok(due)
    }

    /// Logs an export of what is due in the plain ledger layout.
    pub fn export(&mut self, prepare: impl Fn(&[u8]) -> Result<()>) -> Result<Export> {
        self.export_for(None, None, |_, file| prepare(file))
    }

    /// Likewise, in the import layout of `system`. `prepare` gets each file first, with its place from 0, so that one
    /// that cannot be written is not logged. The log names `person`, if one is known.
    pub fn export_for(
        &mut self,
        person: Option<&str>,
        system: Option<System>,
        prepare: impl Fn(usize, &[u8]) -> Result<()>,
    ) -> Result<Export> {
        self.write(&[], |company| {
            let actor = person.map_or(Ok(ENGINE.into()), |person| company.permit(person, Role::Preparer))?;
            let (sent, mut entries): (Vec<_>, Vec<_>) =
                company.due()?.into_iter().partition(|due| company.was_sent(due.marker));
            let close = company.result(company.latest()?)?;
            let Import { mut files, by_hand } = match system {
                Some(system) => report::import_files(system, close.context.books, &entries),
                None => Import { files: vec![report::ledger_csv(&entries)], by_hand: Vec::new() },
            };
            files.iter().enumerate().try_for_each(|(at, file)| prepare(at, file))?;
            let reasons: BTreeMap<_, _> = by_hand.into_iter().collect();
            let left = entries.extract_if(.., |due| reasons.contains_key(&due.marker));
            let by_hand = left.map(|due| (reasons[&due.marker].clone(), due)).collect();
            let markers: Vec<_> = entries.iter().map(|due| due.marker).collect();
            let exported_before = markers.iter().filter(|it| close.context.decisions.exported.contains(it)).count();
            let exported = (!markers.is_empty()).then(|| Event::Exported {
                format: system.map_or("ledger", System::key).into(),
                entries: markers,
                sha256: sha256(&files.concat()),
            });
            let resolved = resolutions(&close).into_iter().map(|event| (ENGINE.into(), event));
            let events = resolved.chain(exported.map(|event| (actor, event))).collect();
            let export = Export {
                entries,
                file: files.remove(0),
                more_files: files,
                by_hand,
                sent: sent.len(),
                exported_before,
            };
            Ok((events, export))
        })
    }

    /// The latest month that has been closed.
    pub(crate) fn latest(&self) -> Result<Period> {
        self.period(self.periods().into_iter().max())
    }
}
