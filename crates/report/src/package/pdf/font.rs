//! DejaVu Sans Condensed, of which the PDF carries just the glyphs that it uses.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Finish, Name, Pdf, Rect, Ref, Str};
use rustc_hash::FxHashMap;
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};
use subsetter::GlyphRemapper;

/// What is drawn for a character that cannot be. The text underneath keeps the character.
pub const STAND_IN: char = '□';

const IDENTITY: SystemInfo = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };
/// A PDF measures glyphs in thousandths of the font's size.
const EM: f32 = 1000.0;

#[derive(Clone, Copy)]
struct Letter {
    character: char,
    glyph: u16,
    width: f32,
}

pub struct Font {
    name: &'static str,
    data: &'static [u8],
    tables: FontRef<'static>,
    /// A letter's place here is its code in the PDF, so characters that share the stand-in are still told apart.
    letters: Vec<Letter>,
    codes: FxHashMap<char, u16>,
    pub used_stand_in: bool,
}

/// Hebrew, Arabic and their neighbours. Set letter by letter from the left, they would read backwards.
fn runs_from_the_right(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Writes `bytes` as a compressed stream.
pub fn stream(pdf: &mut Pdf, id: Ref, bytes: &[u8]) {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    let packed = encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory succeeds");
    pdf.stream(id, &packed).filter(Filter::FlateDecode);
}

impl Font {
    pub fn regular() -> Self {
        Self::new("DejaVuSansCondensed", dejavu::sans_condensed::regular())
    }

    pub fn bold() -> Self {
        Self::new("DejaVuSansCondensed-Bold", dejavu::sans_condensed::bold())
    }

    fn new(name: &'static str, data: &'static [u8]) -> Self {
        let tables = FontRef::new(data).expect("the built-in font is sound");
        // Code 0 is reserved for a missing glyph.
        let letters = vec![Letter { character: char::REPLACEMENT_CHARACTER, glyph: 0, width: EM / 2.0 }];
        Self { name, data, tables, letters, codes: FxHashMap::default(), used_stand_in: false }
    }

    fn code(&mut self, character: char) -> u16 {
        if let Some(code) = self.codes.get(&character) {
            return *code;
        }
        let Ok(code) = u16::try_from(self.letters.len()) else { return 0 };
        let own = self.tables.charmap().map(character).filter(|_| !runs_from_the_right(character));
        self.used_stand_in |= own.is_none();
        let glyph = own.or_else(|| self.tables.charmap().map(STAND_IN)).unwrap_or_default();
        let width = self.tables.glyph_metrics(Size::new(EM), LocationRef::default()).advance_width(glyph);
        self.letters.push(Letter { character, glyph: glyph.to_u32() as u16, width: width.unwrap_or(0.0).round() });
        self.codes.insert(character, code);
        code
    }

    pub fn width(&mut self, text: &str, size: f32) -> f32 {
        let widths = text.chars().map(|character| {
            let code = self.code(character);
            self.letters[usize::from(code)].width
        });
        widths.sum::<f32>() * size / EM
    }

    pub fn encoded(&mut self, text: &str) -> Vec<u8> {
        text.chars().flat_map(|character| self.code(character).to_be_bytes()).collect()
    }

    /// Writes the font as object `id`, taking further numbers from `next`.
    pub fn embed(&self, pdf: &mut Pdf, id: Ref, next: &mut Ref) -> Result<(), subsetter::Error> {
        let [descendant, descriptor, file, to_glyphs, to_text] = std::array::from_fn(|_| next.bump());
        let (mut kept, mut text) = (GlyphRemapper::new(), UnicodeCmap::new(Name(b"Text"), IDENTITY));
        let glyphs: Vec<u8> = self.letters.iter().flat_map(|it| kept.remap(it.glyph).to_be_bytes()).collect();
        self.letters.iter().zip(0..=u16::MAX).for_each(|(letter, code)| text.pair(code, letter.character));
        let subset = subsetter::subset(self.data, 0, &kept)?;
        // A subset's name starts with six capitals that tell it from other subsets of the font.
        let tag: String = books::sha256(&subset).bytes().take(6).map(|it| char::from(b'A' + it % 26)).collect();
        let name = format!("{tag}+{}", self.name);
        let name = Name(name.as_bytes());

        pdf.type0_font(id)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(descendant)
            .to_unicode(to_text);
        let mut font = pdf.cid_font(descendant);
        font.subtype(CidFontType::Type2).base_font(name).system_info(IDENTITY).font_descriptor(descriptor);
        font.cid_to_gid_map_stream(to_glyphs).widths().consecutive(0, self.letters.iter().map(|it| it.width));
        font.finish();
        let metrics = self.tables.metrics(Size::new(EM), LocationRef::default());
        let bounds = metrics.bounds.unwrap_or_default();
        pdf.font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max))
            .italic_angle(0.0)
            .ascent(metrics.ascent)
            .descent(metrics.descent)
            .cap_height(metrics.cap_height.unwrap_or(metrics.ascent))
            .stem_v(80.0)
            .font_file2(file);
        stream(pdf, file, &subset);
        stream(pdf, to_glyphs, &glyphs);
        stream(pdf, to_text, &text.finish());
        Ok(())
    }
}
