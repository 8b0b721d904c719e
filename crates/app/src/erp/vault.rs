//! Credentials, encrypted under a key that the database does not hold.

use std::io::Write;
use std::path::PathBuf;

use connect::erp::{self, Connection, Vault};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::Secrets;

use crate::error::refuse;
use crate::{Company, Error, Result};

pub const CONNECTION: &str = "erp/connection";
pub const CONSENT: &str = "erp/consent";
const KEY_VARIABLE: &str = "TIEOUT_KEY";

pub struct Sealed {
    secrets: Secrets,
    key: LessSafeKey,
}

fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    if getrandom::fill(&mut bytes).is_err() {
        refuse!("the system gives no random numbers");
    }
    Ok(bytes)
}

fn key_file() -> Result<PathBuf> {
    let set = std::env::var_os("XDG_CONFIG_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let Some(folder) = set.or_else(|| Some(std::env::home_dir()?.join(".config"))) else {
        refuse!("there is no home folder to keep a key in. Set {KEY_VARIABLE}")
    };
    Ok(folder.join("tieout").join("key"))
}

impl Sealed {
    /// Makes a key file if there is no key. A temporary file is readable by its owner alone.
    pub fn creating(company: &Company) -> Result<Self> {
        if std::env::var_os(KEY_VARIABLE).is_none() && !key_file()?.exists() {
            let (path, key) = (key_file()?, books::sha256(&random::<32>()?));
            let make = || {
                let folder = path.parent().unwrap_or(&path);
                std::fs::create_dir_all(folder)?;
                let mut file = tempfile::NamedTempFile::new_in(folder)?;
                file.write_all(key.as_bytes()).and_then(|()| file.as_file().sync_all())?;
                file.persist_noclobber(&path).map(drop).or_else(|it| if path.exists() { Ok(()) } else { Err(it.error) })
            };
            make().map_err(Error::io(&path))?;
        }
        Self::existing(company)
    }

    pub fn existing(company: &Company) -> Result<Self> {
        let text = match std::env::var(KEY_VARIABLE) {
            Ok(text) => text,
            Err(_) => std::fs::read_to_string(key_file()?).unwrap_or_default(),
        };
        let bytes = hex::decode(text.trim()).unwrap_or_default();
        let Ok(key) = UnboundKey::new(&CHACHA20_POLY1305, &bytes) else {
            refuse!(
                "the key to the ERP's credentials is missing. Put its 64 hex digits in {KEY_VARIABLE}, or connect again"
            )
        };
        Ok(Self { secrets: company.secrets(), key: LessSafeKey::new(key) })
    }

    pub fn put(&self, name: &str, value: &impl Serialize) -> Result<()> {
        Ok(self.secrets.put(name, &self.seal(name, value)?)?)
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.secrets.get(name)?.map(|sealed| self.unseal(name, &sealed)).transpose()
    }

    fn seal(&self, name: &str, value: &impl Serialize) -> Result<Vec<u8>> {
        let (nonce, mut bytes) = (random::<NONCE_LEN>()?, serde_json::to_vec(value).expect("credentials are JSON"));
        let sealed =
            self.key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(name), &mut bytes);
        sealed.expect("credentials are far below the cipher's limit");
        Ok([&nonce[..], &bytes].concat())
    }

    fn unseal<T: DeserializeOwned>(&self, name: &str, sealed: &[u8]) -> Result<T> {
        let open = || {
            let (nonce, bytes) = sealed.split_first_chunk()?;
            let (nonce, mut bytes) = (Nonce::assume_unique_for_key(*nonce), bytes.to_vec());
            serde_json::from_slice(self.key.open_in_place(nonce, Aad::from(name), &mut bytes).ok()?).ok()
        };
        let Some(value) = open() else {
            refuse!("the ERP's credentials were stored under another key. Set {KEY_VARIABLE} to it, or connect again")
        };
        Ok(value)
    }

    fn connection(&self) -> Result<(Vec<u8>, Connection)> {
        let Some(sealed) = self.secrets.get(CONNECTION)? else {
            refuse!(hint "tieout connect", "the ERP's credentials are not in this store. Connect again")
        };
        self.unseal(CONNECTION, &sealed).map(|connection| (sealed, connection))
    }
}

impl Vault for Sealed {
    fn load(&self) -> erp::Result<Connection> {
        self.connection().map(|(_, connection)| connection).map_err(|error| erp::Error(error.to_string()))
    }

    fn swap(&self, old: &Connection, new: &Connection) -> erp::Result<bool> {
        let swap = || {
            let (sealed, stored) = self.connection()?;
            Ok(stored == *old && self.secrets.swap(CONNECTION, Some(&sealed), &self.seal(CONNECTION, new)?)?)
        };
        swap().map_err(|error: Error| erp::Error(error.to_string()))
    }
}
