//! A catalog serialized as one file, with the output of each reader. Users store snapshots, so every format version
//! must stay readable.

use std::collections::{BTreeSet, HashSet};
use std::future::ready;
use std::sync::Arc;

use futures::future::BoxFuture;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use storybook_io::{Http, boxed, decode_text, redact_url};
use storybook_model::error::{Error, ErrorCode, Result};
use storybook_model::{
    CodeConnectLink, Entry, Exports, FileScope, LoadError, Page, SourceInfo, Story, StoryGroup, TokenSet,
};
use storybook_settings::Location;
use storybook_tokens::Styles;

use super::{Capability, Dependencies, Reader, collect_free_names, extract_used_scope};

const FORMAT: &str = "mcp-storybook-snapshot";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 512 << 20;

#[derive(Serialize, Deserialize)]
struct SnapshotHeader {
    format: String,
    version: u32,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    format: String,
    version: u32,
    /// The value of `--package`.
    pub package: Option<String>,
    pub sources: Vec<Recording>,
    pub tokens: TokenSet,
}

#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Recording {
    #[serde(rename = "about")]
    pub source_info: SourceInfo,
    pub entries: Vec<Entry>,
    /// Keyed by title.
    pub groups: IndexMap<String, RecordedGroup>,
    pub storyless: IndexMap<String, StoryGroup>,
    /// Keyed by entry id.
    pub pages: IndexMap<String, Page>,
    pub unread_pages: IndexMap<String, Error>,
    pub modules: Option<IndexMap<String, Exports>>,
    pub connections: Vec<CodeConnectLink>,
    pub globals: Option<Vec<String>>,
    #[serde(rename = "unread")]
    pub load_errors: Vec<LoadError>,
    pub lacks_components: Option<Error>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize)]
pub struct RecordedGroup {
    pub group: StoryGroup,
    #[serde(default)]
    scopes: Vec<RecordedScope>,
    pub uses: Option<Dependencies>,
    /// The error that prevented computing `uses`.
    pub untraced: Option<Error>,
}

/// A story file's scope, stored once for all of its stories.
#[derive(Serialize, Deserialize)]
struct RecordedScope {
    stories: BTreeSet<String>,
    file: Arc<FileScope>,
}

/// The part of `scope` that `stories` or the component's `tag` reference.
fn extract_story_scope(scope: &FileScope, stories: &[&Story], tag: Option<&str>) -> FileScope {
    let sources = stories.iter().filter_map(|story| story.source.as_deref());
    // Without the parentheses, the object literal of a story would parse as a block.
    let mut names: Vec<String> = sources.flat_map(|source| collect_free_names(&format!("({source})"))).collect();
    names.extend(tag.and_then(|tag| tag.split('.').next()).map(str::to_owned));
    extract_used_scope(scope, names)
}

impl RecordedGroup {
    pub fn new(group: StoryGroup) -> Self {
        let mut files = IndexMap::<_, (_, Vec<&Story>)>::new();
        for (story, scope) in group.stories.iter().filter_map(|story| Some((story, story.scope.as_ref()?))) {
            files.entry(Arc::as_ptr(scope)).or_insert((scope, Vec::new())).1.push(story);
        }
        let tag = group.component.export_name.as_deref();
        let scopes = files.into_values().map(|(scope, stories)| RecordedScope {
            file: Arc::new(extract_story_scope(scope, &stories, tag)),
            stories: stories.iter().map(|story| story.id.clone()).collect(),
        });
        Self { scopes: scopes.collect(), group, uses: None, untraced: None }
    }

    fn restore_group(&self) -> StoryGroup {
        let mut group = self.group.clone();
        for story in &mut group.stories {
            story.scope =
                self.scopes.iter().find(|scope| scope.stories.contains(&story.id)).map(|scope| scope.file.clone());
        }
        group
    }
}

/// The location of a snapshot, and the fingerprint or ETag that detects changes to it.
pub struct SnapshotFile {
    http: Arc<Http>,
    name: String,
    location: Location,
    fingerprint: Option<String>,
}

