//! The lean `list_tokens` and `get_token` tools.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_catalog::search::split_into_stems;
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Category, SortExt, Token, find_nearest_name, normalize_name};
use storybook_tokens::{
    TokenMatch, find_tokens, format_css_reference, format_reference, format_token_table, parse_category,
};

use super::build_response;
use crate::tools::{Context, Tool, truncate_text};

/// The number of tokens that are listed if no filter is passed.
const MAX_UNFILTERED_TOKENS: usize = 150;
const MAX_SUGGESTIONS: usize = 5;
const MAX_VALUE_CHARS: usize = 2000;
/// The words of colors for one kind of component, which are listed after the others.
const COMPONENT_WORDS: &str = "accordion avatar badge button btn calendar chart checkbox code dialog drawer graph menu \
    modal nav navbar navigation radio scrollbar sidebar skeleton slider switch syntax tab table tag toast toggle tooltip";

pub fn list_name_stems(token: &Token) -> Vec<String> {
    let mut stems = split_into_stems(&token.name.replace(|c: char| c.is_ascii_digit(), ""));
    stems.retain(|stem| !stem.is_empty());
    stems
}

/// Moves the colors for one kind of component behind the other tokens.
fn sort_by_generality(tokens: &mut [&Token]) {
    let component_stems = split_into_stems(COMPONENT_WORDS);
    tokens.stable_sort_by_cached_key(|token| {
        token.category == Category::Colors && list_name_stems(token).iter().any(|stem| component_stems.contains(stem))
    });
}

pub fn is_tailwind_default(token: &Token) -> bool {
    token.notes.tailwind.as_ref().is_some_and(|notes| notes.is_default)
}

/// The largest number of rows for each category with which `groups` have at most `MAX_UNFILTERED_TOKENS` in all.
fn find_row_limit(groups: &BTreeMap<Category, Vec<&Token>>) -> usize {
    let count_rows = |limit: usize| groups.values().map(|tokens| tokens.len().min(limit)).sum::<usize>();
    (1..=MAX_UNFILTERED_TOKENS).rev().find(|limit| count_rows(*limit) <= MAX_UNFILTERED_TOKENS).unwrap_or(1)
}

fn format_category(category: Category, tokens: &[&Token], row_limit: usize) -> String {
    let (name, (listed, omitted)) = (category.to_kebab_case(), tokens.split_at(row_limit.min(tokens.len())));
    let omitted_line = omitted
        .last()
        .map(|last| format!("\n{} more, such as {}. Pass category \"{name}\" or a prefix.", omitted.len(), last.name));
    format!("## {name}\n{}{}", format_token_table(listed), omitted_line.unwrap_or_default())
}

