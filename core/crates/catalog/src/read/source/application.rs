//! Reads the modules and the libraries of a discovered application.

use std::sync::Arc;

use futures::future::{join_all, try_join_all};
use indexmap::IndexSet;
use storybook_discovery::{
    ApplicationPackage, DiscoveredApplication, Library, LibraryRole, NUXT_COMPONENTS_SPECIFIER, ScannedImport,
    SkipReason, SkippedPackage,
};
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_model::{Exports, LoadError, SourceInfo};
use storybook_project::{Package, Project, paths};

use super::exports::{Export, ExportDetail, PublicApi};
use super::story_components::StoryComponents;
use super::{SourceReader, config};
use crate::read::Reader;

const APPLICATION_TITLE_PREFIX: &str = "Application";
pub const ICON_TITLE_PREFIX: &str = "Icons";

/// Declares that `specifier` may export any name, so that an element from it is checked or counted as unchecked.
fn add_open_module(api: &mut PublicApi, specifier: String) {
    api.modules.entry(specifier).or_insert_with(|| Exports { is_open: true, ..Exports::default() });
}

fn list_imports<'a>(
    application: &'a DiscoveredApplication,
    package_name: &str,
) -> std::vec::IntoIter<&'a ScannedImport> {
    let imports = application.source_files.iter().flat_map(|file| &file.imports);
    imports.filter(|import| paths::is_within(&import.specifier, package_name)).collect::<Vec<_>>().into_iter()
}

async fn add_shared_modules(
    api: &mut PublicApi,
    project: &Arc<Project>,
    application: &DiscoveredApplication,
    package: &ApplicationPackage,
) -> Result<()> {
    let title_prefix = match application.packages.len() > 1 && package.directory != application.root {
        true => format!("{APPLICATION_TITLE_PREFIX}/{}", project.display_path(&package.directory)),
        false => APPLICATION_TITLE_PREFIX.to_owned(),
    };
    let modules = package.shared_modules.iter().filter(|module| !api.modules.contains_key(&module.specifier));
    let entry_points = modules.map(|module| (module.path.clone(), Some(module.specifier.clone()))).collect();
    api.add_entry_points(project, entry_points).await?;
    for module in &package.shared_modules {
        api.title_prefixes.insert(module.path.clone(), title_prefix.clone());
    }
    api.exports.extend(super::auto_imports::resolve_auto_imports(project, &package.auto_imports).await?);
    if package.auto_imports.iter().any(|import| import.specifier == NUXT_COMPONENTS_SPECIFIER) {
        add_open_module(api, NUXT_COMPONENTS_SPECIFIER.to_owned());
    }
    let auto_imported_paths = package.auto_imports.iter().map(|import| &import.path);
    let elements = api.exports.iter().filter(|export| export.listed_component.is_some());
    for path in auto_imported_paths.chain(elements.map(|export| &export.entry_path)) {
        if paths::is_within(path, &package.directory) && !path.contains("/node_modules/") {
            api.title_prefixes.insert(path.clone(), title_prefix.clone());
        }
    }
    Ok(())
}

impl SourceReader {
    fn has_package(&self, directory: &str) -> bool {
        self.packages.iter().any(|package| package.directory == directory)
    }

    pub(super) fn is_installed_library(&self) -> bool {
        self.is_companion && self.packages.iter().any(|package| package.is_installed())
    }

    /// `packages`, without an application whose `main` field is its start script.
    pub(super) fn list_importable_packages(&self) -> Vec<Arc<Package>> {
        let is_application = |package: &Package| {
            let mut applications = self.application.iter().flat_map(|application| &application.packages);
            applications.any(|application| application.directory == package.directory)
        };
        self.packages.iter().filter(|package| !(package.has_entry() && is_application(package))).cloned().collect()
    }

    /// The application whose modules this reader lists: one that has stories, or else the first.
    fn select_application_package(&self) -> Option<&ApplicationPackage> {
        let packages = &self.application.as_ref()?.packages;
        packages.iter().find(|package| self.has_package(&package.directory)).or(packages.first())
    }

