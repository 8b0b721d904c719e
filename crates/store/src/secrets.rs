//! Small values that must stay out of the log, backups and packages: password hashes and tokens.

use crate::sql::Parameter::{self, Bytes, Text};
use crate::sql::Row;
use crate::{Error, Store};

const PUT: &str = "INSERT INTO secrets VALUES ($1, $2, $3) ON CONFLICT (scope, name) DO UPDATE SET value = $3";

/// The secrets of one company, or of the whole site. Values are stored as given: hash or encrypt them first.
#[derive(Clone)]
pub struct Secrets {
    store: Store,
    scope: String,
}

impl Store {
    /// `scope` is a company's key, or empty for the whole site. A company's secrets move with it.
    pub fn secrets(&self, scope: &str) -> Secrets {
        Secrets { store: self.clone(), scope: scope.to_owned() }
    }
}

impl Secrets {
    pub fn get(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let mut rows = self.run("SELECT value FROM secrets WHERE scope = $1 AND name = $2", &[Text(name)])?;
        Ok(rows.pop().map(|mut row| row.bytes()))
    }

    pub fn put(&self, name: &str, value: &[u8]) -> Result<(), Error> {
        self.run(PUT, &[Text(name), Bytes(value)]).map(drop)
    }

    /// Says whether there was such a secret.
    pub fn delete(&self, name: &str) -> Result<bool, Error> {
        let sql = "DELETE FROM secrets WHERE scope = $1 AND name = $2 RETURNING name";
        Ok(!self.run(sql, &[Text(name)])?.is_empty())
    }

    /// The names that begin with `prefix`, in order, each with its value.
    pub fn list(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let sql = "SELECT name, value FROM secrets WHERE scope = $1 AND substr(name, 1, length($2)) = $2";
        let rows = self.run(sql, &[Text(prefix)])?;
        let mut found: Vec<_> = rows.into_iter().map(|mut row| (row.text(), row.bytes())).collect();
        found.sort();
        Ok(found)
    }

    /// Stores `value` only if the secret is still `expected` (`None`: absent), and says whether it was.
    pub fn swap(&self, name: &str, expected: Option<&[u8]>, value: &[u8]) -> Result<bool, Error> {
        let changed = match expected {
            None => self.run(
                "INSERT INTO secrets VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING name",
                &[Text(name), Bytes(value)],
            ),
            Some(expected) => self.run(
                "UPDATE secrets SET value = $3 WHERE scope = $1 AND name = $2 AND value = $4 RETURNING name",
                &[Text(name), Bytes(value), Bytes(expected)],
            ),
        };
        Ok(!changed?.is_empty())
    }

    fn run(&self, sql: &str, after_scope: &[Parameter]) -> Result<Vec<Row>, Error> {
        self.store.run(sql, &[&[Text(&self.scope)], after_scope].concat())
    }
}
