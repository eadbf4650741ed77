//! Analyzes HTML, Vue, Svelte, Astro, Angular and Lit markup: its styles, its dependencies and its elements.

pub use storybook_frameworks::is_html_tag;
use storybook_syntax::{Dialect, HtmlTag, TemplateDialect, find_html_comments, parse_html_tags};
use storybook_tokens::TokenSource;

use super::dependencies::{Dependency, DependencyKind};
use super::style_values::{ClassList, ClassMerging, Sink, StyleContext};
use super::{FileAnalysis, comments};

const BLOCK_SYNTAX: [&str; 8] = ["{#", "{@", "<!--", "@if (", "@for (", "@switch (", "=${", ">{{"];

pub fn is_single_file_component(code: &str) -> bool {
    ["<template", "<script", "<!", "---"].iter().any(|start| code.trim_start().starts_with(start))
}

/// Whether `code` has syntax that only a template language has.
pub fn has_template_syntax(code: &str) -> bool {
    let is_directive = |word: &str| {
        let Some((name, value)) = word.split_once('=') else {
            return word.starts_with("v-") || word.starts_with("on:") || word.starts_with("bind:");
        };
        let has_sigil = name.starts_with(['@', ':', '#', '*', '[', '(', '.', '?']) || name.starts_with("v-");
        has_sigil && value.starts_with(['"', '\''])
    };
    code.contains('<')
        && (BLOCK_SYNTAX.iter().any(|syntax| code.contains(syntax)) || code.split_whitespace().any(is_directive))
}

/// The tag's name in its original case, which the tokenizer discards.
fn get_source_name<'a>(code: &'a str, tag: &HtmlTag) -> &'a str {
    code.get(tag.start + 1..tag.start + 1 + tag.name.len()).unwrap_or_default()
}

/// The text and offset of a quoted attribute value as written. The tokenizer's value has entities decoded.
fn find_raw_attribute<'a>(code: &'a str, tag: &HtmlTag, name: &str) -> Option<(&'a str, usize)> {
    let name_offset = tag.get_attribute_with_offset(name)?.1;
    let rest = code.get(name_offset + name.len()..tag.end)?.trim_start().strip_prefix('=')?.trim_start();
    let quote = rest.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    Some((rest[1..].split(quote).next()?, tag.end - rest.len() + 1))
}

/// The custom properties that `tag` sets with Svelte's `style:--name` or Angular's `[style.--name]`.
fn list_bound_properties(code: &str, tag: &HtmlTag) -> Vec<String> {
    let source = code.get(tag.start..tag.end).unwrap_or_default();
    let names = ["style:", "[style."].into_iter().flat_map(|marker| source.split(marker).skip(1));
    let names = names.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).next());
    names.filter(|name| name.starts_with("--")).map(str::to_owned).collect()
}

fn get_raw_text<'a>(code: &'a str, tag: &HtmlTag) -> &'a str {
    code.get(tag.end..)
        .and_then(|rest| rest.split(&format!("</{}", get_source_name(code, tag))).next())
        .unwrap_or_default()
}

fn add_style_element(analysis: &mut FileAnalysis, code: &str, tag: &HtmlTag) {
    let text = get_raw_text(code, tag);
    let (context, sink) = match tag.get_attribute("lang") {
        Some("scss") => (StyleContext::Sass, Sink::Browser),
        None | Some("css" | "postcss" | "less") => (StyleContext::Css, Sink::Browser),
        Some(_) => (StyleContext::Css, Sink::Unknown),
    };
    analysis.styling.add_css(text, tag.end, &context, sink);
    analysis.has_unsupported_styles |= sink == Sink::Unknown;
    analysis.is_preprocessed |= tag.get_attribute("lang").is_some();
    analysis.directive_comments.extend(comments::find_in_css(text, tag.end));
    let is_global = tag.get_attribute("scoped").is_none() && tag.get_attribute("media").is_none();
    for import in TokenSource::parse(text).imports {
        let kind =
            if is_global && !import.is_conditional { DependencyKind::SideEffect } else { DependencyKind::Conditional };
        analysis.dependencies.push(Dependency { specifier: import.specifier, kind });
    }
}

/// Takes the dependencies and comments of the script `text`, which starts at the offset `base`.
fn add_script(analysis: &mut FileAnalysis, text: &str, base: usize) {
    let script = FileAnalysis::from_script(text, Dialect::Ts);
    analysis.dependencies.extend(script.dependencies);
    analysis.imports_foreign_renderer |= script.imports_foreign_renderer;
    for mut comment in script.directive_comments {
        comment.offset += base;
        analysis.directive_comments.push(comment);
    }
}

fn find_link(tag: &HtmlTag) -> Option<Dependency> {
    let (url, is_conditional) = match tag.name.as_str() {
        "script" => (tag.get_attribute("src")?, false),
        "link" if tag.get_attribute("rel")?.contains("stylesheet") => {
            let is_conditional = tag.get_attribute("rel") != Some("stylesheet")
                || tag.get_attribute("disabled").is_some()
                || tag.get_attribute("media").is_some_and(|media| media != "all");
            (tag.get_attribute("href")?, is_conditional)
        }
        _ => return None,
    };
    let kind = if is_conditional { DependencyKind::Conditional } else { DependencyKind::Link };
    Some(Dependency { specifier: url.to_owned(), kind })
}

pub fn analyze_markup(code: &str, dialect: TemplateDialect) -> FileAnalysis {
    let mut analysis =
        FileAnalysis { script: super::template::extract_elements(code, dialect), ..FileAnalysis::default() };
    let front_matter = code.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    if let Some((script, _)) = front_matter {
        add_script(&mut analysis, script, "---".len());
    }
    let template_start = front_matter.map_or(0, |(_, template)| code.len() - template.len());
    for tag in parse_html_tags(code).into_iter().filter(|tag| tag.start >= template_start) {
        let name = get_source_name(code, &tag);
        let sink = if is_html_tag(name) { Sink::Browser } else { Sink::Unknown };
        if let Some((text, offset)) = find_raw_attribute(code, &tag, "class") {
            analysis.styling.add_classes(text, offset, ClassList { id: offset, sink, merging: ClassMerging::Never });
            let has_class_binding = code.get(tag.start..tag.end).is_some_and(|source| {
                [":class", "class:", "[class", "[ngClass"].iter().any(|binding| source.contains(binding))
            });
            if has_class_binding || text.contains('{') {
                analysis.styling.open_class_lists.insert(offset);
            }
        }
        if let Some((text, offset)) = find_raw_attribute(code, &tag, "style") {
            analysis.styling.add_css(text, offset, &StyleContext::Css, sink);
        }
        analysis.styling.defined_properties.extend(list_bound_properties(code, &tag));
        match tag.name.as_str() {
            "style" => add_style_element(&mut analysis, code, &tag),
            "script" => add_script(&mut analysis, get_raw_text(code, &tag), tag.end),
            "html" | "body" if !name.starts_with(char::is_uppercase) || !name.contains(char::is_lowercase) => {
                analysis.is_document = true
            }
            _ => {}
        }
        analysis.dependencies.extend(find_link(&tag));
    }
    analysis.is_document |=
        code.trim_start().get(.."<!doctype".len()).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype"));
    if code.contains(comments::SUPPRESSION_DIRECTIVE) {
        for range in find_html_comments(code) {
            let comment = code.get(range.clone()).unwrap_or_default();
            analysis.directive_comments.extend(comments::find_in_html_comment(comment, range.start));
        }
    }
    analysis
}
