//! Loads a build's CSS: linked, inline, lazily loaded and embedded in scripts.

use std::sync::Arc;

use futures::future::{BoxFuture, join_all};
use indexmap::IndexMap;
use storybook_interpreter::ir::{Expr, Pattern, Stmt};
use storybook_interpreter::{Certainty, FunctionTraversal, Module, walk_expr, walk_statements};
use storybook_io::boxed;
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Entry, EntryKind, LoadError};
use storybook_syntax::contains_substring;
use storybook_tokens::{LoadScope, Styles, StylesheetFile, StylesheetGraph, TokenSource, list_import_specifiers};
use url::Url;

use super::bundle::{Bundle, BundleFormat, Chunk, ModuleTarget};
use super::files::BuildFiles;
use super::html::{IframeHtml, PageStylesheet};

const MAX_IMPORT_DEPTH: usize = 4;

/// A stylesheet followed by those that it imports, each with its URL.
type StylesheetTree = Vec<Result<(String, StylesheetFile)>>;

#[boxed]
pub async fn load_styles(files: &BuildFiles, html: &IframeHtml, bundle: Option<&Bundle>, entries: &[Entry]) -> Styles {
    let page_sheets = join_all(html.styles.iter().map(async |style| match style {
        PageStylesheet::Linked(url) => compile_stylesheet(files, load_linked_stylesheet(files, url, 0).await).await,
        PageStylesheet::Inline(text) => {
            compile_stylesheet(files, load_imports(files, &files.base_url, Arc::new(text.clone()), 0).await).await
        }
    }));
    let bundle_sheets = async {
        let Some(bundle) = bundle else { return Vec::new() };
        let is_linked = |url: &Url| {
            html.styles.iter().any(|style| matches!(style, PageStylesheet::Linked(linked) if linked == url))
        };
        let assets = list_assets(bundle, entries).await.into_iter().filter(|(url, _)| !is_linked(url));
        join_all(assets.map(async |(url, load_scope)| (load_asset(bundle, &url).await, load_scope))).await
    };
    let (page_sheets, bundle_sheets) = futures::join!(page_sheets, bundle_sheets);
    let mut styles = Styles::default();
    for (sheets, load_scope) in page_sheets.into_iter().map(|sheets| (sheets, LoadScope::Global)).chain(bundle_sheets) {
        for sheet in sheets {
            match sheet {
                Ok(sheet) => styles.add(sheet, load_scope),
                Err(error) => styles.load_errors.push(LoadError::new("tokens in one file", error.message)),
            }
        }
    }
    styles
}

/// Loads the stylesheets of `entry` whose file name starts with the component name `name`.
#[boxed]
pub async fn load_component_stylesheets(bundle: &Bundle, entry: &Entry, name: &str) -> Vec<Arc<String>> {
    let has_component_name = |url: &&Url| {
        url.path().ends_with(".css")
            && url.path().rsplit('/').next().and_then(|file| file.split(['-', '.']).next()) == Some(name)
    };
    let urls = list_assets(bundle, std::slice::from_ref(entry)).await;
    let files = join_all(urls.keys().filter(has_component_name).map(|url| bundle.chunks.files.load_file(url))).await;
    files.into_iter().flatten().map(|file| file.text.clone()).collect()
}

/// Lists every file that the preview or a story loads, in load order.
async fn list_assets(bundle: &Bundle, entries: &[Entry]) -> IndexMap<Url, LoadScope> {
    let layout = &bundle.layout;
    let mut stories: Vec<&Entry> = entries.iter().filter(|entry| entry.kind == EntryKind::Story).collect();
    stories.dedup_by_key(|entry| &entry.import_path);
    let previews = layout.previews.iter().map(|target| (target, LoadScope::Global));
    let stories = stories.into_iter().filter_map(|entry| Some((bundle.find_target(entry).ok()?, LoadScope::Story)));
    let targets: Vec<(ModuleTarget, LoadScope)> =
        previews.chain(stories).map(|(target, load_scope)| (target.clone(), load_scope)).collect();
    let lists = match bundle.chunks.format {
        BundleFormat::Webpack => {
            let list_script_and_style = |url: &Url| [Some(url.clone()), layout.extracted_styles.get(url).cloned()];
            let list_target_files =
                |target: &ModuleTarget| target.chunks.iter().rev().flat_map(list_script_and_style).flatten().collect();
            targets.iter().map(|(target, load_scope)| (list_target_files(target), *load_scope)).collect()
        }
        BundleFormat::Esm => list_preloaded_assets(bundle, targets).await,
    };
    let mut assets: IndexMap<Url, LoadScope> =
        layout.initial_chunks.iter().rev().map(|url| (url.clone(), LoadScope::Global)).collect();
    for (urls, load_scope) in lists {
        urls.into_iter().for_each(|url| _ = assets.entry(url).or_insert(load_scope));
    }
    assets
}

