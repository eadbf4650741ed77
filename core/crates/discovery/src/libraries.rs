//! Classifies the packages that the application imports.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;
use storybook_io::boxed;
use storybook_model::SortExt;
use storybook_project::{Package, Project, paths};

use super::known_packages::{
    ICON_WORDS, INFRASTRUCTURE, REACT_PACKAGES, TEMPLATE_PACKAGES, TOKEN_WORDS, has_word, matches_any,
};
use super::packages::get_package_name;
use super::{ApplicationPackage, DiscoveredApplication, Library, LibraryRole, ScannedFile, SkipReason, SkippedPackage};

/// The first is not installed with a package.
const DEPENDENCY_FIELDS: [&str; 3] = ["devDependencies", "dependencies", "peerDependencies"];

#[derive(Default)]
struct PackageImport {
    /// The applications that import the package, each with its number of elements from it.
    importers: Vec<(Arc<Package>, usize)>,
    file_count: usize,
    element_count: usize,
    /// Whether a file outside the shadcn `ui` directory renders or re-exports one of its components.
    is_used_directly: bool,
}

/// The imports of all application packages, by package name.
#[derive(Default)]
pub struct PackageImports {
    imports: IndexMap<String, PackageImport>,
    applications: Vec<Arc<Package>>,
}

fn get_scope(name: &str) -> Option<&str> {
    name.split_once('/').map(|(scope, _)| scope)
}

fn get_role(name: &str) -> LibraryRole {
    if has_word(name, ICON_WORDS) { LibraryRole::Icons } else { LibraryRole::Components }
}

async fn find_package(project: &Project, importer: &Package, name: &str) -> Option<Arc<Package>> {
    Some(project.find_package(&importer.directory, name).await?.0)
}

impl PackageImport {
    /// The application whose version of the package is listed: the one at `root`, or else the one that renders it most.
    fn select_importer(&self, root: &str) -> Option<&Arc<Package>> {
        let importers = self.importers.iter().rev();
        Some(&importers.max_by_key(|(importer, element_count)| (importer.directory == root, *element_count))?.0)
    }

    /// Records in `applications` each version of the package `name` other than that of `listed`.
    async fn add_other_versions(
        &self,
        project: &Project,
        name: &str,
        listed: &Package,
        applications: &mut [ApplicationPackage],
    ) {
        for (importer, _) in &self.importers {
            let other = find_package(project, importer, name).await.filter(|other| other.version != listed.version);
            if let Some(application) = applications.iter_mut().find(|package| package.directory == importer.directory) {
                application.other_versions.extend(other);
            }
        }
    }
}

impl PackageImports {
    pub fn add_files(&mut self, package: &Arc<Package>, application: &ApplicationPackage, files: &[ScannedFile]) {
        let ui_directory = application.shadcn.as_ref().and_then(|config| config.ui_directory.as_deref());
        self.applications.push(package.clone());
        for file in files {
            let is_shadcn_module = ui_directory.is_some_and(|directory| paths::is_within(&file.path, directory));
            let mut counted_names = rustc_hash::FxHashSet::default();
            for import in file.imports.iter().filter(|import| import.local_path.is_none()) {
                let Some(name) = get_package_name(&import.specifier) else { continue };
                let entry = self.imports.entry(name.to_owned()).or_default();
                match entry.importers.last_mut().filter(|(importer, _)| Arc::ptr_eq(importer, package)) {
                    Some((_, element_count)) => *element_count += import.count_elements(),
                    None => entry.importers.push((package.clone(), import.count_elements())),
                }
                entry.file_count += usize::from(counted_names.insert(name));
                entry.element_count += import.count_elements();
                entry.is_used_directly |= !is_shadcn_module && (import.is_reexport || import.count_elements() > 0);
            }
        }
    }

    #[boxed]
    pub async fn classify_packages(
        &self,
        project: &Project,
        applications: &mut [ApplicationPackage],
    ) -> (Vec<Library>, Vec<SkippedPackage>) {
        let (mut libraries, mut skipped_packages) = (Vec::new(), Vec::new());
        for (name, import) in &self.imports {
            let role = get_role(name);
            let is_rendered = import.element_count > 0;
            let Some(importer) = import.select_importer(&project.root) else { continue };
            let is_used = is_rendered || import.is_used_directly;
            if !is_used && !super::packages::depends_on_any(importer, TEMPLATE_PACKAGES) {
                continue;
            }
            let package = find_package(project, importer, name).await;
            let is_registered = package.as_deref().is_some_and(has_template_components);
            if !is_used && !is_registered {
                continue;
            }
            let is_infrastructure = matches_any(name, INFRASTRUCTURE);
            if let Some(package) = package.as_ref().filter(|_| !is_infrastructure) {
                import.add_other_versions(project, name, package, applications).await;
            }
            let reason = match package.clone() {
                _ if is_infrastructure => SkipReason::Infrastructure,
                _ if role == LibraryRole::Components && is_rendered && !import.is_used_directly => {
                    SkipReason::Primitive
                }
                Some(package) if Arc::ptr_eq(&package, importer) => continue,
                // A package that is only re-exported has components if it is made for React.
                Some(package) if is_rendered || is_registered || has_react_peer(&package) => {
                    libraries.push(self.build_library(name, package, role));
                    continue;
                }
                None if importer.get_dependency_version(name).is_some() => SkipReason::NotInstalled,
                // An undeclared name is an alias that only the bundler knows.
                _ => continue,
            };
            skipped_packages.extend(is_rendered.then(|| SkippedPackage { name: name.clone(), reason, package }));
        }
        let is_new_application = applications.iter().all(|application| application.shared_modules.is_empty())
            && libraries.iter().all(|library| library.role != LibraryRole::Components);
        if is_new_application {
            self.add_declared_libraries(project, &mut libraries).await;
        }
        libraries.stable_sort_by_key(|library| Reverse(library.element_count));
        self.add_token_packages(project, &mut libraries).await;
        (libraries, skipped_packages)
    }

