//! Selects the JSON, JSON5 and YAML files of a source tree that may define tokens.

use std::collections::HashSet;

use futures::future::join_all;
use storybook_io::boxed;
use storybook_project::{Project, paths};

use super::styles::{TOKEN_WORDS, has_word};

fn is_yaml(path: &str) -> bool {
    matches!(paths::extension(path), "yaml" | "yml")
}

fn has_token_file_name(relative_path: &str) -> bool {
    let is_figma_export = has_word(relative_path, &["figma"]) && has_word(relative_path, &["variables"]);
    let is_manifest =
        has_word(paths::file_name(relative_path), &["resolver"]) || relative_path.ends_with("/$metadata.json");
    storybook_syntax::is_data_file(relative_path)
        && (has_word(relative_path, &TOKEN_WORDS) || is_manifest || is_figma_export)
        && !has_word(paths::file_name(relative_path), &["package", "tsconfig", "docs"])
}

/// Whether the leaves of the discovered file `path` are tokens even without a `value` key.
pub fn allows_plain_values(path: &str) -> bool {
    !is_yaml(path) && path.rsplit_once('.').is_some_and(|(stem, _)| stem.ends_with("tokens"))
}

/// `files` are (relative path, absolute path).
#[boxed]
pub async fn select_data_files(project: &Project, files: &[(String, String)]) -> Vec<String> {
    let mut files: Vec<_> = files.iter().filter(|(relative_path, _)| has_token_file_name(relative_path)).collect();
    // A package that publishes its token files under `src` has only built copies of them under `dist`.
    let source_packages: HashSet<&str> =
        files.iter().filter_map(|(_, path)| Some(path.rsplit_once("/src/")?.0)).collect();
    files.retain(|(_, path)| path.rsplit_once("/dist/").is_none_or(|(package, _)| !source_packages.contains(package)));
    // A YAML file with `token` in its path is often a deployment's configuration.
    let is_token_yaml = |text: &str| {
        text.contains("$value")
            || text.contains("resolutionOrder")
            || (text.contains("value:") && !text.contains("apiVersion:"))
    };
    let selections = files.into_iter().map(async |(_, path)| {
        let is_other_yaml = is_yaml(path) && project.read_text(path).await.is_ok_and(|text| !is_token_yaml(&text));
        (!is_other_yaml).then(|| path.clone())
    });
    join_all(selections).await.into_iter().flatten().collect()
}
