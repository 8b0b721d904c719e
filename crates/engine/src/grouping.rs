//! Finds the rows that share a key, on all cores and without sorting them.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

/// Places in a list, rising.
pub type Group = SmallVec<[u32; 4]>;

/// The keys are dealt into heaps for about this many places each, so that a heap's table fits a core's cache.
const HEAP: usize = 16_384;
const MOST_HEAPS: usize = 64;

/// The same in every run.
#[inline]
pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The sets of two or more `places`, which must rise, that share a key. They come in the order of their second members.
///
/// Keys are compared by a 64-bit hash with a random seed: among a million, two collide once in 30 million runs.
pub fn groups<I>(places: impl IndexedParallelIterator<Item = u32>, keys: impl Fn(u32) -> I + Sync) -> Vec<Group>
where
    I: IntoIterator<Item: Hash>,
{
    let (hasher, heaps) =
        (foldhash::quality::RandomState::default(), (places.len() / HEAP).next_power_of_two().min(MOST_HEAPS));
    let share = (places.len() / (8 * rayon::current_num_threads())).max(HEAP / 8);
    let deal = |mut dealt: Vec<Vec<(u64, u32)>>, place| {
        let hashes = keys(place).into_iter().map(|key| hasher.hash_one(key));
        hashes.for_each(|hash| dealt[hash as usize & (heaps - 1)].push((hash, place)));
        dealt
    };
    let empty = || (0..heaps).map(|_| Vec::with_capacity(2 * share / heaps)).collect();
    let dealt: Vec<_> = places.fold_chunks(share, empty, deal).collect();
    // For each key, its first place, and its group once there is a second.
    let gather = |seen: &mut FxHashMap<u64, (u32, u32)>, heap: usize| {
        seen.clear();
        seen.reserve(dealt.iter().map(|share| share[heap].len()).sum());
        let mut groups: Vec<Group> = Vec::new();
        for &(hash, place) in dealt.iter().flat_map(|share| &share[heap]) {
            let (first, group) = match seen.entry(hash) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => {
                    unknown.insert((place, u32::MAX));
                    continue;
                }
            };
            match groups.get_mut(*group as usize) {
                Some(group) if group.last() == Some(&place) => {}
                Some(group) => group.push(place),
                None if *first == place => {}
                None => {
                    *group = groups.len() as u32;
                    groups.push(Group::from_buf_and_len([*first, place, 0, 0], 2));
                }
            }
        }
        groups
    };
    let heaps: Vec<Vec<Group>> = (0..heaps).into_par_iter().map_init(FxHashMap::default, gather).collect();
    let mut groups = Vec::with_capacity(heaps.iter().map(Vec::len).sum());
    heaps.into_iter().for_each(|heap| groups.extend(heap));
    groups.par_sort_by(|a, b| a[1].cmp(&b[1]).then_with(|| a.cmp(b)));
    groups
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn it_finds_the_groups_that_a_map_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in [0, 1, 50, 20_000] {
            let keys: Vec<Vec<u32>> =
                (0..count).map(|_| (0..rng.u8(..4)).map(|_| rng.u32(..=count)).collect()).collect();
            let mut by_key: BTreeMap<u32, BTreeSet<u32>> = BTreeMap::new();
            for (place, keys) in (0..).zip(&keys) {
                keys.iter().for_each(|key| _ = by_key.entry(*key).or_default().insert(place));
            }
            let mut expected: Vec<Group> =
                by_key.into_values().filter(|it| it.len() > 1).map(Group::from_iter).collect();
            expected.sort_by_key(|group| (group[1], group.clone()));
            assert_eq!(groups((0..count).into_par_iter(), |place| &keys[place as usize]), expected);
        }
    }
}
