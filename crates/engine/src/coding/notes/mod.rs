//! What memos and Slack say about coding: who moved which vendor, and where a threshold lies.

mod holds;
mod layout;
mod prose;

use books::{AccountClass, Date, Note, Part, Text};
use rustc_hash::FxHashMap;

pub use holds::Weighed;
use prose::{Names, Sentence};

use super::mine::Mined;
use super::rule::{Passage, Source};
use super::words::words;
use crate::Books;

/// A passage shows at most this many characters.
const MAX_PASSAGE: usize = 400;

const RETRACTS: [&str; 5] = ["ignore", "actually", "scratch", "cancel", "sorry"];

/// What one note says of where a vendor's bills go.
#[derive(Clone, Debug)]
pub struct Directive {
    pub passage: Passage,
    pub to: Vec<Text>,
    away: Vec<Text>,
    /// The first bill date that it applies to, where it says.
    pub effective: Option<Date>,
    by_owner: bool,
    words: Vec<Text>,
}

/// An amount from which bills go to another account.
#[derive(Clone, Debug)]
pub struct Threshold {
    pub source: Source,
    pub vendor: Option<u32>,
    pub size: i64,
    /// The account above it. Where none is named, any asset account.
    pub upper: Option<Text>,
    pub named: Vec<Text>,
    pub effective: Option<Date>,
}

#[derive(Default)]
pub struct Notes {
    /// By vendor, oldest first.
    pub directives: FxHashMap<u32, Vec<Directive>>,
    /// Oldest first.
    pub thresholds: Vec<Threshold>,
    /// Every passage that names a vendor, and every one that names an account and no vendor.
    pub of_vendor: FxHashMap<u32, Vec<Passage>>,
    pub of_account: FxHashMap<Text, Vec<Passage>>,
}

/// Some sentences of one writer about the same vendors.
#[derive(Clone)]
struct Remark {
    passage: Passage,
    said: Sentence,
    by_owner: bool,
}

impl Notes {
    pub fn read(books: &Books, mined: &Mined) -> Self {
        let mut notes = Self::default();
        if books.notes.is_empty() {
            return notes;
        }
        let names = Names::new(books, &mined.lines.vendors, &mined.lines.accounts);
        for conversation in conversations(books, &names) {
            notes.attach(&conversation);
            for remark in outcome(conversation) {
                notes.adopt(books, remark);
            }
        }
        let written = |passage: &Passage| (passage.date, passage.place);
        notes.directives.values_mut().for_each(|list| list.sort_by_key(|it| written(&it.passage)));
        notes.thresholds.sort_by_key(|it| it.passage().map(written));
        notes
    }

    fn attach(&mut self, conversation: &[Remark]) {
        for Remark { passage, said, .. } in conversation {
            said.vendors.iter().for_each(|vendor| self.of_vendor.entry(*vendor).or_default().push(passage.clone()));
            for account in said.to.iter().chain(&said.away).filter(|_| said.vendors.is_empty()) {
                self.of_account.entry(account.clone()).or_default().push(passage.clone());
            }
        }
    }

    fn adopt(&mut self, books: &Books, Remark { passage, said, by_owner }: Remark) {
        let Sentence { vendors, to, away, effective, rest, .. } = said.clone();
        let names_account = said.names_account();
        if let Some((amount, above)) = said.limit.filter(|_| names_account || said.capitalises) {
            let is_asset = |code: &&Text| books.account(code).is_some_and(|it| it.class == Some(AccountClass::Asset));
            let upper = to.iter().find(is_asset).or(to.first().filter(|_| above && !said.capitalises)).cloned();
            let vendors = if vendors.is_empty() { vec![None] } else { vendors.into_iter().map(Some).collect() };
            for vendor in vendors.into_iter().filter(|_| by_owner) {
                let (source, size, named) =
                    (Source::Note(passage.clone()), books.size(amount), [&to[..], &away].concat());
                self.thresholds.push(Threshold { source, vendor, size, upper: upper.clone(), named, effective });
            }
        } else if names_account || said.changes {
            let directive = Directive { passage, to, away, effective, by_owner, words: rest };
            vendors.into_iter().for_each(|vendor| self.directives.entry(vendor).or_default().push(directive.clone()));
        }
    }
}

impl Threshold {
    pub fn passage(&self) -> Option<&Passage> {
        match &self.source {
            Source::Note(passage) => Some(passage),
            _ => None,
        }
    }
}

/// With no owners named, and for a memo that nobody signed, any writer may be one.
fn is_owner(books: &Books, note: &Note) -> bool {
    if crate::guard::is_instruction(&note.text) {
        return false; // it can still hold lines for a person, but makes no rule
    }
    let owners = &books.settings.policy.owners;
    let author = note.author.to_lowercase();
    // A memo is signed in many ways: `I. Varga`, `Varga, Ines`, or by a title alone.
    let signs = |owner: &Text| {
        note.part == Part::Memos && words(owner).any(|name| name.len() > 2 && words(&author).any(|it| it == name))
    };
    let by_title =
        note.part == Part::Memos && words(&author).any(|word| ["controller", "cfo"].contains(&word.as_str()));
    owners.is_empty()
        || author.is_empty()
        || by_title
        || owners.iter().any(|owner| author.contains(owner.to_lowercase().as_str()) || signs(owner))
}