    /// Adds the modules of this reader's application to `api`, and the libraries that are not installed.
    pub(super) async fn add_application(&self, api: &mut PublicApi) -> Result<()> {
        let Some((application, package)) = self.application.as_ref().zip(self.select_application_package()) else {
            return Ok(());
        };
        for missing in application
            .skipped_packages
            .iter()
            .filter(|skipped| skipped.package.is_none() && skipped.reason != SkipReason::Infrastructure)
        {
            add_open_module(api, missing.name.clone());
            add_open_module(api, format!("{}/*", missing.name));
            // A project with a Storybook can be read without its dependencies, and so can shadcn modules.
            if missing.reason == SkipReason::NotInstalled && self.import_base_directories.is_empty() {
                let cause = "the package is not installed. Install the application's dependencies";
                api.load_errors.push(LoadError::new(format!("the components of {}", missing.name), cause));
            }
        }
        add_shared_modules(api, &self.project, application, package).await
    }

    /// The Storybooks, outside the application, that document the workspace libraries which it uses.
    pub(super) async fn find_workspace_main_files(&self) -> Vec<String> {
        let libraries = self.application.iter().flat_map(|application| &application.libraries);
        let libraries: Vec<&Library> = libraries.filter(|library| !library.package.is_installed()).collect();
        let mut main_files = Vec::new();
        for library in &libraries {
            main_files.extend(
                self.project.resolve_module_path(&format!("{}/.storybook/main", library.package.directory)).await,
            );
        }
        let workspace_root = self.project.find_workspace_root().await;
        let Some(workspace_root) = workspace_root.filter(|_| !libraries.is_empty() && main_files.is_empty()) else {
            return main_files;
        };
        let workspace = Project::new(self.project.http.clone(), workspace_root.to_owned(), None);
        for path in config::find_main_files(&workspace).await {
            let Some(owner) = self.project.find_enclosing_package(paths::parent(&path)).await else { continue };
            let is_for_documentation =
                ["storybook", "docs"].iter().any(|word| paths::file_name(&owner.directory).contains(word));
            let documents_library =
                |library: &&Library| is_for_documentation && owner.get_dependency_version(&library.name).is_some();
            if owner.directory == workspace_root || libraries.iter().any(documents_library) {
                main_files.push(path);
            }
        }
        main_files
    }

    fn create_companion(&self, location: String) -> Self {
        let source_info = SourceInfo { location, builder: Some("source".into()), ..SourceInfo::default() };
        let reader = Self::from_project(self.project.clone(), source_info, &self.skipped_sections);
        Self { is_companion: true, is_check_only: self.is_check_only, ..reader }
    }

    fn set_exports(&mut self, mut api: PublicApi) {
        self.load_errors.append(&mut api.load_errors);
        self.source_info.framework = api.find_framework().unwrap_or_default();
        self.story_components = StoryComponents::new(api, &[], false);
    }

    async fn open_library(&self, library: &Library) -> Result<Self> {
        let mut reader = self.create_companion(library.name.clone());
        reader.packages = vec![library.package.clone()];
        let mut api = PublicApi::new(match self.is_check_only {
            true => ExportDetail::find_minimum(&self.project, &reader.packages).await,
            false => ExportDetail::Declarations,
        });
        api.add_packages(&self.project, &reader.packages).await?;
        // A library without components is not an error, since its elements count as unchecked.
        super::template_packages::exclude_non_component_exports(&self.project, &reader.packages, &mut api.exports)
            .await;
        // A package without types has no readable exports, and its elements must be counted as unchecked.
        if library.package.list_subpaths().contains(&".") {
            add_open_module(&mut api, library.name.clone());
        }
        reader.set_exports(api);
        reader.index_guidelines().await;
        Ok(reader)
    }

    async fn open_other_application(
        &self,
        application: &DiscoveredApplication,
        package: &ApplicationPackage,
    ) -> Result<Self> {
        let (mut reader, mut api) =
            (self.create_companion(self.project.display_path(&package.directory)), PublicApi::default());
        add_shared_modules(&mut api, &self.project, application, package).await?;
        reader.set_exports(api);
        Ok(reader)
    }

