//! Finds the Tailwind setup of each checked file's package, and the classes that the project defines itself.

use std::sync::Arc;

use futures::future::join_all;
use indexmap::IndexSet;
use storybook_catalog::read::{ClassStylesheets, is_font_stylesheet, load_version_3_compiler};
use storybook_io::{Memo, boxed};
use storybook_lint::{ClassChecker, FileAnalysis, ProjectClasses};
use storybook_project::{Project, paths};
use storybook_tokens::ClassCompiler;

use super::source_scan::{SourceScan, SourceScans};

/// The latest version whose utilities are in the tables.
const LATEST_VERSION: (u32, u32) = (4, 3);
/// Packages that generate classes like Tailwind's from another configuration.
const OTHER_GENERATORS: [&str; 4] = ["unocss", "windicss", "@twind/core", "@master/css"];
const MAX_SPECIFIER_BYTES: usize = 300;

/// What the stylesheets and configurations in a package's own directory give.
struct PackageSetup {
    checker: Arc<ClassChecker>,
    stylesheets: ClassStylesheets,
    /// The installed version, or else the declared one.
    version: Option<(u32, u32)>,
}

pub struct TailwindSetups {
    scans: Arc<SourceScans>,
    /// By package directory.
    packages: Memo<String, Option<Arc<PackageSetup>>>,
    complete_checkers: Memo<String, Option<Arc<ClassChecker>>>,
}

fn parse_version(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.trim_start_matches(['^', '~', '>', '=']).split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next().and_then(Result::ok).unwrap_or(0)))
}

fn is_config_path(path: &str) -> bool {
    let name = paths::file_name(path);
    name.starts_with("tailwind") && name.contains("config") && paths::is_script(path) && !name.ends_with(".d.ts")
}

/// The strings in `text` that follow `opener`.
fn list_quoted_strings<'a>(text: &'a str, opener: &'a str) -> impl Iterator<Item = &'a str> {
    memchr::memmem::find_iter(text.as_bytes(), opener).filter_map(move |offset| {
        let rest = text[offset + opener.len()..].strip_prefix(['"', '\''])?;
        Some(rest[..rest.floor_char_boundary(MAX_SPECIFIER_BYTES)].split_once(['"', '\''])?.0)
    })
}

/// The stylesheets that the files of `scan` load. The flag is true if one of them cannot be read.
async fn find_loaded_stylesheets(project: &Project, scan: &SourceScan) -> (Vec<String>, bool) {
    let is_stylesheet = |specifier: &&str| paths::is_stylesheet(specifier.split('?').next().unwrap_or(specifier));
    let (mut imports, mut has_remote_stylesheet) = (IndexSet::new(), false);
    for (path, text) in scan.files.iter().filter(|(path, _)| !paths::is_stylesheet(path)) {
        let named = ["from ", "require(", "import("].into_iter().flat_map(|opener| list_quoted_strings(text, opener));
        let specifiers = list_quoted_strings(text, "import ").chain(named.filter(is_stylesheet));
        imports.extend(specifiers.map(|specifier| (paths::parent(path), specifier)));
        let mut links = list_quoted_strings(text, "href=").filter(is_stylesheet);
        has_remote_stylesheet |=
            links.any(|url| url.contains("//") && !is_font_stylesheet(url)) && !scan.is_development_file(path);
    }
    let resolve = async |&(directory, specifier): &(&str, &str)| {
        let path = project.resolve_stylesheet(directory, specifier.split('?').next().unwrap_or(specifier)).await;
        let is_missing = path.is_none()
            && is_stylesheet(&specifier)
            && !specifier.starts_with('.')
            && !is_font_stylesheet(specifier);
        (path, is_missing)
    };
    let mut resolutions = Vec::new();
    for import in &imports {
        resolutions.push(resolve(import).await);
    }
    let has_missing_stylesheet = resolutions.iter().any(|(_, is_missing)| *is_missing);
    (resolutions.into_iter().filter_map(|(path, _)| path).collect(), has_remote_stylesheet || has_missing_stylesheet)
}

impl TailwindSetups {
    pub fn new(scans: Arc<SourceScans>) -> Self {
        Self { scans, packages: Memo::default(), complete_checkers: Memo::default() }
    }

