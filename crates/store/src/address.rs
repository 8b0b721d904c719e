//! A `postgres://` URL: where to connect, how safely, and what of it may be shown.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use crate::Error;

pub struct Address {
    pub config: Config,
    /// The authorities to trust in place of the system's.
    pub authorities: Option<PathBuf>,
    /// The URL without its password.
    pub shown: String,
}

impl Address {
    /// No error repeats the URL, which may hold a password.
    pub fn parse(url: &str) -> Result<Self, Error> {
        let refuse = |reason: &str| Error::Address(reason.into());
        let rest = url.strip_prefix("postgres://").or(url.strip_prefix("postgresql://"));
        let rest = rest.ok_or_else(|| refuse("write postgres://USER@HOST/DATABASE, or sqlite:FILE"))?;
        let (login, rest) = rest.split_once('@').unwrap_or(("", rest));
        let user = login.split(':').next().unwrap_or_default();
        if rest.contains('@') || user.contains(['/', '?']) || login.contains('?') && login.contains('=') {
            return Err(refuse("write an @ or ? in a name or password as %40 or %3F, or set PGPASSWORD"));
        }
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let options = query.split('&').filter(|it| !it.is_empty()).map(|it| it.split_once('=').unwrap_or((it, "")));
        let without = |login: &str, left_out: &[&str]| {
            let kept = options.clone().filter(|(name, _)| !left_out.contains(name));
            let query = kept.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&");
            let mark = |mark, part: &str| if part.is_empty() { "" } else { mark };
            format!("postgres://{login}{}{place}{}{query}", mark("@", login), mark("?", &query))
        };
        let option = |wanted: &str| {
            let value = options.clone().find(|(name, _)| *name == wanted)?.1;
            Some(percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned())
        };
        let config = without(login, &["sslmode", "sslrootcert"]).parse::<Config>();
        let mut config = config.map_err(|error| Error::Address(crate::postgres::explain(&error)))?;
        let authorities = option("sslrootcert").filter(|path| path != "system").map(PathBuf::from);
        // TLS is never used without checking the certificate and its name, and never given up when it fails.
        config.ssl_mode(match option("sslmode").as_deref() {
            Some("disable") => SslMode::Disable,
            None | Some("allow" | "prefer") if is_local(&config) && authorities.is_none() => SslMode::Disable,
            None | Some("allow" | "prefer" | "require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(_) => return Err(refuse("sslmode is verify-full or disable")),
        });
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(Duration::from_secs(10));
        }
        Ok(Self { config, authorities, shown: without(user, &["password"]) })
    }
}

fn is_local(config: &Config) -> bool {
    let is_here = |host: &Host| match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()),
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_here) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls_unless_asked() {
        for (url, mode) in [
            ("postgres://localhost/a", SslMode::Disable),
            ("postgres://u@[::1]:5433/a?sslmode=prefer", SslMode::Disable),
            ("postgres://localhost/a?sslrootcert=ca.pem", SslMode::Require),
            ("postgresql://db.example/a", SslMode::Require),
            ("postgres://db.example/a?sslmode=prefer", SslMode::Require),
            ("postgres://localhost,db.example/a", SslMode::Require),
            ("postgres://localhost/a?hostaddr=192.0.2.1", SslMode::Require),
            ("postgres://db.example/a?sslmode=disable", SslMode::Disable),
        ] {
            assert_eq!(Address::parse(url).unwrap().config.get_ssl_mode(), mode, "{url}");
        }
    }

    #[test]
    fn the_password_is_used_and_never_shown() {
        for (url, password) in [
            ("postgres://u:hunter2@h/a?sslmode=require", "hunter2"),
            ("postgres://u:hun%40ter/?2@h/a?sslmode=require", "hun@ter/?2"),
            ("postgres://u@h/a?password=hunter2&sslmode=require", "hunter2"),
        ] {
            let address = Address::parse(url).unwrap();
            assert_eq!(address.config.get_password(), Some(password.as_bytes()));
            assert_eq!(address.shown, "postgres://u@h/a?sslmode=require");
        }
        for url in [
            "postgres://u:x@hunter2@h/a",
            "postgres://h:1/a?password=x@hunter2",
            "postgres://u:hunter2/a",
            "mysql://u:hunter2@h/a",
            "host=h password=hunter2",
        ] {
            assert!(!Address::parse(url).err().expect(url).to_string().contains("hunter2"), "{url}");
        }
    }
}
