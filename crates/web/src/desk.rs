//! The companies that the server keeps open between requests.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use app::{Company, Home, Progress, Site};
use serde_json::Value;

use crate::auth::Caller;
use crate::feed::Follower;
use crate::reply::{Refusal, Result};
use crate::{api, lock};

/// How many companies keep their books in memory.
const MOST_LOADED: usize = 8;

pub struct Desks {
    pub site: Site,
    by_id: Mutex<HashMap<String, Arc<Desk>>>,
    /// The one used last comes first.
    loaded: Mutex<VecDeque<Arc<Desk>>>,
    /// The run over every company, while there is one.
    pub closing_all: Mutex<Option<std::thread::JoinHandle<()>>>,
}

pub struct Desk {
    pub home: Home,
    /// Only its log is read, so asking who may come in never waits for an analysis.
    roster: Mutex<Option<Company>>,
    working: Mutex<Option<Company>>,
    /// The latest run that this server began.
    pub run: Mutex<Option<Follower>>,
    pub survey: Memo,
}

/// A slow answer, kept while what it was made from stays the same.
#[derive(Default)]
pub struct Memo(Mutex<Option<(String, Arc<Value>)>>);

impl Memo {
    pub fn get(&self, stamp: String, make: impl FnOnce() -> Result<Value>) -> Result<Arc<Value>> {
        let mut kept = lock(&self.0);
        match &*kept {
            Some((made_from, value)) if *made_from == stamp => Ok(value.clone()),
            _ => Ok(kept.insert((stamp, Arc::new(make()?))).1.clone()),
        }
    }
}

impl Desks {
    pub fn new(site: Site) -> Self {
        Self { site, by_id: Mutex::default(), loaded: Mutex::default(), closing_all: Mutex::default() }
    }

    pub fn seen_by(&self, caller: &Caller) -> Result<Vec<Arc<Desk>>> {
        Ok(self.site.companies()?.into_iter().map(|home| self.desk(home)).filter(|it| it.admits(caller)).collect())
    }

    /// A company that the caller has no role in is one that does not exist.
    pub fn find(&self, id: Option<&str>, caller: &Caller) -> Result<Arc<Desk>> {
        let found = match id {
            Some(id) => {
                let known = lock(&self.by_id).get(id).cloned();
                known.map_or_else(|| self.site.find(id).map(|it| it.map(|home| self.desk(home))), |it| Ok(Some(it)))?
            }
            None => match self.seen_by(caller)?.as_slice() {
                [_, _, ..] => return Err(Refusal::malformed("say which company, with ?company=KEY")),
                one => one.first().cloned(),
            },
        };
        found.filter(|desk| desk.admits(caller)).ok_or(Refusal::missing("there is no such company"))
    }

    /// Lets go of the books that were used longest ago.
    pub fn keep_loaded(&self, desk: &Arc<Desk>) {
        let mut loaded = lock(&self.loaded);
        loaded.retain(|other| !Arc::ptr_eq(other, desk));
        loaded.push_front(desk.clone());
        let idle = (loaded.len() > MOST_LOADED).then(|| loaded.pop_back()).flatten();
        drop(loaded);
        idle.iter().for_each(|desk| desk.replace(None));
    }

    /// Gets the first company ready before anyone asks for it.
    pub fn warm(&self) {
        if let Some(desk) = self.site.companies().into_iter().flatten().next().map(|home| self.desk(home)) {
            self.keep_loaded(&desk);
            api::warm(&desk);
        }
    }

    fn desk(&self, home: Home) -> Arc<Desk> {
        let (roster, working, run, survey) = Default::default();
        let mut by_id = lock(&self.by_id);
        by_id.entry(home.id.clone()).or_insert(Arc::new(Desk { home, roster, working, run, survey })).clone()
    }
}

impl Desk {
    /// For what needs the log and not the books.
    pub fn with_log<T>(&self, work: impl FnOnce(&mut Company) -> Result<T>) -> Result<T> {
        self.with(&self.roster, work)
    }

    pub fn with_books<T>(&self, work: impl FnOnce(&mut Company) -> Result<T>) -> Result<T> {
        self.with(&self.working, work)
    }

    /// `work` gets the company where its books are in memory and nobody is using them.
    pub fn if_idle<T>(&self, work: impl FnOnce(Option<&mut Company>) -> T) -> T {
        let mut held = self.working.try_lock().ok();
        work(held.as_mut().and_then(|held| held.as_mut()).and_then(|company| company.refresh().ok().map(|()| company)))
    }

    /// A company of its own, with the files that are there now. No work is done past a file that still waits.
    pub fn import(&self, progress: Progress) -> app::Result<Company> {
        match self.home.start()?.empty_tray()? {
            unusable if unusable.is_empty() => self.home.import(progress),
            unusable => Err(unusable.into()),
        }
    }

    pub fn replace(&self, company: Option<Company>) {
        *lock(&self.working) = company;
    }

    pub fn name(&self) -> String {
        let named = self.with_log(|company| Ok(company.settings()?.company)).unwrap_or_default();
        if named.is_empty() { self.home.id.clone() } else { named.into() }
    }

    /// A company with no people yet is open to site admins only.
    fn admits(&self, caller: &Caller) -> bool {
        let has_role = |company: &mut Company| Ok(company.decisions().team.member(&caller.name).is_some());
        caller.is_admin || self.with_log(has_role).unwrap_or(false)
    }

    /// The company is out of its place meanwhile, so work that panics leaves nothing half changed behind.
    fn with<T>(&self, place: &Mutex<Option<Company>>, work: impl FnOnce(&mut Company) -> Result<T>) -> Result<T> {
        let mut place = lock(place);
        let mut company = place.take().map_or_else(|| self.home.start(), Ok)?;
        company.refresh()?;
        let outcome = work(&mut company);
        *place = Some(company);
        outcome
    }
}
