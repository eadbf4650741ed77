use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use storybook_model::{Category, Token, TokenFormat};
use storybook_syntax::css::{self, Term, TermKind};
use storybook_tokens::{Color, find_class_key, format_css_reference, format_reference, get_class_prefix};

use super::RuleDefinition;
use crate::analysis::{ClassMerging, FileAnalysis, Sink, StyleContext, StyleValue, UtilityClass};
use crate::css_properties::accepts_color;
use crate::literals::{Literal, visit_literals};
use crate::matcher::{MAX_COLOR_DISTANCE, TokenFilter, TokenMatch, format_replacement};
use crate::{Applicability, Diagnostic, Fix, Preset, Rule, Severity, Substitution, TokenMatcher};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Warning,
    summary: "A literal color, or a length, radius, shadow or font value that matches a token.",
    documentation: r#"Values are read in CSS, SCSS, style objects, styled-components and Emotion templates, Panda calls and style props,
`sx`, `style="…"` strings, Tailwind classes (also in `cn`, `clsx`, `cva` and `tv`), the `fill` and `stroke` of an SVG that has
one color, and the styles of markup files. They are not read in comments, prose, `url()`, `var()` fallbacks or the
definitions of variables. A token for another role or state, such as a text color for a border, is not suggested as the nearest,
and neither is a dissimilar color. A dark rule or `dark:` class is compared with the dark theme. In a file that imports a renderer of
images, emails or native views, and in Next.js's `global-error`, no custom property is suggested and `arbitrary_value` is unchecked.

```css
a { padding: 8px; } /* Use var(--space-2) */
```

`--fix` writes the token if no token with another meaning has the same value, under the
[conditions for fixes](check.md#fixes)."#,
};

const PLAIN_KEYWORDS: [&str; 10] =
    ["!", ",", "auto", "dashed", "dotted", "double", "important", "inset", "solid", "underline"];
const MAX_ALTERNATIVES: usize = 2;
/// The end of a CSS property's name, and the Panda token category that such a property reads.
const PANDA_CATEGORIES: [(&str, &str); 10] = [
    ("color", "colors."),
    ("background", "colors."),
    ("fill", "colors."),
    ("stroke", "colors."),
    ("radius", "radii."),
    ("box-shadow", "shadows."),
    ("font-size", "fontSizes."),
    ("font-weight", "fontWeights."),
    ("line-height", "lineHeights."),
    ("letter-spacing", "letterSpacings."),
];

/// The style values of one file, with what the file shows about their consumers.
pub struct StyleFile<'a> {
    code: &'a str,
    values: &'a [StyleValue],
    open_class_lists: &'a HashSet<usize>,
    is_script: bool,
    is_preprocessed: bool,
    /// The file renders where the application's stylesheets are not loaded.
    lacks_stylesheets: bool,
    /// Tag offsets of the components that forward `style` and `className` to a DOM element.
    dom_components: HashSet<usize>,
    /// The number of classes for each class list, variant prefix and utility.
    class_counts: OnceCell<FxHashMap<ConflictKey<'a>, usize>>,
}

type ConflictKey<'a> = (usize, &'a str, &'a str, &'a str);

fn get_conflict_key(class: &UtilityClass) -> ConflictKey<'_> {
    (class.list_id, &class.variants, &class.prefix, &class.utility)
}

fn count_classes(values: &[StyleValue]) -> FxHashMap<ConflictKey<'_>, usize> {
    // `text-sm` and `border-2` do not compete with a color of the same utility.
    let is_size = |value: &StyleValue| {
        let key = value.value.trim_start_matches(char::is_numeric);
        accepts_color(&value.property) && matches!(key, "" | "xs" | "sm" | "base" | "lg" | "xl")
    };
    let mut counts = FxHashMap::default();
    for class in values.iter().filter(|value| !is_size(value)).filter_map(StyleValue::as_class) {
        *counts.entry(get_conflict_key(class)).or_default() += 1;
    }
    counts
}

