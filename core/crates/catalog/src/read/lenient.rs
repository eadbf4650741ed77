//! Lenient deserialization of third-party JSON: a field with an unexpected type does not invalidate its siblings.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

/// Deserializes to `None` on a type mismatch. Use only through `deserialize_or_default`: a streaming deserializer
/// cannot resume after an error.
#[derive(Clone, Debug)]
pub struct Lenient<T>(pub Option<T>);

impl<T> Default for Lenient<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(T::deserialize(deserializer).ok()))
    }
}

impl<T: Default> Lenient<T> {
    pub fn unwrap_or_default(self) -> T {
        self.0.unwrap_or_default()
    }
}

impl Lenient<String> {
    /// Returns the trimmed string, or `None` if it is blank.
    pub fn into_non_blank(self) -> Option<String> {
        self.0.map(|string| string.trim().to_owned()).filter(|string| !string.is_empty())
    }
}

pub type LenientString = Lenient<String>;
pub type LenientList<T> = Lenient<Vec<Lenient<T>>>;
pub type LenientMap<T> = Lenient<indexmap::IndexMap<String, Lenient<T>>>;

impl<T> LenientList<T> {
    pub fn into_items(self) -> impl Iterator<Item = T> {
        self.unwrap_or_default().into_iter().filter_map(|item| item.0)
    }
}

impl<T> LenientMap<T> {
    pub fn into_entries(self) -> impl Iterator<Item = (String, T)> {
        self.unwrap_or_default().into_iter().filter_map(|(key, value)| Some((key, value.0?)))
    }
}

pub fn deserialize_or_default<T: DeserializeOwned + Default>(json: &Json) -> T {
    T::deserialize(json).unwrap_or_default()
}

/// Formats a string, boolean or number for display. Returns `None` for blank strings, `"undefined"` and other types.
pub fn format_scalar(json: &Json) -> Option<String> {
    match json {
        Json::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty() && text != "undefined"),
        Json::Bool(_) | Json::Number(_) => Some(json.to_string()),
        _ => None,
    }
}

/// Describes `error` without quoting the input. serde's message may include input text, and a response body may echo a
/// credential.
pub fn describe_json_error(error: &serde_json::Error) -> String {
    let category = if error.is_data() {
        "unexpected JSON structure"
    } else if error.is_eof() {
        "truncated JSON"
    } else {
        "invalid JSON"
    };
    format!("{category} at line {}, column {}", error.line(), error.column())
}
