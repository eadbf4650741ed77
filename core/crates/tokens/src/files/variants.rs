//! Infers themes from files that no manifest orders: sibling files or directories that define the same tokens are
//! alternatives, as in `brands/north/color.json` and `brands/south/color.json`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::layers::{Axis, Condition, Layer, extends_context, is_default_name, sort_default_first};
use super::tree::visit_tokens;
use crate::{has_any_word, split_name};

/// The names of files that other files build on.
const BASE_WORDS: &str = "base global globals core common shared primitive primitives foundation foundations index";
/// The names of directories whose children are alternatives.
const CONTAINER_WORDS: &str = "brand brands theme themes mode modes platform platforms densities schemes";
const THEME_WORDS: &str = "dark light contrast dimmed compact dense comfortable mobile tablet desktop";

pub fn has_dark_word(name: &str) -> bool {
    has_any_word(&split_name(name), "dark")
}

pub fn has_theme_word(name: &str) -> bool {
    has_any_word(&split_name(name), THEME_WORDS)
}

/// A file or an export.
pub struct Candidate {
    /// Its directories, then its name without an extension.
    segments: Vec<String>,
    token_names: Vec<String>,
    layer: Layer,
    /// How many specific names its path has. Higher values override lower ones.
    specificity: usize,
}

impl Candidate {
    pub fn new(segments: Vec<String>, layer: Layer) -> Self {
        let mut token_names = Vec::new();
        visit_tokens(&layer.tree, "", &mut |name, _| token_names.push(name.to_owned()));
        Self { segments, token_names, layer, specificity: 0 }
    }
}

/// A child of a directory, and the indices of the candidates in it.
type Sibling = (String, Vec<usize>);

pub fn infer_layers(mut candidates: Vec<Candidate>) -> Vec<Layer> {
    let indices: Vec<usize> = (0..candidates.len()).collect();
    assign_conditions(&mut candidates, &indices, 0);
    let mut layers = std::collections::BTreeMap::<_, Vec<Layer>>::new();
    for Candidate { layer, specificity, .. } in candidates {
        layers.entry((layer.conditions.len(), specificity)).or_default().push(layer);
    }
    layers.into_values().flatten().collect()
}

fn assign_conditions(candidates: &mut [Candidate], indices: &[usize], depth: usize) {
    let mut siblings = IndexMap::<String, Vec<usize>>::new();
    for &index in indices {
        if let Some(segment) = candidates[index].segments.get(depth) {
            siblings.entry(segment.clone()).or_default().push(index);
        }
    }
    let siblings: Vec<Sibling> = siblings.into_iter().collect();
    let Some(&first_index) = siblings.first().and_then(|(_, members)| members.first()) else { return };
    let directory = candidates[first_index].segments[..depth].join("/");
    for group in group_by_overlap(candidates, &siblings, &directory) {
        assign_axis(candidates, &group, &directory);
    }
    siblings.iter().for_each(|(_, members)| assign_conditions(candidates, members, depth + 1));
}

fn is_container(name: &str) -> bool {
    CONTAINER_WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(name))
}

/// Groups each sibling with the earlier one that has at least half of the token names of the smaller of the two.
fn group_by_overlap<'s>(candidates: &[Candidate], siblings: &'s [Sibling], directory: &str) -> Vec<Vec<&'s Sibling>> {
    let is_in_container = is_container(storybook_syntax::paths::file_name(directory));
    let (mut groups, mut group_sizes) = (Vec::<Vec<&Sibling>>::new(), Vec::new());
    let mut group_by_name = HashMap::<&str, usize>::new();
    for sibling in siblings.iter().filter(|(name, _)| !is_container(name)) {
        let names: HashSet<&str> =
            sibling.1.iter().flat_map(|&index| &candidates[index].token_names).map(String::as_str).collect();
        let mut overlaps = std::collections::BTreeMap::<usize, usize>::new();
        names
            .iter()
            .filter_map(|name| group_by_name.get(name))
            .for_each(|&group| *overlaps.entry(group).or_default() += 1);
        let is_alternative =
            |&(group, count): &(usize, usize)| is_in_container || count * 2 >= names.len().min(group_sizes[group]);
        let group = overlaps.into_iter().filter(is_alternative).max_by_key(|(_, count)| *count).map(|(group, _)| group);
        let group = group.unwrap_or_else(|| {
            groups.push(Vec::new());
            group_sizes.push(names.len());
            groups.len() - 1
        });
        groups[group].push(sibling);
        names.into_iter().for_each(|name| _ = group_by_name.entry(name).or_insert(group));
    }
    groups
}

