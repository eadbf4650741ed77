//! Which files define tokens, and the themes that their names imply.

use expect_test::expect;

use crate::tests::load_tokens;
use crate::tests::token_formats::assert_loaded;

#[test]
fn tokens_extension_is_discovered() {
    let files = [
        ("package.json", r#"{"name": "@acme/ui"}"#),
        ("src/base.css", ":root { --radius-card: 6px; }"),
        ("src/brand.tokens", r##"{"color": {"link": {"$type": "color", "$value": "#0a58ca"}}}"##),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        --radius-card: 6px [radius]
          references: var(--radius-card)
        color.link: #0a58ca [colors]"#]],
    );
}

#[test]
fn brand_directories_are_themes() {
    let files = [
        ("tokens/brands/north/color.json", r##"{"color": {"primary": {"value": "#113355"}}}"##),
        ("tokens/brands/south/color.json", r##"{"color": {"primary": {"value": "#bb5500"}}}"##),
    ];
    assert_loaded(
        &files,
        "tokens",
        expect![[r#"
        color.primary: #113355 [colors]
          theme south: #bb5500
        error: the default theme of brands/: none is named as the default, so north is used. Other themes: south"#]],
    );
}

#[test]
fn json5_is_read() {
    let files = [(
        "tokens.json5",
        "{
              color: { link: { $type: 'color', $value: '#0a58ca' } },
            }",
    )];
    assert_loaded(&files, "tokens.json5", expect!["color.link: #0a58ca [colors]"]);
}

#[test]
fn files_that_are_not_alternatives_conflict() {
    let files = [
        ("tokens/base.json", r#"{"gap": {"value": "1px"}, "same": {"value": "0"}}"#),
        ("tokens/adjusted.json", r#"{"gap": {"value": "2px"}, "same": {"value": "0"}}"#),
    ];
    assert_loaded(
        &files,
        "tokens",
        expect![[r#"
        gap: 2px [spacing]
        same: 0 [other]
        error: some tokens of base.json: adjusted.json defines gap with other values, which are the ones listed"#]],
    );
}

#[test]
fn brand_and_color_scheme_combine() {
    let files = [
        ("tokens/brands/default/light.json", r##"{"ink": {"value": "#111111"}}"##),
        ("tokens/brands/default/dark.json", r##"{"ink": {"value": "#eeeeee"}}"##),
        ("tokens/brands/south/light.json", r##"{"ink": {"value": "#220000"}}"##),
        ("tokens/brands/south/dark.json", r##"{"ink": {"value": "#ffdddd"}}"##),
    ];
    assert_loaded(
        &files,
        "tokens",
        expect![[r#"
        ink: #111111 [colors]
          theme dark: #eeeeee
          theme south: #220000
          theme dark south: #ffdddd"#]],
    );
}

#[test]
fn yaml_is_discovered() {
    let files = [
        ("package.json", "{}"),
        (
            "tokens/color.yaml",
            "ink:
  $value: '#111111'
link:
  $value: '{ink}'",
        ),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        ink: #111111 [colors]
        link: #111111 [colors]
          alias: {ink}"#]],
    );
}

#[test]
fn deployment_yaml_is_not_a_token_file() {
    let files = [
        ("package.json", "{}"),
        ("tokens.css", ":root { --gap: 1px }"),
        ("deploy/token.yaml", "apiVersion: v1\nkey:\n  value: {{ .Values.key }}"),
        ("tokens.yaml", "registry: abc123"),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        --gap: 1px [spacing]
          references: var(--gap)"#]],
    );
}

#[test]
fn overrides_apply_to_the_themes_that_extend_them() {
    let files = [
        ("tokens/light.json", r##"{ "ink": { "$value": "#000000" } }"##),
        ("tokens/dark.json", r##"{ "ink": { "$value": "#ffffff" } }"##),
        (
            "tokens/veil.json",
            r#"{ "veil": { "$value": "{ink}", "alpha": 0.1,
              "$extensions": { "com.acme.overrides": { "dark": { "alpha": 0.2 }, "dark-dimmed": { "alpha": 0.3 } } } } }"#,
        ),
    ];
    assert_loaded(
        &files,
        "tokens",
        expect![[r#"
        veil: rgba(0, 0, 0, 0.1) [colors]
          alias: {ink} with alpha 0.1
          theme dark: rgba(255, 255, 255, 0.2)
          theme dark-dimmed: rgba(255, 255, 255, 0.3)
        ink: #000000 [colors]
          theme dark: #ffffff
          theme dark-dimmed: #ffffff"#]],
    );
}

#[test]
fn dark_file_without_a_sibling_is_the_default() {
    let tokens = r##"{"ink": {"$type": "color", "$value": "#eeeeee"}}"##;
    let token_set = load_tokens(&[("dark.json", tokens)], "dark.json");
    let ink = &token_set.tokens[0];
    assert_eq!((ink.resolved.as_str(), ink.only_in_themes, ink.themes.len()), ("#eeeeee", false, 0));
}
