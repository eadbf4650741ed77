use storybook_model::Token;
use storybook_tokens::{find_class_key, format_reference};

use super::RuleDefinition;
use crate::analysis::{Content, Styling};
use crate::color_pairs::{ColorPair, Syntax, ThemeScope, find_class_pairs, find_value_pairs};
use crate::contrast::{Paint, compute_ratio, is_dark_theme, list_themes};
use crate::matcher::format_replacement;
use crate::{Diagnostic, Fix, Preset, Rule, Severity, TokenMatcher};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Warning,
    summary: "A text color and a background color that fail WCAG 2.2 AA in some theme.",
    documentation: r#"Compares the two colors where one CSS rule, style object, element or string of classes sets both, in each theme of
their tokens. It reports the lowest ratio, and suggests a text token that passes in every theme.

```tsx
<p className="bg-surface text-subtle">Saved</p> // 3.45:1 in the default theme, and needs 4.5:1. Use text-foreground
```

Text needs 4.5:1. Text that may be large, a heading, and an element without text of its own need 3:1. Inherited colors,
translucent backgrounds, images, gradients and disabled states are not compared."#,
};

const TEXT_RATIO: f32 = 4.5;
const GRAPHIC_RATIO: f32 = 3.0;
/// The number of tokens that are tried, nearest first.
const MAX_SUGGESTION_CANDIDATES: usize = 64;

/// The lowest ratio of `text` on the background of `pair`, and its theme.
fn find_lowest_ratio<'a>(pair: &ColorPair<'a>, text: Paint<'a>) -> Option<(f32, Option<&'a str>)> {
    let mut themes = list_themes([text, pair.background.paint]);
    themes.retain(|theme| pair.scope == ThemeScope::All || is_dark_theme(*theme) == (pair.scope == ThemeScope::Dark));
    if themes.is_empty() {
        themes.insert(Some("dark"));
    }
    let ratios =
        themes.into_iter().filter_map(|theme| Some((compute_ratio(text, pair.background.paint, theme)?, theme)));
    ratios.min_by(|left, right| left.0.total_cmp(&right.0))
}

fn format_text_token(pair: &ColorPair<'_>, token: &Token) -> Option<String> {
    match &pair.text.syntax {
        Syntax::Value(value) => {
            format_replacement(token, value).filter(|text| !text.contains('\\') && !text.starts_with('$'))
        }
        Syntax::Class(_) => find_class_key(token, "text").map(str::to_owned),
    }
}

fn find_passing_token<'a>(matcher: &'a TokenMatcher, pair: &ColorPair<'a>, min_ratio: f32) -> Option<&'a Token> {
    let background = if let Paint::Token(token, _) = pair.background.paint { Some(token) } else { None };
    let passes = |token: &&'a Token| {
        find_lowest_ratio(pair, Paint::Token(token, 1.0)).is_some_and(|(ratio, _)| ratio >= min_ratio)
    };
    let candidates = matcher.list_text_colors(background, pair.text.paint.get_color(None)?, MAX_SUGGESTION_CANDIDATES);
    let mut passing = candidates.into_iter().filter(passes).peekable();
    let first = passing.peek().copied();
    passing.find(|token| format_text_token(pair, token).is_some()).or(first)
}

fn check_pair<'a>(matcher: &'a TokenMatcher, code: &str, pair: &ColorPair<'a>) -> Option<Diagnostic> {
    let min_ratio = match pair.content {
        Content::Text => TEXT_RATIO,
        Content::Graphic => GRAPHIC_RATIO,
        Content::Exempt => return None,
    };
    let (ratio, theme) = find_lowest_ratio(pair, pair.text.paint).filter(|(ratio, _)| *ratio < min_ratio)?;
    let (text, background) = (code.get(pair.text.range.clone())?, code.get(pair.background.range.clone())?);
    // One color for both paints a shape with `currentColor`.
    if ratio < 1.005 && pair.content != Content::Text {
        return None;
    }
    let (ratio, theme) = ((ratio * 100.0).floor() / 100.0, theme.unwrap_or("default"));
    let message = format!(
        "{text} on {background} has a contrast of {ratio:.2}:1 in the {theme} theme, and WCAG AA needs {min_ratio}:1"
    );
    let token = find_passing_token(matcher, pair, min_ratio);
    let replacement = token.and_then(|token| format_text_token(pair, token));
    let (range, reference) = match (&pair.text.syntax, &replacement) {
        (Syntax::Class(key_range), Some(key)) => {
            (key_range.clone(), Some(format!("{}{key}", &text[..key_range.start - pair.text.range.start])))
        }
        _ => (
            pair.text.range.clone(),
            replacement.clone().or_else(|| Some(format_reference(token?).unwrap_or(token?.name.clone()))),
        ),
    };
    let diagnostic = Diagnostic::new(Rule::LowContrast, pair.text.range.clone(), message);
    Some(
        diagnostic
            .with_suggestion(reference.map(|reference| format!("Use {reference}")))
            .with_fixes(replacement.map(|text| Fix::suggest(range, text))),
    )
}

