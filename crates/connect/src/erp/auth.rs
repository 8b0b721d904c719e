//! OAuth 2.0: consent, and access tokens that several processes share.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use books::Text;
use books::erp::System;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::json::{self, Field};
use super::session::form;
use super::{Error, Result, assertion, fail};
use crate::http::{self, Http, Request, Retry};

/// A token this close to its end is renewed, so that it does not lapse between a look-up and a send.
const MARGIN_SECONDS: i64 = 120;
const POLL: Duration = Duration::from_millis(100);
const XERO_SCOPES: &str = "accounting.settings.read accounting.contacts.read accounting.invoices.read \
    accounting.payments.read accounting.banktransactions accounting.manualjournals accounting.reports.trialbalance.read";

/// The user's own app in the system's developer portal. It has no `Debug`, since it holds a secret.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    pub system: System,
    pub client_id: String,
    /// The client secret or, for NetSuite, the private key as PEM. A Xero app that uses PKCE has none.
    pub secret: String,
    /// Where the consent page sends the browser. NetSuite and Xero's custom connections have none.
    pub redirect_uri: String,
    /// NetSuite's account id.
    pub account: String,
    /// NetSuite's id for the certificate.
    pub certificate_id: String,
    /// The id or name of the organisation or subsidiary, where there are several.
    pub company: Text,
    /// Use the QuickBooks sandbox.
    pub sandbox: bool,
    /// Ask Xero for the ledger, which only approved apps may.
    pub journals: bool,
    pub addresses: Addresses,
}

/// Other addresses than the system's own.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Addresses {
    pub consent: Option<String>,
    pub token: Option<String>,
    pub api: Option<String>,
}

impl Registration {
    pub fn new(system: System, client_id: &str, secret: &str) -> Self {
        let (redirect_uri, account, certificate_id, company, sandbox, journals, addresses) = Default::default();
        let (client_id, secret) = (client_id.trim().to_owned(), secret.trim().to_owned());
        Self { system, client_id, secret, redirect_uri, account, certificate_id, company, sandbox, journals, addresses }
    }

    /// Whether a person has to agree in a browser.
    pub fn needs_consent(&self) -> bool {
        self.system != System::NetSuite && !self.redirect_uri.is_empty()
    }

    pub fn check(&self) -> Result<()> {
        let is_account = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let Addresses { consent, token, api } = &self.addresses;
        let lacking = match self.system {
            _ if self.client_id.is_empty() => "a client id",
            _ if ![consent, token, api].into_iter().flatten().all(|url| http::is_private(url)) => "https addresses",
            System::QuickBooks if self.redirect_uri.is_empty() => "the app's redirect URI",
            System::QuickBooks if self.secret.is_empty() => "the client secret",
            System::Xero if self.secret.is_empty() && !self.needs_consent() => "a redirect URI or the client secret",
            System::NetSuite if self.account.is_empty() || !self.account.chars().all(is_account) => {
                "an account id such as 1234567_SB1"
            }
            System::NetSuite if self.certificate_id.is_empty() || self.secret.is_empty() => {
                "a certificate id and its private key"
            }
            _ => return Ok(()),
        };
        fail!("a connection to {} needs {lacking}", self.system)
    }

    pub(super) fn api(&self) -> String {
        let own = || match self.system {
            System::QuickBooks if self.sandbox => "https://sandbox-quickbooks.api.intuit.com".into(),
            System::QuickBooks => "https://quickbooks.api.intuit.com".into(),
            System::Xero => "https://api.xero.com".into(),
            System::NetSuite => {
                format!("https://{}.suitetalk.api.netsuite.com", self.account.to_lowercase().replace('_', "-"))
            }
        };
        self.addresses.api.as_ref().map_or_else(own, |url| url.trim_end_matches('/').to_owned())
    }

    fn token_url(&self) -> String {
        self.addresses.token.clone().unwrap_or_else(|| match self.system {
            System::QuickBooks => "https://oauth.platform.intuit.com/oauth2/v1/tokens/bearer".into(),
            System::Xero => "https://identity.xero.com/connect/token".into(),
            System::NetSuite => format!("{}/services/rest/auth/oauth2/v1/token", self.api()),
        })
    }

