//! Tokens Studio: sets, themes, arithmetic and modifiers.

use expect_test::expect;

use crate::tests::token_formats::assert_loaded;

#[test]
fn font_weight_name_is_a_number() {
    let files = [("tokens.json", r#"{"weight": {"strong": {"$type": "fontWeight", "$value": "semi-bold"}}}"#)];
    assert_loaded(&files, "tokens.json", expect!["weight.strong: 600 [typography]"]);
}

#[test]
fn studio_directory_has_themes() {
    let files = [
        ("package.json", r#"{"name": "@acme/tokens"}"#),
        ("tokens/$metadata.json", r#"{"tokenSetOrder": ["day", "night"]}"#),
        (
            "tokens/$themes.json",
            r#"[
              {"id": "1", "name": "Day", "selectedTokenSets": {"day": "enabled"}},
              {"id": "2", "name": "Night", "selectedTokenSets": {"night": "enabled"}}]"#,
        ),
        ("tokens/day.json", r##"{"color": {"surface": {"$type": "color", "$value": "#fafafa"}}}"##),
        ("tokens/night.json", r##"{"color": {"surface": {"$type": "color", "$value": "#111111"}}}"##),
    ];
    assert_loaded(
        &files,
        "",
        expect![[r#"
        color.surface: #fafafa [colors]
          theme night: #111111"#]],
    );
}

#[test]
fn studio_rgba_takes_an_alias() {
    let files = [(
        "tokens.json",
        r##"{
              "core": {
                "color": {
                  "brand": {"$type": "color", "$value": "#0a58ca"},
                  "overlay": {"$type": "color", "$value": "rgba({color.brand}, 0.5)"}}},
              "$metadata": {"tokenSetOrder": ["core"]}}"##,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        color.brand: #0a58ca [colors]
        color.overlay: rgba(10, 88, 202, 0.5) [colors]
          alias: rgba({color.brand}, 0.5)"#]],
    );
}

#[test]
fn studio_round_to_is_evaluated() {
    let files = [(
        "tokens.json",
        r#"{
              "core": {
                "size": {
                  "base": {"$type": "fontSizes", "$value": "16"},
                  "heading": {"$type": "fontSizes", "$value": "roundTo({size.base} * 1.3, 0)"}}},
              "$metadata": {"tokenSetOrder": ["core"]}}"#,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        size.base: 16px [typography]
        size.heading: 21px [typography]
          alias: roundTo({size.base} * 1.3, 0)"#]],
    );
}

#[test]
fn studio_set_order_overrides_key_order() {
    let files = [(
        "tokens.json",
        r##"{
              "brand": {"color": {"link": {"$type": "color", "$value": "#0a58ca"}}},
              "core": {"color": {"link": {"$type": "color", "$value": "#999999"}}},
              "$themes": [],
              "$metadata": {"tokenSetOrder": ["core", "brand"]}}"##,
    )];
    assert_loaded(&files, "tokens.json", expect!["color.link: #0a58ca [colors]"]);
}

#[test]
fn studio_darken_modifier_applies() {
    let files = [(
        "tokens.json",
        r##"{
              "color": {
                "base": {"type": "color", "value": "#3366cc"},
                "hover": {
                  "type": "color",
                  "value": "{color.base}",
                  "$extensions": {
                    "studio.tokens": {"modify": {"type": "darken", "value": "0.2", "space": "srgb"}}}}}}"##,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        color.base: #3366cc [colors]
        color.hover: #2952a3 [colors]
          alias: {color.base} with darken 0.2"#]],
    );
}

#[test]
fn studio_modifier_may_be_an_alias() {
    let files = [(
        "tokens.json",
        r##"{
              "fade": {"value": {"type": "alpha", "value": "0.5", "space": "srgb"}},
              "color": {
                "link": {"type": "color", "value": "#0a58ca"},
                "veil": {
                  "type": "color",
                  "value": "#224466",
                  "$extensions": {"studio.tokens": {"modify": "{fade}"}}}}}"##,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        fade: type: alpha; value: 0.5; space: srgb [other]
        color.link: #0a58ca [colors]
        color.veil: rgba(34, 68, 102, 0.5) [colors]"#]],
    );
}

#[test]
fn studio_sets_are_recognized_without_metadata() {
    let files = [(
        "a.json",
        r##"{
              "Primitives": {"gray": {"value": "#888888"}},
              "Semantic/Dark": {"ink": {"value": "#eeeeee"}},
              "Semantic/Light": {"ink": {"value": "{gray}"}}}"##,
    )];
    assert_loaded(
        &files,
        "a.json",
        expect![[r#"
        gray: #888888 [colors, palette]
        ink: #888888 [colors]
          alias: {gray}
          theme dark: #eeeeee"#]],
    );
}

#[test]
fn arithmetic_has_lists_negation_and_mixed_units() {
    let files = [(
        "a.json",
        r#"{
              "unit": {"value": "-4", "type": "spacing"},
              "negated": {"value": "-{unit}", "type": "spacing"},
              "pair": {"value": "2 * 2 -1", "type": "spacing"},
              "mixed": {"value": "1rem + {unit}", "type": "spacing"},
              "power": {"value": "2^3 - min(1, 2)", "type": "spacing"},
              "css": {"value": "calc(2 * {unit})", "type": "spacing"}}"#,
    )];
    assert_loaded(
        &files,
        "a.json",
        expect![[r#"
        unit: -4px [spacing]
        negated: 4px [spacing]
          alias: -{unit}
        pair: 4px -1px [spacing]
        mixed: calc(1rem + -4px) [spacing]
          alias: 1rem + {unit}
        power: 7px [spacing]
        css: calc(2 * -4px) [spacing]
          alias: calc(2 * {unit})"#]],
    );
}

#[test]
fn font_weight_with_a_style_is_two_tokens() {
    let tokens = r#"{"strong": {"type": "fontWeights", "value": "Bold Italic"},
        "slant": {"type": "text", "value": "{strong.style}"},
        "title": {"type": "typography", "value": {"fontWeight": "{strong}", "fontSize": "16", "fontFamily": "Inter"}}}"#;
    assert_loaded(
        &[("tokens.json", tokens)],
        "tokens.json",
        expect![[r#"
        strong.weight: 700 [typography]
        strong.style: italic [typography]
        slant: italic [other]
          alias: {strong.style}
        title: italic 700 16px Inter [typography]
          alias: {strong} 16px Inter"#]],
    );
}
