//! The close package's documents. One list of sections makes the PDF and the workbook.

mod figures;
mod pdf;
mod sections;
mod workbook;

use books::event::Logged;
use books::{Money, Text};
use engine::Close;

pub use figures::Figures;

/// Who signed the month, as the cover says it.
pub struct Signer<'a> {
    pub name: &'a str,
    pub at: &'a str,
    pub note: &'a str,
    pub key: &'a str,
}

/// The PDF, the workbook and the JSON files, each with its name. With no signer they are marked as drafts.
pub fn documents(
    close: &Close,
    log: &[Logged],
    signer: Option<&Signer>,
) -> Result<Vec<(&'static str, Vec<u8>)>, String> {
    let figures = Figures::of(close);
    let sections = sections::all(close, &figures, log, signer);
    let state = signer.map_or("DRAFT, not signed off".into(), |it| format!("signed off by {}", it.name));
    let title = format!("{} close of {}: {state}", close.context.books.settings.company, close.context.period);
    Ok(vec![
        ("close.pdf", pdf::write(title.trim(), &sections)),
        ("close.xlsx", workbook::write(title.trim(), &sections).map_err(|error| error.to_string())?),
        ("close.json", serde_json::to_vec(close).map_err(|error| error.to_string())?),
        (Figures::FILE, serde_json::to_vec_pretty(&figures).map_err(|error| error.to_string())?),
    ])
}

struct Section {
    title: &'static str,
    paragraphs: Vec<String>,
    /// Each heading, with its share of the page's width.
    columns: &'static [(&'static str, u8)],
    rows: Vec<Vec<Cell>>,
}

enum Cell {
    Text(String),
    Amount(Money),
}

impl From<Money> for Cell {
    fn from(amount: Money) -> Self {
        Self::Amount(amount)
    }
}

impl From<Option<Money>> for Cell {
    fn from(amount: Option<Money>) -> Self {
        amount.map_or("".into(), Self::Amount)
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<&Text> for Cell {
    fn from(text: &Text) -> Self {
        text.as_str().into()
    }
}
