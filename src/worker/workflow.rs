//! One company's close as a Temporal workflow. What Temporal stores is ids and counts: every text stays in the store.

use std::sync::Arc;
use std::time::Duration;

use app::{Error, Site, State, Step};
use books::Period;
use serde::{Deserialize, Serialize};
use temporalio_common::RetryPolicy;
use temporalio_macros::{activities, workflow, workflow_methods};
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::{ActivityOptions, ApplicationFailure, WorkflowContext, WorkflowResult};

/// A worker that is silent for this long is taken for dead, and its step goes to another.
const MOST_SILENCE: Duration = Duration::from_secs(20);
const HEARTBEAT: Duration = Duration::from_secs(2);
const LONGEST_STEP: Duration = Duration::from_secs(12 * 3600);
/// With pauses that double from a second, these ride out eight minutes without a database.
const MOST_ATTEMPTS: u32 = 10;

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub company: String,
    pub period: Period,
    pub steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Continues,
    /// The store has the reason.
    Stopped(Step),
    Closed {
        matches: usize,
        to_review: usize,
    },
}

#[workflow]
#[derive(Default)]
pub struct CloseCompany;

#[workflow_methods]
impl CloseCompany {
    #[run]
    pub async fn run(context: &mut WorkflowContext<Self>, job: Job) -> WorkflowResult<Outcome> {
        for &step in &job.steps {
            let options = ActivityOptions::with_start_to_close_timeout(LONGEST_STEP)
                .heartbeat_timeout(MOST_SILENCE)
                .retry_policy(RetryPolicy::builder().maximum_attempts(MOST_ATTEMPTS).build())
                .activity_id(step.name().to_owned());
            let one_step = Job { steps: vec![step], ..job.clone() };
            match context.execute_activity(Steps::take, one_step, options.build()).await {
                Ok(Outcome::Continues) => {}
                Ok(outcome) => return Ok(outcome),
                Err(_) => return Ok(Outcome::Stopped(step)),
            }
        }
        Ok(Outcome::Continues)
    }
}

pub struct Steps(pub Site);

#[activities]
impl Steps {
    #[activity]
    pub async fn take(self: Arc<Self>, context: ActivityContext, job: Job) -> Result<Outcome, ActivityError> {
        let mut work = tokio::task::spawn_blocking(move || self.run(&job));
        loop {
            match tokio::time::timeout(HEARTBEAT, &mut work).await {
                Ok(Ok(Ok(outcome))) => return Ok(outcome),
                Ok(failure) => {
                    failure.iter().filter_map(|it| it.as_ref().err()).for_each(|error| eprintln!("tieout: {error}"));
                    return Err(ActivityError::application(ApplicationFailure::new("see the worker's output")));
                }
                Err(_) => context.record_heartbeat(()).await?,
            }
        }
    }
}

impl Steps {
    /// An error is worth another attempt, perhaps on another worker. A refused file is not, and is an outcome.
    fn run(&self, Job { company, period, steps }: &Job) -> app::Result<Outcome> {
        let home = self.0.find(company)?.ok_or_else(|| Error::Refused(format!("this store has no {company:?}")))?;
        match self.0.run(&home, *period, steps) {
            Ok(State::Closed(it)) => Ok(Outcome::Closed { matches: it.matches, to_review: it.to_review }),
            Ok(_) => Ok(Outcome::Continues),
            Err((_, error)) if error.may_pass() => Err(error),
            Err((step, error)) => {
                self.0.stop(&home, *period, step, &error);
                Ok(Outcome::Stopped(step))
            }
        }
    }
}
