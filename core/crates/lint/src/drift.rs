//! Lists every literal that is equal or near to a token, for `find_token_drift`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use storybook_model::{Category, SortExt, Token, TokenSet};
use storybook_syntax::LineIndex;
use storybook_tokens::{format_css_reference, format_reference};

use super::analysis::{FileAnalysis, StyleContext};
use super::literals::visit_literals;
use super::matcher::{TokenFilter, TokenMatch, TokenMatcher};
use super::rules::Rule;
use super::suppression::Suppressions;

const MAX_ALTERNATIVES: usize = 5;

pub struct DriftOptions {
    pub categories: Vec<Category>,
    pub tolerance: f32,
    pub rem_base: f32,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Match {
    Exact,
    Near,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Drift {
    pub line: usize,
    pub literal: String,
    pub category: Category,
    pub r#match: Match,
    pub token: String,
    pub token_value: String,
    pub replacement: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<String>,
}

impl Drift {
    pub fn is_exact(&self) -> bool {
        self.r#match == Match::Exact
    }
}

/// Returns the matches, and the number of tokens that were compared.
pub fn find_drift(
    code: &str,
    analysis: &FileAnalysis,
    tokens: Arc<TokenSet>,
    options: &DriftOptions,
) -> (Vec<Drift>, usize) {
    let is_selected = |token: &Token| options.categories.contains(&token.category);
    let (matcher, lines, mut drifts) = (TokenMatcher::new(tokens, options.rem_base), LineIndex::new(code), Vec::new());
    for value in analysis.styling.values.iter().filter(|value| !value.property.starts_with("--")) {
        visit_literals(value, &mut |literal| {
            // `color="red"` on a component is usually the name of a variant.
            if value.context == StyleContext::Panda && literal.text.chars().all(char::is_alphabetic) {
                return false;
            }
            let nearest = matcher
                .find_nearest_token(literal.text, literal.category, value, options.tolerance, TokenFilter::Any)
                .filter(|nearest| is_selected(nearest.token));
            let Some(TokenMatch { distance, token, alternatives }) = nearest else { return false };
            drifts.push(Drift {
                line: lines.get_line_at(literal.offset),
                literal: literal.text.to_owned(),
                category: literal.category,
                r#match: if distance == 0.0 { Match::Exact } else { Match::Near },
                token: token.name.clone(),
                token_value: token.resolved.clone(),
                replacement: format_css_reference(token)
                    .or_else(|| format_reference(token))
                    .unwrap_or_else(|| token.name.clone()),
                alternatives: alternatives.iter().take(MAX_ALTERNATIVES).map(|other| other.name.clone()).collect(),
            });
            true
        });
    }
    let suppressions = Suppressions::parse(&lines, &analysis.directive_comments);
    drifts.retain(|drift| !suppressions.is_suppressed(Rule::HardcodedValue, drift.line));
    drifts.stable_sort_by_key(|drift| drift.line);
    (drifts, matcher.set.tokens.iter().filter(|token| is_selected(token)).count())
}
