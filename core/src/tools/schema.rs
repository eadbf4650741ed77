//! Generates portable input schemas and validates tool arguments against them.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};
use storybook_model::error::{ErrorCode, Result};

/// Generates the schema of `T` without `$ref`, `anyOf`, type arrays or number formats, which some clients reject.
pub fn generate_portable_schema<T: JsonSchema>() -> Json {
    let settings =
        SchemaSettings::draft07().with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    simplify_schema(&mut schema);
    let mut schema = if let Json::Object(schema) = schema { schema } else { Map::new() };
    schema.shift_remove("description");
    schema.entry("properties").or_insert_with(|| Map::new().into());
    schema.into()
}

fn simplify_schema(schema: &mut Json) {
    let Json::Object(schema) = schema else { return };
    schema.retain(|key, value| {
        !matches!(key.as_str(), "title" | "format" | "default") && (key != "additionalProperties" || value.is_object())
    });
    if let Some(Json::Array(types)) = schema.get("type") {
        schema.insert("type".into(), types.first().cloned().unwrap_or_default());
    }
    for (key, value) in schema {
        match (key.as_str(), value) {
            ("enum", Json::Array(values)) => values.retain(|value| !value.is_null()),
            ("properties", Json::Object(properties)) => properties.values_mut().for_each(simplify_schema),
            ("items", items) => simplify_schema(items),
            _ => {}
        }
    }
}

pub fn parse_arguments<T: DeserializeOwned>(arguments: &Json) -> Result<T> {
    serde_path_to_error::deserialize(arguments).map_err(|error| ErrorCode::InvalidArguments.error(error.to_string()))
}

/// Checks the bounds in `schema` before deserializing, because the range of `usize` differs between hosts.
pub fn validate_arguments<T: DeserializeOwned>(schema: &Json, arguments: &Json) -> Result<()> {
    validate_bounds("", schema, arguments)?;
    parse_arguments::<T>(arguments).map(drop)
}

fn validate_bounds(name: &str, schema: &Json, value: &Json) -> Result<()> {
    let (size, [minimum, maximum], unit) = match value {
        Json::Number(number) => (number.as_f64().unwrap_or_default(), ["minimum", "maximum"], ""),
        Json::String(text) => (text.chars().count() as f64, ["minLength", "maxLength"], " characters long"),
        Json::Object(fields) => {
            let declared_fields =
                fields.iter().filter_map(|(name, field)| Some((name, schema["properties"].get(name)?, field)));
            return declared_fields
                .into_iter()
                .try_for_each(|(name, schema, field)| validate_bounds(name, schema, field));
        }
        _ => return Ok(()),
    };
    let requirement = match (schema[minimum].as_f64(), schema[maximum].as_f64()) {
        (Some(minimum), _) if size < minimum && !unit.is_empty() => "not be empty".to_owned(),
        (Some(minimum), _) if size < minimum => format!("be at least {minimum}"),
        (_, Some(maximum)) if size > maximum => format!("be at most {maximum}{unit}"),
        _ => return Ok(()),
    };
    Err(ErrorCode::InvalidArguments.error(format!("{name} must {requirement}")))
}
