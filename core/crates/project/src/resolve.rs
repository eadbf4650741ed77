//! Resolves import specifiers to files, following TypeScript's `bundler` module resolution. A workspace package
//! resolves to its source files, which exist even if the package is not built.

use std::sync::Arc;

use super::module_path::split_script_extension;
use super::{Package, Project, paths};
use storybook_io::boxed;
use storybook_model::SortExt;

/// Where a package name is looked up.
#[derive(Clone, Copy)]
enum PackageLocation<'a> {
    /// The importing package, if it has `exports`.
    SelfReference,
    /// Yarn's Plug'n'Play manifest.
    PlugAndPlay,
    /// The `node_modules` in this directory.
    NodeModules(&'a str),
    /// The importing package, a linked directory or a workspace member, which need not be installed.
    Local,
}

fn list_package_locations(directory: &str) -> Vec<PackageLocation<'_>> {
    let ancestors = paths::ancestors(directory).filter(|ancestor| !ancestor.ends_with("/node_modules"));
    let local = (!directory.contains("/node_modules/")).then_some(PackageLocation::Local);
    [PackageLocation::SelfReference, PackageLocation::PlugAndPlay]
        .into_iter()
        .chain(ancestors.map(PackageLocation::NodeModules))
        .chain(local)
        .collect()
}

/// Splits `@acme/ui/button` into `@acme/ui` and `./button`.
fn split_package_specifier(specifier: &str) -> (&str, String) {
    let name_end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    let (name, rest) = specifier.split_at(name_end.map_or(specifier.len(), |(offset, _)| offset));
    (name, format!(".{}", rest.trim_end_matches('/')))
}

/// Orders the `targets` of a package that is not installed: its source files, the files that its build output is
/// probably built from, and then its build output.
fn list_source_candidates(package: &Package, subpath: &str, targets: Vec<String>) -> Vec<String> {
    let mut inferred_sources = Vec::new();
    for target in &targets {
        let (relative_path, _) = split_script_extension(target.strip_prefix(&package.directory).unwrap_or_default());
        // `dist/types/forms.d.ts` is assumed to be built from `src/types/forms.ts` or `src/forms.ts`.
        let suffixes = relative_path
            .match_indices('/')
            .map(|(offset, _)| &relative_path[offset..])
            .filter(|suffix| subpath == "." || *suffix != "/index");
        inferred_sources.extend(suffixes.flat_map(|suffix| {
            ["src", "lib", "source"].map(|source_directory| format!("{}/{source_directory}{suffix}", package.directory))
        }));
    }
    inferred_sources.extend((subpath == ".").then(|| format!("{}/src/main", package.directory)));
    let is_source = |path: &String| {
        !path.strip_prefix(&package.directory).unwrap_or(path).split('/').take(3).any(super::is_output_directory)
            && !path.contains(".d.")
            && !path.ends_with("js")
            && !path.ends_with("/index")
    };
    let (source_targets, built_targets): (Vec<_>, Vec<_>) = targets.into_iter().partition(is_source);
    let unique: indexmap::IndexSet<_> =
        [source_targets, inferred_sources, built_targets].into_iter().flatten().collect();
    unique.into_iter().collect()
}

impl Project {
    async fn resolve_first_module_path(&self, candidates: Vec<String>) -> Option<String> {
        for path in candidates {
            if let Some(resolved) = self.resolve_module_path(&path).await {
                return Some(resolved);
            }
        }
        None
    }

    #[boxed]
    pub async fn resolve_package_entry(&self, package: &Package, subpath: &str) -> Option<String> {
        let targets = package.resolve_targets(subpath);
        let to_absolute_path = |target: &String| paths::join(&package.directory, target);
        if package.is_installed() {
            let has_map = package.has_exports() || subpath.starts_with('#');
            // A subpath can be a directory with its own package.json.
            if !has_map
                && subpath != "."
                && self.read_package(&paths::join(&package.directory, subpath)).await.is_some()
                && let Some(resolved) = self.resolve_typescript_path(&paths::join(&package.directory, subpath)).await
            {
                return Some(resolved);
            }
            for path in targets.active.iter().map(to_absolute_path) {
                // TypeScript adds no extension to a target in `exports` or `imports`.
                let resolved = match has_map {
                    true => self.resolve_complete_path(&path).await,
                    false => self.resolve_typescript_path(&path).await,
                };
                if resolved.is_some() {
                    return resolved;
                }
            }
        }
        let targets = targets.into_paths().iter().map(to_absolute_path).collect();
        let candidates =
            if package.is_installed() { targets } else { list_source_candidates(package, subpath, targets) };
        self.resolve_first_module_path(candidates).await
    }

