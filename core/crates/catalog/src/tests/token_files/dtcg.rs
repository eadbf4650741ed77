//! The DTCG format and its resolver, and Style Dictionary.

use expect_test::expect;

use crate::tests::load_tokens;
use crate::tests::token_formats::assert_loaded;

#[test]
fn extends_is_transitive() {
    let files = [(
        "tokens.json",
        r##"{
              "base": {"border": {"$type": "color", "$value": "#cccccc"}},
              "field": {"$extends": "{base}", "text": {"$type": "color", "$value": "#111111"}},
              "search": {"$extends": "{field}"}}"##,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        base.border: #cccccc [colors]
        field.border: #cccccc [colors]
        field.text: #111111 [colors]
        search.border: #cccccc [colors]
        search.text: #111111 [colors]"#]],
    );
}

#[test]
fn set_after_a_modifier_overrides_every_context() {
    let files = [(
        "app.resolver.json",
        r##"{
              "version": "2025.10",
              "sets": {"overrides": {"sources": [{"link": {"$type": "color", "$value": "#0a58ca"}}]}},
              "modifiers": {
                "theme": {
                  "default": "light",
                  "contexts": {
                    "light": [{"link": {"$type": "color", "$value": "#111111"}}],
                    "dark": [{"link": {"$type": "color", "$value": "#eeeeee"}}]}}},
              "resolutionOrder": [{"$ref": "#/modifiers/theme"}, {"$ref": "#/sets/overrides"}]}"##,
    )];
    assert_loaded(&files, "app.resolver.json", expect!["link: #0a58ca [colors]"]);
}

#[test]
fn group_may_be_named_value() {
    let files = [(
        "tokens.json",
        r##"{
              "chart": {
                "label": {"$type": "color", "$value": "#111111"},
                "value": {"positive": {"$type": "color", "$value": "#008844"}}},
              "link": {"$type": "color", "$value": "#0a58ca"}}"##,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        chart.label: #111111 [colors]
        chart.value.positive: #008844 [colors]
        link: #0a58ca [colors]"#]],
    );
}

#[test]
fn alpha_property_applies() {
    let files = [(
        "tokens.json",
        r##"{
              "color": {
                "scrim": {"$type": "color", "$value": "#3366cc", "alpha": 0.4},
                "link": {"$type": "color", "$value": "#0a58ca"}}}"##,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        color.scrim: rgba(51, 102, 204, 0.4) [colors]
        color.link: #0a58ca [colors]"#]],
    );
}

#[test]
fn color_components_and_alpha_may_be_aliases() {
    let files = [(
        "tokens.json",
        r##"{
              "opacity": {"veil": {"$type": "number", "$value": 0.25}},
              "color": {
                "$type": "color",
                "ink": {"$value": "#224466"},
                "veil": {"$value": {"components": "{color.ink}", "alpha": "{opacity.veil}"}}}}"##,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        opacity.veil: 0.25 [other]
        color.ink: #224466 [colors]
        color.veil: rgba(34, 68, 102, 0.25) [colors]"#]],
    );
}

#[test]
fn deprecated_comment_is_kept() {
    let files = [(
        "tokens.json",
        r##"{
              "color": {
                "accent": {
                  "value": "#aa2200",
                  "deprecated": true,
                  "deprecated_comment": "Use color.highlight."},
                "highlight": {"value": "#cc4400"}}}"##,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        color.accent: #aa2200 [colors]
          deprecated: "Use color.highlight."
        color.highlight: #cc4400 [colors]"#]],
    );
}

#[test]
fn group_reference_keeps_its_siblings() {
    let files = [
        ("base.json", r##"{"color": {"text": {"$type": "color", "$value": "#1b1b1f"}}}"##),
        (
            "tokens.json",
            r##"{
              "color": {"$ref": "./base.json#/color", "link": {"$type": "color", "$value": "#0a58ca"}}}"##,
        ),
    ];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        color.text: #1b1b1f [colors]
        color.link: #0a58ca [colors]"#]],
    );
}

