//! Converts the objects that a script exports to layers.

use std::collections::{HashMap, HashSet};

use serde_json::{Value as Json, json};
use storybook_model::TokenFormat;

use super::TokenFiles;
use super::layers::{Layer, is_default_name};
use super::plain::mark_plain_tokens;
use super::tree::{get_token_value, has_marked_tokens, visit_tokens};
use super::variants::{Candidate, has_theme_word, infer_layers};

/// The name and the value of each export. A value that could not be computed is an object with the key `$`.
pub type Exports = Vec<(String, Json)>;

/// The number of exports that are compared with each other.
const MAX_COMPARED_EXPORTS: usize = 200;

fn list_token_names(tree: &Json) -> HashSet<String> {
    let mut names = HashSet::new();
    visit_tokens(tree, "", &mut |name, _| _ = names.insert(name.to_owned()));
    names
}

/// Whether `json` is a part of `container`, as a group or a theme that is also exported by itself is.
fn is_part_of(json: &Json, container: &Json, depth: usize) -> bool {
    let mut children = container.as_object().into_iter().flat_map(serde_json::Map::values);
    children.any(|child| child == json || (depth > 0 && is_part_of(json, child, depth - 1)))
}

/// Whether the children of the export `name` are themes, as in `themes = { light, dark }`.
fn is_theme_map(name: &str, tree: &Json) -> bool {
    let children = tree.as_object().into_iter().flatten();
    let name_sets: Vec<_> = children.clone().map(|(_, child)| list_token_names(child)).collect();
    let is_group = |(_, child): (&String, &Json)| get_token_value(child).is_none();
    let has_theme_keys = children.clone().all(|(key, _)| has_theme_word(key) || is_default_name(key));
    matches!(&name_sets[..], [first, others @ ..] if others.iter().any(|other| !other.is_disjoint(first)))
        && children.clone().all(is_group)
        && (has_theme_keys || name.to_lowercase().ends_with("themes"))
}

impl TokenFiles {
    /// Reads the exports of each script, by its relative path. Objects without `value` keys count only if
    /// `allows_plain_values` is true.
    pub fn from_modules(modules: &[(String, Exports)], allows_plain_values: bool) -> Self {
        let candidates =
            modules.iter().flat_map(|(label, exports)| list_candidates(exports, label, allows_plain_values));
        Self { layers: infer_layers(candidates.collect()), load_errors: Vec::new() }
    }
}

fn list_candidates(exports: &Exports, label: &str, allows_plain_values: bool) -> Vec<Candidate> {
    let is_tree =
        |tree: &Json| has_marked_tokens(tree) || (allows_plain_values && tree.is_object() && tree.get("$").is_none());
    let trees: Vec<_> = exports.iter().filter(|(_, tree)| is_tree(tree)).collect();
    let marked_trees = || trees.iter().take(MAX_COMPARED_EXPORTS).filter(|(_, tree)| has_marked_tokens(tree));
    let is_part = |tree: &Json| marked_trees().any(|(_, other)| is_part_of(tree, other, 1));
    let is_scale = |name: &str| name != "default" && !name.to_lowercase().ends_with("theme") && !has_theme_word(name);
    // The number of scales, such as `spacing` and `radii`, that have each token name.
    let mut scale_counts = HashMap::<String, usize>::new();
    for (_, tree) in marked_trees().filter(|(name, tree)| is_scale(name) && !is_part(tree)) {
        list_token_names(tree).into_iter().for_each(|name| *scale_counts.entry(name).or_default() += 1);
    }
    let mut candidates = Vec::new();
    let mut add_candidate = |keys: &[&str], layer| {
        candidates.push(Candidate::new(
            super::split_path(label).into_iter().chain(keys.iter().map(|key| (*key).to_owned())).collect(),
            layer,
        ));
    };
    for (name, tree) in &trees {
        // Application code accesses both `lightTheme` and `darkTheme` as `theme`.
        let is_theme_object = name == "default" || name.to_lowercase().ends_with("theme");
        if !has_marked_tokens(tree) {
            let tree = mark_plain_tokens(tree, if is_theme_object { "theme" } else { name });
            add_candidate(&[name], Layer { format: TokenFormat::Javascript, ..Layer::new(tree, label) });
        } else if is_part(tree) {
            continue;
        } else if is_theme_map(name, tree) {
            for (theme, tree) in tree.as_object().into_iter().flatten() {
                add_candidate(&["themes", theme], Layer::new(tree.clone(), label));
            }
        } else {
            let needs_prefix =
                is_scale(name) && list_token_names(tree).iter().any(|name| scale_counts.get(name) > Some(&1));
            let is_token = get_token_value(tree).is_some();
            add_candidate(
                &[name],
                Layer::new(if needs_prefix || is_token { json!({ name: tree }) } else { tree.clone() }, label),
            );
        }
    }
    candidates
}
