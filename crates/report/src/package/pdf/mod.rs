//! The package as a PDF: a cover with the contents, then the sections.

mod font;
mod grid;
mod pages;

use pdf_writer::types::PageMode;
use pdf_writer::{Finish, Pdf, Rect, Ref, TextStr};

use super::Document;
use super::table::{Place, Section, joined};
use font::STAND_IN;
use grid::Grid;
use pages::{FAINT, FONTS, GREY, INK, MARGIN, PAGE, Pages, RED, Style, TOP, WIDTH};

const PROSE: Style = Style::plain(9.0);
const FOOT: Style = Style::plain(7.5).coloured(GREY);
/// Longer lines of prose are hard to read.
const MEASURE: f32 = WIDTH * 0.8;
/// A section with a table starts on a new page if less than this is left.
const LEAST_ROOM: f32 = 200.0;

/// Where a section starts.
struct Start {
    title: &'static str,
    page: usize,
    y: f32,
}

pub fn write(document: &Document) -> Result<Vec<u8>, subsetter::Error> {
    let mut pages = Pages::new();
    pages.turn();
    let printed = document.sections.iter().filter(|it| it.columns.is_empty() || has_table(it));
    let starts: Vec<_> = printed.map(|it| section(&mut pages, it)).collect();
    for page in 1..pages.contents.len() {
        pages.page = page;
        head(&mut pages, &starts);
        foot(&mut pages, document);
    }
    cover(&mut pages, document, &starts);
    file(pages, &document.title(), &starts)
}

fn has_table(section: &Section) -> bool {
    section.columns.iter().any(|(_, place)| matches!(place, Place::Share(_)))
}

fn section(pages: &mut Pages, section: &Section) -> Start {
    pages.make_room(if section.rows.is_empty() { 50.0 } else { LEAST_ROOM });
    let start = Start { title: section.title, page: pages.page, y: pages.y };
    pages.paragraph(section.title, WIDTH, Style::bold(13.0));
    section.paragraphs.iter().for_each(|text| pages.paragraph(text, MEASURE, PROSE));
    Grid::print(pages, section);
    pages.y -= 20.0;
    start
}

fn state_colour(document: &Document) -> [f32; 3] {
    if document.is_draft { RED } else { INK }
}

/// Names the section that goes on from the page before.
fn head(pages: &mut Pages, starts: &[Start]) {
    let at_top = starts.iter().rfind(|it| it.page < pages.page || it.page == pages.page && it.y == TOP);
    if let Some(start) = at_top.filter(|it| it.page < pages.page) {
        pages.put((MARGIN, TOP + 16.0), &format!("{}, continued", start.title), PROSE.coloured(GREY));
    }
}

fn foot(pages: &mut Pages, document: &Document) {
    let (y, number) = (MARGIN - 8.0, format!("Page {} of {}", pages.page + 1, pages.contents.len()));
    let state = Style { is_bold: document.is_draft, ..FOOT.coloured(state_colour(document)) };
    let name = pages.wrapped(&joined([&document.company, &document.subject]), WIDTH * 0.4, FOOT);
    pages.put((MARGIN, y), &name[0], FOOT);
    let signer = pages.wrapped(&document.state, WIDTH * 0.45, state);
    pages.put((MARGIN + WIDTH * 0.44, y), &signer[0], state);
    pages.put_before((MARGIN + WIDTH, y), &number, FOOT);
}

fn cover(pages: &mut Pages, document: &Document, starts: &[Start]) {
    let (half, right) = (WIDTH * 0.5, MARGIN + WIDTH);
    (pages.page, pages.y) = (0, TOP - 60.0);
    pages.put((right - half * 0.8, pages.y), "Contents", Style::bold(13.0));
    for (start, line) in starts.iter().zip(2_u8..) {
        let y = pages.y - f32::from(line) * 17.0;
        pages.put((right - half * 0.8, y), start.title, Style::plain(10.0));
        pages.put_before((right, y), &(start.page + 1).to_string(), Style::plain(10.0));
    }
    pages.paragraph(&document.company, half, Style::bold(if document.company.len() > 80 { 12.0 } else { 24.0 }));
    pages.paragraph(&document.subject, half, Style::plain(18.0));
    pages.y -= 6.0;
    pages.bar(half, 0.8, FAINT);
    pages.y -= 14.0;
    pages.paragraph(&document.state, half, Style::bold(12.0).coloured(state_colour(document)));
    if pages.fonts.iter().any(|font| font.used_stand_in) {
        let rule = "stands for a character that cannot be printed here. Searching and copying find the real one, and the workbook shows it.";
        pages.put((MARGIN, MARGIN - 8.0), &format!("{STAND_IN} {rule}"), FOOT);
    }
}

fn file(pages: Pages, title: &str, starts: &[Start]) -> Result<Vec<u8>, subsetter::Error> {
    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    let [catalog, tree, info, outline, regular, bold] = std::array::from_fn(|_| next.bump());
    let ids: Vec<Ref> = pages.contents.iter().map(|_| next.bump()).collect();
    let marks: Vec<Ref> = starts.iter().map(|_| next.bump()).collect();
    pdf.catalog(catalog).pages(tree).outlines(outline).page_mode(PageMode::UseOutlines).lang(TextStr("en"));
    pdf.document_info(info).title(TextStr(title)).producer(TextStr("tieout"));
    pdf.pages(tree).kids(ids.iter().copied()).count(ids.len() as i32);
    pdf.outline(outline).first(marks[0]).last(marks[marks.len() - 1]).count(marks.len() as i32);
    for (at, start) in starts.iter().enumerate() {
        let mut mark = pdf.outline_item(marks[at]);
        mark.title(TextStr(start.title)).parent(outline).dest().page(ids[start.page]).xyz(0.0, start.y + 10.0, None);
        marks[..at].last().map(|before| mark.prev(*before));
        marks.get(at + 1).map(|after| mark.next(*after));
    }
    pages.fonts.iter().zip([regular, bold]).try_for_each(|(font, id)| font.embed(&mut pdf, id, &mut next))?;
    for (content, id) in pages.contents.into_iter().zip(ids) {
        let (stream, mut page) = (next.bump(), pdf.page(id));
        page.media_box(Rect::new(0.0, 0.0, PAGE.0, PAGE.1)).parent(tree).contents(stream);
        page.resources().fonts().pairs(FONTS.into_iter().zip([regular, bold]));
        page.finish();
        font::stream(&mut pdf, stream, &content.finish());
    }
    Ok(pdf.finish())
}
