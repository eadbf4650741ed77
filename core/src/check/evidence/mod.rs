//! Verifies conditional fixes against the application's files. A fix becomes safe only on positive evidence that each
//! document which renders the file loads the token, and that the token always has the literal's value there.

mod documents;
mod entry_points;
mod loaded_styles;
mod module_graph;
mod overrides;
mod substitution;

use std::sync::Arc;

use futures::future::join_all;
use indexmap::IndexSet;
use storybook_catalog::Catalog;
use storybook_io::{Memo, boxed};
use storybook_lint::{Applicability, Diagnostic, FileAnalysis, Linter, is_checkable};
use storybook_project::paths;
use storybook_settings::Settings;

use self::documents::Documents;
use self::entry_points::StyleSources;
use self::loaded_styles::LoadedStyles;
use self::module_graph::ModuleGraph;
use self::overrides::Overrides;
use super::Parser;
use super::source_scan::{SourceScan, SourceScans, is_development_path};

#[derive(Clone)]
struct ApplicationFacts {
    documents: Arc<Documents>,
    overrides: Arc<Overrides>,
}

pub struct FixVerifier {
    scans: Arc<SourceScans>,
    linter: Arc<Linter>,
    graph: ModuleGraph,
    /// By scan root.
    applications: Memo<String, Option<ApplicationFacts>>,
    /// By scan root and sources.
    styles: Memo<(String, StyleSources), Option<Arc<LoadedStyles>>>,
}

impl FixVerifier {
    pub fn new(
        scans: Arc<SourceScans>,
        parser: Parser,
        linter: Arc<Linter>,
        catalog: &Catalog,
        settings: &Settings,
    ) -> Self {
        let graph = ModuleGraph::new(scans.project.clone(), parser, linter.clone(), catalog, settings);
        Self { scans, linter, graph, applications: Memo::default(), styles: Memo::default() }
    }

    /// Makes each conditional fix in `diagnostics` safe or suggested. `analysis` describes `code`, the content of the file at `path`.
    #[boxed]
    pub async fn verify_fixes(&self, path: &str, code: &str, analysis: &FileAnalysis, diagnostics: &mut [Diagnostic]) {
        let fixes = diagnostics.iter_mut().filter_map(|diagnostic| diagnostic.fixes.first_mut());
        let conditional: Vec<_> =
            fixes.filter(|fix| matches!(fix.applicability, Applicability::Conditional(_))).collect();
        let Some(matcher) = self.linter.matcher.as_ref().filter(|_| !conditional.is_empty()) else { return };
        let scan = self.scans.load_scan(path).await;
        let documents = self.load_document_styles(&scan, path, analysis).await;
        // The code may differ from the file on disk, or have no file.
        let file_overrides =
            (scan.files.get(path).is_none_or(|text| **text != code)).then(|| Overrides::from_unsaved_code(code));
        for fix in conditional {
            let Applicability::Conditional(substitution) = &fix.applicability else { continue };
            let is_verified = |styles: &Arc<LoadedStyles>| {
                substitution::Verifier { design_system: matcher, styles, file_overrides: file_overrides.as_ref() }
                    .verify_substitution(substitution)
            };
            let is_safe = documents.as_ref().is_some_and(|documents| documents.iter().all(is_verified));
            fix.applicability = if is_safe { Applicability::Safe } else { Applicability::Suggested };
        }
    }

    /// The styles of each document that renders the file. `None` if those of any document are not known.
    async fn load_document_styles(
        &self,
        scan: &Arc<SourceScan>,
        path: &str,
        analysis: &FileAnalysis,
    ) -> Option<Vec<Arc<LoadedStyles>>> {
        if !scan.is_complete || scan.is_development_file(path) || !is_checkable(path) {
            return None;
        }
        let examine_application = async {
            let documents = Documents::find(&self.graph, scan.clone()).await;
            let overrides = self.collect_overrides(scan, &documents).await?;
            Some(ApplicationFacts { documents: Arc::new(documents), overrides: Arc::new(overrides) })
        };
        let ApplicationFacts { documents, overrides } =
            self.applications.get_or_compute(scan.root.clone(), examine_application).await?;
        let sources = documents.list_style_sources(&self.graph, path, analysis).await?;
        let load_styles = |sources: StyleSources| {
            let key = (scan.root.clone(), sources.clone());
            self.styles.get_or_compute(key, LoadedStyles::load(&self.graph, overrides.clone(), sources))
        };
        join_all(sources.into_iter().map(load_styles)).await.into_iter().collect()
    }

    /// Collects from the application's files, the other files that they import, and the design system's scripts.
    /// `None` if one cannot be read.
    async fn collect_overrides(&self, scan: &SourceScan, documents: &Documents) -> Option<Overrides> {
        let mut overrides = Overrides::default();
        for (path, text) in scan.production_files() {
            overrides.add_file(path, text);
        }
        let mut external_paths: IndexSet<String> = documents.imported_external_files().cloned().collect();
        for directory in self.graph.list_design_system_directories(&scan.root).await {
            let is_installed = directory.contains("/node_modules/");
            if is_installed || !paths::is_within(&directory, &scan.root) {
                let project = &self.graph.project;
                let files = if is_installed {
                    project.list_files_recursively(&directory, |_, _| true).await
                } else {
                    project.list_source_files(&directory).await
                };
                let is_component_code =
                    |path: &String| paths::is_script(path) && !is_development_path(&path[directory.len()..]);
                external_paths.extend(files.into_iter().filter(is_component_code));
            }
        }
        let texts = join_all(external_paths.iter().map(|path| self.graph.project.read_text(path))).await;
        for (path, text) in external_paths.iter().zip(texts) {
            overrides.add_file(path, &text.ok()?);
        }
        Some(overrides)
    }
}