impl<'a> StyleFile<'a> {
    pub fn new(name: &str, code: &'a str, analysis: &'a FileAnalysis, dom_components: HashSet<usize>) -> Self {
        Self {
            code,
            values: &analysis.styling.values,
            open_class_lists: &analysis.styling.open_class_lists,
            is_script: analysis.is_script,
            is_preprocessed: analysis.is_preprocessed,
            lacks_stylesheets: analysis.may_lack_stylesheets(name),
            dom_components,
            class_counts: OnceCell::new(),
        }
    }

    fn reaches_browser(&self, value: &StyleValue) -> bool {
        match value.sink {
            Sink::Browser => true,
            Sink::Component(offset) => self.dom_components.contains(&offset),
            Sink::Unknown => false,
        }
    }

    /// Of two classes for one property, the later in Tailwind's sort order wins, and renaming one can change that order.
    fn has_competing_class(&self, class: &UtilityClass) -> bool {
        let counts = self.class_counts.get_or_init(|| count_classes(self.values));
        counts.get(&get_conflict_key(class)).is_some_and(|count| *count > 1)
    }
}

pub fn check_values<'a>(matcher: &TokenMatcher, file: &'a StyleFile<'a>, diagnostics: &mut Vec<Diagnostic>) {
    if !matcher.has_categorized_tokens {
        return;
    }
    let values = file.values.iter().filter(|value| matcher.is_compiled(value));
    for value in
        values.filter(|value| !value.is_named_class() && !value.is_definition() && !value.property.contains("mask"))
    {
        visit_literals(value, &mut |literal| {
            let is_color = literal.category == Category::Colors;
            let is_word = literal.text.chars().all(char::is_alphabetic);
            let is_style = match value.context {
                // "#add" may be an anchor, "red" a variant, and "8px" anything.
                StyleContext::Unknown => is_color && !is_word && accepts_color(&value.property),
                StyleContext::Panda => {
                    let has_scales = matcher.has_panda_tokens || value.block.is_theme_aware;
                    !is_word && (is_color || has_scales) && literal.text.parse::<f32>().is_err()
                }
                _ => true,
            };
            let occurrence = Occurrence { file, value, literal };
            let diagnostic = is_style.then(|| occurrence.check_literal(matcher.select_theme(value))).flatten();
            diagnostic.map(|diagnostic| diagnostics.push(diagnostic)).is_some()
        });
    }
}

/// One literal in its style value.
struct Occurrence<'a> {
    file: &'a StyleFile<'a>,
    value: &'a StyleValue,
    literal: Literal<'a>,
}

