use std::collections::BTreeSet;
use std::ops::Range;

use storybook_model::{Category, SortExt};
use storybook_tokens::{ClassParts, find_class_key, find_class_property, format_reference};

use super::RuleDefinition;
use crate::analysis::{StyleContext, StyleValue, Styling};
use crate::class_checker::{ClassChecker, ClassStatus};
use crate::css_properties::get_length_category;
use crate::literals::{Literal, visit_literals};
use crate::matcher::format_replacement;
use crate::{Diagnostic, Fix, Preset, Rule, Severity, TokenMatcher};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Strict,
    severity: Severity::Warning,
    summary: "A literal length where the property has a scale.",
    documentation: r#"Reports a spacing, radius or type size in `px` or `rem`, and Tailwind's widths and heights, with the nearest steps of the
scale. A length that equals a token is reported as `hardcoded_value`. A hairline below 2px and a length inside `calc()` are allowed.

```tsx
<p className="p-[13px]" /> // Use p-3 (12px) or p-3.5 (14px)
```"#,
};

const MIN_PIXELS: f32 = 2.0;
const DEFAULT_SPACING_PIXELS: f32 = 4.0;
const SPACING_STEPS: [f32; 33] = [
    0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 14.0, 16.0, 20.0, 24.0, 28.0,
    32.0, 36.0, 40.0, 44.0, 48.0, 52.0, 56.0, 60.0, 64.0, 72.0, 80.0, 96.0,
];
/// The number of steps that are tried on each side of a value, because a project can redefine some.
const MAX_SIDE_STEPS: usize = 2;
/// The steps of the default theme that versions 3 and 4 share.
const DEFAULT_FONT_SIZES: &str =
    "xs=12 sm=14 base=16 lg=18 xl=20 2xl=24 3xl=30 4xl=36 5xl=48 6xl=60 7xl=72 8xl=96 9xl=128";
const DEFAULT_RADII: &str = "md=6 lg=8 xl=12 2xl=16 3xl=24";
const SIZE_UTILITIES: [&str; 7] = ["w", "h", "size", "min-w", "min-h", "max-w", "max-h"];

struct Step {
    pixels: f32,
    /// The reference in a message.
    description: String,
    /// The text that replaces the diagnostic's range.
    replacement: Option<String>,
}

/// The step that equals `pixels`, or else those on either side of it, nearest first. Among equal steps the first wins.
fn select_neighbors(steps: &[Step], pixels: f32) -> Vec<&Step> {
    let compare = |left: &&Step, right: &&Step| (left.pixels - pixels).abs().total_cmp(&(right.pixels - pixels).abs());
    let lower = steps.iter().filter(|step| step.pixels <= pixels).min_by(compare);
    let upper = steps.iter().filter(|step| step.pixels > pixels).min_by(compare);
    let mut neighbors: Vec<&Step> =
        lower.into_iter().chain(upper.filter(|_| lower.is_none_or(|step| step.pixels < pixels))).collect();
    neighbors.stable_sort_by(compare);
    neighbors
}

fn build_diagnostic(text: &str, range: Range<usize>, pixels: f32, steps: &[Step]) -> Option<Diagnostic> {
    let neighbors = select_neighbors(steps, pixels);
    let message = if neighbors.first()?.pixels == pixels { "is an arbitrary value" } else { "is not on the scale" };
    let descriptions: Vec<String> =
        neighbors.iter().map(|step| format!("{} ({}px)", step.description, step.pixels)).collect();
    let fixes = neighbors.iter().filter_map(|step| Some(Fix::suggest(range.clone(), step.replacement.clone()?)));
    let diagnostic = Diagnostic::new(Rule::ArbitraryValue, range.clone(), format!("{text} {message}"));
    Some(diagnostic.with_suggestion(Some(format!("Use {}", descriptions.join(" or ")))).with_fixes(fixes))
}

fn parse_length(matcher: &TokenMatcher, text: &str) -> Option<f32> {
    matcher
        .resolve_pixels(text)
        .filter(|pixels| *pixels >= MIN_PIXELS && (text.ends_with("px") || text.ends_with("rem")))
}

