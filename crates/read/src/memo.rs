//! Memos and contracts: prose with a writer and a date.

use books::{Date, Note, Part, Problem, Text};

use crate::job::Job;
use crate::value::date;

/// How far down a document its writer and date are looked for.
const HEAD_LINES: usize = 15;

/// Whether the file is asked for as prose or, where no part is asked for, is named as such.
pub fn is_wanted(job: &Job) -> bool {
    part(job).is_some()
}

fn part(job: &Job) -> Option<Part> {
    let name = job.request.name;
    let prose = [Part::Memos, Part::Contracts].into_iter();
    match job.request.part {
        Some(asked) => prose.clone().find(|part| *part == asked),
        None => {
            let in_folder = prose.clone().find(|part| name.rsplit(['/', '\\']).nth(1) == Some(part.name()));
            in_folder.or(name.ends_with(".md").then_some(Part::Memos))
        }
    }
}

pub fn read(text: &str, job: &mut Job) -> Result<(), Problem> {
    let part = part(job).unwrap_or(Part::Memos);
    job.holds(part, "text")?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let head: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).take(HEAD_LINES).collect();
    let writer = labelled(&head, &["from", "author", "by", "written by", "prepared by"]).unwrap_or_default();
    job.records.notes.push(Note {
        id: job.request.name.into(),
        part,
        date: written_on(&head, job),
        author: writer.split([',', '(', '<', '|']).next().unwrap_or_default().trim().into(),
        thread: Text::default(),
        origin: job.origin(1),
        text: text.clone(),
    });
    Ok(())
}

/// What follows the first of these labels, as in `**From:** Ann Lee`.
fn labelled<'a>(head: &[&'a str], labels: &[&str]) -> Option<&'a str> {
    let bare = |text: &'a str| text.trim_matches(|c: char| c.is_whitespace() || "*_#>-\"".contains(c));
    let mut pairs = head.iter().filter_map(|line| line.split_once(':'));
    let (_, value) = pairs.find(|(label, _)| labels.iter().any(|known| bare(label).eq_ignore_ascii_case(known)))?;
    Some(bare(value))
}

/// The stated date, else the day or the end of the month in the file's name or in its title.
fn written_on(head: &[&str], job: &Job) -> Option<Date> {
    let stated = labelled(head, &["date", "dated"]).and_then(date::written);
    let named = || [date::file_stem(job.request.name), head.first().unwrap_or(&"")].into_iter();
    stated
        .and_then(|written| written.settled(job.request.layout.dates))
        .or_else(|| named().find_map(|text| date::all_in(text).find_map(|written| written.settled(None))))
        .or_else(|| named().find_map(date::month_in).map(|month| month.last_day()))
}
