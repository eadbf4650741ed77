//! Extracts stories from a module in any version of Component Story Format, using the interpreter.

mod angular;
mod component;
mod conditional_args;
mod conventions;
mod dependencies;
mod render;
mod svelte;
mod template;

use std::collections::HashMap;

use serde_json::Value as Json;
use storybook_interpreter::{Certainty, Interpreter, ModuleId, ObjectKind, Value, create_marker, is_marker};
use storybook_model::{Args, Entry, Framework, Origin, Prop, PropKind, Story, StoryGroup, normalize_name};
use swc_atoms::Atom;

pub use self::component::{DocgenKey, reconcile_names, resolve_component_name};
use self::conditional_args::ArgConditions;
pub use self::dependencies::find_dependencies;
use self::render::RenderAnalysis;
pub use self::template::UNKNOWN_PLACEHOLDER;
use super::arg_types;

/// The annotations that `.storybook/preview` applies to every story.
#[derive(Clone, Default)]
pub struct PreviewAnnotations {
    args: Args,
    arg_types: Vec<Prop>,
    arg_conditions: ArgConditions,
    pub tags: Vec<String>,
    pub global_names: Vec<String>,
}

pub struct StoryFile {
    pub group: StoryGroup,

    /// The component's key in project-wide docgen. Set if the component has no attached docgen.
    pub docgen_key: Option<DocgenKey>,
    /// Ids of the index entries whose story could not be evaluated.
    pub unresolved_story_ids: Vec<String>,
}

/// Returns a preview's annotation objects: its named exports, then its default export or the argument of
/// `definePreview`.
fn get_preview_layers(interpreter: &mut Interpreter<'_>, namespace: &Value) -> [Value; 2] {
    let default = interpreter.get_field(namespace, "default");
    let input = interpreter.get_sole_argument(&default).or_else(|| interpreter.get_own_field(&default, "input"));
    [namespace.clone(), input.unwrap_or(default)]
}

pub fn extract_global_names(interpreter: &mut Interpreter<'_>, namespace: &Value) -> Vec<String> {
    let mut names = Vec::new();
    for layer in get_preview_layers(interpreter, namespace) {
        for key in ["globalTypes", "initialGlobals", "globals"] {
            let declarations = interpreter.get_likely_path(&layer, &[key]);
            names.extend(interpreter.get_keys(&declarations).0.iter().map(ToString::to_string));
        }
    }
    names
}

pub fn extract_preview_annotations(interpreter: &mut Interpreter<'_>, namespace: &Value) -> PreviewAnnotations {
    let mut preview = PreviewAnnotations {
        global_names: extract_global_names(interpreter, namespace),
        ..PreviewAnnotations::default()
    };
    for layer in &get_preview_layers(interpreter, namespace) {
        // Assume that a preview that cannot be evaluated sets no args, which is true of nearly all previews.
        let mut args = extract_args(interpreter, layer);
        args.shift_remove("$");
        preview.args.extend(args);
        preview.tags.extend(get_string_array(interpreter, layer, "tags"));
        preview.arg_conditions = preview.arg_conditions.with_layer(interpreter, layer);
        preview.arg_types.extend(extract_arg_types(interpreter, layer));
    }
    preview
}

/// Returns the annotations of a story or meta: `input` for a CSF factory, else `value` itself.
pub fn get_annotations(interpreter: &mut Interpreter<'_>, value: &Value) -> Value {
    let value = interpreter.force(value);
    if matches!(interpreter.get_kind(&value), Some(ObjectKind::CsfFactory)) {
        interpreter.get_field(&value, "input")
    } else {
        value
    }
}

fn extract_args(interpreter: &mut Interpreter<'_>, annotations_object: &Value) -> Args {
    let args = interpreter.get_likely_path(annotations_object, &["args"]);
    match interpreter.to_json(&args, Certainty::Certain) {
        Json::Object(args) if args.get("$").is_none_or(|kind| kind == "unknown" || kind == "large") => args,
        _ => Args::new(),
    }
}

fn extract_arg_types(interpreter: &mut Interpreter<'_>, annotations_object: &Value) -> Vec<Prop> {
    let declared_arg_types = interpreter.get_likely_path(annotations_object, &["argTypes"]);
    arg_types::parse_arg_types(&interpreter.to_json(&declared_arg_types, Certainty::Likely), Origin::ArgTypes)
}

pub fn get_string_array(interpreter: &mut Interpreter<'_>, object: &Value, key: &str) -> Vec<String> {
    let list = interpreter.get_likely_path(object, &[key]);
    let items = interpreter.get_items(&list).unwrap_or_default();
    items.iter().filter_map(|item| Some(interpreter.get_string(item)?.to_string())).collect()
}

