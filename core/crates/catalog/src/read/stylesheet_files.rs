//! Reads a project's stylesheets and the files that they import.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::future::join_all;
use storybook_io::boxed;
use storybook_model::LoadErrorKind;
use storybook_project::{Project, paths};
use storybook_syntax::{LineIndex, contains_substring, css};
use storybook_tokens::{LoadScope, StylesheetFile, list_import_specifiers};

use super::token_files::TokenLoader;

const MAX_IMPORTED_SHEETS: usize = 2000;

pub(super) async fn resolve_import(project: &Project, importer: &str, specifier: &str) -> Option<String> {
    let directory = paths::parent(importer);
    let fallback = match paths::extension(importer) {
        "less" if let Some(path) = project.resolve_stylesheet(directory, &format!("{specifier}.less")).await => {
            return Some(path);
        }
        "scss" => Some(format!("{specifier}/index")),
        _ => None,
    };
    let specifier = specifier.strip_prefix("pkg:").unwrap_or(specifier);
    match project.resolve_stylesheet(directory, specifier).await {
        None => project.resolve_stylesheet(directory, &fallback?).await,
        resolved => resolved,
    }
}

/// The version of Sass that a package above `directory` depends on, or else the installed one.
async fn find_sass_major_version(project: &Project, directory: &str) -> Option<u32> {
    const PACKAGE_NAMES: [&str; 2] = ["sass", "sass-embedded"];
    let parse_major = |version: &str| version.trim_start_matches(['^', '~']).split('.').next()?.parse().ok();
    for ancestor in paths::ancestors(directory) {
        let Some(package) = project.read_package(ancestor).await else { continue };
        let declared = PACKAGE_NAMES.iter().find_map(|name| parse_major(package.get_dependency_version(name)?));
        if let Some(version) = declared.or(package.get_dependency_version("node-sass").map(|_| 1)) {
            return Some(version);
        }
    }
    let (package, _) = project.find_package(directory, PACKAGE_NAMES[0]).await?;
    parse_major(package.version.as_ref()?)
}

/// Reads the stylesheet at `path`. Also returns the relative imports that do not exist.
async fn read_stylesheet(project: &Project, path: &str) -> Result<(StylesheetFile, Vec<String>), String> {
    let text = project.read_text(path).await.map_err(|error| error.message)?;
    let specifiers = list_import_specifiers(path, &text);
    let resolved_paths = join_all(specifiers.iter().map(|specifier| resolve_import(project, path, specifier))).await;
    let (mut import_paths, mut missing_specifiers) = (HashMap::new(), Vec::new());
    for (specifier, resolved_path) in specifiers.into_iter().zip(resolved_paths) {
        match resolved_path {
            Some(resolved_path) => _ = import_paths.insert(specifier, resolved_path),
            None if specifier.starts_with('.') && paths::is_stylesheet(&specifier) => {
                missing_specifiers.push(specifier)
            }
            None => {}
        }
    }
    Ok((
        StylesheetFile { label: project.display_path(path), text, is_authored: true, import_paths },
        missing_specifiers,
    ))
}

/// The line of the first syntax error in plain CSS, after which the parser may skip declarations.
async fn find_error_line(project: &Project, path: &str, text: Arc<String>) -> Option<usize> {
    (paths::extension(path) == "css" && contains_substring(&text, "--")).then_some(())?;
    let find_line = move || css::find_syntax_error(&text).map(|offset| LineIndex::new(&text).get_line_at(offset));
    project.http.io.run_job(find_line).await.ok()?
}

impl TokenLoader<'_> {
    /// Adds `files` and their imports to the graph, one level of imports at a time.
    async fn read_stylesheets(&mut self, files: &[String]) {
        let (project, limit) = (self.project, files.len() + MAX_IMPORTED_SHEETS);
        let (mut pending_paths, mut requested_paths) = (files.to_vec(), HashSet::new());
        while !pending_paths.is_empty() {
            let mut level = std::mem::take(&mut pending_paths);
            level.retain(|path| {
                !self.stylesheets.files.contains_key(path)
                    && requested_paths.len() < limit
                    && requested_paths.insert(path.clone())
            });
            for (path, result) in
                level.iter().zip(join_all(level.iter().map(|path| read_stylesheet(project, path))).await)
            {
                let Ok((file, missing_specifiers)) = result.map_err(|cause| self.add_load_error(path, cause)) else {
                    continue;
                };
                for specifier in missing_specifiers {
                    let cause = format!("{} imports it, and it does not exist", file.label);
                    let error = self.build_load_error(&paths::join(paths::parent(path), &specifier), cause);
                    // A package can ship a Sass file without its imports, which no user of the package can correct.
                    let is_shipped_source = path.contains("/node_modules/") && paths::extension(path) != "css";
                    let kind = if is_shipped_source { LoadErrorKind::Uncomputed } else { LoadErrorKind::Unreadable };
                    self.styles.load_errors.push(error.with_kind(kind));
                }
                pending_paths.extend(file.import_paths.values().cloned());
                self.stylesheets.files.insert(path.clone(), file);
            }
            pending_paths.sort();
        }
    }

    /// Loads each of `files` once, with its imports and the Tailwind configurations that it names.
    #[boxed]
    pub async fn load_stylesheets(&mut self, files: Vec<String>, load_scope: LoadScope) {
        let (project, known_count) = (self.project, self.stylesheets.files.len());
        self.read_stylesheets(&files).await;
        let new_files = self.stylesheets.files.iter().skip(known_count);
        let texts: Vec<(String, Arc<String>)> =
            new_files.map(|(path, file)| (path.clone(), file.text.clone())).collect();
        if let Some(path) =
            files.iter().chain(self.stylesheets.files.keys()).find(|path| paths::extension(path) == "scss")
        {
            self.stylesheets.sass_major_version = find_sass_major_version(self.project, paths::parent(path)).await;
        }
        // The syntax is checked on other threads while this one compiles.
        let syntax_checks = join_all(texts.iter().map(|(path, text)| find_error_line(project, path, text.clone())));
        let (error_lines, sources) =
            futures::join!(syntax_checks, async { self.stylesheets.compile_stylesheets(&files) });
        for ((path, _), line) in texts.iter().zip(error_lines) {
            if let Some(line) = line {
                self.add_load_error(path, format!("syntax error at line {line}"));
            }
        }
        for source in sources {
            let config_paths = source.tailwind_config_paths.clone();
            self.styles.add(source, load_scope);
            for path in config_paths {
                self.load_tailwind_config(&path).await;
            }
        }
    }
}
