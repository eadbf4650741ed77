//! Runs pure computations over source files, loading each file only when the computation requests it.
//!
//! Where the host can read a file without suspending, the computation continues. Otherwise it sees the import as
//! unresolved, and is repeated after the load.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use storybook_interpreter::ir::Atom;
use storybook_interpreter::{Linker, Module};
use storybook_io::{boxed, lock_ignoring_poison};
use storybook_model::LoadError;
use storybook_model::error::Result;
use storybook_syntax::LineIndex;
use storybook_typescript::{ImportResolver, SourceFile};
use typed_arena::Arena;

use super::barrel::BarrelIndex;
use super::{ParseResult, Project, paths};

/// The maximum number of evaluation rounds. Each round loads one more level of imports.
const MAX_ROUNDS: usize = 512;

/// Packages whose values the interpreter models, so that it never loads them.
const MODELED_PACKAGES: [&str; 4] = ["react", "react/jsx-runtime", "react-dom", "prop-types"];

/// Resolves imports, and records the loads that did not complete.
pub struct ProjectLinker<'p> {
    project: &'p Arc<Project>,
    arena: Arena<Arc<SourceFile>>,
    pending_loads: RefCell<BTreeMap<Load, BoxFuture<'static, ()>>>,
    miss_count: Cell<usize>,
    load_errors: RefCell<BTreeSet<LoadError>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Load {
    Import { directory: String, specifier: String },
    File(String),
    Augmentations,
}

impl ProjectLinker<'_> {
    /// Returns the result of `peek`, after starting `load` if there is none yet.
    fn get_or_load<T>(&self, peek: impl Fn() -> Option<T>, load: impl FnOnce() -> Load) -> Option<T> {
        if let Some(loaded) = peek() {
            return Some(loaded);
        }
        let load = load();
        if !self.pending_loads.borrow().contains_key(&load) {
            let mut future = self.project.clone().run_load(load.clone()).boxed();
            // A request to a dev server needs the host's async runtime, which a job may not have.
            if self.project.dev_server.is_none() && (&mut future).now_or_never().is_some() {
                return peek();
            }
            self.pending_loads.borrow_mut().insert(load, future);
        }
        self.miss_count.update(|count| count + 1);
        None
    }

    fn get_resolved_import(&self, from: &str, specifier: &str) -> Option<ParseResult> {
        let directory = paths::parent(from);
        let peek = || lock_ignoring_poison(&self.project.resolved_imports).get(directory)?.get(specifier).cloned();
        self.get_or_load(peek, || Load::Import { directory: directory.into(), specifier: specifier.into() })?
    }

    fn find_file(&self, from: &str, specifier: &str) -> Option<Arc<SourceFile>> {
        self.record_error(self.get_resolved_import(from, specifier)?)
    }

    fn record_error(&self, file: ParseResult) -> Option<Arc<SourceFile>> {
        file.map_err(|error| self.load_errors.borrow_mut().insert(error)).ok()
    }

    /// Builds the `export *` index of `file`. The index is cached only if all re-exported files are loaded.
    fn get_barrel_index(&self, file: &SourceFile) -> Arc<BarrelIndex> {
        if let Some(cached) = lock_ignoring_poison(&self.project.barrels).get(&file.path) {
            return cached.clone();
        }
        let miss_count = self.miss_count.get();
        let barrel =
            Arc::new(BarrelIndex::from_file(file, |from, specifier| self.get_resolved_import(&from.path, specifier)));
        if self.miss_count.get() == miss_count {
            lock_ignoring_poison(&self.project.barrels).insert(file.path.clone(), barrel.clone());
        }
        barrel
    }

    pub fn open_file(&self, path: &str) -> Option<&SourceFile> {
        self.project.trace_file(path);
        let file = self.get_or_load(|| self.project.sources.peek(&path.to_owned()), || Load::File(path.into()))?;
        Some(self.arena.alloc(self.record_error(file)?))
    }

    pub fn import_file(&self, from: &str, specifier: &str) -> Option<&SourceFile> {
        Some(self.arena.alloc(self.find_file(from, specifier)?))
    }
}

