//! Determines what to read: from `--from`, else from `mcp-storybook.json`, else from the working directory's project.

use std::sync::Arc;

use storybook_catalog::read::has_storybook_config;
use storybook_discovery::{find_application_packages, find_named_package, get_package_name};
use storybook_io::{Http, Io};
use storybook_project::{Project, paths};
use storybook_settings::{Location, Settings};

use crate::check::Config;

pub const NO_LOCATION_MESSAGE: &str = "the working directory is not in an application, a component library or a \
    Storybook project. Start in one, pass --from, or set STORYBOOK_BASE_URL";

#[derive(Clone, Copy, PartialEq)]
pub enum WorkingDirectory {
    InProject,
    /// Another directory could supply a location that this one lacks.
    OutsideProject,
    /// The locations do not depend on it, or the host has no file system.
    Unused,
}

/// `directory` relative to the working directory, which is `project.root`.
fn to_location(project: &Project, directory: &str) -> Location {
    let relative_path = paths::get_relative_path(&project.root, directory);
    Location::Path(relative_path.trim_end_matches('/').to_owned())
}

/// The directory of the package that `directory` imports as `name`.
async fn find_package_directory(http: &Arc<Http>, directory: &str, name: &str) -> Option<String> {
    let project = Project::new(http.clone(), directory.to_owned(), None);
    Some(find_named_package(&project, name).await?.directory.clone())
}

/// Whether `source` has the form of a package name, and is not a path that exists in `directory`.
async fn is_package_name(io: &Io, directory: &str, source: &str) -> bool {
    get_package_name(source) == Some(source)
        && io.get_fingerprints(vec![format!("{directory}/{source}")]).await.is_ok_and(|stamps| stamps == [None])
}

async fn has_components(http: &Arc<Http>, directory: &str) -> bool {
    let project = Project::new(http.clone(), directory.to_owned(), None);
    !find_application_packages(&project).await.is_empty() || has_storybook_config(http, directory).await
}

/// The nearest package or repository that has an application or a Storybook, or else the nearest library.
async fn find_project_directory(project: &Project) -> Option<String> {
    let mut library_directory = None;
    let workspace_root = project.find_workspace_root().await;
    for directory in paths::ancestors(&project.root) {
        let Some(listing) = project.list_directory(directory).await else { break };
        let package = project.read_package(directory).await;
        let is_outermost = listing.is_repository_root() || workspace_root == Some(directory);
        let is_candidate = is_outermost || package.is_some() || listing.has_directory(".storybook");
        if is_candidate && has_components(&project.http, directory).await {
            return Some(directory.to_owned());
        }
        let is_react_library = package.is_some_and(|package| package.get_dependency_version("react").is_some());
        library_directory = library_directory.or(is_react_library.then_some(directory));
        if is_outermost || (library_directory.is_some() && workspace_root.is_none()) {
            break;
        }
    }
    library_directory.map(str::to_owned)
}

async fn resolve_config_source(project: &Project, config: &Config, source: &str) -> Result<Location, String> {
    let path = match Location::parse("`from` in mcp-storybook.json", source)? {
        Location::Path(path) => path,
        url => return Ok(url),
    };
    let package_directory = match is_package_name(&project.http.io, &config.directory, &path).await {
        true => find_package_directory(&project.http, &config.directory, &path).await,
        false => None,
    };
    Ok(to_location(project, &package_directory.unwrap_or_else(|| paths::join(&config.directory, &path))))
}

/// Replaces each package name in `--from` with the package's directory.
async fn resolve_explicit_locations(
    http: &Arc<Http>,
    mut locations: Vec<Location>,
) -> (Vec<Location>, WorkingDirectory) {
    let mut working_directory = WorkingDirectory::Unused;
    for location in &mut locations {
        let Location::Path(name) = &*location else { continue };
        if !is_package_name(&http.io, ".", name).await {
            continue;
        }
        let Ok(listing) = http.io.list_directory(".").await else { continue };
        match find_package_directory(http, &listing.real_path, name).await {
            Some(directory) => {
                *location = to_location(&Project::new(http.clone(), listing.real_path, None), &directory);
                if working_directory == WorkingDirectory::Unused {
                    working_directory = WorkingDirectory::InProject;
                }
            }
            None => working_directory = WorkingDirectory::OutsideProject,
        }
    }
    (locations, working_directory)
}

/// Returns the locations to read, which are none outside a project. `settings.network` is left as it is, so a URL from
/// the config receives credentials only if it is under `STORYBOOK_BASE_URL`.
pub async fn resolve_locations(
    io: &Io,
    settings: &Settings,
    config_path: Option<&str>,
) -> Result<(Vec<Location>, WorkingDirectory), String> {
    let http = Arc::new(Http::new(io.clone(), settings.network.clone()));
    let mut locations = settings.locations.clone();
    if settings.has_explicit_locations {
        return Ok(resolve_explicit_locations(&http, locations).await);
    }
    let Ok(listing) = io.list_directory(".").await else { return Ok((locations, WorkingDirectory::Unused)) };
    let project = Project::new(http.clone(), listing.real_path, None);
    let config = match Config::read(&project, config_path).await {
        Ok(config) => config,
        Err(error) if locations.is_empty() => return Err(error.message),
        // STORYBOOK_BASE_URL names a source, and each check reports the invalid config.
        Err(_) => Config::default(),
    };
    if !config.sources.is_empty() {
        let mut configured_locations = Vec::new();
        for source in &config.sources {
            configured_locations.push(resolve_config_source(&project, &config, source).await?);
        }
        if configured_locations.iter().any(|location| matches!(location, Location::Url(_))) {
            locations.clear();
        }
        locations.append(&mut configured_locations);
        return Ok((locations, WorkingDirectory::InProject));
    }
    if !locations.is_empty() {
        return Ok((locations, WorkingDirectory::Unused));
    }
    if let Some(directory) = find_project_directory(&project).await {
        return Ok((vec![to_location(&project, &directory)], WorkingDirectory::InProject));
    }
    locations.extend(has_storybook_config(&http, ".").await.then(|| Location::Path(".".into())));
    Ok((locations, WorkingDirectory::OutsideProject))
}
