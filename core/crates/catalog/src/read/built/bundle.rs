//! Evaluates the modules of a bundle, loading each chunk on demand.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use futures::future::join_all;
use storybook_interpreter::ir::{Atom, Expr, Function};
use storybook_interpreter::{Interpreter, Linker, Module, ModuleId, Program, Script, Value, lower_bundle};
use storybook_io::{Memo, boxed, lock_ignoring_poison};
use storybook_model::Entry;
use storybook_model::error::{Error, ErrorCode, Result};
use url::Url;

use super::files::BuildFiles;
use super::html::IframeHtml;
use super::{vite, webpack};

/// Each loading round follows one more level of imports.
const MAX_ROUNDS: usize = 24;

/// Locates the exports of a story file, docs page or preview within the bundle.
#[derive(Clone, Default)]
pub struct ModuleTarget {
    /// The chunk URL, or the webpack module id.
    pub module: Atom,
    /// An expression that evaluates to the exports in the scope of `module`, and the local names to treat as unknown.
    /// If `None`, the module's namespace is used.
    pub expression: Option<(Expr, Vec<Atom>)>,
    /// The export that contains the file's namespace, if the file shares a chunk with other files.
    pub alias: Option<Atom>,
    /// The webpack chunks that may contain `module`, most likely first.
    pub chunks: Vec<Url>,
    /// Vite's list of files to preload with `module`.
    pub preloads: Option<Expr>,
}

