//! Parses JSON, JSON5 and YAML files to JSON values.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value as Json};

use super::paths;

/// The nesting limit of `serde_json`.
const MAX_DEPTH: usize = 128;
/// Limits exponential growth when each YAML anchor has two aliases of the previous one.
const MAX_COPIED_BYTES: usize = 32 << 20;

pub fn is_data_file(path: &str) -> bool {
    matches!(paths::extension(path), "json" | "jsonc" | "json5" | "tokens" | "yaml" | "yml")
}

/// Parses `text` in the format that the extension of `path` indicates. The error continues the file's name.
pub fn parse_data(path: &str, text: &str) -> Result<Json, String> {
    let parse_json5 = || {
        json5::from_str::<Json5Document>(text)
            .map(|document| document.0)
            .map_err(|error| format!("is not valid JSON5: {error}"))
    };
    match paths::extension(&path.to_lowercase()) {
        "yaml" | "yml" => parse_yaml(text).map_err(|error| format!("is not valid YAML: {error}")),
        "json5" => parse_json5(),
        // Style Dictionary also accepts JSON5 in a `.json` file.
        _ => super::parse_json(text).or_else(|error| parse_json5().map_err(|_| format!("is not valid JSON: {error}"))),
    }
}

struct Json5Document(Json);

impl<'de> serde::Deserialize<'de> for Json5Document {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        DepthLimit(MAX_DEPTH).deserialize(deserializer).map(Self)
    }
}

/// Deserializes a value with at most this many levels, since the JSON5 parser has no limit of its own.
#[derive(Clone, Copy)]
struct DepthLimit(usize);

impl<'de> DeserializeSeed<'de> for DepthLimit {
    type Value = Json;

    fn deserialize<D: serde::Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        let remaining =
            self.0.checked_sub(1).ok_or_else(|| D::Error::custom(format!("it nests more than {MAX_DEPTH} levels")))?;
        deserializer.deserialize_any(Self(remaining))
    }
}

impl<'de> Visitor<'de> for DepthLimit {
    type Value = Json;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| access.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Json, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = access.next_key()? {
            fields.insert(key, access.next_value_seed(self)?);
        }
        Ok(fields.into())
    }
}

/// Resolves a plain scalar by the core schema of YAML 1.2.
fn resolve_scalar(text: &str) -> Json {
    let parse_radix = |prefix: &str, radix| u64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Json::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if let Ok(integer) = text.parse::<i64>() => integer.into(),
        _ if let Some(integer) = parse_radix("0x", 16).or(parse_radix("0o", 8)) => integer.into(),
        _ => text.parse::<f64>().ok().filter(|number| number.is_finite()).map_or(text.into(), Json::from),
    }
}

/// A YAML node, with the size and the depth that it adds wherever an alias copies it.
#[derive(Clone)]
struct YamlNode {
    json: Json,
    byte_count: usize,
    height: usize,
}

/// A sequence or a mapping whose end has not been read.
struct OpenCollection {
    node: YamlNode,
    anchor: usize,
    pending_key: Option<String>,
}

impl OpenCollection {
    fn add_child(&mut self, child: YamlNode) {
        self.node.byte_count += child.byte_count;
        self.node.height = self.node.height.max(child.height + 1);
        match (&mut self.node.json, self.pending_key.take(), child.json) {
            (Json::Array(items), _, item) => items.push(item),
            (_, None, key) => self.pending_key = Some(storybook_model::format_unquoted(&key)),
            // The merge key adds the fields that the mapping does not have.
            (Json::Object(fields), Some(key), bases) if key == "<<" => {
                let bases = bases.as_array().map_or(std::slice::from_ref(&bases), Vec::as_slice);
                for (key, value) in bases.iter().filter_map(Json::as_object).flatten() {
                    fields.entry(key).or_insert_with(|| value.clone());
                }
            }
            (mapping, Some(key), value) => mapping[key] = value,
        }
    }
}

