//! Parses Storybook `argTypes`, hand-written or generated into a manifest.

use serde::Deserialize;
use serde_json::Value as Json;
use storybook_interpreter::is_marker;
use storybook_model::{Origin, Prop, PropKind};
use storybook_syntax::jsdoc::JsDoc;

use super::lenient::{Lenient, LenientMap, LenientString, deserialize_or_default, format_scalar};
use super::prop_type;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ArgType {
    description: LenientString,
    r#type: Json,
    required: Lenient<bool>,
    control: Json,
    options: Json,
    mapping: Json,
    action: Json,
    default_value: Json,
    table: Lenient<ArgTypeTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ArgTypeTable {
    r#type: Json,
    default_value: Json,
    category: LenientString,
    disable: Lenient<bool>,
    js_doc_tags: Json,
}

/// Returns `json[key]` if present, else `json`. Storybook accepts both `{key: x}` and the shorthand `x`.
fn unwrap_shorthand<'a>(json: &'a Json, key: &str) -> &'a Json {
    json.get(key).unwrap_or(json)
}

fn parse_options(json: &Json) -> Vec<Json> {
    let values: Vec<&Json> = match json {
        Json::Array(values) => values.iter().collect(),
        Json::Object(values_by_label) if !is_marker(json) => values_by_label.values().collect(),
        _ => Vec::new(),
    };
    // Discard a partially known list, which would be mistaken for a complete one.
    if values.iter().any(|value| value["$"] == "unknown") {
        return Vec::new();
    }
    values.into_iter().filter(|value| format_scalar(value).is_some() || *value == "").cloned().collect()
}

pub fn parse_arg_types(json: &Json, origin: Origin) -> Vec<Prop> {
    deserialize_or_default::<LenientMap<ArgType>>(json)
        .into_entries()
        .filter_map(|(name, arg_type)| parse_prop(name, arg_type, origin))
        .collect()
}

fn parse_prop(name: String, arg_type: ArgType, origin: Origin) -> Option<Prop> {
    let table = arg_type.table.unwrap_or_default();
    let category = table.category.into_non_blank().unwrap_or_default().to_lowercase();
    let mut prop = Prop::new(name, origin);
    prop.kind = match category.as_str() {
        "methods" | "expose" | "exposed" | "view child" | "content child" if origin.is_from_code() => return None,
        "slots" => Some(PropKind::Slot),
        "events" | "outputs" if !prop.name.starts_with("on") => Some(PropKind::Event),
        "css custom properties" => Some(PropKind::CssProperty),
        "css shadow parts" => Some(PropKind::CssPart),
        _ => None,
    };
    let type_name = format_scalar(unwrap_shorthand(&arg_type.r#type, "name"));
    let enum_values =
        if type_name.as_deref() == Some("enum") { parse_options(&arg_type.r#type["value"]) } else { Vec::new() };
    let enum_values: Vec<String> = enum_values.iter().map(Json::to_string).collect();
    let action_type = (!arg_type.action.is_null()).then(|| "function".to_owned());
    let type_summary = format_scalar(unwrap_shorthand(&table.r#type, "summary"));
    prop.r#type = if enum_values.is_empty() {
        type_summary.or(type_name).or(action_type).map(|text| prop_type::parse_type_text(&text, origin))
    } else {
        Some(prop_type::parse_union_members(
            &type_summary.unwrap_or_else(|| enum_values.join(" | ")),
            enum_values.iter().map(String::as_str),
            origin,
        ))
    };
    prop.required = arg_type.r#type["required"].as_bool().or(arg_type.required.0);
    prop.default = format_scalar(unwrap_shorthand(&table.default_value, "summary"))
        .or_else(|| format_scalar(&arg_type.default_value["summary"]));
    prop.options =
        parse_options(if arg_type.options.is_null() { &arg_type.control["options"] } else { &arg_type.options });
    prop.control = unwrap_shorthand(&arg_type.control, "type").as_str().map(str::to_owned);
    prop.has_mapping = arg_type.mapping.is_object();
    prop.hidden = table.disable.unwrap_or_default();
    JsDoc::parse(&arg_type.description.unwrap_or_default()).with_tags(&table.js_doc_tags).apply_to_prop(&mut prop);
    Some(prop)
}
