//! The hash-chained log, the source files and the secrets, on SQLite or PostgreSQL. This crate does not know what
//! events mean.

mod address;
mod chain;
mod copy;
mod pool;
mod postgres;
mod schema;
mod secrets;
mod sql;
mod sqlite;

use std::path::Path;
use std::sync::Arc;

use address::Address;
use books::sha256;
pub use chain::{Break, Record};
use pool::{Connect, Pool};
pub use secrets::Secrets;
use sql::Parameter::{self, Bytes, Number, Text};
use sql::{Connection, Row};

/// The fastest level: an export still shrinks to about a fifth.
const COMPRESSION: i32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the store cannot be used: {0}")]
    Database(String),
    #[error("the store cannot be used: {0}")]
    Io(#[from] std::io::Error),
    #[error("the store's address is not understood: {0}")]
    Address(String),
    #[error("the store was written by a newer tieout (format {0}); upgrade to open it")]
    Newer(u64),
    #[error("the stored copy of a source file ({0}) is missing or altered")]
    File(String),
    #[error("someone else changed the company in the meantime")]
    Overtaken,
    #[error("the company has moved to {0}. Work on it there")]
    Moved(String),
    #[error("the audit trail is broken: {0}. Nothing was copied")]
    Broken(#[from] Break),
    #[error("the destination holds this company with another history. Nothing was copied; name an empty place")]
    Diverged,
    #[error("the company is in that store already")]
    Same,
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

/// Any number of companies. A clone shares its connections.
#[derive(Clone)]
pub struct Store {
    pool: Arc<Pool>,
    address: Arc<str>,
}

impl Store {
    /// Opens the SQLite file at `path`, and makes it if it is not there.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let path = std::path::absolute(path)?;
        path.parent().map(std::fs::create_dir_all).transpose()?;
        Self::new(format!("sqlite:{}", path.display()), Box::new(move || sqlite::connect(&path)))
    }

    /// Opens the store at `address`: `postgres://USER@HOST/DATABASE`, or `sqlite:FILE`.
    pub fn connect(address: &str) -> Result<Self, Error> {
        if let Some(path) = address.strip_prefix("sqlite:") {
            return Self::open(Path::new(path));
        }
        let address = Address::parse(address)?;
        Self::new(address.shown.clone(), postgres::connector(address)?)
    }

    /// `address` without its password, if it is one that [`Store::connect`] understands.
    pub fn shown(address: &str) -> Option<String> {
        if address.starts_with("sqlite:") { Some(address.into()) } else { Some(Address::parse(address).ok()?.shown) }
    }

    fn new(address: String, connect: Connect) -> Result<Self, Error> {
        let pool = Pool::new(connect);
        schema::prepare(&pool)?;
        Ok(Self { pool: Arc::new(pool), address: address.into() })
    }

    /// Where the store is, without any password.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// In order, with those that have moved away.
    pub fn companies(&self) -> Result<Vec<String>, Error> {
        let rows = self.run("SELECT company FROM heads UNION SELECT company FROM events WHERE number = 1", &[])?;
        let mut companies: Vec<_> = rows.into_iter().map(|mut row| row.text()).collect();
        companies.sort();
        Ok(companies)
    }

    /// Whether [`Store::companies`] has this one.
    pub fn holds(&self, company: &str) -> Result<bool, Error> {
        let sql = "SELECT company FROM heads WHERE company = $1
                   UNION SELECT company FROM events WHERE company = $1 AND number = 1";
        Ok(!self.run(sql, &[Text(company)])?.is_empty())
    }

    /// The company's events after number `after`, in order.
    pub fn events(&self, company: &str, after: u64) -> Result<Vec<Record>, Error> {
        self.pool.with(|database| read_events(database, company, after))
    }

    /// The number and hash of the company's last event, as its last writer left them. Refused once it has moved away.
    pub fn head(&self, company: &str) -> Result<(u64, String), Error> {
        self.pool.with(|database| Head::read(database, company))?.here()
    }

    /// Adds `files` and `events`, all or none, provided that event number `after` is still the last.
    /// With neither, it enters a new company in the store.
    pub fn append(&self, company: &str, after: u64, at: &str, events: Vec<Draft>, files: &[Blob]) -> Result<(), Error> {
        let appended = self.pool.change(company, |database| {
            let (mut number, mut hash) = Head::read(database, company)?.here()?;
            if number != after {
                return Ok(false);
            }
            files.iter().try_for_each(|file| insert_file(database, company, file))?;
            for Draft { actor, body } in events {
                number += 1;
                hash = chain::link(company, &hash, number, at, &actor, &body);
                insert_event(database, company, &Record { number, at: at.into(), actor, body, hash: hash.clone() })?;
            }
            Head { number, hash, moved: String::new() }.write(database, company)?;
            Ok(true)
        })?;
        if appended { Ok(()) } else { Err(Error::Overtaken) }
    }

    pub fn file(&self, company: &str, sha256: &str) -> Result<Blob, Error> {
        self.pool.with(|database| read_file(database, company, sha256))?.ok_or_else(|| Error::File(sha256.to_owned()))
    }

    fn run(&self, sql: &str, parameters: &[Parameter]) -> Result<Vec<Row>, Error> {
        self.pool.with(|database| database.run(sql, parameters))
    }
}

#[derive(Default)]
struct Head {
    number: u64,
    hash: String,
    moved: String,
}

impl Head {
    fn read(database: &mut dyn Connection, company: &str) -> Result<Self, Error> {
        let row = database.run("SELECT number, hash, moved FROM heads WHERE company = $1", &[Text(company)])?.pop();
        Ok(row.map(|mut row| Self { number: row.number(), hash: row.text(), moved: row.text() }).unwrap_or_default())
    }

    fn write(&self, database: &mut dyn Connection, company: &str) -> Result<(), Error> {
        let sql = "INSERT INTO heads VALUES ($1, $2, $3, $4)
                   ON CONFLICT (company) DO UPDATE SET number = $2, hash = $3, moved = $4";
        database.run(sql, &[Text(company), Number(self.number), Text(&self.hash), Text(&self.moved)]).map(drop)
    }

    fn here(self) -> Result<(u64, String), Error> {
        if self.moved.is_empty() { Ok((self.number, self.hash)) } else { Err(Error::Moved(self.moved)) }
    }
}

fn read_events(database: &mut dyn Connection, company: &str, after: u64) -> Result<Vec<Record>, Error> {
    let sql = "SELECT number, at, actor, body, hash FROM events WHERE company = $1 AND number > $2 ORDER BY number";
    let record = |mut row: Row| Record {
        number: row.number(),
        at: row.text(),
        actor: row.text(),
        body: row.text(),
        hash: row.text(),
    };
    Ok(database.run(sql, &[Text(company), Number(after)])?.into_iter().map(record).collect())
}

fn read_file(database: &mut dyn Connection, company: &str, sha256: &str) -> Result<Option<Blob>, Error> {
    let sql = "SELECT content FROM files WHERE company = $1 AND sha256 = $2";
    let row = database.run(sql, &[Text(company), Text(sha256)])?.pop();
    Ok(row.map(|mut row| Blob { sha256: sha256.to_owned(), packed: row.bytes() }))
}

fn insert_event(database: &mut dyn Connection, company: &str, event: &Record) -> Result<(), Error> {
    let Record { number, at, actor, body, hash } = event;
    let row = [Text(company), Number(*number), Text(at), Text(actor), Text(body), Text(hash)];
    database.run("INSERT INTO events VALUES ($1, $2, $3, $4, $5, $6)", &row).map(drop)
}

fn insert_file(database: &mut dyn Connection, company: &str, file: &Blob) -> Result<(), Error> {
    let sql = "INSERT INTO files VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    database.run(sql, &[Text(company), Text(&file.sha256), Bytes(&file.packed)]).map(drop)
}
