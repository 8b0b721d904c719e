//! Hashes that name things. Stored decisions hold these names, so the recipes never change.

use sha2::{Digest, Sha256};

use crate::Text;

/// The SHA-256 of `bytes`, in hex.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A name for `parts` of up to 12 characters, in an alphabet without look-alike letters.
pub fn short_code<'a>(parts: impl IntoIterator<Item = &'a str>, length: usize) -> Text {
    const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0]);
    }
    hasher.finalize().iter().take(length).map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
}
