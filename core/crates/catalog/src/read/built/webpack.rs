//! Locates the modules, story contexts and chunk file names in a webpack build.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::future::try_join_all;
use storybook_interpreter::ir::{Atom, Expr, Function, Pattern};
use storybook_interpreter::{FunctionTraversal, Interpreter, Linker, Module, Program, walk_statements};
use storybook_io::boxed;
use storybook_model::error::{ErrorCode, Result};
use url::Url;

use super::bundle::{BundleLayout, Chunk, ChunkLoader, ModuleTarget};
use super::html::IframeHtml;

/// Returns the module factories in `chunks.push([ids, modules])`, or in the runtime's module table.
pub fn extract_module_factories(program: &Program) -> Vec<(Atom, Arc<Function>)> {
    let mut tables = Vec::new();
    walk_statements(&program.body.statements, FunctionTraversal::Invoked, &mut |expr| match expr {
        Expr::Call(call) if call.method_name() == Some("push") => {
            if let Some(Expr::Array(parts)) = call.arg(0).filter(|_| tables.is_empty()) {
                tables.extend(parts.get(1).map(|table| &table.value));
            }
        }
        Expr::Assign(parts)
            if tables.is_empty()
                && matches!(parts.0, Pattern::Identifier(_))
                && parts.1.literal_fields().next().is_some() =>
        {
            tables.extend(
                parts.1.literal_fields().all(|(_, value)| matches!(value, Expr::Function(_))).then_some(&parts.1),
            );
        }
        _ => {}
    });
    let by_index = tables.iter().flat_map(|table| if let Expr::Array(items) = table { items.as_slice() } else { &[] });
    let by_index = by_index.enumerate().map(|(index, item)| (index.to_string().into(), &item.value));
    let as_factory = |(id, value): (Atom, &Expr)| {
        if let Expr::Function(factory) = value { Some((id, factory.clone())) } else { None }
    };
    tables.iter().flat_map(|table| table.literal_fields()).chain(by_index).filter_map(as_factory).collect()
}

#[boxed]
pub async fn discover_layout(chunks: &ChunkLoader, html: &IframeHtml, paths: BTreeSet<String>) -> Result<BundleLayout> {
    let is_main = |url: &&Url| {
        url.path().rsplit('/').next().is_some_and(|name| name.contains("main") || name.contains("runtime"))
    };
    let main_scripts: Vec<Url> = html.scripts.iter().filter(is_main).cloned().collect();
    for scripts in [main_scripts, html.scripts.clone()] {
        let loaded_chunks = try_join_all(scripts.iter().map(|url| chunks.load_chunk(url))).await?;
        let (paths, base_url) = (paths.clone(), chunks.files.base_url.clone());
        let extracted_layout =
            chunks.files.http.io.run_job(move || extract_layout(&scripts, &loaded_chunks, &paths, &base_url)).await?;
        if let Some(bundle_layout) = extracted_layout {
            return Ok(BundleLayout { initial_chunks: html.scripts.iter().rev().cloned().collect(), ..bundle_layout });
        }
    }
    Err(ErrorCode::InvalidResponse
        .error("no script in iframe.html contains Storybook's import map. Is this Storybook 7 or later?"))
}

/// One entry of a `require.context` map: `"./Tag.stories.tsx": [module, chunk, chunk]`.
struct ContextEntry<'a> {
    context: &'a Atom,
    module: Atom,
    chunks: Vec<&'a Expr>,
}

