//! The merged view of one generation of all readers. Tools query the catalog and never access a reader directly.

mod application;
mod components;
mod graph;
pub mod icons;
mod imports;
mod installed_types;
mod lookup;
mod on_demand;
mod path_redaction;
mod prefetch;
pub mod read;
mod record;
mod saved_component;
pub mod search;
mod search_index;
pub mod setup;
pub mod task;
#[cfg(test)]
mod tests;
mod token_usage;

use std::collections::HashMap;
use std::sync::Arc;

use async_lock::OnceCell;
use futures::future::join_all;
use indexmap::IndexMap;
use storybook_io::{Http, Io, Memo, boxed};
use storybook_model::error::Result;
use storybook_model::{Entry, EntryKind, LoadError, Page, SortExt, SourceInfo, StoryGroup, TokenSet};
use storybook_settings::{Location, Settings};
use storybook_tokens::Styles;

pub use self::components::ComponentKey;
use self::components::ComponentTable;
pub use self::graph::DependencyGraph;
use self::installed_types::InstalledTypes;
pub use self::lookup::RequestedComponent;
use crate::read::{Capability, Reader, StorylessComponent, open_static_source};
use crate::search::Index;

/// Maximum combined length of an entry's id, title and name, which responses repeat.
const MAX_ENTRY_NAME_BYTES: usize = 3000;

fn exceeds_name_limit(entry: &Entry) -> bool {
    entry.id.len() + entry.title.len() + entry.name.len() > MAX_ENTRY_NAME_BYTES
}

/// The index of a reader, and the index of an entry in that reader's `entries`.
type EntryPosition = (usize, usize);

pub struct Catalog {
    io: Io,
    readers: Vec<Arc<dyn Reader>>,
    /// The configured import specifier for components that have no import of their own.
    package: Option<String>,
    by_title: IndexMap<String, Vec<EntryPosition>>,
    /// In index order. If several readers have an id, the first reader's entry is used.
    by_id: IndexMap<String, EntryPosition>,
    components: ComponentTable,
    installed_types: InstalledTypes,
    /// Set if entries were skipped for exceeding `MAX_ENTRY_NAME_BYTES`.
    oversized_entry_error: Option<LoadError>,
    groups: Memo<ComponentKey, Arc<StoryGroup>>,
    pages: Memo<String, Result<Arc<Page>>>,
    tokens: OnceCell<Arc<TokenSet>>,
    token_references: std::sync::OnceLock<token_usage::TokenReferenceIndex>,
    used_tokens: Memo<ComponentKey, Vec<String>>,
    documented_imports: OnceCell<HashMap<String, String>>,
    packages: OnceCell<Vec<String>>,
    graph: OnceCell<DependencyGraph>,
    search_index: OnceCell<Result<Arc<Index>>>,
    name_index: std::sync::OnceLock<task::NameIndex>,
    icons: OnceCell<icons::IconIndex>,
}

impl Catalog {
    pub fn new(io: Io, readers: Vec<Arc<dyn Reader>>, package: Option<String>) -> Self {
        let (mut by_title, mut by_id) = (IndexMap::<_, Vec<EntryPosition>>::new(), IndexMap::new());
        for (reader_index, reader) in readers.iter().enumerate() {
            for (index, entry) in reader.entries().iter().enumerate().filter(|(_, entry)| !exceeds_name_limit(entry)) {
                by_title.entry(entry.title.clone()).or_default().push((reader_index, index));
                by_id.entry(entry.id.clone()).or_insert((reader_index, index));
            }
        }
        let is_story =
            |&(reader_index, index): &EntryPosition| readers[reader_index].entries()[index].kind == EntryKind::Story;
        let index_titles =
            by_title.iter().map(|(title, positions)| (title.as_str(), positions.iter().any(is_story))).collect();
        let installed_types = InstalledTypes::new(&readers);
        let components = ComponentTable::new(&index_titles, &readers, &installed_types);
        let oversized_entry_error =
            readers.iter().flat_map(|reader| reader.entries()).any(exceeds_name_limit).then(|| {
                LoadError::new(
                    "some stories",
                    format!("the id, title and name exceed {MAX_ENTRY_NAME_BYTES} bytes in total"),
                )
            });
        let package =
            package.or_else(|| readers.iter().find_map(|reader| reader.get_package_name().map(str::to_owned)));
        let (groups, pages, tokens, documented_imports, packages, graph, search_index) = Default::default();
        Self {
            io,
            readers,
            package,
            by_title,
            by_id,
            components,
            installed_types,
            oversized_entry_error,
            groups,
            pages,
            tokens,
            documented_imports,
            packages,
            graph,
            search_index,
            name_index: Default::default(),
            icons: OnceCell::new(),
            token_references: Default::default(),
            used_tokens: Memo::default(),
        }
    }

