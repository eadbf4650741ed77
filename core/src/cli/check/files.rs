//! Expands the path arguments of `check` to the files to check.

use indexmap::IndexSet;
use storybook_lint::{Unchecked, UncheckedReason, is_checkable};
use storybook_model::error::{ErrorCode, Result};
use storybook_project::{DirectoryWalker, IgnoreRules, Project, paths};

use super::git::Changes;
use crate::check::Config;

#[derive(Default)]
pub struct Selection {
    pub paths: Vec<String>,
    /// Paths that are not ignored and cannot be checked.
    pub skipped: Vec<Unchecked>,
}

impl Selection {
    fn skip(&mut self, project: &Project, reason: UncheckedReason, path: &str) {
        self.skipped.push(Unchecked { reason, subject: project.display_path(path) });
    }

    /// Adds the checkable files under `root` that git does not ignore, sorted. Symlinks are skipped: a target under
    /// `root` is found by its real path, and any other target is outside the checked path.
    async fn add_directory(&mut self, project: &Project, root: &str, config_rules: &IgnoreRules) {
        let mut git_rules = IgnoreRules::load_from_ancestors(project, root).await;
        let mut walker = DirectoryWalker::new(project, root);
        let (first_index, mut directories) = (self.paths.len(), Vec::new());
        while let Some(level) = walker.list_next_level().await {
            for (directory, listing) in level {
                if directory != root {
                    git_rules.load_directory(project, &directory).await;
                }
                let is_included = |path: &str, is_directory| {
                    !git_rules.is_ignored(path, is_directory) && !config_rules.is_ignored(path, is_directory)
                };
                let is_symlink = |path: &str| listing.is_symlink(paths::file_name(path));
                let file_paths = listing.files.iter().map(|name| format!("{directory}/{name}"));
                for path in file_paths
                    .filter(|path| (is_checkable(path) || has_unsupported_ui_code(path)) && is_included(path, false))
                {
                    if is_symlink(&path) {
                        self.skip(project, UncheckedReason::Symlink, &path)
                    } else if has_unsupported_ui_code(&path) {
                        self.skip(project, UncheckedReason::UnsupportedFile, &path)
                    } else {
                        self.paths.push(path)
                    }
                }
                walker.queue_subdirectories(&directory, &listing, |path| {
                    if !is_included(path, true) {
                        return false;
                    }
                    if is_symlink(path) {
                        self.skip(project, UncheckedReason::Symlink, path)
                    } else {
                        directories.push(path.to_owned())
                    }
                    !is_symlink(path)
                });
            }
        }
        self.paths[first_index..].sort();
        for directory in directories {
            if project.list_directory(&directory).await.is_none() {
                self.skip(project, UncheckedReason::UnreadableFile, &directory);
            }
        }
    }
}

fn has_unsupported_ui_code(path: &str) -> bool {
    matches!(paths::extension(path), "mdx" | "sass" | "styl")
}

async fn is_ignored_by_git(project: &Project, file: &str) -> bool {
    let rules = IgnoreRules::load_from_ancestors(project, paths::parent(file)).await;
    rules.is_file_or_ancestor_ignored(file, &project.root)
}

/// An argument is followed if it is a symlink. A file argument is checked even if git ignores it, unless `is_hook`.
pub async fn select_files(
    project: &Project,
    arguments: &[String],
    config: &Config,
    is_hook: bool,
) -> Result<Selection> {
    let mut selection = Selection::default();
    for argument in arguments.iter().filter(|argument| *argument != "-") {
        let path = paths::join(&project.root, argument);
        if let Some(listing) = project.list_directory(&path).await {
            selection.add_directory(project, &listing.real_path, &config.ignore_rules).await;
            continue;
        }
        let file = project
            .find_file(&path)
            .await
            .ok_or_else(|| ErrorCode::NotFound.error(format!("{argument} does not exist")))?;
        if !is_checkable(&file) {
            selection.skip(project, UncheckedReason::UnsupportedFile, &file);
        } else if config.is_ignored(&file) {
            selection.skip(project, UncheckedReason::IgnoredFile, &file);
        } else if !(is_hook && is_ignored_by_git(project, &file).await) {
            selection.paths.push(file);
        }
    }
    let unique_paths: IndexSet<String> = selection.paths.into_iter().filter(|path| !config.is_ignored(path)).collect();
    Ok(Selection { paths: unique_paths.into_iter().collect(), ..selection })
}

/// The files of `changes` that are in `arguments`. Git has already left out the untracked files that it ignores.
pub async fn select_changed_files(
    project: &Project,
    arguments: &[String],
    config: &Config,
    changes: &Changes,
) -> Result<Selection> {
    let mut roots = Vec::new();
    for argument in arguments {
        let path = paths::join(&project.root, argument);
        let root = match project.list_directory(&path).await {
            Some(listing) => Some(listing.real_path.clone()),
            None if changes.files.contains_key(&path) => Some(path),
            None => project.find_file(&path).await,
        };
        roots.push(root.ok_or_else(|| ErrorCode::NotFound.error(format!("{argument} does not exist")))?);
    }
    let is_under_root = |path: &str, root: &String| {
        let is_skipped = |name: &str| name.starts_with('.') || name == "node_modules";
        path == root || (paths::is_within(path, root) && !paths::parent(path)[root.len()..].split('/').any(is_skipped))
    };
    let mut selection = Selection::default();
    for path in changes.files.keys() {
        if !roots.iter().any(|root| is_under_root(path, root)) || config.is_ignored(path) {
            continue;
        }
        let listing = project.list_directory(paths::parent(path)).await;
        if has_unsupported_ui_code(path) {
            selection.skip(project, UncheckedReason::UnsupportedFile, path);
        } else if is_checkable(path) && listing.is_some_and(|listing| listing.is_symlink(paths::file_name(path))) {
            selection.skip(project, UncheckedReason::Symlink, path);
        } else if is_checkable(path) {
            selection.paths.push(path.clone());
        }
    }
    Ok(selection)
}
