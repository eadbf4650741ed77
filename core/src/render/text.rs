//! Shortens prose and lists for a response.

use heck::ToSnakeCase;
use storybook_model::{Component, format_truncated_list};
use storybook_syntax::collapse_whitespace;

pub const MAX_NAMES: usize = 60;
/// Words that add nothing to the name of a component.
const FILLER_WORDS: &str = "a an the this is component components design system react ui element default";
/// A paragraph that starts with one of these has links or code, and no description.
const NON_PROSE_PREFIXES: [&str; 8] = ["#", "```", "- [", "import ", "<", "http", "|", "!["];

/// Limits `text` to `max_chars` characters. Truncated text ends in `…`.
pub fn truncate_text(text: &str, max_chars: usize) -> String {
    match text.chars().nth(max_chars) {
        None => text.to_owned(),
        Some(_) => text.chars().take(max_chars.saturating_sub(1)).chain(['…']).collect(),
    }
}

/// Replaces each `[label](url)` with its label.
fn remove_link_targets(text: &str) -> String {
    let (mut output, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("](")
        && let Some((prefix, label)) = before.rsplit_once('[')
        && let Some((target, suffix)) = after.split_once(')')
        && target.contains(['/', '#'])
    {
        output.extend([prefix, label]);
        rest = suffix;
    }
    output + rest
}

/// The first paragraph of `text` on one line, truncated to `max_chars`.
pub fn summarize_text(text: &str, max_chars: usize) -> String {
    truncate_text(&remove_link_targets(&collapse_whitespace(text.split("\n\n").next().unwrap_or_default())), max_chars)
}

/// Like `summarize_text`, but a text that is too long ends after its first sentence.
pub fn summarize_sentence(text: &str, max_chars: usize) -> String {
    let summary = summarize_text(text, max_chars);
    let is_sentence_end = |offset: &usize| summary[offset + 2..].starts_with(char::is_uppercase);
    match summary.match_indices(". ").map(|(offset, _)| offset).find(is_sentence_end) {
        Some(offset) if summary.ends_with('…') => summary[..=offset].to_owned(),
        _ => summary,
    }
}

/// The first clause of `text`, without code marks. `None` if it is longer than `max_chars`.
pub fn summarize_clause(text: &str, max_chars: usize) -> Option<String> {
    let summary = summarize_text(text, usize::MAX).replace('`', "");
    let end = [". ", ", ", "; ", ": ", " (", " - "].iter().filter_map(|separator| summary.find(separator)).min();
    let clause = summary[..end.unwrap_or(summary.len())].trim_end_matches('.');
    let is_condition = ["If ", "When "].iter().any(|prefix| clause.starts_with(prefix));
    (clause.len() <= max_chars && !is_condition).then(|| clause.to_owned())
}

/// Formats `label: a, b.`, or returns `None` if `names` is empty.
pub fn format_name_list<'a>(label: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let joined_names = format_truncated_list(names, MAX_NAMES);
    (!joined_names.is_empty()).then(|| format!("{label}: {joined_names}."))
}

/// Whether `line` has no word beside those of `name` and `FILLER_WORDS`.
fn repeats_name(line: &str, name: &str) -> bool {
    let name = name.to_snake_case().replace('_', "");
    let is_redundant = |word: &str| name.contains(word) || FILLER_WORDS.split(' ').any(|filler| filler == word);
    line.to_snake_case().split('_').all(is_redundant)
}

/// The first paragraph of the description of `component` that is prose, and says more than its name and its
/// deprecation do.
pub fn describe_component(component: &Component) -> Option<String> {
    let name = component.export_name.as_deref().unwrap_or_default();
    let text = component.description.as_deref()?.replace('\r', "");
    let prose = text.split("```").step_by(2).flat_map(|segment| segment.split("\n\n"));
    let describe_paragraph = |paragraph: &str| {
        let is_title = |line: &&str| line.trim().starts_with('#') || repeats_name(line, name);
        let paragraph = paragraph.lines().skip_while(is_title).collect::<Vec<_>>().join("\n").trim().to_owned();
        let first_line = paragraph.lines().next()?;
        let is_label = first_line.ends_with(':') && first_line.split_whitespace().count() <= 2;
        let is_deprecation = component.deprecated.is_some() && first_line.to_lowercase().contains("deprecated");
        let is_prose = !NON_PROSE_PREFIXES.iter().any(|prefix| first_line.starts_with(prefix));
        (is_prose && !is_label && !is_deprecation).then_some(paragraph)
    };
    prose.filter_map(describe_paragraph).next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_prose_that_says_more_than_the_name() {
        for (description, expected) in [
            ("Demos:\n\n- [Date Picker](https://a.example/b)\n\nAPI:\n\n- [API](https://a.example/c)", None),
            ("Design system Date Picker component", None),
            ("# DatePicker\r\n\r\n```tsx\n<A />\n\nconst a = 1;\n```\r\nSelects a day.", Some("Selects a day.")),
            ("The `DatePicker` component.\nSelects a day.\n\nMore.", Some("Selects a day.")),
            ("日付を選択します", Some("日付を選択します")),
        ] {
            let (export_name, description) = (Some("DsDatePicker".into()), Some(description.into()));
            let component = Component { export_name, description, ..Component::default() };
            assert_eq!(describe_component(&component).as_deref(), expected);
        }
    }

    #[test]
    fn a_summary_has_no_link_target_and_ends_at_a_sentence() {
        assert_eq!(summarize_text("See [the guide](https://a.example) or a[0](b).", 80), "See the guide or a[0](b).");
        assert_eq!(summarize_sentence("The size, e.g. small. It also sets the padding.", 40), "The size, e.g. small.");
    }
}
