//! Extracts the elements of Vue, Svelte, Astro, Angular, Lit and HTML templates, in the same form as those of JSX.

mod attributes;
mod elements;
mod format;
mod inline;
mod selector;
mod values;

use storybook_syntax::TemplateDialect;

pub use self::elements::{add_template_elements, is_built_in_tag, is_html_tag};
pub use self::format::{format_template_attribute, to_camel_case, to_kebab_case, to_pascal_case};
pub use self::inline::add_inline_templates;
pub use self::selector::Selector;

/// Infers the dialect of `code` from the syntax that only one dialect has. `None` if it has no such syntax.
pub fn detect_dialect(code: &str) -> Option<TemplateDialect> {
    let has_text = |markers: &[&str]| markers.iter().any(|marker| code.contains(marker));
    let has_attribute = |prefixes: &[&str]| {
        code.split_whitespace().any(|word| {
            let is_directive = word.starts_with(char::is_alphabetic) || word.contains("=\"") || word.contains("='");
            is_directive && prefixes.iter().any(|prefix| word.starts_with(prefix))
        })
    };
    Some(match code.trim_start() {
        start if start.starts_with("---") => TemplateDialect::Astro,
        _ if has_text(&["{#", "{@", "<svelte:"]) || has_attribute(&["bind:", "on:"]) => TemplateDialect::Svelte,
        _ if has_text(&["=${"]) => TemplateDialect::Lit,
        _ if has_text(&["<script setup"]) || has_attribute(&["v-", ":", "@"]) => TemplateDialect::Vue,
        _ if has_text(&["@if (", "@for (", "@switch ("]) || has_attribute(&["[", "(", "*"]) => TemplateDialect::Angular,
        _ if has_text(&["<template"]) => TemplateDialect::Vue,
        _ if has_text(&["={"]) => TemplateDialect::Svelte,
        _ => return None,
    })
}
