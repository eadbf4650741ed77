//! Token discovery in directories and builds, and the handling of invalid tokens.

use expect_test::expect;

use super::load_tokens;
use super::token_formats::format_tokens;

const MANIFEST: (&str, &str) = ("package.json", r#"{ "name": "ui" }"#);

#[test]
fn directory_uses_dark_json_as_theme_and_ignores_tests() {
    let files = [
        MANIFEST,
        ("tokens/light.json", r##"{ "ink": { "$type": "color", "$value": "#111111" } }"##),
        ("tokens/dark.json", r##"{ "ink": { "$type": "color", "$value": "#eeeeee" } }"##),
        ("tests/a.css", ":root { --fake: 1px }"),
    ];
    expect![[r#"
        ink: #111111 [colors]
          theme dark: #eeeeee"#]]
    .assert_eq(&format_tokens(&load_tokens(&files, "")));
}

#[test]
fn unnamed_package_ignores_sibling_directories() {
    let files = [
        MANIFEST,
        ("ui/package.json", "{}"),
        ("ui/tokens.css", ":root { --own: 1px }"),
        ("other/tokens.css", ":root { --other: 2px }"),
    ];
    expect![[r#"
        --own: 1px [other]
          references: var(--own)"#]]
    .assert_eq(&format_tokens(&load_tokens(&files, "ui")));
}

#[test]
fn built_stylesheet_with_utility_classes() {
    let stylesheet = r"
        @layer theme { :root, :host { --text-sm: .875rem; --text-muted: #667; --breakpoint-md: 48rem } }
        :root { --color-ink: 12 20 33; --color-paper: 98% 97% 95%; --loop-a: var(--loop-b); --loop-b: var(--loop-a) }
        @media (prefers-color-scheme: dark) { :root { --text-muted: #aab } }
        *, ::before { --tw-ring-color: #00f }
        .\[--edge\:red\] { --edge: red }";
    let index = r#"{ "v": 5, "entries": { "box--basic":
        { "id": "box--basic", "type": "story", "title": "Box", "name": "Basic", "importPath": "./Box.ts" } } }"#;
    let files = [
        ("index.json", index),
        ("iframe.html", r#"<link rel="stylesheet" href="a.css"><script type="module" src="iframe.js"></script>"#),
        ("iframe.js", r#"const importers = { "./Box.ts": () => import("./Box.js") }"#),
        ("Box.js", "export default { title: 'Box' }; export const Basic = {};"),
        ("a.css", stylesheet),
    ];
    expect![[r#"
        --text-sm: .875rem [typography]
          references: var(--text-sm)
        --text-muted: #667 [colors]
          theme dark: #aab
          references: var(--text-muted)
        --breakpoint-md: 48rem [breakpoints]
          references: var(--breakpoint-md)
        --color-ink: 12 20 33 [colors]
          references: rgb(var(--color-ink))
        --color-paper: 98% 97% 95% [colors]
          references: rgb(var(--color-paper))
        --loop-a: var(--loop-b) [other]
          references: var(--loop-a)
        --loop-b: var(--loop-a) [other]
          references: var(--loop-b)"#]]
    .assert_eq(&format_tokens(&load_tokens(&files, "")));
}

/// Asserts that the file's only resolved token is `good`, and that each of `invalid_names` has a load error.
#[track_caller]
fn assert_invalid_tokens(path: &str, content: &str, invalid_names: &[&str]) {
    let token_set = load_tokens(&[(path, content)], path);
    // An unresolved CSS variable stays listed, because a page may define its dependency at run time.
    let resolved_tokens: Vec<_> = token_set.tokens.iter().filter(|token| !token.value.starts_with("var(")).collect();
    let [token] = resolved_tokens[..] else { panic!("expected one resolved token: {resolved_tokens:?}") };
    assert!(token.name.ends_with("good"), "{}", token.name);
    assert_eq!(token.value, "#111111");
    let mut reported_names: Vec<_> = token_set.load_errors.iter().filter_map(|error| error.get_token_name()).collect();
    reported_names.sort_unstable();
    assert_eq!(reported_names, invalid_names);
}

/// Like `assert_invalid_tokens`, for a JSON file that contains the token `good` and `members`.
#[track_caller]
fn assert_invalid_json_tokens(members: &str, invalid_names: &[&str]) {
    let content = format!(r##"{{ "good": {{ "$value": "#111111" }}, {members} }}"##);
    assert_invalid_tokens("a.json", &content, invalid_names);
}

#[test]
fn alias_cycle_is_invalid() {
    assert_invalid_json_tokens(r#""ping": { "$value": "{pong}" }, "pong": { "$value": "{ping}" }"#, &["ping", "pong"]);
}

#[test]
fn missing_alias_is_invalid() {
    assert_invalid_json_tokens(r#""orphan": { "$value": "{nowhere}" }"#, &["orphan"]);
}

#[test]
fn self_referencing_json_pointer_is_invalid() {
    assert_invalid_json_tokens(r##""loop": { "$ref": "#/loop/$value" }"##, &["loop"]);
}

#[test]
fn color_with_two_components_is_invalid() {
    let members = r#""short": { "$type": "color", "$value": { "colorSpace": "srgb", "components": [1, 0] } }"#;
    assert_invalid_json_tokens(members, &["short"]);
}

#[test]
fn division_by_zero_is_invalid() {
    assert_invalid_json_tokens(r#""endless": { "$type": "spacing", "$value": "4 / 0" }"#, &["endless"]);
}

#[test]
fn css_variable_cycle_is_invalid() {
    let stylesheet = ":root { --good: #111111; --ping: var(--pong); --pong: var(--ping); }";
    assert_invalid_tokens("a.css", stylesheet, &["--ping", "--pong"]);
}

#[test]
fn missing_css_variable_is_invalid() {
    assert_invalid_tokens("a.css", ":root { --good: #111111; --orphan: var(--nowhere); }", &["--orphan"]);
}

#[test]
fn runtime_value_is_invalid() {
    let module = "export const theme = { good: '#111111', late: window.brand() };";
    assert_invalid_tokens("theme.js", module, &["theme.late"]);
}

#[test]
fn alias_that_is_unresolved_in_one_theme_has_no_value_for_that_theme() {
    let content = r##"{
        "ink": { "$value": "#111111", "$extensions": { "mode": { "dark": "{nowhere}" } } },
        "good": { "$value": "#111111" } }"##;
    let token_set = load_tokens(&[("a.json", content)], "a.json");
    assert!(token_set.tokens.iter().all(|token| !token.themes.contains_key("dark")), "{:?}", token_set.tokens);
    assert!(
        token_set.load_errors.iter().any(|error| error.get_token_name() == Some("ink")),
        "{:?}",
        token_set.load_errors
    );
}