    /// A reader that lists nothing, and evaluates an export of `package` when a check needs it.
    async fn open_unlisted_package(
        &self,
        application: &DiscoveredApplication,
        name: &str,
        package: &Arc<Package>,
    ) -> (Self, PublicApi) {
        let (mut reader, mut api) = (self.create_companion(name.to_owned()), PublicApi::default());
        reader.packages = vec![package.clone()];
        add_open_module(&mut api, name.to_owned());
        add_open_module(&mut api, format!("{name}/*"));
        let specifiers: IndexSet<&str> =
            list_imports(application, name).map(|import| &*import.specifier).chain([name]).collect();
        for specifier in specifiers {
            let entry_path =
                self.project.resolve_package_entry(package, &format!(".{}", &specifier[name.len()..])).await;
            api.entry_paths
                .extend(entry_path.filter(|path| paths::is_script(path)).map(|path| (specifier.to_owned(), path)));
        }
        (reader, api)
    }

    async fn open_primitives(&self, application: &DiscoveredApplication, skipped: &SkippedPackage) -> Option<Self> {
        let package = skipped.package.as_ref().filter(|_| skipped.reason == SkipReason::Primitive)?;
        let (mut reader, api) = self.open_unlisted_package(application, &skipped.name, package).await;
        reader.set_exports(api);
        Some(reader)
    }

    /// Lists only the icons that the application renders, and reads no declaration, because a set has thousands.
    async fn open_icon_set(&self, application: &DiscoveredApplication, library: &Library) -> Self {
        let (mut reader, mut api) = self.open_unlisted_package(application, &library.name, &library.package).await;
        for import in list_imports(application, &library.name) {
            let Some(entry_path) = api.entry_paths.get(&import.specifier) else { continue };
            api.title_prefixes.insert(entry_path.clone(), ICON_TITLE_PREFIX.into());
            for binding in import.bindings.iter().filter(|binding| binding.element_count > 0 && binding.name != "*") {
                let name = if binding.name == "default" { &binding.local_name } else { &binding.name };
                api.exports.push(Export {
                    specifier: Some(import.specifier.clone()),
                    entry_path: entry_path.clone(),
                    exported_name: binding.name.clone(),
                    name: name.clone(),
                    // A directory for each icon prevents `ArrowUpRight` from being a part of `ArrowUp`.
                    identity: format!("{entry_path}/{name}/icon#{name}"),
                    is_component: true,
                    ..Export::default()
                });
            }
        }
        reader.set_exports(api);
        reader
    }

    /// The readers of the libraries and the applications that this reader does not list itself.
    #[boxed]
    pub async fn open_companion_readers(&self) -> Result<Vec<Arc<dyn Reader>>> {
        let Some(application) = &self.application else { return Ok(Vec::new()) };
        let own_directory = self.select_application_package().map(|package| &package.directory);
        let other_packages = application.packages.iter().filter(|package| Some(&package.directory) != own_directory);
        // If two libraries export one declaration, the last reader provides its import, so the most used is last.
        let libraries = application.libraries.iter().rev();
        let libraries = libraries
            .filter(|library| library.role == LibraryRole::Components && !self.has_package(&library.package.directory));
        let (other_applications, libraries) = futures::try_join!(
            try_join_all(other_packages.map(|package| self.open_other_application(application, package))),
            try_join_all(libraries.map(|library| self.open_library(library))),
        )?;
        let icon_sets = application.libraries.iter().filter(|library| library.role == LibraryRole::Icons);
        let icon_sets = join_all(icon_sets.map(|library| self.open_icon_set(application, library))).await;
        let primitives = application.skipped_packages.iter().map(|package| self.open_primitives(application, package));
        let primitives = join_all(primitives).await.into_iter().flatten();
        let readers = other_applications.into_iter().chain(libraries).chain(icon_sets).chain(primitives);
        Ok(readers.map(|reader| Arc::new(reader) as Arc<dyn Reader>).collect())
    }
}
