//! Measures a PDF's compressed streams before the library, which has no limit of its own, unpacks them.

use std::io::Read;

use hayro_interpret::hayro_syntax::object::{Array, Name, Object, Stream};
use hayro_interpret::hayro_syntax::reader::{Reader, ReaderContext, ReaderExt};
use hayro_interpret::hayro_syntax::{Filter, Pdf};

pub const MAX_UNPACKED_BYTES: usize = 256 << 20;

/// A stored deflate block of 32 kB. The library lets a stream refer to that many zeros before its start.
const ZEROS_HEADER: [u8; 5] = [0, 0x00, 0x80, 0xff, 0x7f];
const ZEROS: usize = 1 << 15;

/// How many more bytes the streams may unpack to. Each method gives `None` once they pass that.
pub struct Room(pub usize);

impl Room {
    /// The streams that hold other objects or their index, which are unpacked as the file is opened.
    pub fn for_opening(&mut self, bytes: &[u8]) -> Option<()> {
        let mut reader = Reader::new(bytes);
        while let Some(found) = bytes.get(reader.offset()..).and_then(|rest| memchr::memmem::find(rest, b"obj")) {
            reader.jump(reader.offset() + found + b"obj".len());
            reader.skip_white_spaces_and_comments();
            let stream = reader.read_indirect::<Stream>(&ReaderContext::dummy());
            if let Some(stream) = stream.filter(|it| ["First", "W"].iter().any(|key| it.dict().contains_key(key))) {
                self.take(&stream)?;
            }
        }
        Some(())
    }

    /// Every stream but pictures, which are never unpacked. Content counts again for each page that shares it.
    pub fn for_reading(&mut self, pdf: &Pdf) -> Option<()> {
        let mut counted = rustc_hash::FxHashSet::default();
        for page in pdf.pages().iter().map(|page| page.raw()) {
            let parts = page.get::<Array>("Contents").unwrap_or_default();
            for stream in page.get::<Stream>("Contents").into_iter().chain(parts.filter_iter()) {
                self.take(&stream)?;
                counted.insert(stream.obj_id());
            }
        }
        let is_picture = |it: &Stream| it.dict().get::<Name>("Subtype").is_some_and(|kind| kind.as_ref() == b"Image");
        let streams = pdf.objects().into_iter().filter_map(Object::into_stream);
        streams.filter(|it| !is_picture(it) && !counted.contains(&it.obj_id())).try_for_each(|it| self.take(&it))
    }

    fn take(&mut self, stream: &Stream) -> Option<()> {
        let mut data = stream.raw_data().into_owned();
        for filter in stream.filters() {
            data = match filter {
                Filter::FlateDecode => self.inflate(&data),
                Filter::AsciiHexDecode => self.by_library("AHx", 1, &data)?,
                Filter::Ascii85Decode => self.by_library("A85", 4, &data)?,
                Filter::RunLengthDecode => self.by_library("RL", 64, &data)?,
                Filter::LzwDecode => self.by_library("LZW", 2560, &data)?,
                _ => continue,
            };
            self.0.checked_sub(data.len())?;
        }
        self.0 = self.0.checked_sub(data.len())?;
        Some(())
    }

    /// As much as can be read, up to one byte past the room.
    fn inflate(&self, data: &[u8]) -> Vec<u8> {
        let body = match data {
            [method, flags, body @ ..] if method & 15 == 8 && u16::from_be_bytes([*method, *flags]) % 31 == 0 => body,
            raw => raw,
        };
        let primed = ZEROS_HEADER.chain(std::io::repeat(0).take(ZEROS as u64)).chain(body);
        let mut inflated = Vec::new();
        _ = flate2::read::DeflateDecoder::new(primed).take((ZEROS + self.0 + 1) as u64).read_to_end(&mut inflated);
        inflated.drain(..ZEROS.min(inflated.len()));
        inflated
    }

    /// For the rare filters, where the most that the data can grow by must fit.
    fn by_library(&self, filter: &str, growth: usize, data: &[u8]) -> Option<Vec<u8>> {
        self.0.checked_sub(data.len().saturating_mul(growth))?;
        let head = format!("<</Filter/{filter}/Length {}>>stream\n", data.len());
        let alone = [head.as_bytes(), data, b"\nendstream"].concat();
        let stream = Reader::new(&alone).read_indirect::<Stream>(&ReaderContext::dummy());
        Some(stream.and_then(|it| Some(it.decoded().ok()?.into_owned())).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deflated(data: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        flate2::read::ZlibEncoder::new(data, flate2::Compression::fast()).read_to_end(&mut packed).unwrap();
        packed
    }

    #[test]
    fn a_stream_counts_at_its_size_under_every_layer() {
        let once = deflated(&[b' '; 5000]);
        let hex: String = once.iter().map(|byte| format!("{byte:02x}")).collect();
        for (filters, data) in [("/Fl", once.clone()), ("[/Fl/Fl]", deflated(&once)), ("[/AHx/Fl]", hex.into())] {
            let head = format!("1 0 obj <</First 0/Filter{filters}/Length {}>>stream\n", data.len());
            let file = [head.as_bytes(), &data, b"\nendstream endobj"].concat();
            assert_eq!([5000, 4999].map(|room| Room(room).for_opening(&file)), [Some(()), None], "{filters}");
        }
    }
}
