//! Selects the team's own component modules, and the specifier of each.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Deserialize;
use storybook_io::boxed;
use storybook_model::SortExt;
use storybook_project::{Package, Project, paths};

use super::{ApplicationPackage, ScannedFile, ShadcnConfig, SharedModule, SharingReason};

/// The most used modules are kept, because each one is parsed.
const MAX_SHARED_MODULES: usize = 500;
const SHARED_DIRECTORIES: [&str; 7] = ["common", "components", "design-system", "ds", "shared", "ui", "ui-kit"];
/// The directories that can contain a shared directory.
const SOURCE_DIRECTORIES: [&str; 9] =
    ["app", "client", "core", "frontend", "javascript", "js", "lib", "resources", "src"];
/// A module outside the shared directories is shared if files in this many directories render it.
const MIN_IMPORTING_DIRECTORIES: usize = 2;

/// `components.json` is also the name of a component list, which has no `aliases`.
#[derive(Deserialize)]
struct ShadcnFile {
    aliases: ShadcnAliases,
    #[serde(default)]
    tailwind: ShadcnTailwind,
}

#[derive(Deserialize)]
struct ShadcnAliases {
    components: Option<String>,
    ui: Option<String>,
}

#[derive(Default, Deserialize)]
struct ShadcnTailwind {
    css: Option<String>,
}

/// How the application renders the components of one module.
#[derive(Default)]
struct ModuleUsage<'a> {
    importing_directories: FxHashSet<&'a str>,
    file_count: usize,
    /// The number of files that use each non-relative specifier.
    specifier_counts: BTreeMap<&'a str, usize>,
}

/// Resolves an alias of a directory, such as `@/components/ui`.
async fn resolve_directory_alias(project: &Project, root: &str, alias: &str) -> Option<String> {
    let mut candidates = project.get_aliases(root).await.get_candidate_paths(alias);
    let relative_path = alias.trim_start_matches(['@', '~', '#', '/']);
    candidates.extend([format!("{root}/src/{relative_path}"), paths::join(root, relative_path)]);
    for candidate in candidates {
        if let Some(listing) = project.list_directory(&candidate).await {
            return Some(listing.real_path.clone());
        }
    }
    None
}

async fn read_shadcn_config(project: &Project, root: &str) -> Option<ShadcnConfig> {
    let path = project.find_file(&format!("{root}/components.json")).await?;
    let ShadcnFile { aliases, tailwind } = project.read_json(&path).await.ok()?;
    let ui_alias = aliases.ui.or(aliases.components.map(|alias| format!("{alias}/ui")))?;
    Some(ShadcnConfig {
        ui_directory: resolve_directory_alias(project, root, &ui_alias).await,
        stylesheet: project.find_first_file(tailwind.css.map(|path| paths::join(root, &path))).await,
    })
}

fn is_in_shared_directory(relative_path: &str) -> bool {
    let mut directories = paths::parent(relative_path).split('/').skip(1).map(str::to_ascii_lowercase);
    directories
        .find(|name| !SOURCE_DIRECTORIES.contains(&&**name))
        .is_some_and(|name| SHARED_DIRECTORIES.contains(&&*name))
}

/// Whether `file` can export a component that nothing renders yet.
fn may_export_components(file: &ScannedFile) -> bool {
    let imports_react = || file.imports.iter().any(|import| import.specifier == "react");
    match paths::extension(&file.path) {
        "tsx" | "jsx" | "vue" | "svelte" => true,
        "js" if file.has_elements() || imports_react() => true,
        "ts" if super::angular::declares_directives(&file.imports) => true,
        _ => paths::file_name(&file.path).starts_with("index."),
    }
}

fn collect_module_usages(files: &[ScannedFile]) -> BTreeMap<&str, ModuleUsage<'_>> {
    let mut usages = BTreeMap::<&str, ModuleUsage<'_>>::new();
    for file in files {
        if may_export_components(file) {
            usages.entry(&file.path).or_default();
        }
        for import in &file.imports {
            let Some(local_path) = &import.local_path else { continue };
            let usage = usages.entry(local_path).or_default();
            usage.importing_directories.insert(paths::parent(&file.path));
            usage.file_count += 1;
            if !import.specifier.starts_with('.') {
                *usage.specifier_counts.entry(&import.specifier).or_default() += 1;
            }
        }
    }
    usages
}

