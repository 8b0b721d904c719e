//! The sections as worksheets. Text is written as text, so nothing becomes a formula.

use books::Date;
use rayon::prelude::*;
use rust_xlsxwriter::{
    Color, DocProperties, ExcelDateTime, Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError,
};

use super::Document;
use super::table::{Cell, Row, Section};

/// A sheet has 1,048,576 rows. A longer table goes on in further sheets.
pub const MOST_ROWS: usize = 1_000_000;
/// A cell holds 32,767 UTF-16 units, which is at least this many bytes.
const LONGEST_TEXT: usize = 32_000;
/// A spreadsheet's numbers keep 15 digits. A longer amount is written as text, so that it stays exact.
const LARGEST_NUMBER: i128 = 10_i128.pow(15) - 1;
/// In characters. Widths are taken from the first rows.
const WIDEST_COLUMN: usize = 70;
const PROSE_WIDTH: usize = 120;
const ROWS_MEASURED: usize = 2_000;

pub fn write(document: &Document, most_rows: usize) -> Result<Vec<u8>, XlsxError> {
    let parts = document.sections.iter().flat_map(|section| {
        let parts = section.rows.chunks(most_rows).chain(section.rows.is_empty().then_some(&[][..]));
        parts.zip(1..).map(move |(rows, number)| (section, rows, number))
    });
    let (parts, title): (Vec<_>, _) = (parts.collect(), document.title());
    let sheets = parts.into_par_iter().map(|(section, rows, number)| sheet(&title, section, rows, number));
    let mut workbook = Workbook::new();
    workbook.set_properties(&DocProperties::new().set_title(&document.subject));
    sheets.collect::<Result<Vec<_>, _>>()?.into_iter().for_each(|sheet| workbook.push_worksheet(sheet));
    workbook.save_to_buffer()
}

fn sheet(title: &str, section: &Section, rows: &[Row], number: usize) -> Result<Worksheet, XlsxError> {
    let name = if number == 1 { section.title.into() } else { format!("{} ({number})", section.title) };
    let (mut sheet, plain) = (Worksheet::new(), Format::new().set_align(FormatAlign::Top));
    let text = plain.clone().set_text_wrap();
    sheet.set_name(&name)?.set_landscape().set_paper_size(9).set_print_fit_to_pages(1, 0);
    sheet.set_footer("&L&A&RPage &P of &N");
    sheet.write_string_with_format(0, 0, &name, &Format::new().set_bold().set_font_size(14))?;
    sheet.write_string_with_format(1, 0, title, &Format::new().set_font_color(Color::RGB(0x59_5E_66)))?;

    let widths = if rows.is_empty() { vec![PROSE_WIDTH] } else { widths(section, rows) };
    widths.iter().zip(0..).try_for_each(|(width, column)| sheet.set_column_width(column, *width as f64).map(drop))?;
    // Prose spans as many columns as a screen shows.
    let span = (1..widths.len()).find(|count| widths[..*count].iter().sum::<usize>() >= 90).unwrap_or(widths.len());
    for (paragraph, row) in section.paragraphs.iter().zip(2..) {
        if span > 1 {
            sheet.merge_range(row, 0, row, span as u16 - 1, "", &text)?;
        }
        sheet.set_row_height(row, height(lines(paragraph, widths[..span].iter().sum())) + 6.0)?;
        sheet.write_string_with_format(row, 0, cut(paragraph), &text)?;
    }
    if rows.is_empty() {
        sheet.set_screen_gridlines(false);
        return Ok(sheet);
    }

    let (top, last) = (section.paragraphs.len() as u32 + 2, section.columns.len() as u16 - 1);
    let heading = plain.clone().set_bold().set_background_color(0xED_F0_F5).set_border_bottom(FormatBorder::Thin);
    for ((name, _), column) in section.columns.iter().zip(0..) {
        // The indent keeps a heading clear of its filter's button.
        let flush_right =
            section.holds_figures(column.into()).then(|| heading.clone().set_align(FormatAlign::Right).set_indent(2));
        sheet.write_string_with_format(top, column, *name, flush_right.as_ref().unwrap_or(&heading))?;
    }
    sheet.set_freeze_panes(top + 1, 0)?.set_repeat_rows(top, top)?.autofilter(top, 0, top + rows.len() as u32, last)?;
    let formats = [Formats::new(&plain), Formats::new(&plain.set_bold().set_border_top(FormatBorder::Thin))];
    for (row, at) in rows.iter().zip(top + 1..) {
        let formats = &formats[usize::from(row.is_total)];
        row.cells.iter().zip(0..).try_for_each(|(cell, column)| formats.write(&mut sheet, at, column, cell))?;
        let texts = row
            .cells
            .iter()
            .zip(&widths)
            .map(|(cell, width)| if let Cell::Text(text) = cell { lines(text, *width) } else { 1 });
        if let Some(lines @ 2..) = texts.max() {
            sheet.set_row_height(at, height(lines))?;
        }
    }
    Ok(sheet)
}

