//! Determines which documents render each file. A file is rendered wherever a file that imports it is.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;
use indexmap::{IndexMap, IndexSet};
use storybook_io::Memo;
use storybook_lint::FileAnalysis;
use storybook_project::paths;

use super::entry_points::{PackageEntryPoints, StyleSources};
use super::module_graph::ModuleGraph;
use crate::check::source_scan::SourceScan;

/// The documents of one scanned directory tree.
pub struct Documents {
    scan: Arc<SourceScan>,
    /// By package directory, or by `None` for the files in no package.
    packages: Memo<Option<String>, Arc<PackageEntryPoints>>,
    /// The files that each kind of document renders. The key is `None` for renderers other than a browser.
    rendered_files: IndexMap<Option<StyleSources>, IndexSet<String>>,
}

impl Documents {
    pub async fn find(graph: &ModuleGraph, scan: Arc<SourceScan>) -> Self {
        let mut documents = Self { scan: scan.clone(), packages: Memo::default(), rendered_files: IndexMap::new() };
        let mut file_paths = Vec::new();
        for (path, _) in scan.production_files() {
            if !documents.load_package(graph, path).await.needs_importer(&scan, path) {
                file_paths.push(path);
            }
        }
        let find_sources = async |path: &String| {
            let analysis = graph.analyze_file(path).await.unwrap_or_default();
            // A file that does not parse may be any renderer.
            documents.find_local_sources(graph, path, &analysis).await.filter(|_| analysis.syntax_error.is_none())
        };
        let all_sources = join_all(file_paths.iter().map(|path| find_sources(path)).collect::<Vec<_>>()).await;
        let mut roots = IndexMap::<_, Vec<String>>::new();
        for (&path, sources) in file_paths.iter().zip(all_sources) {
            roots.entry(sources).or_default().push(path.clone());
            // Code that imports a stylesheet as text or as a URL can put it in any document.
            let asset_paths = graph.list_asset_imports(path).await;
            roots.entry(None).or_default().extend(asset_paths);
        }
        let non_browser_roots = roots.entry(None).or_default();
        *non_browser_roots = add_unresolved_imports(graph, std::mem::take(non_browser_roots), &file_paths).await;
        for (sources, root_paths) in roots {
            documents.rendered_files.insert(sources, graph.collect_reachable_files(root_paths).await);
        }
        documents
    }

    async fn load_package(&self, graph: &ModuleGraph, path: &str) -> Arc<PackageEntryPoints> {
        let directory = self.scan.find_package_directory(path);
        let find_entry_points = async { Arc::new(PackageEntryPoints::find(graph, &self.scan, directory).await) };
        self.packages.get_or_compute(directory.map(str::to_owned), find_entry_points).await
    }

    async fn find_local_sources(
        &self,
        graph: &ModuleGraph,
        path: &str,
        analysis: &FileAnalysis,
    ) -> Option<StyleSources> {
        self.load_package(graph, path).await.find_style_sources(graph, path, analysis).await
    }

    /// The sources of each document that renders the file at `path`. `None` if another renderer may use the file.
    pub async fn list_style_sources(
        &self,
        graph: &ModuleGraph,
        path: &str,
        analysis: &FileAnalysis,
    ) -> Option<IndexSet<StyleSources>> {
        let from_importers = self.rendered_files.iter().filter(|(_, files)| files.contains(path));
        let mut all_sources: Vec<_> = from_importers.map(|(sources, _)| sources.clone()).collect();
        let local_sources = self.find_local_sources(graph, path, analysis).await;
        if local_sources.is_none() || !self.load_package(graph, path).await.needs_importer(&self.scan, path) {
            all_sources.push(local_sources);
        } else if all_sources.is_empty() {
            // No known document loads the stylesheet, so only its own imports count.
            all_sources.push(Some(StyleSources::default()));
        }
        let local_stylesheets = list_token_stylesheets(graph, path, analysis).await;
        let add_local_stylesheets = |sources: Option<StyleSources>| {
            let mut sources = sources?;
            sources.paths.extend(local_stylesheets.iter().cloned());
            Some(sources)
        };
        all_sources.into_iter().map(add_local_stylesheets).collect()
    }

    /// The stylesheets, scripts and JSON files that the application imports and that are not among its production files.
    pub fn imported_external_files(&self) -> impl Iterator<Item = &String> {
        let is_code =
            |path: &&String| paths::is_stylesheet(path) || paths::is_script(path) || paths::extension(path) == "json";
        let files = self.rendered_files.values().flatten().filter(is_code);
        files.filter(|path| !self.scan.files.contains_key(*path) || self.scan.is_development_file(path))
    }
}

/// Adds to `roots` each of `file_paths` that has the name of an import which the files under `roots` have and which
/// cannot be resolved, as with a bundler's alias.
async fn add_unresolved_imports(graph: &ModuleGraph, mut roots: Vec<String>, file_paths: &[&String]) -> Vec<String> {
    loop {
        let (files, mut names) = (graph.collect_reachable_files(roots.clone()).await, HashSet::new());
        for path in &files {
            names.extend(
                graph
                    .list_unresolved_specifiers(path)
                    .await
                    .iter()
                    .map(|specifier| get_module_name(specifier).to_owned()),
            );
        }
        let root_count = roots.len();
        let candidates =
            file_paths.iter().filter(|path| !files.contains(**path) && names.contains(get_module_name(path)));
        roots.extend(candidates.map(|path| (*path).clone()));
        if roots.len() == root_count {
            return roots;
        }
    }
}

/// `Card` of `./Card`, `src/Card.tsx` and `src/Card/index.tsx`.
fn get_module_name(path: &str) -> &str {
    let stem = paths::file_name(path).split('.').next().unwrap_or_default();
    if stem == "index" { paths::file_name(paths::parent(path)) } else { stem }
}

/// The stylesheets that the file at `path` is or loads, if they can provide tokens. Omitting the others lets most files
/// share one set of computed tokens.
async fn list_token_stylesheets(graph: &ModuleGraph, path: &str, analysis: &FileAnalysis) -> Vec<String> {
    const MARKERS: [&str; 6] = [":root", "html", "@import", "@use", "@theme", "@tailwind"];
    let candidates = if paths::is_stylesheet(path) {
        vec![path.to_owned()]
    } else {
        graph.list_loaded_stylesheets(path, analysis).await
    };
    let mut stylesheets = Vec::new();
    for candidate in candidates {
        if graph
            .project
            .read_text(&candidate)
            .await
            .is_ok_and(|text| MARKERS.iter().any(|marker| text.contains(marker)))
        {
            stylesheets.push(candidate);
        }
    }
    stylesheets
}
