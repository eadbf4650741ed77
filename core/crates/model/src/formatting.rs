//! Text formatting shared by tool responses.

use serde_json::Value as Json;

/// Joins the first `max_count` names and counts the remainder: `a, b and 3 more`.
pub fn format_truncated_list<'a>(names: impl IntoIterator<Item = &'a str>, max_count: usize) -> String {
    let mut names = names.into_iter();
    let joined = names.by_ref().take(max_count).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => joined,
        omitted_count => format!("{joined} and {omitted_count} more"),
    }
}

/// Formats `import {clause} from "{source}";`.
pub fn format_import_statement(clause: &str, source: &str) -> String {
    format!("import {clause} from {};", Json::from(source))
}

/// Formats a string without quotes, and any other value as JSON.
pub fn format_unquoted(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Formats `count` with `noun` in the singular or the plural.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
