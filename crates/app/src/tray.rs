//! Uploads that the books cannot take yet. They wait beside the log, until a ledger or a layout makes them usable.

use std::collections::BTreeMap;

use books::event::{Event, SourceFile};
use books::settings::Layout;
use books::{Part, Problem, Role, Settings, sha256};
use rayon::prelude::*;
use serde::Serialize;
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

use crate::error::refuse;
use crate::folder::{self, File, Parts, SETTINGS, glob};
use crate::{Company, Error, Result, upload};

const WAITING: &str = "waiting/";
const MOST_WAITING: usize = 200;

/// A file, and how it reads under the settings.
#[derive(Serialize)]
pub struct Surveyed {
    pub path: String,
    pub part: Part,
    /// It is not in the books yet.
    pub waiting: bool,
    pub reading: Option<read::Summary>,
    pub problems: Vec<Problem>,
    pub layout: Layout,
}

impl Company {
    /// Adds a file to the books, or leaves it waiting. With no `part`, its name or else its content tells.
    /// Gives its path. A different file with that path is only replaced when `replace` says so.
    pub fn offer(&mut self, person: &str, mut file: File, part: Option<Part>, replace: bool) -> Result<String> {
        self.permit(person, Role::Preparer)?;
        upload::admit(&file)?;
        let part = part.or(Parts::named(&file.path)).map_or_else(|| part_by_content(&file, &self.settings()?), Ok)?;
        let files = self.offered()?;
        if let Some(same) = files.iter().find(|it| it.bytes == file.bytes && Parts::named(&it.path) == Some(part)) {
            return Ok(same.path.clone());
        }
        // A list such as `vendors.csv` stays where it is, so that its next export replaces it.
        if Parts::named(&file.path) != Some(part) || files.iter().all(|it| it.path != file.path) {
            file.path = format!("{}/{}", part.name(), file.path.rsplit('/').next().unwrap_or_default());
        }
        if !replace && files.iter().any(|it| it.path == file.path) {
            return Err(Error::Taken(file.path));
        }
        if self.waiting()?.len() >= MOST_WAITING {
            refuse!("{MOST_WAITING} files are waiting. Add the ledger, or settle or remove some");
        }
        self.secrets().put(&place(&file.path), &file.bytes)?;
        self.credit(person, Event::FileAdded(SourceFile { path: file.path.clone(), sha256: sha256(&file.bytes) }))?;
        self.empty_tray().map(|_| file.path)
    }

    /// Takes a file out of the tray, or else out of the books.
    pub fn withdraw_file(&mut self, person: &str, path: &str) -> Result<()> {
        self.permit(person, Role::Preparer)?;
        if !self.secrets().delete(&place(path))? {
            if path == SETTINGS || self.present()?.iter().all(|file| file.path != path) {
                refuse!("{path} is not one of the company's exports");
            }
            self.add_files(&[], &[path.to_owned()])?;
        }
        self.credit(person, Event::FileRemoved { path: path.into() })?;
        self.empty_tray().map(drop)
    }

    /// Moves into the books what they accept, and says what is wrong with the rest.
    pub fn empty_tray(&mut self) -> Result<Vec<Problem>> {
        let (mut ready, mut problems) = (self.waiting()?, Vec::new());
        while !ready.is_empty() {
            match self.add_files(&ready, &[]) {
                Ok(()) => break,
                Err(Error::Input(found)) => {
                    let blamed = ready.extract_if(.., |file| found.iter().any(|it| it.file == file.path)).count();
                    ready.retain(|_| blamed > 0);
                    problems.extend(found);
                }
                Err(other) => return Err(other),
            }
        }
        for file in ready {
            self.secrets().delete(&place(&file.path))?;
        }
        Ok(problems)
    }

    /// The text of `tieout.toml` as it was last given.
    pub fn settings_text(&self) -> Result<String> {
        let bytes = match (self.secrets().get(&place(SETTINGS))?, &self.folder) {
            (Some(waiting), _) => Some(waiting),
            (None, Some(folder)) => {
                let path = folder.join(SETTINGS);
                path.exists().then(|| File::read(&path, SETTINGS.into())).transpose()?.map(|file| file.bytes)
            }
            (None, None) => {
                self.files().iter().find(|it| it.path == SETTINGS).map(|it| self.blob(&it.sha256)).transpose()?
            }
        };
        Ok(read::decode(&bytes.unwrap_or_default()).into_owned())
    }

    /// The settings, even where there are no books to read yet.
    pub fn settings(&self) -> Result<Settings> {
        Ok(read::settings(SETTINGS, self.settings_text()?.as_bytes())?)
    }

    /// Settings hold the limits on approvals, so only an admin may rewrite them. `seen` is the SHA-256 of the text
    /// that was edited.
    pub fn change_settings(&mut self, person: &str, text: &str, seen: &str) -> Result<()> {
        self.permit(person, Role::Admin)?;
        if sha256(self.settings_text()?.as_bytes()) != seen {
            return Err(Error::Stale(SETTINGS.into()));
        }
        self.save_settings(person, text)
    }

    /// States how to read one file, in place of what was stated for it before.
    pub fn lay_out(&mut self, person: &str, path: &str, layout: &Layout) -> Result<()> {
        self.permit(person, Role::Preparer)?;
        let Ok(mut settings) = self.settings_text()?.parse::<DocumentMut>() else {
            refuse!("correct {SETTINGS} first")
        };
        let files = globset::escape(path);
        let others = settings.remove("layout").map_or(Ok(ArrayOfTables::new()), Item::into_array_of_tables);
        let others = others.unwrap_or_default().into_iter();
        let others = others.filter(|it| it.get("files").and_then(Item::as_str) != Some(&files));
        // The first layout that matches a file is used, and tables that have no position keep the order given.
        let layouts = [layout_table(&files, layout)].into_iter().chain(others).map(|mut table| {
            table.set_position(None);
            table
        });
        settings.insert("layout", Item::ArrayOfTables(layouts.collect()));
        self.save_settings(person, &settings.to_string())
    }

