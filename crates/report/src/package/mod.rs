//! The close package's documents. One list of sections makes the PDF and the workbook.

mod cash_lines;
mod figures;
mod pdf;
mod sections;
mod stated;
mod table;
mod workbook;

use books::event::Logged;
use engine::Close;

pub use cash_lines::Accounted;
pub use figures::Figures;
pub use stated::Stated;
use table::Section;

/// Who signed the month, as the cover says it.
pub struct Signer<'a> {
    pub name: &'a str,
    pub at: &'a str,
    pub note: &'a str,
    pub key: &'a str,
}

struct Document {
    company: String,
    /// `Close of March 2026`.
    subject: String,
    /// That it is a draft, or who signed it.
    state: String,
    is_draft: bool,
    sections: Vec<Section>,
}

impl Document {
    fn title(&self) -> String {
        table::joined([&self.company, &self.subject, &self.state])
    }
}

/// The PDF, the workbook and the files of data, each with its name. With no signer they are marked as drafts.
pub fn documents(
    close: &Close,
    log: &[Logged],
    signer: Option<&Signer>,
) -> Result<Vec<(&'static str, Vec<u8>)>, String> {
    let figures = Figures::of(close);
    let for_people = || {
        let document = Document {
            company: table::shortened(&close.context.books.settings.company),
            subject: format!("Close of {}", close.context.period.first_day().strftime("%B %Y")),
            state: signer
                .map_or("DRAFT, not signed off".into(), |it| format!("Signed off by {} on {:.10}", it.name, it.at)),
            is_draft: signer.is_none(),
            sections: sections::all(close, &figures, log, signer),
        };
        rayon::join(|| pdf::write(&document), || workbook::write(&document, workbook::MOST_ROWS))
    };
    let for_programs = || (close.json(), cash_lines::csv(close));
    let ((pdf, workbook), (result, lines)) = rayon::join(for_people, for_programs);
    Ok(vec![
        ("close.pdf", pdf.map_err(|error| error.to_string())?),
        ("close.xlsx", workbook.map_err(|error| error.to_string())?),
        (cash_lines::FILE, lines.map_err(|error| error.to_string())?),
        (Stated::FILE, result),
        (Figures::FILE, serde_json::to_vec_pretty(&figures).map_err(|error| error.to_string())?),
    ])
}
