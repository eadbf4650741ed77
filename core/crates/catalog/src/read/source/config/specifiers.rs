//! The `stories` field of `.storybook/main`, and the files that it matches.

use serde_json::{Value as Json, json};
use storybook_interpreter::ir::Expr;
use storybook_interpreter::{FunctionTraversal, walk_expr};
use storybook_io::boxed;
use storybook_model::LoadError;
use storybook_project::{Project, paths};
use storybook_syntax::{Glob, GlobOptions};

use super::path_expressions::PathEvaluator;

const DEFAULT_FILES: &str = "**/*.@(mdx|stories.@(js|jsx|mjs|ts|tsx))";

/// A file that a specifier matches.
pub struct MatchedFile {
    pub path: String,
    /// The specifier's `titlePrefix`, followed by the path relative to the specifier's directory.
    pub title_path: String,
    pub title_prefix: String,
}

/// A normalized entry of `stories`.
pub struct Specifier {
    directory: String,
    files: String,
    title_prefix: String,
}

/// Splits `pattern` after the last directory that has no wildcard. Returns `None` if it is not a glob.
fn split_glob_base(pattern: &str) -> Option<(&str, &str)> {
    let wildcard_offset = pattern.find(['*', '{', '(', '[', '?'])?;
    Some(pattern.split_at(pattern[..wildcard_offset].rfind('/').map_or(0, |slash_offset| slash_offset + 1)))
}

/// Returns the entries of each array literal in `stories`, whatever conditions select it. An entry can be computed with
/// Node's path functions.
pub fn evaluate_path_entries<'a>(
    evaluator: &PathEvaluator<'a>,
    stories: &'a Expr,
    config_directory: &str,
) -> Vec<Json> {
    // The path of the project can contain glob characters.
    let evaluate_path = |expr| {
        Some(paths::get_relative_path(
            config_directory,
            &paths::join(config_directory, &evaluator.evaluate_path(expr)?),
        ))
    };
    let evaluate_entry = |entry: &'a Expr| match entry.find_field("directory") {
        Some(directory) => {
            let [files, prefix] = ["files", "titlePrefix"].map(|key| evaluator.evaluate_path(entry.find_field(key)?));
            Some(json!({ "directory": evaluate_path(directory)?, "files": files, "titlePrefix": prefix }))
        }
        None => evaluate_path(entry).map(Json::from),
    };
    let mut entries = Vec::new();
    walk_expr(evaluator.resolve_variable(stories), FunctionTraversal::All, &mut |expr| {
        if let Expr::Array(items) = expr {
            let values = items.iter().filter(|item| item.value.as_string().is_none_or(|text| text.starts_with('.')));
            entries.extend(values.filter_map(|item| evaluate_entry(&item.value)));
        }
    });
    entries
}

impl Specifier {
    pub fn parse(config_directory: &str, entry: &Json) -> Option<Self> {
        let (directory, files) = match entry.as_str() {
            Some(text) => match split_glob_base(text) {
                Some(parts) => parts,
                None if paths::is_script(text) || text.ends_with(".mdx") => {
                    (paths::parent(text), paths::file_name(text))
                }
                None => (text, DEFAULT_FILES),
            },
            None if entry["files"].is_object() => return None,
            None => (entry["directory"].as_str()?, entry["files"].as_str().unwrap_or(DEFAULT_FILES)),
        };
        let title_prefix = entry["titlePrefix"].as_str().unwrap_or_default().to_owned();
        Some(Self { directory: paths::join(config_directory, directory), files: files.to_owned(), title_prefix })
    }

    #[boxed]
    pub async fn find_matching_files(&self, project: &Project) -> Result<Vec<MatchedFile>, LoadError> {
        let (base, pattern) =
            split_glob_base(&self.files).unwrap_or((paths::parent(&self.files), paths::file_name(&self.files)));
        let glob = Glob::parse(pattern, GlobOptions::PICOMATCH).ok_or_else(|| {
            let subject = format!("the stories in {}", project.display_path(&self.directory));
            LoadError::new(subject, format!("the glob {} is invalid or too large", self.files))
        })?;
        let to_matched_file = |path: String| MatchedFile {
            title_path: format!("{}/{}", self.title_prefix, path.strip_prefix(&self.directory).unwrap_or(&path)),
            title_prefix: self.title_prefix.clone(),
            path,
        };
        let files = project.list_matching_files(&paths::join(&self.directory, base), &glob).await;
        Ok(files.into_iter().map(to_matched_file).collect())
    }
}
