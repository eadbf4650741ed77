//! Extracts the docgen, parts and tag name of a meta's `component`.

use storybook_interpreter::{Certainty, Interpreter, ObjectKind, Value};
use storybook_model::{
    Component, Framework, Origin, Prop, PropCompleteness, PropKind, StoryGroup, is_component_name, normalize_name,
};
use storybook_syntax::jsdoc::JsDoc;

use crate::read::docgen;

const DOCGEN_KEYS: [&str; 2] = ["__docgenInfo", "__docgen"];
const WRAPPER_SUFFIXES: [&str; 5] = ["Example", "Demo", "Story", "Template", "WithState"];
/// The suffixes of the function that `memo` or `forwardRef` wraps.
const INNER_SUFFIXES: [&str; 3] = ["Inner", "Impl", "Internal"];
const MAX_WRAPPER_DEPTH: usize = 4;

/// Key into project-wide docgen: a custom element's tag, or an Angular component's class name.
pub type DocgenKey = String;

pub fn extract_component(
    interpreter: &mut Interpreter<'_>,
    meta: &Value,
    component_value: &Value,
    framework: Framework,
) -> (Component, Option<DocgenKey>) {
    let mut component = Component::default();
    let description = super::get_string_at_path(interpreter, meta, &["parameters", "docs", "description", "component"]);
    JsDoc::parse(&description.unwrap_or_default()).apply_to_component(&mut component);
    component.identity = interpreter.get_identity(component_value);
    let class_name = interpreter.get_class_name(component_value);
    let selector = interpreter
        .get_decorator_options(component_value)
        .iter()
        .find_map(|options| super::get_string_at_path(interpreter, options, &["selector"]));
    // A minifier shortens the name of a class.
    let is_authored_name = |name: &String| framework == Framework::Angular && name.len() > 3 && is_component_name(name);
    component.class_name = class_name.as_ref().map(ToString::to_string).filter(is_authored_name);
    let attached_docgen = find_attached_docgen(interpreter, component_value);
    let docgen_key = attached_docgen
        .is_none()
        .then(|| class_name.or_else(|| interpreter.get_string(component_value)))
        .flatten()
        .map(|key| key.to_string());
    component.merge(attached_docgen.unwrap_or_default());
    component.export_name = component.export_name.or(selector);
    if framework == Framework::Vue {
        add_compiled_members(interpreter, component_value, &mut component);
    }
    if component.export_name.is_none() {
        component.export_name = interpreter
            .get_own_field(component_value, "displayName")
            .and_then(|name| interpreter.get_string(&name))
            .map(|name| name.to_string());
    }

    let parts = interpreter.get_likely_path(meta, &["subcomponents"]);
    for name in interpreter.get_keys(&parts).0 {
        let part = interpreter.get_likely_path(&parts, &[&name]);
        let mut part = find_attached_docgen(interpreter, &part).unwrap_or_default();
        if is_component_name(&name) && !part.export_name.as_ref().is_some_and(|current_name| current_name.contains('.'))
        {
            part.export_name = Some(name.to_string());
        }
        if part.export_name.is_some() {
            component.add_part(part);
        }
    }
    // A static member such as `Tabs.List = …` is a part even if `subcomponents` omits it.
    if let Some(parent) = component.export_name.clone() {
        for name in interpreter.get_own_keys(component_value).into_iter().filter(|name| is_component_name(name)) {
            let member = interpreter.get_own_field(component_value, &name).unwrap_or(Value::Unknown);
            if let Some(part) = find_attached_docgen(interpreter, &member) {
                component.add_part(Component { export_name: Some(format!("{parent}.{name}")), ..part });
            }
        }
    }
    (component, docgen_key)
}

/// Vue docgen omits props and events with imported types, but the compiled component lists every name.
fn add_compiled_members(interpreter: &mut Interpreter<'_>, component_value: &Value, component: &mut Component) {
    let mut list_names = |key: &str| -> Vec<String> {
        let members = interpreter.get_likely_path(component_value, &[key]);
        match interpreter.get_items(&members) {
            Some(_) => super::get_string_array(interpreter, component_value, key),
            None => interpreter.get_keys(&members).0.iter().map(ToString::to_string).collect(),
        }
    };
    component.undocumented_props = list_names("props");
    let mut event_names = list_names("emits");
    event_names.retain(|name| component.find_prop(name).is_none());
    let build_event = |name: String| Prop { kind: Some(PropKind::Event), ..Prop::new(name, Origin::Docgen) };
    component.props.extend(event_names.into_iter().map(build_event));
    let model_names: Vec<String> =
        component.props.iter().filter_map(|event| Some(event.name.strip_prefix("update:")?.to_owned())).collect();
    let models = component.props.iter_mut().filter(|prop| model_names.contains(&prop.name));
    models.for_each(|prop| prop.is_bindable = Some(true));
}