/// The specifier of a module that no file imports by an alias. `prefixes` are the alias styles that the application uses.
async fn derive_specifier(project: &Project, root: &str, path: &str, prefixes: &[(&str, &str)]) -> String {
    let module_path = get_module_path(path);
    let in_known_style =
        prefixes.iter().find_map(|(directory, alias)| Some(format!("{alias}{}", module_path.strip_prefix(directory)?)));
    if let Some(specifier) = in_known_style
        && project.resolve_import(root, &specifier).await.as_deref() == Some(path)
    {
        return specifier;
    }
    project.find_specifier(path).await.unwrap_or_else(|| paths::get_relative_path(&project.root, module_path))
}

/// `path` without its extension and `/index`.
fn get_module_path(path: &str) -> &str {
    // The specifier of a single-file component includes its extension.
    if paths::is_component_file(path) {
        return path;
    }
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    stem.strip_suffix("/index").unwrap_or(stem)
}

/// For `/app/src/ui/chip.tsx` imported as `@/ui/chip`, returns the parts that differ: `/app/src` and `@`.
fn split_alias<'a>(path: &'a str, specifier: &'a str) -> (&'a str, &'a str) {
    let module_path = get_module_path(path);
    let common_segments = module_path.rsplit('/').zip(specifier.rsplit('/')).take_while(|(left, right)| left == right);
    let common_length: usize = common_segments.map(|(segment, _)| segment.len() + 1).sum();
    let common_length = common_length.min(specifier.len()).min(module_path.len());
    (&module_path[..module_path.len() - common_length], &specifier[..specifier.len() - common_length])
}

#[boxed]
pub async fn read_application_package(
    project: &Project,
    package: &Package,
    files: &[ScannedFile],
) -> ApplicationPackage {
    let root = package.directory.as_str();
    let shadcn = read_shadcn_config(project, root).await;
    let ui_directory = shadcn.as_ref().and_then(|config| config.ui_directory.as_deref());
    let find_reason = |path: &str, usage: &ModuleUsage<'_>| {
        let relative_path = path.strip_prefix(root).filter(|rest| rest.starts_with('/'));
        if ui_directory.is_some_and(|directory| paths::is_within(path, directory)) {
            Some(SharingReason::Shadcn)
        } else if relative_path.is_some_and(is_in_shared_directory) {
            Some(SharingReason::SharedDirectory)
        } else {
            let is_reused = relative_path.is_none() || usage.importing_directories.len() >= MIN_IMPORTING_DIRECTORIES;
            is_reused.then_some(SharingReason::Reused)
        }
    };
    let usages = collect_module_usages(files);
    let mut selected: Vec<_> =
        usages.iter().filter_map(|(path, usage)| Some((*path, usage, find_reason(path, usage)?))).collect();
    // Among unused modules a barrel comes first, because it is the public path of the modules beside it.
    selected.stable_sort_by_key(|(path, usage, reason)| {
        let aliased_count: usize = usage.specifier_counts.values().sum();
        let is_barrel = paths::file_name(path).starts_with("index.");
        (*reason != SharingReason::Shadcn, Reverse(aliased_count), !is_barrel, Reverse(usage.file_count))
    });
    let omitted_module_count = selected.len().saturating_sub(MAX_SHARED_MODULES);
    let (mut shared_modules, mut alias_styles) = (Vec::new(), Vec::new());
    for (path, usage, reason) in selected.into_iter().take(MAX_SHARED_MODULES) {
        let specifier = match usage.specifier_counts.iter().max_by_key(|(_, count)| **count) {
            Some((specifier, _)) => {
                let style = split_alias(path, specifier);
                alias_styles.extend(Some(style).filter(|style| !alias_styles.contains(style)));
                (*specifier).to_owned()
            }
            None => derive_specifier(project, root, path, &alias_styles).await,
        };
        shared_modules.push(SharedModule { path: path.to_owned(), specifier, reason });
    }
    ApplicationPackage {
        directory: root.to_owned(),
        shadcn,
        shared_modules,
        auto_imports: super::auto_imports::read_auto_imports(project, package).await,
        omitted_module_count,
        other_versions: Vec::new(),
    }
}
