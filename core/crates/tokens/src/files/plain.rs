//! Converts an object whose leaves are bare values to a token tree.

use serde_json::{Map, Value as Json, json};

use super::tree::join_name;
use crate::{has_any_word, split_name};

/// `prefix` starts every token name.
pub fn mark_plain_tokens(json: &Json, prefix: &str) -> Json {
    let mut tokens = Map::new();
    add_plain_tokens(json, prefix, false, &mut tokens);
    tokens.into()
}

fn add_plain_tokens(json: &Json, name: &str, is_dark: bool, tokens: &mut Map<String, Json>) {
    let is_font_stack = || has_any_word(&split_name(name), "family families fonts");
    match json {
        Json::Null | Json::Bool(_) => {}
        Json::Object(fields)
            if let (2, Some(light), Some(dark)) = (fields.len(), fields.get("light"), fields.get("dark")) =>
        {
            add_plain_tokens(light, name, is_dark, tokens);
            add_plain_tokens(dark, name, true, tokens);
        }
        Json::Object(fields) if !fields.contains_key("$") => {
            for (key, child) in fields.iter().filter(|(key, _)| !key.starts_with('$')) {
                add_plain_tokens(child, &join_name(name, key), is_dark, tokens);
            }
        }
        Json::Array(steps) if !is_font_stack() => {
            for (index, step) in steps.iter().enumerate() {
                add_plain_tokens(step, &format!("{name}[{index}]"), is_dark, tokens);
            }
        }
        _ if is_dark && let Some(token) = tokens.get_mut(name) => token["darkValue"] = json.clone(),
        Json::Array(_) => _ = tokens.insert(name.to_owned(), json!({ "$value": json, "$type": "fontFamily" })),
        _ => _ = tokens.insert(name.to_owned(), json!({ "$value": json })),
    }
}