impl Snapshot {
    pub fn new(package: Option<String>, sources: Vec<Recording>, tokens: TokenSet) -> Self {
        Self { format: FORMAT.into(), version: VERSION, package, sources, tokens }
    }

    pub fn load_errors(&self) -> impl Iterator<Item = &LoadError> {
        let source_errors = self.sources.iter().flat_map(|source| {
            let groups = source.groups.values().map(|recorded| &recorded.group).chain(source.storyless.values());
            source.load_errors.iter().chain(groups.flat_map(|group| &group.load_errors))
        });
        source_errors.chain(&self.tokens.load_errors)
    }

    /// The error for a snapshot that is rejected as incomplete. It quotes the first load error.
    pub fn build_incomplete_error(&self) -> Error {
        let first_error = self.load_errors().next().map(|first_error| format!(" Could not read {first_error}"));
        ErrorCode::UpstreamError
            .error(format!("the Storybook was only partially loaded.{}", first_error.unwrap_or_default()))
    }

    /// Returns `None` if `text` is not a snapshot.
    pub fn parse(name: &str, text: &str) -> Result<Option<Self>> {
        if !text.contains(&format!("\"{FORMAT}\"")) {
            return Ok(None);
        }
        let parsed = serde_json::from_str::<Self>(text);
        let version = match &parsed {
            Ok(parsed) => Some(parsed.version),
            Err(_) => serde_json::from_str::<SnapshotHeader>(text).ok().map(|header| header.version),
        };
        let cause = match (parsed, version) {
            (_, Some(version)) if version > VERSION => {
                format!(
                    "is a snapshot of version {version}, and this release reads up to {VERSION}. Upgrade mcp-storybook"
                )
            }
            (Ok(parsed), _) if parsed.sources.is_empty() => {
                "is a damaged snapshot: it has no sources. Export it again".into()
            }
            (Ok(parsed), _) => return Ok(Some(parsed)),
            (Err(error), _) => format!("is a damaged snapshot: {error}. Export it again"),
        };
        Err(ErrorCode::InvalidResponse.error(format!("{name} {cause}")))
    }

    /// `None` if the file is not a snapshot.
    #[boxed]
    pub async fn open(http: &Arc<Http>, location: &Location) -> Result<Option<Vec<Arc<dyn Reader>>>> {
        let (name, bytes, fingerprint) = match location {
            Location::Path(path) => {
                let (bytes, fingerprint) = http.io.read_with_fingerprint(path, MAX_BYTES).await?;
                (path.clone(), bytes, Some(fingerprint))
            }
            Location::Url(url) => {
                let response = http.get(url, None).await?;
                let etag = response.header("etag").map(str::to_owned);
                (redact_url(url), response.body, etag)
            }
        };
        let file = SnapshotFile { http: http.clone(), name: name.clone(), location: location.clone(), fingerprint };
        let snapshot = http.io.run_job(move || Self::parse(&name, &decode_text(&bytes))).await??;
        Ok(snapshot.map(|snapshot| snapshot.into_readers(Some(file))))
    }

    pub fn into_readers(mut self, mut file: Option<SnapshotFile>) -> Vec<Arc<dyn Reader>> {
        self.tokens.tokens.iter_mut().for_each(storybook_model::Token::restore_format);
        let (mut tokens, package) = (Some(self.tokens), self.package);
        let create_reader = |recording| {
            Arc::new(SnapshotReader { recording, tokens: tokens.take(), package: package.clone(), file: file.take() })
                as _
        };
        self.sources.into_iter().map(create_reader).collect()
    }
}

/// Reads one recording. Only the first reader of a snapshot has the tokens and checks the file for changes.
struct SnapshotReader {
    recording: Recording,
    tokens: Option<TokenSet>,
    package: Option<String>,
    file: Option<SnapshotFile>,
}

impl Reader for SnapshotReader {
    fn entries(&self) -> &[Entry] {
        &self.recording.entries
    }

