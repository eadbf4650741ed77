//! Follows a file's imports through the project's own modules, to find those that re-export the design system.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use storybook_frameworks::{ExportAnswer, ExportPath, ExportQuery, Framework, React};
use storybook_io::boxed;
use storybook_lint::{FileAnalysis, Linter};
use storybook_model::error::Result;
use storybook_model::get_root_identifier;
use storybook_project::{Project, ProjectLinker, paths};
use storybook_typescript::{DeclarationSpace, ImportResolver, SourceFile, Symbol};

use super::export_evaluator::ExportEvaluator;

/// The project's files, without the design system's packages.
struct ApplicationFiles<'a> {
    linker: &'a ProjectLinker<'a>,
    linter: &'a Linter,
    has_design_system_import: Cell<bool>,
}

impl ImportResolver for ApplicationFiles<'_> {
    fn resolve_import(&self, from: &SourceFile, specifier: &str) -> Option<&SourceFile> {
        if self.linter.is_design_system_import(specifier) {
            self.has_design_system_import.set(true);
            return None;
        }
        self.linker.resolve_import(from, specifier)
    }
}

struct ImportedName {
    specifier: String,
    name: String,
    is_default: bool,
}

/// What an import of the project resolves to.
enum Original {
    Export(ExportPath),
    /// The identity of a declaration that is not in the index.
    Declaration(String),
}

/// Resolves what the file at `path` imports from a module that is not the design system's.
fn find_original(linker: &ProjectLinker<'_>, linter: &Linter, path: &str, import: &ImportedName) -> Option<Original> {
    let files = ApplicationFiles { linker, linter, has_design_system_import: false.into() };
    let mut evaluator = React.create_evaluator(&files);
    let export_name = if import.is_default { "default" } else { &import.name };
    match evaluator.resolve_export(linker.import_file(path, &import.specifier)?, export_name, DeclarationSpace::Value) {
        Some(Symbol::External { package, path }) => linter.is_design_system_import(&package).then(|| {
            let is_default = path.is_empty();
            let tag = if is_default { import.name.clone() } else { path.to_string() };
            Original::Export(ExportPath {
                specifier: Some(package.to_string()),
                is_default,
                ..ExportPath::from_tag(tag)
            })
        }),
        Some(symbol) => {
            let identity = evaluator.resolve_alias(symbol).get_identity()?;
            Some(match linter.index.tags_by_identity.get(&identity) {
                Some(tag) => Original::Export(ExportPath { identity: Some(identity), ..ExportPath::from_tag(tag) }),
                None => Original::Declaration(identity),
            })
        }
        // `export * from "@acme/ui"`
        None => (files.has_design_system_import.get() && !import.is_default)
            .then(|| Original::Export(ExportPath::from_tag(&import.name))),
    }
}

/// Whether the design system's export `name` is the installed declaration `identity`. The index lacks the identities of
/// exports that have not been resolved.
async fn is_exported_as(exports: &ExportEvaluator, name: &str, identity: &str) -> Result<bool> {
    if !identity.contains("/node_modules/") {
        return Ok(false);
    }
    let answers = exports.answer_queries(vec![ExportQuery { path: ExportPath::from_tag(name), element: None }]).await?;
    let has_identity = |answer: &ExportAnswer| matches!(answer, ExportAnswer::Declaration { identity: Some(other), .. } if other == identity);
    Ok(answers.iter().flatten().any(has_identity))
}

/// Whether `specifier` is a module of the project that has an export list or is beside the design system's components.
/// The test avoids parsing most modules.
async fn may_export_component(project: &Project, linter: &Linter, directory: &str, specifier: &str) -> bool {
    let Some(path) = project.resolve_import(directory, specifier).await.filter(|path| !path.contains("/node_modules/"))
    else {
        return false;
    };
    let has_export_list =
        |text: &str| text.split("export").skip(1).any(|rest| rest.trim_start().starts_with(['{', '*']));
    linter.index.source_directories.contains(paths::parent(&path))
        || project.read_text(&path).await.is_ok_and(|text| has_export_list(&text))
}

/// Maps a module specifier and an imported name to the design system's export.
#[boxed]
pub async fn resolve_reexports(
    project: &Arc<Project>,
    linter: &Arc<Linter>,
    exports: &ExportEvaluator,
    path: &str,
    analysis: &FileAnalysis,
) -> Result<HashMap<(String, String), ExportPath>> {
    let script = &analysis.script;
    let tag_roots: std::collections::HashSet<&str> =
        script.elements.iter().map(|element| get_root_identifier(&element.name)).collect();
    let mut imports = Vec::new();
    let needs_resolution = |specifier: &str| {
        !linter.is_design_system_import(specifier) || linter.index.shared_specifiers.contains(specifier)
    };
    for import in script.imports.iter().filter(|import| needs_resolution(&import.specifier)) {
        let Some(name) = &import.name else { continue };
        let is_tag = tag_roots.contains(name.as_str());
        if linter.index.has_root(name)
            || (is_tag && may_export_component(project, linter, paths::parent(path), &import.specifier).await)
        {
            imports.push(ImportedName {
                specifier: import.specifier.clone(),
                name: name.clone(),
                is_default: import.is_default,
            });
        }
    }
    if imports.is_empty() {
        return Ok(HashMap::new());
    }
    let (linter, path) = (linter.clone(), path.to_owned());
    let resolve_all = move |linker: &ProjectLinker<'_>| {
        let resolve_one = |import: &ImportedName| {
            Some(((import.specifier.clone(), import.name.clone()), find_original(linker, &linter, &path, import)?))
        };
        imports.iter().filter_map(resolve_one).collect::<Vec<_>>()
    };
    let mut reexports = HashMap::new();
    for ((specifier, name), original) in project.evaluate(resolve_all).await?.0 {
        let export = match original {
            Original::Export(export) => export,
            Original::Declaration(identity) if is_exported_as(exports, &name, &identity).await? => {
                ExportPath::from_tag(&name)
            }
            Original::Declaration(_) => continue,
        };
        reexports.insert((specifier, name), export);
    }
    Ok(reexports)
}
