//! Tables in HTML or in Excel's XML, which some banks and ledgers send under the name `.xls`.

use books::Text;

use super::rows::Row;
use crate::markup::{self, Lines, Tag};
use crate::value;

const MAX_COLUMNS: usize = 1024;

pub fn rows(text: &str) -> Vec<Row<'static>> {
    let lines = Lines::of(text);
    let (mut rows, mut cells, mut line) = (Vec::new(), Vec::<Text>::new(), 0);
    let (mut in_cell, mut spanned) = (false, 0);
    for tag in markup::tags(text) {
        let name = Text::from(tag.name.rsplit(':').next().unwrap_or_default()).to_ascii_lowercase();
        match (&*name, tag.closes) {
            ("tr" | "row" | "table", _) => {
                rows.extend(Some(Row::from_cells(line, cells.drain(..))).filter(|row| !row.is_blank()));
                // Rows are told apart by their line, also where the whole file is on one.
                line = if tag.closes { line } else { lines.at(tag.offset).max(line + 1) };
                (in_cell, spanned) = (false, 0);
            }
            ("td" | "th" | "cell", false) => {
                let column = attribute(&tag, "Index").unwrap_or(0).max(cells.len() + spanned + 1);
                cells.resize(column.min(MAX_COLUMNS), Text::default());
                spanned = attribute(&tag, "MergeAcross")
                    .or(attribute(&tag, "colspan").map(|span| span.saturating_sub(1)))
                    .unwrap_or(0);
                in_cell = true;
            }
            ("td" | "th" | "cell", true) => in_cell = false,
            _ => {}
        }
        if let Some(cell) = cells.last_mut().filter(|_| in_cell) {
            value::append(cell, &tag.text());
        }
    }
    rows
}

fn attribute(tag: &Tag, name: &str) -> Option<usize> {
    let (_, rest) = tag.attributes.split_once(name)?;
    rest.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse::<u16>().ok().map(usize::from)
}
