//! Finds the colors, lengths and other literals in a style value.

use std::ops::Range;

use storybook_model::Category;
use storybook_syntax::css::{self, TermKind};
use storybook_tokens::Color;

use super::analysis::{StyleContext, StyleValue};
use super::css_properties::{accepts_color, get_length_category};

const MAX_FUNCTION_DEPTH: usize = 8;

pub struct Literal<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub category: Category,
    /// The literal is the entire value.
    pub is_whole: bool,
}

impl Literal<'_> {
    /// The range in `code` that a token reference replaces. `value` contains the literal.
    pub fn get_range(&self, code: &str, value: &StyleValue) -> Option<Range<usize>> {
        let length = match &value.context {
            StyleContext::Class(class) if self.is_whole => return Some(class.key_range.clone()),
            StyleContext::ObjectNumber => {
                code.get(self.offset..)?.find(|c: char| !c.is_ascii_alphanumeric() && !"._+-".contains(c))?
            }
            _ => self.text.len(),
        };
        Some(self.offset..self.offset + length)
    }
}

/// Visits a value that can be one token as a whole. Unless `visit` returns true for it, visits each color and length.
pub fn visit_literals<'a>(value: &'a StyleValue, visit: &mut dyn FnMut(Literal<'a>) -> bool) {
    let text = value.value.trim_end().trim_end_matches("!important").trim_end();
    let whole_category = match value.property.as_str() {
        _ if value.is_named_class() => return,
        "box-shadow" | "text-shadow" if text != "none" => Some(Category::Shadows),
        "font-family" | "font-weight" | "line-height" if text.contains([',', ' ']) || text.parse::<f32>().is_ok() => {
            Some(Category::Typography)
        }
        "" if (text.starts_with('#') || text.contains('(')) && Color::parse(text).is_some() => Some(Category::Colors),
        _ => None,
    };
    if !whole_category.is_some_and(|category| visit(Literal { text, offset: value.offset, category, is_whole: true })) {
        visit_terms(&value.property, text, value.offset, 0, visit);
    }
}

fn visit_terms<'a>(
    property: &str,
    text: &'a str,
    offset: usize,
    depth: usize,
    visit: &mut dyn FnMut(Literal<'a>) -> bool,
) {
    let (terms, accepts_color) = (css::parse_significant_terms(text), accepts_color(property));
    for (index, term) in terms.iter().enumerate() {
        let is_whole = depth == 0 && terms.len() == 1;
        let to_literal = |category| Literal { text: term.text, offset: offset + term.range.start, category, is_whole };
        // `$red`, `colors.red` and `red.500` are identifiers, not colors.
        let follows_sigil = index > 0 && matches!(terms[index - 1].text, "$" | "." | "@");
        let precedes_member =
            terms.get(index + 1).is_some_and(|next| next.range.start == term.range.end && next.text.starts_with('.'));
        match (&term.kind, get_length_category(property)) {
            (TermKind::Dimension(number, _), Some(category)) if *number != 0.0 => _ = visit(to_literal(category)),
            _ if accepts_color && !follows_sigil && !precedes_member && Color::parse(term.text).is_some() => {
                _ = visit(to_literal(Category::Colors))
            }
            (TermKind::Function { name, contents: arguments, contents_offset: arguments_offset }, _)
                if !matches!(name.as_str(), "var" | "url" | "token" | "theme") && depth < MAX_FUNCTION_DEPTH =>
            {
                visit_terms(property, arguments, offset + arguments_offset, depth + 1, visit);
            }
            _ => {}
        }
    }
}
