//! Loads token files in JSON, JSON5 and YAML, with the files that they name.

use futures::future::join_all;
use indexmap::IndexSet;
use storybook_project::paths;
use storybook_tokens::{Documents, TokenFiles, is_manifest_path, list_required_files};

use super::token_files::TokenLoader;

const MAX_REQUIRED_FILES: usize = 2000;

impl TokenLoader<'_> {
    /// Loads `files` together, so that those which define the same tokens can become themes. `allows_plain_values`
    /// accepts the paths whose leaves need no `value` or `$value` key.
    pub async fn load_data_files(&mut self, files: &[String], allows_plain_values: fn(&str) -> bool) {
        let project = self.project;
        let mut requested_paths: IndexSet<String> = files.iter().cloned().collect();
        for manifest in files.iter().filter(|path| is_manifest_path(path)) {
            for path in ["$metadata.json", "$themes.json"].map(|name| paths::join(paths::parent(manifest), name)) {
                requested_paths.extend(project.find_file(&path).await.map(|_| path));
            }
        }
        let (mut documents, mut loaded_count) = (Documents::new(), 0);
        while loaded_count < requested_paths.len() {
            let batch: Vec<String> = requested_paths[loaded_count..].iter().cloned().collect();
            loaded_count = requested_paths.len();
            let texts = join_all(batch.iter().map(|path| project.read_text(path))).await;
            for (path, text) in batch.into_iter().zip(texts) {
                let describe_error = |error| format!("{} {error}", project.display_path(&path));
                let text = text.map_err(|error| error.message);
                match text.and_then(|text| storybook_syntax::parse_data(&path, &text).map_err(describe_error)) {
                    Ok(json) => {
                        requested_paths.extend(list_required_files(&path, &json));
                        documents.insert(path, json);
                    }
                    Err(cause) => self.add_load_error(&path, cause),
                }
            }
            if let Some(path) = requested_paths.get_index(files.len() + MAX_REQUIRED_FILES) {
                self.add_load_error(path, format!("token files may name {MAX_REQUIRED_FILES} other files"));
                requested_paths.truncate(files.len() + MAX_REQUIRED_FILES);
            }
        }
        let format_path = |path: &str| project.display_path(path);
        self.styles.add_token_files(TokenFiles::from_documents(files, &documents, &allows_plain_values, &format_path));
    }
}
