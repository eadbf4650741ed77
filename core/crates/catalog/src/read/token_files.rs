//! Loads tokens from a project's stylesheets (including their imports), JSON files and scripts.

use std::collections::HashSet;
use std::sync::Arc;

use storybook_io::boxed;
use storybook_model::LoadError;
use storybook_project::{Project, paths};
use storybook_tokens::{LoadScope, Styles, StylesheetGraph};

use super::vanilla_extract::is_vanilla_extract_file;

pub struct TokenLoader<'a> {
    pub(super) project: &'a Arc<Project>,
    pub(super) stylesheets: StylesheetGraph,
    /// The Tailwind configurations that are already loaded.
    pub(super) tailwind_config_paths: HashSet<String>,
    pub styles: Styles,
}

impl<'a> TokenLoader<'a> {
    pub fn new(project: &'a Arc<Project>) -> Self {
        Self {
            project,
            stylesheets: StylesheetGraph::default(),
            tailwind_config_paths: HashSet::new(),
            styles: Styles::default(),
        }
    }

    pub(super) fn build_load_error(&self, path: &str, cause: String) -> LoadError {
        LoadError::new(format!("the tokens in {}", self.project.display_path(path)), cause)
    }

    pub(super) fn add_load_error(&mut self, path: &str, cause: String) {
        let error = self.build_load_error(path, cause);
        self.styles.load_errors.push(error);
    }

    /// Loads a user-specified token file, in the format that its extension indicates.
    #[boxed]
    pub async fn load_file(&mut self, path: &str) {
        match path.to_lowercase() {
            name if paths::is_stylesheet(&name) => {
                self.load_stylesheets(vec![path.to_owned()], LoadScope::Global).await
            }
            name if is_vanilla_extract_file(&name) => self.load_vanilla_extract_themes(&[path.to_owned()]).await,
            name if paths::is_script(&name) => self.load_scripts(&[path.to_owned()], true).await,
            _ => self.load_data_files(&[path.to_owned()], |_| true).await,
        }
    }
}
