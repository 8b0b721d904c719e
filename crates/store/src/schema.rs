//! The tables, and their version.

use crate::Error;
use crate::pool::Pool;
use crate::sql::{Connection, Parameter::Number};

/// Step N takes a store from format N to the next. A released step never changes.
const STEPS: &[&str] = &[include_str!("schema.sql")];
const FORMAT: u64 = STEPS.len() as u64;

/// Brings the tables up to date. A store that already is, is only read, so it may be on a read-only disk or role.
pub fn prepare(pool: &Pool) -> Result<(), Error> {
    if pool.with(|database| Ok(format(database).ok()))? == Some(FORMAT) {
        return Ok(());
    }
    pool.change("", |database| {
        database.run_script("CREATE TABLE IF NOT EXISTS tieout (format BIGINT NOT NULL PRIMARY KEY)")?;
        let found = format(database)?;
        let steps = STEPS.get(found as usize..).ok_or(Error::Newer(found))?;
        for (reached, step) in (found + 1..).zip(steps) {
            database.run_script(step)?;
            database.run("INSERT INTO tieout VALUES ($1)", &[Number(reached)])?;
        }
        Ok(())
    })
}

fn format(database: &mut dyn Connection) -> Result<u64, Error> {
    Ok(database.run("SELECT format FROM tieout ORDER BY format", &[])?.pop().map_or(0, |mut row| row.number()))
}
