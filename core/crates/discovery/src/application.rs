//! The result of discovery. All paths are absolute.

use std::sync::Arc;

use storybook_project::Package;

/// The applications in one directory, and what they build their UI from.
#[derive(Default)]
pub struct DiscoveredApplication {
    /// The directory of the application's `package.json`, or a monorepo's root.
    pub root: String,
    /// One entry, or in a monorepo's root one for each application.
    pub packages: Vec<ApplicationPackage>,
    /// Sorted by path. Excludes tests, stories, build output and files that git ignores.
    pub source_files: Vec<ScannedFile>,
    /// The application's own stylesheets, sorted, with the same exclusions as `source_files`.
    pub stylesheets: Vec<String>,
    /// In descending order of `element_count`.
    pub libraries: Vec<Library>,
    /// The packages whose components the application renders, and that are not in `libraries`.
    pub skipped_packages: Vec<SkippedPackage>,
}

pub struct ApplicationPackage {
    pub directory: String,
    pub shadcn: Option<ShadcnConfig>,
    /// The team's own component modules. Of two modules that export one component, the first provides its import.
    pub shared_modules: Vec<SharedModule>,
    /// The components that a template can use without an import.
    pub auto_imports: Vec<super::AutoImport>,
    /// The number of modules that `shared_modules` omits because of its size limit.
    pub omitted_module_count: usize,
    /// The packages that this application has in another version than the monorepo's other applications.
    pub other_versions: Vec<Arc<Package>>,
}

/// The resolved paths of a shadcn `components.json`.
pub struct ShadcnConfig {
    pub ui_directory: Option<String>,
    pub stylesheet: Option<String>,
}

pub struct SharedModule {
    pub path: String,
    /// The specifier that the application uses most. Without an alias, it is relative to `DiscoveredApplication::root`.
    pub specifier: String,
    pub reason: SharingReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SharingReason {
    /// The module is in the `ui` directory of `components.json`.
    Shadcn,
    /// The module is in a directory such as `src/components`.
    SharedDirectory,
    /// Files in several directories render its components.
    Reused,
}

/// An installed package, or another package of the workspace.
pub struct Library {
    /// The name that the application imports.
    pub name: String,
    pub package: Arc<Package>,
    pub role: LibraryRole,
    /// The number of the application's files that import it.
    pub file_count: usize,
    /// The number of its elements in those files.
    pub element_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryRole {
    Components,
    Icons,
    /// Tokens or a theme, and no components.
    Tokens,
}

pub struct SkippedPackage {
    pub name: String,
    pub reason: SkipReason,
    /// `None` if it is not installed.
    pub package: Option<Arc<Package>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    NotInstalled,
    /// A framework, a router, or a library for data, forms or animation.
    Infrastructure,
    /// Only the modules of a shadcn `ui` directory render it, and the application uses those. It is checked, and not listed.
    Primitive,
}

/// A script of the application. Its text is in the project's file cache.
pub struct ScannedFile {
    pub path: String,
    pub imports: Vec<ScannedImport>,
}

/// An `import` or `export … from` statement. Statements that import only types are omitted.
#[derive(Debug, Default, PartialEq)]
pub struct ScannedImport {
    pub specifier: String,
    /// Empty for a side-effect import and for `export *`.
    pub bindings: Vec<ScannedBinding>,
    pub is_reexport: bool,
    /// The application's file that `specifier` resolves to. Set only if a binding is rendered.
    pub local_path: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct ScannedBinding {
    /// The exported name: `default` for a default import, and `*` for a namespace import.
    pub name: String,
    pub local_name: String,
    /// The number of elements in the file whose tag starts with `local_name`, and of calls such as `styled(Name)`.
    pub element_count: usize,
}

impl ScannedImport {
    pub fn count_elements(&self) -> usize {
        self.bindings.iter().map(|binding| binding.element_count).sum()
    }
}

impl ScannedFile {
    /// Whether the file renders an imported component.
    pub fn has_elements(&self) -> bool {
        self.imports.iter().any(|import| import.count_elements() > 0)
    }
}