    /// Opens the built Storybook at `location` as a standalone, uncached catalog.
    #[boxed]
    pub async fn from_build(http: &Arc<Http>, settings: &Settings, location: &Location) -> Result<Self> {
        Ok(Self::new(http.io.clone(), open_static_source(http, settings, location, &[]).await?, None))
    }

    fn get_entry_at(&self, (reader_index, index): EntryPosition) -> &Entry {
        &self.readers[reader_index].entries()[index]
    }

    fn get_reader_for(&self, entry: &Entry) -> &dyn Reader {
        &*self.readers[self.by_id.get(&entry.id).map_or(0, |position| position.0)]
    }

    pub fn readers(&self) -> &[Arc<dyn Reader>] {
        &self.readers
    }

    /// Load errors that left entries out of the catalog.
    pub fn get_load_errors(&self) -> Vec<LoadError> {
        self.readers
            .iter()
            .flat_map(|reader| reader.get_load_errors())
            .chain(self.oversized_entry_error.clone())
            .collect()
    }

    /// Returns an error if no reader has the capability.
    pub fn require_capability(&self, capability: Capability) -> Result<&Self> {
        let reasons: Option<Vec<_>> = self.readers.iter().map(|reader| reader.check_capability(capability)).collect();
        reasons.and_then(|mut reasons| reasons.pop()).map_or(Ok(self), Err)
    }

    #[boxed]
    pub async fn get_source_info_for(&self, entry: &Entry) -> SourceInfo {
        self.get_reader_for(entry).load_source_info().await
    }

    #[boxed]
    pub async fn get_globals_for(&self, entry: &Entry) -> Option<Vec<String>> {
        self.get_reader_for(entry).load_global_names().await
    }

    /// Whether every entry under `title` belongs to a composed Storybook.
    pub fn is_composed(&self, title: &str) -> bool {
        self.list_entries_for(title).all(|entry| entry.is_composed)
            && !self.components.get_key(title).is_some_and(|key| self.is_storyless(key))
    }

    /// The docs entry under `title`. An authored page takes precedence over an autodocs page.
    pub fn find_overview_entry(&self, title: &str) -> Option<&Entry> {
        self.list_entries_for(title)
            .filter(|entry| entry.kind == EntryKind::Docs)
            .min_by_key(|entry| !entry.is_authored_page())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_id.values().map(|&position| self.get_entry_at(position))
    }

    pub fn list_entries_for(&self, title: &str) -> impl Iterator<Item = &Entry> {
        let positions = self.by_title.get(title).into_iter().flatten();
        positions
            .filter(|&&position| self.by_id.get(&self.get_entry_at(position).id) == Some(&position))
            .map(|&position| self.get_entry_at(position))
    }

    pub fn list_stories_for(&self, title: &str) -> impl Iterator<Item = &Entry> {
        self.list_entries_for(title).filter(|entry| entry.kind == EntryKind::Story)
    }