/// Names each of `group` by the words that the others do not all have. A base file has the empty name.
fn list_context_names(group: &[&Sibling]) -> Vec<String> {
    let word_lists: Vec<Vec<String>> = group.iter().map(|(name, _)| split_name(name)).collect();
    let mut common_words = word_lists.first().cloned().unwrap_or_default();
    word_lists.iter().for_each(|words| common_words.retain(|word| words.contains(word)));
    let get_name = |words: &Vec<String>| {
        let own_words: Vec<String> = words.iter().filter(|word| !common_words.contains(word)).cloned().collect();
        match own_words.as_slice() {
            [_] if has_any_word(&own_words, BASE_WORDS) => String::new(),
            // `brand-2` keeps its common word.
            [word] if word.len() == 1 || word.parse::<u32>().is_ok() => words.join("-"),
            _ => own_words.join("-"),
        }
    };
    word_lists.iter().map(get_name).collect()
}

fn assign_axis(candidates: &mut [Candidate], group: &[&Sibling], directory: &str) {
    let names = list_context_names(group);
    let mut contexts: Vec<String> = names.iter().cloned().collect::<indexmap::IndexSet<_>>().into_iter().collect();
    let is_in_container = is_container(storybook_syntax::paths::file_name(directory));
    // A base file and one other file are more likely to be a file and its overrides than two themes.
    let is_override = contexts.len() == 2 && contexts.contains(&String::new()) && !is_in_container;
    let has_themes = contexts.len() > 1 && (!is_override || contexts.iter().any(|name| has_theme_word(name)));
    // Dark contexts are last, so that none is the default.
    let (dark_contexts, other_contexts): (Vec<_>, Vec<_>) = contexts.into_iter().partition(|name| has_dark_word(name));
    contexts = sort_default_first([other_contexts, dark_contexts].concat());
    let has_default =
        contexts.first().is_some_and(|name| is_default_name(name)) || contexts.len() == 2 && contexts[1] == "dark";
    let undecided_directory = (!has_default).then(|| directory.to_owned());
    let axis = Arc::new(Axis { contexts, undecided_directory, is_inferred: true });
    let is_all_dark = group.iter().all(|(name, _)| has_dark_word(name));
    let color_scheme = Axis::for_color_scheme();
    for ((_, members), name) in group.iter().zip(&names) {
        // `dark-dimmed` builds on `dark`, and every context builds on the default that is named as such.
        let extensions =
            axis.contexts.iter().take(super::layers::MAX_THEMES).filter(|context| extends_context(context, name));
        let contexts = std::iter::once(name).chain(extensions).cloned().collect();
        let condition = (has_themes && !is_default_name(name)).then(|| Condition { axis: axis.clone(), contexts });
        for &index in members {
            let Candidate { layer, specificity, .. } = &mut candidates[index];
            let has_dark_condition =
                layer.conditions.iter().any(|condition| condition.contexts.iter().any(|name| has_dark_word(name)));
            layer
                .conditions
                .extend((is_all_dark && !has_dark_condition).then(|| Condition::new(&color_scheme, "dark")));
            layer.conditions.extend(condition.clone());
            *specificity += name.split('-').filter(|word| !word.is_empty()).count();
        }
    }
}
