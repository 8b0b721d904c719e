//! A section's table, with its headings again on each page.

use super::pages::{FAINT, GREY, INK, MARGIN, Pages, Style, WASH, WIDTH};
use crate::package::table::{BULLET, Place, Row, Section, joined};

/// Past these the workbook has the rest. The totals of what is printed are printed too.
const MOST_ROWS: usize = 2_000;
const MOST_IN_BAND: usize = 250;
const MOST_CHARACTERS: usize = 6_000;

const BODY: Style = Style::plain(8.0);
const STRONG: Style = Style::bold(8.0);
const SMALL: Style = Style::plain(7.0).coloured(GREY);
/// Around the text of a cell.
const PADDING: (f32, f32) = (4.0, 2.5);
/// Of a row with one line.
const ROW_HEIGHT: f32 = BODY.leading() + 2.0 * PADDING.1;
/// A run of up to this many rows under one band, such as an entry's lines, starts on a page that has room for it.
const SHORT_RUN: usize = 14;
/// A taller row may be split between pages.
const KEPT_WHOLE: f32 = 200.0;

/// One line of a cell.
struct Line {
    text: String,
    style: Style,
    left: f32,
    /// How far below the row's top it starts.
    top: f32,
}

impl Line {
    fn bottom(&self) -> f32 {
        self.top + self.style.leading()
    }
}

#[derive(Clone, Copy)]
struct Span {
    column: usize,
    left: f32,
    room: f32,
    is_flush_right: bool,
    is_under: bool,
}

pub struct Grid<'a> {
    pages: &'a mut Pages,
    section: &'a Section,
    spans: Vec<Span>,
    width: f32,
    band: String,
}

fn height(lines: &[Line]) -> f32 {
    lines.iter().map(Line::bottom).fold(0.0, f32::max) + 2.0 * PADDING.1
}

impl<'a> Grid<'a> {
    pub fn print(pages: &'a mut Pages, section: &'a Section) {
        let (mut spans, mut width) = (Vec::<Span>::new(), 0.0);
        for (column, (_, place)) in section.columns.iter().enumerate() {
            match (place, spans.last()) {
                (Place::Share(share), _) => {
                    let (whole, is_flush_right) = (WIDTH * f32::from(*share) / 100.0, section.holds_figures(column));
                    let follows_figures = !is_flush_right && spans.last().is_some_and(|it| it.is_flush_right);
                    let inset = PADDING.0 * if follows_figures { 3.0 } else { 1.0 };
                    let (left, room) = (MARGIN + width + inset, whole - inset - PADDING.0);
                    spans.push(Span { column, left, room, is_flush_right, is_under: false });
                    width += whole;
                }
                (Place::Under, Some(above)) => spans.push(Span { column, is_under: true, ..*above }),
                _ => {}
            }
        }
        Self { pages, section, spans, width, band: String::new() }.rows();
    }

    fn rows(&mut self) {
        let (mut printed, mut in_band, mut left_out) = (0, 0, 0);
        for (at, row) in self.section.rows.iter().enumerate() {
            let band = self.band_of(row);
            let is_new = band != self.band;
            in_band = if is_new { 0 } else { in_band + usize::from(!band.is_empty()) };
            let sums_up = row.is_total && (!is_new || band.is_empty());
            if !sums_up && (printed >= MOST_ROWS || in_band >= MOST_IN_BAND) {
                left_out += 1;
                continue;
            }
            self.say_left_out(std::mem::take(&mut left_out));
            self.row(at, printed == 0);
            printed += 1;
        }
        self.say_left_out(left_out);
    }

    fn say_left_out(&mut self, rows: usize) {
        if rows > 0 {
            let lines = self.across(&format!("The workbook has {} here.", engine::count(rows, "more row")), STRONG);
            self.pages.make_room(height(&lines));
            self.put(lines);
        }
    }

    fn band_of(&self, row: &Row) -> String {
        let cells = row.cells.iter().zip(self.section.columns);
        joined(cells.filter(|(_, (_, place))| *place == Place::Band).map(|(cell, _)| cell))
    }

    fn row(&mut self, at: usize, is_first: bool) {
        let row = &self.section.rows[at];
        let style = if row.is_total { STRONG } else { BODY };
        let lines =
            self.set(style, |span| Some((row.cells[span.column].to_string(), row.cells[span.column].is_figure())));
        let band = self.band_of(row);
        let (is_new, is_banded) = (band != self.band, !band.is_empty());
        self.band = band;
        let heading = if is_first { ROW_HEIGHT } else { 0.0 };
        if self.pages.make_room(self.kept_together(at, height(&lines), is_new) + heading) || is_first {
            self.headings(!is_new);
        } else if is_new && is_banded {
            self.print_band(false);
        }
        if row.is_total {
            self.pages.bar(self.width, 0.6, INK);
        }
        self.put(lines);
        self.pages.bar(self.width, 0.4, FAINT);
    }

