//! The members of an npm, Yarn, pnpm, Lerna or Nx workspace.

use std::sync::Arc;

use futures::future::join_all;
use serde_json::Value as Json;
use storybook_io::boxed;
use storybook_syntax::{Glob, GlobOptions, parse_data};

use super::{DirectoryWalker, Package, Project, is_output_directory, paths};

const PNPM_MANIFEST: &str = "pnpm-workspace.yaml";
const LERNA_MANIFEST: &str = "lerna.json";
/// Nx lists no members, and finds a project in any directory.
const UNLISTED_MEMBERS: &str = "{*,*/*,*/*/*}";

fn list_strings(array: &Json) -> Vec<String> {
    array.as_array().into_iter().flatten().filter_map(Json::as_str).map(str::to_owned).collect()
}

/// Matches the `package.json` of each directory that `pattern` matches.
fn parse_member_glob(pattern: &str) -> Option<Glob> {
    let directory = pattern.trim_start_matches("./").trim_matches('/');
    Glob::parse(&format!("{directory}/package.json"), GlobOptions::PICOMATCH)
}

impl Project {
    #[boxed]
    pub async fn find_workspace_root<'a>(&'a self) -> Option<&'a str> {
        for directory in paths::ancestors(&self.root).filter(|_| !self.root.contains("/node_modules/")) {
            let listing = self.find_entries(directory, &[PNPM_MANIFEST, LERNA_MANIFEST, "nx.json", ".git"]).await?;
            let lists_workspaces =
                self.read_package(directory).await.is_some_and(|package| !package.workspaces.is_null());
            if lists_workspaces || [PNPM_MANIFEST, LERNA_MANIFEST, "nx.json"].iter().any(|name| listing.has_file(name))
            {
                return Some(directory);
            }
            if listing.is_repository_root() {
                return None;
            }
        }
        None
    }

    /// Returns null if the file does not exist, and records any other error.
    async fn read_workspace_manifest(&self, root: &str, name: &str) -> Json {
        let Some(path) = self.find_file(&format!("{root}/{name}")).await else { return Json::Null };
        let manifest =
            self.read_text(&path).await.map_err(|error| error.message).and_then(|text| {
                parse_data(&path, &text).map_err(|cause| format!("{} {cause}", self.display_path(&path)))
            });
        manifest.inspect_err(|cause| self.record_load_error("workspace packages", cause)).unwrap_or_default()
    }

    /// Returns the globs of the member directories. A glob that starts with `!` excludes directories.
    async fn read_member_patterns(&self, root: &str) -> Vec<String> {
        let mut patterns = list_strings(&self.read_workspace_manifest(root, PNPM_MANIFEST).await["packages"]);
        if patterns.is_empty()
            && let Some(package) = self.read_package(root).await
        {
            patterns = list_strings(package.workspaces.get("packages").unwrap_or(&package.workspaces));
        }
        patterns.extend(list_strings(&self.read_workspace_manifest(root, LERNA_MANIFEST).await["packages"]));
        if patterns.is_empty() || self.find_file(&format!("{root}/nx.json")).await.is_some() {
            patterns.push(UNLISTED_MEMBERS.into());
        }
        patterns
    }

    async fn list_member_directories(&self, root: &str) -> Vec<String> {
        let (mut included, mut excluded, mut unlisted) = (Vec::new(), Vec::new(), Vec::new());
        for pattern in self.read_member_patterns(root).await {
            match pattern.strip_prefix('!') {
                Some(pattern) => excluded.extend(parse_member_glob(pattern)),
                None if pattern == UNLISTED_MEMBERS => unlisted.extend(parse_member_glob(&pattern)),
                None => included.extend(parse_member_glob(&pattern)),
            }
        }
        let (mut walker, mut members, mut others) = (DirectoryWalker::new(self, root), Vec::new(), Vec::new());
        while let Some(level) = walker.list_next_level().await {
            for (directory, listing) in level {
                let manifest_path = format!("{directory}/package.json");
                let has_match =
                    |globs: &[Glob]| globs.iter().any(|glob| glob.is_match(&manifest_path[root.len() + 1..]));
                let is_package = listing.has_file("package.json");
                if is_package && !has_match(&excluded) {
                    if directory == root || has_match(&included) {
                        members.push(directory.clone());
                    } else if has_match(&unlisted) {
                        others.push(directory.clone());
                    }
                }
                walker.queue_all_subdirectories(&directory, &listing, |path| {
                    let can_match =
                        |globs: &[Glob]| globs.iter().any(|glob| glob.can_match_below(&path[root.len() + 1..]));
                    // A package's build output can contain a copy of its package.json.
                    let is_output = is_output_directory(paths::file_name(path));
                    (can_match(&included) && !(is_output && is_package && directory != root))
                        || (can_match(&unlisted) && !is_output)
                });
            }
        }
        [members, others].concat()
    }

    /// Returns the packages of the monorepo that contains `root`, whether or not they are installed.
    #[boxed]
    pub async fn get_workspace_packages<'a>(&'a self) -> &'a [Arc<Package>] {
        let find_packages = async {
            let Some(root) = self.find_workspace_root().await else { return Vec::new() };
            let directories = self.list_member_directories(root).await;
            join_all(directories.iter().map(|directory| self.read_package(directory)))
                .await
                .into_iter()
                .flatten()
                .collect()
        };
        self.workspace.get_or_init(|| find_packages).await.as_slice()
    }

    /// Finds the local package that the package around `directory` imports as `name`, if it is not installed.
    pub(crate) async fn find_local_package(&self, directory: &str, name: &str) -> Option<Arc<Package>> {
        let importer = self.find_enclosing_package(directory).await;
        let version = importer.as_ref().and_then(|importer| importer.get_dependency_version(name));
        let member_name = match (version.and_then(|version| version.split_once(':')), &importer) {
            (Some(("workspace" | "link" | "file" | "portal", path)), Some(importer)) if path.starts_with('.') => {
                return self.read_package(&paths::join(&importer.directory, path)).await;
            }
            // An alias, such as `workspace:@acme/types@*`.
            (Some(("workspace" | "npm", target)), _) => {
                target.rsplit_once('@').map(|(name, _)| name).filter(|name| !name.is_empty()).unwrap_or(name)
            }
            _ => name,
        };
        self.get_workspace_packages().await.iter().find(|member| member.name.as_deref() == Some(member_name)).cloned()
    }
}
