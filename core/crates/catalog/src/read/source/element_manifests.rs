//! Reads the custom elements that a package lists in a Custom Elements Manifest, in web-types or in Stencil's `docs.json`.

use std::collections::HashMap;

use serde_json::{Value as Json, json};
use storybook_io::boxed;
use storybook_model::{Component, LoadError, normalize_name};
use storybook_project::{Package, Project, paths};

use super::exports::Export;
use crate::read::docgen::elements;

fn list_items<'a>(json: &'a Json, key: &str) -> impl Iterator<Item = &'a Json> + use<'a> {
    json[key].as_array().into_iter().flatten()
}

fn wrap_declarations(declarations: Vec<Json>) -> Json {
    json!({ "modules": [{ "declarations": declarations }] })
}

fn convert_web_types(web_types: &Json) -> Json {
    let convert_members = |owner: &Json, key: &str| -> Vec<Json> {
        let convert_member = |member: &Json| {
            let r#type = Some(&member["type"]).filter(|text| !text.is_null()).unwrap_or(&member["value"]["type"]);
            let (name, description, default) = (&member["name"], &member["description"], &member["value"]["default"]);
            json!({ "name": name, "description": description, "type": r#type, "default": default, "deprecated": member["deprecated"] })
        };
        list_items(owner, key).map(convert_member).collect()
    };
    let convert_element = |element: &Json| {
        json!({
            "tagName": element["name"], "description": element["description"], "attributes": convert_members(element, "attributes"),
            "members": convert_members(&element["js"], "properties"), "slots": convert_members(element, "slots"),
            "events": convert_members(&element["js"], "events"),
        })
    };
    wrap_declarations(list_items(&web_types["contributions"]["html"], "elements").map(convert_element).collect())
}

fn convert_stencil_docs(docs: &Json) -> Json {
    let convert_members = |component: &Json, key: &str, name_key: &str, type_key: &str| -> Vec<Json> {
        let convert_member = |member: &Json| {
            let (name, r#type, deprecated) = (&member[name_key], &member[type_key], &member["deprecation"]);
            json!({ "name": name, "description": member["docs"], "type": r#type, "default": member["default"], "deprecated": deprecated })
        };
        list_items(component, key).map(convert_member).collect()
    };
    let convert_component = |component: &Json| {
        json!({
            "tagName": component["tag"], "description": component["docs"], "members": convert_members(component, "props", "name", "type"),
            "events": convert_members(component, "events", "event", "detail"), "slots": convert_members(component, "slots", "name", ""),
            "cssParts": convert_members(component, "parts", "name", ""), "cssProperties": convert_members(component, "styles", "name", ""),
        })
    };
    wrap_declarations(list_items(docs, "components").map(convert_component).collect())
}

/// The path of the file that lists the elements of `package`, and the function that converts it to a manifest.
async fn locate_manifest(project: &Project, package: &Package) -> Option<(String, fn(&Json) -> Json)> {
    let (path, convert): (&str, fn(&Json) -> Json) = match package.get_string_field("customElements") {
        Some(path) => (path, Json::clone),
        None if package.has_field("collection:main") => ("dist/docs.json", convert_stencil_docs),
        None => (package.get_string_field("web-types")?, convert_web_types),
    };
    // The file is a build output, which a source directory need not have.
    Some((project.find_file(&paths::join(&package.directory, path)).await?, convert))
}

/// The specifier of the module at `module_path`, which is relative to the manifest or to the package, if it can be imported.
async fn find_specifier(
    project: &Project,
    package: &Package,
    manifest_path: &str,
    module_path: &str,
) -> Option<String> {
    for directory in [paths::parent(manifest_path), &package.directory] {
        let subpath = paths::get_relative_path(&package.directory, &paths::join(directory, module_path));
        if subpath.ends_with(".js") && project.resolve_package_entry(package, &subpath).await.is_some() {
            return Some(format!("{}{}", package.name.as_ref()?, &subpath[1..]));
        }
    }
    None
}

/// Removes each field that repeats one of the attributes of `declaration` in another case, since either name finds the
/// attribute. Hides the other fields that have no description, which are usually internal state.
fn simplify_fields(component: &mut Component, declaration: &Json) {
    let attribute_names: Vec<&str> =
        list_items(declaration, "attributes").filter_map(|attribute| attribute["name"].as_str()).collect();
    let normalized_names: Vec<String> = attribute_names.iter().map(|name| normalize_name(name)).collect();
    component.props.retain_mut(|prop| {
        let is_field = prop.kind.is_none() && !attribute_names.contains(&prop.name.as_str());
        prop.hidden |= is_field && prop.description.is_none() && !attribute_names.is_empty();
        !is_field || !normalized_names.contains(&normalize_name(&prop.name))
    });
}

/// Returns an export for each element of `package`.
#[boxed]
pub async fn read_elements(project: &Project, package: &Package) -> Result<Vec<Export>, LoadError> {
    let Some((path, convert)) = locate_manifest(project, package).await else { return Ok(Vec::new()) };
    let json: Json = project
        .read_json(&path)
        .await
        .map_err(|error| LoadError::new(project.display_path(&path), error.to_string()))?;
    let manifest = convert(&json);
    let (mut declarations, mut module_paths) = (HashMap::new(), HashMap::new());
    for module in list_items(&manifest, "modules") {
        for declaration in list_items(module, "declarations") {
            let Some(tag) = declaration["tagName"].as_str() else { continue };
            declarations.insert(tag, declaration);
            module_paths.entry(tag).or_insert(&module["path"]);
        }
        let definitions = list_items(module, "exports").filter(|export| export["kind"] == "custom-element-definition");
        module_paths.extend(definitions.filter_map(|definition| Some((definition["name"].as_str()?, &module["path"]))));
    }
    let mut exports = Vec::new();
    for (tag, mut component) in elements::parse_components(&manifest) {
        let module_path = module_paths.get(tag.as_str()).and_then(|path| path.as_str()).unwrap_or_default();
        let specifier = find_specifier(project, package, &path, module_path).await;
        let identity = format!("{path}/{tag}#{tag}");
        let declaration = declarations.get(tag.as_str()).copied().unwrap_or(&Json::Null);
        simplify_fields(&mut component, declaration);
        component.class_name = declaration["name"].as_str().map(str::to_owned);
        exports.push(Export::from_element(package, path.clone(), tag, identity, specifier, component));
    }
    Ok(exports)
}
