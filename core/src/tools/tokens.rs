//! The `get_design_tokens` tool.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use storybook_model::error::Result;
use storybook_model::{Category, Token, TokenFormat};
use storybook_tokens::{ColorMatch, TokenMatch, find_tokens};

use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget, truncate_text};
use super::{Context, Tool};

/// Limits token values, which may contain a data URL.
const MAX_VALUE_CHARS: usize = 2000;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum CategoryFilter {
    Colors,
    Spacing,
    Typography,
    Breakpoints,
    Shadows,
    Radius,
    Motion,
    ZIndex,
    Other,
    All,
}

impl CategoryFilter {
    fn to_category(self) -> Option<Category> {
        Some(match self {
            Self::Colors => Category::Colors,
            Self::Spacing => Category::Spacing,
            Self::Typography => Category::Typography,
            Self::Breakpoints => Category::Breakpoints,
            Self::Shadows => Category::Shadows,
            Self::Radius => Category::Radius,
            Self::Motion => Category::Motion,
            Self::ZIndex => Category::ZIndex,
            Self::Other => Category::Other,
            Self::All => return None,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetDesignTokens {
    category: Option<CategoryFilter>,
    offset: Option<usize>,
    /// Words of a name or description, or a color, for the nearest tokens in any theme.
    #[schemars(length(max = 500))]
    query: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TokenListItem {
    name: String,
    value: String,
    category: Category,
    source: TokenFormat,
    resolved: Option<String>,
    themes: Option<IndexMap<String, String>>,
    only_in_themes: Option<bool>,
    description: Option<String>,
    deprecated: Option<String>,
    /// Whether this is a palette token. Prefer a semantic color token.
    palette: Option<bool>,
    /// The expression that references the token in code, if it is not `var(name)`.
    write: Option<String>,
    /// How near the token is to the color in `query`, and in which theme.
    match_note: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TokenList {
    tokens: Vec<TokenListItem>,
    sources: std::collections::BTreeSet<TokenFormat>,
    total_count: usize,
    #[serde(flatten)]
    footer: ResponseFooter,
}

pub fn build_token_item(token: &Token) -> TokenListItem {
    let truncate_value = |value: &String| truncate_text(value, MAX_VALUE_CHARS);
    let themes = SizeBudget::new(ENTRY_BUDGET / 2)
        .take_entries(token.themes.iter().map(|(theme, value)| (theme.clone(), truncate_value(value))));
    TokenListItem {
        name: token.name.clone(),
        value: truncate_value(&token.value),
        category: token.category,
        source: token.notes.format,
        description: token.notes.description.as_ref().map(truncate_value),
        deprecated: token.notes.deprecated.as_deref().map(crate::render::markdown::format_deprecation),
        palette: token.is_palette.then_some(true),
        write: storybook_tokens::format_reference(token).filter(|code| *code != format!("var({})", token.name)),
        resolved: (token.resolved != token.value).then(|| truncate_value(&token.resolved)),
        themes: (!themes.is_empty()).then(|| themes.into_iter().collect()),
        only_in_themes: token.only_in_themes.then_some(true),
        match_note: None,
    }
}

impl Tool for GetDesignTokens {
    const NAME: &str = "get_design_tokens";
    const DESCRIPTION: &str = "The design tokens, with aliases resolved and the value in each theme where it differs. \
        Use them instead of literal colors and lengths.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let token_set = context.require_components()?.load_tokens().await;
        let category = self.category.and_then(CategoryFilter::to_category);
        let mut matching_tokens: Vec<TokenMatch<'_>> = match self.query.filter(|query| !query.trim().is_empty()) {
            Some(query) => find_tokens(&token_set.tokens, &query),
            None => token_set.tokens.iter().map(|token| (token, None)).collect(),
        };
        matching_tokens.retain(|(token, _)| category.is_none_or(|category| token.category == category));
        let offset = self.offset.unwrap_or(0);
        let build_item = |(token, color_match): &TokenMatch<'_>| TokenListItem {
            match_note: color_match.as_ref().map(ColorMatch::format_note),
            ..build_token_item(token)
        };
        let tokens = SizeBudget::new(ENTRY_BUDGET).take_entries(matching_tokens.iter().skip(offset).map(build_item));
        let note = token_set.tokens.is_empty().then_some(
            "No loaded stylesheet defines custom properties. Tokens that a script sets at run time are not detected.",
        );
        let footer = ResponseFooter::for_page(offset.saturating_add(tokens.len()), matching_tokens.len())
            .with_note(note)
            .with_load_errors(&token_set.load_errors);
        Ok(TokenList {
            tokens,
            sources: token_set.tokens.iter().map(|token| token.notes.format).collect(),
            total_count: matching_tokens.len(),
            footer,
        })
    }
}
