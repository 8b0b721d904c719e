//! A section of the package, apart from how it is laid out.

use std::fmt;

use books::{Date, Money, Text};

/// Starts each line of a list in a cell.
pub const BULLET: &str = "• ";
/// How many characters of a row's text are quoted.
const LONGEST_QUOTE: usize = 200;

pub struct Section {
    /// At most 26 characters, since it names a sheet too.
    pub title: &'static str,
    pub paragraphs: Vec<String>,
    pub columns: &'static [(&'static str, Place)],
    pub rows: Vec<Row>,
}

/// Where the PDF prints a column. In the workbook each is a column of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// In the heading of a run of rows that share it.
    Band,
    /// In this many hundredths of the page's width.
    Share(u8),
    /// In small print under the column before.
    Under,
    Nowhere,
}

pub struct Row {
    pub cells: Vec<Cell>,
    pub is_total: bool,
}

#[derive(Clone, PartialEq)]
pub enum Cell {
    Text(String),
    Date(Date),
    Count(usize),
    Amount(Money),
}

macro_rules! row {
    ($($cell:expr),* $(,)?) => {
        $crate::package::table::Row { cells: vec![$($crate::package::table::Cell::from($cell)),*], is_total: false }
    };
}
pub(super) use row;

impl Section {
    pub fn new(
        title: &'static str,
        intro: &str,
        columns: &'static [(&'static str, Place)],
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        Self { title, paragraphs: vec![if rows.is_empty() { "None." } else { intro }.into()], columns, rows }
    }

    /// For a section that only some months need.
    pub fn unless_empty(self) -> Option<Self> {
        (!self.rows.is_empty()).then_some(self)
    }

    /// Whether a column is set flush right.
    pub fn holds_figures(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row.cells[column].is_figure())
    }
}

impl Row {
    pub fn total(self) -> Self {
        Self { is_total: true, ..self }
    }
}

impl Cell {
    pub fn is_figure(&self) -> bool {
        matches!(self, Self::Count(_) | Self::Amount(_))
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Date(date) => date.fmt(f),
            Self::Count(count) => count.fmt(f),
            Self::Amount(amount) => amount.fmt(f),
        }
    }
}

macro_rules! cells {
    ($($from:ty => $cell:ident),*) => {
        $(impl From<$from> for Cell {
            fn from(value: $from) -> Self {
                Self::$cell(value.to_owned().into())
            }
        })*
    };
}
cells!(&str => Text, &String => Text, &Text => Text, Date => Date, usize => Count, Money => Amount);

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or("".into(), T::into)
    }
}

/// The parts that say something, with a dot between them.
pub fn joined(parts: impl IntoIterator<Item: ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// The beginning of a text from the books, on one line.
pub fn shortened(text: &str) -> String {
    let mut characters = text.trim().chars().map(|it| if it.is_whitespace() { ' ' } else { it });
    let beginning: String = characters.by_ref().take(LONGEST_QUOTE).collect();
    if characters.next().is_some() { beginning + "…" } else { beginning }
}
