//! The sections as worksheets. Text is written as text, so nothing becomes a formula.

use rust_xlsxwriter::{Format, FormatAlign, Workbook, XlsxError};

use super::{Cell, Section};

/// What a cell can hold.
const LONGEST_TEXT: usize = 32_000;

pub fn write(title: &str, sections: &[Section]) -> Result<Vec<u8>, XlsxError> {
    let (mut workbook, bold, top) =
        (Workbook::new(), Format::new().set_bold(), Format::new().set_align(FormatAlign::Top));
    let (wrapped, cut) =
        (top.clone().set_text_wrap(), |text: &str| text.chars().take(LONGEST_TEXT).collect::<String>());
    for section in sections {
        let sheet = workbook.add_worksheet().set_name(section.title)?;
        sheet.write_string_with_format(0, 0, cut(title), &bold)?;
        for (paragraph, row) in section.paragraphs.iter().zip(1..) {
            sheet.write_string(row, 0, cut(paragraph))?;
        }
        let heading = section.paragraphs.len() as u32 + 2;
        for ((name, share), column) in section.columns.iter().zip(0..) {
            sheet
                .set_column_width(column, f64::from(*share) * 1.8)?
                .write_string_with_format(heading, column, *name, &bold)?;
        }
        for (cells, row) in section.rows.iter().zip(heading + 1..) {
            for (cell, column) in cells.iter().zip(0..) {
                match cell {
                    Cell::Text(text) => sheet.write_string_with_format(row, column, cut(text), &wrapped)?,
                    Cell::Amount(amount) => {
                        let format = format!("#,##0.{}", "0".repeat(amount.currency().decimals() as usize));
                        let number = f64::try_from(amount.decimal()).unwrap_or(f64::NAN);
                        sheet.write_number_with_format(
                            row,
                            column,
                            number,
                            &top.clone().set_num_format(format.trim_end_matches('.')),
                        )?
                    }
                };
            }
        }
    }
    workbook.save_to_buffer()
}
