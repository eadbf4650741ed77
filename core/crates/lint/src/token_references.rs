//! Finds the tokens that style values refer to, and runs the token rules on each reference.

use std::ops::Range;

use storybook_model::{Category, Token, TokenFormat};
use storybook_syntax::css;
use storybook_tokens::is_default_shade;

use super::analysis::{StyleContext, StyleValue, Styling};
use super::css_properties::accepts_color;
use super::rules::{deprecated_token, palette_token, unknown_token};
use super::{Diagnostic, TokenMatcher};

pub struct TokenReference<'a> {
    pub value: &'a StyleValue,
    /// The range of the token's name.
    pub range: Range<usize>,
    /// `None` for a shade of Tailwind's default palette that the token set does not include.
    pub token: Option<&'a Token>,
    /// The reference is `var(name)`, rather than a class or a Panda name.
    pub is_variable: bool,
}

pub fn check_references(matcher: &TokenMatcher, styling: &Styling, diagnostics: &mut Vec<Diagnostic>) {
    let variable_checker = unknown_token::VariableChecker::new(matcher, styling);
    for value in styling.values.iter().filter(|value| matcher.is_compiled(value)) {
        let mut references = Vec::new();
        diagnostics.extend(variable_checker.check_malformed_names(value));
        for name_range in css::find_var_references(&value.value) {
            let name = value.value[name_range.clone()].replace('\\', "");
            let range = value.offset + name_range.start..value.offset + name_range.end;
            let has_fallback = value.value[name_range.end..].trim_start().starts_with(',');
            match matcher.get_token(&name) {
                Some(token) => references.push(TokenReference { value, range, token: Some(token), is_variable: true }),
                None => diagnostics.extend(variable_checker.check_variable(&name, range, has_fallback)),
            }
        }
        references.extend(find_named_color(matcher, value));
        if value.context == StyleContext::Panda && accepts_color(&value.property) {
            diagnostics.extend(unknown_token::check_theme_key(matcher, value));
        }
        for reference in references {
            let diagnostic = deprecated_token::check_reference(matcher, &reference).or_else(|| {
                matcher.has_semantic_colors.then(|| palette_token::check_reference(matcher, &reference))?
            });
            diagnostics.extend(diagnostic);
        }
    }
}

/// The color that a Tailwind class or a theme-aware prop names.
fn find_named_color<'a>(matcher: &'a TokenMatcher, value: &'a StyleValue) -> Option<TokenReference<'a>> {
    if !accepts_color(&value.property) {
        return None;
    }
    let token = if value.is_named_class() && matcher.has_color_classes {
        let token = matcher.list_tokens_with_class_key(&value.value).find(|token| token.category == Category::Colors);
        (token.is_some() || is_default_shade(&value.value)).then_some(token)?
    } else if value.context == StyleContext::Panda {
        let token = matcher.find_theme_color(&value.value);
        Some(token.filter(|token| token.notes.format == TokenFormat::Panda || value.block.is_theme_aware)?)
    } else {
        return None;
    };
    Some(TokenReference { value, range: value.offset..value.offset + value.value.len(), token, is_variable: false })
}
