//! Loads the tokens of a source tree, and the styles of one component.

use std::sync::Arc;

use futures::future::join_all;
use storybook_discovery::LibraryRole;
use storybook_io::boxed;
use storybook_project::{Package, Project, paths};
use storybook_tokens::{LoadScope, Styles, split_name};

use super::SourceReader;
use super::default_theme::find_default_theme;
use super::private_properties::remove_private_properties;
use super::token_data_files::{allows_plain_values, select_data_files};
use super::token_packages::list_token_package_entries;
use crate::read::token_files::TokenLoader;
use crate::read::vanilla_extract::is_vanilla_extract_file;

/// A package or a file with one of these words in its name may define tokens.
pub(super) const TOKEN_WORDS: [&str; 9] =
    ["token", "tokens", "theme", "themes", "preset", "panda", "tailwind", "css", "dictionaries"];
const PLAIN_TOKEN_FILE_STEMS: [&str; 5] = ["tokens", "theme", "themes", "colors", "palette"];
const EXCLUDED_WORDS: [&str; 12] =
    ["test", "tests", "spec", "stories", "fixtures", "mocks", "d", "sandbox", "examples", "schema", "figma", "scripts"];

pub(super) fn has_word(path: &str, words: &[&str]) -> bool {
    split_name(path).iter().any(|word| words.contains(&word.as_str()))
}

/// `figma` marks Code Connect files and plugins, but also exported tokens.
fn is_excluded(path: &str) -> bool {
    let is_export = storybook_syntax::is_data_file(path) && !path.contains("/dist/");
    split_name(path).iter().any(|word| EXCLUDED_WORDS.contains(&word.as_str()) && !(is_export && word == "figma"))
}

/// Returns the resolved paths of the stylesheets that `script` imports.
async fn resolve_imported_stylesheets(project: &Project, script: &str) -> Vec<String> {
    let Ok(file) = project.parse_source(script).await else { return Vec::new() };
    let requests = file.module.requested_specifiers.iter().filter(|request| {
        !request.contains('?') && (paths::is_stylesheet(request) || has_word(request, &["css", "styles"]))
    });
    join_all(requests.map(|request| project.resolve_stylesheet(paths::parent(script), request)))
        .await
        .into_iter()
        .flatten()
        .collect()
}

/// Lists the files that may define tokens, as (path starting at the package directory's name, absolute path).
async fn list_candidate_files(source: &SourceReader) -> Vec<(String, String)> {
    let project = &source.project;
    let is_for_tokens =
        |name: &str| has_word(name, &TOKEN_WORDS) && !has_word(name, &["eslint", "stylelint", "postcss", "plugin"]);
    let workspace = if source.previews.is_empty() { &[] } else { project.get_workspace_packages().await };
    let token_packages = workspace.iter().filter(|package| {
        package.name.as_deref().is_some_and(is_for_tokens)
            && !has_word(&project.display_path(&package.directory), &EXCLUDED_WORDS)
    });
    let application_directories = source.application.iter().flat_map(|application| {
        let libraries = application.libraries.iter().filter(|library| library.role != LibraryRole::Icons);
        let library_directories = libraries.map(|library| &library.package.directory);
        library_directories.chain(application.packages.iter().map(|package| &package.directory))
    });
    let package_directories = source.packages.iter().chain(token_packages).map(|package| &package.directory);
    let package_directories = application_directories.chain(package_directories);
    let directories: indexmap::IndexSet<&String> =
        package_directories.chain(source.packages.is_empty().then_some(&project.root)).collect();
    let directories = directories.into_iter().filter(|directory| !source.has_known_theme(directory));
    let file_lists = join_all(directories.map(async |directory| {
        // An installed package contains only build output, so no directory is excluded.
        let files = if directory.contains("/node_modules/") {
            project.list_files_recursively(directory, |_, _| true).await
        } else {
            project.list_source_files(directory).await
        };
        let to_relative_path = |path: &String| path[paths::parent(directory).len()..].to_owned();
        let nested: Vec<String> = files
            .iter()
            .filter(|path| path.ends_with("/package.json") && paths::parent(path) != directory)
            .map(|path| paths::parent(path).to_owned())
            .collect();
        let is_in_package = |path: &String| {
            directory.contains("/node_modules/") || !nested.iter().any(|other| paths::is_within(path, other))
        };
        files
            .into_iter()
            .filter(is_in_package)
            .map(|path| (to_relative_path(&path), path))
            .filter(|(_, path)| !is_excluded(&path[directory.len()..]))
            .collect::<Vec<_>>()
    }));
    file_lists.await.into_iter().flatten().collect()
}

