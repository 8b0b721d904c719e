//! Words in capitals, each with its class.

use std::ops::{Deref, Range};

use smallvec::SmallVec;

use super::vocabulary::Class;

#[derive(Clone, Debug, Default)]
pub struct Spelling<L, W> {
    pub(super) letters: L,
    /// Where each word ends in `letters`.
    pub(super) words: W,
}

/// The words of a name are few, and are held in place.
pub type Name = Spelling<SmallVec<[u8; 32]>, SmallVec<[(u16, Class); 4]>>;

impl<L: Deref<Target = [u8]>, W: Deref<Target = [(u16, Class)]>> Spelling<L, W> {
    pub fn says(&self, wanted: &[&str]) -> bool {
        self.iter().any(|(word, _)| wanted.iter().any(|it| it.as_bytes() == word))
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub fn word(&self, at: usize) -> &[u8] {
        &self.letters[self.start(at)..self.words[at].0.into()]
    }

    pub fn class(&self, at: usize) -> Class {
        self.words[at].1
    }

    /// The letters of word `at` and of all that follow.
    #[inline]
    pub fn letters_from(&self, at: usize) -> &[u8] {
        &self.letters[self.start(at)..]
    }

    /// The letters of these words, which are one or more.
    #[inline]
    pub fn letters_of(&self, words: Range<usize>) -> &[u8] {
        &self.letters[self.start(words.start)..self.start(words.end)]
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], Class)> + Clone {
        let (letters, mut start) = (&*self.letters, 0);
        self.words
            .iter()
            .map(move |&(end, class)| (&letters[std::mem::replace(&mut start, end.into())..end.into()], class))
    }

    /// The words that may be a name.
    pub fn unknown(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.iter().filter(|(_, class)| *class == Class::Name).map(|(word, _)| word)
    }

    /// The words that `keep` accepts, as a text of their own.
    pub fn only(&self, keep: impl Fn(usize) -> bool) -> Name {
        let mut kept = Name::default();
        for (_, (word, class)) in self.iter().enumerate().filter(|(at, _)| keep(*at)) {
            kept.letters.extend_from_slice(word);
            kept.words.push((kept.letters.len() as u16, class));
        }
        kept
    }

    pub fn joined(&self) -> String {
        self.iter().map(|(word, _)| String::from_utf8_lossy(word)).collect::<Vec<_>>().join(" ")
    }

    #[inline]
    fn start(&self, at: usize) -> usize {
        at.checked_sub(1).map_or(0, |before| self.words[before].0.into())
    }
}
