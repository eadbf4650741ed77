//! Formats tokens as a Markdown table, which also replaces a token display component on a docs page.

use storybook_model::{Category, Token, TokenSet};
use storybook_syntax::format_table_cell;

use super::{format_reference, parse_category, split_name};

const MARKER: &str = "<!-- tokens: ";
const TOKEN_DISPLAY_WORDS: [&str; 9] =
    ["token", "tokens", "palette", "swatch", "swatches", "scale", "colors", "colours", "typeset"];
const MAX_PAGE_ROWS: usize = 80;
const MAX_VALUE_CHARS: usize = 120;

/// A column's heading, and the function that formats a token's cell.
type Column<'a> = (&'a str, &'a dyn Fn(&Token) -> Option<String>);

/// Of `light-dark()`, the light value.
fn get_default_value(token: &Token) -> &String {
    token.themes.get("light").filter(|_| token.resolved.starts_with("light-dark(")).unwrap_or(&token.resolved)
}

pub fn format_token_table(tokens: &[&Token]) -> String {
    let format_reference_cell = |token: &Token| {
        format_reference(token).filter(|code| *code != token.name && *code != format!("var({})", token.name))
    };
    let format_value_cell = |value: &str| {
        if value.chars().count() > MAX_VALUE_CHARS { "(long: see get_token)".into() } else { value.to_owned() }
    };
    let format_purpose_cell = |token: &Token| {
        let deprecation = token.notes.deprecated.as_ref().map(|note| format!("Deprecated. {note}"));
        let purpose =
            token.notes.description.as_deref().map(|text| text.split_once(". ").map_or(text, |(first, _)| first));
        Some(deprecation.into_iter().chain(purpose.map(str::to_owned)).collect::<Vec<_>>().join(" "))
    };
    let columns: [Column<'_>; 6] = [
        ("Token", &|token| Some(token.name.clone())),
        ("Write", &format_reference_cell),
        ("Value", &|token| Some(format_value_cell(get_default_value(token)))),
        ("Light", &|token| {
            let light_value = token.themes.get("light").filter(|value| *value != get_default_value(token));
            light_value.map(|value| format_value_cell(value))
        }),
        ("Dark", &|token| token.themes.get("dark").map(|value| format_value_cell(value))),
        ("Purpose", &format_purpose_cell),
    ];
    let nonempty_columns: Vec<_> = columns
        .iter()
        .filter(|(_, cell)| tokens.iter().any(|token| cell(token).is_some_and(|text| !text.is_empty())))
        .collect();
    let format_row = |cells: Vec<String>| format!("|{}|", cells.join("|"));
    let header_rows = [
        format_row(nonempty_columns.iter().map(|(title, _)| (*title).to_owned()).collect()),
        format_row(vec!["-".into(); nonempty_columns.len()]),
    ];
    let rows = tokens.iter().map(|token| {
        format_row(
            nonempty_columns.iter().map(|(_, cell)| format_table_cell(&cell(token).unwrap_or_default())).collect(),
        )
    });
    header_rows.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

/// For a tag such as `<TokenTable category="color" />`, returns the marker that `expand_table_markers` replaces.
pub fn build_table_marker<'a>(tag: &'a str, props: impl Iterator<Item = &'a str>) -> Option<String> {
    let words = split_name(tag);
    let is_token_display = words.iter().any(|word| TOKEN_DISPLAY_WORDS.contains(&word.as_str()))
        || (words.len() == 2
            && parse_category(&words[0]).is_some()
            && matches!(words[1].as_str(), "table" | "grid" | "list"));
    let hints = props.filter(|text| !text.contains([' ', '>', '\n'])).map(str::to_owned).chain(words);
    is_token_display.then(|| format!("\n{MARKER}{} -->\n", hints.collect::<Vec<_>>().join(" ")))
}

fn select_tokens_by_hints<'a>(hints: &str, set: &'a TokenSet) -> Vec<&'a Token> {
    let category: Option<Category> = hints.split(' ').find_map(parse_category);
    let tokens_in_category =
        || set.tokens.iter().filter(|token| category.is_none_or(|category| token.category == category));
    let has_hinted_prefix = |token: &&Token| {
        hints.split(' ').any(|hint| {
            hint.contains(['-', '.']) && token.name.trim_start_matches('-').starts_with(hint.trim_start_matches('-'))
        })
    };
    let prefix_matches: Vec<_> = tokens_in_category().filter(has_hinted_prefix).collect();
    if prefix_matches.is_empty() {
        tokens_in_category().filter(|token| !token.is_palette || hints.contains("palette")).collect()
    } else {
        prefix_matches
    }
}

/// Replaces each marker in `page` with a table. Returns `None` without awaiting `tokens` if there is no marker.
pub async fn expand_table_markers(
    page: &str,
    tokens: impl Future<Output = std::sync::Arc<TokenSet>>,
) -> Option<String> {
    let set = page.contains(MARKER).then_some(tokens)?.await;
    let line = |line: &str| {
        let Some(hints) = line.trim().strip_prefix(MARKER).and_then(|rest| rest.strip_suffix(" -->")) else {
            return line.to_owned();
        };
        match select_tokens_by_hints(hints, &set).as_slice() {
            [] => String::new(),
            selected if selected.len() > MAX_PAGE_ROWS => format!(
                "{}\n\n{} more are in the list of tokens.",
                format_token_table(&selected[..MAX_PAGE_ROWS]),
                selected.len() - MAX_PAGE_ROWS
            ),
            selected => format_token_table(selected),
        }
    };
    Some(page.lines().map(line).collect::<Vec<_>>().join("\n"))
}
