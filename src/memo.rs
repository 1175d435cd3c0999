//! Remembers the results of a pure function for all threads, within a bound on memory.

use std::hash::{BuildHasher, Hash};
use std::sync::Mutex;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// So many that two threads seldom want the same one.
const SHARDS: usize = 64;
const MOST_ENTRIES_PER_SHARD: usize = 1 << 12;

pub struct Memo<K, V>([Mutex<FxHashMap<K, V>>; SHARDS]);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub const fn new() -> Self {
        Memo([const { Mutex::new(FxHashMap::with_hasher(FxBuildHasher)) }; SHARDS])
    }

    pub fn get(&self, key: K, compute: impl FnOnce(&K) -> V) -> V {
        // The table itself uses the lowest and the highest bits.
        let shard = &self.0[(FxBuildHasher.hash_one(&key) >> 32) as usize % SHARDS];
        let lock = || shard.lock().expect("nothing panics while it holds a shard");
        if let Some(found) = lock().get(&key) {
            return found.clone();
        }
        let (value, mut entries) = (compute(&key), lock());
        if entries.len() == MOST_ENTRIES_PER_SHARD {
            entries.clear();
        }
        entries.insert(key, value.clone());
        value
    }
}
