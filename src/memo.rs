//! Remembers the results of a pure function, within a bound on memory.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

const MOST_ENTRIES: usize = 1 << 17;

pub struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce(&K) -> V) -> V {
        if let Some(found) = self.0.borrow().get(&key) {
            return found.clone();
        }
        let value = compute(&key);
        let mut entries = self.0.borrow_mut();
        if entries.len() == MOST_ENTRIES {
            entries.clear();
        }
        entries.insert(key, value.clone());
        value
    }
}
