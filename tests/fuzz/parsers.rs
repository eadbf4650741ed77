//! Gives the fuzz input directly to each hand-written parser that is public, which is much faster than `design_system`.

#![no_main]

use std::hint::black_box;
use std::sync::Arc;

use storybook_frameworks::Selector;
use storybook_project::IgnoreRules;
use storybook_syntax::TemplateDialect::{Angular, Astro, Html, Lit, Svelte, Vue};
use storybook_syntax::jsdoc::JsDoc;
use storybook_syntax::{Glob, GlobOptions, Outline, RegExp, Template, measure_opening_tag, split_into_segments};
use storybook_tokens::{ClassParts, StylesheetDirectives, StylesheetFile, StylesheetGraph, find_utility_property};

/// Uses the first line of `input` as each kind of pattern, and matches it against the rest.
fn match_patterns(input: &str) {
    let (pattern, text) = input.split_once('\n').unwrap_or((input, input));
    let options = GlobOptions { braces: true, extglobs: true, ..GlobOptions::default() };
    black_box(Glob::parse(pattern, options).map(|glob| glob.is_match(text)));
    black_box(RegExp::parse(pattern, "").map(|expression| expression.find_captures(text, 0)));
    black_box(IgnoreRules::from_config("", &[pattern.to_owned()]).is_ignored(&format!("/{text}"), false));
    black_box((Selector::parse_list(pattern), ClassParts::parse(pattern), find_utility_property(pattern)));
}

fn compile_stylesheet(path: &str, text: &str) {
    let (mut graph, text) = (StylesheetGraph::default(), Arc::new(text.to_owned()));
    let file = StylesheetFile { label: path.into(), text, is_authored: true, import_paths: [].into() };
    graph.files.insert(path.into(), file);
    black_box(graph.compile_stylesheets(&[path.into()]));
}

fn run_parsers(text: &str) {
    for dialect in [Angular, Astro, Html, Lit, Svelte, Vue] {
        black_box(Template::parse(text, dialect));
    }
    for path in ["/a.css", "/a.less", "/a.scss"] {
        compile_stylesheet(path, text);
    }
    black_box((Outline::from_script(text), split_into_segments(text), measure_opening_tag(text)));
    black_box((JsDoc::from_comment(text), StylesheetDirectives::parse(text)));
    match_patterns(text);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| run_parsers(&String::from_utf8_lossy(input)));