    fn is_storyless(&self, key: &ComponentKey) -> bool {
        self.components.get_storyless_source(key).is_some()
    }

    /// The generated docs entry of the storyless component `title`. Its id is the title.
    fn build_storyless_entry(&self, title: &str) -> Option<Entry> {
        self.components.get_key(title).filter(|key| self.is_storyless(key))?;
        Some(Entry {
            id: title.into(),
            title: title.into(),
            name: "Docs".into(),
            kind: EntryKind::Docs,
            ..Entry::default()
        })
    }

    /// The label of the component in responses. It is unique within the catalog.
    pub fn get_title<'a>(&'a self, key: &'a ComponentKey) -> &'a str {
        self.components.get_title(key)
    }

    /// The key for the title of an entry or a story group.
    pub fn get_key(&self, title: &str) -> ComponentKey {
        self.components.get_key(title).cloned().unwrap_or_else(|| ComponentKey::Title(title.into()))
    }

    /// The keys of all components, sorted by title, with storyless components last. Omits docs-only titles.
    pub fn list_keys(&self) -> Vec<&ComponentKey> {
        let is_component = |key, title| self.list_stories_for(title).next().is_some() || self.is_storyless(key);
        let mut keys: Vec<_> =
            self.components.iter().filter(|&(key, title)| is_component(key, title)).map(|(key, _)| key).collect();
        keys.stable_sort_by_cached_key(|key| (self.is_storyless(key), self.get_title(key).to_lowercase()));
        keys
    }

    /// The titles of `list_keys`, in the same order.
    pub fn list_titles(&self) -> Vec<&str> {
        self.list_keys().into_iter().map(|key| self.get_title(key)).collect()
    }

    /// Loads a storyless component of `reader` and labels it with its title in this catalog.
    async fn load_storyless_group(&self, reader: &dyn Reader, component: &StorylessComponent<'_>) -> StoryGroup {
        let mut group = reader.load_storyless_group(component.title).await;
        if let Some(key) = ComponentKey::from_declaration(component) {
            group.title = self.components.find_title(&key).map_or(group.title, str::to_owned);
        }
        group
    }

    /// Loads the component and its stories, merged across readers. The result is memoized.
    #[boxed]
    pub async fn load_story_group(&self, key: &ComponentKey) -> Arc<StoryGroup> {
        let load = async {
            let title = self.get_title(key);
            if let Some(source) = self.components.get_storyless_source(key) {
                let group = self.readers[source.reader_index].load_storyless_group(&source.title).await;
                return self.apply_theme_defaults(StoryGroup { title: title.to_owned(), ..group }).await;
            }
            let positions = self.by_title.get(title).map_or(&[][..], Vec::as_slice);
            let positions_by_reader = positions.chunk_by(|left, right| left.0 == right.0);
            let reader_groups = join_all(positions_by_reader.map(|positions| self.load_reader_group(positions))).await;
            let merged = reader_groups.into_iter().flatten().reduce(|mut group, other| {
                group.add_file(other);
                group
            });
            let mut group = merged.unwrap_or_else(|| StoryGroup { title: title.to_owned(), ..StoryGroup::default() });
            if group.component.import.is_none() {
                group.component.import = self.find_export_import(&group.component);
            }
            self.apply_theme_defaults(self.apply_installed_types(group).await).await
        };
        self.groups.get_or_compute(key.clone(), load).await
    }

    async fn apply_theme_defaults(&self, mut group: StoryGroup) -> Arc<StoryGroup> {
        for reader in &self.readers {
            reader.apply_theme_defaults(&mut group.component).await;
        }
        Arc::new(group)
    }

