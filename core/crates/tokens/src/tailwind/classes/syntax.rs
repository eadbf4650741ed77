//! The syntax of a class, and the CSS property that it sets.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::table::{Utility, VERSION_4};
use crate::Color;
use crate::tailwind::default_theme::list_default_variables;

/// The longest root has three hyphens. A custom utility may have more.
const MAX_ROOT_HYPHENS: usize = 8;

/// Splits `text` at each `separator` outside brackets and parentheses.
pub fn split_top_level(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    text.split(move |character: char| {
        match character {
            '[' | '(' => depth += 1,
            ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && character == char::from(separator)
    })
}

/// Splits `bg-primary/50` into `bg-primary` and `50`.
pub fn split_modifier(text: &str) -> (&str, Option<&str>) {
    let base = split_top_level(text, b'/').next().unwrap_or(text);
    (base, text.get(base.len() + 1..))
}

pub fn is_arbitrary(value: &str) -> bool {
    value.len() > 2
        && ((value.starts_with('[') && value.ends_with(']')) || (value.starts_with('(') && value.ends_with(')')))
}

/// Lists each way to read `base` as a root and a key, longest root first. The key of a bare root is empty.
pub fn list_root_splits(base: &str) -> impl Iterator<Item = (&str, &str)> {
    let name_end = base.find(['[', '(']).unwrap_or(base.len());
    let search_end = base.match_indices('-').nth(MAX_ROOT_HYPHENS).map_or(name_end, |(index, _)| index.min(name_end));
    let splits = base[..search_end].rmatch_indices('-').map(|(index, _)| (&base[..index], &base[index + 1..]));
    std::iter::once((base, "")).chain(splits.filter(|(_, key)| !key.is_empty()))
}

/// The parts of `md:hover:-mt-2!`.
pub struct ClassParts<'a> {
    pub variants: Vec<&'a str>,
    /// Without `!`, and with its sign and modifier.
    pub utility: &'a str,
    pub utility_offset: usize,
    /// The class ends with `!`, which only version 4 accepts.
    pub has_trailing_important: bool,
}

impl<'a> ClassParts<'a> {
    pub fn parse(class: &'a str) -> Self {
        let mut variants: Vec<&str> = split_top_level(class, b':').collect();
        let last = variants.pop().unwrap_or_default();
        let (utility, leading_length) = match (last.strip_suffix('!'), last.strip_prefix('!')) {
            (Some(utility), _) => (utility, 0),
            (None, Some(utility)) => (utility, 1),
            (None, None) => (last, 0),
        };
        let utility_offset = class.len() - last.len() + leading_length;
        Self { variants, utility, utility_offset, has_trailing_important: last.ends_with('!') }
    }
}

/// Whether Tailwind 4 reads `key` as a bare value of the type `value`, such as `#integer`.
pub fn is_bare_value(value: &str, key: &str) -> bool {
    let parse_number = |text: &str| {
        let number = text.starts_with(|c: char| c.is_ascii_digit()).then(|| text.parse::<f64>().ok())??;
        (number.to_string() == text).then_some(number)
    };
    match value {
        "#integer" => parse_number(key).is_some_and(|number| number.fract() == 0.0),
        "#quarter" | "#spacing" => parse_number(key).is_some_and(|number| number % 0.25 == 0.0),
        "#number" => parse_number(key).is_some(),
        "#percentage" => key.strip_suffix('%').and_then(parse_number).is_some(),
        "#fraction" => {
            key.split_once('/').is_some_and(|(left, right)| parse_number(left).and(parse_number(right)).is_some())
        }
        "#any" => true,
        _ => false,
    }
}

/// How well `utility` fits `key` in an unknown theme. Higher is better, and `None` is not at all.
fn rate_utility(utility: &Utility, key: &str) -> Option<u8> {
    static DEFAULT_VARIABLES: LazyLock<HashSet<String>> =
        LazyLock::new(|| list_default_variables().into_iter().collect());
    let is_color = || {
        let value = key.trim_matches(['[', ']', '(', ')']);
        ["color", "var(", "--"].iter().any(|start| value.starts_with(start))
            || Color::parse(&value.replace('_', " ")).is_some()
    };
    let rate_value = |value: &str| match value {
        _ if key.is_empty() => value.starts_with('.').then_some(3),
        "[color]" if is_arbitrary(key) => Some(if is_color() { 3 } else { 0 }),
        "[]" if is_arbitrary(key) => Some(2),
        _ if is_arbitrary(key) => None,
        _ if value == key || is_bare_value(value, key) => Some(3),
        _ => {
            let namespace = value.strip_prefix("--")?;
            let is_default = DEFAULT_VARIABLES.contains(&format!("{namespace}-{key}"));
            Some(if is_default { 2 } else { u8::from(namespace == "color") })
        }
    };
    utility.values.iter().filter_map(|value| rate_value(value)).max()
}

/// The main CSS property that the built-in utility in `class` sets. A key that is not in the default theme is taken for a
/// color where the utility accepts one.
pub fn find_utility_property(class: &str) -> Option<&'static str> {
    let (base, _) = split_modifier(ClassParts::parse(class).utility.trim_start_matches('-'));
    list_root_splits(base).find_map(|(root, key)| {
        let utilities = VERSION_4.get_utilities(root).iter().rev();
        let rated = utilities.filter_map(|utility| Some((rate_utility(utility, key)?, utility.property)));
        rated.max_by_key(|(rating, _)| *rating).map(|(_, property)| property)
    })
}

/// Lists the offset and the name of each `.name` in `text`, without escapes. A name before an interpolation ends with `*`, and
/// Sass's `&-suffix` starts with it.
pub fn find_class_selectors(text: &str) -> impl Iterator<Item = (usize, String)> {
    text.match_indices('.').chain(text.match_indices('&')).filter_map(|(offset, sigil)| {
        let mut characters = text[offset + 1..].chars();
        let mut name = String::from(if sigil == "&" { "*" } else { "" });
        loop {
            let rest = characters.as_str();
            match characters.next() {
                Some('\\') => name.extend(characters.next()),
                Some(character) if character.is_alphanumeric() || "-_".contains(character) => name.push(character),
                _ => {
                    let is_interpolated = ["#{", "@{", "${"].iter().any(|opener| rest.starts_with(opener));
                    name.extend((is_interpolated && name.ends_with(['-', '_'])).then_some('*'));
                    break;
                }
            }
        }
        let is_name = if sigil == "&" { name.starts_with("*-") || name.starts_with("*_") } else { !name.is_empty() };
        is_name.then_some((offset, name))
    })
}