pub fn get_string_at_path(interpreter: &mut Interpreter<'_>, value: &Value, path: &[&str]) -> Option<String> {
    let property = interpreter.get_likely_path(value, path);
    interpreter.get_string(&property).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// Merges `overrides` into `base`. If `overrides` is incomplete, every `base` arg that it may replace becomes unknown.
fn merge_args(base: &Args, overrides: Args) -> Args {
    let mut args = base.clone();
    if overrides.contains_key("$") {
        args.iter_mut().filter(|(name, _)| *name != "$").for_each(|(_, value)| *value = create_marker("unknown"));
    }
    args.extend(overrides);
    args.retain(|_, value| value["$"] != "undefined");
    args
}

fn extract_design_urls(interpreter: &mut Interpreter<'_>, annotations_object: &Value) -> Vec<String> {
    let design = interpreter.get_likely_path(annotations_object, &["parameters", "design"]);
    let designs = interpreter.get_items(&design).unwrap_or_else(|| vec![design]);
    // Extract only `url`: a design parameter may also contain an access token.
    designs.iter().filter_map(|design| get_string_at_path(interpreter, design, &["url"])).collect()
}

/// Finds the export that defines `entry`. Storybook derives story ids by converting export names to kebab case.
fn find_story_export<'a>(
    entry: &Entry,
    exports_by_normalized_name: &HashMap<String, Vec<&'a Atom>>,
) -> Option<&'a Atom> {
    if let Some(name) = &entry.export_name {
        return exports_by_normalized_name
            .get(&normalize_name(name))?
            .iter()
            .copied()
            .find(|export| export.as_str() == name);
    }
    let suffix = entry.id.rsplit_once("--")?.1;
    let candidates =
        exports_by_normalized_name.get(&normalize_name(suffix))?.iter().copied().filter(|name| **name != "default");
    // A helper's name may differ from a story's only in case: `primary` and `Primary`.
    let get_rank =
        |name: &&Atom| (heck::AsKebabCase(name.as_str()).to_string() != suffix, name.starts_with(char::is_lowercase));
    candidates.min_by_key(get_rank)
}

