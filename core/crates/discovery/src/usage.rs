//! Finds the imports of one component in the application's files.

use storybook_project::paths;

use super::{DiscoveredApplication, ScannedBinding, ScannedFile, ScannedImport};

/// Identifies an exported component.
#[derive(Clone, Copy)]
pub struct ComponentSource<'a> {
    /// The root identifier of its tag.
    pub name: &'a str,
    /// A specifier that exports it.
    pub specifier: &'a str,
    pub declaring_path: Option<&'a str>,
}

/// An import of a component that its file renders.
pub struct Usage<'a> {
    pub file: &'a ScannedFile,
    pub import: &'a ScannedImport,
    pub binding: &'a ScannedBinding,
}

impl ComponentSource<'_> {
    fn matches_binding(&self, import: &ScannedImport, binding: &ScannedBinding) -> bool {
        match binding.name.as_str() {
            "default" => binding.local_name == self.name || self.is_named_by(&import.specifier),
            name => name == self.name,
        }
    }

    fn is_named_by(&self, specifier: &str) -> bool {
        paths::file_name(specifier).replace('-', "").eq_ignore_ascii_case(self.name)
    }

    /// Whether `specifier` is the component's module, or a subpath for it alone. Another subpath, such as
    /// `@acme/ui/experimental`, can export a different component of the same name.
    pub fn matches_specifier(&self, specifier: &str) -> bool {
        let subpath = specifier.strip_prefix(self.specifier).filter(|subpath| subpath.starts_with('/'));
        let is_layout_directory = |name: &str| ["", "components", "dist", "es", "esm", "lib"].contains(&name);
        specifier == self.specifier
            || subpath.is_some_and(|subpath| {
                self.is_named_by(subpath) && paths::parent(subpath).split('/').all(is_layout_directory)
            })
    }

    fn matches_module(&self, import: &ScannedImport) -> bool {
        let Some(local_path) = import.local_path.as_deref() else { return self.matches_specifier(&import.specifier) };
        let is_barrel = paths::file_name(local_path).starts_with("index.");
        self.declaring_path.is_some_and(|path| {
            path == local_path
                || (is_barrel && paths::is_within(path, paths::parent(local_path)))
                || (import.specifier == self.specifier && path.contains("/node_modules/"))
        })
    }
}

impl DiscoveredApplication {
    pub fn find_usages(&self, source: ComponentSource<'_>) -> Vec<Usage<'_>> {
        let mut usages = Vec::new();
        for file in &self.source_files {
            for import in &file.imports {
                let bindings = import.bindings.iter().filter(|binding| {
                    binding.element_count > 0
                        && source.matches_binding(import, binding)
                        && source.matches_module(import)
                });
                usages.extend(bindings.map(|binding| Usage { file, import, binding }));
            }
        }
        usages
    }

    /// Whether most components of the package `name` are imported as in `import Button from "name/Button"`.
    pub fn prefers_subpath_imports(&self, name: &str) -> bool {
        let imports = self.source_files.iter().flat_map(|file| &file.imports);
        let mut balance = 0_isize;
        for import in imports.filter(|import| paths::is_within(&import.specifier, name)) {
            for binding in import.bindings.iter().filter(|binding| binding.element_count > 0) {
                balance += if binding.name == "default" && paths::parent(&import.specifier) == name { 1 } else { -1 };
            }
        }
        balance > 0
    }

    /// The specifier of the shared module at `path`.
    pub fn find_shared_specifier(&self, path: &str) -> Option<&str> {
        let mut modules = self.packages.iter().flat_map(|package| &package.shared_modules);
        modules.find(|module| module.path == path).map(|module| module.specifier.as_str())
    }
}
