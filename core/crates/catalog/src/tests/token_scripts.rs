//! Panda configurations, the objects of token packages, and private variables.

use expect_test::expect;

use super::token_formats::assert_loaded;

#[test]
fn panda_extend_overrides_a_preset() {
    let files = [
        ("package.json", r#"{"name": "@acme/ui", "devDependencies": {"@pandacss/dev": "^1.0.0"}}"#),
        (
            "panda.config.ts",
            "import { defineConfig } from '@pandacss/dev';
            import { preset } from './src/preset';
            export default defineConfig({ presets: [preset], theme: { extend: { tokens: { colors: { brand: {
              value: '#0a58ca' } } } } } });",
        ),
        (
            "src/preset.ts",
            "import { definePreset } from '@pandacss/dev';
            export const preset = definePreset({ name: 'base', theme: { tokens: { colors: { brand: { value:
              '#999999' } } } } });",
        ),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        colors.brand: #0a58ca [colors]
          references: brand"#]],
    );
}

#[test]
fn panda_alias_of_a_missing_preset_stays_listed() {
    let files = [
        ("package.json", r#"{"name": "@acme/ui", "devDependencies": {"@pandacss/dev": "^1.0.0"}}"#),
        (
            "panda.config.ts",
            "import { defineConfig } from '@pandacss/dev';
            export default defineConfig({ theme: { extend: { tokens: { colors: { brand: { value: '#0a58ca' } }
              }, semanticTokens: { radii: { control: { value: '{radii.xs}' } } } } } });",
        ),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        colors.brand: #0a58ca [colors]
          references: brand
        radii.control: {radii.xs} [radius]
          references: control
        error: some tokens of panda.config.ts: its preset @pandacss/preset-panda is not installed, or cannot be evaluated
        error: the token radii.control: in panda.config.ts, it refers to {radii.xs}, which was not found"#]],
    );
}

#[test]
fn panda_theme_may_be_imported() {
    let files = [
        ("package.json", r#"{"name": "@acme/ui", "devDependencies": {"@pandacss/dev": "^1.0.0"}}"#),
        (
            "panda.config.ts",
            "import { defineConfig } from '@pandacss/dev';
            import { theme } from './src/design';
            export default defineConfig({ theme });",
        ),
        ("src/design.ts", "export const theme = { extend: { tokens: { colors: { brand: { value: '#0a58ca' } } } } };"),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        colors.brand: #0a58ca [colors]
          references: brand
        error: some tokens of panda.config.ts: its preset @pandacss/preset-panda is not installed, or cannot be evaluated"#]],
    );
}

#[test]
fn panda_tokens_replace_those_of_a_preset() {
    let files = [
        ("package.json", r#"{"name": "@acme/ui", "devDependencies": {"@pandacss/dev": "^1.0.0"}}"#),
        (
            "panda.config.ts",
            "import { defineConfig } from '@pandacss/dev';
            import { preset } from './src/preset';
            export default defineConfig({ presets: [preset], theme: { tokens: { colors: { brand: { value:
              '#0a58ca' } } } } });",
        ),
        (
            "src/preset.ts",
            "import { definePreset } from '@pandacss/dev';
            export const preset = definePreset({ name: 'base', theme: { tokens: { colors: { legacy: { value:
              '#999999' } } } } });",
        ),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        colors.brand: #0a58ca [colors]
          references: brand"#]],
    );
}

#[test]
fn panda_themes_override_tokens() {
    let files = [
        ("package.json", r#"{"name": "@acme/ui", "devDependencies": {"@pandacss/dev": "^1.0.0"}}"#),
        (
            "panda.config.ts",
            "import { defineConfig } from '@pandacss/dev';
            export default defineConfig({ theme: { extend: { tokens: { colors: { brand: { value: '#0a58ca' } } }
              } }, themes: { sunset: { tokens: { colors: { brand: { value: '#ee6611' } } } } }, staticCss: {
              themes: ['sunset'] } });",
        ),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        colors.brand: #0a58ca [colors]
          theme sunset: #ee6611
          references: brand
        error: some tokens of panda.config.ts: its preset @pandacss/preset-panda is not installed, or cannot be evaluated"#]],
    );
}

#[test]
fn panda_theme_combines_with_a_condition() {
    let files = [(
        "panda.config.ts",
        r##"export default { presets: [],
            theme: { semanticTokens: { colors: {
              ink: { value: { _dark: "#eee", base: "#111" } }, link: { value: "#00f" } } } },
            themes: { sunset: { semanticTokens: { colors: { link: { value: { base: "#f60", _dark: "{colors.ink}" } } } } } } };"##,
    )];
    assert_loaded(
        &files,
        "panda.config.ts",
        expect![[r#"
        colors.ink: #111 [colors]
          theme dark: #eee
          theme sunset dark: #eee
          references: ink
        colors.link: #00f [colors]
          theme sunset dark: #eee
          theme sunset: #f60
          references: link"#]],
    );
}

#[test]
fn unbuilt_token_package_provides_variables_and_themes() {
    let files = [
        ("package.json", r#"{"workspaces": ["ui", "tokens"]}"#),
        ("ui/package.json", r#"{"name": "ui", "dependencies": {"@acme/tokens": "*"}}"#),
        (
            "ui/src/Card.module.css",
            ":root { --card-width: 20px }
            .card { width: var(--card-width); color: var(--a-color-text); margin: var(--a-space-card) }",
        ),
        ("tokens/package.json", r#"{"name": "@acme/tokens", "main": "dist/index.js"}"#),
        (
            "tokens/src/index.ts",
            r##"import deepmerge from "deepmerge";
            const createVar = (name) => `var(--a-${name})`;
            export const base = {
              color: { "color-text": { value: "#111111", description: "Body text" } },
              space: { "space-100": { value: "4px" }, "space-card": { value: createVar("space-100") } } };
            export const themes = { light: base, dark: deepmerge(base, { color: { "color-text": { value:
              "#eeeeee" } } }) };"##,
        ),
    ];
    assert_loaded(
        &files,
        "ui",
        expect![[r#"
        --a-color-text: #111111 [colors]
          theme dark: #eeeeee
          description: Body text
          references: var(--a-color-text)
        --a-space-100: 4px [spacing]
          references: var(--a-space-100)
        --a-space-card: 4px [spacing]
          alias: var(--a-space-100)
          references: var(--a-space-card)"#]],
    );
}

#[test]
fn component_variables_are_tokens_only_if_shared() {
    let files = [
        ("package.json", "{}"),
        ("components/Tabs.css", ":root { --tabs-gap: 1px } .tabs { gap: var(--tabs-gap) }"),
        ("components/Root.css", ":root { --ink: #111111 } body { margin: 0 }"),
        ("components/Text.css", ".text { color: var(--ink) }"),
        ("components/sizes.css", ":root { --size: 2px }"),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        --ink: #111111 [colors]
          references: var(--ink)
        --size: 2px [spacing]
          references: var(--size)"#]],
    );
}

#[test]
fn exported_scales_with_the_same_keys_are_distinct() {
    let files = [(
        "tokens.js",
        r#"export const spacing = { sm: { value: "4px" } };
            export const radii = { sm: { value: "2px" } };"#,
    )];
    assert_loaded(
        &files,
        "tokens.js",
        expect![[r#"
        spacing.sm: 4px [spacing]
        radii.sm: 2px [radius]"#]],
    );
}

#[test]
fn scripts_in_a_tokens_directory_alias_each_other() {
    let files = [
        ("package.json", "{}"),
        ("tokens/color/base.js", r##"module.exports = { color: { red: { value: "#ff0000" } } };"##),
        ("tokens/color/text.js", r#"export default { color: { danger: { value: "{color.red}" } } };"#),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        color.red: #ff0000 [colors, palette]
        color.danger: #ff0000 [colors]
          alias: {color.red}"#]],
    );
}

#[test]
fn script_uses_regular_expressions_and_installed_packages() {
    let script = r#"import { BASE } from "units";
        const NUMBER = new RegExp(String.raw`\d+(?:\.\d+)?`);
        const toRem = (text) => text.replace(new RegExp(`${NUMBER.source}px`, "g"), (px) => `${parseFloat(px) / BASE}rem`);
        export const space = { inset: { value: toRem("8px 24px") } };"#;
    let files = [
        ("package.json", "{}"),
        ("tokens.ts", script),
        ("node_modules/units/package.json", r#"{"exports": {".": {"types": "./a.d.ts", "require": "./a.cjs"}}}"#),
        ("node_modules/units/a.d.ts", "export const BASE: number;"),
        ("node_modules/units/a.cjs", "exports.BASE = 16;"),
    ];
    assert_loaded(&files, "tokens.ts", expect!["inset: 0.5rem 1.5rem [spacing]"]);
}
