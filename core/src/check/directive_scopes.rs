//! Finds the Angular component that a template belongs to, and loads the directives that it imports.

use std::sync::Arc;

use storybook_frameworks::{AnyFramework, DirectiveScope, Element, Framework, ScopeQuery};
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_project::{Project, ProjectLinker, paths};

/// The files that are named like an NgModule, in the directory of `path` and its ancestors in the same package.
async fn list_module_paths(project: &Project, path: &str) -> Vec<String> {
    let mut module_paths = Vec::new();
    for directory in paths::ancestors(paths::parent(path)) {
        let Some(listing) = project.list_directory(directory).await else { break };
        let names = listing.files.iter().filter(|name| name.ends_with("module.ts"));
        module_paths.extend(names.map(|name| format!("{directory}/{name}")));
        if listing.has_file("package.json") {
            break;
        }
    }
    module_paths
}

/// The path of the script that may declare the components of the templates in `code`, which is the file at `path`.
async fn find_component_path(project: &Project, path: &str, code: &str) -> Option<String> {
    let script_path = path.strip_suffix(".html").map_or_else(|| path.to_owned(), |stem| format!("{stem}.ts"));
    project.find_file(&script_path).await?;
    let text = project.read_text(&script_path).await.ok()?;
    // The offsets of an inline template are known only for the text on disk.
    (text.contains("@Component") && (script_path != path || *text == code)).then_some(script_path)
}

/// Returns the scope of each Angular template in the file at `path`, which has the text `code` and `elements`.
#[boxed]
pub async fn load_directive_scopes(
    project: &Arc<Project>,
    path: &str,
    code: &str,
    elements: &[Element],
) -> Result<Vec<DirectiveScope>> {
    let elements: Vec<Element> = elements.iter().filter(|element| element.may_be_angular()).cloned().collect();
    if elements.is_empty() {
        return Ok(Vec::new());
    }
    let Some(component_path) = find_component_path(project, path, code).await else { return Ok(Vec::new()) };
    let module_paths = list_module_paths(project, path).await;
    let query = ScopeQuery { path: path.to_owned(), elements };
    let evaluate_scopes = move |linker: &ProjectLinker<'_>| {
        let (mut evaluator, file) = (AnyFramework.create_evaluator(linker), linker.open_file(&component_path)?);
        let open_module_files = || module_paths.iter().filter_map(|path| linker.open_file(path)).collect();
        Some(query.evaluate(&mut evaluator, file, &open_module_files))
    };
    Ok(project.evaluate(evaluate_scopes).await?.0.unwrap_or_default())
}
