//! The numbers by which lines cite a document.

use smallvec::SmallVec;

use super::text::is_part;
use crate::grouping::hash;

/// A token with digits in it. `INV-0042`, `inv 42` and `INV42` have the same core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The number itself where it is one, else a hash.
    pub core: u64,
    /// A hash of its prefix or, without one, of the word before it, which may be a prefix typed with a space.
    pub letters: u32,
    has_prefix: bool,
    /// Characters in the core, leading zeros apart.
    pub length: u8,
    pub numeric: bool,
    /// It follows a word for cheque.
    pub of_cheque: bool,
}

pub type References = SmallVec<[Reference; 2]>;

impl Reference {
    /// `token` is in capitals, and may have punctuation inside.
    #[inline]
    pub fn of(token: &[u8], letters: u32, has_prefix: bool, of_cheque: bool) -> Option<Self> {
        let reference = |core, length: usize, numeric| {
            (length > 0).then_some(Self {
                core,
                letters,
                has_prefix,
                length: length.min(255) as u8,
                numeric,
                of_cheque,
            })
        };
        let (mut number, mut length, mut numeric) = (0_u64, 0, true);
        for &byte in token.iter().filter(|byte| is_part(**byte)) {
            number = number.wrapping_mul(10).wrapping_add((byte & 15).into());
            numeric &= byte.is_ascii_digit();
            length += usize::from(length > 0 || byte != b'0');
        }
        if numeric && length <= 18 {
            return reference(number, length, true);
        }
        let core = token.iter().filter(|byte| is_part(**byte)).skip_while(|byte| **byte == b'0');
        reference(core.fold(0, |so_far, byte| hash((so_far, byte))), length, false)
    }

    /// It can gather a batch, and is too weak to prove anything.
    pub fn of_period(core: u64) -> Self {
        Self { core, letters: 0, has_prefix: false, length: 1, numeric: false, of_cheque: false }
    }

    /// A hash of the letters in front; 0 for none.
    pub fn prefix(&self) -> u32 {
        if self.has_prefix { self.letters } else { 0 }
    }

    pub fn is_bare_number(&self) -> bool {
        self.numeric && !self.has_prefix
    }
}
