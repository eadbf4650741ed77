//! Merges a built Storybook with the installed package that it documents. Types come from the package, because its
//! version can differ from the Storybook's. Stories and descriptions come from the Storybook.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use storybook_model::{
    Component, EntryKind, Framework, PropCompleteness, PropKind, StoryGroup, get_component_segment, get_last_segment,
    get_root_identifier, is_dom_attribute, normalize_name,
};

use super::Catalog;
use super::components::StorylessSource;
use crate::read::Reader;

/// A package is a Storybook's own if the names in both are at least this share of the shorter list.
const MIN_SHARED_NAME_RATIO: f64 = 0.3;

/// The exports of the package that one Storybook documents, by normalized name.
type ExportsByName = HashMap<String, StorylessSource>;

#[derive(Default)]
pub struct InstalledTypes {
    /// By the index of the Storybook's reader.
    exports_by_reader: HashMap<usize, ExportsByName>,
    /// The reader index and the title of each export that a story title names.
    documented_exports: HashSet<(usize, String)>,
}

fn collect_story_names(reader: &dyn Reader) -> HashSet<String> {
    let stories = reader.entries().iter().filter(|entry| entry.kind == EntryKind::Story && !entry.is_composed);
    stories.map(|entry| normalize_name(get_component_segment(&entry.title))).collect()
}

/// Omits the application's own components, which can have the names of a library's.
fn collect_exports(reader_index: usize, reader: &dyn Reader) -> ExportsByName {
    let is_package = reader.project().is_some() && reader.get_application().is_none();
    let components = reader.list_storyless_components().into_iter().filter(|_| is_package);
    let sources = components.map(|component| StorylessSource { reader_index, title: component.title.to_owned() });
    sources.map(|source| (normalize_name(get_last_segment(&source.title)), source)).collect()
}

impl InstalledTypes {
    pub fn new(readers: &[Arc<dyn Reader>]) -> Self {
        let mut installed_types = Self::default();
        let builds = readers.iter().enumerate().filter(|(_, reader)| readers.len() > 1 && reader.project().is_none());
        for (build_index, build) in builds {
            let story_names = collect_story_names(&**build);
            let packages = readers.iter().enumerate().map(|(index, reader)| collect_exports(index, &**reader));
            let count_shared =
                |exports: &ExportsByName| story_names.iter().filter(|name| exports.contains_key(*name)).count();
            let Some(exports) = packages.max_by_key(count_shared) else { continue };
            let min_count = MIN_SHARED_NAME_RATIO * story_names.len().min(exports.len()) as f64;
            if (count_shared(&exports) as f64) < min_count.max(1.0) {
                continue;
            }
            let documented = story_names.iter().filter_map(|name| exports.get(name));
            installed_types
                .documented_exports
                .extend(documented.map(|source| (source.reader_index, source.title.clone())));
            installed_types.exports_by_reader.insert(build_index, exports);
        }
        installed_types
    }

    /// Whether a story group stands for the export that reader `reader_index` lists under `title`.
    pub fn has_stories(&self, reader_index: usize, title: &str) -> bool {
        !self.documented_exports.is_empty() && self.documented_exports.contains(&(reader_index, title.to_owned()))
    }
}

/// Adds the descriptions and controls of `documented` to `installed`, which decides the props that exist.
fn add_documentation(installed: &mut Component, mut documented: Component) {
    if installed.prop_completeness == PropCompleteness::Closed {
        let exists = |name: &str| {
            installed.find_prop(name).is_some()
                || (installed.element.is_some() && is_dom_attribute(name))
                || installed.has_undescribed_prop(name)
        };
        documented.props.retain(|prop| exists(&prop.name) || !prop.origin.is_from_code());
        for prop in &mut documented.props {
            if !exists(&prop.name) {
                prop.kind = Some(PropKind::Control);
            }
            // These can belong to another version.
            (prop.required, prop.deprecated) = (None, None);
        }
        (documented.undocumented_props, documented.branches, documented.types) = Default::default();
    }
    installed.description = documented.description.take().or(installed.description.take());
    for part in std::mem::take(&mut documented.parts) {
        match installed.parts.iter_mut().find(|existing| existing.export_name == part.export_name) {
            Some(existing) => add_documentation(existing, part),
            None if part.export_name.as_deref().is_some_and(|name| name.contains('.')) => installed.parts.push(part),
            // The package lists it as a component of its own, or does not export it.
            None => {}
        }
    }
    // The dependency graph is computed from the build, so the build's identity is kept.
    installed.identity = documented.identity.take().or(installed.identity.take());
    installed.merge(documented);
}

impl Catalog {
    async fn load_export(&self, source: &StorylessSource) -> StoryGroup {
        self.readers[source.reader_index].load_storyless_group(&source.title).await
    }

    /// Returns `group` unchanged unless it is from a build that is paired with a package.
    pub(super) async fn apply_installed_types(&self, mut group: StoryGroup) -> StoryGroup {
        let positions = self.by_title.get(&group.title).into_iter().flatten();
        let exports = positions.into_iter().find_map(|(index, _)| self.installed_types.exports_by_reader.get(index));
        let Some(exports) = exports.filter(|_| !group.stories.is_empty() || group.fatal_error.is_some()) else {
            return group;
        };
        let title_export = exports.get(&normalize_name(get_component_segment(&group.title)));
        let tag = group.component.export_name.clone().filter(|_| group.framework == Framework::React);
        let tag_export = tag.as_deref().and_then(|tag| exports.get(&normalize_name(get_root_identifier(tag))));
        let mut is_title_export_merged = false;
        if let Some(source) = tag_export.or(title_export).filter(|_| group.framework == Framework::React) {
            let StoryGroup { component: installed, load_errors, .. } = self.load_export(source).await;
            let mut installed = crate::read::promote_part(installed, tag.clone());
            // A tag that the package does not export is a part, or a wrapper that only the stories have.
            let is_same_component = tag.is_none() || tag_export.is_some() || installed.export_name == tag;
            if is_same_component {
                add_documentation(&mut installed, std::mem::take(&mut group.component));
                group.component = installed;
                group.load_errors.extend(load_errors);
                is_title_export_merged = title_export.is_some_and(|export| export.title == source.title);
            }
        }
        // The export is not listed by itself, so it must be reachable from this group.
        if let Some(source) = title_export.filter(|_| !is_title_export_merged) {
            let mut installed = self.load_export(source).await.component;
            let parts = std::mem::take(&mut installed.parts);
            std::iter::once(installed).chain(parts).for_each(|part| group.component.add_part(part));
        }
        group
    }
}
