//! Finds the workspace packages whose tokens exist only as objects in their source, because they are not built.

use storybook_io::boxed;
use storybook_project::{Package, paths};
use storybook_tokens::{has_any_word, split_name};

use super::SourceReader;

/// Returns the entry module of each token package that contains none of `token_paths`.
#[boxed]
pub async fn list_token_package_entries(source: &SourceReader, token_paths: &[String]) -> Vec<String> {
    let is_used = |package: &Package, name: &str| {
        let uses_package =
            |user: &Package| user.directory == package.directory || user.get_dependency_version(name).is_some();
        source.packages.iter().any(|user| uses_package(user))
    };
    let is_unbuilt_token_package = |package: &Package| {
        package
            .name
            .as_deref()
            .is_some_and(|name| has_any_word(&split_name(name), "token tokens") && is_used(package, name))
            && !package.is_installed()
            && !token_paths.iter().any(|path| paths::is_within(path, &package.directory))
    };
    let (project, mut entries) = (&source.project, indexmap::IndexSet::new());
    for package in source.packages.iter().chain(project.get_workspace_packages().await) {
        if is_unbuilt_token_package(package) {
            entries.extend(project.resolve_package_entry(package, ".").await.filter(|path| paths::is_script(path)));
        }
    }
    entries.into_iter().collect()
}
