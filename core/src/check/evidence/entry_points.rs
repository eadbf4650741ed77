//! Finds a package's entry points, and from them the stylesheets and configurations that apply to each of its files.

use indexmap::IndexSet;
use storybook_lint::{FileAnalysis, is_markup};
use storybook_project::paths;
use storybook_tokens::split_name;

use super::module_graph::ModuleGraph;
use crate::check::source_scan::SourceScan;

/// File stems that frameworks and bundlers use for the entry point of an application or a route.
const ENTRY_STEMS: [&str; 11] =
    ["+layout", "__root", "_app", "_document", "app", "bootstrap", "entry", "index", "layout", "main", "root"];
/// The entry points that a framework loads by their name, without an import.
const FRAMEWORK_STEMS: [&str; 7] = ["+layout", "__root", "_app", "_document", "entry", "layout", "root"];
/// File stems of a global stylesheet that a build tool, rather than a script, may load.
const GLOBAL_STYLESHEET_STEMS: [&str; 8] =
    ["app", "application", "global", "globals", "index", "main", "style", "styles"];
/// An entry point in such a directory applies to the directory above it.
const ROOT_DIRECTORIES: [&str; 8] = ["[lang]", "[locale]", "app", "pages", "public", "routes", "src", "styles"];
/// A path segment that ends in one of these words holds code that no browser document renders.
const NON_BROWSER_WORDS: [&str; 12] =
    ["android", "email", "emails", "ios", "mail", "mailer", "mailers", "mails", "native", "newsletter", "og", "pdf"];
const NON_BROWSER_DEPENDENCIES: [&str; 4] = ["expo", "ink", "react-native", "@nativescript/core"];

/// The files that define the tokens of one document.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct StyleSources {
    /// Stylesheets, and Tailwind or Panda configurations.
    pub paths: Vec<String>,
    /// No application is visible, so `paths` includes what `--from` names and Tailwind is assumed to compile it.
    pub is_assumed: bool,
}

/// The two routers of Next.js. Each has its own document, which does not load the other's stylesheets.
#[derive(Clone, Copy, PartialEq)]
enum Router {
    App,
    Pages,
}

/// A file that loads `stylesheets` for all files under `scope`.
struct EntryPoint {
    scope: String,
    router: Option<Router>,
    stylesheets: Vec<String>,
}

#[derive(Default)]
pub struct PackageEntryPoints {
    directory: String,
    is_non_browser_package: bool,
    has_script_entry: bool,
    entry_points: Vec<EntryPoint>,
    /// Sources that apply to every file of the package.
    shared: StyleSources,
}

fn get_stem(path: &str) -> String {
    paths::file_name(path).split('.').next().unwrap_or_default().to_lowercase()
}

fn has_non_browser_path(relative_path: &str) -> bool {
    let ends_in_listed_word =
        |segment: &str| split_name(segment).last().is_some_and(|word| NON_BROWSER_WORDS.contains(&word.as_str()));
    relative_path.split(['/', '.']).any(ends_in_listed_word)
}

impl PackageEntryPoints {
    /// Examines the files of the package in `package_directory`, or else the files of `scan` that are in no package.
    pub async fn find(graph: &ModuleGraph, scan: &SourceScan, package_directory: Option<&str>) -> Self {
        let directory = package_directory.unwrap_or(&scan.root);
        let mut package = Self { directory: directory.to_owned(), ..Self::default() };
        if let Some(manifest) = graph.project.read_package(directory).await {
            package.is_non_browser_package =
                NON_BROWSER_DEPENDENCIES.iter().any(|name| manifest.get_dependency_version(name).is_some());
        }
        let all_files = scan.production_files().map(|(path, _)| path);
        let files: Vec<&String> =
            all_files.filter(|path| scan.find_package_directory(path) == package_directory).collect();
        package.add_script_entry_points(graph, &files).await;
        let has_script_entry = !package.entry_points.is_empty();
        package.has_script_entry = has_script_entry;
        if !has_script_entry || graph.project.find_file(&format!("{directory}/angular.json")).await.is_some() {
            package.add_global_stylesheets(&files);
        }
        package.shared.paths = graph.list_configurations(directory).await;
        if package_directory.is_none() && !has_script_entry {
            package.shared.paths.extend(graph.list_named_sources().await);
            package.shared.is_assumed = true;
        } else if package_directory.is_some() && graph.is_design_system_package(directory) {
            package.shared.paths.extend(graph.list_public_stylesheets(directory).await);
        }
        package
    }

