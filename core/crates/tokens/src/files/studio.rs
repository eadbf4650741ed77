//! Converts the sets and themes of Tokens Studio to layers.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value as Json;
use storybook_syntax::paths;

use super::aliases::find_aliases;
use super::layers::{Axis, Condition, Layer, sort_default_first};
use super::tree::{get_token_value, visit_tokens};
use super::variants::has_dark_word;

/// The types that only Tokens Studio has.
const STUDIO_TYPES: &str =
    "spacing sizing borderRadius borderWidth fontSizes fontFamilies fontWeights lineHeights boxShadow composition";

pub fn has_studio_syntax(tree: &Json) -> bool {
    let mut has_syntax = false;
    visit_tokens(tree, "", &mut |_, token| {
        let type_name = token["$type"].as_str().or(token["type"].as_str());
        let text = get_token_value(token).and_then(Json::as_str).unwrap_or_default();
        has_syntax |= STUDIO_TYPES.split(' ').any(|studio_type| type_name == Some(studio_type))
            || token["$extensions"].get("studio.tokens").is_some()
            || (text.contains('*') && text.contains('{') && !text.contains("calc("));
    });
    has_syntax
}

/// Whether `path` is one of the two files that describe a directory of sets.
pub fn is_manifest_path(path: &str) -> bool {
    matches!(paths::file_name(path), "$themes.json" | "$metadata.json")
}

/// Whether the top-level keys of `json` are sets, which are not part of token names.
pub fn has_sets(json: &Json) -> bool {
    if json["$themes"].is_array() || json["$metadata"]["tokenSetOrder"].is_array() {
        return true;
    }
    // An export may omit both keys. Its aliases then start at the second level.
    let groups = json.as_object().into_iter().flatten().filter(|(_, set)| get_token_value(set).is_none());
    let second_level_keys: HashSet<&str> =
        groups.filter_map(|(_, set)| set.as_object()).flatten().map(|(key, _)| key.as_str()).collect();
    let (mut names_without_set, mut aliases) = (HashSet::new(), Vec::new());
    visit_tokens(json, "", &mut |name, token| {
        names_without_set.extend(name.split_once('.').map(|(_, rest)| rest.to_owned()));
        let text = get_token_value(token).and_then(Json::as_str).unwrap_or_default();
        aliases.extend(find_aliases(text).into_iter().map(|range| text[range].trim_matches(['{', '}'])));
    });
    let get_first_key = |alias: &str| alias.split('.').next().unwrap_or_default().to_owned();
    let is_inside_set = |alias: &&&str| {
        names_without_set.contains(**alias) && second_level_keys.contains(get_first_key(alias).as_str())
    };
    let is_top_level = |alias: &&str| json.get(get_first_key(alias)).is_some();
    aliases.iter().filter(is_inside_set).count() * 2 > aliases.len() && !aliases.iter().all(is_top_level)
}

fn list_selected_sets(theme: &Json) -> impl Iterator<Item = (&str, &str)> {
    let sets = theme["selectedTokenSets"].as_object().into_iter().flatten();
    sets.filter_map(|(name, status)| Some((name.as_str(), status.as_str()?)))
}

/// Lists the sets that `$metadata` or `$themes` name, in ascending priority.
pub fn list_set_names<'a>(metadata: &'a Json, themes: &'a Json) -> IndexSet<&'a str> {
    let ordered = metadata["tokenSetOrder"].as_array().into_iter().flatten().filter_map(Json::as_str);
    let selected = themes.as_array().into_iter().flatten().flat_map(list_selected_sets);
    ordered.chain(selected.filter(|(_, status)| *status != "disabled").map(|(name, _)| name)).collect()
}

/// Orders `sets` as Tokens Studio's transforms do: source sets before enabled sets, and each by `tokenSetOrder`.
pub fn build_layers(sets: Vec<(&str, Json)>, metadata: &Json, themes: &Json, label: &str) -> Vec<Layer> {
    let order = list_set_names(metadata, themes);
    let themes = themes.as_array().map_or(&[][..], Vec::as_slice);
    let mut groups = IndexMap::<&str, Vec<&Json>>::new();
    themes.iter().for_each(|theme| groups.entry(theme["group"].as_str().unwrap_or_default()).or_default().push(theme));

    // For each set: whether a theme enables it, and the condition of that theme.
    let mut uses = IndexMap::<&str, Vec<(bool, Condition)>>::new();
    let mut used_names = HashSet::new();
    for (group, members) in groups {
        let mut get_name = |theme: &&Json| {
            let name = theme["name"].as_str().unwrap_or_default().to_lowercase();
            if used_names.insert(name.clone()) { name } else { format!("{}={name}", group.to_lowercase()) }
        };
        let names: Vec<String> = members.iter().map(&mut get_name).collect();
        let axis = Axis::new(sort_default_first(names.clone()));
        for (theme, name) in members.iter().zip(&names) {
            for (set, status) in list_selected_sets(theme) {
                let set_use = (status != "disabled").then(|| (status == "enabled", Condition::new(&axis, name)));
                uses.entry(set).or_default().extend(set_use);
            }
        }
    }

    let color_scheme = Axis::for_color_scheme();
    let mut ranked_layers = std::collections::BTreeMap::<_, Vec<Layer>>::new();
    for (name, tree) in sets {
        let layer = Layer { is_studio: true, ..Layer::new(tree, label) };
        let mut add_layer = |tier: u8, condition| {
            let rank = (tier, order.get_index_of(name).unwrap_or(usize::MAX));
            ranked_layers.entry(rank).or_default().push(layer.clone().with_condition(condition));
        };
        match uses.swap_remove(name) {
            Some(uses) => uses
                .into_iter()
                .for_each(|(is_enabled, condition)| add_layer(1 + u8::from(is_enabled), Some(condition))),
            None if has_dark_word(name) => add_layer(3, Some(Condition::new(&color_scheme, "dark"))),
            None => add_layer(0, None),
        }
    }
    ranked_layers.into_values().flatten().collect()
}
