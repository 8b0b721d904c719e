//! Where companies live, and how one is found and opened.

use std::path::{Path, PathBuf};

use books::event::ENGINE;
use books::{Part, Settings};
use store::{Secrets, Store};

use crate::error::refuse;
use crate::folder::{self, File, Parts, SETTINGS};
use crate::intake::Intake;
use crate::{Company, Error, Progress, Result};

/// Some companies. Without a database, each is a folder with a store of its own. With one, their logs and files are all
/// there, and folders only feed it. A clone shares the connections. Every method blocks.
#[derive(Clone, Default)]
pub struct Site {
    /// A company's folder, or a folder of them.
    pub(crate) root: Option<PathBuf>,
    pub(crate) database: Option<Store>,
}

/// Where one company lives.
#[derive(Clone)]
pub struct Home {
    /// Unique in its site: its key in the database, or else its folder's name. It is the user's text.
    pub id: String,
    pub folder: Option<PathBuf>,
    pub(crate) database: Option<Store>,
}

impl Site {
    /// `root` is a company's folder or a folder of them, and `address` is what `--store` takes.
    pub fn new(root: Option<&Path>, address: Option<&str>) -> Result<Self> {
        Ok(Self { root: root.map(Path::to_owned), database: address.map(Store::connect).transpose()? })
    }

    /// Every company, by id: those in the folders, and those that the database holds.
    pub fn companies(&self) -> Result<Vec<Home>> {
        let mut homes: Vec<_> = self.folders()?.iter().filter_map(|folder| self.at(folder).ok()).collect();
        if let Some(database) = &self.database {
            let here = |key: &String| !matches!(database.head(key), Err(store::Error::Moved(_)));
            homes.extend(database.companies()?.into_iter().filter(here).map(|key| self.home(key, None)));
        }
        homes.sort_by(|a, b| a.id.cmp(&b.id));
        homes.dedup_by(|a, b| a.id == b.id);
        Ok(homes)
    }

    /// The company with this id, which may come from a URL: it is never taken for a path.
    pub fn find(&self, id: &str) -> Result<Option<Home>> {
        if let (None, Some(database)) = (&self.root, &self.database) {
            return Ok(database.holds(id)?.then(|| self.home(id.into(), None)));
        }
        Ok(self.companies()?.into_iter().find(|home| home.id == id))
    }

    /// The company that a command names: by its folder or, in a database, by its id.
    pub fn at(&self, path: &Path) -> Result<Home> {
        if self.database.is_none() {
            let whole = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let name = whole.file_name().unwrap_or_default().to_string_lossy();
            return Ok(self.home(name.into_owned(), Some(path)));
        }
        if !path.is_dir() {
            let Some(home) = self.find(&path.to_string_lossy())? else {
                refuse!("{} is neither a folder nor a company in the database", path.display())
            };
            return Ok(home);
        }
        Ok(self.home(shared_key(&folder_settings(path)?)?, Some(path)))
    }

    /// Adds a company that has no files but its `tieout.toml`, whose text is `settings`. See [`Company::add_files`].
    pub fn create(&self, settings: &str) -> Result<Home> {
        let file = File { path: SETTINGS.into(), bytes: settings.into() };
        let key = shared_key(&folder::settings(std::slice::from_ref(&file))?)?;
        let home = match (&self.database, &self.root) {
            (Some(_), _) => self.home(key, None),
            (None, Some(root)) if !is_company(root) => {
                let name = key.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-");
                self.home(name.clone(), Some(&root.join(name)))
            }
            _ => refuse!("this is one company's folder. Use a folder of companies, or a database, to add another"),
        };
        if self.find(&home.id)?.is_some() || home.folder.as_ref().is_some_and(|folder| folder.exists()) {
            refuse!("there is a company named {} already", home.id);
        }
        match &home.folder {
            Some(folder) => file.write_in(folder)?,
            None => home.start()?.begin_with(&file)?,
        }
        Ok(home)
    }

    /// What belongs to no one company, such as password hashes. It is in no log, backup or package.
    pub fn secrets(&self) -> Result<Secrets> {
        Ok(self.store()?.secrets(""))
    }

    /// `address` without its password.
    pub fn shown(address: &str) -> Option<String> {
        Store::shown(address)
    }

    pub(crate) fn store(&self) -> Result<Store> {
        self.home(String::new(), self.root.as_deref()).store()
    }

    /// The root if it is a company's folder, or else those directly inside it.
    pub(crate) fn folders(&self) -> Result<Vec<PathBuf>> {
        let Some(root) = &self.root else { return Ok(Vec::new()) };
        if is_company(root) {
            return Ok(vec![root.clone()]);
        }
        let entries = std::fs::read_dir(root).map_err(Error::io(root))?.flatten();
        let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        let mut folders: Vec<_> = shown.map(|entry| entry.path()).filter(|path| is_company(path)).collect();
        folders.sort();
        Ok(folders)
    }

    fn home(&self, id: String, folder: Option<&Path>) -> Home {
        Home { id, folder: folder.map(Path::to_owned), database: self.database.clone() }
    }
}

impl Home {
    /// The company as it was when its files were last taken in.
    pub fn open(&self) -> Result<Company> {
        let (store, key) = self.existing()?;
        self.company(store, key)
    }

