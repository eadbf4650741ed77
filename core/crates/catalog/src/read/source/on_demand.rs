//! Evaluates single exports of a source on demand, without loading the groups that list them.

use std::sync::Arc;

use storybook_model::{Component, Exports, LoadError, SortExt, get_root_identifier};
use storybook_project::{Package, paths};

use super::export_names::read_export_names;
use super::exports::Export;
use super::story_components::ListedExport;
use super::{FRAMEWORK, SourceReader};

const MODULE_SUFFIXES: [&str; 9] =
    ["", ".js", ".mjs", ".cjs", ".jsx", ".json", "/index.js", "/index.mjs", "/package.json"];

impl SourceReader {
    /// The name and the identity of each exported component.
    pub(crate) fn list_exported_components(&self) -> impl Iterator<Item = (&str, &str)> {
        let listed_exports = &self.story_components.listed_exports;
        let exports = self.story_components.api.exports.iter().filter(|export| export.is_component);
        exports
            .filter(|export| listed_exports.contains_key(&export.name))
            .map(|export| (&*export.name, &*export.identity))
    }

    /// The name and the import specifier of each component that is a named export.
    pub(crate) fn list_named_exports(&self) -> impl Iterator<Item = (&str, String)> {
        let exports = self.story_components.api.exports.iter();
        let exports = exports.filter(|export| export.is_component && export.exported_name != "default");
        exports.filter_map(|export| Some((&*export.name, export.specifier.clone()?)))
    }

    /// The name of each member of the exported namespace `name`, with the namespace's specifier.
    pub(crate) fn list_namespace_members(&self, name: &str) -> Vec<(&str, String)> {
        let namespaces = self.story_components.api.exports.iter().filter(|export| export.name == name);
        let members = namespaces.flat_map(|export| {
            export.member_identities.iter().filter_map(|(member, _)| Some((member.as_str(), export.specifier.clone()?)))
        });
        members.collect()
    }

    /// Every exported component in order of name, with the title of the group that lists it.
    pub(crate) fn list_listed_exports(&self) -> Vec<&ListedExport> {
        let mut exports: Vec<_> = self.story_components.listed_exports.values().flatten().collect();
        exports.stable_sort_by_key(|listed| &listed.export.name);
        exports
    }

    /// The identities of the main components of the story files.
    pub(crate) fn list_story_identities(&self) -> std::collections::HashSet<&str> {
        self.story_components.exports_by_story_file.values().map(|export| &*export.identity).collect()
    }

    /// The exports that have the name of the root of `tag`.
    pub(crate) fn find_listed_exports(&self, tag: &str) -> &[ListedExport] {
        self.story_components.listed_exports.get(get_root_identifier(tag)).map_or(&[], Vec::as_slice)
    }

    /// Whether `answer_queries` gives all that a check needs of the group `title`.
    pub(crate) fn is_checked_on_demand(&self, title: &str) -> bool {
        self.story_components.is_checked_on_demand.get(title) == Some(&true)
    }

    /// Whether `specifier` is an entry point of this source, or another path in one of its packages.
    pub(crate) fn provides_module(&self, specifier: &str) -> bool {
        self.story_components.api.entry_paths.contains_key(specifier) || self.find_subpath(specifier).is_some()
    }

    fn find_subpath(&self, specifier: &str) -> Option<(&Package, String)> {
        self.packages.iter().find_map(|package| {
            let subpath = specifier.strip_prefix(package.name.as_ref()?).filter(|rest| rest.starts_with('/'))?;
            Some((&**package, format!(".{subpath}")))
        })
    }

    pub(super) async fn resolve_entry_path(&self, specifier: Option<&str>) -> Option<String> {
        if let Some(path) = self.story_components.api.entry_paths.get(specifier?) {
            return Some(path.clone());
        }
        let (package, subpath) = self.find_subpath(specifier?)?;
        self.project.resolve_package_entry(package, &subpath).await.filter(|path| paths::is_script(path))
    }

    /// Whether `specifier` is a subpath of an installed package that has no file for it, not even an untyped one.
    async fn is_missing_module(&self, specifier: &str) -> bool {
        let Some((package, subpath)) = self.find_subpath(specifier) else { return false };
        let targets = package.get_targets(&subpath).into_iter().map(|target| paths::join(&package.directory, &target));
        let candidates: Vec<String> =
            targets.flat_map(|target| MODULE_SUFFIXES.map(|suffix| format!("{target}{suffix}"))).collect();
        package.is_installed() && self.project.find_first_file(candidates).await.is_none()
    }

    /// The export names of a module that `get_module_exports` leaves open. They are empty if the module does not exist.
    /// `None` if they are not certain.
    pub(crate) async fn load_export_names(&self, specifier: &str) -> Option<Arc<Exports>> {
        let load = async {
            let Some(entry_path) = self.resolve_entry_path(Some(specifier)).await else {
                return self.is_missing_module(specifier).await.then(Arc::default);
            };
            let evaluation =
                self.project.evaluate(move |linker| Some(read_export_names(linker, linker.open_file(&entry_path)?)));
            evaluation.await.ok()?.0.filter(|module| !module.is_open && !module.names.is_empty()).map(Arc::new)
        };
        self.export_names.get_or_compute(specifier.to_owned(), load).await
    }

    /// Extracts `tag`, which is `export` or one of its members. A member is extracted without its siblings.
    pub(crate) async fn load_export(&self, export: &Export, tag: &str) -> Option<(Component, Vec<LoadError>)> {
        let key = (export.identity.clone(), tag.to_owned());
        let (story_components, export, tag) = (self.story_components.clone(), export.clone(), tag.to_owned());
        let evaluation = self.project.evaluate(move |linker| {
            let mut evaluator = FRAMEWORK.create_evaluator(linker);
            let part_path: Vec<&str> = tag.split('.').skip(1).collect();
            if part_path.is_empty() {
                return story_components.extract_compound_component(&mut evaluator, linker, &export, None);
            }
            let symbol = export.resolve_symbol(&mut evaluator, linker)?;
            let part = FRAMEWORK.extract_part(&mut evaluator, &symbol, &part_path, &tag)?;
            Some(Component { import: part.import.clone().or(export.format_import()), ..part })
        });
        let load = async {
            let (component, load_errors) = evaluation.await.ok()?;
            Some((component?, load_errors))
        };
        self.loaded_exports.get_or_compute(key, load).await
    }
}
