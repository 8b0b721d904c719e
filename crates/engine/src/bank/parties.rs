//! The names that the company's own books use, and which of them a text means.

use std::ops::Range;

use books::Text;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::likeness::{Grade, Likeness, is_consonant, likeness};
use super::named::{Named, Parties, PartyId};
use super::reference::{Reference, References};
use super::spelling::Name;
use super::text::Words;
use super::vocabulary::Class;
use crate::grouping::hash;
use crate::prefetch::{fetching_twice, prefetch, prefetch_text};

/// How many names on each side of a text's place in the index are compared with it.
const NEIGHBOURS: usize = 6;

const LANDMARK_STEP: usize = 4;

/// In words.
const LONGEST_NAME: usize = 5;

pub struct Party {
    pub title: Text,
    /// Without its legal form.
    pub words: Name,
    /// Its first three consonants.
    pub start: u32,
}

#[derive(Default)]
pub struct Directory {
    parties: Vec<Party>,
    /// Whether each party is known to be a name. Otherwise it is the unfamiliar words of a memo.
    certain: Vec<bool>,
    /// The numbers in the few names that have any.
    numbers: FxHashMap<PartyId, References>,
    /// Each title's place in `titled`, by its hash.
    by_title: FxHashMap<u64, u32>,
    titled: Vec<Option<PartyId>>,
    by_letters: FxHashMap<u64, PartyId>,
    /// By the consonants that each name begins with.
    index: Vec<(u128, PartyId)>,
    /// The first half of every few keys of `index`, which are quicker to search.
    landmarks: Vec<u64>,
    /// Whether no other name begins with all of a party's consonants.
    is_distinct: Vec<bool>,
    /// How many names begin with each word.
    first_words: FxHashMap<u64, u32>,
    /// How many names have each later word, by a hash of its consonants: `Logistics`, `Foods`.
    trades: FxHashMap<u64, u32>,
}

/// The first sixteen consonants, as a number that sorts like them.
fn skeleton(letters: &[u8]) -> u128 {
    let mut packed = [0; 16];
    let mut filled = 0;
    for letter in letters {
        let Some(place) = packed.get_mut(filled) else { break };
        // Written without a branch, since no processor can foresee the vowels.
        *place = letter * u8::from(is_consonant(letter));
        filled += usize::from(is_consonant(letter));
    }
    u128::from_be_bytes(packed)
}

/// Whether `key` begins with all of `start`.
fn begins_with(key: u128, start: u128) -> bool {
    in_common(key, start) >= 16 - start.trailing_zeros() / 8
}

fn in_common(a: u128, b: u128) -> u32 {
    (a ^ b).leading_zeros() / 8
}

/// Digits set `Store 12` apart from `Store 13`.
fn identity(letters: &[u8], numbers: &[Reference]) -> u64 {
    numbers.iter().fold(hash(letters), |so_far, number| hash((so_far, number.core)))
}

/// What the directory's tables need to know of a new name.
struct Entrant {
    skeleton: u128,
    identity: u64,
    first_word: Option<u64>,
    trades: SmallVec<[u64; 2]>,
    has_article: bool,
    numbers: References,
}

fn entrant(title: Text, words: Name, numbers: References, has_article: bool) -> (Party, Entrant) {
    let letters = words.letters_from(0);
    let trades = words.iter().skip(1).filter(|(word, class)| *class == Class::Name && word.len() > 3);
    let entrant = Entrant {
        skeleton: skeleton(letters),
        identity: identity(letters, &numbers),
        first_word: words.iter().next().map(|(word, _)| hash(word)),
        trades: trades.map(|(word, _)| hash(skeleton(word))).collect(),
        has_article,
        numbers,
    };
    (Party { title, start: (entrant.skeleton >> 104) as u32, words }, entrant)
}

fn titled(title: &Text, words: &mut Words) -> (Party, Entrant) {
    let mut references = References::new();
    words.clear();
    words.read(title, &mut references);
    let has_article = words.len() > 0 && words.word(0) == b"THE";
    let filler = |at| at == 0 && has_article || words.word(at) == b"AND";
    let name = words.only(|at| !filler(at) && (at == 0 || words.class(at) != Class::Legal));
    entrant(title.clone(), name, references, has_article && words.len() > 1)
}

impl Directory {
    pub fn party(&self, id: PartyId) -> &Party {
        &self.parties[id as usize]
    }

    pub fn is_certain(&self, id: PartyId) -> bool {
        self.certain[id as usize]
    }

    /// Whether a text has another number where the party's name has one: `Flat 12` for Flat 14.
    pub fn is_numbered_otherwise(&self, id: PartyId, cited: &[Reference]) -> bool {
        let differs = |own: &Reference| {
            let mut in_its_place = cited.iter().filter(|it| own.letters != 0 && it.letters == own.letters).peekable();
            in_its_place.peek().is_some() && in_its_place.all(|it| it.core != own.core)
        };
        self.numbers.get(&id).is_some_and(|numbers| numbers.iter().any(differs))
    }