    async fn read_package_at(
        &self,
        location: PackageLocation<'_>,
        directory: &str,
        name: &str,
    ) -> Option<Arc<Package>> {
        let find_self = async || {
            self.find_enclosing_package(directory).await.filter(|package| package.name.as_deref() == Some(name))
        };
        match location {
            PackageLocation::SelfReference => find_self().await.filter(|package| package.has_exports()),
            PackageLocation::PlugAndPlay => self.find_plug_and_play_package(directory, name).await,
            PackageLocation::NodeModules(parent) => {
                if self.dev_server.is_none()
                    && self.find_entries(parent, &["node_modules"]).await?.directories.is_empty()
                {
                    return None;
                }
                self.read_package(&format!("{parent}/node_modules/{name}")).await
            }
            PackageLocation::Local => match find_self().await {
                None => self.find_local_package(directory, name).await,
                package => package,
            },
        }
    }

    /// Returns the package that `specifier` refers to, and the subpath within that package.
    #[boxed]
    pub async fn find_package(&self, directory: &str, specifier: &str) -> Option<(Arc<Package>, String)> {
        let (name, subpath) = split_package_specifier(specifier);
        for location in list_package_locations(directory) {
            if let Some(package) = self.read_package_at(location, directory, name).await {
                return Some((package, subpath));
            }
        }
        None
    }

    /// Like TypeScript, continues with `@types` and with the outer `node_modules` if a package has no types.
    async fn resolve_package_import(&self, directory: &str, specifier: &str) -> Option<String> {
        let (name, subpath) = split_package_specifier(specifier);
        let types_name = format!("@types/{}", name.trim_start_matches('@').replacen('/', "__", 1));
        let mut is_installed = false;
        for location in list_package_locations(directory) {
            let names = match location {
                PackageLocation::PlugAndPlay | PackageLocation::NodeModules(_) => &[name, &types_name][..],
                // Finding the members lists directories, and an installed package shadows them.
                PackageLocation::Local if is_installed => break,
                _ => &[name],
            };
            for name in names {
                let Some(package) = self.read_package_at(location, directory, name).await else { continue };
                if let Some(resolved) = self.resolve_package_entry(&package, &subpath).await {
                    return Some(resolved);
                }
                is_installed = true;
            }
        }
        None
    }

    /// Resolves a `#` specifier through the `imports` of the package around `directory`.
    async fn resolve_subpath_import(&self, directory: &str, specifier: &str) -> Option<String> {
        for ancestor in paths::ancestors(directory) {
            let Some(package) = self.read_package(ancestor).await else { continue };
            if package.imports.is_null() && package.name.is_none() {
                continue;
            }
            return match package.get_targets(specifier).first().filter(|target| !target.starts_with('.')) {
                Some(package_specifier) => self.resolve_package_import(&package.directory, package_specifier).await,
                None => self.resolve_package_entry(&package, specifier).await,
            };
        }
        None
    }

    /// Resolves the aliases of a bundler: those that are configured, and `@/` and `~/` by convention.
    async fn resolve_bundler_alias(&self, directory: &str, specifier: &str) -> Option<String> {
        if let Some(resolved) = self.resolve_first_module_path(self.apply_bundler_aliases(directory, specifier)).await {
            return Some(resolved);
        }
        // SvelteKit declares `$lib` in a generated tsconfig, which a fresh clone lacks.
        let library_path = specifier.strip_prefix('$').filter(|rest| rest.split('/').next() == Some("lib"));
        let rest = specifier.strip_prefix("@/").or(specifier.strip_prefix("~/")).or(library_path)?;
        self.resolve_module_path(&format!("{}/src/{rest}", self.find_enclosing_package(directory).await?.directory))
            .await
    }