fn check_literal(matcher: &TokenMatcher, code: &str, value: &StyleValue, literal: &Literal<'_>) -> Option<Diagnostic> {
    let pixels = parse_length(matcher, literal.text)?;
    let tokens = matcher.list_scale_neighbors(literal.category, value, pixels, &|_| true);
    let has_spacing_unit = literal.category == Category::Spacing && matcher.resolve_pixels("var(--spacing)").is_some();
    // One token is not a scale, unless Tailwind multiplies it.
    ((matcher.has_scale(literal.category) || has_spacing_unit) && tokens.iter().all(|(other, _)| *other != pixels))
        .then_some(())?;
    let build_step = |(pixels, token)| {
        let replacement = format_replacement(token, value).filter(|text| literal.is_whole || text.starts_with("var("));
        let description = replacement.clone().or_else(|| format_reference(token)).unwrap_or_else(|| token.name.clone());
        Step {
            pixels,
            description,
            replacement: replacement.filter(|text| !text.contains('\\') && !text.starts_with('$')),
        }
    };
    let range = literal.get_range(code, value)?;
    let multiples = has_spacing_unit.then(|| list_default_steps(matcher, Category::Spacing, "p", pixels));
    let multiples = multiples.into_iter().flatten().map(|(pixels, factor)| Step {
        pixels,
        description: format!("calc(var(--spacing) * {factor})"),
        replacement: None,
    });
    build_diagnostic(literal.text, range, pixels, &Vec::from_iter(tokens.into_iter().map(build_step).chain(multiples)))
}

/// The keys of the default theme for `category` that may be near `pixels`.
fn list_default_steps(matcher: &TokenMatcher, category: Category, utility: &str, pixels: f32) -> Vec<(f32, String)> {
    let named_steps = match category {
        Category::Radius => DEFAULT_RADII,
        _ if utility == "text" => DEFAULT_FONT_SIZES,
        _ if utility == "tracking" => return Vec::new(),
        _ => {
            let unit = matcher.resolve_pixels("var(--spacing)").unwrap_or(DEFAULT_SPACING_PIXELS);
            // Version 4 accepts any whole multiple.
            let factor = pixels / unit;
            let extra_factors =
                [factor.floor(), factor.ceil()].into_iter().filter(|_| factor.fract() == 0.0 || factor > 12.0);
            let index = SPACING_STEPS.partition_point(|step| *step <= factor);
            let near_factors =
                SPACING_STEPS.into_iter().take(index + MAX_SIDE_STEPS).skip(index.saturating_sub(MAX_SIDE_STEPS));
            let factors = near_factors.chain(extra_factors);
            return factors.map(|factor| (factor * unit, factor.to_string())).collect();
        }
    };
    let steps = named_steps.split(' ').filter_map(|step| step.split_once('='));
    steps.filter_map(|(key, pixels)| Some((pixels.parse().ok()?, key.to_owned()))).collect()
}

fn check_class(
    matcher: &TokenMatcher,
    checker: Option<&ClassChecker>,
    code: &str,
    range: Range<usize>,
) -> Option<Diagnostic> {
    let class = code.get(range.clone()).filter(|class| class.contains('['))?;
    let parts = ClassParts::parse(class);
    let (root, length) = parts.utility.strip_suffix(']')?.split_once("-[")?;
    let pixels = parse_length(matcher, length)?;
    let utility = root.trim_start_matches('-').strip_prefix(matcher.get_class_prefix())?;
    let property = match find_class_property(&format!("{utility}-")) {
        Some((property, utility_length)) if utility_length == utility.len() => property,
        _ => SIZE_UTILITIES.contains(&utility).then_some("padding")?,
    };
    let category = get_length_category(property)?;
    let key_start = parts.utility_offset + root.len() + 1;
    let key_range = key_start..key_start + length.len() + 2;
    let format_class = |key: &str| [&class[..key_range.start], key, &class[key_range.end..]].concat();

    let value = StyleValue::for_property(property);
    let tokens =
        matcher.list_scale_neighbors(category, &value, pixels, &|token| find_class_key(token, utility).is_some());
    let token_steps =
        tokens.into_iter().filter_map(|(pixels, token)| Some((pixels, find_class_key(token, utility)?.to_owned())));
    let has_default_value = |(_, key): &(f32, String)| {
        let scale_utility = if SIZE_UTILITIES.contains(&utility) { "p" } else { utility };
        matcher.find_class_token(scale_utility, key).is_none()
            && checker.is_some_and(|checker| checker.get_status(&format_class(key)) == ClassStatus::Defined)
    };
    let default_steps = list_default_steps(matcher, category, utility, pixels).into_iter().filter(has_default_value);
    let build_step = |(pixels, key): (f32, String)| Step {
        pixels,
        description: format_class(&key),
        replacement: Some(format_class(&key)),
    };
    build_diagnostic(class, range, pixels, &Vec::from_iter(token_steps.chain(default_steps).map(build_step)))
}