    fn scope(&self) -> String {
        match self.system {
            System::Xero => format!("{XERO_SCOPES}{}", if self.journals { " accounting.journals.read" } else { "" }),
            _ => "com.intuit.quickbooks.accounting".into(),
        }
    }

    fn uses_pkce(&self) -> bool {
        self.secret.is_empty()
    }
}

/// A consent that a person has yet to give.
#[derive(Serialize, Deserialize)]
pub struct Consent {
    registration: Registration,
    state: String,
    verifier: String,
}

impl Consent {
    pub fn new(registration: Registration) -> Result<Self> {
        let random = || {
            let bytes = ring::rand::generate::<[u8; 32]>(&ring::rand::SystemRandom::new());
            bytes.map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.expose())).map_err(|_| Error("no random numbers".into()))
        };
        Ok(Self { registration, state: random()?, verifier: random()? })
    }

    /// The page on which the person agrees.
    pub fn url(&self) -> String {
        let app = &self.registration;
        let (own, scope) = match app.system {
            System::Xero => ("https://login.xero.com/identity/connect/authorize", app.scope() + " offline_access"),
            _ => ("https://appcenter.intuit.com/connect/oauth2", app.scope()),
        };
        let challenge = ring::digest::digest(&ring::digest::SHA256, self.verifier.as_bytes());
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(challenge);
        let mut fields = vec![
            ("client_id", app.client_id.as_str()),
            ("response_type", "code"),
            ("scope", &scope),
            ("redirect_uri", &app.redirect_uri),
            ("state", &self.state),
        ];
        if app.uses_pkce() {
            fields.extend([("code_challenge", challenge.as_str()), ("code_challenge_method", "S256")]);
        }
        format!("{}?{}", app.addresses.consent.as_deref().unwrap_or(own), form(&fields).replace('+', "%20"))
    }

    /// Trades the code in `redirected`, the address that the browser was sent to or its query, for tokens.
    pub fn finish(self, redirected: &str, timeout: Duration) -> Result<Connection> {
        let query = redirected.split_once('?').map_or(redirected, |(_, query)| query);
        let query = query.split('#').next().unwrap_or_default().trim();
        let fields: HashMap<_, _> = form_urlencoded::parse(query.as_bytes()).collect();
        if fields.get("state").is_none_or(|state| *state != self.state) {
            fail!(
                "this address does not answer the latest consent page. Give the whole address that the browser was sent to"
            );
        }
        let Some(code) = fields.get("code") else {
            fail!("access was not granted ({}). Connect again", fields.get("error").map_or("no code", |it| it.as_ref()))
        };
        let mut connection = Connection::new(self.registration);
        connection.company = fields.get("realmId").map(Text::new).unwrap_or_default();
        let app = &connection.registration;
        let mut grant = vec![("grant_type", "authorization_code"), ("code", code), ("redirect_uri", &app.redirect_uri)];
        grant.extend(app.uses_pkce().then_some(("code_verifier", self.verifier.as_str())));
        connection.granted(&Http::default(), grant, timeout)
    }
}

/// All that is needed to call one company. It is stored encrypted, and has no `Debug`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub(super) registration: Registration,
    /// The realm, tenant or subsidiary.
    pub(super) company: Text,
    access: String,
    /// In seconds since 1970, like the next.
    expires: i64,
    /// Until then, one process is renewing the tokens and the others wait for it.
    renewing_until: i64,
    refresh: String,
}

/// Where a connection is kept.
pub trait Vault {
    fn load(&self) -> Result<Connection>;

    /// Stores `new` only if `old` is still what is stored, and says whether it was.
    fn swap(&self, old: &Connection, new: &Connection) -> Result<bool>;
}

impl Vault for RefCell<Connection> {
    fn load(&self) -> Result<Connection> {
        Ok(self.borrow().clone())
    }

