//! Finds the project file that a caller's source code was copied from, so that its imports can be followed.

use std::sync::Arc;

use storybook_model::normalize_name;
use storybook_project::{Project, paths};

use super::Catalog;
use crate::read::declared::{FileComponent, evaluate_file_component};

pub struct SavedComponent {
    /// The import specifier of the file, from its own directory.
    pub specifier: String,
    pub declaration: FileComponent,
}

fn get_file_stem(path: &str) -> &str {
    paths::file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem)
}

/// Reads without the project's cache, so that the files are not watched for changes afterwards.
async fn find_saved_path(project: &Project, name: &str, source: &str) -> Option<String> {
    let name = normalize_name(name);
    let (named_paths, other_paths): (Vec<_>, Vec<_>) = project
        .list_source_files(&project.root)
        .await
        .into_iter()
        .filter(|path| paths::is_script(path))
        .partition(|path| normalize_name(get_file_stem(path)) == name);
    let may_have_jsx = |path: &String| path.ends_with("sx") || get_file_stem(path) == "index";
    let candidates: Vec<String> = named_paths.into_iter().chain(other_paths.into_iter().filter(may_have_jsx)).collect();
    // The file can have CRLF where `source` has LF.
    let max_bytes = 2 * source.len() as u64 + 16;
    for path in candidates {
        let text = project.http.io.read_text(&path, max_bytes).await;
        if text.is_ok_and(|text| text.trim().lines().eq(source.trim().lines())) {
            return Some(path);
        }
    }
    None
}

async fn evaluate_saved_file(project: &Arc<Project>, path: String, name: String) -> Option<SavedComponent> {
    let (specifier, source) = (format!("./{}", get_file_stem(&path)), project.read_text(&path).await.ok()?);
    let evaluation =
        project.evaluate(move |linker| Some(evaluate_file_component(linker, linker.open_file(&path)?, &name, &source)));
    Some(SavedComponent { specifier, declaration: evaluation.await.ok()?.0? })
}

impl Catalog {
    /// Reads the component `name` from the file whose text is `source`. `None` if no source directory has such a file.
    pub async fn load_saved_component(&self, name: &str, source: &str) -> Option<SavedComponent> {
        let projects = self.readers().iter().filter_map(|reader| reader.project());
        for project in projects.filter(|project| !project.root.contains("/node_modules/")).collect::<Vec<_>>() {
            if let Some(path) = find_saved_path(project, name, source).await {
                return evaluate_saved_file(project, path, name.to_owned()).await;
            }
        }
        None
    }
}
