//! A map that keeps only a hash of each key. Where keys point into a million rows, comparing them is most of the cost.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use foldhash::quality::RandomState;
use rustc_hash::FxHashMap;

/// The hash has 64 bits and a random seed, as in [`crate::grouping::groups`].
#[derive(Debug)]
pub struct Keyed<K, V> {
    hasher: RandomState,
    values: FxHashMap<u64, V>,
    key: PhantomData<K>,
}

impl<K, V> Default for Keyed<K, V> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<K, V> Keyed<K, V> {
    pub fn with_capacity(keys: usize) -> Self {
        let values = FxHashMap::with_capacity_and_hasher(keys, Default::default());
        Self { hasher: RandomState::default(), values, key: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }
}

impl<K: Hash, V> Keyed<K, V> {
    pub fn entry(&mut self, key: K) -> Entry<'_, u64, V> {
        self.values.entry(self.hasher.hash_one(key))
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.entry(key).insert_entry(value);
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.values.get(&self.hasher.hash_one(key))
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.values.get_mut(&self.hasher.hash_one(key))
    }
}
