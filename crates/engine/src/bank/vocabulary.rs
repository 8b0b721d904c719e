//! The words that banks use, which are data: see `vocabulary.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::grouping::hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Not in the vocabulary, so perhaps part of a name.
    Name,
    Legal,
    Cheque,
    Fee,
    Upkeep,
    Interest,
    Return,
    Transfer,
    Batch,
    Plain,
}

#[derive(Default)]
pub struct Vocabulary {
    /// By each word's hash.
    words: FxHashMap<u64, Class>,
    /// The last parts of compound words, under their last letter.
    endings: [Vec<(&'static [u8], Class)>; 32],
}

impl Vocabulary {
    #[inline]
    pub fn listed(&self, hash: u64) -> Option<Class> {
        self.words.get(&hash).copied()
    }

    #[inline]
    pub fn class(&self, word: &[u8], hash: u64) -> Class {
        let compound =
            || self.endings[usize::from(word.last()? % 32)].iter().find(|(ending, _)| word.ends_with(ending));
        let class = self.listed(hash).or_else(|| compound().map(|(_, class)| *class));
        class.unwrap_or(if word.len() == 1 { Class::Plain } else { Class::Name })
    }
}

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let (mut vocabulary, mut class) = (Vocabulary::default(), Class::Plain);
    vocabulary.words.extend(crate::legal_forms::LEGAL_FORMS.map(|form| (hash(form.as_bytes()), Class::Legal)));
    let lines = include_str!("vocabulary.txt").lines().filter(|line| !line.starts_with('#'));
    for word in lines.flat_map(str::split_whitespace) {
        match word {
            "[cheque]" => class = Class::Cheque,
            "[fee]" => class = Class::Fee,
            "[upkeep]" => class = Class::Upkeep,
            "[interest]" => class = Class::Interest,
            "[return]" => class = Class::Return,
            "[transfer]" => class = Class::Transfer,
            "[batch]" => class = Class::Batch,
            "[plain]" => class = Class::Plain,
            _ if word.starts_with('*') => {
                let ending = &word.as_bytes()[1..];
                vocabulary.endings[usize::from(ending[ending.len() - 1] % 32)].push((ending, class));
            }
            _ => _ = vocabulary.words.insert(hash(word.as_bytes()), class),
        }
    }
    vocabulary
});
