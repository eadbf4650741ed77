use std::collections::HashSet;
use std::ops::Range;

use storybook_model::{LoadError, normalize_name};

use super::RuleDefinition;
use crate::analysis::{SUBSTITUTION_FILLER, StyleValue, Styling};
use crate::{Diagnostic, Fix, Preset, Rule, Severity, TokenMatcher};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Error,
    summary: "A `var()` that looks like a token and is not defined.",
    documentation: r#"Reports a variable that neither the design system nor any file of the project defines, if its name is near a token or has
the design system's prefix. A variable with a fallback may be a customization hook, so it is reported only if it looks like a
typo. A token that lacks a leading hyphen, as in `var(-color-accent)`, is reported too. So is a typo in a theme's
color in `sx` or a style prop, such as `text.secondry`.

```css
a { color: var(--color-acent); } /* Did you mean --color-accent? */
```"#,
};

pub struct VariableChecker<'a> {
    matcher: &'a TokenMatcher,
    defined_in_file: HashSet<&'a str>,
}

/// Whether one edit inside a word turns `name` into `token_name`. A change to a number or to a short word such as
/// `sm` or `bg` gives another valid name.
fn is_typo_of(name: &str, token_name: &str) -> bool {
    const MIN_WORD_LENGTH: usize = 4;
    let mut differing_words =
        name.split(['-', '.']).zip(token_name.split(['-', '.'])).filter(|(word, expected)| word != expected);
    strsim::osa_distance(name, token_name) == 1
        && differing_words.next().is_some_and(|(word, expected)| {
            expected.len() >= MIN_WORD_LENGTH
                && !word.contains(char::is_numeric)
                && !expected.contains(char::is_numeric)
        })
}

/// Reports a misspelled path such as `text.secondry` in a theme-aware prop. The theme may have keys that were not read.
pub fn check_theme_key(matcher: &TokenMatcher, value: &StyleValue) -> Option<Diagnostic> {
    let key = value.value.as_str();
    let is_path = key.contains('.') && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
    (is_path && matcher.find_theme_color(key).is_none()).then_some(())?;
    let nearest_key = matcher.find_nearest_theme_key(key).filter(|nearest_key| is_typo_of(key, nearest_key))?;
    let range = value.offset..value.offset + key.len();
    let diagnostic = Diagnostic::new(Rule::UnknownToken, range.clone(), format!("{key} is not a color of the theme"));
    Some(
        diagnostic
            .with_suggestion(Some(format!("Did you mean {nearest_key}?")))
            .with_fixes([Fix::suggest(range, nearest_key.to_owned())]),
    )
}

impl<'a> VariableChecker<'a> {
    pub fn new(matcher: &'a TokenMatcher, styling: &'a Styling) -> Self {
        let defined_in_file = styling.defined_properties.iter().map(String::as_str).collect();
        Self { matcher, defined_in_file }
    }

    fn is_defined(&self, name: &str) -> bool {
        let set = &self.matcher.set;
        // A token whose value could not be computed still exists.
        let is_uncomputed = || {
            set.load_errors
                .iter()
                .filter_map(LoadError::get_token_name)
                .any(|token| normalize_name(name).ends_with(&normalize_name(token)))
        };
        set.properties.contains(name) || self.defined_in_file.contains(name) || is_uncomputed()
    }

    /// Reports each token in `var()` that does not have both of its leading hyphens.
    pub fn check_malformed_names(&self, value: &StyleValue) -> Vec<Diagnostic> {
        let check_argument = |range: Range<usize>| {
            let written_name = Some(&value.value[range.clone()]).filter(|name| !name.starts_with("--"))?;
            let name = format!("--{}", written_name.trim_start_matches(['-', '–', '—']));
            self.matcher.get_token(&name)?;
            let range = value.offset + range.start..value.offset + range.end;
            let message = format!("{written_name} is not a custom property, which starts with two hyphens");
            let fix = super::is_plain_variable_name(&name).then(|| Fix::suggest(range.clone(), name.clone()));
            let diagnostic = Diagnostic::new(Rule::UnknownToken, range, message);
            Some(diagnostic.with_suggestion(Some(format!("Did you mean {name}?"))).with_fixes(fix))
        };
        storybook_syntax::css::find_var_arguments(&value.value).filter_map(check_argument).collect()
    }

