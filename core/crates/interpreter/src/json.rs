//! Converts between values and JSON. A value that is unknown or has no JSON form becomes a marker: `{"$": "function"}`.

use serde_json::{Map, Value as Json, json};

use super::heap::{ObjectId, ObjectKind, Slot, Value};
use super::interpreter::Interpreter;

const MAX_DEPTH: usize = 24;
/// Limits the output size: a few objects with shared references can expand into an exponentially large tree.
const MAX_NODES: usize = 500_000;
const MIN_NODES: usize = 2000;
const MIN_FIELD_NODES: usize = 2;

/// How `to_json` treats objects that an unknown spread may have changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    /// For values that an agent will copy. An object that may have unknown fields gets a `$` field.
    Certain,
    /// For annotations. Includes the value of a field even if an unknown spread may have overwritten it.
    Likely,
}

pub fn create_marker(kind: &str) -> Json {
    json!({ "$": kind })
}

pub fn is_marker(value: &Json) -> bool {
    value.get("$").is_some()
}

/// Converts `number` to JSON. An integer has no `.0` suffix, as in JavaScript.
pub fn number_to_json(number: f64) -> Json {
    if number.fract() == 0.0 && number.abs() < 9e15 {
        return (number as i64).into();
    }
    serde_json::Number::from_f64(number).map_or(create_marker("number"), Json::Number)
}

/// The state of one `to_json` call.
struct Serialization {
    certainty: Certainty,
    ancestors: Vec<ObjectId>,
    remaining_nodes: usize,
}

impl Interpreter<'_> {
    pub fn to_json(&mut self, value: &Value, certainty: Certainty) -> Json {
        // The limit shrinks as nodes are serialized, so a huge value that many stories share is not repeated.
        let node_limit = MAX_NODES.saturating_sub(self.serialized_node_count / 2).max(MIN_NODES);
        let mut serialization = Serialization { certainty, ancestors: Vec::new(), remaining_nodes: node_limit };
        let json = self.serialize_value(value, &mut serialization);
        self.serialized_node_count += node_limit.saturating_sub(serialization.remaining_nodes);
        json
    }

    fn serialize_value(&mut self, value: &Value, serialization: &mut Serialization) -> Json {
        match self.force(value) {
            Value::Unknown => create_marker("unknown"),
            Value::Undefined => create_marker("undefined"),
            Value::Null => Json::Null,
            Value::Bool(boolean) => boolean.into(),
            Value::Number(number) => number_to_json(number),
            Value::String(text) if text.len() / 64 > serialization.remaining_nodes => create_marker("large"),
            Value::String(text) => {
                serialization.remaining_nodes -= text.len() / 64;
                text.as_str().into()
            }
            Value::Global(_) | Value::Method(_) => create_marker("function"),
            Value::Object(id)
                if serialization.ancestors.len() >= MAX_DEPTH || serialization.ancestors.contains(&id) =>
            {
                create_marker("deep")
            }
            Value::Object(id) => {
                serialization.ancestors.push(id);
                let json = self.serialize_object(id, serialization);
                serialization.ancestors.pop();
                json.unwrap_or_else(|| create_marker("large"))
            }
        }
    }

    fn serialize_object(&mut self, id: ObjectId, serialization: &mut Serialization) -> Option<Json> {
        let object = Value::Object(id);
        let mut serialize_item = |this: &mut Self, value: &Value| {
            serialization.remaining_nodes = serialization.remaining_nodes.checked_sub(1)?;
            Some(this.serialize_value(value, serialization))
        };
        Some(match &self.objects[id.0].kind {
            ObjectKind::Array(_) => match self.get_items(&object) {
                Some(items) => items.iter().map(|item| serialize_item(self, item)).collect::<Option<_>>()?,
                None => create_marker("unknown"),
            },
            ObjectKind::Plain | ObjectKind::Namespace(_) => {
                let (keys, is_open) = self.get_keys(&object);
                let mut fields = Map::with_capacity(keys.len());
                for key in keys {
                    let value = self.read_field(&object, &key, serialization.certainty == Certainty::Likely);
                    // The root object keeps its remaining fields even after one field has exceeded the node limit.
                    let min_nodes = if serialization.ancestors.len() == 1 { MIN_FIELD_NODES } else { 0 };
                    serialization.remaining_nodes =
                        serialization.remaining_nodes.max(min_nodes).checked_sub(1 + key.len() / 64)?;
                    fields.insert(key.to_string(), self.serialize_value(&value, serialization));
                }
                if is_open && (serialization.certainty == Certainty::Certain || fields.is_empty()) {
                    fields.insert("$".into(), "unknown".into());
                }
                fields.into()
            }
            ObjectKind::Function(..)
            | ObjectKind::Bound { .. }
            | ObjectKind::Class(_)
            | ObjectKind::WrappedComponent(_) => create_marker("function"),
            ObjectKind::Element { .. } => create_marker("element"),
            _ => create_marker("unknown"),
        })
    }

    /// The inverse of `to_json`. A marker becomes `Value::Unknown`.
    pub fn json_to_value(&mut self, json: Json) -> Value {
        self.deserialize_json(json, true)
    }

    pub(super) fn deserialize_json(&mut self, json: Json, has_markers: bool) -> Value {
        match json {
            Json::Object(fields) if has_markers && fields.len() == 1 && fields.contains_key("$") => Value::Unknown,
            Json::Null => Value::Null,
            Json::Bool(boolean) => Value::Bool(boolean),
            Json::Number(number) => number.as_f64().map_or(Value::Unknown, Value::Number),
            Json::String(text) => Value::String(text.into()),
            Json::Array(items) => {
                let items = items.into_iter().map(|item| self.deserialize_json(item, has_markers)).collect();
                self.allocate(ObjectKind::Array(items))
            }
            Json::Object(fields) => {
                let fields = fields
                    .into_iter()
                    .map(|(key, value)| (key.into(), Slot::Value(self.deserialize_json(value, has_markers))));
                let fields = fields.collect();
                let id = self.new_object(ObjectKind::Plain);
                self.object_mut(id).fields = fields;
                Value::Object(id)
            }
        }
    }
}
