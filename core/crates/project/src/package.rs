//! `package.json`: a package's entry points.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;

use super::path_patterns::PathPatterns;
use super::subpath_map::{Targets, resolve_subpath};
use super::types_versions::includes_typescript_version;
use super::{Project, paths};
use storybook_io::boxed;

/// The fields that name the entry of a package without `exports`.
const ENTRY_FIELDS: [&str; 6] = ["source", "typings", "types", "module", "main", "style"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Package {
    #[serde(skip)]
    pub directory: String,
    /// The error message, if `package.json` could not be read or parsed.
    #[serde(skip)]
    read_error: Option<String>,
    pub name: Option<String>,
    pub version: Option<String>,
    exports: Json,
    pub(crate) imports: Json,
    pub(crate) workspaces: Json,
    #[serde(flatten)]
    other_fields: serde_json::Map<String, Json>,
}

impl Package {
    pub fn is_installed(&self) -> bool {
        self.directory.contains("/node_modules/")
    }

    /// The subpath keys of `exports`, or only `"."` if there are none.
    pub fn list_subpaths(&self) -> Vec<&str> {
        let keys = self.exports.as_object().into_iter().flat_map(|map| map.keys()).filter(|key| key.starts_with('.'));
        let subpaths: Vec<_> = keys.map(String::as_str).collect();
        if subpaths.is_empty() { vec!["."] } else { subpaths }
    }

    pub fn has_exports(&self) -> bool {
        !self.exports.is_null()
    }

    pub fn get_string_field(&self, name: &str) -> Option<&str> {
        self.other_fields.get(name)?.as_str().filter(|value| !value.is_empty())
    }

    /// The command lines in `scripts`.
    pub fn list_scripts(&self) -> impl Iterator<Item = &str> {
        self.other_fields
            .get("scripts")
            .and_then(Json::as_object)
            .into_iter()
            .flatten()
            .filter_map(|(_, script)| script.as_str())
    }

    /// Whether the package declares an entry point. An application typically does not.
    pub fn has_entry(&self) -> bool {
        !self.exports.is_null()
            || ["main", "module", "types", "typings"].iter().any(|key| self.other_fields.contains_key(*key))
    }

    /// Whether a subpath that is not literally listed by `list_subpaths` may be imported.
    pub fn allows_other_paths(&self) -> bool {
        self.exports.is_null()
            || self.list_subpaths().iter().any(|subpath| subpath.contains('*') && !subpath.ends_with("css"))
    }

    pub fn get_dependency_version(&self, name: &str) -> Option<&str> {
        ["dependencies", "devDependencies", "peerDependencies"]
            .iter()
            .find_map(|key| self.other_fields.get(*key)?[name].as_str())
    }

    /// The package names in `field`, such as `peerDependencies`.
    pub fn list_dependencies(&self, field: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.other_fields.get(field).and_then(Json::as_object).into_iter().flatten().map(|(name, _)| name.as_str())
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.other_fields.contains_key(name) || (name == "exports" && !self.exports.is_null())
    }

    /// Applies `typesVersions` to `path`, which is relative to the package. `path` itself is the last result.
    fn apply_types_versions(&self, path: &str) -> Vec<String> {
        let versions = self.other_fields.get("typesVersions").and_then(Json::as_object);
        let selected = versions.into_iter().flatten().find(|(range, _)| includes_typescript_version(range));
        let patterns = selected.and_then(|(_, patterns)| PathPatterns::deserialize(patterns).ok()).unwrap_or_default();
        let mut substituted = patterns.substitute(path.trim_start_matches("./")).unwrap_or_default();
        substituted.push(path.to_owned());
        substituted
    }

    /// Returns the entry paths that TypeScript tries if the package has no `exports`.
    pub(crate) fn list_declared_entries(&self) -> Vec<String> {
        let entry = ["typings", "types", "main"].iter().find_map(|name| self.get_string_field(name));
        let mut entries = self.apply_types_versions(entry.unwrap_or("./index"));
        entries.extend(entry.map(|_| "./index".to_owned()));
        entries
    }

    /// Resolves `subpath`, which has the form `.`, `./sub` or `#internal`.
    pub(crate) fn resolve_targets(&self, subpath: &str) -> Targets {
        if subpath.starts_with('#') {
            return resolve_subpath(&self.imports, subpath);
        }
        let mut targets = resolve_subpath(&self.exports, subpath);
        if !self.has_exports() {
            targets.active =
                if subpath == "." { self.list_declared_entries() } else { self.apply_types_versions(subpath) };
        } else if subpath != "." && !targets.is_empty() {
            // A package can give the types of an exported subpath only in `typesVersions`, for `node10` resolution.
            targets.inactive.extend(self.apply_types_versions(subpath).into_iter().filter(|path| path != subpath));
        }
        if subpath == "." && !targets.is_empty() {
            let fields = ENTRY_FIELDS.iter().filter_map(|name| self.get_string_field(name));
            targets.inactive.extend(fields.chain(["./index"]).map(str::to_owned));
        }
        targets
    }

    /// Returns the candidate paths for `subpath`, those that TypeScript tries first.
    pub fn get_targets(&self, subpath: &str) -> Vec<String> {
        self.resolve_targets(subpath).into_paths()
    }
}

impl Project {
    #[boxed]
    pub async fn read_package(&self, directory: &str) -> Option<Arc<Package>> {
        let read = async {
            let path = self.find_file(&format!("{directory}/package.json")).await?;
            let read = self.read_json(&path).await;
            let mut package =
                read.unwrap_or_else(|error| Package { read_error: Some(error.message), ..Package::default() });
            package.name.take_if(|name| name.is_empty());
            Some(Arc::new(Package { directory: paths::parent(&path).to_owned(), ..package }))
        };
        self.packages.get_or_compute(directory.to_owned(), read).await
    }

    /// Returns the nearest package at or above `directory` that has a name, is unreadable, or is at the project root.
    #[boxed]
    pub async fn find_enclosing_package(&self, directory: &str) -> Option<Arc<Package>> {
        for ancestor in paths::ancestors(directory) {
            if let Some(package) = self
                .read_package(ancestor)
                .await
                .filter(|package| package.name.is_some() || package.read_error.is_some() || ancestor == self.root)
            {
                package.read_error.iter().for_each(|cause| self.record_load_error("package exports", cause));
                return Some(package);
            }
        }
        None
    }

    /// Expands the wildcard patterns in `exports` to the subpaths of matching scripts. Returns `None` if there is no
    /// pattern, or if a pattern cannot be expanded from the package's files.
    #[boxed]
    pub async fn expand_subpath_patterns(&self, package: &Package) -> Option<Vec<String>> {
        let patterns =
            package.list_subpaths().into_iter().filter(|subpath| subpath.contains('*') && !subpath.ends_with("css"));
        let patterns = patterns.filter(|pattern| !package.get_targets(pattern).is_empty());
        let patterns = Some(patterns.collect::<Vec<_>>()).filter(|patterns| !patterns.is_empty())?;
        let (files, mut subpaths) = (self.list_source_files(&package.directory).await, indexmap::IndexSet::new());
        for pattern in patterns {
            let previous_count = subpaths.len();
            for target in package.get_targets(pattern).iter().map(|target| paths::join(&package.directory, target)) {
                let (prefix, suffix) = target.split_once('*').filter(|(_, suffix)| paths::is_script(suffix))?;
                let wildcard_texts = files.iter().filter_map(|file| file.strip_prefix(prefix)?.strip_suffix(suffix));
                subpaths.extend(wildcard_texts.map(|wildcard_text| pattern.replacen('*', wildcard_text, 1)));
            }
            if subpaths.len() == previous_count {
                return None;
            }
        }
        // A more specific key can have a null target.
        Some(subpaths.into_iter().filter(|subpath| !package.get_targets(subpath).is_empty()).collect())
    }
}
