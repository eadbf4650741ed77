//! Finds the icon packages that a source can import, and lists their exports without resolving any.

use std::sync::Arc;

use indexmap::IndexMap;
use storybook_discovery::{get_package_name, is_icon_module};
use storybook_model::is_component_name;
use storybook_project::{Package, paths};

use super::SourceReader;
use super::export_names::read_export_names;

/// A module with fewer icons has only those of its own components, such as `CheckIcon` for a checkbox.
pub const MIN_ICON_COUNT: usize = 12;
const ICON_DIRECTORIES: [&str; 2] = ["icon", "icons"];
const MAX_SUBPATHS: usize = 2;
/// Suffixes of the exports of an icon package that are not icons.
const NON_ICON_SUFFIXES: [&str; 7] =
    ["Props", "IconType", "Provider", "Context", "IconComponent", "IconNode", "LucideIcon"];
/// A package with a peer dependency on one of these has components, not SVG data or fonts.
const FRAMEWORK_PACKAGES: [&str; 4] = ["react", "preact", "vue", "svelte"];

pub struct IconModule {
    pub specifier: String,
    pub names: Vec<String>,
    /// The package is installed only because another package depends on it.
    pub is_undeclared: bool,
}

fn has_components(package: &Package) -> bool {
    FRAMEWORK_PACKAGES.iter().any(|name| package.get_dependency_version(name).is_some())
}

fn is_icon_name(name: &str) -> bool {
    is_component_name(name) && name != "Icon" && !NON_ICON_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
}

impl SourceReader {
    /// The packages whose code imports the icons: the applications, or the project that has installed the source.
    async fn list_consuming_packages(&self) -> Vec<Arc<Package>> {
        let root = &self.project.root;
        let mut directories = vec![root.split_once("/node_modules/").map_or(&**root, |(directory, _)| directory)];
        let applications = self.application.iter().flat_map(|application| &application.packages);
        directories.extend(applications.map(|package| &*package.directory));
        directories
            .extend(self.packages.iter().filter(|package| !package.is_installed()).map(|package| &*package.directory));
        let mut packages = Vec::new();
        for directory in directories {
            packages.extend(self.project.read_package(directory).await);
        }
        packages
    }

    /// The icon specifiers that the application imports, in descending order of use. The subpath of a single icon
    /// counts as its package.
    fn list_imported_specifiers(&self) -> Vec<&str> {
        let mut counts = IndexMap::<&str, usize>::new();
        let files = self.application.iter().flat_map(|application| &application.source_files);
        for import in files.flat_map(|file| &file.imports).filter(|import| import.local_path.is_none()) {
            let Some(name) = get_package_name(&import.specifier).filter(|name| is_icon_module(name)) else { continue };
            let is_single_icon = import.bindings.iter().any(|binding| binding.name == "default");
            *counts.entry(if is_single_icon { name } else { &import.specifier }).or_default() += import.bindings.len();
        }
        counts.sort_by(|_, left, _, right| right.cmp(left));
        counts.into_keys().collect()
    }

    /// The icon packages that `library` depends on, those that are installed in its scope, and its own icon directory.
    async fn list_related_names(&self, library: &Package) -> Vec<String> {
        let dependencies =
            ["dependencies", "peerDependencies"].into_iter().flat_map(|field| library.list_dependencies(field));
        let mut names: Vec<String> = dependencies.map(str::to_owned).collect();
        let scope_directory = paths::parent(&library.directory);
        let scope = paths::file_name(scope_directory);
        if scope.starts_with('@')
            && let Some(listing) = self.project.list_directory(scope_directory).await
        {
            names.extend(listing.directories.iter().map(|name| format!("{scope}/{name}")));
        }
        names.retain(|name| is_icon_module(name));
        // Without `exports`, no manifest lists the library's subpaths.
        if let Some(name) = library.name.as_ref().filter(|_| library.is_installed() && !library.has_field("exports"))
            && let Some(listing) = self.project.list_directory(&library.directory).await
        {
            let directories = ICON_DIRECTORIES.into_iter().filter(|directory| listing.has_directory(directory));
            names.extend(directories.map(|directory| format!("{name}/{directory}")));
        }
        names
    }

    async fn read_icon_names(&self, package: &Package, subpath: &str) -> Option<Vec<String>> {
        let path = self.project.resolve_package_entry(package, subpath).await.filter(|path| paths::is_script(path))?;
        let evaluation = self.project.evaluate(move |linker| Some(read_export_names(linker, linker.open_file(&path)?)));
        let names: Vec<String> =
            evaluation.await.ok()?.0?.names.into_iter().filter(|name| is_icon_name(name)).collect();
        (names.len() >= MIN_ICON_COUNT).then_some(names)
    }

    /// The module `specifier`. If it is a package whose root has no icons, its first subpaths that have some.
    async fn read_icon_modules(&self, directory: &str, specifier: &str, is_undeclared: bool) -> Vec<IconModule> {
        let found = self.project.find_package(directory, specifier).await;
        let Some((package, subpath)) = found.filter(|(package, _)| has_components(package)) else { return Vec::new() };
        if let Some(names) = self.read_icon_names(&package, &subpath).await {
            return vec![IconModule { specifier: specifier.to_owned(), names, is_undeclared }];
        }
        let mut subpaths = package.list_subpaths();
        subpaths.retain(|other| subpath == "." && other.starts_with("./") && !other[1..].contains(['*', '.']));
        let mut modules = Vec::new();
        for other in subpaths.into_iter().take(MAX_SUBPATHS) {
            let (names, specifier) =
                (self.read_icon_names(&package, other).await, format!("{specifier}{}", &other[1..]));
            modules.extend(names.map(|names| IconModule { specifier, names, is_undeclared }));
        }
        modules
    }

    /// In descending order of preference: imported by the application, related to a library, and only declared.
    pub(crate) async fn load_icon_modules(&self) -> Vec<IconModule> {
        if self.is_companion {
            return Vec::new();
        }
        let consumers = self.list_consuming_packages().await;
        let find_consumer = |specifier: &str| {
            let name = get_package_name(specifier)?;
            consumers.iter().find(|consumer| consumer.get_dependency_version(name).is_some())
        };
        // The directory to resolve each specifier from, if no consumer declares it.
        let imported_specifiers = self.list_imported_specifiers();
        let mut directories: IndexMap<String, &str> =
            imported_specifiers.iter().map(|&specifier| (specifier.to_owned(), &*self.project.root)).collect();
        let libraries = self.application.iter().flat_map(|application| &application.libraries);
        let mut candidates = Vec::new();
        for library in libraries.map(|library| &library.package).chain(&self.packages) {
            candidates
                .extend(self.list_related_names(library).await.into_iter().map(|name| (name, &*library.directory)));
        }
        for consumer in &consumers {
            let names =
                ["dependencies", "devDependencies"].into_iter().flat_map(|field| consumer.list_dependencies(field));
            candidates
                .extend(names.filter(|name| is_icon_module(name)).map(|name| (name.to_owned(), &*consumer.directory)));
        }
        for (name, directory) in candidates {
            if !imported_specifiers.iter().any(|specifier| paths::is_within(specifier, &name)) {
                directories.entry(name).or_insert(directory);
            }
        }
        let mut modules = Vec::new();
        for (specifier, directory) in &directories {
            let consumer = find_consumer(specifier);
            let directory = consumer.map_or(*directory, |consumer| &consumer.directory);
            modules.extend(self.read_icon_modules(directory, specifier, consumer.is_none()).await);
        }
        modules
    }
}
