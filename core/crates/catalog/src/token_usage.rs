//! Finds the tokens that a component's code and stylesheets reference.

use std::collections::{BTreeSet, HashMap};

use futures::future::join_all;
use storybook_io::boxed;
use storybook_model::{Category, StoryGroup, TokenSet};
use storybook_tokens::{find_class_property, format_reference};

use super::Catalog;

/// Maps references in code to indices into `TokenSet::tokens`.
#[derive(Default)]
pub struct TokenReferenceIndex {
    /// Keyed by token name and by preferred reference.
    by_reference: HashMap<String, Vec<usize>>,
    /// Keyed by the suffix of a color utility class: `link` for `bg-link`.
    by_utility_suffix: HashMap<String, Vec<usize>>,
}

impl TokenReferenceIndex {
    fn from_token_set(token_set: &TokenSet) -> Self {
        let mut references = Self::default();
        for (index, token) in token_set.tokens.iter().enumerate() {
            let preferred_reference =
                format_reference(token).filter(|code| code.contains(['.', '-']) && code.contains(char::is_alphabetic));
            preferred_reference
                .into_iter()
                .chain([token.name.clone()])
                .for_each(|word| references.by_reference.entry(word).or_default().push(index));
            if let Some(suffix) = token.notes.utility.clone().filter(|_| token.category == Category::Colors) {
                references.by_utility_suffix.entry(suffix).or_default().push(index);
            }
        }
        references
    }

    fn find_token_indices(&self, word: &str) -> impl Iterator<Item = &usize> {
        let find_by_suffix = || self.by_utility_suffix.get(word.get(find_class_property(word)?.1 + 1..)?);
        self.by_reference
            .get(word)
            .into_iter()
            .chain((!self.by_utility_suffix.is_empty()).then(find_by_suffix).flatten())
            .flatten()
    }
}

impl Catalog {
    /// The names of the tokens that `group` uses. The result is memoized.
    #[boxed]
    pub async fn load_used_tokens(&self, group: &StoryGroup) -> Vec<String> {
        self.used_tokens.get_or_compute(self.get_key(&group.title), self.collect_used_tokens(group)).await
    }

    pub(super) async fn collect_used_tokens(&self, group: &StoryGroup) -> Vec<String> {
        let texts =
            join_all(self.readers.iter().map(|reader| reader.load_component_style_sources(group))).await.concat();
        if texts.is_empty() {
            return group.tokens.clone();
        }
        let token_set = self.load_tokens().await;
        let references = self.token_references.get_or_init(|| TokenReferenceIndex::from_token_set(&token_set));
        let words = texts.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"-_.$".contains(c)));
        let used_indices: BTreeSet<&usize> =
            words.filter(|word| !word.is_empty()).flat_map(|word| references.find_token_indices(word)).collect();
        group
            .tokens
            .iter()
            .cloned()
            .chain(used_indices.into_iter().map(|&index| token_set.tokens[index].name.clone()))
            .collect()
    }
}
