//! The tokens of installed component libraries, and the application's overrides of them.

use std::sync::Arc;

use futures::future::join_all;
use indexmap::IndexMap;
use storybook_discovery::{DiscoveredApplication, LibraryRole};
use storybook_model::Component;
use storybook_project::{Package, paths};
use storybook_tokens::LoadScope;

use super::SourceReader;
use crate::read::theme::{LibraryTheme, find_library, has_root_name, load_reexported_themes};
use crate::read::token_files::TokenLoader;

impl SourceReader {
    /// The most used library is last, so that its tokens take precedence.
    fn list_installed_libraries(&self) -> Vec<&Arc<Package>> {
        let libraries = self.application.iter().flat_map(|application| application.libraries.iter().rev());
        let packages = libraries.filter(|library| library.role != LibraryRole::Icons).map(|library| &library.package);
        let installed = packages.chain(&self.packages).filter(|package| package.is_installed());
        installed.map(|package| (&package.directory, package)).collect::<IndexMap<_, _>>().into_values().collect()
    }

    /// Whether `load_library_styles` reads all tokens of the package in `directory`, so that it needs no search.
    pub(super) fn has_known_theme(&self, directory: &str) -> bool {
        let packages = self.list_installed_libraries();
        let package = packages.iter().find(|package| package.directory == directory);
        let Some(name) = package.and_then(|package| package.name.as_deref()) else { return false };
        let mut libraries = packages.iter().filter_map(|package| find_library(package.name.as_deref()?));
        libraries.any(|library| {
            library.package == name || library.stylesheets.iter().any(|specifier| paths::is_within(specifier, name))
        })
    }

    async fn load_themes(&self) -> &[LibraryTheme] {
        let load = async {
            let packages = self.list_installed_libraries().into_iter().filter(|_| !self.is_companion);
            let themes =
                packages.map(|package| LibraryTheme::load(&self.project, package, self.application.as_deref()));
            join_all(themes).await.into_iter().flatten().collect()
        };
        self.themes.get_or_init(|| load).await
    }

    pub(super) async fn apply_library_defaults(&self, component: &mut Component) {
        let declaration_path = component.identity.as_deref().unwrap_or_default();
        let owner = self
            .list_installed_libraries()
            .into_iter()
            .find(|package| paths::is_within(declaration_path, &package.directory));
        let Some(library) = owner.and_then(|package| find_library(package.name.as_deref()?)) else { return };
        if let Some(theme) = self.load_themes().await.iter().find(|theme| theme.package_name == library.package) {
            theme.defaults.apply_to(component);
        }
    }

    /// The stylesheets that apply to every page: those of the application or a library that a root file imports.
    async fn list_global_stylesheets(&self, application: &DiscoveredApplication) -> Vec<String> {
        let root_files = application.source_files.iter().filter(|file| has_root_name(&file.path, &application.root));
        let resolutions = root_files.flat_map(|file| {
            let imports = file.imports.iter().filter(|import| import.bindings.is_empty() && !import.is_reexport);
            imports.map(|import| self.project.resolve_stylesheet(paths::parent(&file.path), &import.specifier))
        });
        let mut stylesheets: Vec<String> =
            join_all(resolutions.collect::<Vec<_>>()).await.into_iter().flatten().collect();
        let is_in_library =
            |path: &str| application.libraries.iter().any(|library| paths::is_within(path, &library.package.directory));
        stylesheets.retain(|path| !path.contains("/node_modules/") || is_in_library(path));
        let configured = application.packages.iter().filter_map(|package| package.shadcn.as_ref()?.stylesheet.clone());
        for path in configured.collect::<Vec<_>>() {
            stylesheets.extend(self.project.find_file(&path).await);
        }
        stylesheets
    }

    /// Loads in ascending precedence: the libraries' stylesheets, their themes, and the application's stylesheets.
    pub(super) async fn load_library_styles(&self, loader: &mut TokenLoader<'_>) {
        for package in self.list_installed_libraries() {
            let Some(library) = package.name.as_deref().and_then(find_library) else {
                loader.styles.add_token_files(load_reexported_themes(&self.project, package).await.unwrap_or_default());
                continue;
            };
            let resolutions = library
                .stylesheets
                .iter()
                .map(|specifier| self.project.resolve_stylesheet(&package.directory, specifier));
            let stylesheets = join_all(resolutions).await.into_iter().flatten().collect();
            loader.load_stylesheets(stylesheets, LoadScope::Story).await;
        }
        for theme in self.load_themes().await {
            theme.add_tokens(&mut loader.styles);
        }
        if let Some(application) = &self.application {
            loader.load_stylesheets(self.list_global_stylesheets(application).await, LoadScope::Global).await;
        }
    }
}
