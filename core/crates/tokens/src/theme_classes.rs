//! Recognizes classes that are themes although their names do not say so, such as `.kit--paper` and `.kit--ink`.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use storybook_syntax::css;

use super::source::{Definition, TokenSource};

const MIN_COLOR_COUNT: usize = 4;
/// With this many colors, a class needs no relation to the tokens of the root element.
const MIN_UNRELATED_COLOR_COUNT: usize = 16;

/// The first selector of the nested `rules` that is a single class under no condition, without its dot.
pub fn find_rule_class(rules: &[String]) -> Option<String> {
    let mut rules = rules.iter().filter(|rule| !rule.starts_with("@layer"));
    let selectors = rules.next().filter(|_| rules.next().is_none())?;
    let is_name = |name: &&str| name.chars().all(|character| character.is_alphanumeric() || "-_".contains(character));
    css::split_on_commas(selectors)
        .into_iter()
        .find_map(|selector| selector.strip_prefix('.').filter(is_name))
        .map(str::to_owned)
}

fn list_color_names(definitions: &[Definition]) -> BTreeSet<&str> {
    let colors = definitions.iter().filter(|definition| super::Color::parse(&definition.value).is_some());
    colors.map(|definition| definition.name.as_str()).collect()
}

/// The words that all of `names` start with, such as `--kit-`.
fn find_common_prefix<'a>(names: &BTreeSet<&'a str>) -> &'a str {
    let (first, last) = (names.first().copied().unwrap_or_default(), names.last().copied().unwrap_or_default());
    let prefixes = first.match_indices('-').map(|(offset, _)| &first[..=offset]);
    prefixes.take_while(|prefix| last.starts_with(prefix)).last().unwrap_or_default()
}

impl TokenSource {
    /// Makes each group of classes that define the same colors a set of themes. The variants of a component also do
    /// that, but their properties have a prefix of their own, such as `--bs-btn-`, which few root tokens have.
    pub(super) fn promote_theme_classes(&mut self) {
        let definitions_by_class = std::mem::take(&mut self.class_definitions);
        let mut classes_by_colors = IndexMap::<_, Vec<&str>>::new();
        for (class, definitions) in &definitions_by_class {
            classes_by_colors.entry(list_color_names(definitions)).or_default().push(class);
        }
        let root_definitions = self.definitions.iter().filter(|definition| definition.position.theme.is_none());
        let root_names: BTreeSet<&str> = root_definitions.map(|definition| definition.name.as_str()).collect();
        classes_by_colors.retain(|names, classes| {
            let shares_root_names = match find_common_prefix(names) {
                "--" => !names.is_disjoint(&root_names) || names.len() >= MIN_UNRELATED_COLOR_COUNT,
                _ if root_names.is_empty() => names.len() >= MIN_UNRELATED_COLOR_COUNT,
                prefix => {
                    let related_names = root_names.range(prefix..).take_while(|name| name.starts_with(prefix));
                    let min_count =
                        if prefix.trim_start_matches('-').matches('-').count() > 1 { MIN_COLOR_COUNT } else { 1 };
                    !names.is_disjoint(&root_names) || related_names.take(min_count).count() == min_count
                }
            };
            classes.len() > 1 && names.len() >= MIN_COLOR_COUNT && shares_root_names
        });
        for class in classes_by_colors.into_values().flatten() {
            let theme = class.rsplit("--").next().filter(|name| !name.is_empty()).unwrap_or(class);
            self.definitions.extend(definitions_by_class[class].iter().cloned().map(|mut definition| {
                definition.position.theme = Some(theme.to_owned());
                definition
            }));
        }
    }
}

/// Orders themes by how likely they are to be the default.
pub fn rank_theme(name: &str) -> u8 {
    let words = super::split_name(name);
    match name {
        "light" | "default" => 0,
        _ if super::has_any_word(&words, "dark contrast") => 2,
        _ if super::has_any_word(&words, "light white day default") => 1,
        _ => 2,
    }
}