    /// The checker for the file at `path`. `None` if Tailwind does not compile its package. The project's other files are
    /// read only if Tailwind does not compile some class of the file.
    #[boxed]
    pub async fn load_checker(
        &self,
        path: &str,
        code: &str,
        analysis: &FileAnalysis,
        has_tailwind_tokens: bool,
    ) -> Option<Arc<ClassChecker>> {
        let package_directory = self.scans.find_package_directory(path).await;
        let key = package_directory.unwrap_or(&self.scans.project.root);
        let load_package = self.load_package(path, package_directory, has_tailwind_tokens);
        let setup = self.packages.get_or_compute(key.to_owned(), load_package).await?;
        if setup.checker.compiles_all_classes(code, &analysis.styling) {
            return Some(setup.checker.clone());
        }
        self.complete_checkers.get_or_compute(key.to_owned(), self.complete_setup(path, &setup)).await
    }

    /// The version of Tailwind that the packages at or above `directory` use, and whether they use another generator.
    async fn find_dependencies(&self, directory: &str) -> (Option<Option<(u32, u32)>>, bool) {
        let project = &self.scans.project;
        let packages = join_all(paths::ancestors(directory).map(|ancestor| project.read_package(ancestor))).await;
        let find_range =
            |name: &str| packages.iter().flatten().find_map(|package| package.get_dependency_version(name));
        let installed =
            project.find_package(directory, "tailwindcss").await.and_then(|(package, _)| package.version.clone());
        let version = installed.as_deref().or(find_range("tailwindcss")).map(parse_version);
        (version, OTHER_GENERATORS.iter().any(|name| find_range(name).is_some()))
    }

    async fn load_package(
        &self,
        path: &str,
        directory: Option<&str>,
        has_tailwind_tokens: bool,
    ) -> Option<Arc<PackageSetup>> {
        let project = &self.scans.project;
        let (dependency, has_other_generator) = self.find_dependencies(directory.unwrap_or(&project.root)).await;
        if has_other_generator || (dependency.is_none() && !has_tailwind_tokens) {
            return None;
        }
        let file_paths = match directory {
            Some(directory) => project.list_source_files(directory).await,
            None => self.scans.load_scan(path).await.files.keys().cloned().collect(),
        };
        let stylesheet_paths: Vec<String> =
            file_paths.iter().filter(|path| paths::is_stylesheet(path)).cloned().collect();
        let stylesheets = ClassStylesheets::read(project, stylesheet_paths).await;
        let version = dependency.flatten();
        let compilers =
            match version.map_or(if stylesheets.imports_default_theme() { 4 } else { 3 }, |(major, _)| major) {
                3 => {
                    let config_paths = file_paths.into_iter().filter(|path| is_config_path(path));
                    let config_paths: IndexSet<String> = stylesheets.list_config_paths().chain(config_paths).collect();
                    join_all(config_paths.iter().map(|path| load_version_3_compiler(project, path))).await
                }
                4 => stylesheets.load_compilers(project).await,
                _ => Vec::new(),
            };
        let checker =
            Arc::new(ClassChecker::new(compilers.into_iter().map(Arc::new).collect(), ProjectClasses::default()));
        Some(Arc::new(PackageSetup { checker, stylesheets, version }))
    }

    /// Adds the stylesheets that scripts import, and the class selectors in all of the project's files.
    async fn complete_setup(&self, path: &str, setup: &PackageSetup) -> Option<Arc<ClassChecker>> {
        let (project, scan) = (&self.scans.project, self.scans.load_scan(path).await);
        let (mut imported_paths, has_unread_stylesheet) = find_loaded_stylesheets(project, &scan).await;
        imported_paths.retain(|path| !setup.stylesheets.contains(path));
        let imported = ClassStylesheets::read(project, imported_paths).await;
        let mut compilers: Vec<Arc<ClassCompiler>> = setup.checker.compilers.clone();
        if setup.version.is_none_or(|(major, _)| major == 4) {
            compilers.extend(imported.load_compilers(project).await.into_iter().map(Arc::new));
        }
        if compilers.is_empty() && setup.version.is_none() {
            return None;
        }
        let mut classes = ProjectClasses::default();
        setup.stylesheets.list_texts().chain(imported.list_texts()).for_each(|text| classes.add_stylesheet(text));
        for (path, text) in scan.files.iter().filter(|(path, _)| !setup.stylesheets.contains(path)) {
            if paths::is_stylesheet(path) { classes.add_stylesheet(text) } else { classes.add_code(text) }
        }
        classes.is_incomplete =
            has_unread_stylesheet || !scan.is_complete || setup.stylesheets.is_incomplete || imported.is_incomplete;
        classes.has_newer_tailwind = setup.version.is_some_and(|version| version > LATEST_VERSION);
        Some(Arc::new(ClassChecker::new(compilers, classes)))
    }
}