    fn to_relative_path<'a>(&self, path: &'a str) -> &'a str {
        path.strip_prefix(&self.directory).unwrap_or(path)
    }

    /// The directory whose files the entry point at `path` applies to.
    fn get_scope<'a>(&self, path: &'a str) -> &'a str {
        let is_transparent = |directory: &&str| {
            directory.len() > self.directory.len() && ROOT_DIRECTORIES.contains(&paths::file_name(directory))
        };
        paths::ancestors(paths::parent(path)).find(|directory| !is_transparent(directory)).unwrap_or_default()
    }

    fn get_router(&self, path: &str) -> Option<Router> {
        let relative_path = self.to_relative_path(path);
        match relative_path.strip_prefix("/src").unwrap_or(relative_path).split('/').nth(1)? {
            "app" => Some(Router::App),
            "pages" => Some(Router::Pages),
            _ => None,
        }
    }

    /// Whether `path` is an entry point of the whole package.
    fn is_main_entry(&self, path: &str) -> bool {
        ENTRY_STEMS.contains(&get_stem(path).as_str()) && self.get_scope(path) == self.directory
    }

    /// The files that HTML documents other than the main one load.
    async fn collect_secondary_files(&self, graph: &ModuleGraph, files: &[&String]) -> IndexSet<String> {
        let is_secondary_document = |path: &&&String| paths::extension(path) == "html" && !self.is_main_entry(path);
        graph
            .collect_reachable_files(files.iter().filter(is_secondary_document).map(|path| (*path).clone()).collect())
            .await
    }

    /// The files that run from the main HTML document's scripts, or else from `main` or `index`. `None` if there are none.
    async fn collect_executed_files(&self, graph: &ModuleGraph, files: &[&String]) -> Option<IndexSet<String>> {
        let main_entries = || files.iter().copied().filter(|path| self.is_main_entry(path));
        let documents: Vec<String> = main_entries().filter(|path| paths::extension(path) == "html").cloned().collect();
        let from_documents = graph.collect_reachable_files(documents.clone()).await;
        if from_documents.iter().any(|path| paths::is_script(path)) {
            return Some(from_documents);
        }
        let scripts: Vec<String> = main_entries()
            .filter(|path| paths::is_script(path) && matches!(get_stem(path).as_str(), "main" | "index"))
            .cloned()
            .collect();
        (!scripts.is_empty()).then_some(())?;
        Some(graph.collect_reachable_files([documents, scripts].concat()).await)
    }

    async fn add_script_entry_points(&mut self, graph: &ModuleGraph, files: &[&String]) {
        let secondary_files = self.collect_secondary_files(graph, files).await;
        let executed_files = self.collect_executed_files(graph, files).await;
        for path in files.iter().filter(|path| !paths::is_stylesheet(path)) {
            let (stem, scope) = (get_stem(path), self.get_scope(path));
            // Any directory can have an `index` barrel, which the other files of that directory do not have to load.
            let is_barrel = stem == "index" && !is_markup(path) && scope != self.directory;
            let is_route = self.get_router(path) == Some(Router::Pages) && !stem.starts_with('_');
            if !ENTRY_STEMS.contains(&stem.as_str()) || is_barrel || is_route {
                continue;
            }
            let Some(analysis) = graph.analyze_file(path).await else { continue };
            let is_executed = FRAMEWORK_STEMS.contains(&stem.as_str())
                || executed_files.as_ref().is_none_or(|files| files.contains(*path));
            // An entry point that the main document does not run loads nothing, and still shows that there is an application.
            let is_inactive = scope == self.directory && (secondary_files.contains(*path) || !is_executed);
            let stylesheets =
                if is_inactive { Vec::new() } else { graph.list_loaded_stylesheets(path, &analysis).await };
            let router = self.get_router(path).filter(|_| matches!(stem.as_str(), "layout" | "_app" | "_document"));
            self.entry_points.push(EntryPoint { scope: scope.to_owned(), router, stylesheets });
        }
    }

    fn add_global_stylesheets(&mut self, files: &[&String]) {
        for path in files.iter().filter(|path| paths::is_stylesheet(path) && !path.contains(".module.")) {
            if GLOBAL_STYLESHEET_STEMS.contains(&get_stem(path).as_str()) {
                let scope = self.get_scope(path).to_owned();
                self.entry_points.push(EntryPoint { scope, router: None, stylesheets: vec![(*path).clone()] });
            }
        }
    }

    /// Whether only the importers of the file at `path` show its documents, and not its location. A stylesheet may be
    /// named by a server template or an extension's manifest. Angular components name theirs without an import.
    pub fn needs_importer(&self, scan: &SourceScan, path: &str) -> bool {
        // Any site can load a static file by its URL.
        let is_static_file = !is_markup(path)
            && ["/public/", "/static/"].iter().any(|prefix| self.to_relative_path(path).starts_with(prefix));
        is_static_file || (self.has_script_entry && scan.mentions_stylesheet(path) && !path.contains(".component."))
    }

    /// What the document that renders the file at `path` loads, judged from that file and its location alone. `None` if
    /// the file is rendered outside a browser document.
    pub async fn find_style_sources(
        &self,
        graph: &ModuleGraph,
        path: &str,
        analysis: &FileAnalysis,
    ) -> Option<StyleSources> {
        // Any server template can include an HTML fragment. Only an Angular component's is known to be in the application.
        let is_fragment =
            paths::extension(path) == "html" && !analysis.is_document && !path.ends_with(".component.html");
        // A server entry renders the main document to a string, and any main entry point passes JSX to a mount function.
        let is_main_entry = self.is_main_entry(path);
        let has_foreign_renderer = (analysis.imports_foreign_renderer && !(is_main_entry && get_stem(path) == "entry"))
            || (analysis.has_escaping_jsx && !is_main_entry);
        if is_fragment
            || has_foreign_renderer
            || self.is_non_browser_package
            || has_non_browser_path(self.to_relative_path(path))
        {
            return None;
        }
        // Another `createRoot` call may mount into a page that the application does not serve.
        let mounts_root = analysis.dependencies.iter().any(|dependency| dependency.specifier == "react-dom/client");
        if (analysis.is_document || mounts_root) && !is_main_entry {
            let mut paths = graph.list_loaded_stylesheets(path, analysis).await;
            paths.extend(self.shared.paths.iter().filter(|path| paths::is_script(path)).cloned());
            return Some(StyleSources { paths, is_assumed: false });
        }
        let router = self.get_router(path);
        let applies = |entry: &&EntryPoint| {
            paths::is_within(path, &entry.scope)
                && entry.router.zip(router).is_none_or(|(expected, actual)| expected == actual)
        };
        let mut sources = self.shared.clone();
        sources.paths.extend(self.entry_points.iter().filter(applies).flat_map(|entry| &entry.stylesheets).cloned());
        Some(sources)
    }
}