/// Lists the stylesheets that an application must import: those that the previews import from outside their own
/// directories. If there are none and the packages export exactly one stylesheet, returns that one.
#[boxed]
pub async fn list_required_stylesheets(source: &SourceReader) -> Vec<String> {
    let (project, mut specifiers) = (&source.project, Vec::new());
    for preview in &source.previews {
        let sheets = resolve_imported_stylesheets(project, preview).await.into_iter();
        for path in sheets.filter(|path| !paths::is_within(path, paths::parent(preview))) {
            let exported = source.packages.iter().find_map(|package| {
                Some(format!(
                    "{}{}",
                    package.name.as_ref()?,
                    find_export_subpath(package, &path)?.trim_start_matches('.')
                ))
            });
            let installed = path.rsplit_once("/node_modules/").map(|(_, relative_path)| relative_path.to_owned());
            specifiers.push(exported.or(installed).unwrap_or_else(|| project.display_path(&path)));
        }
    }
    let exported: Vec<String> = source.packages.iter().flat_map(|package| list_exported_stylesheets(package)).collect();
    if specifiers.is_empty() && exported.len() == 1 { exported } else { specifiers }
}

fn list_exported_stylesheets(package: &Package) -> Vec<String> {
    let subpaths =
        package.list_subpaths().into_iter().filter(|subpath| paths::is_stylesheet(subpath) && !subpath.contains('*'));
    subpaths
        .filter_map(|subpath| Some(format!("{}{}", package.name.as_ref()?, subpath.trim_start_matches('.'))))
        .collect()
}

fn find_export_subpath<'a>(package: &'a Package, path: &str) -> Option<&'a str> {
    let matches_path = |target: &String| paths::join(&package.directory, target) == path;
    package.list_subpaths().into_iter().find(|subpath| package.get_targets(subpath).iter().any(matches_path))
}

/// Whether a package exports `path`, or `path` is a Tailwind or Panda configuration, which generates published CSS.
fn is_public(source: &SourceReader, path: &str) -> bool {
    ["tailwind.config.", "panda.config."].iter().any(|start| paths::file_name(path).starts_with(start))
        || source.packages.iter().any(|package| find_export_subpath(package, path).is_some())
}

