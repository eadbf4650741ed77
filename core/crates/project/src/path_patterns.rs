//! The pattern maps of TypeScript's `paths` and `typesVersions`.

use indexmap::IndexMap;
use serde::Deserialize;

use super::subpath_map::match_wildcard;

/// The substitutions of each pattern. A pattern and a substitution contain at most one `*`.
#[derive(Default, Deserialize)]
pub struct PathPatterns(pub IndexMap<String, Vec<String>>);

impl PathPatterns {
    /// Applies the pattern that equals `name`, or else the first of the patterns with the longest prefix. Returns `None`
    /// if no pattern matches.
    pub fn substitute(&self, name: &str) -> Option<Vec<String>> {
        let matches = self.0.iter().rev().filter_map(|(pattern, substitutions)| {
            Some((pattern.find('*').unwrap_or(usize::MAX), match_wildcard(pattern, name)?, substitutions))
        });
        let (_, wildcard_text, substitutions) = matches.max_by_key(|(prefix_length, ..)| *prefix_length)?;
        let replacement_count = usize::from(!wildcard_text.is_empty());
        Some(substitutions.iter().map(|path| path.replacen('*', wildcard_text, replacement_count)).collect())
    }
}