impl ImportResolver for ProjectLinker<'_> {
    fn resolve_import(&self, from: &SourceFile, specifier: &str) -> Option<&SourceFile> {
        self.import_file(&from.path, specifier)
    }

    fn find_star_export_files(&self, from: &SourceFile, name: &Atom) -> Vec<&SourceFile> {
        let barrel = self.get_barrel_index(from);
        let files = barrel.files_by_export.get(name);
        if files.is_none() {
            self.load_errors.borrow_mut().extend(barrel.load_errors.iter().cloned());
        }
        files.into_iter().flatten().map(|file| &**self.arena.alloc(file.clone())).collect()
    }

    fn list_augmentation_files(&self) -> Vec<&SourceFile> {
        let files = self.get_or_load(|| self.project.augmentation_files.get().cloned(), || Load::Augmentations);
        files.into_iter().flatten().map(|file| &**self.arena.alloc(file)).collect()
    }
}

impl Linker for ProjectLinker<'_> {
    fn link(&self, from: &Module, specifier: &Atom) -> Option<Arc<Module>> {
        let has_no_values = MODELED_PACKAGES.contains(&specifier.as_str())
            || specifier.starts_with("storybook/")
            || specifier.starts_with("@storybook/");
        if has_no_values {
            return None;
        }
        let file = self.find_file(&from.key, specifier)?;
        (!file.is_declaration_file()).then(|| file.module.clone())
    }
}

impl Project {
    /// Reads and parses the file at `path`. A JSON or text file becomes a module with one default export.
    #[boxed]
    pub async fn parse_source(&self, path: &str) -> ParseResult {
        self.trace_file(path);
        let parse = async {
            let to_load_error = |cause: String| LoadError::new(self.display_path(path), cause);
            let (text, owned_path) =
                (self.read_text(path).await.map_err(|error| to_load_error(error.message))?, path.to_owned());
            let parse = move || {
                let code = match paths::extension(&owned_path) {
                    _ if paths::is_script(&owned_path) || paths::is_component_file(&owned_path) => text.clone(),
                    "json" => Arc::new(format!("export default {text}")),
                    _ => Arc::new(format!("export default {}", serde_json::Value::from(text.as_str()))),
                };
                SourceFile::parse(owned_path, code).map_err(|error| {
                    format!("syntax error at line {}: {error}", LineIndex::new(&text).get_line_at(error.offset))
                })
            };
            self.http
                .io
                .run_job(parse)
                .await
                .map_err(|error| error.message)
                .flatten()
                .map(Arc::new)
                .map_err(to_load_error)
        };
        self.sources.get_or_compute(path.to_owned(), parse).await
    }

    async fn run_load(self: Arc<Self>, load: Load) {
        match load {
            Load::Import { directory, specifier } => self.load_import(directory, specifier).await,
            Load::File(path) => drop(self.parse_source(&path).await),
            Load::Augmentations => drop(self.load_augmentation_files().await),
        }
    }

    async fn load_import(&self, directory: String, specifier: String) {
        let path = self.resolve_import(&directory, &specifier).await;
        let is_text =
            |path: &str| specifier.ends_with("?raw") || matches!(paths::extension(path), "json" | "md" | "mdx");
        let file = match path.filter(|path| paths::is_script(path) || paths::is_component_file(path) || is_text(path)) {
            Some(path) => Some(self.parse_source(&path).await),
            None => None,
        };
        lock_ignoring_poison(&self.resolved_imports).entry(directory).or_default().insert(specifier, file);
    }

    /// Repeats `operation` until every file that it requests is loaded, or for `MAX_ROUNDS` rounds. Returns the last
    /// result, and the errors of the files that failed to load.
    pub async fn evaluate<T: Send + 'static>(
        self: &Arc<Self>,
        operation: impl Fn(&ProjectLinker<'_>) -> T + Send + Sync + 'static,
    ) -> Result<(T, Vec<LoadError>)> {
        let (_permit, operation, mut round) = (self.evaluation_permits.acquire().await, Arc::new(operation), 0);
        loop {
            let (project, operation) = (self.clone(), operation.clone());
            let attempt = move || {
                let (arena, pending_loads, miss_count, load_errors) = Default::default();
                let linker = ProjectLinker { project: &project, arena, pending_loads, miss_count, load_errors };
                (operation(&linker), linker.pending_loads.take(), linker.load_errors.take())
            };
            let (result, pending_loads, load_errors) = self.http.io.run_job(attempt).await?;
            round += 1;
            if pending_loads.is_empty() || round == MAX_ROUNDS {
                return Ok((result, load_errors.into_iter().collect()));
            }
            join_all(pending_loads.into_values()).await;
        }
    }
}
