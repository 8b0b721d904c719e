//! Random secrets that stand for a user for a while: sessions, API tokens and invitations.

use serde::{Deserialize, Serialize};

use super::{Auth, User, digest, now, random};

pub const HOUR: i64 = 3600;

#[derive(Clone, Copy)]
pub enum Purpose {
    Session,
    Token,
    Invitation,
}

/// It is stored under the hash of its secret.
#[derive(Serialize, Deserialize)]
pub struct Pass {
    user: String,
    /// The user's, when it was made.
    epoch: String,
    pub label: String,
    /// In seconds since 1970.
    pub made: i64,
    pub expires: i64,
}

impl Purpose {
    fn key(self, id: &str) -> String {
        match self {
            Self::Session => format!("session/{id}"),
            Self::Token => format!("token/{id}"),
            Self::Invitation => format!("invitation/{id}"),
        }
    }
}

impl Auth {
    pub fn issue(&self, purpose: Purpose, user: &User, label: &str, hours: i64) -> app::Result<String> {
        for (key, _) in self.load_all::<Pass>(&purpose.key(""))?.iter().filter(|(_, pass)| pass.expires <= now()) {
            self.secrets.delete(key)?;
        }
        let (secret, made, expires) = (random(), now(), now() + hours * HOUR);
        let pass = Pass { user: user.name.clone(), epoch: user.epoch.clone(), label: label.into(), made, expires };
        self.save(&purpose.key(&digest(&secret)), &pass)?;
        Ok(secret)
    }

    pub fn holder(&self, purpose: Purpose, secret: &str) -> app::Result<Option<User>> {
        let Some(pass) = self.load::<Pass>(&purpose.key(&digest(secret)))? else { return Ok(None) };
        Ok(self.user(&pass.user)?.filter(|user| pass.admits(user)))
    }

    /// Its holder, if this call was the one that used it up.
    pub fn spend(&self, purpose: Purpose, secret: &str) -> app::Result<Option<User>> {
        let holder = self.holder(purpose, secret)?;
        Ok(if self.secrets.delete(&purpose.key(&digest(secret)))? { holder } else { None })
    }

    /// A user's API tokens, each with its id.
    pub fn tokens(&self, user: &User) -> app::Result<Vec<(String, Pass)>> {
        let prefix = Purpose::Token.key("");
        let own = self.load_all::<Pass>(&prefix)?.into_iter().filter(|(_, pass)| pass.admits(user));
        Ok(own.map(|(key, pass)| (key[prefix.len()..].to_owned(), pass)).collect())
    }

    pub fn revoke_token(&self, user: &User, id: &str) -> app::Result<bool> {
        let is_own = self.tokens(user)?.iter().any(|(own, _)| own == id);
        Ok(is_own && self.secrets.delete(&Purpose::Token.key(id))?)
    }
}

impl Pass {
    fn admits(&self, user: &User) -> bool {
        self.epoch == user.epoch && self.expires > now()
    }
}
