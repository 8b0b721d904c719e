//! A company's way from one store to another: a backup, a restore or a move.

use crate::sql::Connection;
use crate::sql::Parameter::{Bytes, Number, Text};
use crate::{Break, Error, Head, Record, Store, insert_event, insert_file, read_events, read_file};

impl Store {
    /// Gives `target` the company's events and files, without its secrets. What `target` has in a damaged form is
    /// mended and what it has beyond is kept, so nothing is ever lost; a target with another history is refused.
    pub fn copy(&self, company: &str, target: &Store) -> Result<(), Error> {
        self.differ_from(target)?;
        let copy = self.prepare_copy(company)?;
        target.pool.change(company, |database| {
            Head::read(database, company)?.here()?;
            copy.write(database)
        })
    }

    /// Copies the company with its secrets, and closes it here, so that only one store at a time takes its decisions.
    /// A move that was cut off is finished by making it again.
    pub fn hand_over(&self, company: &str, target: &Store) -> Result<(), Error> {
        self.differ_from(target)?;
        self.mark_moved(company, target.address(), target)?;
        let secrets = self.secrets(company);
        let arrived = self.prepare_copy(company).and_then(|copy| {
            let secrets = secrets.list("")?;
            target.pool.change(company, |database| {
                for (name, value) in &secrets {
                    let sql = "INSERT INTO secrets VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
                    database.run(sql, &[Text(company), Text(name), Bytes(value)])?;
                }
                copy.write(database)
            })
        });
        match arrived {
            // One store can have two addresses, and then arriving has opened the company here again.
            Ok(()) if self.head(company).is_ok() => Err(Error::Same),
            Ok(()) => self.run("DELETE FROM secrets WHERE scope = $1", &[Text(company)]).map(drop),
            // The commit may have gone through unheard, and then the company must stay closed here.
            Err(error @ Error::Database(_)) if !matches!(target.head(company), Ok((0, _)) | Err(Error::Moved(_))) => {
                Err(error)
            }
            Err(error) => self.mark_moved(company, "", target).and(Err(error)),
        }
    }

    fn differ_from(&self, target: &Store) -> Result<(), Error> {
        if self.address() == target.address() { Err(Error::Same) } else { Ok(()) }
    }

    fn mark_moved(&self, company: &str, moved: &str, target: &Store) -> Result<(), Error> {
        self.pool.change(company, |database| match Head::read(database, company)? {
            head if head.moved.is_empty() || head.moved == target.address() => {
                Head { moved: moved.to_owned(), ..head }.write(database, company)
            }
            head => Err(Error::Moved(head.moved)),
        })
    }

    fn prepare_copy<'a>(&'a self, company: &'a str) -> Result<Copy<'a>, Error> {
        // In this order, so that a writer who comes between adds nothing that the later reads lack.
        let head = self.pool.with(|database| Head::read(database, company))?;
        let events = self.events(company, 0)?;
        let files = self.run("SELECT sha256 FROM files WHERE company = $1", &[Text(company)])?;
        Break::find(company, (0, ""), &events, (head.number, &head.hash)).map_or(Ok(()), Err)?;
        Ok(Copy { source: self, company, events, files: files.into_iter().map(|mut row| row.text()).collect() })
    }
}

struct Copy<'a> {
    source: &'a Store,
    company: &'a str,
    events: Vec<Record>,
    files: Vec<String>,
}

impl Copy<'_> {
    fn write(&self, target: &mut dyn Connection) -> Result<(), Error> {
        let Self { source, company, events, files } = self;
        let (found, held) = (Head::read(target, company)?, read_events(target, company, 0)?);
        let head = self.common_head(found, &held).ok_or(Error::Diverged)?;
        for event in events {
            if !held.binary_search_by_key(&event.number, |it| it.number).is_ok_and(|at| held[at] == *event) {
                let sql = "DELETE FROM events WHERE company = $1 AND number = $2";
                target.run(sql, &[Text(company), Number(event.number)])?;
                insert_event(target, company, event)?;
            }
        }
        for sha256 in files {
            if read_file(target, company, sha256)?.is_none_or(|held| held.unpack().is_err()) {
                let file = source.file(company, sha256)?;
                file.unpack()?;
                target.run("DELETE FROM files WHERE company = $1 AND sha256 = $2", &[Text(company), Text(sha256)])?;
                insert_file(target, company, &file)?;
            }
        }
        head.write(target, company)
    }

    /// The head of the longer log, if the shorter is its beginning.
    fn common_head(&self, found: Head, held: &[Record]) -> Option<Head> {
        let hash_at = |number: u64| number.checked_sub(1).map_or("", |at| &self.events[at as usize].hash);
        let last = self.events.len() as u64;
        let later = &held[held.partition_point(|event| event.number <= last)..];
        let agree = Break::find(self.company, (last, hash_at(last)), later, (found.number, &found.hash)).is_none()
            && (found.number > last || found.hash == hash_at(found.number));
        let (number, hash) = later.last().map_or((last, hash_at(last)), |event| (event.number, &event.hash));
        agree.then(|| Head { number, hash: hash.to_owned(), moved: String::new() })
    }
}