    /// Loads the stories at `positions`, which all belong to one reader. Returns `None` if there are only docs entries.
    async fn load_reader_group(&self, positions: &[EntryPosition]) -> Option<StoryGroup> {
        let &(reader_index, _) = positions.first()?;
        let entries = positions.iter().map(|&position| self.get_entry_at(position));
        let stories: Vec<&Entry> = entries.filter(|entry| entry.kind == EntryKind::Story).collect();
        if stories.is_empty() { None } else { Some(self.readers[reader_index].load_story_group(&stories).await) }
    }

    /// Like `load_story_group`, but returns the load error if nothing of the group could be read.
    #[boxed]
    pub async fn try_load_story_group(&self, key: &ComponentKey) -> Result<Arc<StoryGroup>> {
        let group = self.load_story_group(key).await;
        group.fatal_error.clone().map_or(Ok(group), Err)
    }

    #[boxed]
    pub async fn load_story_groups(&self, keys: &[&ComponentKey]) -> Vec<Arc<StoryGroup>> {
        join_all(keys.iter().map(|key| self.load_story_group(key))).await
    }

    #[boxed]
    pub async fn load_all_story_groups(&self) -> Vec<Arc<StoryGroup>> {
        self.load_story_groups(&self.list_keys()).await
    }

    /// Loads an authored MDX or Markdown page and expands its token tables. The result is memoized.
    #[boxed]
    pub async fn load_authored_page(&self, entry: &Entry) -> Result<Arc<Page>> {
        let load = async {
            let page = self.get_reader_for(entry).load_page(entry).await?;
            let expanded_content = storybook_tokens::expand_table_markers(&page.content, self.load_tokens()).await;
            Ok(Arc::new(expanded_content.map_or(page, |content| Page::from_markdown(&entry.name, content))))
        };
        self.pages.get_or_compute(entry.id.clone(), load).await
    }

    #[boxed]
    pub async fn load_authored_pages<'a>(&'a self) -> Vec<(&'a Entry, Result<Arc<Page>>)> {
        let pages = self.entries().filter(|entry| entry.is_authored_page()).collect::<Vec<_>>();
        join_all(pages.into_iter().map(async |entry| (entry, self.load_authored_page(entry).await))).await
    }

    /// Resolves the tokens of all readers. A snapshot's token set is reused if no other reader has styles.
    #[boxed]
    pub async fn load_tokens(&self) -> Arc<TokenSet> {
        let load = async {
            let style_loads = self.readers.iter().map(async |reader| match reader.get_resolved_tokens() {
                Some(_) => Styles::default(),
                None => reader.load_styles().await,
            });
            let (mut styles, styles_by_reader) = (Styles::default(), join_all(style_loads).await);
            let snapshot_token_sets: Vec<_> =
                self.readers.iter().filter_map(|reader| reader.get_resolved_tokens()).collect();
            if let ([token_set], true) = (&snapshot_token_sets[..], styles_by_reader.iter().all(Styles::is_empty))
                && !token_set.tokens.is_empty()
            {
                return Arc::new((*token_set).clone());
            }
            for (reader, reader_styles) in self.readers.iter().zip(styles_by_reader) {
                styles.append(reader.get_resolved_tokens().map_or(reader_styles, Styles::from_token_set));
            }
            let build_failed_token_set = |error: storybook_model::error::Error| TokenSet {
                load_errors: vec![LoadError::new("tokens", error.message)],
                ..Default::default()
            };
            Arc::new(self.io.run_job(move || styles.compute_tokens()).await.unwrap_or_else(build_failed_token_set))
        };
        self.tokens.get_or_init(|| load).await.clone()
    }

    /// The Code Connect links of all readers.
    #[boxed]
    pub async fn load_code_connections(&self) -> Vec<storybook_model::CodeConnectLink> {
        join_all(self.readers.iter().map(|reader| reader.load_code_connect_links()))
            .await
            .into_iter()
            .flatten()
            .collect()
    }

    #[boxed]
    pub async fn get_source_infos(&self) -> Vec<SourceInfo> {
        join_all(self.readers.iter().map(|reader| reader.load_source_info())).await
    }
}
