//! The company's connection to its accounting system.

mod plan;
mod post;
mod pull;
mod vault;

use std::time::Duration;

use books::Marker;
use books::erp::{Remote, Step};
use books::event::Event;
pub use connect::erp::{Addresses, Registration};
use connect::erp::{Connection, Consent, Erp};
pub use plan::{Action, Plan, Planned};
pub use pull::{Gap, Pull, Pulled};
use vault::{CONNECTION, CONSENT, Sealed};

use crate::error::refuse;
use crate::folder::SETTINGS;
use crate::{Company, Error, Result};

pub enum Connecting {
    /// The person opens this page. Give the address that it sends them to to [`Company::finish_connecting`].
    Consent(String),
    Connected(Remote),
}

impl From<connect::erp::Error> for Error {
    fn from(error: connect::erp::Error) -> Self {
        Self::Refused(error.0)
    }
}

impl Company {
    /// The company in the accounting system, while there is a connection.
    pub fn remote(&self) -> Option<&Remote> {
        self.erp_steps().rev().find_map(|step| match step {
            Step::Connected { remote } => Some(Some(remote)),
            Step::Disconnected => Some(None),
            _ => None,
        })?
    }

    /// Begins to connect. A connection that is there stays until the new one works.
    pub fn connect(&mut self, person: &str, registration: Registration) -> Result<Connecting> {
        registration.check()?;
        self.permit(person, books::Role::Controller)?;
        if !registration.needs_consent() {
            return self.adopt(person, Connection::new(registration)).map(Connecting::Connected);
        }
        let consent = Consent::new(registration)?;
        Sealed::creating(self)?.put(CONSENT, &consent)?;
        Ok(Connecting::Consent(consent.url()))
    }

    /// `redirected` is the address that the consent page sent the browser to, or its query.
    pub fn finish_connecting(&mut self, person: &str, redirected: &str) -> Result<Remote> {
        self.permit(person, books::Role::Controller)?;
        let Some(consent) = Sealed::creating(self)?.get::<Consent>(CONSENT)? else {
            refuse!(hint "tieout connect", "no connection has been begun. Connect with the system and the client id")
        };
        let remote = self.adopt(person, consent.finish(redirected, self.erp_timeout()?)?)?;
        self.secrets().delete(CONSENT)?;
        Ok(remote)
    }

    /// Forgets the credentials. The files that were pulled stay.
    pub fn disconnect(&mut self, person: &str) -> Result<()> {
        self.act(person, |_| Ok((vec![Event::Erp(Step::Disconnected)], ())))?;
        [CONNECTION, CONSENT].into_iter().try_for_each(|name| Ok(self.secrets().delete(name).map(drop)?))
    }

    fn adopt(&mut self, person: &str, connection: Connection) -> Result<Remote> {
        let (connection, remote) = connect::erp::identify(connection, self.erp_timeout()?)?;
        let vault = Sealed::creating(self)?;
        // In this order, the log never names one company while the tokens are for another.
        self.disconnect(person)?;
        vault.put(CONNECTION, &connection)?;
        self.act(person, |_| Ok((vec![Event::Erp(Step::Connected { remote: remote.clone() })], ())))?;
        Ok(remote)
    }

    fn with_erp<T>(&mut self, work: impl FnOnce(&mut Self, &Remote, &dyn Erp) -> Result<T>) -> Result<T> {
        self.refresh()?;
        let Some(remote) = self.remote().cloned() else {
            refuse!(hint "tieout connect", "no ERP is connected. Connect one first")
        };
        let vault = Sealed::existing(self)?;
        let erp = connect::erp::open(&vault, self.erp_timeout()?)?;
        let (ours, theirs) = (self.settings()?.currency, erp.chart().currency);
        if ours != theirs && ![ours, theirs].contains(&books::Currency::UNSTATED) {
            refuse!(
                "{} keeps its books in {theirs}, and {SETTINGS} says {ours}. Is it the right company?",
                remote.name
            );
        }
        work(self, &remote, &*erp)
    }

    fn erp_timeout(&self) -> Result<Duration> {
        Ok(Duration::from_secs(self.settings()?.erp.timeout_seconds.clamp(1, 600).into()))
    }

    fn erp_steps(&self) -> impl DoubleEndedIterator<Item = &Step> {
        self.log().iter().filter_map(|it| if let Event::Erp(step) = &it.event { Some(step) } else { None })
    }

    /// What was done with `marker` in the company that was connected last: a trial in a sandbox does not count.
    fn postings(&self, marker: Marker) -> Vec<&Step> {
        let (mut at, mut steps) = (None, Vec::new());
        for step in self.erp_steps() {
            match step {
                Step::Connected { remote } => at = Some((remote.system, &remote.id)),
                _ if step.marker() == Some(marker) => steps.push((at, step)),
                _ => {}
            }
        }
        steps.into_iter().filter(|(to, _)| *to == at).map(|(_, step)| step).collect()
    }

    /// Whether the entry has reached the system through the connection, or may have.
    pub(crate) fn was_sent(&self, marker: Marker) -> bool {
        matches!(self.postings(marker).last(), Some(Step::Sending { .. } | Step::Posted { .. }))
    }
}
