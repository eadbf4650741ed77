//! Evaluates media queries for the default environment: a desktop screen with the light color scheme.

use storybook_syntax::css::{self, Term, TermKind};

const DESKTOP_WIDTH: f32 = 1280.0;
/// In a media query, `em` and `rem` refer to the browser's initial font size.
const INITIAL_FONT_PIXELS: f32 = 16.0;
const MAX_NESTING: usize = 8;

pub fn matches_default_media(queries: &str) -> bool {
    css::split_on_commas(&queries.to_ascii_lowercase()).into_iter().any(|query| matches_condition(query, 0))
}

fn matches_condition(condition: &str, depth: usize) -> bool {
    let terms = css::parse_significant_terms(condition);
    let mut operands = terms.iter().filter_map(|term| match &term.kind {
        TermKind::Function { contents, .. } => Some(depth < MAX_NESTING && matches_parenthesized(contents, depth)),
        _ if matches!(term.text, "and" | "or" | "not" | "only") => None,
        _ => Some(matches!(term.text, "screen" | "all")),
    });
    let is_disjunction = terms.iter().any(|term| term.text == "or");
    let is_match = if is_disjunction { operands.any(|operand| operand) } else { operands.all(|operand| operand) };
    is_match != terms.first().is_some_and(|term| term.text == "not")
}

fn matches_parenthesized(contents: &str, depth: usize) -> bool {
    let terms = css::parse_significant_terms(contents);
    let texts: Vec<&str> = terms.iter().map(|term| term.text).collect();
    match texts[..] {
        [first, ..] if first == "not" || first.starts_with('(') => matches_condition(contents, depth + 1),
        ["min-width", ":", _] => parse_width(&terms[2]).is_some_and(|width| DESKTOP_WIDTH >= width),
        ["max-width", ":", _] => parse_width(&terms[2]).is_some_and(|width| DESKTOP_WIDTH <= width),
        ["forced-colors" | "inverted-colors", ":", value] => value == "none",
        [_, ":", value] => matches!(value, "light" | "no-preference" | "hover" | "fine" | "landscape" | "srgb"),
        [feature] => matches!(feature, "hover" | "any-hover" | "pointer" | "any-pointer" | "color"),
        _ => texts.contains(&"width") && matches_range(&terms),
    }
}

fn parse_width(term: &Term<'_>) -> Option<f32> {
    match &term.kind {
        TermKind::Dimension(number, unit) if unit == "em" => Some(number * INITIAL_FONT_PIXELS),
        TermKind::Number(0.0) => Some(0.0),
        _ if term.text == "width" => Some(DESKTOP_WIDTH),
        _ => super::parse_pixels(term.text, INITIAL_FONT_PIXELS),
    }
}

/// Evaluates a range such as `40rem <= width < 64rem`.
fn matches_range(terms: &[Term<'_>]) -> bool {
    let (mut left, mut operator) = (None, String::new());
    terms.iter().all(|term| {
        if term.kind == TermKind::Delimiter {
            operator.push_str(term.text);
            return true;
        }
        let Some(right) = parse_width(term) else { return false };
        let operator = std::mem::take(&mut operator);
        left.replace(right).is_none_or(|left| {
            operator.contains(match left.total_cmp(&right) {
                std::cmp::Ordering::Less => '<',
                std::cmp::Ordering::Equal => '=',
                std::cmp::Ordering::Greater => '>',
            })
        })
    })
}
