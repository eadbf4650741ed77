//! Asynchronous memoization: each key is computed once, and concurrent callers share the result.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_lock::OnceCell;
use rustc_hash::FxHashMap;

/// Ignores poisoning, because no mutex in this crate guards an invariant that a panic can leave broken.
pub fn lock_ignoring_poison<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceCell<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    /// If the task that polls `compute` is cancelled, a waiting task polls its own `compute` future.
    pub fn get_or_compute<F: Future<Output = V>>(&self, key: K, compute: F) -> impl Future<Output = V> + use<K, V, F> {
        let cell = lock_ignoring_poison(&self.0).entry(key).or_default().clone();
        // Unboxed, `compute` is stored several times in the returned future, which grows to 400 KB with nested memos.
        let compute = cell.get().cloned().ok_or_else(|| Box::pin(compute));
        async move {
            match compute {
                Ok(cached) => cached,
                Err(compute) => cell.get_or_init(|| compute).await.clone(),
            }
        }
    }

    pub fn peek(&self, key: &K) -> Option<V> {
        lock_ignoring_poison(&self.0).get(key)?.get().cloned()
    }

    pub fn extend(&self, entries: impl Iterator<Item = (K, V)>) {
        lock_ignoring_poison(&self.0).extend(entries.map(|(key, value)| (key, Arc::new(value.into()))));
    }

    pub fn get_completed(&self) -> Vec<(K, V)> {
        lock_ignoring_poison(&self.0)
            .iter()
            .filter_map(|(key, cell)| Some((key.clone(), cell.get()?.clone())))
            .collect()
    }
}