    /// The room that a row needs: with the band above it, with a total below it, and with the rest of a short run.
    fn kept_together(&self, at: usize, height: f32, starts_band: bool) -> f32 {
        let rest = &self.section.rows[at + 1..];
        let run = rest.iter().take(SHORT_RUN).take_while(|it| starts_band && self.band_of(it) == self.band).count();
        let band = if starts_band { ROW_HEIGHT } else { 0.0 };
        let total = if rest.first().is_some_and(|next| next.is_total) { ROW_HEIGHT } else { 0.0 };
        let run = if run < SHORT_RUN { (run + 1) as f32 * ROW_HEIGHT } else { 0.0 };
        band + run.max(height.min(KEPT_WHOLE) + total)
    }

    fn headings(&mut self, is_continued: bool) {
        let columns = self.section.columns;
        let lines = self.set(STRONG, |span| (!span.is_under).then(|| (columns[span.column].0.into(), false)));
        self.put(lines);
        self.pages.bar(self.width, 0.8, INK);
        self.pages.y -= 0.8;
        if !self.band.is_empty() {
            self.print_band(is_continued);
        }
    }

    fn print_band(&mut self, is_continued: bool) {
        let is_wordy = self.section.columns.iter().filter(|(_, place)| *place == Place::Band).count() > 2;
        let text = format!("{}{}", self.band, if is_continued { " (continued)" } else { "" });
        let lines = self.across(&text, if is_wordy { BODY } else { STRONG });
        self.pages.bar(self.width, height(&lines), WASH);
        lines.iter().for_each(|it| self.pages.put((it.left, self.pages.y - PADDING.1 - it.top), &it.text, it.style));
        self.pages.y -= height(&lines);
    }

    /// A few lines over the table's whole width.
    fn across(&mut self, text: &str, style: Style) -> Vec<Line> {
        let lines = self.pages.wrapped(text, self.width - 2.0 * PADDING.0, style).into_iter().zip(0..4_u8);
        let line = |(text, at)| Line { text, style, left: MARGIN + PADDING.0, top: f32::from(at) * style.leading() };
        lines.map(line).collect()
    }

    /// Lays out a row. `cell` gives a span's text and whether it is a figure, which is shrunk to fit and never broken.
    fn set(&mut self, style: Style, cell: impl Fn(Span) -> Option<(String, bool)>) -> Vec<Line> {
        let (mut lines, mut top) = (Vec::new(), 0.0);
        for span in self.spans.iter().copied() {
            let Some((mut text, is_figure)) = cell(span) else { continue };
            let mut style = if span.is_under { SMALL } else { style };
            top = if span.is_under { top } else { 0.0 };
            if let Some((end, _)) = text.char_indices().nth(MOST_CHARACTERS) {
                text.replace_range(end.., "… (more in the workbook)");
            } else if is_figure {
                style.size *= (span.room / self.pages.width(&text, style)).min(1.0);
            }
            for paragraph in text.lines() {
                let hanging = if paragraph.starts_with(BULLET) { self.pages.width(BULLET, style) } else { 0.0 };
                let wrapped = if is_figure {
                    vec![paragraph.into()]
                } else {
                    self.pages.wrapped(paragraph, span.room - hanging, style)
                };
                for (at, text) in wrapped.into_iter().enumerate() {
                    let indent = match span.is_flush_right {
                        true => span.room - self.pages.width(&text, style),
                        false => hanging * at.min(1) as f32,
                    };
                    lines.push(Line { text, style, left: span.left + indent, top });
                    top += style.leading();
                }
            }
            top += 1.5;
        }
        lines
    }

    /// Prints a row cell by cell, which is the order of reading, and goes on to the next page with what does not fit.
    fn put(&mut self, mut lines: Vec<Line>) {
        loop {
            let (top, room) = (self.pages.y - PADDING.1, self.pages.room());
            let fitting: Vec<_> = lines.extract_if(.., |line| line.bottom() <= room).collect();
            fitting.iter().for_each(|line| self.pages.put((line.left, top - line.top), &line.text, line.style));
            self.pages.y -= height(&fitting);
            let Some(first) = lines.iter().map(|line| line.top).reduce(f32::min) else { return };
            lines.iter_mut().for_each(|line| line.top -= first);
            self.pages.turn();
            self.headings(true);
        }
    }
}
