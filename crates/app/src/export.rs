//! The entries that the ledger does not hold yet.

use std::collections::BTreeSet;

use books::event::{ENGINE, Event};
use books::{Period, sha256};
use engine::Due;

use crate::company::resolutions;
use crate::{Company, Result};

pub struct Export {
    pub entries: Vec<Due>,
    pub file: Vec<u8>,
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

    /// Logs an export of what is due. `prepare` gets the file first, so that one that cannot be written is not logged.
    pub fn export(&mut self, prepare: impl Fn(&[u8]) -> Result<()>) -> Result<Export> {
        self.write(&[], |company| {
            let entries = company.due()?;
            let file = report::ledger_csv(&entries);
            prepare(&file)?;
            let markers: Vec<_> = entries.iter().map(|due| due.marker).collect();
            let exported_before = markers.iter().filter(|marker| company.decisions().exported.contains(marker)).count();
            let mut events = resolutions(&company.result(company.latest()?)?);
            events.extend((!markers.is_empty()).then(|| Event::Exported {
                format: "ledger".into(),
                entries: markers,
                sha256: sha256(&file),
            }));
            Ok((
                events.into_iter().map(|event| (ENGINE.into(), event)).collect(),
                Export { entries, file, exported_before },
            ))
        })
    }

    /// The latest month that has been closed.
    fn latest(&self) -> Result<Period> {
        self.period(self.periods().into_iter().max())
    }
}
