//! Posting exactly once. The log is both the record of intent and the lock: each request is preceded by an event that
//! only one process can append, and no other is sent until that request has been answered or has run out of time.

use std::time::Duration;

use books::erp::{Document, Step};
use books::event::Event;
use books::{ItemId, Text, sha256};
use connect::erp::{Erp, Sent};
use jiff::Timestamp;

use super::{Action, Plan, Planned};
use crate::company::resolutions;
use crate::error::refuse;
use crate::{Company, Progress, Result};

/// How often one entry is looked for in one run, and so also the most requests to create it.
const MOST_ROUNDS: usize = 12;
/// How long a request whose end is unknown is given before each further look.
const LOOK_AGAIN: Duration = Duration::from_secs(15);

impl Company {
    /// Sends what the plan with this `digest` showed, or refuses if that has changed. It is safe to run again after
    /// any failure. In the plan that comes back, each entry's action is what came of it.
    pub fn post(&mut self, person: &str, digest: &str, anyway: &[ItemId], progress: Progress) -> Result<Plan> {
        self.with_erp(|company, remote, erp| {
            company.permit(person, books::Role::Controller)?;
            let mut checked = company.log().len();
            let mut plan = company.plan(remote, erp, anyway)?;
            if plan.digest != digest {
                refuse!(hint "tieout post", "what would be sent has changed since it was shown. Look at it again");
            }
            company.write(&[], |company| {
                let events = resolutions(&company.result(company.latest()?)?);
                Ok((events.into_iter().map(|event| (books::event::ENGINE.into(), event)).collect(), ()))
            })?;
            for planned in &mut plan.entries {
                progress(&format!("Posting {}", planned.marker));
                match (&planned.action, &planned.document) {
                    (Action::Send, Some(document)) => {
                        planned.action = company.send(person, erp, planned, document, &mut checked)?
                    }
                    (Action::Posted { id }, _) => company.record_posted(person, planned, id, None)?,
                    _ => {}
                }
            }
            Ok(plan)
        })
    }

    fn send(
        &mut self,
        person: &str,
        erp: &dyn Erp,
        planned: &Planned,
        document: &Document,
        checked: &mut usize,
    ) -> Result<Action> {
        // What came of this process's last request, and the length of the entry's history once it was logged.
        let mut last: Option<(Sent, usize)> = None;
        let longest_wait = 2 * self.erp_timeout()?;
        for _ in 0..MOST_ROUNDS {
            // The history and the clock are read before the look, so that absence is known as of a later moment.
            self.refresh()?;
            let (history, now) = (self.postings(planned.marker), Timestamp::now());
            let (seen, step) = (history.len(), history.last().copied().cloned());
            let found = erp.find(planned.posting(), &document.kind)?;
            if let Some(action) = planned.judge(&found) {
                let doubt = if let Action::Held { reason } = &action { Some(reason.clone()) } else { None };
                self.record_posted(person, planned, &found[0].id, doubt)?;
                return Ok(action);
            }
            match (last.take().filter(|(_, at)| *at == seen).map(|(sent, _)| sent), step) {
                (Some(Sent::Created(id)), _) | (_, Some(Step::Posted { id, .. })) => {
                    let reason = format!("the ERP took it as {id}, and a look-up does not find it");
                    self.record_posted(person, planned, &id, Some(reason.clone()))?;
                    return Ok(Action::Held { reason });
                }
                (Some(Sent::Refused(reason)), _) => {
                    let refusal = Event::Erp(Step::Refused { marker: planned.marker, reason: reason.clone() });
                    self.act(person, |it| {
                        Ok((Vec::from_iter((it.postings(planned.marker).len() == seen).then(|| refusal.clone())), ()))
                    })?;
                    return Ok(Action::Held { reason: format!("the ERP refused it: {reason}") });
                }
                (Some(Sent::Later(_)), _) => {}
                (_, Some(Step::Sending { until, .. })) if until > now => {
                    let left = until.duration_since(now).unsigned_abs().min(longest_wait);
                    std::thread::sleep(left.min(LOOK_AGAIN.max(longest_wait / 3)));
                    continue;
                }
                _ => {}
            }
            if let Some(key) = self.claim(person, planned, document, seen, checked)? {
                let sent = erp.create(document, &key);
                if let Sent::Later(wait) = sent {
                    std::thread::sleep(wait);
                }
                last = Some((sent, seen + 1));
            }
        }
        refuse!("the ERP has not confirmed {}. Post again later: tieout looks before it sends", planned.marker)
    }

    /// Logs the intent and gives the retry key, unless the entry's history has grown beyond `seen` steps. `checked` is
    /// how much of the log is known to leave the plan standing.
    fn claim(
        &mut self,
        person: &str,
        planned: &Planned,
        document: &Document,
        seen: usize,
        checked: &mut usize,
    ) -> Result<Option<Text>> {
        let (marker, patience) = (planned.marker, 2 * self.erp_timeout()?);
        self.act(person, |company| {
            for event in company.log()[*checked..].iter().map(|it| &it.event) {
                match event {
                    Event::Erp(step) if step.marker().is_some() => {}
                    Event::Closed(_) | Event::Resolved { .. } => {}
                    _ => refuse!("the company's books or decisions changed while posting. Look at what would be sent, and post again"),
                }
            }
            *checked = company.log().len();
            let history = company.postings(marker);
            if history.len() != seen {
                return Ok((Vec::new(), None));
            }
            // A repeated key replays the first answer, so only a refusal earns a new one.
            let refusals = history.iter().filter(|step| matches!(step, Step::Refused { .. })).count();
            let key = Text::new(&sha256(format!("{refusals} {}", document.body).as_bytes())[..36]);
            let step = Step::Sending {
                marker,
                key: key.clone(),
                document: document.clone(),
                until: Timestamp::now() + patience,
            };
            Ok((vec![Event::Erp(step)], Some(key)))
        })
    }

    fn record_posted(&mut self, person: &str, planned: &Planned, id: &Text, doubt: Option<String>) -> Result<()> {
        let step = Step::Posted { marker: planned.marker, id: id.clone(), doubt };
        self.act(person, |company| {
            let is_new = company.postings(planned.marker).last() != Some(&&step);
            Ok((Vec::from_iter(is_new.then(|| Event::Erp(step.clone()))), ()))
        })
    }
}