    pub(crate) fn existing(&self) -> Result<(Store, String)> {
        let Some(stored) = self.stored()? else {
            let name = self.folder.as_ref().map_or(self.id.clone(), |folder| folder.display().to_string());
            refuse!(hint format!("tieout close {name} --period YYYY-MM"), "{name} has not been closed yet. Run the close first")
        };
        Ok(stored)
    }

    /// The company with the files that its folder holds now, if it has a folder. If any is refused, nothing is stored.
    pub fn import(&self, progress: Progress) -> Result<Company> {
        let Some(folder) = &self.folder else { return self.open() };
        progress("Reading the files");
        let files = folder::read_folder(folder)?;
        if let Some((store, key)) = self.stored()? {
            let mut company = self.company(store, key)?;
            return company.take_in(&files).map(|()| company);
        }
        let (intake, mut company) = (Intake::first(&files)?, self.start()?);
        company.admit(None, intake).map(|()| company)
    }

    /// For reporting on a company that has been closed: what changed in its folder since is taken in. A folder that
    /// holds nothing but the store is an archive, and is left as it is.
    pub fn current(&self) -> Result<Company> {
        let mut company = self.open()?;
        let files = self.folder.as_deref().map(folder::read_folder).transpose()?.unwrap_or_default();
        if !files.is_empty() {
            company.take_in(&files)?;
        }
        Ok(company)
    }

    /// Opens the company, entering it in its store if it is new: for what comes before its first files, such as a pull.
    pub fn start(&self) -> Result<Company> {
        if let Some((store, key)) = self.stored()? {
            return self.company(store, key);
        }
        let key = match (&self.database, &self.folder) {
            (None, Some(folder)) => key(&folder_settings(folder)?).unwrap_or_else(|| self.id.clone()),
            (Some(_), Some(folder)) => check_nothing_is_left_in(folder).map(|()| self.id.clone())?,
            _ => self.id.clone(),
        };
        let store = self.store()?;
        match store.append(&key, 0, "", Vec::new(), &[]) {
            Ok(()) | Err(store::Error::Overtaken) => self.company(store, key),
            Err(error) => Err(error.into()),
        }
    }

    /// The company's store, made if it is not there.
    pub(crate) fn store(&self) -> Result<Store> {
        match (&self.database, &self.folder) {
            (Some(database), _) => Ok(database.clone()),
            (None, Some(folder)) => Ok(Store::open(&store_path(folder))?),
            (None, None) => refuse!(hint "--store URL", "name a folder or a database"),
        }
    }

    /// The store that has the company, and its key there. A folder's own store holds one company, whatever its key,
    /// so renaming that company loses nothing.
    pub(crate) fn stored(&self) -> Result<Option<(Store, String)>> {
        if self.database.is_none() && !self.folder.as_deref().is_some_and(|folder| store_path(folder).exists()) {
            return Ok(None);
        }
        let store = self.store()?;
        let key = match self.database {
            Some(_) => store.holds(&self.id)?.then(|| self.id.clone()),
            None => store.companies()?.pop(),
        };
        Ok(key.map(|key| (store, key)))
    }

    fn company(&self, store: Store, key: String) -> Result<Company> {
        let mut company = Company::in_store(store, key)?;
        company.folder.clone_from(&self.folder);
        Ok(company)
    }
}

/// Starting afresh in a database would forget what people decided, and offer their entries a second time.
fn check_nothing_is_left_in(folder: &Path) -> Result<()> {
    let Some((store, key)) = Site::default().at(folder)?.stored()? else { return Ok(()) };
    let folder = folder.display();
    if let Err(store::Error::Moved(address)) = store.head(&key) {
        refuse!(hint "--store URL", "{folder} has moved to {address} as {key:?}. Use that database, and that `id` in {SETTINGS}");
    }
    if store.events(&key, 0)?.iter().any(|event| event.actor != ENGINE) {
        refuse!(hint format!("tieout move {folder} --to URL"), "{folder} has decisions in its own store. They must be moved to the database first");
    }
    Ok(())
}

fn store_path(folder: &Path) -> PathBuf {
    folder.join(".tieout").join("store.db")
}

fn is_company(folder: &Path) -> bool {
    folder.join(SETTINGS).exists() || has_ledger(folder)
}

pub(crate) fn has_ledger(folder: &Path) -> bool {
    let mut names = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.any(|name| Parts::named(&name.to_string_lossy()) == Some(Part::Ledger))
}

pub(crate) fn folder_settings(folder: &Path) -> Result<Settings> {
    let path = folder.join(SETTINGS);
    folder::settings(path.exists().then(|| File::read(&path, SETTINGS.into())).transpose()?.as_slice())
}

pub(crate) fn key(settings: &Settings) -> Option<String> {
    let key = settings.id.as_ref().unwrap_or(&settings.company).trim();
    (!key.is_empty()).then(|| key.to_owned())
}

/// A folder's name is no key among many companies: most are called `books`.
fn shared_key(settings: &Settings) -> Result<String> {
    let Some(key) = key(settings) else {
        refuse!("a company among others needs a name. Put `id = \"...\"` or `company = \"...\"` in its {SETTINGS}")
    };
    Ok(key)
}
