//! Named users and their passwords.

use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::sync::{LazyLock, Mutex};

use app::Error;
use argon2::password_hash::phc::PasswordHash;
use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use books::event::ENGINE;
use serde::{Deserialize, Serialize};

use super::{Auth, Purpose, SESSION, random};
use crate::lock;
use crate::reply::{Refusal, Result};

const PASSWORD_LENGTH: RangeInclusive<usize> = 12..=256;
const LONGEST_NAME: usize = 100;
const SESSION_HOURS: i64 = 12;
const INVITATION_HOURS: i64 = 72;

/// A hash takes 19 MB, so one is made at a time.
static HASHING: Mutex<()> = Mutex::new(());

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct User {
    pub name: String,
    pub is_admin: bool,
    /// An Argon2id hash.
    pub password: Option<String>,
    /// The sign-on provider, and its id for this person.
    pub subject: Option<(String, String)>,
    /// A new one ends every session, token and invitation made before.
    pub(super) epoch: String,
}

fn key(name: &str) -> String {
    format!("user/{}", name.trim().to_lowercase())
}

pub(super) fn checked_name(name: &str) -> app::Result<String> {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_fit = (1..=LONGEST_NAME).contains(&name.chars().count()) && !name.contains(char::is_control);
    match is_fit && !name.eq_ignore_ascii_case(ENGINE) {
        true => Ok(name),
        false => Err(Error::Refused(format!("give a person's name, of up to {LONGEST_NAME} characters"))),
    }
}

fn hash(password: &str) -> app::Result<String> {
    if !PASSWORD_LENGTH.contains(&password.chars().count()) {
        let (least, most) = PASSWORD_LENGTH.into_inner();
        return Err(Error::Refused(format!("a password has {least} to {most} characters")));
    }
    let _turn = lock(&HASHING);
    let hash = Argon2::default().hash_password(password.as_bytes());
    Ok(hash.map_err(|error| Error::Refused(error.to_string()))?.to_string())
}

/// With no hash it does the same work, so that the time taken does not tell which names exist.
fn is_right(password: &str, stored: Option<&str>) -> bool {
    static DECOY: LazyLock<String> = LazyLock::new(|| hash(&random()).unwrap_or_default());
    let (decoy, _turn) = (DECOY.as_str(), lock(&HASHING));
    let parsed = PasswordHash::new(stored.unwrap_or(decoy));
    parsed.is_ok_and(|hash| Argon2::default().verify_password(password.as_bytes(), &hash).is_ok()) && stored.is_some()
}

impl Auth {
    pub fn user(&self, name: &str) -> app::Result<Option<User>> {
        checked_name(name).map_or(Ok(None), |name| self.load(&key(&name)))
    }

    pub fn users(&self) -> app::Result<Vec<User>> {
        Ok(self.load_all(&key(""))?.into_iter().map(|(_, user)| user).collect())
    }

    /// Adds a user, or locks one out, until they open the link that this returns.
    pub fn invite(&self, name: &str, is_admin: bool) -> app::Result<String> {
        let name = self.user(name)?.map_or_else(|| checked_name(name), |user| Ok(user.name))?;
        let user = self.renew(User { name, is_admin, ..User::default() })?;
        // A browser sends nothing after `#`, so the secret reaches no proxy's log.
        Ok(format!("{}/login#{}", self.url, self.issue(Purpose::Invitation, &user, "", INVITATION_HOURS)?))
    }

    pub fn remove_user(&self, name: &str) -> app::Result<bool> {
        Ok(self.secrets.delete(&key(&checked_name(name)?))?)
    }

    pub fn accept_invitation(&self, invitation: &str, password: &str) -> Result<User> {
        let spent = || Refusal::forbidden("this invitation has been used or has expired. Ask an admin for a new one");
        self.holder(Purpose::Invitation, invitation)?.ok_or_else(spent)?;
        let password = Some(hash(password)?);
        Ok(self.renew(User { password, ..self.spend(Purpose::Invitation, invitation)?.ok_or_else(spent)? })?)
    }

    pub fn check_password(&self, name: &str, password: &str, client: IpAddr) -> Result<User> {
        let counted_as = key(&checked_name(name).unwrap_or_default());
        self.throttle.attempt(&counted_as, client)?;
        let user = self.user(name)?;
        let is_right = is_right(password, user.as_ref().and_then(|user| user.password.as_deref()));
        let user = user.filter(|_| is_right).ok_or_else(|| Refusal::forbidden("the name or the password is wrong"))?;
        self.throttle.forgive(&counted_as, client);
        Ok(user)
    }

    pub fn set_password(&self, user: User, password: &str) -> app::Result<User> {
        self.renew(User { password: Some(hash(password)?), ..user })
    }

    /// The cookie of a new session.
    pub fn sign_in(&self, user: &User) -> app::Result<String> {
        Ok(self.set_cookie(SESSION, &self.issue(Purpose::Session, user, "", SESSION_HOURS)?))
    }

    pub(super) fn renew(&self, user: User) -> app::Result<User> {
        let user = User { epoch: random(), ..user };
        self.save(&key(&user.name), &user)?;
        Ok(user)
    }
}
