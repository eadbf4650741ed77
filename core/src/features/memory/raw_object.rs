//! A JSON object whose keys and values keep their source text, so that a rewrite changes only the edited members.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;
use serde_json::value::RawValue;

const INDENT: &str = "  ";

struct Member {
    key_text: String,
    value_text: String,
}

impl Member {
    fn has_key(&self, key: &str) -> bool {
        serde_json::from_str::<String>(&self.key_text).is_ok_and(|decoded| decoded == key)
    }
}

/// Duplicate keys are preserved. Lookups use the last one, as `JSON.parse` does.
#[derive(Default)]
pub struct RawObject(Vec<Member>);

impl RawObject {
    pub fn get_text(&self, key: &str) -> Option<&str> {
        self.0.iter().rfind(|member| member.has_key(key)).map(|member| member.value_text.as_str())
    }

    /// Returns `None` if `key` is missing or its value is not a `T`.
    pub fn get_value<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Option<T> {
        serde_json::from_str(self.get_text(key)?).ok()
    }

    /// Replaces the value of `key` in place, or appends a member.
    pub fn set_text(&mut self, key: &str, value_text: String) {
        match self.0.iter_mut().rfind(|member| member.has_key(key)) {
            Some(member) => member.value_text = value_text,
            None => self.0.push(Member { key_text: Json::from(key).to_string(), value_text }),
        }
    }

    /// `depth` is the nesting level of this object.
    pub fn set_value(&mut self, key: &str, value: &Json, depth: usize) {
        let line_break = format!("\n{}", INDENT.repeat(depth + 1));
        self.set_text(key, format!("{value:#}").replace('\n', &line_break));
    }

    pub fn remove_key(&mut self, key: &str) {
        self.0.retain(|member| !member.has_key(key));
    }

    /// Formats the object at nesting level `depth`, with one member on each line.
    pub fn format_json(&self, depth: usize) -> String {
        let members = self.0.iter().map(|member| format!("{}: {}", member.key_text, member.value_text));
        format!("{{{}}}", format_lines(members, depth))
    }
}

/// Formats an array at nesting level `depth` from the JSON text of its items.
pub fn format_array(items: impl Iterator<Item = String>, depth: usize) -> String {
    format!("[{}]", format_lines(items, depth))
}

fn format_lines(items: impl Iterator<Item = String>, depth: usize) -> String {
    let indent = INDENT.repeat(depth);
    let lines: Vec<String> = items.map(|item| format!("\n{indent}{INDENT}{item}")).collect();
    if lines.is_empty() { String::new() } else { format!("{}\n{indent}", lines.join(",")) }
}

impl<'de> Deserialize<'de> for RawObject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(RawObjectVisitor)
    }
}

struct RawObjectVisitor;

impl<'de> Visitor<'de> for RawObjectVisitor {
    type Value = RawObject;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<RawObject, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            members.push(Member { key_text: key.get().to_owned(), value_text: value.get().to_owned() });
        }
        Ok(RawObject(members))
    }
}
