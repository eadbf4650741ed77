//! Yarn's Plug'n'Play manifest, which states where each package finds its dependencies.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use swc_ecma_ast as ast;

use super::{Package, Project, paths};

const SCRIPT_NAME: &str = ".pnp.cjs";
/// Has the manifest in place of the script, if `pnpEnableInlining` is off.
const DATA_NAME: &str = ".pnp.data.json";
const MAX_MANIFEST_BYTES: u64 = 256 << 20;

/// Splits `cache/kit.zip/node_modules/kit` into `cache/kit.zip` and `node_modules/kit`.
pub fn split_archive_path(path: &str) -> Option<(&str, &str)> {
    let archive_end = path.find(".zip/node_modules/")? + ".zip".len();
    Some((&path[..archive_end], &path[archive_end + 1..]))
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Dependency {
    Reference(String),
    /// Another package's name, and its reference.
    Alias(String, String),
}

/// `None` is an unmet peer dependency.
type Dependencies = Vec<(String, Option<Dependency>)>;
/// The instances of one package, by reference.
type Instances = Vec<(Option<String>, PackageInstance)>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PackageInstance {
    package_location: String,
    package_dependencies: Dependencies,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RuntimeState {
    enable_top_level_fallback: bool,
    fallback_pool: Dependencies,
    /// The entry without a name is the top-level package.
    package_registry_data: Vec<(Option<String>, Instances)>,
}

/// The directory of each dependency, by name.
type Directories = FxHashMap<String, String>;

#[derive(Default)]
pub struct Manifest {
    /// By the importing package's directory. The instances of a package that differ in their peers are merged.
    dependencies: FxHashMap<String, Directories>,
    /// What an installed package can import without declaring it.
    fallback: Directories,
}

/// In `base/__virtual__/hash/2/rest`, the number says how many directories above `base` the path `rest` starts.
fn resolve_virtual_path(path: String) -> String {
    let resolve = || {
        let (base, virtual_path) = path.split_once("/__virtual__/")?;
        let (_hash, virtual_path) = virtual_path.split_once('/')?;
        let (depth, rest) = virtual_path.split_once('/').unwrap_or((virtual_path, ""));
        Some(paths::join(paths::ancestors(base).nth(depth.parse().ok()?)?, rest))
    };
    resolve().unwrap_or(path)
}

/// The script has the JSON as a string literal with one line continuation for each line.
fn extract_inlined_state(script: &str) -> Option<String> {
    let literal = &script[script.find("'{\\")?..];
    let literal = &literal[..literal.find("\n}'")? + "\n}'".len()];
    match *storybook_syntax::parse_expression(literal).ok()? {
        ast::Expr::Lit(ast::Lit::Str(text)) => Some(text.value.to_string_lossy().into_owned()),
        _ => None,
    }
}

impl Manifest {
    fn from_state(root: &str, state: &RuntimeState) -> Self {
        let mut directories = FxHashMap::default();
        for (name, instances) in &state.package_registry_data {
            for (reference, instance) in instances {
                let directory = resolve_virtual_path(paths::join(root, &instance.package_location));
                directories.insert((name.as_deref(), reference.as_deref()), directory);
            }
        }
        let add_dependencies = |target: &mut Directories, dependencies: &Dependencies| {
            for (name, dependency) in dependencies {
                let (package_name, reference) = match dependency {
                    Some(Dependency::Reference(reference)) => (name, reference),
                    Some(Dependency::Alias(package_name, reference)) => (package_name, reference),
                    None => continue,
                };
                if let Some(directory) = directories.get(&(Some(package_name.as_str()), Some(reference.as_str()))) {
                    target.entry(name.clone()).or_insert_with(|| directory.clone());
                }
            }
        };
        let mut manifest = Self::default();
        for (name, instances) in &state.package_registry_data {
            for (reference, instance) in instances {
                let target = match name {
                    Some(name) => {
                        let directory = &directories[&(Some(name.as_str()), reference.as_deref())];
                        manifest.dependencies.entry(directory.clone()).or_default()
                    }
                    None => &mut manifest.fallback,
                };
                add_dependencies(target, &instance.package_dependencies);
            }
        }
        add_dependencies(&mut manifest.fallback, &state.fallback_pool);
        manifest.fallback.retain(|_, _| state.enable_top_level_fallback);
        manifest
    }

    fn find_dependency(&self, directory: &str, name: &str) -> Option<&String> {
        let dependencies = paths::ancestors(directory).find_map(|ancestor| self.dependencies.get(ancestor))?;
        dependencies.get(name).or_else(|| self.fallback.get(name).filter(|_| directory.contains("/node_modules/")))
    }
}

impl Project {
    async fn find_manifest_directory(&self) -> Option<String> {
        // An archive is usually in a cache outside the project that installed it.
        let start = match split_archive_path(&self.root) {
            Some(_) => self.http.io.list_directory(".").await.ok()?.real_path,
            None => self.root.clone(),
        };
        for directory in paths::ancestors(&start) {
            let listing = self.find_entries(directory, &[SCRIPT_NAME, ".git"]).await?;
            if listing.has_file(SCRIPT_NAME) {
                return Some(directory.to_owned());
            }
            if listing.is_repository_root() {
                break;
            }
        }
        None
    }

    async fn read_runtime_state(&self, directory: &str) -> Result<RuntimeState, String> {
        let data_path = self.find_file(&format!("{directory}/{DATA_NAME}")).await;
        let path = data_path.clone().unwrap_or_else(|| format!("{directory}/{SCRIPT_NAME}"));
        let text = self.read_text_with_limit(&path, MAX_MANIFEST_BYTES).await.map_err(|error| error.message)?;
        let json = if data_path.is_some() { Some(text.to_string()) } else { extract_inlined_state(&text) };
        let display_path = self.display_path(&path);
        let json = json.ok_or_else(|| format!("{display_path} has no manifest. Run `yarn install`"))?;
        serde_json::from_str(&json).map_err(|error| format!("{display_path} has an invalid manifest: {error}"))
    }

    /// Returns the package that a file in `directory` imports as `name`, if Plug'n'Play installed the project.
    pub(crate) async fn find_plug_and_play_package(&self, directory: &str, name: &str) -> Option<Arc<Package>> {
        let load = async {
            let root = self.find_manifest_directory().await?;
            let state = self.read_runtime_state(&root).await;
            let state = state.inspect_err(|cause| self.record_load_error("installed packages", cause)).ok()?;
            Some(Manifest::from_state(&root, &state))
        };
        let manifest = self.plug_and_play.get_or_init(|| Box::pin(load)).await.as_ref()?;
        self.read_package(manifest.find_dependency(directory, name)?).await
    }
}
