//! Text and rules that flow down A4 pages.

use pdf_writer::{Content, Name, Str};
use unicode_normalization::UnicodeNormalization;

use super::font::Font;

pub const PAGE: (f32, f32) = (842.0, 595.0);
pub const MARGIN: f32 = 42.0;
pub const WIDTH: f32 = PAGE.0 - 2.0 * MARGIN;
pub const TOP: f32 = PAGE.1 - MARGIN;
const BOTTOM: f32 = MARGIN + 6.0;
/// The regular and the bold font, as a page names them.
pub const FONTS: [Name; 2] = [Name(b"R"), Name(b"B")];

type Colour = [f32; 3];
pub const INK: Colour = [0.1, 0.11, 0.13];
pub const GREY: Colour = [0.35, 0.37, 0.4];
pub const FAINT: Colour = [0.82, 0.83, 0.85];
pub const WASH: Colour = [0.93, 0.94, 0.96];
pub const RED: Colour = [0.7, 0.13, 0.1];

#[derive(Clone, Copy)]
pub struct Style {
    pub size: f32,
    pub is_bold: bool,
    pub colour: Colour,
}

impl Style {
    pub const fn plain(size: f32) -> Self {
        Self { size, is_bold: false, colour: INK }
    }

    pub const fn bold(size: f32) -> Self {
        Self { is_bold: true, ..Self::plain(size) }
    }

    pub const fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub const fn leading(self) -> f32 {
        self.size * 1.35
    }
}

pub struct Pages {
    pub fonts: [Font; 2],
    pub contents: Vec<Content>,
    /// The page being written, and the height on it down to which it is used.
    pub page: usize,
    pub y: f32,
}

impl Pages {
    pub fn new() -> Self {
        Self { fonts: [Font::regular(), Font::bold()], contents: vec![Content::new()], page: 0, y: TOP }
    }

    pub fn turn(&mut self) {
        (self.page, self.y) = (self.contents.len(), TOP);
        self.contents.push(Content::new());
    }

    pub fn room(&self) -> f32 {
        self.y - BOTTOM
    }

    /// Turns the page unless `height` fits on this one, and says whether it did.
    pub fn make_room(&mut self, height: f32) -> bool {
        let is_full = height > self.room();
        if is_full {
            self.turn();
        }
        is_full
    }

    pub fn width(&mut self, text: &str, style: Style) -> f32 {
        self.fonts[usize::from(style.is_bold)].width(text, style.size)
    }

    /// Breaks at spaces, and inside a word only if it is wider than `room`. An accent is joined to its letter.
    pub fn wrapped(&mut self, text: &str, room: f32, style: Style) -> Vec<String> {
        let (mut lines, space) = (Vec::new(), self.width(" ", style));
        for paragraph in text.nfc().collect::<String>().lines() {
            let (mut line, mut used) = (String::new(), 0.0);
            for word in paragraph.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty()) {
                let is_long = self.width(word, style) > room;
                for (at, piece) in word.split_inclusive(|_| is_long).enumerate() {
                    let (width, is_spaced) = (self.width(piece, style), at == 0 && !line.is_empty());
                    used += width + if is_spaced { space } else { 0.0 };
                    if used > room && !line.is_empty() {
                        lines.push(std::mem::take(&mut line));
                        used = width;
                    } else if is_spaced {
                        line.push(' ');
                    }
                    line += piece;
                }
            }
            lines.push(line);
        }
        lines
    }

    /// Sets one line, with its top at `y`.
    pub fn put(&mut self, (x, y): (f32, f32), text: &str, style: Style) {
        let (font, [red, green, blue]) = (usize::from(style.is_bold), style.colour);
        self.contents[self.page]
            .set_fill_rgb(red, green, blue)
            .begin_text()
            .set_font(FONTS[font], style.size)
            .next_line(x, y - style.size)
            .show(Str(&self.fonts[font].encoded(text)))
            .end_text();
    }

    pub fn put_before(&mut self, (right, y): (f32, f32), text: &str, style: Style) {
        let left = right - self.width(text, style);
        self.put((left, y), text, style);
    }

    pub fn paragraph(&mut self, text: &str, width: f32, style: Style) {
        for line in self.wrapped(text, width, style) {
            self.make_room(style.leading());
            self.put((MARGIN, self.y), &line, style);
            self.y -= style.leading();
        }
        self.y -= 6.0;
    }

    /// Fills a bar from the left margin, below what is used.
    pub fn bar(&mut self, width: f32, height: f32, [red, green, blue]: Colour) {
        let page = self.contents[self.page].set_fill_rgb(red, green, blue);
        page.rect(MARGIN, self.y - height, width, height).fill_nonzero();
    }
}
