//! Blocking HTTP with time-outs and bounded replies. Redirects are never followed, so a key goes to one address only.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ureq::http::Uri;

/// When this environment variable is set, only servers on this machine are called.
pub const LOCAL_ONLY: &str = "TIEOUT_LOCAL_ONLY";

/// It has no `Debug`, since its headers hold keys.
#[derive(Clone)]
pub struct Request {
    pub method: &'static str,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// For one attempt, from connecting to the reply's last byte.
    pub timeout: Duration,
    pub most_bytes: u64,
}

impl Request {
    pub fn new(method: &'static str, url: impl Into<String>) -> Self {
        let (headers, body) = Default::default();
        Self { method, url: url.into(), headers, body, timeout: Duration::from_secs(60), most_bytes: 256 << 20 }
    }

    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.to_owned(), value.into()));
        self
    }

    pub fn body(self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self.header("content-type", content_type) }
    }
}

/// A reply of any status.
#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    headers: ureq::http::HeaderMap,
    pub body: Vec<u8>,
}

impl Response {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    /// How long `Retry-After` asks to wait, whether it gives seconds or a date.
    pub fn retry_after(&self) -> Option<Duration> {
        let asked = self.header("retry-after")?.trim();
        let seconds = asked.parse().ok().or_else(|| {
            let until = jiff::fmt::rfc2822::parse(asked).ok()?.timestamp();
            Some(until.duration_since(jiff::Timestamp::now()).as_secs_f64())
        })?;
        Some(Duration::try_from_secs_f64(f64::max(seconds, 0.0)).unwrap_or(Duration::MAX))
    }
}

/// Why no reply came.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// Nothing was sent, and trying again cannot help.
    #[error("{0}")]
    NotSent(String),
    /// The server may or may not have acted on the request.
    #[error("no reply within the time limit")]
    TimedOut,
    /// Likewise.
    #[error("no reply: {0}")]
    Failed(String),
}

/// How often, and until when, a request that is safe to repeat is tried.
#[derive(Clone, Copy, Debug)]
pub struct Retry {
    pub attempts: u32,
    /// The wait where the server names none. It doubles each time.
    pub pause: Duration,
    /// No attempt or wait runs past this.
    pub deadline: Instant,
}

impl Retry {
    pub fn within(time: Duration) -> Self {
        Self { attempts: 4, pause: Duration::from_millis(250), deadline: Instant::now() + time }
    }
}

#[derive(Clone)]
pub struct Http {
    agent: ureq::Agent,
    local_only: bool,
}

impl Default for Http {
    fn default() -> Self {
        Self::new(std::env::var_os(LOCAL_ONLY).is_some_and(|value| !value.is_empty()))
    }
}

impl Http {
    pub fn new(local_only: bool) -> Self {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds with a C compiler alone")]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        let config = ureq::Agent::config_builder()
            .tls_config(ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(ring).build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(Duration::from_secs(10)))
            .user_agent(concat!("tieout/", env!("CARGO_PKG_VERSION")));
        Self { agent: config.build().new_agent(), local_only }
    }

    /// Whether `url` may be called at all.
    pub fn permits(&self, url: &str) -> Result<(), Error> {
        match self.local_only && !is_local(url) {
            true => Err(Error::NotSent(format!("{LOCAL_ONLY} is set, and the server is not on this machine"))),
            false => Ok(()),
        }
    }

    /// One attempt.
    pub fn send(&self, request: &Request) -> Result<Response, Error> {
        self.attempt(request, request.timeout)
    }

    /// Tries again after 408, 429, a 5xx or no reply. Gives the last outcome when the attempts or the time run out.
    pub fn send_retrying(&self, request: &Request, retry: Retry) -> Result<Response, Error> {
        let left = || retry.deadline.saturating_duration_since(Instant::now());
        let (mut attempts, mut pause) = (0, retry.pause);
        loop {
            let outcome = self.attempt(request, request.timeout.min(left()));
            let wait = match &outcome {
                Ok(reply) if matches!(reply.status, 408 | 429 | 500..) => reply.retry_after().unwrap_or(pause),
                Ok(_) | Err(Error::NotSent(_)) => return outcome,
                Err(_) => pause,
            };
            (attempts, pause) = (attempts + 1, pause * 2);
            if attempts >= retry.attempts || wait >= left() {
                return outcome;
            }
            std::thread::sleep(wait);
        }
    }

    fn attempt(&self, request: &Request, timeout: Duration) -> Result<Response, Error> {
        self.permits(&request.url)?;
        let start = ureq::http::Request::builder().method(request.method).uri(&request.url);
        let built = request.headers.iter().fold(start, |built, (name, value)| built.header(name, value));
        let mut reply = match request.body.is_empty() && matches!(request.method, "GET" | "DELETE") {
            true => self.run(built.body(()), request, timeout),
            false => self.run(built.body(request.body.as_slice()), request, timeout),
        }?;
        let body = reply.body_mut().with_config().limit(request.most_bytes).read_to_vec()?;
        Ok(Response { status: reply.status().as_u16(), headers: reply.into_parts().0.headers, body })
    }

    fn run(
        &self,
        built: ureq::http::Result<ureq::http::Request<impl ureq::AsSendBody>>,
        request: &Request,
        timeout: Duration,
    ) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        // What is meant for this machine must not leave it through a proxy.
        let proxy = self.agent.config().proxy().filter(|_| !is_local(&request.url)).cloned();
        self.agent.run(self.agent.configure_request(built?).timeout_global(Some(timeout)).proxy(proxy).build())
    }
}

impl From<ureq::Error> for Error {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::TimedOut,
            ureq::Error::Http(_) | ureq::Error::BadUri(_) => {
                Self::NotSent("the address or a header is malformed".into())
            }
            other => Self::Failed(other.to_string()),
        }
    }
}

/// Whether `url` names this machine.
pub fn is_local(url: &str) -> bool {
    let is_loopback = |host: &str| host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    url.parse::<Uri>().is_ok_and(|uri| uri.host().is_some_and(|host| host == "localhost" || is_loopback(host)))
}

/// Whether a key sent to `url` is safe from anyone on the way.
pub fn is_private(url: &str) -> bool {
    url.starts_with("https://") || is_local(url)
}
