//! The part of `doctor` that explains what was discovered in an application, and what the application lacks.

use std::collections::BTreeMap;
use std::sync::Arc;

use storybook_discovery::{
    ApplicationPackage, DiscoveredApplication, Library, LibraryRole, SetupKind, SharingReason, SkipReason,
    collect_setup, list_unused_libraries,
};
use storybook_model::{format_count, format_truncated_list};

use storybook_project::{Package, Project, paths};

const MAX_NAMES: usize = 8;

fn describe_library(project: &Project, library: &Library) -> String {
    let origin = match &library.package.version {
        _ if !library.package.is_installed() => format!(" in {}", project.display_path(&library.package.directory)),
        Some(version) => format!(" {version}"),
        None => String::new(),
    };
    let usage =
        format!("{} in {}", format_count(library.element_count, "element"), format_count(library.file_count, "file"));
    let details = match library.role {
        LibraryRole::Components => format!("components, {usage}"),
        LibraryRole::Icons => format!("icons, {usage}. Only the imported icons are listed"),
        LibraryRole::Tokens => "a dependency that is named like a token or theme package".into(),
    };
    format!("{}{origin}: {details}", library.name)
}

fn describe_other_versions(project: &Project, package: &ApplicationPackage) -> Vec<String> {
    let directory = paths::get_relative_path(&project.root, &package.directory);
    let describe_version = |library: &Arc<Package>| {
        let [name, version] = [&library.name, &library.version].map(|field| field.as_deref().unwrap_or_default());
        format!("{name} {version}: not listed. The files in {directory} are checked against it")
    };
    package.other_versions.iter().map(describe_version).collect()
}

fn describe_shared_modules(project: &Project, package: &ApplicationPackage) -> Vec<String> {
    let mut paths_by_reason = BTreeMap::<SharingReason, Vec<&str>>::new();
    for module in &package.shared_modules {
        paths_by_reason.entry(module.reason).or_default().push(&module.path);
    }
    let describe_modules = |(reason, module_paths): (SharingReason, Vec<&str>)| {
        let is_common = |directory: &&str| module_paths.iter().all(|path| paths::is_within(path, directory));
        let directory = paths::ancestors(paths::parent(module_paths[0])).find(is_common).unwrap_or_default();
        let explanation = match reason {
            SharingReason::Shadcn => "in the ui directory of components.json",
            SharingReason::SharedDirectory => "in a directory for shared components",
            SharingReason::Reused => "that several directories render, or that another package contains",
        };
        let directory = paths::get_relative_path(&project.root, directory);
        format!("{directory}: {} {explanation}", format_count(module_paths.len(), "module"))
    };
    let omission =
        format!("{} that are used least are not listed", format_count(package.omitted_module_count, "more module"));
    paths_by_reason
        .into_iter()
        .map(describe_modules)
        .chain((package.omitted_module_count > 0).then_some(omission))
        .collect()
}

pub fn describe_discovered(project: &Project, application: &DiscoveredApplication) -> Vec<String> {
    let directories =
        application.packages.iter().map(|package| paths::get_relative_path(&project.root, &package.directory));
    let scope = format!(
        "The imports of {} in {}",
        format_count(application.source_files.len(), "script"),
        directories.collect::<Vec<_>>().join(", ")
    );
    let libraries = application.libraries.iter().map(|library| describe_library(project, library));
    let modules = application.packages.iter().flat_map(|package| describe_shared_modules(project, package));
    let other_versions = application.packages.iter().flat_map(|package| describe_other_versions(project, package));
    std::iter::once(scope).chain(libraries).chain(other_versions).chain(modules).collect()
}

pub async fn describe_skipped(project: &Project, application: &DiscoveredApplication) -> Vec<String> {
    let list_names = |reason: SkipReason| {
        let packages = application.skipped_packages.iter().filter(|package| package.reason == reason);
        packages.map(|package| package.name.clone()).collect::<Vec<_>>()
    };
    let groups = [
        (list_names(SkipReason::NotInstalled), "not installed, so the elements are counted as unchecked"),
        (list_names(SkipReason::Primitive), "used only through the shadcn components, so checked and not listed"),
        (list_names(SkipReason::Infrastructure), "not part of a design system"),
        (
            list_unused_libraries(project, application).await,
            "no import statement names it. To read one, add `--from . --from NAME`",
        ),
    ];
    let groups = groups.into_iter().filter(|(names, _)| !names.is_empty());
    groups
        .map(|(names, reason)| {
            format!("{}: {reason}", format_truncated_list(names.iter().map(String::as_str), MAX_NAMES))
        })
        .collect()
}

pub async fn describe_missing_setup(project: &Project, application: &DiscoveredApplication) -> Vec<String> {
    let mut messages = Vec::new();
    for item in collect_setup(project, application).await.into_iter().filter(|item| item.path.is_none()) {
        messages.push(match item.kind {
            SetupKind::Provider => format!(
                "No file renders {} of {}.\n    Wrap the application in it, unless another package does.",
                item.subject, item.library_name
            ),
            SetupKind::UnusedStylesheet | SetupKind::Augmentation => continue,
            SetupKind::Stylesheet => format!(
                "No file imports a stylesheet of {}.\n    Import {} once, unless another package does.",
                item.library_name, item.subject
            ),
        });
    }
    let has_unresolved_alias =
        |package: &&ApplicationPackage| package.shadcn.as_ref().is_some_and(|config| config.ui_directory.is_none());
    messages.extend(application.packages.iter().filter(has_unresolved_alias).map(|package| {
        format!(
            "The ui alias of {} is not a directory of this package.\n    Declare the alias in `paths` of tsconfig.json.",
            project.display_path(&format!("{}/components.json", package.directory))
        )
    }));
    messages
}
