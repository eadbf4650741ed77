//! Keeps the other exports of a Vue, Svelte, Angular or custom element package from being listed as React components.

use std::sync::Arc;

use storybook_frameworks::{DeclaredFramework, Manifest, TemplateFramework};
use storybook_io::boxed;
use storybook_model::LoadError;
use storybook_project::{Package, Project, paths};

use super::exports::Export;

/// Clears `is_component` on the exports of each such package that are not components of its framework. Returns one load
/// error for each package that is left without components.
#[boxed]
pub async fn exclude_non_component_exports(
    project: &Project,
    packages: &[Arc<Package>],
    exports: &mut [Export],
) -> Vec<LoadError> {
    let mut load_errors = Vec::new();
    for package in packages {
        let manifest: Manifest =
            project.read_json(&format!("{}/package.json", package.directory)).await.unwrap_or_default();
        let mut package_exports: Vec<&mut Export> =
            exports.iter_mut().filter(|export| paths::is_within(&export.entry_path, &package.directory)).collect();
        let Some(framework) = find_template_framework(&manifest, &package_exports) else { continue };
        package_exports.iter_mut().for_each(|export| export.is_component &= export.component_framework.is_some());
        if package_exports.iter().any(|export| export.is_component) {
            continue;
        }
        load_errors.push(LoadError::new(
            format!("the components of {}", package.name.as_deref().unwrap_or("the package")),
            format!("no entry point exports a readable {framework} component. Pass a built Storybook to --from"),
        ));
    }
    load_errors
}

/// `None` if nothing identifies another framework, or if the package also exports React components.
fn find_template_framework(manifest: &Manifest, exports: &[&mut Export]) -> Option<TemplateFramework> {
    let manifest_framework = manifest.find_template_framework();
    let framework = manifest_framework.or_else(|| {
        exports.iter().find_map(|export| match export.framework? {
            DeclaredFramework::Template(framework) => Some(framework),
            DeclaredFramework::React => None,
        })
    })?;
    let depends_on_react = manifest.depends_on_react();
    let has_react_component =
        exports.iter().filter(|export| export.is_component && export.component_framework.is_none()).any(|export| {
            // Vue and Stencil use JSX too, so the extension counts only if the manifest names no framework.
            let is_react_jsx =
                manifest_framework.is_none() && matches!(paths::extension(export.get_declaring_path()), "tsx" | "jsx");
            depends_on_react || is_react_jsx || export.framework == Some(DeclaredFramework::React)
        });
    (!has_react_component).then_some(framework)
}