/// A list of the tokens that are nearest to a color. `None` if `matches` are those of words.
fn format_nearest_colors(matches: &[TokenMatch<'_>]) -> Option<String> {
    let lines = matches.iter().filter_map(|(token, color_match)| {
        let reference = format_reference(token).unwrap_or_else(|| token.name.clone());
        let kind = if token.is_palette { " (palette)" } else { "" };
        Some(format!("- {reference}{kind}: {}", color_match.as_ref()?.format_note()))
    });
    let lines: Vec<String> = lines.collect();
    (!lines.is_empty()).then(|| format!("Nearest colors:\n{}", lines.join("\n")))
}

/// Names the tokens that a search for `query` finds.
fn suggest_search_matches(tokens: &[Token], query: &str) -> Option<String> {
    let matches = find_tokens(tokens, query);
    let names: Vec<&str> = matches.iter().take(MAX_SUGGESTIONS).map(|(token, _)| token.name.as_str()).collect();
    format_nearest_colors(&matches)
        .or_else(|| (!names.is_empty()).then(|| format!("Did you mean {}?", names.join(", "))))
}

#[derive(Deserialize, JsonSchema)]
pub struct ListTokens {
    category: Option<String>,
    prefix: Option<String>,
}

impl Tool for ListTokens {
    const NAME: &str = "list_tokens";
    const DESCRIPTION: &str = "Design tokens. Categories: colors, spacing, typography, radius, shadows, motion, palette. prefix: words or a color.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let token_set = context.require_components()?.load_tokens().await;
        let (category_name, prefix) = (
            normalize_name(self.category.as_deref().unwrap_or_default()),
            normalize_name(self.prefix.as_deref().unwrap_or_default()),
        );
        let category = match category_name.as_str() {
            "" | "all" => None,
            "palette" => Some(Category::Colors),
            "other" => Some(Category::Other),
            category_name => Some(parse_category(category_name).ok_or_else(|| {
                ErrorCode::InvalidArguments.error("category must be one of colors, palette, spacing, typography, radius, shadows, motion, breakpoints, z-index, other")
            })?),
        };
        // `prefix` may skip up to two leading segments of the name, such as a namespace and a category.
        let matches_prefix = |token: &Token| {
            let name = token.name.trim_start_matches('-');
            std::iter::once(name)
                .chain(name.match_indices(['-', '.']).take(2).map(|(index, _)| &name[index..]))
                .any(|suffix| normalize_name(suffix).starts_with(&prefix))
        };
        let is_in_category = |token: &Token| category.is_none_or(|category| token.category == category);
        let mut matching_tokens: Vec<&Token> =
            token_set.tokens.iter().filter(|token| is_in_category(token) && matches_prefix(token)).collect();
        let query = self.prefix.as_deref().unwrap_or_default();
        // `normalize_name` drops the `#` of a color such as `#100`.
        if !prefix.is_empty() && (matching_tokens.is_empty() || query.contains('#')) {
            let mut matches = find_tokens(&token_set.tokens, query);
            matches.retain(|(token, _)| is_in_category(token));
            if let Some(nearest_colors) = format_nearest_colors(&matches) {
                return Ok(build_response(vec![nearest_colors], &token_set.load_errors, ""));
            }
            matching_tokens = matches.into_iter().map(|(token, _)| token).collect();
        }
        let is_unfiltered = category_name.is_empty() && prefix.is_empty();
        if is_unfiltered {
            sort_by_generality(&mut matching_tokens);
        }
        let (default_tokens, own_tokens): (Vec<&Token>, Vec<&Token>) =
            matching_tokens.into_iter().partition(|token| is_tailwind_default(token));
        let omitted_default_count = if is_unfiltered { default_tokens.len() } else { 0 };
        let matching_tokens = own_tokens.into_iter().chain(default_tokens.into_iter().skip(omitted_default_count));
        let (palette_tokens, mut listed_tokens): (Vec<&Token>, Vec<&Token>) =
            matching_tokens.partition(|token| token.is_palette);
        let has_semantic_colors = listed_tokens.iter().any(|token| token.category == Category::Colors);
        let omitted_count = if has_semantic_colors && category_name != "palette" { palette_tokens.len() } else { 0 };
        listed_tokens.retain(|_| category_name != "palette");
        listed_tokens.extend(palette_tokens.into_iter().skip(omitted_count));

        let mut groups = BTreeMap::<Category, Vec<&Token>>::new();
        listed_tokens.iter().for_each(|token| groups.entry(token.category).or_default().push(token));
        let mut blocks: Vec<String> = if listed_tokens.is_empty() {
            vec![
                if token_set.tokens.is_empty() {
                    "No tokens were found in this design system."
                } else if is_unfiltered {
                    "This design system declares no tokens of its own."
                } else {
                    "No token matches."
                }
                .into(),
            ]
        } else {
            let row_limit = if category.is_none() && prefix.is_empty() { find_row_limit(&groups) } else { usize::MAX };
            let hint = listed_tokens
                .iter()
                .any(|token| token.name.starts_with("--"))
                .then(|| "Write `--name` as var(--name).".to_owned());
            hint.into_iter()
                .chain(groups.iter().map(|(category, tokens)| format_category(*category, tokens, row_limit)))
                .collect()
        };
        blocks.extend((omitted_count > 0).then(|| {
            format!(
                "{omitted_count} palette tokens are omitted; prefer semantic color tokens. Category \"palette\" lists them."
            )
        }));
        blocks.extend((omitted_default_count > 0).then(|| {
            format!("{omitted_default_count} tokens of Tailwind's default theme are omitted. A category or a prefix lists them.")
        }));
        Ok(build_response(blocks, &token_set.load_errors, "Pass a prefix."))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetToken {
    name: String,
}

impl Tool for GetToken {
    const NAME: &str = "get_token";
    const DESCRIPTION: &str = "One token: its value in each theme, and how to write it.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let token_set = context.require_components()?.load_tokens().await;
        let requested_name = self.name.trim().trim_start_matches("var(").trim_end_matches(')');
        let utility_suffix = storybook_tokens::find_class_property(requested_name)
            .and_then(|(_, prefix)| requested_name.get(prefix + 1..));
        let predicates: [&dyn Fn(&&Token) -> bool; 4] = [
            &|token| token.name == requested_name,
            &|token| format_reference(token).as_deref() == Some(requested_name),
            &|token| normalize_name(&token.name) == normalize_name(requested_name),
            &|token| {
                utility_suffix.is_some()
                    && token.category == Category::Colors
                    && token.notes.utility.as_deref() == utility_suffix
            },
        ];
        let matches = predicates.iter().map(|predicate| token_set.tokens.iter().filter(predicate).collect::<Vec<_>>());
        let matches = matches.into_iter().find(|matches| !matches.is_empty()).unwrap_or_default();
        if matches.len() > 1 {
            let names = matches.iter().map(|token| token.name.as_str()).collect::<Vec<_>>().join(", ");
            return Err(
                ErrorCode::InvalidArguments.error(format!("\"{requested_name}\" is ambiguous. Use one of: {names}"))
            );
        }
        let Some(token) = matches.first() else {
            let load_error_hint = token_set
                .load_errors
                .iter()
                .find(|load_error| load_error.get_token_name() == Some(requested_name))
                .map(|load_error| format!("Could not read {load_error}"));
            let suggestion = suggest_search_matches(&token_set.tokens, self.name.trim()).or_else(|| {
                find_nearest_name(requested_name, token_set.tokens.iter().map(|token| token.name.as_str()))
                    .map(|suggestion| format!("Did you mean {suggestion}?"))
            });
            return Err(ErrorCode::NotFound.error(format!(
                "no token is called \"{requested_name}\". {}",
                load_error_hint.or(suggestion).unwrap_or("list_tokens gives the names".into())
            )));
        };
        let references: indexmap::IndexSet<String> =
            format_reference(token).into_iter().chain(format_css_reference(token)).collect();
        let kind = match token.category {
            Category::Colors if token.is_palette => "A palette token. Prefer a semantic color token.".into(),
            category => format!("Category: {}.", category.to_kebab_case()),
        };
        let mut lines = vec![format!("# {}", token.name)];
        lines.extend(
            crate::render::markdown::format_notes(&token.notes.deprecated, &token.notes.description).chain([kind]),
        );
        lines.extend(
            (!references.is_empty())
                .then(|| format!("Write: {}", references.into_iter().collect::<Vec<_>>().join(" or "))),
        );
        lines.extend(
            (token.value != token.resolved).then(|| format!("Alias: {}", truncate_text(&token.value, MAX_VALUE_CHARS))),
        );
        let values = (!token.only_in_themes)
            .then_some(("Value", &token.resolved))
            .into_iter()
            .chain(token.themes.iter().map(|(theme, value)| (theme.as_str(), value)));
        lines.extend(values.map(|(theme, value)| format!("{theme}: {}", truncate_text(value, MAX_VALUE_CHARS))));
        Ok(build_response([lines.join("\n")], &[], ""))
    }
}
