//! Running a close, following it, and replaying an earlier one through the same stream.

use std::sync::Arc;
use std::time::{Duration, Instant};

use app::Company;
use books::event::{Event, Logged};
use books::models::{self, Work};
use books::{Period, Role};
use engine::{Close, Status, coding};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::companies::Month;
use super::list::merged;
use crate::call::Call;
use crate::desk::Desk;
use crate::feed::Feed;
use crate::lock;
use crate::operation::{Nothing, Operation};
use crate::reply::{Refusal, Reply, Result, answer};

const INVESTIGATING: &str = "Investigating";
const RUNS_LISTED: usize = 50;
const REPLAY_TIME: Duration = Duration::from_secs(1);

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/runs", "The latest runs, newest first", runs),
        Operation::new("POST /api/runs", "Begin the close of a month; its stream tells how it goes", start),
        Operation::new(
            "GET /api/runs/stream",
            "A run's events: started, stage, count, model, warning, then finished or failed",
            stream,
        )
        .giving("text/event-stream"),
    ]
}

fn closes(company: &Company) -> impl DoubleEndedIterator<Item = &Logged> {
    company.log().iter().filter(|logged| matches!(logged.event, Event::Closed(_)))
}

fn model_event(call: &models::Call) -> Value {
    merged(json!(call), json!({ "type": "model" }))
}

fn runs(call: &Call, _: Nothing) -> Result {
    let desk = call.desk()?;
    let is_live = lock(&desk.run).as_ref().map(|run| run.is_live());
    desk.with_log(|company| {
        let runs: Vec<_> = closes(company).rev().take(RUNS_LISTED).collect();
        answer! { "runs": runs, "is_live": is_live == Some(true), "has_latest": is_live.is_some() }
    })
}

fn start(call: &Call, Month { period }: Month) -> Result {
    let (desk, feed) = (call.desk_for(Role::Preparer)?, Feed::default());
    let mut latest = lock(&desk.run);
    if latest.as_ref().is_some_and(|run| run.is_live()) {
        return Err(Refusal::conflict("a close of this company is running already"));
    }
    *latest = Some(feed.follower());
    feed.add(json!({ "type": "started", "period": period, "by": call.person(), "at": jiff::Timestamp::now(), "replay": false }));
    call.shared.desks.keep_loaded(&desk);
    let run = Run { desk: desk.clone(), feed, began: Instant::now() };
    std::thread::spawn(move || run.carry_out(period));
    Ok(Reply::done())
}

struct Run {
    desk: Arc<Desk>,
    feed: Feed,
    began: Instant,
}

impl Run {
    fn carry_out(self, period: Period) {
        match self.close(period) {
            Ok(company) => {
                let finished = self.timed(json!({ "type": "finished" }));
                let recording = json!([self.feed.events(), vec![finished.clone()]].concat()).to_string();
                // Without its recording, a run is replayed from the log.
                _ = closes(&company)
                    .next_back()
                    .map(|it| company.secrets().put(&recording_name(it.number), recording.as_bytes()));
                self.desk.replace(Some(company));
                self.feed.add(finished);
            }
            Err(refusal) => return self.tell(merged(refusal.body(), json!({ "type": "failed" }))),
        }
        drop(self.feed);
        super::warm(&self.desk);
    }

    /// It works on a company of its own, so that the pages answer meanwhile.
    fn close(&self, period: Period) -> Result<Company> {
        let stage = |name: &str| self.tell(json!({ "type": "stage", "name": name }));
        let mut company = self.desk.import(&stage)?;
        let books = company.context(period)?.books;
        self.count(&[
            ("Files", books.files.len()),
            ("Ledger lines", books.ledger.len()),
            ("Bank lines", books.bank.len()),
            ("Bill lines", books.bills.len()),
            ("Payments", books.payments.len()),
        ]);
        let has_models = !books.settings.models.is_empty();
        self.count(&counts(&company.close(period, &stage)?));
        if has_models {
            stage(INVESTIGATING);
        }
        if let Some(done) = company.investigate(period, false, &|call| self.tell(model_event(call)))? {
            self.count(&[
                ("Verified", done.verified),
                ("Handed to a person", done.handed_over),
                ("Replies reused", done.reused),
            ]);
            done.warnings.iter().for_each(|text| self.tell(json!({ "type": "warning", "text": text })));
        }
        Ok(company)
    }