#[boxed]
pub async fn load_styles(source: &SourceReader) -> Styles {
    let (project, mut loader) = (&source.project, TokenLoader::new(&source.project));
    if let Some(path) = &source.token_file {
        loader.load_file(path).await;
        return loader.styles;
    }
    source.load_library_styles(&mut loader).await;
    let preview_stylesheets =
        join_all(source.previews.iter().map(|preview| resolve_imported_stylesheets(project, preview))).await.concat();
    loader.load_stylesheets(preview_stylesheets.clone(), LoadScope::Global).await;

    let mut files = list_candidate_files(source).await;
    if source.published_story_ids.is_some() {
        files.retain(|(_, path)| is_public(source, path));
    }
    let select_paths = |predicate: &dyn Fn(&str) -> bool| {
        files
            .iter()
            .filter(|(relative_path, _)| predicate(relative_path))
            .map(|(_, path)| path.clone())
            .collect::<Vec<_>>()
    };
    let sheets = select_paths(&|relative_path| {
        paths::is_stylesheet(relative_path)
            && !relative_path.contains(".min.")
            && !relative_path.contains("/public/")
            && (!relative_path.contains(".module.") || relative_path.ends_with(".css"))
    });
    let data_files = select_data_files(project, &files).await;
    let scripts = select_paths(&|relative_path| {
        paths::is_script(relative_path)
            && !relative_path.ends_with('x')
            && has_word(&relative_path.replace(".css.", "."), &TOKEN_WORDS)
    });
    let plain_scripts = select_paths(&|relative_path| {
        paths::is_script(relative_path)
            && PLAIN_TOKEN_FILE_STEMS.contains(
                &paths::file_name(relative_path.trim_end_matches("/index.ts").trim_end_matches("/index.js"))
                    .split('.')
                    .next()
                    .unwrap_or_default(),
            )
    });
    let token_paths = [&sheets[..], &data_files[..]].concat();
    loader.load_vanilla_extract_themes(&select_paths(&is_vanilla_extract_file)).await;
    loader.load_stylesheets(sheets, LoadScope::Story).await;
    loader.load_data_files(&data_files, allows_plain_values).await;
    if source.published_story_ids.is_none() {
        loader.load_scripts(&list_token_package_entries(source, &token_paths).await, true).await;
    }
    loader.load_scripts(&select_token_scripts(project, scripts).await, false).await;
    let own_sheets = files.iter().filter(|(_, path)| paths::is_stylesheet(path) && !preview_stylesheets.contains(path));
    remove_private_properties(project, &own_sheets.collect::<Vec<_>>(), &mut loader.styles).await;
    if loader.styles.is_empty() {
        let is_in_token_directory =
            |path: &str| path.contains("/tokens/") && paths::is_script(path) && !path.ends_with('x');
        loader.load_scripts(&select_paths(&is_in_token_directory), false).await;
    }
    if loader.styles.is_empty() {
        loader.load_scripts(&plain_scripts, true).await;
    }
    if let Some(application) = &source.application
        && let Some(name) = find_default_theme(project, application).await
    {
        loader.styles.set_default_theme(&name);
    }
    loader.styles
}

/// Selects the Tailwind, Panda and Style Dictionary configurations, which import the other token scripts. If there
/// are none, selects the token scripts.
async fn select_token_scripts(project: &Project, scripts: Vec<String>) -> Vec<String> {
    let texts = join_all(scripts.iter().map(|path| project.read_text(path))).await;
    let select_paths = |predicate: &dyn Fn(&str, &str) -> bool| {
        let matches = scripts
            .iter()
            .zip(&texts)
            .filter(|(path, text)| text.as_ref().is_ok_and(|text| predicate(paths::file_name(path), text)));
        matches.map(|(path, _)| path.clone()).collect::<Vec<_>>()
    };
    let is_panda = |text: &str| {
        ["defineTokens", "defineSemanticTokens", "definePreset", "@pandacss/dev"]
            .iter()
            .any(|marker| text.contains(marker))
    };
    let configs = select_paths(&|name, text| {
        name.starts_with("tailwind.config") || name.starts_with("tokens.config") || is_panda(text)
    });
    if configs.is_empty() {
        select_paths(&|name, text| name.contains("tokens") && text.contains("value:"))
    } else {
        configs
    }
}

/// Reads the file that declares the component `identity`, and the stylesheets that the file imports.
#[boxed]
pub async fn read_component_styles(project: &Project, identity: &str) -> Vec<Arc<String>> {
    let Some((script, _)) = identity.rsplit_once('#') else { return Vec::new() };
    let files = [vec![script.to_owned()], resolve_imported_stylesheets(project, script).await].concat();
    join_all(files.iter().map(|path| project.read_text(path))).await.into_iter().flatten().collect()
}
