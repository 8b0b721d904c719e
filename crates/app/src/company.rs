//! One company: its log, the books that the log points to, and the only way to add to it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use books::event::{Closed, ENGINE, Event, Logged, SourceFile};
use books::{Part, Period, Text};
use engine::coding::KeptPolicy;
use engine::{Analysis, Books, Close, Context, Decisions, Status};
use rayon::prelude::*;
use store::{Blob, Break, Draft, Secrets, Store};

use crate::error::refuse;
use crate::folder::{File, Parts};
use crate::intake::{Intake, list, pack};
use crate::{Result, Site, load};

/// How often a write starts again after another writer got in first.
pub(crate) const MOST_RETRIES: usize = 50;

/// Told the name of each stage as it begins.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);

pub struct Company {
    pub(crate) store: Store,
    pub(crate) key: String,
    /// Where its files are kept besides the store, if anywhere.
    pub(crate) folder: Option<PathBuf>,
    log: Vec<Logged>,
    pub(crate) last_hash: String,
    decisions: Decisions,
    /// The books, and the files that they were read from.
    books: Option<(Vec<SourceFile>, Books)>,
    analyses: BTreeMap<Period, Analysis>,
    policy: Option<KeptPolicy>,
}

impl Company {
    /// Opens a folder that has been closed before, in its own store.
    pub fn open(folder: &Path) -> Result<Self> {
        Site::default().at(folder)?.open()
    }

    /// Opens a folder in its own store, and takes in the files that it holds now.
    pub fn import(folder: &Path, progress: Progress) -> Result<Self> {
        Site::default().at(folder)?.import(progress)
    }

    pub fn in_store(store: Store, key: String) -> Result<Self> {
        let (log, last_hash, decisions, analyses, policy) = Default::default();
        let mut company = Self { store, key, folder: None, log, last_hash, decisions, books: None, analyses, policy };
        company.refresh()?;
        Ok(company)
    }

    /// The company's own secrets, such as its ERP tokens. They move with it, and are in no log, backup or package.
    pub fn secrets(&self) -> Secrets {
        self.store.secrets(&self.key)
    }

    /// Makes `files` the company's files.
    pub fn take_in(&mut self, files: &[File]) -> Result<()> {
        self.take_in_over(None, files)
    }

    /// With a `base`, the store says `Overtaken` if those are no longer the company's files.
    pub(crate) fn take_in_over(&mut self, base: Option<&[SourceFile]>, files: &[File]) -> Result<()> {
        let listed = list(files);
        if self.books.as_ref().is_some_and(|(from, _)| *from == listed) && self.files() == listed {
            return Ok(());
        }
        let stored = self.manifests().flatten().map(|file| file.sha256.as_str()).collect();
        let former = self.stored(&self.former_vendor_lists(&listed))?;
        let (books, blobs) = rayon::join(|| load::company(&former, files), || pack(&listed, files, &stored));
        self.admit(base, Intake { books: books?.0, blobs: blobs?, listed })
    }

    pub(crate) fn admit(&mut self, base: Option<&[SourceFile]>, Intake { listed, books, blobs }: Intake) -> Result<()> {
        self.write(&blobs, |company| {
            if base.is_some_and(|base| base != company.files()) {
                return Err(store::Error::Overtaken.into());
            }
            if company.files() == listed {
                return Ok((Vec::new(), ()));
            }
            let events = [Some(Event::FilesRead { files: listed.clone() }), company.effect_on_sign_offs(&books)?];
            Ok((events.into_iter().flatten().map(|event| (ENGINE.into(), event)).collect(), ()))
        })?;
        self.set_books(listed, books);
        Ok(())
    }

