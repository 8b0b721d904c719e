//! The little that a database must do. Everything else is written once, in SQL that both databases take.

use crate::Error;

#[derive(Clone, Copy)]
pub enum Parameter<'a> {
    Number(u64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

pub enum Cell {
    Number(i64),
    Bytes(Vec<u8>),
}

/// Cells are taken from left to right. One of the wrong type reads as empty, so that a damaged event is named by the
/// chain and not lost in an error.
pub struct Row(std::vec::IntoIter<Cell>);

impl Row {
    pub fn new(cells: Vec<Cell>) -> Self {
        Self(cells.into_iter())
    }

    pub fn number(&mut self) -> u64 {
        if let Some(Cell::Number(number)) = self.0.next() { number as u64 } else { 0 }
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        if let Some(Cell::Bytes(bytes)) = self.0.next() { bytes } else { Vec::new() }
    }

    pub fn text(&mut self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}

pub trait Connection: Send {
    /// Runs one statement, whose parameters are `$1`, `$2` and so on.
    fn run(&mut self, sql: &str, parameters: &[Parameter]) -> Result<Vec<Row>, Error>;

    fn run_script(&mut self, sql: &str) -> Result<(), Error>;

    /// Begins a transaction, once no other connection has one for `subject`.
    fn begin(&mut self, subject: &str) -> Result<(), Error>;

    fn is_open(&mut self) -> bool;
}
