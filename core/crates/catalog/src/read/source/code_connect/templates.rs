//! Reads Code Connect's template files, which start with a `// url=` comment, and its batch files.

use serde_json::Value as Json;
use storybook_interpreter::ir::Expr;
use storybook_model::{CodeConnectLink, PropMapping};
use storybook_project::paths;
use storybook_typescript::SourceFile;

fn convert_literal(expr: &Expr) -> Option<Json> {
    Some(match expr {
        Expr::String(text) => text.as_str().into(),
        Expr::Bool(boolean) => (*boolean).into(),
        Expr::Number(number) => storybook_interpreter::number_to_json(*number),
        _ => return None,
    })
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || "_-".contains(character)
}

/// Finds the prop that receives `variable` in `tone="${variable}"`, `tone={${variable}}` or
/// `renderProp("tone", variable)`.
fn find_receiving_prop<'a>(text: &'a str, variable: &str) -> Option<&'a str> {
    text.match_indices(variable).find_map(|(offset, _)| {
        let (before, after) = (text[..offset].trim_end(), text[offset + variable.len()..].trim_start());
        let prefix = if after.starts_with('}') {
            before.strip_suffix("${")?.trim_end_matches(['"', '\'', '{']).strip_suffix('=')?
        } else {
            let arguments = before.strip_suffix(',').filter(|_| after.starts_with([')', ',']))?;
            let prefix = arguments.strip_suffix(['"', '\''])?;
            prefix
                .trim_end_matches(is_name_character)
                .strip_suffix(['"', '\''])?
                .trim_end()
                .strip_suffix("renderProp(")?;
            prefix
        };
        prefix.rsplit(|character| !is_name_character(character)).next()
    })
}

/// Parses `instance.getEnum("Property", { Value: "value" })` or `instance.getBoolean(…)`, which `prop` receives.
fn parse_prop_mappings(prop: &str, value: &Expr) -> Option<Vec<PropMapping>> {
    let Expr::Call(call) = value else { return None };
    let property = call.arg(0)?.as_string()?;
    let pairs: Vec<(String, Json)> = match (call.method_name()?, call.arg(1)) {
        ("enum" | "getEnum" | "boolean" | "getBoolean", Some(map)) => {
            map.literal_fields().filter_map(|(key, value)| Some((key.to_string(), convert_literal(value)?))).collect()
        }
        ("boolean" | "getBoolean", None) => [true, false].map(|boolean| (boolean.to_string(), boolean.into())).into(),
        _ => return None,
    };
    let to_mapping = |(figma_value, value)| PropMapping {
        figma_property: property.to_string(),
        figma_value,
        prop: prop.to_owned(),
        value,
    };
    Some(pairs.into_iter().map(to_mapping).collect())
}

/// Returns `None` if `file` is not a template.
pub fn parse_template(file: &SourceFile) -> Option<CodeConnectLink> {
    let find_header = |key: &str| {
        file.text
            .lines()
            .find_map(|line| Some(line.trim().strip_prefix("//")?.trim().strip_prefix(key)?.trim().to_owned()))
    };
    let url = find_header("url=")?;
    let get_file_stem = || paths::file_name(&file.path).split('.').next().unwrap_or_default().to_owned();
    let bindings = file.module.steps().filter_map(|step| step.as_binding());
    let prop_mappings = bindings.filter(|(_, value)| matches!(value, Expr::Call(_))).filter_map(|(variable, value)| {
        parse_prop_mappings(find_receiving_prop(&file.text, variable).unwrap_or(variable), value)
    });
    Some(CodeConnectLink {
        components: vec![find_header("component=").unwrap_or_else(get_file_stem)],
        url,
        prop_mappings: prop_mappings.flatten().collect(),
        ..CodeConnectLink::default()
    })
}

/// Collects each object with a `url` and a component name, at any depth of `json`.
pub fn parse_batch_file(json: &Json) -> Vec<CodeConnectLink> {
    match (json["url"].as_str(), json["component"].as_str().or(json["name"].as_str()), json) {
        (Some(url), Some(name), _) => {
            vec![CodeConnectLink { components: vec![name.into()], url: url.into(), ..CodeConnectLink::default() }]
        }
        (.., Json::Array(items)) => items.iter().flat_map(parse_batch_file).collect(),
        (.., Json::Object(fields)) => fields.values().flat_map(parse_batch_file).collect(),
        _ => Vec::new(),
    }
}