    fn load_page<'a>(&'a self, entry: &'a Entry) -> BoxFuture<'a, Result<Page>> {
        let Recording { pages, unread_pages, .. } = &self.recording;
        let not_found = || ErrorCode::NotFound.error(format!("the snapshot has no page {}", entry.id));
        Box::pin(ready(
            pages.get(&entry.id).cloned().ok_or_else(|| unread_pages.get(&entry.id).cloned().unwrap_or_else(not_found)),
        ))
    }

    fn load_source_info(&self) -> BoxFuture<'_, SourceInfo> {
        Box::pin(ready(SourceInfo {
            snapshot: self.file.as_ref().map(|file| file.name.clone()),
            ..self.recording.source_info.clone()
        }))
    }

    fn is_unchanged(&self) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async {
            let Some(SnapshotFile { http, location, fingerprint, .. }) = &self.file else { return Ok(true) };
            Ok(match location {
                Location::Path(path) => {
                    http.io.get_fingerprints(vec![path.clone()]).await?.first() == Some(fingerprint)
                }
                Location::Url(url) => {
                    fingerprint.is_some() && http.get(url, fingerprint.as_deref()).await?.status == 304
                }
            })
        })
    }

    fn recheck_ms(&self) -> Option<u64> {
        (!matches!(self.file, Some(SnapshotFile { location: Location::Url(_), .. }))).then_some(0)
    }

    fn get_load_errors(&self) -> Vec<LoadError> {
        self.recording.load_errors.clone()
    }

    fn list_storyless_components(&self) -> Vec<super::StorylessComponent<'_>> {
        self.recording
            .storyless
            .iter()
            .map(|(title, group)| super::StorylessComponent {
                title,
                identity: group.component.identity.as_deref(),
                import: group.component.import.clone(),
            })
            .collect()
    }

    fn load_storyless_group<'a>(&'a self, title: &'a str) -> BoxFuture<'a, StoryGroup> {
        Box::pin(ready(self.recording.storyless.get(title).cloned().unwrap_or_default()))
    }

    fn get_module_exports(&self) -> Option<&IndexMap<String, Exports>> {
        self.recording.modules.as_ref()
    }

    fn load_code_connect_links(&self) -> BoxFuture<'_, Vec<CodeConnectLink>> {
        Box::pin(ready(self.recording.connections.clone()))
    }

    fn check_capability(&self, capability: Capability) -> Option<Error> {
        self.recording.lacks_components.clone().filter(|_| capability == Capability::Components)
    }

    fn load_story_group<'a>(&'a self, entries: &'a [&'a Entry]) -> BoxFuture<'a, StoryGroup> {
        let title = &entries[0].title;
        let empty = || StoryGroup { title: title.clone(), ..StoryGroup::default() };
        Box::pin(ready(self.recording.groups.get(title).map_or_else(empty, RecordedGroup::restore_group)))
    }

    fn load_dependencies<'a>(
        &'a self,
        entry: &'a Entry,
        _: Arc<HashSet<String>>,
    ) -> BoxFuture<'a, Result<Dependencies>> {
        let recorded = self.recording.groups.get(&entry.title);
        let uses = recorded.and_then(|group| group.uses.clone()).unwrap_or_default();
        Box::pin(ready(recorded.and_then(|group| group.untraced.clone()).map_or(Ok(uses), Err)))
    }

    fn load_global_names(&self) -> BoxFuture<'_, Option<Vec<String>>> {
        Box::pin(ready(self.recording.globals.clone()))
    }

    fn load_styles(&self) -> BoxFuture<'_, Styles> {
        Box::pin(ready(self.tokens.as_ref().map(Styles::from_token_set).unwrap_or_default()))
    }

    fn get_resolved_tokens(&self) -> Option<&TokenSet> {
        self.tokens.as_ref()
    }

    fn get_package_name(&self) -> Option<&str> {
        self.package.as_deref()
    }
}