pub fn check_contrast(matcher: &TokenMatcher, code: &str, styling: &Styling, diagnostics: &mut Vec<Diagnostic>) {
    let pairs = find_value_pairs(matcher, styling).into_iter().chain(find_class_pairs(matcher, code, styling));
    diagnostics.extend(pairs.filter_map(|pair| check_pair(matcher, code, &pair)));
}

#[cfg(test)]
mod tests {
    use crate::Rule::LowContrast;
    use crate::testing::{CLASSES, CSS, TSX};

    #[test]
    fn passes() {
        CSS.assert_clean(&[
            "a { color: var(--color-text); background: var(--color-surface) }",
            "a { color: var(--color-success) } b { background: var(--color-accent) }",
            "a { color: var(--color-success); &:hover { background: var(--color-accent) } }",
            "a:disabled { color: var(--color-success); background: var(--color-accent) }",
            "a { color: var(--color-success); background: var(--color-accent); background-image: url(a.png) }",
            "a { color: var(--color-accent); background: var(--color-surface) } .dark a { color: var(--color-text) }",
            "a { color: var(--color-accent); background: var(--color-surface); font-size: 2rem }",
        ]);
        CLASSES.assert_clean(&[
            r#"<p className="bg-surface text-ink">A</p>"#,
            r#"<p className="bg-accent/10 text-accent">A</p>"#,
            r#"<p className="bg-surface text-faint text-2xl">A</p>"#,
            r#"<p className="bg-surface text-faint"><svg /></p>"#,
            r#"<p className="bg-accent text-faint" />"#,
            r#"<p className="bg-surface text-accent dark:text-ink">A</p>"#,
            r#"<p className="bg-surface text-ink disabled:bg-accent disabled:text-faint">A</p>"#,
            r#"<p className={on ? "bg-accent" : "text-faint"}>A</p>"#,
            r#"<p className={cn("bg-accent text-faint", on ? "text-white" : "text-accent-foreground")}>A</p>"#,
        ]);
    }

    #[test]
    fn reports_the_ratio_and_the_theme() {
        CSS.assert_reports(
            LowContrast,
            &[("a { color: var(--color-accent); background: var(--color-surface) }", "3.43:1 in the dark theme")],
        );
        TSX.assert_reports(
            LowContrast,
            &[(
                r#"<p style={{ color: "var(--color-success)", background: "var(--color-accent)" }}>A</p>"#,
                "default theme",
            )],
        );
        CLASSES.assert_reports(
            LowContrast,
            &[
                (
                    r#"<p className="bg-white text-faint text-sm">A</p>"#,
                    "3.45:1 in the default theme, and WCAG AA needs 4.5:1",
                ),
                (r#"<p className="bg-surface text-ink/20"><svg /></p>"#, "needs 3:1"),
                (r#"<p className="bg-surface text-ink/20">{count > 9 ? "9+" : count}</p>"#, "needs 4.5:1"),
                (r#"<p className="bg-surface text-ink dark:bg-white">A</p>"#, "dark theme"),
                (r#"<p className="hover:bg-accent hover:text-faint">A</p>"#, "Use hover:text-accent-foreground"),
            ],
        );
    }

    #[test]
    fn suggests_a_token_that_passes_in_every_theme() {
        CSS.assert_suggests(
            LowContrast,
            &[(
                "a { color: var(--color-accent); background: var(--color-surface) }",
                "a { color: var(--color-text); background: var(--color-surface) }",
            )],
        );
        CLASSES.assert_suggests(
            LowContrast,
            &[(r#"<p className="bg-surface text-faint">A</p>"#, r#"<p className="bg-surface text-ink">A</p>"#)],
        );
    }
}
