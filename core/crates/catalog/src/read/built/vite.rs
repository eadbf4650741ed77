//! Locates the import map and the preview annotations in a Vite or Rolldown build.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::join_all;
use storybook_interpreter::ir::{Expr, Function, Pattern, Stmt};
use storybook_interpreter::{FunctionTraversal, Module, walk_expr, walk_statements};
use storybook_io::boxed;
use storybook_model::error::{ErrorCode, Result};
use storybook_syntax::contains_substring;
use url::Url;

use super::bundle::{BundleLayout, ChunkLoader, ModuleTarget};
use super::html::IframeHtml;

/// Maximum import depth from the scripts of `iframe.html` at which to search for the import map.
const MAX_IMPORT_DEPTH: usize = 3;

#[boxed]
pub async fn discover_layout(chunks: &ChunkLoader, html: &IframeHtml, paths: BTreeSet<String>) -> Result<BundleLayout> {
    let entry_preloads = html.preloads.iter().filter(|url| url.path().contains("/iframe"));
    let mut current_urls: Vec<Url> = html.scripts.iter().chain(entry_preloads).cloned().collect();
    // Ignore cross-origin scripts, which the user added, unless every script is cross-origin.
    let is_same_origin = |url: &Url| url.origin() == chunks.files.base_url.origin() || !url.has_host();
    if current_urls.iter().any(is_same_origin) {
        current_urls.retain(is_same_origin);
    }
    let (paths, mut last_error) = (Arc::new(paths), None);
    for _ in 0..MAX_IMPORT_DEPTH {
        let files = join_all(current_urls.iter().map(|url| chunks.files.load_file(url))).await;
        let contains_story_path = |text: &str| paths.iter().take(3).any(|path| contains_substring(text, path));
        let candidate_index =
            files.iter().position(|file| file.as_ref().is_ok_and(|file| contains_story_path(&file.text)));
        let mut next_urls = Vec::new();
        for url in candidate_index.map_or(&current_urls[..], |index| &current_urls[index..=index]) {
            let chunk = chunks.load_chunk(url).await.map_err(|error| last_error = Some(error)).unwrap_or_default();
            let Some(module) = chunk.modules.first().and_then(|(key, lazy_module)| lazy_module.get_module(key)) else {
                continue;
            };
            let relative_imports = module.requested_specifiers.iter().filter(|specifier| specifier.starts_with('.'));
            next_urls.extend(relative_imports.filter_map(|specifier| url.join(specifier).ok()));
            let (url, paths) = (url.clone(), paths.clone());
            if let Some(bundle_layout) =
                chunks.files.http.io.run_job(move || extract_layout(&module, &url, &paths)).await?
            {
                return Ok(bundle_layout);
            }
        }
        current_urls = next_urls;
    }
    let message =
        "no script in iframe.html contains Storybook's import map. Is this a static build of Storybook 7 or later?";
    Err(last_error.unwrap_or_else(|| ErrorCode::InvalidResponse.error(message)))
}

fn extract_layout(module: &Module, url: &Url, paths: &BTreeSet<String>) -> Option<BundleLayout> {
    let mut bundle_layout =
        BundleLayout { entry: module.key.clone(), initial_chunks: vec![url.clone()], ..BundleLayout::default() };
    // The index may list a file that is missing from the bundle, so sample several paths.
    let samples: Vec<&String> = paths.iter().step_by(paths.len() / 3 + 1).chain(paths.last()).collect();
    let has_import_map =
        |text: &str| contains_substring(text, "import(") && samples.iter().any(|path| contains_substring(text, path));
    for statement in module.list_matching_steps(has_import_map) {
        walk_statements(std::slice::from_ref(statement), FunctionTraversal::None, &mut |expr| {
            for (path, importer) in expr.literal_fields().filter(|(path, _)| paths.contains(path.as_str())) {
                bundle_layout
                    .targets
                    .extend(find_dynamic_imports(importer, url).pop().map(|target| (path.to_string(), target)));
            }
        });
    }
    // Search in reverse: the Storybook runtime contains the same identifiers and precedes the startup code.
    let mut startup_statements = module
        .list_matching_steps(|text| {
            contains_substring(text, "__STORYBOOK_PREVIEW__") || contains_substring(text, "getProjectAnnotations")
        })
        .rev();
    let annotations = startup_statements.find_map(|statement| {
        let mut last_argument = None;
        walk_statements(std::slice::from_ref(statement), FunctionTraversal::None, &mut |expr| {
            last_argument = find_annotations_argument(expr).or(last_argument)
        });
        last_argument
    });
    if let Some(function) = annotations.and_then(|argument| resolve_function(module, argument)) {
        bundle_layout.previews = find_preview_targets(&function, module, url);
    }
    (!bundle_layout.targets.is_empty()).then_some(bundle_layout)
}

