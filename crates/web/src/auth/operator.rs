//! Whoever started the server, and holds the link that it printed. Nothing of this outlasts the process.

use super::users::checked_name;
use super::{Auth, Caller, Proof, digest, random};
use crate::lock;
use crate::reply::{Refusal, Result};

/// The link's and the session's secrets, as hashes.
#[derive(Default)]
pub struct Operator {
    link: Option<String>,
    session: Option<String>,
    name: String,
}

impl Auth {
    pub fn one_time_link(&self, name: Option<&str>) -> app::Result<String> {
        let (token, name) = (random(), name.map(checked_name).transpose()?.unwrap_or_default());
        *lock(&self.operator) = Operator { link: Some(digest(&token)), session: None, name };
        Ok(token)
    }

    /// Trades the link's token for a session.
    pub fn use_link(&self, token: &str) -> Option<String> {
        let (mut operator, session) = (lock(&self.operator), random());
        operator.link.take_if(|link| *link == digest(token))?;
        operator.session = Some(digest(&session));
        Some(session)
    }

    /// A name is given once, so that one visit cannot be two people.
    pub fn name_operator(&self, name: &str) -> Result<()> {
        let mut operator = lock(&self.operator);
        if !operator.name.is_empty() {
            return Err(Refusal::conflict(format!("you are working as {}", operator.name)));
        }
        operator.name = checked_name(name)?;
        Ok(())
    }

    pub fn dismiss_operator(&self) {
        lock(&self.operator).session = None;
    }

    pub(super) fn operator(&self, session: &str) -> Option<Caller> {
        let operator = lock(&self.operator);
        let caller = || Caller { name: operator.name.clone(), is_admin: true, by: Proof::Link };
        (operator.session == Some(digest(session))).then(caller)
    }
}
