//! Applies what the application does to the catalog: which of two components it means, and how it imports them.

use std::collections::BTreeMap;
use std::sync::Arc;

use storybook_discovery::{ComponentSource, DiscoveredApplication, LibraryRole, Usage, get_package_name};
use storybook_model::{Component, SearchHit, SortExt, format_import_statement, get_last_segment, get_root_identifier};
use storybook_project::{Project, paths};

use super::{Catalog, ComponentKey};
use crate::read::parse_import_specifier;

/// A component of the application precedes a library's component whose score is at most this many times its own.
const APPLICATION_SCORE_FACTOR: f64 = 1.3;

/// Of two components with one name, the greater is preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Preference {
    is_application_code: bool,
    is_not_icon: bool,
    element_count: usize,
    library_element_count: usize,
}

fn get_declaring_path(identity: &str) -> Option<&str> {
    identity.rsplit_once('#').map(|(path, _)| path)
}

fn get_import_specifier(component: &Component) -> Option<String> {
    parse_import_specifier(component.import.as_deref()?)
}

impl Catalog {
    pub fn get_application(&self) -> Option<&Arc<DiscoveredApplication>> {
        self.readers.iter().find_map(|reader| reader.get_application())
    }

    /// The project that contains the files of `get_application`.
    pub fn get_application_project(&self) -> Option<&Arc<Project>> {
        self.readers.iter().find(|reader| reader.get_application().is_some())?.project()
    }

    /// Whether the declaration `identity` is in the application's own files.
    pub fn is_application_code(&self, identity: &str) -> bool {
        self.get_application().zip(get_declaring_path(identity)).is_some_and(|(application, path)| {
            application.source_files.binary_search_by(|file| file.path.as_str().cmp(path)).is_ok()
        })
    }

    /// The titles of the components that the application's file `relative_path` declares.
    pub fn list_titles_declared_in(&self, relative_path: &str) -> Vec<&str> {
        let path = self.get_application().map(|application| paths::join(&application.root, relative_path));
        let is_declared = |key: &ComponentKey| matches!(key, ComponentKey::Declaration { identity, .. } if get_declaring_path(identity) == path.as_deref());
        self.components.iter().filter(|(key, _)| is_declared(key)).map(|(_, title)| title).collect()
    }

    /// The directory of an application that renders `component`, or else of the first application.
    pub fn find_application_directory(&self, component: &Component) -> Option<&str> {
        let (packages, usages) = (&self.get_application()?.packages, self.find_usages(component));
        let directories = || packages.iter().map(|package| package.directory.as_str());
        let has_usage = |directory: &&str| usages.iter().any(|usage| paths::is_within(&usage.file.path, directory));
        directories().rfind(has_usage).or(directories().next())
    }

    /// For a story of an installed component, which its own reader does not export, the import of that declaration.
    pub(super) fn find_export_import(&self, component: &Component) -> Option<String> {
        let identity = component.identity.as_deref().filter(|identity| identity.contains("/node_modules/"))?;
        let mut exports = self.readers.iter().flat_map(|reader| reader.list_storyless_components());
        let name = get_root_identifier(component.export_name.as_deref()?);
        exports.find(|export| export.identity == Some(identity) && get_last_segment(export.title) == name)?.import
    }

    /// The imports of `component` that the application renders.
    pub fn find_usages(&self, component: &Component) -> Vec<Usage<'_>> {
        let Some((application, tag)) = self.get_application().zip(component.export_name.as_deref()) else {
            return Vec::new();
        };
        application.find_usages(ComponentSource {
            name: get_root_identifier(tag),
            specifier: &get_import_specifier(component).unwrap_or_default(),
            declaring_path: component.identity.as_deref().and_then(get_declaring_path),
        })
    }

    fn rate_component(&self, application: &DiscoveredApplication, component: &Component) -> Preference {
        let specifier = get_import_specifier(component).unwrap_or_default();
        let library = application.libraries.iter().find(|library| get_package_name(&specifier) == Some(&library.name));
        Preference {
            is_application_code: component
                .identity
                .as_deref()
                .is_some_and(|identity| self.is_application_code(identity)),
            is_not_icon: library.is_none_or(|library| library.role != LibraryRole::Icons),
            element_count: self.find_usages(component).iter().map(|usage| usage.binding.element_count).sum(),
            library_element_count: library.map_or(0, |library| library.element_count),
        }
    }

    /// Keeps the application's own component, or else the one that it renders most. A choice between stories remains.
    pub(super) async fn retain_preferred(&self, candidates: &mut Vec<&ComponentKey>) {
        let has_export = candidates.iter().any(|key| self.is_storyless(key));
        let Some(application) = self.get_application().filter(|_| has_export && candidates.len() > 1) else { return };
        let groups = self.load_story_groups(candidates).await;
        let preferences: Vec<_> =
            groups.iter().map(|group| self.rate_component(application, &group.component)).collect();
        let highest = preferences.iter().max();
        let mut preferences = preferences.iter();
        candidates.retain(|_| preferences.next() == highest);
        if candidates.iter().all(|key| self.is_storyless(key)) {
            candidates.truncate(1);
        }
    }

    /// The other exports that have the name of `key`.
    pub fn list_namesakes(&self, key: &ComponentKey) -> Vec<&ComponentKey> {
        let name = get_last_segment(self.get_title(key));
        let components = self.components.iter();
        let namesakes = components.filter(|&(other, title)| get_last_segment(title) == name && other != key);
        namesakes.map(|(other, _)| other).filter(|other| self.is_storyless(other)).collect()
    }

    /// Reorders `hits` in favor of the application's own components. The scores stay in descending order.
    pub(super) fn promote_application_components(&self, hits: &mut [SearchHit]) {
        if self.get_application().is_none() {
            return;
        }
        for hit in hits.iter_mut() {
            let is_own = matches!(self.components.get_key(&hit.title),
                Some(ComponentKey::Declaration { identity, .. }) if self.is_application_code(identity));
            if !is_own {
                hit.score /= APPLICATION_SCORE_FACTOR;
            }
        }
        hits.stable_sort_by(|left, right| right.score.total_cmp(&left.score));
    }

    /// The import that the application uses most for `component`, or else the one in the style of its other imports.
    pub(super) async fn find_application_import(&self, component: &Component) -> Option<String> {
        let (application, project) = self.get_application().zip(self.get_application_project())?;
        let (name, specifier) =
            (get_root_identifier(component.export_name.as_deref()?), get_import_specifier(component)?);
        let mut counts = BTreeMap::<(&str, bool), usize>::new();
        for usage in self.find_usages(component).iter().filter(|usage| !usage.import.specifier.starts_with('.')) {
            *counts.entry((&usage.import.specifier, usage.binding.name == "default")).or_default() += 1;
        }
        if let Some(((specifier, is_default), _)) = counts.into_iter().max_by_key(|(_, count)| *count) {
            return Some(format_import_statement(
                &if is_default { name.to_owned() } else { format!("{{ {name} }}") },
                specifier,
            ));
        }
        if specifier.starts_with('.') {
            return Some(format!("{} // relative to the project's root", component.import.as_deref()?));
        }
        let subpath_specifier = format!("{specifier}/{name}");
        let library = application.libraries.iter().find(|library| library.name == specifier)?;
        application.prefers_subpath_imports(&library.name).then_some(())?;
        let path = project.resolve_package_entry(&library.package, &format!("./{name}")).await?;
        let has_default_export =
            project.parse_source(&path).await.ok()?.module.exports.keys().any(|name| name == "default");
        (has_default_export && paths::is_script(&path)).then(|| format_import_statement(name, &subpath_specifier))
    }
}
