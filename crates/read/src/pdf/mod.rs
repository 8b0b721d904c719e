//! PDF: an invoice that carries its XML, a statement that has text, or a memo.

mod bounds;
mod statement;
mod text;

use books::{Part, Problem};
use hayro_interpret::hayro_syntax::object::{Dict, Object, Stream};
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use self::bounds::{MAX_UNPACKED_BYTES, Room};
use crate::job::Job;
use crate::{decode, markup, memo};

const MAX_BYTES: usize = 100 << 20;
const MAX_PAGES: usize = 5000;

pub fn is_pdf(bytes: &[u8]) -> bool {
    memchr::memmem::find(&bytes[..bytes.len().min(16)], b"%PDF-").is_some()
}

pub fn read(bytes: &[u8], job: &mut Job) -> Result<(), Problem> {
    let shorter = "export a shorter period into each file";
    if bytes.len() > MAX_BYTES {
        return Err(job.problem(format!("the PDF is larger than {} MB", MAX_BYTES >> 20), shorter));
    }
    let too_large = || job.problem(format!("the PDF unpacks to more than {} MB", MAX_UNPACKED_BYTES >> 20), shorter);
    Room(MAX_UNPACKED_BYTES).for_opening(bytes).ok_or_else(too_large)?;
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => job.problem("the PDF is locked with a password", "save a copy without one"),
        LoadPdfError::Invalid => job.problem("the PDF is damaged", "download it again"),
    })?;
    if pdf.pages().len() > MAX_PAGES {
        return Err(job.problem(format!("the PDF has more than {MAX_PAGES} pages"), shorter));
    }
    Room(MAX_UNPACKED_BYTES).for_reading(&pdf).ok_or_else(too_large)?;
    let is_prose = memo::is_wanted(job);
    if let Some(xml) = embedded_invoice(&pdf).filter(|_| !is_prose) {
        crate::read_xml(&xml, job)?;
        job.method.format.push_str(" inside a PDF");
        return Ok(());
    }
    if job.request.part == Some(Part::Bills) {
        let remedy = "ask the vendor for a Factur-X, ZUGFeRD or UBL invoice, or enter the bill in a table";
        return Err(job.problem("the PDF carries no electronic invoice", remedy));
    }
    let lines = text::lines(&pdf).ok_or_else(|| job.problem("the PDF draws more than tieout reads", shorter))?;
    if lines.is_empty() {
        let remedy = "download the original from the bank, or the same statement as CSV, OFX, MT940 or camt";
        return Err(
            job.problem("the PDF has no text: it is probably a scan, and tieout does not read pictures", remedy)
        );
    }
    if is_prose {
        return memo::read(&lines.iter().map(|line| line.text() + "\n").collect::<String>(), job);
    }
    statement::read(&lines, job)
}

fn embedded_invoice(pdf: &Pdf) -> Option<String> {
    let files = pdf.objects().into_iter().filter_map(|object| match object {
        Object::Dict(dict) => dict.get::<Dict>("EF").and_then(|files| files.get::<Stream>("F").or(files.get("UF"))),
        Object::Stream(stream) => {
            let kind = stream.dict().get::<hayro_interpret::hayro_syntax::object::Name>("Type");
            kind.is_some_and(|kind| kind.as_ref() == b"EmbeddedFile").then_some(stream)
        }
        _ => None,
    });
    let mut texts = files.filter_map(|file| Some(decode(&file.decoded_data().ok()?).into_owned()));
    texts.find(|text| markup::tags(text).next().is_some_and(|root| crate::invoice::is_root(root.name)))
}