fn extract_layout(
    scripts: &[Url],
    loaded_chunks: &[Arc<Chunk>],
    paths: &BTreeSet<String>,
    base_url: &Url,
) -> Option<BundleLayout> {
    let context_entries = collect_context_entries(loaded_chunks);
    let mut url_resolver = ChunkUrlResolver::from_runtime(scripts, loaded_chunks, base_url);
    let mut bundle_layout = BundleLayout::default();
    for path in paths {
        // Keys are relative to the base directory of the stories glob, so each is a suffix of an import path.
        let path_splits = path.match_indices('/').map(|(index, _)| (&path[..index], format!(".{}", &path[index..])));
        let candidates = path_splits.flat_map(|(directory, key)| {
            context_entries
                .get(&Atom::from(key))
                .into_iter()
                .flatten()
                .map(move |context_entry| (directory, context_entry))
        });
        let get_rank = |(directory, context_entry): &(&str, &ContextEntry<'_>)| {
            (context_entry.module != path.as_str(), !context_entry.context.starts_with(&format!("{directory} ")))
        };
        let Some((_, context_entry)) = candidates.min_by_key(get_rank) else { continue };
        let mut target = ModuleTarget { module: context_entry.module.clone(), ..ModuleTarget::default() };
        for id in context_entry.chunks.iter().rev() {
            let Some((script, style)) = url_resolver.as_mut().and_then(|url_resolver| url_resolver.resolve_urls(id))
            else {
                continue;
            };
            bundle_layout.extracted_styles.extend(style.map(|style| (script.clone(), style)));
            target.chunks.push(script);
        }
        bundle_layout.targets.insert(path.clone(), target);
    }
    bundle_layout.previews = find_preview_targets(loaded_chunks);
    (!bundle_layout.targets.is_empty()).then_some(bundle_layout)
}

fn find_modules_containing<'a>(
    loaded_chunks: &'a [Arc<Chunk>],
    text: &'a str,
) -> impl Iterator<Item = (&'a Atom, &'a Arc<Function>)> {
    let finder = memchr::memmem::Finder::new(text);
    let all_factories = loaded_chunks
        .iter()
        .flat_map(|chunk| &chunk.modules)
        .filter_map(|(id, lazy_module)| Some((id, lazy_module.factory.as_ref()?)));
    all_factories.filter(move |(_, factory)| finder.find(factory.body_text().as_bytes()).is_some())
}

fn collect_context_entries(loaded_chunks: &[Arc<Chunk>]) -> HashMap<Atom, Vec<ContextEntry<'_>>> {
    let mut context_entries = HashMap::<_, Vec<_>>::new();
    for (context, factory) in find_modules_containing(loaded_chunks, "MODULE_NOT_FOUND") {
        walk_statements(&factory.body().statements, FunctionTraversal::None, &mut |map| {
            for (key, context_entry) in map.literal_fields().filter(|(key, _)| key.starts_with("./")) {
                let mut elements = Vec::new();
                storybook_interpreter::walk_expr(context_entry, FunctionTraversal::None, &mut |element| {
                    elements.extend((!matches!(element, Expr::Array(_))).then_some(element))
                });
                if let Some(module) = elements.first().and_then(|module| module.as_key()) {
                    context_entries.entry(key).or_default().push(ContextEntry {
                        context,
                        module,
                        chunks: elements.split_off(1),
                    });
                }
            }
        });
    }
    context_entries
}

/// Returns the modules that the entry module requires in its array of preview annotations.
fn find_preview_targets(loaded_chunks: &[Arc<Chunk>]) -> Vec<ModuleTarget> {
    const ENTRY_MARKER: &str = "__STORYBOOK_PREVIEW__";
    let mut entries: Vec<_> =
        find_modules_containing(loaded_chunks, ENTRY_MARKER).map(|(id, factory)| (Some(id), factory)).collect();
    // Without a separate runtime chunk, the entry module is an IIFE at the end of the bundle.
    for program in loaded_chunks.iter().filter_map(|chunk| chunk.program.as_ref()) {
        walk_statements(&program.body.statements, FunctionTraversal::Invoked, &mut |expr| {
            if let Expr::Call(call) = expr
                && let Expr::Function(function) = &call.callee
            {
                entries.push((None, function));
            }
        });
    }
    let entries = entries
        .into_iter()
        .filter(|(_, entry)| entry.body_text().contains(ENTRY_MARKER) && entry.body_text().contains("composeConfigs"));
    let Some((id, entry)) = entries.min_by_key(|(_, entry)| entry.body_text().len()) else { return Vec::new() };
    let parse_annotation = |item: &storybook_interpreter::ir::ListItem| match &item.value {
        Expr::Call(call) if call.args.len() == 1 => {
            Some(ModuleTarget { module: call.arg(0)?.as_key()?, ..ModuleTarget::default() })
        }
        // An annotation module that webpack inlined into the entry module.
        Expr::Call(call) if call.args.is_empty() && matches!(call.callee, Expr::Identifier(_)) => Some(ModuleTarget {
            module: id?.clone(),
            expression: Some((item.value.clone(), Vec::new())),
            ..ModuleTarget::default()
        }),
        _ => None,
    };
    let mut previews = Vec::new();
    walk_statements(&entry.body().statements, FunctionTraversal::All, &mut |expr| {
        if let Expr::Array(items) = expr
            && let Some(targets) = items.iter().map(parse_annotation).collect::<Option<Vec<_>>>()
            && targets.iter().any(|target| target.expression.is_none())
        {
            previews = targets;
        }
    });
    previews
}