    /// Adds the titles of `rows`, each given with its hash, and returns whom each row names by its title.
    pub fn add_titles<'a, R: Sync>(
        &mut self,
        rows: &[R],
        hashed: impl Fn(&R) -> Option<u64>,
        title: impl Fn(&R) -> &'a Text + Sync,
    ) -> Vec<Option<PartyId>> {
        let (mut new, known) = (Vec::new(), self.titled.len());
        self.by_title.reserve(if known == 0 { rows.len() / 4 } else { 0 });
        let mut place = |row| {
            let place = self.by_title.entry(hashed(row)?).or_insert_with(|| {
                new.push(row);
                (known + new.len() - 1) as u32
            });
            Some(*place)
        };
        let mut named: Vec<Option<u32>> = rows.iter().map(&mut place).collect();
        let new = fetching_twice(&new, |row| prefetch(title(row)), |row| prefetch_text(title(row)))
            .map_init(Words::default, |words, row| titled(title(row), words));
        let ids = self.add(new.unzip(), |_| true);
        self.titled.extend(ids);
        named.par_iter_mut().for_each(|party| *party = party.and_then(|place| self.titled[place as usize]));
        named
    }

    /// Adds the unfamiliar words of each memo as a name. Those that look like firms go first, to show what trades there are.
    pub fn add_memos(&mut self, memos: &[Words]) {
        let (firms, others): (Vec<_>, Vec<_>) = memos.par_iter().partition(|memo| self.looks_like_firm(memo));
        for memos in [firms, others] {
            let are_firms: Vec<bool> = memos.par_iter().map(|memo| self.looks_like_firm(memo)).collect();
            let names = memos.par_iter().map(|memo| memo.only(|at| memo.class(at) == Class::Name));
            self.add(names.map(|name| entrant(name.joined().into(), name, References::new(), false)).unzip(), |at| {
                are_firms[at]
            });
        }
    }

    /// The id of each new name. One that the directory has already keeps its first id, and one without letters or
    /// digits gets none.
    fn add(
        &mut self,
        (mut parties, entrants): (Vec<Party>, Vec<Entrant>),
        is_certain: impl Fn(usize) -> bool + Sync,
    ) -> Vec<Option<PartyId>> {
        let (first, blank) = (self.parties.len() as PartyId, identity(&[], &[]));
        self.by_letters.reserve(entrants.len());
        let id = |(entrant, own): (&Entrant, PartyId)| {
            (entrant.identity != blank).then(|| *self.by_letters.entry(entrant.identity).or_insert(own))
        };
        let ids: Vec<_> = entrants.iter().zip(first..).map(id).collect();
        let new = || entrants.iter().enumerate().filter(|(at, _)| ids[*at] == Some(first + *at as PartyId));
        let count_words = || {
            self.first_words.reserve(entrants.len());
            for (at, entrant) in new() {
                self.numbers
                    .extend((!entrant.numbers.is_empty()).then(|| (first + at as PartyId, entrant.numbers.clone())));
                entrant.first_word.iter().for_each(|word| *self.first_words.entry(*word).or_default() += 1);
                entrant
                    .trades
                    .iter()
                    .filter(|_| is_certain(at))
                    .for_each(|it| *self.trades.entry(*it).or_default() += 1);
            }
        };
        let index = || {
            self.index.extend(
                new().filter(|(_, it)| it.first_word.is_some()).map(|(at, it)| (it.skeleton, first + at as PartyId)),
            );
            // A bank may run the article into the name.
            let articled = entrants.iter().zip(&ids).filter(|(entrant, _)| entrant.has_article);
            self.index.extend(articled.filter_map(|(it, id)| Some((skeleton(b"THE") | it.skeleton >> 16, (*id)?))));
            self.index.par_sort_unstable();
        };
        if !entrants.is_empty() {
            rayon::join(count_words, index);
            if first == 0 {
                self.parties = parties
            } else {
                self.parties.append(&mut parties)
            }
            self.certain.resize(self.parties.len(), false);
            ids.iter()
                .enumerate()
                .filter_map(|(at, id)| id.filter(|_| is_certain(at)))
                .for_each(|id| self.certain[id as usize] = true);
            self.landmarks = self.index.iter().step_by(LANDMARK_STEP).map(|(key, _)| (key >> 64) as u64).collect();
            self.is_distinct = vec![true; self.parties.len()];
            for pair in self.index.windows(2).filter(|pair| begins_with(pair[1].0, pair[0].0)) {
                self.is_distinct[pair[0].1 as usize] = false;
                self.is_distinct[pair[1].1 as usize] &= pair[0].0 != pair[1].0;
            }
        }
        ids
    }

    pub fn looks_like_firm(&self, text: &Words) -> bool {
        let after_a_name = |at: &usize| text.class(at - 1) == Class::Name;
        (1..text.len()).filter(after_a_name).any(|at| text.class(at) == Class::Legal || self.is_trade(text, at))
    }

    pub fn is_trade(&self, text: &Words, at: usize) -> bool {
        at < text.len() && text.class(at) == Class::Name && self.trades.get(&hash(skeleton(text.word(at)))) > Some(&1)
    }

    /// Whom `text` names.
    pub fn resolve(&self, text: &Words) -> Named {
        let mut best: Option<(Likeness, Parties)> = None;
        let mut start = 0;
        while start < text.len() {
            let mut step = 1;
            let mut consider = |(id, fit, words): (PartyId, Likeness, usize)| {
                step = if fit.grade == Grade::Whole { step.max(words) } else { step };
                match &mut best {
                    Some((so_far, parties)) if *so_far == fit && !parties.contains(&id) => parties.push(id),
                    Some((so_far, _)) if *so_far >= fit => {}
                    _ => best = Some((fit, Parties::from_buf_and_len([id; 4], 1))),
                }
            };
            if text.class(start) == Class::Name || self.first_words.contains_key(&text.hashes()[start]) {
                match self.spelled_out(text, start) {
                    Some(exact) => consider(exact),
                    None => self.fits(text, start).for_each(consider),
                }
            }
            start += step;
        }
        match best {
            Some((_, parties)) if parties.len() == 1 => Named::Party(parties[0]),
            Some((_, parties)) => Named::OneOf(Box::new(parties)),
            None if text.has(Class::Name) => Named::Stranger { firm: self.looks_like_firm(text) },
            None => Named::Nobody,
        }
    }

    fn named_by(&self, text: &Words, words: Range<usize>) -> Option<PartyId> {
        self.by_letters.get(&identity(text.letters_of(words), &[])).copied()
    }

    /// The name that the unfamiliar words from `start` on spell in full, if no other could fit as well.
    fn spelled_out(&self, text: &Words, start: usize) -> Option<(PartyId, Likeness, usize)> {
        let end = (start + 1..text.len()).find(|at| text.class(*at) != Class::Name).unwrap_or(text.len());
        let letters = Some(text.letters_of(start..end).len()).filter(|letters| *letters >= 4)?;
        let id = self.named_by(text, start..end).filter(|id| self.is_distinct[*id as usize])?;
        Some((id, Likeness::exact(letters), end - start))
    }

    /// Where `wanted` would stand in the index.
    fn place(&self, wanted: u128) -> usize {
        let half = (wanted >> 64) as u64;
        let below = self.landmarks.partition_point(|key| *key < half);
        let level = self.landmarks[below..].iter().take(NEIGHBOURS).take_while(|key| **key == half).count();
        let from = below.saturating_sub(1) * LANDMARK_STEP;
        let to =
            if level < NEIGHBOURS { self.index.len().min((below + level) * LANDMARK_STEP) } else { self.index.len() };
        self.index[from.saturating_sub(NEIGHBOURS)..]
            .iter()
            .take(2 * NEIGHBOURS + LANDMARK_STEP)
            .step_by(2)
            .for_each(prefetch);
        from + self.index[from..to].partition_point(|(key, _)| *key < wanted)
    }

    /// The names that the text spells from word `start`, among those whose consonants begin most like it.
    fn fits(&self, text: &Words, start: usize) -> impl Iterator<Item = (PartyId, Likeness, usize)> {
        let wanted = skeleton(text.letters_from(start));
        let place = self.place(wanted);
        let near = &self.index[place.saturating_sub(NEIGHBOURS)..(place + NEIGHBOURS).min(self.index.len())];
        let most = near.iter().map(|(key, _)| in_common(*key, wanted)).max().unwrap_or(0);
        let closest =
            near.iter().filter(|(key, _)| in_common(*key, wanted) + 1 >= most.max(3) || begins_with(wanted, *key));
        let mut ids: SmallVec<[PartyId; 2 * NEIGHBOURS]> = closest.map(|(_, id)| *id).collect();
        // Many names can share their consonants, so one that is spelled out in full is also looked up as it stands.
        if near.windows(NEIGHBOURS).any(|run| run[0].0 == run[NEIGHBOURS - 1].0) {
            ids.extend(
                (start..text.len().min(start + LONGEST_NAME)).filter_map(|last| self.named_by(text, start..last + 1)),
            );
        }
        for name in ids.iter().map(|id| &self.party(*id).words) {
            prefetch(&name.letters);
            prefetch(&name.words);
        }
        ids.into_iter().filter_map(move |id| {
            let name = &self.party(id).words;
            let (fit, words) = likeness(text, start, name)?;
            let enough = match fit.grade {
                Grade::Faint => false,
                Grade::FirstWord => {
                    let alone = self.first_words[&hash(name.word(0))] == 1 || fit.letters >= 8;
                    alone && text.class(start) == Class::Name
                }
                Grade::Abbreviated | Grade::Whole => true,
            };
            enough.then_some((id, fit, words))
        })
    }
}
