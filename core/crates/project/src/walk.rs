//! Directory traversal.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;
use storybook_io::{Listing, boxed};
use storybook_model::SortExt;
use storybook_syntax::Glob;

use super::{Project, paths};

const MAX_DIRECTORIES: usize = 50_000;
const OUTPUT_DIRECTORIES: [&str; 9] =
    ["dist", "build", "out", "esm", "cjs", "coverage", "storybook-static", "target", "styled-system"];

/// Whether `name` is a conventional name of a build output directory.
pub fn is_output_directory(name: &str) -> bool {
    OUTPUT_DIRECTORIES.contains(&name)
}

/// A breadth-first traversal in which the caller selects the subdirectories of each level.
pub struct DirectoryWalker<'a> {
    project: &'a Project,
    queue: Vec<String>,
    visited_real_paths: HashSet<String>,
}

impl<'a> DirectoryWalker<'a> {
    pub fn new(project: &'a Project, root: &str) -> Self {
        Self { project, queue: vec![root.to_owned()], visited_real_paths: HashSet::new() }
    }

    /// Lists the queued directories concurrently. Returns `None` when the traversal is complete.
    #[boxed]
    pub async fn list_next_level(&mut self) -> Option<Vec<(String, Arc<Listing>)>> {
        if self.queue.is_empty() {
            return None;
        }
        if self.visited_real_paths.len() >= MAX_DIRECTORIES {
            self.project
                .record_load_error("some files", &format!("a search stops after {MAX_DIRECTORIES} directories"));
            return None;
        }
        let listings = join_all(self.queue.iter().map(|directory| self.project.list_directory(directory))).await;
        let mut level: Vec<_> =
            self.queue.drain(..).zip(listings).filter_map(|(directory, listing)| Some((directory, listing?))).collect();
        // Each directory is visited once, preferably under its real path, so symlink cycles terminate.
        level.stable_sort_by_key(|(directory, listing)| *directory != listing.real_path);
        level.retain(|(_, listing)| self.visited_real_paths.insert(listing.real_path.clone()));
        Some(level)
    }

    /// Queues the subdirectories whose path `should_enter` accepts, except hidden directories and node_modules.
    pub fn queue_subdirectories(
        &mut self,
        directory: &str,
        listing: &Listing,
        mut should_enter: impl FnMut(&str) -> bool,
    ) {
        self.queue_all_subdirectories(directory, listing, |path| {
            !paths::file_name(path).starts_with('.') && should_enter(path)
        });
    }

    /// Queues the subdirectories whose path `should_enter` accepts, except node_modules.
    pub fn queue_all_subdirectories(
        &mut self,
        directory: &str,
        listing: &Listing,
        mut should_enter: impl FnMut(&str) -> bool,
    ) {
        let names = listing.directories.iter().filter(|name| *name != "node_modules");
        self.queue.extend(names.map(|name| format!("{directory}/{name}")).filter(|path| should_enter(path)));
    }
}

impl Project {
    /// Returns the sorted paths of the files under `root`. `should_enter` receives a subdirectory's path and depth.
    pub async fn list_files_recursively(&self, root: &str, should_enter: impl Fn(&str, usize) -> bool) -> Vec<String> {
        let mut walker = DirectoryWalker::new(self, root);
        let mut files = Vec::new();
        let mut depth = 0;
        while let Some(level) = walker.list_next_level().await {
            depth += 1;
            for (directory, listing) in level {
                files.extend(listing.files.iter().map(|name| format!("{directory}/{name}")));
                walker.queue_subdirectories(&directory, &listing, |path| should_enter(path, depth));
            }
        }
        files.sort();
        files
    }

    /// Returns the sorted paths of the files under `root` whose relative path matches `glob`.
    #[boxed]
    pub async fn list_matching_files(&self, root: &str, glob: &Glob) -> Vec<String> {
        let (mut walker, mut files) = (DirectoryWalker::new(self, root), Vec::new());
        while let Some(level) = walker.list_next_level().await {
            for (directory, listing) in level {
                let file_paths = listing.files.iter().map(|name| format!("{directory}/{name}"));
                files.extend(file_paths.filter(|path| glob.is_match(&path[root.len() + 1..])));
                walker.queue_all_subdirectories(&directory, &listing, |path| {
                    glob.can_match_below(&path[root.len() + 1..])
                });
            }
        }
        files.sort();
        files
    }

    /// Returns the files under `root`, excluding build output directories.
    #[boxed]
    pub async fn list_source_files(&self, root: &str) -> Vec<String> {
        self.list_files_recursively(root, |directory, _| !is_output_directory(paths::file_name(directory))).await
    }
}