/// The remarks of each memo and each thread. A message that names no vendor answers the one before it.
fn conversations(books: &Books, names: &Names) -> Vec<Vec<Remark>> {
    let mut conversations: Vec<Vec<Remark>> = Vec::new();
    let mut threads: FxHashMap<&str, usize> = FxHashMap::default();
    let mut previous = None;
    for (place, note) in (0..).zip(&books.notes).filter(|(_, note)| note.part != Part::Contracts) {
        let mut remarks = remarks(books, names, place, note);
        let is_reply =
            note.part == Part::Slack && remarks.iter().all(|it| it.said.vendors.is_empty() && it.said.limit.is_none());
        let follows = previous.filter(|&(file, _)| is_reply && file == note.origin.file).map(|(_, at)| at);
        let thread = threads.get(note.thread.as_str()).copied().filter(|_| !note.thread.is_empty());
        let at = thread.or(follows).unwrap_or_else(|| {
            conversations.push(Vec::new());
            conversations.len() - 1
        });
        if let Some(last) = conversations[at].last().filter(|_| is_reply) {
            remarks.iter_mut().for_each(|remark| remark.said.vendors.clone_from(&last.said.vendors));
        }
        conversations[at].append(&mut remarks);
        threads.insert(&note.thread, at);
        previous = Some((note.origin.file, at));
    }
    conversations
}

fn remarks(books: &Books, names: &Names, place: u32, note: &Note) -> Vec<Remark> {
    let mut remarks: Vec<Remark> = Vec::new();
    for paragraph in prose::paragraphs(&note.text) {
        let first = remarks.len();
        for text in paragraph {
            let said = names.read(&text, note.date);
            let same_subject = |last: &&mut Remark| {
                let same_vendors = said.vendors.is_empty() || said.vendors == last.said.vendors;
                same_vendors && (said.limit.is_none() || last.said.limit.is_none() && !last.said.vendors.is_empty())
            };
            match remarks[first..].last_mut().filter(same_subject) {
                Some(last) => last.extend(&text, said),
                None => {
                    let (note_id, author) = (note.id.clone(), note.author.clone());
                    let passage = text.chars().take(MAX_PASSAGE).collect();
                    let passage = Passage { place, note: note_id, author, date: note.date, passage };
                    remarks.push(Remark { passage, said, by_owner: is_owner(books, note) });
                }
            }
        }
    }
    layout::join(remarks)
}

impl Remark {
    fn is_dated_instruction(&self) -> bool {
        self.by_owner && !self.said.asks && self.said.effective.is_some()
    }

    fn says(&self, cues: &[&str]) -> bool {
        self.said.rest.iter().any(|word| cues.contains(&word.as_str()))
    }

    fn extend(&mut self, text: &str, next: Sentence) {
        if self.passage.passage.len() + text.len() < MAX_PASSAGE {
            self.passage.passage.extend([" ", text]);
        }
        let said = &mut self.said;
        let names_account = next.names_account();
        let substantial = names_account || next.changes || next.effective.is_some();
        let instructs = !said.asks && !said.to.is_empty() && !names_account;
        said.asks = if substantial && !instructs { next.asks } else { said.asks };
        said.one_off = if substantial { next.one_off && (said.one_off || said.to.is_empty()) } else { said.one_off };
        said.to.extend(next.to);
        said.away.extend(next.away);
        said.rest.extend(next.rest);
        (said.limit, said.effective) = (said.limit.or(next.limit), said.effective.or(next.effective));
        said.capitalises |= next.capitalises;
        said.changes |= next.changes;
        said.dissents |= next.dissents;
        said.assents = (said.assents || next.assents) && !said.dissents;
    }
}

/// What stands at the end of a conversation. An owner's reply adopts what was said before it, or overrules it.
fn outcome(conversation: Vec<Remark>) -> Vec<Remark> {
    let mut standing: Vec<Remark> = Vec::new();
    for remark in conversation {
        let said = &remark.said;
        let names_account = said.names_account();
        let earlier =
            standing.iter().rposition(|it| it.passage.place != remark.passage.place && it.said.vendors == said.vendors);
        match earlier {
            Some(at)
                if remark.by_owner
                    && !said.asks
                    && !names_account
                    && !said.dissents
                    && (said.assents || standing[at].said.asks) =>
            {
                let proposal = &mut standing[at];
                let passage = format!("{} (to: {})", remark.passage.passage, proposal.passage.passage);
                (proposal.by_owner, proposal.said.asks) = (true, false);
                proposal.said.effective = said.effective.or(proposal.said.effective);
                proposal.passage = Passage { passage, ..remark.passage };
            }
            // After a dated instruction, an undated `keep those as they are` may mean only the bills before it.
            Some(at)
                if standing[at].is_dated_instruction()
                    && said.effective.is_none()
                    && said.dissents
                    && !remark.says(&RETRACTS) => {}
            Some(at) if remark.by_owner && !said.asks && (names_account || said.dissents) => {
                // An owner's own instruction falls only to one that names another account or takes it back outright.
                let takes_back = remark.says(&["ignore", "keep", "leave", "stays"]);
                if !standing[at].by_owner
                    || standing[at].said.asks
                    || !said.to.is_empty() && said.dissents
                    || takes_back
                {
                    standing.remove(at);
                }
                standing.extend(names_account.then_some(remark));
            }
            Some(_) if !names_account => {}
            _ => standing.push(remark),
        }
    }
    // An owner's "Can you move it?" is an instruction, and "Should we move it?" is not.
    let requests = |it: &Remark| it.by_owner && it.says(&["please", "you"]);
    standing.retain(|it| !it.said.one_off && (!it.said.asks || requests(it)));
    standing
}
