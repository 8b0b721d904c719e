//! The month at a glance, and what it rests on.

use books::event::{Event, Logged};
use engine::Close;

use super::{moment, words};
use crate::package::table::Place::Share;
use crate::package::table::{Section, row};
use crate::package::{Signer, cash_lines};

pub fn narrative(close: &Close, signer: Option<&Signer>) -> Section {
    let (books, mut paragraphs) = (close.context.books, close.told());
    paragraphs.extend(close.notices.iter().cloned());
    match signer {
        Some(Signer { name, at, note, key }) => {
            let note = if note.trim().is_empty() { ".".into() } else { format!(", with this note: {note}") };
            paragraphs.push(format!("{name} signed this month off at {}{note}", moment(at)));
            paragraphs.push(format!("The Ed25519 public key of the signature is {key}."));
        }
        None => paragraphs.push("This is a draft: nobody has signed these figures off.".into()),
    }
    if books.currency() != books::Currency::UNSTATED {
        paragraphs.push(format!("Amounts are in {} unless another currency is named.", books.currency()));
    }
    paragraphs.push(format!(
        "{} ticks off each of the month's bank and cash lines. An auditor can check every file, prove the matches and \
         run the close again with the command “tieout verify” on this package's folder.",
        cash_lines::FILE
    ));
    Section { title: "Summary", paragraphs, columns: &[], rows: Vec::new() }
}

pub fn checklist(close: &Close) -> Section {
    let steps = close.checklist().steps.into_iter();
    let rows = steps.map(|it| row![it.title, it.owner.as_ref(), words(&it.state.to_string()), it.blockers.join("\n")]);
    let columns = &[("Step", Share(28)), ("Owner", Share(16)), ("State", Share(12)), ("Blockers", Share(44))];
    Section::new("Checklist", "A month cannot be signed off while a step is blocked.", columns, rows)
}

pub fn not_checked(close: &Close) -> Section {
    let mut paragraphs = close.checklist().not_checked;
    paragraphs.push(match paragraphs.is_empty() {
        true => "Every control ran. Nothing outside the source files was checked.".into(),
        false => "None of this counts as passed. Nothing outside the source files was checked.".into(),
    });
    Section { title: "Not checked", paragraphs, columns: &[], rows: Vec::new() }
}

pub fn sources(log: &[Logged]) -> Section {
    let files =
        log.iter().rev().find_map(|it| if let Event::FilesRead { files } = &it.event { Some(files) } else { None });
    let rows = files.into_iter().flatten().map(|file| row![&file.path, &file.sha256]);
    let intro = "The close was made from these files alone. The package holds them under sources/.";
    Section::new("Source files", intro, &[("File", Share(52)), ("SHA-256", Share(48))], rows)
}
