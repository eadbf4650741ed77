//! Tokens read from a file of each supported format.

use expect_test::{Expect, expect};
use storybook_model::{Token, TokenSet};
use storybook_tokens::{format_css_reference, format_reference};

use super::{Files, load_tokens};

/// Formats the name, resolved value and category of `token`, followed by an indented line for each other field.
fn format_token(token: &Token) -> Vec<String> {
    let palette_marker = if token.is_palette { ", palette" } else { "" };
    let mut lines =
        vec![format!("{}: {} [{}{palette_marker}]", token.name, token.resolved, token.category.to_kebab_case())];
    if token.value != token.resolved {
        lines.push(format!("  alias: {}", token.value));
    }
    lines.extend(token.themes.iter().map(|(theme, value)| format!("  theme {theme}: {value}")));
    lines.extend(token.notes.description.iter().map(|text| format!("  description: {text}")));
    lines.extend(token.notes.deprecated.iter().map(|text| format!("  deprecated: {text:?}")));
    let mut references: Vec<_> = format_reference(token).into_iter().chain(format_css_reference(token)).collect();
    references.dedup();
    if !references.is_empty() {
        lines.push(format!("  references: {}", references.join(", ")));
    }
    lines
}

pub fn format_tokens(token_set: &TokenSet) -> String {
    token_set.tokens.iter().flat_map(format_token).collect::<Vec<_>>().join("\n")
}

/// Opens `from`, and compares its tokens and load errors with `expected`.
#[track_caller]
pub fn assert_loaded(files: &Files, from: &str, expected: Expect) {
    let token_set = load_tokens(files, from);
    let load_errors = token_set.load_errors.iter().map(|load_error| format!("\nerror: {load_error}"));
    expected.assert_eq(&(format_tokens(&token_set) + &load_errors.collect::<String>()));
}

/// Opens the first of `files`, and compares all of its tokens with `expected`.
#[track_caller]
fn assert_tokens(files: &Files, expected: Expect) {
    expected.assert_eq(&format_tokens(&load_tokens(files, files[0].0)));
}

