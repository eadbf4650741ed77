//! Reads the custom elements that the source files of a package register, and that no entry point exports.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;
use storybook_frameworks::{DefinedElement, extract_defined_elements, may_define_elements};
use storybook_io::boxed;
use storybook_model::LoadError;
use storybook_model::error::Result;
use storybook_project::{Package, Project, ProjectLinker, paths};

use super::FRAMEWORK;
use super::exports::Export;

const ELEMENT_PACKAGES: [&str; 3] = ["lit", "lit-element", "@stencil/core"];
const SAMPLE_DIRECTORIES: [&str; 7] = ["demo", "demos", "examples", "stories", "test", "testing", "tests"];

fn may_have_elements(package: &Package) -> bool {
    package.has_field("customElements")
        || ELEMENT_PACKAGES.iter().any(|name| package.get_dependency_version(name).is_some())
}

async fn list_defining_paths(project: &Project, package: &Package) -> Vec<String> {
    let is_production_script = |path: &String| {
        let mut segments = path.strip_prefix(&package.directory).unwrap_or(path).split('/');
        paths::is_script(path)
            && !path.ends_with(".d.ts")
            && !segments.any(|name| SAMPLE_DIRECTORIES.contains(&name) || name.contains("_test."))
    };
    let scripts = storybook_discovery::list_application_files(project, &package.directory).await.scripts;
    let select_path = async |path: String| may_define_elements(&project.read_text(&path).await.ok()?).then_some(path);
    let mut selected: Vec<String> = join_all(scripts.into_iter().filter(is_production_script).map(select_path))
        .await
        .into_iter()
        .flatten()
        .collect();
    // Of two definitions of a tag the first is kept, and a `.js` file can be the output of a `.ts` file beside it.
    selected.reverse();
    selected
}

/// The specifier of the module at `path`, if `package` publishes it under that path.
async fn find_published_specifier(project: &Project, package: &Package, path: &str) -> Option<String> {
    let subpath = format!(".{}.js", path.strip_prefix(&package.directory)?.rsplit_once('.')?.0);
    // Without `exports`, nothing states where the output of `src` is.
    (package.has_exports() || !subpath.starts_with("./src/")).then_some(())?;
    project.resolve_package_entry(package, &subpath).await.filter(|resolved| resolved == path)?;
    Some(format!("{}{}", package.name.as_ref()?, &subpath[1..]))
}

/// Returns an export for each element of `package` whose class is not among `known_identities`.
#[boxed]
pub async fn read_elements(
    project: &Arc<Project>,
    package: &Package,
    known_identities: HashSet<String>,
) -> Result<(Vec<Export>, Vec<LoadError>)> {
    if !may_have_elements(package) {
        return Ok(Default::default());
    }
    let defining_paths = list_defining_paths(project, package).await;
    let extract_all = move |linker: &ProjectLinker<'_>| {
        let (mut evaluator, mut elements) = (FRAMEWORK.create_evaluator(linker), Vec::new());
        for file in defining_paths.iter().filter_map(|path| linker.open_file(path)) {
            let defined =
                extract_defined_elements(&mut evaluator, file, &|identity| known_identities.contains(identity));
            elements.extend(defined.into_iter().map(|element| (file.path.clone(), element)));
        }
        elements
    };
    let (elements, load_errors) = project.evaluate(extract_all).await?;
    let mut exports = Vec::new();
    for (path, DefinedElement { tag, identity, component }) in elements {
        let specifier = match find_published_specifier(project, package, &path).await {
            None if !package.has_entry() => Some(paths::get_relative_path(&project.root, path.trim_end_matches(".ts"))),
            specifier => specifier,
        };
        exports.push(Export::from_element(package, path, tag, identity, specifier, component));
    }
    Ok((exports, load_errors))
}
