//! The tokens of one category in the order of a coordinate, so that a search for the nearest visits few of them.

use storybook_model::SortExt;

/// A coordinate, and the index of its token.
type Entry = (f32, usize);

pub struct SortedTokens(Vec<Entry>);

impl SortedTokens {
    pub fn new(mut entries: Vec<Entry>) -> Self {
        entries.stable_sort_by(|left, right| left.0.total_cmp(&right.0));
        Self(entries)
    }

    pub fn filter_indices(&self, predicate: impl Fn(usize) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|(_, index)| predicate(*index)).collect())
    }

    pub fn has_several_coordinates(&self) -> bool {
        self.0.first().map(|entry| entry.0) != self.0.last().map(|entry| entry.0)
    }

    /// The entries up to `coordinate` and those above it, both in ascending order.
    pub fn split_at(&self, coordinate: f32) -> (&[Entry], &[Entry]) {
        self.0.split_at(self.0.partition_point(|(other, _)| *other <= coordinate))
    }

    /// Lists each token's distance from `coordinate` and its index, nearest first.
    pub fn list_outward(&self, coordinate: f32) -> impl Iterator<Item = (f32, usize)> {
        let (mut lower, mut upper) = self.split_at(coordinate);
        std::iter::from_fn(move || {
            let is_lower_nearer = match (lower.last(), upper.first()) {
                (Some(below), Some(above)) => coordinate - below.0 <= above.0 - coordinate,
                (below, _) => below.is_some(),
            };
            let (other, index) = if is_lower_nearer { lower.split_off_last() } else { upper.split_off_first() }?;
            Some(((other - coordinate).abs(), *index))
        })
    }
}
