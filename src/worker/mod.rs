//! `tieout worker`, and the side of `tieout close-all` that gives workers their jobs.

mod workflow;

use std::fmt::Display;
use std::num::NonZeroUsize;

use app::{Error, Home, Result, Site, Standing, State, Step};
use books::Period;
use futures::future::try_join_all;
use temporalio_client::envconfig::LoadClientConfigProfileOptions;
use temporalio_client::{
    Client, ClientOptions, Connection, WorkflowGetResultOptions, WorkflowIdConflictPolicy, WorkflowStartOptions,
};
use temporalio_sdk::WorkerOptions;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use tokio::runtime::Runtime;
use workflow::{CloseCompany, Job, Outcome, Steps};

use crate::Terminal;
use crate::commands::Database;

const CONNECTING: &str = "TEMPORAL_ADDRESS names the server [default: localhost:7233]. TEMPORAL_NAMESPACE, \
                          TEMPORAL_API_KEY and TEMPORAL_TLS_* are read as by Temporal's own command.\n\n\
                          Examples:\n  tieout worker --store $URL --jobs 4";

/// Close companies for `tieout close-all --workers`, until stopped
#[derive(clap::Args)]
#[command(after_help = CONNECTING)]
pub struct Worker {
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    queue: Queue,
    /// How many companies to work on at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Worker {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let site = Site::new(None, Some(self.database.required()?))?;
        let jobs = self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let (runtime, client) = connect()?;
        let slots = FixedSizeSlotSupplier::new;
        let tuner = TunerHolder::builder()
            .activity_task_slot_supplier(slots(jobs))
            .workflow_task_slot_supplier(slots(jobs + 1))
            .local_activity_task_slot_supplier(slots(1))
            .nexus_task_slot_supplier(slots(1));
        // A workflow is a few steps, quick to replay. Uncached, none waits for the worker that had it last.
        let options = WorkerOptions::new(&self.queue.queue).max_cached_workflows(0).tuner(tuner.build());
        let options = options.register_activities(Steps(site)).register_workflow::<CloseCompany>().map_err(failed)?;
        runtime.block_on(async {
            let core = temporalio_sdk::Runtime::from_current_tokio(Default::default()).map_err(failed)?;
            let mut worker = temporalio_sdk::Worker::new(&core, client, options.build()).map_err(failed)?;
            let finish = worker.shutdown_handle();
            terminal
                .warn(format_args!("Working on the queue {}. Ctrl-C stops after the steps in hand.", self.queue.queue));
            let interrupt = async {
                _ = tokio::signal::ctrl_c().await;
                finish();
                std::future::pending().await
            };
            tokio::select! {
                ended = worker.run() => ended.map_err(failed),
                never = interrupt => never,
            }
        })
    }
}

#[derive(clap::Args)]
pub struct Queue {
    /// Temporal's task queue. Each database needs its own
    #[arg(long, env = "TIEOUT_QUEUE", default_value = "tieout")]
    queue: String,
}

impl Queue {
    /// Starts a workflow for each company, or joins the one under way, and waits. They go on if this process ends.
    pub fn close_all(
        &self,
        site: &Site,
        homes: &[Home],
        period: Period,
        done: &(dyn Fn(&Standing) + Sync),
    ) -> Result<Vec<Standing>> {
        let (runtime, client) = connect()?;
        // Workers see no folders, so a company that has one takes its first step here.
        let (first, later) = Step::ALL.split_at(1);
        let with_folders: Vec<_> = homes.iter().filter(|home| home.folder.is_some()).cloned().collect();
        let pulled = site.run_all(&with_folders, period, first, &|_| {});
        let close = async |home: &Home| {
            let standing = match pulled.binary_search_by_key(&&home.id, |it| &it.company).map(|at| &pulled[at]) {
                Ok(stopped @ Standing { state: State::Stopped { .. }, .. }) => stopped.clone(),
                found => {
                    let steps = if found.is_ok() { later } else { &Step::ALL };
                    let job = Job { company: home.id.clone(), period, steps: steps.to_vec() };
                    conclude(site, home, period, self.execute(&client, job).await?)
                }
            };
            done(&standing);
            Ok(standing)
        };
        runtime.block_on(try_join_all(homes.iter().map(close)))
    }

    async fn execute(&self, client: &Client, job: Job) -> Result<Outcome> {
        let id = format!("{}/{}/{}", self.queue, job.period, job.company);
        let options =
            WorkflowStartOptions::new(&self.queue, id).id_conflict_policy(WorkflowIdConflictPolicy::UseExisting);
        let started = client.start_workflow(CloseCompany::run, job, options.build()).await.map_err(failed)?;
        started.get_result(WorkflowGetResultOptions::default()).await.map_err(failed)
    }
}

/// A worker that ran out of attempts could not note that itself.
fn conclude(site: &Site, home: &Home, period: Period, outcome: Outcome) -> Standing {
    let mut standing = site.standing(home, None, period);
    if let Outcome::Stopped(step) = outcome
        && !matches!(standing.state, State::Stopped { .. })
    {
        let error = Error::Refused("no worker could finish this step. See their output".into());
        standing.state = site.stop(home, period, step, &error);
    }
    standing
}

fn connect() -> Result<(Runtime, Client)> {
    let runtime = Runtime::new().map_err(failed)?;
    let (server, options) =
        ClientOptions::load_from_config(LoadClientConfigProfileOptions::default()).map_err(failed)?;
    let connection = runtime.block_on(Connection::connect(server));
    let connection = connection.map_err(|error| failed(format_args!("{error}. Is TEMPORAL_ADDRESS right?")))?;
    let client = Client::new(connection, options).map_err(failed)?;
    Ok((runtime, client))
}

fn failed(error: impl Display) -> Error {
    Error::Refused(format!("Temporal: {error}"))
}
