//! Where a company's month stands: one row of the table of all companies.

use books::event::Event;
use books::{Period, Text};
use engine::Status;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Company, Home, Result, Site, Step};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standing {
    /// The company's id in its site.
    pub company: String,
    #[serde(flatten)]
    pub state: State,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum State {
    NotRun,
    Running { step: Step },
    Stopped { step: Step, reason: String },
    Closed(Figures),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    pub name: Text,
    pub matches: usize,
    pub to_review: usize,
    /// Bank accounts, and those of them whose difference is 0.00.
    pub accounts: usize,
    pub reconciled: usize,
}

/// How far a run has come, or why it stopped.
#[derive(Serialize, Deserialize)]
struct Run {
    /// How long the company's log was.
    events: usize,
    state: State,
}

// Notes lie beside the site's secrets: they are no part of the audit trail, and a reason can quote a company's files.
const RUN: &str = "run";
/// The figures as last worked out, so that a table of hundreds of companies does not analyse each again.
const FIGURES: &str = "figures";

impl Site {
    /// Where `period` stands for one company now, whoever closed it: this process, a worker or a person.
    /// `open` is the company, if the caller holds it already.
    pub fn standing(&self, home: &Home, open: Option<&mut Company>, period: Period) -> Standing {
        let stopped = |error: crate::Error| State::Stopped { step: Step::Report, reason: error.to_string() };
        Standing { company: home.id.clone(), state: self.state(home, open, period).unwrap_or_else(stopped) }
    }

    fn state(&self, home: &Home, open: Option<&mut Company>, period: Period) -> Result<State> {
        let run = self.read_note::<Run>(RUN, home, period)?;
        let mut own = if open.is_none() { home.stored()?.map(|_| home.open()).transpose()? } else { None };
        let company = open.or(own.as_mut());
        let is_close = |event: &Event| matches!(event, Event::Closed(closed) if closed.period == period);
        let closed_at = company.as_ref().and_then(|it| it.log().iter().rposition(|it| is_close(&it.event)));
        Ok(match (run, company.filter(|_| closed_at.is_some())) {
            (Some(run), _) if closed_at.is_none_or(|at| at < run.events) => run.state,
            (_, Some(company)) => State::Closed(self.figures(home, company, period)?),
            _ => State::NotRun,
        })
    }

    /// Notes how far a run has come. Once it is through, the log says it all.
    pub(crate) fn note(&self, home: &Home, period: Period, state: &State) -> Result<()> {
        if let State::Closed(_) = state {
            return Ok(self.secrets()?.delete(&note_name(RUN, home, period)).map(drop)?);
        }
        let head = home.stored()?.and_then(|(store, key)| store.head(&key).ok());
        self.write_note(RUN, home, period, Run { events: head.map_or(0, |head| head.0 as usize), state: state.clone() })
    }

    pub(crate) fn figures(&self, home: &Home, company: &mut Company, period: Period) -> Result<Figures> {
        let basis = format!("{} {}", env!("CARGO_PKG_VERSION"), company.last_hash);
        let known = self.read_note::<(String, Figures)>(FIGURES, home, period)?;
        if let Some((_, figures)) = known.filter(|(from, _)| *from == basis) {
            return Ok(figures);
        }
        let close = company.result(period)?;
        let differences = close.statements.iter().filter_map(|statement| statement.difference);
        let figures = Figures {
            name: close.context.books.settings.company.clone(),
            matches: close.matches().len(),
            to_review: close.with_status(Status::Review).count(),
            accounts: close.statements.len(),
            reconciled: differences.filter(|difference| difference.is_zero()).count(),
        };
        self.write_note(FIGURES, home, period, (basis, &figures))?;
        Ok(figures)
    }

    fn read_note<T: DeserializeOwned>(&self, kind: &str, home: &Home, period: Period) -> Result<Option<T>> {
        let note = self.secrets()?.get(&note_name(kind, home, period))?;
        Ok(note.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    fn write_note(&self, kind: &str, home: &Home, period: Period, note: impl Serialize) -> Result<()> {
        let bytes = serde_json::to_vec(&note).expect("a note is JSON");
        Ok(self.secrets()?.put(&note_name(kind, home, period), &bytes)?)
    }
}

fn note_name(kind: &str, home: &Home, period: Period) -> String {
    format!("{kind}/{period}/{}", home.id)
}
