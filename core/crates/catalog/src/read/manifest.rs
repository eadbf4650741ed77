//! Parses Storybook component manifests. Version 0 inlines all data; version 1 references separate files with `$ref`.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use storybook_model::{Component, Origin, PropCompleteness, Story, StoryGroup};
use storybook_syntax::jsdoc::JsDoc;

use super::lenient::{LenientList, LenientMap, LenientString, deserialize_or_default};
use super::{arg_types, docgen, find_import_statement};

/// Each component's JSON is parsed on demand.
#[derive(Deserialize)]
pub struct Manifest {
    #[serde(alias = "docs")]
    components: HashMap<String, Box<RawValue>>,
}

impl Manifest {
    pub fn find_entry(&self, id: &str) -> Option<Json> {
        serde_json::from_str(self.components.get(id)?.get()).ok()
    }
}

/// Splits a `{"$ref": …}` value into its file path and JSON pointer.
pub fn parse_reference(json: &Json) -> Option<(&str, &str)> {
    json["$ref"].as_str()?.split_once('#')
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ManifestEntry {
    name: LenientString,
    path: LenientString,
    description: LenientString,
    import: LenientString,
    js_doc_tags: Json,
    react_docgen: Json,
    react_docgen_typescript: Json,
    react_component_meta: Json,
    arg_types: Json,
    subcomponents: LenientMap<ManifestEntry>,
    /// An array in version 0, and an object in version 1.
    stories: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ManifestStory {
    id: String,
    description: LenientString,
    snippet: LenientString,
}

/// Parses one manifest entry into its story file path and story group.
pub fn parse_story_group(entry: &Json) -> (Option<String>, StoryGroup) {
    let mut entry: ManifestEntry = deserialize_or_default(entry);
    let manifest_stories = deserialize_or_default::<LenientList<ManifestStory>>(&entry.stories).into_items();
    let manifest_stories = manifest_stories.chain(
        deserialize_or_default::<LenientMap<ManifestStory>>(&entry.stories)
            .into_entries()
            .map(|(_, manifest_story)| manifest_story),
    );
    let build_story = |ManifestStory { id, description, snippet }| Story {
        id,
        description: description.into_non_blank(),
        snippet: snippet.into_non_blank(),
        ..Story::default()
    };
    let stories = manifest_stories.map(build_story).collect();
    (
        std::mem::take(&mut entry.path).into_non_blank(),
        StoryGroup { component: parse_component(entry), stories, ..StoryGroup::default() },
    )
}

fn parse_component(entry: ManifestEntry) -> Component {
    let react_docgen_json = [&entry.react_component_meta, &entry.react_docgen_typescript, &entry.react_docgen];
    let react_docgen_json = react_docgen_json.into_iter().find(|json| json.is_object());
    let mut docgen_component =
        react_docgen_json.map(|json| docgen::react::parse_docgen(json, Origin::Manifest)).unwrap_or_default();
    if react_docgen_json.is_none() {
        docgen_component.props = arg_types::parse_arg_types(&entry.arg_types, Origin::Manifest);
        docgen_component.prop_completeness =
            if docgen_component.props.is_empty() { PropCompleteness::Unknown } else { PropCompleteness::Documented };
    }
    let name = entry.name.into_non_blank();
    let import = name.as_ref().and_then(|name| find_import_statement(&entry.import.unwrap_or_default(), name));
    // If the manifest found no component, `name` is derived from the title and is not an export name.
    let export_name =
        name.filter(|_| react_docgen_json.is_some() || import.is_some() || !docgen_component.props.is_empty());
    let mut component = Component { export_name, ..Component::default() };
    JsDoc::parse(&entry.description.unwrap_or_default())
        .with_tags(&entry.js_doc_tags)
        .apply_to_component(&mut component);
    component.merge(Component { import: docgen_component.import.take().or(import), ..docgen_component });
    component.parts = entry.subcomponents.into_entries().map(|(_, part)| parse_component(part)).collect();
    component.parts.retain(|part| part.export_name.is_some());
    clear_duplicated_part_docgen(&mut component);
    component
}

/// If react-docgen has no result for `Tabs.List`, the manifest repeats the docgen of `Tabs`. Removes such copies.
fn clear_duplicated_part_docgen(component: &mut Component) {
    let Component { props, description, parts, .. } = component;
    for part in parts {
        let has_same_props = part.props.iter().map(|prop| &prop.name).eq(props.iter().map(|prop| &prop.name));
        if !props.is_empty() && has_same_props && part.description == *description {
            *part =
                Component { export_name: part.export_name.take(), import: part.import.take(), ..Component::default() };
        }
    }
}
