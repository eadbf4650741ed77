//! Decides which packages of a directory are applications.

use std::sync::Arc;

use futures::future::join_all;
use storybook_io::boxed;
use storybook_project::{Package, Project, is_output_directory, paths};

use super::known_packages::{APPLICATION_RUNTIMES, REACT_PACKAGES, TEMPLATE_PACKAGES};

/// The number of directory levels to search in a repository that is not a workspace.
const MAX_DEPTH: usize = 2;
const LIBRARY_FIELDS: [&str; 5] = ["exports", "module", "peerDependencies", "types", "typings"];
/// A package below one of these directories is not the product.
const SAMPLE_DIRECTORIES: [&str; 10] =
    ["__fixtures__", "e2e", "example", "examples", "fixtures", "sandbox", "sandboxes", "templates", "test", "tests"];

/// Returns `@acme/ui` for `@acme/ui/button`, and `None` if `specifier` cannot refer to a package.
pub fn get_package_name(specifier: &str) -> Option<&str> {
    let separator = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    let name = &specifier[..separator.map_or(specifier.len(), |(offset, _)| offset)];
    let is_valid_segment = |segment: &str| {
        segment.starts_with(char::is_alphanumeric) && segment.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    name.strip_prefix('@').unwrap_or(name).split('/').all(is_valid_segment).then_some(name)
}

pub fn depends_on_any(package: &Package, names: &[&str]) -> bool {
    names.iter().any(|name| package.get_dependency_version(name).is_some())
}

fn depends_on_framework(package: &Package) -> bool {
    depends_on_any(package, REACT_PACKAGES) || depends_on_any(package, TEMPLATE_PACKAGES)
}

/// Whether other packages import `package`. Some applications have a `main` field too.
async fn is_library(project: &Project, package: &Package) -> bool {
    if !package.has_entry() {
        return false;
    }
    if LIBRARY_FIELDS.iter().any(|field| package.has_field(field)) {
        return true;
    }
    let documents = ["index.html", "public/index.html"].map(|name| format!("{}/{name}", package.directory));
    !depends_on_any(package, APPLICATION_RUNTIMES)
        && project.find_first_file(documents).await.is_none()
        && project.resolve_package_entry(package, ".").await.is_some()
}

/// The packages below `project.root`, without the root's own.
async fn list_member_packages(project: &Project, root_package: Option<&Package>) -> Vec<Arc<Package>> {
    let members = if project.find_workspace_root().await == Some(&project.root) {
        project.get_workspace_packages().await.to_vec()
    } else if root_package.is_none_or(|package| !depends_on_framework(package))
        && project.list_directory(&project.root).await.is_some_and(|listing| listing.is_repository_root())
    {
        let should_enter =
            |directory: &str, depth| depth <= MAX_DEPTH && !is_output_directory(paths::file_name(directory));
        let files = project.list_files_recursively(&project.root, should_enter).await;
        let manifests = files.iter().filter(|path| paths::file_name(path) == "package.json");
        join_all(manifests.map(|path| project.read_package(paths::parent(path)))).await.into_iter().flatten().collect()
    } else {
        Vec::new()
    };
    let is_product = |package: &Arc<Package>| {
        let relative_path = package.directory.strip_prefix(&project.root).filter(|path| path.starts_with('/'));
        relative_path.is_some_and(|path| !path.split('/').any(|name| SAMPLE_DIRECTORIES.contains(&name)))
    };
    members.into_iter().filter(is_product).collect()
}

/// The applications at and below `project.root`.
#[boxed]
pub async fn find_application_packages(project: &Project) -> Vec<Arc<Package>> {
    if project.root.contains("/node_modules/") {
        return Vec::new();
    }
    let root_package = project.read_package(&project.root).await;
    let workspace_package = match project.find_workspace_root().await {
        Some(directory) => project.read_package(directory).await,
        None => None,
    };
    // Some monorepos declare all dependencies in the root's manifest.
    let inherits_framework = workspace_package.is_some_and(|package| depends_on_framework(&package));
    let members = list_member_packages(project, root_package.as_deref()).await;
    let mut applications = Vec::new();
    for package in root_package.into_iter().chain(members) {
        if (inherits_framework || depends_on_framework(&package)) && !is_library(project, &package).await {
            applications.push(package);
        }
    }
    applications
}

/// Resolves the package `name` from `project.root`, or else from a member package, since pnpm does not hoist.
#[boxed]
pub async fn find_named_package(project: &Project, name: &str) -> Option<Arc<Package>> {
    if let Some((package, _)) = project.find_package(&project.root, name).await {
        return Some(package);
    }
    let members = list_member_packages(project, None).await;
    let dependent = members.iter().find(|member| member.get_dependency_version(name).is_some())?;
    Some(project.find_package(&dependent.directory, name).await?.0)
}
