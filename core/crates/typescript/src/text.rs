//! Combines and cleans up the text of types.

use indexmap::IndexSet;

/// Removes comments and line breaks from `text`.
pub fn format_single_line(text: &str) -> String {
    // Fast paths: most types have no comment and no padded bracket, and each `replace` scans the whole text.
    let line = if text.contains('/') {
        storybook_syntax::collapse_whitespace(&strip_comments(text))
    } else {
        storybook_syntax::collapse_whitespace(text)
    };
    let line = line.trim_start_matches("| ");
    if !line.as_bytes().windows(2).any(|pair| matches!(pair, b"< " | b" >" | b"( " | b" )")) {
        return line.to_owned();
    }
    line.replace("< ", "<").replace(" >", ">").replace("( ", "(").replace(", )", ")").replace(" )", ")")
}

fn strip_comments(text: &str) -> String {
    let mut segments = text.split("/*");
    let first = segments.next().into_iter();
    let text: String =
        first.chain(segments.map(|segment| segment.split_once("*/").map_or(segment, |(_, after)| after))).collect();
    let lines = text.lines().map(|line| line.split(" // ").next().unwrap_or(line).trim());
    lines.filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join(" ")
}

/// The byte offset of each character of `text` that is not inside brackets or quotes.
fn list_top_level_offsets(text: &str) -> impl Iterator<Item = usize> {
    let (mut depth, mut quote, mut previous) = (0_usize, None, ' ');
    text.char_indices().filter_map(move |(offset, character)| {
        let was_top_level = depth == 0 && quote.is_none();
        match (quote, character) {
            (Some(open), _) => quote = quote.filter(|_| character != open || previous == '\\'),
            (None, '"' | '\'' | '`') => quote = Some(character),
            (None, '(' | '[' | '{' | '<') => depth += 1,
            (None, '>') if previous == '=' => {}
            (None, ')' | ']' | '}' | '>') => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = character;
        was_top_level.then_some(offset)
    })
}

fn has_top_level_operator(text: &str, operators: &[&str]) -> bool {
    list_top_level_offsets(text).any(|offset| operators.iter().any(|operator| text[offset..].starts_with(operator)))
}

/// Adds parentheses if `text` has one of `operators` at its top level.
pub fn parenthesize(text: String, operators: &[&str]) -> String {
    if has_top_level_operator(&text, operators) { format!("({text})") } else { text }
}

pub const FUNCTION_OPERATORS: &[&str] = &["=>"];
pub const ALL_OPERATORS: &[&str] = &["=>", "|", "&"];

fn split_union(text: &str) -> Vec<&str> {
    if has_top_level_operator(text, &["=>", " extends "]) {
        return vec![text];
    }
    let separators = list_top_level_offsets(text).filter(|offset| text[*offset..].starts_with('|'));
    let mut start = 0;
    separators.chain([text.len()]).map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim()).collect()
}

/// Joins `members` with `|`, without empty or repeated members.
pub fn format_union(members: Vec<String>) -> String {
    let members = members.iter().flat_map(|member| split_union(member));
    let members: IndexSet<&str> = members.filter(|member| !matches!(*member, "" | "never")).collect();
    let operators = if members.len() > 1 { FUNCTION_OPERATORS } else { &[] };
    members.into_iter().map(|member| parenthesize(member.to_owned(), operators)).collect::<Vec<_>>().join(" | ")
}
