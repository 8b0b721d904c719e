//! Spreadsheets: xlsx, xls, xlsb and ods. Cells become the text that a CSV file would hold.

use std::fmt::Write;
use std::io::Cursor;

use books::Problem;
use calamine::{Data, Reader, SheetVisible, Sheets};

use super::rows::Row;
use crate::job::Job;
use crate::{MAX_FILE_BYTES, archive};

/// Cells further right are left out.
const MAX_COLUMNS: u32 = 1024;

pub struct Sheet {
    pub name: String,
    pub rows: Vec<Row<'static>>,
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    archive::is_zip(bytes) || bytes.starts_with(b"\xD0\xCF\x11\xE0")
}

/// The sheet that the layout names, else every visible one that holds something.
pub fn sheets(bytes: &[u8], job: &Job) -> Result<Vec<Sheet>, Problem> {
    if archive::is_zip(bytes) {
        archive::unpack(job.request.name, bytes, |_| false)?;
    }

    let wanted = job.request.layout.sheet.as_deref();
    let sheets = open(bytes, wanted, MAX_FILE_BYTES as usize).map_err(|error| {
        let remedy = "save it again as xlsx without a password, or as CSV; unpack a zip file first";
        job.problem(format!("the file cannot be opened as a workbook: {error}"), remedy)
    })?;
    let sheets = sheets.ok_or_else(|| {
        let message = format!("the workbook's cells hold more than {} MB", MAX_FILE_BYTES >> 20);
        job.problem(message, "export a shorter period into each file")
    })?;
    match wanted {
        _ if !sheets.is_empty() => Ok(sheets),
        Some(name) => Err(job.problem(format!("no sheet with data is named `{name}`"), "correct the layout's `sheet`")),
        None => Err(job.problem("the workbook is empty", "export it again, or remove it")),
    }
}

/// `None` where the cells' text passes `room` bytes: a workbook stores a text once, however many cells show it.
fn open(bytes: &[u8], wanted: Option<&str>, mut room: usize) -> Result<Option<Vec<Sheet>>, calamine::Error> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?;
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        let is_wanted =
            wanted.map_or(sheet.visible == SheetVisible::Visible, |name| name.eq_ignore_ascii_case(&sheet.name));
        if !is_wanted || sheet.typ != calamine::SheetType::WorkSheet {
            continue;
        }
        let mut grid = Grid::default();
        if let Sheets::Xlsx(xlsx) = &mut workbook {
            // Cell by cell, so that a stray cell far from the table costs no memory.
            let mut cells = xlsx.worksheet_cells_reader(&sheet.name)?;
            while let Some(cell) = cells.next_cell()?.filter(|_| grid.size <= room) {
                grid.put(cell.get_position(), &cell.get_value().clone().into());
            }
        } else {
            let range = workbook.worksheet_range(&sheet.name)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                if grid.size <= room {
                    grid.put((top + row as u32, left + column as u32), value);
                }
            }
        }
        grid.end_row();
        let Some(left) = room.checked_sub(grid.size) else { return Ok(None) };
        room = left;
        sheets.extend((!grid.rows.is_empty()).then_some(Sheet { name: sheet.name, rows: grid.rows }));
    }
    Ok(Some(sheets))
}

#[derive(Default)]
struct Grid {
    rows: Vec<Row<'static>>,
    row: u32,
    /// The cells of the current row, of which `width` are in use.
    cells: Vec<String>,
    width: usize,
    /// The bytes taken so far.
    size: usize,
}

impl Grid {
    fn put(&mut self, (row, column): (u32, u32), value: &Data) {
        if row != self.row {
            self.end_row();
            self.row = row;
        }
        if column < MAX_COLUMNS && *value != Data::Empty {
            self.width = self.width.max(column as usize + 1);
            self.cells.resize(self.cells.len().max(self.width), String::new());
            let cell = &mut self.cells[column as usize];
            cell.clear();
            write_value(cell, value).expect("a string takes any text");
            self.size += cell.len();
        }
    }

    fn end_row(&mut self) {
        let cells = &mut self.cells[..std::mem::take(&mut self.width)];
        self.size += cells.len();
        let row = Row::from_cells(self.row.saturating_add(1), cells.iter());
        cells.iter_mut().for_each(String::clear);
        self.rows.extend((!row.is_blank()).then_some(row));
    }
}

fn write_value(cell: &mut String, value: &Data) -> std::fmt::Result {
    match value {
        Data::DateTime(time) if (1.0..2_958_466.0).contains(&time.as_f64()) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            write!(cell, "{year:04}-{month:02}-{day:02}")
        }
        // A spreadsheet keeps 15 digits; the rest is binary noise.
        Data::Float(number) if number.fract() != 0.0 => {
            write!(cell, "{}", format!("{number:.14e}").parse().unwrap_or(*number))
        }
        other => write!(cell, "{other}"),
    }
}

#[test]
fn a_text_counts_for_every_cell_that_shows_it() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write_column(0, 0, vec!["x".repeat(999); 100]).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    assert_eq!([100_000, 99_999].map(|room| open(&bytes, None, room).unwrap().is_some()), [true, false]);
}