#[test]
fn reads_css() {
    let files = [
        (
            "tokens.css",
            r#"
            @import "./palette.css";
            :root {
              /* A heading */
              --color-link: var(--blue-600);
              --color-text: light-dark(#111111, #eeeeee); /* Body text */
              /** @deprecated Use --color-link. */
              --color-anchor: var(--color-link);
            }
            @media (prefers-color-scheme: dark) { :root { --color-link: #99ccff; } }
            .button { --button-gap: 4px; }"#,
        ),
        ("palette.css", ":root { --blue-600: #0a58ca; }"),
    ];
    assert_tokens(
        &files,
        expect![[r#"
        --blue-600: #0a58ca [colors, palette]
          references: var(--blue-600)
        --color-link: #0a58ca [colors]
          alias: var(--blue-600)
          theme dark: #99ccff
          references: var(--color-link)
        --color-text: light-dark(#111111, #eeeeee) [colors]
          theme light: #111111
          theme dark: #eeeeee
          description: Body text
          references: var(--color-text)
        --color-anchor: #0a58ca [colors]
          alias: var(--color-link)
          theme dark: #99ccff
          deprecated: "Use --color-link."
          references: var(--color-anchor)"#]],
    );
}

#[test]
fn css_with_uppercase_extension() {
    let files = [("TOKENS.CSS", ":root { --gap: 4px; }")];
    assert_tokens(
        &files,
        expect![[r#"
        --gap: 4px [spacing]
          references: var(--gap)"#]],
    );
}

#[test]
fn reads_sass() {
    let files = [(
        "_tokens.scss",
        r#"
            $blue-600: #0a58ca;
            $color-link: $blue-600 !default; // Links
            $space-2: 0.5rem;
            $font-family-body: "Open Sans", sans-serif;
            $color-hover: darken($blue-600, 10%);
            $sizes: (sm: 1px, md: 2px);
            .a { $local: 3px; }"#,
    )];
    assert_tokens(
        &files,
        expect![[r#"
            $blue-600: #0a58ca [colors, palette]
              references: $blue-600
            $color-link: #0a58ca [colors]
              alias: $blue-600
              description: Links
              references: $color-link
            $space-2: 0.5rem [spacing]
              references: $space-2
            $font-family-body: "Open Sans", sans-serif [typography]
              references: $font-family-body
            $color-hover: rgb(7.59, 66.83, 153.41) [colors]
              references: $color-hover
            $sizes.sm: 1px [spacing]
              references: map.get($sizes, sm)
            $sizes.md: 2px [spacing]
              references: map.get($sizes, md)"#]],
    );
}

#[test]
fn javascript_theme() {
    let files = [
        (
            "theme.ts",
            r##"
            import { blue } from "./shades";
            export const lightTheme = { colors: { link: blue }, space: [0, "4px"] } as const;
            export const darkTheme = { ...lightTheme, colors: { link: "#99ccff" } };"##,
        ),
        ("shades.ts", r##"export const blue = "#0a58ca";"##),
    ];
    assert_tokens(
        &files,
        expect![[r#"
        theme.colors.link: #0a58ca [colors]
          theme dark: #99ccff
          references: theme.colors.link
        theme.space[0]: 0 [spacing]
          references: theme.space[0]
        theme.space[1]: 4px [spacing]
          references: theme.space[1]"#]],
    );
}

#[test]
fn tailwind_4() {
    let files = [(
        "app.css",
        "
            @theme { --color-*: initial; --color-primary: #0a58ca; --radius-card: 8px;
              --text-body: 1rem; --breakpoint-wide: 90rem; }
            @theme inline { --color-surface: var(--surface); }
            :root { --surface: #ffffff; } .dark { --surface: #111111; }",
    )];
    assert_tokens(
        &files,
        expect![[r#"
        --color-primary: #0a58ca [colors]
          references: bg-primary, var(--color-primary)
        --radius-card: 8px [radius]
          references: rounded-card, var(--radius-card)
        --text-body: 1rem [typography]
          references: text-body, var(--text-body)
        --breakpoint-wide: 90rem [breakpoints]
          references: wide:, var(--breakpoint-wide)
        --color-surface: #ffffff [colors]
          alias: var(--surface)
          theme dark: #111111
          references: bg-surface, var(--color-surface)
        --surface: #ffffff [colors]
          theme dark: #111111
          references: var(--surface)"#]],
    );
}

#[test]
fn tailwind_4_variable_without_class() {
    let files = [("app.css", "@theme { --font-size-body: 1rem; }")];
    assert_tokens(
        &files,
        expect![[r#"
        --font-size-body: 1rem [typography]
          references: var(--font-size-body)"#]],
    );
}

#[test]
fn tailwind_3() {
    let files = [(
        "tailwind.config.js",
        r##"
            const brand = { DEFAULT: "#0a58ca", hover: "rgb(1 2 3 / <alpha-value>)" };
            module.exports = { theme: { screens: { wide: "90rem" }, extend: {
              colors: { brand }, borderRadius: { DEFAULT: "6px" }, fontSize: { body: ["1rem", { lineHeight: "1.5" }] },
              fontFamily: { sans: ["Inter", "sans-serif"] }, transitionDuration: { fast: "120ms" } } } };"##,
    )];
    assert_tokens(
        &files,
        expect![[r#"
            colors.brand: #0a58ca [colors]
              references: bg-brand
            colors.brand.hover: rgb(1 2 3) [colors]
              references: bg-brand-hover
            borderRadius: 6px [radius]
              references: rounded
            fontSize.body: 1rem [typography]
              references: text-body
            fontSize.body--line-height: 1.5 [typography]
            fontFamily.sans: Inter, sans-serif [typography]
              references: font-sans
            screens.wide: 90rem [breakpoints]
              references: wide:
            transitionDuration.fast: 120ms [motion]
              references: duration-fast"#]],
    );
}

#[test]
fn tailwind_3_with_preset() {
    let files = [
        (
            "tailwind.config.js",
            r#"
            import preset from "./base.js";
            export default { presets: [preset], theme: { extend: { spacing: { gutter: "24px" } } } };"#,
        ),
        ("base.js", r##"export default { theme: { extend: { colors: { brand: "#0a58ca" } } } };"##),
    ];
    assert_tokens(
        &files,
        expect![[r#"
        colors.brand: #0a58ca [colors]
          references: bg-brand
        spacing.gutter: 24px [spacing]
          references: p-gutter"#]],
    );
}

#[test]
fn tailwind_3_with_function() {
    let files = [(
        "tailwind.config.js",
        r##"export default { theme: { extend: { colors: () => ({ brand: "#0a58ca" }) } } };"##,
    )];
    assert_tokens(
        &files,
        expect![[r#"
        colors.brand: #0a58ca [colors]
          references: bg-brand"#]],
    );
}

#[test]
fn shadcn_bare_channels() {
    let files = [(
        "globals.css",
        "@layer base { :root { --background: 0 0% 100%; --radius: 0.5rem; } .dark { --background: 222.2 84% 4.9%; } }",
    )];
    assert_tokens(
        &files,
        expect![[r#"
        --background: 0 0% 100% [colors]
          theme dark: 222.2 84% 4.9%
          references: hsl(var(--background))
        --radius: 0.5rem [radius]
          references: var(--radius)"#]],
    );
}

#[test]
fn reads_panda_config() {
    let files = [(
        "panda.config.ts",
        r##"
            import { defineConfig } from "@pandacss/dev";
            export default defineConfig({ theme: { extend: {
              breakpoints: { wide: "90rem" },
              tokens: { colors: { blue: { 600: { value: "#0a58ca" } } }, easings: { out: { value: [0, 0, 0.2, 1] } } },
              semanticTokens: {
                colors: { link: { DEFAULT: { value: { base: "{colors.blue.600}", _dark: "#99ccff" },
                    description: "Links" },
                  old: { value: "{colors.link}", deprecated: true } } },
                radii: { card: { value: { base: "8px", _osDark: "4px" } } } } } } });"##,
    )];
    assert_tokens(
        &files,
        expect![[r#"
            colors.blue.600: #0a58ca [colors, palette]
              references: blue.600
            easings.out: cubic-bezier(0, 0, 0.2, 1) [motion]
              references: out
            colors.link: #0a58ca [colors]
              alias: {colors.blue.600}
              theme dark: #99ccff
              description: Links
              references: link
            colors.link.old: #0a58ca [colors]
              alias: {colors.link}
              theme dark: #99ccff
              deprecated: ""
              references: link.old
            radii.card: 8px [radius]
              theme dark: 4px
              references: card
            breakpoints.wide: 90rem [breakpoints]
              references: wide
            sizes.breakpoint-wide: 90rem [spacing]
              references: breakpoint-wide"#]],
    );
}

#[test]
fn panda_with_nested_conditions() {
    let files = [(
        "panda.config.ts",
        r##"
            export default { theme: { semanticTokens: { colors: {
            text: { value: { base: "#111111", _dark: { base: "#eeeeee", _highContrast: "#ffffff" } } } } } } };"##,
    )];
    assert_tokens(
        &files,
        expect![[r#"
        colors.text: #111111 [colors]
          theme dark: #eeeeee
          theme dark highcontrast: #ffffff
          references: text"#]],
    );
}

#[test]
fn dtcg_2025_10() {
    let files = [(
        "a.tokens.json",
        r##"{
              "color": {
                "$type": "color",
                "brand": {
                  "$root": {
                    "$value": { "colorSpace": "srgb", "components": [1, 0, 0.2] },
                    "$description": "The brand"
                  },
                  "veil": { "$value": { "colorSpace": "srgb", "components": [0, 0, 0], "alpha": 0.5 } }
                },
                "wide": { "$value": { "colorSpace": "oklch", "components": [0.7, 0.1, "none"] } },
                "link": { "$value": "{color.brand.$root}", "$deprecated": "Use color.brand." },
                "pointed": { "$ref": "#/color/wide/$value" }
              },
              "base": { "gap": { "$type": "dimension", "$value": { "value": 4, "unit": "px" } } },
              "dense": {
                "$extends": "{base}",
                "quick": { "$type": "duration", "$value": { "value": 120, "unit": "ms" } }
              },
              "raised": {
                "$type": "shadow",
                "$value": {
                  "color": "{color.link}",
                  "offsetX": { "value": 0, "unit": "px" },
                  "offsetY": { "value": 1, "unit": "px" },
                  "blur": "{base.gap}",
                  "spread": { "value": 0, "unit": "px" }
                }
              }
            }"##,
    )];
    assert_tokens(
        &files,
        expect![[r#"
        color.brand: #ff0033 [colors]
          description: The brand
        color.brand.veil: color(srgb 0 0 0 / 0.5) [colors]
        color.wide: oklch(0.7 0.1 none) [colors]
        color.link: #ff0033 [colors]
          alias: {color.brand}
          deprecated: "Use color.brand."
        color.pointed: oklch(0.7 0.1 none) [colors]
          alias: {color.wide}
        base.gap: 4px [spacing]
        dense.gap: 4px [spacing]
        dense.quick: 120ms [motion]
        raised: 0px 1px 4px 0px #ff0033 [shadows]
          alias: 0px 1px {base.gap} 0px {color.link}"#]],
    );
}

#[test]
fn dtcg_resolver() {
    let files = [
        (
            "a.resolver.json",
            r##"{
              "version": "2025.10",
              "sets": { "core": { "sources": [{ "$ref": "core.json" }] } },
              "modifiers": {
                "theme": {
                  "default": "light",
                  "contexts": { "dark": [{ "$ref": "night.json" }], "light": [{ "$ref": "day.json" }] }
                }
              },
              "resolutionOrder": [{ "$ref": "#/sets/core" }, { "$ref": "#/modifiers/theme" }]
            }"##,
        ),
        ("core.json", r#"{ "link": { "$type": "color", "$value": "{ink}" } }"#),
        (
            "day.json",
            r#"{
              "ink": { "$type": "color", "$value": { "colorSpace": "srgb", "components": [0, 0, 0] } }
            }"#,
        ),
        (
            "night.json",
            r#"{
              "ink": { "$type": "color", "$value": { "colorSpace": "srgb", "components": [1, 1, 1] } }
            }"#,
        ),
    ];
    assert_tokens(
        &files,
        expect![[r#"
        link: #000000 [colors]
          alias: {ink}
          theme dark: #ffffff
        ink: #000000 [colors]
          theme dark: #ffffff"#]],
    );
}

#[test]
fn dtcg_draft() {
    let files = [(
        "a.json",
        r##"{
              "ink": {
                "$type": "color",
                "$value": "#111111",
                "$extensions": { "mode": { "dark": "#eeeeee" } }
              },
              "gap": { "$type": "dimension", "$value": "1rem" }
            }"##,
    )];
    assert_tokens(
        &files,
        expect![[r#"
        ink: #111111 [colors]
          theme dark: #eeeeee
        gap: 1rem [spacing]"#]],
    );
}

#[test]
fn style_dictionary() {
    let files = [(
        "a.json",
        r##"{
              "color": {
                "base": { "value": "#0a58ca" },
                "link": { "value": "{color.base.value}", "comment": "Links" },
                "value": { "value": "#111111" }
              }
            }"##,
    )];
    assert_tokens(
        &files,
        expect![[r#"
        color.base: #0a58ca [colors]
        color.link: #0a58ca [colors]
          alias: {color.base}
          description: Links
        color.value: #111111 [colors]"#]],
    );
}

#[test]
fn tokens_studio() {
    let files = [(
        "tokens.json",
        r##"{
              "core": {
                "unit": { "value": "4", "type": "spacing" },
                "gap": { "value": "{unit} * 2 + 1", "type": "spacing" },
                "lift": {
                  "value": { "x": 0, "y": 1, "blur": 2, "spread": 0, "color": "#000000", "type": "dropShadow" },
                  "type": "boxShadow"
                }
              },
              "day": { "ink": { "value": "#111111", "type": "color" } },
              "night": { "ink": { "value": "#eeeeee", "type": "color" } },
              "$themes": [
                {
                  "name": "Light",
                  "selectedTokenSets": { "core": "source", "day": "enabled", "night": "disabled" }
                },
                { "name": "Dark", "selectedTokenSets": { "core": "source", "night": "enabled" } }
              ]
            }"##,
    )];
    assert_tokens(
        &files,
        expect![[r#"
        unit: 4px [spacing]
        gap: 9px [spacing]
          alias: {unit} * 2 + 1
        lift: 0 1px 2px 0 #000000 [shadows]
        ink: #111111 [colors]
          theme dark: #eeeeee"#]],
    );
}

#[test]
fn flat_json() {
    let files =
        [("a.json", r##"{ "color.primary.600": "#0a58ca", "color.link": "{color.primary.600}", "space.2": "8px" }"##)];
    assert_tokens(
        &files,
        expect![[r#"
        color.primary.600: #0a58ca [colors, palette]
        color.link: #0a58ca [colors]
          alias: {color.primary.600}
        space.2: 8px [spacing]"#]],
    );
}