async fn list_preloaded_assets(bundle: &Bundle, targets: Vec<(ModuleTarget, LoadScope)>) -> Vec<(Vec<Url>, LoadScope)> {
    let entry = ModuleTarget { module: bundle.layout.entry.clone(), ..ModuleTarget::default() };
    let lists = bundle.evaluate_target(&entry, move |interpreter, module, _| {
        let entry = Url::parse(&interpreter.get_module(module).key).ok();
        // With an absolute base, Vite lists `assets/x.css` from the site's root.
        let resolve_asset_url = |name: &str| {
            entry.as_ref()?.join(&format!("{}{name}", if name.starts_with('.') { "" } else { "../" })).ok()
        };
        let list_target_assets = |(target, load_scope): &(ModuleTarget, LoadScope)| {
            let names = interpreter.evaluate(module, &[], target.preloads.as_ref().unwrap_or(&Expr::Unknown));
            let names = interpreter.to_json(&names, Certainty::Likely);
            let urls = names.as_array().into_iter().flatten().filter_map(|name| resolve_asset_url(name.as_str()?));
            (urls.chain(Url::parse(&target.module)).collect(), *load_scope)
        };
        targets.iter().map(list_target_assets).collect()
    });
    lists.await.unwrap_or_default().0
}

async fn load_asset(bundle: &Bundle, url: &Url) -> Vec<Result<TokenSource>> {
    let files = &bundle.chunks.files;
    if url.path().ends_with(".css") {
        return compile_stylesheet(files, load_stylesheet(files, url, 0).await).await;
    }
    let embedded = async {
        if !may_define_tokens(&files.load_file(url).await?.text) {
            return Ok(Vec::new());
        }
        let chunk = bundle.chunks.load_chunk(url).await?;
        files
            .http
            .io
            .run_job(move || extract_embedded_css(&chunk).iter().map(|css| Ok(TokenSource::parse(css))).collect())
            .await
    };
    embedded.await.unwrap_or_else(|error| vec![Err(error)])
}

fn may_define_tokens(text: &str) -> bool {
    [":root", "html{--", "body{--", "data-theme"].iter().any(|marker| contains_substring(text, marker))
}

fn load_linked_stylesheet<'a>(files: &'a BuildFiles, url: &'a Url, depth: usize) -> BoxFuture<'a, StylesheetTree> {
    Box::pin(async move {
        let is_allowed_origin =
            url.host_str() == files.base_url.host_str() || files.http.network.allowed_origins.contains(&url.origin());
        if !is_allowed_origin {
            // Reading a private Storybook must not send requests to third-party origins.
            let is_font = url.as_str().contains("font") || url.as_str().contains("typekit");
            let message = format!(
                "{} is on another origin. If it defines tokens, pass --allow-origin",
                files.format_location(url)
            );
            let should_report = !is_font && url.scheme().starts_with("http");
            return should_report.then(|| Err(ErrorCode::Forbidden.error(message))).into_iter().collect();
        }
        load_stylesheet(files, url, depth).await
    })
}

async fn load_stylesheet(files: &BuildFiles, url: &Url, depth: usize) -> StylesheetTree {
    match files.load_file(url).await {
        Ok(file) => load_imports(files, url, file.text.clone(), depth).await,
        Err(error) => vec![Err(error)],
    }
}

async fn load_imports(files: &BuildFiles, url: &Url, text: Arc<String>, depth: usize) -> StylesheetTree {
    let specifiers = list_import_specifiers("", &text).into_iter().filter(|_| depth < MAX_IMPORT_DEPTH);
    // A bare specifier such as `tailwindcss/base` was meant for a bundler, and a browser cannot load it either.
    let specifiers = specifiers.filter(|specifier| specifier.contains(['.', ':']) || specifier.starts_with('/'));
    let resolve =
        |specifier: String| url.join(&specifier).ok().filter(|import| import != url).map(|import| (specifier, import));
    let imports: Vec<(String, Url)> = specifiers.filter_map(resolve).collect();
    let imported = join_all(imports.iter().map(|(_, import)| load_linked_stylesheet(files, import, depth + 1))).await;
    let import_paths = imports.into_iter().map(|(specifier, import)| (specifier, import.into())).collect();
    let file = StylesheetFile { label: files.format_location(url), text, is_authored: false, import_paths };
    std::iter::once(Ok((url.to_string(), file))).chain(imported.into_iter().flatten()).collect()
}

