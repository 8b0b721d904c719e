//! A store on a PostgreSQL server.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use pollster::block_on;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::config::SslMode;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::Error;
use crate::address::Address;
use crate::pool::Connect;
use crate::sql::{Cell, Connection, Parameter, Row};

/// The sockets have a thread of their own, so that a store can be used and dropped on any other, async or not.
static SOCKETS: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());

/// A writer that hangs loses its turn, so that it cannot hold up a company for ever.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '60s'";
const LOGIN_TIME: Duration = Duration::from_secs(30);

pub fn connector(address: Address) -> Result<Connect, Error> {
    let Address { config, authorities, shown } = address;
    let tls = tls(&config, authorities.as_deref()).map_err(|error| Error::Address(format!("sslrootcert: {error}")))?;
    Ok(Box::new(move || connect(&config, &tls).map_err(|reason| Error::Database(format!("{shown}: {reason}")))))
}

fn connect(config: &Config, tls: &MakeRustlsConnect) -> Result<Box<dyn Connection>, String> {
    let sockets = SOCKETS.as_ref().map_err(ToString::to_string)?;
    let (config, tls) = (config.clone(), tls.clone());
    let login = sockets.spawn(async move { tokio::time::timeout(LOGIN_TIME, config.connect(tls)).await });
    let Ok(Ok(answer)) = block_on(login) else { return Err("the server does not answer".into()) };
    let (client, socket) = answer.map_err(|error| explain(&error))?;
    sockets.spawn(socket);
    Ok(Box::new(client))
}

fn tls(config: &Config, authorities: Option<&Path>) -> Result<MakeRustlsConnect, Box<dyn std::error::Error>> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(match authorities {
        _ if config.get_ssl_mode() == SslMode::Disable => Vec::new(),
        Some(path) => CertificateDer::pem_file_iter(path)?.collect::<Result<_, _>>()?,
        None => rustls_native_certs::load_native_certs().certs,
    });
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
    let builder = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let tls = builder.with_safe_default_protocol_versions()?.with_root_certificates(roots).with_no_client_auth();
    Ok(MakeRustlsConnect::new(tls))
}

impl Connection for Client {
    fn run(&mut self, sql: &str, parameters: &[Parameter]) -> Result<Vec<Row>, Error> {
        let typed = parameters.iter().map(|parameter| -> (Box<dyn ToSql + Sync>, Type) {
            match *parameter {
                Parameter::Number(number) => (Box::new(number as i64), Type::INT8),
                Parameter::Text(text) => (Box::new(text), Type::TEXT),
                Parameter::Bytes(bytes) => (Box::new(bytes), Type::BYTEA),
            }
        });
        let typed: Vec<_> = typed.collect();
        let borrowed: Vec<_> = typed.iter().map(|(value, kind)| (value.as_ref(), kind.clone())).collect();
        let cells = |row: &tokio_postgres::Row| {
            let cell = |at: usize| match *row.columns()[at].type_() {
                Type::INT8 => Cell::Number(row.try_get(at).unwrap_or_default()),
                Type::BYTEA => Cell::Bytes(row.try_get(at).unwrap_or_default()),
                _ => Cell::Bytes(row.try_get::<_, String>(at).unwrap_or_default().into()),
            };
            Row::new((0..row.len()).map(cell).collect())
        };
        Ok(block_on(self.query_typed(sql, &borrowed))?.iter().map(cells).collect())
    }

    fn run_script(&mut self, sql: &str) -> Result<(), Error> {
        Ok(block_on(self.batch_execute(sql))?)
    }

    fn begin(&mut self, subject: &str) -> Result<(), Error> {
        self.run_script(BEGIN)?;
        self.run("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", &[Parameter::Text(subject)]).map(drop)
    }

    fn is_open(&mut self) -> bool {
        !self.is_closed()
    }
}

/// The server's detail is left out, as it can quote a row.
pub fn explain(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Database(explain(&error))
    }
}
