//! Finds the `paths` and `baseUrl` compiler options that apply in a directory.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::BoxFuture;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use super::path_patterns::PathPatterns;
use super::subpath_map::match_wildcard;
use super::{Project, paths};
use storybook_io::boxed;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TsConfig {
    /// A specifier or an array of specifiers.
    extends: Json,
    compiler_options: CompilerOptions,
    references: Vec<ProjectReference>,
}

/// An absent option is inherited. A null option, which is `Some(None)`, resets the inherited value.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CompilerOptions {
    #[serde(deserialize_with = "deserialize_present")]
    base_url: Option<Option<String>>,
    #[serde(deserialize_with = "deserialize_present")]
    paths: Option<Option<PathPatterns>>,
}

fn deserialize_present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

#[derive(Deserialize)]
struct ProjectReference {
    path: String,
}

#[derive(Default)]
pub struct PathAliases {
    base_url: Option<String>,
    /// The substitutions are absolute.
    patterns: PathPatterns,
}

impl PathAliases {
    /// Returns the paths that `specifier` may resolve to, in order.
    pub fn get_candidate_paths(&self, specifier: &str) -> Vec<String> {
        match self.patterns.substitute(specifier) {
            // The text that replaces `*` can contain `..`.
            Some(substituted) => substituted.iter().map(|path| paths::join("", path)).collect(),
            None => self.base_url.iter().map(|base_url| paths::join(base_url, specifier)).collect(),
        }
    }

    /// Returns the alias specifiers that may resolve to `path`.
    pub fn get_specifiers(&self, path: &str) -> Vec<String> {
        let specifiers = self.patterns.0.iter().flat_map(|(pattern, targets)| {
            targets.iter().filter_map(move |target| Some(pattern.replace('*', match_wildcard(target, path)?)))
        });
        specifiers.collect()
    }
}

impl Project {
    /// Returns the alias patterns in effect in `directory` that contain no `*`.
    #[boxed]
    pub async fn get_exact_aliases(&self, directory: &str) -> Vec<String> {
        self.get_aliases(directory).await.patterns.0.keys().filter(|pattern| !pattern.contains('*')).cloned().collect()
    }

    pub fn get_aliases<'a>(&'a self, directory: &'a str) -> BoxFuture<'a, Arc<PathAliases>> {
        let read = async move {
            for name in ["tsconfig.json", "jsconfig.json"] {
                if let Some(path) = self.find_file(&format!("{directory}/{name}")).await {
                    return Arc::new(self.read_solution_aliases(&path).await);
                }
            }
            if directory.is_empty() { Arc::default() } else { self.get_aliases(paths::parent(directory)).await }
        };
        Box::pin(self.aliases.get_or_compute(directory.to_owned(), read))
    }

    async fn read_tsconfig(&self, path: &str) -> TsConfig {
        let config = self.read_json(path).await;
        config.inspect_err(|error| self.record_load_error("import aliases", &error.message)).unwrap_or_default()
    }

    /// A solution-style tsconfig has no `paths`; they are in the projects beside it that it references.
    async fn read_solution_aliases(&self, path: &str) -> PathAliases {
        let (mut aliases, directory) = (self.read_project_aliases(path).await, paths::parent(path));
        for reference in self.read_tsconfig(path).await.references {
            let path = paths::join(directory, &reference.path);
            if aliases.patterns.0.is_empty()
                && paths::parent(&path) == directory
                && let Some(path) = self.find_file(&path).await
            {
                let referenced = self.read_project_aliases(&path).await;
                aliases = PathAliases { base_url: referenced.base_url.or(aliases.base_url), ..referenced };
            }
        }
        aliases
    }

    /// Visits the config at `project_path` and its bases in order of precedence, and keeps the first value of each
    /// option.
    async fn read_project_aliases(&self, project_path: &str) -> PathAliases {
        let to_absolute_path = |directory: &str, path: &str| match path.strip_prefix("${configDir}") {
            Some(rest) => paths::join(paths::parent(project_path), rest.trim_start_matches('/')),
            None => paths::join(directory, path),
        };
        let (mut base_url, mut patterns) = (None, None);
        let (mut pending, mut visited) = (vec![project_path.to_owned()], HashSet::new());
        while let Some(path) = pending.pop() {
            if !visited.insert(path.clone()) {
                continue;
            }
            let (TsConfig { extends, compiler_options, .. }, directory) =
                (self.read_tsconfig(&path).await, paths::parent(&path));
            let own_base_url = compiler_options.base_url;
            base_url = base_url.or(own_base_url.map(|value| value.map(|value| to_absolute_path(directory, &value))));
            patterns = patterns.or(compiler_options.paths.map(|patterns| (directory.to_owned(), patterns)));
            for specifier in extends.as_array().map_or(std::slice::from_ref(&extends), Vec::as_slice) {
                pending.extend(self.resolve_base_config(directory, specifier.as_str().unwrap_or_default()).await);
            }
        }
        let (base_url, (patterns_directory, patterns)) = (base_url.flatten(), patterns.unwrap_or_default());
        let mut patterns = patterns.unwrap_or_default();
        for target in patterns.0.values_mut().flatten() {
            *target = to_absolute_path(base_url.as_ref().unwrap_or(&patterns_directory), target);
        }
        PathAliases { base_url, patterns }
    }

    async fn resolve_base_config(&self, directory: &str, specifier: &str) -> Option<String> {
        let candidates = if specifier.is_empty() {
            return None;
        } else if specifier.starts_with(['.', '/']) || specifier.contains(':') {
            vec![paths::join(directory, specifier)]
        } else {
            let (package, subpath) = self.find_package(directory, specifier).await?;
            let mut targets = package.get_targets(&subpath);
            if subpath == "." {
                targets.retain(|target| package.has_exports() && target.ends_with(".json"));
                targets
                    .extend(package.get_string_field("tsconfig").into_iter().chain(["tsconfig.json"]).map(Into::into));
            }
            targets.iter().map(|target| paths::join(&package.directory, target)).collect()
        };
        let expand = |path: &String| [path.clone(), format!("{path}.json"), format!("{path}/tsconfig.json")];
        self.find_first_file(candidates.iter().flat_map(expand).collect::<Vec<_>>()).await
    }
}