/// Returns `annotations` from `window.__STORYBOOK_PREVIEW__ = … new PreviewWeb(importFn, annotations)`, or in Storybook
/// 7 from `initialize({getProjectAnnotations: annotations})`.
fn find_annotations_argument(expr: &Expr) -> Option<&Expr> {
    let Expr::Assign(parts) = expr else {
        return expr.find_field("getProjectAnnotations").filter(|_| expr.find_field("importFn").is_some());
    };
    let Pattern::Member(target) = &parts.0 else { return None };
    target.key.as_string().filter(|key| *key == "__STORYBOOK_PREVIEW__")?;
    let mut argument = None;
    walk_expr(&parts.1, FunctionTraversal::None, &mut |expr| {
        if let Expr::New(call) = expr {
            argument = call.arg(1);
        }
    });
    argument
}

fn resolve_function(module: &Module, expr: &Expr) -> Option<Arc<Function>> {
    let name = match expr {
        Expr::Function(function) => return Some(function.clone()),
        Expr::Identifier(name) => name,
        // esbuild's `keepNames` wraps each function in a call.
        Expr::Call(call) => {
            return resolve_function(module, call.arg(0).filter(|inner| matches!(inner, Expr::Function(_)))?);
        }
        _ => return None,
    };
    module
        .list_assigned_values(name)
        .filter(|value| !matches!(value, Expr::Identifier(_)))
        .find_map(|value| resolve_function(module, value))
}

/// Returns a target for each `preload(() => import("…").then(m => m.alias), files)` in `expr`.
fn find_dynamic_imports(expr: &Expr, importer_url: &Url) -> Vec<ModuleTarget> {
    let (mut targets, mut preloads, mut alias) = (Vec::new(), None, None);
    walk_expr(expr, FunctionTraversal::All, &mut |expr| match expr {
        Expr::Call(call) => match (call.method_name(), call.arg(0)) {
            (Some("then"), Some(Expr::Function(selector))) => {
                alias = selector.find_return_expr().and_then(Expr::trailing_name).cloned()
            }
            (None, Some(Expr::Function(_))) => preloads = call.arg(1).cloned(),
            _ => {}
        },
        Expr::Import(specifier) => targets.extend(importer_url.join(specifier).ok().map(|url| ModuleTarget {
            module: url.as_str().into(),
            alias: alias.take(),
            preloads: preloads.take(),
            ..ModuleTarget::default()
        })),
        _ => {}
    });
    targets
}

/// Returns the annotation modules that `function` loads. Up to Storybook 8 they are dynamic imports; in later versions
/// they are namespaces in the entry chunk, each referenced as `hot[0] ?? namespace`.
fn find_preview_targets(function: &Arc<Function>, module: &Module, url: &Url) -> Vec<ModuleTarget> {
    let mut previews = find_dynamic_imports(&Expr::Function(function.clone()), url);
    // Storybook 8.6 imports the user's preview first and separately, to test whether it is a CSF factory.
    if let Some(Stmt::Declare(_, first)) = function.body().statements.first()
        && previews.len() > 1
        && find_dynamic_imports(first, url).len() == 1
    {
        previews.rotate_left(1);
    }
    if !previews.is_empty() {
        return previews;
    }
    let locals = function.collect_local_names();
    walk_statements(&function.body().statements, FunctionTraversal::None, &mut |expr| {
        let fallback = match expr {
            Expr::Binary(storybook_interpreter::ir::BinaryOp::NullishCoalescing, operands) => &operands[1],
            Expr::Conditional(operands) => &operands[2],
            _ => return,
        };
        if matches!(fallback, Expr::Identifier(name) if !locals.contains(name)) {
            previews.push(ModuleTarget {
                module: module.key.clone(),
                expression: Some((fallback.clone(), Vec::new())),
                ..ModuleTarget::default()
            });
        }
    });
    previews
}