    /// Runs the close for `period` on the stored files, and logs it with whatever it resolved by itself.
    pub fn close(&mut self, period: Period, progress: Progress) -> Result<Close<'_>> {
        progress("Matching and checking");
        self.write(&[], |company| {
            let close = company.result(period)?;
            let mut events = resolutions(&close);
            let Context { books, decisions, .. } = close.context;
            events.extend(engine::coding::own_codings(books, &decisions.coding, &close.analysis.codings));
            let (matches, to_review) = (close.matches().len(), close.with_status(Status::Review).count());
            events.push(Event::Closed(Closed {
                period,
                version: env!("CARGO_PKG_VERSION").into(),
                matches,
                to_review,
            }));
            Ok((events.into_iter().map(|event| (ENGINE.into(), event)).collect(), ()))
        })?;
        self.result(period)
    }

    /// The close of `period` as it stands. The analysis is reused until files or decisions change what it would say.
    pub fn result(&mut self, period: Period) -> Result<Close<'_>> {
        self.load_books()?;
        let books = &self.books.as_ref().expect("the books were just loaded").1;
        let context = Context { books, decisions: &self.decisions, period };
        let analysis =
            self.analyses.entry(period).and_modify(|it| it.update(context)).or_insert_with(|| engine::analyse(context));
        Ok(Close::new(books, &self.decisions, analysis))
    }

    /// The coding policy at the end of `period`, reused in the same way.
    pub fn policy(&mut self, period: Period) -> Result<&KeptPolicy> {
        self.load_books()?;
        let (books, rulings) = (&self.books.as_ref().expect("the books were just loaded").1, &self.decisions.coding);
        self.policy.take_if(|kept| kept.period != Some(period));
        self.policy.iter_mut().for_each(|kept| kept.update(books, rulings));
        Ok(self.policy.get_or_insert_with(|| KeptPolicy::new(books, rulings, Some(period))))
    }

    /// The books and decisions as they stand, with nothing analysed.
    pub fn context(&mut self, period: Period) -> Result<Context<'_>> {
        self.load_books()?;
        let books = &self.books.as_ref().expect("the books were just loaded").1;
        Ok(Context { books, decisions: &self.decisions, period })
    }

    /// Lends the close to long `work` that writes to the log as it goes. Others' writes do not change its view.
    pub(crate) fn with_close<T>(
        &mut self,
        period: Period,
        work: impl FnOnce(&mut Self, &Close) -> Result<T>,
    ) -> Result<T> {
        self.result(period)?;
        let (books, analyses, decisions) =
            (self.books.take(), std::mem::take(&mut self.analyses), self.decisions.clone());
        let outcome =
            work(self, &Close::new(&books.as_ref().expect("a result has books").1, &decisions, &analyses[&period]));
        (self.books, self.analyses) = (books, analyses);
        outcome
    }

    pub fn log(&self) -> &[Logged] {
        &self.log
    }

    pub fn decisions(&self) -> &Decisions {
        &self.decisions
    }

    /// The months that have been closed, the one run last first.
    pub fn periods(&self) -> Vec<Period> {
        let mut seen = BTreeSet::new();
        let closes = self
            .log
            .iter()
            .rev()
            .filter_map(|it| if let Event::Closed(closed) = &it.event { Some(closed.period) } else { None });
        closes.filter(|period| seen.insert(*period)).collect()
    }

    /// The month asked for, or else the one closed last.
    pub fn period(&self, asked: Option<Period>) -> Result<Period> {
        let closed = self.periods();
        match (asked, closed.first()) {
            (Some(period), _) if closed.contains(&period) => Ok(period),
            (Some(period), _) => refuse!(hint "tieout close", "{period} has not been closed yet. Run its close first"),
            (None, Some(last)) => Ok(*last),
            (None, None) => refuse!(hint "tieout close", "no month has been closed yet. Run the close first"),
        }
    }

    /// The files that the company's books come from now.
    pub fn files(&self) -> &[SourceFile] {
        self.manifests().next_back().unwrap_or_default()
    }

    /// What the last import removed or rewrote, if no close has run since.
    pub fn replaced_files(&self) -> Vec<String> {
        let mut recent = self.log.iter().rev().take_while(|it| !matches!(it.event, Event::Closed(_)));
        let before =
            self.manifests().nth_back(1).filter(|_| recent.any(|it| matches!(it.event, Event::FilesRead { .. })));
        let gone =
            before.unwrap_or_default().iter().filter(|old| self.files().iter().all(|it| it.sha256 != old.sha256));
        let fate = |old: &SourceFile| match self.files().iter().any(|it| it.path == old.path) {
            true => format!("{} has changed, and its earlier content no longer counts.", old.path),
            false => format!("{} is gone, and its rows no longer count.", old.path),
        };
        gone.map(fate).collect()
    }

    /// Appends the events that `decide` returns, each with its actor. If another writer gets in first, `decide` runs
    /// again on what they wrote, so that no decision is made on a stale view.
    pub(crate) fn write<T>(
        &mut self,
        files: &[Blob],
        mut decide: impl FnMut(&mut Self) -> Result<(Vec<(Text, Event)>, T)>,
    ) -> Result<T> {
        for _ in 0..MOST_RETRIES {
            self.refresh()?;
            let (events, outcome) = decide(self)?;
            if events.is_empty() {
                return Ok(outcome);
            }
            let draft = |(actor, event): (Text, Event)| Draft {
                actor: actor.into(),
                body: serde_json::to_string(&event).expect("an event is JSON"),
            };
            let now = format!("{:.0}", jiff::Timestamp::now());
            match self.store.append(
                &self.key,
                self.log.len() as u64,
                &now,
                events.into_iter().map(draft).collect(),
                files,
            ) {
                Err(store::Error::Overtaken) => {}
                appended => {
                    appended?;
                    self.refresh()?;
                    return Ok(outcome);
                }
            }
        }
        Err(store::Error::Overtaken.into())
    }

    /// A person's action: every event is theirs, and passes the checks on roles and signed months.
    pub(crate) fn act<T>(
        &mut self,
        person: &str,
        decide: impl FnMut(&mut Self) -> Result<(Vec<Event>, T)>,
    ) -> Result<T> {
        self.act_storing(person, &[], decide)
    }

    pub(crate) fn act_storing<T>(
        &mut self,
        person: &str,
        files: &[Blob],
        mut decide: impl FnMut(&mut Self) -> Result<(Vec<Event>, T)>,
    ) -> Result<T> {
        self.write(files, |company| {
            let person = company.permit(person, books::Role::Preparer)?;
            let (events, outcome) = decide(company)?;
            company.authorise(&person, &events)?;
            Ok((events.into_iter().map(|event| (person.clone(), event)).collect(), outcome))
        })
    }

    /// Reads the events that others have added, checking that they continue the chain.
    pub fn refresh(&mut self) -> Result<()> {
        let head = self.store.head(&self.key)?;
        let records = self.store.events(&self.key, self.log.len() as u64)?;
        if let Some(broken) =
            Break::find(&self.key, (self.log.len() as u64, &self.last_hash), &records, (head.0, &head.1))
        {
            return Err(broken.into());
        }
        for record in records {
            let logged = logged(&record)?;
            self.decisions.apply(&logged);
            self.log.push(logged);
            self.last_hash = record.hash;
        }
        Ok(())
    }

    pub(crate) fn manifests(&self) -> impl DoubleEndedIterator<Item = &[SourceFile]> {
        self.log
            .iter()
            .filter_map(|it| if let Event::FilesRead { files } = &it.event { Some(files.as_slice()) } else { None })
    }

    fn load_books(&mut self) -> Result<()> {
        let listed = self.files();
        if self.books.as_ref().is_none_or(|(from, _)| from != listed) {
            let (books, _) = load::company(&self.stored(&self.former_vendor_lists(listed))?, &self.stored(listed)?)?;
            self.set_books(listed.to_vec(), books);
        }
        Ok(())
    }

    fn set_books(&mut self, from: Vec<SourceFile>, books: Books) {
        self.books = Some((from, books));
        self.analyses.clear();
        self.policy = None;
    }

    /// The stored copies of `listed`.
    pub fn stored(&self, listed: &[SourceFile]) -> Result<Vec<File>> {
        let blobs = listed
            .iter()
            .map(|file| Ok((file, self.store.file(&self.key, &file.sha256)?)))
            .collect::<Result<Vec<_>>>()?;
        blobs.par_iter().map(|(file, blob)| Ok(File { path: file.path.clone(), bytes: blob.unpack()? })).collect()
    }

    /// Vendor lists are overwritten with each export, so a changed bank account shows only against the stored ones.
    pub(crate) fn former_vendor_lists(&self, current: &[SourceFile]) -> Vec<SourceFile> {
        let mut seen: BTreeSet<&str> = current.iter().map(|file| file.sha256.as_str()).collect();
        let lists = self.manifests().flatten().filter(|file| Parts::named(&file.path) == Some(Part::Vendors));
        lists.filter(|file| seen.insert(&file.sha256)).cloned().collect()
    }
}

impl Drop for Company {
    /// Freeing a large month takes a while, and a command that is about to end need not wait for it.
    fn drop(&mut self) {
        let spent = (self.books.take(), std::mem::take(&mut self.analyses), self.policy.take());
        if spent.0.is_some() {
            rayon::spawn(|| drop(spent));
        }
    }
}

pub(crate) fn logged(store::Record { number, at, actor, body, .. }: &store::Record) -> Result<Logged> {
    let Ok(event) = serde_json::from_str(body) else {
        refuse!("event {number} was written by a newer tieout; upgrade to read it")
    };
    Ok(Logged { number: *number, at: at.clone(), actor: actor.into(), event })
}

/// The automatic resolutions that the log does not have yet.
pub(crate) fn resolutions(close: &Close) -> Vec<Event> {
    let Context { books, decisions, period } = close.context;
    let new = close.items.iter().filter(|item| !decisions.resolved.contains_key(&item.finding.id));
    let cleared = new.filter_map(|item| Some((item, item.clearance.as_ref()?)));
    cleared
        .map(|(item, by)| Event::Resolved {
            subject: item.subject(books, period),
            reason: by.reason.clone(),
            capped: by.capped.decimal(),
        })
        .collect()
}