#[test]
fn typography_keeps_every_part() {
    let files = [(
        "tokens.json",
        r#"{
              "text": {
                "quote": {
                  "$type": "typography",
                  "$value": {
                    "fontFamily": "Georgia",
                    "fontSize": {"value": 18, "unit": "px"},
                    "fontWeight": 400,
                    "lineHeight": 1.5,
                    "letterSpacing": {"value": 0.75, "unit": "px"},
                    "fontStyle": "italic"}}}}"#,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect!["text.quote: italic 400 18px/1.5 Georgia; letter-spacing: 0.75px [typography]"],
    );
}

#[test]
fn number_is_categorized_by_name() {
    let files = [("tokens.json", r#"{"spacing-md": {"$type": "number", "$value": 20}}"#)];
    assert_loaded(&files, "tokens.json", expect!["spacing-md: 20 [spacing]"]);
}

#[test]
fn border_keeps_a_dash_array() {
    let files = [(
        "tokens.json",
        r##"{
              "color": {"link": {"$type": "color", "$value": "#0a58ca"}},
              "stroke": {
                "broken": {
                  "$type": "strokeStyle",
                  "$value": {
                    "dashArray": [{"value": 4, "unit": "px"}, {"value": 2, "unit": "px"}],
                    "lineCap": "round"}}},
              "border": {
                "focus": {
                  "$type": "border",
                  "$value": {
                    "color": "#445566",
                    "width": {"value": 3, "unit": "px"},
                    "style": "{stroke.broken}"}}}}"##,
    )];
    assert_loaded(
        &files,
        "tokens.json",
        expect![[r#"
        color.link: #0a58ca [colors]
        stroke.broken: dashed; stroke-dasharray: 4px 2px; stroke-linecap: round [other]
        border.focus: 3px dashed #445566; stroke-dasharray: 4px 2px; stroke-linecap: round [other]
          alias: 3px {stroke.broken} #445566"#]],
    );
}

#[test]
fn invalid_extends_names_its_cause() {
    let files = [(
        "a.json",
        r#"{
              "a": {"$extends": "{b}", "own": {"$value": "1px"}},
              "b": {"$extends": "{a}"},
              "c": {"$extends": "{gone}"},
              "d": {"$extends": "{a.own}"}}"#,
    )];
    assert_loaded(
        &files,
        "a.json",
        expect![[r#"
        a.own: 1px [other]
        b.own: 1px [other]
        error: the token a: in a.json, it refers to {b}, which is circular
        error: the token b: in a.json, it refers to {a}, which is circular
        error: the token c: in a.json, it refers to {gone}, which is not defined
        error: the token d: in a.json, it refers to {a.own}, which is a token, not a group"#]],
    );
}

#[test]
fn extends_inherits_type_and_deprecation_and_replaces_whole_tokens() {
    let files = [(
        "a.json",
        r#"{
              "old": {
                "$type": "fontWeight",
                "$deprecated": "Use new.",
                "a": {"$value": "bold", "$description": "A"},
                "b": {"$value": "thin", "$deprecated": false}},
              "new": {"$extends": "{old}", "a": {"$value": "black"}}}"#,
    )];
    assert_loaded(
        &files,
        "a.json",
        expect![[r#"
        old.a: 700 [typography]
          description: A
          deprecated: "Use new."
        old.b: 100 [typography]
        new.a: 900 [typography]
          deprecated: "Use new."
        new.b: 100 [typography]"#]],
    );
}

#[test]
fn pointers_reach_parts_definitions_and_other_files() {
    let files = [
        (
            "a.json",
            r##"{
              "$defs": {"gap": {"value": 4, "unit": "px"}},
              "a/b": {"$type": "color", "$value": {"colorSpace": "srgb", "components": [1, 0, 0.2]}},
              "red": {"$type": "number", "$value": {"$ref": "#/a~1b/$value/components/0"}},
              "gap": {"$value": {"$ref": "#/$defs/gap"}},
              "far": {"$ref": "b.json#/ink/$value"},
              "remote": {"$ref": "https://example.com/a.json"}}"##,
        ),
        ("b.json", r##"{"ink": {"$value": "#111111"}}"##),
    ];
    assert_loaded(
        &files,
        "a.json",
        expect![[r#"
        a/b: #ff0033 [colors]
        red: 1 [other]
          alias: {a/b.components.0}
        gap: 4px [spacing]
        far: #111111 [colors]
        error: the token remote: in a.json, it refers to https://example.com/a.json, which is a URL, and is not fetched"#]],
    );
}

#[test]
fn resolver_reports_invalid_sources_and_keeps_the_rest() {
    let files = [(
        "a.resolver.json",
        r##"{
              "sets": {"loop": {"sources": [{"$ref": "#/sets/loop"}]}},
              "resolutionOrder": [
                {"$ref": "#/sets/loop"},
                {"$ref": "#/sets/gone"},
                {
                  "name": "debug",
                  "default": "no",
                  "contexts": {"false": [{"gap": {"$value": "1px"}}], "true": [{"gap": {"$value": "2px"}}]}}]}"##,
    )];
    assert_loaded(
        &files,
        "a.resolver.json",
        expect![[r#"
        gap: 1px [spacing]
          theme debug=true: 2px
        error: some tokens in a.resolver.json: the $ref #/sets/loop is circular
        error: some tokens in a.resolver.json: the $ref #/sets/gone has no target
        error: some tokens in a.resolver.json: the default "no" of debug is not one of its contexts"#]],
    );
}

#[test]
fn dimension_without_a_unit_is_reported() {
    let files = [("a.json", r#"{"gap": {"value": "0.75", "type": "dimension"}}"#)];
    assert_loaded(
        &files,
        "a.json",
        expect![[r#"
        gap: 0.75 [spacing]
        error: the unit of some dimensions in a.json: they have no unit, and the build's transforms select one, such as px or rem"#]],
    );
}

#[test]
fn exponential_expansion_stops_at_a_limit() {
    let levels = [
        (r#"{ "$value": "{kN} {kN}" }"#, "expand to more than"),
        (r#"{ "a": { "$extends": "{kN}" }, "b": { "$extends": "{kN}" } }"#, "token files may have"),
    ];
    for (level, expected) in levels {
        let members = (1..60).map(|index| format!(r#", "k{index}": {}"#, level.replace('N', &(index - 1).to_string())));
        let first = if level.contains("$extends") { "{}" } else { r#"{ "$value": "1px" }"# };
        let content = format!(r#"{{ "gap": {{ "$value": "1px" }}, "k0": {first}{} }}"#, members.collect::<String>());
        let load_errors = &load_tokens(&[("a.json", &content)], "a.json").load_errors;
        assert!(load_errors.iter().any(|load_error| load_error.cause.contains(expected)), "{expected}");
    }
}

#[test]
fn empty_string_and_css_property_names_are_kept() {
    let tokens = r#"{"suffix": {"$type": "string", "$value": ""}, "body": {"$type": "typography", "$value":
        {"font-family": "Inter", "font-size": "1rem", "font-style": "italic", "WebkitFontSmoothing": "none"}}}"#;
    assert_loaded(
        &[("tokens.json", tokens)],
        "tokens.json",
        expect![[r#"
        suffix: "" [other]
        body: italic 1rem Inter; -webkit-font-smoothing: none [typography]"#]],
    );
}

#[test]
fn resolver_reports_properties_that_dtcg_tools_ignore() {
    let resolver = r##"{"resolutionOrder": [{"sources": [{"veil": {"$value": "#000000", "alpha": 0.5}}]}]}"##;
    assert_loaded(
        &[("a.resolver.json", resolver)],
        "a.resolver.json",
        expect![[r#"
        veil: rgba(0, 0, 0, 0.5) [colors]
        error: some tokens in a.resolver.json: their `alpha` or `overrides` is applied, which DTCG does not define and its tools ignore"#]],
    );
}
