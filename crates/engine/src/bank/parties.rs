//! The names that the company's own books use, and which of them a text means.

use books::Text;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::likeness::{Grade, Likeness, is_consonant, likeness};
use super::text::{Class, Words, hash};

/// How many names on each side of a text's place in the index are compared with it.
const NEIGHBOURS: usize = 6;

/// In words.
const LONGEST_NAME: usize = 5;

pub type PartyId = u32;

pub struct Party {
    pub title: Text,
    /// Without its legal form.
    pub words: Words,
    /// Its first three consonants.
    pub start: u32,
    /// It is known to be a name. Otherwise it is the unfamiliar words of a memo.
    pub certain: bool,
}

/// Whom a line names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Named {
    #[default]
    Nobody,
    /// One party, or the few that the text fits equally well.
    Known(SmallVec<[PartyId; 2]>),
    /// Words that are in no name of the books; `firm` if they look like a company's.
    Stranger { firm: bool },
    /// A batch of lines from different parties.
    Several,
}

impl Named {
    pub fn party(id: PartyId) -> Self {
        Self::Known(SmallVec::from_elem(id, 1))
    }

    pub fn parties(&self) -> &[PartyId] {
        if let Self::Known(parties) = self { parties } else { &[] }
    }

    pub fn shared_with(&self, other: &Self) -> Option<PartyId> {
        self.parties().iter().copied().find(|party| other.parties().contains(party))
    }
}

#[derive(Default)]
pub struct Directory {
    parties: Vec<Party>,
    by_title: FxHashMap<Text, Option<PartyId>>,
    by_letters: FxHashMap<u64, PartyId>,
    /// By the consonants that each name begins with.
    index: Vec<(u128, PartyId)>,
    /// How many names begin with each word.
    first_words: FxHashMap<u64, u32>,
    /// How many names have each later word, by its consonants: `Logistics`, `Foods`.
    trades: FxHashMap<u128, u32>,
}

/// The first sixteen consonants, as a number that sorts like them.
fn skeleton(letters: &[u8]) -> u128 {
    let mut packed = [0; 16];
    packed.iter_mut().zip(letters.iter().filter(|letter| is_consonant(letter))).for_each(|(to, from)| *to = *from);
    u128::from_be_bytes(packed)
}

impl Directory {
    pub fn party(&self, id: PartyId) -> &Party {
        &self.parties[id as usize]
    }

    /// The party that the books call `title`, once it has been added.
    pub fn titled(&self, title: &str) -> Option<PartyId> {
        *self.by_title.get(title)?
    }

    pub fn add_title(&mut self, title: &Text) {
        if !title.is_empty() && !self.by_title.contains_key(title) {
            let words = Words::of(title);
            let filler = |at| at == 0 && words.word(0) == b"THE" || words.word(at) == b"AND";
            let name = words.only(|at| !filler(at) && (at == 0 || words.class(at) != Class::Legal));
            // Digits set `Store 12` apart from `Store 13`.
            let numbers: SmallVec<[u64; 2]> = words.references.iter().map(|reference| reference.core).collect();
            let id = (name.len() > 0 || !numbers.is_empty()).then(|| self.add(title.clone(), name, &numbers, true));
            if let Some(id) = id.filter(|_| words.len() > 1 && words.word(0) == b"THE") {
                self.index.push((skeleton(words.letters_from(0)), id)); // a bank may run the article into the name
            }
            self.by_title.insert(title.clone(), id);
        }
    }

    /// Adds the unfamiliar words of a memo as a name.
    pub fn add_memo(&mut self, memo: &Words) -> PartyId {
        let name = memo.only(|at| memo.class(at) == Class::Name);
        self.add(name.joined().into(), name, &[], self.looks_like_firm(memo))
    }