/// Skips the lengths that `diagnostics` already reports as hard-coded.
pub fn check_lengths(
    matcher: &TokenMatcher,
    checker: Option<&ClassChecker>,
    code: &str,
    styling: &Styling,
    diagnostics: &[Diagnostic],
) -> Vec<Diagnostic> {
    let hardcoded = diagnostics.iter().filter(|diagnostic| diagnostic.rule == Rule::HardcodedValue);
    let reported_offsets: BTreeSet<usize> = hardcoded.map(|diagnostic| diagnostic.range.start).collect();
    let mut found = Vec::from_iter(
        styling.class_names.iter().filter_map(|name| check_class(matcher, checker, code, name.range.clone())),
    );
    let is_declaration = |value: &&StyleValue| {
        !matches!(value.context, StyleContext::Class(_) | StyleContext::Unknown)
            && !value.is_definition()
            && !value.value.contains(['*', '/'])
            && value.value.matches('(').count() == value.value.matches("var(").count()
    };
    for value in styling.values.iter().filter(is_declaration) {
        visit_literals(value, &mut |literal| {
            found.extend(
                (literal.category != Category::Shadows)
                    .then(|| check_literal(matcher, code, value, &literal))
                    .flatten(),
            );
            false
        });
    }
    found.retain(|diagnostic| reported_offsets.range(diagnostic.range.clone()).next().is_none());
    found
}

#[cfg(test)]
mod tests {
    use crate::Preset::Strict;
    use crate::Rule::{ArbitraryValue, HardcodedValue};
    use crate::testing::{CLASSES, CSS, TSX};

    #[test]
    fn passes() {
        CSS.assert_clean(&["a { padding: 13px }"]);
        CSS.with_preset(Strict).assert_clean(&[
            "a { width: 13px; margin: 1px; gap: 1.3em; top: calc(50% - 13px); --own: 13px; border: 3px solid }",
            "a { font-size: 13px; box-shadow: 0 3px 13px var(--color-text) }",
        ]);
        CLASSES.with_preset(Strict).assert_clean(&[
            r#"<p className="p-3 w-[50%] h-[calc(100%-13px)] border-[3px] grid-cols-[13px_1fr] data-[size=13px]:flex" />"#,
            r#"import "next/og"; <p style={{ padding: 13 }} />"#,
        ]);
    }

    #[test]
    fn names_the_neighbors_on_the_scale() {
        CSS.with_preset(Strict).assert_reports(
            ArbitraryValue,
            &[("a { padding: 0 13px }", "13px is not on the scale. Use var(--space-4) (16px) or var(--space-2) (8px)")],
        );
        CLASSES.with_preset(Strict).assert_reports(
            ArbitraryValue,
            &[
                (
                    "<p style={{ padding: 13 }} />",
                    "Use calc(var(--spacing) * 3) (12px) or calc(var(--spacing) * 3.5) (14px)",
                ),
                (r#"<p className="p-[13px]" />"#, "Use p-3 (12px) or p-3.5 (14px)"),
                (r#"<p className="md:-mt-[1rem]" />"#, "is an arbitrary value. Use md:-mt-4 (16px)"),
                (r#"<p className="rounded-[9px]" />"#, "Use rounded-lg (8px) or rounded-card (10px)"),
                (r#"<p className="text-[15px]" />"#, "Use text-sm (14px) or text-base (16px)"),
            ],
        );
    }

    #[test]
    fn leaves_a_length_that_equals_a_token_to_hardcoded_value() {
        assert_eq!(CSS.with_preset(Strict).list_rules("a { padding: 8px }"), [HardcodedValue]);
        assert_eq!(CLASSES.with_preset(Strict).list_rules(r#"<p className="rounded-[10px]" />"#), [HardcodedValue]);
    }

    #[test]
    fn suggests_the_nearest_step() {
        TSX.with_preset(Strict).assert_suggests(
            ArbitraryValue,
            &[("<p style={{ gap: 9 }} />", r#"<p style={{ gap: "var(--space-2)" }} />"#)],
        );
        CLASSES
            .with_preset(Strict)
            .assert_suggests(ArbitraryValue, &[(r#"<p className="w-[300px]" />"#, r#"<p className="w-75" />"#)]);
    }
}
