//! Finds and reads Figma Code Connect files.

mod connect_calls;
mod templates;

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use indexmap::IndexSet;
use serde::Deserialize;
use storybook_io::boxed;
use storybook_model::{CodeConnectLink, LoadError};
use storybook_project::{Project, paths};
use storybook_syntax::{Glob, GlobOptions};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConfigFile {
    code_connect: Config,
}

/// The `codeConnect` field of `figma.config.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    include: Vec<String>,
    exclude: Vec<String>,
    document_url_substitutions: HashMap<String, String>,
}

/// Returns those of `files` that one of `patterns` matches, relative to `directory`.
fn filter_files<'a>(files: &'a [String], directory: &str, patterns: &[String]) -> IndexSet<&'a String> {
    let parse_glob = |pattern: &String| Glob::parse(pattern.trim_start_matches("./"), GlobOptions::PICOMATCH);
    let globs: Vec<Glob> = patterns.iter().filter_map(parse_glob).collect();
    let is_match = |path: &&String| {
        let relative_path = path.strip_prefix(directory).and_then(|rest| rest.strip_prefix('/'));
        relative_path.is_some_and(|relative_path| globs.iter().any(|glob| glob.is_match(relative_path)))
    };
    files.iter().filter(is_match).collect()
}

fn has_conventional_name(path: &str) -> bool {
    paths::file_name(path).contains(".figma.") && (paths::is_script(path) || path.ends_with(".json"))
}

async fn read_file(project: &Arc<Project>, path: &str) -> Result<Vec<CodeConnectLink>, LoadError> {
    let to_load_error =
        |error: storybook_model::error::Error| LoadError::new(project.display_path(path), error.message);
    if !paths::is_script(path) {
        return Ok(templates::parse_batch_file(&project.read_json(path).await.map_err(to_load_error)?));
    }
    if !has_conventional_name(path) && !project.read_text(path).await.map_err(to_load_error)?.contains("figma.connect")
    {
        return Ok(Vec::new());
    }
    let file = project.parse_source(path).await?;
    if let Some(link) = templates::parse_template(&file) {
        return Ok(vec![link]);
    }
    let evaluation = project.evaluate(move |linker| connect_calls::read_connect_calls(linker, &file));
    Ok(evaluation.await.map_err(to_load_error)?.0)
}

#[boxed]
pub async fn read_connections(project: &Arc<Project>, files: &[String]) -> Vec<CodeConnectLink> {
    let to_failed_link = |error: LoadError| CodeConnectLink { load_error: Some(error), ..CodeConnectLink::default() };
    let (mut links, mut substitutions) = (Vec::new(), HashMap::new());
    let mut selected_files: IndexSet<&String> = files.iter().filter(|path| has_conventional_name(path)).collect();
    for path in files.iter().filter(|path| path.ends_with("/figma.config.json")) {
        match project.read_json(path).await {
            Ok(ConfigFile { code_connect: config }) => {
                let [included, excluded] = [&config.include, &config.exclude]
                    .map(|patterns| filter_files(files, paths::parent(path), patterns));
                selected_files.extend(included.into_iter().filter(|path| paths::is_script(path)));
                selected_files.retain(|path| !excluded.contains(path));
                substitutions.extend(config.document_url_substitutions);
            }
            Err(error) => links.push(to_failed_link(LoadError::new(project.display_path(path), error.message))),
        }
    }
    for result in join_all(selected_files.into_iter().map(|path| read_file(project, path))).await {
        links.extend(result.unwrap_or_else(|error| vec![to_failed_link(error)]));
    }
    for link in &mut links {
        let matching = substitutions.iter().filter(|(placeholder, _)| link.url.contains(*placeholder));
        if let Some((placeholder, replacement)) = matching.max_by_key(|(placeholder, _)| placeholder.len()) {
            link.url = link.url.replacen(placeholder, replacement, 1);
        }
    }
    links
}
