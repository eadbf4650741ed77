use storybook_model::{Category, Token};

use super::{RuleDefinition, is_plain_variable_name};
use crate::matcher::{MAX_COLOR_DISTANCE, TokenFilter, format_replacement};
use crate::token_references::TokenReference;
use crate::{Diagnostic, Fix, Preset, Rule, Severity, TokenMatcher};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Warning,
    summary: "A palette color where the design system has semantic colors.",
    documentation: r#"Reports a numbered shade outside the definition of a variable, and suggests the nearest semantic color for the property, if one is similar.

```css
a { color: var(--blue-600); } /* Use --color-accent */
```"#,
};

pub fn check_reference(matcher: &TokenMatcher, reference: &TokenReference<'_>) -> Option<Diagnostic> {
    let &TokenReference { value, token, is_variable, .. } = reference;
    // White and black are palette colors too, but are often intended as such.
    let is_numbered_shade = |token: &Token| token.is_palette && token.name.contains(char::is_numeric);
    if value.is_definition() || !token.is_none_or(is_numbered_shade) {
        return None;
    }
    let name = token.filter(|_| is_variable).map_or(&value.value, |token| &token.name);
    let message = format!("{name} is a palette token; use a semantic color token");
    let diagnostic = Diagnostic::new(Rule::PaletteToken, reference.range.clone(), message);
    // One branch of `light-dark()` cannot be replaced with a token that has a value for each.
    let nearest = token.filter(|_| !value.value.contains("light-dark(")).and_then(|token| {
        let matcher = matcher.select_theme(value);
        let token = matcher.get_token(&token.name)?;
        matcher.find_nearest_token(
            &token.resolved,
            Category::Colors,
            value,
            MAX_COLOR_DISTANCE,
            TokenFilter::SamePurpose,
        )
    });
    let Some(nearest) = nearest else { return Some(diagnostic) };
    let replacement = if is_variable {
        Some(nearest.token.name.clone()).filter(|name| is_plain_variable_name(name))
    } else {
        format_replacement(nearest.token, value).filter(|text| !text.contains('\\'))
    };
    let verb = if nearest.distance == 0.0 { "Use" } else { "The nearest is" };
    let suggestion = format!("{verb} {}", replacement.as_ref().unwrap_or(&nearest.token.name));
    Some(
        diagnostic
            .with_suggestion(Some(suggestion))
            .with_fixes(replacement.map(|text| Fix::suggest(reference.range.clone(), text))),
    )
}

#[cfg(test)]
mod tests {
    use crate::Rule::PaletteToken;
    use crate::testing::{CSS, PANDA, TAILWIND, THEME};

    #[test]
    fn passes() {
        CSS.assert_clean(&["a { --own: var(--blue-600) }"]);
        TAILWIND.assert_clean(&[r#"<p className="text-white" />"#, "<p>text-red-500</p>"]);
    }

    #[test]
    fn fails() {
        CSS.assert_reports(PaletteToken, &[("a { color: var(--blue-600) }", "Use --color-accent")]);
        TAILWIND.assert_reports(
            PaletteToken,
            &[(r#"cva("flex", { variants: { tone: { bad: "text-red-500" } } })"#, "red-500")],
        );
        THEME.assert_reports(
            PaletteToken,
            &[("css`border-top: 1px solid var(--gray-200)`", "The nearest is --color-border")],
        );
        CSS.assert_reports(PaletteToken, &[(".dark a { color: var(--gray-50) }", "Use --color-text")]);
        PANDA.assert_reports(PaletteToken, &[(r#"<Box bg="blue.600" />"#, "Use accent")]);
    }

    #[test]
    fn suggests_no_token_of_another_hue() {
        crate::testing::CLASSES
            .assert_reports_without_fix(PaletteToken, &[(r#"<p className="bg-amber-500" />"#, "amber-500")]);
    }

    #[test]
    fn suggests_the_semantic_token() {
        CSS.assert_suggests(PaletteToken, &[("a { color: var(--blue-600) }", "a { color: var(--color-accent) }")]);
    }
}