async fn compile_stylesheet(files: &BuildFiles, tree: StylesheetTree) -> Vec<Result<TokenSource>> {
    let (mut graph, mut errors) = (StylesheetGraph::default(), Vec::new());
    for entry in tree {
        match entry {
            Ok((url, file)) => _ = graph.files.insert(url, file),
            Err(error) => errors.push(Err(error)),
        }
    }
    let root_urls: Vec<String> = graph.files.keys().take(1).cloned().collect();
    match files.http.io.run_job(move || graph.compile_stylesheets(&root_urls)).await {
        Ok(sources) => errors.into_iter().chain(sources.into_iter().map(Ok)).collect(),
        Err(error) => vec![Err(error)],
    }
}

/// Returns the text of a string or template, with a placeholder for each part that is computed at run time.
fn extract_static_text(expr: &Expr) -> String {
    match expr {
        Expr::String(text) => text.to_string(),
        Expr::Template(parts) => parts.iter().map(extract_static_text).collect(),
        Expr::Binary(_, parts) => parts.iter().map(extract_static_text).collect(),
        // The strings of a tagged template.
        Expr::Array(parts) => parts
            .iter()
            .map(|part| extract_static_text(&part.value))
            .collect::<Vec<_>>()
            .join(storybook_tokens::DYNAMIC_PLACEHOLDER),
        _ => storybook_tokens::DYNAMIC_PLACEHOLDER.into(),
    }
}

fn extract_embedded_css(chunk: &Chunk) -> Vec<String> {
    let mut sheets = Vec::new();
    for (key, lazy_module) in &chunk.modules {
        match &lazy_module.factory {
            // css-loader: `list.push([module.id, "…", ""])`
            Some(factory) if may_define_tokens(factory.body_text()) && factory.body_text().contains(".id,") => {
                walk_statements(&factory.body().statements, FunctionTraversal::None, &mut |expr| {
                    if let Expr::Array(row) = expr
                        && let [id, css, ..] = row.as_slice()
                        && id.value.trailing_name().is_some_and(|label| label == "id")
                    {
                        sheets.push(extract_static_text(&css.value));
                    }
                });
            }
            Some(_) => {}
            None => sheets.extend(lazy_module.get_module(key).iter().flat_map(|module| extract_injected_css(module))),
        }
    }
    sheets.retain(|css| may_define_tokens(css));
    sheets
}

/// Returns the CSS strings that the top level of `module` passes to a function or assigns to an element. A string
/// that is only stored in a variable may be a code sample.
fn extract_injected_css(module: &Module) -> Vec<String> {
    let bindings = module.list_matching_steps(may_define_tokens).filter_map(Stmt::as_binding);
    let css_variables: std::collections::HashMap<_, _> = bindings
        .filter(|(_, text)| {
            matches!(text, Expr::String(_) | Expr::Template(_)) && may_define_tokens(&extract_static_text(text))
        })
        .collect();
    let mut sheets = Vec::new();
    for step in module.list_steps_by_text_or_name(may_define_tokens, css_variables.keys().copied()) {
        let Stmt::Expr(expr) = step else { continue };
        walk_expr(expr, FunctionTraversal::Invoked, &mut |expr| {
            let argument = match expr {
                Expr::Call(call) => call.arg(0).filter(|_| call.method_name() != Some("parse")),
                Expr::Assign(parts) => match &parts.0 {
                    Pattern::Member(target)
                        if matches!(
                            target.key.as_string().map(|key| key.as_str()),
                            Some("textContent" | "innerHTML" | "innerText")
                        ) =>
                    {
                        Some(&parts.1)
                    }
                    _ => None,
                },
                _ => None,
            };
            let text = argument.and_then(|argument_expr| {
                if let Expr::Identifier(name) = argument_expr {
                    css_variables.get(name).copied()
                } else {
                    Some(argument_expr)
                }
            });
            sheets.extend(text.map(extract_static_text).filter(|css| may_define_tokens(css)));
        });
    }
    sheets
}