fn expects_key(stack: &[OpenCollection]) -> bool {
    stack.last().is_some_and(|open| open.node.json.is_object() && open.pending_key.is_none())
}

fn parse_yaml(text: &str) -> Result<Json, String> {
    let (mut stack, mut anchors) = (Vec::<OpenCollection>::new(), HashMap::<usize, YamlNode>::new());
    let (mut document, mut copied_bytes) = (None, 0);
    let create_node = |json, text_length| YamlNode { json, byte_count: size_of::<Json>() + text_length, height: 0 };
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| error.to_string())?;

        let is_alias = matches!(event, Event::Alias(_));
        let (node, anchor) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) if stack.len() < MAX_DEPTH => {
                let json =
                    if matches!(event, Event::MappingStart(..)) { Map::new().into() } else { Json::Array(Vec::new()) };
                stack.push(OpenCollection { node: create_node(json, 0), anchor, pending_key: None });
                continue;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                return Err(format!("it nests more than {MAX_DEPTH} levels"));
            }
            Event::SequenceEnd | Event::MappingEnd if let Some(open) = stack.pop() => (open.node, open.anchor),
            // A key keeps its text, so that the step `050` is not renamed to `50`.
            Event::Scalar(text, style, anchor, tag) => {
                let is_string =
                    expects_key(&stack) || style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                (create_node(if is_string { text.as_ref().into() } else { resolve_scalar(&text) }, text.len()), anchor)
            }
            Event::Alias(anchor) => {
                let node = anchors
                    .get(&anchor)
                    .ok_or_else(|| format!("the alias at line {} is circular", span.start.line()))?;
                (node.clone(), 0)
            }
            _ => continue,
        };
        copied_bytes += if is_alias || anchor > 0 { node.byte_count } else { 0 };
        if copied_bytes > MAX_COPIED_BYTES || node.height > MAX_DEPTH || (expects_key(&stack) && node.height > 1) {
            return Err(format!("the node at line {} is too large or too deeply nested", span.start.line()));
        }
        if anchor > 0 {
            anchors.insert(anchor, node.clone());
        }
        match stack.last_mut() {
            Some(parent) => parent.add_child(node),
            None if node.json.is_null() => {}
            None if document.replace(node.json).is_some() => return Err("it has more than one document".to_owned()),
            None => {}
        }
    }
    Ok(document.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::parse_data;

    #[test]
    fn yaml_has_anchors_merge_keys_and_literal_keys() {
        let text = "base: &base { a: 1, b: '2' }\n050:\n  b: 0.5\n  <<: *base\n  c: [~, true, 0x10, 1px, !!str 3]";
        let expected =
            json!({ "base": { "a": 1, "b": "2" }, "050": { "a": 1, "b": 0.5, "c": [null, true, 16, "1px", "3"] } });
        assert_eq!(parse_data("a.yaml", text), Ok(expected));
    }

    #[test]
    fn json5_is_accepted_under_both_extensions() {
        for path in ["a.json5", "a.json"] {
            assert_eq!(
                parse_data(path, "{ a: .5, 'b': [0xF, -1, null,], }"),
                Ok(json!({ "a": 0.5, "b": [15, -1, null] }))
            );
        }
    }

    #[test]
    fn errors_name_the_cause() {
        let aliases: String = (1..40).map(|index| format!("k{index}: &a{index} [*a{0}, *a{0}]\n", index - 1)).collect();
        for (path, text, expected) in [
            ("a.json5", "[".repeat(100_000), "nests more than 128"),
            ("a.yaml", "- ".repeat(200), "nests more than 128"),
            ("a.yaml", format!("k0: &a0 x\n{aliases}"), "too large"),
            ("a.yaml", "a: &a [*a]".to_owned(), "circular"),
            ("a.yaml", "a: 1\n---\nb: 2".to_owned(), "more than one document"),
            ("a.yaml", "a: [1\nb: 2".to_owned(), "line 2"),
            ("a.json5", "{\na: }".to_owned(), "line 2"),
        ] {
            let error = parse_data(path, &text).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }
}