#[derive(Default)]
pub struct BundleLayout {
    /// Keyed by the index entry's import path.
    pub targets: HashMap<String, ModuleTarget>,
    /// The preview annotation modules in order. The user's preview is last.
    pub previews: Vec<ModuleTarget>,
    /// The chunks that `iframe.html` loads eagerly, most likely to contain a requested module first.
    pub initial_chunks: Vec<Url>,
    /// The Vite module that contains the import map.
    pub entry: Atom,
    /// The URLs of stylesheets that webpack extracted, keyed by chunk URL.
    pub extracted_styles: HashMap<Url, Url>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BundleFormat {
    Esm,
    Webpack,
}

/// One module of a chunk. A webpack module is lowered from its `factory` on first import.
pub struct LazyModule {
    pub factory: Option<Arc<Function>>,
    module: OnceLock<Arc<Module>>,
}

/// Maps each module key to the module and the loaded chunks that contain it.
type ModuleRegistry = Mutex<HashMap<Atom, (Arc<LazyModule>, Vec<Url>)>>;

#[derive(Default)]
pub struct Chunk {
    pub modules: Vec<(Atom, Arc<LazyModule>)>,
    /// The top-level code of a webpack chunk, which contains the runtime.
    pub program: Option<Program>,
}

pub struct ChunkLoader {
    pub files: Arc<BuildFiles>,
    pub format: BundleFormat,
    chunk_cache: Memo<Url, Result<Arc<Chunk>>>,
    modules: Arc<ModuleRegistry>,
}

pub struct Bundle {
    pub chunks: ChunkLoader,
    pub layout: BundleLayout,
}

impl LazyModule {
    pub fn get_module(&self, key: &Atom) -> Option<Arc<Module>> {
        match &self.factory {
            Some(factory) => {
                Some(self.module.get_or_init(|| Arc::new(Module::from_factory(key.clone(), factory))).clone())
            }
            None => self.module.get().cloned(),
        }
    }
}

fn lower_chunk(format: BundleFormat, url: &Url, script: &Script) -> Result<Chunk, storybook_syntax::SyntaxError> {
    Ok(match format {
        BundleFormat::Esm => {
            let key = Atom::from(url.as_str());
            let module = Arc::new(Module::from_bundle(key.clone(), script)?).into();
            Chunk { modules: vec![(key, Arc::new(LazyModule { factory: None, module }))], program: None }
        }
        BundleFormat::Webpack => {
            let program = lower_bundle(script)?;
            let build_module =
                |(id, factory)| (id, Arc::new(LazyModule { factory: Some(factory), module: OnceLock::new() }));
            Chunk {
                modules: webpack::extract_module_factories(&program).into_iter().map(build_module).collect(),
                program: Some(program),
            }
        }
    })
}

impl ChunkLoader {
    #[boxed]
    pub async fn load_chunk(&self, url: &Url) -> Result<Arc<Chunk>> {
        let first_load = async {
            let script = self.files.load_file(url).await?.text.clone();
            let (format, owned_url) = (self.format, url.clone());
            let chunk = self.files.http.io.run_job(move || lower_chunk(format, &owned_url, &script)).await?.map_err(
                |error| {
                    let (name, offset) = (self.files.format_location(url), error.offset);
                    ErrorCode::InvalidResponse.error(format!(
                        "{name} is truncated or failed to parse as JavaScript: {error} at byte {offset}"
                    ))
                },
            )?;
            let mut modules = lock_ignoring_poison(&self.modules);
            for (key, lazy_module) in &chunk.modules {
                modules.entry(key.clone()).or_insert_with(|| (lazy_module.clone(), Vec::new())).1.push(url.clone());
            }
            Ok(Arc::new(chunk))
        };
        self.chunk_cache.get_or_compute(url.clone(), first_load).await
    }
}

/// Resolves imports to loaded modules, and records the keys of unloaded ones in `missing_keys`.
struct BundleLinker {
    format: BundleFormat,
    modules: Arc<ModuleRegistry>,
    /// The chunks that imports may resolve to, so that chunks loaded for other stories cannot affect the result.
    visible_chunks: Arc<HashSet<Url>>,
    missing_keys: RefCell<BTreeSet<Atom>>,
}

impl Linker for BundleLinker {
    fn link(&self, importer: &Module, specifier: &Atom) -> Option<Arc<Module>> {
        let key = match self.format {
            BundleFormat::Webpack => specifier.clone(),
            BundleFormat::Esm if importer.key.is_empty() => specifier.clone(),
            // Follow only the bundle's own chunks, not bare specifiers or other origins.
            BundleFormat::Esm if !specifier.starts_with(['.', '/']) || specifier.starts_with("//") => return None,
            BundleFormat::Esm => Url::parse(&importer.key).ok()?.join(specifier).ok()?.as_str().into(),
        };
        let is_visible = |chunks: &[Url]| {
            self.format == BundleFormat::Esm || chunks.iter().any(|url| self.visible_chunks.contains(url))
        };
        let lazy_module = lock_ignoring_poison(&self.modules)
            .get(&key)
            .filter(|(_, chunks)| is_visible(chunks))
            .map(|(lazy_module, _)| lazy_module.clone());
        if lazy_module.is_none() {
            self.missing_keys.borrow_mut().insert(key.clone());
        }
        lazy_module?.get_module(&key)
    }
}

impl ModuleTarget {
    pub fn evaluate_exports(&self, interpreter: &mut Interpreter<'_>) -> Option<(ModuleId, Value)> {
        let module = interpreter.open_module(&self.module)?;
        let exports = match &self.expression {
            Some((expression, locals)) => interpreter.evaluate(module, locals, expression),
            None => interpreter.get_namespace(module),
        };
        Some((module, self.alias.as_ref().map_or(exports.clone(), |alias| interpreter.get_field(&exports, alias))))
    }
}

impl Bundle {
    #[boxed]
    pub async fn discover_layout(files: Arc<BuildFiles>, html: &IframeHtml, entries: &[Entry]) -> Result<Self> {
        let is_webpack = html.scripts.iter().any(|url| url.path().contains(".bundle."));
        let format = if is_webpack { BundleFormat::Webpack } else { BundleFormat::Esm };
        let chunks = ChunkLoader { files, format, chunk_cache: Memo::default(), modules: Arc::default() };
        let paths: BTreeSet<String> = entries.iter().filter_map(|entry| entry.import_path.clone()).collect();
        let layout = match format {
            BundleFormat::Webpack => webpack::discover_layout(&chunks, html, paths).await?,
            BundleFormat::Esm => vite::discover_layout(&chunks, html, paths).await?,
        };
        Ok(Self { chunks, layout })
    }

