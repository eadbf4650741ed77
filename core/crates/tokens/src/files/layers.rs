//! The model that all token file formats share: ordered token trees, each of which applies in some themes.

use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::Value as Json;
use storybook_model::TokenFormat;

pub const MAX_THEMES: usize = 64;

/// One dimension of theming, such as the brand or the color scheme.
pub struct Axis {
    /// The first context is the default.
    pub contexts: Vec<String>,
    /// The directory whose file names gave the contexts, if none of the names identifies a default.
    pub undecided_directory: Option<String>,
    /// The contexts are file names, which a theme such as `dark-dimmed` selects by its words.
    pub is_inferred: bool,
}

/// The selected contexts that are not the default of their axis.
pub type Theme<'a> = [&'a str];

impl Axis {
    pub fn new(contexts: Vec<String>) -> Arc<Self> {
        Arc::new(Self { contexts, undecided_directory: None, is_inferred: false })
    }

    pub fn for_color_scheme() -> Arc<Self> {
        Arc::new(Self {
            contexts: vec![String::new(), "dark".to_owned()],
            undecided_directory: None,
            is_inferred: true,
        })
    }

    fn select_context(&self, theme: &Theme<'_>) -> Option<&String> {
        let contexts = self.contexts.iter().take(MAX_THEMES + 1);
        let is_implied =
            |name: &&String| self.is_inferred && theme.iter().any(|context| extends_context(context, name));
        let implied = || contexts.clone().skip(1).filter(is_implied).max_by_key(|name| name.len());
        contexts.clone().find(|name| theme.contains(&name.as_str())).or_else(implied).or(self.contexts.first())
    }
}

/// Whether `context` has the words of `base` and others, as `dark-dimmed` has those of `dark`.
pub fn extends_context(context: &str, base: &str) -> bool {
    context.len() > base.len() && base.split('-').all(|word| context.split('-').any(|other| other == word))
}

/// Holds in the themes that select one of `contexts` on `axis`.
#[derive(Clone)]
pub struct Condition {
    pub axis: Arc<Axis>,
    pub contexts: Vec<String>,
}

impl Condition {
    pub fn new(axis: &Arc<Axis>, context: &str) -> Self {
        Self { axis: axis.clone(), contexts: vec![context.to_owned()] }
    }
}

#[derive(Clone)]
pub struct Layer {
    pub tree: Arc<Json>,
    /// The file that orders this layer, for messages. Layers of different files have no defined order.
    pub label: String,
    pub format: TokenFormat,
    pub conditions: Vec<Condition>,
    /// Tokens Studio's conventions apply: a dimension without a unit is in pixels.
    pub is_studio: bool,
}

impl Layer {
    pub fn new(tree: Json, label: &str) -> Self {
        let is_studio = super::studio::has_studio_syntax(&tree);
        let (tree, label) = (Arc::new(tree), label.to_owned());
        Self { tree, label, format: TokenFormat::Json, conditions: Vec::new(), is_studio }
    }

    pub fn with_condition(mut self, condition: Option<Condition>) -> Self {
        self.conditions.extend(condition);
        self
    }

    /// Whether this layer applies in some themes only, and not in the same ones as `other`.
    pub fn is_variant_of(&self, other: &Self) -> bool {
        let contexts = self.conditions.iter().map(|condition| &condition.contexts);
        !self.conditions.is_empty() && !contexts.eq(other.conditions.iter().map(|condition| &condition.contexts))
    }

    pub fn is_active(&self, theme: &Theme<'_>) -> bool {
        let holds = |Condition { axis, contexts }: &Condition| {
            axis.select_context(theme).is_some_and(|selected| contexts.contains(selected))
        };
        self.conditions.iter().all(holds)
    }
}

pub fn is_default_name(name: &str) -> bool {
    ["", "light", "default", "base", "light-mode", "light-theme"]
        .contains(&name.to_lowercase().replace(' ', "-").as_str())
}

/// Moves the context that is named as a default to the front.
pub fn sort_default_first(mut contexts: Vec<String>) -> Vec<String> {
    if let Some(index) = contexts.iter().position(|name| is_default_name(name)) {
        contexts[..=index].rotate_right(1);
    }
    contexts
}

/// Lists each non-default context, then the combinations of contexts from different `axes`. The flag is false if
/// `MAX_THEMES` excluded some.
pub fn list_themes<'a>(axes: impl Iterator<Item = &'a [String]>) -> (Vec<Vec<&'a str>>, bool) {
    // Axes that share a context are one dimension.
    let mut dimensions: Vec<IndexSet<&str>> = Vec::new();
    for contexts in axes {
        let mut names: IndexSet<&str> = contexts.iter().skip(1).take(MAX_THEMES + 1).map(String::as_str).collect();
        let index = dimensions.iter().position(|other| !other.is_disjoint(&names)).unwrap_or(dimensions.len());
        for other in dimensions.extract_if(.., |other| !other.is_disjoint(&names)).collect::<Vec<_>>() {
            names = other.into_iter().chain(names).collect();
        }
        if !names.is_empty() && dimensions.len() <= MAX_THEMES {
            dimensions.insert(index, names);
        }
    }
    let mut themes: Vec<Vec<&str>> = dimensions.iter().flatten().map(|name| vec![*name]).collect();
    let permutation_count = dimensions.iter().fold(1_usize, |count, names| count.saturating_mul(names.len() + 1));
    if permutation_count > MAX_THEMES + 1 {
        themes.truncate(MAX_THEMES);
        return (themes, false);
    }
    let mut permutations = vec![Vec::new()];
    for names in &dimensions {
        let prefixes = permutations.clone();
        permutations
            .extend(names.iter().flat_map(|name| prefixes.iter().map(|prefix| [&prefix[..], &[*name]].concat())));
    }
    themes.extend(permutations.into_iter().filter(|theme| theme.len() > 1));
    (themes, true)
}
