//! Links the JavaScript that a bundler would load. The project's own linker reads only the types of installed packages.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::future::join_all;
use serde_json::Value as Json;
use storybook_interpreter::ir::Atom;
use storybook_interpreter::{Interpreter, Linker, Module, lower_source};
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_project::{Project, paths};
use storybook_syntax::{Dialect, parse_module};

const MAX_ROUNDS: usize = 64;
const MAX_MODULES: usize = 2000;
/// A module with more imports is a component or an index, of which evaluation needs few.
const MAX_PREFETCHED_IMPORTS: usize = 16;
const REACT_SPECIFIERS: [&str; 2] = ["react", "react-is"];
/// The interpreter has a model of this package's functions, whose own code it cannot evaluate.
const MODELED_SPECIFIER: &str = "@pandacss/dev";
/// Modules of the libraries that are evaluated in a simpler form, by the end of their path.
const REPLACED_MODULES: [(&str, &str); 3] = [
    ("/@babel/runtime/helpers/esm/toConsumableArray.js", "export default (items) => [...items];"),
    ("/@chakra-ui/react/dist/esm/styled-system/merge-config.js", include_str!("theme/adapters/chakra-merge.js")),
    ("/@mantine/core/esm/core/utils/deep-merge/deep-merge.mjs", include_str!("theme/adapters/mantine-merge.js")),
];

/// The importing directory, and the specifier.
type Request = (String, Atom);

#[derive(Clone)]
pub struct ModuleLoader {
    project: Arc<Project>,
    react: Option<Arc<Module>>,
    /// `None` for an import that cannot be resolved or parsed.
    modules: Arc<HashMap<Request, Option<Arc<Module>>>>,
}

struct RecordingLinker {
    loader: ModuleLoader,
    missing_requests: RefCell<BTreeSet<Request>>,
}

impl Linker for RecordingLinker {
    fn link(&self, from: &Module, specifier: &Atom) -> Option<Arc<Module>> {
        if REACT_SPECIFIERS.contains(&specifier.as_str()) {
            return self.loader.react.clone();
        }
        if specifier == MODELED_SPECIFIER {
            return None;
        }
        let request = (paths::parent(&from.key).to_owned(), specifier.clone());
        self.loader.modules.get(&request).cloned().unwrap_or_else(|| {
            self.missing_requests.borrow_mut().insert(request);
            None
        })
    }
}

/// Parses a module that is part of this program. Its imports resolve from the directory of `path`.
pub fn parse_embedded_module(path: &str, code: &str) -> Option<Arc<Module>> {
    let program = lower_source(&parse_module(code, Dialect::from_path(path)).ok()?);
    Some(Arc::new(Module::from_program(path.into(), program)))
}

fn is_javascript(path: &str) -> bool {
    matches!(paths::extension(path), "js" | "mjs" | "cjs" | "jsx" | "json")
}

/// Resolves `path`, which may omit its extension or name a directory.
async fn resolve_script_path(project: &Project, path: &str) -> Option<String> {
    let exact_path = is_javascript(path).then(|| path.to_owned());
    let with_suffixes =
        [".mjs", ".js", ".cjs", ".json", "/index.mjs", "/index.js"].map(|suffix| format!("{path}{suffix}"));
    project.find_first_file(exact_path.into_iter().chain(with_suffixes).collect::<Vec<_>>()).await
}

/// The path that a bundler selects from the conditional export `target`, or else the one for `require`.
fn select_target(target: &Json) -> Option<&str> {
    match target {
        Json::Object(conditions) => {
            let active = conditions
                .iter()
                .filter(|(name, _)| ["import", "module", "browser", "default"].contains(&name.as_str()));
            let commonjs = ["require", "node"].into_iter().filter_map(|name| conditions.get(name));
            active.map(|(_, target)| target).chain(commonjs).find_map(select_target)
        }
        Json::Array(targets) => targets.iter().find_map(select_target),
        _ => target.as_str(),
    }
}

fn find_export_target(manifest: &Json, subpath: &str) -> Option<String> {
    let exports = &manifest["exports"];
    let pattern_targets = exports.as_object().into_iter().flatten().filter_map(|(pattern, target)| {
        let (prefix, suffix) = pattern.split_once('*')?;
        Some(select_target(target)?.replace('*', subpath.strip_prefix(prefix)?.strip_suffix(suffix)?))
    });
    let entry = || [exports, &manifest["module"], &manifest["main"]].into_iter().find_map(select_target);
    let target = select_target(&exports[subpath]).or_else(|| (subpath == ".").then(entry)?);
    target.map(str::to_owned).into_iter().chain(pattern_targets).next()
}

