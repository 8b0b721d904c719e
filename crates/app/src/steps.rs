//! The steps of a month's close for many companies. They run in this process by default, and as a worker's activities.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use books::Period;
use books::event::Event;
use serde::{Deserialize, Serialize};

use crate::{Company, Error, Home, Result, Site, Standing, State};

/// Each step can be taken again, on any machine, and does only what the log does not show as done.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Pulls from the company's ERP if one is connected, and takes in its folder if it has one.
    Pull,
    /// Guards, matches, checks, codes and gates: one pure function of the files and the decisions.
    Close,
    /// Has the models look into the open items and verify what they found, if the company names any.
    Investigate,
    /// Counts what is left for people.
    Report,
}

impl Step {
    pub const ALL: [Self; 4] = [Self::Pull, Self::Close, Self::Investigate, Self::Report];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pull => "pull",
            Self::Close => "close",
            Self::Investigate => "investigate",
            Self::Report => "report",
        }
    }
}

impl Site {
    /// The companies to run: those in the site's folder if it has one, and else all in its database.
    /// Folders that cannot be told apart, or whose settings are refused, come second, as stopped.
    pub fn roll(&self) -> Result<(Vec<Home>, Vec<Standing>)> {
        if self.root.is_none() {
            return Ok((self.companies()?, Vec::new()));
        }
        let (mut by_id, mut refused) = (BTreeMap::<String, Vec<Home>>::new(), Vec::new());
        let mut refuse = |folder: &std::path::Path, reason: String| {
            let state = State::Stopped { step: Step::Pull, reason };
            refused.push(Standing { company: folder.display().to_string(), state });
        };
        for folder in self.folders()? {
            match self.at(&folder) {
                Ok(home) => by_id.entry(home.id.clone()).or_default().push(home),
                Err(error) => refuse(&folder, error.to_string()),
            }
        }
        let (alone, alike): (Vec<_>, Vec<_>) = by_id.into_values().partition(|homes| homes.len() == 1);
        for Home { id, folder, .. } in alike.into_iter().flatten() {
            let reason = format!("another folder is named {id} too. Give each its own `id` in tieout.toml");
            refuse(&folder.unwrap_or_default(), reason);
        }
        Ok((alone.concat(), refused))
    }

    /// Takes `steps` for each company, a few at once, and tells `done` of each. A failure stops only its own company.
    pub fn run_all(
        &self,
        homes: &[Home],
        period: Period,
        steps: &[Step],
        done: &(dyn Fn(&Standing) + Sync),
    ) -> Vec<Standing> {
        let waiting = std::sync::Mutex::new(homes.iter());
        let run = |home: &Home| {
            let state =
                self.run(home, period, steps).unwrap_or_else(|(step, error)| self.stop(home, period, step, &error));
            let standing = Standing { company: home.id.clone(), state };
            done(&standing);
            standing
        };
        // Threads of their own: rayon's would start more companies whenever one waits, with no bound on memory.
        let mut standings: Vec<_> = std::thread::scope(|scope| {
            let work = || std::iter::from_fn(|| waiting.lock().ok()?.next()).map(run).collect::<Vec<_>>();
            let threads: Vec<_> = (0..rayon::current_num_threads()).map(|_| scope.spawn(work)).collect();
            threads.into_iter().flat_map(|thread| thread.join().expect("a step's panic is caught")).collect()
        });
        standings.sort_by(|a, b| a.company.cmp(&b.company));
        standings
    }

    /// Takes `steps` for one company, noting each for [`Site::standing`], and gives the state after the last.
    pub fn run(&self, home: &Home, period: Period, steps: &[Step]) -> std::result::Result<State, (Step, Error)> {
        let (mut company, mut state) = (None, State::NotRun);
        for &step in steps {
            let taken = catch_unwind(AssertUnwindSafe(|| self.take(home, &mut company, period, step)));
            let taken = taken.unwrap_or_else(|_| Err(Error::Refused("tieout failed here. Please report it".into())));
            state = taken.map_err(|error| (step, error))?;
        }
        Ok(state)
    }

    /// Notes why a company goes no further.
    pub fn stop(&self, home: &Home, period: Period, step: Step, error: &Error) -> State {
        let state = State::Stopped { step, reason: error.to_string() };
        // If the store is what failed, the caller has the reason all the same.
        _ = self.note(home, period, &state);
        state
    }

    /// `open` carries the company, with its books read, from one step to the next.
    fn take(&self, home: &Home, open: &mut Option<Company>, period: Period, step: Step) -> Result<State> {
        let running = State::Running { step };
        self.note(home, period, &running)?;
        let company = match (open.take(), step) {
            (_, Step::Pull) => {
                let known = home.stored()?.map(|_| home.open()).transpose()?;
                if let Some(mut connected) = known.filter(|company| company.remote().is_some()) {
                    connected.pull(crate::erp::Pull { through: Some(period), ..Default::default() }, &|_| {})?;
                }
                open.insert(home.import(&|_| {})?)
            }
            (Some(company), _) => open.insert(company),
            (None, _) => open.insert(home.open()?),
        };
        match step {
            Step::Pull => {}
            Step::Close if company.has_just_closed(period) => {}
            Step::Close => {
                company.close(period, &|_| {})?;
                // While the analysis is at hand: the report may be another worker's.
                self.figures(home, company, period)?;
            }
            Step::Investigate if company.settings()?.models.is_empty() => {}
            Step::Investigate => drop(company.investigate(period, false, &|_| {})?),
            Step::Report => {
                let closed = State::Closed(self.figures(home, company, period)?);
                return self.note(home, period, &closed).map(|()| closed);
            }
        }
        Ok(running)
    }
}

impl Company {
    fn has_just_closed(&self, period: Period) -> bool {
        let last = self.log().iter().map(|it| &it.event).rfind(|event| !matches!(event, Event::Models(_)));
        matches!(last, Some(Event::Closed(it)) if it.period == period && it.version == env!("CARGO_PKG_VERSION"))
    }
}
