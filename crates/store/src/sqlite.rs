//! A store in one file.

use std::path::Path;
use std::time::Duration;

use rusqlite::types::ValueRef;

use crate::Error;
use crate::sql::{Cell, Connection, Parameter, Row};

/// The store keeps SQLite's rollback journal. A write-ahead log would leave the latest decisions in a second file that
/// a copy can miss, and is unsafe on a network drive. With that journal, only EXTRA makes a commit outlast a power cut.
pub fn connect(path: &Path) -> Result<Box<dyn Connection>, Error> {
    let database = rusqlite::Connection::open(path)?;
    database.busy_timeout(Duration::from_secs(60))?;
    database.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")?;
    Ok(Box::new(database))
}

impl Connection for rusqlite::Connection {
    fn run(&mut self, sql: &str, parameters: &[Parameter]) -> Result<Vec<Row>, Error> {
        // SQLite takes `$2` for a name, and `?2` for a position.
        let mut statement = self.prepare_cached(&sql.replace('$', "?"))?;
        let columns = statement.column_count();
        let parameters = parameters.iter().map(|parameter| match *parameter {
            Parameter::Number(number) => ValueRef::Integer(number as i64),
            Parameter::Text(text) => ValueRef::Text(text.as_bytes()),
            Parameter::Bytes(bytes) => ValueRef::Blob(bytes),
        });
        let cell = |value: ValueRef| match value {
            ValueRef::Integer(number) => Cell::Number(number),
            other => Cell::Bytes(other.as_bytes().unwrap_or_default().to_vec()),
        };
        let rows = statement.query_map(rusqlite::params_from_iter(parameters), |row| {
            (0..columns).map(|column| row.get_ref(column).map(cell)).collect::<Result<_, _>>().map(Row::new)
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn run_script(&mut self, sql: &str) -> Result<(), Error> {
        Ok(self.execute_batch(sql)?)
    }

    fn begin(&mut self, _subject: &str) -> Result<(), Error> {
        self.run_script("BEGIN IMMEDIATE")
    }

    fn is_open(&mut self) -> bool {
        true
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
    }
}
