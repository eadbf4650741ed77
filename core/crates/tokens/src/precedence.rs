//! Selects the winning definition of each token, by default and in each theme, in the order of the CSS cascade.

use indexmap::{IndexMap, IndexSet};
use storybook_model::SortExt;

use super::cascade::LoadScope;
use super::source::Definition;
use super::theme_classes::rank_theme;

pub type Values<'a> = IndexMap<&'a str, &'a str>;

/// The cascade layers in the order of their first declaration, each by its dotted path.
#[derive(Clone, Default)]
pub struct LayerOrder(IndexSet<String>);

fn list_path_prefixes(path: &str) -> impl Iterator<Item = &str> {
    const MAX_DEPTH: usize = 32;
    let ancestors = path.match_indices('.').take(MAX_DEPTH).map(|(index, _)| &path[..index]);
    ancestors.chain((!path.is_empty()).then_some(path))
}

impl LayerOrder {
    pub fn declare_layer(&mut self, path: &str) {
        self.0.extend(list_path_prefixes(path).map(str::to_owned));
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Later layers rank higher, and a layer's own declarations outrank its sublayers. `!important` reverses both.
    fn rank_layer(&self, path: &str, is_important: bool) -> Vec<usize> {
        let indices = list_path_prefixes(path).map(|prefix| self.0.get_index_of(prefix).map_or(0, |index| index + 1));
        indices.chain([usize::MAX]).map(|index| if is_important { usize::MAX - index } else { index }).collect()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_body: bool,
    is_important: bool,
    layer: Vec<usize>,
    specificity: usize,
}

struct Candidate<'a> {
    definition: &'a Definition,
    load_scope: LoadScope,
    rank: Rank,
    source_order: usize,
}

/// Tailwind's `@theme inline { --radius: var(--radius) }` only creates a class.
pub fn is_self_reference(name: &str, value: &str) -> bool {
    value.strip_prefix("var(").and_then(|rest| rest.strip_suffix(')')) == Some(name)
}

impl Candidate<'_> {
    fn get_priority(&self) -> impl Ord {
        let Definition { name, value, position, .. } = self.definition;
        (!is_self_reference(name, value), !position.is_initial_value, self.load_scope, &self.rank, self.source_order)
    }

    /// Whether this theme definition takes effect although `default` also applies.
    fn overrides(&self, default: &Self) -> bool {
        let (position, default_position) = (&self.definition.position, &default.definition.position);
        // The load order of separate stylesheets is unknown.
        let may_be_later =
            position.source_index != default_position.source_index || self.source_order > default.source_order;
        !position.is_on_root
            || default_position.is_initial_value
            || self.rank > default.rank
            || (self.rank == default.rank && may_be_later)
    }
}

/// Returns the default values and each theme's overrides.
pub fn select_values<'a>(
    definitions: &'a [(Definition, LoadScope)],
    layers: &LayerOrder,
) -> (Values<'a>, IndexMap<&'a str, Values<'a>>) {
    let mut candidates_by_theme = IndexMap::<Option<&str>, IndexMap<&str, Vec<Candidate<'_>>>>::new();
    for (source_order, (definition, load_scope)) in definitions.iter().enumerate() {
        let (position, is_important) = (&definition.position, definition.important);
        let layer = layers.rank_layer(&position.layer, is_important);
        let rank = Rank { is_body: position.is_body, is_important, layer, specificity: position.specificity };
        let candidates = candidates_by_theme.entry(position.theme.as_deref()).or_default();
        let candidate = Candidate { definition, load_scope: *load_scope, rank, source_order };
        candidates.entry(&definition.name).or_default().push(candidate);
    }
    for candidates in candidates_by_theme.values_mut().flat_map(IndexMap::values_mut) {
        candidates.stable_sort_by(|left, right| left.get_priority().cmp(&right.get_priority()));
    }
    let defaults = candidates_by_theme.shift_remove(&None).unwrap_or_default();
    let get_value = |Candidate { definition, .. }: &Candidate<'a>| {
        let registrations = defaults.get(definition.name.as_str()).into_iter().flatten();
        let mut registrations = registrations.filter(|candidate| candidate.definition.position.is_initial_value);
        let registration = (definition.value == "initial").then(|| registrations.next_back()).flatten();
        registration.map_or(*definition, |candidate| candidate.definition).value.as_str()
    };

    let mut themes = IndexMap::<&str, Values<'_>>::new();
    for (theme, candidates_by_name) in &candidates_by_theme {
        for (name, candidates) in candidates_by_name {
            let takes_effect = |candidate: &&Candidate<'_>| match defaults.get(name).and_then(|list| list.last()) {
                Some(default) => candidate.overrides(default),
                None => !candidate.definition.position.is_tentative,
            };
            if let Some(winner) = candidates.iter().rfind(takes_effect) {
                themes.entry(theme.unwrap_or_default()).or_default().insert(name, get_value(winner));
            }
        }
    }
    for (name, candidates) in &defaults {
        for [overridden, winner] in candidates.array_windows() {
            let other_widths = &winner.definition.position.other_widths;
            if let Some(theme) = other_widths
                && overridden.definition.position.other_widths != *other_widths
                && candidates.last().is_some_and(|last| last.definition.position.other_widths.is_some())
            {
                themes.entry(theme).or_default().insert(name, get_value(overridden));
            }
        }
    }
    themes.sort_by_key(|name, _| rank_theme(name));
    let default = defaults.iter().filter_map(|(name, candidates)| Some((*name, get_value(candidates.last()?))));
    (default.collect(), themes)
}