    fn swap(&self, _: &Connection, new: &Connection) -> Result<bool> {
        self.replace(new.clone());
        Ok(true)
    }
}

impl Connection {
    pub fn new(registration: Registration) -> Self {
        let (company, access, expires, renewing_until, refresh) = Default::default();
        Self { registration, company, access, expires, renewing_until, refresh }
    }

    fn renewed(&self, http: &Http, timeout: Duration) -> Result<Self> {
        let app = &self.registration;
        let (assertion, scope);
        let grant = match app.system {
            System::NetSuite => {
                assertion = assertion::signed(app, &app.token_url())?;
                vec![
                    ("grant_type", "client_credentials"),
                    ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
                    ("client_assertion", &assertion),
                ]
            }
            _ if app.needs_consent() => vec![("grant_type", "refresh_token"), ("refresh_token", &self.refresh)],
            _ => {
                scope = app.scope();
                vec![("grant_type", "client_credentials"), ("scope", &scope)]
            }
        };
        self.granted(http, grant, timeout)
    }

    fn granted<'a>(&'a self, http: &Http, mut grant: Vec<(&'a str, &'a str)>, timeout: Duration) -> Result<Self> {
        let (app, system) = (&self.registration, self.registration.system);
        let mut request = Request::new("POST", app.token_url()).header("accept", "application/json");
        if app.uses_pkce() {
            grant.push(("client_id", &app.client_id));
        } else if system != System::NetSuite {
            let pair = BASE64_STANDARD.encode(format!("{}:{}", app.client_id, app.secret));
            request = request.header("authorization", format!("Basic {pair}"));
        }
        let request = request.body("application/x-www-form-urlencoded", form(&grant));
        let reply = http.send_retrying(&request, Retry::within(timeout));
        let reply = reply.map_err(|error| Error(format!("{system} gave no token: {error}")))?;
        let body = json::parse(&reply.body).unwrap_or_default();
        if body["access_token"].str().is_empty() {
            let advice = if matches!(reply.status, 400..=403) { "Connect again" } else { "Try again later" };
            fail!("{system} gave no token ({} {:.40}). {advice}", reply.status, body["error"].str());
        }
        let life: i32 = body["expires_in"].str().parse().unwrap_or(1800);
        Ok(Self {
            access: body["access_token"].str().into(),
            expires: Timestamp::now().as_second() + i64::from(life),
            renewing_until: 0,
            refresh: body["refresh_token"].as_str().unwrap_or(&self.refresh).into(),
            ..self.clone()
        })
    }
}

/// An access token other than `rejected`. A refresh token works once, so one process at a time renews it, and the
/// new one is stored before anything uses it.
pub(super) fn access_token(
    vault: &dyn Vault,
    opened: &Connection,
    http: &Http,
    timeout: Duration,
    rejected: &str,
) -> Result<String> {
    let lease = 2 * timeout.as_secs() as i64 + 1;
    let give_up = Timestamp::now().as_second() + 3 * lease;
    let mut renewed: Option<(String, Connection)> = None;
    loop {
        let (stored, now) = (vault.load()?, Timestamp::now().as_second());
        if (&stored.registration, &stored.company) != (&opened.registration, &opened.company) {
            fail!("the connection was changed meanwhile. Run the command again");
        }
        if let Some((_, fresh)) = renewed.as_ref().filter(|(spent, _)| *spent == stored.refresh) {
            if vault.swap(&stored, fresh)? {
                return Ok(fresh.access.clone());
            }
        } else if stored.expires > now + MARGIN_SECONDS && stored.access != rejected {
            return Ok(stored.access);
        } else if now > give_up {
            fail!("another process is renewing the connection's tokens. Try again");
        } else if stored.renewing_until > now {
            std::thread::sleep(POLL);
        } else {
            let claimed = Connection { renewing_until: now + lease, ..stored.clone() };
            if vault.swap(&stored, &claimed)? {
                let fresh = stored.renewed(http, timeout).inspect_err(|_| _ = vault.swap(&claimed, &stored))?;
                renewed = Some((stored.refresh, fresh));
            }
        }
    }
}
