//! The signing key. It is a file of its own, so that whoever can rewrite the store cannot sign for it.

use std::io::Write;
use std::path::{Path, PathBuf};

use books::signed::Checkpoint;
use ed25519_dalek::{Signature, Signer, VerifyingKey};

use crate::error::refuse;
use crate::{Error, Result};

pub struct SigningKey(ed25519_dalek::SigningKey);

fn bytes<const N: usize>(text: &str) -> Option<[u8; N]> {
    hex::decode(text.trim()).ok()?.try_into().ok()
}

impl SigningKey {
    /// The key in the file that `TIEOUT_SIGNING_KEY` names, or else in `~/.config/tieout/signing.key`.
    pub fn of_user() -> Result<Self> {
        let usual = || Some(std::env::home_dir()?.join(".config/tieout/signing.key"));
        match std::env::var_os("TIEOUT_SIGNING_KEY").map(PathBuf::from).or_else(usual) {
            Some(path) => Self::at(&path),
            None => refuse!("set TIEOUT_SIGNING_KEY to the file that is to hold the signing key"),
        }
    }

    /// Reads the key at `path`. If there is none, makes one that only its owner can read.
    pub fn at(path: &Path) -> Result<Self> {
        if !path.exists() {
            Self::make(path).map_err(Error::io(path))?;
        }
        match bytes(&std::fs::read_to_string(path).map_err(Error::io(path))?) {
            Some(secret) => Ok(Self(ed25519_dalek::SigningKey::from_bytes(&secret))),
            None => refuse!("{} is not a signing key, which is 64 hexadecimal digits", path.display()),
        }
    }

    fn make(path: &Path) -> std::io::Result<()> {
        let (mut secret, folder) = ([0; 32], path.parent().unwrap_or(path));
        getrandom::fill(&mut secret).map_err(|error| std::io::Error::other(error.to_string()))?;
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{}", hex::encode(secret))?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path).map(drop).or_else(|failed| if path.exists() { Ok(()) } else { Err(failed.error) })
    }

    /// The public half, in hex.
    pub fn public(&self) -> String {
        hex::encode(self.0.verifying_key().as_bytes())
    }

    pub(crate) fn sign(&self, checkpoint: Checkpoint) -> Checkpoint {
        Checkpoint { signature: hex::encode(self.0.sign(checkpoint.message().as_bytes()).to_bytes()), ..checkpoint }
    }
}

/// Refuses a checkpoint that its key did not sign.
pub(crate) fn check_signature(checkpoint: &Checkpoint) -> Result<()> {
    let holds = || {
        let (key, signature) = (bytes(&checkpoint.key)?, bytes(&checkpoint.signature)?);
        let is_as_written = hex::encode(key) == checkpoint.key && hex::encode(signature) == checkpoint.signature;
        let key = VerifyingKey::from_bytes(&key).ok().filter(|_| is_as_written)?;
        key.verify_strict(checkpoint.message().as_bytes(), &Signature::from_bytes(&signature)).ok()
    };
    holds().ok_or_else(|| {
        Error::Refused(format!("the signature on the checkpoint of {} does not hold", checkpoint.period))
    })
}
