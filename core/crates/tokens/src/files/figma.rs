//! Converts Figma's variables, as its REST API and plugin API return them, to layers.

use std::collections::HashMap;

use serde_json::{Map, Value as Json, json};
use storybook_model::{Category, format_unquoted};

use super::layers::{Axis, Condition, Layer};

/// The items of an array, or of an object whose keys are ids.
fn list_items(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten().chain(json.as_object().into_iter().flat_map(Map::values))
}

/// Returns `None` if `json` is not an export of variables.
pub fn build_layers(json: &Json, label: &str) -> Option<Vec<Layer>> {
    let export = json.get("meta").unwrap_or(json);
    let collections = export.get("variableCollections").or(export.get("collections"))?;
    let is_variable =
        |variable: &&Json| variable["valuesByMode"].is_object() && variable["deletedButReferenced"] != true;
    let variables: Vec<&Json> = list_items(&export["variables"]).filter(is_variable).collect();
    let get_name = |json: &Json| format_unquoted(&json["name"]).replace('/', ".");
    let (mut name_counts, mut variables_by_collection) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for variable in &variables {
        *name_counts.entry(get_name(variable)).or_insert(0) += 1;
        variables_by_collection.entry(variable["variableCollectionId"].as_str()).or_default().push(*variable);
    }
    let mut names_by_id = HashMap::new();
    for collection in list_items(collections) {
        for variable in variables_by_collection.get(&collection["id"].as_str()).into_iter().flatten() {
            // A name is unique only within its collection.
            let name = get_name(variable);
            let is_unique = name_counts.get(&name) == Some(&1);
            names_by_id.insert(
                variable["id"].as_str(),
                if is_unique { name } else { format!("{}.{name}", get_name(collection)) },
            );
        }
    }
    let convert_variable = |variable: &Json, value: &Json| {
        let alias = value["id"].as_str().map(|id| names_by_id.get(&Some(id)).map_or(id, String::as_str));
        let type_name = match variable["resolvedType"].as_str() {
            Some("COLOR") => "color",
            Some("FLOAT") => "number",
            _ => "string",
        };
        let token = json!({
            "$type": type_name,
            "$value": alias.map_or_else(|| value.clone(), |name| format!("{{{name}}}").into()),
            "$description": variable["description"],
            "$extensions": { "com.figma.scopes": variable["scopes"] },
        });
        Some((names_by_id.get(&variable["id"].as_str())?.clone(), token))
    };
    let mut layers = Vec::new();
    for collection in list_items(collections) {
        let (default_mode, other_modes): (Vec<&Json>, Vec<&Json>) =
            list_items(&collection["modes"]).partition(|mode| mode["modeId"] == collection["defaultModeId"]);
        let modes = [default_mode, other_modes].concat();
        let axis = Axis::new(modes.iter().map(|mode| format_unquoted(&mode["name"]).to_lowercase()).collect());
        let members = variables_by_collection.remove(&collection["id"].as_str()).unwrap_or_default();
        for (mode, name) in modes.iter().zip(&axis.contexts).take(super::layers::MAX_THEMES + 2) {
            let mode_id = format_unquoted(&mode["modeId"]);
            let tokens = members
                .iter()
                .filter_map(|variable| convert_variable(variable, variable["valuesByMode"].get(&mode_id)?));
            layers.push(
                Layer::new(Json::Object(tokens.collect()), label).with_condition(Some(Condition::new(&axis, name))),
            );
        }
    }
    (!variables.is_empty()).then_some(layers)
}

/// The category of a variable that Figma allows for one kind of property.
pub fn get_scope_category(token: &Json) -> Option<Category> {
    let mut categories = list_items(&token["$extensions"]["com.figma.scopes"]).map(|scope| match scope.as_str()? {
        "GAP" | "WIDTH_HEIGHT" => Some(Category::Spacing),
        "CORNER_RADIUS" => Some(Category::Radius),
        "LINE_HEIGHT" | "LETTER_SPACING" => Some(Category::Typography),
        scope => (scope.starts_with("FONT_") || scope.starts_with("PARAGRAPH_")).then_some(Category::Typography),
    });
    let first = categories.next()?;
    first.filter(|_| categories.all(|other| other == first))
}

/// The name of the variable in another collection whose value Figma's own export copied into `token`.
pub fn get_alias_target(token: &Json) -> Option<String> {
    Some(token["$extensions"]["com.figma.aliasData"]["targetVariableName"].as_str()?.replace('/', "."))
}