    /// Adds the dependencies that no file imports yet, from which the application's first page will be written.
    async fn add_declared_libraries(&self, project: &Project, libraries: &mut Vec<Library>) {
        for application in &self.applications {
            for (name, package) in list_react_dependencies(project, application).await {
                if !self.imports.contains_key(name) && libraries.iter().all(|library| library.name != name) {
                    libraries.push(self.build_library(name, package, get_role(name)));
                }
            }
        }
    }

    fn build_library(&self, name: &str, package: Arc<Package>, role: LibraryRole) -> Library {
        let counts = self.imports.get(name).map(|import| (import.file_count, import.element_count));
        let (file_count, element_count) = counts.unwrap_or_default();
        Library { name: name.to_owned(), package, role, file_count, element_count }
    }

    /// Adds each dependency of an application or a component library that is named like a token package, and that is in
    /// the workspace, shares a scope with a component library, or is called `tokens`.
    async fn add_token_packages(&self, project: &Project, libraries: &mut Vec<Library>) {
        let component_packages = libraries.iter().filter(|library| library.role == LibraryRole::Components);
        let component_packages: Vec<Arc<Package>> = component_packages.map(|library| library.package.clone()).collect();
        let scopes: Vec<&str> =
            component_packages.iter().filter_map(|package| get_scope(package.name.as_ref()?)).collect();
        for dependent in self.applications.iter().chain(&component_packages) {
            let fields = if dependent.is_installed() { &DEPENDENCY_FIELDS[1..] } else { &DEPENDENCY_FIELDS };
            let names: Vec<&str> = fields.iter().flat_map(|field| dependent.list_dependencies(field)).collect();
            for name in names {
                let is_tool = has_word(name, &["babel", "eslint", "jest", "plugin", "postcss", "stylelint", "types"]);
                if !has_word(name, TOKEN_WORDS) || is_tool || libraries.iter().any(|library| library.name == name) {
                    continue;
                }
                let Some(package) = find_package(project, dependent, name).await else { continue };
                let is_related = !package.is_installed()
                    || get_scope(name).is_some_and(|scope| scopes.contains(&scope))
                    || has_word(name, &["tokens"]);
                libraries.extend(is_related.then(|| self.build_library(name, package, LibraryRole::Tokens)));
            }
        }
    }
}

/// A template can use the components of such a package without importing them: by a global name, a selector or a tag.
fn has_template_components(package: &Package) -> bool {
    ["customElements", "collection:main", "web-types"].iter().any(|field| package.has_field(field))
        || package.list_dependencies("peerDependencies").any(|name| matches!(name, "vue" | "@angular/core"))
        || (!package.is_installed() && super::packages::depends_on_any(package, &["lit", "@stencil/core"]))
}

fn has_react_peer(package: &Package) -> bool {
    package.list_dependencies("peerDependencies").any(|name| REACT_PACKAGES.contains(&name))
}

/// The installed dependencies of `package` that are made for React, except infrastructure.
async fn list_react_dependencies<'a>(project: &Project, package: &'a Package) -> Vec<(&'a str, Arc<Package>)> {
    let mut dependencies = Vec::new();
    for name in package.list_dependencies("dependencies").collect::<Vec<_>>() {
        if !matches_any(name, INFRASTRUCTURE) {
            let dependency = find_package(project, package, name).await;
            dependencies.extend(dependency.filter(|dependency| has_react_peer(dependency)).map(|found| (name, found)));
        }
    }
    dependencies
}

/// The dependencies that are made for React, that no file of the application imports, and that are not read.
#[boxed]
pub async fn list_unused_libraries(project: &Project, application: &DiscoveredApplication) -> Vec<String> {
    let imports = application.source_files.iter().flat_map(|file| &file.imports);
    let imported_names: rustc_hash::FxHashSet<&str> =
        imports.filter_map(|import| get_package_name(&import.specifier)).collect();
    let mut names = indexmap::IndexSet::new();
    for application_package in &application.packages {
        let Some(package) = project.read_package(&application_package.directory).await else { continue };
        for (name, _) in list_react_dependencies(project, &package).await {
            if !imported_names.contains(name) && application.libraries.iter().all(|library| library.name != name) {
                names.insert(name.to_owned());
            }
        }
    }
    names.into_iter().collect()
}
