//! Counts the style values that come from the design system, and those that are literals.

use storybook_model::Category;
use storybook_syntax::css;
use storybook_tokens::is_default_shade;

use crate::TokenMatcher;
use crate::analysis::{StyleContext, StyleValue, Styling};
use crate::css_properties::accepts_color;
use crate::literals::visit_literals;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StyleCounts {
    /// References to tokens, including the steps of Tailwind's spacing scale.
    pub token_count: usize,
    /// Colors, lengths and other values of a kind that tokens have.
    pub literal_count: usize,
}

fn is_token_class(matcher: &TokenMatcher, value: &StyleValue) -> bool {
    let is_spacing_step =
        || matches!(value.property.as_str(), "padding" | "margin" | "gap") && value.value.parse::<f32>().is_ok();
    matcher.list_tokens_with_class_key(&value.value).next().is_some()
        || (matcher.has_tailwind_tokens && is_spacing_step())
}

pub fn count_style_values(matcher: &TokenMatcher, styling: &Styling) -> StyleCounts {
    let mut counts = StyleCounts::default();
    for value in styling.values.iter().filter(|value| !value.is_definition() && matcher.is_compiled(value)) {
        if value.is_named_class() {
            let is_token = is_token_class(matcher, value);
            counts.token_count += usize::from(is_token);
            counts.literal_count +=
                usize::from(!is_token && accepts_color(&value.property) && is_default_shade(&value.value));
        } else if value.context == StyleContext::Panda && matcher.find_theme_color(&value.value).is_some() {
            counts.token_count += 1;
        } else {
            let names = css::find_var_references(&value.value).map(|range| &value.value[range]);
            counts.token_count += names.filter(|name| matcher.get_token(name).is_some()).count();
            if value.context != StyleContext::Unknown {
                visit_literals(value, &mut |literal| {
                    // In a style prop a word or a number is usually an option or a step of a scale.
                    let is_option = value.context == StyleContext::Panda
                        && (literal.text.chars().all(char::is_alphabetic) || literal.text.parse::<f32>().is_ok());
                    let is_literal = !is_option
                        && !literal.text.contains("var(")
                        && !(literal.category == Category::Colors && literal.text == "transparent");
                    counts.literal_count += usize::from(is_literal);
                    is_literal
                });
            }
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::StyleCounts;
    use crate::testing::{CLASSES, CSS};

    #[test]
    fn counts_tokens_and_literals() {
        let report =
            CSS.lint("a { --own: 4px; color: var(--color-text); margin: 0 3px 5px; top: var(--own); display: flex }");
        assert_eq!(report.style_counts, StyleCounts { token_count: 1, literal_count: 2 });
        let report = CLASSES.lint(r#"<p className="flex p-4 bg-accent m-[3px] text-center" />"#);
        assert_eq!(report.style_counts, StyleCounts { token_count: 2, literal_count: 1 });
    }
}
