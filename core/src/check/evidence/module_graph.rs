//! Resolves the imports and links between the application's files, and into the design system.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;
use indexmap::IndexSet;
use storybook_catalog::Catalog;
use storybook_catalog::read::is_font_stylesheet;
use storybook_io::Memo;
use storybook_lint::{Dependency, DependencyKind, FileAnalysis, Language, Linter, is_markup};
use storybook_project::{Project, paths};
use storybook_settings::{Location, Settings};
use storybook_tokens::TokenSource;

use crate::check::Parser;

pub struct ModuleGraph {
    pub project: Arc<Project>,
    parser: Parser,
    linter: Arc<Linter>,
    /// The design system's projects. They resolve its packages where the application has not installed them.
    design_system_projects: Vec<Arc<Project>>,
    /// The absolute paths in `--from`.
    design_system_paths: Vec<String>,
    analyses: Memo<String, Option<Arc<FileAnalysis>>>,
    dependencies: Memo<String, Arc<[String]>>,
}

impl ModuleGraph {
    pub fn new(
        project: Arc<Project>,
        parser: Parser,
        linter: Arc<Linter>,
        catalog: &Catalog,
        settings: &Settings,
    ) -> Self {
        let design_system_projects = catalog.readers().iter().filter_map(|reader| reader.project()).cloned().collect();
        let to_path = |location: &Location| {
            if let Location::Path(path) = location { Some(paths::join(&project.root, path)) } else { None }
        };
        let design_system_paths = settings.locations.iter().filter_map(to_path).collect();
        Self {
            project,
            parser,
            linter,
            design_system_projects,
            design_system_paths,
            analyses: Memo::default(),
            dependencies: Memo::default(),
        }
    }

    /// `None` if the file is not a script or markup, or cannot be read.
    pub async fn analyze_file(&self, path: &str) -> Option<Arc<FileAnalysis>> {
        (paths::is_script(path) || is_markup(path)).then_some(())?;
        let analyze = async {
            let text = self.project.read_text(path).await.ok()?;
            self.parser.analyze(&text, Language::from_filename(path)).await.ok().map(Arc::new)
        };
        self.analyses.get_or_compute(path.to_owned(), analyze).await
    }

    /// Resolves `specifier` from `directory`, and else from the design system's own directory.
    async fn resolve_specifier(&self, directory: &str, specifier: &str, kind: FileKind) -> Option<String> {
        let fallbacks = self.design_system_projects.iter().filter(|_| self.linter.is_design_system_import(specifier));
        let origins: Vec<(&Project, &str)> = std::iter::once((&*self.project, directory))
            .chain(fallbacks.map(|project| (&**project, project.root.as_str())))
            .collect();
        for (project, directory) in origins {
            let path = match kind {
                FileKind::Stylesheet => project.resolve_stylesheet(directory, specifier).await,
                FileKind::Module => project.resolve_import(directory, specifier).await,
            };
            if path.is_some() {
                return path;
            }
        }
        None
    }

    /// Resolves the `@import` of `specifier` in the stylesheet `from`.
    pub async fn resolve_stylesheet(&self, from: &str, specifier: &str) -> Option<String> {
        self.resolve_specifier(paths::parent(from), specifier, FileKind::Stylesheet).await
    }

    /// Resolves a URL in the document `from`. A path from the root is looked up in the package and its public directory.
    async fn resolve_link(&self, from: &str, url: &str) -> Option<String> {
        let (directory, url) = (paths::parent(from), url.split(['?', '#']).next()?);
        let Some(from_root) = url.strip_prefix('/') else {
            return self.project.find_file(&paths::join(directory, url)).await;
        };
        let package = self.project.find_enclosing_package(directory).await;
        let root = package.as_ref().map_or(directory, |package| &package.directory);
        self.project
            .find_first_file([paths::join(root, from_root), paths::join(&format!("{root}/public"), from_root)])
            .await
    }