    fn add(&mut self, title: Text, words: Words, numbers: &[u64], certain: bool) -> PartyId {
        let letters = if words.len() == 0 { &[] } else { words.letters_from(0) };
        let next = self.parties.len() as PartyId;
        let id = *self.by_letters.entry(hash((letters, numbers))).or_insert(next);
        if id == next {
            if words.len() > 0 {
                self.index.push((skeleton(letters), id));
                *self.first_words.entry(hash(words.word(0))).or_default() += 1;
            }
            for (word, _) in
                words.iter().skip(1).filter(|(word, class)| certain && *class == Class::Name && word.len() > 3)
            {
                *self.trades.entry(skeleton(word)).or_default() += 1;
            }
            self.parties.push(Party { title, start: (skeleton(letters) >> 104) as u32, words, certain });
        }
        self.parties[id as usize].certain |= certain;
        id
    }

    /// Makes the names added so far findable.
    pub fn sort(&mut self) {
        self.index.sort();
    }

    pub fn looks_like_firm(&self, text: &Words) -> bool {
        let after_a_name = |at: &usize| text.class(at - 1) == Class::Name;
        (1..text.len()).filter(after_a_name).any(|at| text.class(at) == Class::Legal || self.is_trade(text, at))
    }

    pub fn is_trade(&self, text: &Words, at: usize) -> bool {
        at < text.len() && text.class(at) == Class::Name && self.trades.get(&skeleton(text.word(at))) > Some(&1)
    }

    /// Whom `text` names.
    pub fn resolve(&self, text: &Words) -> Named {
        let mut best: Option<(Likeness, SmallVec<[PartyId; 2]>)> = None;
        let mut start = 0;
        while start < text.len() {
            let mut step = 1;
            if text.class(start) == Class::Name || self.first_words.contains_key(&hash(text.word(start))) {
                for (id, fit, words) in self.fits(text, start) {
                    step = if fit.grade == Grade::Whole { step.max(words) } else { step };
                    match &mut best {
                        Some((so_far, parties)) if *so_far == fit && !parties.contains(&id) => parties.push(id),
                        Some((so_far, _)) if *so_far >= fit => {}
                        _ => best = Some((fit, SmallVec::from_elem(id, 1))),
                    }
                }
            }
            start += step;
        }
        match best {
            Some((_, parties)) => Named::Known(parties),
            None if text.has(Class::Name) => Named::Stranger { firm: self.looks_like_firm(text) },
            None => Named::Nobody,
        }
    }

    /// The names that the text spells from word `start`, among those whose consonants begin most like it.
    fn fits(&self, text: &Words, start: usize) -> impl Iterator<Item = (PartyId, Likeness, usize)> {
        let wanted = skeleton(text.letters_from(start));
        let place = self.index.partition_point(|(key, _)| *key < wanted);
        let near = &self.index[place.saturating_sub(NEIGHBOURS)..(place + NEIGHBOURS).min(self.index.len())];
        let in_common = move |key: u128| (key ^ wanted).leading_zeros() / 8;
        let most = near.iter().map(|(key, _)| in_common(*key)).max().unwrap_or(0);
        let closest = near.iter().filter(move |(key, _)| {
            let whole_name = in_common(*key) >= 16 - key.trailing_zeros() / 8;
            in_common(*key) + 1 >= most && in_common(*key) >= 2 || whole_name
        });
        // Many names can share their consonants, so one that is spelled out in full is also looked up as it stands.
        let spelled = (start..text.len().min(start + LONGEST_NAME)).filter_map(move |last| {
            let letters = text.letters_from(start);
            let length = letters.len() - text.letters_from(last).len() + text.word(last).len();
            self.by_letters.get(&hash((&letters[..length], &[0_u64; 0][..]))).copied()
        });
        let is_crowded = near.windows(NEIGHBOURS).any(|run| run[0].0 == run[NEIGHBOURS - 1].0);
        closest.map(|(_, id)| *id).chain(is_crowded.then_some(spelled).into_iter().flatten()).filter_map(move |id| {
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
