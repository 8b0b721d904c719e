//! The review app: a JSON API over `app`, and the pages that use it. No accounting rule lives here.
//!
//! A request passes `guard`, is tied to a person by `auth`, and runs one operation of `api` on a blocking thread.

mod api;
mod assets;
mod auth;
mod call;
mod desk;
mod door;
mod feed;
mod guard;
mod openapi;
mod operation;
mod reply;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use app::{Error, Site};
pub use auth::Provider;

pub struct Options {
    pub address: SocketAddr,
    /// Where people reach the app, if not on this machine: the address of the proxy that serves it over HTTPS.
    pub url: Option<String>,
    pub single_sign_on: Option<Provider>,
    /// The file of the key that signs sign-offs, if not the usual one of the user who runs the server.
    pub signing_key: Option<PathBuf>,
}

/// What all requests share.
struct Shared {
    /// Scheme, host and port, with no slash after them.
    url: String,
    signing_key: Option<PathBuf>,
    auth: auth::Auth,
    desks: desk::Desks,
    operations: Vec<operation::Operation>,
}

pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
}

impl Server {
    pub fn bind(site: Site, Options { address, url, single_sign_on, signing_key }: Options) -> app::Result<Self> {
        let url = guard::public_url(url.as_deref(), address).map_err(Error::Refused)?;
        let unusable = |error| Error::Refused(format!("cannot listen on {address}: {error}. Choose another --port"));
        let listener = TcpListener::bind(address).map_err(unusable)?;
        let local = listener.local_addr().map_err(unusable)?;
        let url = url.unwrap_or_else(|| format!("http://{local}"));
        let auth = auth::Auth::new(site.secrets()?, &url, single_sign_on)?;
        let shared = Shared { url, signing_key, auth, desks: desk::Desks::new(site), operations: api::operations() };
        Ok(Self { listener, shared: Arc::new(shared) })
    }

    pub fn url(&self) -> &str {
        &self.shared.url
    }

    pub fn has_users(&self) -> app::Result<bool> {
        Ok(!self.shared.auth.users()?.is_empty())
    }

    /// A link that lets one browser in, once, as the site's admin. Without a `name` the app asks for one.
    pub fn one_time_link(&self, name: Option<&str>) -> app::Result<String> {
        Ok(format!("{}/login?token={}", self.url(), self.shared.auth.one_time_link(name)?))
    }

    /// Answers requests until the process ends.
    pub fn run(self) -> std::io::Result<()> {
        let shared = self.shared.clone();
        std::thread::spawn(move || shared.desks.warm());
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let router = axum::Router::new().fallback(door::answer).with_state(self.shared);
            let listener = axum::serve::ListenerExt::tap_io(tokio::net::TcpListener::from_std(self.listener)?, |it| {
                // Only speed depends on it.
                let _ = it.set_nodelay(true);
            });
            axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).await
        })
    }
}

/// Takes a lock that a failed request may have held. What the locks here guard stays valid throughout.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