    async fn resolve_dependency(&self, from: &str, Dependency { specifier, kind }: &Dependency) -> Option<String> {
        let directory = paths::parent(from);
        if *kind == DependencyKind::Link {
            return self.resolve_link(from, specifier).await;
        }
        // A package can export a stylesheet under a subpath without an extension.
        let may_be_stylesheet =
            paths::is_stylesheet(specifier) || (*kind == DependencyKind::SideEffect && !specifier.starts_with('.'));
        match self.resolve_specifier(directory, specifier, FileKind::Module).await {
            None if may_be_stylesheet => self.resolve_specifier(directory, specifier, FileKind::Stylesheet).await,
            path => path,
        }
    }

    /// The stylesheets that load whenever the file at `path` does, in order, without those that they import.
    pub async fn list_loaded_stylesheets(&self, path: &str, analysis: &FileAnalysis) -> Vec<String> {
        let (mut stylesheets, mut visited) = (Vec::new(), HashSet::from([path.to_owned()]));
        let mut stack = self.resolve_eager_dependencies(path, analysis).await;
        stack.reverse();
        while let Some(path) = stack.pop() {
            if paths::is_stylesheet(&path) {
                stylesheets.push(path);
            } else if visited.insert(path.clone())
                && let Some(analysis) = self.analyze_file(&path).await
            {
                stack.extend(self.resolve_eager_dependencies(&path, &analysis).await.into_iter().rev());
            }
        }
        stylesheets
    }

    /// Other imports with bindings are not followed, since a bundler may drop or defer them.
    async fn resolve_eager_dependencies(&self, path: &str, analysis: &FileAnalysis) -> Vec<String> {
        let is_eager = |dependency: &&Dependency| match dependency.kind {
            DependencyKind::Link => true,
            // `?inline` and `?url` import a stylesheet without loading it.
            _ if dependency.specifier.contains('?') => false,
            DependencyKind::SideEffect => true,
            DependencyKind::Static => {
                self.linter.is_design_system_import(&dependency.specifier)
                    && !paths::is_stylesheet(&dependency.specifier)
            }
            DependencyKind::Conditional => false,
        };
        let mut resolved_paths = Vec::new();
        for dependency in analysis.dependencies.iter().filter(is_eager) {
            // An unresolved stylesheet may override tokens. It is kept, so that loading it fails.
            let unresolved = || {
                let specifier = &dependency.specifier;
                (paths::is_stylesheet(specifier) && !is_font_stylesheet(specifier)).then(|| specifier.clone())
            };
            resolved_paths.extend(self.resolve_dependency(path, dependency).await.or_else(unresolved));
        }
        resolved_paths
    }

    async fn resolve_all_dependencies(&self, path: &str) -> Vec<String> {
        let resolved = if paths::is_stylesheet(path) {
            let imports = TokenSource::parse_authored(&self.project.read_text(path).await.unwrap_or_default()).imports;
            join_all(imports.iter().map(|import| self.resolve_stylesheet(path, &import.specifier))).await
        } else {
            let Some(analysis) = self.analyze_file(path).await else { return Vec::new() };
            join_all(analysis.dependencies.iter().map(|dependency| self.resolve_dependency(path, dependency))).await
        };
        resolved.into_iter().flatten().collect()
    }

    /// The stylesheets that the file at `path` imports with a query such as `?inline`.
    pub async fn list_asset_imports(&self, path: &str) -> Vec<String> {
        let (analysis, mut asset_paths) = (self.analyze_file(path).await.unwrap_or_default(), Vec::new());
        for dependency in &analysis.dependencies {
            let has_query = dependency.specifier.split_once('?').is_some_and(|(file, _)| paths::is_stylesheet(file));
            if has_query && dependency.kind != DependencyKind::Link {
                asset_paths.extend(self.resolve_dependency(path, dependency).await);
            }
        }
        asset_paths
    }

    /// The imports of the file at `path` that resolve to no file and name no installed package. For a file that does not
    /// parse, all of its quoted strings.
    pub async fn list_unresolved_specifiers(&self, path: &str) -> Vec<String> {
        let Some(analysis) = self.analyze_file(path).await else { return Vec::new() };
        if analysis.syntax_error.is_some() {
            let text = self.project.read_text(path).await.unwrap_or_default();
            return text
                .split(['"', '\''])
                .filter(|part| !part.contains(char::is_whitespace))
                .map(str::to_owned)
                .collect();
        }
        let mut specifiers = Vec::new();
        for dependency in analysis.dependencies.iter().filter(|dependency| dependency.specifier.contains('/')) {
            let is_package = self.project.find_package(paths::parent(path), &dependency.specifier).await.is_some();
            if !is_package && self.resolve_dependency(path, dependency).await.is_none() {
                specifiers.push(dependency.specifier.clone());
            }
        }
        specifiers
    }

