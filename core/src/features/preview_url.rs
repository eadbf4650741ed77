//! Encodes args and globals in Storybook's URL syntax, and detects values that Storybook would silently ignore.

use serde_json::Value as Json;
use storybook_model::Prop;
use storybook_syntax::css::{self, TermKind};
use storybook_syntax::value_kind::ValueKind;

const UNSAFE_TEXT_REASON: &str =
    "Storybook accepts only letters, digits, spaces, _ and - in a URL, or a number or a color";

fn is_url_safe(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-".contains(&byte))
}

fn is_decimal(text: &str) -> bool {
    let parts: Vec<&str> = text.strip_prefix('-').unwrap_or(text).split('.').collect();
    parts.len() <= 2
        && parts.iter().all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

fn encode_color(text: &str) -> Option<String> {
    match css::parse_significant_terms(text).as_slice() {
        [term] if term.kind == TermKind::Hash && storybook_tokens::Color::parse(text).is_some() => {
            Some(format!("!hex({})", &term.text[1..]))
        }
        [css::Term { kind: TermKind::Function { name, contents: arguments, .. }, .. }]
            if matches!(name.as_str(), "rgb" | "rgba" | "hsl" | "hsla") =>
        {
            let channels: Vec<&str> =
                arguments.split(',').map(|channel| channel.trim().trim_end_matches('%')).collect();
            let is_channel = |channel: &&str| channel.len() <= 3 && channel.parse::<u16>().is_ok();
            let is_alpha =
                |alpha: &&str| is_decimal(alpha) && alpha.len() <= 4 && alpha.find('.').unwrap_or(alpha.len()) == 1;

            let is_valid = channels.len() == 3 + usize::from(name.ends_with('a'))
                && channels[..3].iter().all(is_channel)
                && channels[3..].iter().all(is_alpha);
            (is_valid && (name.starts_with("hsl") || !arguments.contains('%')))
                .then(|| format!("!{name}({})", channels.join(",")))
        }
        _ => None,
    }
}

/// Encodes one arg or global as `path:value` pairs. The error is the reason that Storybook would ignore it.
pub fn encode_pairs(name: &str, value: &Json) -> Result<Vec<String>, &'static str> {
    if name.is_empty() || !is_url_safe(name) {
        return Err(UNSAFE_TEXT_REASON);
    }
    let mut pairs = Vec::new();
    flatten_value(&name.replace(' ', "+"), value, &mut pairs)?;
    Ok(pairs)
}

fn flatten_value(path: &str, value: &Json, pairs: &mut Vec<String>) -> Result<(), &'static str> {
    let text = match value {
        Json::Null | Json::Bool(_) => format!("!{value}"),
        Json::Number(number) => Some(number.to_string()).filter(|text| is_decimal(text)).ok_or(UNSAFE_TEXT_REASON)?,
        Json::String(text) if is_url_safe(text) || is_decimal(text) => text.replace(' ', "+"),
        Json::String(text) => encode_color(text).ok_or(UNSAFE_TEXT_REASON)?,
        Json::Array(items) if !items.is_empty() => {
            return items
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| flatten_value(&format!("{path}[{index}]"), item, pairs));
        }
        Json::Object(fields) if !fields.is_empty() && fields.keys().all(|key| !key.is_empty() && is_url_safe(key)) => {
            return fields.iter().try_for_each(|(key, field)| {
                flatten_value(&format!("{path}.{}", key.replace(' ', "+")), field, pairs)
            });
        }
        Json::Array(_) | Json::Object(_) => {
            return Err("a URL cannot encode an empty array, an empty object or a key with special characters");
        }
    };
    pairs.push(format!("{path}:{text}"));
    Ok(())
}

/// The reason that the story would ignore `value` in a URL, if any. `initial` is the story's initial value of the arg.
pub fn get_rejection_reason(
    prop: Option<&Prop>,
    initial: Option<&Json>,
    value: &Json,
    major_version: u32,
) -> Option<String> {
    let Some(prop) = prop.filter(|prop| prop.has_runtime_arg_type || initial.is_some()) else {
        return Some(match prop {
            Some(_) => "this Storybook reads only a story's own args and hand-written argTypes from a URL".into(),
            None => "the story has no such arg".into(),
        });
    };
    // Storybook checks the control's options, even where the type allows more.
    let allowed_values: Vec<&Json> =
        if prop.options.is_empty() { prop.get_suggested_values() } else { prop.options.iter().collect() };
    let requested_values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    if prop.has_runtime_arg_type
        && (!prop.options.is_empty() || prop.get_closed_type().is_some())
        && !allowed_values.is_empty()
        && requested_values.iter().any(|requested_value| !allowed_values.contains(&requested_value))
    {
        return Some(format!(
            "the allowed options are {}",
            allowed_values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        ));
    }
    let prop_type = prop.r#type.as_ref().filter(|_| !prop.has_mapping && !value.is_null())?;
    let is_primitive = |value: &Json| !value.is_array() && !value.is_object();
    let is_valid = match (ValueKind::from_prop(prop), value, initial) {
        (ValueKind::Boolean, ..) => value.is_boolean(),
        (ValueKind::Number, ..) => value.is_number(),
        (ValueKind::Function, ..) => false,
        // Before version 11, Storybook parses a numeric string as a number, so "007" would lose its leading zeros.
        (_, Json::String(text), _) if major_version < 11 && is_decimal(text) => {
            text.parse::<f64>().is_ok_and(|number| number.to_string() == *text)
        }
        (ValueKind::String, ..) => value.is_string(),
        // Storybook merges arrays and objects into the initial value, and validates them against its structure.
        (_, Json::Array(items), Some(Json::Array(initial_value))) => {
            items.len() >= initial_value.len() && items.iter().all(is_primitive)
        }
        (_, Json::Object(fields), Some(Json::Object(initial_value))) => {
            initial_value.keys().all(|key| fields.contains_key(key)) && fields.values().all(is_primitive)
        }
        _ => is_primitive(value),
    };
    (!is_valid).then(|| format!("a URL cannot set this value for the type {}", prop_type.text))
}