    fn count(&self, counts: &[(&str, usize)]) {
        counts.iter().for_each(|(label, value)| self.tell(count(label, *value)));
    }

    fn tell(&self, event: Value) {
        self.feed.add(self.timed(event));
    }

    fn timed(&self, event: Value) -> Value {
        merged(event, json!({ "ms": self.began.elapsed().as_millis() as u64 }))
    }
}

fn count(label: &str, value: usize) -> Value {
    json!({ "type": "count", "label": label, "value": value })
}

fn counts(close: &Close) -> [(&'static str, usize); 6] {
    let analysis = close.analysis;
    [
        ("Matches", close.matches().len()),
        ("Controls run", analysis.checks.iter().filter(|check| check.ran).count()),
        ("Bill lines coded", analysis.codings.iter().filter(|it| it.status == coding::Status::Coded).count()),
        ("Timing items", close.with_status(Status::Reconciling).count()),
        ("Resolved", close.with_status(Status::Resolved).count()),
        ("To review", close.with_status(Status::Review).count()),
    ]
}

fn recording_name(number: u64) -> String {
    format!("run/{number}")
}

#[derive(Deserialize, JsonSchema)]
struct Which {
    /// The number of a recorded run, to replay it. Without one, the run that this server began last.
    run: Option<u64>,
}

fn stream(call: &Call, Which { run }: Which) -> Result {
    let (desk, unknown) = (call.desk()?, || Refusal::missing("there is no such run"));
    let Some(number) = run else { return lock(&desk.run).clone().map(|run| run.stream()).ok_or_else(unknown) };
    let mut events = desk.with_log(|company| {
        let recording = company.secrets().get(&recording_name(number)).map_err(app::Error::from)?;
        let recorded = recording.and_then(|bytes| serde_json::from_slice::<Vec<Value>>(&bytes).ok());
        recorded.or_else(|| from_log(company, number)).ok_or_else(unknown)
    })?;
    events.iter_mut().take(1).for_each(|started| started["replay"] = true.into());
    let (feed, pause) = (Feed::default(), REPLAY_TIME / events.len().max(10) as u32);
    let follower = feed.follower();
    std::thread::spawn(move || {
        for event in events {
            feed.add(event);
            std::thread::sleep(pause);
        }
    });
    Ok(follower.stream())
}

/// What the log shows of a run that was begun elsewhere: its counts, without the time that each stage took.
fn from_log(company: &Company, number: u64) -> Option<Vec<Value>> {
    let (before, [Logged { at, event: Event::Closed(closed), .. }, after @ ..]) =
        company.log().split_at_checked(number.checked_sub(1)? as usize)?
    else {
        return None;
    };
    let files =
        before.iter().rev().find_map(|it| if let Event::FilesRead { files } = &it.event { Some(files) } else { None });
    let same_run = after.iter().take_while(|it| !matches!(it.event, Event::Closed(_)));
    let work = same_run.filter_map(|it| if let Event::Models(work) = &it.event { Some(&**work) } else { None });
    let calls: Vec<_> =
        work.filter_map(|it| if let Work::Called(call) = it { Some(model_event(call)) } else { None }).collect();
    let mut events = vec![
        json!({ "type": "started", "period": closed.period, "at": at }),
        json!({ "type": "stage", "name": "Reading the files" }),
        count("Files", files.map_or(0, Vec::len)),
        json!({ "type": "stage", "name": "Matching and checking" }),
        count("Matches", closed.matches),
        count("To review", closed.to_review),
    ];
    events.extend((!calls.is_empty()).then(|| json!({ "type": "stage", "name": INVESTIGATING })));
    Some([events, calls, vec![json!({ "type": "finished" })]].concat())
}
