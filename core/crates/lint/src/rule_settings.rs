//! Which rules run, and with which severity.

use std::collections::HashMap;

use serde::Deserialize;
use storybook_model::SortExt;

use super::{Diagnostic, Rule, Severity};

/// A set of rules. Each preset includes the rules of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    #[default]
    Recommended,
    Strict,
}

impl Preset {
    pub fn as_str(self) -> &'static str {
        if self == Self::Recommended { "recommended" } else { "strict" }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    #[serde(alias = "warn")]
    Warning,
    Error,
}

/// What the team allows callers to restyle on a component.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ComponentPolicy {
    /// Categories, classes and CSS properties. Each may end with `*`.
    allow: Vec<String>,
    /// Takes precedence over `allow`.
    deny: Vec<String>,
    /// Replaces the suggestion of `restyled_component`.
    message: Option<String>,
}

/// Whether `pattern` is `name`, or is a prefix of it that is followed by `*`.
fn matches_pattern(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
}

/// The policies whose pattern matches one component, most specific first.
pub struct MatchedPolicies<'a>(Vec<&'a ComponentPolicy>);

impl MatchedPolicies<'_> {
    /// The decision of the first policy that lists one of `names`.
    pub fn is_allowed(&self, names: &[&str]) -> Option<bool> {
        let is_listed = |patterns: &[String]| {
            patterns.iter().any(|pattern| names.iter().any(|name| matches_pattern(pattern, name)))
        };
        self.0
            .iter()
            .find_map(|policy| is_listed(&policy.deny).then_some(false).or(is_listed(&policy.allow).then_some(true)))
    }

    pub fn get_message(&self) -> Option<&str> {
        self.0.iter().find_map(|policy| policy.message.as_deref())
    }
}

#[derive(Default)]
pub struct RuleSettings {
    pub preset: Preset,
    /// Takes precedence over `preset`.
    pub levels: HashMap<Rule, Level>,
    /// By a tag, which may end with `*`.
    pub components: HashMap<String, ComponentPolicy>,
}

impl RuleSettings {
    pub fn is_enabled(&self, rule: Rule) -> bool {
        self.levels.get(&rule).map_or(rule.definition().preset <= self.preset, |level| *level != Level::Off)
    }

    pub fn find_policy(&self, tag: &str) -> MatchedPolicies<'_> {
        let mut policies: Vec<_> =
            self.components.iter().filter(|(pattern, _)| matches_pattern(pattern, tag)).collect();
        policies.stable_sort_by_key(|(pattern, _)| (pattern.ends_with('*'), std::cmp::Reverse(pattern.len())));
        MatchedPolicies(policies.into_iter().map(|(_, policy)| policy).collect())
    }

    /// Removes the diagnostics of disabled rules, and sets the configured severities.
    pub fn apply_levels(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain(|diagnostic| self.is_enabled(diagnostic.rule));
        for diagnostic in diagnostics {
            if let Some(level) = self.levels.get(&diagnostic.rule) {
                diagnostic.severity = if *level == Level::Error { Severity::Error } else { Severity::Warning };
            }
        }
    }
}
