//! Single sign-on by OpenID Connect: the code flow with PKCE.
//!
//! The ID token comes straight from the provider over TLS, which OpenID Connect Core 3.1.3.7 accepts in place of its
//! signature. A person is known by issuer and subject, tied to a user by an invitation; no e-mail claim is trusted.

use std::time::Duration;

use app::Error;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use connect::http::{Http, Request, is_private};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Auth, Purpose, User, digest, now, random};

pub struct Provider {
    pub issuer: String,
    pub client_id: String,
    /// A public client has none.
    pub client_secret: Option<String>,
}

#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    aud: Value,
    exp: f64,
    nonce: String,
}

fn failed(why: impl std::fmt::Display) -> Error {
    Error::Refused(format!("single sign-on failed: {why}"))
}

fn encoded(pairs: &[(&str, &str)]) -> String {
    serde_urlencoded::to_string(pairs).expect("pairs of text can be encoded")
}

/// The state and the nonce are made from the verifier, which only the browser that began holds.
fn derived(label: &str, verifier: &str) -> String {
    digest(&format!("{label} {verifier}"))
}

fn fetch<T: DeserializeOwned>(request: Request) -> app::Result<T> {
    let request = Request { timeout: Duration::from_secs(15), most_bytes: 1 << 20, ..request };
    match Http::default().send(&request).map_err(failed)? {
        reply if reply.is_success() => serde_json::from_slice(&reply.body).map_err(failed),
        reply => Err(failed(format_args!("{} answered {}", request.url, reply.status))),
    }
}

impl Provider {
    pub(super) fn check(&self) -> app::Result<()> {
        is_private(&self.issuer).then_some(()).ok_or_else(|| failed("the issuer's address must start with https://"))
    }

    fn discover(&self) -> app::Result<Discovery> {
        let issuer = self.issuer.trim_end_matches('/');
        let found: Discovery = fetch(Request::new("GET", format!("{issuer}/.well-known/openid-configuration")))?;
        let is_safe = is_private(&found.token_endpoint) && is_private(&found.authorization_endpoint);
        match is_safe && found.issuer.trim_end_matches('/') == issuer {
            true => Ok(found),
            false => Err(failed("the provider names another issuer, or an address without https")),
        }
    }

    /// The issuer and subject that `code` proves.
    fn redeem(&self, code: &str, verifier: &str, redirect: &str) -> app::Result<(String, String)> {
        let Discovery { issuer, token_endpoint, .. } = self.discover()?;
        let mut form = vec![("grant_type", "authorization_code"), ("code", code), ("redirect_uri", redirect)];
        form.push(("code_verifier", verifier));
        let mut request = Request::new("POST", token_endpoint);
        match &self.client_secret {
            // Each half is form-encoded, so the one `=` is the one between them.
            Some(secret) => {
                let pair = encoded(&[(&self.client_id, secret)]).replacen('=', ":", 1);
                request = request.header("authorization", format!("Basic {}", STANDARD.encode(pair)));
            }
            None => form.push(("client_id", &self.client_id)),
        }
        let Tokens { id_token } = fetch(request.body("application/x-www-form-urlencoded", encoded(&form)))?;
        let payload = URL_SAFE_NO_PAD.decode(id_token.split('.').nth(1).unwrap_or_default()).map_err(failed)?;
        let claims: Claims = serde_json::from_slice(&payload).map_err(failed)?;
        let audience = claims.aud.as_array().map_or(std::slice::from_ref(&claims.aud), Vec::as_slice);
        let is_ours = claims.iss == issuer && matches!(audience, [only] if *only == *self.client_id);
        match is_ours && claims.exp > now() as f64 && claims.nonce == derived("nonce", verifier) {
            true => Ok((issuer, claims.sub)),
            false => Err(failed("the ID token has the wrong issuer, audience or nonce, or has expired")),
        }
    }
}

impl Auth {
    pub fn has_single_sign_on(&self) -> bool {
        self.provider.is_some()
    }

    /// Where to send the browser, and what it must bring back.
    pub fn begin_sign_on(&self, invitation: &str) -> app::Result<(String, String)> {
        if !invitation.is_empty() && self.holder(Purpose::Invitation, invitation)?.is_none() {
            return Err(failed("the invitation has been used or has expired"));
        }
        let (provider, verifier) = (self.provider()?, random());
        let query = encoded(&[
            ("response_type", "code"),
            ("scope", "openid"),
            ("client_id", &provider.client_id),
            ("redirect_uri", &self.redirect()),
            ("state", &derived("state", &verifier)),
            ("nonce", &derived("nonce", &verifier)),
            ("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier))),
            ("code_challenge_method", "S256"),
        ]);
        let endpoint = provider.discover()?.authorization_endpoint;
        let joint = if endpoint.contains('?') { '&' } else { '?' };
        Ok((format!("{endpoint}{joint}{query}"), format!("{verifier}.{invitation}")))
    }

    /// The user who came back, unless the provider vouches for a stranger.
    pub fn finish_sign_on(&self, brought: &str, state: &str, code: &str) -> app::Result<Option<User>> {
        let begun = brought.split_once('.').filter(|(verifier, _)| state == derived("state", verifier));
        let (verifier, invitation) = begun.ok_or_else(|| failed("it was not begun in this browser"))?;
        let subject = Some(self.provider()?.redeem(code, verifier, &self.redirect())?);
        match self.users()?.into_iter().find(|user| user.subject == subject) {
            None => {
                self.spend(Purpose::Invitation, invitation)?.map(|it| self.renew(User { subject, ..it })).transpose()
            }
            known => Ok(known),
        }
    }

    fn provider(&self) -> app::Result<&Provider> {
        self.provider.as_ref().ok_or_else(|| failed("it is not set up on this server"))
    }

    fn redirect(&self) -> String {
        format!("{}/login/sso", self.url)
    }
}
