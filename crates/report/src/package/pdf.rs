//! The sections on A4 pages, in the two Helvetica faces that every PDF viewer has.

use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, Str, TextStr};

use super::{Cell, Section};

const PAGE: (f32, f32) = (842.0, 595.0);
const MARGIN: f32 = 40.0;
const WIDTH: f32 = PAGE.0 - 2.0 * MARGIN;
const TOP: f32 = PAGE.1 - MARGIN - 16.0;
const SIZE: f32 = 8.0;
const LEADING: f32 = 10.0;
const GUTTER: f32 = 8.0;
/// Past these, the workbook has the rest.
const MOST_ROWS: usize = 5_000;
const MOST_LINES: usize = 44;
const REGULAR: Name = Name(b"R");
const BOLD: Name = Name(b"B");

/// Exact for the characters of amounts, which are set flush right, and on the wide side for the rest.
fn width(text: &str, size: f32) -> f32 {
    let thousandths = text.chars().map(|c| match c {
        ' ' | ',' | '.' | ':' | '/' | 'i' | 'j' | 'l' | 'f' | 't' | 'I' => 278.0,
        '-' | '(' | ')' | 'r' => 333.0,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 900.0,
        'A'..='Z' => 722.0,
        _ => 556.0,
    });
    thousandths.sum::<f32>() * size / 1000.0
}

/// A character outside Windows-1252 is printed as its number, so that none is lost.
fn encoded(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1252.encode(text).0.into_owned()
}

fn wrapped(text: &str, room: f32, size: f32) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.replace('→', "->").lines() {
        let (mut line, mut used) = (String::new(), 0.0);
        for word in paragraph.split_whitespace() {
            let parts = word.split_inclusive(|_| true).map(|it| (it, width(it, size) * encoded(it).len() as f32));
            let mut needed = Some(parts.clone().map(|it| it.1).sum::<f32>());
            for (character, wide) in parts {
                if used > 0.0 && used + needed.take().unwrap_or(wide) > room {
                    lines.push(std::mem::take(&mut line));
                    used = 0.0;
                }
                (used, needed) = (used + wide, None);
                line += character;
            }
            line.push(' ');
            used += width(" ", size);
        }
        lines.push(line);
    }
    lines
}

fn put(page: &mut Content, (x, y): (f32, f32), font: Name, size: f32, text: &str) {
    page.begin_text().set_font(font, size).next_line(x, y).show(Str(&encoded(text))).end_text();
}

struct Pages {
    done: Vec<Content>,
    page: Content,
    y: f32,
}

impl Pages {
    /// Starts a new page unless `height` fits on this one, and says whether it did.
    fn make_room(&mut self, height: f32) -> bool {
        let is_full = self.y - height < MARGIN;
        if is_full {
            self.done.push(std::mem::replace(&mut self.page, Content::new()));
            self.y = TOP;
        }
        is_full
    }

    fn paragraph(&mut self, text: &str, font: Name, size: f32) {
        for line in wrapped(text, WIDTH * 0.95, size) {
            self.make_room(size * 1.35);
            self.y -= size * 1.35;
            put(&mut self.page, (MARGIN, self.y), font, size, &line);
        }
        self.y -= 6.0;
    }

    fn rule(&mut self, gray: f32) {
        self.y -= 4.0;
        self.page
            .set_stroke_gray(gray)
            .set_line_width(0.4)
            .move_to(MARGIN, self.y)
            .line_to(MARGIN + WIDTH, self.y)
            .stroke();
    }

    fn heading(&mut self, section: &Section) {
        self.y -= LEADING;
        for (at, (left, room)) in spans(section).enumerate() {
            let name = section.columns[at].0;
            let is_amount = section.rows.iter().any(|row| matches!(row[at], Cell::Amount(_)));
            let x = if is_amount { left + room - width(name, SIZE) * 1.05 } else { left };
            put(&mut self.page, (x, self.y), BOLD, SIZE, name);
        }
        self.rule(0.0);
    }

    fn row(&mut self, section: &Section, cells: &[Cell]) {
        let set = cells.iter().zip(spans(section)).map(|(cell, (left, room))| match cell {
            Cell::Amount(amount) => (left + room - width(&amount.to_string(), SIZE), vec![amount.to_string()]),
            Cell::Text(text) => {
                let mut lines = wrapped(text, room, SIZE);
                if lines.len() > MOST_LINES {
                    lines.splice(MOST_LINES - 1.., ["(more in the workbook)".into()]);
                }
                (left, lines)
            }
        });
        let set: Vec<_> = set.collect();
        let height = set.iter().map(|(_, lines)| lines.len()).max().unwrap_or(1) as f32 * LEADING;
        if self.make_room(height + 4.0) {
            self.heading(section);
        }
        for (x, lines) in set {
            for (line, number) in lines.iter().zip(1u8..) {
                put(&mut self.page, (x, self.y - f32::from(number) * LEADING), REGULAR, SIZE, line);
            }
        }
        self.y -= height;
        self.rule(0.82);
    }

    fn section(&mut self, section: &Section) {
        self.make_room(150.0);
        self.paragraph(section.title, BOLD, 13.0);
        section.paragraphs.iter().for_each(|text| self.paragraph(text, REGULAR, 9.5));
        if !section.rows.is_empty() {
            self.make_room(40.0);
            self.heading(section);
        }
        section.rows.iter().take(MOST_ROWS).for_each(|cells| self.row(section, cells));
        if let more @ 1.. = section.rows.len().saturating_sub(MOST_ROWS) {
            self.paragraph(&format!("The workbook has {more} more rows."), BOLD, 9.5);
        }
        self.y -= 16.0;
    }
}

/// Each column's left edge and room.
fn spans(section: &Section) -> impl Iterator<Item = (f32, f32)> {
    section.columns.iter().scan(MARGIN, |left, (_, share)| {
        let wide = WIDTH * f32::from(*share) / 100.0;
        *left += wide;
        Some((*left - wide, wide - GUTTER))
    })
}

pub fn write(title: &str, sections: &[Section]) -> Vec<u8> {
    let mut pages = Pages { done: Vec::new(), page: Content::new(), y: TOP };
    pages.paragraph(title, BOLD, 17.0);
    sections.iter().for_each(|section| pages.section(section));
    pages.done.push(pages.page);
    let (mut pdf, total) = (Pdf::new(), pages.done.len() as i32);
    let [catalog, tree, info, regular, bold] = [1, 2, 3, 4, 5].map(Ref::new);
    let page_id = |number: i32| Ref::new(4 + 2 * number);
    pdf.catalog(catalog).pages(tree);
    pdf.document_info(info).title(TextStr(title));
    pdf.pages(tree).kids((1..=total).map(page_id)).count(total);
    for (id, face) in [(regular, "Helvetica"), (bold, "Helvetica-Bold")] {
        pdf.type1_font(id).base_font(Name(face.as_bytes())).encoding_predefined(Name(b"WinAnsiEncoding"));
    }
    for (mut content, number) in pages.done.into_iter().zip(1..) {
        put(
            &mut content,
            (MARGIN, PAGE.1 - MARGIN + 6.0),
            REGULAR,
            SIZE,
            &format!("Page {number} of {total}  |  {title}"),
        );
        let (stream, mut page) = (Ref::new(5 + 2 * number), pdf.page(page_id(number)));
        page.media_box(Rect::new(0.0, 0.0, PAGE.0, PAGE.1)).parent(tree).contents(stream);
        page.resources().fonts().pair(REGULAR, regular).pair(BOLD, bold);
        page.finish();
        pdf.stream(stream, &content.finish());
    }
    pdf.finish()
}
