//! Gathers a PDF's glyphs into lines, and each line into the pieces that wide gaps set apart.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::kurbo::{BezPath, Point, Rect};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, TransformExt, interpret_page,
};

/// Gaps, in ems, from which glyphs belong to two words, and to two pieces.
const WORD_GAP: f64 = 0.15;
const PIECE_GAP: f64 = 0.75;
/// Glyphs are drawn on a grid of this many units to the em.
const EM: f64 = 1000.0;
/// How many glyphs and shapes a page, and a file, may draw. Forms that draw each other multiply without end.
const MAX_ON_PAGE: usize = 500_000;
const MAX_IN_FILE: usize = 25_000_000;

#[derive(Clone)]
pub struct Piece {
    pub text: String,
    pub left: f64,
    pub right: f64,
}

pub struct Line {
    pub pieces: Vec<Piece>,
    /// Whether it stands right under the line before it.
    pub follows: bool,
}

impl Line {
    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect::<Vec<_>>().join(" ")
    }
}

struct Mark {
    piece: Piece,
    baseline: f64,
    size: f64,
}

/// `None` where the file draws too much.
pub fn lines(pdf: &Pdf) -> Option<Vec<Line>> {
    let (cache, mut lines, mut left) = (InterpreterCache::new(), Vec::new(), MAX_IN_FILE);
    for page in pdf.pages().iter() {
        let (width, height) = page.render_dimensions();
        let area = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut context = Context::new(
            page.initial_transform(true).to_kurbo(),
            area,
            &cache,
            pdf.xref(),
            InterpreterSettings::default(),
        );
        let mut marks = Marks { marks: Vec::new(), drawn: 0, most: left.min(MAX_ON_PAGE) };
        match catch_unwind(AssertUnwindSafe(|| interpret_page(page, &mut context, &mut marks))) {
            Err(_) if marks.drawn > marks.most => return None,
            Err(panic) => resume_unwind(panic),
            Ok(()) => left -= marks.drawn,
        }
        gather(marks.marks, &mut lines);
    }
    Some(lines)
}

fn gather(mut marks: Vec<Mark>, lines: &mut Vec<Line>) {
    marks.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut above = f64::NEG_INFINITY;
    for row in marks.chunk_by_mut(|a, b| b.baseline - a.baseline < a.size * 0.3) {
        row.sort_by(|a, b| a.piece.left.total_cmp(&b.piece.left));
        let (mut pieces, mut spaces, mut last) = (Vec::<Piece>::new(), 0, None::<&Piece>);
        for Mark { piece, size, .. } in row.iter() {
            // Bold is sometimes made by drawing a glyph twice.
            if last.replace(piece).is_some_and(|last| last.text == piece.text && piece.left - last.left < size * 0.1) {
                continue;
            }
            if piece.text.trim().is_empty() {
                spaces += 1;
                continue;
            }
            match pieces.last_mut().filter(|open| spaces < 2 && piece.left - open.right < size * PIECE_GAP) {
                Some(open) => {
                    open.text.extend((spaces > 0 || piece.left - open.right > size * WORD_GAP).then_some(' '));
                    open.text.push_str(&piece.text);
                    open.right = piece.right;
                }
                None => pieces.push(piece.clone()),
            }
            spaces = 0;
        }
        let follows = row[0].baseline - std::mem::replace(&mut above, row[0].baseline) < row[0].size * 2.6;
        lines.extend((!pieces.is_empty()).then_some(Line { pieces, follows }));
    }
}

struct Marks {
    marks: Vec<Mark>,
    drawn: usize,
    most: usize,
}

impl Marks {
    /// Unwinding is the only way to stop the interpreter.
    fn count(&mut self) {
        self.drawn += 1;
        if self.drawn > self.most {
            resume_unwind(Box::new(()));
        }
    }
}

impl<'a> Device<'a> for Marks {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        for glyph in run.glyphs() {
            self.count();
            let text = match glyph.as_unicode() {
                Some(BfString::Char(c)) => c.into(),
                Some(BfString::String(text)) => text,
                None => continue,
            };
            let advance = match &**glyph {
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(drawn) => drawn.advance_width(),
            };
            let at = |x: f64, y: f64| props.transform * glyph.transform() * Point::new(x, y);
            let (start, end) = (at(0.0, 0.0), at(advance.map_or(EM / 2.0, f64::from), 0.0));
            let size = (at(0.0, EM) - start).hypot();
            // Text that runs up a margin is no part of any line.
            if (end.y - start.y).abs() < size * 0.1 {
                self.marks.push(Mark { piece: Piece { text, left: start.x, right: end.x }, baseline: start.y, size });
            }
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.count();
    }
    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.count();
    }
    fn push_clip_path(&mut self, _: &ClipPath) {
        self.count();
    }
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {
        self.count();
    }
    fn pop_transparency_group(&mut self) {}
}