/// About how many lines a text takes in a cell of this width. Not every spreadsheet fits a row's height by itself.
fn lines(text: &str, width: usize) -> usize {
    text.lines().map(|line| line.chars().count().div_ceil(width).max(1)).sum()
}

/// In points, up to the most that a row can have.
fn height(lines: usize) -> f64 {
    (15.0 * lines as f64).min(400.0)
}

fn widths(section: &Section, rows: &[Row]) -> Vec<usize> {
    let longest = |text: &str| text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
    let width = |(column, (name, _)): (usize, &(&str, _))| {
        let measured = rows.iter().enumerate().filter(|(at, row)| *at < ROWS_MEASURED || row.cells[column].is_figure());
        let cells = measured.map(|(_, row)| longest(&row.cells[column].to_string()));
        (cells.fold(name.len(), usize::max) * 9 / 8 + 4).min(WIDEST_COLUMN)
    };
    section.columns.iter().enumerate().map(width).collect()
}

fn cut(text: &str) -> String {
    match text.len() > LONGEST_TEXT {
        true => format!("{}… (cut short: a cell holds no more)", &text[..text.floor_char_boundary(LONGEST_TEXT)]),
        false => text.into(),
    }
}

struct Formats {
    text: Format,
    date: Format,
    /// By the number of decimals.
    numbers: Vec<Format>,
}

impl Formats {
    fn new(base: &Format) -> Self {
        let figure = base.clone().set_align(FormatAlign::Right);
        let number = |decimals: usize| {
            let digits = format!("#,##0.{}", "0".repeat(decimals));
            figure.clone().set_num_format(format!("{}_)_)_)", digits.trim_end_matches('.')))
        };
        Self {
            text: base.clone().set_text_wrap(),
            date: base.clone().set_num_format("yyyy-mm-dd").set_align(FormatAlign::Left),
            numbers: (0..=4).map(number).collect(),
        }
    }

    fn write(&self, sheet: &mut Worksheet, row: u32, column: u16, cell: &Cell) -> Result<(), XlsxError> {
        let day = |it: &Date| ExcelDateTime::from_ymd(it.year() as u16, it.month() as u8, it.day() as u8);
        let number = match cell {
            Cell::Count(count) => Some((*count as f64, self.numbers.first())),
            Cell::Date(date) => day(date).ok().map(|day| (day.to_excel(), Some(&self.date))),
            Cell::Amount(amount) if amount.minor().abs() <= LARGEST_NUMBER => {
                let decimals = amount.currency().decimals();
                Some((amount.minor() as f64 / 10_f64.powi(decimals as i32), self.numbers.get(decimals as usize)))
            }
            _ => None,
        };
        match number {
            Some((number, Some(format))) => sheet.write_number_with_format(row, column, number, format),
            _ => sheet.write_string_with_format(row, column, cut(&cell.to_string()), &self.text),
        }
        .map(drop)
    }
}

#[cfg(test)]
mod tests {
    use books::Money;
    use calamine::{Data, Reader, Xlsx};

    use super::*;
    use crate::package::table::{Place, row};

    fn read_back(rows: Vec<Row>, most_rows: usize) -> Vec<(String, Vec<Data>)> {
        let sections = vec![Section::new("Lines", "All.", &[("Cell", Place::Nowhere)], rows)];
        let (company, subject, state) = Default::default();
        let bytes = write(&Document { company, subject, state, is_draft: true, sections }, most_rows).unwrap();
        let sheets = Xlsx::new(std::io::Cursor::new(bytes)).unwrap().worksheets().into_iter();
        sheets.map(|(name, cells)| (name, cells.rows().skip(3).map(|row| row[0].clone()).collect())).collect()
    }

    #[test]
    fn a_table_too_long_for_a_sheet_goes_on_in_the_next() {
        let sheet = |name: &str, numbers: &[f64]| {
            let cells = numbers.iter().copied().map(Data::Float);
            (name.to_owned(), [Data::String("Cell".into())].into_iter().chain(cells).collect::<Vec<_>>())
        };
        assert_eq!(
            read_back((0..5_usize).map(|it| row![it]).collect(), 2),
            [sheet("Lines", &[0.0, 1.0]), sheet("Lines (2)", &[2.0, 3.0]), sheet("Lines (3)", &[4.0])]
        );
    }

    #[test]
    fn text_stays_text_and_no_amount_is_rounded() {
        let money = |minor| Money::from_minor(minor, "USD".parse().unwrap());
        let rows = vec![
            row!["=1+1"],
            row!["007"],
            row![money(-110)],
            row![money(1_234_567_890_123_456_789)],
            row![Date::constant(2026, 3, 31)],
            row!["😀".repeat(20_000)],
        ];
        let cells = read_back(rows, MOST_ROWS).remove(0).1;
        let text = |text: &str| Data::String(text.into());
        assert_eq!(cells[1..5], [text("=1+1"), text("007"), Data::Float(-1.1), text("12,345,678,901,234,567.89")]);
        assert!(matches!(cells[5], Data::DateTime(day) if day.as_f64() == 46_112.0));
        assert!(cells[6].to_string().encode_utf16().count() < 32_767 && cells[6].to_string().contains("cut short"));
    }
}
