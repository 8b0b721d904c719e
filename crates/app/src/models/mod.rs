//! Has models look into a month's open items, and records all that passes.

mod accept;
mod line;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use books::event::{ENGINE, Event, SourceFile};
use books::models::{Call, Deduction, Work};
use books::{Decimal, ItemId, Period, Text, sha256};
use engine::guard::Mask;
use engine::inquiry::Desk;
use engine::{Close, Finding, Status};
use serde::Serialize;

use crate::error::refuse;
use crate::{Company, Result};
use line::Line;

const MOST_THREADS: usize = 32;

/// Told of each call as its reply is recorded, or found in the record.
pub type Trace<'a> = &'a (dyn Fn(&Call) + Sync);

/// What one run did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Inquired {
    /// Nothing was sent: every reply came from the record.
    pub replay: bool,
    pub verified: usize,
    pub handed_over: usize,
    /// Open items that no model answered on, or that the budget did not reach.
    pub not_investigated: usize,
    /// In a replay, the results that are not those on record.
    pub differing: usize,
    pub calls: usize,
    pub reused: usize,
    pub tokens: u64,
    pub cost: Decimal,
    pub warnings: std::collections::BTreeSet<String>,
}

/// A call with the exact text that was sent and received.
#[derive(Clone, Debug, Serialize)]
pub struct Transcript {
    #[serde(flatten)]
    pub call: Call,
    pub request: String,
    pub reply: String,
}

enum Task<'a> {
    Item(&'a Finding),
    Notes,
    Narrative,
}

impl Company {
    /// Investigates the month's open items, the largest first; reads the notes; and writes the narrative. With no model
    /// set up it does nothing. It is safe to repeat: each reply is logged as it arrives, and none is asked for twice.
    /// A `replay` calls nobody and logs nothing.
    pub fn investigate(&mut self, period: Period, replay: bool, trace: Trace) -> Result<Option<Inquired>> {
        match self.context(period)?.books.settings.models.is_empty() {
            true if replay => refuse!("there is nothing to replay: tieout.toml names no model"),
            true => return Ok(None),
            false => {}
        }
        // The hashes of the first files are the same for ever, and no provider knows them.
        let salt = sha256(
            format!("{:?}", self.manifests().next().into_iter().flatten().map(|it| &it.sha256).collect::<Vec<_>>())
                .as_bytes(),
        );
        let people: Vec<Text> = self.log().iter().map(|it| it.actor.clone()).filter(|actor| actor != ENGINE).collect();
        self.with_close(period, |company, close| {
            let line = Line::new(company, &close.context.books.settings.models, period, replay, trace);
            let mask = Mask::new(close.context.books, salt, people.iter());
            let found = run(&Desk { close, mask, ask: &|question| line.ask(question) }, &line);
            let mut report = line.finish()?;
            report.verified = found.iter().filter(|it| it.verified().is_some()).count();
            report.handed_over = found.len() - report.verified;
            report.not_investigated = close.with_status(Status::Review).count() - found.len();
            if found.iter().flat_map(|it| &it.attempts).any(|it| it.deductions.contains(&Deduction::RelatedVerifier)) {
                report.warnings.insert(format!("{}, so confidence is 0.10 lower", Deduction::RelatedVerifier));
            }
            Ok(Some(report))
        })
    }

    /// Every call to a model, oldest first.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.log().iter().filter_map(|logged| match &logged.event {
            Event::Models(work) => {
                if let Work::Called(call) = work.as_ref() {
                    Some(call)
                } else {
                    None
                }
            }
            _ => None,
        })
    }

    /// The month's calls, or those about one item, with their text.
    pub fn transcripts(&self, period: Period, item: Option<ItemId>) -> Result<Vec<Transcript>> {
        let calls = self.calls().filter(|call| call.period == period && (item.is_none() || call.item == item));
        calls
            .map(|call| {
                Ok(Transcript {
                    request: self.body(&call.sent)?,
                    reply: self.body(&call.received)?,
                    call: call.clone(),
                })
            })
            .collect()
    }

    /// The stored requests and replies.
    pub(crate) fn bodies(&self) -> Vec<SourceFile> {
        self.calls().flat_map(|call| [&call.sent, &call.received]).map(|hash| body_file(hash)).collect()
    }

    fn body(&self, hash: &str) -> Result<String> {
        Ok(self.stored(&[body_file(hash)])?.iter().map(|file| String::from_utf8_lossy(&file.bytes)).collect())
    }
}

fn body_file(hash: &str) -> SourceFile {
    SourceFile { path: format!("the model exchange {hash}"), sha256: hash.to_owned() }
}

fn run(desk: &Desk, line: &Line) -> Vec<books::models::Investigation> {
    let close: &Close = desk.close;
    let (models, known, period) =
        (&close.context.books.settings.models, &close.context.decisions.inquiries, close.context.period);
    let items = close.with_status(Status::Review).take(models.max_items).map(|item| Task::Item(item.finding));
    let tasks: Vec<Task> = items.chain([Task::Notes, Task::Narrative]).collect();
    let (next, found) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = || {
        while let Some(task) = tasks.get(next.fetch_add(1, Ordering::Relaxed)) {
            let new = match task {
                Task::Item(finding) => desk
                    .investigate(finding)
                    .inspect(|it| found.lock().expect("no worker panics").push(it.clone()))
                    .filter(|it| known.get(it.item, period) != Some(it))
                    .map(Work::Investigated),
                Task::Notes => {
                    desk.read_notes().filter(|it| known.readings.get(&period) != Some(it)).map(Work::NotesRead)
                }
                Task::Narrative => {
                    desk.narrate().filter(|it| known.narrations.get(&period) != Some(it)).map(Work::Narrated)
                }
            };
            new.into_iter().for_each(|work| line.conclude(work));
        }
    };
    std::thread::scope(|scope| (0..models.concurrency.clamp(1, MOST_THREADS)).for_each(|_| _ = scope.spawn(work)));
    found.into_inner().expect("no worker panics")
}
