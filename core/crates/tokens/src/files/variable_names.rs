//! Infers the custom properties that a build generates from tokens, from the names that the project's CSS uses.

use std::collections::{BTreeMap, HashSet};

use crate::split_name;

/// The minimum number of tokens that CSS must name as variables before all are treated as variables.
const MIN_MATCH_COUNT: usize = 3;
const MAX_PREFIX_WORDS: usize = 2;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NamingScheme {
    /// The outermost group is not part of the name, as in `{ color: { "color-text": … } }`.
    omits_group: bool,
    /// `--`, or `--acme-`.
    prefix: String,
}

fn format_words(name: &str, omits_group: bool) -> String {
    let name = name.split_once('.').filter(|_| omits_group).map_or(name, |(_, rest)| rest);
    let format_key =
        |key: &str| if key.starts_with(char::is_numeric) { key.to_owned() } else { split_name(key).join("-") };
    name.split('.').map(format_key).collect::<Vec<_>>().join("-")
}

impl NamingScheme {
    /// Returns the scheme that maps the most `token_names` to `variables`, if that is at least a tenth of them.
    pub fn infer<'a>(token_names: &[&str], variables: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        let mut match_counts = BTreeMap::<Self, usize>::new();
        for omits_group in [false, true] {
            let names: HashSet<String> = token_names.iter().map(|name| format_words(name, omits_group)).collect();
            // Tokens that differ only in their group would share a variable.
            if omits_group && names.len() < token_names.len() {
                continue;
            }
            for variable in variables.clone() {
                let prefix_ends =
                    variable.match_indices('-').skip(1).take(MAX_PREFIX_WORDS + 1).map(|(offset, _)| offset + 1);
                for prefix_end in prefix_ends.filter(|&end| names.contains(&variable[end..])) {
                    *match_counts
                        .entry(Self { omits_group, prefix: variable[..prefix_end].to_owned() })
                        .or_default() += 1;
                }
            }
        }
        // On a tie, the scheme that keeps the group wins.
        let (scheme, count) = match_counts.into_iter().rev().max_by_key(|(_, count)| *count)?;
        (count >= MIN_MATCH_COUNT.max(token_names.len() / 10)).then_some(scheme)
    }

    pub fn format_variable(&self, token_name: &str) -> String {
        format!("{}{}", self.prefix, format_words(token_name, self.omits_group))
    }
}
