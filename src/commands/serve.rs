//! `tieout serve`

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use app::Error;
use serde_json::json;
use web::{Options, Provider, Server};

use super::Database;
use super::sign_off::Key;
use crate::Terminal;

/// The client's secret is no option, since other users of a machine can read those.
const OIDC_SECRET: &str = "TIEOUT_OIDC_CLIENT_SECRET";

/// Serve the review app and its JSON API
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout serve books\n  tieout serve companies --url https://close.example.com")]
pub struct Serve {
    /// A company's folder, or a folder of companies, which is made if it is not there; --store needs none
    #[arg(value_name = "DIR")]
    path: Option<PathBuf>,
    /// The port; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8420)]
    port: u16,
    /// The address to listen on. Any but this machine's own needs --url
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// The https:// address at which people reach the server, through your proxy
    #[arg(long)]
    url: Option<String>,
    /// Who uses the one-time link [default: the app asks]
    #[arg(long = "as", value_name = "NAME", env = "TIEOUT_AS")]
    name: Option<String>,
    /// Print a one-time link even though there are named users, such as when the admin is locked out
    #[arg(long)]
    link: bool,
    #[command(flatten)]
    key: Key,
    /// An OpenID Connect provider, for single sign-on
    #[arg(long, value_name = "URL", requires = "oidc_client_id")]
    oidc_issuer: Option<String>,
    /// tieout's id there. Its secret goes in TIEOUT_OIDC_CLIENT_SECRET
    #[arg(long, value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    #[command(flatten)]
    database: Database,
}

impl Serve {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        self.path.iter().try_for_each(|path| std::fs::create_dir_all(path).map_err(Error::io(path)))?;
        let client_secret = std::env::var(OIDC_SECRET).ok();
        let provider = self.oidc_issuer.zip(self.oidc_client_id);
        let single_sign_on = provider.map(|(issuer, client_id)| Provider { issuer, client_id, client_secret });
        let options = Options {
            address: SocketAddr::new(self.host, self.port),
            url: self.url,
            single_sign_on,
            signing_key: self.key.signing_key,
        };
        let server = Server::bind(self.database.site(self.path.as_deref())?, options)?;
        let wants_link = self.link || !server.has_users()?;
        let link = wants_link.then(|| server.one_time_link(self.name.as_deref())).transpose()?;
        terminal.print(&json!({ "url": server.url(), "link": link }), || match &link {
            Some(link) => {
                format!("Open this link in your browser. It works once.\n\n  {link}\n\nPress Ctrl+C to stop.")
            }
            None => format!("Sign in at {}\nPress Ctrl+C to stop.", server.url()),
        })?;
        server.run().map_err(Error::io(Path::new("the server")))
    }
}
