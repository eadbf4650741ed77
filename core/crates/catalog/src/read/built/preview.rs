//! Evaluates the project-wide settings in the bundled `.storybook/preview`.

use std::collections::HashMap;

use futures::future::try_join_all;
use storybook_interpreter::ir::{Expr, Pattern, Stmt};
use storybook_interpreter::{Certainty, Interpreter, ModuleId};
use storybook_io::boxed;
use storybook_model::Component;
use storybook_model::error::Result;

use super::bundle::Bundle;
use crate::read::csf::{self, DocgenKey, PreviewAnnotations};
use crate::read::docgen::{compodoc, elements};

/// The components described by Compodoc or a Custom Elements Manifest.
pub type ProjectDocgen = HashMap<DocgenKey, Component>;

#[boxed]
pub async fn load_annotations(bundle: &Bundle) -> Result<PreviewAnnotations> {
    let Some(preview) = bundle.layout.previews.last() else { return Ok(PreviewAnnotations::default()) };
    Ok(bundle
        .evaluate_target(preview, |interpreter, _, exports| csf::extract_preview_annotations(interpreter, exports))
        .await?
        .0)
}

#[boxed]
pub async fn load_project_docgen(bundle: &Bundle) -> Result<ProjectDocgen> {
    let Some(preview) = bundle.layout.previews.last() else { return Ok(ProjectDocgen::new()) };
    let (docgen, mut errors) =
        bundle.evaluate_target(preview, |interpreter, module, _| find_registered_docgen(interpreter, module)).await?;
    match (docgen, errors.pop()) {
        (Some(docgen), _) => Ok(docgen),
        (None, Some(error)) => Err(error),
        (None, None) => Ok(ProjectDocgen::new()),
    }
}

/// Finds the docgen JSON that `module` passes to `setCompodocJson` or `setCustomElementsManifest`. Those names are
/// minified, so the argument is recognized by its structure. Statements are searched in reverse because user code comes
/// last in a chunk.
fn find_registered_docgen(interpreter: &mut Interpreter<'_>, module: ModuleId) -> Option<ProjectDocgen> {
    let chunk = interpreter.get_module(module);
    chunk.steps().rev().find_map(|statement| {
        let candidate = match statement {
            Stmt::Expr(Expr::Call(call)) => call.arg(0)?,
            Stmt::Expr(Expr::Assign(parts)) => match &parts.0 {
                Pattern::Member(target) if target.key.as_string()?.starts_with("__STORYBOOK_C") => &parts.1,
                _ => return None,
            },
            _ => return None,
        };
        let value = interpreter.evaluate(module, &[], candidate);
        interpreter.get_own_keys(&value).iter().find(|key| matches!(key.as_str(), "pipes" | "modules" | "tags"))?;
        let components = match &interpreter.to_json(&value, Certainty::Likely) {
            json if compodoc::is_compodoc_json(json) => compodoc::parse_components(json),
            json if elements::is_manifest(json) => elements::parse_components(json),
            _ => return None,
        };
        // Reversed so that the first definition of a name takes precedence, as in Storybook.
        Some(components.into_iter().rev().collect())
    })
}

/// Loads the names of the globals declared by the user's preview and by addons.
#[boxed]
pub async fn load_global_names(bundle: &Bundle) -> Option<Vec<String>> {
    let evaluations = bundle.layout.previews.iter().map(|preview| {
        bundle.evaluate_target(preview, |interpreter, _, exports| csf::extract_global_names(interpreter, exports))
    });
    let names = try_join_all(evaluations).await.ok().filter(|lists| !lists.is_empty())?;
    Some(names.into_iter().flat_map(|(names, _)| names).collect())
}
