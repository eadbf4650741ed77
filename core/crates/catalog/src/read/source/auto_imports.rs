//! Lists the components that an application's templates use without an import.

use std::sync::Arc;

use storybook_discovery::AutoImport;
use storybook_frameworks::{AnyFramework, is_built_in_tag};
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_project::{Project, ProjectLinker};

use super::FRAMEWORK;
use super::exports::Export;

/// Returns an export for each of `auto_imports` that is a component of the application or of a library.
#[boxed]
pub async fn resolve_auto_imports(project: &Arc<Project>, auto_imports: &[AutoImport]) -> Result<Vec<Export>> {
    let is_listed =
        |import: &&AutoImport| !is_built_in_tag(&import.tag) && !import.path.contains("/node_modules/nuxt/");
    let build_export = |import: &AutoImport| Export {
        specifier: Some(import.specifier.clone()),
        entry_path: import.path.clone(),
        exported_name: import.exported_name.clone(),
        name: import.tag.clone(),
        is_component: true,
        ..Export::default()
    };
    let exports: Vec<Export> = auto_imports.iter().filter(is_listed).map(build_export).collect();
    if exports.is_empty() {
        return Ok(exports);
    }
    let resolve_all = move |linker: &ProjectLinker<'_>| {
        let mut evaluator = FRAMEWORK.create_evaluator(linker);
        let resolve_export = |export: &Export| {
            let symbol = export.resolve_symbol(&mut evaluator, linker)?;
            let component_framework = Some(AnyFramework::detect_framework(&mut evaluator, &symbol)?);
            let identity = evaluator.resolve_alias(symbol).get_identity()?;
            Some(Export { identity, component_framework, ..export.clone() })
        };
        exports.iter().filter_map(resolve_export).collect()
    };
    // A tag whose file does not load counts as unchecked.
    Ok(project.evaluate(resolve_all).await?.0)
}
