//! Tokens of CSS, Tailwind, Sass, Less and vanilla-extract. The end-to-end suites compare them with each tool's output.

use expect_test::{Expect, expect};

use super::token_formats::format_tokens;
use super::{Files, load_tokens};

const MANIFEST: (&str, &str) = ("package.json", r#"{ "name": "ui" }"#);

/// Opens `from`, and compares its tokens and load errors with `expected`.
#[track_caller]
fn assert_output(files: &Files, from: &str, expected: Expect) {
    let token_set = load_tokens(files, from);
    let errors = token_set.load_errors.iter().map(|error| format!("\nerror: {error}"));
    expected.assert_eq(&(format_tokens(&token_set) + &errors.collect::<String>()));
}

#[test]
fn imported_file_keeps_its_condition_and_layer_in_a_directory() {
    let index = r#"@layer base, brand; @import "./z.css" layer(brand); @import "./y.css" layer(base);
        @import "./dark.css" (prefers-color-scheme: dark);"#;
    let files = [
        MANIFEST,
        ("dark.css", ":root { --gap: 3px }"),
        ("index.css", index),
        ("y.css", ":root { --gap: 2px }"),
        ("z.css", ":root { --gap: 1px }"),
    ];
    assert_output(
        &files,
        "",
        expect![[r#"
        --gap: 1px [spacing]
          theme dark: 3px
          references: var(--gap)"#]],
    );
}

#[test]
fn registered_property_has_its_initial_value_unless_it_is_declared() {
    let stylesheet = r#":root { --gap: 1px; --radius: initial }
        @property --gap { syntax: "<length>"; inherits: true; initial-value: 9px }
        @property --radius { syntax: "<length>"; inherits: true; initial-value: 2px }
        @property --color-ring { syntax: "<color>"; inherits: false; initial-value: #dd3311 }
        @property --tw-blur { syntax: "<length>"; inherits: false; initial-value: 0px }"#;
    assert_output(
        &[("a.css", stylesheet)],
        "a.css",
        expect![[r#"
        --gap: 1px [spacing]
          references: var(--gap)
        --radius: 2px [radius]
          references: var(--radius)
        --color-ring: #dd3311 [colors]
          references: var(--color-ring)"#]],
    );
}

#[test]
fn build_has_a_theme_with_the_prefix_tw_and_conditional_imports() {
    let index = r#"{ "v": 5, "entries": {} }"#;
    let stylesheet = r#"@import "./dark.css" (prefers-color-scheme: dark);
        @layer theme { :root, :host { --tw-color-brand: #0a58ca } } :root { --tw-shadow: 0 0 #0000 }"#;
    let files = [
        ("index.json", index),
        ("iframe.html", r#"<link rel="stylesheet" href="a.css"><script type="module" src="iframe.js"></script>"#),
        ("iframe.js", r#"const importers = { "./Box.ts": () => import("./Box.js") }"#),
        ("a.css", stylesheet),
        ("dark.css", ":root { --tw-color-brand: red; --color-page: #111 }"),
    ];
    assert_output(
        &files,
        "",
        expect![[r#"
        --tw-color-brand: #0a58ca [colors]
          references: var(--tw-color-brand)
        --color-page: #111 [colors]
          theme dark: #111
          references: var(--color-page)
        error: tokens in the bundle: no script in iframe.html contains Storybook's import map. Is this a static build of Storybook 7 or later?"#]],
    );
}

#[test]
fn tailwind_4_options_resets_and_namespaces() {
    let stylesheet = r#"@import "tailwindcss" prefix(ui);
        @theme { --font-body: Arial; --font-weight-strong: 650; --color-brand: #0a58ca; --text-color-muted: #6b7280; }
        @theme { --font-*: initial; --background-color-brand: #eef; --breakpoint-wide: 90rem; }
        @theme default { --color-brand: #999999; }
        @theme reference { --radius-card: 6px; }"#;
    assert_output(
        &[("a.css", stylesheet)],
        "a.css",
        expect![[r#"
        --ui-font-weight-strong: 650 [typography]
          references: ui:font-strong, var(--ui-font-weight-strong)
        --ui-color-brand: #0a58ca [colors]
          references: ui:text-brand, var(--ui-color-brand)
        --ui-text-color-muted: #6b7280 [colors]
          references: ui:text-muted, var(--ui-text-color-muted)
        --ui-background-color-brand: #eef [colors]
          references: ui:bg-brand, var(--ui-background-color-brand)
        --ui-breakpoint-wide: 90rem [breakpoints]
          references: ui:wide:, var(--ui-breakpoint-wide)
        --ui-radius-card: 6px [radius]
          references: ui:rounded-card"#]],
    );
}

#[test]
fn tailwind_3_prefix_tuples_and_required_presets() {
    let config = r##"import shared from "@acme/preset";
        export default { prefix: "ui-", presets: [require("./base"), shared, require("missing")], theme: { extend: {
          textColor: ({ theme }) => ({ ...theme("colors"), muted: theme("colors.accent") }),
          fontSize: { body: ["15px", { lineHeight: "32px" }] },
          fontFamily: { body: [["Inter", "sans-serif"], { fontFeatureSettings: '"ss01"' }] },
          screens: { phone: { max: "30rem" } }, spacing: { late: window.gap } } } };"##;
    let files = [
        ("tailwind.config.js", config),
        ("base.js", r##"module.exports = { theme: { extend: { colors: { accent: "#5544ee" } } } };"##),
        ("node_modules/@acme/preset/package.json", r#"{ "name": "@acme/preset", "main": "index.js" }"#),
        ("node_modules/@acme/preset/index.js", r#"module.exports = { theme: { extend: { zIndex: { menu: 40 } } } };"#),
    ];
    assert_output(
        &files,
        "tailwind.config.js",
        expect![[r#"
            colors.accent: #5544ee [colors]
              references: ui-bg-accent
            fontSize.body: 15px [typography]
              references: ui-text-body
            fontSize.body--line-height: 32px [typography]
            fontFamily.body: Inter, sans-serif [typography]
              references: ui-font-body
            fontFamily.body--font-feature-settings: "ss01" [typography]
            screens.phone: (max-width: 30rem) [breakpoints]
              references: phone:
            zIndex.menu: 40 [z-index]
              references: ui-z-menu
            textColor.muted: #5544ee [colors]
              references: ui-text-muted
            error: some tokens of spacing.late: tailwind.config.js computes them at run time
            error: some tokens of tailwind.config.js: a preset or a part of its theme is not installed, or is computed at run time"#]],
    );
}

#[test]
fn stylesheet_reads_the_configuration_that_it_names() {
    let files = [
        ("a.css", r#"@config "./brand.cjs"; :root { --link: theme("colors.brand.DEFAULT") }"#),
        ("brand.cjs", r##"module.exports = { theme: { colors: { brand: { DEFAULT: "#0a58ca" } } } };"##),
    ];
    assert_output(
        &files,
        "a.css",
        expect![[r#"
        --link: #0a58ca [colors]
          alias: {colors.brand}
          references: var(--link)
        colors.brand: #0a58ca [colors]
          references: bg-brand"#]],
    );
}

#[test]
fn sass_reports_what_it_cannot_evaluate() {
    let stylesheet = r#"@use "missing";
        $gap: 4px; $wide: missing.$wide; $-private: 1px; $sizes: (sm: 1px, md: missing.scale(2));
        $radius: 2px;
        @if missing.$is-round { $radius: 8px; }
        :root { --gap: #{$gap}; --wide: #{$wide}; @include missing.colors; }"#;
    assert_output(
        &[("a.scss", stylesheet)],
        "a.scss",
        expect![[r#"
        --gap: 4px [spacing]
          references: var(--gap)
        --wide: #{$wide} [other]
          references: var(--wide)
        $gap: 4px [spacing]
          references: $gap
        $sizes.sm: 1px [spacing]
          references: map.get($sizes, sm)
        error: the token --wide: its value in a.scss cannot be computed
        error: some tokens of a.scss: @include missing.colors, $wide, $sizes.md, $radius cannot be evaluated statically"#]],
    );
}

#[test]
fn sass_roots_share_their_imports_and_not_their_variables() {
    let files = [
        MANIFEST,
        ("_shared.scss", "$prefix: ui; $gap: 4px !default;"),
        ("a.scss", r#"@import "shared"; $prefix: a; :root { --#{$prefix}-gap: #{$gap} }"#),
        (
            "b.scss",
            "\u{feff}@import 'shared';\r\n@media (min-width: $gap * 1000) {\r\n:root { --#{$prefix}-gap: 1px } }",
        ),
    ];
    assert_output(
        &files,
        "",
        expect![[r#"
        --a-gap: 4px [spacing]
          references: var(--a-gap)
        $prefix: ui [other]
          references: $prefix
        $gap: 4px [spacing]
          references: $gap
        --ui-gap: 1px [spacing]
          theme (min-width: 4000px): 1px
          references: var(--ui-gap)"#]],
    );
}

#[test]
fn sass_partial_in_a_branch_that_is_not_taken_defines_no_token() {
    let index = r#":root { --gap: 1px } @if false { @import "wide"; }"#;
    let token_set = load_tokens(&[MANIFEST, ("a.scss", index), ("_wide.scss", ":root { --gap: 2px }")], "");
    assert_eq!(token_set.tokens[0].resolved, "1px");
}

#[test]
fn less_variables_and_maps() {
    let stylesheet = "@color-link: @blue-600; // Links\n@blue-600: #0a58ca; @sizes: { sm: 2px * 2; }
        @loop: @loop; .mixin() { --unused: 1px } :root { --gap: @sizes[sm]; .mixin(); }";
    assert_output(
        &[MANIFEST, ("src/tokens.less", stylesheet)],
        "",
        expect![[r#"
        --gap: 4px [spacing]
          references: var(--gap)
        @color-link: #0a58ca [colors]
          alias: @blue-600
          description: Links
          references: @color-link
        @blue-600: #0a58ca [colors, palette]
          references: @blue-600
        @sizes.sm: 4px [spacing]
          references: @sizes[sm]
        error: some tokens of src/tokens.less: .mixin(), @loop cannot be evaluated statically"#]],
    );
}

#[test]
fn endless_and_exponential_stylesheets_end_with_an_error() {
    let doubling = "$a: x; @for $i from 1 through 99 { $a: $a $a; }";
    let stylesheets = [
        "@while true { }",
        "@for $i from 1 through 1e18 { }",
        "@mixin a { @include a; @include a; } @include a;",
        "@function f($n) { @return f($n) + f($n); } $a: f(1);",
        "$a: x; @while true { $a: $a + $a; }",
        doubling,
        &format!("$a: {}1{};", "(".repeat(5000), ")".repeat(5000)),
    ];
    for stylesheet in stylesheets {
        let token_set = load_tokens(&[("a.scss", &format!("$good: 1px; {stylesheet}"))], "a.scss");
        assert_eq!(token_set.tokens[0].name, "$good", "{stylesheet}");
        assert!(!token_set.load_errors.is_empty(), "{stylesheet}");
    }
}

#[test]
fn vanilla_extract_contract_and_themes_in_separate_files() {
    let contract = r#"import { createThemeContract } from "@vanilla-extract/css";
        export const vars = createThemeContract({ color: { link: null, late: null }, space: { 2: null } });"#;
    let themes = r##"import * as css from "@vanilla-extract/css"; import { vars as contract } from "./contract.css";
        css.createGlobalTheme(":root", contract, { color: { link: "#0a58ca", late: window.color }, space: { 2: "8px" } });
        export const darkThemeClass = css.createTheme(contract.color, { link: "#99ccff", late: contract.color.link });"##;
    assert_output(
        &[MANIFEST, ("src/contract.css.ts", contract), ("src/a.css.ts", themes)],
        "",
        expect![[r#"
        vars.color.link: #0a58ca [colors]
          theme dark: #99ccff
          references: vars.color.link
        vars.space[2]: 8px [spacing]
          references: vars.space[2]
        vars.color.late: #0a58ca [colors]
          alias: {vars.color.link}
          theme dark: #99ccff
          references: vars.color.late
        error: the token vars.color.late: its value cannot be computed"#]],
    );
}

#[test]
fn mantine_color_scheme_mixins_are_themes() {
    let css = ":root { --ink: #111111; --edge: #cccccc;
        @mixin dark-root { --ink: #eeeeee; } @mixin where-dark-root { --edge: #333333; } }
        .card { @mixin dark { --ink: red; } }";
    assert_output(
        &[("a.css", css)],
        "a.css",
        expect![[r#"
        --ink: #111111 [colors]
          theme dark: #eeeeee
          references: var(--ink)
        --edge: #cccccc [colors]
          theme dark: #333333
          references: var(--edge)"#]],
    );
}

#[test]
fn sass_function_is_evaluated_again_after_a_global_changes() {
    let scss = "$-step: 2px; $-count: 0;
        @function space($n) { @return $n * $-step; }
        @function next() { $-count: $-count + 1 !global; @return $-count; }
        :root { --a: #{space(2)}; $-step: 5px !global; --b: #{space(2)}; --c: #{next()} #{next()};
          --d: #{comparable(1em, 1rem)} #{zip(1px 2px, red blue)} #{adjust-color(#000, $lightness: 20%, $space: hsl)}; }";
    assert_output(
        &[("a.scss", scss)],
        "a.scss",
        expect![[r#"
        --a: 4px [other]
          references: var(--a)
        --b: 10px [other]
          references: var(--b)
        --c: 1 2 [other]
          references: var(--c)
        --d: false 1px red, 2px blue #333333 [shadows]
          references: var(--d)"#]],
    );
}

#[test]
fn repeated_sass_calls_stay_within_the_step_limit() {
    let scss = "@function sum($n) { $total: 0; @for $i from 1 through $n { $total: $total + $i; } @return $total; }
        :root { @for $i from 1 through 500 { $unused: sum(500); } --total: #{sum(500)}; }";
    assert_output(
        &[("a.scss", scss)],
        "a.scss",
        expect![[r#"
        --total: 125250 [other]
          references: var(--total)"#]],
    );
}

#[test]
fn component_variants_are_not_themes_for_one_related_root_token() {
    let colors = "--ui-btn-a: red; --ui-btn-b: red; --ui-btn-c: red; --ui-btn-d: red";
    let css = format!(":root {{ --ui-btn-close-size: 4px }} .btn-info {{ {colors} }} .btn-link {{ {colors} }}");
    assert_output(
        &[("a.css", &css)],
        "a.css",
        expect![[r#"
        --ui-btn-close-size: 4px [spacing]
          references: var(--ui-btn-close-size)"#]],
    );
}

#[test]
fn sass_keeps_the_written_hue_of_white() {
    let scss = "@use 'sass:color'; $-paper: hsl(221, 14%, 100%);
        :root { --tint: #{color.channel($-paper, 'hue', $space: hsl)} #{saturation($-paper)}; }";
    assert_eq!(load_tokens(&[("a.scss", scss)], "a.scss").tokens[0].resolved, "221deg 14%");
}
