//! Exports of Figma's variables.

use expect_test::expect;

use crate::tests::token_formats::assert_loaded;

#[test]
fn figma_variables_have_modes_aliases_and_scopes() {
    let files = [(
        "a.json",
        r#"{
              "meta": {
                "variableCollections": {
                  "c": {
                    "id": "c",
                    "name": "Core",
                    "defaultModeId": "2",
                    "modes": [{"modeId": "1", "name": "Night"}, {"modeId": "2", "name": "Day"}]}},
                "variables": {
                  "a": {
                    "id": "a",
                    "name": "gray/900",
                    "variableCollectionId": "c",
                    "resolvedType": "COLOR",
                    "valuesByMode": {
                      "1": {"r": 1, "g": 1, "b": 1, "a": 0.5},
                      "2": {"r": 0, "g": 0, "b": 0, "a": 1}}},
                  "b": {
                    "id": "b",
                    "name": "text",
                    "variableCollectionId": "c",
                    "resolvedType": "COLOR",
                    "valuesByMode": {
                      "1": {"type": "VARIABLE_ALIAS", "id": "a"},
                      "2": {"type": "VARIABLE_ALIAS", "id": "a"}}},
                  "d": {
                    "id": "d",
                    "name": "card",
                    "variableCollectionId": "c",
                    "resolvedType": "FLOAT",
                    "valuesByMode": {"1": 8, "2": 8},
                    "scopes": ["CORNER_RADIUS"]}}}}"#,
    )];
    assert_loaded(
        &files,
        "a.json",
        expect![[r#"
        gray.900: #000000 [colors, palette]
          theme night: rgba(255, 255, 255, 0.5)
        text: #000000 [colors]
          alias: {gray.900}
          theme night: rgba(255, 255, 255, 0.5)
        card: 8 [radius]"#]],
    );
}

#[test]
fn figma_mode_files_keep_aliases_between_collections() {
    let files = [
        (
            "tokens/figma/1.tokens.json",
            r##"{"base": {"ink": {"$value": "#eeeeee"}}, "$extensions": {"com.figma.modeName": "Dark"}}"##,
        ),
        (
            "tokens/figma/2.tokens.json",
            r##"{
              "base": {"ink": {"$value": "#111111"}},
              "$extensions": {"com.figma.modeName": "Light"}}"##,
        ),
        (
            "tokens/figma/text.tokens.json",
            r##"{
              "text": {
                "$value": "#111111",
                "$extensions": {"com.figma.aliasData": {"targetVariableName": "base/ink"}}}}"##,
        ),
    ];
    assert_loaded(
        &files,
        "tokens",
        expect![[r#"
        text: #111111 [colors]
          alias: {base.ink}
          theme dark: #eeeeee
        base.ink: #111111 [colors]
          theme dark: #eeeeee"#]],
    );
}