/// Returns the docgen attached to `component_value`, unwrapping `memo`, `forwardRef` and identity calls.
fn find_attached_docgen(interpreter: &mut Interpreter<'_>, component_value: &Value) -> Option<Component> {
    let mut component_value = component_value.clone();
    for _ in 0..MAX_WRAPPER_DEPTH {
        if let Some(docgen) = DOCGEN_KEYS.iter().find_map(|key| interpreter.get_own_field(&component_value, key)) {
            return Some(docgen::parse_attached_docgen(
                &interpreter.to_json(&docgen, Certainty::Likely),
                Origin::Docgen,
            ));
        }
        component_value = match interpreter.get_kind(&component_value) {
            Some(ObjectKind::WrappedComponent(inner)) => inner.clone(),
            _ => Some(interpreter.force(&component_value)).filter(|forced| *forced != component_value)?,
        };
    }
    None
}

/// Prefers the manifest's name, which is the one that the story file imports, unless only the docgen name matches the
/// title. In that case the manifest's name is a local alias.
pub fn reconcile_names(group: &mut StoryGroup, manifest_component: &mut Component) {
    let current_name = group.component.export_name.clone();
    if current_name.as_deref().map(normalize_name) == Some(normalize_name(group.name()))
        && manifest_component.export_name != current_name
    {
        manifest_component.rename(current_name);
        manifest_component.import = None;
    }
    group.component.rename(manifest_component.export_name.clone());
}

/// The export name behind a `displayName` such as `AcmeButton` or `ButtonInner`. The title and the component's file
/// must both have it, and for a prefixed name the stories must render it too.
fn find_unaffixed_name(group: &StoryGroup, component_path: Option<&str>) -> Option<String> {
    let current_name = group.component.export_name.as_deref()?;
    let file_stem = component_path?.rsplit('/').next()?.split('.').next()?;
    let tags: Vec<&str> = group.stories.iter().flat_map(|story| story.list_tag_names()).collect();
    let is_prefixed = current_name.ends_with(file_stem)
        && tags.iter().any(|tag| tag.strip_suffix("Component").unwrap_or(tag) == file_stem);
    let is_inner = current_name.strip_prefix(file_stem).is_some_and(|suffix| INNER_SUFFIXES.contains(&suffix));
    let is_in_title = group.title.split('/').any(|segment| normalize_name(segment) == normalize_name(file_stem));
    let is_export_name = is_component_name(file_stem) && is_in_title && !tags.contains(&current_name);
    (is_export_name && (is_prefixed || is_inner)).then(|| file_stem.to_owned())
}

/// Chooses the component's tag name. Docgen reports the name in the defining file, which may differ from the export.
pub fn resolve_component_name(group: &mut StoryGroup, component_path: Option<&str>) {
    if !group.framework.is_tag_imported_by_name() {
        return;
    }
    let unaffixed_name = find_unaffixed_name(group, component_path);
    group.component.rename(unaffixed_name);
    let is_used_in_stories =
        |name: &str| group.stories.iter().any(|story| story.list_tag_names().any(|tag| tag == name));
    let title_name: String = group.name().split([' ', '-', '_']).map(capitalize_word).collect();
    let title_name = Some(title_name).filter(|name| is_component_name(name));
    // A name such as `ButtonExample` denotes a story-only wrapper.
    let is_wrapper = |current_name: &str, title_name: &str| {
        current_name.strip_prefix(title_name).is_some_and(|rest| {
            // A component that the story file imports has a path.
            WRAPPER_SUFFIXES.contains(&rest) || (rest == "Wrapper" && component_path.is_none())
        })
    };
    if let (Some(current_name), Some(title_name)) = (group.component.export_name.clone(), &title_name)
        && is_wrapper(&current_name, title_name)
    {
        group.component.import = group.component.import.take().map(|line| line.replacen(&current_name, title_name, 1));
        group.component.prop_completeness = PropCompleteness::Open;
        return group.component.rename(Some(title_name.clone()));
    }
    let name = match (group.component.export_name.clone().filter(|name| is_component_name(name)), title_name) {
        (Some(current_name), Some(title_name))
            if !is_used_in_stories(&current_name) && is_used_in_stories(&title_name) =>
        {
            Some(title_name)
        }
        (Some(current_name), _) => Some(current_name),
        (None, title_name) => title_name.filter(|title_name| {
            let matches_file_name = component_path.is_some_and(|path| {
                path.split(['/', '.']).any(|part| normalize_name(part) == normalize_name(title_name))
            });
            matches_file_name
                || is_used_in_stories(title_name)
                || group.component.prop_completeness != PropCompleteness::Unknown
        }),
    };
    group.component.export_name.take_if(|_| name.is_none());
    group.component.rename(name);
}

fn capitalize_word(word: &str) -> String {
    let mut characters = word.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