/// Maps chunk ids to URLs by evaluating the webpack runtime's file name functions.
struct ChunkUrlResolver {
    script: Expr,
    style: Option<Expr>,
    /// Ids of the chunks that have a stylesheet.
    chunk_ids_with_styles: Vec<Atom>,
    base_url: Url,
    runtime_url: Url,
    url_cache: HashMap<Atom, Option<(Url, Option<Url>)>>,
}

/// A linker that resolves no imports.
struct NullLinker;

impl Linker for NullLinker {
    fn link(&self, _: &Module, _: &Atom) -> Option<Arc<Module>> {
        None
    }
}

impl ChunkUrlResolver {
    fn from_runtime(scripts: &[Url], loaded_chunks: &[Arc<Chunk>], base_url: &Url) -> Option<Self> {
        scripts.iter().zip(loaded_chunks).find_map(|(url, chunk)| {
            let mut members = HashMap::new();
            walk_statements(&chunk.program.as_ref()?.body.statements, FunctionTraversal::Invoked, &mut |expr| {
                if let Expr::Assign(parts) = expr
                    && let (Pattern::Member(member), Expr::Function(_)) = &**parts
                {
                    members.extend(member.key.as_string().map(|name| (name.as_str(), &parts.1)));
                }
            });
            let mut chunk_ids_with_styles = Vec::new();
            if let Some(loader) = members.get("miniCss") {
                storybook_interpreter::walk_expr(loader, FunctionTraversal::All, &mut |table| {
                    chunk_ids_with_styles.extend(table.literal_fields().map(|(id, _)| id))
                });
            }
            let (script, style) = ((*members.get("u")?).clone(), members.get("miniCssF").map(|&name| name.clone()));
            Some(Self {
                script,
                style,
                chunk_ids_with_styles,
                base_url: base_url.clone(),
                runtime_url: url.clone(),
                url_cache: HashMap::new(),
            })
        })
    }

    fn resolve_urls(&mut self, id: &Expr) -> Option<(Url, Option<Url>)> {
        let key = id.as_key()?;
        if !self.url_cache.contains_key(&key) {
            let style = self
                .style
                .as_ref()
                .filter(|_| self.chunk_ids_with_styles.contains(&key))
                .and_then(|name| self.evaluate_file_url(name, id));
            self.url_cache.insert(key.clone(), self.evaluate_file_url(&self.script, id).map(|script| (script, style)));
        }
        self.url_cache.get(&key)?.clone()
    }

    fn evaluate_file_url(&self, function: &Expr, id: &Expr) -> Option<Url> {
        let mut interpreter = Interpreter::new(&NullLinker);
        let module = interpreter.instantiate(&Arc::default());
        let [function, id] = [function, id].map(|expr| interpreter.evaluate(module, &[], expr));
        let name = interpreter.call_isolated(&function, vec![id]);
        let name = interpreter.get_string(&name).filter(|name| !name.contains("undefined"))?;
        // A file name without a directory is relative to the runtime chunk, which may be on a CDN.
        if name.contains('/') { &self.base_url } else { &self.runtime_url }.join(&name).ok()
    }
}
