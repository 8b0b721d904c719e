//! A new, empty database for each test.

use std::io::Write;
use std::process::Command;

/// The variable's value, if the server that it names is there. Otherwise the test is skipped, which CI does not allow.
pub fn server(variable: &str) -> Option<String> {
    let address = std::env::var(variable).ok();
    if address.is_none() {
        assert!(std::env::var_os("TIEOUT_TEST_SERVERS").is_none(), "{variable} is not set");
        // Past the test harness, which would hide it.
        _ = writeln!(std::io::stderr(), "skipped {}: no {variable}", std::thread::current().name().unwrap_or_default());
    }
    address
}

pub struct Database {
    pub address: String,
    _folder: tempfile::TempDir,
}

impl Database {
    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { address: format!("sqlite:{}", folder.path().join("store.db").display()), _folder: folder }
    }

    /// On the server of `TIEOUT_TEST_POSTGRES`, a URL whose database is `postgres`.
    pub fn postgres() -> Option<Self> {
        let (server, folder) = (server("TIEOUT_TEST_POSTGRES")?, tempfile::tempdir().unwrap());
        let name = format!("tieout_{}", folder.path().file_name()?.to_str()?.replace('.', "").to_lowercase());
        execute(&server, &format!("CREATE DATABASE {name}"));
        let (before, after) = server.rsplit_once("/postgres").expect("the URL names the database `postgres`");
        Some(Self { address: format!("{before}/{name}{after}"), _folder: folder })
    }

    /// Changes the tables behind the store's back.
    pub fn execute(&self, sql: &str) {
        execute(&self.address, sql);
    }
}

fn execute(address: &str, sql: &str) {
    if let Some(path) = address.strip_prefix("sqlite:") {
        return rusqlite::Connection::open(path).unwrap().execute_batch(sql).unwrap();
    }
    let output = Command::new("psql").args(["-X", "-c", sql, address]).output().unwrap();
    assert!(output.status.success(), "{sql}: {}", String::from_utf8_lossy(&output.stderr));
}
