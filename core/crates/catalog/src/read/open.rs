//! Selects and opens the readers for a location.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;
use storybook_io::{Http, Io, boxed};
use storybook_model::error::{ErrorCode, Result};
use storybook_settings::{DataSource, Location, Settings};

use super::Reader;
use super::built::{BuiltStorybookReader, FileCache};
use super::component_list::ComponentListReader;
use super::composed::{ComposedReader, StorybookRef};
use super::rest::RestReader;
use super::snapshot::Snapshot;
use super::source::SourceReader;

const COMPONENT_LIST_FILE: &str = "components.json";

async fn open_refs(http: &Arc<Http>, refs: Vec<StorybookRef>, previous: &[Arc<dyn Reader>]) -> Vec<Arc<dyn Reader>> {
    // The outage of a composed Storybook is a load error, and does not make the whole catalog stale.
    let http = &Arc::new(http.with_disk_cache(None));
    let open_ref = async |storybook_ref| {
        Arc::new(ComposedReader::open(http, storybook_ref, collect_file_cache(previous)).await) as Arc<dyn Reader>
    };
    join_all(refs.into_iter().map(open_ref)).await
}

fn collect_file_cache(readers: &[Arc<dyn Reader>]) -> FileCache {
    readers.iter().flat_map(|reader| reader.get_file_cache()).collect()
}

/// Whether `directory` contains a Storybook configuration.
#[boxed]
pub async fn has_storybook_config(http: &Arc<Http>, directory: &str) -> bool {
    let Ok(listing) = http.io.list_directory(directory).await else { return false };
    SourceReader::has_storybook_config(http, listing.real_path).await
}

/// Returns the entry ids of the Storybook build in `build_directory`.
#[boxed]
pub async fn read_entry_ids(io: &Io, build_directory: &str) -> Result<HashSet<String>> {
    let (path, max_bytes) = (format!("{build_directory}/index.json"), 256 << 20);
    let entries = super::index::parse_index(&io.read_text(&path, max_bytes).await?, None);
    let entries = entries
        .map_err(|error| ErrorCode::InvalidResponse.error(format!("{path} is not a Storybook index: {error}")))?;
    Ok(entries.into_iter().map(|entry| entry.id).collect())
}

/// Opens a snapshot, component list or token file. Returns no readers if `path` does not exist.
async fn open_local_file(http: &Arc<Http>, path: &str, previous: &[Arc<dyn Reader>]) -> Result<Vec<Arc<dyn Reader>>> {
    let (directory, name) = path.rsplit_once(['/', '\\']).unwrap_or((".", path));
    let listing = match http.io.list_directory(&format!("{directory}/")).await {
        Ok(listing) if listing.has_file(name) => listing,
        _ => return Ok(Vec::new()),
    };
    if let Some(readers) = Snapshot::open(http, &Location::Path(path.into())).await? {
        return Ok(readers);
    }
    if !name.to_lowercase().ends_with(COMPONENT_LIST_FILE) {
        let real_path = format!("{}/{name}", listing.real_path);
        return Ok(vec![Arc::new(SourceReader::from_token_file(http, path, real_path, previous).await?)]);
    }
    match ComponentListReader::open(&http.io, path).await? {
        Some(component_list) => Ok(vec![Arc::new(component_list)]),
        None => Err(ErrorCode::ConfigurationError.error(format!(
            "{path} is a shadcn configuration or a Storybook manifest, not a list of components. Use the project directory instead"
        ))),
    }
}

/// Opens a local file or source directory. Returns no readers if `path` is a Storybook build or is not recognized.
async fn open_local(
    http: &Arc<Http>,
    path: &str,
    settings: &Settings,
    previous: &[Arc<dyn Reader>],
) -> Result<Vec<Arc<dyn Reader>>> {
    let Ok(listing) = http.io.list_directory(path).await else { return open_local_file(http, path, previous).await };
    let has_index = listing.has_file("index.json") || listing.has_file("stories.json");
    let is_build = listing.has_file("iframe.html") || (has_index && !listing.has_file("package.json"));
    if is_build {
        return Ok(Vec::new());
    }
    let component_list = if listing.has_file(COMPONENT_LIST_FILE) && settings.published_story_ids.is_none() {
        ComponentListReader::open(&http.io, &format!("{path}/{COMPONENT_LIST_FILE}")).await?
    } else {
        None
    };
    let mut readers: Vec<Arc<dyn Reader>> = Vec::new();
    if let Some(mut source) = SourceReader::from_directory(http, path, listing.real_path, settings, previous).await? {
        let companion_readers = source.open_companion_readers().await?;
        let reads_refs = settings.reads_source_refs && settings.published_story_ids.is_none();
        let refs = if reads_refs { source.take_refs() } else { Vec::new() };
        readers.push(Arc::new(source));
        readers.extend(companion_readers);
        readers.extend(open_refs(http, refs, previous).await);
    }
    if let Some(component_list) = component_list {
        readers.push(Arc::new(component_list));
    }
    Ok(readers)
}

/// Opens any kind of source except a REST API.
#[boxed]
pub async fn open_static_source(
    http: &Arc<Http>,
    settings: &Settings,
    location: &Location,
    previous: &[Arc<dyn Reader>],
) -> Result<Vec<Arc<dyn Reader>>> {
    let skipped_sections = &settings.skipped_sections;
    if let Location::Path(path) = location {
        let readers = open_local(http, path, settings, previous).await?;
        if !readers.is_empty() {
            return Ok(readers);
        }
    }
    if let Location::Url(url) = location
        && url.path().ends_with(".json")
        && !["/index.json", "/stories.json"].iter().any(|index| url.path().ends_with(index))
    {
        let build_error =
            || ErrorCode::InvalidResponse.error(format!("{} is not a snapshot", storybook_io::redact_url(url)));
        return Snapshot::open(http, location).await?.ok_or_else(build_error);
    }
    let build_reader = BuiltStorybookReader::open(http.clone(), location, collect_file_cache(previous)).await?;
    if build_reader.is_dev_server() {
        return Ok(vec![Arc::new(
            SourceReader::from_dev_server(http, &build_reader, skipped_sections, previous).await?,
        )]);
    }
    let composed_readers = open_refs(http, build_reader.load_refs().await, previous).await;
    Ok(std::iter::once(Arc::new(build_reader) as Arc<dyn Reader>).chain(composed_readers).collect())
}

/// Opens `location`. For a URL, `settings.data_source` selects a Storybook build, a REST API or automatic detection.
#[boxed]
pub async fn open_readers(
    http: &Arc<Http>,
    settings: &Settings,
    location: &Location,
    previous: &[Arc<dyn Reader>],
) -> Result<Vec<Arc<dyn Reader>>> {
    let Location::Url(url) = location else { return open_static_source(http, settings, location, previous).await };
    if settings.data_source != DataSource::Rest {
        let error = match open_static_source(http, settings, location, previous).await {
            Ok(readers) => return Ok(readers),
            Err(error) => error,
        };
        // Fall back to REST only if the index is missing or invalid, not after an authorization error or an outage.
        match (settings.data_source, error.code) {
            (DataSource::Auto, ErrorCode::NotFound | ErrorCode::InvalidResponse) if settings.endpoints.has_any() => {}
            (DataSource::Auto, ErrorCode::NotFound) => return Err(ErrorCode::ConfigurationError.error(error.message)),
            _ => return Err(error),
        }
    }
    Ok(vec![Arc::new(RestReader::open(http.clone(), url, settings.endpoints.clone(), !previous.is_empty()).await?)])
}
