//! Finds the comments that start with the suppression directive. The same text in a string or in prose is not one.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use storybook_model::SortExt;
use storybook_syntax::Snippet;
use storybook_syntax::css::{self, TermKind};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

pub const SUPPRESSION_DIRECTIVE: &str = "mcp-storybook-ignore";
const TYPE_DIRECTIVES: [&str; 2] = ["@ts-expect-error", "@ts-ignore"];
const MAX_CSS_DEPTH: usize = 32;
/// Limits the text that is read before and after each occurrence of the directive.
const MAX_COMMENT_BYTES: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct DirectiveComment {
    /// Offset of the directive.
    pub offset: usize,
    /// The text after the directive, up to the end of its line or comment.
    pub arguments: String,
}

/// The occurrences of the directive that directly follow one of `openers`. `base` is the offset of `text` in its file.
fn find_after_openers(text: &str, base: usize, openers: &[&str]) -> Vec<DirectiveComment> {
    find_directives(text, base, SUPPRESSION_DIRECTIVE, openers)
}

/// The offsets of the comments that suppress TypeScript's errors on the next line.
pub fn find_type_suppressions(code: &str, snippet: &Snippet) -> Vec<usize> {
    let comments = TYPE_DIRECTIVES.iter().flat_map(|directive| find_directives(code, 0, directive, &["/*", "//"]));
    let mut offsets: Vec<usize> = comments.map(|comment| comment.offset).collect();
    if !offsets.is_empty() {
        let literal_ranges = list_literal_ranges(snippet);
        offsets.retain(|&offset| !is_inside(&literal_ranges, offset));
    }
    offsets
}

fn list_literal_ranges(snippet: &Snippet) -> Vec<Range<usize>> {
    let mut literals = LiteralCollector { snippet, ranges: Vec::new() };
    snippet.module.visit_with(&mut literals);
    literals.ranges.stable_sort_by_key(|range| range.start);
    literals.ranges
}

fn find_directives(text: &str, base: usize, directive: &str, openers: &[&str]) -> Vec<DirectiveComment> {
    let parse_occurrence = |(offset, _): (usize, &str)| {
        let before = text[text.ceil_char_boundary(offset.saturating_sub(MAX_COMMENT_BYTES))..offset].trim_end();
        let before_margin = before.trim_end_matches(|c: char| c == '*' || c.is_whitespace());
        let is_first_word = |opener: &&str| match *opener {
            "/*" => before_margin.ends_with('/') && before[before_margin.len()..].starts_with('*'),
            "//" => before.ends_with("//") && !text[..offset].trim_end_matches([' ', '\t']).ends_with('\n'),
            other => before.ends_with(other),
        };
        openers.iter().any(is_first_word).then_some(())?;
        let after = &text[offset + directive.len()..];
        let line = after[..after.floor_char_boundary(MAX_COMMENT_BYTES)].lines().next().unwrap_or_default();
        let end = ["*/", "-->"].iter().filter_map(|closer| line.find(closer)).min().unwrap_or(line.len());
        Some(DirectiveComment { offset: base + offset, arguments: line[..end].to_owned() })
    };
    text.match_indices(directive).filter_map(parse_occurrence).collect()
}

/// `ranges` is sorted and does not overlap.
fn is_inside(ranges: &[Range<usize>], offset: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= offset)).is_some_and(|range| range.contains(&offset))
}

fn collect_css_strings(text: &str, base: usize, depth: usize, strings: &mut Vec<Range<usize>>) {
    for term in css::parse_terms(text).into_iter().filter(|term| term.text.contains(SUPPRESSION_DIRECTIVE)) {
        let range = base + term.range.start..base + term.range.end;
        match term.kind {
            TermKind::Comment => {}
            TermKind::Brackets(contents) if depth < MAX_CSS_DEPTH => {
                collect_css_strings(contents, range.start + 1, depth + 1, strings)
            }
            TermKind::Function { contents, contents_offset, .. } if depth < MAX_CSS_DEPTH => {
                collect_css_strings(contents, base + contents_offset, depth + 1, strings)
            }
            _ => strings.push(range),
        }
    }
}

pub fn find_in_css(text: &str, base: usize) -> Vec<DirectiveComment> {
    let mut comments = find_after_openers(text, base, &["/*", "//"]);
    if !comments.is_empty() {
        let mut strings = Vec::new();
        collect_css_strings(&css::blank_line_comments(text), base, 0, &mut strings);
        comments.retain(|comment| !is_inside(&strings, comment.offset));
    }
    comments
}

/// `comment` is one whole `<!-- … -->`.
pub fn find_in_html_comment(comment: &str, base: usize) -> Vec<DirectiveComment> {
    find_after_openers(comment, base, &["<!--"])
}

/// `stylesheets` holds the ranges of CSS templates, whose CSS comments count too.
pub fn find_in_script(code: &str, snippet: &Snippet, stylesheets: &[Range<usize>]) -> Vec<DirectiveComment> {
    let mut comments = find_after_openers(code, 0, &["/*", "//"]);
    if comments.is_empty() {
        return comments;
    }
    let literal_ranges = list_literal_ranges(snippet);
    comments.retain(|comment| !is_inside(&literal_ranges, comment.offset));
    for range in stylesheets {
        let css_comments = find_in_css(code.get(range.clone()).unwrap_or_default(), range.start);
        comments.extend(css_comments.into_iter().filter(|comment| is_inside(&literal_ranges, comment.offset)));
    }
    comments
}

/// Collects the ranges in which `//` and `/*` do not start a comment.
struct LiteralCollector<'a> {
    snippet: &'a Snippet,
    ranges: Vec<Range<usize>>,
}

impl Visit for LiteralCollector<'_> {
    fn visit_str(&mut self, node: &ast::Str) {
        self.ranges.push(self.snippet.to_range(node.span));
    }

    fn visit_tpl_element(&mut self, node: &ast::TplElement) {
        self.ranges.push(self.snippet.to_range(node.span));
    }

    fn visit_regex(&mut self, node: &ast::Regex) {
        self.ranges.push(self.snippet.to_range(node.span));
    }

    fn visit_jsx_text(&mut self, node: &ast::JSXText) {
        self.ranges.push(self.snippet.to_range(node.span));
    }
}