    #[boxed]
    pub async fn resolve_import(&self, directory: &str, specifier: &str) -> Option<String> {
        let specifier = specifier.split('?').next()?;
        if matches!(specifier.split('/').next()?, "." | "..") {
            let path = paths::join(directory, specifier);
            // `./button/` and `..` name a directory, even if a file has the same stem.
            if matches!(paths::file_name(specifier), "" | "." | "..") {
                return match self.resolve_declared_entry(&path).await {
                    None => self.resolve_module_path(&format!("{path}/index")).await,
                    resolved => resolved,
                };
            }
            return self.resolve_module_path(&path).await;
        }
        if specifier.starts_with('/') {
            return None;
        }
        let is_project_file = !directory.contains("/node_modules/");
        if is_project_file {
            let candidates = self.get_aliases(directory).await.get_candidate_paths(specifier);
            if let Some(resolved) = self.resolve_first_module_path(candidates).await {
                return Some(resolved);
            }
        }
        let resolved = if specifier.starts_with('#') {
            Box::pin(self.resolve_subpath_import(directory, specifier)).await
        } else if specifier.contains(':') || specifier.starts_with("@/") || specifier.starts_with("~/") {
            None
        } else {
            Box::pin(self.resolve_package_import(directory, specifier)).await
        };
        // A package takes precedence, because a bundler often aliases one to a mock, which has other types.
        match resolved {
            None if is_project_file => Box::pin(self.resolve_bundler_alias(directory, specifier)).await,
            resolved => resolved,
        }
    }

    /// Resolves an `@import` or `@use` specifier. It may be relative without `./`, and Sass omits `_` and the
    /// extension.
    #[boxed]
    pub async fn resolve_stylesheet(&self, directory: &str, specifier: &str) -> Option<String> {
        if specifier.contains(':') || specifier.starts_with("//") {
            return None;
        }
        let path = paths::join(directory, specifier);
        let partial = format!("{}/_{}.scss", paths::parent(&path), paths::file_name(&path).trim_end_matches(".scss"));
        let relative_match = self
            .find_first_file([
                format!("{path}.scss"),
                partial,
                format!("{path}.css"),
                format!("{path}/_index.scss"),
                path,
            ])
            .await;
        if relative_match.is_some() || specifier.starts_with('.') {
            return relative_match.filter(|path| paths::is_stylesheet(path));
        }
        if let Some((package, subpath)) = self.find_package(directory, specifier.trim_start_matches('~')).await {
            let mut targets = package.get_targets(&subpath);
            targets.stable_sort_by_key(|target| paths::extension(target) != "css");
            let targets = targets.into_iter().filter(|target| paths::is_stylesheet(target));
            if let Some(resolved) = self
                .find_first_file(targets.map(|target| paths::join(&package.directory, &target)).collect::<Vec<_>>())
                .await
            {
                return Some(resolved);
            }
        }
        self.resolve_import(directory, specifier).await.filter(|path| paths::is_stylesheet(path))
    }

    /// Finds a non-relative specifier that resolves to `path`, from its package's `exports` patterns or a path alias.
    #[boxed]
    pub async fn find_specifier(&self, path: &str) -> Option<String> {
        let (directory, module_path) = (paths::parent(path), split_script_extension(path).0.trim_end_matches("/index"));
        let mut candidates = Vec::new();
        if let Some(package) = self.find_enclosing_package(directory).await.filter(|package| package.has_entry()) {
            let relative_path = module_path.strip_prefix(&package.directory).unwrap_or_default();
            for pattern in package.list_subpaths().into_iter().filter(|pattern| pattern.contains('*')) {
                let suffixes = relative_path
                    .rmatch_indices('/')
                    .map(|(offset, _)| pattern[1..].replace('*', &relative_path[offset + 1..]));
                candidates.extend(
                    suffixes.map(|subpath| format!("{}{subpath}", package.name.as_deref().unwrap_or_default())),
                );
            }
        } else {
            candidates = self.get_aliases(directory).await.get_specifiers(module_path);
            candidates.stable_sort_by_key(String::len);
        }
        for specifier in candidates {
            if self.resolve_import(directory, &specifier).await.as_deref() == Some(path) {
                return Some(specifier);
            }
        }
        None
    }
}