/// Extracts the component and the stories listed in `entries` from the module's `namespace`.
pub fn extract_story_file(
    interpreter: &mut Interpreter<'_>,
    module: ModuleId,
    namespace: &Value,
    entries: &[Entry],
    preview: &PreviewAnnotations,
    framework: Framework,
) -> StoryFile {
    interpreter.run_member_writes(module, &["args", "argTypes", "parameters"]);
    let exports = interpreter.get_keys(namespace).0;
    let meta = find_meta(interpreter, namespace, &exports);
    let is_factory = matches!(interpreter.get_kind(&meta), Some(ObjectKind::CsfFactory));
    let meta = get_annotations(interpreter, &meta);
    let component_value = interpreter.get_likely_path(&meta, &["component"]);
    let (mut component, docgen_key) = component::extract_component(interpreter, &meta, &component_value, framework);
    let meta_args = merge_args(&preview.args, extract_args(interpreter, &meta));
    let meta_conditions = preview.arg_conditions.with_layer(interpreter, &meta);
    let meta_render = interpreter.get_likely_path(&meta, &["render"]);
    let mut declared_arg_types = extract_arg_types(interpreter, &meta);
    declared_arg_types.extend(preview.arg_types.iter().cloned());
    let svelte_stories = svelte::extract_stories(interpreter, module, entries);

    let mut exports_by_normalized_name = HashMap::<_, Vec<_>>::new();
    for name in &exports {
        exports_by_normalized_name.entry(normalize_name(name)).or_default().push(name);
    }
    let (mut stories, mut renders, mut render_functions) = (Vec::new(), Vec::new(), Vec::new());
    let (mut unresolved_story_ids, mut story_arg_types) = (Vec::new(), Vec::new());
    for entry in entries {
        let story_export = svelte_stories.get(&entry.id).cloned().or_else(|| {
            let export_name = find_story_export(entry, &exports_by_normalized_name)?;
            Some(interpreter.get_field(namespace, export_name))
        });
        let story = get_annotations(interpreter, &story_export.unwrap_or(Value::Unknown));
        if story == Value::Unknown {
            unresolved_story_ids.push(entry.id.clone());
        }
        let story_render = interpreter.get_likely_path(&story, &["render"]);
        // In precedence order. A CSF 2 story is its own render function.
        let render_candidates = [&story, &story_render, &meta_render];
        let render = render_candidates
            .into_iter()
            .find_map(|value| RenderAnalysis::from_function(interpreter, value, &component_value));
        let mut design_urls = extract_design_urls(interpreter, &story);
        if design_urls.is_empty() {
            design_urls = extract_design_urls(interpreter, &meta);
        }
        story_arg_types.extend(extract_arg_types(interpreter, &story));
        let args = merge_args(&meta_args, extract_args(interpreter, &story));
        stories.push(Story {
            id: entry.id.clone(),
            name: entry.name.clone(),
            description: get_string_at_path(interpreter, &story, &["parameters", "docs", "description", "story"]),
            excluded_args: meta_conditions.with_layer(interpreter, &story).list_excluded_args(&args),
            args,
            is_excluded_from_manifest: entry.is_excluded_from_manifest,
            source: get_string_at_path(interpreter, &story, &["parameters", "docs", "source", "originalSource"]),
            snippet: get_string_at_path(interpreter, &story, &["parameters", "docs", "source", "code"])
                .or_else(|| get_string_at_path(interpreter, &story, &["parameters", "__svelteCsf", "rawCode"])),
            designs: design_urls,
            scope: None,
            has_render: render.is_some() || !story_render.is_nullish() || !meta_render.is_nullish(),
            explicit_props: render.as_ref().map(|render| render.component_props.clone()).unwrap_or_default(),
        });
        renders.push(render);
        render_functions
            .push(render_candidates.into_iter().find(|value| interpreter.get_function(value).is_some()).cloned());
    }

    // Call render functions last, because they may mutate module state.
    if !matches!(framework, Framework::React | Framework::Svelte) {
        for (story, function) in stories.iter_mut().zip(render_functions) {
            story.snippet =
                story.snippet.take().or_else(|| template::render_markup(interpreter, &function?, &story.args));
        }
    }

    // Ignore story-level argTypes for props that the component or the meta already declares.
    story_arg_types.retain(|prop| {
        !prop.hidden && declared_arg_types.iter().chain(&component.props).all(|existing| existing.name != prop.name)
    });
    component.add_props(declared_arg_types.into_iter().chain(story_arg_types).chain(infer_props_from_args(&stories)));
    for prop in component.props.iter_mut().filter(|prop| !prop.origin.is_from_code() && prop.kind.is_none()) {
        if render::is_story_only_arg(&prop.name, &stories, &renders) {
            prop.kind = Some(PropKind::Control);
        }
    }
    let conventions = Some(conventions::extract_conventions(interpreter, &meta, is_factory));
    let title = entries.first().map(|entry| entry.title.as_str()).unwrap_or_default();
    let mut group = StoryGroup { component, stories, style: conventions, ..StoryGroup::default() };
    let is_wrapper =
        framework == Framework::Angular && angular::inline_wrappers(interpreter, module, title, &mut group);
    if is_wrapper {
        (group.component.export_name, group.component.class_name) = (None, None);
    }
    StoryFile { group, docgen_key: docgen_key.filter(|_| !is_wrapper), unresolved_story_ids }
}

pub fn get_meta_annotations(interpreter: &mut Interpreter<'_>, namespace: &Value) -> Value {
    let exports = interpreter.get_keys(namespace).0;
    let meta = find_meta(interpreter, namespace, &exports);
    get_annotations(interpreter, &meta)
}

fn find_meta(interpreter: &mut Interpreter<'_>, namespace: &Value, exports: &[Atom]) -> Value {
    let mut meta = interpreter.get_field(namespace, "default");
    // A CSF factory file need not export its meta, but each story references it.
    for export in exports {
        if meta == Value::Undefined {
            let story = interpreter.get_field(namespace, export);
            let story = interpreter.force(&story);
            meta = interpreter.get_own_field(&story, "meta").unwrap_or(Value::Undefined);
        }
    }
    interpreter.force(&meta)
}

/// Infers a prop from each arg value, as Storybook does.
fn infer_props_from_args(stories: &[Story]) -> Vec<Prop> {
    let mut props = indexmap::IndexMap::new();
    for (name, value) in stories.iter().flat_map(|story| &story.args).filter(|(name, _)| *name != "$") {
        let text = match value {
            Json::String(_) => Some("string"),
            Json::Bool(_) => Some("boolean"),
            Json::Number(_) => Some("number"),
            Json::Array(_) => Some("array"),
            Json::Object(_) if !is_marker(value) => Some("object"),
            _ => value["$"].as_str().filter(|kind| matches!(*kind, "function" | "element")),
        };
        let prop: &mut Prop = props.entry(name).or_insert_with(|| Prop::new(name, Origin::Args));
        if prop.r#type.is_none() {
            prop.r#type = text.map(|text| storybook_model::PropType { text: text.into(), ..Default::default() });
        }
    }
    props.into_values().collect()
}
