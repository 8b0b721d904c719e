//! What a request must pass whoever sends it, and the headers that every answer carries.

use std::net::SocketAddr;

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Uri};
use connect::http::{is_local, is_private};

use crate::reply::{Refusal, Result};

/// Another site's page cannot send this header without asking first, and is never told yes.
pub const INTENT: &str = "x-tieout";

/// With trusted types required and none allowed, no script can turn a string into markup.
const POLICY: &str = "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// `url` as a browser writes an origin. Passwords and books may not cross a network in the clear.
pub fn public_url(url: Option<&str>, address: SocketAddr) -> std::result::Result<Option<String>, String> {
    let Some(url) = url else {
        return match address.ip().is_loopback() {
            true => Ok(None),
            false => Err("give --url too: the https:// address at which people reach this server".into()),
        };
    };
    let url = url.trim_end_matches('/').to_lowercase();
    let is_bare =
        |it: Uri| matches!(it.scheme_str(), Some("http" | "https")) && it.path() == "/" && it.query().is_none();
    if !url.parse().is_ok_and(is_bare) || !is_private(&url) {
        return Err("--url takes an https:// address with no path, such as https://close.example.com".into());
    }
    let usual_port = if url.starts_with("https") { ":443" } else { ":80" };
    Ok(Some(url.strip_suffix(usual_port).unwrap_or(&url).to_owned()))
}

pub fn header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// A foreign name that was pointed at this machine gets nothing.
pub fn check_host(request: &Parts, url: &str) -> Result<()> {
    let host = header(&request.headers, HOST).unwrap_or_default().to_lowercase();
    let is_public = url.split_once("://").is_some_and(|(_, own)| own == host);
    match is_public || !host.contains(['@', '/']) && is_local(&format!("http://{host}")) {
        true => Ok(()),
        false => Err(Refusal::forbidden(
            "this server does not answer to that host name. Use the address that you were given",
        )),
    }
}

/// A change must come from the app's own pages or from a program, never from another site's page.
pub fn check_intent(request: &Parts, url: &str) -> Result<()> {
    let headers = &request.headers;
    let own = format!("http://{}", header(headers, HOST).unwrap_or_default());
    let is_foreign = header(headers, ORIGIN).is_some_and(|origin| origin != url && !(origin == own && is_local(&own)));
    match request.method.is_safe() || !is_foreign && (bearer(headers).is_some() || headers.contains_key(INTENT)) {
        true => Ok(()),
        false => Err(Refusal::forbidden(format!("a change needs an API token or the {INTENT} header, from this site"))),
    }
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = header(headers, AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

pub fn seal(headers: &mut HeaderMap) {
    headers.extend(HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))));
}