impl Occurrence<'_> {
    fn check_literal(&self, matcher: &TokenMatcher) -> Option<Diagnostic> {
        let Literal { text, category, .. } = self.literal;
        let find_token = |tolerance, filter| matcher.find_nearest_token(text, category, self.value, tolerance, filter);
        // A color is reported in any case. Another literal that equals a token for another purpose is a coincidence.
        let exact_filter =
            if category == Category::Colors { TokenFilter::Recommended } else { TokenFilter::SamePurpose };
        if let Some(exact) = find_token(0.0, exact_filter) {
            if !self.can_read_token(exact.token) {
                return self.build_unreadable_diagnostic(exact.token);
            }
            return self.build_exact_diagnostic(matcher, exact);
        }
        // A color that is in no style and matches no token is most likely data, such as a brand color.
        let is_visible_color =
            category == Category::Colors && Color::parse(text).is_some_and(|color| !color.is_transparent());
        if !is_visible_color || self.value.context == StyleContext::Unknown {
            return None;
        }
        let nearest = find_token(MAX_COLOR_DISTANCE, TokenFilter::SamePurpose).map(|nearest| nearest.token);
        if let Some(token) = nearest.filter(|token| !self.can_read_token(token)) {
            return self.build_unreadable_diagnostic(token);
        }
        let suggestion =
            nearest.map(|token| format!("The nearest token is {} ({})", self.describe_token(token), token.resolved));
        let diagnostic =
            Diagnostic::new(Rule::HardcodedValue, self.get_range()?, format!("{text} is a hard-coded color"));
        Some(
            diagnostic
                .with_suggestion(suggestion)
                .with_fixes(nearest.and_then(|token| self.build_suggested_fix(token))),
        )
    }

    fn can_read_token(&self, token: &Token) -> bool {
        if !self.file.lacks_stylesheets || self.value.as_class().is_some() {
            return true;
        }
        let reference = self.format_token(token).or_else(|| format_reference(token));
        reference.is_none_or(|code| css::find_var_references(&code).next().is_none())
    }

    /// For a color whose nearest `token` is a custom property that the file cannot read.
    fn build_unreadable_diagnostic(&self, token: &Token) -> Option<Diagnostic> {
        let Literal { text, category, .. } = self.literal;
        let range = self.get_range().filter(|_| category == Category::Colors)?;
        let suggestion = format!(
            "This file may render without the application's stylesheets. Use the value of {} ({}), or suppress the finding",
            token.name, token.resolved
        );
        let diagnostic = Diagnostic::new(Rule::HardcodedValue, range, format!("{text} is a hard-coded color"));
        Some(diagnostic.with_suggestion(Some(suggestion)))
    }

    fn build_exact_diagnostic(
        &self,
        matcher: &TokenMatcher,
        TokenMatch { token, mut alternatives, .. }: TokenMatch<'_>,
    ) -> Option<Diagnostic> {
        // A step of a scale and its aliases have one meaning. Colors that are merely equal do not.
        let has_same_meaning = |other: &&Token| {
            let is_alias = other.value.contains(&token.name) || token.value.contains(&other.name);
            self.literal.category != Category::Colors && (is_alias || self.format_token(other).is_none())
        };
        let is_unambiguous =
            alternatives.iter().all(has_same_meaning) && !matcher.is_for_other_purpose(token, self.value);
        alternatives.truncate(if is_unambiguous { 0 } else { MAX_ALTERNATIVES });
        let tokens = || std::iter::once(token).chain(alternatives.iter().copied());
        let descriptions =
            Vec::from_iter(tokens().map(|token| self.describe_token(token)).collect::<indexmap::IndexSet<_>>());
        let mut fixes: Vec<Fix> = tokens().filter_map(|token| self.build_suggested_fix(token)).collect();
        if let (Some(fix), Some(substitution)) =
            (fixes.first_mut(), self.find_substitution(token).filter(|_| is_unambiguous))
        {
            fix.applicability = Applicability::Conditional(substitution);
        }
        let message = format!("Hard-coded value {} matches token {}", self.literal.text, token.name);
        let diagnostic = Diagnostic::new(Rule::HardcodedValue, self.get_range()?, message);
        Some(diagnostic.with_suggestion(Some(format!("Use {}", descriptions.join(", or ")))).with_fixes(fixes))
    }

    /// The range that a token reference replaces.
    fn get_range(&self) -> Option<Range<usize>> {
        self.literal.get_range(self.file.code, self.value)
    }

    /// Inside a larger value a token must be written as in CSS, since only a whole value is looked up by name.
    fn format_token(&self, token: &Token) -> Option<String> {
        if self.literal.is_whole || self.value.context == StyleContext::Sass {
            format_replacement(token, self.value)
        } else {
            format_css_reference(token)
        }
    }

    /// The reference to `token` for a message.
    fn describe_token(&self, token: &Token) -> String {
        match (&self.value.context, self.format_token(token)) {
            (StyleContext::Class(class), Some(key)) if self.literal.is_whole => {
                let is_negative = self
                    .file
                    .code
                    .get(..class.key_range.start)
                    .is_some_and(|before| before.ends_with(&format!("-{}{}-", class.prefix, class.utility)));
                let variant = Some(get_class_prefix(token)).filter(|prefix| prefix.ends_with(':')).unwrap_or_default();
                format!("{variant}{}{}{}-{key}", if is_negative { "-" } else { "" }, class.prefix, class.utility)
            }
            (_, Some(reference)) => reference,
            (StyleContext::Panda | StyleContext::Css | StyleContext::Sass, None)
                if token.notes.format == TokenFormat::Panda =>
            {
                format!("token({})", token.name)
            }
            (_, None) if token.notes.format == TokenFormat::Panda => format!("token(\"{}\")", token.name),
            (_, None) => format_reference(token).unwrap_or_else(|| token.name.clone()),
        }
    }

    /// The literal is an operand of a function or an operator. Sass and Less cannot compute with a custom property.
    fn is_operand(&self) -> bool {
        let text = &self.value.value;
        !self.literal.is_whole && (text.contains(['(', '$', '@', '*', '+', '/', '%']) || text.contains("- "))
    }

    /// Whether the value has only terms that are known to be valid CSS. A browser ignores an invalid declaration, but
    /// applies it as `unset` once it has a `var()`.
    fn is_in_plain_value(&self) -> bool {
        let is_plain_term = |term: &Term<'_>| match term.kind {
            TermKind::Number(_) | TermKind::Percentage(_) | TermKind::Dimension(..) => true,
            _ => PLAIN_KEYWORDS.contains(&term.text) || Color::parse(term.text).is_some(),
        };
        self.literal.is_whole
            || (!self.is_operand() && css::parse_significant_terms(&self.value.value).iter().all(is_plain_term))
    }

    /// `None` if the replacement might not compile.
    fn build_suggested_fix(&self, token: &Token) -> Option<Fix> {
        let replacement = self.format_token(token)?;
        let may_not_compile = token.notes.format == TokenFormat::Sass // It needs a `@use`.
            || (self.is_operand() && self.file.is_preprocessed)
            || (self.value.context == StyleContext::ObjectNumber && !self.file.reaches_browser(self.value))
            || (replacement.contains('\\') && self.file.is_script)
            || (replacement.contains(' ') && self.value.as_class().is_some());
        (!may_not_compile).then_some(Fix::suggest(self.get_range()?, replacement))
    }

    /// What the application must verify for a safe fix. `None` if this file alone rules a safe fix out.
    fn find_substitution(&self, token: &Token) -> Option<Substitution> {
        if !self.file.reaches_browser(self.value) || !self.is_in_plain_value() || !token.themes.is_empty() {
            return None;
        }
        let (literal, property) = (self.literal.text.to_owned(), &self.value.property);
        match &self.value.context {
            StyleContext::Css | StyleContext::Sass | StyleContext::ObjectString | StyleContext::ObjectNumber => {
                Some(Substitution::CssValue { original: literal, replacement: format_css_reference(token)? })
            }
            // A font size class also sets a line height.
            StyleContext::Class(class) if self.literal.is_whole && property != "font-size" => {
                find_class_key(token, &class.utility)
                    .filter(|_| !class.has_suffix && !self.file.has_competing_class(class))?;
                let (token, utility) = (token.name.clone(), class.utility.clone());
                let requires_merging =
                    self.file.open_class_lists.contains(&class.list_id) || self.value.sink != Sink::Browser;
                let may_be_merged = class.merging != ClassMerging::Never;
                (!requires_merging || class.merging == ClassMerging::Expected).then_some(Substitution::Class {
                    literal,
                    token,
                    utility,
                    may_be_merged,
                    requires_merging,
                })
            }
            StyleContext::Panda if self.literal.is_whole && token.notes.format == TokenFormat::Panda => {
                let property_category = PANDA_CATEGORIES
                    .iter()
                    .find(|(suffix, _)| property.ends_with(suffix))
                    .map(|(_, category)| *category);
                let category =
                    property_category.or((self.literal.category == Category::Spacing).then_some("spacing."))?;
                token.name.starts_with(category).then(|| Substitution::PandaName { literal, token: token.name.clone() })
            }
            StyleContext::Class(_) | StyleContext::Panda | StyleContext::Unknown => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Rule::HardcodedValue;
    use crate::testing::{CSS, ELEMENTS, PANDA, SCSS, TAILWIND, THEME, TSX, VUE};

    #[test]
    fn passes() {
        CSS.assert_clean(&[
            "a { padding: 12px; margin: 0; gap: 1em; width: 16px }",
            "a { color: currentColor; background: transparent }",
            "/* color: #2563eb */ #add { content: '#2563eb'; fill: url(#add) }",
            "@font-face { font-weight: 700 } @media (min-width: 16px) { a { top: 0 } }",
            "@page { @top-left { content: 'red' } } a { animation-name: red; grid-area: tan }",
            ":export { gap: 8px }",
        ]);
        SCSS.assert_clean(&["// color: #2563eb\n$own: #2563eb; a { color: $own; background: $red; }"]);
        VUE.assert_clean(&[r##"<a href="#add">color: #2563eb</a><!-- <style>p { gap: 8px }</style> -->"##]);
        TSX.assert_clean(&[
            r##"<a href="#add">Order #2563eb, in red</a>; // color: #2563eb"##,
            r##"document.querySelector("#facade"); if (hash === "#2563eb") go();"##,
            "<p style={{ margin: -8, zIndex: 8, lineHeight: 18, color: `var(--color-${tone})` }} />",
            r##"<svg><path fill="#2563eb" /><path fill="#15803d" stroke="white" /></svg>"##,
            r##"const swatches = ["#ff0000", "#00ff00"];"##,
        ]);
        TAILWIND.assert_clean(&[
            r#"<p className="bg-accent/50 p-4 text-sm w-[16px] bg-[url(#add)] text-white" />"#,
            r#"const hint = "Never write p-[16px] here";"#,
            r#"<input type="file" placeholder="p-[16px]" className={labels["p-[16px]"]} />"#,
            r#"cn(size === "p-[16px]" && "flex")"#,
            r#"cva("flex", { variants: { size: { "p-[16px]": "flex" } }, defaultVariants: { size: "p-[16px]" } })"#,
        ]);
        PANDA
            .assert_clean(&[r#"css({ color: "accent", p: "4" })"#, r#"<Box colorPalette="blue" color="red" p={4} />"#]);
    }

    #[test]
    fn compares_with_the_dark_values_in_a_dark_rule() {
        CSS.assert_reports(HardcodedValue, &[(".dark a { background: #111827 }", "Use var(--color-surface)")]);
        CSS.assert_reports(HardcodedValue, &[(".btn-dark { color: #111828 }", "var(--color-text) (#111827)")]);
    }

    #[test]
    fn suggests_no_variable_outside_the_document() {
        let image = r##"import "next/og"; <p style={{ color: "#2563eb", padding: "8px" }} />"##;
        TSX.assert_reports_without_fix(HardcodedValue, &[(image, "without the application's stylesheets")]);
        TSX.assert_clean(&[r#"import styled from "styled-components/native"; styled.View`gap: 8px;`"#]);
        TSX.assert_clean(&[r##"const manifest = { theme_color: "#2563eb", themeColor: [{ color: "#2563eb" }] };"##]);
    }

    #[test]
    fn reports_a_color_near_a_token() {
        let colors =
            ["#2563e0", "royalblue", "hsl(221 83% 50%)", "hwb(221 15% 12%)", "oklch(0.5 0.2 263)", "lab(45 20 -70)"];
        for color in colors.into_iter().chain(["color(display-p3 0.2 0.4 0.9)"]) {
            CSS.assert_reports(
                HardcodedValue,
                &[(&format!("a {{ color: {color} }}"), "nearest token is var(--color-accent)")],
            );
        }
    }

    #[test]
    fn reads_theme_aware_props_and_paints() {
        TSX.assert_reports(
            HardcodedValue,
            &[
                (r##"<svg><path fill="#2563eb" /><path stroke="#fff" /></svg>"##, "Use var(--color-accent)"),
                (r#"<Box sx={{ padding: "16px" }} />"#, "Use var(--space-4)"),
                (r##"<Box c="#2563eb" />"##, "Use var(--color-accent)"),
            ],
        );
        TSX.assert_fixes(HardcodedValue, &[(r#"<p style="gap: 8px" />"#, r#"<p style="gap: var(--space-2)" />"#)]);
        THEME.assert_suggests(
            HardcodedValue,
            &[(r##"<Box sx={{ bgcolor: "#1976d2" }} />"##, r#"<Box sx={{ bgcolor: "primary.main" }} />"#)],
        );
    }

    #[test]
    fn ranks_tokens_by_purpose() {
        THEME.assert_clean(&["<p style={{ fontWeight: 700 }} />"]);
        THEME.assert_reports(
            HardcodedValue,
            &[
                (r##"<p style={{ borderColor: "#e0e0e1" }} />"##, "nearest token is var(--color-border)"),
                (
                    r##"<p sx={{ "&:disabled": { borderColor: "#e0e0e1" } }} />"##,
                    "nearest token is var(--color-disabled)",
                ),
            ],
        );
    }

    #[test]
    fn only_suggests_a_themed_or_ambiguous_token() {
        CSS.assert_reports(
            HardcodedValue,
            &[
                ("a { color: #111827 }", "Use var(--color-text)"),
                ("a { color: #15803d }", "Use var(--color-success), or var(--color-chart)"),
            ],
        );
    }

    #[test]
    fn only_suggests_where_the_value_may_not_reach_a_browser() {
        CSS.assert_reports(
            HardcodedValue,
            &[
                ("@page { margin: 8px }", "--space-2"),
                ("a { padding: 8px bogus }", "--space-2"),
                ("#theme() { gap: 8px }", "--space-2"),
            ],
        );
        VUE.assert_reports(HardcodedValue, &[(r#"<mj-text style="gap: 8px"></mj-text>"#, "--space-2")]);
        TSX.assert_reports(
            HardcodedValue,
            &[
                (r##"css({ color: "#2563eb" })"##, "Use var(--color-accent)"),
                (r##"<canvas ref={() => { const textStyle = { color: "#2563eb" }; }} />"##, "--color-accent"),
                (
                    r##"<p style={{ color: darken({ color: "#2563eb" }) || [{ color: "#2563eb" }][0].color }} />"##,
                    "--color-accent",
                ),
                (r##"<mesh style={{ color: "#2563eb" }} />"##, "--color-accent"),
                (r##"import { Ring } from "another-kit"; <Ring style={{ color: "#2563eb" }} />"##, "--color-accent"),
            ],
        );
        PANDA.assert_reports(
            HardcodedValue,
            &[
                (r#"<p style={{ padding: "16px" }} />"#, "token("),
                (r##"import { Ring } from "another-kit"; <Ring color="#2563eb" />"##, "accent"),
                (r##"import { css } from "@emotion/react"; css({ color: "#2563eb" })"##, "accent"),
                (r##"css({ border: "#2563eb" })"##, "accent"),
            ],
        );
    }

    #[test]
    fn only_suggests_a_class_that_may_yield_another_declaration() {
        TAILWIND.assert_reports(
            HardcodedValue,
            &[
                (r#"const padding = "p-[16px]";"#, "Use p-gutter"),
                (r##"<p className="bg-[#2563eb]/50" />"##, "Use bg-accent"),
                (r#"<p className={cn("p-[16px]", isLarge && "p-8")} />"#, "Use p-gutter"),
                (r#"<p className={`${base} p-[16px]`} />"#, "Use p-gutter"),
                (r#"<p className={clsx(base, "p-[16px]")} />"#, "Use p-gutter"),
                (r#"const cx = (text) => text.length; cx("p-[16px]")"#, "Use p-gutter"),
                (r#"cn("flex").replace("p-[16px]", "")"#, "Use p-gutter"),
            ],
        );
    }

    #[test]
    fn offers_no_edit_that_does_not_compile() {
        SCSS.assert_reports_without_fix(
            HardcodedValue,
            &[
                ("a { color: darken(#2563eb, 10%); }", "--color-accent"),
                ("a { padding: 8px * 2; }", "--space-2"),
                ("a { margin: - 8px; }", "--space-2"),
                ("a { padding: 8px + 1px; }", "--space-2"),
            ],
        );
        TSX.assert_reports_without_fix(
            HardcodedValue,
            &[("const styles = { padding: 8 }; const width = 100 - styles.padding * 2;", "--space-2")],
        );
    }

    #[test]
    fn fixes_stylesheets() {
        for color in ["#2563EB", "#2563ebff", "rgb(37, 99, 235)", "rgb(37 99 235 / 100%)"] {
            CSS.assert_fixes(
                HardcodedValue,
                &[(&format!("a {{ color: {color} }}"), "a { color: var(--color-accent) }")],
            );
        }
        CSS.assert_fixes(
            HardcodedValue,
            &[
                ("a { padding: 8px }", "a { padding: var(--space-2) }"),
                ("a { border-radius: 8px }", "a { border-radius: var(--radius-md) }"),
                ("a { margin: 0 16px !important }", "a { margin: 0 var(--space-4) !important }"),
                ("a { font-size: 18px }", "a { font-size: var(--font-size-lg) }"),
                ("a { font-weight: 700 }", "a { font-weight: var(--font-weight-bold) }"),
                ("a { box-shadow: 0 1px 2px #0003 }", "a { box-shadow: var(--shadow-card) }"),
            ],
        );
        SCSS.assert_fixes(
            HardcodedValue,
            &[("a { &:hover { padding: 8px; } }", "a { &:hover { padding: var(--space-2); } }")],
        );
        VUE.assert_fixes(
            HardcodedValue,
            &[
                ("<p>8px</p><style>p { gap: 8px }</style>", "<p>8px</p><style>p { gap: var(--space-2) }</style>"),
                (r#"<p>gap: 8px</p><p style="gap: 8px"></p>"#, r#"<p>gap: 8px</p><p style="gap: var(--space-2)"></p>"#),
            ],
        );
    }

    #[test]
    fn fixes_scripts() {
        ELEMENTS.assert_fixes(
            HardcodedValue,
            &[
                (r##"<p style={{ color: "#2563eb" }} />"##, r#"<p style={{ color: "var(--color-accent)" }} />"#),
                (
                    "<p style={on ? { padding: 8 } : undefined} />",
                    r#"<p style={on ? { padding: "var(--space-2)" } : undefined} />"#,
                ),
                ("<Button style={{ padding: 80e-1 }} />", r#"<Button style={{ padding: "var(--space-2)" }} />"#),
                ("styled.p`top: ${top}; gap: 8px;`", "styled.p`top: ${top}; gap: var(--space-2);`"),
                ("css`color: #2563eb;`", "css`color: var(--color-accent);`"),
            ],
        );
        TAILWIND.assert_fixes(
            HardcodedValue,
            &[
                (r##"<p className="flex hover:bg-[#2563eb]" />"##, r#"<p className="flex hover:bg-accent" />"#),
                (r##"<p className="text-sm text-[#2563eb]" />"##, r#"<p className="text-sm text-accent" />"#),
                (r#"cn(on && "rounded-[12px]")"#, r#"cn(on && "rounded-card")"#),
                (r#"clsx({ "p-[16px]": on })"#, r#"clsx({ "p-gutter": on })"#),
            ],
        );
        PANDA.assert_fixes(
            HardcodedValue,
            &[
                (r##"css({ _hover: { color: "#2563eb" } })"##, r#"css({ _hover: { color: "accent" } })"#),
                (r#"<Box p="16px" />"#, r#"<Box p="4" />"#),
            ],
        );
    }
}
