//! Who is asking. Credentials live among the store's secrets, as hashes, and never in a company's log.

mod oidc;
mod operator;
mod passes;
mod throttle;
mod users;

use app::{Error, Secrets};
use axum::http::HeaderMap;
use axum::http::header::COOKIE;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use oidc::Provider;
pub use passes::Purpose;
pub use users::User;

use crate::guard;

/// The cookie that holds a session.
pub const SESSION: &str = "session";

#[derive(Clone, Default)]
pub struct Caller {
    /// Empty until whoever came by the one-time link has given one.
    pub name: String,
    pub is_admin: bool,
    pub by: Proof,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Proof {
    #[default]
    Nothing,
    Link,
    Session,
    Token,
}

pub struct Auth {
    secrets: Secrets,
    url: String,
    operator: std::sync::Mutex<operator::Operator>,
    throttle: throttle::Throttle,
    provider: Option<Provider>,
}

impl Auth {
    pub fn new(secrets: Secrets, url: &str, provider: Option<Provider>) -> app::Result<Self> {
        provider.iter().try_for_each(Provider::check)?;
        Ok(Self { secrets, url: url.into(), operator: Default::default(), throttle: Default::default(), provider })
    }

    pub fn caller(&self, headers: &HeaderMap) -> app::Result<Option<Caller>> {
        let named = |by| move |user: User| Caller { name: user.name, is_admin: user.is_admin, by };
        match (guard::bearer(headers), self.cookie(headers, SESSION)) {
            (Some(token), _) => Ok(self.holder(Purpose::Token, token)?.map(named(Proof::Token))),
            (None, Some(session)) => match self.operator(session) {
                None => Ok(self.holder(Purpose::Session, session)?.map(named(Proof::Session))),
                operator => Ok(operator),
            },
            (None, None) => Ok(None),
        }
    }

    pub fn cookie<'h>(&self, headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
        let pairs = headers.get_all(COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
        let start = format!("{}=", self.cookie_name(name));
        pairs.filter_map(|pair| str::from_utf8(pair).ok()).find_map(|pair| pair.trim().strip_prefix(&start))
    }

    /// The header that sets a cookie; with no `value` it removes it. Lax, since a sign-on provider links back.
    pub fn set_cookie(&self, name: &str, value: &str) -> String {
        let secure = if self.is_secure() { "; Secure" } else { "" };
        let age = if value.is_empty() { "; Max-Age=0" } else { "" };
        format!("{}={value}; Path=/; HttpOnly; SameSite=Lax{secure}{age}", self.cookie_name(name))
    }

    /// Ports share their cookies, so on one machine the name tells two servers apart.
    fn cookie_name(&self, name: &str) -> String {
        match self.is_secure() {
            true => format!("__Host-tieout-{name}"),
            false => format!("tieout-{name}-{}", books::short_code([self.url.as_str()], 6)),
        }
    }

    fn is_secure(&self) -> bool {
        self.url.starts_with("https://")
    }

    fn load<T: DeserializeOwned>(&self, name: &str) -> app::Result<Option<T>> {
        self.secrets.get(name)?.map(|bytes| parse(&bytes)).transpose()
    }

    fn load_all<T: DeserializeOwned>(&self, prefix: &str) -> app::Result<Vec<(String, T)>> {
        self.secrets.list(prefix)?.into_iter().map(|(name, bytes)| Ok((name, parse(&bytes)?))).collect()
    }

    fn save(&self, name: &str, value: &impl Serialize) -> app::Result<()> {
        Ok(self.secrets.put(name, &serde_json::to_vec(value).expect("a credential is JSON"))?)
    }
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> app::Result<T> {
    serde_json::from_slice(bytes).map_err(|error| Error::Refused(format!("a stored credential is damaged: {error}")))
}

/// 256 random bits, fit for an address or a cookie.
fn random() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system gives random numbers");
    URL_SAFE_NO_PAD.encode(bytes)
}

fn digest(secret: &str) -> String {
    books::sha256(secret.as_bytes())
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
