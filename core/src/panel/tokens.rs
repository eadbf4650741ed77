//! Token search for the panel, with the CSS that previews each token.

use std::collections::HashMap;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_model::error::Result;
use storybook_model::{Category, Token};
use storybook_syntax::css;
use storybook_tokens::{
    Color, ColorMatch, TokenMatch, find_tokens, format_group_label, format_reference, has_any_word, parse_pixels,
    split_name,
};

use crate::tools::{Context, truncate_text};

const MAX_RESULTS: usize = 300;
const MAX_LOAD_ERRORS: usize = 5;
const MAX_ALIASES: usize = 8;
const MAX_VALUE_CHARS: usize = 300;

/// The CSS property that previews a token. None of these properties can load a URL.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PreviewProperty {
    BackgroundColor,
    Width,
    BorderRadius,
    BoxShadow,
    FontSize,
    FontWeight,
    FontFamily,
    LineHeight,
    LetterSpacing,
    Font,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PreviewValue {
    text: String,
    /// The value for the preview property.
    css: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sample {
    name: String,
    /// The expression that references the token in code.
    write: String,
    group: String,
    preview_property: Option<PreviewProperty>,
    /// One value per theme.
    values: Vec<Option<PreviewValue>>,
    aliases: Vec<String>,
    description: Option<String>,
    deprecated: Option<String>,
    /// How near the token is to the color in the query, and in which theme.
    match_note: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Samples {
    themes: Vec<String>,
    tokens: Vec<Sample>,
    /// The number of matching tokens, including those beyond the result limit.
    matching: usize,
    total: usize,
    problems: Vec<String>,
}

fn get_preview_property(token: &Token) -> Option<PreviewProperty> {
    let words = split_name(&token.name);
    let has_name_word = |candidates| has_any_word(&words, candidates);
    let is_length = parse_pixels(&token.resolved, 16.0).is_some();
    Some(match token.category {
        Category::Colors => PreviewProperty::BackgroundColor,
        Category::Spacing => PreviewProperty::Width,
        Category::Radius => PreviewProperty::BorderRadius,
        Category::Shadows => PreviewProperty::BoxShadow,
        Category::Typography if has_name_word("leading lh line") => PreviewProperty::LineHeight,
        Category::Typography if has_name_word("tracking letter") => PreviewProperty::LetterSpacing,
        Category::Typography if has_name_word("weight weights") => PreviewProperty::FontWeight,
        Category::Typography if is_length || has_name_word("size sizes") => PreviewProperty::FontSize,
        Category::Typography if token.resolved.contains(char::is_numeric) && !has_name_word("family") => {
            PreviewProperty::Font
        }
        Category::Typography => PreviewProperty::FontFamily,
        _ => return None,
    })
}

/// The referenced token, if the entire value of `token` is one reference.
fn resolve_alias<'a>(token: &Token, by_name: &HashMap<&str, &'a Token>) -> Option<&'a Token> {
    let value = token.value.trim();
    let variable = css::find_var_references(value)
        .next()
        .filter(|_| value.starts_with("var(") && css::parse_significant_terms(value).len() == 1);
    let name = variable.map_or(value.trim_matches(['{', '}']), |range| &value[range]);
    by_name.get(name).copied().filter(|other| other.name != token.name)
}

/// `light-dark()` would follow the color scheme of Storybook's own interface.
fn resolve_light_dark<'a>(token: &'a Token, value: &'a String) -> &'a String {
    token.themes.get("light").filter(|_| value.starts_with("light-dark(")).unwrap_or(value)
}

/// The themes in which some token does not have its default value.
fn list_distinct_themes(tokens: &[Token]) -> IndexSet<&String> {
    let mut themes = IndexSet::new();
    for token in tokens {
        let default_value = (!token.only_in_themes).then(|| resolve_light_dark(token, &token.resolved));
        themes.extend(token.themes.iter().filter(|(_, value)| Some(*value) != default_value).map(|(theme, _)| theme));
    }
    themes
}

pub async fn search_tokens(context: &Context, query: &str) -> Result<Samples> {
    let token_set = context.require_components()?.load_tokens().await;
    let by_name: HashMap<&str, &Token> = token_set.tokens.iter().map(|token| (token.name.as_str(), token)).collect();
    let themes = list_distinct_themes(&token_set.tokens);
    let results = find_tokens(&token_set.tokens, query);
    let build_sample = |(token, color_match): &TokenMatch<'_>| {
        let token = *token;
        let default_value = (!token.only_in_themes).then_some(&token.resolved);
        let values =
            [default_value].into_iter().chain(themes.iter().map(|theme| token.themes.get(*theme).or(default_value)));
        let build_preview_value = |value: &String| {
            let value = resolve_light_dark(token, value);
            let wrapper = Color::infer_color_function(value).filter(|_| token.category == Category::Colors);
            PreviewValue {
                text: truncate_text(value, MAX_VALUE_CHARS),
                css: wrapper.map_or(value.clone(), |name| format!("{name}({value})")),
            }
        };
        let aliases = std::iter::successors(resolve_alias(token, &by_name), |token| resolve_alias(token, &by_name));
        Sample {
            name: token.name.clone(),
            write: format_reference(token).unwrap_or_else(|| token.name.clone()),
            group: if color_match.is_some() { "Nearest colors".into() } else { format_group_label(token) },
            preview_property: get_preview_property(token),
            values: values.map(|value| value.map(build_preview_value)).collect(),
            aliases: aliases.take(MAX_ALIASES).map(|token| token.name.clone()).collect(),
            description: token.notes.description.clone(),
            deprecated: token.notes.deprecated.as_deref().map(crate::render::markdown::format_deprecation),
            match_note: color_match.as_ref().map(ColorMatch::format_note),
        }
    };
    Ok(Samples {
        tokens: results.iter().take(MAX_RESULTS).map(build_sample).collect(),
        themes: std::iter::once("default".to_owned()).chain(themes.iter().map(|theme| (*theme).clone())).collect(),
        matching: results.len(),
        total: token_set.tokens.len(),
        problems: token_set.load_errors.iter().take(MAX_LOAD_ERRORS).map(ToString::to_string).collect(),
    })
}
