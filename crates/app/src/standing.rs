//! Where a company's month stands: one row of the table of all companies.

use books::event::Event;
use books::{Period, Text};
use engine::Status;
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

/// What a run over many companies last said of one. It lies beside the site's secrets, since it is no part of the audit
/// trail, and a reason can quote a company's files.
#[derive(Serialize, Deserialize)]
struct Note {
    /// How long the company's log was.
    events: usize,
    state: State,
}

impl Site {
    /// Where `period` stands for one company now, whoever closed it: this process, a worker or a person.
    pub fn standing(&self, home: &Home, period: Period) -> Standing {
        let stopped = |error: crate::Error| State::Stopped { step: Step::Report, reason: error.to_string() };
        Standing { company: home.id.clone(), state: self.state(home, period).unwrap_or_else(stopped) }
    }

    fn state(&self, home: &Home, period: Period) -> Result<State> {
        let note = self.secrets()?.get(&note_name(home, period))?;
        let note = note.and_then(|bytes| serde_json::from_slice::<Note>(&bytes).ok());
        if home.stored()?.is_none() {
            return Ok(note.map_or(State::NotRun, |note| note.state));
        }
        let mut company = home.open()?;
        let is_close = |event: &Event| matches!(event, Event::Closed(closed) if closed.period == period);
        let closed_at = company.log().iter().rposition(|it| is_close(&it.event));
        match note {
            Some(Note { events, state: state @ State::Closed(_) }) if events == company.log().len() => Ok(state),
            Some(Note { events, state: state @ (State::Running { .. } | State::Stopped { .. }) })
                if closed_at.is_none_or(|at| at < events) =>
            {
                Ok(state)
            }
            _ if closed_at.is_some() => Ok(State::Closed(company.figures(period)?)),
            _ => Ok(State::NotRun),
        }
    }

    pub(crate) fn note(&self, home: &Home, period: Period, state: State) -> Result<()> {
        let head = home.stored()?.and_then(|(store, key)| store.head(&key).ok());
        let note = Note { events: head.map_or(0, |head| head.0 as usize), state };
        Ok(self.secrets()?.put(&note_name(home, period), &serde_json::to_vec(&note).expect("a note is JSON"))?)
    }
}

impl Company {
    pub(crate) fn figures(&mut self, period: Period) -> Result<Figures> {
        let close = self.result(period)?;
        let differences = close.statements.iter().filter_map(|statement| statement.difference);
        Ok(Figures {
            name: close.context.books.settings.company.clone(),
            matches: close.matches().len(),
            to_review: close.with_status(Status::Review).count(),
            accounts: close.statements.len(),
            reconciled: differences.filter(|difference| difference.is_zero()).count(),
        })
    }
}

fn note_name(home: &Home, period: Period) -> String {
    format!("standing/{period}/{}", home.id)
}