    /// Every file, those that wait included, in order of path; and why any wait.
    pub fn survey(&mut self) -> Result<(Vec<Surveyed>, Vec<Problem>)> {
        let (refusals, waiting) = (self.empty_tray()?, self.waiting()?);
        let (settings, files) = (self.settings()?, self.offered()?);
        let parts = Parts::new(&settings)?;
        let survey = |file: &File| {
            let part = parts.of(&file.path)?;
            let stated = settings.layout.iter().find(|it| glob(&it.files).is_ok_and(|glob| glob.is_match(&file.path)));
            let (layout, currency) = (stated.cloned().unwrap_or_default(), parts.currency(&settings, &file.path, part));
            let request = read::Request { name: &file.path, file: 0, part: Some(part), currency, layout: &layout };
            // A Slack export only reads as a whole.
            let read = (part != Part::Slack).then(|| read::read(&file.bytes, &request));
            let reading = read.as_ref().and_then(|read| read.as_ref().ok()).map(read::Reading::summary);
            let mut problems: Vec<_> = refusals.iter().filter(|it| it.file == file.path).cloned().collect();
            if problems.is_empty() {
                problems =
                    reading.as_ref().map(|it| it.problems.clone()).or(read.and_then(|it| it.err())).unwrap_or_default();
            }
            let waiting = waiting.iter().any(|it| it.path == file.path);
            Some(Surveyed { path: file.path.clone(), part, waiting, reading, problems, layout })
        };
        Ok((files.par_iter().filter_map(survey).collect(), refusals))
    }

    /// Stays the same until [`Company::survey`] would say something else, and is quick to get.
    pub fn survey_stamp(&self) -> Result<String> {
        let mut stamp = format!("{:?}", self.files());
        stamp.extend(self.waiting()?.iter().map(|file| file.path.clone() + &sha256(&file.bytes)));
        if let Some(folder) = &self.folder {
            let changed =
                |path: &str| std::fs::metadata(folder.join(path)).map(|it| (it.len(), it.modified().ok())).ok();
            stamp.extend(folder::list(folder)?.iter().map(|path| format!("{path}{:?}", changed(path))));
        }
        Ok(stamp)
    }

    fn save_settings(&mut self, person: &str, text: &str) -> Result<()> {
        Parts::new(&read::settings(SETTINGS, text.as_bytes())?)?;
        let before = self.secrets().get(&place(SETTINGS))?;
        self.secrets().put(&place(SETTINGS), text.as_bytes())?;
        let wrong: Vec<_> = self.empty_tray()?.into_iter().filter(|problem| problem.file == SETTINGS).collect();
        if wrong.is_empty() {
            return self.credit(
                person,
                Event::FileAdded(SourceFile { path: SETTINGS.into(), sha256: sha256(text.as_bytes()) }),
            );
        }
        match before {
            Some(before) => self.secrets().put(&place(SETTINGS), &before)?,
            None => drop(self.secrets().delete(&place(SETTINGS))?),
        }
        Err(wrong.into())
    }

    /// Says in the log whose doing a change of files was.
    fn credit(&mut self, person: &str, event: Event) -> Result<()> {
        self.write(&[], |company| Ok((vec![(company.permit(person, Role::Preparer)?, event.clone())], ())))
    }

    fn waiting(&self) -> Result<Vec<File>> {
        let file = |(name, bytes): (String, _)| File { path: name[WAITING.len()..].to_owned(), bytes };
        Ok(self.secrets().list(WAITING)?.into_iter().map(file).collect())
    }

    /// The files as they would be with the tray emptied.
    fn offered(&self) -> Result<Vec<File>> {
        let by_path = self.present()?.into_iter().chain(self.waiting()?).map(|file| (file.path.clone(), file));
        Ok(by_path.collect::<BTreeMap<_, _>>().into_values().collect())
    }
}

/// The name under which a waiting file is kept.
fn place(path: &str) -> String {
    format!("{WAITING}{path}")
}

fn part_by_content(file: &File, settings: &Settings) -> Result<Part> {
    if Parts::new(settings)?.of(&file.path).is_some() {
        return Ok(Part::Bank);
    }
    let read_with = |dates| {
        let layout = Layout { dates, ..Layout::default() };
        read::read(
            &file.bytes,
            &read::Request { name: &file.path, file: 0, part: None, currency: settings.currency, layout: &layout },
        )
    };
    // Dates that can be read two ways still show what the file is.
    match read_with(None).or_else(|_| read_with(Some(books::settings::DateOrder::Dmy))) {
        Ok(reading) => Ok(reading.part),
        Err(_) => {
            refuse!("it is not clear what {} holds. Say which part of the books it is, and add it again", file.path)
        }
    }
}

fn layout_table(files: &str, layout: &Layout) -> Table {
    let mut table = Table::from_iter([("files", value(files))]);
    let stated = serde_json::to_value(layout).unwrap_or_default();
    let texts = stated.as_object().into_iter().flatten().filter(|(key, _)| *key != "files");
    table.extend(texts.filter_map(|(key, it)| Some((key, value(it.as_str()?)))));
    if !layout.columns.is_empty() {
        let columns = layout.columns.iter().map(|(field, heading)| (field.as_str(), heading.as_str()));
        table.insert("columns", value(InlineTable::from_iter(columns)));
    }
    table
}
