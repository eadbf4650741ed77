//! Stable sorts that share one instance of the algorithm. `slice::sort_by` is compiled again for each closure, at about
//! 5 KB each.

use std::cmp::Ordering;

/// Each method has the result of the slice's method whose name lacks `stable_`.
pub trait SortExt<T> {
    fn stable_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);
    fn stable_sort_by_key<K: Ord>(&mut self, get_key: impl FnMut(&T) -> K);
    fn stable_sort_by_cached_key<K: Ord>(&mut self, get_key: impl FnMut(&T) -> K);
}

/// Returns, for each index in turn, the index to swap it with so that the `length` items become sorted.
#[inline(never)]
fn compute_swaps(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..length).collect();
    indices.sort_by(|&left, &right| compare(left, right));
    for target in 0..length {
        // An earlier swap has moved each item that was before `target`.
        while indices[target] < target {
            indices[target] = indices[indices[target]];
        }
    }
    indices
}

fn apply_swaps<T>(items: &mut [T], swaps: &[usize]) {
    swaps.iter().enumerate().for_each(|(target, &source)| items.swap(target, source));
}

impl<T> SortExt<T> for [T] {
    fn stable_sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let swaps = compute_swaps(self.len(), &mut |left, right| compare(&self[left], &self[right]));
        apply_swaps(self, &swaps);
    }

    fn stable_sort_by_key<K: Ord>(&mut self, mut get_key: impl FnMut(&T) -> K) {
        self.stable_sort_by(|left, right| get_key(left).cmp(&get_key(right)));
    }

    fn stable_sort_by_cached_key<K: Ord>(&mut self, get_key: impl FnMut(&T) -> K) {
        if self.len() > 1 {
            let keys: Vec<K> = self.iter().map(get_key).collect();
            apply_swaps(self, &compute_swaps(keys.len(), &mut |left, right| keys[left].cmp(&keys[right])));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::SortExt;

    #[test]
    fn order_is_that_of_the_standard_library() {
        for length in 0..200 {
            let items: Vec<(usize, usize)> = (0..length).map(|index| ((index * index + length) % 23, index)).collect();
            let [mut expected, mut by_key, mut by_cached_key] = [items.clone(), items.clone(), items];
            expected.sort_by_key(|item| item.0);
            by_key.stable_sort_by_key(|item| item.0);
            by_cached_key.stable_sort_by_cached_key(|item| item.0);
            assert_eq!((&by_key, &by_cached_key), (&expected, &expected));
        }
    }
}
