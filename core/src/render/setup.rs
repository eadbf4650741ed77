//! Renders what an application needs before the components work.

use storybook_catalog::setup::Setup;
use storybook_model::SortExt;
use storybook_model::format_truncated_list;
use storybook_syntax::{format_code_block, format_code_span};

const MAX_SNIPPET_CHARS: usize = 900;
const MAX_SUMMARY_CHARS: usize = 700;
const MAX_STYLESHEETS: usize = 8;

fn format_snippet(code: &str) -> String {
    let lines: Vec<&str> = code.lines().filter(|line| !line.trim().is_empty()).collect();
    format_code_block(&lines.join("\n"), if code.starts_with('@') { "css" } else { "tsx" })
}

/// The result is empty if nothing is known.
pub fn render_setup(setup: &Setup<'_>) -> String {
    let mut lines = Vec::new();
    if let Some(summary) = &setup.application_summary {
        // What is missing precedes what is present.
        let mut items: Vec<&str> = summary.lines().filter(|line| line.starts_with("- ")).collect();
        items.stable_sort_by_key(|item| !item.starts_with("- Not found"));
        let mut length = 0;
        lines.extend(items.into_iter().map(str::to_owned).take_while(|item| {
            length += item.len();
            length <= MAX_SUMMARY_CHARS
        }));
    }
    lines.extend(setup.required_provider.map(|provider| format!("- Wrap the application in {}.", provider.name)));
    lines.extend(setup.optional_provider.map(|provider| {
        format!("- The design system has {}. Its components may not render outside it.", provider.name)
    }));
    if !setup.stylesheets.is_empty() {
        let stylesheets: Vec<String> = setup.stylesheets.iter().map(|name| format_code_span(name)).collect();
        let list = format_truncated_list(stylesheets.iter().map(String::as_str), MAX_STYLESHEETS);
        lines.push(format!("- Import once, in the entry module and before your own styles: {list}."));
    }
    if let Some((path, code)) = &setup.theme_augmentation {
        let instruction = format!("- Code that reads the theme needs the declaration in {path}. Include or repeat it");
        lines.push(match code.len() {
            ..=MAX_SNIPPET_CHARS => format!("{instruction}:\n{}", format_snippet(code)),
            _ => instruction + ".",
        });
    }
    for (title, code) in &setup.snippets {
        lines.push(match code.len() {
            ..=MAX_SNIPPET_CHARS => format!("- From \"{title}\":\n{}", format_snippet(code)),
            _ => format!("- The page \"{title}\" has set-up code."),
        });
    }
    lines.join("\n")
}
