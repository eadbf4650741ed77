//! Finds an application, and the libraries and modules that it builds its UI from. It scans import statements and tags,
//! and parses no script.

mod angular;
mod application;
mod auto_imports;
mod files;
mod known_packages;
mod libraries;
mod packages;
mod scan;
mod setup;
mod shared_modules;
#[cfg(test)]
mod tests;
mod usage;

use storybook_io::boxed;
use storybook_model::SortExt;
use storybook_project::Project;

pub use self::application::{
    ApplicationPackage, DiscoveredApplication, Library, LibraryRole, ScannedBinding, ScannedFile, ScannedImport,
    ShadcnConfig, SharedModule, SharingReason, SkipReason, SkippedPackage,
};
pub use self::auto_imports::{AutoImport, NUXT_COMPONENTS_SPECIFIER};
pub use self::files::list_application_files;
pub use self::known_packages::{Requirements, find_requirements, is_icon_module};
pub use self::libraries::list_unused_libraries;
pub use self::packages::{find_application_packages, find_named_package, get_package_name};
pub use self::scan::scan_imports;
pub use self::setup::{SetupItem, SetupKind, collect_setup};
pub use self::usage::{ComponentSource, Usage};

/// Returns `None` if `project.root` contains no application.
#[boxed]
pub async fn discover_application(project: &Project) -> Option<DiscoveredApplication> {
    let mut application = DiscoveredApplication { root: project.root.clone(), ..DiscoveredApplication::default() };
    let mut package_imports = libraries::PackageImports::default();
    let packages = find_application_packages(project).await;
    for package in &packages {
        let listed = files::list_application_files(project, &package.directory).await;
        let mut scanned_files = files::scan_files(project, listed.scripts).await;
        // The root of a monorepo can depend on React and have no UI of its own.
        if packages.len() > 1
            && package.directory == project.root
            && !scanned_files.iter().any(ScannedFile::has_elements)
        {
            continue;
        }
        files::resolve_local_imports(project, package, &mut scanned_files).await;
        let application_package = shared_modules::read_application_package(project, package, &scanned_files).await;
        package_imports.add_files(package, &application_package, &scanned_files);
        application.packages.push(application_package);
        application.source_files.append(&mut scanned_files);
        application.stylesheets.extend(listed.stylesheets);
    }
    application.source_files.stable_sort_by(|left, right| left.path.cmp(&right.path));
    application.stylesheets.sort();
    (application.libraries, application.skipped_packages) =
        package_imports.classify_packages(project, &mut application.packages).await;
    (!application.packages.is_empty()).then_some(application)
}
