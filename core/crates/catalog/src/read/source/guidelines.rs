//! Indexes the Markdown pages and the agent skills that a package contains.

use std::sync::Arc;

use storybook_model::{Entry, EntryKind, LoadError, SortExt, matches_topic};
use storybook_project::{Package, paths};

use super::{SourceReader, config, naming};

const GUIDELINE_DIRECTORIES: [&str; 3] = ["docs", "guidelines", "guides"];
/// In a repository these describe how to develop the package, so they are read only from a library.
const PUBLISHED_DIRECTORIES: [&str; 3] = ["skills", "dist/docs", "dist/skills"];
const README_NAMES: [&str; 3] = ["README.md", "readme.md", "Readme.md"];
const MAX_GUIDELINE_FILES: usize = 200;
const MAX_INSTALLED_GUIDELINE_FILES: usize = 1000;

impl SourceReader {
    async fn list_guideline_files(&mut self, package: &Package) -> Vec<String> {
        let (project, mut files) = (self.project.clone(), Vec::new());
        let mut directory_names = GUIDELINE_DIRECTORIES.to_vec();
        if package.is_installed() || self.is_companion {
            files.extend(
                project.find_first_file(README_NAMES.map(|name| format!("{}/{name}", package.directory))).await,
            );
            directory_names.extend(PUBLISHED_DIRECTORIES);
        }
        let max_count = if package.is_installed() { MAX_INSTALLED_GUIDELINE_FILES } else { MAX_GUIDELINE_FILES };
        for name in directory_names {
            let directory = format!("{}/{name}", package.directory);
            let mut pages = project.list_source_files(&directory).await;
            pages.retain(|path| path.ends_with(".md"));
            // The `docs` of an application describe more than its UI, so its checks do not depend on them.
            if pages.len() > max_count && self.application.is_none() && !self.is_companion {
                let cause = format!("only the first {max_count} Markdown files of this directory are read");
                self.load_errors.push(LoadError::new(project.display_path(&directory), cause));
            }
            // A truncated list keeps the overview pages.
            pages.stable_sort_by_key(|path| path.matches('/').count());
            files.extend(pages.into_iter().take(max_count));
        }
        files
    }

    /// Adds entries for the Markdown guidelines that are not in Storybook's index.
    pub(super) async fn index_guidelines(&mut self) {
        for package in self.packages.clone() {
            for path in self.list_guideline_files(&package).await {
                let relative_path = path[package.directory.len()..].trim_start_matches('/').trim_end_matches(".md");
                let relative_path = relative_path.trim_end_matches("/SKILL");
                // Several libraries can have a page of the same name.
                let title = match self.is_companion {
                    true => format!("{}/{relative_path}", self.source_info.location),
                    false => relative_path.to_owned(),
                };
                let id = format!("{}--docs", naming::sanitize_id(&title));
                let is_skipped = self.skipped_sections.iter().any(|heading| matches_topic(&title, heading));
                if is_skipped || self.entry_files.contains_key(&id) {
                    continue;
                }
                self.entries.push(Entry {
                    id: id.clone(),
                    title,
                    name: config::DEFAULT_DOCS_NAME.into(),
                    kind: EntryKind::Docs,
                    import_path: Some(paths::get_relative_path(&self.project.root, &path)),
                    ..Entry::default()
                });
                self.entry_files.insert(id, (path, Arc::default()));
            }
        }
    }
}