    /// `roots`, and every file of the project and every stylesheet that they import directly or indirectly.
    pub async fn collect_reachable_files(&self, roots: Vec<String>) -> IndexSet<String> {
        let (mut files, mut level_start): (IndexSet<String>, _) = (roots.into_iter().collect(), 0);
        while level_start < files.len() {
            let level = files[level_start..].iter().map(|path| {
                self.dependencies
                    .get_or_compute(path.clone(), async { self.resolve_all_dependencies(path).await.into() })
            });
            let dependencies = join_all(level.collect::<Vec<_>>()).await;
            level_start = files.len();
            let is_followed = |path: &&String| paths::is_stylesheet(path) || !path.contains("/node_modules/");
            files.extend(dependencies.iter().flat_map(|paths| paths.iter()).filter(is_followed).cloned());
        }
        files
    }

    /// The directories of the design system's packages, both as `--from` names them and as installed under `root`.
    pub async fn list_design_system_directories(&self, root: &str) -> IndexSet<String> {
        let mut directories = IndexSet::new();
        let project_roots = self.design_system_projects.iter().map(|project| project.root.as_str());
        for origin in project_roots.chain([root]) {
            for specifier in &self.linter.packages {
                let package = self.project.find_package(origin, specifier).await;
                directories.extend(package.map(|(package, _)| package.directory.clone()));
            }
        }
        directories
    }

    pub fn is_design_system_package(&self, directory: &str) -> bool {
        self.linter.index.source_directories.iter().any(|source| paths::is_within(source, directory))
    }

    /// What a consumer of the package in `directory` loads: the stylesheets that its entry imports, and its exported
    /// stylesheet if it has only one.
    pub async fn list_public_stylesheets(&self, directory: &str) -> Vec<String> {
        let Some(package) = self.project.read_package(directory).await.filter(|package| package.has_entry()) else {
            return Vec::new();
        };
        let mut stylesheets = Vec::new();
        if let Some(entry) = self.project.resolve_package_entry(&package, ".").await
            && let Some(analysis) = self.analyze_file(&entry).await
        {
            stylesheets = self.list_loaded_stylesheets(&entry, &analysis).await;
        }
        let targets = package.list_subpaths().into_iter().flat_map(|subpath| package.get_targets(subpath));
        let exported: IndexSet<String> = targets
            .filter(|target| paths::is_stylesheet(target))
            .map(|target| paths::join(directory, &target))
            .collect();
        if let (1, Some(path)) = (exported.len(), exported.first()) {
            stylesheets.extend(self.project.find_file(path).await);
        }
        stylesheets
    }

    /// The token files that `--from` names, and the public stylesheets and configurations of the directories that it names.
    pub async fn list_named_sources(&self) -> Vec<String> {
        let mut sources = Vec::new();
        for path in &self.design_system_paths {
            match self.project.list_directory(path).await {
                Some(listing) => {
                    sources.extend(self.list_public_stylesheets(&listing.real_path).await);
                    sources.extend(self.list_configurations(&listing.real_path).await);
                }
                None => sources.extend(self.project.find_file(path).await),
            }
        }
        sources
    }

    /// The Tailwind and Panda configurations in `directory`.
    pub async fn list_configurations(&self, directory: &str) -> Vec<String> {
        let is_configuration = |name: &&String| {
            paths::is_script(name)
                && ["tailwind.config.", "panda.config."].iter().any(|prefix| name.starts_with(prefix))
        };
        let listing = self.project.list_directory(directory).await;
        listing
            .iter()
            .flat_map(|listing| &listing.files)
            .filter(is_configuration)
            .map(|name| format!("{directory}/{name}"))
            .collect()
    }
}

#[derive(Clone, Copy)]
enum FileKind {
    Module,
    Stylesheet,
}