    pub fn find_target(&self, entry: &Entry) -> Result<&ModuleTarget> {
        let path = entry.import_path.as_deref().unwrap_or(&entry.id);
        self.layout
            .targets
            .get(path)
            .ok_or_else(|| ErrorCode::NotFound.error(format!("the bundle has no entry for {path}")))
    }

    /// Prefetches the chunk of `target`. Errors are reported later, by `evaluate_target`.
    #[boxed]
    pub async fn preload_target(&self, target: &ModuleTarget) {
        let urls = self.select_chunks(target, &BTreeSet::from([target.module.clone()]), 0);
        join_all(urls.iter().map(|url| self.chunks.load_chunk(url))).await;
    }

    /// Runs `extract` on the exports of `target`, loading missing modules and rerunning until no more can be loaded.
    /// Returns the last result and the chunk load errors. `extract` must be pure, so that the result is independent of
    /// load order.
    pub async fn evaluate_target<T: Send + 'static>(
        &self,
        target: &ModuleTarget,
        extract: impl Fn(&mut Interpreter<'_>, ModuleId, &Value) -> T + Send + Sync + 'static,
    ) -> Result<(T, Vec<Error>)> {
        let task = Arc::new((extract, target.clone()));
        let visible_chunks: Arc<HashSet<Url>> =
            Arc::new(target.chunks.iter().chain(&self.layout.initial_chunks).cloned().collect());
        let mut requested_keys = BTreeSet::from([target.module.clone()]);
        let (mut attempted_urls, mut errors, mut result) = (BTreeSet::new(), Vec::new(), None);
        for round in 0..MAX_ROUNDS {
            let mut urls = self.select_chunks(target, &requested_keys, round);
            urls.retain(|url| attempted_urls.insert(url.clone()));
            let can_widen_search =
                self.chunks.format == BundleFormat::Webpack && round <= 2 && !requested_keys.is_empty();
            if round > 0 && urls.is_empty() && !can_widen_search {
                break;
            }
            let load_results = join_all(urls.iter().map(|url| self.chunks.load_chunk(url))).await;
            errors.extend(load_results.into_iter().filter_map(Result::err));
            let (task, format, modules) = (task.clone(), self.chunks.format, self.chunks.modules.clone());
            let visible_chunks = visible_chunks.clone();
            let attempt = move || {
                let linker = BundleLinker { format, modules, visible_chunks, missing_keys: RefCell::default() };
                let mut interpreter = Interpreter::new(&linker);
                let (extract, target) = &*task;
                let result = target
                    .evaluate_exports(&mut interpreter)
                    .map(|(module, exports)| extract(&mut interpreter, module, &exports));
                (result, linker.missing_keys.take())
            };
            (result, requested_keys) = self.chunks.files.http.io.run_job(attempt).await?;
        }
        match result {
            Some(result) => Ok((result, errors)),
            None => Err(errors
                .pop()
                .unwrap_or_else(|| ErrorCode::NotFound.error(format!("no chunk contains module {}", target.module)))),
        }
    }

    /// Returns the chunks to load for `requested_keys`. webpack has no module-to-chunk map, so each `round` widens the
    /// search.
    fn select_chunks(&self, target: &ModuleTarget, requested_keys: &BTreeSet<Atom>, round: usize) -> Vec<Url> {
        match (self.chunks.format, round) {
            (BundleFormat::Esm, _) => requested_keys.iter().filter_map(|key| Url::parse(key).ok()).collect(),
            _ if requested_keys.is_empty() => Vec::new(),
            (BundleFormat::Webpack, 0) => target.chunks.iter().take(1).cloned().collect(),
            (BundleFormat::Webpack, 1) => target.chunks.clone(),
            (BundleFormat::Webpack, _) => self.layout.initial_chunks.clone(),
        }
    }
}