/// Resolves `subpath` of the package in `directory` to an ES module, where the package has one.
#[boxed]
pub async fn resolve_package_script(project: &Project, directory: &str, subpath: &str) -> Option<String> {
    let read_target = async |directory: &str, subpath: &str| {
        let manifest = project.read_json(&project.find_file(&format!("{directory}/package.json")).await?).await.ok()?;
        Some(paths::join(directory, &find_export_target(&manifest, subpath)?))
    };
    let plain_path = paths::join(directory, subpath);
    let path = match read_target(directory, subpath).await {
        // Without `exports`, a subdirectory can have a package.json that names its ES module.
        None => read_target(&plain_path, ".").await,
        path => path,
    };
    resolve_script_path(project, &path.unwrap_or(plain_path)).await
}

async fn resolve_request(project: &Project, (directory, specifier): &Request) -> Option<String> {
    let is_relative = specifier.starts_with('.');
    if !directory.contains("/node_modules/")
        && let Some(path) = project.resolve_import(directory, specifier).await
        && !path.contains("/node_modules/")
        && !path.contains(".d.")
    {
        return (paths::is_script(&path) || is_javascript(&path)).then_some(path);
    }
    if is_relative {
        return resolve_script_path(project, &paths::join(directory, specifier)).await;
    }
    let (package, subpath) = project.find_package(directory, specifier).await?;
    resolve_package_script(project, &package.directory, &subpath).await
}

/// Returns the module that `specifier` names in `directory`.
#[boxed]
pub async fn import_module(project: &Project, directory: &str, specifier: &str) -> Option<Arc<Module>> {
    load_module(project, &(directory.to_owned(), specifier.into())).await
}

async fn load_module(project: &Project, request: &Request) -> Option<Arc<Module>> {
    let path = resolve_request(project, request).await?;
    match REPLACED_MODULES.iter().find(|(suffix, _)| path.ends_with(suffix)) {
        Some((_, code)) => parse_embedded_module(&path, code),
        None => Some(project.parse_source(&path).await.ok()?.module.clone()),
    }
}

impl ModuleLoader {
    pub fn new(project: &Arc<Project>) -> Self {
        let react = parse_embedded_module("react.js", include_str!("theme/adapters/react.js"));
        Self { project: project.clone(), react, modules: Arc::default() }
    }

    /// Loads `requests`, and the small modules that they import, so that evaluation needs fewer rounds.
    async fn load_requests(&mut self, mut requests: BTreeSet<Request>) {
        const PREFETCH_DEPTH: usize = 3;
        for _ in 0..=PREFETCH_DEPTH {
            let project = &self.project;
            let loads = requests.iter().map(|request| load_module(project, request));
            let modules = join_all(loads).await;
            Arc::make_mut(&mut self.modules).extend(std::mem::take(&mut requests).into_iter().zip(modules.clone()));
            for module in
                modules.iter().flatten().filter(|module| module.requested_specifiers.len() <= MAX_PREFETCHED_IMPORTS)
            {
                let specifiers = module.requested_specifiers.iter().filter(|specifier| specifier.starts_with('.'));
                requests.extend(specifiers.map(|specifier| (paths::parent(&module.key).to_owned(), specifier.clone())));
            }
            requests.retain(|request| request.0.contains("/node_modules/") && !self.modules.contains_key(request));
        }
    }

    /// Runs `operation` as `evaluate_with_linker` does, with an interpreter in library mode.
    pub async fn evaluate<T: Send + 'static>(
        &mut self,
        operation: impl Fn(&mut Interpreter<'_>) -> T + Send + Sync + 'static,
    ) -> Result<T> {
        self.evaluate_with_linker(move |linker| operation(&mut Interpreter::for_libraries(linker))).await
    }

    /// Repeats `operation` until it requests no further module. At a limit, the remaining imports are unknown.
    pub async fn evaluate_with_linker<T: Send + 'static>(
        &mut self,
        operation: impl Fn(&dyn Linker) -> T + Send + Sync + 'static,
    ) -> Result<T> {
        let (operation, mut round) = (Arc::new(operation), 0);
        loop {
            let (loader, operation) = (self.clone(), operation.clone());
            let attempt = move || {
                let linker = RecordingLinker { loader, missing_requests: RefCell::default() };
                let result = operation(&linker);
                (result, linker.missing_requests.take())
            };
            let (result, missing_requests) = self.project.http.io.run_job(attempt).await?;
            round += 1;
            if missing_requests.is_empty() || round == MAX_ROUNDS || self.modules.len() > MAX_MODULES {
                return Ok(result);
            }
            self.load_requests(missing_requests).await;
        }
    }
}
