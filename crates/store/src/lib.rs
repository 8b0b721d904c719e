//! The hash-chained log and the source files. This crate does not know what events mean.

mod chain;

use std::path::Path;
use std::time::Duration;

use books::sha256;
pub use chain::{Break, Record};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

/// The version of the tables below. A change to them needs a tested migration.
const FORMAT: i64 = 1;
const SCHEMA: &str = include_str!("schema.sql");
/// The fastest level: an export still shrinks to about a fifth.
const COMPRESSION: i32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the store cannot be used: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the store cannot be used: {0}")]
    Io(#[from] std::io::Error),
    #[error("the store was written by a newer tieout (format {0}); upgrade to open it")]
    Newer(i64),
    #[error("the stored copy of a source file ({0}) is missing or altered")]
    File(String),
    #[error("someone else changed the company in the meantime")]
    Overtaken,
}

/// A source file, compressed and ready to store.
pub struct Blob {
    pub sha256: String,
    packed: Vec<u8>,
}

impl Blob {
    pub fn new(sha256: String, bytes: &[u8]) -> Result<Self, Error> {
        Ok(Self { sha256, packed: zstd::bulk::compress(bytes, COMPRESSION)? })
    }

    /// The file's bytes, if they still have its hash.
    pub fn unpack(&self) -> Result<Vec<u8>, Error> {
        let bytes = zstd::decode_all(self.packed.as_slice()).ok().filter(|bytes| sha256(bytes) == self.sha256);
        bytes.ok_or_else(|| Error::File(self.sha256.clone()))
    }
}

/// An event that is not yet in the log.
pub struct Draft {
    pub actor: String,
    pub body: String,
}

pub struct Store {
    database: Connection,
}

impl Store {
    /// Opens the SQLite file at `path`, and makes it if it is not there.
    pub fn open(path: &Path) -> Result<Self, Error> {
        path.parent().map(std::fs::create_dir_all).transpose()?;
        let mut database = Connection::open(path)?;
        database.busy_timeout(Duration::from_secs(60))?;
        database.pragma_update(None, "synchronous", "FULL")?;
        let format =
            |database: &Connection| database.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0));
        if format(&database)? == 0 {
            let setup = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if format(&setup)? == 0 {
                setup.execute_batch(SCHEMA)?;
                setup.pragma_update(None, "user_version", FORMAT)?;
            }
            setup.commit()?;
        }
        match format(&database)? {
            FORMAT => Ok(Self { database }),
            newer => Err(Error::Newer(newer)),
        }
    }

    pub fn companies(&self) -> Result<Vec<String>, Error> {
        let mut query =
            self.database.prepare("SELECT company FROM heads UNION SELECT company FROM events ORDER BY 1")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The company's events after number `after`, in order.
    pub fn events(&self, company: &str, after: u64) -> Result<Vec<Record>, Error> {
        let sql = "SELECT number, at, actor, body, hash FROM events WHERE company = ?1 AND number > ?2 ORDER BY number";
        let mut query = self.database.prepare_cached(sql)?;
        let rows = query.query_map(params![company, after as i64], |row| {
            // Read leniently, so that a damaged event is named by the chain and not lost in an error.
            let text = |column| {
                Ok::<_, rusqlite::Error>(
                    String::from_utf8_lossy(row.get_ref(column)?.as_bytes().unwrap_or_default()).into_owned(),
                )
            };
            Ok(Record {
                number: row.get::<_, i64>(0)? as u64,
                at: text(1)?,
                actor: text(2)?,
                body: text(3)?,
                hash: text(4)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The number and hash of the company's last event, as its last writer left them.
    pub fn head(&self, company: &str) -> Result<(u64, String), Error> {
        head(&self.database, company)
    }

    /// Adds `files` and `events`, all or none, provided that event number `after` is still the last.
    pub fn append(
        &mut self,
        company: &str,
        after: u64,
        at: &str,
        events: Vec<Draft>,
        files: &[Blob],
    ) -> Result<(), Error> {
        let change = self.database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let (mut number, mut hash) = head(&change, company)?;
        if number != after {
            return Err(Error::Overtaken);
        }
        for file in files {
            change.execute(
                "INSERT INTO files VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
                params![company, file.sha256, file.packed],
            )?;
        }
        for Draft { actor, body } in events {
            number += 1;
            hash = chain::link(company, &hash, number, at, &actor, &body);
            let mut insert = change.prepare_cached("INSERT INTO events VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?;
            insert.execute(params![company, number as i64, at, actor, body, hash])?;
        }
        let sql = "INSERT INTO heads VALUES (?1, ?2, ?3) ON CONFLICT (company) DO UPDATE SET number = ?2, hash = ?3";
        change.execute(sql, params![company, number as i64, hash])?;
        Ok(change.commit()?)
    }

    pub fn file(&self, company: &str, sha256: &str) -> Result<Blob, Error> {
        let sql = "SELECT content FROM files WHERE company = ?1 AND sha256 = ?2";
        let packed = self.database.query_row(sql, [company, sha256], |row| row.get(0)).optional()?;
        Ok(Blob { sha256: sha256.to_owned(), packed: packed.ok_or_else(|| Error::File(sha256.to_owned()))? })
    }
}

fn head(database: &Connection, company: &str) -> Result<(u64, String), Error> {
    let read = |row: &rusqlite::Row| Ok((row.get::<_, i64>(0)? as u64, row.get(1)?));
    let head = database.query_row("SELECT number, hash FROM heads WHERE company = ?1", [company], read).optional()?;
    Ok(head.unwrap_or_default())
}
