//! A rule's result, the fixes that it offers, and how safe fixes are applied.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_model::SortExt;
use storybook_syntax::FixedCode;
pub use storybook_syntax::{Edit, apply_edits};

use super::rules::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        if self == Self::Error { "error" } else { "warning" }
    }
}

/// What a fix substitutes. It preserves behavior only if the application gives both sides the same value.
#[derive(Clone)]
pub enum Substitution {
    /// A CSS value with `var()` references replaces a literal.
    CssValue { original: String, replacement: String },
    /// The variable `replacement` replaces the deprecated variable `original`.
    Rename { original: String, replacement: String, requires_same_values: bool },
    /// The Tailwind class `utility-key` of `token` replaces `utility-[literal]`.
    Class {
        literal: String,
        token: String,
        utility: String,
        /// tailwind-merge may receive the class.
        may_be_merged: bool,
        /// The class list has unknown classes, so their order matters unless tailwind-merge removes the competing ones.
        requires_merging: bool,
    },
    /// The name of the Panda `token` replaces `literal`.
    PandaName { literal: String, token: String },
}

#[derive(Clone)]
pub enum Applicability {
    /// Preserves behavior, so `--fix` applies it.
    Safe,
    /// Safe if the application's files verify the substitution. Until then it is a suggestion.
    Conditional(Substitution),
    /// Leaves code that compiles, but may change behavior.
    Suggested,
}

#[derive(Clone)]
pub struct Fix {
    pub applicability: Applicability,
    pub edit: Edit,
    /// Imports a name that `edit` uses.
    pub import_edit: Option<Edit>,
    /// Edits after `edit` that are applied with it, such as that of a closing tag.
    pub related_edits: Vec<Edit>,
}

impl Fix {
    pub fn new(applicability: Applicability, range: Range<usize>, text: String) -> Self {
        Self { applicability, edit: Edit { range, text }, import_edit: None, related_edits: Vec::new() }
    }

    pub fn suggest(range: Range<usize>, text: String) -> Self {
        Self::new(Applicability::Suggested, range, text)
    }

    /// Sorted by offset.
    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        let mut edits: Vec<_> = self.import_edit.iter().chain([&self.edit]).chain(&self.related_edits).collect();
        edits.stable_sort_by_key(|edit| edit.range.start);
        edits.into_iter()
    }

    /// One edit of `code` that has the effect of `edit` and `related_edits`.
    pub fn merge_edits(&self, code: &str) -> Edit {
        let mut merged = self.edit.clone();
        let mut related_edits: Vec<_> = self.related_edits.iter().collect();
        related_edits.stable_sort_by_key(|edit| edit.range.start);
        for Edit { range, text } in related_edits {
            merged.text.extend([code.get(merged.range.end..range.start).unwrap_or_default(), text]);
            merged.range.end = range.end;
        }
        merged
    }

    pub fn is_safe(&self) -> bool {
        matches!(self.applicability, Applicability::Safe)
    }
}

pub struct Diagnostic {
    pub rule: Rule,
    pub severity: Severity,
    pub range: Range<usize>,
    pub message: String,
    pub suggestion: Option<String>,
    /// Alternatives, best first. Only the first can be safe.
    pub fixes: Vec<Fix>,
    /// Becomes a fix if `ReplacementSite::build_fix` accepts it.
    pub replacement: Option<super::TagReplacement>,
    /// The element's tag, or empty.
    pub tag: String,
    /// The prop's name, or empty.
    pub prop: String,
    /// For `Rule::ExternalTool`, the tool and its own rule: `tsc/TS2322`.
    pub external_rule: Option<String>,
}

impl Diagnostic {
    pub fn new(rule: Rule, range: Range<usize>, message: String) -> Self {
        Self {
            rule,
            severity: rule.definition().severity,
            range,
            message,
            suggestion: None,
            fixes: Vec::new(),
            replacement: None,
            tag: String::new(),
            prop: String::new(),
            external_rule: None,
        }
    }

    /// The rule's name in reports and in the baseline.
    pub fn get_rule_name(&self) -> &str {
        self.external_rule.as_deref().unwrap_or(self.rule.name())
    }

    pub fn with_suggestion(self, suggestion: Option<String>) -> Self {
        Self { suggestion, ..self }
    }

    pub fn with_fixes(self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        Self { fixes: fixes.into_iter().collect(), ..self }
    }

    /// Recommends the component `tag` for the element at `element_index`.
    pub fn with_replacement(self, element_index: usize, tag: Option<&str>) -> Self {
        let replacement = tag.map(|tag| super::TagReplacement { element_index, tag: tag.to_owned(), correction: None });
        Self { replacement, suggestion: tag.map(|tag| format!("Use {tag}")), ..self }
    }

    pub fn with_prop(self, prop: &str) -> Self {
        Self { prop: prop.to_owned(), ..self }
    }

    /// Lowers the severity to a warning unless `is_certain`.
    pub fn downgrade_if_uncertain(self, is_certain: bool) -> Self {
        Self { severity: if is_certain { self.severity } else { Severity::Warning }, ..self }
    }

    pub fn get_safe_fix(&self) -> Option<&Fix> {
        self.fixes.first().filter(|fix| fix.is_safe())
    }

    /// Whether `--fix` applies a fix, possibly after the application has verified it.
    pub fn has_automatic_fix(&self) -> bool {
        self.fixes.first().is_some_and(|fix| !matches!(fix.applicability, Applicability::Suggested))
    }

    /// Joins `message` and `suggestion`.
    pub fn format_message(&self) -> String {
        match (&self.suggestion, self.rule) {
            (Some(attribute), Rule::MissingRequiredProp) => format!("{}. Add {attribute}", self.message),
            // The deprecation note in `message` already names the replacement.
            (Some(_), Rule::DeprecatedComponent | Rule::DeprecatedProp | Rule::DeprecatedToken) => self.message.clone(),
            (Some(suggestion), _) => format!("{}. {suggestion}", self.message.trim_end_matches('.')),
            (None, _) => self.message.clone(),
        }
    }
}

/// `None` if no diagnostic has a safe fix.
pub fn apply_safe_fixes(code: &str, diagnostics: &[Diagnostic]) -> Option<FixedCode> {
    apply_edits(code, diagnostics.iter().filter_map(Diagnostic::get_safe_fix).flat_map(Fix::edits))
}
