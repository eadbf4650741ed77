use storybook_model::Token;

use super::deprecation::{find_replacement, format_deprecation};
use super::{RuleDefinition, is_plain_variable_name};
use crate::analysis::Sink;
use crate::matcher::format_replacement;
use crate::token_references::TokenReference;
use crate::{Applicability, Diagnostic, Fix, Preset, Rule, Severity, Substitution, TokenMatcher};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Warning,
    summary: "A use of a deprecated token.",
    documentation: r#"Reports a token with a `@deprecated` note, and suggests the token that the note names.

```css
a { color: var(--color-brand); } /* --color-brand is deprecated: Use --color-accent. */
```

`--fix` writes the replacement if it is of the same type, and either has the same value in every theme or the note says
"renamed" and names no other variable, under the [conditions for fixes](check.md#fixes)."#,
};

pub fn check_reference(matcher: &TokenMatcher, reference: &TokenReference<'_>) -> Option<Diagnostic> {
    let token = reference.token?;
    let note = token.notes.deprecated.as_deref()?;
    let replacement_name = find_replacement(note, |word| word != token.name && matcher.get_token(word).is_some());
    let replacement = replacement_name.and_then(|name| matcher.get_token(name));
    let diagnostic =
        Diagnostic::new(Rule::DeprecatedToken, reference.range.clone(), format_deprecation(&token.name, note))
            .with_suggestion(replacement.map(|replacement| format!("Use {}", replacement.name)))
            .with_fixes(replacement.and_then(|replacement| build_fix(reference, token, replacement)));
    Some(diagnostic)
}

fn build_fix(reference: &TokenReference<'_>, token: &Token, replacement: &Token) -> Option<Fix> {
    if !reference.is_variable {
        let text = format_replacement(replacement, reference.value).filter(|text| !text.contains(['\\', '[']))?;
        return Some(Fix::suggest(reference.range.clone(), text));
    }
    is_plain_variable_name(&replacement.name).then_some(())?;
    let note = token.notes.deprecated.as_deref().unwrap_or_default();
    let names_other_variable = note.replace(&replacement.name, "").replace(&token.name, "").contains("--");
    let is_renamed = note.to_lowercase().contains("renamed") && !names_other_variable;
    let has_same_values = replacement.resolved == token.resolved && replacement.themes == token.themes;
    let is_successor =
        replacement.category == token.category && replacement.notes.deprecated.is_none() && !replacement.is_palette;
    // In a definition the replacement could form a cycle.
    let is_plain_use = reference.value.sink == Sink::Browser && !reference.value.is_definition();
    let applicability = if is_successor && is_plain_use && (is_renamed || has_same_values) {
        let [original, replacement] = [token, replacement].map(|token| token.name.clone());
        Applicability::Conditional(Substitution::Rename { original, replacement, requires_same_values: !is_renamed })
    } else {
        Applicability::Suggested
    };
    Some(Fix::new(applicability, reference.range.clone(), replacement.name.clone()))
}

#[cfg(test)]
mod tests {
    use crate::Rule::DeprecatedToken;
    use crate::testing::{CSS, TSX};

    #[test]
    fn passes() {
        CSS.assert_clean(&["a { color: var(--color-accent) }"]);
    }

    #[test]
    fn only_suggests_in_a_definition_or_a_plain_string() {
        CSS.assert_suggests(
            DeprecatedToken,
            &[("a { --own: var(--color-brand) }", "a { --own: var(--color-accent) }")],
        );
        TSX.assert_suggests(
            DeprecatedToken,
            &[(r#"expect(color).toBe("var(--color-brand)")"#, r#"expect(color).toBe("var(--color-accent)")"#)],
        );
    }

    #[test]
    fn only_suggests_another_type_or_another_value() {
        CSS.assert_suggests(
            DeprecatedToken,
            &[
                ("a { gap: var(--space-old) }", "a { gap: var(--radius-lg) }"),
                ("a { color: var(--color-positive) }", "a { color: var(--color-success) }"),
            ],
        );
    }

    #[test]
    fn fixes() {
        CSS.assert_fixes(
            DeprecatedToken,
            &[
                ("a { color: var(--color-copy) }", "a { color: var(--color-text) }"),
                ("a { border-radius: var(--radius-old) }", "a { border-radius: var(--radius-lg) }"),
            ],
        );
        CSS.assert_fixes(DeprecatedToken, &[("a { color: var(--color-brand) }", "a { color: var(--color-accent) }")]);
    }
}
