//! A few connections, shared by any number of companies and threads.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use crate::Error;
use crate::sql::Connection;

const MOST_CONNECTIONS: usize = 4;

type Slot = Option<Box<dyn Connection>>;
pub type Connect = Box<dyn Fn() -> Result<Box<dyn Connection>, Error> + Send + Sync>;

pub struct Pool {
    connect: Connect,
    idle: Mutex<Vec<Box<dyn Connection>>>,
    /// Holds one message for each connection that may still be put to use.
    turns: (Sender<()>, Mutex<Receiver<()>>),
}

/// Gives its turn back when dropped.
struct Turn<'a>(&'a Sender<()>);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        _ = self.0.send(());
    }
}

impl Pool {
    pub fn new(connect: Connect) -> Self {
        let (give, take) = channel();
        (0..MOST_CONNECTIONS).for_each(|_| _ = give.send(()));
        Self { connect, idle: Mutex::default(), turns: (give, Mutex::new(take)) }
    }

    /// A connection whose work failed is closed, which also undoes its transaction.
    pub fn with<T>(&self, work: impl FnOnce(&mut dyn Connection) -> Result<T, Error>) -> Result<T, Error> {
        _ = self.turns.1.lock().unwrap_or_else(PoisonError::into_inner).recv();
        let _turn = Turn(&self.turns.0);
        let mut connection = self.reuse().map_or_else(&self.connect, Ok)?;
        let outcome = work(connection.as_mut())?;
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(connection);
        Ok(outcome)
    }

    /// Does `work` all or not at all, with no other change to `subject` under way.
    pub fn change<T>(
        &self,
        subject: &str,
        work: impl FnOnce(&mut dyn Connection) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.with(|database| {
            database.begin(subject)?;
            let outcome = work(database)?;
            database.run_script("COMMIT")?;
            Ok(outcome)
        })
    }

    fn reuse(&self) -> Slot {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        idle.retain_mut(|connection| connection.is_open());
        idle.pop()
    }
}