    /// Checks the variable `name`, which is not a token.
    pub fn check_variable(&self, name: &str, range: Range<usize>, has_fallback: bool) -> Option<Diagnostic> {
        let is_static_name = name.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c))
            && !name.contains(&SUBSTITUTION_FILLER.repeat(3));
        if !is_static_name || self.is_defined(name) {
            return None;
        }
        let nearest_name = self.matcher.find_nearest_variable(name);
        if has_fallback && !nearest_name.is_some_and(|nearest_name| is_typo_of(name, nearest_name)) {
            return None;
        }
        let prefix = self.matcher.get_system_prefix();
        if nearest_name.is_none() && !prefix.is_some_and(|prefix| name.starts_with(&format!("--{prefix}-"))) {
            return None;
        }
        let fix = nearest_name
            .filter(|name| super::is_plain_variable_name(name))
            .map(|name| Fix::suggest(range.clone(), name.to_owned()));
        let diagnostic =
            Diagnostic::new(Rule::UnknownToken, range, format!("{name} is not a token, and is not defined"));
        Some(diagnostic.with_suggestion(nearest_name.map(|name| format!("Did you mean {name}?"))).with_fixes(fix))
    }
}

#[cfg(test)]
mod tests {
    use crate::Rule::UnknownToken;
    use crate::testing::{CSS, THEME, TSX, VUE};

    #[test]
    fn passes() {
        CSS.assert_clean(&[
            "a { color: var(--color-accent, #2563eb); margin: var(--from-a-library) }",
            "a { margin: var(--space-3, 12px); color: var(--color-accent-hover, blue); top: var(-own) }",
            "a { --space-3: 8px; --own: var(--blue-600); padding: var(--space-3) }",
        ]);
        TSX.assert_clean(&[
            "<p style={{ color: `var(--color-accen${t})` }} />",
            r#"const help = "Write var(--color-<accent>)";"#,
        ]);
    }

    #[test]
    fn fails() {
        CSS.assert_reports(UnknownToken, &[("a { color: var(--color-acent) }", "--color-accent")]);
        TSX.assert_reports(UnknownToken, &[(r#"<p style={{ color: "var(--color-acent)" }} />"#, "--color-accent")]);
    }

    #[test]
    fn reports_a_typo_with_a_fallback_and_a_missing_hyphen() {
        for value in ["var(--color-acecnt, #2563eb)", "var(-color-accent)", "var(color-accent, blue)"] {
            CSS.assert_reports(UnknownToken, &[(&format!("a {{ color: {value} }}"), "Did you mean --color-accent?")]);
        }
    }

    #[test]
    fn reports_a_typo_in_a_theme_key() {
        THEME
            .assert_clean(&[r#"<Box color="text.tertiary" sx={{ color: "text.secondary" }} title="text.secondry" />"#]);
        THEME.assert_suggests(
            UnknownToken,
            &[(r#"<Box sx={{ color: "text.secondry" }} />"#, r#"<Box sx={{ color: "text.secondary" }} />"#)],
        );
    }

    #[test]
    fn accepts_a_property_that_svelte_sets() {
        VUE.assert_clean(&[
            "<p style:--color-acent={tone}></p><style>p { color: var(--color-acent) }</style>",
            r#"<p style:--color-acent|important="red"></p><style>p { color: var(--color-acent) }</style>"#,
        ]);
    }

    #[test]
    fn suggests_the_nearest_token() {
        CSS.assert_suggests(UnknownToken, &[("a { color: var(--color-acent) }", "a { color: var(--color-accent) }")]);
    }
}
