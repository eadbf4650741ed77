//! Converts a theme's trees to named values, by the library's rules.

use indexmap::IndexMap;
use serde_json::Value as Json;
use storybook_model::{TokenFormat, TokenNotes};
use storybook_syntax::{Glob, GlobOptions};
use storybook_tokens::ThemeValue;

use super::adapter::Scheme;
use super::libraries::{ThemedLibrary, TokenRule};

enum Leaf<'a> {
    Known(&'a Json),
    Unknown,
    /// A function or `undefined`, which is no token.
    Absent,
}

/// The leaves of a scheme by path, and the paths of the objects that may have other fields.
#[derive(Default)]
struct FlatScheme<'a> {
    leaves: IndexMap<String, Leaf<'a>>,
    open_prefixes: Vec<String>,
}

impl<'a> FlatScheme<'a> {
    fn new(scheme: Option<&'a Scheme>) -> Self {
        let mut flat = Self::default();
        match scheme {
            Some(scheme) => scheme.trees.iter().for_each(|tree| flat.add_node(String::new(), tree)),
            None => flat.open_prefixes.push(String::new()),
        }
        flat
    }

    fn add_node(&mut self, path: String, json: &'a Json) {
        let leaf = match json {
            Json::String(_) | Json::Number(_) => Leaf::Known(json),
            Json::Array(items) => {
                return items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| self.add_node(format!("{path}[{index}]"), item));
            }
            Json::Object(fields) => {
                for (key, value) in fields.iter().filter(|(key, _)| *key != "$") {
                    self.add_node(if path.is_empty() { key.clone() } else { format!("{path}.{key}") }, value);
                }
                match fields.get("$").and_then(Json::as_str) {
                    None | Some("undefined" | "function" | "element") => Leaf::Absent,
                    Some(_) => {
                        self.open_prefixes.push(path.clone());
                        if fields.len() == 1 { Leaf::Unknown } else { Leaf::Absent }
                    }
                }
            }
            _ => Leaf::Absent,
        };
        self.leaves.insert(path, leaf);
    }

    /// Adds as unknown each of the library's tokens that an unknown part of this scheme may define.
    fn add_missing_leaves(&mut self, baseline: &FlatScheme<'_>) {
        for prefix in &self.open_prefixes {
            let is_inside = |path: &&String| {
                path.strip_prefix(prefix).is_some_and(|rest| prefix.is_empty() || rest.starts_with(['.', '[']))
            };
            let known_paths =
                baseline.leaves.iter().filter(|(_, leaf)| matches!(leaf, Leaf::Known(_))).map(|(path, _)| path);
            for path in known_paths.filter(is_inside) {
                self.leaves.entry(path.clone()).or_insert(Leaf::Unknown);
                self.leaves.insert(prefix.clone(), Leaf::Absent);
            }
        }
        // The library's own functions and groups are not tokens, even if they are unknown.
        self.leaves
            .retain(|path, leaf| !matches!((leaf, baseline.leaves.get(path)), (Leaf::Unknown, Some(Leaf::Absent))));
    }
}

impl TokenRule {
    fn format_expression(&self, path: &str) -> Option<String> {
        let key = path.get(self.glob.find(['*', '{', '[']).unwrap_or(path.len())..)?;
        let dotted_key = key.rsplit_once('-').map_or(key.to_owned(), |(name, shade)| format!("{name}.{shade}"));
        Some(self.expression?.replace("{.}", &dotted_key).replace("{}", key))
    }

    fn format_leaf(&self, leaf: &Leaf<'_>) -> Option<String> {
        let Leaf::Known(json) = leaf else { return None };
        Some(json.as_str().map_or_else(|| format!("{json}{}", self.unit), str::to_owned))
    }
}

/// `baseline` is the library's own default scheme, which names the tokens that `schemes` leaves unknown.
pub fn convert_schemes(
    library: &ThemedLibrary,
    major_version: u32,
    schemes: &[Scheme],
    baseline: Option<&Scheme>,
) -> Vec<ThemeValue> {
    let (baseline, mut values) = (FlatScheme::new(baseline), Vec::new());
    let options = GlobOptions { braces: true, ..GlobOptions::default() };
    let rules = library.rules.iter().filter(|rule| major_version < rule.before_major);
    let rules: Vec<_> = rules.filter_map(|rule| Some((rule, Glob::parse(rule.glob, options)?))).collect();
    for index in 0..schemes.len().max(1) {
        let mut flat = FlatScheme::new(schemes.get(index));
        flat.add_missing_leaves(&baseline);
        for (path, leaf) in flat.leaves.iter().filter(|(path, leaf)| !path.is_empty() && !matches!(leaf, Leaf::Absent))
        {
            let matching_rule = rules.iter().find(|(_, glob)| glob.is_match(path));
            let Some((rule, _)) = matching_rule.filter(|(rule, _)| rule.is_token) else { continue };
            let needs_dashes = library.format == TokenFormat::CssVariables && !path.starts_with("--");
            values.push(ThemeValue {
                name: if needs_dashes { format!("--{path}") } else { path.clone() },
                theme: schemes.get(index).filter(|_| index > 0).map(|scheme| scheme.name.clone()),
                value: rule.format_leaf(leaf),
                library_value: baseline.leaves.get(path).and_then(|leaf| rule.format_leaf(leaf)),
                notes: TokenNotes {
                    format: library.format,
                    expression: rule.format_expression(path),
                    ..TokenNotes::default()
                },
            });
        }
    }
    values
}

/// Whether any part of `schemes` is unknown.
pub fn is_incomplete(schemes: &[Scheme]) -> bool {
    schemes.is_empty() || schemes.iter().any(|scheme| !FlatScheme::new(Some(scheme)).open_prefixes.is_empty())
}
