//! Reader for a Storybook composed through `refs`. Its titles and ids are prefixed, as in the Storybook sidebar.

use std::collections::HashSet;
use std::future::ready;
use std::pin::pin;
use std::sync::Arc;

use futures::future::{BoxFuture, Either, select};
use serde::Deserialize;
use storybook_io::{Http, boxed, redact_url};
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Entry, LoadError, Page, SourceInfo, StoryGroup};
use storybook_settings::Location;
use storybook_tokens::Styles;

use super::built::{BuiltStorybookReader, FileCache};
use super::{Dependencies, Reader};

/// Every tool call waits for the index, so a slow third-party host gets a short timeout.
const OPEN_TIMEOUT_MS: u64 = 4000;
pub const MAX_REFS: usize = 32;

/// One entry of the manager's `REFS` object.
#[derive(Deserialize)]
pub struct StorybookRef {
    pub id: String,
    pub title: Option<String>,
    pub url: String,
    #[serde(skip)]
    pub location: Option<Location>,
}

pub struct ComposedReader {
    id: String,
    title: String,
    display_location: String,
    reader: Result<BuiltStorybookReader>,
    entries: Vec<Entry>,
}

impl ComposedReader {
    #[boxed]
    pub async fn open(http: &Arc<Http>, storybook_ref: StorybookRef, file_cache: FileCache) -> Self {
        let display_location = match &storybook_ref.location {
            Some(Location::Url(url)) => redact_url(url),
            Some(Location::Path(path)) => path.clone(),
            None => storybook_ref.id.clone(),
        };
        let reader =
            match &storybook_ref.location {
                None => Err(ErrorCode::ConfigurationError.error("the ref URL is invalid or unsupported")),
                Some(location) => {
                    match select(
                        pin!(BuiltStorybookReader::open(http.clone(), location, file_cache)),
                        pin!(http.io.sleep(OPEN_TIMEOUT_MS)),
                    )
                    .await
                    {
                        Either::Left((reader, _)) => reader,
                        Either::Right(_) => Err(ErrorCode::Timeout
                            .error(format!("{display_location} timed out after {OPEN_TIMEOUT_MS} ms"))),
                    }
                }
            };
        let (title, id) = (storybook_ref.title.unwrap_or_else(|| storybook_ref.id.clone()), storybook_ref.id);
        let add_prefix = |entry: &Entry| entry.with_ref_prefix(&id, &title);
        let entries = reader.iter().flat_map(BuiltStorybookReader::entries).map(add_prefix).collect();
        Self { id, title, display_location, reader, entries }
    }

    fn get_reader(&self) -> Result<&BuiltStorybookReader> {
        self.reader.as_ref().map_err(Clone::clone)
    }

    fn strip_entry_prefix(&self, entry: &Entry) -> Entry {
        let strip_prefix = |text: &str, prefix: &str| text.get(prefix.len() + 1..).unwrap_or_default().to_owned();
        Entry { id: strip_prefix(&entry.id, &self.id), title: strip_prefix(&entry.title, &self.title), ..entry.clone() }
    }
}

impl Reader for ComposedReader {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn get_load_errors(&self) -> Vec<LoadError> {
        let open_error = self.reader.as_ref().err().into_iter();
        open_error
            .map(|error| LoadError::new(format!("the composed Storybook {}", self.title), &error.message))
            .collect()
    }

    fn load_global_names(&self) -> BoxFuture<'_, Option<Vec<String>>> {
        self.reader.as_ref().map_or(Box::pin(ready(None)), BuiltStorybookReader::load_global_names)
    }

    fn load_page<'a>(&'a self, entry: &'a Entry) -> BoxFuture<'a, Result<Page>> {
        Box::pin(async move { self.get_reader()?.load_page(&self.strip_entry_prefix(entry)).await })
    }

    fn load_story_group<'a>(&'a self, entries: &'a [&'a Entry]) -> BoxFuture<'a, StoryGroup> {
        Box::pin(async move {
            let Ok(reader) = &self.reader else { return StoryGroup::default() };
            let unprefixed_entries: Vec<Entry> = entries.iter().map(|entry| self.strip_entry_prefix(entry)).collect();
            let mut group = reader.load_story_group(&unprefixed_entries.iter().collect::<Vec<_>>()).await;
            group.title = format!("{}/{}", self.title, group.title);
            group.stories.iter_mut().for_each(|story| story.id = format!("{}_{}", self.id, story.id));
            group
        })
    }

    fn load_dependencies<'a>(
        &'a self,
        entry: &'a Entry,
        known_identities: Arc<HashSet<String>>,
    ) -> BoxFuture<'a, Result<Dependencies>> {
        Box::pin(async move {
            self.get_reader()?.load_dependencies(&self.strip_entry_prefix(entry), known_identities).await
        })
    }

    fn load_styles(&self) -> BoxFuture<'_, Styles> {
        Box::pin(async move {
            let mut styles = if let Ok(reader) = &self.reader {
                reader.load_styles().await.with_low_priority()
            } else {
                Styles::default()
            };
            styles.load_errors.extend(self.get_load_errors());
            styles
        })
    }

    fn load_source_info(&self) -> BoxFuture<'_, SourceInfo> {
        Box::pin(async move {
            let source_info = match &self.reader {
                Ok(reader) => reader.load_source_info().await,
                Err(_) => SourceInfo { load_errors: self.get_load_errors(), ..SourceInfo::default() },
            };
            SourceInfo {
                location: format!(
                    "{} (composed as \"{}\", {} entries)",
                    self.display_location,
                    self.title,
                    self.entries.len()
                ),
                ..source_info
            }
        })
    }

    fn is_unchanged(&self) -> BoxFuture<'_, Result<bool>> {
        // A revalidation error of the composed Storybook must not invalidate the parent.
        Box::pin(async move {
            Ok(if let Ok(reader) = &self.reader { reader.is_unchanged().await.unwrap_or(true) } else { false })
        })
    }

    fn has_transient_error(&self) -> bool {
        self.reader.as_ref().is_ok_and(BuiltStorybookReader::has_transient_error)
    }

    fn was_redeployed(&self) -> BoxFuture<'_, bool> {
        self.reader.as_ref().map_or(Box::pin(ready(false)), BuiltStorybookReader::was_redeployed)
    }

    fn get_file_cache(&self) -> FileCache {
        self.reader.as_ref().map(BuiltStorybookReader::get_file_cache).unwrap_or_default()
    }
}
